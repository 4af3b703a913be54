//! A recording that stays on disk while it is read.

use crate::replay::{Fault, Limits, Source};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::vec::Vec;

/// Bytes read from the disk at a time.
const WINDOW: u64 = 64 * 1024;

/// A file as a [`Source`], read through a small window however long it is.
#[derive(Debug)]
pub struct FileSource {
    /// `None` for a pipe, which cannot be read twice and so lies whole in the window.
    file: Option<File>,
    window: Vec<u8>,
    window_start: u64,
}

impl FileSource {
    /// Opens a file. A pipe is read at once, up to the limit on bytes.
    pub fn open(path: &Path, limits: &Limits) -> Result<Self, Fault> {
        let file = File::open(path).map_err(Fault::unreadable)?;
        if file.metadata().map_err(Fault::unreadable)?.is_file() {
            return Ok(Self { file: Some(file), window: Vec::new(), window_start: 0 });
        }
        let mut window = Vec::new();
        file.take((limits.bytes as u64).saturating_add(1)).read_to_end(&mut window).map_err(Fault::unreadable)?;
        limits.admit_bytes(window.len() as u64, "piped bytes")?;
        Ok(Self { file: None, window, window_start: 0 })
    }

    fn cover(&mut self, offset: u64, length: u64) -> io::Result<()> {
        let covered = offset >= self.window_start && offset + length <= self.window_start + self.window.len() as u64;
        if let Some(file) = self.file.as_mut().filter(|_| !covered) {
            self.window.clear();
            self.window_start = file.seek(SeekFrom::Start(offset))?;
            file.take(length.max(WINDOW)).read_to_end(&mut self.window)?;
        }
        Ok(())
    }
}

impl Source for FileSource {
    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<usize, Fault> {
        self.cover(offset, buffer.len() as u64).map_err(Fault::unreadable)?;
        self.window.read_at(offset - self.window_start, buffer)
    }
}
