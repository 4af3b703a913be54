//! Finds where two recordings part, and why.

use super::fields::diff_values;
use super::{Field, diff_states};
use crate::replay::{Fault, Resimulation, Source, Tick};
use serde::Serialize;
use std::vec::Vec;

/// What came first when two recordings parted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// Their inputs or commands differed.
    Inputs,
    /// They were made with different content.
    Content,
    /// They already differ at the first tick that they share: other starts, or the saved states of a desync.
    Start,
    /// The same state and inputs gave different states on the machines that recorded them.
    Simulation,
}

/// How two recordings differ. Serialised, it is the output of `rewheel diff --json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The first tick whose state differs; `None` if they agree on every tick that they share.
    pub tick: Option<u32>,
    /// Why it does.
    pub cause: Option<Cause>,
    /// The fields that differ at that tick. A recording holds no states, so [`Cause::Simulation`] has none.
    pub fields: Vec<Field>,
    /// The first tick, up to that one, whose inputs or commands differ.
    pub inputs_tick: Option<u32>,
    /// How those differ.
    pub inputs: Vec<Field>,
    /// Whether both were made with the same content.
    pub same_content: bool,
    /// The first and last tick that they share.
    pub shared: [u32; 2],
    /// For each, the first tick up to there at which this machine does not get the state that was recorded.
    pub departures: [Option<u32>; 2],
}

/// Resimulates two recordings side by side until their states differ. `progress` gets each tick that is reached.
///
/// It returns `None` if they have no tick in common. An error comes with the index of the recording at fault.
pub fn diff<S: Source>(
    mut runs: [Resimulation<S>; 2],
    mut progress: impl FnMut(u32),
) -> Result<Option<Difference>, (usize, Fault)> {
    let [a, b] = runs.each_ref().map(Resimulation::summary);
    let shared @ [first, last] = [a.first_tick.max(b.first_tick), a.last_tick.min(b.last_tick)];
    if first > last {
        return Ok(None);
    }
    let mut found = Difference { same_content: a.content == b.content, shared, ..Difference::default() };
    for tick in first..=last {
        for (index, run) in runs.iter_mut().enumerate() {
            while run.world().tick() < tick && run.step().map_err(|fault| (index, fault))? {
                progress(run.world().tick());
            }
        }
        let [a, b] = &runs;
        if tick > first && found.inputs_tick.is_none() {
            found.inputs = diff_inputs(a.tick(), b.tick());
            found.inputs_tick = (!found.inputs.is_empty()).then_some(tick);
        }
        found.departures = [a, b].map(|run| run.departure().and_then(|fault| fault.tick));
        let cause = if a.world().checksum() != b.world().checksum() {
            found.fields = diff_states(&a.world().save(), &b.world().save());
            match found.inputs_tick {
                Some(_) => Cause::Inputs,
                None if !found.same_content => Cause::Content,
                None if tick == first => Cause::Start,
                None => Cause::Simulation,
            }
        } else if recorded_apart(a, b, found.departures) {
            Cause::Simulation
        } else {
            continue;
        };
        return Ok(Some(Difference { tick: Some(tick), cause: Some(cause), ..found }));
    }
    Ok(Some(found))
}

/// Whether the recorded states differ although this machine's two do not. Marks hash every state since a recording's
/// first, so they can be compared only if both began at the same tick.
fn recorded_apart<S: Source>(a: &Resimulation<S>, b: &Resimulation<S>, departures: [Option<u32>; 2]) -> bool {
    match departures {
        [Some(_), Some(_)] if a.summary().first_tick == b.summary().first_tick => a.tick().mark != b.tick().mark,
        [ours, theirs] => ours != theirs,
    }
}

fn diff_inputs(a: &Tick, b: &Tick) -> Vec<Field> {
    let slots = 0..a.inputs.len().max(b.inputs.len());
    if a.commands == b.commands && slots.clone().all(|slot| a.input(slot) == b.input(slot)) {
        return Vec::new();
    }
    let [ours, theirs] = [a, b].map(|tick| slots.clone().map(|slot| tick.input(slot)).collect::<Vec<_>>());
    [diff_values("inputs", &ours, &theirs), diff_values("commands", &a.commands, &b.commands)].concat()
}
