//! `--to csv`, `tsv` and `jsonl`.

use anyhow::Result;

use super::files::{Destination, LineFile};
use super::route::Output;
use super::table::{Source, Table, Tables};
use super::{Format, Request, Writer};
use crate::layout::{FieldKind, Index};
use crate::record::Ending;
use crate::scan::Chunk;
use crate::value::Value;
use crate::value::text::trim_padding;

pub struct Text<'a> {
    tables: &'a Tables,
    request: &'a Request,
    /// `None` for JSON.
    separator: Option<u8>,
    ending: &'static [u8],
    /// The bytes that make a value need quotes.
    special: [bool; 256],
}

#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    guarded: u64,
}

/// Whether a spreadsheet would run this text, and not merely show it as it does `+61 (4) 0011`.
#[inline]
pub(super) fn is_formula(text: &[u8]) -> bool {
    match text.first() {
        Some(b'=') => true,
        Some(b'+' | b'-' | b'@') => {
            text.iter().any(|byte| b"(|!".contains(byte)) && String::from_utf8_lossy(text).contains(char::is_alphabetic)
        }
        _ => false,
    }
}

impl<'a> Text<'a> {
    pub fn new(tables: &'a Tables, request: &'a Request) -> Text<'a> {
        let separator = [(Format::Csv, b','), (Format::Tsv, b'\t')]
            .iter()
            .find(|(format, _)| *format == request.format)
            .map(|(_, separator)| *separator);
        let special = std::array::from_fn(|byte| b"\"\r\n".contains(&(byte as u8)) || Some(byte as u8) == separator);
        Text {
            tables,
            request,
            separator,
            ending: request.eol.map_or(Ending::Lf, Ending::from).as_str().as_bytes(),
            special,
        }
    }

    #[inline]
    fn cell(&self, text: &[u8], batch: &mut Batch) {
        let (out, is_guarded) = (&mut batch.bytes, is_formula(text) && !self.request.verbatim);
        batch.guarded += u64::from(is_guarded);
        let is_quoted = text.iter().fold(false, |any, byte| any | self.special[usize::from(*byte)]);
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

    /// Ends a row that started at `start`, each of whose cells was followed by the separator.
    #[inline]
    fn end_row(&self, start: usize, out: &mut Vec<u8>) {
        out.truncate(out.len().saturating_sub(1).max(start));
        if out.len() == start {
            // An empty line would be read as no row.
            out.extend_from_slice(b"\"\"");
        }
        self.ending.iter().for_each(|byte| out.push(*byte));
    }

    fn separated(&self, chunk: &Chunk, table: &Table, rows: &[u32], separator: u8, batch: &mut Batch) {
        let (all, record) = (chunk.rows(), &chunk.layout().records[table.record]);
        // Plain ASCII text goes from the input to the output with no value made of it.
        let is_plain = all.is_ascii() && !all.is_wrapped() && record.continued_by.is_none();
        let copied = |source: Source| match source {
            Source::Fixed(cell)
                if is_plain
                    && matches!(record.fields[cell.field].kind, FieldKind::Text)
                    && record.fields[cell.field].nulls.is_empty() =>
            {
                Some(cell)
            }
            _ => None,
        };
        let columns: Vec<_> = table.columns.iter().map(|column| (column.source, copied(column.source))).collect();
        let (locator, dialect, mut cells) = (all.locator(), all.reader().dialect(), Vec::new());
        for row in rows.iter().map(|row| chunk.row(*row as usize)) {
            let start = batch.bytes.len();
            table.place(&row, &mut cells);
            for (column, (source, copied)) in columns.iter().enumerate() {
                let text = copied.map(|cell| &locator.text[locator.span(row.index(), cell.start, cell.width)]);
                match (source, text) {
                    (_, Some(text)) if !dialect.is_delimited() => self.cell(trim_padding(text), batch),
                    (_, Some(text @ [first, ..])) if *first > b' ' && Some(first) != dialect.quote.first() => {
                        self.cell(text, batch)
                    }
                    (Source::Id(group), _) if !table.has_uuids() => {
                        if let Some(number) = Table::group_number(chunk, row.index(), *group) {
                            batch.bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
                        }
                    }
                    _ => match table.value(chunk, &row, column, &cells) {
                        Value::Text(text) => self.cell(text.as_bytes(), batch),
                        value => value.write(&mut batch.bytes),
                    },
                }
                batch.bytes.push(separator);
            }
            self.end_row(start, &mut batch.bytes);
        }
    }

    fn json_lines(&self, chunk: &Chunk, table: &Table, rows: &[u32], out: &mut Vec<u8>) -> Result<()> {
        let mut cells = Vec::new();
        for row in rows.iter().map(|row| chunk.row(*row as usize)) {
            table.place(&row, &mut cells);
            out.extend_from_slice(b"{\"@type\":");
            serde_json::to_writer(&mut *out, &row.label())?;
            for (number, column) in table.columns.iter().enumerate() {
                // A row has only its own repetitions.
                if matches!(column.source, Source::Varying(index) if index != Index::default() && cells[number].is_none())
                {
                    continue;
                }
                out.push(b',');
                serde_json::to_writer(&mut *out, &column.name)?;
                out.push(b':');
                write_json(&table.value(chunk, &row, number, &cells), out)?;
            }
            out.push(b'}');
            out.extend_from_slice(self.ending);
        }
        Ok(())
    }
}

/// Numbers are written digit for digit, however long.
fn write_json(value: &Value, out: &mut Vec<u8>) -> Result<()> {
    match value {
        Value::Null | Value::Unreadable => out.extend_from_slice(b"null"),
        Value::Text(text) => serde_json::to_writer(out, text)?,
        Value::Moment(moment) => {
            out.push(b'"');
            moment.write(out);
            out.push(b'"');
        }
        Value::Bool(_) | Value::Number(_) => value.write(out),
    }
    Ok(())
}

impl Writer for Text<'_> {
    type Batch = Batch;
    type File = (LineFile, u64);

    fn encode(&self, chunk: &Chunk, output: &Output, rows: &[u32], batch: &mut Batch) -> Result<()> {
        let kinds = chunk.rows().kinds();
        batch.bytes.clear();
        batch.guarded = 0;
        for run in rows.chunk_by(|a, b| kinds[*a as usize] == kinds[*b as usize]) {
            // A continuation's columns are written with its record.
            let Some(table) = kinds[run[0] as usize].record().map(|record| self.tables.get(output, record)) else {
                continue;
            };
            match self.separator {
                Some(separator) => self.separated(chunk, table, run, separator, batch),
                None => self.json_lines(chunk, table, run, &mut batch.bytes)?,
            }
        }
        Ok(())
    }

    fn create(&self, output: &Output, destination: &mut Destination) -> Result<Self::File> {
        let dropped = Vec::from_iter(self.request.no_final_eol.then(|| self.ending.to_vec()));
        let (mut file, mut header) = ((LineFile::new(destination.create(output)?, dropped), 0), Batch::default());
        if let (Some(separator), Some(table), false) = (self.separator, self.tables.of(output), self.request.no_header)
        {
            for column in &table.columns {
                self.cell(column.name.as_bytes(), &mut header);
                header.bytes.push(separator);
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
