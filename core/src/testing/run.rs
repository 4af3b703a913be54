//! The straight run that every property compares with.

use super::kit::{Bake, Bot};
use super::{Breach, Trial};
use crate::drivers::Drivers;
use crate::replay::{Header, Origin, Writer};
use crate::vehicle::Input;
use crate::world::{Command, Definitions, Event, Snapshot, World};
use std::format;
use std::sync::Arc;
use std::vec::Vec;

/// One step of a [`Run`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// What the cars were given.
    pub inputs: Vec<Input>,
    /// What was commanded.
    pub commands: Vec<Command>,
    /// What happened.
    pub events: Vec<Event>,
    /// The state that it led to.
    pub after: Snapshot,
}

/// A trial, simulated once from start to end without a rollback.
pub struct Run<'a> {
    /// What was simulated.
    pub trial: &'a Trial,
    /// The step from tick `i` is `steps[i]`.
    pub steps: Vec<Step>,
    /// Where it ended.
    pub world: World,
    bake: &'a Bake,
}

impl<'a> Run<'a> {
    /// A run that has taken no step yet.
    pub(super) fn new(trial: &'a Trial, bake: &'a Bake) -> Result<Self, Breach> {
        Ok(Self { trial, steps: Vec::new(), world: start(trial, bake)?, bake })
    }

    /// Where the drivers or the bot give an input, it takes the place of the trial's.
    pub(super) fn simulate(&mut self, mut drivers: Drivers, bot: &Bot) {
        let world = &mut self.world;
        let mut held = Vec::new();
        while world.tick() < self.trial.ticks {
            let commands = self.trial.prepare(world, &mut held);
            let mut inputs = held.clone();
            drivers.inputs(world, &mut inputs);
            for (seat, input) in inputs.iter_mut().enumerate() {
                *input = bot(world, seat).unwrap_or(*input);
            }
            world.step(&inputs, &commands);
            self.steps.push(Step { inputs, commands, events: world.events().into(), after: world.save() });
        }
    }

    /// The trial's definitions, made anew as another machine would make them.
    pub fn fresh_definitions(&self) -> Result<Arc<Definitions>, Breach> {
        definitions(self.trial, self.bake)
    }

    /// The trial at tick 0, on definitions that are made anew.
    pub fn fresh_world(&self) -> Result<World, Breach> {
        start(self.trial, self.bake)
    }

    /// Takes another world through its next step of this run, and fails unless it gets the same state and events.
    pub fn follow(&self, world: &mut World) -> Result<(), Breach> {
        let step = &self.steps[world.tick() as usize];
        world.step(&step.inputs, &step.commands);
        Breach::unless_equal(&step.after, &world.save())?;
        if world.events() == step.events {
            return Ok(());
        }
        Err(Breach::new(world.tick(), format!("the events were {:?}, and now are {:?}", step.events, world.events())))
    }

    /// The steps so far, as a recording.
    pub fn recording(&self) -> Vec<u8> {
        let origin = Origin::Start(self.trial.scene.start.clone());
        let mut writer = Writer::new(&Header::default(), self.world.definitions(), &origin);
        self.steps.iter().for_each(|step| writer.tick(&step.inputs, &step.commands, step.after.checksum()));
        writer.finish(&self.world)
    }
}

fn definitions(trial: &Trial, bake: &Bake) -> Result<Arc<Definitions>, Breach> {
    bake(trial.scene.content.clone()).map_err(|error| Breach::new(0, format!("the content is refused: {error}")))
}

fn start(trial: &Trial, bake: &Bake) -> Result<World, Breach> {
    World::new(definitions(trial, bake)?, &trial.scene.start)
        .map_err(|error| Breach::new(0, format!("the start is refused: {error}")))
}
