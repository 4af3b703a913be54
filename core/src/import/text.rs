//! Text as editors and spreadsheets save it.

use super::{ImportError, file};
use encoding_rs::WINDOWS_1252;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

/// Reads a text file of at most `most_bytes`; see [`decode`].
pub fn read(path: &Path, most_bytes: u64) -> Result<String, ImportError> {
    decode(file::read(path, most_bytes)?).map_err(|error| error.in_file(path))
}

/// Decodes UTF-8, UTF-16 or UTF-32 in either byte order, with or without a byte order mark, or else Windows-1252.
///
/// Lines end in `\n` afterwards, and keep their numbers. Binary data is an error.
pub fn decode(bytes: impl Into<Vec<u8>>) -> Result<String, ImportError> {
    let bytes = bytes.into();
    let mut text = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => utf32(&bytes, u32::from_le_bytes)?,
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => utf32(&bytes, u32::from_be_bytes)?,
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            let unmarked = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            WINDOWS_1252.decode_without_bom_handling(unmarked).0.into_owned()
        }),
    };
    // Files gain a second mark when a tool adds its own, and DOS tools end them with a mark of another kind.
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    text.truncate(text.trim_end_matches(['\u{1a}', '\0']).len());
    if text.contains('\0') {
        return Err(not_text());
    }
    Ok(if text.contains('\r') { with_plain_line_ends(&text) } else { text })
}

fn with_plain_line_ends(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        // `\r\r\n` is what writing `\r\n` in text mode gives on Windows.
        let body = line.strip_suffix('\n').map_or(line, |body| body.trim_end_matches('\r'));
        for (index, part) in body.split('\r').enumerate() {
            plain.push_str(if index == 0 { "" } else { "\n" });
            plain.push_str(part);
        }
        plain.push_str(if line.ends_with('\n') { "\n" } else { "" });
    }
    plain
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, ImportError> {
    let (units, []) = bytes.as_chunks() else { return Err(not_text()) };
    char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<_, _>>().map_err(|_| not_text())
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, ImportError> {
    let (units, []) = bytes.as_chunks() else { return Err(not_text()) };
    units.iter().copied().map(unit).map(char::from_u32).collect::<Option<_>>().ok_or_else(not_text)
}

fn not_text() -> ImportError {
    ImportError::new("is not a text file, or is cut short; save it as plain text in UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "name = \"Nürburg – Süd\"\n\nlaps = 2\n";

    #[test]
    fn every_encoding_gives_the_same_text() {
        for text in [CLEAN.into(), std::format!("\u{feff}{CLEAN}")] {
            let spellings: [Vec<u8>; 5] = [
                text.bytes().collect(),
                text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
                text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
            ];
            for bytes in spellings {
                assert_eq!(decode(bytes).unwrap(), CLEAN);
            }
        }
        assert_eq!(decode(b"name = \"N\xfcrburg \x96 S\xfcd\"\n\nlaps = 2\n\x1a").unwrap(), CLEAN);
    }

    #[test]
    fn windows_1252_is_latin_1_but_for_one_block() {
        let block = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
        let expected: String = block.chars().chain('\u{a0}'..='\u{ff}').collect();
        assert_eq!(decode(Vec::from_iter(0x80..=0xff)).unwrap(), expected);
        // A tool may put the mark of UTF-8 before text that is not.
        assert_eq!(decode(b"\xef\xbb\xbfS\xfcd").unwrap(), "Süd");
    }

    #[test]
    fn every_line_end_gives_the_same_lines() {
        for end in ["\r\n", "\r", "\r\r\n"] {
            assert_eq!(decode(CLEAN.replace('\n', end)).unwrap(), CLEAN);
        }
    }

    #[test]
    fn binary_data_is_refused() {
        assert!(decode(b"PK\x03\x04\x14\0\0\0\x08").is_err());
        assert!(decode(b"\xff\xfea\0b").is_err());
    }
}
