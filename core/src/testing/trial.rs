//! One case of a property: a scene, and all that happens in it.

use super::{Order, Scene, commands};
use crate::vehicle::{Buttons, Input};
use crate::world::{Command, World};
use proptest::collection::vec;
use proptest::prelude::*;
use std::vec::Vec;

/// A scene, and all that happens in it. Ticks are those that the world stands at before the step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// Where it happens.
    pub scene: Scene,
    /// How many steps it takes.
    pub ticks: u32,
    /// From a tick on, a car has this input. The number in the middle counts round the slots that there are then.
    pub inputs: Vec<(u32, u8, Input)>,
    /// The commands, with their ticks.
    pub orders: Vec<(u32, Order)>,
    /// For the properties that roll back.
    pub rollbacks: Vec<Rollback>,
}

/// A wrong prediction and its correction.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rollback {
    /// The last tick that is right.
    pub tick: u32,
    /// For how many ticks the world runs on from there with the wrong input.
    pub ahead: u32,
    /// What every car is wrongly given.
    pub guess: Input,
    /// A command that is wrongly given.
    pub order: Option<Order>,
    /// How many ticks before `tick` the snapshot is that it then returns to.
    pub back: u32,
}

impl Rollback {
    /// The most that `ahead` and `back` are.
    pub const DEEPEST: u32 = 10;
}

/// Inputs: mostly what a driver might do, and sometimes any bits at all. The game's own bytes are always random.
pub fn inputs() -> impl Strategy<Value = Input> {
    let pedal = |pressed: u32| prop_oneof![8 - pressed => Just(0), pressed => prop_oneof![Just(255), any::<u8>()]];
    let steer = prop_oneof![Just(0), Just(i16::MAX), Just(i16::MIN), any::<i16>()];
    let button = prop_oneof![2 => Just(0), 1 => (0..16).prop_map(|bit| 1_u16 << bit)];
    let gear = prop_oneof![3 => Just(0), 1 => 1..10_u8];
    let driving = (steer, [pedal(6), pedal(2), pedal(1), pedal(1), pedal(2)], gear, button, any::<[u8; 4]>()).prop_map(
        |(steer, [throttle, brake, handbrake, clutch, nitrous], gear, button, custom)| {
            let buttons = Buttons(button);
            Input { steer, throttle, brake, handbrake, clutch, nitrous, gear, buttons, custom }
        },
    );
    prop_oneof![7 => driving, 1 => any::<[u8; size_of::<Input>()]>().prop_map(bytemuck::cast)]
}

/// Rollback schedules for a run of so many ticks.
pub fn rollbacks(ticks: u32) -> impl Strategy<Value = Vec<Rollback>> {
    let depth = || 0..=Rollback::DEEPEST;
    let mistake = (inputs(), prop::option::of(commands())).no_shrink();
    let rollback = (0..ticks.max(1), depth(), mistake, depth());
    vec(rollback.prop_map(|(tick, ahead, (guess, order), back)| Rollback { tick, ahead, guess, order, back }), 1..=12)
}

/// Trials of `ticks` steps in these scenes. They shrink toward fewer steps, bodies, inputs, commands and rollbacks.
pub fn trials(scenes: impl Strategy<Value = Scene>, ticks: u32) -> impl Strategy<Value = Trial> {
    trials_of(scenes, ticks, inputs(), usual_commands(ticks))
}

/// The most commands in a trial of so many ticks, unless a kit is told otherwise.
pub(super) fn usual_commands(ticks: u32) -> usize {
    ticks as usize / 8
}

pub(super) fn trials_of(
    scenes: impl Strategy<Value = Scene>,
    ticks: u32,
    inputs: impl Strategy<Value = Input>,
    most_commands: usize,
) -> impl Strategy<Value = Trial> {
    let tick = move || 0..ticks.max(1);
    let changes = vec((tick(), any::<u8>(), inputs).no_shrink(), 0..=ticks as usize / 4);
    let orders = vec((tick(), commands()).no_shrink(), 0..=most_commands);
    // The length shrinks first, since that makes every later attempt cheaper.
    (Steps(ticks), changes, orders, scenes, rollbacks(ticks))
        .prop_map(|(ticks, inputs, orders, scene, rollbacks)| Trial { scene, ticks, inputs, orders, rollbacks })
}

/// Always starts at its full number, and shrinks toward 0.
#[derive(Debug)]
struct Steps(u32);

impl Strategy for Steps {
    type Tree = prop::num::u32::BinarySearch;
    type Value = u32;

    fn new_tree(&self, _: &mut prop::test_runner::TestRunner) -> prop::strategy::NewTree<Self> {
        Ok(Self::Tree::new(self.0))
    }
}

impl Trial {
    /// Brings `inputs` up to date for the next step of `world`, and returns that step's commands.
    pub fn prepare(&self, world: &World, inputs: &mut Vec<Input>) -> Vec<Command> {
        let (now, slots) = (world.tick(), world.input_count().max(1));
        inputs.resize(slots, Input::default());
        for &(_, slot, input) in self.inputs.iter().filter(|change| change.0 == now) {
            inputs[usize::from(slot) % slots] = input;
        }
        self.orders.iter().filter(|order| order.0 == now).map(|order| order.1.command(world)).collect()
    }
}
