//! Reading files of bounded size.

use super::{ImportError, spelling};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

/// The file that a path written in a file of `folder` means. Windows' separators are understood everywhere.
pub(crate) fn beside(folder: &Path, written: &str) -> PathBuf {
    let path = folder.join(written);
    if written.contains('\\') && !path.exists() { folder.join(written.replace('\\', "/")) } else { path }
}

/// The ending of a file's name, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Opens a regular file of at most `most_bytes`, and tells its size.
pub(crate) fn open(path: &Path, most_bytes: u64) -> Result<(File, u64), ImportError> {
    let fail = |cause: String| ImportError::new(cause).in_file(path);
    // Asked before opening, since opening a pipe waits for a writer.
    let about = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    if !about.is_file() {
        return Err(fail(format!("is {}, not a file", if about.is_dir() { "a folder" } else { "a pipe or device" })));
    }
    if about.len() > most_bytes {
        return Err(fail(format!("has {} bytes; the limit for this kind of file is {most_bytes}", about.len())));
    }
    Ok((File::open(path).map_err(|error| unreadable(path, &error))?, about.len()))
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
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let Ok(entries) = fs::read_dir(folder) else { return vec![] };
    let mut names: Vec<_> =
        entries.flatten().take(MOST_COMPARED).map(|entry| entry.file_name().to_string_lossy().to_string()).collect();
    names.sort();
    names
}
