//! `--to csv` and `tsv`.

use anyhow::Result;

use super::cells::{Cells, slabs};
use super::files::Destination;
use super::route::Output;
use super::stream::LineFile;
use super::table::{Column, Table, Tables};
use super::texts::{Texts, interleave};
use super::{Request, Writer};
use crate::scan::Chunk;

pub struct Csv<'a> {
    pub tables: &'a Tables,
    pub request: &'a Request,
    pub separator: u8,
}

#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    guarded: u64,
    /// Room to work in.
    columns: Vec<Texts>,
    spare: Texts,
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

impl Csv<'_> {
    #[inline(always)]
    fn needs_quotes(&self, byte: u8) -> bool {
        (byte == self.separator) | (byte == b'"') | (byte == b'\r') | (byte == b'\n')
    }

    /// Whether any of these cells may need quotes or a guard. Most columns are cleared by this one look.
    fn may_need_care(&self, texts: &Texts) -> bool {
        let is_sign_of_formula = |byte: u8| (byte == b'=') | (byte == b'(') | (byte == b'|') | (byte == b'!');
        texts.bytes().iter().fold(0, |any, byte| any | u8::from(self.needs_quotes(*byte) | is_sign_of_formula(*byte)))
            != 0
    }

    /// `is_alone` if it is its row's only cell. Tells whether it was guarded.
    fn cell(&self, text: &[u8], is_alone: bool, out: &mut Vec<u8>) -> bool {
        let is_guarded = is_formula(text) && !self.request.verbatim;
        // An empty line would be read as no row.
        let is_quoted = is_alone && text.is_empty() || text.iter().any(|byte| self.needs_quotes(*byte));
        out.extend(is_quoted.then_some(b'"'));
        out.extend(is_guarded.then_some(b'\''));
        for part in text.split_inclusive(|byte| *byte == b'"') {
            out.extend_from_slice(part);
            out.extend(part.last().filter(|last| **last == b'"'));
        }
        out.extend(is_quoted.then_some(b'"'));
        is_guarded
    }

    /// Writes so many rows, with `fill` giving their cells in each column. With no column, a row is one empty cell.
    fn rows(&self, table: &Table, rows: usize, batch: &mut Batch, fill: impl Fn(&Column, &mut Texts)) {
        let (Batch { bytes, guarded, columns, spare }, width) = (batch, table.columns.len().max(1));
        columns.resize_with(columns.len().max(width), Texts::default);
        for (number, texts) in columns[..width].iter_mut().enumerate() {
            texts.clear();
            match table.columns.get(number) {
                Some(column) => fill(column, texts),
                None => (0..rows).for_each(|_| texts.push(|_| {})),
            }
            if width == 1 || self.may_need_care(texts) {
                spare.clear();
                for text in texts.ranges().map(|range| &texts.bytes()[range]) {
                    spare.push(|out| *guarded += u64::from(self.cell(text, width == 1, out)));
                }
                std::mem::swap(texts, spare);
            }
        }
        interleave(&mut columns[..width], self.separator, self.request.ending(), bytes);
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
            let table = self.tables.get(output, record);
            for rows in slabs(table, run) {
                cells.take(table, rows);
                self.rows(table, rows.len(), batch, |column, texts| cells.texts(&column.source, texts));
            }
        }
        Ok(())
    }

    fn create(&self, output: &Output, destination: &mut Destination) -> Result<Self::File> {
        let (mut file, mut header) = ((destination.create_text(output)?, 0), Batch::default());
        if let Some(table) = self.tables.of(output).filter(|_| !self.request.no_header) {
            self.rows(table, 1, &mut header, |column, texts| texts.push(|out| out.extend(column.name.bytes())));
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
