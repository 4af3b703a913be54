//! Loads a scenario again when one of its files is saved.

use rewheel_core::import::{ImportError, Scenario};
use rewheel_core::world::game::Game;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

/// Between looks at the files. One must stay the same for as long before it is read, as it may be half written.
const PERIOD: Duration = Duration::from_millis(250);

pub(crate) type Reloaded = Result<Scenario, ImportError>;

/// Gives each new version of the scenario at `path`, whose present version was read from `sources`.
pub(crate) fn watch(path: PathBuf, sources: Vec<PathBuf>, game: Game) -> Receiver<Reloaded> {
    let (sender, receiver) = channel();
    let loaded = stamps(&sources);
    // A large level takes seconds to load, and the window drives on meanwhile.
    thread::spawn(move || Watcher { path, sources, loaded, game }.run(&sender));
    receiver
}

/// When each file was saved, and its length; `None` for one that is not there.
type Stamps = Vec<Option<(SystemTime, u64)>>;

fn stamps(files: &[PathBuf]) -> Stamps {
    files.iter().map(|file| fs::metadata(file).and_then(|it| Ok((it.modified()?, it.len()))).ok()).collect()
}

struct Watcher {
    path: PathBuf,
    sources: Vec<PathBuf>,
    loaded: Stamps,
    game: Game,
}

impl Watcher {
    fn run(mut self, sender: &Sender<Reloaded>) {
        let mut seen = self.loaded.clone();
        loop {
            thread::sleep(PERIOD);
            let before = std::mem::replace(&mut seen, stamps(&self.sources));
            if seen == self.loaded || seen != before {
                continue;
            }
            let reloaded = Scenario::load_for(&self.path, &self.game);
            // The fault may lie in a file that is named for the first time, and be mended there.
            let named = match &reloaded {
                Ok(scenario) => scenario.sources.clone(),
                Err(error) => error.file.iter().cloned().collect(),
            };
            let new: Vec<_> = named.into_iter().filter(|file| !self.sources.contains(file)).collect();
            seen.extend(stamps(&new));
            self.sources.extend(new);
            self.loaded.clone_from(&seen);
            if sender.send(reloaded).is_err() {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_car_is_loaded_again_and_so_is_one_that_was_wrong_and_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        write("level.toml", "[[car]]\nmodel = 'car.toml'");
        write("car.toml", "base = 'coupe'");
        let path = folder.path().join("level.toml");
        let versions = watch(path.clone(), Scenario::load(&path).unwrap().sources, Game::default());
        let next = || versions.recv_timeout(Duration::from_secs(60)).unwrap();
        let mass = |scenario: Scenario| scenario.world().unwrap().car(0).unwrap().def().chassis.mass.round();

        write("car.toml", "base = 'coupe'\nchassis.mass = 1500");
        assert_eq!(mass(next().unwrap()), 1500);
        write("other.toml", "chassis.mass = -1");
        write("level.toml", "[[car]]\nmodel = 'other.toml'");
        assert!(next().unwrap_err().cause.contains("chassis.mass"));
        write("other.toml", "chassis.mass = 1234");
        assert_eq!(mass(next().unwrap()), 1234);
    }
}
