//! How a file is stored, as found and not as its layout would have it.

use crate::record::{Cut, Ending, Fault, Kind, Reader};
use crate::scan::Chunk;
use crate::source::Charset;

const ENDINGS: [Ending; 3] = [Ending::Lf, Ending::Crlf, Ending::Cr];

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Storage {
    pub encoding: String,
    pub bom: bool,
    /// Those in use, such as `LF` or `LF and CRLF`, or what stands in for them.
    pub line_ends: String,
    /// Whether the last record has a line end; `None` where records have none.
    pub final_line_end: Option<bool>,
    pub delimiter: Option<String>,
    /// The names in the header row.
    #[serde(skip)]
    pub columns: Vec<String>,
}

/// What the chunks have shown so far.
#[derive(Default)]
pub struct Sightings {
    beyond_ascii: bool,
    endings: [bool; 3],
    last_is_ended: bool,
    columns: Vec<String>,
}

impl Sightings {
    pub fn add(&mut self, chunk: &Chunk) {
        let rows = chunk.rows();
        self.beyond_ascii |= !rows.is_ascii();
        let mut ended = rows.len();
        if let Some(last) = (0..rows.len()).rfind(|row| rows.kinds()[*row] != Kind::BLANK).map(|row| chunk.row(row)) {
            self.last_is_ended = last.bytes().len() > last.bytes_without_line_end().len();
            ended = last.index() + usize::from(self.last_is_ended);
        }
        let mut usual = ended;
        for (row, fault) in rows.faults() {
            if let (Fault::LineEnd { found, .. }, true) = (fault, (*row as usize) < ended) {
                self.endings[*found as usize] = true;
                usual -= 1;
            }
        }
        if let Some(ending) = rows.reader().dialect().ending.filter(|_| usual > 0) {
            self.endings[ending as usize] = true;
        }
        if let Some(header) = chunk.rows_of(Kind::HEADER).first().filter(|_| self.columns.is_empty()) {
            let header = chunk.row(*header as usize);
            let columns = (0..header.size()).filter(|_| rows.reader().dialect().is_delimited());
            self.columns = columns.map(|column| header.column_text(column).trim().to_string()).collect();
        }
    }

    pub fn storage(&self, reader: &Reader) -> Storage {
        let (dialect, bytes) = (reader.dialect(), reader.source().bytes());
        let bom = dialect.start > 0;
        let encoding = match reader.known_charset() {
            Some(charset) if bom || !reader.is_ascii_based() => charset.name(),
            _ if !self.beyond_ascii => "ASCII",
            // A layout can name the wrong one. Only whether it is UTF-8 can be told for certain.
            _ => match (reader.charset(), Charset::guess(bytes)) {
                (stated, found) if (*stated == Charset::UTF_8) == (found == Charset::UTF_8) => stated.name(),
                (_, found) => found.name(),
            },
        };
        let endings = ENDINGS.iter().filter(|ending| self.endings[**ending as usize]).map(Ending::to_string);
        let line_ends = match (&dialect.cut, Vec::from_iter(endings).join(" and ")) {
            (Cut::Lines, endings) if !endings.is_empty() => endings,
            (Cut::Lines | Cut::Length(_), _) => "none".into(),
            (Cut::Terminator(_), _) => format!("the terminator {}", reader.terminator().unwrap_or_default()),
            (Cut::Descriptor(_), _) => "descriptor words".into(),
        };
        Storage {
            encoding: encoding.into(),
            bom,
            line_ends,
            final_line_end: (dialect.cut == Cut::Lines).then_some(self.last_is_ended),
            delimiter: reader.delimiter(),
            columns: self.columns.clone(),
        }
    }
}
