//! A stretch of the file, cut into rows and sorted by type.

use std::ops::Range;
use std::sync::Arc;

use super::frame::{self, Cuts};
use super::window::{self, Window};
use super::{Alone, Context, Cut, Dialect, Fault, Reader, Row};
use crate::layout::Automaton;
use crate::limits;
use crate::platform::prefetch;

/// How much padding after the last record is shown.
const SHOWN_PADDING: usize = 4 << 10;
/// How far past its limit a window first reaches when it has to be copied.
const FIRST_REACH: usize = 16 << 10;

/// A row's record type, or what it is instead. It is also the automaton's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kind(u16);

impl Kind {
    /// A record that no type matches.
    pub const UNKNOWN: Kind = Kind(Automaton::UNKNOWN as u16);
    /// More columns for the record above.
    pub const CONTINUATION: Kind = Kind(1);
    /// The row of column names.
    pub const HEADER: Kind = Kind(2);
    /// An empty line, or padding after the last record.
    pub const BLANK: Kind = Kind(3);
    /// A skipped line or a comment.
    pub const NOTE: Kind = Kind(4);
    /// Its type depends on the rows before it, and the scan has not settled it yet.
    pub const UNDECIDED: Kind = Kind(5);

    #[inline]
    pub fn of(record: usize) -> Kind {
        Kind((Automaton::FIRST_RECORD + record) as u16)
    }

    #[inline]
    pub fn record(self) -> Option<usize> {
        self.index().checked_sub(Automaton::FIRST_RECORD)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Whether it is data: a record of any type or none, apart from the row of column names.
    #[inline]
    pub fn is_data(self) -> bool {
        !matches!(self, Kind::HEADER | Kind::BLANK | Kind::NOTE)
    }
}

#[derive(Clone)]
pub struct Rows {
    reader: Arc<Reader>,
    pub(super) window: Window,
    pub(super) cuts: Cuts,
    /// Each row's length, or its own number of columns.
    pub(super) sizes: Vec<u32>,
    pub(super) kinds: Vec<Kind>,
    /// Every byte is ASCII.
    ascii: bool,
    /// Some character may take more than one byte of the text, and positions count characters.
    pub(super) multibyte: bool,
    /// Line ends that are not data stand inside some row.
    pub(super) wrapped: bool,
    end: usize,
}

impl Rows {
    pub fn new(reader: Arc<Reader>) -> Rows {
        Rows {
            reader,
            window: Window::default(),
            cuts: Cuts::default(),
            sizes: Vec::new(),
            kinds: Vec::new(),
            ascii: true,
            multibyte: false,
            wrapped: false,
            end: 0,
        }
    }

    /// The one row at an offset that a scan gave, with its continuations.
    pub fn single(reader: Arc<Reader>, offset: usize, kind: Option<Kind>) -> Rows {
        let mut rows = Rows::new(reader);
        rows.frame_from(offset, offset + 1, false);
        if let (Some(kind), Some(first)) = (kind, rows.kinds.first_mut()) {
            *first = kind;
        }
        rows
    }

    #[inline]
    pub fn reader(&self) -> &Arc<Reader> {
        &self.reader
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    #[inline]
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    #[inline]
    pub fn sizes(&self) -> &[u32] {
        &self.sizes
    }

    pub fn delimiter_count(&self) -> usize {
        self.cuts.delimiters.len()
    }

    pub fn start(&self) -> usize {
        self.window.range.start
    }

    /// The offset at which the next stretch starts.
    pub fn end(&self) -> usize {
        self.end
    }

    /// The physical lines before a row, or before the next stretch.
    pub fn lines_before(&self, row: usize) -> u64 {
        let breaks = if self.reader.dialect().cut == Cut::Lines { &self.cuts.breaks[..] } else { &[] };
        (row + breaks.partition_point(|index| *index < self.cuts.bounds[row])) as u64
    }

    /// The offset of a row's first byte, or of the byte after the last row.
    #[inline]
    pub fn offset(&self, row: usize) -> usize {
        self.window.offset(self.cuts.bounds[row] as usize)
    }

    /// The row that holds an offset, or the first one.
    pub fn row_at(&self, offset: usize) -> usize {
        self.cuts.bounds[..self.len()]
            .partition_point(|bound| self.window.offset(*bound as usize) <= offset)
            .saturating_sub(1)
    }

    #[inline]
    pub fn row<'a>(&'a self, index: usize, context: &'a dyn Context) -> Row<'a> {
        Row::new(self, index, context)
    }

    /// One byte for each code unit, from the first row to somewhere past the last.
    #[inline]
    pub fn text(&self) -> &[u8] {
        self.window.text(self.reader.source().bytes())
    }

    /// The file's bytes for a range of the text.
    #[inline]
    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        &self.reader.source().bytes()[self.window.offset(range.start)..self.window.offset(range.end)]
    }

    /// Where a row's content lies in the text.
    #[inline]
    pub fn content(&self, row: usize) -> Range<usize> {
        self.cuts.starts[row] as usize..self.cuts.ends[row] as usize
    }

    /// The first row whose content ends at or after an index into the text.
    pub fn first_reaching(&self, index: usize) -> usize {
        self.cuts.ends.partition_point(|end| (*end as usize) < index)
    }

    /// Whether the text is all ASCII, so that any part of it is its own UTF-8.
    pub fn is_ascii(&self) -> bool {
        self.ascii
    }

    /// Whether equal text means equal bytes in the file.
    #[inline]
    pub fn is_exact(&self) -> bool {
        self.ascii || !self.window.is_narrowed
    }

    /// Whether line ends stand inside some row, so that its text differs from its values.
    pub fn is_wrapped(&self) -> bool {
        self.wrapped
    }

    /// Whether the last row is longer than any record may be. Nothing after it can be read.
    pub fn is_overlong(&self) -> bool {
        self.len().checked_sub(1).is_some_and(|last| self.bytes(self.content(last)).len() > limits::RECORD_BYTES)
    }

    /// The faults in framing, by row.
    pub fn faults(&self) -> &[(u32, Fault)] {
        &self.cuts.faults
    }

    /// Finds positions or columns in the text, with all that it needs at hand for a tight loop.
    #[inline]
    pub fn locator(&self) -> Locator<'_> {
        let (cuts, dialect) = (&self.cuts, self.reader.dialect());
        let rows = cuts.starts.len().min(self.sizes.len());
        Locator {
            text: self.text(),
            starts: &cuts.starts[..rows],
            ends: &cuts.ends[..rows],
            sizes: &self.sizes[..rows],
            ranks: &cuts.ranks,
            delimiters: &cuts.delimiters,
            gap: dialect.delimiter.len(),
            rows: self,
        }
    }

    /// Takes the rows that start from `start`, which must be a row's start, up to `limit`.
    pub fn frame(&mut self, start: usize, limit: usize) {
        self.frame_from(start, limit, true);
    }

    /// Takes the rows that start from about `from` up to `limit`, without knowing the rows before. It is
    /// almost always right; `false` means that the framing allows no guess.
    pub fn frame_by_guess(&mut self, from: usize, limit: usize) -> bool {
        let reader = self.reader.clone();
        let (dialect, unit) = (reader.dialect(), reader.unit_bytes());
        let start = match &dialect.cut {
            _ if from <= dialect.start => dialect.start,
            Cut::Length(Some(length)) => {
                dialect.body + from.saturating_sub(dialect.body).next_multiple_of(*length as usize * unit)
            }
            Cut::Length(None) | Cut::Descriptor(_) => {
                // Framing must wait its turn, but the wait for memory need not.
                let bytes = reader.source().bytes();
                std::hint::black_box(
                    bytes[from.min(bytes.len())..limit.min(bytes.len())]
                        .iter()
                        .step_by(64)
                        .fold(0, |all, byte| all | byte),
                );
                return false;
            }
            Cut::Lines | Cut::Terminator(_) => {
                let back = unit * if let Cut::Terminator(terminator) = &dialect.cut { terminator.len() } else { 1 };
                let from = (from - from % unit).saturating_sub(back).clamp(dialect.start, dialect.end);
                let reach = if reader.narrowing().is_some() { from + FIRST_REACH } else { limit + FIRST_REACH };
                reader.look(&mut self.window, from..reach.min(dialect.end));
                self.window.offset(frame::guess_start(self.text(), dialect))
            }
        };
        self.frame(start.min(reader.source().bytes().len()), limit);
        let continued = (0..self.len()).take_while(|row| start > dialect.start && self.may_continue(*row)).count();
        if continued > 0 {
            self.frame(self.offset(continued), limit);
        }
        true
    }

    fn frame_from(&mut self, start: usize, limit: usize, at_block: bool) {
        let reader = self.reader.clone();
        let (dialect, size) = (reader.dialect(), reader.source().bytes().len());
        let furthest =
            (limit.max(start) + limits::RECORD_BYTES + 2 * limits::QUOTED_BYTES).next_multiple_of(2).min(size);
        let mut reach = FIRST_REACH;
        loop {
            let narrows = reader.narrowing().is_some();
            let end = if narrows { furthest.min((limit.max(start) + reach).next_multiple_of(2)) } else { furthest };
            reader.look(&mut self.window, start..end);
            self.cut(dialect, limit, at_block);
            // A copy that is too short shows as a last row, or an open quote, that runs into its end.
            let ran_out = self.cuts.next() + FIRST_REACH / 4 > self.text().len()
                || self.cuts.faults.iter().any(|(_, fault)| matches!(fault, Fault::Quote { .. }))
                    && reach < 2 * limits::QUOTED_BYTES;
            if end < furthest && ran_out {
                reach *= 16;
            } else if narrows || self.ascii || reader.narrowing().is_none() {
                break;
            }
        }
        self.end = self.window.offset(self.cuts.next());
        self.measure(dialect);
        reader.classifier.classify(self);
        if start < limit && self.end >= dialect.padding {
            self.add_padding(size);
        }
    }

    fn cut(&mut self, dialect: &Dialect, limit: usize, at_block: bool) {
        let reader = self.reader.clone();
        self.cuts.restart();
        self.sizes.clear();
        self.kinds.clear();
        let [body, limit, end] =
            [dialect.body.min(limit), dialect.padding.min(limit), dialect.end].map(|offset| self.window.index(offset));
        let text = &self.window.text(reader.source().bytes())[..end];
        while self.cuts.next() < body {
            let (line_end, next) = dialect.line_from(text, self.cuts.next());
            self.cuts.push(self.cuts.next()..line_end, next);
        }
        match &dialect.cut {
            Cut::Lines | Cut::Terminator(_) => self.cuts.add_terminated(text, limit, dialect),
            Cut::Descriptor(rdw) => frame::descriptors(
                &mut self.cuts,
                text,
                limit,
                crate::layout::spec::Rdw { blocked: rdw.blocked && at_block, ..*rdw },
            ),
            Cut::Length(length) => self.cut_by_length(*length, limit, end),
        }
        // A record stays with its continuations.
        while !dialect.continuations.is_empty()
            && limit > 0
            && (limit..end.min(limit + limits::QUOTED_BYTES)).contains(&self.cuts.next())
        {
            let row = self.cuts.len();
            frame::plain_row(&mut self.cuts, &self.window.text(reader.source().bytes())[..end], dialect);
            self.sizes.extend(self.cuts.column_counts(self.sizes.len()));
            if !self.may_continue(row) {
                self.cuts.truncate(row);
                break;
            }
        }
        self.survey(self.cuts.next());
    }

    /// Notes what kind of text comes before `end`.
    fn survey(&mut self, end: usize) {
        let (reader, text) = (&self.reader, &self.text()[..end]);
        let is_ebcdic = !reader.is_ascii_based() && !self.window.is_narrowed;
        let ascii = !is_ebcdic && text[self.cuts.ascii_until.min(end)..].is_ascii();
        (self.ascii, self.multibyte) =
            (ascii, !ascii && !reader.charset().is_single_byte() && reader.dialect().counts_chars);
    }

    fn cut_by_length(&mut self, common: Option<u32>, limit: usize, end: usize) {
        let reader = self.reader.clone();
        let longest = common.map_or(limits::QUOTED_BYTES / 16, |length| length as usize);
        self.survey(end.min(limit + 4 * longest));
        self.wrapped = false;
        self.cuts.ascii_until = if self.ascii { limit } else { 0 };
        while self.cuts.next() < limit.min(end) {
            let start = self.cuts.next();
            let length = common.unwrap_or_else(|| reader.classifier.length_at(self, start..end)).max(1) as usize;
            let rest = &self.window.text(reader.source().bytes())[start..end];
            let next =
                start + if self.multibyte { window::skip_chars(rest, length).max(1) } else { length.min(rest.len()) };
            (start..next.min(start + frame::PREFETCH_BYTES))
                .step_by(64)
                .for_each(|index| prefetch(rest, index - start + frame::PREFETCH_BYTES));
            self.cuts.push(start..next, next);
        }
    }

    /// Lets `ask` read a range of the text as if it were the next row.
    pub(super) fn try_row<T>(&mut self, content: Range<usize>, ask: impl FnOnce(Row) -> T) -> T {
        let row = self.cuts.len();
        self.cuts.push(content.clone(), content.end);
        self.sizes.resize(row, 0);
        self.sizes.push(content.len() as u32 - u32::from(self.multibyte));
        self.kinds.resize(row + 1, Kind::UNKNOWN);
        let answer = ask(self.row(row, &Alone));
        self.cuts.truncate(row);
        self.sizes.truncate(row);
        answer
    }

    /// Whether a row is empty or has a continuation's code.
    pub(super) fn may_continue(&self, row: usize) -> bool {
        let dialect = self.reader.dialect();
        !dialect.continuations.is_empty()
            && (self.content(row).is_empty()
                || dialect.continuations.iter().any(|code| self.locator().has_code(row, code)))
    }

    /// Takes BOMs and suffixes off the rows, and works out their sizes.
    fn measure(&mut self, dialect: &Dialect) {
        let reader = self.reader.clone();
        let text = self.window.text(reader.source().bytes());
        let is_terminated = matches!(dialect.cut, Cut::Lines | Cut::Terminator(_));
        if !self.ascii && is_terminated && !dialect.bom.is_empty() {
            let starts = self.cuts.starts.iter_mut().filter(|start| {
                text.get(**start as usize) == dialect.bom.first() && text[**start as usize..].starts_with(&dialect.bom)
            });
            starts.for_each(|start| *start += dialect.bom.len() as u32);
        }
        let Cuts { starts, ends, bounds, .. } = &self.cuts;
        self.wrapped = match &dialect.cut {
            Cut::Terminator(terminator) if !starts.is_empty() => {
                let own = terminator.iter().filter(|byte| !dialect.is_line_end(**byte)).count() as u32;
                let between: u32 =
                    ends.iter().zip(&bounds[1..]).map(|(end, next)| (next - end).saturating_sub(own)).sum();
                let all =
                    [dialect.lf, dialect.cr].map(|byte| memchr::memchr_iter(byte, &text[..self.cuts.next()]).count());
                all[0] + all[1] > between as usize
            }
            _ => false,
        };
        self.sizes.clear();
        let contents = starts.iter().zip(ends).map(|(start, end)| *start as usize..*end as usize);
        if dialect.is_delimited() {
            self.sizes.extend(self.cuts.column_counts(0));
        } else if self.wrapped {
            self.sizes.extend(contents.map(|content| {
                text[content].iter().filter(|byte| takes_position(**byte, self.multibyte, dialect)).count() as u32
            }));
        } else if self.multibyte {
            self.sizes.extend(contents.map(|content| window::count_chars(&text[content]) as u32));
        } else {
            self.sizes.extend(starts.iter().zip(ends).map(|(start, end)| end - start));
        }
        for row in (0..self.cuts.len()).filter(|_| !dialect.suffix.is_empty()) {
            let content = &text[self.content(row)];
            let blanks = content.iter().rev().take_while(|byte| **byte == dialect.space).count();
            if content[..content.len() - blanks].ends_with(&dialect.suffix) {
                self.cuts.ends[row] -= (blanks + dialect.suffix.len()) as u32;
                let delimiters =
                    &self.cuts.delimiters[self.cuts.ranks[row] as usize..self.cuts.ranks[row + 1] as usize];
                self.sizes[row] = 1 + delimiters
                    .partition_point(|delimiter| delimiter + dialect.delimiter.len() as u32 <= self.cuts.ends[row])
                    as u32;
            }
        }
    }

    /// Ends the file: what follows the last record is shown as a row, and is no record.
    fn add_padding(&mut self, size: usize) {
        let (start, text) = (self.cuts.next(), self.text());
        if text[start..].iter().any(|byte| !self.reader.dialect().is_line_end(*byte)) {
            let end = text.len().min(start + SHOWN_PADDING);
            self.cuts.push(start..end, end);
            self.sizes.push(if self.reader.dialect().is_delimited() { 1 } else { (end - start) as u32 });
            self.kinds.push(Kind::BLANK);
        }
        self.end = size;
    }
}

fn takes_position(byte: u8, multibyte: bool, dialect: &Dialect) -> bool {
    !(dialect.is_line_end(byte) || multibyte && window::is_continuation(byte))
}

/// See [`Rows::locator`].
#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub text: &'a [u8],
    starts: &'a [u32],
    ends: &'a [u32],
    sizes: &'a [u32],
    ranks: &'a [u32],
    delimiters: &'a [u32],
    /// The delimiter's length; 0 for fixed width.
    gap: usize,
    rows: &'a Rows,
}

impl Locator<'_> {
    /// The text of `width` positions or columns from `start`, as far as the row itself has them.
    #[inline(always)]
    pub fn span(&self, row: usize, start: u32, width: u32) -> Range<usize> {
        let (from, to, size) = (self.starts[row] as usize, self.ends[row] as usize, self.sizes[row] as usize);
        let (start, end) = (start as usize, start as usize + width as usize);
        if self.gap != 0 {
            let delimiter = |column: usize| self.delimiters[self.ranks[row] as usize + column - 1] as usize;
            let first = if start == 0 {
                from
            } else if start < size {
                delimiter(start) + self.gap
            } else {
                to
            };
            first..if end < size { delimiter(end) } else { to }
        } else if size == to - from {
            to.min(from + start)..to.min(from + end)
        } else {
            let first = self.advance(from..to, start);
            first..self.advance(first..to, width as usize)
        }
    }

    /// Gives `visit` each of these rows' place in the list, and its [span](Self::span). There is a loop for
    /// each way of finding one, so that none of them asks again which way it is.
    #[inline(always)]
    pub fn each(&self, rows: &[u32], start: u32, width: u32, mut visit: impl FnMut(usize, Range<usize>)) {
        let (starts, ends) = (self.starts, &self.ends[..self.starts.len()]);
        if self.gap == 0 && !self.rows.multibyte && !self.rows.wrapped {
            for (place, row) in rows.iter().enumerate() {
                let (from, to) = (starts[*row as usize] as usize + start as usize, ends[*row as usize] as usize);
                visit(place, to.min(from)..to.min(from + width as usize));
            }
        } else {
            let own = *self;
            for (place, row) in rows.iter().enumerate() {
                visit(place, own.span(*row as usize, start, width));
            }
        }
    }

    /// Goes `count` positions into a row in which they are not bytes.
    #[inline(never)]
    fn advance(&self, within: Range<usize>, count: usize) -> usize {
        if !self.rows.wrapped {
            return within.start + window::skip_chars(&self.text[within], count);
        }
        within
            .clone()
            .filter(|index| takes_position(self.text[*index], self.rows.multibyte, self.rows.reader.dialect()))
            .nth(count)
            .unwrap_or(within.end)
    }

    /// A column's span without the quotes around it, if it has them.
    #[inline(always)]
    pub fn unquoted(&self, span: Range<usize>, quote: &[u8]) -> Range<usize> {
        let text = &self.text[span.clone()];
        let is_quoted = text.len() >= 2 * quote.len()
            && text.first() == quote.first()
            && text.starts_with(quote)
            && text.ends_with(quote);
        if is_quoted { span.start + quote.len()..span.end - quote.len() } else { span }
    }

    /// Whether a row has this code, spelt as in the text.
    pub(super) fn has_code(&self, row: usize, code: &[u8]) -> bool {
        let dialect = self.rows.reader.dialect();
        let span = self.span(row, dialect.code_at as u32, if self.gap == 0 { u32::MAX } else { 1 });
        let found = &self.text[if self.gap == 0 { span } else { self.unquoted(span, &dialect.quote) }];
        if !self.rows.wrapped {
            return if self.gap == 0 { found.starts_with(code) } else { found == code };
        }
        found
            .iter()
            .filter(|byte| !dialect.is_line_end(**byte))
            .take(if self.gap == 0 { code.len() } else { usize::MAX })
            .eq(code)
    }
}
