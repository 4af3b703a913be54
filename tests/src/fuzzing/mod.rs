//! What the fuzzers and the seeded tests feed to each parser, and what they do with whatever it accepts.
//!
//! A target seals its input properly before it parses it, so that a mutation reaches the code behind the integrity
//! checksums. It then steps the world that came out, since validation must keep that from panicking too.

mod sealed;
mod text;

use rewheel_core::drivers::Drivers;
use rewheel_core::import::Scenario;
use rewheel_core::math::Random;
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Snapshot, World};
use std::path::PathBuf;

/// A parser under test.
#[derive(Clone, Copy)]
pub struct Target {
    /// The name of its fuzzer.
    pub name: &'static str,
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Parses an input and uses what it holds. It tells whether that was accepted, and must never panic.
    pub run: fn(&[u8]) -> bool,
}

pub use sealed::{BAKED, RECORDING, SNAPSHOT};
pub use text::{CAR, DAMAGE, HEIGHTS, MESH, SCENARIO, TRACE, TRACK, TYRE};

/// Every target.
pub const TARGETS: [Target; 11] =
    [RECORDING, SNAPSHOT, BAKED, TRACK, TRACE, DAMAGE, SCENARIO, CAR, MESH, HEIGHTS, TYRE];

/// The folder of the example scenarios.
pub fn examples() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", "fixtures", "scenarios"].iter().collect()
}

/// For each edition, a little of everything, crowded so that it all collides within a second.
const CROWDED: [&str; 2] = [include_str!("crowded-1.toml"), include_str!("crowded-2.toml")];

fn crowded(text: &str) -> Scenario {
    Scenario::from_toml(text, examples()).unwrap()
}

/// Steps a world under its drivers, or else under wild inputs, and checks that the state it reaches can be restored.
fn exercise(mut world: World, mut drivers: Drivers) {
    const TICKS: u32 = 8;
    let mut random = Random::new(world.checksum().0);
    let mut inputs = vec![Input::default(); world.input_count()];
    for _ in 0..TICKS {
        bytemuck::cast_slice_mut::<_, u8>(&mut inputs).fill_with(|| random.next_u64() as u8);
        drivers.inputs(&world, &mut inputs);
        world.step(&inputs, &[]);
    }
    Snapshot::from_bytes(&world.save().to_bytes(), world.definitions()).expect("a world's own state is valid");
}

/// Runs a scenario for so many ticks, and shows each step's inputs and outcome.
fn play(scenario: Scenario, ticks: u32, mut after_step: impl FnMut(&[Input], &World)) -> World {
    let mut runner = Runner::new(&scenario).unwrap();
    while runner.world().tick() < ticks {
        runner.step(&[]);
        after_step(runner.last_inputs(), runner.world());
    }
    runner.world().clone()
}
