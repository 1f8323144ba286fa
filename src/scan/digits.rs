//! Reads a column of plain digits: first a word from each row, and then many words at once.

use fearless_simd::{Level, dispatch, prelude::*, u8x32, u16x16, u32x8, u64x4};

use super::column::UNSURE;
use crate::record::{Span, word_at};

/// How many rows are worked on together.
const BLOCK: usize = 64;
const WORD: u32 = 8;

/// The number in each span; [`UNSURE`] unless it is from `least` to 16 digits and nothing else.
pub(super) fn read(text: &[u8], spans: &[Span], least: u32, zero: u8) -> Vec<i64> {
    let mut values = vec![0; spans.len()];
    dispatch!(Level::new(), simd => {
        for (spans, values) in spans.chunks(BLOCK).zip(values.chunks_mut(BLOCK)) {
            read_block(simd, text, spans, least.max(1), zero, values);
        }
    });
    values
}

#[inline(always)]
fn read_block(simd: impl Simd, text: &[u8], spans: &[Span], least: u32, zero: u8, values: &mut [i64]) {
    let (mut high, mut low, mut is_long) = ([0; BLOCK], [0; BLOCK], false);
    for (low, (start, length)) in low.iter_mut().zip(spans) {
        *low = word_at(text, (start + length.saturating_sub(WORD)) as usize);
        is_long |= *length > WORD;
    }
    to_numbers(simd, &mut low, spans, zero, |length| length.min(WORD));
    if is_long {
        for (high, (start, _)) in high.iter_mut().zip(spans) {
            *high = word_at(text, *start as usize);
        }
        to_numbers(simd, &mut high, spans, zero, |length| length.saturating_sub(WORD));
    }
    for (((value, high), low), (_, length)) in values.iter_mut().zip(high).zip(low).zip(spans) {
        let is_sure = ((high | low) >> 32 == 0) & (least..=2 * WORD).contains(length);
        *value = if is_sure { (u64::from(high as u32) * 100_000_000 + u64::from(low as u32)) as i64 } else { UNSURE };
    }
}

/// Turns the first `digits` bytes of each word into their number, or into one of over 32 bits unless all are digits.
#[inline(always)]
fn to_numbers<S: Simd>(simd: S, words: &mut [u64; BLOCK], spans: &[Span], zero: u8, digits: impl Fn(u32) -> u32) {
    for (word, (_, length)) in words.iter_mut().zip(spans) {
        let unused = WORD.wrapping_sub(digits(*length)).wrapping_mul(8);
        *word = (*word ^ u64::from_le_bytes([zero; 8])).unbounded_shl(unused);
    }
    for words in words.as_chunks_mut::<4>().0 {
        let ones: u8x32<S> = u64x4::load_array_ref(simd, words).bitcast();
        let excess: u64x4<S> = ones.saturating_sub(9).bitcast();
        // Each step joins neighbours, of which the first is the more significant.
        let twos: u16x16<S> = (ones.bitcast::<u16x16<S>>() * (10 << 8 | 1)) >> 8;
        let fours: u64x4<S> = ((twos.bitcast::<u32x8<S>>() * (100 << 16 | 1)) >> 16).bitcast();
        let eights: u64x4<S> = (fours.bitcast::<u32x8<S>>() * 10_000).bitcast::<u64x4<S>>() & u64::from(u32::MAX);
        *words = ((eights + (fours >> 32)) | (excess << 32) | (excess & !u64::from(u32::MAX))).into();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn digits_read_as_they_parse(cells in prop::collection::vec("[0-9]{0,18}|[0-9/:. ]{0,12}", 0..150), least in 0..4u32) {
            let (mut text, mut spans) = (String::new(), Vec::new());
            for cell in &cells {
                spans.push((text.len() as u32, cell.len() as u32));
                text += cell;
            }
            let parse = |cell: &String| cell.parse().ok().filter(|_| (least as usize..=16).contains(&cell.len()));
            let expected = Vec::from_iter(cells.iter().map(|cell| parse(cell).unwrap_or(UNSURE)));
            prop_assert_eq!(read(text.as_bytes(), &spans, least, b'0'), expected);
        }
    }
}
