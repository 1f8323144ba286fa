//! Rewrites `equals` fields for the rows that a file now has, but never one that was wrong before.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use anyhow::{Context as _, Result, bail, ensure};
use foldhash::HashMap;

use super::changes::Changes;
use super::rescanner;
use crate::analysis::{Disclosure, describe};
use crate::export::Progress;
use crate::expr::FieldRef;
use crate::layout::Cell;
use crate::limits;
use crate::record::{Alone, Context, Fault, Kind, Row, Rows, Sides};
use crate::scan::{Chunk, Control, Outcome, Scanner, Summary};
use crate::source::{Edit, Source};
use crate::value::Value;

/// One `equals` on one row.
pub struct Claim<'a> {
    pub row: &'a Row<'a>,
    pub check: usize,
    pub cell: &'a Cell,
    pub sides: &'a Sides,
}

/// A chunk, seen with the values that were last written. A running number then settles in one pass.
struct Rewritten<'a> {
    chunk: &'a Chunk,
    /// By type and slot: what the last row had there, and what it has now.
    last: &'a HashMap<(Kind, usize), (Value<'static>, Value<'static>)>,
}

impl Context for Rewritten<'_> {
    fn related(&self, row: usize, kind: Kind, field: FieldRef) -> Value<'_> {
        let value = self.chunk.related(row, kind, field);
        let FieldRef::Previous(slot) = field else { return value };
        self.last.get(&(kind, slot)).filter(|(old, _)| *old == value).map_or(value, |(_, new)| new.borrowed())
    }

    fn line(&self, row: usize) -> Option<u64> {
        self.chunk.line(row)
    }
}

/// Writes what `wanted` gives for each claim, again and again until that changes nothing, since one total
/// may add up others. Gives the result and its summary.
pub fn settle(
    scanner: &Scanner,
    progress: Progress,
    mut wanted: impl FnMut(Claim) -> Result<Option<Value<'static>>> + Send,
) -> Result<(Source, Summary)> {
    let mut scanner = scanner.clone();
    for _ in 0..limits::MEND_ROUNDS {
        let summary = scanner.follow(|_, summary| progress("adding up", scanner.share(summary)))?;
        let mut late = Vec::from_iter(summary.late.controls());
        late.sort_by_key(|control| control.offset);
        let (source, mut last, mut is_changed) = (scanner.reader().source(), HashMap::default(), false);
        let next = source.version(|out| {
            let (mut from, mut bytes) = (0, Vec::new());
            let commit = |chunk: &Chunk, (): &mut (), so_far: &Summary| {
                progress("rewriting", scanner.share(so_far));
                let here = late.partition_point(|control| control.offset < chunk.rows().start())
                    ..late.partition_point(|control| control.offset < chunk.rows().end());
                let mut edits =
                    rewrite(chunk, chunk.controls().iter().chain(late[here].iter().copied()), &mut last, &mut wanted)?;
                edits.sort_by_key(|edit| edit.range.start);
                edits.dedup_by(|later, earlier| later.range.start < earlier.range.end);
                is_changed |= !edits.is_empty();
                bytes.clear();
                Edit::apply(
                    &edits,
                    source.bytes(),
                    std::mem::replace(&mut from, so_far.bytes)..so_far.bytes,
                    &mut bytes,
                );
                Ok(out.write_all(&bytes)?)
            };
            scanner.run(|_, ()| Ok(()), commit).map(drop)
        })?;
        if !is_changed {
            return Ok((source.clone(), summary));
        }
        scanner = rescanner(&scanner, next)?;
    }
    bail!("the `equals` fields do not settle: each time they are rewritten, others change")
}

fn rewrite<'a>(
    chunk: &Chunk,
    controls: impl Iterator<Item = &'a Control>,
    last: &mut HashMap<(Kind, usize), (Value<'static>, Value<'static>)>,
    wanted: &mut impl FnMut(Claim) -> Result<Option<Value<'static>>>,
) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    let mut answer = |claim: Claim| {
        let Claim { row, cell, sides, .. } = claim;
        let Some(value) = wanted(claim)?.filter(|value| Sides::agree(&sides.declared, value) != Some(true)) else {
            return Ok(sides.declared.clone());
        };
        edits.push(
            row.with_value(cell, &value).with_context(|| format!("cannot rewrite line {}", row.line().unwrap_or(0)))?,
        );
        anyhow::Ok(value)
    };
    let layout = chunk.layout();
    for (number, check) in layout.checks.iter().enumerate().filter(|(_, check)| !check.waits) {
        let (crate::layout::Symbol::Record(record), Some(field)) = (check.on, check.field) else { continue };
        for row in chunk
            .rows_of(Kind::of(record))
            .iter()
            .map(|row| chunk.row(*row as usize))
            .filter(|row| row.shape_fault().is_none())
        {
            for cell in row.cells_of(field) {
                let context = Rewritten { chunk, last };
                let sides = Sides::new(
                    row.value(cell),
                    chunk.rows().row(row.index(), &context).eval_in(&check.expr, cell.index),
                    0,
                );
                let now = answer(Claim { row: &row, check: number, cell, sides: &sides })?;
                last.insert((row.kind(), row.field(cell).slot), (sides.declared, now));
            }
        }
    }
    for Control { offset, check, cell, sides, .. } in controls {
        answer(Claim { row: &chunk.row(chunk.rows().row_at(*offset)), check: *check, cell, sides })?;
    }
    Ok(edits)
}

/// The claims that did not hold in the input, each known by its row's bytes, with its line and how it fell short.
pub struct Barred(HashMap<u64, (u64, Outcome)>);

fn fingerprint(row: &Row, check: usize) -> u64 {
    foldhash::quality::FixedState::default().hash_one((row.content(), check))
}

impl Barred {
    pub fn find(scanner: &Scanner, progress: Progress) -> Result<Barred> {
        let mut barred = HashMap::default();
        let mut bar = |offset: usize, line: u64, check: usize, outcome: Outcome| {
            if outcome != Outcome::Passed {
                let rows = Rows::single(scanner.reader().clone(), offset, None);
                barred.entry(fingerprint(&rows.row(0, &Alone), check)).or_insert((line, outcome));
            }
            ensure!(barred.len() <= limits::BARRED_CLAIMS, "too many `equals` fields are wrong for --mend totals");
            Ok(())
        };
        let commit = |chunk: &Chunk, (): &mut (), so_far: &Summary| {
            progress("checking", scanner.share(so_far));
            chunk
                .controls()
                .iter()
                .try_for_each(|control| bar(control.offset, control.line, control.check, control.outcome))?;
            chunk.findings().iter().try_for_each(|finding| match finding.fault {
                Fault::Mismatch { check, .. } => bar(finding.offset, finding.line, check, Outcome::Failed),
                _ => Ok(()),
            })
        };
        let summary = scanner.run(|_, ()| Ok(()), commit)?;
        summary
            .late
            .controls()
            .iter()
            .try_for_each(|control| bar(control.offset, control.line, control.check, control.outcome))?;
        Ok(Barred(barred))
    }
}

/// The rows kept, with their claims made true. It refuses where that would cover something up.
pub fn mend(kept: &Scanner, barred: &Barred, changes: &mut Changes, progress: Progress) -> Result<(Source, Summary)> {
    // A rewritten row has other bytes, so what is barred on it is remembered by its line from then on.
    let mut barred_lines = HashMap::default();
    let (source, summary) = settle(kept, progress, |Claim { row, check, cell, sides }| {
        if Sides::agree(&sides.declared, &sides.observed) != Some(false) {
            return Ok(None);
        }
        let (line, record) = (row.line().unwrap_or(0), row.record().context("a claim is on a record")?);
        for other in &record.checks {
            if let (Some(why), Entry::Vacant(entry)) =
                (barred.0.get(&fingerprint(row, *other)), barred_lines.entry((line, *other)))
            {
                entry.insert(*why);
            }
        }
        let name = format!("`{}` in {}", row.field(cell).name, record.name);
        if let Some((line, outcome)) = barred_lines.get(&(line, check)) {
            let how = if *outcome == Outcome::Failed { "was already wrong" } else { "could not be checked" };
            bail!(
                "{name} on line {line} {how} in the input, so rewriting it could hide a loss; nothing was written. Set its group aside with --whole GROUP --split validity, or ask for the file again"
            );
        }
        let is_total = row.reader().layout().checks[check].waits && sides.declared.as_number().is_some();
        let change = if is_total {
            format!("from {} to {}", sides.declared, sides.observed)
        } else {
            "to fit the rows kept".into()
        };
        changes.rewrite(line, format!("{name} changed {change}"))?;
        Ok(Some(sides.observed.clone()))
    })?;
    let is_unwhole = |fault: &Fault| matches!(fault, Fault::Missing { .. } | Fault::Order | Fault::Empty);
    if let Some(finding) =
        summary.clusters().iter().map(|cluster| &cluster.findings[0]).find(|finding| is_unwhole(&finding.fault))
    {
        let rows = Rows::single(rescanner(kept, source)?.reader().clone(), finding.offset, Some(finding.kind));
        let problem =
            describe(&finding.fault, (!rows.is_empty()).then(|| rows.row(0, &Alone)).as_ref(), Disclosure::Shapes)
                .problem;
        bail!(
            "the rows kept would not make a whole file (at their line {}, {problem}), so no total was rewritten and nothing was written. A trailer whose control fails is never kept as valid; --whole GROUP sets its group aside with it",
            finding.line
        );
    }
    Ok((source, summary))
}
