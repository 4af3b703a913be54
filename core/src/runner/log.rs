//! A recording that is kept as plain steps, so that a rollback can cut it short.

use crate::replay::{Origin, Writer};
use crate::vehicle::Input;
use crate::world::{Checksum, Command, World};
use alloc::vec::Vec;

#[derive(Clone)]
pub(super) struct InputLog {
    origin: Origin,
    origin_checksum: Checksum,
    steps: Vec<Step>,
    /// The inputs of all steps, one after another.
    inputs: Vec<Input>,
}

#[derive(Clone)]
struct Step {
    /// Where its inputs end in [`InputLog::inputs`].
    inputs_end: usize,
    commands: Vec<Command>,
    checksum_after: Checksum,
}

impl InputLog {
    pub(super) fn new(origin: Origin, origin_checksum: Checksum) -> Self {
        Self { origin, origin_checksum, steps: Vec::new(), inputs: Vec::new() }
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.origin
    }

    pub(super) fn push(&mut self, inputs: &[Input], commands: &[Command], checksum_after: Checksum) {
        self.inputs.extend_from_slice(inputs);
        self.steps.push(Step { inputs_end: self.inputs.len(), commands: commands.to_vec(), checksum_after });
    }

    /// Drops the steps after the world's tick. `false`, with nothing dropped, if the log never reaches that state.
    pub(super) fn rewind_to(&mut self, world: &World) -> bool {
        let count = world.tick().checked_sub(self.origin.tick());
        let Some(kept) = count.and_then(|count| self.steps.get(..count as usize)) else { return false };
        if kept.last().map_or(self.origin_checksum, |step| step.checksum_after) != world.checksum() {
            return false;
        }
        self.inputs.truncate(kept.last().map_or(0, |step| step.inputs_end));
        self.steps.truncate(kept.len());
        true
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        let mut start = 0;
        for step in &self.steps {
            writer.tick(&self.inputs[start..step.inputs_end], &step.commands, step.checksum_after);
            start = step.inputs_end;
        }
        debug_assert_eq!(start, self.inputs.len(), "every input belongs to a step");
    }
}
