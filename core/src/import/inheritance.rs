//! Files that start from a `base`.

use super::document::{Entry, Node};
use super::error::excerpt;
use super::sources::Sources;
use super::{ImportError, file, limits, spelling};
use crate::world::PHYSICS_REVISION;
use std::boxed::Box;
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;

/// A kind of definition that can be named, or read from a file.
pub(super) struct Family<'a> {
    /// What one is called in a message.
    pub(super) kind: &'static str,
    pub(super) names: Vec<String>,
    /// The names that the newest edition has, which may be more.
    pub(super) newest_names: &'static [&'static str],
    /// The definition with one of those names, by its index; for `None`, the one that holds the defaults.
    pub(super) member: Box<dyn Fn(Option<usize>) -> Node + 'a>,
}

impl Family<'_> {
    /// The index of the name that `entry` gives, or `None` if it gives a file.
    pub(super) fn named(&self, entry: &Entry<'_>) -> Result<Option<usize>, ImportError> {
        let word = entry.text()?;
        let index = self.names.iter().position(|name| spelling::same_word(name, word));
        if index.is_some() || word.contains(['.', '/', '\\']) || file::exists(&entry.file()?) {
            return Ok(index);
        }
        if let Some(name) = self.newest_names.iter().find(|name| spelling::same_word(name, word)) {
            let kind = self.kind;
            return Err(entry.error(format_args!(
                "is `{name}`, a {kind} that this physics lacks; add `physics = {PHYSICS_REVISION}` to the scenario"
            )));
        }
        let advice = spelling::advice(word, &self.names.iter().map(String::as_str).collect::<Vec<_>>());
        Err(entry.error(format_args!(
            "is `{}`, which is neither a {} nor a .toml file{advice}",
            excerpt(word),
            self.kind
        )))
    }

    /// Lays `top` over its base, that over its own, and so on. Only `top` gives the name.
    ///
    /// `expand` sees each file first, to replace a key that stands for several, which then override those below it.
    pub(super) fn complete(
        &self,
        mut top: Node,
        sources: &mut Sources,
        mut expand: impl FnMut(&mut Node, &mut Sources) -> Result<(), ImportError>,
    ) -> Result<Node, ImportError> {
        expand(&mut top, sources)?;
        let (mut base, mut below, mut seen) = (top.take("base"), Vec::new(), Vec::<PathBuf>::new());
        let mut whole = loop {
            let Some(named) = base else { break (self.member)(None) };
            let entry = named.entry("base");
            if let Some(index) = self.named(&entry)? {
                break (self.member)(Some(index));
            }
            let mut layer = sources.read(&entry, Node::load)?;
            let file = entry.file()?;
            if layer.entry("").pairs()?.is_empty() {
                sources.warnings.push(ImportError::new("is empty, so every key has its default").in_file(&file));
            }
            let identity = file::identity(&file)?;
            if seen.contains(&identity) {
                return Err(entry.error("leads back to this file; end the chain with a built-in name, or with no base"));
            }
            seen.push(identity);
            if seen.len() > limits::BASE_DEPTH {
                return Err(
                    entry.error(format_args!("makes a chain of over {} files, which is the limit", limits::BASE_DEPTH))
                );
            }
            expand(&mut layer, sources)?;
            base = layer.take("base");
            below.push(layer);
        };
        for layer in below.into_iter().rev() {
            whole = layer.over(whole);
        }
        whole.take("name");
        Ok(top.over(whole))
    }
}
