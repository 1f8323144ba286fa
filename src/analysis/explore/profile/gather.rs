//! What one chunk adds to a profile. A column is read at a time, and each spelling in it only once.

use std::collections::BTreeMap;

use hashbrown::HashTable;

use super::histogram::{Histogram, Point};
use super::tally::{Counts, Tally, hash};
use crate::analysis::explore::column::{Place, varying_cells};
use crate::analysis::explore::{Column, RowType, Sum};
use crate::layout::Cell;
use crate::record::{Kind, Row};
use crate::scan::Chunk;
use crate::value::Value;
use crate::value::text::{shape, trim_padding};

pub struct TypePart {
    pub row_type: RowType,
    pub rows: u64,
    pub sizes: BTreeMap<u32, u64>,
    pub fields: Vec<FieldPart>,
}

pub struct FieldPart {
    pub column: Column,
    pub values: Counts,
    pub shapes: Tally,
    pub figures: Figures,
}

/// All that is known exactly of a field, however many values it has.
#[derive(Default)]
pub struct Figures {
    /// Values that could be read.
    pub known: u64,
    pub unreadable: u64,
    pub range: Option<[Value<'static>; 2]>,
    pub sum: Sum,
    pub histogram: Histogram,
}

impl Figures {
    pub fn merge(&mut self, other: Figures) {
        self.known += other.known;
        self.unreadable += other.unreadable;
        other.range.into_iter().flatten().for_each(|end| widen(&mut self.range, end));
        self.sum.merge(other.sum);
        self.histogram.merge(other.histogram);
    }
}

#[inline]
fn widen<'a>(range: &mut Option<[Value<'a>; 2]>, value: Value<'a>) {
    match range {
        None => *range = Some([value.clone(), value]),
        Some([least, _]) if value.compare(least).is_some_and(|order| order.is_lt()) => *least = value,
        Some([_, most]) if value.compare(most).is_some_and(|order| order.is_gt()) => *most = value,
        _ => {}
    }
}

impl TypePart {
    pub fn new(chunk: &Chunk, row_type: RowType, rows: &[u32]) -> TypePart {
        let (layout, mut sizes) = (chunk.layout(), BTreeMap::new());
        let each_size = Vec::from_iter(rows.iter().map(|row| chunk.row(*row as usize).size()));
        each_size.chunk_by(u32::eq).for_each(|run| *sizes.entry(run[0]).or_default() += run.len() as u64);
        let mut gatherers = Vec::from_iter(Column::all(layout, &row_type).into_iter().map(Gatherer::new));
        let mut spellings = Spellings::default();
        for gatherer in &mut gatherers {
            let cell = if let Place::Fixed(cell) = gatherer.part.column.place { Some(cell) } else { None };
            for (row, count) in spellings.find(chunk, cell, rows) {
                let row = chunk.row(*row as usize);
                gatherer.add(&row, cell, gatherer.part.column.value(chunk, &row), (*count).into());
            }
        }
        if let Some(record) = row_type.kind.record().filter(|record| layout.records[*record].shape.varies()) {
            let mut places = foldhash::HashMap::default();
            for row in rows.iter().map(|row| chunk.row(*row as usize)) {
                for cell in varying_cells(&row) {
                    let place = places.entry((row.field(cell).slot, cell.index)).or_insert_with(|| {
                        gatherers.push(Gatherer::new(Column::own(layout, record, cell, false)?));
                        Some(gatherers.len() - 1)
                    });
                    if let Some(place) = place {
                        gatherers[*place].add(&row, Some(*cell), row.value(cell), 1);
                    }
                }
            }
        }
        TypePart {
            row_type,
            rows: rows.len() as u64,
            sizes,
            fields: gatherers.into_iter().map(Gatherer::finish).collect(),
        }
    }
}

#[derive(Default)]
struct Spellings<'a> {
    places: HashTable<(&'a [u8], u32)>,
    found: Vec<(u32, u32)>,
}

impl<'a> Spellings<'a> {
    /// For each way that a cell is written in these rows: the first row that has it, and how many do. Where
    /// the same text may mean different values, that is each row by itself.
    fn find(&mut self, chunk: &'a Chunk, cell: Option<Cell>, rows: &[u32]) -> &[(u32, u32)] {
        let Spellings { places, found } = self;
        let is_plain = chunk.rows().is_exact() && chunk.rows_of(Kind::CONTINUATION).is_empty();
        found.clear();
        let Some(cell) = cell.filter(|cell| is_plain && chunk.row(rows[0] as usize).field(cell).scale.is_none()) else {
            found.extend(rows.iter().map(|row| (*row, 1)));
            return found;
        };
        places.clear();
        let locator = chunk.rows().locator();
        for row in rows {
            let text = &locator.text[locator.span(*row as usize, cell.start, cell.width)];
            let hashed = hash(text);
            match places.find(hashed, |(known, _)| *known == text) {
                Some((_, place)) => found[*place as usize].1 += 1,
                None => {
                    places.insert_unique(hashed, (text, found.len() as u32), |(known, _)| hash(known));
                    found.push((*row, 1));
                }
            }
        }
        found
    }
}

struct Gatherer<'a> {
    part: FieldPart,
    range: Option<[Value<'a>; 2]>,
    points: Vec<(Point, u64)>,
    text: Vec<u8>,
    shape: Vec<u8>,
}

impl<'a> Gatherer<'a> {
    fn new(column: Column) -> Gatherer<'a> {
        let part =
            FieldPart { column, values: Counts::default(), shapes: Tally::default(), figures: Figures::default() };
        Gatherer { part, range: None, points: Vec::new(), text: Vec::new(), shape: Vec::new() }
    }

    #[inline]
    fn add(&mut self, row: &Row, cell: Option<Cell>, value: Value<'a>, count: u64) {
        let FieldPart { values, shapes, figures, .. } = &mut self.part;
        self.text.clear();
        let (text, written) = match &value {
            Value::Null => return,
            Value::Text(text) => (text.as_bytes(), None),
            _ => {
                value.write(&mut self.text);
                figures.sum.add(&value, count);
                self.points.extend(Point::of(&value, &self.text).map(|point| (point, count)));
                (&self.text[..], cell.filter(|cell| row.field(cell).stored().is_none()).map(|cell| row.written(&cell)))
            }
        };
        write_shape(written.as_ref().map_or(text, |written| trim_padding(written.as_bytes())), &mut self.shape);
        if !self.shape.is_empty() {
            shapes.add(hash(&self.shape), &self.shape, count);
        }
        if value == Value::Unreadable {
            return figures.unreadable += count;
        }
        figures.known += count;
        let has_decimals = value.as_number().is_some_and(|number| number.scale() > 0);
        values.push(hash(if has_decimals { without_last_zeros(text) } else { text }), text, count);
        widen(&mut self.range, value);
    }

    fn finish(mut self) -> FieldPart {
        let point = |end: &Value| Point::of(end, end.to_string().as_bytes());
        if let Some([Some(least), Some(most)]) = self.range.as_ref().map(|range| range.each_ref().map(point)) {
            self.part.figures.histogram = Histogram::new(self.part.column.kind, [least, most], &self.points);
        }
        self.part.figures.range = self.range.map(|range| range.map(Value::into_owned));
        self.part
    }
}

/// 2.50 and 2.5 are one value.
fn without_last_zeros(mut number: &[u8]) -> &[u8] {
    while let [rest @ .., b'0'] = number {
        number = rest;
    }
    number.strip_suffix(b".").unwrap_or(number)
}

/// What [`shape`] gives, without its cost for ordinary text.
#[inline]
fn write_shape(text: &[u8], out: &mut Vec<u8>) {
    out.clear();
    out.extend(text.iter().map(|byte| match byte {
        b'0'..=b'9' => b'9',
        b'A'..=b'Z' | b'a'..=b'z' => b'A',
        b' '..=b'~' => *byte,
        _ => 0,
    }));
    if out.contains(&0) {
        *out = shape(&String::from_utf8_lossy(text)).into_bytes();
    }
}
