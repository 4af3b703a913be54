//! Probes of scenarios: what they import to, how their drivers drive, and what a component sees within the tick.

use super::digest::Digest;
use super::readings::Readings;
use super::{Outcome, Release, built_in, files_in, game};
use rewheel_core::import::{MemoryFiles, Scenario};
use rewheel_core::vehicle::Input;
use rewheel_core::world::game::{Component, State, Turn};
use rewheel_core::world::{Definitions, Edition, World};
use serde::{Deserialize, Serialize};

/// A scenario below `fixtures/`, or the built-in `demo`. With `@2` after its path, one that names no edition is read under
/// physics 2.
pub fn load(path: &str) -> Outcome<Scenario> {
    let (path, first_line) = path.strip_suffix("@2").map_or((path, ""), |path| (path, "physics = 2\n"));
    if path == "demo" {
        return Ok(if first_line.is_empty() { Scenario::demo() } else { Scenario::demo_in(Edition::Physics2) });
    }
    let (folder, name) = path.split_once('/').ok_or("a scenario's path needs its folder")?;
    let mut memory = MemoryFiles::default();
    for (file, bytes) in files_in(folder) {
        memory.insert(file, [if file == name { first_line } else { "" }.as_bytes(), bytes].concat());
    }
    Ok(memory.in_place_of_the_disk(|| Scenario::load_for(name, &game()))?)
}

/// Imports a scenario, and lets its scripts and computer cars drive it to its end.
pub(super) fn run(path: &str) -> Outcome<String> {
    let scenario = load(path)?;
    let mut meshes = Digest::default();
    for body in scenario.bodies.iter().flatten() {
        meshes.all(body.vertices().iter().copied()).all(body.triangles().iter().copied());
    }
    let (content, start) = (built_in::describe(&scenario.definitions), scenario.world()?.checksum());
    let length = scenario.ticks;
    let (world, inputs) = drive(scenario)?;
    let (ticks, end) = (world.tick(), world.checksum());
    Ok(format!("{content} meshes={meshes} start={start} length={length} ticks={ticks} inputs={inputs} end={end}"))
}

/// The last world, and a digest of the drivers' inputs.
fn drive(mut scenario: Scenario) -> Outcome<(World, Digest)> {
    let mut world = scenario.world()?;
    let mut digest = Digest::default();
    while world.tick() < scenario.ticks && !world.is_over() {
        let mut inputs = vec![Input::default(); world.input_count()];
        scenario.drivers.inputs(&world, &mut inputs);
        world.step(&inputs, scenario.schedule.at(world.tick()));
        digest.all(inputs);
    }
    Ok((world, digest))
}

/// Drives a scenario with a [`Spy`] in it.
pub(super) fn spy(release: Release, path: &str) -> Outcome<String> {
    match release {
        Release::First => spy_with::<1>(path),
        Release::Second => spy_with::<2>(path),
    }
}

fn spy_with<const RELEASE: usize>(path: &str) -> Outcome<String> {
    let mut scenario = load(path)?;
    let mut content = scenario.definitions.content().clone();
    content.add_component(&Spy::<RELEASE> {});
    scenario.definitions = Definitions::new(content)?;
    let (world, _) = drive(scenario)?;
    let seen = world.state_of::<Spy<RELEASE>>().ok_or("the spy is missing")?;
    let [start, before, wheels, after, demands] = seen.map(Digest);
    Ok(format!(
        "start={start} before={before} wheels={wheels} after={after} demands={demands} end={}",
        world.checksum()
    ))
}

/// A component that changes nothing, and keeps a digest of what it sees at each stage, and one of the wheels' demands.
/// It reads what the release with that number has.
#[derive(Default, Serialize, Deserialize)]
struct Spy<const RELEASE: usize> {}

impl<const RELEASE: usize> Spy<RELEASE> {
    /// It reads the accessors once in so many ticks.
    const INTERVAL: u32 = 13;

    fn look(turn: &Turn<'_>, seen: &mut u64) {
        let mut readings = Readings::new([Release::First, Release::Second][RELEASE - 1]);
        readings.add_events(turn.world());
        if turn.world().tick().is_multiple_of(Self::INTERVAL) {
            readings.add_accessors(turn.world());
        }
        let mut digest = Digest(*seen);
        digest.all(readings.topics().map(|(_, topic)| topic.0));
        digest.add(turn.seconds()).all(turn.cars().map(|car| turn.input(car)));
        *seen = digest.0;
    }
}

impl<const RELEASE: usize> Component for Spy<RELEASE> {
    const NAME: &str = "spy";
    const VERSION: u32 = 1;
    type World = [u64; 5];
    type Car = ();

    fn start(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        Self::look(turn, &mut state.world()[0]);
    }

    fn before(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        Self::look(turn, &mut state.world()[1]);
    }

    fn wheels(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        Self::look(turn, &mut state.world()[2]);
        let mut demands = Digest(state.world()[4]);
        for car in turn.cars() {
            turn.edit_wheels(car, |index, wheel| {
                demands.add(index).add([wheel.steer_angle, wheel.drive, wheel.brake, wheel.handbrake]).add(wheel.grip);
            });
        }
        state.world()[4] = demands.0;
    }

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        Self::look(turn, &mut state.world()[3]);
    }
}
