//! `rewheel export`.

use crate::Status;
use crate::console::{Console, show_tick};
use crate::files::{ContentFlag, Recordings, in_file};
use crate::logs::LogFlags;
use crate::output::{Output, check_outputs, is_stdout};
use crate::soundtrack::Soundtrack;
use crate::time_span::TimeSpan;
use anyhow::{Result, bail};
use serde_json::json;
use std::path::PathBuf;

/// Resimulate a recording into files for other tools
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel export lap.rwr --telemetry lap.csv --events lap.jsonl --wav lap.wav
  rewheel export lap.rwr --from 31 --to 33 --telemetry - | less -S")]
pub(crate) struct Args {
    /// The recording
    #[arg(value_name = "F.rwr")]
    recording: PathBuf,
    #[command(flatten)]
    logs: LogFlags,
    /// Write the sound, as 16-bit stereo at 44.1 kHz (`-` is stdout)
    #[arg(long, value_name = "F.wav")]
    wav: Option<PathBuf>,
    /// The car behind which the sound is heard
    #[arg(long, value_name = "N", default_value_t = 0, requires = "wav")]
    car: usize,
    #[command(flatten)]
    span: TimeSpan,
    #[command(flatten)]
    content: ContentFlag,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let outputs: Vec<_> = args.logs.paths().into_iter().chain(&args.wav).collect();
    if outputs.is_empty() {
        bail!("say what to export: --telemetry F.csv, --events F.jsonl, --wav F.wav or several");
    }
    let mut recordings = Recordings::new(&args.content, console)?;
    let mut run = recordings.open(&args.recording, console)?;
    check_outputs(&outputs, &recordings.inputs)?;
    let (first, last) = args.span.ticks(run.summary())?.into_inner();
    let mut logs = args.logs.open(run.world().definitions(), console)?;
    let soundtrack =
        |path: &PathBuf| Soundtrack::new(Output::create(path, console)?, run.world(), first..=last, args.car);
    let mut soundtrack = args.wav.as_ref().map(soundtrack).transpose()?;
    let bar = console.progress("exporting", last.into());
    loop {
        let tick = run.world().tick();
        if tick >= first {
            logs.write(run.world())?;
        }
        soundtrack.as_mut().map_or(Ok(()), |soundtrack| soundtrack.write(run.world()))?;
        show_tick(&bar, tick);
        if tick == last || !run.step().map_err(in_file(&args.recording))? {
            break;
        }
    }
    Output::commit_all(logs.into_outputs().into_iter().chain(soundtrack.map(Soundtrack::into_output)).collect())?;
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
