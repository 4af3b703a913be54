//! From what the core objects to, back to the place in the file that it came from.

use crate::Invalid;
use crate::import::ImportError;
use crate::import::document::Entry;
use std::collections::BTreeMap;
use std::string::String;
use std::vec::Vec;

/// For paths in the content and the start, such as `level.solids[3]`, the entries that made them.
#[derive(Default)]
pub(super) struct Blame<'a>(BTreeMap<String, Entry<'a>>);

impl<'a> Blame<'a> {
    /// Of several entries that share one definition, the first answers for it.
    pub(super) fn note(&mut self, path: String, entry: &Entry<'a>) {
        self.0.entry(path).or_insert_with(|| entry.clone());
    }

    pub(super) fn entry(&self, path: &str) -> Option<&Entry<'a>> {
        self.0.get(path)
    }

    pub(super) fn place(&self, invalid: &Invalid, root: &Entry<'_>) -> ImportError {
        let path = &invalid.path;
        let mut ends = path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]).rev();
        let Some((entry, rest)) = ends.find_map(|end| Some((self.0.get(&path[..end])?, &path[end..]))) else {
            return root.invalid(invalid);
        };
        // A file writes a shape's and a pose's keys straight into the table that they belong to.
        let steps = rest.split('.').filter(|step| !["", "part", "pose", "shape"].contains(step));
        let steps = steps.map(|step| if step == "anchor" { "position" } else { step });
        entry.invalid(&Invalid::new(steps.collect::<Vec<_>>().join("."), &invalid.problem))
    }
}
