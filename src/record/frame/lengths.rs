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
        // A set top bit marks the extended form, which uses all four bytes.
        let size = text[at..]
            .first_chunk()
            .map(|word| u32::from_be_bytes(*word))
            .map(|word| if word >> 31 == 1 { word << 1 >> 1 } else { word >> 16 });
        let Some(size) = size.map(|size| size as usize).filter(|size| *size >= 2 * WORD && at + WORD < text.len())
        else {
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

fn record(cuts: &mut Cuts, text: &[u8], rdw: Rdw) {
    let start = cuts.next() + WORD;
    let stated = match (rdw.endian, text.get(start - WORD..start)) {
        (Endian::Big, Some([high, low, ..])) | (Endian::Little, Some([.., low, high])) => {
            usize::from(u16::from_be_bytes([*high, *low]))
        }
        _ => return lost(cuts, text),
    };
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
