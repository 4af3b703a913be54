//! Presentation.

mod components;
mod effects;
mod events;
mod poses;
mod sound;

use rewheel_core::events::{EventFeed, News};
use rewheel_core::math::Pose;
use rewheel_core::vehicle::{CarDef, Input};
use rewheel_core::view::{CarView, Cue, Particle, ParticleKind, Presenter, Sound, Vector};
use rewheel_core::world::{Command, World};
use rewheel_tests::{Scene, at, distance};

const ASPHALT: u8 = 0;
const GRASS: u8 = 1;
const SPIKES: u8 = 4;
const ICE: u8 = 5;
const STEP: f32 = 1.0 / 60.0;

fn model(name: &str) -> CarDef {
    rewheel_tests::manoeuvres::built_in(name)
}

fn on(surface: u8, name: &str, speed: f64) -> Scene {
    Scene::empty().plane(Pose::IDENTITY, surface).car(model(name), at([0.0; 3]), speed)
}

/// A sedan that meets a wall within half a second.
fn crash(speed: f64) -> Scene {
    on(ASPHALT, "sedan", speed).block([20.0, 4.0, 1.0], [0.0, 2.0, 5.0])
}

fn apart(a: Vector, b: Vector) -> f64 {
    let [a, b] = [a, b].map(|point| <[f32; 3]>::from(point).map(f64::from));
    distance(a, b)
}

/// A world that is presented once a tick, with all the cues and new particles so far.
struct Show {
    world: World,
    presenter: Presenter,
    feed: EventFeed,
    news: News,
    cues: Vec<Cue>,
    emitted: Vec<Particle>,
}

impl Show {
    fn of(scene: &Scene) -> Self {
        let (presenter, feed, news, cues, emitted) = Default::default();
        Self { world: scene.world(), presenter, feed, news, cues, emitted }
    }

    fn step(&mut self, input: Input, commands: &[Command]) {
        self.world.step(&vec![input; self.world.car_slots()], commands);
        self.feed.settle(&self.world);
        self.news = self.feed.take();
        self.presenter.update(&self.world, &self.news, 1.0, STEP);
        self.cues.extend(self.presenter.cues());
        self.emitted.extend(self.presenter.effects.particles().filter(|particle| particle.age == 0.0));
    }

    fn hold(&mut self, seconds: f64, input: Input) -> &mut Self {
        (0..(seconds * 60.0).round() as u32).for_each(|_| self.step(input, &[]));
        self
    }

    fn car(&self) -> &CarView {
        self.presenter.car(0).unwrap()
    }

    fn count(&self, kind: ParticleKind) -> usize {
        self.emitted.iter().filter(|particle| particle.kind == kind).count()
    }

    fn heard(&self, sound: Sound) -> Vec<Cue> {
        self.cues.iter().copied().filter(|cue| cue.sound == sound).collect()
    }
}
