//! A folder of cars' damage, by name.

use super::document::Node;
use super::{ImportError, file, text};
use crate::damage::Damage;
use crate::replay::{NAME_RULES, OutputFile, is_safe_name};
use crate::vehicle::CarDef;
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;
use std::{format, fs};

/// The version of the files that are written.
const VERSION: u32 = 1;
/// A hundred times what the most damaged car takes.
const MOST_BYTES: u64 = 1 << 20;

/// Keeps damage as `NAME.json` in one folder. No name reaches outside it, and a file is written whole or not at all.
///
/// Save a car's [`damage_report`](crate::world::Car::damage_report), and put what is loaded back on a car with
/// [`Command::SetDamage`](crate::world::Command::SetDamage).
#[derive(Clone, Debug)]
pub struct DamageStore {
    folder: PathBuf,
}

impl DamageStore {
    /// The store in `folder`, which is created with the first file.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// Saves damage under a name, in place of any that has it.
    pub fn save(&self, name: &str, damage: &Damage) -> Result<(), ImportError> {
        let path = self.path(name)?;
        let write =
            |mut file: OutputFile| file.write_all(Self::to_json(damage).as_bytes()).and_then(|()| file.commit());
        let failed = |error| ImportError::new(format!("cannot be written: {error}")).in_file(&path);
        OutputFile::create(&path).and_then(write).map_err(failed)
    }

    /// Loads damage for a kind of car. That of another kind is an error.
    pub fn load(&self, name: &str, car: &CarDef) -> Result<Damage, ImportError> {
        let path = self.path(name)?;
        Self::from_json(&file::read(&path, MOST_BYTES)?, car).map_err(|error| error.in_file(&path))
    }

    /// Deletes saved damage.
    pub fn delete(&self, name: &str) -> Result<(), ImportError> {
        let path = self.path(name)?;
        fs::remove_file(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => file::unreadable(&path, &error),
            _ => ImportError::new(format!("cannot be deleted: {error}")).in_file(&path),
        })
    }

    /// The names that are saved, in order.
    pub fn list(&self) -> Result<Vec<String>, ImportError> {
        let entries = match fs::read_dir(&self.folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries.map_err(|error| file::unreadable(&self.folder, &error))?,
        };
        let names = entries.iter().filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.into()));
        let mut names: Vec<String> =
            names.filter(|name: &String| self.path(name).is_ok_and(|path| path.is_file())).collect();
        names.sort();
        Ok(names)
    }

    /// The text of a file, for a game that keeps its saves elsewhere.
    pub fn to_json(damage: &Damage) -> String {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u32,
            #[serde(flatten)]
            damage: &'a Damage,
        }
        serde_json::to_string_pretty(&Versioned { version: VERSION, damage }).unwrap_or_default() + "\n"
    }

    /// Reads such text in any encoding, for a kind of car.
    pub fn from_json(bytes: &[u8], car: &CarDef) -> Result<Damage, ImportError> {
        let json = serde_json::from_str(&text::decode(bytes)?)
            .map_err(|error| ImportError::new(format!("is not valid JSON: {error}")).on_line(error.line()))?;
        let file = Node::from_json(json);
        let entry = file.entry("");
        let version =
            entry.key("version").ok_or_else(|| ImportError::new("is not saved damage: it has no `version`"))?;
        if version.get::<u32>()? != VERSION {
            return Err(version.expected(format_args!("{VERSION}, the only version that this release reads")));
        }
        let mut damage: Damage = entry.get_but(&["version"])?;
        damage.layout = damage.layout.trim().to_ascii_lowercase();
        damage.validate(car).map_err(|invalid| entry.invalid(&invalid))?;
        Ok(damage)
    }

    fn path(&self, name: &str) -> Result<PathBuf, ImportError> {
        if !is_safe_name(name) {
            return Err(ImportError::new(format!(
                "{:?} cannot name a file: {NAME_RULES}",
                super::error::excerpt(name)
            )));
        }
        let path = self.folder.join(format!("{name}.json"));
        if path.is_symlink() {
            return Err(ImportError::new("is a link, which may lead out of the folder").in_file(&path));
        }
        Ok(path)
    }
}
