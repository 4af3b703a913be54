//! The battery. No car has both that and a fuel tank, so the share that is used is kept in `CarState::fuel_used`.

use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{Components, Context};

definition! {
    /// Feeds the motor, and takes back what that regenerates until it is full.
    pub struct BatteryDef {
        /// What it holds; it starts full.
        capacity_kwh: Fx = fx!(60) => [0.001, 10000, "kWh"],
    }
}

fn battery<'a>(car: &Context<'a>) -> Option<&'a BatteryDef> {
    car.setup.def.battery.as_ref().filter(|_| car.runs(Components::FUEL))
}

pub(super) fn has_charge(car: &Context<'_>, used: Packed<30>) -> bool {
    battery(car).is_none() || used.get() < Fx::ONE
}

pub(super) fn has_room(car: &Context<'_>, used: Packed<30>) -> bool {
    battery(car).is_none() || used.get().is_positive()
}

/// The share of the battery that is used by one joule for each kilogram of the car.
pub(super) fn drain(car: &Context<'_>) -> Fx {
    const JOULES_IN_A_KWH: i32 = 3_600_000;
    battery(car).map_or(Fx::ZERO, |def| car.setup.def.chassis.mass / def.capacity_kwh / JOULES_IN_A_KWH)
}
