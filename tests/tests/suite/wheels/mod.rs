//! The wheel of the newest physics: its mass and tyre spring, its geometry, and the lanes that it is solved on.

mod alignment;
mod brakes;
mod debris;
mod envelope;
mod layouts;
mod reference;
mod rough_roads;
mod suspension;

use rewheel_core::math::Pose;
use rewheel_core::vehicle::{AxleDef, CarDef};
use rewheel_tests::*;

/// Of each wheel of [`sprung_car`], in kg and N/m.
const WHEEL_MASS: f64 = 35.0;
const TYRE_SPRING: f64 = 200_000.0;

/// The plain car, with a change to each axle.
fn with_axles(change: impl Fn(&mut AxleDef)) -> CarDef {
    let mut car = plain_car();
    car.axle.iter_mut().for_each(change);
    car
}

/// The plain car, with its wheels' mass and its tyres' spring given.
fn sprung_car() -> CarDef {
    with_axles(|axle| (axle.wheel_mass, axle.tyre_spring) = (Some(fx(WHEEL_MASS)), Some(fx(TYRE_SPRING))))
}

fn on_the_flat(car: CarDef, speed: f64) -> Drive {
    Scene::flat().car(car, Pose::IDENTITY, speed).drive()
}

/// On each wheel of an axle of the plain car at rest, in N.
fn rest_load(axle: usize) -> f64 {
    PLAIN.mass * G * PLAIN.offsets[1 - axle].abs() / PLAIN.wheelbase() / 2.0
}
