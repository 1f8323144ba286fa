//! Character encodings: bytes to text and back.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::ebcdic;

/// How much of a file chardetng reads, from the first byte that is not ASCII.
const DETECTION_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Charset {
    Standard(&'static Encoding),
    /// A DOS or EBCDIC page: the character for each byte.
    Page(&'static str, Box<[char; 256]>),
}

impl Charset {
    pub const UTF_8: Charset = Charset::Standard(UTF_8);

    pub fn for_label(label: &str) -> Option<Charset> {
        let page = |name, table: [char; 256]| Some(Charset::Page(name, Box::new(table)));
        let dos = |page: &dyn yore::CodePage| {
            std::array::from_fn(|byte| page.decode_lossy(&[byte as u8]).chars().next().unwrap_or_default())
        };
        match label.to_ascii_lowercase().as_str() {
            "cp437" => page("cp437", dos(&yore::code_pages::CP437)),
            "cp850" => page("cp850", dos(&yore::code_pages::CP850)),
            label => match ebcdic::page(label) {
                Some((name, table)) => page(name, table),
                // ISO-2022-JP shifts state, so a field cannot be read without the bytes before it.
                None => Encoding::for_label_no_replacement(label.as_bytes())
                    .filter(|found| *found != encoding_rs::ISO_2022_JP)
                    .map(Charset::Standard),
            },
        }
    }

    /// The usual labels, for suggestions.
    pub fn labels() -> impl Iterator<Item = &'static str> {
        ["utf-8", "utf-16le", "utf-16be", "windows-1252", "latin1", "shift_jis", "cp437", "cp850"]
            .into_iter()
            .chain(ebcdic::names())
    }

    pub fn for_bom(bytes: &[u8]) -> Option<Charset> {
        Encoding::for_bom(bytes).map(|(encoding, _)| Charset::Standard(encoding))
    }

    /// chardetng's guess.
    pub fn guess(bytes: &[u8]) -> Charset {
        let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
        let end = bytes.len().min(start + DETECTION_BYTES);
        let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
        detector.feed(&bytes[start..end], end == bytes.len());
        Charset::Standard(detector.guess(None, chardetng::Utf8Detection::Allow))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Charset::Standard(encoding) => encoding.name(),
            Charset::Page(name, _) => name,
        }
    }

    pub fn is_ebcdic(&self) -> bool {
        matches!(self, Charset::Page(_, table) if table[0x40] == ' ')
    }

    pub fn is_utf16(&self) -> bool {
        matches!(self, Charset::Standard(encoding) if [UTF_16LE, UTF_16BE].contains(encoding))
    }

    pub fn is_single_byte(&self) -> bool {
        match self {
            Charset::Standard(encoding) => encoding.is_single_byte(),
            Charset::Page(..) => true,
        }
    }

    /// The text, or `None` if the bytes are not valid in this encoding.
    #[inline]
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
        match self {
            Charset::Standard(encoding) => encoding.decode_without_bom_handling_and_without_replacement(bytes),
            Charset::Page(..) => Some(self.decode_lossy(bytes)),
        }
    }

    /// The text, with U+FFFD for invalid bytes.
    pub fn decode_lossy<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        match self {
            Charset::Standard(encoding) => encoding.decode_without_bom_handling(bytes).0,
            Charset::Page(_, table) => bytes.iter().map(|byte| table[usize::from(*byte)]).collect(),
        }
    }

    /// The first character and its size in bytes; `None` for an invalid one, which takes one code unit.
    pub fn first_char(&self, bytes: &[u8]) -> (Option<char>, usize) {
        let unit = if self.is_utf16() { 2 } else { 1 };
        let found = (unit..=bytes.len().min(4))
            .step_by(unit)
            .find_map(|size| Some((self.decode(&bytes[..size])?.chars().next(), size)));
        found.unwrap_or((None, unit.min(bytes.len())))
    }

    /// The bytes, or `None` if this encoding lacks one of the characters.
    pub fn encode<'a>(&self, text: &'a str) -> Option<Cow<'a, [u8]>> {
        match self {
            Charset::Standard(encoding) if *encoding == UTF_16LE => {
                Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
            }
            Charset::Standard(encoding) if *encoding == UTF_16BE => {
                Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
            }
            Charset::Standard(encoding) => {
                let (bytes, _, lacking) = encoding.encode(text);
                (!lacking).then_some(bytes)
            }
            Charset::Page(_, table) => text
                .chars()
                .map(|wanted| table.iter().position(|known| *known == wanted).map(|byte| byte as u8))
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_maps_each_byte_to_its_own_character() {
        let bytes: Vec<u8> = (0..=255).collect();
        for label in ebcdic::names().chain(["cp437", "cp850"]) {
            let charset = Charset::for_label(label).unwrap();
            assert_eq!(charset.encode(&charset.decode_lossy(&bytes)).unwrap(), bytes, "{label}");
        }
    }

    #[test]
    fn pages_differ_where_they_should() {
        let read = |label, bytes: &[u8]| Charset::for_label(label).unwrap().decode_lossy(bytes).into_owned();
        assert_eq!(
            [read("cp037", b"\xC1\xF1\x5B"), read("cp285", b"\x5B"), read("CP1140", b"\x9F"), read("cp850", b"\xA5")],
            ["A1$", "£", "€", "Ñ"]
        );
    }

    #[test]
    fn the_guess_looks_past_an_ascii_start() {
        let mut bytes = vec![b'a'; 3 * DETECTION_BYTES];
        bytes.extend(b" M\xFCller Montr\xE9al");
        assert_eq!(Charset::guess(&bytes).name(), "windows-1252");
    }
}
