//! `rewheel run`.

use crate::Status;
use crate::console::{Console, show_tick};
use crate::files::load_scenario;
use crate::logs::{LogFlags, Logs};
use crate::outcome::RunOutcome;
use crate::output::{Output, check_outputs, is_stdout};
use anyhow::Result;
use rewheel_core::import::Scenario;
use rewheel_core::runner::Runner;
use std::io::Write;
use std::path::PathBuf;

/// Refused commands that get a warning each. A component may have one refused in every tick.
const MOST_REFUSALS_SHOWN: u64 = 10;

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
    let outcome = simulate(&scenario, logs, output, args.thin, console)?;
    if outputs.iter().any(|path| is_stdout(path)) {
        console.note(&outcome);
    } else {
        console.report(&outcome, || &outcome)?;
    }
    Ok(Status::Done)
}

/// Runs a scenario to its end, into the logs and the recording.
fn simulate(
    scenario: &Scenario,
    mut logs: Logs,
    recording: Option<Output>,
    thin: bool,
    console: &Console,
) -> Result<RunOutcome> {
    let mut runner = Runner::new(scenario)?.without_news();
    let mut recording = recording.map(|output| (output, runner.writer(thin)));
    let bar = console.progress("simulating", scenario.ticks.into());
    // The slot of a car that was removed keeps its last input, since a change would take room in the recording.
    let mut held_inputs = Vec::new();
    let mut refused = 0_u64;
    logs.write(runner.world())?;
    while !runner.is_over() {
        runner.step(&held_inputs);
        runner.last_inputs().clone_into(&mut held_inputs);
        logs.write(runner.world())?;
        for refusal in runner.world().refusals() {
            refused += 1;
            if refused <= MOST_REFUSALS_SHOWN {
                let tick = refusal.event.tick;
                bar.suspend(|| console.warn(format_args!("a command was refused at tick {tick}: {}", refusal.reason)));
            }
        }
        if let Some((output, writer)) = &mut recording {
            runner.write_last_step(writer);
            let sealed = writer.take_bytes();
            if !sealed.is_empty() {
                output.write_all(&sealed).and_then(|()| output.flush())?;
            }
        }
        show_tick(&bar, runner.world().tick());
    }
    if refused > MOST_REFUSALS_SHOWN {
        bar.suspend(|| console.warn(format_args!("{refused} commands were refused in all; --events lists them")));
    }
    let mut outputs = logs.into_outputs();
    if let Some((mut output, writer)) = recording {
        output.write_all(&writer.finish(runner.world()))?;
        outputs.push(output);
    }
    Output::commit_all(outputs)?;
    Ok(RunOutcome::of(runner.world()))
}
