//! Reads the values of a table's columns from a chunk's rows.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use super::table::{Source, Table};
use crate::expr::FieldRef;
use crate::layout::Cell;
use crate::record::{Context, Locator, Row, word_at};
use crate::scan::{Chunk, GroupId};
use crate::value::Value;

/// The bits that are clear in both a blank and a NUL, for eight bytes at once.
const NOT_PADDING: u64 = u64::from_le_bytes([!b' '; 8]);
/// Text up to this long is copied as one block, which is quicker than copying its exact length.
pub const BLOCK: usize = 32;

/// Stands on one row at a time.
pub struct Cells<'a> {
    chunk: &'a Chunk,
    locator: Locator<'a>,
    /// ASCII in the chunk's text is the value itself.
    is_plain: bool,
    is_ascii: bool,
    is_delimited: bool,
    quote: Option<u8>,
    row: usize,
    /// Where the row holds each of the table's varying cells.
    places: Vec<Option<Cell>>,
}

impl<'a> Cells<'a> {
    pub fn new(chunk: &'a Chunk) -> Cells<'a> {
        let (rows, reader) = (chunk.rows(), chunk.rows().reader());
        Cells {
            chunk,
            locator: rows.locator(),
            is_plain: !rows.is_wrapped() && (rows.is_ascii() || rows.is_exact() && reader.is_ascii_based()),
            is_ascii: rows.is_ascii(),
            is_delimited: reader.dialect().is_delimited(),
            quote: reader.dialect().quote.first().copied(),
            row: 0,
            places: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn go_to(&mut self, table: &Table, row: u32) {
        self.row = row as usize;
        if table.varies() {
            table.place(&self.chunk.row(self.row), &mut self.places);
        }
    }

    /// Whether the row has this varying cell.
    pub fn holds(&self, place: usize) -> bool {
        self.places[place].is_some()
    }

    /// What the ranges from [`Self::ascii`] lie in.
    #[inline(always)]
    pub fn text(&self) -> &'a [u8] {
        self.locator.text
    }

    /// The value of a [`Source::Text`], if it stands in the input as it is; empty for null.
    #[inline(always)]
    pub fn ascii(&self, cell: &Cell) -> Option<Range<usize>> {
        let (text, span) = (self.text(), self.locator.span(self.row, cell.start, cell.width));
        if !self.is_plain || !self.is_ascii && !text[span.clone()].is_ascii() {
            return None;
        }
        if !self.is_delimited {
            return Some(unpadded(text, span));
        }
        text[span.clone()].first().is_none_or(|first| *first > b' ' && Some(*first) != self.quote).then_some(span)
    }

    /// The number of the group of this kind that holds the row.
    #[inline(always)]
    pub fn group_number(&self, group: usize) -> Option<u64> {
        self.chunk.groups_of(self.row).find(|id| id.group == group).map(|id| id.number)
    }

    pub fn value(&self, source: &Source) -> Value<'a> {
        let row = self.chunk.row(self.row);
        let number = |number: Option<u64>| number.map_or(Value::Null, |number| (number as i64).into());
        match source {
            Source::Text(cell) | Source::Fixed(cell) => row.value(cell),
            Source::Varying { place, .. } => self.places[*place].map_or(Value::Null, |cell| row.value(&cell)),
            Source::Id(group) => number(self.group_number(*group)),
            Source::Uuid(group, key) => self
                .group_number(*group)
                .map_or(Value::Null, |number| Value::Text(uuid(key, GroupId { group: *group, number }).into())),
            Source::Related(field) => field.value(self.chunk, &row),
            Source::Extra => row.surplus().map_or(Value::Null, Value::Text),
            Source::Line => number(row.line()),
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

/// As `trim_padding`, but with no branch that depends on the length of the value.
#[inline(always)]
fn unpadded(text: &[u8], span: Range<usize>) -> Range<usize> {
    let (mut start, mut end, mut at) = (span.start, span.start, span.start);
    while at < span.end {
        let next = span.end.min(at + 8);
        let kept = (word_at(text, at) & NOT_PADDING) << (8 * (at + 8 - next));
        end =
            std::hint::select_unpredictable(kept == 0, end, next.wrapping_sub((kept | 1).leading_zeros() as usize / 8));
        at = next;
    }
    while start < end && text[start] & !b' ' == 0 {
        start += 1;
    }
    start..end
}

/// Appends a part of the text.
#[inline(always)]
pub fn copy(text: &[u8], part: Range<usize>, out: &mut Vec<u8>) {
    match text[part.start..].first_chunk::<BLOCK>().filter(|_| part.len() <= BLOCK) {
        Some(block) => {
            let end = out.len() + part.len();
            out.extend_from_slice(block);
            out.truncate(end);
        }
        None => out.extend_from_slice(&text[part]),
    }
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
    use crate::value::text::trim_padding;

    proptest! {
        #[test]
        fn padding_is_trimmed_as_values_trim_it(text in "[ \0@a!]{0,40}", a in 0..40usize, b in 0..40usize) {
            let span = a.min(b).min(text.len())..a.max(b).min(text.len());
            let text = text.as_bytes();
            prop_assert_eq!(&text[unpadded(text, span.clone())], trim_padding(&text[span]));
        }
    }
}
