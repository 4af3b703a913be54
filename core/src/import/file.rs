//! Reading files of bounded size.

use super::memory::without_dots;
use super::{ImportError, MemoryFiles, spelling};
use std::boxed::Box;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

/// The file that a path written in a file of `folder` means. Windows' separators are understood everywhere.
pub(crate) fn beside(folder: &Path, written: &str) -> PathBuf {
    let path = folder.join(written);
    if written.contains('\\') && !exists(&path) { folder.join(written.replace('\\', "/")) } else { path }
}

pub(crate) fn exists(path: &Path) -> bool {
    MemoryFiles::in_use().map_or_else(|| path.is_file(), |files| files.get(path).is_some())
}

/// The same for every path to one file.
pub(crate) fn identity(path: &Path) -> Result<PathBuf, ImportError> {
    match MemoryFiles::in_use() {
        Some(_) => Ok(without_dots(path)),
        None => path.canonicalize().map_err(|error| unreadable(path, &error)),
    }
}

/// The ending of a file's name, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file on the disk or in memory.
pub(crate) trait Opened: Read + Seek {}

impl<T: Read + Seek> Opened for T {}

/// Opens a regular file of at most `most_bytes`, and tells its size.
pub(crate) fn open(path: &Path, most_bytes: u64) -> Result<(Box<dyn Opened>, u64), ImportError> {
    let fail = |cause: String| ImportError::new(cause).in_file(path);
    let (file, size): (Box<dyn Opened>, _) = if let Some(files) = MemoryFiles::in_use() {
        let bytes = files.get(path).ok_or_else(|| unreadable(path, &io::ErrorKind::NotFound.into()))?;
        (Box::new(Cursor::new(bytes.clone())), bytes.len() as u64)
    } else {
        // Asked before opening, since opening a pipe waits for a writer.
        let about = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
        if !about.is_file() {
            return Err(fail(format!(
                "is {}, not a file",
                if about.is_dir() { "a folder" } else { "a pipe or device" }
            )));
        }
        (Box::new(File::open(path).map_err(|error| unreadable(path, &error))?), about.len())
    };
    if size > most_bytes {
        return Err(fail(format!("has {size} bytes; the limit for this kind of file is {most_bytes}")));
    }
    Ok((file, size))
}

/// The whole of a regular file of at most `most_bytes`.
pub(crate) fn read(path: &Path, most_bytes: u64) -> Result<Vec<u8>, ImportError> {
    let (file, size) = open(path, most_bytes)?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    Ok(bytes)
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> ImportError {
    let cause = if error.kind() == io::ErrorKind::NotFound {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        format!("there is no such file{}", spelling::did_you_mean(&name, neighbours(path).iter().map(String::as_str)))
    } else {
        format!("cannot be read: {error}")
    };
    ImportError::new(cause).in_file(path)
}

/// The names beside a missing file, in order.
fn neighbours(path: &Path) -> Vec<String> {
    const MOST_COMPARED: usize = 2000;
    if let Some(files) = MemoryFiles::in_use() {
        return files.paths().filter_map(|path| Some(path.file_name()?.to_str()?.into())).take(MOST_COMPARED).collect();
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let Ok(entries) = fs::read_dir(folder) else { return vec![] };
    let mut names: Vec<_> =
        entries.flatten().take(MOST_COMPARED).map(|entry| entry.file_name().to_string_lossy().to_string()).collect();
    names.sort();
    names
}
