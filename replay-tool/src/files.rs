//! Opens what the commands read and write, with errors that name the file.

use crate::console::{Console, is_closed_pipe, one_line};
use crate::limits::{LimitFlags, flag_of};
use anyhow::{Context, Result, anyhow, bail};
use rewheel_core::drivers::Drivers;
use rewheel_core::import::Scenario;
use rewheel_core::replay::{
    Fault, FileName, FileSource, Limits, OutputFile, Reader, Resimulation, Rulebook, Summary, chunks,
};
use rewheel_core::world::Definitions;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};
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
            false => Sink::File(open(path).map_err(|error| naming(path, error))?),
        };
        Ok(Self { sink, path: path.into() })
    }

    pub fn commit(self) -> Result<()> {
        let outcome = match self.sink {
            Sink::File(file) => file.commit(),
            Sink::Stdout(mut stdout) => stdout.flush(),
        };
        Ok(outcome.map_err(|error| naming(&self.path, error))?)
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

fn naming(path: &Path, error: io::Error) -> io::Error {
    if is_closed_pipe(&error) {
        return error;
    }
    io::Error::new(error.kind(), format!("cannot write {}: {error}", FileName(path)))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink().write(bytes).map_err(|error| naming(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink().flush().map_err(|error| naming(&self.path, error))
    }
}
