//! `rewheel new`.

use crate::Status;
use crate::console::{Console, one_line};
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use rewheel_core::import::{write_starter, write_starter_from};
use rewheel_core::world::Edition;
use serde_json::json;
use std::path::PathBuf;

/// Write a commented scenario and car to edit
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rewheel new garage\n  rewheel run garage/scenario.toml\n  rewheel new shed --from motorcycle"
)]
pub(crate) struct Args {
    /// The folder to write into; it is created, and no file in it is overwritten
    dir: PathBuf,
    /// Start from this built-in vehicle, spelt out
    #[arg(long, value_name = "VEHICLE", ignore_case = true, value_parser = PossibleValuesParser::new(Edition::NEWEST.car_names()))]
    from: Option<String>,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let files = match &args.from {
        Some(name) => write_starter_from(&args.dir, name)?,
        None => write_starter(&args.dir)?,
    };
    let [scenario, car] = files.each_ref().map(|file| file.to_string_lossy());
    console.report(&json!({ "scenario": scenario, "car": car }), || {
        let [scenario, car] = [&scenario, &car].map(one_line);
        format!("Wrote {scenario} and {car}. Edit them, then:\n  rewheel run {scenario:?}\n  rewheel drive {scenario:?} --car 0")
    })?;
    Ok(Status::Done)
}
