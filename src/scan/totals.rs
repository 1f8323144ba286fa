//! Counts and sums, and the checks that wait for them.

use std::ops::Range;

use smallvec::SmallVec;

use super::sieve::{Memo, footprint, plain_digits};
use super::{Basis, Chunk, Control, Finding, GroupId, Outcome};
use crate::expr::{Expr, FieldRef, Operation, Scope};
use crate::layout::{Cell, Check, FieldKind, Index, Layout, Measure, RowMeasure};
use crate::record::{Fault, Kind, Row, Sides};
use crate::value::{Decimal, Storage, Value};

/// A count or sum; `None` once it needs a value that cannot be read.
pub type Tally = Option<Decimal>;

pub(super) fn add(a: Tally, b: Tally) -> Tally {
    a?.checked_add(b?)
}

fn count(count: usize) -> Tally {
    Some((count as i64).into())
}

/// A chunk's share of a group that reaches outside it.
#[derive(Clone)]
pub(super) struct Span {
    pub instance: usize,
    /// By measure.
    pub tallies: Vec<Tally>,
    pub waiting: Vec<Waiting>,
}

/// A check with all that it needs but its totals.
#[derive(Clone)]
pub(super) struct Waiting {
    /// What it will report if it fails, with the fault still to be filled in.
    finding: Finding,
    check: usize,
    /// For an `equals`, the field and what it holds.
    declared: Option<(Cell, Value<'static>)>,
    captures: SmallVec<[Value<'static>; 1]>,
    scope: Option<GroupId>,
}

pub(super) struct Settling<'a, F> {
    pub layout: &'a Layout,
    pub captures: &'a [Value<'static>],
    pub tally: F,
}

impl<'a, F: Fn(usize) -> Tally> Scope<'a> for Settling<'a, F> {
    fn total(&self, total: usize) -> Value<'a> {
        self.layout.totals[total].iter().map(|measure| (self.tally)(*measure)).reduce(add).flatten().into()
    }

    fn captured(&self, index: usize) -> Value<'a> {
        self.captures[index].borrowed()
    }
}

impl Waiting {
    /// The control as it stands before its group ends.
    pub fn unsettled(&self) -> Option<Control> {
        let ((cell, declared), Finding { offset, line, .. }) = (self.declared.clone()?, &self.finding);
        Some(Control {
            offset: *offset,
            line: *line,
            check: self.check,
            cell,
            scope: self.scope,
            sides: Sides { declared, observed: Value::Null },
            outcome: Outcome::NotChecked,
        })
    }

    /// `tally` gives each measure over the whole group, which ends in `chunk` as `instance`.
    pub fn settle(
        self,
        chunk: &Chunk,
        instance: usize,
        tally: impl Fn(usize) -> Tally,
        controls: &mut Vec<Control>,
        findings: &mut Vec<Finding>,
    ) {
        let layout = chunk.layout();
        let check = &layout.checks[self.check];
        let scope = Settling { layout, captures: &self.captures, tally };
        let (observed, record) = (check.expr.eval(&scope), self.finding.kind.record());
        let basis = || {
            let tallies = (0..layout.measures.len()).map(&scope.tally).collect();
            let rows = chunk.basis(instance, chunk.rows_in(instance).end);
            Some(Box::new(Basis { tallies, captures: self.captures.to_vec(), ..rows }))
        };
        let Some((cell, declared)) = self.declared else {
            return findings
                .extend((observed == Value::Bool(false)).then(|| Finding { basis: basis(), ..self.finding }));
        };
        let outcome = Sides::agree(&declared, &observed)
            .map_or(Outcome::NotChecked, |agree| if agree { Outcome::Passed } else { Outcome::Failed });
        let sides = Sides::new(
            declared,
            observed,
            record.map_or(0, |record| layout.records[record].fields[cell.field].decimals()),
        );
        if outcome == Outcome::Failed {
            findings.push(Finding {
                fault: Fault::Control { check: self.check, cell, sides: Box::new(sides.clone()) },
                basis: basis(),
                ..self.finding
            });
        }
        controls.push(Control {
            offset: self.finding.offset,
            line: self.finding.line,
            check: self.check,
            cell,
            scope: self.scope,
            sides,
            outcome,
        });
    }
}

/// Each measure's running total through a chunk, so that any group's share is a subtraction.
#[derive(Default)]
pub(super) struct Sums {
    running: Vec<Running>,
    filters: Memo,
}

#[derive(Default)]
struct Running {
    /// In units of the last decimal, before each row of the type and after the last. Empty for a plain count.
    before: Vec<i128>,
    scale: u8,
    /// Amounts that do not fit there, by their place among the rows of the type.
    odd: Vec<(usize, Tally)>,
}

impl Running {
    fn between(&self, places: Range<usize>) -> Tally {
        if self.before.is_empty() {
            return count(places.len());
        }
        let odd = self.odd[self.odd.partition_point(|(place, _)| *place < places.start)..]
            .iter()
            .take_while(|(place, _)| *place < places.end);
        odd.fold(
            Decimal::new(self.before[places.end] - self.before[places.start], self.scale.into()),
            |sum, (_, amount)| add(sum, *amount),
        )
    }
}

/// What one row adds to a measure.
pub fn amount<'a>(row: &Row<'a>, measure: &'a RowMeasure) -> Tally {
    let once = |index: Index, value: Option<Value>| {
        match measure.filter.as_ref().map(|filter| row.eval_in(filter, index)) {
            None | Some(Value::Bool(true)) => {}
            Some(Value::Unreadable) => return None,
            Some(_) => return count(0),
        }
        match (&measure.add, value) {
            (Some(Expr::Field(FieldRef::Own(_))), Some(value)) => addend(value),
            (Some(add), _) => addend(row.eval_in(add, index)),
            (None, value) => count((value != Some(Value::Null)).into()),
        }
    };
    let (Some(slot), Some(record)) = (measure.each, row.record()) else { return once(Index::default(), None) };
    match &record.slots[slot].cell {
        Some(cell) => once(cell.index, Some(row.value(cell))),
        None => row
            .cells()
            .filter(|cell| record.fields[cell.field].slot == slot)
            .map(|cell| once(cell.index, Some(row.value(cell))))
            .fold(count(0), add),
    }
}

fn addend(value: Value) -> Tally {
    if value == Value::Null { count(0) } else { value.as_number() }
}

/// The part of an ordered list of rows that lies in a range.
fn among(list: &[u32], rows: &Range<usize>) -> Range<usize> {
    list.partition_point(|row| (*row as usize) < rows.start)..list.partition_point(|row| (*row as usize) < rows.end)
}

/// The scope of a rule on a group: the rows that the group holds when it ends.
struct GroupEnd<'a>(&'a Chunk, usize);

impl<'a> Scope<'a> for GroupEnd<'a> {
    fn field(&self, field: FieldRef) -> Value<'a> {
        self.0.related_in(self.1, self.0.rows_in(self.1).end, Kind::UNKNOWN, field)
    }
}

impl Chunk {
    /// Settles the checks of the groups that the chunk holds whole, and leaves its share of the others in `spans`.
    pub(super) fn add_up(&mut self, sums: &mut Sums) {
        let layout = self.plan.reader.layout().clone();
        if !layout.checks.iter().any(|check| check.waits) {
            return;
        }
        sums.running.resize_with(layout.measures.len(), Running::default);
        for (number, measure) in layout.measures.iter().enumerate() {
            if let Measure::Rows(measure) = measure {
                self.run_through(number, measure, sums);
            }
        }
        let (mut controls, mut findings) = (std::mem::take(&mut self.controls), Vec::new());
        let is_whole = |instance: usize| !self.is_carried(instance) && self.instances[instance].is_closed();
        let innermost = self.instance_at(self.rows.len());
        let mut spanning: Vec<usize> = (0..=self.entry.open.len())
            .chain(self.outward(innermost).filter(|instance| !self.is_carried(*instance)))
            .collect();
        spanning.sort_unstable();
        let share = |instance| Span {
            instance,
            tallies: (0..layout.measures.len()).map(|measure| self.tally(measure, instance, sums)).collect(),
            waiting: Vec::new(),
        };
        let mut spans: Vec<Span> = spanning.into_iter().map(share).collect();
        let mut wait = |instance: usize, waiting: Waiting| match spans
            .iter_mut()
            .find(|span| !is_whole(instance) && span.instance == instance)
        {
            Some(span) => span.waiting.push(waiting),
            None => waiting.settle(
                self,
                instance,
                |measure| self.tally(measure, instance, sums),
                &mut controls,
                &mut findings,
            ),
        };
        for (record, kind) in layout
            .records
            .iter()
            .enumerate()
            .filter(|(_, kind)| kind.checks.iter().any(|check| layout.checks[*check].waits))
        {
            for row in self
                .rows_of(Kind::of(record))
                .iter()
                .map(|row| self.row(*row as usize))
                .filter(|row| !self.is_stray(row.index()))
            {
                let instance = if kind.is_grouped { self.instance_at(row.index()) } else { 0 };
                for (number, check) in
                    kind.checks.iter().map(|number| (*number, &layout.checks[*number])).filter(|(_, check)| check.waits)
                {
                    let waiting = |cell: Option<&Cell>| self.waiting_on_row(&row, number, check, cell, instance);
                    match check.field {
                        Some(field) => row.cells_of(field).for_each(|cell| wait(instance, waiting(Some(cell)))),
                        None if row.shape_fault().is_none() => wait(instance, waiting(None)),
                        None => {}
                    }
                }
            }
        }
        if layout.groups.iter().any(|group| !group.checks.is_empty()) {
            for (instance, id) in self
                .instances
                .iter()
                .enumerate()
                .filter(|(_, instance)| instance.is_closed())
                .filter_map(|(index, instance)| Some((index, instance.id()?)))
            {
                for (number, check) in
                    layout.groups[id.group].checks.iter().map(|number| (*number, &layout.checks[*number]))
                {
                    let finding = Finding {
                        severity: check.severity,
                        ..self.finding_on_group(instance, Fault::Rule { check: number })
                    };
                    let captures = check
                        .captures
                        .iter()
                        .map(|capture| capture.eval(&GroupEnd(self, instance)).into_owned())
                        .collect();
                    wait(instance, Waiting { finding, check: number, declared: None, captures, scope: Some(id) });
                }
            }
        }
        (self.controls, self.spans) = (controls, spans);
        self.findings.extend(findings);
    }

    fn waiting_on_row<'a>(
        &self,
        row: &Row<'a>,
        number: usize,
        check: &'a Check,
        cell: Option<&Cell>,
        instance: usize,
    ) -> Waiting {
        let index = cell.map_or_else(Index::default, |cell| cell.index);
        Waiting {
            finding: self.finding(row.index(), check.severity, Fault::Rule { check: number }),
            check: number,
            declared: cell.map(|cell| (*cell, row.value(cell).into_owned())),
            captures: check.captures.iter().map(|capture| row.eval_in(capture, index).into_owned()).collect(),
            scope: self.instances[instance].id(),
        }
    }

    /// A measure over the rows of this chunk that an instance holds.
    fn tally(&self, measure: usize, instance: usize, sums: &Sums) -> Tally {
        let rows = self.rows_in(instance);
        // A stray joins no group, but it is still in the file.
        let strays = if instance == 0 { &[] } else { &self.strays[among(&self.strays, &rows)] };
        match &self.layout().measures[measure] {
            Measure::Records => {
                let others = [Kind::HEADER, Kind::BLANK, Kind::NOTE].map(|kind| among(self.rows_of(kind), &rows).len());
                count(rows.len() - others.iter().sum::<usize>() - strays.len())
            }
            Measure::Groups(group) => {
                let depth = self.instances[instance].depth;
                let inside =
                    self.instances.iter().enumerate().skip(instance + 1).take_while(|(_, other)| other.depth > depth);
                count(
                    inside.filter(|(index, other)| other.group as usize == *group && !self.is_carried(*index)).count(),
                )
            }
            Measure::Rows(RowMeasure { record, .. }) => {
                let (list, running) = (self.rows_of(Kind::of(*record)), &sums.running[measure]);
                let Range { start, end } = among(list, &rows);
                let gaps = strays.iter().filter_map(|stray| list.binary_search(stray).ok());
                let (sum, from) =
                    gaps.fold((count(0), start), |(sum, from), gap| (add(sum, running.between(from..gap)), gap + 1));
                add(sum, running.between(from..end))
            }
        }
    }

    fn run_through(&self, number: usize, measure: &RowMeasure, sums: &mut Sums) {
        let (record, list) = (&self.layout().records[measure.record], self.rows_of(Kind::of(measure.record)));
        let (running, dialect) = (&mut sums.running[number], self.rows.reader().dialect());
        running.before.clear();
        running.odd.clear();
        if measure.each.is_none() && measure.filter.is_none() {
            return;
        }
        let cell = measure.each.and_then(|slot| record.slots[slot].cell);
        let field = cell.map(|cell| &record.fields[cell.field]);
        running.scale = field.filter(|_| measure.add.is_some()).map_or(0, |field| field.decimals());
        // The usual sum is of plain digits, under a filter on a short code; it needs no `Row`.
        let is_plain = field.is_some_and(|field| {
            let adds_itself = match (&measure.add, &field.kind) {
                (Some(Expr::Field(FieldRef::Own(_))), FieldKind::Number(format)) => {
                    format.storage == Storage::Display && format.scale >= 0
                }
                // A hash total adds identifiers, which are text so that they keep their zeros.
                (Some(Expr::Apply(Operation::Number, text)), FieldKind::Text) => {
                    matches!(text[..], [Expr::Field(FieldRef::Own(_))])
                }
                _ => false,
            };
            adds_itself && field.nulls.is_empty() && field.scale.is_none()
        });
        let plain = cell.filter(|_| is_plain && !self.rows.is_wrapped());
        let filter =
            measure.filter.as_ref().map(|filter| (filter, footprint([filter], record, dialect.is_delimited())));
        let (locator, mut sum) = (self.rows.locator(), 0);
        running.before.push(0);
        running.before.extend(list.iter().enumerate().map(|(place, row)| {
            let row = *row as usize;
            const UNKNOWN: u8 = 2;
            let passes = match &filter {
                None => 1,
                Some((_, None)) => UNKNOWN,
                Some((filter, Some(reads))) => sums.filters.recall(
                    &self.rows,
                    locator.text,
                    number,
                    locator.span(row, reads.start, reads.end - reads.start),
                    || match self.row(row).eval(filter) {
                        Value::Unreadable => UNKNOWN,
                        value => value.is_true().into(),
                    },
                ),
            };
            let quick = match plain {
                Some(cell) => {
                    let span = locator.span(row, cell.start, cell.width);
                    let is_whole = dialect.is_delimited() || span.end - span.start == cell.width as usize;
                    plain_digits(locator.text, span, dialect.zero).filter(|_| is_whole)
                }
                None => measure.each.is_none().then_some(1),
            };
            match (quick, passes) {
                (Some(units), 0 | 1) => sum += i128::from(units * u64::from(passes)),
                (None, 0) => {}
                _ => {
                    let amount = amount(&self.row(row), measure);
                    match amount
                        .filter(|amount| amount.scale() <= running.scale)
                        .and_then(|amount| i64::try_from(amount.rescale(running.scale)?.units()).ok())
                    {
                        Some(units) => sum += i128::from(units),
                        None => running.odd.push((place, amount)),
                    }
                }
            }
            sum
        }));
    }
}
