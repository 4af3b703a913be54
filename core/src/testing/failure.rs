//! How a property fails.

use super::{Run, Trial};
use crate::replay::{Field, OutputFile, diff_states, save_state};
use crate::world::Snapshot;
use core::fmt::{self, Display};
use std::boxed::Box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, io, vec};

/// What went wrong in one trial.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breach {
    /// The first tick at which it did.
    pub tick: u32,
    /// What it was, in words.
    pub problem: String,
    /// The fields that differ at that tick, if two states do.
    pub fields: Vec<Field>,
    states: Option<Box<[Snapshot; 2]>>,
}

impl Breach {
    /// A breach that is not a difference between two states.
    pub fn new(tick: u32, problem: impl Display) -> Self {
        Self { tick, problem: problem.to_string(), fields: Vec::new(), states: None }
    }

    /// Fails, and names the fields, unless two states are the same to the bit.
    pub fn unless_equal(expected: &Snapshot, found: &Snapshot) -> Result<(), Self> {
        if expected == found {
            return Ok(());
        }
        let (fields, states) = (diff_states(expected, found), Some(Box::new([expected.clone(), found.clone()])));
        let same_content = expected.content_hash() == found.content_hash();
        let problem = if same_content { "the states differ" } else { "the content differs" };
        Err(Self { fields, states, ..Self::new(expected.tick(), problem) })
    }

    /// The names and bytes of the files that show it.
    pub(super) fn evidence(&self, run: &Run<'_>) -> Vec<(&'static str, Vec<u8>)> {
        let mut files = vec![("run", run.recording())];
        let states = self.states.iter().flat_map(|states| ["expected", "found"].into_iter().zip(states.iter()));
        files.extend(states.map(|(name, state)| (name, save_state(run.world.definitions(), state))));
        files
    }
}

/// A property that does not hold, with the smallest trial that was found to show it.
#[non_exhaustive]
pub struct Failure {
    /// The property's name.
    pub property: String,
    /// What went wrong.
    pub breach: Breach,
    /// Where it did.
    pub trial: Trial,
    /// A recording of the straight run and, if two states differ, each of them; or why these could not be written.
    pub files: io::Result<Vec<PathBuf>>,
}

/// Writes a failure's files into a folder, and returns their paths.
pub(super) fn write_evidence(folder: &Path, property: &str, files: &[(&str, Vec<u8>)]) -> io::Result<Vec<PathBuf>> {
    let stem = property.replace(|letter: char| !letter.is_alphanumeric(), "-");
    let write = |(name, bytes): &(&str, Vec<u8>)| {
        let path = folder.join(format!("{stem}-{name}.rwr"));
        let mut file = OutputFile::create(&path)?;
        file.write_all(bytes)?;
        file.commit().map(|()| path)
    };
    files.iter().map(write).collect()
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A difference soon spreads to every field.
        const MOST_FIELDS: usize = 8;
        let Self { property, breach: Breach { tick, problem, fields, .. }, trial, files } = self;
        writeln!(f, "{property} fails at tick {tick}: {problem}")?;
        fields.iter().take(MOST_FIELDS).try_for_each(|field| writeln!(f, "  {field}"))?;
        if fields.len() > MOST_FIELDS {
            writeln!(f, "  and {} more fields", fields.len() - MOST_FIELDS)?;
        }
        let Trial { scene, ticks, inputs, orders, rollbacks } = trial;
        let [inputs, orders, rollbacks] = [inputs.len(), orders.len(), rollbacks.len()];
        writeln!(f, "smallest trial: {scene:?}")?;
        writeln!(f, "  ticks: {ticks}, changes of input: {inputs}, commands: {orders}, rollbacks: {rollbacks}")?;
        match files.as_deref() {
            Ok([run, expected, found]) => {
                write!(
                    f,
                    "recording: {}\ncompare: rewheel diff {} {}",
                    run.display(),
                    expected.display(),
                    found.display()
                )
            }
            Ok([run, ..]) => write!(f, "recording: {}", run.display()),
            Ok([]) => write!(f, "no recording could be made"),
            Err(error) => write!(f, "no recording could be written: {error}"),
        }
    }
}

/// The same as `Display`, so that `unwrap` prints something readable.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for Failure {}
