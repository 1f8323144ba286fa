//! `--to xlsx`. A value that a spreadsheet would change is written as text, and text is never a formula.

use std::io::{BufWriter, Write};

use anyhow::Result;
use rust_xlsxwriter::{Format, Workbook, Worksheet};

use super::Book;
use crate::export::files::Destination;
use crate::export::output::Output;
use crate::export::stream::Stream;
use crate::export::table::{Column, Form};
use crate::value::text::{distinct_name, visible};
use crate::value::{Decimal, Moment, MomentKind, Value};

const SHEET_ROWS: u32 = 1 << 20;
/// A sheet's name has 31 UTF-16 units at most, and needs room for a suffix.
const NAME_UNITS: usize = 26;
/// The digits of a number that a spreadsheet keeps, and the decimals that it can show.
const DIGITS: u32 = 15;
const DECIMALS: u8 = 30;
/// A spreadsheet's number for 1970-01-01.
const EPOCH: i32 = 25_569;
/// Spreadsheets disagree on the days before 1900-03-01.
const FIRST_DAY: i32 = 61;
const NANOS_A_SECOND: i64 = 1_000_000_000;
/// With more text than this, a sheet may pass the 4 GiB of a plain zip archive.
const LARGE_BYTES: usize = 512 << 20;

pub struct Spreadsheet {
    workbook: Workbook,
    stream: Stream,
    tables: Vec<Place>,
    styles: Styles,
    /// The most rows in a sheet, with its header.
    sheet_rows: u32,
}

/// Where a table's next row goes.
struct Place {
    name: String,
    sheet: usize,
    row: u32,
    /// Roughly, in this sheet.
    bytes: usize,
}

struct Styles {
    /// By scale.
    numbers: Vec<Format>,
    /// By [`MomentKind`].
    moments: [Format; 3],
}

fn sheet_name(name: &str) -> String {
    let mut units = 0;
    let name = visible(name).replace(['[', ']', ':', '*', '?', '/', '\\', '\''], "_");
    let fits = |character: &char| {
        units += character.len_utf16();
        units <= NAME_UNITS
    };
    if name.is_empty() { "blank".into() } else { name.chars().take_while(fits).collect() }
}

/// `None` if a spreadsheet would round it.
fn as_float(number: Decimal) -> Option<f64> {
    let is_kept = number.trimmed_to(0).units().unsigned_abs() < 10u128.pow(DIGITS) && number.scale() <= DECIMALS;
    is_kept.then(|| number.to_string().parse().ok())?
}

/// In days; `None` if a spreadsheet would not show it as it is.
fn as_serial(moment: Moment) -> Option<f64> {
    let day = if moment.kind() == MomentKind::Time {
        0
    } else {
        Some(moment.days() + EPOCH).filter(|day| *day >= FIRST_DAY)?
    };
    (moment.nanos() % NANOS_A_SECOND == 0).then(|| f64::from(day) + (moment.nanos() / NANOS_A_SECOND) as f64 / 86_400.0)
}

impl Styles {
    fn new() -> Styles {
        let style = |pattern: &str| Format::new().set_num_format(pattern);
        let decimals = (1..=DECIMALS).map(|scale| style(&format!("0.{}", "0".repeat(scale.into()))));
        Styles {
            numbers: [style("0")].into_iter().chain(decimals).collect(),
            moments: ["yyyy-mm-dd", "hh:mm:ss", "yyyy-mm-dd hh:mm:ss"].map(style),
        }
    }

    fn write(&self, sheet: &mut Worksheet, row: u32, column: u16, value: &Value) -> Result<()> {
        let number = match value {
            Value::Null | Value::Unreadable => return Ok(()),
            Value::Number(number) => as_float(*number).map(|float| (float, &self.numbers[usize::from(number.scale())])),
            Value::Moment(moment) => as_serial(*moment).map(|serial| (serial, &self.moments[moment.kind() as usize])),
            Value::Text(_) | Value::Bool(_) => None,
        };
        match number {
            Some((number, style)) => sheet.write_number_with_format(row, column, number, style)?,
            None => sheet.write_string(row, column, value.to_string())?,
        };
        Ok(())
    }
}

impl Spreadsheet {
    fn add_sheet(&mut self, table: &str, columns: &[Column]) -> Result<Place> {
        // Excel keeps the name `History` for itself.
        let names = self.workbook.worksheets().iter().map(|sheet| sheet.name().to_lowercase());
        let taken: Vec<String> = names.chain(["history".into()]).collect();
        let sheet = self.workbook.add_worksheet_with_constant_memory()?;
        sheet.set_name(distinct_name(&sheet_name(table), |name| taken.contains(&name.to_lowercase())))?;
        sheet.set_freeze_panes(1, 0)?;
        for (column, place) in columns.iter().zip(0..) {
            // A number or a date that is wider than its column shows as ####.
            let least = if column.form == Form::Integer { 12 } else { 20 };
            sheet.set_column_width(place, (column.name.chars().count() + 2).clamp(least, 60) as f64)?;
            sheet.write_string_with_format(0, place, &column.name, &Format::new().set_bold())?;
        }
        Ok(Place { name: table.into(), sheet: taken.len() - 1, row: 1, bytes: 0 })
    }
}

impl Book for Spreadsheet {
    const MOST_COLUMNS: usize = 1 << 14;

    fn create(output: &Output, destination: &mut Destination) -> Result<Spreadsheet> {
        let stream = destination.create(output)?;
        Ok(Spreadsheet {
            workbook: Workbook::new(),
            stream,
            tables: Vec::new(),
            styles: Styles::new(),
            sheet_rows: SHEET_ROWS,
        })
    }

    fn add_table(&mut self, name: &str, columns: &[Column]) -> Result<()> {
        let place = self.add_sheet(name, columns)?;
        self.tables.push(place);
        Ok(())
    }

    fn add_rows(&mut self, table: usize, columns: &[Column], values: &[Value]) -> Result<()> {
        for row in values.chunks(columns.len()) {
            if self.tables[table].row == self.sheet_rows {
                self.tables[table] = self.add_sheet(&self.tables[table].name.clone(), columns)?;
            }
            let place = &mut self.tables[table];
            let sheet = self.workbook.worksheet_from_index(place.sheet)?;
            for (value, column) in row.iter().zip(0..) {
                self.styles.write(sheet, place.row, column, value)?;
                place.bytes += 16 + if let Value::Text(text) = value { text.len() } else { 0 };
            }
            place.row += 1;
            if place.bytes > LARGE_BYTES {
                self.workbook.use_zip_large_file(true);
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        let mut stream = BufWriter::new(self.stream);
        self.workbook.save_to_writer(&mut stream)?;
        Ok(stream.flush()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_past_a_sheets_limit_go_on_to_another() {
        let stream = Stream::new(std::io::sink(), "nowhere".into(), Default::default());
        let mut book =
            Spreadsheet { workbook: Workbook::new(), stream, tables: Vec::new(), styles: Styles::new(), sheet_rows: 3 };
        let columns = [Column::line()];
        book.add_table("a/b", &columns).unwrap();
        book.add_table("History", &columns).unwrap();
        book.add_rows(0, &columns, &[1, 2, 3, 4, 5].map(Value::from)).unwrap();
        let names = Vec::from_iter(book.workbook.worksheets().iter().map(Worksheet::name));
        assert_eq!(names, ["a_b", "History_2", "a_b_2", "a_b_3"]);
        assert_eq!((book.tables[0].sheet, book.tables[0].row), (3, 2));
    }
}
