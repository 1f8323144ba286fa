//! What one chunk adds to a profile. A column is read at a time, and each spelling in it only once.

use std::borrow::Cow;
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

const TRIAL_ROWS: usize = 400;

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
        // Even the shape of a row with packed or binary numbers in it would tell their values.
        gatherers.retain(|gatherer| gatherer.part.column.place != Place::Text || !layout.has_stored());
        let mut spellings = Spellings::default();
        for gatherer in &mut gatherers {
            let cell = if let Place::Fixed(cell) = gatherer.part.column.place { Some(cell) } else { None };
            let found = spellings.find(chunk, cell, rows);
            gatherer.part.values.reserve(found.len());
            for (row, count) in found {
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
        for (seen, row) in rows.iter().enumerate() {
            // Looking for repeats does not pay in a column that has few.
            if seen == TRIAL_ROWS && found.len() > TRIAL_ROWS * 9 / 10 {
                found.extend(rows[seen..].iter().map(|row| (*row, 1)));
                break;
            }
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
    shapes: Shapes,
}

impl<'a> Gatherer<'a> {
    fn new(column: Column) -> Gatherer<'a> {
        let part =
            FieldPart { column, values: Counts::default(), shapes: Tally::default(), figures: Figures::default() };
        Gatherer { part, range: None, points: Vec::new(), text: Vec::new(), shapes: Shapes::default() }
    }

    #[inline]
    fn add(&mut self, row: &Row, cell: Option<Cell>, value: Value<'a>, count: u64) {
        let FieldPart { values, figures, .. } = &mut self.part;
        let text = match &value {
            Value::Null => return,
            Value::Text(text) => {
                self.shapes.add(text.as_bytes(), count);
                text.as_bytes()
            }
            _ => {
                self.text.clear();
                value.write(&mut self.text);
                figures.sum.add(&value, count);
                self.points.extend(Point::of(&value, &self.text).map(|point| (point, count)));
                match cell.filter(|cell| row.field(cell).stored().is_none()) {
                    Some(cell) => self.shapes.add(trim_padding(&written(row, &cell, value.is_known())), count),
                    None => self.shapes.add(&self.text, count),
                }
                &self.text
            }
        };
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
        self.shapes.flush();
        FieldPart { shapes: self.shapes.tally, ..self.part }
    }
}

/// What [`Row::written`] gives. A number or date that could be read from ASCII needs no decoding.
#[inline]
fn written<'a>(row: &Row<'a>, cell: &Cell, is_read: bool) -> Cow<'a, [u8]> {
    let (rows, quote) = (row.rows(), &row.reader().dialect().quote);
    if !is_read || !rows.is_ascii() || rows.is_wrapped() || cell.start >= rows.sizes()[row.index()] {
        return row.written(cell).into_owned().into_bytes().into();
    }
    let locator = rows.locator();
    let span = locator.span(row.index(), cell.start, cell.width);
    locator.text[if quote.is_empty() { span } else { locator.unquoted(span, quote) }].into()
}

/// 2.50 and 2.5 are one value.
fn without_last_zeros(mut number: &[u8]) -> &[u8] {
    while let [rest @ .., b'0'] = number {
        number = rest;
    }
    number.strip_suffix(b".").unwrap_or(number)
}

/// Counts shapes. Most values have the shape of the one before, and then need no look-up.
#[derive(Default)]
struct Shapes {
    tally: Tally,
    last: Vec<u8>,
    /// How many values of the last shape are not in the tally yet.
    pending: u64,
}

impl Shapes {
    #[inline]
    fn add(&mut self, text: &[u8], count: u64) {
        /// What [`shape`] makes of each printable ASCII byte; 0 for the others.
        const MARKS: [u8; 256] = {
            let (mut marks, mut byte) = ([0; 256], b' ');
            while byte <= b'~' {
                marks[byte as usize] = match byte {
                    b'0'..=b'9' => b'9',
                    b'A'..=b'Z' | b'a'..=b'z' => b'A',
                    _ => byte,
                };
                byte += 1;
            }
            marks
        };
        let marks = text.iter().map(|byte| MARKS[usize::from(*byte)]);
        if text.len() != self.last.len() || marks.clone().zip(&self.last).any(|(mark, last)| mark != *last) {
            self.flush();
            self.last.clear();
            self.last.extend(marks);
            if self.last.contains(&0) {
                self.last = shape(&String::from_utf8_lossy(text)).into_bytes();
            }
        }
        self.pending += count;
    }

    fn flush(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        if pending > 0 && !self.last.is_empty() {
            self.tally.add(hash(&self.last), &self.last, pending);
        }
    }
}
