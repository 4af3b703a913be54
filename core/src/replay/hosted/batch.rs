//! Verifies many files on many threads.

use super::FileSource;
use crate::replay::{Fault, Report, Verifier};
use core::num::NonZeroUsize;
use core::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::vec::Vec;
use std::{fs, thread, vec};

/// The path itself, or if it is a folder, every `*.rwr` file below it in order of name.
///
/// Links to folders are not followed, so no loop can trap it. A folder that cannot be listed is given as it is, so
/// that it gets a verdict like any unreadable file.
pub fn find_recordings(path: PathBuf) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path];
    }
    let Ok(entries) = fs::read_dir(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>) else { return vec![path] };
    let mut paths: Vec<_> = entries.iter().map(fs::DirEntry::path).collect();
    paths.sort();
    let has_rwr_extension =
        |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rwr"));
    // A pipe would hold the batch up for ever. A broken link is kept, and reported.
    paths.retain(|path| match fs::metadata(path) {
        Ok(found) if found.is_dir() => !path.is_symlink(),
        Ok(found) => found.is_file() && has_rwr_extension(path),
        Err(_) => has_rwr_extension(path),
    });
    paths.into_iter().flat_map(find_recordings).collect()
}

impl Verifier {
    /// The verdict on one file, which is streamed from the disk. `progress` is as for
    /// [`verify_with_progress`](Self::verify_with_progress).
    pub fn verify_file(&mut self, path: &Path, progress: &mut dyn FnMut(u32, u32)) -> Report {
        match FileSource::open(path, self.limits()) {
            Ok(file) => self.verify_with_progress(file, progress),
            Err(fault) => fault.into(),
        }
    }
}

/// Verifies files on `jobs` threads, and hands each report to `each` on the calling thread as soon as it is ready.
///
/// `paths` is drawn on only as threads come free, so it may be a queue that never ends. If `each` breaks, the files
/// under way are finished and dropped. `progress` gets the thousandths of a file by which the work has moved on.
pub fn verify_files<B>(
    verifier: &Verifier,
    paths: impl Iterator<Item = PathBuf> + Send,
    jobs: NonZeroUsize,
    progress: impl Fn(u64) + Sync,
    mut each: impl FnMut(&Path, Report) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let queue = Mutex::new(paths);
    let next = || queue.lock().ok()?.next();
    let (sender, reports) = mpsc::sync_channel(jobs.get());
    thread::scope(|scope| {
        for _ in 0..jobs.get() {
            let sender = sender.clone();
            let mut verifier = verifier.clone();
            let next = &next;
            let progress = &progress;
            scope.spawn(move || {
                while let Some(path) = next() {
                    let report = verify_one(&mut verifier, &path, progress);
                    if sender.send((path, report)).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        reports.into_iter().try_for_each(|(path, report)| each(&path, report))
    })
}

fn verify_one(verifier: &mut Verifier, path: &Path, progress: &impl Fn(u64)) -> Report {
    let mut reported = 0;
    let mut report_progress = |done: u32, all: u32| {
        let thousandths = u64::from(done) * 1000 / u64::from(all);
        progress(thousandths - core::mem::replace(&mut reported, thousandths));
    };
    // No file is known to cause a panic, but should one, the rest of the batch still gets its verdicts.
    let attempt =
        std::panic::catch_unwind(core::panic::AssertUnwindSafe(|| verifier.verify_file(path, &mut report_progress)));
    report_progress(1, 1);
    attempt
        .unwrap_or_else(|_| Fault::unsupported("the verifier failed on it; please report this, with the file").into())
}
