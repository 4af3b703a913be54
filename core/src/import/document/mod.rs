//! TOML as a tree in which every value remembers its file and line, so that any later fault can point at them.

mod deserialize;
mod entry;
mod parse;
mod respell;

#[cfg(test)]
mod tests;

pub(super) use entry::{Entry, Table};

use super::spelling::same_word;
use serde::Serialize;
use serde_json::Value as Json;
use std::path::Path;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

/// A value and where it was written.
#[derive(Clone, Debug)]
pub(super) struct Node {
    value: Value,
    /// `None` for what is built in.
    origin: Option<Origin>,
}

#[derive(Clone, Debug)]
struct Origin {
    source: Arc<Source>,
    /// `None` for the file as a whole.
    line: Option<usize>,
}

#[derive(Debug)]
struct Source {
    file: Option<std::path::PathBuf>,
    /// What the paths inside it are relative to.
    folder: std::path::PathBuf,
}

#[derive(Clone, Debug)]
enum Value {
    /// An optional part that is not there.
    Absent,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List {
        items: Vec<Node>,
        /// It is written like `[3,5, 2,1]`, which may be two numbers or four.
        unclear_commas: bool,
    },
    /// In the order of the file.
    Table(Vec<(String, Node)>),
}

impl Node {
    /// A built-in definition, as if a file had spelt it out.
    pub(super) fn built_in(definition: &impl Serialize) -> Self {
        Self::from_json(serde_json::to_value(definition).unwrap_or_default())
    }

    pub(super) fn from_json(json: Json) -> Self {
        let value = match json {
            Json::Null => Value::Absent,
            Json::Bool(flag) => Value::Bool(flag),
            Json::Number(number) => {
                number.as_i128().map_or_else(|| Value::Float(number.as_f64().unwrap_or_default()), Value::Integer)
            }
            Json::String(text) => Value::Text(text),
            Json::Array(items) => {
                Value::List { items: items.into_iter().map(Self::from_json).collect(), unclear_commas: false }
            }
            Json::Object(table) => {
                Value::Table(table.into_iter().map(|(key, json)| (key, Self::from_json(json))).collect())
            }
        };
        Self { value, origin: None }
    }

    /// Lays `self` over `base`: tables merge, all else replaces, and `false` takes a table away.
    pub(super) fn over(self, base: Self) -> Self {
        let value = match (self.value, base.value) {
            (Value::Table(own), Value::Table(mut inherited)) => {
                let mut merged = Vec::with_capacity(own.len() + inherited.len());
                for (key, node) in own {
                    let below = inherited.iter().position(|(other, _)| same_word(other, &key));
                    let below = below.map(|index| inherited.remove(index).1);
                    merged.push((key, if let Some(below) = below { node.over(below) } else { node }));
                }
                merged.append(&mut inherited);
                Value::Table(merged)
            }
            (Value::Bool(false), Value::Table(_) | Value::Absent) => Value::Absent,
            (own, _) => own,
        };
        Self { value, origin: self.origin }
    }

    /// Takes a key out of a table.
    pub(super) fn take(&mut self, key: &str) -> Option<Self> {
        let Value::Table(entries) = &mut self.value else { return None };
        let index = entries.iter().position(|(other, _)| same_word(other, key))?;
        Some(entries.remove(index).1)
    }

    /// The value of a table's key, to change.
    pub(super) fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Value::Table(entries) = &mut self.value else { return None };
        entries.iter_mut().find(|(other, _)| same_word(other, key)).map(|(_, node)| node)
    }

    /// Its items, to change. A lone value is a list of one.
    pub(super) fn items_mut(&mut self) -> &mut [Self] {
        match self {
            Self { value: Value::List { items, .. }, .. } => items,
            lone => std::slice::from_mut(lone),
        }
    }

    /// Adds every text among its values, however deep.
    pub(super) fn collect_text(&self, texts: &mut Vec<String>) {
        match &self.value {
            Value::Text(text) => texts.push(text.clone()),
            Value::List { items, .. } => items.iter().for_each(|item| item.collect_text(texts)),
            Value::Table(pairs) => pairs.iter().for_each(|(_, node)| node.collect_text(texts)),
            _ => {}
        }
    }

    /// Makes a list of two numbers `[x, z]` into `[x, 0, z]`, and says whether it was one.
    pub(super) fn add_height(&mut self) -> bool {
        let Value::List { items, unclear_commas } = &mut self.value else { return false };
        let is_flat = items.len() == 2;
        if is_flat {
            items.insert(1, Self { value: Value::Integer(0), origin: self.origin.clone() });
            *unclear_commas = false;
        }
        is_flat
    }

    pub(super) fn is_absent(&self) -> bool {
        matches!(self.value, Value::Absent | Value::Bool(false))
    }

    /// Gives it another value, keeping its place in the file.
    pub(super) fn replace(&mut self, value: &impl Serialize) {
        self.value = Self::built_in(value).value;
    }

    /// Itself as the value of the key at `path`, which is empty for a whole file.
    pub(super) fn entry(&self, path: &str) -> Entry<'_> {
        Entry::new(self, path)
    }
}

impl Source {
    fn of_file(file: &Path) -> Self {
        Self { file: Some(file.into()), folder: file.parent().unwrap_or(file).into() }
    }
}
