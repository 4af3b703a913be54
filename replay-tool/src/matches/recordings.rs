//! The files that a live peer writes: a recording of each round, and both states of a desync.

use crate::console::Console;
use crate::output::{Output, is_stdout};
use anyhow::Result;
use rewheel_core::replay::save_state;
use rewheel_net::{Desync, Notice, Session};
use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Anybody with the key can claim a desync, and must not be able to fill the disk with them.
const MOST_DESYNCS_SAVED: usize = 8;

pub(super) struct MatchFiles {
    path: Option<PathBuf>,
    rounds: u32,
    output: Option<Output>,
    desyncs: usize,
    /// A full disk is no reason to leave the others in the middle of a round, so the first error waits for the end.
    error: Option<anyhow::Error>,
}

impl MatchFiles {
    pub fn new(path: Option<PathBuf>, console: &Console) -> Result<Self> {
        // This shows now whether the file can be written, and leaves nothing behind.
        path.as_deref().map(|path| Output::create(path, console)).transpose()?;
        Ok(Self { path, rounds: 0, output: None, desyncs: 0, error: None })
    }

    pub fn handle(&mut self, notice: &Notice, session: &Session, console: &Console) {
        if let Err(error) = self.write(notice, session, console) {
            console.warn(format_args!("{error:#}"));
            self.output = None;
            self.error.get_or_insert(error);
        }
    }

    pub fn writes_to_stdout(&self) -> bool {
        self.path.as_deref().is_some_and(is_stdout)
    }

    pub fn take_error(&mut self) -> Option<anyhow::Error> {
        self.error.take()
    }

    fn write(&mut self, notice: &Notice, session: &Session, console: &Console) -> Result<()> {
        match (notice, &mut self.output) {
            (Notice::Started(_), _) => {
                self.rounds += 1;
                let path = self.path.as_deref().map(|path| numbered(path, self.rounds));
                self.output = path.map(|path| Output::live(&path, console)).transpose()?;
            }
            (Notice::Recorded(bytes), Some(output)) => output.write_all(bytes).and_then(|()| output.flush())?,
            (Notice::RecordingClosed, _) => self.output.take().map_or(Ok(()), Output::commit)?,
            (Notice::Desync(desync), _) if self.desyncs < MOST_DESYNCS_SAVED => {
                self.desyncs += 1;
                save_desync(
                    desync,
                    session,
                    self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")),
                    console,
                )?;
            }
            _ => {}
        }
        Ok(())
    }
}

/// `race.rwr`, `race-2.rwr` and so on. Stdout takes one recording, so those after it are `round-2.rwr` and so on.
fn numbered(path: &Path, round: u32) -> PathBuf {
    if round == 1 {
        return path.into();
    }
    let path = if is_stdout(path) { Path::new("round") } else { path };
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{round}.rwr"));
    path.with_file_name(name)
}

pub(super) fn describe_desync(desync: &Desync, who: impl Display, console: &Console) {
    const FIELDS_SHOWN: usize = 8;
    console.warn(format_args!("desync {who} at tick {}", desync.tick));
    desync.fields.iter().take(FIELDS_SHOWN).for_each(|field| console.note(format_args!("  {field}")));
}

/// Writes both states into `folder`, each named after its tick and its peer, for `rewheel diff`.
pub(super) fn save_desync(desync: &Desync, session: &Session, folder: &Path, console: &Console) -> Result<()> {
    let Some(setup) = session.setup() else { return Ok(()) };
    let other = if desync.peer == session.key() { "predicted".to_owned() } else { desync.peer.to_string() };
    for (state, owner) in [(&desync.ours, session.key().to_string()), (&desync.theirs, other)] {
        let Some(state) = state else { continue };
        let path = folder.join(format!("desync-{}-{owner:.9}.rwr", desync.tick));
        Output::create(&path, console)?.finish(&save_state(&setup.definitions, state))?;
        console.note(format_args!("saved {}", path.display()));
    }
    Ok(())
}
