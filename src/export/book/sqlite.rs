//! `--to sqlite`. SQLite has no exact type for decimals or dates, so they are kept as text.

use anyhow::Result;
use rusqlite::types::Null;
use rusqlite::{Connection, OpenFlags};

use super::Book;
use crate::export::files::Destination;
use crate::export::output::Output;
use crate::export::table::{Column, Form};
use crate::value::Value;
use crate::value::text::distinct_name;

/// A file that fails is thrown away, so it needs no journal; and rows only go on the end, so little cache.
const START: &str = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = 32; BEGIN";

pub struct Database {
    connection: Connection,
    /// Each table's name, and the statement that adds a row to it.
    tables: Vec<(String, String)>,
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace('\0', "␀"))
}

impl Book for Database {
    const MOST_COLUMNS: usize = 2000;

    fn create(output: &Output, destination: &mut Destination) -> Result<Database> {
        let path = std::path::absolute(destination.create_by_name(output)?)?;
        let connection =
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.execute_batch(START)?;
        Ok(Database { connection, tables: Vec::new() })
    }

    fn add_table(&mut self, name: &str, columns: &[Column]) -> Result<()> {
        let is_reserved = name.to_ascii_lowercase().starts_with("sqlite_");
        let name = if is_reserved { format!("_{name}") } else { name.into() };
        let name = distinct_name(&name, |name| self.tables.iter().any(|(taken, _)| taken.eq_ignore_ascii_case(name)));
        let declared = columns.iter().map(|column| {
            format!("{} {}", quoted(&column.name), if column.form == Form::Integer { "INTEGER" } else { "TEXT" })
        });
        self.connection
            .execute(&format!("CREATE TABLE {} ({})", quoted(&name), Vec::from_iter(declared).join(", ")), [])?;
        let insert = format!("INSERT INTO {} VALUES ({})", quoted(&name), vec!["?"; columns.len()].join(","));
        self.tables.push((name, insert));
        Ok(())
    }

    fn add_rows(&mut self, table: usize, columns: &[Column], values: &[Value]) -> Result<()> {
        let mut insert = self.connection.prepare_cached(&self.tables[table].1)?;
        for row in values.chunks(columns.len()) {
            for ((value, column), place) in row.iter().zip(columns).zip(1usize..) {
                match value {
                    Value::Null | Value::Unreadable => insert.raw_bind_parameter(place, Null),
                    Value::Number(number) if column.form == Form::Integer => {
                        insert.raw_bind_parameter(place, number.to_i64())
                    }
                    Value::Text(text) => insert.raw_bind_parameter(place, &**text),
                    value => insert.raw_bind_parameter(place, value.to_string()),
                }?;
            }
            insert.raw_execute()?;
        }
        Ok(())
    }

    fn finish(self) -> Result<()> {
        self.connection.execute_batch("COMMIT")?;
        Ok(self.connection.close().map_err(|(_, error)| error)?)
    }
}
