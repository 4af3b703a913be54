//! Numbers as spreadsheets write them in different countries.

use crate::math::Fx;
use std::string::String;

/// What a cell shows of the file's decimal mark, if its digits cannot be read as groups of thousands.
pub(super) fn decimal_mark(cell: &str) -> Option<char> {
    let last = cell.chars().rfind(|c| matches!(c, '.' | ','))?;
    (!is_grouped(cell, last)).then_some(last)
}

/// Whether the text is a whole number whose thousands `mark` sets off.
fn is_grouped(text: &str, mark: char) -> bool {
    let mut groups = text.trim_start_matches(['-', '+', '−']).split(mark);
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && digits(first) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && digits(group))
}

/// Reads a cell whose decimal mark is `decimal`. Thousands may be set off by the other mark, a space or an apostrophe.
pub(super) fn parse(cell: &str, decimal: char) -> Option<Fx> {
    if let (Ok(plain), '.') = (cell.parse(), decimal) {
        return Fx::from_f64(plain);
    }
    // A leading apostrophe is how a spreadsheet marks a number as text.
    let cell = cell.trim_start_matches('\'');
    let whole = cell.split(decimal).next()?;
    let marks = [if decimal == '.' { ',' } else { '.' }, ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let grouping = marks.into_iter().find(|&mark| whole.contains(mark));
    if grouping.is_some_and(|mark| !is_grouped(whole, mark) || cell[whole.len()..].contains(mark)) {
        return None;
    }
    let plain = |c| match c {
        '−' => '-',
        c if c == decimal => '.',
        c => c,
    };
    Fx::from_f64(cell.chars().filter(|&c| Some(c) != grouping).map(plain).collect::<String>().parse().ok()?)
}
