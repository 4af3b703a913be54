//! `rewheel check`.

use crate::Status;
use crate::console::{Console, one_line, show_tick};
use crate::files::load_scenario;
use crate::proving::{ProvingGround, find_warnings};
use anyhow::Result;
use rewheel_core::import::{CarFile, Scenario};
use rewheel_core::replay::{Field, diff_states};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, Definitions, Edition, Snapshot};
use serde::Serialize;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// Run a scenario, at each tick rolling back and resimulating, to prove that this changes nothing; and warn of cars that will disappoint
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rewheel check race.toml\n  rewheel check race.toml --depth 20 --json\n  rewheel check car.toml"
)]
pub(crate) struct Args {
    /// The scenario, or a car to drive on a plane; a .toml file
    scenario: PathBuf,
    /// How many ticks to roll back
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=1000))]
    depth: u16,
}

#[derive(Default, Serialize)]
struct Findings {
    ticks: u32,
    checksum: String,
    depth: u16,
    /// Ticks at which the rollback did not end in the state that it left.
    mismatches: u32,
    /// The first of them, and what differed.
    tick: Option<u32>,
    fields: Vec<Field>,
    /// The largest state that was saved.
    snapshot_bytes: usize,
    /// What will disappoint in its cars.
    warnings: Vec<String>,
}

/// One of the last steps, with the state from which it started.
#[derive(Default)]
struct PastStep {
    before: Snapshot,
    inputs: Vec<Input>,
    commands: Vec<Command>,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let is_car = args.scenario.is_file() && CarFile::is_car_file(&args.scenario);
    let scenario = if is_car { test_drive(&args.scenario, console)? } else { load_scenario(&args.scenario, console)? };
    let mut runner = Runner::new(&scenario)?.without_news();
    // The runner's world goes straight on, and this one is rolled back at every tick.
    let mut replica = runner.world().clone();
    let mut history = VecDeque::<PastStep>::new();
    let mut findings =
        Findings { depth: args.depth, warnings: warnings(&scenario.definitions)?, ..Findings::default() };
    findings.warnings.iter().for_each(|warning| console.warn(warning));
    let bar = console.progress("checking", scenario.ticks.into());
    while !runner.is_over() {
        let is_full = history.len() == usize::from(args.depth);
        let mut step = if is_full { history.pop_front().unwrap_or_default() } else { PastStep::default() };
        runner.world().save_into(&mut step.before);
        findings.snapshot_bytes = findings.snapshot_bytes.max(step.before.byte_len());
        runner.step(&[]);
        runner.last_inputs().clone_into(&mut step.inputs);
        runner.last_commands().clone_into(&mut step.commands);
        history.push_back(step);

        replica.restore(&history[0].before)?;
        for step in &history {
            replica.step(&step.inputs, &step.commands);
        }
        let world = runner.world();
        if replica.checksum() != world.checksum() || replica.events() != world.events() {
            if findings.mismatches == 0 {
                findings.tick = Some(world.tick());
                findings.fields = diff_states(&world.save(), &replica.save());
            }
            findings.mismatches += 1;
        }
        show_tick(&bar, world.tick());
    }
    drop(bar);
    findings.ticks = runner.world().tick();
    findings.checksum = runner.world().checksum().to_string();
    findings.snapshot_bytes = findings.snapshot_bytes.max(runner.world().save().byte_len());
    console.report(&findings, || describe(&findings))?;
    Ok(if findings.mismatches == 0 { Status::Done } else { Status::Negative })
}

/// A scenario in which the car of a file sets off, swerves and stops.
fn test_drive(car: &Path, console: &Console) -> Result<Scenario> {
    // Loaded by itself first, so that its faults are told without the scenario around it.
    CarFile::load_in(car, Edition::NEWEST)?.warnings.iter().for_each(|warning| console.warn(warning));
    let script = "[{ at = 0, throttle = 1 }, { at = 4, steer = 0.3 }, { at = 7, throttle = 0, brake = 1 }]";
    let model = serde_json::to_string(car)?;
    let physics = Edition::NEWEST.physics();
    let text = format!("physics = {physics}\nseconds = 10\n[[plane]]\n[[car]]\nmodel = {model}\nscript = {script}");
    Ok(Scenario::from_toml(&text, "")?)
}

/// Each kind of car that has an engine is tried under no preset.
fn warnings(definitions: &Definitions) -> Result<Vec<String>> {
    let content = definitions.content();
    let mut warnings = Vec::new();
    for car in content.cars.iter().filter(|car| car.is_powered()) {
        let ground = ProvingGround::new(car.clone(), definitions.edition(), content.tick_rate, None)?;
        warnings.extend(find_warnings(&ground)?.iter().map(|fault| format!("car `{}` {fault}", one_line(&car.name))));
    }
    Ok(warnings)
}

fn describe(findings: &Findings) -> String {
    let Findings { ticks, checksum, depth, mismatches, snapshot_bytes, .. } = findings;
    let mut text = format!(
        "{ticks} ticks, each rolled back by {depth} and resimulated: {mismatches} mismatches\n\
         checksum {checksum}; a save copies {snapshot_bytes} bytes"
    );
    if let Some(tick) = findings.tick {
        text += &format!(
            "\nThe first is at tick {tick}{}",
            if findings.fields.is_empty() { ", in its events" } else { "" }
        );
        text += &super::diff::field_lines(&findings.fields, false);
    }
    text
}
