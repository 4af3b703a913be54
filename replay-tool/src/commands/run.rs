//! `rewheel run`.

use crate::Status;
use crate::console::Console;
use crate::files::{Output, check_outputs, is_stdout, load_scenario};
use crate::logs::LogFlags;
use crate::simulation::{Recording, simulate};
use anyhow::Result;
use std::path::PathBuf;

/// Simulate a scenario as fast as it can go
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel run race.toml
  rewheel run race.toml --record lap.rwr --thin
  rewheel run race.toml --telemetry lap.csv --events lap.jsonl")]
pub(crate) struct Args {
    /// The scenario, a .toml file
    scenario: PathBuf,
    /// Write a recording
    #[arg(long, value_name = "F.rwr")]
    record: Option<PathBuf>,
    /// Leave the content out of the recording; whoever reads it then needs --against
    #[arg(long, requires = "record")]
    thin: bool,
    #[command(flatten)]
    logs: LogFlags,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let scenario = load_scenario(&args.scenario, console)?;
    let outputs: Vec<_> = args.logs.paths().into_iter().chain(&args.record).collect();
    check_outputs(&outputs, &scenario.sources)?;
    let logs = args.logs.open(&scenario.definitions, console)?;
    let output = args.record.as_ref().map(|path| Output::live(path, console)).transpose()?;
    let outcome = simulate(&scenario, logs, output.map(|output| Recording { output, thin: args.thin }), console)?;
    if outputs.iter().any(|path| is_stdout(path)) {
        console.note(&outcome);
    } else {
        console.report(&outcome, || &outcome)?;
    }
    Ok(Status::Done)
}
