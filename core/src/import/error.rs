//! What is wrong with a file, and where.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::string::String;

/// Content that cannot be used, or a warning about content that can.
///
/// It reads `coupe.toml:14: axle[1].spring is -300; it must be above 0 N/m`. Control characters from the file are
/// escaped, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportError {
    /// The file at fault, unless the content came from memory.
    pub file: Option<PathBuf>,
    /// The line at fault, from 1.
    pub line: Option<usize>,
    /// What is wrong and how to mend it.
    pub cause: String,
}

impl ImportError {
    /// An error with no place yet.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { file: None, line: None, cause: cause.into() }
    }

    /// The same error on a line, counted from 1.
    #[must_use]
    pub fn on_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    /// The same error in a file, unless it names one already.
    #[must_use]
    pub fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.into());
        self
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", Printable(&file.to_string_lossy()))?,
            (Some(file), None) => write!(f, "{}: ", Printable(&file.to_string_lossy()))?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        Printable(&self.cause).fmt(f)
    }
}

impl std::error::Error for ImportError {}

/// Text from a file, with the characters that a terminal would obey escaped.
pub(crate) struct Printable<'a>(pub(crate) &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| if c.is_control() { c.escape_default().fmt(f) } else { f.write_char(c) })
    }
}

/// The start of a text that may be of any length, for quoting in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => std::format!("{}…", &text[..end]),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::string::ToString;

    #[test]
    fn an_error_names_its_innermost_file_and_escapes_control_characters() {
        let error = ImportError::new("`\u{1b}[2J` is odd").on_line(3).in_file("a.toml".as_ref());
        assert_eq!(error.in_file("b.toml".as_ref()).to_string(), "a.toml:3: `\\u{1b}[2J` is odd");
    }
}
