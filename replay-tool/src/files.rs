//! Opens what the commands read, with errors that name the file.

use crate::console::{Console, one_line};
use crate::limits::{LimitFlags, flag_of};
use anyhow::{Context, Result, anyhow, bail};
use rewheel_core::drivers::Drivers;
use rewheel_core::import::Scenario;
use rewheel_core::replay::{Fault, FileName, FileSource, Limits, Reader, Resimulation, Rulebook, Summary, chunks};
use rewheel_core::world::Definitions;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Loads a scenario and prints its warnings.
pub(crate) fn load_scenario(path: &Path, console: &Console) -> Result<Scenario> {
    if beginning(path).starts_with(&chunks::MAGIC) {
        bail!("{}: this is a recording or baked content, and a scenario (.toml) is needed", FileName(path));
    }
    let built_in = (!path.is_file()).then(|| console.program.built_in(path)).flatten();
    let scenario = built_in.unwrap_or_else(|| Scenario::load_for(path, &console.game))?;
    scenario.warnings.iter().for_each(|warning| console.warn(warning));
    Ok(scenario)
}

/// The first bytes of a file, enough to tell its kind. A pipe is left unread, and gives none.
pub(crate) fn beginning(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(16).read_to_end(&mut bytes));
    }
    bytes
}

/// Loads a scenario or baked content, and lists the files that it was read from.
pub(crate) fn load_rulebook(path: &Path, console: &Console) -> Result<(Rulebook, Vec<PathBuf>)> {
    let beginning = beginning(path);
    if !beginning.starts_with(&chunks::MAGIC) {
        let scenario = load_scenario(path, console)?;
        return Ok((scenario.rulebook(), scenario.sources));
    }
    if !Rulebook::is_baked(&beginning) {
        bail!("{}: this is a recording, and a scenario or what `rewheel bake` wrote is needed", FileName(path));
    }
    let bytes = fs::read(path).with_context(|| FileName(path).to_string())?;
    // An event is the user's own, so it may take as long to bake as its scenario would.
    let mut limits = Limits::default();
    limits.load_work = u64::MAX;
    let rulebook = Rulebook::from_baked_for::<Drivers>(&bytes, &limits, &console.game)
        .map_err(|fault| anyhow!("{}: {}", FileName(path), one_line(fault)))?;
    Ok((rulebook, vec![path.into()]))
}

/// Turns a fault into an error that names the file, and the flag that raises a limit if one was passed.
pub(crate) fn in_file(path: &Path) -> impl Fn(Fault) -> anyhow::Error {
    move |fault| match fault.limit {
        Some(limit) => anyhow!("{}: {}; {} raises it", FileName(path), one_line(fault), flag_of(limit)),
        None => anyhow!("{}: {}", FileName(path), one_line(fault)),
    }
}

pub(crate) fn read_recording(path: &Path, limits: &Limits) -> Result<Reader<FileSource>> {
    FileSource::open(path, limits).and_then(|file| Reader::open(file, limits)).map_err(in_file(path))
}

/// The flags of the commands that resimulate recordings without judging them.
#[derive(clap::Args)]
pub(crate) struct ContentFlag {
    /// A scenario or baked content that supplies what thin recordings leave out
    #[arg(long, value_name = "SCENARIO")]
    against: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitFlags,
}

/// Opens recordings, and keeps track of every file read on the way.
pub(crate) struct Recordings {
    content: Option<Arc<Definitions>>,
    limits: Limits,
    pub inputs: Vec<PathBuf>,
}

impl Recordings {
    pub fn new(flag: &ContentFlag, console: &Console) -> Result<Self> {
        let limits = flag.limits.limits();
        let Some(path) = &flag.against else { return Ok(Self { content: None, limits, inputs: Vec::new() }) };
        let (rulebook, inputs) = load_rulebook(path, console)?;
        Ok(Self { content: Some(rulebook.definitions().clone()), limits, inputs })
    }

    pub fn open(&mut self, path: &Path, console: &Console) -> Result<Resimulation<FileSource>> {
        let reader = read_recording(path, &self.limits)?.for_game(&console.game);
        let summary = reader.summary();
        let lacks_content = summary.header.thin && self.content.is_none();
        if summary.cut.is_some() && !is_saved_state(summary) {
            console.warn(format_args!("{} is cut short after tick {}", FileName(path), summary.last_tick));
        }
        self.inputs.push(path.into());
        Resimulation::new(reader, self.content.as_ref()).map_err(|fault| match in_file(path)(fault) {
            error if lacks_content => anyhow!("{error}; name its scenario with --against"),
            error => error,
        })
    }

    /// The same, whole in memory.
    #[cfg(feature = "window")]
    pub fn clip(&mut self, path: &Path, console: &Console) -> Result<rewheel_core::replay::Clip> {
        // Opening it first refuses a file that is too large before it is read, and bakes its content once.
        let content = self.open(path, console)?.world().definitions().clone();
        let bytes = fs::read(path).with_context(|| FileName(path).to_string())?;
        rewheel_core::replay::Clip::from_bytes_within(bytes, Some(&content), &self.limits, &console.game)
            .map_err(in_file(path))
    }
}

/// Whether it is one state and no more, as a desynced match saves.
pub(crate) fn is_saved_state(summary: &Summary) -> bool {
    summary.from_state && summary.first_tick == summary.last_tick && summary.cut.is_some()
}
