//! `rewheel bake`.

use crate::Status;
use crate::console::{Console, counted};
use crate::files::load_scenario;
use crate::output::{Output, check_outputs, is_stdout};
use anyhow::Result;
use serde_json::json;
use std::path::PathBuf;

/// Freeze a scenario's content, start and rules into one file for `verify --against`
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  rewheel bake week12.toml --out week12.baked
  rewheel verify uploads/ --against week12.baked")]
pub(crate) struct Args {
    /// The scenario, a .toml file
    scenario: PathBuf,
    /// The file to write
    #[arg(long, value_name = "F")]
    out: PathBuf,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let scenario = load_scenario(&args.scenario, console)?;
    check_outputs(&[&args.out], &scenario.sources)?;
    let rulebook = scenario.rulebook();
    let bytes = rulebook.bake();
    Output::create(&args.out, console)?.finish(&bytes)?;
    if !is_stdout(&args.out) {
        let file = args.out.to_string_lossy();
        let content = scenario.definitions.hash();
        let cars = rulebook.computer_cars();
        console.report(
            &json!({ "file": file, "bytes": bytes.len(), "content": content.to_string(), "computer_cars": cars }),
            || format!("{file}: {} bytes, {}, content {content}", bytes.len(), counted(cars.len(), "computer car")),
        )?;
    }
    Ok(Status::Done)
}
