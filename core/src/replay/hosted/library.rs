//! A folder of clips, by name.

use super::OutputFile;
use crate::replay::{Clip, Fault};
use crate::world::Definitions;
use std::io::{self, Write};
use std::path::PathBuf;
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;
use std::{format, fs};

/// In bytes. File systems allow 255, and the extension takes some.
const LONGEST_NAME: usize = 200;
/// Characters that some file system gives a meaning, or refuses.
const RESERVED: &str = "/\\:*?\"<>|";
/// What [`is_safe_name`] asks, for an error message.
pub(crate) const NAME_RULES: &str =
    "use 1 to 200 bytes, none of /\\:*?\"<>|, no dot or space at either end, and no device's name such as CON";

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
    /// A clip has the name already.
    #[error("a clip is named {0:?} already; delete it first, or choose another name")]
    Taken(String),
    /// The clip of this name cannot be played.
    #[error("the clip {0:?} is {1}")]
    Unplayable(String, Fault),
    /// The file system refused.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

/// Keeps clips as `NAME.rwr` in one folder. No name reaches outside it, and no clip is ever overwritten.
#[derive(Clone, Debug)]
pub struct ClipLibrary {
    folder: PathBuf,
}

impl ClipLibrary {
    /// The library in `folder`, which is created with the first clip.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The clips' names: those that begin with an index by that, then the others by their letters.
    pub fn list(&self) -> Result<Vec<String>, LibraryError> {
        let entries = match fs::read_dir(&self.folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries.map_err(|error| LibraryError::Io(self.folder.clone(), error))?,
        };
        let names = entries.iter().filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".rwr")?.into()));
        let mut names: Vec<String> = names.filter(|name: &String| self.existing(name).is_ok()).collect();
        names.sort_by_cached_key(|name| (index_of(name).unwrap_or(u64::MAX), name.clone()));
        Ok(names)
    }

    /// Saves a clip as `{index}_{vehicle}`, with the next index and the model of its first car, and returns the name.
    pub fn save(&self, clip: &Clip) -> Result<String, LibraryError> {
        let index = self.list()?.iter().filter_map(|name| index_of(name)).max().map_or(0, |last| last + 1);
        let world = clip.first_world();
        let vehicle = world.cars().next().map(|car| car.def().name.clone()).filter(|name| !name.is_empty());
        let plain = |letter: char| if letter.is_alphanumeric() { letter } else { '-' };
        let vehicle: String = vehicle.as_deref().unwrap_or("car").chars().take(40).map(plain).collect();
        let name = format!("{index}_{vehicle}");
        self.save_as(&name, clip).map(|()| name)
    }

    /// Saves a clip, with its content, under a name that is free.
    pub fn save_as(&self, name: &str, clip: &Clip) -> Result<(), LibraryError> {
        let path = self.free(name)?;
        let write = |mut file: OutputFile| file.write_all(&clip.to_bytes()).and_then(|()| file.commit());
        OutputFile::create(&path).and_then(write).map_err(|error| LibraryError::Io(path, error))
    }

    /// Reads a clip. `content` is as for [`Clip::from_bytes`].
    pub fn load(&self, name: &str, content: Option<&Arc<Definitions>>) -> Result<Clip, LibraryError> {
        let path = self.existing(name)?;
        let bytes = fs::read(&path).map_err(|error| LibraryError::Io(path, error))?;
        Clip::from_bytes(bytes, content).map_err(|fault| LibraryError::Unplayable(name.into(), fault))
    }

    /// Gives a clip a name that is free.
    pub fn rename(&self, name: &str, new_name: &str) -> Result<(), LibraryError> {
        let path = self.existing(name)?;
        fs::rename(&path, self.free(new_name)?).map_err(|error| LibraryError::Io(path, error))
    }

    /// Deletes a clip.
    pub fn delete(&self, name: &str) -> Result<(), LibraryError> {
        let path = self.existing(name)?;
        fs::remove_file(&path).map_err(|error| LibraryError::Io(path, error))
    }

    fn path(&self, name: &str) -> Result<PathBuf, LibraryError> {
        if is_safe_name(name) {
            Ok(self.folder.join(format!("{name}.rwr")))
        } else {
            Err(LibraryError::BadName(name.to_string()))
        }
    }

    /// A link is no clip, since it may lead out of the folder.
    fn existing(&self, name: &str) -> Result<PathBuf, LibraryError> {
        let path = self.path(name)?;
        let is_clip = path.symlink_metadata().is_ok_and(|found| found.is_file());
        if is_clip { Ok(path) } else { Err(LibraryError::Missing(name.into())) }
    }

    fn free(&self, name: &str) -> Result<PathBuf, LibraryError> {
        let path = self.path(name)?;
        if path.symlink_metadata().is_ok() { Err(LibraryError::Taken(name.into())) } else { Ok(path) }
    }
}

/// Whether a file of this name stays in its folder, and every common file system takes it.
pub(crate) fn is_safe_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.trim_matches(['.', ' ']) == name
        && !name.contains(|letter: char| letter.is_control() || RESERVED.contains(letter))
        && !is_device(name)
}

fn index_of(name: &str) -> Option<u64> {
    name.split_once('_')?.0.parse::<u32>().ok().map(u64::from)
}

/// On Windows these names are devices in every folder, whatever their extension.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    )
}
