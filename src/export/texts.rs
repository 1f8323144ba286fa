//! One column's values as text, end to end.

use std::ops::Range;

use crate::value::Value;

/// Text up to this long is copied as one block, which is quicker than copying its exact length.
pub const BLOCK: usize = 32;

/// Null is empty.
#[derive(Default)]
pub struct Texts {
    bytes: Vec<u8>,
    /// Where each ends.
    ends: Vec<usize>,
}

impl Texts {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where each lies in the bytes.
    #[inline(always)]
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends.iter().scan(0, |start, end| Some(std::mem::replace(start, *end)..*end))
    }

    /// Adds what `write` appends.
    #[inline(always)]
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        self.ends.push(self.bytes.len());
    }

    #[inline(always)]
    pub fn push_value(&mut self, value: &Value) {
        self.push(|bytes| value.write(bytes));
    }

    #[inline(always)]
    fn push_start<const N: usize>(&mut self, block: &[u8; N], length: usize) {
        let end = self.bytes.len() + length;
        self.bytes.extend_from_slice(block);
        self.bytes.truncate(end);
        self.ends.push(end);
    }

    #[inline(always)]
    pub fn push_part(&mut self, text: &[u8], part: Range<usize>) {
        match text[part.start..].first_chunk::<BLOCK>().filter(|_| part.len() <= BLOCK) {
            Some(block) => self.push_start(block, part.len()),
            None => self.push(|bytes| bytes.extend_from_slice(&text[part])),
        }
    }

    #[inline(always)]
    pub fn push_count(&mut self, count: Option<u64>) {
        match count {
            Some(count @ 1..100_000_000) => {
                let digits = eight_digits(count);
                let zeros = digits.trailing_zeros() / 8;
                let text = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros);
                self.push_start(&text.to_le_bytes(), 8 - zeros as usize);
            }
            count => self.push_value(&count.map_or(Value::Null, |count| (count as i64).into())),
        }
    }
}

/// A digit in each byte, the first one lowest. Each step halves every group of digits at once.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x7F_0000_007F;
    let twos = hundreds | ((fours - hundreds * 100) << 16);
    let tens = ((twos * 103) >> 10) & 0xF_000F_000F_000F;
    tens | ((twos - tens * 10) << 8)
}

/// Writes columns of one length as rows: `separator` between the cells, and `ending` after the last.
pub fn interleave(columns: &mut [Texts], separator: u8, ending: &[u8], out: &mut Vec<u8>) {
    let (Some(rows), [first, ..], [.., last]) = (columns.first().map(|column| column.ends.len()), ending, ending)
    else {
        return;
    };
    let (start, texts) = (out.len(), columns.iter().map(|column| column.bytes.len()).sum::<usize>());
    let size = texts + rows * (columns.len() - 1 + ending.len());
    // Room for a block to run past the end of each.
    out.resize(start + size + BLOCK, 0);
    columns.iter_mut().for_each(|column| column.bytes.extend([0; BLOCK]));
    let mut rests = Vec::from_iter(columns.iter().map(|column| (&column.bytes[..], &column.ends[..], 0)));
    let (room, marks) = (&mut out[start..], (separator, *first, *last, ending.len()));
    // With few columns, the loop over them is unrolled and their places stay in registers.
    match rests[..] {
        [a, b] => weave(&mut [a, b], rows, marks, room),
        [a, b, c] => weave(&mut [a, b, c], rows, marks, room),
        [a, b, c, d] => weave(&mut [a, b, c, d], rows, marks, room),
        _ => weave(&mut rests, rows, marks, room),
    }
    out.truncate(start + size);
}

/// Each column is its bytes, where its texts end, and where the next one starts.
#[inline(always)]
fn weave(
    columns: &mut [(&[u8], &[usize], usize)],
    rows: usize,
    (separator, first, last, ending): (u8, u8, u8, usize),
    room: &mut [u8],
) {
    let mut at = 0;
    for row in 0..rows {
        for (bytes, ends, from) in &mut *columns {
            let length = ends[row] - *from;
            if length < BLOCK {
                let block = &mut room[at..at + BLOCK];
                block.copy_from_slice(&bytes[*from..*from + BLOCK]);
                block[length] = separator;
            } else {
                room[at..at + length].copy_from_slice(&bytes[*from..*from + length]);
                room[at + length] = separator;
            }
            (at, *from) = (at + length + 1, *from + length);
        }
        // A line end is one byte or two.
        room[at - 1] = first;
        at += ending - 1;
        room[at - 1] = last;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_of_every_length_are_spelt_and_interleaved() {
        let counts = (0..20_000).chain((0..20_000).map(|step| step * 9_973)).chain([99_999_999, 100_000_000]);
        let (mut columns, mut out) = ([Texts::default(), Texts::default()], Vec::new());
        for count in counts.clone() {
            columns[0].push_count(Some(count));
            columns[1].push_part(&[b'x'; 40], 0..count as usize % 41);
        }
        interleave(&mut columns, b',', b"\r\n", &mut out);
        let expected = counts.map(|count| format!("{count},{}\r\n", "x".repeat(count as usize % 41)));
        assert!(out == String::from_iter(expected).as_bytes());
    }
}
