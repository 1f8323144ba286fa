//! `--to jsonl`, one flat object a row, and `--to json`, the same objects nested in their groups.

use anyhow::Result;

use super::cells::{Cells, uuid};
use super::files::Destination;
use super::route::Output;
use super::stream::LineFile;
use super::table::{Source, Table, Tables};
use super::{Request, Writer};
use crate::layout::{Index, Layout};
use crate::scan::{Chunk, GroupId};
use crate::value::Value;

pub struct Lines<'a> {
    pub tables: &'a Tables,
    pub request: &'a Request,
}

/// Numbers are written digit for digit, however long.
fn write_value(value: &Value, out: &mut Vec<u8>) -> Result<()> {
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

fn write_row<'a>(chunk: &Chunk, row: &'a u32, table: &Table, cells: &mut Cells<'a>, out: &mut Vec<u8>) -> Result<()> {
    cells.take(table, std::slice::from_ref(row));
    out.extend_from_slice(b"{\"@type\":");
    serde_json::to_writer(&mut *out, &chunk.row(*row as usize).label())?;
    for column in &table.columns {
        // A row has only its own repetitions.
        if matches!(column.source, Source::Varying { index, place } if index != Index::default() && cells.place(0, place).is_none())
        {
            continue;
        }
        out.push(b',');
        serde_json::to_writer(&mut *out, &column.name)?;
        out.push(b':');
        write_value(&cells.value(0, &column.source), out)?;
    }
    out.push(b'}');
    Ok(())
}

impl Lines<'_> {
    fn rows<'a>(&self, chunk: &Chunk, output: &Output, rows: &'a [u32]) -> impl Iterator<Item = (&'a u32, &Table)> {
        super::runs(chunk, rows)
            .flat_map(move |(record, run)| run.iter().zip(std::iter::repeat(self.tables.get(output, record))))
    }
}

impl Writer for Lines<'_> {
    type Batch = Vec<u8>;
    type File = LineFile;

    fn encode(&self, chunk: &Chunk, output: &Output, rows: &[u32], batch: &mut Vec<u8>) -> Result<()> {
        let mut cells = Cells::new(chunk);
        batch.clear();
        for (row, table) in self.rows(chunk, output, rows) {
            write_row(chunk, row, table, &mut cells, batch)?;
            batch.extend_from_slice(self.request.ending());
        }
        Ok(())
    }

    fn create(&self, output: &Output, destination: &mut Destination) -> Result<LineFile> {
        destination.create_text(output)
    }

    fn append(&self, file: &mut LineFile, batch: &mut Vec<u8>) -> Result<()> {
        file.append(batch)
    }

    fn finish(&self, file: LineFile) -> Result<u64> {
        file.finish().map(|()| 0)
    }
}

/// A list of rows and groups. A group is `{"@group": name, "@id": id, "@items": [...]}`.
pub struct Nested<'a> {
    pub lines: Lines<'a>,
    pub layout: &'a Layout,
}

/// The groups around a row, outermost first.
type Path = Vec<GroupId>;

/// From the start of its first row to the end of its last. What comes between batches is known only in order.
#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    first: Path,
    last: Path,
}

impl Nested<'_> {
    fn new_line(&self, depth: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(self.lines.request.ending());
        out.resize(out.len() + 2 * depth, b' ');
    }

    fn close(&self, from: usize, to: usize, out: &mut Vec<u8>) {
        for depth in (to..from).rev() {
            self.new_line(depth + 1, out);
            out.extend_from_slice(b"]}");
        }
    }

    /// Writes what stands between a row in `from`, if there is one, and a row in `to`.
    fn step(&self, from: Option<&Path>, to: &Path, out: &mut Vec<u8>) -> Result<()> {
        let shared = from.map_or(0, |from| from.iter().zip(to).take_while(|(a, b)| a == b).count());
        if let Some(from) = from {
            self.close(from.len(), shared, out);
            out.push(b',');
        }
        for (depth, id) in to.iter().enumerate().skip(shared) {
            self.new_line(depth + 1, out);
            out.extend_from_slice(b"{\"@group\":");
            serde_json::to_writer(&mut *out, &self.layout.groups[id.group].name)?;
            out.extend_from_slice(b",\"@id\":");
            match &self.lines.tables.uuid_key {
                Some(key) => serde_json::to_writer(&mut *out, &uuid(key, *id))?,
                None => serde_json::to_writer(&mut *out, &id.number)?,
            }
            out.extend_from_slice(b",\"@items\":[");
        }
        self.new_line(to.len() + 1, out);
        Ok(())
    }
}

impl Writer for Nested<'_> {
    type Batch = Batch;
    /// With the groups around the last row so far.
    type File = (LineFile, Option<Path>);

    fn encode(&self, chunk: &Chunk, output: &Output, rows: &[u32], batch: &mut Batch) -> Result<()> {
        let (mut cells, mut path) = (Cells::new(chunk), Path::new());
        batch.bytes.clear();
        for (row, table) in self.lines.rows(chunk, output, rows) {
            path.clear();
            path.extend(chunk.groups_of(*row as usize));
            path.reverse();
            if batch.bytes.is_empty() {
                batch.first.clone_from(&path);
            } else {
                self.step(Some(&batch.last), &path, &mut batch.bytes)?;
            }
            write_row(chunk, row, table, &mut cells, &mut batch.bytes)?;
            std::mem::swap(&mut batch.last, &mut path);
        }
        Ok(())
    }

    fn create(&self, output: &Output, destination: &mut Destination) -> Result<Self::File> {
        let mut file = destination.create_text(output)?;
        file.append(b"[")?;
        Ok((file, None))
    }

    fn append(&self, (file, last): &mut Self::File, batch: &mut Batch) -> Result<()> {
        let mut between = Vec::new();
        self.step(last.as_ref(), &batch.first, &mut between)?;
        *last = Some(batch.last.clone());
        file.append(&between)?;
        file.append(&batch.bytes)
    }

    fn finish(&self, (mut file, last): Self::File) -> Result<u64> {
        let mut end = Vec::new();
        self.close(last.map_or(0, |last| last.len()), 0, &mut end);
        self.new_line(0, &mut end);
        end.push(b']');
        self.new_line(0, &mut end);
        file.append(&end)?;
        file.finish().map(|()| 0)
    }
}
