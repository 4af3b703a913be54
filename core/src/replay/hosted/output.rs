//! Writes a file without ever leaving half of it in an older one's place.

use std::format;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::string::String;
use tempfile::TempPath;

/// A file that replaces an older one of its name only on [`commit`](Self::commit). Its folder is created.
///
/// Devices and pipes, such as `/dev/stdout`, are written as they are. A link is followed, and stays a link.
#[derive(Debug)]
pub struct OutputFile {
    file: BufWriter<File>,
    /// `None` if the file is written under its final name.
    draft: Option<Draft>,
}

/// A temporary file beside the one that it will replace.
#[derive(Debug)]
struct Draft {
    path: TempPath,
    target: PathBuf,
}

/// How much of the target's name a draft repeats, so that its own is not too long where the target's just fits.
const DRAFT_STEM_CHARS: usize = 48;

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
        let direct = |file| Self { file: BufWriter::new(file), draft: None };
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
        let stem: String = name.to_string_lossy().chars().take(DRAFT_STEM_CHARS).collect();
        // Opened here so that it gets the usual permissions, where a temporary file would be private.
        let (file, path) = tempfile::Builder::new()
            .prefix(&format!("{stem}."))
            .suffix(".partial")
            .disable_cleanup(live)
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        if let Some(older) = older {
            file.set_permissions(older.permissions())?;
        }
        Ok(Self { file: BufWriter::new(file), draft: Some(Draft { path, target }) })
    }

    /// Writes what is buffered, and gives the file its name.
    pub fn commit(mut self) -> io::Result<()> {
        self.file.flush()?;
        if let Some(Draft { path, target }) = self.draft {
            // Otherwise a power cut could leave the name on an empty file.
            self.file.get_ref().sync_all()?;
            path.persist(target)?;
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

    #[test]
    fn an_abandoned_live_file_stays_beside_the_older_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lap.rwr");
        fs::write(&path, "old").unwrap();
        drop(written(OutputFile::live(&path).unwrap()));
        let mut files = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let draft = files.find(|file| file.extension().unwrap() == "partial").unwrap();
        assert_eq!([fs::read(path).unwrap(), fs::read(draft).unwrap()], [b"old", b"new"]);
    }

    #[cfg(unix)]
    #[test]
    fn a_new_file_has_the_usual_permissions_and_a_replaced_one_keeps_its_own() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let (plain, path) = (folder.path().join("plain"), folder.path().join("out"));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::write(&plain, "").unwrap();
        written(OutputFile::create(&path).unwrap()).commit().unwrap();
        assert_eq!(mode(&path), mode(&plain));
        fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
        written(OutputFile::create(&path).unwrap()).commit().unwrap();
        assert_eq!(mode(&path), 0o640);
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
