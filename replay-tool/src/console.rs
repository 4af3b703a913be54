//! Results to stdout; progress, warnings and errors to stderr.

use crate::Program;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rewheel_core::world::game::Game;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Ticks between updates of a progress bar, which would otherwise cost as much as the physics.
pub(crate) const PROGRESS_STEP: u32 = 256;

/// Moves a bar that counts ticks, at every [`PROGRESS_STEP`].
pub(crate) fn show_tick(bar: &ProgressBar, tick: u32) {
    if tick.is_multiple_of(PROGRESS_STEP) {
        bar.set_position(tick.into());
    }
}

/// What every command is given: the program's standard streams, and its game. Text from files passes through here, so
/// it cannot steer a terminal.
pub(crate) struct Console {
    /// The components that this program has.
    pub game: Game,
    pub program: Program,
    /// What the program was called on the command line.
    pub program_name: String,
    /// Whether `--json` was given.
    pub json: bool,
    closed: AtomicBool,
}

pub(crate) fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Text from a file or a path, made fit for one line of a terminal.
pub(crate) fn one_line(text: impl Display) -> String {
    harmless(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// Control characters and those that reorder text, but for line ends and tabs.
fn acts_on_a_terminal(letter: char) -> bool {
    let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || letter.is_control() && !matches!(letter, '\n' | '\t')
}

/// Spells out what would act on a terminal.
fn harmless(text: impl Display) -> String {
    let mut plain = String::new();
    for letter in text.to_string().chars() {
        if acts_on_a_terminal(letter) {
            plain.extend(letter.escape_default());
        } else {
            plain.push(letter);
        }
    }
    plain
}

/// `1 car`, `2 cars`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Console {
    pub fn new(json: bool, program: Program, program_name: String) -> Self {
        Self { game: program.game.clone(), program, program_name, json, closed: AtomicBool::new(false) }
    }

    /// Sends the log to stderr, as far as `RUST_LOG` asks for it.
    pub fn start_log(&self) {
        let Some(filter) = std::env::var("RUST_LOG").ok().filter(|filter| !filter.is_empty()) else { return };
        match filter.parse::<Targets>() {
            Ok(targets) => {
                // Each line has its peer's own clock, which in a simulated match is not the wall's.
                let lines = tracing_subscriber::fmt::layer().without_time().with_writer(io::stderr);
                // This fails only if the game that embeds the command has a subscriber already, which then gets the
                // log.
                let _ = tracing_subscriber::registry().with(lines).with(targets).try_init();
            }
            Err(error) => {
                self.warn(format_args!("RUST_LOG={filter:?} is ignored: {error}; write it as in rewheel_net=debug"));
            }
        }
    }

    /// Prints a line of the result. If nobody reads stdout any more it is dropped, and the exit status still tells.
    pub fn print(&self, text: impl Display) -> Result<()> {
        self.write_line(harmless(text))
    }

    /// Prints a value as one line of JSON.
    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        // Such letters can stand only in strings, where an escape means the same.
        let escaped = |letter: char| match acts_on_a_terminal(letter) {
            true => format!("\\u{:04x}", u32::from(letter)),
            false => letter.into(),
        };
        self.write_line(serde_json::to_string(value)?.chars().map(escaped).collect())
    }

    /// Prints `value` under `--json`, and `text` otherwise.
    pub fn report<T: Display>(&self, value: &impl Serialize, text: impl FnOnce() -> T) -> Result<()> {
        if self.json { self.print_json(value) } else { self.print(text()) }
    }

    fn write_line(&self, mut line: String) -> Result<()> {
        line.push('\n');
        match io::stdout().write_all(line.as_bytes()) {
            Err(error) if is_closed_pipe(&error) => self.closed.store(true, Ordering::Relaxed),
            outcome => outcome.context("cannot write to stdout")?,
        }
        Ok(())
    }

    /// Fails if a result was dropped because stdout is closed. The program ends quietly on that error.
    pub fn check_open(&self) -> Result<()> {
        if self.closed.load(Ordering::Relaxed) {
            Err(io::Error::from(io::ErrorKind::BrokenPipe).into())
        } else {
            Ok(())
        }
    }

    /// Prints a line to stderr.
    pub fn note(&self, text: impl Display) {
        let _ = writeln!(io::stderr(), "{}", harmless(text));
    }

    pub fn warn(&self, text: impl Display) {
        self.note(format_args!("warning: {text}"));
    }

    /// A bar that shows only on a terminal, and vanishes when it is dropped.
    pub fn progress(&self, label: &'static str, total: u64) -> ProgressBar {
        let style = ProgressStyle::with_template("{prefix} [{bar:36}] {percent:>3}%  {eta} left  {msg}")
            .map_or_else(|_| ProgressStyle::default_bar(), |style| style.progress_chars("=> "));
        ProgressBar::new(total).with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_can_neither_steer_a_terminal_nor_forge_a_line() {
        assert_eq!(one_line("é\x1b[2J\nx.rwr: verified\r\u{202e}"), r"é\u{1b}[2J\nx.rwr: verified\r\u{202e}");
    }
}
