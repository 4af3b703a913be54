//! `rewheel export`.

use crate::Status;
use crate::console::Console;
use crate::files::{ContentFlag, Output, Recordings, check_outputs, in_file, is_stdout};
use crate::logs::{LogFlags, Window};
use crate::simulation::PROGRESS_STEP;
use anyhow::{Result, bail};
use serde_json::json;
use std::path::PathBuf;

/// Resimulate a recording into files for other tools
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel export lap.rwr --telemetry lap.csv --events lap.jsonl
  rewheel export lap.rwr --from 31 --to 33 --telemetry - | less -S")]
pub(crate) struct Args {
    /// The recording
    #[arg(value_name = "F.rwr")]
    recording: PathBuf,
    #[command(flatten)]
    logs: LogFlags,
    #[command(flatten)]
    window: Window,
    #[command(flatten)]
    content: ContentFlag,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let outputs = args.logs.paths();
    if outputs.is_empty() {
        bail!("say what to export: --telemetry F.csv, --events F.jsonl or both");
    }
    let mut recordings = Recordings::new(&args.content, console)?;
    let mut run = recordings.open(&args.recording, console)?;
    check_outputs(&outputs, &recordings.inputs)?;
    let (first, last) = args.window.ticks(run.summary())?.into_inner();
    let mut logs = args.logs.open(run.world().definitions(), console)?;
    let bar = console.progress("exporting", last.into());
    loop {
        let tick = run.world().tick();
        if tick >= first {
            logs.write(run.world())?;
        }
        if tick.is_multiple_of(PROGRESS_STEP) {
            bar.set_position(tick.into());
        }
        if tick == last || !run.step().map_err(in_file(&args.recording))? {
            break;
        }
    }
    Output::commit_all(logs.into_outputs())?;
    drop(bar);

    if !outputs.iter().any(|path| is_stdout(path)) {
        let files: Vec<_> = outputs.iter().map(|path| path.to_string_lossy()).collect();
        console.report(&json!({ "first_tick": first, "last_tick": last, "files": files }), || {
            format!("Wrote ticks {first} to {last} to {}", files.join(" and "))
        })?;
    }
    let Some(fault) = run.departure() else { return Ok(Status::Done) };
    console.warn(format_args!("{}; the export shows what the inputs give here", in_file(&args.recording)(fault)));
    Ok(Status::Negative)
}
