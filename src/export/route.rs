//! Decides where each row goes.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use indexmap::IndexMap;

use super::{Accept, Format, Request, Split};
use crate::expr::suggest;
use crate::layout::Layout;
use crate::record::{Fault, Flaw, Kind};
use crate::scan::{Chunk, Depth, Filter, Late, Status};

/// One file of an export.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// The one output of an export with no split.
    Only,
    Type(usize),
    /// The rows of a catch-all type that have this code.
    Code(usize, String),
    Validity(bool),
    Status(Status),
    /// A length or a number of columns.
    Shape(u32),
    /// Rows that have no other place, as they were.
    Rejected,
}

impl Output {
    pub fn name(&self, layout: &Layout) -> String {
        match self {
            Output::Only => "rows".into(),
            Output::Type(record) => layout.records[*record].name.clone(),
            Output::Code(_, code) => code.clone(),
            Output::Validity(is_valid) => if *is_valid { "valid" } else { "invalid" }.into(),
            Output::Status(status) => status.name().into(),
            Output::Shape(size) => format!("{}-{size}", if layout.is_delimited() { "columns" } else { "length" }),
            Output::Rejected => "rejected".into(),
        }
    }
}

/// A chunk's rows by output. It keeps its memory from chunk to chunk.
#[derive(Default)]
pub struct Routed {
    outputs: IndexMap<Output, Vec<u32>, foldhash::fast::RandomState>,
    chosen: Vec<u32>,
    unfit: Vec<u32>,
}

impl Routed {
    /// In the order of their first rows.
    pub fn outputs(&self) -> impl Iterator<Item = (&Output, &[u32])> {
        self.outputs.iter().filter(|(_, rows)| !rows.is_empty()).map(|(output, rows)| (output, &rows[..]))
    }
}

/// For `--whole`: the groups that span chunks, by number, each with its first and last offset and its worst status.
#[derive(Default)]
pub struct Spanning(foldhash::HashMap<u64, (usize, usize, Status)>);

impl Spanning {
    pub fn add(&mut self, chunk: &Chunk, router: &Router) {
        for (instance, number) in router
            .wholes(chunk)
            .filter(|(instance, _)| chunk.is_carried(*instance) || !chunk.instances()[*instance].is_closed())
        {
            let (_, end, status) = self.0.entry(number).or_insert((chunk.start_of(instance), 0, Status::Valid));
            (*end, *status) = (chunk.rows().offset(chunk.rows_in(instance).end), worst(chunk, instance).max(*status));
        }
    }
}

fn members(chunk: &Chunk, instance: usize) -> impl Iterator<Item = usize> {
    chunk.rows_in(instance).filter(|row| chunk.rows().kinds()[*row].is_data() && !chunk.is_stray(*row))
}

fn worst(chunk: &Chunk, instance: usize) -> Status {
    members(chunk, instance).map(|row| chunk.statuses()[row]).max().unwrap_or_default()
}

pub struct Router {
    layout: Arc<Layout>,
    split: Option<Split>,
    is_typed: bool,
    accept: Accept,
    filter: Option<Filter>,
    /// By [`Kind::index`]: whether `--type` lets its rows through.
    wanted: Vec<bool>,
    /// The codes that `--type` named among a catch-all's own.
    wanted_codes: Vec<String>,
    whole: Option<usize>,
    spanning: Spanning,
}

impl Router {
    pub fn new(layout: &Arc<Layout>, request: &Request) -> Result<Router> {
        let is_typed = request.format != Format::Raw;
        let mut wanted = vec![request.types.is_empty(); Kind::of(layout.records.len()).index()];
        let mut wanted_codes = Vec::new();
        for name in &request.types {
            let by_code = || layout.records.iter().position(|record| record.codes.contains(name));
            match layout.record_named(name).or_else(by_code) {
                Some(record) => wanted[Kind::of(record).index()] = true,
                None if layout.records.iter().any(|record| record.has_own_codes)
                    && !name.contains(char::is_lowercase) =>
                {
                    wanted_codes.push(name.clone())
                }
                None => bail!(
                    "--type: unknown record `{name}`; {}",
                    suggest(name, layout.records.iter().map(|record| record.name.as_str())).unwrap_or_default()
                ),
            }
        }
        for (record, _) in layout.records.iter().enumerate().filter(|(_, record)| record.filler && is_typed) {
            wanted[Kind::of(record).index()] = false;
        }
        [Kind::HEADER, Kind::BLANK, Kind::NOTE].iter().for_each(|kind| wanted[kind.index()] = false);
        let whole = request.whole.as_ref().map(|name| {
            let known = suggest(name, layout.groups.iter().map(|group| group.name.as_str()));
            layout.group_named(name).ok_or_else(|| {
                anyhow!("--whole: unknown group `{name}`; {}", known.as_deref().unwrap_or("the layout has no groups"))
            })
        });
        let filter = request
            .filter
            .as_ref()
            .map(|text| Filter::new(layout, text).map_err(|mistake| anyhow!(mistake.shown_in("--where", text))));
        if request.with_line && !is_typed {
            bail!("--with-line adds a column, so it needs a typed format; add --to csv");
        }
        Ok(Router {
            layout: layout.clone(),
            split: request.split,
            is_typed,
            accept: request.accept,
            filter: filter.transpose()?,
            wanted,
            wanted_codes,
            whole: whole.transpose()?,
            spanning: Spanning::default(),
        })
    }

    fn splits_by_status(&self) -> bool {
        matches!(self.split, Some(Split::Validity | Split::Status))
    }

    fn reads_status(&self) -> bool {
        self.splits_by_status()
            || self.whole.is_some()
            || self.filter.as_ref().is_some_and(|filter| filter.query.reads_status())
    }

    /// How deep a scan must go to route rows.
    pub fn depth(&self) -> Depth {
        if self.is_typed || self.reads_status() {
            Depth::Checks
        } else {
            self.filter.as_ref().map_or(Depth::Rows, |filter| filter.query.depth())
        }
    }

    pub fn needs_late_verdicts(&self) -> bool {
        self.reads_status() && (!self.layout.groups.is_empty() || self.layout.checks.iter().any(|check| check.waits))
    }

    pub fn learn(&mut self, mut spanning: Spanning, late: &Late) {
        for (start, end, status) in spanning.0.values_mut() {
            if late.findings_in(*start..*end).any(|finding| finding.is_error()) {
                *status = Status::Review;
            }
        }
        self.spanning = spanning;
    }

    /// The outputs that are written even when empty.
    pub fn standing_outputs(&self) -> Vec<Output> {
        match self.split {
            None => vec![Output::Only],
            Some(Split::Validity) => [true, false].map(Output::Validity).into(),
            Some(Split::Status) => Status::ALL.map(Output::Status).into(),
            Some(Split::Type | Split::Shape) => Vec::new(),
        }
    }

    /// The record types whose rows may be written.
    pub fn records(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.layout.records.len()).filter(|record| {
            self.wanted[Kind::of(*record).index()]
                || self.layout.records[*record].has_own_codes && !self.wanted_codes.is_empty()
        })
    }

    /// The chunk's instances of the `--whole` group, with their numbers.
    fn wholes(&self, chunk: &Chunk) -> impl Iterator<Item = (usize, u64)> {
        let ids = chunk.instances().iter().enumerate().filter_map(|(index, instance)| Some((index, instance.id()?)));
        ids.filter(|(_, id)| Some(id.group) == self.whole).map(|(index, id)| (index, id.number))
    }

    fn statuses<'a>(&self, chunk: &'a Chunk) -> Cow<'a, [Status]> {
        let mut statuses = Cow::Borrowed(if self.reads_status() { chunk.statuses() } else { &[] });
        for (instance, number) in self.wholes(chunk) {
            let status = self.spanning.0.get(&number).map_or_else(|| worst(chunk, instance), |(.., status)| *status);
            members(chunk, instance)
                .filter(|_| status != Status::Valid)
                .for_each(|row| statuses.to_mut()[row] = status);
        }
        statuses
    }

    /// The rows, in order, that a typed format cannot hold as they are.
    fn find_unfit(&self, chunk: &Chunk, statuses: &[Status], unfit: &mut Vec<u32>) {
        let rows = chunk.rows();
        for finding in chunk.findings() {
            let row = chunk.head_of(rows.row_at(finding.offset));
            let is_unfit = match finding.fault {
                Fault::Length { .. } | Fault::Columns { .. } => {
                    self.accept == Accept::Valid
                        || chunk.statuses()[row] != Status::Loadable
                        || chunk.row(row).has_unreadable()
                }
                Fault::Descriptor
                | Fault::Quote { .. }
                | Fault::Encoding { .. }
                | Fault::Field { flaw: Flaw::Unreadable, .. } => true,
                _ => false,
            };
            unfit.extend(is_unfit.then_some(row as u32));
        }
        unfit.extend(chunk.rows_of(Kind::UNKNOWN));
        // With no split to keep a bad group apart, it is rejected whole.
        let best_refused = if self.accept == Accept::Valid { Status::Loadable } else { Status::Review };
        let by_group = self.whole.is_some() && !self.splits_by_status();
        if by_group || chunk.has_doubts() {
            unfit.extend(
                (0..rows.len() as u32).filter(|row| {
                    chunk.is_in_doubt(*row as usize) || by_group && statuses[*row as usize] >= best_refused
                }),
            );
        }
        unfit.sort_unstable();
        unfit.dedup();
    }

    pub fn route(&self, chunk: &Chunk, routed: &mut Routed) {
        let Routed { outputs, chosen, unfit } = routed;
        let (kinds, statuses) = (chunk.rows().kinds(), self.statuses(chunk));
        outputs.retain(|_, rows| !rows.is_empty());
        outputs.values_mut().for_each(Vec::clear);
        chosen.clear();
        unfit.clear();
        if self.is_typed {
            self.find_unfit(chunk, &statuses, unfit);
        }
        let is_simple = self.wanted_codes.is_empty() && chunk.rows_of(Kind::CONTINUATION).is_empty();
        if let (Some(Split::Type), None, true) = (self.split, &self.filter, is_simple && chunk.own_codes().is_empty()) {
            // The scan has already sorted the rows this way.
            for record in self.records().filter(|record| !chunk.rows_of(Kind::of(*record)).is_empty()) {
                let fit = outputs.entry(Output::Type(record)).or_default();
                fit.extend_from_slice(chunk.rows_of(Kind::of(record)));
                if unfit.iter().any(|row| kinds[*row as usize] == Kind::of(record)) {
                    let mut unfit = unfit.iter().filter(|row| kinds[**row as usize] == Kind::of(record)).peekable();
                    fit.retain(|row| unfit.next_if_eq(&row).is_none());
                }
            }
            let rejected = if self.is_typed { &unfit[..] } else { chunk.rows_of(Kind::UNKNOWN) };
            outputs
                .entry(Output::Rejected)
                .or_default()
                .extend(rejected.iter().filter(|row| self.wanted[kinds[**row as usize].index()]));
        } else {
            match &self.filter {
                Some(filter) => filter.select(chunk, chosen),
                None => chosen.extend(0..kinds.len() as u32),
            }
            self.route_each(chunk, &statuses, routed);
        }
        routed.outputs.sort_by(|_, a, _, b| a.first().cmp(&b.first()));
    }

    fn route_each(&self, chunk: &Chunk, statuses: &[Status], Routed { outputs, chosen, unfit }: &mut Routed) {
        let kinds = chunk.rows().kinds();
        let has_own_code = |kind: Kind| kind.record().is_some_and(|record| self.layout.records[record].has_own_codes);
        let output_of = |row: usize| {
            let head = chunk.head_of(row);
            let kind = kinds[head];
            if !(self.wanted[kind.index()]
                || has_own_code(kind) && self.wanted_codes.iter().any(|code| *code == chunk.row(head).code()))
            {
                return None;
            }
            Some(match (self.split, kind.record()) {
                _ if !unfit.is_empty() && unfit.binary_search(&(head as u32)).is_ok() => Output::Rejected,
                (None, _) => Output::Only,
                (Some(Split::Type), None) => Output::Rejected,
                (Some(Split::Type), Some(record)) if has_own_code(kind) => {
                    Output::Code(record, chunk.row(head).code().into_owned())
                }
                (Some(Split::Type), Some(record)) => Output::Type(record),
                (Some(Split::Validity), _) => Output::Validity(statuses[head] == Status::Valid),
                (Some(Split::Status), _) => Output::Status(statuses[head]),
                (Some(Split::Shape), _) => Output::Shape(chunk.row(head).size()),
            })
        };
        // Neighbours mostly share an output, and so a lookup.
        let mut rest = &chosen[..];
        let is_alike = |a: usize, b: usize| kinds[a] == kinds[b] && statuses.get(a) == statuses.get(b);
        let goes_by_kind = unfit.is_empty() && self.split != Some(Split::Shape);
        while let Some(first) = rest.first().map(|row| *row as usize) {
            let is_plain = goes_by_kind && kinds[first] != Kind::CONTINUATION && !has_own_code(kinds[first]);
            let (run, after) = rest.split_at(if is_plain {
                rest.iter().take_while(|row| is_alike(first, **row as usize)).count()
            } else {
                1
            });
            if let Some(output) = output_of(first) {
                outputs.entry(output).or_default().extend_from_slice(run);
            }
            rest = after;
        }
    }
}
