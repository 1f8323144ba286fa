//! Counts and sums, and the checks that wait for them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use smallvec::SmallVec;

use super::column::{Column, Columns, TRUE, UNSURE};
use super::memo::cold;
use super::{Basis, Chunk, Control, Finding, GroupId, Outcome};
use crate::expr::{Expr, FieldRef, Scope};
use crate::layout::{Cell, Check, Index, Layout, Measure, RowMeasure, Symbol};
use crate::record::{Fault, Kind, Row, Sides};
use crate::value::{Decimal, Value};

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
    /// How many passed controls this worker has listed. Past the scan's limit they are only counted.
    listed: usize,
}

#[derive(Default)]
struct Running {
    /// In units of the last decimal, before each row of the type and after the last. Empty for a plain count.
    before: Vec<i128>,
    scale: u8,
    /// Amounts that do not fit there, by their place among the rows of the type.
    odd: Vec<(usize, Tally)>,
    /// Where the last group's rows ended, which is about where the next one's start.
    hint: std::cell::Cell<usize>,
}

impl Running {
    #[inline]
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

/// How many of an ordered list of rows come before `row`; the answer is likely to be a little past `hint`.
#[inline]
fn seek(list: &[u32], row: usize, hint: usize) -> usize {
    let is_before = |other: &u32| (*other as usize) < row;
    let from = if list.get(hint.wrapping_sub(1)).is_some_and(is_before) { hint } else { 0 };
    let near = &list[from..list.len().min(from + 4)];
    let searched = if near.last().is_some_and(is_before) { &list[from..] } else { near };
    from + searched.partition_point(is_before)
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
    pub(super) fn add_up(&mut self, sums: &mut Sums, columns: &mut Columns, limit: usize) {
        let layout = self.plan.reader.layout().clone();
        if !layout.checks.iter().any(|check| check.waits) {
            return;
        }
        sums.running.resize_with(layout.measures.len(), Running::default);
        let (mut amounts, placed) = (Vec::new(), vec![OnceCell::new(); layout.records.len()]);
        for (measure, running) in layout.measures.iter().zip(&mut sums.running) {
            if let Measure::Rows(measure) = measure {
                self.run_through(measure, running, columns, &mut amounts, &placed[measure.record]);
            }
        }
        drop(placed);
        let (only_counts, mut passed) = (sums.listed > limit, 0);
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
        for (number, check) in layout.checks.iter().enumerate().filter(|(_, check)| check.waits) {
            let Symbol::Record(record) = check.on else { continue };
            let rows = self.rows_of(Kind::of(record));
            let scope = |row: u32| if layout.records[record].is_grouped { self.instance_at(row as usize) } else { 0 };
            let totals = |total: usize| {
                let has_rows = |measure: &&usize| !matches!(&layout.measures[**measure], Measure::Rows(of) if self.rows_of(Kind::of(of.record)).is_empty());
                let measures: Vec<usize> = layout.totals[total].iter().filter(has_rows).copied().collect();
                let scale = measures.iter().map(|measure| sums.running[*measure].scale).max().unwrap_or(0);
                let units = |instance: usize| {
                    measures.iter().try_fold(0i64, |sum, measure| {
                        sum.checked_add(Column::units(self.tally(*measure, instance, sums)?, scale)?)
                    })
                };
                Some(Column {
                    values: rows
                        .iter()
                        .map(|row| {
                            Some(scope(*row)).filter(|instance| is_whole(*instance)).and_then(units).unwrap_or(UNSURE)
                        })
                        .collect(),
                    scale,
                })
            };
            let holds = if only_counts || check.field.is_none() {
                columns.on(self, record, rows).check(check, &totals)
            } else {
                None
            };
            for (place, row) in rows.iter().enumerate().filter(|(_, row)| !self.is_stray(**row as usize)) {
                if holds.as_ref().is_some_and(|holds| holds[place] == TRUE) {
                    passed += u64::from(check.field.is_some());
                    continue;
                }
                let (instance, row) = (scope(*row), self.row(*row as usize));
                let waiting = |cell: Option<&Cell>| self.waiting_on_row(&row, number, check, cell, instance);
                match check.field {
                    Some(field) => row.cells_of(field).for_each(|cell| wait(instance, waiting(Some(cell)))),
                    None if row.shape_fault().is_none() => wait(instance, waiting(None)),
                    None => {}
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
        sums.listed += controls.iter().filter(|control| control.outcome == Outcome::Passed).count();
        (self.controls, self.spans, self.unlisted_controls) = (controls, spans, passed);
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
    #[inline]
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
                let start = seek(list, rows.start, running.hint.get());
                let end = seek(list, rows.end, start);
                running.hint.set(end);
                if strays.is_empty() {
                    return running.between(start..end);
                }
                let gaps = strays.iter().filter_map(|stray| list.binary_search(stray).ok());
                let (sum, from) =
                    gaps.fold((count(0), start), |(sum, from), gap| (add(sum, running.between(from..gap)), gap + 1));
                add(sum, running.between(from..end))
            }
        }
    }

    /// `amounts` holds the columns that earlier measures added up, since debits and credits share theirs.
    /// `placed` holds the rows of a type whose fields must be placed row by row, so that it is done once.
    fn run_through<'a>(
        &'a self,
        measure: &'a RowMeasure,
        running: &mut Running,
        columns: &mut Columns,
        amounts: &mut Vec<(usize, &'a Expr, Option<Column>)>,
        placed: &OnceCell<Vec<Row<'a>>>,
    ) {
        let (record, list) = (&self.layout().records[measure.record], self.rows_of(Kind::of(measure.record)));
        running.before.clear();
        running.odd.clear();
        running.scale = 0;
        if measure.each.is_none() && measure.filter.is_none() || list.is_empty() {
            return;
        }
        let mut columns = columns.on(self, measure.record, list);
        // A column has one value a row, so a repeated field is added up row by row.
        let is_single = measure.each.is_none_or(|slot| record.slots[slot].cell.is_some());
        let all = |value: i64| vec![value; list.len()];
        let own_scale = measure
            .each
            .filter(|_| measure.add.is_some())
            .and_then(|slot| record.fields.iter().find(|field| field.slot == slot))
            .map_or(0, |field| field.decimals());
        let column = measure.add.as_ref().filter(|_| is_single).and_then(|add| {
            let known = amounts.iter().position(|(record, known, _)| (*record, *known) == (measure.record, add));
            let place = known.unwrap_or_else(|| {
                amounts.push((measure.record, add, columns.number(add)));
                amounts.len() - 1
            });
            amounts[place].2.as_ref()
        });
        let adds = column.map_or_else(
            || Cow::Owned(all(if measure.each.is_none() { 1 } else { UNSURE })),
            |column| Cow::Borrowed(&column.values),
        );
        let passes = measure.filter.as_ref().map_or_else(
            || all(TRUE),
            |filter| is_single.then(|| columns.test(filter)).flatten().unwrap_or_else(|| all(UNSURE)),
        );
        running.scale = column.map_or(own_scale, |column| column.scale);

        running.before.resize(list.len() + 1, 0);
        let mut sum = 0;
        for (place, ((units, passes), after)) in adds.iter().zip(passes).zip(&mut running.before[1..]).enumerate() {
            // With no branch on the filter, whose answer cannot be predicted.
            let mut units = units & passes.wrapping_neg();
            if units == UNSURE || passes == UNSURE {
                units = cold(|| {
                    let row = |row: &u32| self.row(*row as usize);
                    let amount = if is_single {
                        amount(&row(&list[place]), measure)
                    } else {
                        amount(&placed.get_or_init(|| list.iter().map(row).collect())[place], measure)
                    };
                    let units = amount.and_then(|amount| Column::units(amount, running.scale));
                    running.odd.extend(units.is_none().then_some((place, amount)));
                    units.unwrap_or(0)
                });
            }
            sum += i128::from(units);
            *after = sum;
        }
    }
}
