//! A folder of versioned JSON files, by name: what saved damage and loadouts have in common.

use super::document::{Entry, Node};
use super::{ImportError, file, text};
use crate::replay::{NAME_RULES, OutputFile, is_safe_name};
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;
use std::{format, fs};

/// The version of the files that are written. Every earlier one is read too.
const VERSION: u32 = 1;
/// A hundred times what the most damaged car takes.
const MOST_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub(super) struct Saves(pub(super) PathBuf);

impl Saves {
    pub(super) fn save(&self, name: &str, json: &str) -> Result<(), ImportError> {
        let path = self.path(name)?;
        let write = |mut file: OutputFile| file.write_all(json.as_bytes()).and_then(|()| file.commit());
        let failed = |error| ImportError::new(format!("cannot be written: {error}")).in_file(&path);
        OutputFile::create(&path).and_then(write).map_err(failed)
    }

    pub(super) fn load<T>(
        &self,
        name: &str,
        read: impl FnOnce(&[u8]) -> Result<T, ImportError>,
    ) -> Result<T, ImportError> {
        let path = self.path(name)?;
        read(&file::read(&path, MOST_BYTES)?).map_err(|error| error.in_file(&path))
    }

    pub(super) fn delete(&self, name: &str) -> Result<(), ImportError> {
        let path = self.path(name)?;
        fs::remove_file(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => file::unreadable(&path, &error),
            _ => ImportError::new(format!("cannot be deleted: {error}")).in_file(&path),
        })
    }

    pub(super) fn list(&self) -> Result<Vec<String>, ImportError> {
        let entries = match fs::read_dir(&self.0).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries.map_err(|error| file::unreadable(&self.0, &error))?,
        };
        let names = entries.iter().filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.into()));
        let mut names: Vec<String> =
            names.filter(|name: &String| self.path(name).is_ok_and(|path| path.is_file())).collect();
        names.sort();
        Ok(names)
    }

    fn path(&self, name: &str) -> Result<PathBuf, ImportError> {
        if !is_safe_name(name) {
            let name = super::error::excerpt(name);
            return Err(ImportError::new(format!("{name:?} cannot name a file: {NAME_RULES}")));
        }
        let path = self.0.join(format!("{name}.json"));
        if path.is_symlink() {
            return Err(ImportError::new("is a link, which may lead out of the folder").in_file(&path));
        }
        Ok(path)
    }
}

pub(super) fn to_json(saved: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        saved: T,
    }
    serde_json::to_string_pretty(&Versioned { version: VERSION, saved }).unwrap_or_default() + "\n"
}

/// Checks the version of a file that should hold `what`, and lets `read` take the rest.
pub(super) fn from_json<T>(
    bytes: &[u8],
    what: &str,
    read: impl FnOnce(&Entry<'_>) -> Result<T, ImportError>,
) -> Result<T, ImportError> {
    let json = serde_json::from_str(&text::decode(bytes)?)
        .map_err(|error| ImportError::new(format!("is not valid JSON: {error}")).on_line(error.line()))?;
    let file = Node::from_json(json);
    let entry = file.entry("");
    let version =
        entry.key("version").ok_or_else(|| ImportError::new(format!("is not {what}: it has no `version`")))?;
    if !(1..=VERSION).contains(&version.get::<u32>()?) {
        return Err(
            version.expected(format_args!("a version that this release reads, of which the newest is {VERSION}"))
        );
    }
    read(&entry)
}
