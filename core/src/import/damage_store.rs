//! A folder of cars' damage, by name.

use super::ImportError;
use super::saves::{self, Saves};
use crate::damage::Damage;
use crate::vehicle::CarDef;
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;

/// Keeps damage as `NAME.json` in one folder. No name reaches outside it, and a file is written whole or not at all.
///
/// Save a car's [`damage_report`](crate::world::Car::damage_report), and put what is loaded back on a car with
/// [`Command::SetDamage`](crate::world::Command::SetDamage).
#[derive(Clone, Debug)]
pub struct DamageStore(Saves);

impl DamageStore {
    /// The store in `folder`, which is created with the first file.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(Saves(folder.into()))
    }

    /// Saves damage under a name, in place of any that has it.
    pub fn save(&self, name: &str, damage: &Damage) -> Result<(), ImportError> {
        self.0.save(name, &Self::to_json(damage))
    }

    /// Loads damage for a kind of car. That of another kind is an error.
    pub fn load(&self, name: &str, car: &CarDef) -> Result<Damage, ImportError> {
        self.0.load(name, |bytes| Self::from_json(bytes, car))
    }

    /// Deletes saved damage.
    pub fn delete(&self, name: &str) -> Result<(), ImportError> {
        self.0.delete(name)
    }

    /// The names that are saved, in order.
    pub fn list(&self) -> Result<Vec<String>, ImportError> {
        self.0.list()
    }

    /// The text of a file, for a game that keeps its saves elsewhere.
    pub fn to_json(damage: &Damage) -> String {
        saves::to_json(damage)
    }

    /// Reads such text in any encoding, for a kind of car.
    pub fn from_json(bytes: &[u8], car: &CarDef) -> Result<Damage, ImportError> {
        saves::from_json(bytes, "saved damage", |entry| {
            let mut damage: Damage = entry.get_but(&["version"])?;
            damage.layout = damage.layout.trim().to_ascii_lowercase();
            damage.validate(car).map_err(|invalid| entry.invalid(&invalid))?;
            Ok(damage)
        })
    }
}
