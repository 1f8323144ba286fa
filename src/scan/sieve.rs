//! Quick proofs that a value is sound, a column at a time. A sieve never finds a fault: it passes on
//! the rows that it cannot vouch for, and [`Row::flaw`](crate::record::Row::flaw) judges those.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use crate::layout::{Cell, Field, FieldKind, RecordType};
use crate::record::{Locator, Reader, Rows};
use crate::value::{NumberFormat, Sign, Stencil, Storage};

const LANES: usize = 32;

pub(super) struct Sieve {
    pub cell: Cell,
    /// `None` if it vouches for nothing.
    test: Option<Test>,
}

enum Test {
    /// Text that only has to be there.
    Filled,
    Number(Box<Digits>),
    Packed,
    /// Any bytes of the right length are a number.
    Binary,
    /// A date, or text under a simple pattern.
    Template(Box<Template>),
}

struct Digits {
    /// Which bytes may stand at the sign's place, and whether that is first.
    signs: [bool; 256],
    sign_first: bool,
    /// The zero digit if there is no decimal mark, as that allows nothing more.
    point: u8,
    /// Up to this length no scale can overflow.
    longest: usize,
    may_be_blank: bool,
}

struct Template {
    /// Each byte may be from `least` to `least + range`.
    least: [u8; LANES],
    range: [u8; LANES],
    length: usize,
    /// The places of the month, day and hour.
    month_day: Option<(usize, usize)>,
    hour: Option<usize>,
}

impl Sieve {
    /// One for each fixed cell that can be wrong.
    pub fn for_record(record: &RecordType, reader: &Reader) -> Vec<Sieve> {
        let cells = record.shape.fixed.cells.iter().filter(|cell| record.fields[cell.field].can_fail());
        cells.map(|cell| Sieve { cell: *cell, test: Test::new(&record.fields[cell.field], cell, reader) }).collect()
    }

    /// Those of `candidates` that it cannot vouch for.
    pub fn sift<'a>(&self, rows: &Rows, candidates: &'a [u32]) -> Cow<'a, [u32]> {
        let dialect = rows.reader().dialect();
        let column = Column {
            locator: rows.locator(),
            cell: self.cell,
            quote: if let [quote] = dialect.quote[..] { Some(quote) } else { None },
            is_fixed: !dialect.is_delimited(),
        };
        let (zero, space) = (dialect.zero, dialect.space);
        let (Some(test), false) = (&self.test, rows.is_wrapped() || dialect.quote.len() > 1) else {
            return candidates.into();
        };
        let mut found = Vec::new();
        let suspects = &mut found;
        dispatch!(Level::new(), simd => match test {
            Test::Binary => column.sift(candidates, suspects, #[inline(always)] |_, length| length == self.cell.width as usize),
            Test::Filled => column.sift(candidates, suspects, #[inline(always)] |bytes, length| length > 0 && bytes[0] != space && bytes[0] != 0),
            Test::Packed => column.sift(candidates, suspects, #[inline(always)] |bytes, length| length == self.cell.width as usize && is_packed(simd, bytes, length)),
            Test::Template(template) => column.sift(candidates, suspects, #[inline(always)] |bytes, length| template.fits(simd, bytes, length)),
            Test::Number(digits) => column.sift(candidates, suspects, #[inline(always)] |bytes, length| {
                let is_cut = column.is_fixed && length != self.cell.width as usize;
                !is_cut && digits.fit(simd, bytes, length, zero, space)
            }),
        });
        found.into()
    }
}

impl Test {
    fn new(field: &Field, cell: &Cell, reader: &Reader) -> Option<Test> {
        // One byte for each character, as the file spells it.
        let spell = |byte: u8| reader.spell(char::from(byte).encode_utf8(&mut [0; 4]))?.first().copied();
        if field.scale.is_some() || field.required && !field.nulls.is_empty() {
            return None;
        }
        if field.is_constrained() {
            let has_others = field.allowed.is_some() || field.min.is_some() || field.max.is_some();
            let pattern = field.pattern.as_ref().filter(|_| matches!(field.kind, FieldKind::Text) && !has_others)?;
            return Some(Test::Template(Box::new(Template::new(&super::stencil::of_pattern(pattern)?, spell)?)));
        }
        Some(match &field.kind {
            FieldKind::Text => Test::Filled,
            FieldKind::Moment(_, formats) => {
                Test::Template(Box::new(Template::new(formats.first()?.stencil()?, spell)?))
            }
            FieldKind::Number(format) => match format.storage {
                Storage::Display => Test::Number(Box::new(Digits::new(format, field, spell)?)),
                _ if reader.unit_bytes() > 1 || format.scale < 0 => return None,
                Storage::Packed if cell.width <= 19 => Test::Packed,
                Storage::Binary | Storage::Unsigned if cell.width <= 15 => Test::Binary,
                _ => return None,
            },
        })
    }
}

struct Column<'a> {
    locator: Locator<'a>,
    cell: Cell,
    quote: Option<u8>,
    is_fixed: bool,
}

impl Column<'_> {
    /// `passes` gets the bytes from the value's start, whatever follows it, and its length.
    #[inline(always)]
    fn sift(&self, candidates: &[u32], suspects: &mut Vec<u32>, passes: impl Fn(&[u8; LANES], usize) -> bool) {
        let (text, quote) = (self.locator.text, self.quote);
        let window = |at: usize| text.get(at..at + LANES).and_then(<[u8]>::first_chunk::<LANES>);
        self.locator.each(
            candidates,
            self.cell.start,
            self.cell.width,
            #[inline(always)]
            |place, Range { start, end }| {
                let is_sound = match window(start) {
                    Some(bytes) if Some(bytes[0]) != quote => passes(bytes, end - start),
                    Some(_) if end - start >= 2 && Some(text[end - 1]) == quote => match window(start + 1) {
                        Some(bytes) => passes(bytes, end - start - 2),
                        None => false,
                    },
                    _ => false,
                };
                if !is_sound {
                    suspects.push(candidates[place]);
                }
            },
        );
    }
}

/// A bit for each of the first `length` lanes.
#[inline(always)]
fn lanes(length: usize) -> u64 {
    (1 << length) - 1
}

impl Digits {
    fn new(format: &NumberFormat, field: &Field, spell: impl Fn(u8) -> Option<u8>) -> Option<Digits> {
        let sign_first = matches!(format.sign, Sign::Leading | Sign::LeadingOverpunch);
        let mut signs = [false; 256];
        for sign in (b'!'..=b'~').filter(|byte| Some(*byte) != format.point) {
            let example = if sign_first { [sign, b'1'] } else { [b'1', sign] };
            signs[usize::from(spell(sign)?)] = format.read_text(&example).is_some();
        }
        let longest = LANES.min(38usize.saturating_sub(format.scale.unsigned_abs() as usize));
        Some(Digits {
            signs,
            sign_first,
            point: spell(format.point.unwrap_or(b'0'))?,
            longest,
            may_be_blank: !field.required,
        })
    }

    #[inline(always)]
    fn fit<S: Simd>(&self, simd: S, bytes: &[u8; LANES], length: usize, zero: u8, space: u8) -> bool {
        if length > self.longest {
            return false;
        }
        let (vector, all) = (u8x32::load_array_ref(simd, bytes), lanes(length));
        let digits = (vector - zero).simd_le(9).to_bitmask() & all;
        if digits == all {
            return length > 0 || self.may_be_blank;
        }
        let body = all & !vector.simd_eq(space).to_bitmask();
        if body == 0 {
            return self.may_be_blank;
        }
        let sign_at = if self.sign_first { body.trailing_zeros() } else { body.ilog2() };
        let sign = u64::from(self.signs[usize::from(bytes[sign_at as usize % LANES])]) << sign_at;
        let point = vector.simd_eq(self.point).to_bitmask() & all & !digits;
        let has_gap = (body + (body & body.wrapping_neg())) & body != 0;
        (body == digits | sign | point) & (digits != 0) & (point & point.wrapping_sub(1) == 0) & !has_gap
    }
}

#[inline(always)]
fn is_packed<S: Simd>(simd: S, bytes: &[u8; LANES], length: usize) -> bool {
    let (vector, all) = (u8x32::load_array_ref(simd, bytes), lanes(length));
    vector.simd_le(0x9F).to_bitmask() & all == all && (vector & 15).simd_le(9).to_bitmask() & all == all >> 1
}

impl Template {
    fn new(stencil: &Stencil, spell: impl Fn(u8) -> Option<u8>) -> Option<Template> {
        let month_day = stencil.month.zip(stencil.day);
        let is_padded = [stencil.bytes.first(), stencil.bytes.last()].contains(&Some(&(b' ', b' ')));
        if stencil.bytes.len() > LANES || is_padded || month_day.is_none() && stencil.month.or(stencil.day).is_some() {
            return None;
        }
        let mut template = Template {
            least: [0; LANES],
            range: [u8::MAX; LANES],
            length: stencil.bytes.len(),
            month_day,
            hour: stencil.hour,
        };
        for (place, (least, most)) in stencil.bytes.iter().enumerate() {
            (template.least[place], template.range[place]) = (spell(*least)?, most - least);
        }
        Some(template)
    }

    #[inline(always)]
    fn fits<S: Simd>(&self, simd: S, bytes: &[u8; LANES], length: usize) -> bool {
        // By the month's two digits read as hexadecimal. The 29th of February takes the slow way.
        const DAYS: [u8; 32] = [
            0, 0x31, 0x28, 0x31, 0x30, 0x31, 0x30, 0x31, 0x31, 0x30, 0, 0, 0, 0, 0, 0, 0x31, 0x30, 0x31, 0, 0, 0, 0, 0,
            0, 0, 0, 0, 0, 0, 0, 0,
        ];
        let pair = |at: usize| bytes[at % LANES] << 4 | bytes[(at + 1) % LANES] & 15;
        let above_least = u8x32::load_array_ref(simd, bytes) - u8x32::load_array_ref(simd, &self.least);
        let in_range = above_least.simd_le(u8x32::load_array_ref(simd, &self.range)).all_true();
        let is_day =
            self.month_day.is_none_or(|(month, day)| pair(day).wrapping_sub(1) < DAYS[usize::from(pair(month)) % 32]);
        (length == self.length) & in_range & is_day & self.hour.is_none_or(|hour| pair(hour) < 0x24)
    }
}
