//! Scenes that behaviour tests, property tests and benchmarks share. Figures go in and come out as `f64`, so that a test
//! can state its physics plainly; the worlds themselves are fixed-point as always.

pub mod costly;
mod drive;
pub mod fuzzing;
mod gadgets;
pub mod goldens;
pub mod manoeuvres;
mod plain_car;
mod referee;
mod scene;
pub mod standard;
pub mod yard;

pub use drive::{Drive, Pedals, Sample, controls};
pub use gadgets::{Fittings, Gadgets, Tally};
pub use plain_car::{PLAIN, plain_car, scaled};
pub use referee::Referee;
pub use scene::{PLAIN_GROUND, Scene};

use rewheel_core::math::{Fx, Pose, Quat, Vec3};

#[cfg(doctest)]
#[doc = include_str!("../../docs/integration.md")]
struct IntegrationGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/commands.md")]
struct Commands;

#[cfg(doctest)]
#[doc = include_str!("../../docs/queries.md")]
struct Queries;

#[cfg(doctest)]
#[doc = include_str!("../../docs/internet.md")]
struct Internet;

#[cfg(doctest)]
#[doc = include_str!("../../docs/first-car.md")]
struct FirstCar;

#[cfg(doctest)]
#[doc = include_str!("../../docs/first-leaderboard.md")]
struct FirstLeaderboard;

#[cfg(doctest)]
#[doc = include_str!("../../docs/testing.md")]
struct Testing;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

/// The pull of gravity, in m/s².
pub const G: f64 = 9.81;

/// The nearest fixed-point number.
pub fn fx(value: f64) -> Fx {
    Fx::from_f64(value).expect("a test's number is in range")
}

/// The nearest fixed-point vector.
pub fn vec3(parts: [f64; 3]) -> Vec3 {
    parts.map(fx).into()
}

/// A vector as floats.
pub fn floats(vector: Vec3) -> [f64; 3] {
    <[Fx; 3]>::from(vector).map(Fx::to_f64)
}

/// A pose from its position, and its heading, pitch and roll in degrees.
pub fn pose(position: [f64; 3], angles: [f64; 3]) -> Pose {
    let [heading, pitch, roll] = angles.map(|degrees| fx(degrees.to_radians()));
    Pose::new(vec3(position), Quat::from_angles(heading, pitch, roll))
}

/// An unrotated pose.
pub fn at(position: [f64; 3]) -> Pose {
    Pose::at(vec3(position))
}

/// The distance between two points.
pub fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

/// Fails unless `got` is within the share `tolerance` of `expected`.
#[track_caller]
pub fn assert_near(got: f64, expected: f64, tolerance: f64) {
    assert!((got - expected).abs() <= tolerance * expected.abs(), "{got} is not within {tolerance} of {expected}");
}
