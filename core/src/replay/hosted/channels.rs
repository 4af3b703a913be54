//! The columns that a tuner adds to the telemetry.

use crate::fx;
use crate::math::{Fx, Vec3};
use crate::vehicle::Components;
use crate::world::{Car, Wheel};

/// Which columns a [`Telemetry`](super::Telemetry) has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channels {
    /// Motion, inputs, and each wheel's spin, load, surface and travel. This set never changes.
    #[default]
    Basic,
    /// After those, the aids' actions, the drivetrain's torques, and each wheel's forces, slips and angles. This set may
    /// grow, so find a column by its name.
    All,
}

/// A column's name, and its value if the car has one.
pub(super) type CarChannel = (&'static str, fn(&Car<'_>) -> Option<Fx>);
/// The same for the wheel with an index.
pub(super) type WheelChannel = (&'static str, fn(&Car<'_>, usize, &Wheel) -> Option<Fx>);

pub(super) const OF_A_CAR: &[CarChannel] = &[
    ("abs", |car| acts(car, Components::ABS)),
    ("tcs", |car| acts(car, Components::TCS)),
    ("esp", |car| acts(car, Components::ESP)),
    ("drift", |car| acts(car, Components::DRIFT)),
    ("speed_limiter", |car| acts(car, Components::LIMITER)),
    ("rev_limiter", |car| acts(car, Components::ENGINE)),
    ("nitrous_on", |car| acts(car, Components::NITROUS)),
    ("engine_load", |car| Some(car.engine_load())),
    ("boost", |car| Some(car.boost())),
    ("engine_torque", |car| car.torques().map(|torques| torques.engine)),
    ("gearbox_torque", |car| car.torques().map(|torques| torques.gearbox)),
    ("steering_torque", |car| Some(car.steering_torque())),
    ("fuel", |car| car.fuel()),
    ("nitrous", |car| car.nitrous()),
    ("charge", |car| car.charge()),
    ("retarder", |car| acts(car, Components::RETARDER)),
];

pub(super) const OF_A_WHEEL: &[WheelChannel] = &[
    ("force_forward", |_, _, wheel| Some(wheel.force[0])),
    ("force_left", |_, _, wheel| Some(wheel.force[1])),
    ("slip", |_, _, wheel| Some(wheel.slip)),
    ("slip_ratio", |car, index, wheel| {
        let [forward, _] = hub_velocity(car, index, wheel)?;
        Some((wheel.spin * wheel.radius - forward) / forward.abs().max(CRAWL))
    }),
    ("slip_angle_deg", |car, index, wheel| {
        let [forward, left] = hub_velocity(car, index, wheel)?;
        Some(left.atan2(forward.abs().max(CRAWL)).to_degrees())
    }),
    ("steer_deg", |_, _, wheel| Some(wheel.steer_angle.to_degrees())),
    ("camber_deg", |_, _, wheel| Some(wheel.camber.to_degrees())),
    ("travel_speed", |_, _, wheel| Some(wheel.travel_speed)),
    ("drive_torque", |car, index, _| Some(car.drive_torque(index))),
    ("brake_torque", |car, index, _| Some(car.brake_torque(index))),
    ("temperature", |_, _, wheel| wheel.temperature),
    ("wear", |_, _, wheel| wheel.wear),
];

/// Slips are ratios to a speed, which is taken to be at least this, in m/s.
const CRAWL: Fx = fx!(1);

fn acts(car: &Car<'_>, aid: Components) -> Option<Fx> {
    Some(Fx::from_int(car.acting().contains(aid).into()))
}

/// Over the ground, along the wheel and to its left, in m/s. It is `None` in the air.
fn hub_velocity(car: &Car<'_>, index: usize, wheel: &Wheel) -> Option<[Fx; 2]> {
    wheel.surface?;
    let basis = car.pose().rotation.basis();
    let place = car.pose().to_world(wheel.hub);
    let own = car.velocity() + car.angular_velocity().cross(place - car.pose().position);
    let Vec3 { x, z, .. } = basis.to_local(own - car.ground_velocity(index, place));
    let (sine, cosine) = wheel.steer_angle.sin_cos();
    Some([z * cosine + x * sine, x * cosine - z * sine])
}
