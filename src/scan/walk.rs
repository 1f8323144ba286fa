//! The stage that must run in order: follows the groups through a chunk, and settles what depends on them.

use std::cell::OnceCell;

use anyhow::Result;
use fearless_simd::{Level, dispatch, prelude::*, u16x32};

use super::chunk::{Chunk, Instance, Run};
use super::{Depth, Finding, GroupId};
use crate::expr::{Expr, FieldRef, Property};
use crate::layout::spec::Severity;
use crate::layout::{Effect, Layout, State};
use crate::record::{Context, Fault, Kind, Reader};

/// So many rows of one kind that change nothing are passed over at once.
const ALIKE: usize = 16;

/// All that a chunk needs to know of the rows before it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checkpoint {
    /// The chunk's number.
    pub index: usize,
    /// Of its first row.
    pub offset: usize,
    pub line: u64,
    pub(super) state: State,
    /// Outermost first.
    pub(super) open: Vec<Open>,
    /// How many of each group have started.
    pub(super) started: Vec<u64>,
    /// The rows that `record.field` and `previous` can still mean, in the file's order.
    pub(super) held: Vec<Held>,
    pub(super) in_doubt: bool,
}

/// An open group, and its first row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Open {
    pub id: GroupId,
    pub offset: usize,
    pub line: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Held {
    pub offset: usize,
    pub kind: Kind,
    /// Of the open group that holds it directly; `None` if that has ended and it is only the last of its type.
    pub depth: Option<u8>,
}

impl Checkpoint {
    /// How many instances of a group start before the chunk.
    pub fn started(&self, group: usize) -> u64 {
        self.started.get(group).copied().unwrap_or(0)
    }

    /// Whether an instance has ended before the chunk.
    pub fn is_past(&self, id: GroupId) -> bool {
        self.started(id.group) >= id.number && !self.open.iter().any(|open| open.id == id)
    }

    pub(super) fn start(reader: &Reader) -> Checkpoint {
        Checkpoint {
            offset: reader.dialect().start,
            line: 1,
            started: vec![0; reader.layout().groups.len()],
            ..Checkpoint::default()
        }
    }
}

/// Pushing row by row waits on the last push to the same list, so where 64 rows have few kinds, each
/// kind's rows are picked out at once.
#[inline(always)]
fn sort<S: Simd>(simd: S, kinds: &[Kind], buckets: &mut [Vec<u32>]) {
    const FEW: usize = 4;
    for (block, first) in kinds.chunks(64).zip((0u32..).step_by(64)) {
        let mut left = u64::MAX >> (64 - block.len());
        if let Some(block) = block.first_chunk::<64>() {
            let mut numbers = [0; 64];
            numbers.iter_mut().zip(block).for_each(|(number, kind)| *number = kind.index() as u16);
            let halves = [u16x32::from_slice(simd, &numbers[..32]), u16x32::from_slice(simd, &numbers[32..])];
            for _ in 0..FEW {
                let Some(kind) = block.get(left.trailing_zeros() as usize) else { break };
                let mut rows = halves[0].simd_eq(kind.index() as u16).to_bitmask()
                    | halves[1].simd_eq(kind.index() as u16).to_bitmask() << 32;
                left &= !rows;
                if rows == u64::MAX {
                    buckets[kind.index()].extend(first..first + 64);
                } else {
                    buckets[kind.index()].extend((0..rows.count_ones()).map(move |_| first + take_lowest(&mut rows)));
                }
            }
        }
        while left != 0 {
            let row = take_lowest(&mut left);
            buckets[block[row as usize].index()].push(first + row);
        }
    }
}

#[inline(always)]
fn take_lowest(bits: &mut u64) -> u32 {
    let lowest = bits.trailing_zeros();
    *bits &= bits.wrapping_sub(1);
    lowest
}

impl Chunk {
    /// Sorts the rows by kind. It needs no checkpoint, so it runs in parallel.
    pub(super) fn sort(&mut self) {
        self.buckets.iter_mut().for_each(Vec::clear);
        dispatch!(Level::new(), simd => sort(simd, self.rows.kinds(), &mut self.buckets));
    }

    fn reset(&mut self, entry: Checkpoint, is_placed: bool) {
        let file = Instance { number: 0, group: 0, parent: 0, first: 0, end: Instance::OPEN, depth: 0 };
        let open = entry.open.iter().zip(0..).map(|(open, parent)| Instance {
            number: open.id.number,
            group: open.id.group as u32,
            parent,
            depth: parent + 1,
            ..file
        });
        self.instances.clear();
        self.instances.extend([file].into_iter().chain(open));
        self.runs.clear();
        self.runs.push(Run { first: 0, instance: entry.open.len() as u32, in_doubt: entry.in_doubt });
        self.held_rows.clear();
        self.held_rows.resize_with(entry.held.len(), OnceCell::new);
        self.strays.clear();
        self.findings.clear();
        self.earlier_findings.clear();
        self.controls.clear();
        self.spans.clear();
        self.statuses.take();
        (self.entry, self.is_placed) = (entry, is_placed);
    }

    /// Stands in for the walk where the rows before are not known.
    pub(super) fn float(&mut self, index: usize) {
        self.reset(Checkpoint { index, offset: self.rows.start(), ..Checkpoint::default() }, false);
        self.buckets.iter_mut().for_each(Vec::clear);
        for row in 0..self.rows.len() {
            if self.rows.kinds()[row] == Kind::UNDECIDED {
                self.rows.set_kind(row, self.rows.decide(row, self));
            }
            self.buckets[self.rows.kinds()[row].index()].push(row as u32);
        }
    }

    /// Sorts and walks freshly framed rows.
    pub(super) fn walk(&mut self, entry: Checkpoint, depth: Depth) -> Result<Checkpoint> {
        self.sort();
        self.walk_sorted(entry, depth)
    }

    /// Gives the next chunk's checkpoint.
    pub(super) fn walk_sorted(&mut self, entry: Checkpoint, depth: Depth) -> Result<Checkpoint> {
        let layout = self.plan.reader.layout().clone();
        let (mut state, mut started) = (entry.state, entry.started.clone());
        self.reset(entry, true);
        let needs_groups = depth > Depth::Rows
            || layout.records.iter().any(|record| record.when.as_ref().is_some_and(Expr::reads_context));
        if !self.rows_of(Kind::UNDECIDED).is_empty() {
            state = self.walk_deciding(&layout, state, &mut started);
        } else if needs_groups && !layout.groups.is_empty() {
            let (mut events, mut count) = (std::mem::take(&mut self.events), 0);
            events.resize(events.len().max(self.rows.len() + 1), (0, 0));
            let automaton = &layout.automaton;
            for (kinds, first) in self.rows.kinds().chunks(ALIKE).zip((0..).step_by(ALIKE)) {
                let is_alike = |kinds: &[Kind; ALIKE]| kinds.iter().fold(true, |all, kind| all & (*kind == kinds[0]));
                if kinds.first_chunk().is_some_and(is_alike) && automaton.step(state, kinds[0].index()) == (state, 0) {
                    continue;
                }
                // No branch here: which rows open a group is too irregular to predict.
                for (kind, row) in kinds.iter().zip(first..) {
                    let (next, effect) = automaton.step(state, kind.index());
                    events[count] = (row, effect);
                    (state, count) = (next, count + usize::from(effect != 0));
                }
            }
            events[..count]
                .iter()
                .for_each(|(row, effect)| self.apply(*row, layout.automaton.effect(*effect), &mut started));
            self.events = events;
        }
        if depth == Depth::Checks {
            self.find_duplicates()?;
        }
        let exit = self.exit(state, started, needs_groups);
        if self.is_last() {
            self.apply(self.rows.len() as u32, layout.automaton.effect(layout.automaton.ending(state)), &mut []);
            self.instances[0].end = self.rows.len() as u32;
        }
        Ok(exit)
    }

    /// The walk for a chunk in which some rows' types depend on their parents.
    fn walk_deciding(&mut self, layout: &Layout, mut state: State, started: &mut [u64]) -> State {
        // The types that a `when` reads, and whether one reads the line, which is never the same twice.
        let (mut is_read, mut reads_line) = (vec![false; self.buckets.len()], false);
        for when in layout.records.iter().filter_map(|record| record.when.as_ref()) {
            when.walk(&mut |part| match part {
                Expr::Field(FieldRef::Latest { record, .. }) => is_read[Kind::of(*record).index()] = true,
                part => reads_line |= *part == Expr::Property(Property::Line),
            });
        }
        let holds_read = |group: usize| {
            layout.records.iter().enumerate().any(|(record, kind)| {
                is_read[Kind::of(record).index()] && (!kind.is_grouped || layout.groups[group].names[record])
            })
        };
        let holds_read: Vec<bool> = (0..layout.groups.len()).map(holds_read).collect();
        let mut decided: Vec<(u64, Kind)> = Vec::new();
        let undecided = std::mem::take(&mut self.buckets[Kind::UNDECIDED.index()]);
        let mut likenesses = self.rows.likenesses(&undecided).into_iter();
        self.buckets.iter_mut().for_each(Vec::clear);
        for row in 0..self.rows.len() {
            let mut kind = self.rows.kinds()[row];
            if kind == Kind::UNDECIDED {
                let likeness = likenesses.next().flatten().filter(|_| !reads_line);
                kind = decided.iter().find(|(key, _)| Some(*key) == likeness).map(|(_, kind)| *kind).unwrap_or_else(
                    || {
                        let kind = self.rows.decide(row, self);
                        decided.extend(likeness.map(|key| (key, kind)));
                        kind
                    },
                );
                self.rows.set_kind(row, kind);
            }
            let (next, effect) = layout.automaton.step(state, kind.index());
            let mut parents_change = is_read[kind.index()];
            if effect != 0 {
                let (effect, innermost) = (layout.automaton.effect(effect), self.innermost());
                parents_change |= self
                    .outward(innermost)
                    .take(effect.closes)
                    .any(|instance| holds_read[self.instances[instance].group as usize]);
                self.apply(row as u32, effect, started);
            }
            if parents_change {
                decided.clear();
            }
            self.buckets[kind.index()].push(row as u32);
            state = next;
        }
        state
    }

    #[inline]
    fn innermost(&self) -> usize {
        self.runs.last().map_or(0, |run| run.instance as usize)
    }

    #[inline(always)]
    fn apply(&mut self, row: u32, effect: &Effect, started: &mut [u64]) {
        if effect.stray || !effect.missing.is_empty() {
            self.report(row, effect);
        }
        if effect.closes == 0 && effect.opens.is_empty() && !effect.casts_doubt {
            return;
        }
        let mut instance = self.innermost();
        for _ in 0..effect.closes {
            self.instances[instance].end = row;
            instance = self.instances[instance].parent as usize;
        }
        for group in &effect.opens {
            started[*group] += 1;
            let depth = self.instances[instance].depth + 1;
            self.instances.push(Instance {
                number: started[*group],
                group: *group as u32,
                parent: instance as u32,
                first: row,
                end: Instance::OPEN,
                depth,
            });
            instance = self.instances.len() - 1;
        }
        self.runs.push(Run { first: row, instance: instance as u32, in_doubt: effect.casts_doubt });
    }

    #[cold]
    fn report(&mut self, row: u32, effect: &Effect) {
        if effect.stray {
            self.strays.push(row);
            self.findings.push(self.finding(row as usize, Severity::Error, Fault::Order));
        }
        for (depth, item) in &effect.missing {
            let instance = self
                .outward(self.innermost())
                .find(|instance| self.instances[*instance].depth() == *depth)
                .unwrap_or(0);
            let finding = self.finding_on_group(
                instance,
                Fault::Missing { group: self.instances[instance].group as usize, item: *item },
            );
            let finding = Finding { basis: Some(self.basis(instance, row as usize).into()), ..finding };
            if self.is_carried(instance) { &mut self.earlier_findings } else { &mut self.findings }.push(finding);
        }
    }

    fn exit(&self, state: State, started: Vec<u64>, holds_rows: bool) -> Checkpoint {
        let mut open: Vec<usize> = self.outward(self.innermost()).collect();
        open.reverse();
        let describe = |instance: &usize| {
            let first = self.instances[*instance].first as usize;
            let started_here = || {
                Some(Open {
                    id: self.instances[*instance].id()?,
                    offset: self.rows.offset(first),
                    line: self.line(first)?,
                    kind: self.rows.kinds()[first],
                })
            };
            if self.is_carried(*instance) { Some(self.entry.open[instance - 1]) } else { started_here() }
        };
        Checkpoint {
            index: self.entry.index + 1,
            offset: self.rows.end(),
            line: self.entry.line + self.rows.lines_before(self.rows.len()),
            state,
            open: open[1..].iter().filter_map(describe).collect(),
            started,
            held: if holds_rows { self.held(&open) } else { Vec::new() },
            in_doubt: self.runs.last().is_some_and(|run| run.in_doubt),
        }
    }

    /// For each type: the last row that each of the `open` instances holds directly, and the last of all.
    fn held(&self, open: &[usize]) -> Vec<Held> {
        let still_open = |held: &Held| Held {
            depth: held.depth.filter(|depth| !self.instances[usize::from(*depth)].is_closed()),
            ..*held
        };
        let mut held: Vec<Held> = self.entry.held.iter().map(still_open).collect();
        for record in (0..self.layout().records.len()).filter(|record| !self.rows_of(Kind::of(*record)).is_empty()) {
            let (kind, end) = (Kind::of(record), self.rows.len());
            let at = |row: usize, depth: Option<usize>| Held {
                offset: self.rows.offset(row),
                kind,
                depth: depth.map(|depth| depth as u8),
            };
            held.extend(self.last_of(kind, 0..end, |_| true).map(|row| at(row, None)));
            held.extend(
                open.iter()
                    .enumerate()
                    .filter_map(|(depth, instance)| Some(at(self.last_held(record, *instance, end)?, Some(depth)))),
            );
        }
        // Latest first within each type, so that what a later row has replaced can be dropped.
        held.sort_unstable_by_key(|held| (held.kind, std::cmp::Reverse((held.offset, held.depth))));
        held.dedup_by(|older, later| older.kind == later.kind && (older.depth.is_none() || older.depth == later.depth));
        held.sort_unstable_by_key(|held| held.offset);
        held
    }
}
