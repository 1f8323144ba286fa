//! Reads the values of a table's columns from a chunk's rows.
//!
//! The formats that must be fast take a column at a time, so that what kind it is gets settled once for many
//! rows, and plain text goes from the input to the output with no value made of it.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use super::table::{Source, Table};
use super::texts::{BLOCK, Texts};
use crate::expr::FieldRef;
use crate::layout::{Cell, FieldKind};
use crate::record::{Context, Locator, Row};
use crate::scan::{Chunk, GroupId};
use crate::value::Value;
use crate::value::text::trim_padding;

/// How many cells are worked on together: few enough to stay in cache.
const SLAB_CELLS: usize = 4096;

/// Some rows of one table.
pub struct Cells<'a> {
    chunk: &'a Chunk,
    plain: Plain<'a>,
    rows: &'a [u32],
    /// For each row in turn: where it holds each of the table's varying cells.
    places: Vec<Option<Cell>>,
    places_a_row: usize,
}

/// Finds cells that stand in the chunk's text as they are.
#[derive(Clone, Copy)]
struct Plain<'a> {
    locator: Locator<'a>,
    /// ASCII in the text is the value itself.
    is_exact: bool,
    is_ascii: bool,
    is_delimited: bool,
    quote: Option<u8>,
}

impl Plain<'_> {
    /// With any padding. `None` if it must be decoded or unquoted, or may be all blanks.
    #[inline(always)]
    fn span(&self, row: u32, cell: &Cell) -> Option<Range<usize>> {
        let (text, span) = (self.locator.text, self.locator.span(row as usize, cell.start, cell.width));
        let is_bare = |first: &u8| *first > b' ' && Some(*first) != self.quote;
        let is_plain = self.is_exact
            && (self.is_ascii || text[span.clone()].is_ascii())
            && (!self.is_delimited || text[span.clone()].first().is_none_or(is_bare));
        is_plain.then_some(span)
    }
}

/// Rows in stretches that [`Cells`] can take at once.
pub fn slabs<'a>(table: &Table, rows: &'a [u32]) -> std::slice::Chunks<'a, u32> {
    rows.chunks(SLAB_CELLS / table.columns.len().clamp(1, SLAB_CELLS / 16))
}

impl<'a> Cells<'a> {
    pub fn new(chunk: &'a Chunk) -> Cells<'a> {
        let (rows, reader) = (chunk.rows(), chunk.rows().reader());
        let plain = Plain {
            locator: rows.locator(),
            is_exact: !rows.is_wrapped() && (rows.is_ascii() || rows.is_exact() && reader.is_ascii_based()),
            is_ascii: rows.is_ascii(),
            is_delimited: reader.dialect().is_delimited(),
            quote: reader.dialect().quote.first().copied(),
        };
        Cells { chunk, plain, rows: &[], places: Vec::new(), places_a_row: 0 }
    }

    pub fn take(&mut self, table: &Table, rows: &'a [u32]) {
        (self.rows, self.places_a_row) = (rows, table.varying_cells());
        self.places.clear();
        self.places.resize(rows.len() * self.places_a_row, None);
        for (places, row) in self.places.chunks_mut(self.places_a_row.max(1)).zip(rows) {
            table.place(&self.chunk.row(*row as usize), places);
        }
    }

    /// Where the `nth` of its rows has this varying cell, if it does.
    pub fn place(&self, nth: usize, place: usize) -> Option<Cell> {
        self.places[nth * self.places_a_row + place]
    }

    /// Of the `nth` of its rows.
    pub fn value(&self, nth: usize, source: &Source) -> Value<'a> {
        let row = self.chunk.row(self.rows[nth] as usize);
        let number = |number: Option<u64>| number.map_or(Value::Null, |number| (number as i64).into());
        let id = |group: usize| self.chunk.groups_of(row.index()).find(|id| id.group == group);
        match source {
            Source::Fixed(cell) | Source::Plain(cell, _) => row.value(cell),
            Source::Varying { place, .. } => self.place(nth, *place).map_or(Value::Null, |cell| row.value(&cell)),
            Source::Id(group) => number(id(*group).map(|id| id.number)),
            Source::Uuid(group, key) => id(*group).map_or(Value::Null, |id| Value::Text(uuid(key, id).into())),
            Source::Related(field) => field.value(self.chunk, &row),
            Source::Extra => row.surplus().map_or(Value::Null, Value::Text),
            Source::Line => number(row.line()),
        }
    }

    /// Shows `take` a column's value in each row.
    #[inline(always)]
    pub fn values(&self, source: &Source, mut take: impl FnMut(&Value)) {
        let plain = self.plain;
        for (nth, row) in self.rows.iter().enumerate() {
            if let Source::Plain(cell, kind) = source
                && let Some(text) = plain.span(*row, cell).map(|span| trim_padding(&plain.locator.text[span]))
            {
                if let FieldKind::Number(format) = kind
                    && let Some(number) = format.read_text(text)
                {
                    take(&Value::Number(number));
                    continue;
                } else if let FieldKind::Moment(_, formats) = kind
                    && let Some(moment) = formats[0].read(text)
                {
                    take(&Value::Moment(moment));
                    continue;
                }
            }
            take(&self.value(nth, source));
        }
    }

    /// Shows `take` each row's number in this kind of group.
    #[inline(always)]
    pub fn group_numbers(&self, group: usize, mut take: impl FnMut(Option<u64>)) {
        let (chunk, mut number, mut end) = (self.chunk, None, 0);
        for row in self.rows.iter().map(|row| *row as usize) {
            if row >= end {
                let mut around =
                    chunk.outward(chunk.instance_at(row)).filter_map(|at| Some((at, chunk.instances()[at].id()?)));
                let found = around.find(|(_, id)| id.group == group);
                (number, end) =
                    found.map_or((None, 0), |(instance, id)| (Some(id.number), chunk.rows_in(instance).end));
            }
            take(number.filter(|_| !chunk.is_stray(row)));
        }
    }

    /// Adds a column's value in each row, as text.
    pub fn texts(&self, source: &Source, texts: &mut Texts) {
        match source {
            Source::Id(group) => self.group_numbers(
                *group,
                #[inline(always)]
                |number| texts.push_count(number),
            ),
            Source::Plain(cell, FieldKind::Text) => {
                dispatch!(Level::new(), simd => self.plain_texts(simd, source, cell, texts))
            }
            _ => self.values(
                source,
                #[inline(always)]
                |value| texts.push_value(value),
            ),
        }
    }

    #[inline(always)]
    fn plain_texts(&self, simd: impl Simd, source: &Source, cell: &Cell, texts: &mut Texts) {
        let (plain, cell, text) = (self.plain, *cell, self.plain.locator.text);
        for (nth, row) in self.rows.iter().enumerate() {
            match plain.span(*row, &cell) {
                Some(span) if plain.is_delimited => texts.push_part(text, span),
                Some(span) => texts.push_part(text, unpadded(simd, text, span)),
                None => texts.push_value(&self.value(nth, source)),
            }
        }
    }
}

/// A field of a record type, by the name that expressions know it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedField {
    pub record: usize,
    pub slot: usize,
}

impl NamedField {
    /// As `record.field` reads it from this row.
    pub fn value<'a>(self, chunk: &'a Chunk, row: &Row<'a>) -> Value<'a> {
        let NamedField { record, slot } = self;
        if row.kind().record() == Some(record) {
            return row.slot(slot);
        }
        chunk.related(row.index(), row.kind(), FieldRef::Latest { record, slot })
    }
}

/// As `trim_padding`, but for a short cell with no branch that depends on its value.
#[inline(always)]
fn unpadded(simd: impl Simd, text: &[u8], span: Range<usize>) -> Range<usize> {
    let (before, kept) = match text[span.start..].first_chunk::<BLOCK>().filter(|_| span.len() <= BLOCK) {
        Some(block) => {
            // A blank and a NUL differ in one bit.
            let padding = (u8x32::load_array_ref(simd, block) | b' ').simd_eq(b' ').to_bitmask();
            let filled = !padding & ((1 << span.len()) - 1);
            let end = 64 - filled.leading_zeros();
            let before = filled.trailing_zeros().min(end);
            (before as usize, (end - before) as usize)
        }
        None => {
            let cell = &text[span.clone()];
            (cell.iter().take_while(|byte| matches!(byte, b' ' | 0)).count(), trim_padding(cell).len())
        }
    };
    span.start + before..span.start + before + kept
}

/// The same in every output of one export, without a list of the UUIDs given out.
pub fn uuid(key: &RandomState, id: GroupId) -> String {
    let [high, low] = [0u8, 1].map(|half| u128::from(key.hash_one((id, half))));
    uuid::Builder::from_random_bytes((high << 64 | low).to_be_bytes()).into_uuid().to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn padding_is_trimmed_as_values_trim_it(text in "[ \0@a!]{0,80}", a in 0..40usize, b in 0..40usize) {
            let span = a.min(b).min(text.len())..a.max(b).min(text.len());
            let text = text.as_bytes();
            let kept = dispatch!(Level::new(), simd => unpadded(simd, text, span.clone()));
            prop_assert_eq!(&text[kept], trim_padding(&text[span]));
        }
    }
}
