//! `rewheel schema`.

use crate::Status;
use crate::console::Console;
use anyhow::Result;
use rewheel_core::import::{CAR_SCHEMA, SCENARIO_SCHEMA};

/// Print the JSON Schema of a kind of file, so that an editor can complete and explain its keys
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  rewheel schema car > car.schema.json    then begin a car file with: #:schema ./car.schema.json")]
pub(crate) struct Args {
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Car,
    Scenario,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let schema = match args.kind {
        Kind::Car => CAR_SCHEMA,
        Kind::Scenario => SCENARIO_SCHEMA,
    };
    console.print(schema.trim_end())?;
    Ok(Status::Done)
}
