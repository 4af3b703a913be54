//! `rewheel check`.

use crate::Status;
use crate::console::Console;
use crate::files::load_scenario;
use crate::simulation::{PROGRESS_STEP, Simulation};
use anyhow::Result;
use rewheel_core::replay::{Field, diff_states};
use rewheel_core::vehicle::Input;
use rewheel_core::world::Snapshot;
use serde::Serialize;
use std::collections::VecDeque;
use std::path::PathBuf;

/// Run a scenario, at each tick rolling back and resimulating, to prove that this changes nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rewheel check race.toml\n  rewheel check race.toml --depth 20 --json")]
pub(crate) struct Args {
    /// The scenario, a .toml file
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
}

/// The last ticks: the state before each, and its inputs.
type History = VecDeque<(Snapshot, Vec<Input>)>;

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let scenario = load_scenario(&args.scenario, console)?;
    let mut simulation = Simulation::new(&scenario)?;
    let bar = console.progress("checking", scenario.ticks.into());
    let (mut history, mut present) = (History::new(), simulation.world.save());
    let mut findings = Findings { depth: args.depth, snapshot_bytes: present.byte_len(), ..Findings::default() };
    while simulation.step() {
        let Simulation { world, inputs, .. } = &mut simulation;
        let oldest = if history.len() == usize::from(args.depth) { history.pop_front() } else { None };
        let spare = oldest.unwrap_or_default().0;
        history.push_back((std::mem::replace(&mut present, spare), inputs.clone()));
        world.save_into(&mut present);
        findings.snapshot_bytes = findings.snapshot_bytes.max(present.byte_len());

        let events = world.events().to_vec();
        world.restore(&history[0].0)?;
        history.iter().for_each(|(before, inputs)| world.step(inputs, scenario.schedule.at(before.tick())));
        if world.checksum() != present.checksum() || world.events() != events {
            if findings.mismatches == 0 {
                (findings.tick, findings.fields) = (Some(present.tick()), diff_states(&present, &world.save()));
            }
            findings.mismatches += 1;
            world.restore(&present)?;
        }
        if world.tick().is_multiple_of(PROGRESS_STEP) {
            bar.set_position(world.tick().into());
        }
    }
    drop(bar);
    (findings.ticks, findings.checksum) = (simulation.world.tick(), simulation.world.checksum().to_string());
    console.report(&findings, || describe(&findings))?;
    Ok(if findings.mismatches == 0 { Status::Done } else { Status::Negative })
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
        text += &super::diff::list(&findings.fields, false);
    }
    text
}
