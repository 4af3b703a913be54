//! The key `tyre.file` of a car file.

use super::TyreFile;
use crate::import::ImportError;
use crate::import::document::Node;
use crate::import::sources::Sources;
use crate::vehicle::AxleDef;
use crate::world::Edition;

/// Replaces `tyre.file` by the keys that it stands for, in a car's file and in each of its bases.
pub(in crate::import) struct TyreExpansion {
    edition: Edition,
    /// Which curves a tyre file has given.
    gave_forward: bool,
    gave_sideways: bool,
}

impl TyreExpansion {
    pub fn new(edition: Edition) -> Self {
        Self { edition, gave_forward: false, gave_sideways: false }
    }

    /// The table's other keys override the file's, as they would a base's.
    pub fn expand(&mut self, car: &mut Node, sources: &mut Sources) -> Result<(), ImportError> {
        let Some(table) = car.get_mut("tyre") else { return Ok(()) };
        let entry = table.entry("tyre").in_edition(self.edition);
        let Some(file) = entry.key_since(Edition::Physics2, "file")? else { return Ok(()) };
        let TyreFile { keys, .. } = sources.read(&file, TyreFile::load)?;
        self.gave_forward |= keys.forward.is_some();
        self.gave_sideways |= keys.sideways.is_some();
        // The keys take the place of `file`, so that a fault in one of them is blamed on its line.
        let mut expanded = file.to_node();
        expanded.replace(&keys);
        table.take("file");
        *table = table.clone().over(expanded);
        Ok(())
    }

    /// A built-in car may have other tyres behind, which would hide the file's.
    pub fn fit_to(&self, built_in_axles: &mut [AxleDef]) {
        for axle in built_in_axles {
            axle.forward.take_if(|_| self.gave_forward);
            axle.sideways.take_if(|_| self.gave_sideways);
        }
    }
}
