//! Text that is nearly TOML, as word processors and other locales write it.
//!
//! Only text that has failed to parse comes here, so the meaning of valid TOML never changes.

use crate::import::ImportError;
use crate::import::error::excerpt;
use std::format;
use std::string::String;
use std::vec::Vec;

pub(super) struct Respelt {
    /// Its lines keep their numbers.
    pub(super) text: String,
    pub(super) warning: Option<ImportError>,
}

/// Mends typographic quotes, spaces and minus signs, `True`, `.5`, semicolons in lists, decimal commas and a title.
pub(super) fn to_toml(text: &str) -> Result<Respelt, ImportError> {
    let (text, warning) = without_title(text);
    let words = words(&text);
    let decimal_commas = words.iter().any(|word| word.depth == 0 && is_surely_decimal_comma(word.text));
    let mut plain = String::with_capacity(text.len());
    for (index, word) in words.iter().enumerate() {
        let unclear = |readings: &str| {
            let cause = format!("`{}` may be {readings}; write decimals with a point", excerpt(word.text));
            Err(ImportError::new(cause).on_line(plain.matches('\n').count() + 1))
        };
        match word.kind {
            Kind::Verbatim => plain.push_str(word.text),
            Kind::CurlyQuoted => {
                let inner = word.text.trim_matches(CURLY_QUOTES);
                plain.extend(["\"", inner, "\""]);
            }
            Kind::Bare if ["true", "false"].iter().any(|flag| word.text.eq_ignore_ascii_case(flag)) => {
                plain.push_str(&word.text.to_lowercase());
            }
            Kind::Bare if has_comma_between_digits(word.text) && is_numeric(word.text) => {
                let one_comma = word.text.matches([',', '.']).count() == 1;
                let alone_in_list = words[..index].last().is_some_and(|before| before.text == "[")
                    && words.get(index + 1).is_some_and(|after| after.text == "]");
                match (decimal_commas, word.depth) {
                    (true, _) if one_comma && !alone_in_list => plain.push_str(&word.text.replace(',', ".")),
                    (_, 0) => return unclear("a decimal or a whole number with its thousands marked"),
                    (true, _) => return unclear("a list or a decimal"),
                    (false, _) => plain.push_str(word.text),
                }
            }
            Kind::Bare => match word.text.split_once('.') {
                Some((sign @ ("" | "-"), digits)) if is_numeric(digits) => plain.extend([sign, "0.", digits]),
                Some((digits, "")) if is_numeric(digits) => plain.push_str(digits),
                _ => plain.push_str(word.text),
            },
            Kind::Mark if word.text == ";" && word.depth > 0 => plain.push(','),
            Kind::Mark if word.text != "\n" && word.text.trim().is_empty() => plain.push(' '),
            Kind::Mark => plain.push_str(word.text),
        }
    }
    Ok(Respelt { text: plain.replace('\u{2212}', "-"), warning })
}

/// Turns a first line of prose into a comment.
fn without_title(text: &str) -> (String, Option<ImportError>) {
    let (blank, rest) = text.split_at(text.len() - text.trim_start().len());
    match rest.split_once('\n') {
        Some((title, body)) if title.starts_with(char::is_uppercase) && !title.contains('=') && body.contains('=') => {
            let cause = format!("`{}` is taken for a title and left out; start it with `#`", excerpt(title));
            (format!("{blank}# {rest}"), Some(ImportError::new(cause).on_line(blank.matches('\n').count() + 1)))
        }
        _ => (text.into(), None),
    }
}

const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

struct Word<'a> {
    text: &'a str,
    kind: Kind,
    /// How many brackets are open around it.
    depth: usize,
}

#[derive(Clone, Copy)]
enum Kind {
    /// A comment or a string.
    Verbatim,
    CurlyQuoted,
    /// A key, number or flag. Commas between digits are part of it.
    Bare,
    /// Any other single character.
    Mark,
}

fn words(mut rest: &str) -> Vec<Word<'_>> {
    let (mut words, mut depth) = (Vec::new(), 0_usize);
    while let Some(first) = rest.chars().next() {
        let until = |ends: &mut dyn FnMut(char) -> bool| {
            let last = rest.char_indices().skip(1).find(|&(_, c)| c == '\n' || ends(c));
            last.map_or(rest.len(), |(at, c)| if c == '\n' { at } else { at + c.len_utf8() })
        };
        let mut escaped = false;
        let (kind, length) = match first {
            '#' => (Kind::Verbatim, until(&mut |_| false)),
            '\'' => (Kind::Verbatim, until(&mut |c| c == '\'')),
            '"' => {
                let mut closes = |c| {
                    let closing = c == '"' && !escaped;
                    escaped = c == '\\' && !escaped;
                    closing
                };
                (Kind::Verbatim, until(&mut closes))
            }
            _ if CURLY_QUOTES.contains(&first) => (Kind::CurlyQuoted, until(&mut |c| CURLY_QUOTES.contains(&c))),
            _ if is_bare(first) => (Kind::Bare, bare_length(rest)),
            _ => (Kind::Mark, first.len_utf8()),
        };
        match first {
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        words.push(Word { text: &rest[..length], kind, depth });
        rest = &rest[length..];
    }
    words
}

fn is_bare(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.+-\u{2212}".contains(c)
}

fn bare_length(text: &str) -> usize {
    let joins_digits = |at: usize| at > 0 && text.as_bytes().get(at - 1..at + 2).is_some_and(is_comma_between_digits);
    text.char_indices().find(|&(at, c)| !is_bare(c) && !joins_digits(at)).map_or(text.len(), |(at, _)| at)
}

fn is_numeric(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && word.chars().all(|c| "0123456789,.+-\u{2212}eE".contains(c))
}

/// `0,5` and `0,125` are; `1,400` may be fourteen hundred.
fn is_surely_decimal_comma(word: &str) -> bool {
    let Some((whole, fraction)) = word.split_once(',') else { return false };
    let whole = whole.trim_start_matches(['-', '+', '\u{2212}']);
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    digits(whole) && digits(fraction) && (fraction.len() != 3 || whole == "0" || whole.len() > 3)
}

fn is_comma_between_digits(bytes: &[u8]) -> bool {
    matches!(bytes, [b'0'..=b'9', b',', b'0'..=b'9'])
}

pub(super) fn has_comma_between_digits(text: &str) -> bool {
    text.as_bytes().windows(3).any(is_comma_between_digits)
}

/// Whether a list on one line parts some numbers with a bare comma and others with a comma and a space.
pub(super) fn mixes_commas(list: &str) -> bool {
    has_comma_between_digits(list) && list.contains(", ") && !list.contains('\n')
}
