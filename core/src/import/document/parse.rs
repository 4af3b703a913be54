//! From TOML text to the tree.

use super::{Node, Origin, Source, Value, respell};
use crate::import::error::excerpt;
use crate::import::{ImportError, limits, text};
use std::format;
use std::ops::Range;
use std::path::Path;
use std::string::ToString;
use std::sync::Arc;
use std::vec::Vec;
use toml::de::{DeTable, DeValue};

impl Node {
    /// Reads a TOML file.
    pub(in crate::import) fn load(file: &Path, warnings: &mut Vec<ImportError>) -> Result<Self, ImportError> {
        read(&text::read(file, limits::TOML_BYTES)?, Source::of_file(file), warnings)
    }

    /// Reads TOML text whose paths are relative to `folder`.
    pub(in crate::import) fn parse(
        text: &str,
        folder: &Path,
        warnings: &mut Vec<ImportError>,
    ) -> Result<Self, ImportError> {
        read(&text::decode(text)?, Source { file: None, folder: folder.into() }, warnings)
    }
}

fn read(text: &str, source: Source, warnings: &mut Vec<ImportError>) -> Result<Node, ImportError> {
    let source = Arc::new(source);
    let placed = |error: ImportError| ImportError { file: source.file.clone(), ..error };
    if text.bytes().filter(|byte| b",[{.\n".contains(byte)).count() > limits::TOML_VALUES {
        return Err(placed(ImportError::new(format!("has too many values; the limit is {}", limits::TOML_VALUES))));
    }
    if text.matches('{').count() + text.matches("\n[").count() > limits::TOML_TABLES {
        return Err(placed(ImportError::new(format!("has too many tables; the limit is {}", limits::TOML_TABLES))));
    }
    let strict = Parser::new(text, &source).document();
    strict
        .or_else(|_| {
            let respelt = respell::to_toml(text)?;
            warnings.extend(respelt.warning.map(placed));
            Parser::new(&respelt.text, &source).document()
        })
        .map_err(placed)
}

struct Parser<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    source: &'a Arc<Source>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, source: &'a Arc<Source>) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, line_starts, source }
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn document(&self) -> Result<Node, ImportError> {
        let table = DeTable::parse(self.text).map_err(|error| self.syntax_error(&error))?;
        let value = self.table(table.into_inner())?;
        Ok(Node { value, origin: Some(Origin { source: self.source.clone(), line: None }) })
    }

    fn syntax_error(&self, error: &toml::de::Error) -> ImportError {
        let Some(span) = error.span() else {
            return ImportError::new(format!("is not valid TOML: {}", error.message()));
        };
        let line = self.line_of(span.start);
        let written = self.text[self.line_starts[line - 1]..].lines().next().unwrap_or_default().trim();
        let hint = if written.contains('\\') {
            "; write paths with `/`"
        } else if respell::has_comma_between_digits(written) {
            "; write decimals with a point, and no commas within a number"
        } else {
            ""
        };
        ImportError::new(format!("`{}` is not valid TOML: {}{hint}", excerpt(written), error.message())).on_line(line)
    }

    fn table(&self, table: DeTable<'_>) -> Result<Value, ImportError> {
        let mut entries: Vec<_> = table.into_iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        if let Some((key, _)) = entries.get(limits::TOML_KEYS) {
            let cause = format!("a table has too many keys; the limit is {}", limits::TOML_KEYS);
            return Err(ImportError::new(cause).on_line(self.line_of(key.span().start)));
        }
        let entries = entries
            .into_iter()
            .map(|(key, value)| Ok((key.into_inner().into_owned(), self.node(value.span(), value.into_inner())?)));
        entries.collect::<Result<_, _>>().map(Value::Table)
    }

    fn node(&self, span: Range<usize>, value: DeValue<'_>) -> Result<Node, ImportError> {
        let line = self.line_of(span.start);
        let written = self.text.get(span).unwrap_or_default();
        let too_large = || ImportError::new(format!("the number {} is too large", excerpt(written))).on_line(line);
        let value = match value {
            DeValue::String(text) => Value::Text(text.into_owned()),
            DeValue::Integer(whole) => {
                Value::Integer(i128::from_str_radix(whole.as_str(), whole.radix()).map_err(|_| too_large())?)
            }
            DeValue::Float(number) => Value::Float(number.as_str().parse().map_err(|_| too_large())?),
            DeValue::Boolean(flag) => Value::Bool(flag),
            DeValue::Datetime(moment) => Value::Text(moment.to_string()),
            DeValue::Array(items) => {
                let items = items.into_iter().map(|item| self.node(item.span(), item.into_inner()));
                let items: Vec<_> = items.collect::<Result<_, _>>()?;
                let whole_numbers = items.iter().all(|item| matches!(item.value, Value::Integer(_)));
                let unclear_commas = whole_numbers && respell::mixes_commas(written);
                Value::List { items, unclear_commas }
            }
            DeValue::Table(table) => self.table(table)?,
        };
        Ok(Node { value, origin: Some(Origin { source: self.source.clone(), line: Some(line) }) })
    }
}
