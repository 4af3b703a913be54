//! Files that are not on a disk.

use core::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Files in memory, for a browser, an archive, or uploads that must reach nothing else.
///
/// ```
/// use rewheel_core::import::{MemoryFiles, Scenario};
///
/// let mut files = MemoryFiles::default();
/// files.insert("cars/heavy.toml", "base = 'sedan'\nchassis.mass = 1900".as_bytes());
/// files.insert("race.toml", "[[plane]]\n[[car]]\nmodel = 'cars/heavy.toml'".as_bytes());
/// assert!(files.in_place_of_the_disk(|| Scenario::load("race.toml")).is_ok());
/// assert!(files.in_place_of_the_disk(|| Scenario::load("Cargo.toml")).unwrap_err().cause.contains("no such file"));
/// ```
#[derive(Clone, Default)]
pub struct MemoryFiles(Arc<BTreeMap<PathBuf, Arc<[u8]>>>);

std::thread_local! {
    static IN_USE: RefCell<Option<MemoryFiles>> = const { RefCell::new(None) };
}

impl MemoryFiles {
    /// Adds a file, or replaces one.
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) {
        Arc::make_mut(&mut self.0).insert(without_dots(path.as_ref()), bytes.into());
    }

    /// Runs `load`, during which all that this module reads on this thread comes from these files.
    pub fn in_place_of_the_disk<T>(&self, load: impl FnOnce() -> T) -> T {
        struct Restore(Option<MemoryFiles>);
        impl Drop for Restore {
            fn drop(&mut self) {
                IN_USE.set(self.0.take());
            }
        }
        let _restore = Restore(IN_USE.replace(Some(self.clone())));
        load()
    }

    pub(super) fn in_use() -> Option<Self> {
        IN_USE.with_borrow(Clone::clone)
    }

    pub(super) fn get(&self, path: &Path) -> Option<&Arc<[u8]>> {
        self.0.get(&without_dots(path))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }
}

impl core::fmt::Debug for MemoryFiles {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}

pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}
