//! Files that are not on a disk.

use super::document::Node;
use super::{ImportError, Scenario, file, mesh};
use crate::world::game::Game;
use core::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::vec::Vec;

/// Files in memory, for an engine's assets, a browser, an archive, or uploads that must reach nothing else. Clones share
/// the bytes, and any thread can load from them.
///
/// ```
/// use rewheel_core::import::MemoryFiles;
///
/// let mut files = MemoryFiles::default();
/// files.insert("cars/heavy.toml", "base = 'sedan'\nchassis.mass = 1900".as_bytes());
/// files.insert("race.toml", "[[plane]]\n[[car]]\nmodel = 'cars/heavy.toml'".as_bytes());
/// let game = Default::default();
/// assert!(files.load_scenario("race.toml", &game).is_ok());
/// assert!(files.load_scenario("Cargo.toml", &game).unwrap_err().cause.contains("no such file"));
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

    /// Every file, in the order of the paths.
    pub fn iter(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.0.iter().map(|(path, bytes)| (path.as_path(), &bytes[..]))
    }

    /// Loads the scenario at `path`, from these files alone.
    pub fn load_scenario(&self, path: impl AsRef<Path>, game: &Game) -> Result<Scenario, ImportError> {
        self.in_place_of_the_disk(|| Scenario::load_for(path, game))
    }

    /// The files that the one at `path` names, and that are not here yet.
    ///
    /// An engine fetches each from its own assets, inserts it, and asks again about that one. It passes over those that
    /// it cannot find, since loading then says which is missing and where it is named.
    pub fn missing_for(&self, path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let mut names = Vec::new();
        match (&file::extension(path)[..], self.get(path)) {
            ("toml", Some(_)) => {
                if let Ok(document) = self.in_place_of_the_disk(|| Node::load(path, &mut Vec::new())) {
                    document.collect_text(&mut names);
                }
                names.retain(|name| Path::new(name).extension().is_some());
            }
            ("gltf" | "glb", Some(bytes)) => names = mesh::buffer_files(bytes),
            _ => {}
        }
        let folder = path.parent().unwrap_or(path);
        let mut paths = Vec::from_iter(names.iter().map(|name| without_dots(&folder.join(name.replace('\\', "/")))));
        paths.sort();
        paths.dedup();
        paths.retain(|path| self.get(path).is_none());
        paths
    }

    /// Runs `load`, during which all that this module reads on this thread comes from these files. It serves the loaders
    /// of cars, meshes and tracks; a thread that `load` starts must call it too.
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
