//! Framing 64 bytes at a time: marks become bit masks, and masks become indices.
//!
//! It handles marks of one byte and quotes that stand only around whole fields. At anything else it stops,
//! and the plain path goes on from the last row that it finished.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::{Cuts, Indices, PREFETCH_BYTES, past_line_ends};
use crate::limits;
use crate::platform::prefetch;
use crate::record::{Cut, Dialect, Ending};

/// How many blocks of 64 bytes are turned into masks at a time.
const STRIDE: usize = 32;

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
    let Cuts { bounds, ranks, delimiters, breaks, .. } = cuts;
    let (lf, cr) = terminator.map_or((dialect.lf, dialect.cr), |terminator| (terminator, terminator));
    let (mut at, mut is_ascii, mut saw_cr) = (from, true, false);
    let mut quotes = Quotes { inside: 0, may_open: 1, must_stop: 0, misplaced: 0 };
    let ([mut end_masks, mut stop_masks, mut break_masks], mut has_quotes) = ([[0u64; STRIDE]; 3], false);
    let mut blocks = text[from..].as_chunks::<64>().0;
    while !blocks.is_empty() && bounds.last().is_none_or(|next| (*next as usize) < limit) {
        // Masks first and indices after, so that each loop is small enough to keep to registers.
        let (first, mut count) = (at, 0);
        let wanted = (limit.saturating_sub(at) / 64 + 2).min(blocks.len());
        for ((block, end_mask), stop_mask) in blocks[..wanted].iter().zip(&mut end_masks).zip(&mut stop_masks) {
            prefetch(text, at + PREFETCH_BYTES);
            let block = u8x64::load_array_ref(simd, block);
            let (lfs, crs) = (block.simd_eq(lf), block.simd_eq(cr));
            let line_marks = (lfs | crs).to_bitmask();
            let mut ends = line_marks;
            if terminator.is_none() && crs.any_true() {
                // The CR of a CRLF is not an end of its own.
                let before_lf = lfs.to_bitmask() >> 1 | u64::from(text.get(at + 64) == Some(&lf)) << 63;
                (ends, saw_cr) = (ends & !(crs.to_bitmask() & before_lf), true);
            }
            let (low, high) = simd.split_u8x64(block);
            is_ascii &= (low | high).simd_lt(0x80).all_true();
            if DELIMITED {
                *stop_mask = block.simd_eq(delimiter).to_bitmask();
                let marks = block.simd_eq(quote.unwrap_or(lf)).to_bitmask() & !line_marks;
                // Once a quote has been met, it is quicker to cover every block than to guess which have one.
                has_quotes |= marks != 0;
                if has_quotes {
                    let quoted = quotes.cover(marks, *stop_mask | line_marks);
                    (break_masks[count % STRIDE], ends, *stop_mask) =
                        (ends & quoted, ends & !quoted, *stop_mask & !quoted);
                } else {
                    quotes.may_open = (*stop_mask | line_marks) >> 63;
                }
            }
            (*end_mask, at, count) = (ends, at + 64, count + 1);
        }
        let last_stop = bounds.last().max(delimiters.last()).map_or(0, |index| *index as usize);
        if quotes.misplaced != 0 || has_quotes && at - last_stop > limits::QUOTED_BYTES {
            break;
        }
        blocks = &blocks[count..];
        let (end_masks, stop_masks) = (&end_masks[..count], &stop_masks[..count]);
        let index = move |block: usize, mask: u64| (first + 64 * block) as u32 + mask.trailing_zeros();
        if !DELIMITED {
            flatten(
                [bounds],
                end_masks,
                #[inline(always)]
                move |block, mask| [index(block, mask) + 1],
            );
            continue;
        }
        let (mut before, mut rank_bases) = (delimiters.len as u32, [(0, 0); STRIDE]);
        for (base, stops) in rank_bases.iter_mut().zip(stop_masks) {
            (*base, before) = ((before, *stops), before + stops.count_ones());
        }
        flatten(
            [bounds, ranks],
            end_masks,
            #[inline(always)]
            |block, mask| {
                let (before, stops) = rank_bases[block % STRIDE];
                [index(block, mask) + 1, before + (stops & (mask ^ mask.wrapping_sub(1))).count_ones()]
            },
        );
        flatten(
            [delimiters],
            stop_masks,
            #[inline(always)]
            move |block, mask| [index(block, mask)],
        );
        if has_quotes {
            flatten(
                [breaks],
                &break_masks[..count],
                #[inline(always)]
                move |block, mask| [index(block, mask)],
            );
        }
    }
    if from == 0 && is_ascii {
        cuts.ascii_until = at;
    }
    saw_cr
}

/// Appends to each list its `item` of a mask's place and the mask, for each of its set bits, with the lower ones cleared.
#[inline(always)]
fn flatten<const N: usize>(mut outs: [&mut Indices; N], masks: &[u64], item: impl Fn(usize, u64) -> [u32; N]) {
    let (count, most) =
        masks.iter().map(|mask| mask.count_ones()).fold((0, 0), |(count, most), bits| (count + bits, bits.max(most)));
    let size = count as usize + 16;
    let room = outs.each_mut().map(|out| &mut out.room(size)[..size]);
    // A mispredicted branch costs more than a few spare writes, so each mask gets as many as the fullest
    // needs, unless that is far from the usual.
    match most.min(2 * count / STRIDE as u32 + 1) {
        ..=1 => flatten_by::<1, N>(room, masks, item),
        2 => flatten_by::<2, N>(room, masks, item),
        3 => flatten_by::<3, N>(room, masks, item),
        4..=6 => flatten_by::<6, N>(room, masks, item),
        7..=8 => flatten_by::<8, N>(room, masks, item),
        _ => flatten_by::<12, N>(room, masks, item),
    }
    outs.into_iter().for_each(|out| out.keep(count));
}

#[inline(always)]
fn flatten_by<const STEP: usize, const N: usize>(
    mut rooms: [&mut [u32]; N],
    masks: &[u64],
    item: impl Fn(usize, u64) -> [u32; N],
) {
    let mut filled = 0;
    for (block, mut mask) in masks.iter().copied().enumerate() {
        let (mut at, count) = (filled, mask.count_ones());
        loop {
            let mut slots = rooms.each_mut().map(|room| &mut room[at..at + STEP]);
            for step in 0..STEP {
                slots.iter_mut().zip(item(block, mask)).for_each(|(slots, item)| slots[step] = item);
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                break;
            }
            at += STEP;
        }
        filled += count as usize;
    }
}

/// What one block passes to the next.
struct Quotes {
    /// All ones inside a quoted field.
    inside: u64,
    /// 1 if the next byte may open a quote.
    may_open: u64,
    /// 1 if the next byte follows a closing quote.
    must_stop: u64,
    /// Not 0 once a quote has stood in the middle of a field.
    misplaced: u64,
}

impl Quotes {
    /// The bytes inside quotes.
    #[inline(always)]
    fn cover(&mut self, quotes: u64, stops: u64) -> u64 {
        let quoted = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |parity, shift| parity ^ parity << shift) ^ self.inside;
        let (opening, closing) = (quotes & quoted, quotes & !quoted);
        let may_open = stops | closing;
        self.misplaced |=
            opening & !(may_open << 1 | self.may_open) | (closing << 1 | self.must_stop) & !(stops | quotes);
        (self.inside, self.may_open, self.must_stop) = (((quoted as i64) >> 63) as u64, may_open >> 63, closing >> 63);
        quoted
    }
}
