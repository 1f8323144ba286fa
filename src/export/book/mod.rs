//! Formats in which one file holds a table for each record type.

#[cfg(feature = "sqlite")]
pub mod sqlite;
#[cfg(feature = "xlsx")]
pub mod xlsx;

use std::marker::PhantomData;

use anyhow::{Context, Result, bail};
use indexmap::{IndexMap, IndexSet};

use super::Writer;
use super::cells::Cells;
use super::files::Destination;
use super::output::Output;
use super::table::{Column, Table, Tables};
use crate::layout::Layout;
use crate::limits;
use crate::scan::Chunk;
use crate::value::Value;
use crate::value::text::grouped;

/// One such file. Its tables are numbered from 0 as they are added.
pub trait Book: Send + Sized {
    const MOST_COLUMNS: usize;

    fn create(output: &Output, destination: &mut Destination) -> Result<Self>;
    fn add_table(&mut self, name: &str, columns: &[Column]) -> Result<()>;
    /// `values` are those of whole rows, one row after another.
    fn add_rows(&mut self, table: usize, columns: &[Column], values: &[Value]) -> Result<()>;
    fn finish(self) -> Result<()>;
}

pub struct Books<'a, B> {
    tables: &'a Tables,
    layout: &'a Layout,
    format: PhantomData<fn() -> B>,
}

impl<'a, B> Books<'a, B> {
    pub fn new(tables: &'a Tables, layout: &'a Layout) -> Books<'a, B> {
        Books { tables, layout, format: PhantomData }
    }
}

pub struct File<B> {
    book: B,
    /// For errors.
    name: String,
    /// Each of its tables, as the output that `--split type` would make of it.
    types: IndexSet<Output>,
}

impl<B> File<B> {
    fn failure(&self) -> String {
        format!("cannot write {}", self.name)
    }
}

impl<'a, B: Book> Writer for Books<'a, B> {
    type Batch = IndexMap<Output, (&'a Table, Vec<Value<'static>>)>;
    type File = File<B>;

    fn encode(&self, chunk: &Chunk, output: &Output, rows: &[u32], batch: &mut Self::Batch) -> Result<()> {
        let mut cells = Cells::new(chunk);
        batch.clear();
        for (record, run) in super::runs(chunk, rows) {
            let table = self.tables.get(output, record);
            for row in run {
                let (_, values) =
                    batch.entry(Output::for_type(chunk, record, *row as usize)).or_insert((table, Vec::new()));
                cells.take(table, std::slice::from_ref(row));
                values.extend(table.columns.iter().map(|column| cells.value(0, &column.source).into_owned()));
            }
        }
        Ok(())
    }

    fn create(&self, output: &Output, destination: &mut Destination) -> Result<File<B>> {
        Ok(File { book: B::create(output, destination)?, name: destination.shown(output), types: IndexSet::new() })
    }

    fn append(&self, file: &mut File<B>, batch: &mut Self::Batch) -> Result<()> {
        for (kind, (Table { columns, .. }, values)) in batch {
            let (number, is_new) = file.types.insert_full(kind.clone());
            if is_new {
                let (name, most) = (kind.name(self.layout), B::MOST_COLUMNS);
                if number == limits::OUTPUTS {
                    bail!(
                        "{} would hold more than {} tables; choose some with --type",
                        file.name,
                        grouped(number as u64)
                    );
                } else if columns.len() > most {
                    bail!(
                        "`{name}` has {} columns, and this format holds {most} at most; choose some with --fields",
                        columns.len()
                    );
                }
                file.book.add_table(&name, columns).with_context(|| file.failure())?;
            }
            file.book.add_rows(number, columns, values).with_context(|| file.failure())?;
        }
        Ok(())
    }

    fn finish(&self, file: File<B>) -> Result<u64> {
        let failure = file.failure();
        file.book.finish().context(failure).map(|()| 0)
    }
}
