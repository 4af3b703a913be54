//! The files in `fixtures/`, built in, so that a target without a disk can check them too.
//!
//! This code is as frozen as the lists that it checks. It uses only released API, and names each value that it pins, so a
//! type can gain a field or a variant without changing a digest.

mod built_in;
mod digest;
mod events;
mod math;
mod readings;
mod recordings;
mod scenarios;
mod second;
mod stored;

pub use scenarios::load;
pub use stored::{BAKED, outcome_of};

use crate::{Gadgets, Referee};
use include_dir::{Dir, File, include_dir};
use rewheel_core::world::Edition;
use rewheel_core::world::game::Game;
use std::error::Error;

static FIXTURES: Dir<'_> = include_dir!("$REWHEEL_FIXTURES");

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Each folder lists its goldens in this file, a line each: a name, and what it should give.
pub const LIST: &str = "expected.txt";

/// The release that a list was written for. A later one's probes pin all that an earlier one's do, and what is new.
#[derive(Clone, Copy, PartialEq)]
enum Release {
    First,
    Second,
}

impl Release {
    /// The edition that it brought.
    fn edition(self) -> Edition {
        match self {
            Self::First => Edition::Physics1,
            Self::Second => Edition::Physics2,
        }
    }
}

/// The components that the goldens' scenarios and recordings may have.
pub fn game() -> Game {
    Game::default().with::<Gadgets>().with::<Referee>()
}

/// One line of a [`LIST`].
#[derive(Debug)]
pub struct Golden {
    /// Below `fixtures/`.
    pub folder: &'static str,
    /// A file's name, or a probe and what it looks at, such as `read:format-1-physics-1/race.rwr`.
    pub name: &'static str,
    /// A checksum, a content hash, or a probe's `topic=value` words.
    pub expected: &'static str,
}

/// Every line of every list.
pub fn all() -> impl Iterator<Item = Golden> {
    FIXTURES.dirs().flat_map(|folder| {
        let list = folder.get_file(folder.path().join(LIST)).and_then(File::contents_utf8).unwrap_or_default();
        let folder = folder.path().to_str().unwrap_or_default();
        list.lines().map(move |line| {
            let (name, expected) = line.split_once(' ').unwrap_or((line, ""));
            Golden { folder, name, expected }
        })
    })
}

impl Golden {
    /// What it gives today.
    pub fn outcome(&self) -> Outcome<String> {
        let release = if self.folder == "release-2" { Release::Second } else { Release::First };
        match self.name.split(':').collect::<Vec<_>>()[..] {
            [file] => outcome_of(file, &files_in(self.folder)),
            ["math", topic] => math::sweep(topic),
            ["car", name] => built_in::car(release, name),
            ["preset", name] => built_in::preset(release, name),
            ["content", "default"] => built_in::default_content(release),
            ["run", scenario] => scenarios::run(scenario),
            ["spy", scenario] => scenarios::spy(release, scenario),
            ["read", recording] => recordings::read(release, recording),
            ["lanes", recording] => recordings::on_other_lanes(recording),
            ["verify", recording] => recordings::verify(release, recording, None),
            ["verify", recording, rulebook] => recordings::verify(release, recording, Some(rulebook)),
            _ => Err("no such probe is known".into()),
        }
    }

    /// Fails unless it gives what its list says. The error has only the words that differ.
    pub fn check(&self) -> Outcome<()> {
        let found = self.outcome()?;
        if found == self.expected {
            return Ok(());
        }
        let (found, expected) = (words_only_in(&found, self.expected), words_only_in(self.expected, &found));
        Err(format!("it gives `{found}`, not `{expected}`").into())
    }
}

fn words_only_in(line: &str, other: &str) -> String {
    line.split(' ').filter(|&word| !other.split(' ').any(|it| it == word)).collect::<Vec<_>>().join(" ")
}

/// The names and bytes of a folder's files.
pub(crate) fn files_in(folder: &str) -> Vec<(&'static str, &'static [u8])> {
    let files = FIXTURES.get_dir(folder).into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_name()?.to_str()?, file.contents()))).collect()
}

/// The bytes of a file below `fixtures/`.
fn bytes_of(path: &str) -> Outcome<&'static [u8]> {
    Ok(FIXTURES.get_file(path).ok_or_else(|| format!("{path} is missing"))?.contents())
}
