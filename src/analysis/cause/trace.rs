//! Traces findings back to the damage that they come from.
//!
//! Rows are examined first. Then rows out of order, missing items, checks that read other rows, and last
//! the controls are each laid at the door of some damage already known, or else become damage of their own.

use std::cmp::Reverse;
use std::sync::Arc;

use super::control::{Failure, Inquiry};
use super::damage::{Damage, Sort, Wording, measures_of};
use super::near::{Near, REACH, before};
use super::{row, whole};
use crate::expr::{Expr, FieldRef, Property};
use crate::layout::{Layout, Symbol};
use crate::limits;
use crate::record::{Fault, Kind, Reader};
use crate::scan::{Basis, Cluster, Finding, Summary};
use crate::value::Decimal;

/// How many of each cluster's findings are traced; only the first few of them are examined.
const TRACED: usize = 100;
/// How many clusters have their rows examined.
const CLUSTERS: usize = 50;
/// A few faulty rows do not show that a layout is wrong, however small the file.
const FEW_ROWS: u64 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It stands for this damage.
    Root(usize),
    Follows(usize),
    /// It was looked at, and is all that is known.
    Alone,
    Unexamined,
}

pub struct Case<'a> {
    pub cluster: usize,
    /// Its place in the cluster.
    pub rank: usize,
    pub finding: &'a Finding,
    pub role: Role,
}

pub struct Trace<'a> {
    reader: &'a Arc<Reader>,
    summary: &'a Summary,
    clusters: &'a [&'a Cluster],
    /// In the file's order.
    pub cases: Vec<Case<'a>>,
    pub damages: Vec<Damage>,
    /// By damage: where the rows that it put out of order end.
    wakes: Vec<usize>,
    /// From here on there may be damage that was not examined.
    horizon: usize,
}

/// Among the findings on one damaged row, the one that says most comes first.
fn precedence(finding: &Finding) -> (bool, u8) {
    let rank = match finding.fault {
        Fault::Encoding { .. } => 0,
        Fault::Length { .. } | Fault::Columns { .. } | Fault::Quote { .. } | Fault::Descriptor => 1,
        Fault::UnknownType => 2,
        Fault::Field { .. } => 3,
        Fault::Order => 5,
        _ => 4,
    };
    (!finding.is_error(), rank)
}

impl<'a> Trace<'a> {
    pub fn new(reader: &'a Arc<Reader>, summary: &'a Summary, clusters: &'a [&'a Cluster]) -> Trace<'a> {
        let cases_of = |(cluster, found): (usize, &&'a Cluster)| {
            let findings = found.findings.iter().take(TRACED).enumerate();
            findings.map(move |(rank, finding)| Case { cluster, rank, finding, role: Role::Unexamined })
        };
        let mut cases = Vec::from_iter(clusters.iter().enumerate().flat_map(cases_of));
        cases.sort_by_key(|case| (case.finding.offset, precedence(case.finding)));
        let mut trace =
            Trace { reader, summary, clusters, cases, damages: Vec::new(), wakes: Vec::new(), horizon: usize::MAX };
        if 2 * summary.errors >= summary.records()
            && summary.records() > 0
            && let Some(damage) = whole::wrong_setting(reader)
        {
            return trace.all_from(damage);
        }
        trace.examine_rows();
        if trace.is_mostly_unexplained() {
            return trace.all_from(whole::wrong_layout(reader));
        }
        trace.follow_strays();
        trace.follow_missing();
        trace.follow_controls();
        trace.follow_checks();
        trace.follow_names();
        trace
    }

    fn layout(&self) -> &'a Layout {
        self.reader.layout()
    }

    fn all_from(mut self, damage: Damage) -> Trace<'a> {
        self.cases.iter_mut().for_each(|case| case.role = Role::Follows(0));
        let first = self.cases.iter_mut().min_by_key(|case| precedence(case.finding));
        first.into_iter().for_each(|case| case.role = Role::Root(0));
        Trace { damages: vec![damage], ..self }
    }

    fn near(&self, finding: &Finding) -> Option<Near> {
        Near::around(self.reader, finding.offset, finding.line, Some(finding.kind), REACH)
    }

    /// The cases still open whose faults pass a test.
    fn open(&self, test: impl Fn(&Finding) -> bool) -> Vec<usize> {
        let is_open = |case: &Case| matches!(case.role, Role::Unexamined | Role::Alone) && test(case.finding);
        (0..self.cases.len()).filter(|case| is_open(&self.cases[*case])).collect()
    }

    fn is_among_first(&self, case: usize) -> bool {
        self.cases[case].rank < limits::EXAMINED && self.cases[case].cluster < CLUSTERS
    }

    fn add(&mut self, case: usize, damage: Damage) {
        self.cases[case].role = Role::Root(self.damages.len());
        self.wakes.push(damage.offsets.end);
        self.damages.push(damage);
    }

    fn examine_rows(&mut self) {
        for case in self.open(|finding| finding.basis.is_none()) {
            let Case { cluster, finding, role, .. } = self.cases[case];
            if role != Role::Unexamined || !self.is_among_first(case) {
                continue;
            }
            let is_whole_type = self.is_resized(self.clusters[cluster]);
            let near = self.near(finding);
            let Some(damage) = near.and_then(|near| row::examine(&near.row(), &finding.fault, is_whole_type)) else {
                self.cases[case].role = Role::Alone;
                continue;
            };
            // A habit or a wrong value leaves the rest of its row to be judged for itself.
            let takes = |other: &Finding| match other.fault {
                _ if !damage.offsets.contains(&other.offset) => false,
                Fault::Missing { .. } | Fault::Order | Fault::Control { .. } => damage.offsets.len() > REACH,
                Fault::Length { .. } | Fault::Encoding { .. } => damage.sort != Sort::Value,
                _ => damage.sort.can_reorder(),
            };
            let taken = self.open(takes);
            taken.iter().for_each(|other| self.cases[*other].role = Role::Follows(self.damages.len()));
            let root =
                taken.into_iter().chain([case]).min_by_key(|case| (!self.cases[*case].finding.is_error(), *case));
            self.cases[case].role = Role::Follows(self.damages.len());
            self.add(root.unwrap_or(case), damage);
        }
        let has_effect = |damage: &Damage| !damage.kinds.is_empty() && damage.offsets.len() <= REACH;
        for case in self.cases.iter().filter(|case| self.clusters[case.cluster].count > limits::EXAMINED as u64) {
            if let Role::Root(damage) | Role::Follows(damage) = case.role
                && has_effect(&self.damages[damage])
                && (self.damages[damage].sort != Sort::Value || self.damages[damage].change.contains(&None))
            {
                let findings = &self.clusters[case.cluster].findings;
                self.horizon = self.horizon.min(findings[limits::EXAMINED.min(findings.len() - 1)].offset);
            }
        }
    }

    /// Whether all rows of a type are off by one size. A type's only row counts if another type is off by that too.
    fn is_resized(&self, cluster: &Cluster) -> bool {
        let surplus = |cluster: &Cluster| {
            let sizes = cluster.findings.iter().take(TRACED).map(|finding| finding.fault.sizes());
            let mut surpluses = sizes.flatten().map(|(expected, found)| found.wrapping_sub(expected));
            let is_whole = cluster.count == self.summary.count(cluster.findings[0].kind);
            surpluses.next().filter(|first| is_whole && surpluses.all(|other| other == *first))
        };
        let own = surplus(cluster);
        own.is_some() && self.clusters.iter().take(CLUSTERS).any(|other| other.count > 1 && surplus(other) == own)
    }

    /// Whether most rows are of no type or the wrong shape with nothing better to say of them, or nearly all
    /// would each need an accident of their own.
    fn is_mostly_unexplained(&self) -> bool {
        let share = |test: &dyn Fn(&Finding, &Damage) -> bool| {
            let mut by_cluster = vec![(0, 0); self.clusters.len()];
            let is_misshapen =
                |finding: &Finding| precedence(finding).1 <= 2 || matches!(finding.fault, Fault::Rule { .. });
            for case in self.cases.iter().filter(|case| is_misshapen(case.finding)) {
                let (Role::Root(damage) | Role::Follows(damage)) = case.role else { continue };
                let (found, all) = &mut by_cluster[case.cluster];
                (*found, *all) = (*found + u64::from(test(case.finding, &self.damages[damage])), *all + 1);
            }
            let rows =
                by_cluster.iter().zip(self.clusters).map(|((found, all), cluster)| cluster.count * found / all.max(&1));
            rows.sum::<u64>() as f64 / self.summary.records().max(FEW_ROWS) as f64
        };
        let is_alien = |finding: &Finding, damage: &Damage| {
            damage.sort == Sort::Unknown || damage.sort == Sort::Slid && finding.fault == Fault::UnknownType
        };
        let has = |test: fn(&Fault) -> bool| self.cases.iter().any(|case| test(&case.finding.fault));
        let is_shapeless = has(|fault| matches!(fault, Fault::Order | Fault::Missing { .. }))
            && 4 * self.damages.iter().filter(|damage| damage.sort.is_habit()).count() < 3 * self.damages.len()
            && self.damages.iter().all(|damage| !matches!(damage.sort, Sort::CutOff | Sort::OutOfStep))
            && self.damages.len() > 2
            && 2 * self.summary.errors > self.summary.records()
            && whole::misfit(self.reader) > 0.9;
        is_shapeless
            || share(&is_alien) > 0.5
            || share(&|_, damage| matches!(damage.sort, Sort::Unknown | Sort::Slid)) > 0.9
    }

    /// Columns that came or went show in the header row too, and columns that moved spoil most rows' values.
    fn follow_names(&mut self) {
        let Some(header) = self.open(|finding| matches!(finding.fault, Fault::Header { .. })).pop() else { return };
        if let Some(resized) = self.damages.iter().position(|damage| damage.sort == Sort::Resized) {
            return self.cases[header].role = Role::Follows(resized);
        }
        self.add(header, Damage::new(Sort::Unknown, self.layout(), 0..0, Wording::Plain));
        for case in self.cases.iter_mut().filter(|case| matches!(case.finding.fault, Fault::Field { .. })) {
            if let (Role::Root(damage), true) =
                (case.role, 2 * self.clusters[case.cluster].count > self.summary.records())
                && !self.damages[damage].change.contains(&None)
            {
                case.role = Role::Follows(self.damages.len() - 1);
            }
        }
    }

    /// A repeated row that opened a group of its own, just after this one.
    fn repeat_after(&self, basis: &Basis) -> Option<Damage> {
        let next = Near::around(self.reader, basis.offsets.end, basis.lines.end, None, REACH)?;
        let damage = row::repeated(&next.row())?;
        let offsets = damage.offsets.start - 1..damage.offsets.end;
        Some(Damage { offsets, ..damage })
    }

    /// The latest damage that can change the order of records, and whose wake reaches an offset.
    fn reaching(&self, offset: usize) -> Option<usize> {
        (0..self.damages.len()).rfind(|damage| {
            let Damage { sort, offsets, .. } = &self.damages[*damage];
            sort.can_reorder() && (offsets.start..=self.wakes[*damage]).contains(&offset)
        })
    }

    /// A run of rows out of order has one cause: the damaged row before it, or else its own first row.
    fn follow_strays(&mut self) {
        // Past the findings that were kept of a long run, its other types' rows still belong to it.
        let mut endless: Option<(usize, u64)> = None;
        let strays: u64 = self
            .clusters
            .iter()
            .filter(|cluster| cluster.findings[0].fault == Fault::Order)
            .map(|cluster| cluster.count)
            .sum();
        for case in self.open(|finding| finding.fault == Fault::Order) {
            let Case { cluster, rank, finding, .. } = self.cases[case];
            let Some(near) = self.near(finding) else { continue };
            let row = near.row();
            // A row that no group names, or a good row that is not the group's last, may stand between.
            let starts = [finding.offset]
                .into_iter()
                .chain(before(&row).take(1).flat_map(|row| [row.range().end, row.offset()]));
            let damage = match starts
                .into_iter()
                .find_map(|start| self.reaching(start))
                .or(endless.filter(|(_, last)| finding.line <= *last).map(|(damage, _)| damage))
            {
                Some(damage) => {
                    self.cases[case].role = Role::Follows(damage);
                    damage
                }
                None if finding.offset > self.horizon => continue,
                None => {
                    let hint = "the row that should come before it may be missing, or it is in the wrong place";
                    self.add(case, Damage::new(Sort::Unknown, self.layout(), row.range(), Wording::Plain).hint(hint));
                    self.damages.len() - 1
                }
            };
            let layout = self.layout();
            self.damages[damage].unsettle(layout, finding.kind);
            self.wakes[damage] = self.wakes[damage].max(row.range().end);
            let Cluster { count, findings, .. } = self.clusters[cluster];
            let is_long_run = rank > 0 && findings[rank - 1].line + 1 == finding.line;
            if rank + 1 == findings.len().min(TRACED) && *count > rank as u64 + 1 && is_long_run {
                endless = Some((damage, finding.line + strays));
            }
        }
        if let Some((damage, _)) = endless.filter(|(_, last)| *last >= self.summary.lines + TRACED as u64 - 1) {
            self.wakes[damage] = usize::MAX;
        }
    }

    fn follow_missing(&mut self) {
        let (layout, mut cases) = (self.layout(), self.open(|finding| matches!(finding.fault, Fault::Missing { .. })));
        let place =
            |finding: &Finding| finding.basis.as_ref().map(|basis| (basis.offsets.end, Reverse(basis.offsets.start)));
        cases.sort_by_key(|case| place(self.cases[*case].finding));
        for case in cases {
            let finding = self.cases[case].finding;
            let (Fault::Missing { item, .. }, Some(basis)) = (&finding.fault, &finding.basis) else { continue };
            let (end, line) = (basis.offsets.end, basis.lines.end);
            let starts_group = |damage: &Damage| {
                damage.sort.can_reorder()
                    && damage.offsets.contains(&finding.offset)
                    && damage.kinds.iter().any(|kind| *kind != finding.kind)
            };
            let is_last = end >= self.reader.dialect().padding;
            let cut = self.damages.iter().position(|damage| is_last && damage.sort == Sort::CutOff);
            let known = self.reaching(end).or(cut).or(self.damages.iter().position(starts_group));
            if let Some(damage) = known {
                self.cases[case].role = Role::Follows(damage);
            } else if end > self.horizon {
                continue;
            } else if is_last {
                let words = format!("the file may be cut off: it ends with no {}", layout.symbol_name(*item));
                let damage = Damage::new(Sort::CutOff, layout, end..end, Wording::Whole(words)).unsettling_all();
                self.add(
                    case,
                    Damage { suspects: vec![line - 1], ..damage }.hint(format!("it ends after line {}", line - 1)),
                );
            } else {
                let repeated = self.is_among_first(case).then(|| self.repeat_after(basis)).flatten();
                self.add(
                    case,
                    repeated.unwrap_or_else(|| {
                        let damage = Damage::new(Sort::Unknown, layout, end..end, Wording::Plain);
                        Damage { suspects: vec![line], ..damage }.hint(format!("it should come before line {line}"))
                    }),
                );
            }
            let last = self.damages.len() - 1;
            let damage = &mut self.damages[known.unwrap_or(last)];
            match item {
                Symbol::Record(record) if known.is_none() => damage.unsettle(layout, Kind::of(*record)),
                _ => damage.change.fill(None),
            }
        }
    }

    /// A check that reads another row, or its own line, follows from damage to what it reads.
    fn follow_checks(&mut self) {
        for case in self.open(|finding| matches!(finding.fault, Fault::Mismatch { .. } | Fault::Rule { .. })) {
            let finding = self.cases[case].finding;
            let Some(number) = finding.fault.check() else { continue };
            let check = &self.layout().checks[number];
            let reads =
                |test: &dyn Fn(&Expr) -> bool| check.captures.iter().chain([&check.expr]).any(|expr| expr.any(test));
            let totals = measures_of(self.layout(), number);
            let explains = |damage: &Damage| {
                let is_in_totals = finding.basis.as_ref().is_some_and(|basis| damage.lies_in(&basis.offsets));
                let moves_lines =
                    matches!(damage.sort, Sort::Broken | Sort::RunTogether | Sort::Repeated | Sort::Stacked)
                        || damage.offsets.is_empty();
                let read = |part: &Expr| match part {
                    Expr::Property(Property::Line) => moves_lines,
                    Expr::Field(FieldRef::Previous(_)) => self.is_latest(damage, finding.kind, finding),
                    Expr::Field(FieldRef::Latest { record, .. }) => self.is_latest(damage, Kind::of(*record), finding),
                    _ => false,
                };
                is_in_totals && totals.iter().any(|measure| damage.changes(*measure))
                    || damage.offsets.start <= finding.offset && reads(&read)
            };
            let is_stray =
                |damage: &usize| self.wakes[*damage] > finding.offset && self.damages[*damage].involves(finding.kind);
            if let Some(damage) =
                self.damages.iter().rposition(explains).or(self.reaching(finding.offset).filter(is_stray))
            {
                self.cases[case].role = Role::Follows(damage);
            } else if finding.offset <= self.horizon && self.is_among_first(case) {
                self.cases[case].role = Role::Alone;
            }
        }
    }

    /// Whether the last row of a kind before a finding is one that some damage touched.
    fn is_latest(&self, damage: &Damage, kind: Kind, finding: &Finding) -> bool {
        let between = damage.offsets.end..finding.offset;
        damage.involves(kind)
            && between.len() <= 16 * REACH
            && (between.is_empty()
                || Near::over(self.reader, between, 1).is_some_and(|rows| rows.data().all(|row| row.kind() != kind)))
    }

    fn follow_controls(&mut self) {
        let (layout, mut searched) = (self.layout(), 0);
        let cases =
            self.open(|_| true).into_iter().filter_map(|case| Some((case, Failure::of(self.cases[case].finding)?)));
        let mut cases = Vec::from_iter(cases);
        // Inner groups first, since they explain the outer ones.
        cases.sort_by_key(|(_, failure)| (failure.basis.offsets.end, Reverse(failure.basis.offsets.start)));
        for (place, (case, failure)) in cases.iter().enumerate() {
            let group = &failure.basis.offsets;
            let is_past_horizon = group.end > self.horizon;
            // An inner control with the same difference says the same thing, whichever side is wrong.
            let is_echo = |(_, inner): &&(usize, Failure)| {
                let size = |failure: &Failure| failure.difference().map(Decimal::abs);
                group.contains(&inner.finding.offset)
                    && inner.finding.offset != failure.finding.offset
                    && size(inner) == size(failure)
                    && inner.is_count(layout) == failure.is_count(layout)
            };
            let echoed = || match self.cases[cases[..place].iter().find(is_echo)?.0].role {
                Role::Root(damage) | Role::Follows(damage) => Some(damage),
                _ => None,
            };
            if let Some(damage) = self.explaining(failure, is_past_horizon).or_else(echoed) {
                self.cases[*case].role = Role::Follows(damage);
            } else if !is_past_horizon && self.is_among_first(*case) {
                let same =
                    cases[place..].iter().map(|(_, other)| *other).take_while(|other| other.basis.offsets == *group);
                let others = Vec::from_iter(same.filter(|other| self.explaining(other, false).is_none()));
                let inquiry = Inquiry { reader: self.reader, failure: *failure, others: &others };
                let repeated = failure.is_count(layout).then(|| self.repeat_after(failure.basis)).flatten();
                self.add(*case, repeated.unwrap_or_else(|| inquiry.conclude(&mut searched)));
            }
        }
    }

    /// The damage without which a control would match, or which leaves what it adds up unknown. Where not all
    /// damage is known, any that changes its totals will do.
    fn explaining(&self, failure: &Failure, is_partly_known: bool) -> Option<usize> {
        let (layout, measures) = (self.layout(), measures_of(self.layout(), failure.check));
        let inside = (0..self.damages.len()).map(|index| (index, &self.damages[index]));
        let group = &failure.basis.offsets;
        let inside = inside.filter(|(index, damage)| {
            damage.lies_in(group) || (damage.offsets.end..self.wakes[*index]).contains(&group.start)
        });
        let is_read = |damage: &Damage| {
            let reads = |part: &Expr| matches!(part, Expr::Field(FieldRef::Latest { record, .. }) if damage.kinds.contains(&Kind::of(*record)));
            damage.sort != Sort::Value && layout.checks[failure.check].captures.iter().any(|capture| capture.any(reads))
        };
        let is_own_row = |damage: &Damage| {
            let is_misread = damage.sort != Sort::Value && !damage.kinds.is_empty();
            let frames =
                [failure.finding.offset, failure.basis.offsets.start].map(|offset| damage.offsets.contains(&offset));
            is_misread && (frames[0] || frames[1] && damage.kinds.iter().any(|kind| *kind != damage.kinds[0]))
        };
        let touching = Vec::from_iter(
            inside.clone().filter(|(_, damage)| measures.iter().any(|measure| damage.changes(*measure))),
        );
        let together = |measure: usize| {
            touching.iter().try_fold(Decimal::default(), |sum, (_, damage)| sum.checked_add(damage.change[measure]?))
        };
        let alone = touching.iter().find(|(_, damage)| failure.matches_after(layout, |measure| damage.change[measure]));
        let unknown =
            || touching.iter().find(|(_, damage)| measures.iter().any(|measure| damage.change[*measure].is_none()));
        let all = || touching.first().filter(|_| is_partly_known || failure.matches_after(layout, together));
        let found = alone.or_else(unknown).or_else(all).copied();
        found
            .or_else(|| inside.clone().find(|(_, damage)| is_own_row(damage) || is_read(damage)))
            .map(|(index, _)| index)
    }
}
