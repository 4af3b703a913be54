//! The `rewheel` command line as a library, so that a game can ship the same commands in a program of its own.
//!
//! The commands are a thin layer over [`rewheel_core::replay`]; what needs floats or fonts lives here.
//!
//! ```no_run
//! # use rewheel_core::world::game::{Component, Game};
//! # #[derive(Default, serde::Serialize, serde::Deserialize)]
//! # struct Tag;
//! # impl Component for Tag { const NAME: &str = "tag"; const VERSION: u32 = 1; type World = (); type Car = (); }
//! fn main() -> std::process::ExitCode {
//!     rewheel::main(Game::default().with::<Tag>())
//! }
//! ```
//!
//! A [`Program`] can also have the game's levels built in, and a [`Presentation`] that draws its things in the window.

mod commands;
mod console;
mod driven;
mod files;
mod interrupt;
mod limits;
mod logs;
mod matches;
mod outcome;
mod output;
pub mod plot;
mod presentation;
mod program;
mod proving;
mod soundtrack;
mod time_span;
#[cfg(feature = "window")]
mod window;

pub use presentation::{Canvas, GameKey, Key, Presentation};
pub use program::Program;

use clap::Parser;
use console::Console;
use rewheel_core::world::game::Game;
use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

/// What a shell reports for a program that a closed pipe ended.
const PIPE_CLOSED: u8 = 141;

/// How a command turned out. The value is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Done = 0,
    /// Not verified, different or desynced.
    Negative = 1,
    /// The job, or a part of it, could not be done: wrong usage, a missing or invalid file, a limit.
    Failed = 2,
}

/// Deterministic vehicle physics: run scenarios, and verify, compare and plot their recordings.
#[derive(Parser)]
#[command(
    name = "rewheel",
    version,
    after_help = "\
Examples:
  rewheel demo                              see it work on the built-in circuit
  rewheel drive                             race the AI there, in a window
  rewheel host                              race a friend
  rewheel run race.toml --record lap.rwr    simulate a scenario and record it
  rewheel verify lap.rwr                    resimulate the recording
  rewheel help verify                       more about one command

RUST_LOG=rewheel_net=debug logs to stderr what the peers of a match decide, and why.

Exit status: 0 done; 1 the verdict is negative; 2 the job could not be done."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Write JSON to stdout, and nothing else
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

/// Runs the command on this process's command line, with a game's own components.
pub fn main(game: Game) -> ExitCode {
    Program::new(game).main()
}

/// Runs one command. The first argument is the program's name.
pub fn run(game: Game, arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    Program::new(game).run(arguments)
}

fn run_program(program: Program, arguments: Vec<OsString>) -> ExitCode {
    let name = arguments.first().and_then(|path| std::path::Path::new(path).file_stem());
    let name = name.map_or("rewheel".into(), |name| name.to_string_lossy().into_owned());
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            let status = if usage.use_stderr() { Status::Failed } else { Status::Done };
            return ExitCode::from(status as u8);
        }
    };
    let console = Console::new(cli.json, program, name);
    console.start_log();
    ExitCode::from(match cli.command.run(&console) {
        Ok(status) => status as u8,
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(console::is_closed_pipe) => PIPE_CLOSED,
        Err(error) => {
            console.note(format_args!("error: {error:#}"));
            Status::Failed as u8
        }
    })
}
