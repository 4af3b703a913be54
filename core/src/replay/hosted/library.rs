//! A folder of clips, by name.

use super::safe_name::{NAME_RULES, is_safe_name};
use super::{FileName, OutputFile};
use crate::replay::{Clip, Fault, Limits};
use crate::world::Definitions;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;
use std::{format, fs};

/// Of a model's name within a clip's, in characters. Each may take four bytes.
const LONGEST_VEHICLE_NAME: usize = 40;
const EXTENSION: &str = ".rwr";

/// Why a [`ClipLibrary`] could not do as asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LibraryError {
    /// The name could lead out of the folder, or some file system would refuse it.
    #[error("{0:?} cannot name a clip: {NAME_RULES}")]
    BadName(String),
    /// No clip has the name.
    #[error("there is no clip named {0:?}")]
    Missing(String),
    /// A clip has this name already, which is the one asked for or differs from it only in letter case.
    #[error("a clip is named {0:?} already; delete it first, or choose another name")]
    Taken(String),
    /// The clip of this name cannot be played.
    #[error("the clip {0:?} is {1}")]
    Unplayable(String, Fault),
    /// The file system refused.
    #[error("{}: {}", FileName(.0), .1)]
    Io(PathBuf, io::Error),
}

/// Keeps clips as `NAME.rwr` in one folder. No name reaches outside it, and no clip is ever overwritten.
///
/// It behaves alike on file systems that ignore letter case and on those that do not: a clip answers only to its exact
/// name, and no new name may differ from another only in case.
#[derive(Clone, Debug)]
pub struct ClipLibrary {
    folder: PathBuf,
    limits: Limits,
}

impl ClipLibrary {
    /// The library in `folder`, which is created with the first clip.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), limits: Limits::default() }
    }

    /// Loads clips within other limits than the defaults.
    #[must_use]
    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The clips' names: those that begin with an index by that, then the others by their letters.
    pub fn list(&self) -> Result<Vec<String>, LibraryError> {
        let files = self.file_names()?;
        let names = files.iter().filter_map(|file| file.to_str()?.strip_suffix(EXTENSION));
        let is_clip = |name: &&str| self.path(name).is_ok_and(|path| is_plain_file(&path));
        let mut names: Vec<String> = names.filter(is_clip).map(String::from).collect();
        names.sort_by_cached_key(|name| (index_of(name).unwrap_or(u64::MAX), name.clone()));
        Ok(names)
    }

    /// Saves a clip as `{index}_{vehicle}`, with the next index and the model of its first car, and returns the name.
    pub fn save(&self, clip: &Clip) -> Result<String, LibraryError> {
        // Recordings that `list` cannot name count too, or the new name might be one of theirs but for its case.
        let files = self.file_names()?;
        let recordings =
            files.iter().map(|file| without_case(&file.to_string_lossy())).filter(|file| file.ends_with(EXTENSION));
        let index = recordings.filter_map(|file| index_of(&file)).max().map_or(0, |last| last + 1);
        let world = clip.first_world();
        let vehicle = world.cars().next().map(|car| car.def().name.clone()).filter(|name| !name.is_empty());
        let plain = |letter: char| if letter.is_alphanumeric() { letter } else { '-' };
        let vehicle: String =
            vehicle.as_deref().unwrap_or("car").chars().take(LONGEST_VEHICLE_NAME).map(plain).collect();
        let name = format!("{index}_{vehicle}");
        self.save_as(&name, clip).map(|()| name)
    }

    /// Saves a clip, with its content, under a name that is free.
    pub fn save_as(&self, name: &str, clip: &Clip) -> Result<(), LibraryError> {
        let path = self.free(name, None)?;
        let write = |mut file: OutputFile| file.write_all(&clip.to_bytes()).and_then(|()| file.commit());
        OutputFile::create(&path).and_then(write).map_err(|error| LibraryError::Io(path, error))
    }

    /// Reads a clip. `content` is as for [`Clip::from_bytes`].
    pub fn load(&self, name: &str, content: Option<&Arc<Definitions>>) -> Result<Clip, LibraryError> {
        let path = self.existing(name)?;
        let bytes = fs::read(&path).map_err(|error| LibraryError::Io(path, error))?;
        Clip::from_bytes_within(bytes, content, &self.limits, &Default::default())
            .map_err(|fault| LibraryError::Unplayable(name.into(), fault))
    }

    /// Gives a clip a name that is free, or its own name in other letter case.
    pub fn rename(&self, name: &str, new_name: &str) -> Result<(), LibraryError> {
        let path = self.existing(name)?;
        fs::rename(&path, self.free(new_name, Some(name))?).map_err(|error| LibraryError::Io(path, error))
    }

    /// Deletes a clip.
    pub fn delete(&self, name: &str) -> Result<(), LibraryError> {
        let path = self.existing(name)?;
        fs::remove_file(&path).map_err(|error| LibraryError::Io(path, error))
    }

    fn path(&self, name: &str) -> Result<PathBuf, LibraryError> {
        if is_safe_name(name) {
            Ok(self.folder.join(format!("{name}{EXTENSION}")))
        } else {
            Err(LibraryError::BadName(name.to_string()))
        }
    }

    fn file_names(&self) -> Result<Vec<OsString>, LibraryError> {
        match fs::read_dir(&self.folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            names => names.map_err(|error| LibraryError::Io(self.folder.clone(), error)),
        }
    }

    /// The files that a file system which ignores letter case would take for the clip `name`.
    fn namesakes(&self, name: &str) -> Result<Vec<String>, LibraryError> {
        let wanted = without_case(&format!("{name}{EXTENSION}"));
        let files = self.file_names()?.into_iter().filter_map(|file| file.into_string().ok());
        Ok(files.filter(|file| without_case(file) == wanted).collect())
    }

    fn existing(&self, name: &str) -> Result<PathBuf, LibraryError> {
        let path = self.path(name)?;
        // A file system that stores accents in another form lists no namesake at all for a clip that it does have.
        let namesakes = self.namesakes(name)?;
        let is_exact = namesakes.is_empty() || namesakes.iter().any(|file| file.strip_suffix(EXTENSION) == Some(name));
        if is_exact && is_plain_file(&path) { Ok(path) } else { Err(LibraryError::Missing(name.into())) }
    }

    /// The path for a new name. The clip that is being `renamed` does not stand in its own way.
    fn free(&self, name: &str, renamed: Option<&str>) -> Result<PathBuf, LibraryError> {
        let path = self.path(name)?;
        let namesakes = self.namesakes(name)?;
        let is_renamed =
            |file: &str| renamed.is_some_and(|old| old != name && file.strip_suffix(EXTENSION) == Some(old));
        match namesakes.iter().find(|file| !is_renamed(file)) {
            Some(file) => Err(LibraryError::Taken(file.strip_suffix(EXTENSION).unwrap_or(file).into())),
            None if namesakes.is_empty() && path.symlink_metadata().is_ok() => Err(LibraryError::Taken(name.into())),
            None => Ok(path),
        }
    }
}

/// A link is no clip, since it may lead out of the folder.
fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file())
}

/// The same text for names that differ only in letter case. Going through capitals also joins σ with ς.
fn without_case(name: &str) -> String {
    name.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

fn index_of(name: &str) -> Option<u64> {
    name.split_once('_')?.0.parse::<u32>().ok().map(u64::from)
}
