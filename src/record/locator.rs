//! From a row's positions or columns to where they lie in the text.

use std::ops::Range;

use super::{Dialect, Rows, window};

impl Rows {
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
}

pub(super) fn takes_position(byte: u8, multibyte: bool, dialect: &Dialect) -> bool {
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
