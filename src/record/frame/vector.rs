//! Framing 64 bytes at a time: marks become bit masks, and masks become indices.
//!
//! It handles marks of one byte and quotes that stand only around whole fields. At anything else it stops,
//! and the plain path goes on from the last row that it finished.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::{Cuts, Indices, PREFETCH_BYTES, past_line_ends};
use crate::limits;
use crate::platform::prefetch;
use crate::record::{Cut, Dialect, Ending};

pub fn rows(cuts: &mut Cuts, text: &[u8], limit: usize, dialect: &Dialect) {
    let terminator = match &dialect.cut {
        Cut::Terminator(terminator) => &terminator[..],
        _ => &[],
    };
    if cuts.next() >= limit || [terminator, &dialect.delimiter, &dialect.quote].iter().any(|mark| mark.len() > 1) {
        return;
    }
    let (first, terminator) = (cuts.len(), terminator.first().copied());
    let saw_cr = dispatch!(Level::new(), simd => match (dialect.delimiter.first(), dialect.quote.first()) {
        (None, _) => scan::<_, false>(simd, cuts, text, limit, dialect, terminator, 0, None),
        (Some(delimiter), quote) => scan::<_, true>(simd, cuts, text, limit, dialect, terminator, *delimiter, quote.copied()),
    });
    let rows = cuts.bounds[..cuts.bounds.len() - 1].partition_point(|bound| (*bound as usize) < limit);
    cuts.ends.extend(cuts.bounds[first + 1..=rows].iter().map(|next| next - 1));
    if terminator.is_some() {
        cuts.bounds[first + 1..=rows]
            .iter_mut()
            .for_each(|next| *next = past_line_ends(text, *next as usize, dialect) as u32);
    } else if saw_cr || dialect.ending != Some(Ending::Lf) {
        for row in first..rows {
            let end = cuts.ends[row] as usize;
            let is_crlf = end > cuts.bounds[row] as usize && text[end - 1..=end] == [dialect.cr, dialect.lf];
            cuts.ends[row] -= u32::from(is_crlf);
            cuts.compare_ending(
                row,
                Some(if is_crlf {
                    Ending::Crlf
                } else if text[end] == dialect.lf {
                    Ending::Lf
                } else {
                    Ending::Cr
                }),
                dialect,
            );
        }
    }
    cuts.starts.extend_from_slice(&cuts.bounds[first..rows]);
    if !dialect.is_delimited() {
        cuts.ranks.truncate(0);
    }
    cuts.truncate(rows);
    // In a comment a quote is only text, so rows from a comment that holds one are left to the plain path.
    if let (Some(quote), false) = (dialect.quote.first(), dialect.comment.is_empty()) {
        let content = |row: usize| &text[cuts.starts[row] as usize..cuts.ends[row] as usize];
        cuts.truncate(
            (first..rows)
                .find(|row| content(*row).starts_with(&dialect.comment) && content(*row).contains(quote))
                .unwrap_or(rows),
        );
    }
}

/// Appends to `bounds`, `ranks`, `delimiters` and `breaks`, a little past the last row wanted. Tells if it met a CR.
#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "each is a register in the hottest loop")]
fn scan<S: Simd, const DELIMITED: bool>(
    simd: S,
    cuts: &mut Cuts,
    text: &[u8],
    limit: usize,
    dialect: &Dialect,
    terminator: Option<u8>,
    delimiter: u8,
    quote: Option<u8>,
) -> bool {
    let from = cuts.next();
    // Held in locals, so that their lengths stay in registers.
    let [mut bounds, mut ranks, mut delimiters] =
        [&mut cuts.bounds, &mut cuts.ranks, &mut cuts.delimiters].map(std::mem::take);
    let (lf, cr) = terminator.map_or((dialect.lf, dialect.cr), |terminator| (terminator, terminator));
    let (mut at, mut any_bits, mut saw_cr) = (from, u8x64::splat(simd, 0), false);
    let mut quotes = Quotes { inside: 0, may_open: 1, must_stop: 0, opened_at: 0 };
    for block in text[from..].as_chunks::<64>().0 {
        prefetch(text, at + PREFETCH_BYTES);
        let block = u8x64::load_array_ref(simd, block);
        let (lfs, mut ends) = (block.simd_eq(lf).to_bitmask(), block.simd_eq(cr).to_bitmask());
        let line_marks = lfs | ends;
        if terminator.is_none() && ends != 0 {
            // The CR of a CRLF is not an end of its own.
            (ends, saw_cr) = (ends & !(lfs >> 1 | u64::from(text.get(at + 64) == Some(&lf)) << 63), true);
        }
        ends |= lfs;
        any_bits |= block;
        if DELIMITED {
            let mut stops = block.simd_eq(delimiter).to_bitmask();
            let marks = quote.map_or(0, |quote| block.simd_eq(quote).to_bitmask());
            if marks | quotes.inside | quotes.must_stop == 0 {
                quotes.may_open = (stops | line_marks) >> 63;
            } else {
                let Some(quoted) = quotes.cover(marks, stops | line_marks, at) else { break };
                let mut breaks = ends & quoted;
                while breaks != 0 {
                    cuts.breaks.push((at as u32) + breaks.trailing_zeros());
                    breaks &= breaks - 1;
                }
                (ends, stops) = (ends & !quoted, stops & !quoted);
            }
            let before = delimiters.len as u32;
            flatten::<2>(&mut ranks, ends, |mask| before + (stops & (mask ^ mask.wrapping_sub(1))).count_ones());
            flatten::<8>(&mut delimiters, stops, |mask| at as u32 + mask.trailing_zeros());
            flatten::<2>(&mut bounds, ends, |mask| at as u32 + 1 + mask.trailing_zeros());
        } else {
            flatten::<6>(&mut bounds, ends, |mask| at as u32 + 1 + mask.trailing_zeros());
        }
        at += 64;
        if at >= limit && bounds.last().is_some_and(|next| *next as usize >= limit) {
            break;
        }
    }
    if from == 0 && any_bits.reduce_max() < 0x80 {
        cuts.ascii_until = at;
    }
    (cuts.bounds, cuts.ranks, cuts.delimiters) = (bounds, ranks, delimiters);
    saw_cr
}

/// Appends `item` of the mask for each of its set bits, with the lower ones cleared. It writes
/// `STEP` at a time, needed or not, because a mispredicted branch costs more than the spare writes.
#[inline(always)]
fn flatten<const STEP: usize>(out: &mut Indices, mut mask: u64, item: impl Fn(u64) -> u32) {
    let count = mask.count_ones();
    for step in out.room().chunks_mut(STEP) {
        for slot in step {
            *slot = item(mask);
            mask &= mask.wrapping_sub(1);
        }
        if mask == 0 {
            break;
        }
    }
    out.keep(count);
}

/// What one block passes to the next.
struct Quotes {
    /// All ones inside a quoted field.
    inside: u64,
    /// 1 if the next byte may open a quote.
    may_open: u64,
    /// 1 if the next byte follows a closing quote.
    must_stop: u64,
    /// At or before the quote that opened the current field.
    opened_at: usize,
}

impl Quotes {
    /// The bytes inside quotes; `None` if a quote stands in the middle of a field, or has run too long.
    #[inline(always)]
    fn cover(&mut self, quotes: u64, stops: u64, at: usize) -> Option<u64> {
        let quoted = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |parity, shift| parity ^ parity << shift) ^ self.inside;
        let (opening, closing) = (quotes & quoted, quotes & !quoted);
        let may_open = stops | closing;
        let misplaced =
            opening & !(may_open << 1 | self.may_open) | (closing << 1 | self.must_stop) & !(stops | quotes);
        let opened_at = if self.inside | self.must_stop == 0 || stops & !quoted != 0 { at } else { self.opened_at };
        let too_long = (self.inside | self.must_stop != 0) & (at + 64 - self.opened_at > limits::QUOTED_BYTES);
        *self = Quotes {
            inside: ((quoted as i64) >> 63) as u64,
            may_open: may_open >> 63,
            must_stop: closing >> 63,
            opened_at,
        };
        (misplaced == 0 && !too_long).then_some(quoted)
    }
}
