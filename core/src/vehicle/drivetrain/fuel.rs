//! The fuel tank.

use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{Components, Context};

definition! {
    /// Drains with the engine's speed and power, and stops the engine when it is empty. Fuel adds no mass.
    pub struct FuelDef {
        /// What it holds; it starts full.
        capacity: Fx = fx!(50) => [0.001, 5000, "litres"],
        /// What the engine burns at idle; this grows in proportion to its speed.
        idle_use: Fx = fx!(0.8) => [0, 1000, "litres an hour"],
        /// What it burns besides, for its work.
        load_use: Fx = fx!(0.33) => [0, 100, "litres a kWh"],
    }
}

fn tank<'a>(car: &Context<'a>) -> Option<&'a FuelDef> {
    car.setup.def.fuel.as_ref().filter(|_| car.runs(Components::FUEL))
}

/// Whether the engine gets fuel, given the share of the tank that is empty.
#[inline]
pub(super) fn is_left(car: &Context<'_>, used: Packed<30>) -> bool {
    tank(car).is_none() || used.get() < Fx::ONE
}

/// Burns a tick's fuel, for an engine at `speed` rad/s that gives a torque in N·m.
#[inline]
pub(super) fn burn(car: &Context<'_>, used: &mut Packed<30>, speed: Fx, torque: Fx) {
    let Some(def) = tank(car) else { return };
    let kilowatts = torque / 1000 * speed;
    let litres_an_hour = def.idle_use * (speed * super::RPM / car.setup.def.engine.idle_rpm) + def.load_use * kilowatts;
    let share = (litres_an_hour * car.clock.seconds / 3600).div_within(def.capacity, Fx::ONE);
    used.set((used.get() + share).min(Fx::ONE));
}
