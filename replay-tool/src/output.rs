//! The files that the commands write, with errors that name the file.

use crate::console::{Console, is_closed_pipe};
use anyhow::{Result, bail};
use rewheel_core::replay::{FileName, OutputFile};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

/// Refuses an output that is also an input, or another output, however the paths are spelt.
pub(crate) fn check_outputs(outputs: &[impl AsRef<Path>], inputs: &[impl AsRef<Path>]) -> Result<()> {
    let inputs: Vec<_> = inputs.iter().map(|input| resolved(input.as_ref())).collect();
    let mut earlier = Vec::new();
    for output in outputs.iter().map(AsRef::as_ref) {
        let target = if is_stdout(output) { PathBuf::new() } else { resolved(output) };
        if inputs.contains(&target) {
            bail!("{} is an input, so it will not be overwritten; choose another name", FileName(output));
        }
        if earlier.contains(&target) && target != Path::new("/dev/null") {
            bail!("{} is named as two outputs; give each its own file", FileName(output));
        }
        earlier.push(target);
    }
    Ok(())
}

/// A path without links or dots, also where its last parts do not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            part => whole.push(part),
        }
        whole = fs::canonicalize(&whole).unwrap_or(whole);
    }
    whole
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

enum Sink {
    File(OutputFile),
    Stdout(BufWriter<io::Stdout>),
}

/// An [`OutputFile`], or stdout for `-`, whose errors name it.
pub(crate) struct Output {
    sink: Sink,
    path: PathBuf,
}

impl Output {
    /// See [`OutputFile::create`].
    pub fn create(path: &Path, console: &Console) -> Result<Self> {
        Self::open(path, console, |path| OutputFile::create(path))
    }

    /// See [`OutputFile::live`].
    pub fn live(path: &Path, console: &Console) -> Result<Self> {
        Self::open(path, console, |path| OutputFile::live(path))
    }

    fn open(path: &Path, console: &Console, open: impl Fn(&Path) -> io::Result<OutputFile>) -> Result<Self> {
        let sink = match is_stdout(path) {
            true if console.json => bail!("--json keeps stdout to itself; name a file in place of {}", FileName(path)),
            true => Sink::Stdout(BufWriter::new(io::stdout())),
            false => Sink::File(open(path).map_err(|error| write_error(path, error))?),
        };
        Ok(Self { sink, path: path.into() })
    }

    pub fn commit(self) -> Result<()> {
        let outcome = match self.sink {
            Sink::File(file) => file.commit(),
            Sink::Stdout(mut stdout) => stdout.flush(),
        };
        Ok(outcome.map_err(|error| write_error(&self.path, error))?)
    }

    /// Replaces no older file until all the new ones are written.
    pub fn commit_all(mut outputs: Vec<Self>) -> Result<()> {
        outputs.iter_mut().try_for_each(Write::flush)?;
        outputs.into_iter().try_for_each(Self::commit)
    }

    /// Writes the bytes that are left, and commits.
    pub fn finish(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes)?;
        self.commit()
    }

    fn sink(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::File(file) => file,
            Sink::Stdout(stdout) => stdout,
        }
    }
}

fn write_error(path: &Path, error: io::Error) -> io::Error {
    if is_closed_pipe(&error) {
        return error;
    }
    io::Error::new(error.kind(), format!("cannot write {}: {error}", FileName(path)))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink().write(bytes).map_err(|error| write_error(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink().flush().map_err(|error| write_error(&self.path, error))
    }
}
