//! `rewheel demo`.

use crate::Status;
use crate::console::Console;
use crate::files::Output;
use crate::logs::Logs;
use crate::simulation::{Recording, simulate};
use anyhow::Result;
use rewheel_core::import::Scenario;
use rewheel_core::replay::{Verdict, Verifier};
use std::path::PathBuf;

/// Race on the built-in circuit, record the race and verify the recording
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rewheel demo --out demo && rewheel plot demo/race.rwr --out race.png")]
pub(crate) struct Args {
    /// The folder for the recordings
    #[arg(long, value_name = "DIR", default_value = "rewheel-demo")]
    out: PathBuf,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let path = args.out.join("race.rwr");
    let recording = Recording { output: Output::create(&path, console)?, thin: false };
    let outcome = simulate(&Scenario::demo(), Logs::default(), Some(recording), console)?;
    let report = Verifier::default().verify_file(&path, &mut |_, _| {});
    console.report(&report, || {
        format!(
            "Computer cars raced the built-in circuit in fixed point: {outcome}\n\
             Their inputs were recorded to {}, and resimulating those alone gives: {}",
            path.display(),
            report.verdict
        )
    })?;
    Ok(if report.verdict == Verdict::Verified { Status::Done } else { Status::Negative })
}
