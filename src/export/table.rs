//! The columns of a typed export, and their values for a row.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};

use super::route::{Output, Routed, Router};
use super::{Accept, Ids, Request, Split};
use crate::layout::{Cell, Index, Layout, RecordType};
use crate::limits;
use crate::record::Row;
use crate::scan::{Chunk, GroupId};
use crate::value::Value;
use crate::value::text::distinct_name;

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub source: Source,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// The id of the group of this kind that holds the row.
    Id(usize),
    /// A field that is at this place in every row.
    Fixed(Cell),
    /// This repetition of a field whose place varies.
    Varying(Index),
    /// What a row holds beyond its fields.
    Extra,
    Line,
}

/// The columns for the rows of one record type.
#[derive(Clone, Debug)]
pub struct Table {
    pub record: usize,
    pub columns: Vec<Column>,
    /// The varying columns, by slot and repetition.
    varying: foldhash::HashMap<(usize, Index), usize>,
    /// With `--ids uuid`: the key that turns a group's number into its UUID in this export.
    uuid_key: Option<RandomState>,
}

/// The types that each output gets, and for each the repeated fields that its rows hold.
#[derive(Default)]
pub struct Survey(IndexMap<(Output, usize), foldhash::HashSet<(usize, Index)>>);

impl Survey {
    pub fn add(&mut self, chunk: &Chunk, routed: &Routed) {
        let kinds = chunk.rows().kinds();
        for (output, rows) in routed.outputs().filter(|(output, _)| **output != Output::Rejected) {
            for run in rows.chunk_by(|a, b| kinds[*a as usize] == kinds[*b as usize]) {
                let Some(number) = kinds[run[0] as usize].record() else { continue };
                let (record, seen) =
                    (&chunk.layout().records[number], self.0.entry((output.clone(), number)).or_default());
                // Where a row is just its columns, the widest holds all that the others do.
                let widest = run
                    .iter()
                    .max_by_key(|row| chunk.row(**row as usize).size())
                    .filter(|_| record.shape.takes_any_size());
                for row in widest.map_or(run, std::slice::from_ref).iter().filter(|_| repeats_vary(record)) {
                    seen.extend(
                        chunk
                            .row(*row as usize)
                            .cells()
                            .filter(|cell| cell.index != Index::default())
                            .map(|cell| (cell.field, cell.index)),
                    );
                }
            }
        }
    }

    pub fn take_from(&mut self, other: &mut Survey) {
        other.0.drain(..).for_each(|(key, cells)| self.0.entry(key).or_default().extend(cells));
    }
}

fn repeats_vary(record: &RecordType) -> bool {
    record.shape.varies() && record.fields.iter().any(|field| !field.repeats.is_empty())
}

pub struct Tables {
    /// For the outputs that a survey saw.
    surveyed: IndexMap<(Output, usize), Table>,
    /// By record type.
    usual: Vec<Table>,
    /// The type of every row, where an output does not say.
    only: Option<usize>,
}

impl Tables {
    /// Whether the columns, or the type in each output, can be known only from the rows.
    pub fn need_survey(layout: &Layout, request: &Request, router: &Router) -> bool {
        let may_mix =
            request.format.is_one_table() && request.split != Some(Split::Type) && router.records().count() > 1;
        may_mix || router.records().any(|record| repeats_vary(&layout.records[record]))
    }

    pub fn new(layout: &Layout, request: &Request, router: &Router, survey: Option<Survey>) -> Result<Tables> {
        let (survey, uuid_key) = (survey.unwrap_or_default().0, (request.ids == Ids::Uuid).then(RandomState::new));
        for (output, record) in survey.keys().filter(|_| request.format.is_one_table()) {
            if let Some((_, other)) = survey.keys().find(|(same, other)| same == output && other != record) {
                let (format, [a, b]) = (
                    super::request::word(&request.format),
                    [record, other].map(|record| &layout.records[*record].name),
                );
                bail!(
                    "`{a}` and `{b}` have different columns, so they cannot share one {format} file; use --split type, or choose one with --type"
                );
            }
        }
        let table = |record: usize, seen: &mut dyn Iterator<Item = (usize, Index)>| {
            Table::new(layout, request, record, seen, uuid_key.clone())
        };
        let met: IndexSet<usize> = if survey.is_empty() {
            router.records().collect()
        } else {
            survey.keys().map(|(_, record)| *record).collect()
        };
        Ok(Tables {
            only: met.first().copied().filter(|_| met.len() == 1),
            usual: (0..layout.records.len())
                .map(|record| table(record, &mut std::iter::empty()))
                .collect::<Result<_>>()?,
            surveyed: survey
                .into_iter()
                .map(|(key, seen)| Ok((key.clone(), table(key.1, &mut seen.into_iter())?)))
                .collect::<Result<_>>()?,
        })
    }

    pub fn get(&self, output: &Output, record: usize) -> &Table {
        let surveyed = (!self.surveyed.is_empty()).then(|| self.surveyed.get(&(output.clone(), record))).flatten();
        surveyed.unwrap_or(&self.usual[record])
    }

    /// The table of an output that holds one type; `None` if it has no rows to tell which.
    pub fn of(&self, output: &Output) -> Option<&Table> {
        let record = match output {
            Output::Type(record) | Output::Code(record, _) => Some(*record),
            _ => self.surveyed.keys().find(|(known, _)| known == output).map(|(_, record)| *record).or(self.only),
        };
        Some(self.get(output, record?))
    }
}

impl Table {
    fn new(
        layout: &Layout,
        request: &Request,
        number: usize,
        seen: &mut dyn Iterator<Item = (usize, Index)>,
        uuid_key: Option<RandomState>,
    ) -> Result<Table> {
        let record = &layout.records[number];
        // Repetitions come in turn: x_1, y_1, x_2, y_2.
        let order = |field: usize, index: Index| {
            let levels = record.fields[field]
                .repeats
                .iter()
                .zip(index.levels())
                .flat_map(|(first, repetition)| [*first, repetition.into()]);
            levels.chain([field]).collect::<Vec<usize>>()
        };
        let mut sources = BTreeMap::new();
        let firsts = record
            .fields
            .iter()
            .enumerate()
            .map(|(field, own)| (field, Index::first(own.repeats.len())))
            .filter(|_| record.shape.varies());
        sources.extend(
            firsts.chain(seen).map(|(field, index)| (order(field, index), (field, index, Source::Varying(index)))),
        );
        sources.extend(
            record
                .shape
                .fixed
                .cells
                .iter()
                .map(|cell| (order(cell.field, cell.index), (cell.field, cell.index, Source::Fixed(*cell)))),
        );

        let mut columns: Vec<(String, Source)> = record
            .groups
            .iter()
            .map(|group| (format!("{}_id", layout.groups[*group].name), Source::Id(*group)))
            .collect();
        let mut varying = foldhash::HashMap::default();
        for (field, index, source) in sources.into_values().filter(|(field, ..)| !record.fields[*field].is_filler()) {
            if matches!(source, Source::Fixed(_))
                || *varying.entry((record.fields[field].slot, index)).or_insert(columns.len()) == columns.len()
            {
                columns.push((format!("{}{index}", record.fields[field].name), source));
            }
        }
        columns.extend((request.accept == Accept::Loadable).then(|| ("_extra".into(), Source::Extra)));
        columns.extend(request.with_line.then(|| ("_line".into(), Source::Line)));
        if columns.len() > limits::FIELDS {
            bail!(
                "`{}` would need {} columns, and an export may have {} at most",
                record.name,
                columns.len(),
                limits::FIELDS
            );
        }
        let mut taken = foldhash::HashSet::default();
        let columns = columns.into_iter().map(|(name, source)| {
            let name = distinct_name(&name, |name| taken.contains(&name.to_lowercase()));
            taken.insert(name.to_lowercase());
            Column { name, source }
        });
        Ok(Table { record: number, columns: columns.collect(), varying, uuid_key })
    }

    /// Finds the cell of each varying column in a row, for [`Self::value`].
    #[inline]
    pub fn place(&self, row: &Row, cells: &mut Vec<Option<Cell>>) {
        if self.varying.is_empty() {
            return;
        }
        cells.clear();
        cells.resize(self.columns.len(), None);
        for cell in row.cells() {
            if let Some(column) = self.varying.get(&(row.field(cell).slot, cell.index)) {
                cells[*column] = Some(*cell);
            }
        }
    }

    #[inline]
    pub fn group_number(chunk: &Chunk, row: usize, group: usize) -> Option<u64> {
        chunk.groups_of(row).find(|id| id.group == group).map(|id| id.number)
    }

    pub fn has_uuids(&self) -> bool {
        self.uuid_key.is_some()
    }

    #[inline]
    pub fn value<'a>(&self, chunk: &Chunk, row: &Row<'a>, column: usize, cells: &[Option<Cell>]) -> Value<'a> {
        let number = |number: Option<u64>| number.map_or(Value::Null, |number| (number as i64).into());
        match (self.columns[column].source, &self.uuid_key) {
            (Source::Fixed(cell), _) => row.value(&cell),
            (Source::Varying(_), _) => cells[column].map_or(Value::Null, |cell| row.value(&cell)),
            (Source::Id(group), None) => number(Table::group_number(chunk, row.index(), group)),
            (Source::Id(group), Some(key)) => Table::group_number(chunk, row.index(), group)
                .map_or(Value::Null, |number| uuid(key, GroupId { group, number })),
            (Source::Extra, _) => row.surplus().map_or(Value::Null, Value::Text),
            (Source::Line, _) => number(row.line()),
        }
    }
}

/// The same in every output of one export, without a list of the UUIDs given out.
fn uuid(key: &RandomState, id: GroupId) -> Value<'static> {
    let [high, low] = [0u8, 1].map(|half| u128::from(key.hash_one((id, half))));
    Value::Text(uuid::Builder::from_random_bytes((high << 64 | low).to_be_bytes()).into_uuid().to_string().into())
}
