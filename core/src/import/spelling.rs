//! Suggestions for misspelt keys and names.

use std::format;
use std::string::String;

/// Whether two keys or names differ at most in letter case, in spaces around them and in how words are joined.
pub(crate) fn same_word(one: &str, other: &str) -> bool {
    one == other || plain(one).eq(plain(other))
}

/// What is left of a word without those differences.
pub(crate) fn plain(word: &str) -> impl Iterator<Item = char> {
    word.trim().chars().flat_map(char::to_lowercase).map(|c| if matches!(c, '-' | ' ') { '_' } else { c })
}

/// The known name that `word` is most likely a slip for.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 100;
    if word.len() > LONGEST_COMPARED {
        return None;
    }
    let word = word.to_lowercase();
    let slips = |name: &str| {
        let name = name.to_lowercase();
        let allowed = (word.len().max(name.len()) / 3).clamp(1, 3);
        let edits = strsim::osa_distance(&word, &name);
        // `heading` for `heading_deg`, `cars` for `car`.
        let extends = |long: &str, short: &str| short.len() > 2 && (long.starts_with(short) || long.ends_with(short));
        (edits <= allowed || extends(&name, &word) || extends(&word, &name)).then_some(edits)
    };
    let known = known.into_iter().filter(|name| name.len() <= LONGEST_COMPARED);
    known.filter_map(|name| Some((slips(name)?, name))).min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

/// ``; did you mean `spring`?``, or nothing if no name is close.
pub(crate) fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, known).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// A suggestion if a name is close, and otherwise the names to choose from.
pub(crate) fn advice(word: &str, known: &[&str]) -> String {
    const MOST_LISTED: usize = 48;
    let suggestion = did_you_mean(word, known.iter().copied());
    if !suggestion.is_empty() || known.is_empty() {
        return suggestion;
    }
    let more = if known.len() > MOST_LISTED { ", …" } else { "" };
    format!("; choose from {}{more}", known[..known.len().min(MOST_LISTED)].join(", "))
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn a_slip_finds_its_name_and_a_strange_word_finds_none() {
        let known = ["spring", "damper", "heading_deg", "car"];
        assert_eq!(closest("sprnig", known), Some("spring"));
        assert_eq!(closest("Heading", known), Some("heading_deg"));
        assert_eq!(closest("cars", known), Some("car"));
        assert_eq!(closest("banana", known), None);
    }
}
