//! From the fuel tank to the driven wheels.

mod clutch;
mod differential;
mod drive;
mod engine;
mod fuel;
mod gearbox;
mod limiter;
mod nitrous;
mod selector;
mod turbo;

pub use clutch::{ClutchDef, ClutchMode};
pub use differential::{DifferentialDef, DifferentialKind};
pub use engine::EngineDef;
pub use fuel::FuelDef;
pub use gearbox::{GearboxDef, GearboxMode};
pub use limiter::LimiterDef;
pub use nitrous::NitrousDef;
pub use turbo::TurboDef;

pub(super) use differential::validate_differentials;
pub(super) use drive::{Drive, Shaft};
pub(super) use engine::EngineState;
pub(super) use selector::GearboxState;

use super::CarDef;
use crate::fx;
use crate::math::Fx;
use alloc::vec::Vec;

/// Revolutions a minute in one rad/s.
pub(crate) const RPM: Fx = fx!(9.549296585513720);
/// Rad/s in one revolution a minute.
const PER_RPM: Fx = fx!(0.104719755119660);

/// The drivetrain's constants. All zero for a car without one.
#[derive(Clone, Debug, Default)]
pub(super) struct DrivetrainModel {
    /// In N·m, with full boost.
    peak_torque: Fx,
    /// Engine braking at each rpm, in N·m.
    braking_per_rpm: Fx,
    /// In 1/(kg·m²).
    inverse_inertia: Fx,
    /// The same, times the car's mass.
    mobility: Fx,
    /// Each differential's share of the torque, times its final drive.
    leverages: Vec<Fx>,
    /// The gearbox's output rpm for each m/s of road speed, on the car's own wheels.
    rpm_per_speed: Fx,
}

impl DrivetrainModel {
    pub(super) fn new(def: &CarDef) -> Self {
        if !def.is_powered() {
            return Self::default();
        }
        let (engine, shares): (_, Fx) = (&def.engine, def.differential.iter().map(|each| each.share).sum());
        let leverages: Vec<Fx> = def.differential.iter().map(|each| each.share / shares * each.final_drive).collect();
        let radii = def.differential.iter().map(|each| def.axle[usize::from(each.axle)].wheel_radius);
        let peak = engine.torque.peak()[1];
        Self {
            peak_torque: peak * (Fx::ONE + def.turbo.as_ref().map_or(Fx::ZERO, |turbo| turbo.boost)),
            braking_per_rpm: peak * engine.braking / engine.max_rpm,
            inverse_inertia: engine.inertia.recip(),
            mobility: def.chassis.mass / engine.inertia,
            rpm_per_speed: leverages.iter().zip(radii).map(|(&leverage, radius)| leverage / radius).sum::<Fx>() * RPM,
            leverages,
        }
    }
}
