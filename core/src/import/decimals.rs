//! Numbers for the files that the importers write.

use std::format;
use std::string::String;

/// A number rounded to one or more decimal places, without the zeros at its end.
pub(super) fn decimal(number: f64, places: usize) -> String {
    format!("{number:.places$}").trim_end_matches('0').trim_end_matches('.').into()
}
