//! Plays a scenario of physics 2 three ways: straight, under constant rollback, and as a recording that is verified.

use crate::recordings::{Run, scenario};
use rewheel_core::import::Scenario;
use rewheel_core::replay::{Verdict, Verifier};
use rewheel_core::world::{Body, Command, Event, EventKind, Snapshot, World};
use rewheel_tests::floats;

pub fn newest(text: &str) -> Scenario {
    scenario(&format!("physics = 2\n{text}"))
}

/// The message with which a scenario is refused.
pub fn refusal_of(text: &str) -> String {
    Scenario::from_toml(text, ".").expect_err("it is refused").to_string()
}

/// The world at every tick of a run.
pub struct Played(pub Vec<World>);

impl Played {
    pub fn new(text: &str) -> Self {
        Self::with(text, [])
    }

    /// With further commands, each on the step that starts at its tick.
    pub fn with(text: &str, commands: impl IntoIterator<Item = (u32, Command)>) -> Self {
        let mut scenario = newest(text);
        scenario.schedule = Vec::from(scenario.schedule).into_iter().chain(commands).collect();
        let run = Run::of(&scenario);
        let report = Verifier::default().against(scenario.rulebook()).verify(&run.bytes()[..]);
        assert_eq!(report.verdict, Verdict::Verified, "{:?}", report.reason);

        let mut worlds = vec![scenario.world().unwrap()];
        let mut peer = worlds[0].clone();
        for (tick, step) in run.steps.iter().enumerate() {
            // The peer guesses that this step has no commands, and that those of later steps come early.
            let saved = peer.save().to_bytes();
            peer.step(&step.inputs, &[]);
            let later = run.steps[tick + 1..].iter().find(|later| !later.commands.is_empty());
            peer.step(&step.inputs, later.map_or(&[], |later| &later.commands));
            peer.restore(&Snapshot::from_bytes(&saved, &scenario.definitions).unwrap()).unwrap();
            peer.step(&step.inputs, &step.commands);
            assert_eq!(peer.checksum(), step.checksum, "after a rollback at tick {tick}");

            let mut straight = worlds[tick].clone();
            straight.step(&step.inputs, &step.commands);
            assert_eq!((peer.events(), peer.impacts()), (straight.events(), straight.impacts()));
            assert_eq!(peer.refusals(), straight.refusals());
            worlds.push(straight);
        }
        Self(worlds)
    }

    /// The world so many seconds in.
    pub fn at(&self, seconds: f64) -> &World {
        &self.0[(seconds * f64::from(self.0[0].definitions().content().tick_rate)).round() as usize]
    }

    pub fn prop(&self, name: &str, seconds: f64) -> Body<'_> {
        self.at(seconds).prop_named(name).expect("a prop of that name")
    }

    pub fn position(&self, name: &str, seconds: f64) -> [f64; 3] {
        floats(self.prop(name, seconds).pose().position)
    }

    pub fn velocity(&self, name: &str, seconds: f64) -> [f64; 3] {
        floats(self.prop(name, seconds).velocity())
    }

    pub fn spin(&self, name: &str, seconds: f64) -> [f64; 3] {
        floats(self.prop(name, seconds).angular_velocity())
    }

    pub fn events(&self, is_wanted: impl Fn(&EventKind) -> bool) -> Vec<Event> {
        self.0.iter().flat_map(World::events).filter(|event| is_wanted(&event.kind)).copied().collect()
    }
}

#[track_caller]
pub fn assert_within(got: [f64; 3], expected: [f64; 3], tolerance: f64) {
    assert!(rewheel_tests::distance(got, expected) <= tolerance, "{got:?} is not within {tolerance} of {expected:?}");
}
