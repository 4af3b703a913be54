//! Smoke and flames from the exhaust.

use super::{Particle, ParticleKind};
use crate::vehicle::Components;
use crate::view::space::closing;
use crate::view::{CarFrame, CarView, Line, LineKind, Presented};
use crate::world::Car;
use alloc::vec::Vec;
use glam::Vec3;

/// Puffs a second at idle, and how many more at full load.
const SMOKE_RATE: [f32; 2] = [6.0, 30.0];
/// Tongues of flame a second.
const FLAME_RATE: f32 = 200.0;
/// How long unburnt fuel flames for, in s.
const FLAME_TIME: f32 = 0.15;
/// Fuel is left over only above this share of the rev limit.
const HIGH_REVS: f32 = 0.6;
/// Nor is any left over unless the load has lately been above this.
const HARD_PULL: f32 = 0.6;
/// How long the pipe remembers the load, in s.
const HEAT_LAG: f32 = 0.3;

/// Notices a driver who lifts off after pulling hard.
#[derive(Default)]
pub(in crate::view) struct LiftOff {
    heat: f32,
}

impl LiftOff {
    pub(in crate::view) fn happens(&mut self, car: &Car<'_>, seconds: f32) -> bool {
        let revs = car.rpm().to_f32() / car.def().engine.max_rpm.to_f32();
        let lifts = self.heat > HARD_PULL && car.input().throttle < u8::MAX / 8 && revs > HIGH_REVS;
        self.heat +=
            if lifts { -self.heat } else { (car.engine_load().to_f32() - self.heat) * closing(seconds, HEAT_LAG) };
        lifts
    }
}

#[derive(Default)]
pub(in crate::view) struct Exhaust {
    lift_off: LiftOff,
    /// How long it will still flame, in s.
    flaming: f32,
    /// The pipe's place on the car: low on the right of the tail.
    pipe: Vec3,
}

impl Presented for Exhaust {
    fn frame(&mut self, frame: &mut CarFrame<'_>) {
        let (car, def, seconds) = (frame.car, frame.car.def(), frame.seconds);
        if !def.is_powered() || def.motor.is_some() || !car.is_engine_running() {
            return;
        }
        let tail = (def.axle[0].offset + def.axle[def.axle.len() - 1].offset - def.chassis.size.z).to_f32() / 2.0;
        self.pipe = Vec3::new(-0.28 * def.chassis.size.x.to_f32(), def.chassis.clearance.to_f32() + 0.06, tail - 0.05);
        let (pipe, back) = (frame.view.body.at(self.pipe), frame.view.body.turn() * Vec3::NEG_Z);
        let (velocity, load) = (Vec3::from(frame.view.velocity), car.engine_load().to_f32());
        let smoke = Particle::new(ParticleKind::Smoke, pipe, velocity * 0.7 + back * (1.0 + 2.0 * load));
        let puffs = (SMOKE_RATE[0] + SMOKE_RATE[1] * load) * seconds;
        frame.effects.stream(Particle { strength: 0.3 + 0.7 * load, ..smoke }, puffs, 0.3, velocity * seconds);

        self.flaming =
            if self.lift_off.happens(&car, seconds) { FLAME_TIME } else { (self.flaming - seconds).max(0.0) };
        let nitrous = car.acting().contains(Components::NITROUS).then_some(ParticleKind::NitrousFlame);
        if let Some(kind) = nitrous.or((self.flaming > 0.0).then_some(ParticleKind::Flame)) {
            let flame = Particle::new(kind, pipe, velocity + back * 6.0);
            frame.effects.stream(flame, FLAME_RATE * seconds, 0.5, back * -0.2);
        }
    }

    fn debug(&self, car: &CarView, lines: &mut Vec<Line>) {
        if self.pipe != Vec3::ZERO {
            lines.push(Line::new(LineKind::Component, car.body.at(self.pipe), car.body.at(self.pipe - Vec3::Z * 0.3)));
        }
    }
}
