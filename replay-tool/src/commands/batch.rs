//! The flags that `verify` and `rank` share: which files, on how many threads, and within which limits.

use crate::console::Console;
use crate::limits::LimitFlags;
use anyhow::{Result, anyhow, bail};
use rewheel_core::replay::{FileName, Verifier, find_recordings};
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

/// More threads than this would only take memory.
const MOST_JOBS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

#[derive(clap::Args)]
pub(super) struct BatchFlags {
    /// Recordings; folders, for every *.rwr below them; or `-` for a list of paths on stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How many files to verify at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The paths on stdin end in NUL, as from `find -print0`
    #[arg(long, short = '0')]
    null: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

impl BatchFlags {
    /// A batch reports its progress in thousandths of a file.
    pub const STEPS_PER_FILE: u64 = 1000;

    /// A verifier with these limits and the program's components.
    pub fn verifier(&self, console: &Console) -> Verifier {
        Verifier::new(self.limits.limits()).for_game(&console.game)
    }

    /// How many threads to use, for a number of files if it is known.
    pub fn jobs(&self, files: Option<usize>) -> NonZeroUsize {
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        let files = NonZeroUsize::new(files.unwrap_or(usize::MAX)).unwrap_or(NonZeroUsize::MIN);
        jobs.min(files).min(MOST_JOBS)
    }

    /// The recordings that the arguments name, and then those that stdin lists, each as soon as it has come.
    pub fn recordings(&self) -> Result<impl Iterator<Item = PathBuf> + Send + use<>> {
        if self.paths.is_empty() && io::stdin().is_terminal() {
            bail!("name the recordings or folders to verify, or pipe a list of them in");
        }
        let named: Vec<_> = self.named_paths().cloned().flat_map(find_recordings).collect();
        let listed = self.reads_stdin().then(|| listed_paths(if self.null { b'\0' } else { b'\n' }));
        Ok(named.into_iter().chain(listed.into_iter().flatten().flat_map(find_recordings)))
    }

    /// Whether stdin lists recordings, so that their number is not known in advance.
    pub fn reads_stdin(&self) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|path| is_stdin(path))
    }

    /// The error for a batch that turned out to be empty.
    pub fn nothing_found(&self) -> anyhow::Error {
        let places: Vec<_> = self.named_paths().map(|path| FileName(path).to_string()).collect();
        if places.is_empty() {
            anyhow!("stdin lists no recordings; name the files or folders to verify")
        } else {
            anyhow!("there are no *.rwr files in {}", places.join(", "))
        }
    }

    fn named_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().filter(|path| !is_stdin(path))
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn listed_paths(separator: u8) -> impl Iterator<Item = PathBuf> + Send {
    BufReader::new(io::stdin()).split(separator).map_while(Result::ok).filter_map(move |mut bytes| {
        bytes.pop_if(|last| separator == b'\n' && *last == b'\r');
        #[cfg(unix)]
        let path: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
        #[cfg(not(unix))]
        let path = String::from_utf8_lossy(&bytes).into_owned();
        (!path.is_empty()).then(|| path.into())
    })
}
