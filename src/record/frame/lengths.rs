//! Framing by record descriptor words.

use super::Cuts;
use crate::layout::spec::{Endian, Rdw};
use crate::record::Fault;

const WORD: usize = 4;
/// The bytes shown as one row after a descriptor word that cannot be right.
const LOST_BYTES: usize = 32 << 10;

/// With blocks, it takes the whole of each block that starts before `limit`.
pub fn descriptors(cuts: &mut Cuts, text: &[u8], limit: usize, rdw: Rdw) {
    while cuts.next() < limit {
        let at = cuts.next();
        if !rdw.blocked {
            record(cuts, text, rdw);
            continue;
        }
        let size = text[at..].first_chunk().map(|word| match (rdw.endian, u32::from_be_bytes(*word)) {
            // A set top bit marks the extended form, which uses all four bytes.
            (Endian::Big, extended @ 0x8000_0000..) => (extended << 1 >> 1) as usize,
            _ => stated(word, rdw.endian),
        });
        let size = size.map(|size| size + if rdw.includes_header { 0 } else { WORD });
        let Some(size) = size.filter(|size| *size >= 2 * WORD && at + WORD < text.len()) else {
            lost(cuts, text);
            continue;
        };
        let (rows, block) = (cuts.len(), &text[..text.len().min(at + size)]);
        cuts.bounds[rows] += WORD as u32;
        while cuts.next() < block.len() {
            record(cuts, block, rdw);
        }
    }
}

fn stated([a, b, c, d]: &[u8; WORD], endian: Endian) -> usize {
    u16::from_be_bytes(if endian == Endian::Big { [*a, *b] } else { [*d, *c] }).into()
}

impl Rdw {
    /// The word that starts a block of just this record.
    pub fn block_word(self, record: &[u8]) -> [u8; WORD] {
        let [high, low] = ((record.len() + if self.includes_header { WORD } else { 0 }) as u16).to_be_bytes();
        if self.endian == Endian::Big { [high, low, 0, 0] } else { [0, 0, low, high] }
    }
}

fn record(cuts: &mut Cuts, text: &[u8], rdw: Rdw) {
    let start = cuts.next() + WORD;
    let Some(word) = text[start - WORD..].first_chunk() else { return lost(cuts, text) };
    let stated = stated(word, rdw.endian);
    let Some(length) = stated.checked_sub(if rdw.includes_header { WORD } else { 0 }).filter(|_| stated > 0) else {
        return lost(cuts, text);
    };
    let end = text.len().min(start + length);
    if end < start + length {
        cuts.blame(Fault::Length { expected: length as u32, found: (end - start) as u32 });
    }
    cuts.push(start..end, end);
}

fn lost(cuts: &mut Cuts, text: &[u8]) {
    let (start, end) = (cuts.next(), text.len().min(cuts.next() + LOST_BYTES));
    cuts.blame(Fault::Descriptor);
    cuts.push(start..end, end);
}
