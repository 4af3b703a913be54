//! A folder of loadouts, by name.

use super::ImportError;
use super::saves::{self, Saves};
use crate::vehicle::CarDef;
use crate::view::Loadout;
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;

/// Keeps [`Loadout`]s as a [`DamageStore`](super::DamageStore) keeps damage. Give each store a folder of its own.
#[derive(Clone, Debug)]
pub struct LoadoutStore(Saves);

impl LoadoutStore {
    /// The store in `folder`, which is created with the first file.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(Saves(folder.into()))
    }

    /// Saves a loadout under a name, in place of any that has it.
    pub fn save(&self, name: &str, loadout: &Loadout) -> Result<(), ImportError> {
        self.0.save(name, &Self::to_json(loadout))
    }

    /// Loads a loadout for a kind of car. An upgrade that the car cannot have is an error.
    pub fn load(&self, name: &str, car: &CarDef) -> Result<Loadout, ImportError> {
        self.0.load(name, |bytes| Self::from_json(bytes, car))
    }

    /// Deletes a loadout.
    pub fn delete(&self, name: &str) -> Result<(), ImportError> {
        self.0.delete(name)
    }

    /// The names of the loadouts, in order.
    pub fn list(&self) -> Result<Vec<String>, ImportError> {
        self.0.list()
    }

    /// A loadout as the text of its file.
    pub fn to_json(loadout: &Loadout) -> String {
        saves::to_json(loadout)
    }

    /// Reads that text in any encoding, for a kind of car.
    pub fn from_json(bytes: &[u8], car: &CarDef) -> Result<Loadout, ImportError> {
        saves::from_json(bytes, "a loadout", |entry| {
            let loadout: Loadout = entry.get_but(&["version"])?;
            car.upgrades.allows(&loadout.upgrades).map_err(|invalid| entry.invalid(&invalid.within("upgrades")))?;
            Ok(loadout)
        })
    }
}
