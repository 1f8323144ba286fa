//! Fits a layout to a file: the encoding, the separators, and where the records start and end.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::classify::Classifier;
use super::window::{self, Window};
use super::{Alone, Cut, Dialect, Ending, Kind, Rows};
use crate::layout::Layout;
use crate::layout::spec::{Framing, Mark, Rdw, Unit};
use crate::source::{Charset, Edit, Source};

/// How much of each end of the file is searched for its landmarks.
const END_BYTES: usize = 1 << 20;
const CTRL_Z: u8 = 0x1A;

#[derive(Clone)]
pub struct Reader {
    source: Source,
    layout: Arc<Layout>,
    /// Unless it is stated or a BOM gives it, it is guessed when the first byte outside ASCII is met.
    charset: Arc<OnceLock<Charset>>,
    /// Bytes below 128 are ASCII.
    ascii_based: bool,
    /// The layout's characters outside ASCII, which narrowing keeps apart.
    marks: Vec<char>,
    dialect: Dialect,
    pub(super) classifier: Classifier,
}

impl Reader {
    /// Reads only the two ends of the file, whatever its size.
    pub fn open(source: Source, layout: impl Into<Arc<Layout>>) -> Result<Arc<Reader>> {
        let mut reader = Reader::new(source, layout.into());
        reader.spell_marks()?;
        reader.find_ends();
        reader.classifier = Classifier::new(&reader);
        reader.choose_cut();
        reader.find_first_records()?;
        Ok(Arc::new(reader))
    }

    fn new(source: Source, layout: Arc<Layout>) -> Reader {
        let (bytes, file) = (source.bytes(), layout.file());
        // A BOM outranks the layout, unless its bytes may be mainframe data.
        let bom = Charset::for_bom(bytes).filter(|_| !layout.charset.as_ref().is_some_and(Charset::is_ebcdic));
        let start = bom.as_ref().map_or(0, |charset| if charset.is_utf16() { 2 } else { 3 });
        let known = bom.or_else(|| layout.charset.clone());
        let ebcdic = known.as_ref().is_some_and(Charset::is_ebcdic);
        // EBCDIC has two line ends, LF and NL; a file uses one of them.
        let ebcdic_lf =
            || bytes.iter().take(END_BYTES).copied().find(|byte| matches!(byte, 0x25 | 0x15)).unwrap_or(0x25);
        let (lf, space, zero) = if ebcdic { (ebcdic_lf(), 0x40, 0xF0) } else { (b'\n', b' ', b'0') };
        let dialect = Dialect {
            cut: match file.framing {
                Framing::Lines => Cut::Lines,
                Framing::Fixed => Cut::Length(common_length(&layout)),
                Framing::Rdw => Cut::Descriptor(file.rdw),
            },
            ending: file.line_end.map(Ending::from),
            counts_chars: file.unit == Unit::Chars && !layout.has_stored(),
            ragged: file.ragged,
            code_at: file.code_at.map_or(0, |at| at as usize - 1),
            lf,
            cr: b'\r',
            space,
            zero,
            delimiter: Vec::new(),
            quote: Vec::new(),
            suffix: Vec::new(),
            comment: Vec::new(),
            bom: Vec::new(),
            continuations: Vec::new(),
            start,
            body: start,
            header: None,
            first: None,
            last: bytes.len(),
            padding: bytes.len(),
            end: bytes.len(),
        };
        let ascii_based = !ebcdic && !known.as_ref().is_some_and(Charset::is_utf16);
        let charset = Arc::new(known.map_or_else(OnceLock::new, OnceLock::from));
        Reader { source, layout, charset, ascii_based, marks: Vec::new(), dialect, classifier: Classifier::default() }
    }

    /// The rows in a range of whole rows as they would be after `edits`, read as this file is.
    pub fn trial(&self, range: Range<usize>, edits: &[Edit]) -> Rows {
        let mut bytes = Vec::new();
        Edit::apply(edits, self.source.bytes(), range.clone(), &mut bytes);
        let (Dialect { cut, first, last, .. }, end) = (&self.dialect, bytes.len());
        let dialect = Dialect {
            cut: if let Cut::Descriptor(rdw) = cut {
                Cut::Descriptor(Rdw { blocked: false, ..*rdw })
            } else {
                cut.clone()
            },
            start: 0,
            body: 0,
            header: None,
            first: (*first == Some(range.start)).then_some(0),
            last: if range.contains(last) { end.saturating_sub(1) } else { end },
            padding: end,
            end,
            ..self.dialect.clone()
        };
        let (source, charset) = (Source::from_bytes("", bytes), Arc::new((*self.charset).clone()));
        let mut rows = Rows::new(Arc::new(Reader { source, charset, dialect, ..self.clone() }));
        rows.frame(0, end);
        rows
    }

    /// A quicker reader for work that needs only the rows' text: to it, every record is of unknown type.
    /// `None` where the types decide how rows are cut or joined.
    pub fn untyped(&self) -> Option<Arc<Reader>> {
        let needs_types = self.dialect.cut == Cut::Length(None) || !self.dialect.continuations.is_empty();
        (!needs_types).then(|| Arc::new(Reader { classifier: Classifier::untyped(), ..self.clone() }))
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    #[inline]
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    #[inline]
    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    /// The encoding. If it has to be guessed, this reads up to the first byte outside ASCII.
    pub fn charset(&self) -> &Charset {
        self.charset.get_or_init(|| Charset::guess(self.source.bytes()))
    }

    /// The encoding, or `None` while all that was read is ASCII.
    pub fn known_charset(&self) -> Option<&Charset> {
        self.charset.get()
    }

    pub fn encoding_name(&self) -> &'static str {
        self.known_charset().map_or("ASCII", Charset::name)
    }

    /// A line end as this file would hold it.
    pub fn line_end(&self, ending: Ending) -> Vec<u8> {
        let bytes = self.encode(ending.as_str()).unwrap_or_default();
        let is_ebcdic = self.known_charset().is_some_and(Charset::is_ebcdic);
        bytes.iter().map(|byte| if is_ebcdic && *byte != self.dialect.cr { self.dialect.lf } else { *byte }).collect()
    }

    /// Whether digits, signs and other ASCII are the same bytes in the file.
    #[inline]
    pub fn is_ascii_based(&self) -> bool {
        self.ascii_based
    }

    /// The text of some of the file's bytes; `None` if they are not valid in its encoding.
    #[inline]
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
        if self.ascii_based && bytes.is_ascii() {
            str::from_utf8(bytes).ok().map(Cow::Borrowed)
        } else {
            self.charset().decode(bytes)
        }
    }

    pub fn decode_lossy<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        self.decode(bytes).unwrap_or_else(|| self.charset().decode_lossy(bytes))
    }

    /// Text as this file would hold it; `None` if its encoding lacks a character.
    pub fn encode<'a>(&self, text: &'a str) -> Option<Cow<'a, [u8]>> {
        if self.ascii_based && text.is_ascii() { Some(text.as_bytes().into()) } else { self.charset().encode(text) }
    }

    /// The bytes of the file's first character from `bytes`, as [`Charset::first_char`] gives them.
    #[inline]
    pub fn first_char(&self, bytes: &[u8]) -> (Option<char>, usize) {
        match bytes {
            [byte @ ..0x80, ..] if self.ascii_based => (Some(char::from(*byte)), 1),
            _ => self.charset().first_char(bytes),
        }
    }

    /// Text as it appears in the text of [`Rows`].
    pub(crate) fn spell(&self, text: &str) -> Option<Vec<u8>> {
        let bytes = self.encode(text)?;
        let mut spelt = Vec::new();
        match self.narrowing() {
            Some(charset) => window::narrow(&bytes, charset, &self.marks, &mut spelt),
            None => spelt.extend_from_slice(&bytes),
        }
        Some(spelt)
    }

    /// The encoding, if it is known to need narrowing.
    pub(super) fn narrowing(&self) -> Option<&Charset> {
        self.known_charset().filter(|charset| !charset.is_single_byte() && **charset != Charset::UTF_8)
    }

    pub(super) fn look(&self, window: &mut Window, range: Range<usize>) {
        match self.narrowing() {
            Some(charset) => window.narrow(self.source.bytes(), range, charset, &self.marks),
            None => window.show(range),
        }
    }

    /// The bytes in a code unit.
    pub fn unit_bytes(&self) -> usize {
        if self.known_charset().is_some_and(Charset::is_utf16) { 2 } else { 1 }
    }

    fn mark(&self, mark: &Option<Mark>) -> Option<String> {
        match mark.as_ref()? {
            Mark::Text(text) => Some(text.clone()),
            Mark::At { at, after_delimiter } => {
                let mut rest = &self.source.bytes()[self.dialect.start..];
                let characters = std::iter::from_fn(|| {
                    let (character, size) = self.first_char(rest);
                    rest = &rest[size..];
                    (size > 0).then(|| character.unwrap_or(char::REPLACEMENT_CHARACTER))
                });
                let mut characters = characters.take(END_BYTES).skip_while(|character| character.is_whitespace());
                if *after_delimiter > 0 {
                    let (delimiter, mut passed) = (self.delimiter()?, String::new());
                    let mut delimiters = characters.by_ref().filter(|character| {
                        passed.push(*character);
                        passed.ends_with(&delimiter)
                    });
                    delimiters.nth(*after_delimiter as usize - 1);
                }
                // A file too short to name its separator is one row, and NUL will not split it.
                let found = characters.nth(*at as usize - 1);
                Some(found.filter(|found| *found != char::REPLACEMENT_CHARACTER).unwrap_or('\0').into())
            }
        }
    }

    /// The delimiter as text.
    pub fn delimiter(&self) -> Option<String> {
        let delimiter = &self.layout.file().delimiter;
        // In a file of another kind, the position may hold what cannot be a delimiter.
        let is_taken = |text: &str| text.contains(['\r', '\n']) || text == self.quote();
        self.mark(delimiter).map(|text| if is_taken(&text) { "\0".into() } else { text })
    }

    /// What ends a record, if it is not a line end.
    pub fn terminator(&self) -> Option<String> {
        let terminator = &self.layout.file().terminator;
        // A line end found by position may be the first half of a CRLF, and may change with a transfer.
        self.mark(terminator)
            .filter(|text| !(matches!(terminator, Some(Mark::At { .. })) && text.contains(['\r', '\n'])))
            .filter(|text| Some(text) != self.delimiter().as_ref())
    }

    /// The quote as text; empty for none.
    pub fn quote(&self) -> &str {
        if self.layout.is_delimited() { self.layout.file().quote.as_deref().unwrap_or("\"") } else { "" }
    }

    fn spell_marks(&mut self) -> Result<()> {
        let (layout, delimiter, terminator) = (self.layout.clone(), self.delimiter(), self.terminator());
        let file = layout.file();
        let quote = Some(self.quote().to_string());
        let codes = layout.records.iter().flat_map(|record| record.codes.iter().chain(&record.continued_by));
        let texts = [&delimiter, &terminator, &quote, &file.suffix, &file.comment].into_iter().flatten().chain(codes);
        let marks: indexmap::IndexSet<char> = ['\u{feff}']
            .into_iter()
            .chain(texts.flat_map(|text| text.chars()))
            .filter(|mark| !mark.is_ascii())
            .collect();
        self.marks = marks.into_iter().collect();
        let spell = |text: &Option<String>| {
            let text = text.as_deref().unwrap_or_default();
            self.spell(text).with_context(|| {
                format!("{} is in {}, which has no `{text}`", self.source.path().display(), self.charset().name())
            })
        };
        let continuations = layout
            .records
            .iter()
            .filter_map(|record| self.spell(record.continued_by.as_ref()?))
            .collect::<indexmap::IndexSet<_>>();
        self.dialect = Dialect {
            cut: if terminator.is_some() { Cut::Terminator(spell(&terminator)?) } else { self.dialect.cut.clone() },
            delimiter: spell(&delimiter)?,
            quote: spell(&quote)?,
            suffix: spell(&file.suffix)?,
            comment: spell(&file.comment)?,
            bom: if self.ascii_based { "\u{feff}".into() } else { self.spell("\u{feff}").unwrap_or_default() },
            continuations: continuations.into_iter().collect(),
            ..self.dialect.clone()
        };
        Ok(())
    }

    /// The window on a range, which starts at a whole code unit.
    fn window(&self, range: Range<usize>) -> Window {
        let (mut window, start) = (Window::default(), range.start.max(self.dialect.start));
        self.look(
            &mut window,
            start - (start - self.dialect.start) % self.unit_bytes()..range.end.min(self.source.bytes().len()),
        );
        window
    }

    fn find_ends(&mut self) {
        let (bytes, mut dialect) = (self.source.bytes(), self.dialect.clone());
        let head = self.window(dialect.start..dialect.start + END_BYTES);
        let text = head.text(bytes);
        let body =
            (0..self.layout.file().skip.min(END_BYTES as u32)).fold(0, |from, _| dialect.line_from(text, from).1);
        dialect.body = head.offset(body);
        dialect.ending = dialect
            .ending
            .or(dialect.ending_at(&text[dialect.line_from(text, body).0..]))
            .filter(|_| dialect.cut == Cut::Lines);

        let is_padding = |byte: &u8| matches!(*byte, 0 | CTRL_Z) || dialect.is_line_end(*byte);
        let content = bytes.iter().rposition(|byte| !is_padding(byte)).map_or(0, |last| last + 1).max(dialect.body);
        let tail = self.window(content.saturating_sub(END_BYTES).max(dialect.body)..content + END_BYTES);
        let text = tail.text(bytes);
        let content = text.iter().rposition(|byte| !is_padding(byte)).map_or(0, |last| last + 1);
        // NULs before the last line end are part of the record; padding comes after it.
        let line_end = Some(dialect.line_from(text, content).0)
            .filter(|end| *end < text.len() && text.get(content) != Some(&CTRL_Z))
            .unwrap_or(content);
        let after_lines = line_end + text[line_end..].iter().take_while(|byte| dialect.is_line_end(**byte)).count();
        (dialect.padding, dialect.end) = match dialect.cut {
            Cut::Lines | Cut::Terminator(_) => (tail.offset(after_lines), tail.offset(after_lines)),
            Cut::Length(_) | Cut::Descriptor(_) => (tail.offset(content), bytes.len()),
        };
        dialect.last = tail.offset(last_record_in(&text[..content], &dialect));
        self.dialect = dialect;
    }

    /// A fixed-width file whose only line holds two or more records is cut by length.
    fn choose_cut(&mut self) {
        let Dialect { body, end, .. } = self.dialect;
        if self.dialect.cut == Cut::Lines && !self.dialect.is_delimited() {
            let longest = self
                .layout
                .records
                .iter()
                .filter_map(|record| record.lengths.iter().max())
                .max()
                .map_or(0, |length| *length as usize);
            let head = self.window(body..end.min(body + END_BYTES + 4 * longest));
            let text = head.text(self.source.bytes());
            let (line, next) = self.dialect.line_from(text, 0);
            if text[next..].iter().all(|byte| self.dialect.is_line_end(*byte)) {
                let mut by_length = self.clone();
                let end = if line < text.len() { head.offset(line) } else { self.source.bytes().len() };
                by_length.dialect = Dialect {
                    cut: Cut::Length(common_length(&self.layout)),
                    ending: None,
                    padding: self.dialect.last + 1,
                    end,
                    ..self.dialect.clone()
                };
                let mut rows = Rows::new(Arc::new(by_length.clone()));
                rows.frame(body, body + 1);
                let lengths = self
                    .layout
                    .records
                    .iter()
                    .filter_map(|record| record.lengths.iter().min().copied().or(record.fixed_length()));
                let shortest = lengths.min().or(self.layout.own_length.as_ref().map(|_| 1));
                if shortest.is_some_and(|shortest| rows.end() + shortest as usize * self.unit_bytes() <= end) {
                    self.dialect = by_length.dialect;
                }
            }
        }
        self.dialect.ragged &= !matches!(self.dialect.cut, Cut::Length(_));
    }

    /// Finds the header row and the first record, and takes the header's names where the layout has none.
    fn find_first_records(&mut self) -> Result<()> {
        let mut rows = Rows::new(Arc::new(self.clone()));
        let (mut at, mut wants_header) = (self.dialect.start, self.layout.file().header);
        while self.dialect.first.is_none() && at < self.dialect.padding {
            rows.frame(at, at + 1024);
            for row in (0..rows.len())
                .map(|index| rows.row(index, &Alone))
                .filter(|row| ![Kind::BLANK, Kind::NOTE].contains(&row.kind()))
            {
                if !std::mem::take(&mut wants_header) {
                    self.dialect.first = Some(row.offset());
                    break;
                }
                self.dialect.header = Some(row.offset());
                if self.dialect.is_delimited() && self.layout.spec.record.iter().any(|record| record.fields.is_empty())
                {
                    let names: Vec<String> =
                        (0..row.size()).map(|column| row.column_text(column).into_owned()).collect();
                    self.layout = Arc::new(self.layout.with_columns(&names)?);
                    self.classifier = Classifier::new(self);
                }
            }
            at = rows.end();
        }
        Ok(())
    }
}

/// The length of every record, if they all have the same one.
fn common_length(layout: &Layout) -> Option<u32> {
    let mut lengths = layout.records.iter().map(|record| record.lengths.first().copied().or(record.fixed_length()));
    let first = lengths.next()?;
    first.filter(|_| layout.own_length.is_none() && lengths.all(|length| length == first))
}

/// An index inside the last record of `text`, which ends with no line end.
fn last_record_in(mut text: &[u8], dialect: &Dialect) -> usize {
    loop {
        let line = memchr::memrchr2(dialect.lf, dialect.cr, text).map_or(0, |end| end + 1);
        let is_comment = !dialect.comment.is_empty() && text[line..].starts_with(&dialect.comment);
        if line == 0 || !(is_comment || line == text.len()) {
            return text.len().saturating_sub(1);
        }
        text = &text[..line - 1];
    }
}
