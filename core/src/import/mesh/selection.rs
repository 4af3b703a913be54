//! Choosing a file's nodes by name.

use crate::import::error::excerpt;
use crate::import::{ImportError, spelling};
use std::format;
use std::string::String;
use std::vec::Vec;

/// Which nodes of a file to read; by default all.
///
/// A name takes in all that lies below that node. Letter case is ignored, and `*` stands for any run of characters.
/// A name without `*` that matches nothing is an error.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Selection {
    /// If not empty, only these are read.
    pub only: Vec<String>,
    /// These are left out.
    pub exclude: Vec<String>,
}

/// Whether a node is read, which its children inherit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    NotAskedFor,
    Read,
    LeftOut,
}

impl Selection {
    /// The verdict above all nodes.
    pub(super) fn root(&self) -> Verdict {
        if self.only.is_empty() { Verdict::Read } else { Verdict::NotAskedFor }
    }

    /// What a node's own name says. The greater of this and its parent's verdict holds.
    pub(super) fn judge(&self, name: &str) -> Verdict {
        let among = |patterns: &[String]| patterns.iter().any(|pattern| matches(pattern, name));
        if among(&self.exclude) {
            Verdict::LeftOut
        } else if among(&self.only) {
            Verdict::Read
        } else {
            self.root()
        }
    }

    pub(super) fn check(&self, nodes: &[String]) -> Result<(), ImportError> {
        let mut names = self.only.iter().chain(&self.exclude).filter(|name| !name.contains('*'));
        names.find(|name| !nodes.iter().any(|node| matches(name, node))).map_or(Ok(()), |name| {
            let advice = spelling::advice(name, &nodes.iter().map(String::as_str).collect::<Vec<_>>());
            Err(ImportError::new(format!("has no node named `{}`{advice}", excerpt(name))))
        })
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|first| name.strip_prefix(first)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some_and(|rest| rest.ends_with(last))
}
