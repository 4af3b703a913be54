//! Walking the tree, with the path of keys that led to each value.

use super::{Node, Origin, Value};
use crate::Invalid;
use crate::import::ImportError;
use crate::import::error::excerpt;
use crate::import::spelling::{self, same_word};
use crate::world::Edition;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::format;
use std::path::PathBuf;
use std::string::{String, ToString};
use std::vec::Vec;

/// A value, with all that is needed to blame it.
#[derive(Clone, Debug)]
pub(in crate::import) struct Entry<'a> {
    pub(super) value: &'a Value,
    /// Its own, or else that of the nearest table around it that a file wrote.
    origin: Option<&'a Origin>,
    /// Such as `axle[1].spring`.
    path: String,
    /// Keys that were taken out of this table, which a slip may have meant.
    pub(super) other_keys: &'a [&'static str],
    /// Says which keys a file may give here and below.
    pub(super) edition: Edition,
    /// Whether a file wrote it, or it came from a built-in definition.
    pub(super) is_written: bool,
    /// Whether `false` stands for an optional part that is not there.
    pub(super) false_is_absent: bool,
}

impl<'a> Entry<'a> {
    pub(super) fn new(node: &'a Node, path: &str) -> Self {
        Self {
            value: &node.value,
            origin: node.origin.as_ref(),
            path: path.into(),
            other_keys: &[],
            edition: Edition::NEWEST,
            is_written: node.origin.is_some(),
            false_is_absent: false,
        }
    }

    /// The same value, refusing the keys of definitions that an edition lacks.
    pub(in crate::import) fn in_edition(self, edition: Edition) -> Self {
        Self { edition, ..self }
    }

    pub(in crate::import) fn edition(&self) -> Edition {
        self.edition
    }

    fn child(&self, node: &'a Node, path: String) -> Self {
        Self { origin: node.origin.as_ref().or(self.origin), path, edition: self.edition, ..Self::new(node, "") }
    }

    pub(super) fn under_key(&self, key: &str, node: &'a Node) -> Self {
        self.child(node, joined(&self.path, &excerpt(key)))
    }

    pub(super) fn under_index(&self, index: usize, node: &'a Node) -> Self {
        self.child(node, format!("{}[{index}]", self.path))
    }

    /// An error that reads as this value's path and then `problem`.
    #[cold]
    #[inline(never)]
    pub(in crate::import) fn error(&self, problem: impl Display) -> ImportError {
        self.blame(format!("{} {problem}", self.path).trim_start().into())
    }

    /// An error at this value's place.
    #[cold]
    #[inline(never)]
    pub(in crate::import) fn blame(&self, cause: String) -> ImportError {
        let file = self.origin.and_then(|origin| origin.source.file.clone());
        ImportError { file, line: self.origin.and_then(|origin| origin.line), cause }
    }

    /// An error of the file that this value names. If that has no line of its own, this value's place stands in.
    pub(in crate::import) fn blame_named_file(&self, error: ImportError) -> ImportError {
        if error.line.is_some() { error } else { self.blame(format!("{}: {error}", self.path)) }
    }

    /// Finds what a validation of this value objects to.
    #[cold]
    #[inline(never)]
    pub(in crate::import) fn invalid(&self, invalid: &Invalid) -> ImportError {
        let mut nearest = self.clone();
        for step in invalid.path.split(['.', '[']).filter(|step| !step.is_empty()) {
            let inner = match (step.strip_suffix(']').and_then(|index| index.parse().ok()), nearest.value) {
                (Some(index), Value::List { items, .. }) => {
                    items.get(index).map(|item| nearest.under_index(index, item))
                }
                _ => nearest.key(step),
            };
            let Some(inner) = inner else { break };
            nearest = inner;
        }
        nearest.blame(format!("{} {}", joined(&self.path, &invalid.path), invalid.problem).trim_start().into())
    }

    /// The value of one of its keys, if it is a table that has it.
    #[inline(never)]
    pub(in crate::import) fn key(&self, key: &str) -> Option<Self> {
        let Value::Table(entries) = self.value else { return None };
        let (written, node) = entries.iter().find(|(written, _)| same_word(written, key))?;
        (!matches!(node.value, Value::Absent)).then(|| self.under_key(written, node))
    }

    /// The same for a key that came with an edition, and is an error in older ones. A definition's fields need no
    /// such call, since the format-1 mirror lists them.
    pub(in crate::import) fn key_since(&self, first: Edition, key: &str) -> Result<Option<Self>, ImportError> {
        match self.key(key) {
            Some(entry) if self.edition < first => {
                let physics = first.physics();
                Err(entry.error(format_args!("is new in physics {physics}; add `physics = {physics}` to the scenario")))
            }
            found => Ok(found),
        }
    }

    /// Its keys and their values.
    pub(in crate::import) fn pairs(&self) -> Result<Vec<(&'a str, Self)>, ImportError> {
        let Value::Table(entries) = self.value else { return Err(self.expected("a table")) };
        Ok(entries.iter().map(|(key, node)| (key.as_str(), self.under_key(key, node))).collect())
    }

    /// It as a table that has none but the `known` keys, and each at most once.
    pub(in crate::import) fn table(&self, known: &[&[&'static str]]) -> Result<Table<'a>, ImportError> {
        let known = known.concat();
        let mut seen = Vec::new();
        for (key, entry) in self.pairs()? {
            let key = entry.known_key(key, &known)?;
            if seen.contains(&key) {
                return Err(entry.error("is given twice"));
            }
            seen.push(key);
        }
        Ok(Table(self.clone()))
    }

    pub(super) fn known_key(&self, key: &str, known: &[&'static str]) -> Result<&'static str, ImportError> {
        let found = known.iter().copied().find(|known| same_word(known, key));
        found.ok_or_else(|| self.error(format_args!("is not a known key{}", spelling::advice(key, known))))
    }

    /// Its items. A lone value is a list of one, so `[car]` does for `[[car]]`.
    #[inline(never)]
    pub(in crate::import) fn items(&self) -> Vec<Self> {
        match self.value {
            Value::List { items, .. } => {
                items.iter().enumerate().map(|(at, item)| self.under_index(at, item)).collect()
            }
            _ => std::vec![self.clone()],
        }
    }

    /// It as any type that serde can read.
    #[inline(never)]
    pub(in crate::import) fn get<T: DeserializeOwned>(&self) -> Result<T, ImportError> {
        T::deserialize(self.clone()).map_err(|fault| fault.placed(self))
    }

    /// The same for a table with `other` keys that the type does not know.
    #[inline(never)]
    pub(in crate::import) fn get_but<T: DeserializeOwned>(&self, other: &[&'static str]) -> Result<T, ImportError> {
        let mut node = self.to_node();
        other.iter().for_each(|key| drop(node.take(key)));
        Entry { other_keys: other, edition: self.edition, ..node.entry(&self.path) }.get()
    }

    /// It as text.
    #[inline(never)]
    pub(in crate::import) fn text(&self) -> Result<&'a str, ImportError> {
        if let Value::Text(text) = self.value { Ok(text) } else { Err(self.expected("text in quotes")) }
    }

    /// Whether a file wrote it, or it came from a built-in definition.
    pub(in crate::import) fn is_written(&self) -> bool {
        self.is_written
    }

    pub(in crate::import) fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    pub(in crate::import) fn is_list(&self) -> bool {
        matches!(self.value, Value::List { .. })
    }

    /// Which of the `names` it is, in any letter case. `kind` says what they name.
    #[inline(never)]
    pub(in crate::import) fn choice(&self, kind: &str, names: &[impl AsRef<str>]) -> Result<usize, ImportError> {
        let word = self.text()?;
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        names.iter().position(|name| same_word(name, word)).ok_or_else(|| {
            self.error(format_args!("is `{}`, which is no {kind}{}", excerpt(word), spelling::advice(word, &names)))
        })
    }

    /// It as a path, which is relative to the file that it was written in.
    pub(in crate::import) fn file(&self) -> Result<PathBuf, ImportError> {
        let folder = self.origin.map(|origin| origin.source.folder.clone()).unwrap_or_default();
        Ok(crate::import::file::beside(&folder, self.text()?))
    }

    /// A copy of the value, to take apart.
    pub(in crate::import) fn to_node(&self) -> Node {
        Node { value: self.value.clone(), origin: self.origin.cloned() }
    }

    pub(in crate::import) fn path(&self) -> &str {
        &self.path
    }

    #[cold]
    #[inline(never)]
    pub(in crate::import) fn expected(&self, wanted: impl Display) -> ImportError {
        let found = match self.value {
            Value::Absent => "false".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Integer(whole) => whole.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Text(text) => format!("\"{}\"", excerpt(text)),
            Value::List { items, .. } => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
        };
        self.error(format_args!("is {found}; it must be {wanted}"))
    }
}

fn joined(table: &str, key: &str) -> String {
    let dot = if table.is_empty() || key.is_empty() || key.starts_with('[') { "" } else { "." };
    format!("{table}{dot}{key}")
}

/// A table whose keys are all known.
#[derive(Clone, Debug)]
pub(in crate::import) struct Table<'a>(Entry<'a>);

impl<'a> std::ops::Deref for Table<'a> {
    type Target = Entry<'a>;

    fn deref(&self) -> &Entry<'a> {
        &self.0
    }
}

impl<'a> Table<'a> {
    /// The same table, from a copy whose values were changed.
    pub(in crate::import) fn changed_to<'b>(&self, copy: &'b Node) -> Table<'b> {
        Table(copy.entry(&self.path).in_edition(self.edition))
    }

    /// The value of a key that must be there.
    #[inline(never)]
    pub(in crate::import) fn required(&self, key: &str) -> Result<Entry<'a>, ImportError> {
        self.key(key).ok_or_else(|| self.error(format_args!("needs the key `{key}`")))
    }

    #[inline(never)]
    pub(in crate::import) fn optional<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, ImportError> {
        self.key(key).map(|entry| entry.get()).transpose()
    }

    #[inline(never)]
    pub(in crate::import) fn or_default<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T, ImportError> {
        Ok(self.optional(key)?.unwrap_or_default())
    }

    /// The items of a key; none if it is not there.
    #[inline(never)]
    pub(in crate::import) fn list(&self, key: &str) -> Vec<Entry<'a>> {
        self.key(key).map(|entry| entry.items()).unwrap_or_default()
    }
}
