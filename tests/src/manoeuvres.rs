//! The proving ground's set pieces, which several topics' tests drive.

use crate::{Drive, Pedals, Sample, Scene, controls, plain_car};
use rewheel_core::math::Pose;
use rewheel_core::vehicle::{CarDef, Input};
use rewheel_core::world::Edition;

/// The built-in cars that have an engine.
pub const POWERED: [&str; 5] = ["hatchback", "sedan", "coupe", "offroader", "truck"];

/// A built-in car.
#[track_caller]
pub fn built_in(name: &str) -> CarDef {
    Edition::NEWEST.car(name).expect("a built-in car")
}

/// The plain car with a change.
pub fn plain_with(change: impl FnOnce(&mut CarDef)) -> CarDef {
    let mut car = plain_car();
    change(&mut car);
    car
}

/// A car at a speed on level plain ground.
pub fn on_plain(car: CarDef, speed: f64) -> Scene {
    Scene::flat().car(car, Pose::IDENTITY, speed)
}

/// A built-in car at a speed on level asphalt, under a preset.
pub fn on_asphalt(name: &str, preset: &str, speed: f64) -> Scene {
    Scene::empty().plane(Pose::IDENTITY, 0).preset(preset).car(built_in(name), Pose::IDENTITY, speed)
}

/// Coasts through a sine of steering at 0.7 Hz that dwells half a second at its second peak, and three seconds more.
pub fn swerve(scene: &Scene, steer: f64) -> Drive {
    let mut drive = scene.drive();
    drive.run(5.0, |now| {
        let turns = (now.time - (now.time - 0.75 / 0.7).clamp(0.0, 0.5)) * 0.7;
        controls().neutral().steer(steer * (turns.min(1.0) * std::f64::consts::TAU).sin())
    });
    drive
}

/// Someone who hammers at a keyboard: each control is fully on or off, and they change after 0.2 to 1.5 s.
pub fn keyboard(seed: u64, with_handbrake: bool) -> impl FnMut(&Sample) -> Input {
    let (mut random, mut until, mut input) = (seed, 0.0, controls());
    move |now| {
        let mut chance = || {
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (random >> 40) as f64 / f64::from(1 << 24)
        };
        if now.time >= until {
            until = now.time + 0.2 + 1.3 * chance();
            let steer = (chance() * 4.0 - 2.0).round().clamp(-1.0, 1.0);
            let [throttle, brake, handbrake] = [0.75, 0.15, 0.15].map(|share| f64::from(chance() < share));
            input = controls().steer(steer).throttle(throttle).brake(brake);
            input = input.handbrake(handbrake * f64::from(with_handbrake));
        }
        input
    }
}

impl Drive {
    /// The first car's greatest sideslip above 5 m/s, in degrees. Any slower, and steering alone makes much of it.
    pub fn worst_slide(&self) -> f64 {
        self.most(|sample| if sample.pace > 5.0 { sample.sideslip_deg.abs() } else { 0.0 })
    }

    /// The first car's greatest roll, in degrees.
    pub fn worst_roll(&self) -> f64 {
        self.most(|sample| sample.roll_deg.abs())
    }

    /// The first car's mean gain of forward speed from a time until now, in m/s².
    pub fn acceleration_since(&self, time: f64) -> f64 {
        (self.now().speed - self.at(time).speed) / (self.now().time - time)
    }

    /// The first car's gears in the order that it took them, from a time on.
    pub fn gears_since(&self, time: f64) -> Vec<i8> {
        let mut gears: Vec<i8> = self.since(time).iter().map(|sample| sample.gear).collect();
        gears.dedup();
        gears
    }

    /// The spin of each of the first car's wheels, in rad/s.
    pub fn spins(&self) -> Vec<f64> {
        self.car(0).wheels().map(|wheel| wheel.spin.to_f64()).collect()
    }
}
