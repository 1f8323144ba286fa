//! `--to csv` and `tsv`.

use std::ops::Range;

use anyhow::Result;

use super::cells::{self, BLOCK, Cells};
use super::files::Destination;
use super::route::Output;
use super::stream::LineFile;
use super::table::{Source, Table, Tables};
use super::{Request, Writer};
use crate::scan::Chunk;
use crate::value::Value;

pub struct Csv<'a> {
    pub tables: &'a Tables,
    pub request: &'a Request,
    pub separator: u8,
}

#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    guarded: u64,
}

/// Whether a spreadsheet would run this text, and not merely show it as it does `+61 (4) 0011`.
pub(super) fn is_formula(text: &[u8]) -> bool {
    match text.first() {
        Some(b'=') => true,
        Some(b'+' | b'-' | b'@') => {
            text.iter().any(|byte| b"(|!".contains(byte)) && String::from_utf8_lossy(text).contains(char::is_alphabetic)
        }
        _ => false,
    }
}

/// A group's number as text, kept because the next row mostly has the same one.
#[derive(Clone, Default)]
struct Spelt {
    number: Option<u64>,
    digits: [u8; BLOCK],
    length: usize,
}

impl Spelt {
    #[inline(always)]
    fn write(&mut self, number: Option<u64>, out: &mut Vec<u8>) {
        if number != self.number {
            let mut buffer = itoa::Buffer::new();
            let digits = number.map_or("", |number| buffer.format(number));
            self.digits[..digits.len()].copy_from_slice(digits.as_bytes());
            (self.number, self.length) = (number, digits.len());
        }
        cells::copy(&self.digits, 0..self.length, out);
    }
}

impl Csv<'_> {
    #[inline(always)]
    fn needs_quotes(&self, byte: u8) -> bool {
        (byte == self.separator) | (byte == b'"') | (byte == b'\r') | (byte == b'\n')
    }

    #[inline(never)]
    fn cell(&self, text: &[u8], batch: &mut Batch) {
        let (out, is_guarded) = (&mut batch.bytes, is_formula(text) && !self.request.verbatim);
        batch.guarded += u64::from(is_guarded);
        let is_quoted = text.iter().fold(false, |any, byte| any | self.needs_quotes(*byte));
        if !is_quoted && !is_guarded {
            return out.extend_from_slice(text);
        }
        out.extend(is_quoted.then_some(b'"').into_iter().chain(is_guarded.then_some(b'\'')));
        for part in text.split_inclusive(|byte| *byte == b'"') {
            out.extend_from_slice(part);
            out.extend(part.last().filter(|last| **last == b'"'));
        }
        out.extend(is_quoted.then_some(b'"'));
    }

    /// As [`Self::cell`], but short text that needs no care is tested and copied as one block.
    #[inline(always)]
    fn cell_in(&self, text: &[u8], part: Range<usize>, batch: &mut Batch) {
        let is_simple = |block: &[u8; BLOCK]| {
            let inside = |place: usize| (place as i8) < part.len() as i8;
            let is_quoted = (0..BLOCK).fold(false, |any, place| any | inside(place) & self.needs_quotes(block[place]));
            !is_quoted && !matches!(block[0], b'=' | b'+' | b'-' | b'@')
        };
        if part.len() <= BLOCK && text[part.start..].first_chunk().is_some_and(is_simple) {
            cells::copy(text, part, &mut batch.bytes);
        } else {
            self.cell(&text[part], batch);
        }
    }

    /// Ends a row that started at `start`, each of whose cells was followed by the separator.
    #[inline(always)]
    fn end_row(&self, start: usize, out: &mut Vec<u8>) {
        out.truncate(out.len().saturating_sub(1).max(start));
        if out.len() == start {
            // An empty line would be read as no row.
            out.extend_from_slice(b"\"\"");
        }
        self.request.ending().iter().for_each(|byte| out.push(*byte));
    }

    fn rows(&self, cells: &mut Cells, table: &Table, rows: &[u32], batch: &mut Batch) {
        let mut ids = vec![Spelt::default(); table.columns.len()];
        for row in rows {
            let start = batch.bytes.len();
            cells.go_to(table, *row);
            for (column, id) in table.columns.iter().zip(&mut ids) {
                if let Source::Text(cell) = &column.source
                    && let Some(part) = cells.ascii(cell)
                {
                    self.cell_in(cells.text(), part, batch);
                } else if let Source::Id(group) = column.source {
                    id.write(cells.group_number(group), &mut batch.bytes);
                } else {
                    match cells.value(&column.source) {
                        Value::Text(text) => self.cell(text.as_bytes(), batch),
                        value => value.write(&mut batch.bytes),
                    }
                }
                batch.bytes.push(self.separator);
            }
            self.end_row(start, &mut batch.bytes);
        }
    }
}

impl Writer for Csv<'_> {
    type Batch = Batch;
    type File = (LineFile, u64);

    fn encode(&self, chunk: &Chunk, output: &Output, rows: &[u32], batch: &mut Batch) -> Result<()> {
        let mut cells = Cells::new(chunk);
        batch.bytes.clear();
        batch.guarded = 0;
        for (record, run) in super::runs(chunk, rows) {
            self.rows(&mut cells, self.tables.get(output, record), run, batch);
        }
        Ok(())
    }

    fn create(&self, output: &Output, destination: &mut Destination) -> Result<Self::File> {
        let (mut file, mut header) = ((destination.create_text(output)?, 0), Batch::default());
        if let Some(table) = self.tables.of(output).filter(|_| !self.request.no_header) {
            for column in &table.columns {
                self.cell(column.name.as_bytes(), &mut header);
                header.bytes.push(self.separator);
            }
            self.end_row(0, &mut header.bytes);
        }
        self.append(&mut file, &mut header)?;
        Ok(file)
    }

    fn append(&self, (file, guarded): &mut Self::File, batch: &mut Batch) -> Result<()> {
        *guarded += batch.guarded;
        file.append(&batch.bytes)
    }

    fn finish(&self, (file, guarded): Self::File) -> Result<u64> {
        file.finish().map(|()| guarded)
    }
}
