//! `rewheel inspect`.

mod recording;

use crate::Status;
use crate::console::Console;
use anyhow::Result;
use std::path::PathBuf;

/// Describe a recording or baked content, without simulating it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rewheel inspect lap.rwr\n  rewheel inspect week12.baked --json")]
pub(crate) struct Args {
    /// The file
    file: PathBuf,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    recording::inspect(&args.file, console)?;
    Ok(Status::Done)
}
