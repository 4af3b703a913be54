//! Writes a file without ever leaving half of it in an older one's place.

use core::sync::atomic::{AtomicU32, Ordering};
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::{format, process};

/// A file that replaces an older one of its name only on [`commit`](Self::commit). Its folder is created.
///
/// Devices and pipes, such as `/dev/stdout`, are written as they are. A link is followed, and stays a link.
#[derive(Debug)]
pub struct OutputFile {
    file: BufWriter<File>,
    /// The file being written and the name that it gets, unless it has that already.
    draft: Option<(PathBuf, PathBuf)>,
    keeps_draft: bool,
}

impl OutputFile {
    /// A file that appears only once it is whole. Dropping it uncommitted leaves nothing behind.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::open(path.as_ref(), false)
    }

    /// A file whose beginning is worth keeping if the program dies, such as a recording. It grows under its own
    /// name, or, if an older file has that, beside it under a name that ends in `.partial`.
    pub fn live(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::open(path.as_ref(), true)
    }

    fn open(path: &Path, live: bool) -> io::Result<Self> {
        static DRAFTS: AtomicU32 = AtomicU32::new(0);
        let direct = |file| Self { file: BufWriter::new(file), draft: None, keeps_draft: true };
        let older = match fs::metadata(path) {
            Ok(older) if !older.is_file() => return OpenOptions::new().write(true).open(path).map(direct),
            Ok(older) => Some(older),
            Err(_) => None,
        };
        if older.as_ref().is_some_and(|older| older.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let target = if older.is_some() { fs::canonicalize(path)? } else { path.to_path_buf() };
        let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the path names no file"));
        };
        fs::create_dir_all(folder)?;
        if live && older.is_none() {
            return File::create(&target).map(direct);
        }
        // Only the start of the name, so that the draft's is not too long where the target's just fits.
        let stem: std::string::String = name.to_string_lossy().chars().take(48).collect();
        let draft = folder.join(format!("{stem}.{}-{}.partial", process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed)));
        let file = File::create(&draft)?;
        let output = Self { file: BufWriter::new(file), draft: Some((draft, target)), keeps_draft: live };
        if let Some(older) = older {
            output.file.get_ref().set_permissions(older.permissions())?;
        }
        Ok(output)
    }

    /// Writes what is buffered, and gives the file its name.
    pub fn commit(mut self) -> io::Result<()> {
        self.file.flush()?;
        if let Some((draft, target)) = &self.draft {
            // Otherwise a power cut could leave the new name on an empty file.
            if target.exists() {
                self.file.get_ref().sync_data()?;
            }
            fs::rename(draft, target)?;
            self.draft = None;
        }
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        if let Some((draft, _)) = self.draft.as_ref().filter(|_| !self.keeps_draft) {
            let _ = fs::remove_file(draft);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(mut file: OutputFile) -> OutputFile {
        file.write_all(b"new").and_then(|()| file.flush()).unwrap();
        file
    }

    #[test]
    fn an_older_file_is_replaced_only_on_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        for open in [OutputFile::create, OutputFile::live] {
            fs::write(&path, "old").unwrap();
            let file = written(open(&path).unwrap());
            assert_eq!(fs::read(&path).unwrap(), b"old");
            file.commit().unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"new");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }

    #[test]
    fn an_abandoned_file_leaves_nothing_unless_it_is_live() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("made/on/demand.rwr");
        drop(written(OutputFile::create(&path).unwrap()));
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 0);
        drop(written(OutputFile::live(&path).unwrap()));
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").and_then(|()| std::os::unix::fs::symlink(&real, &link)).unwrap();
        written(OutputFile::create(&link).unwrap()).commit().unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"new");
    }
}
