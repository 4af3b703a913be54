//! The fuel tank.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Vehicle};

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

impl Vehicle<'_> {
    fn tank(&self) -> Option<&FuelDef> {
        self.setup.def.fuel.as_ref().filter(|_| self.on(Components::FUEL))
    }

    pub(super) fn has_fuel(&self) -> bool {
        self.tank().is_none() || self.state.fuel_used.get() < Fx::ONE
    }

    /// Burns a tick's fuel at `rpm`, for a torque in N·m.
    pub(super) fn burn_fuel(&mut self, rpm: Fx, torque: Fx) {
        let Some(def) = self.tank() else { return };
        let kilowatts = torque / 1000 * self.state.engine.speed;
        let litres_an_hour = def.idle_use * (rpm / self.setup.def.engine.idle_rpm) + def.load_use * kilowatts;
        let share = (litres_an_hour * self.clock.seconds / 3600).div_within(def.capacity, Fx::ONE);
        self.state.fuel_used.set((self.state.fuel_used.get() + share).min(Fx::ONE));
    }
}
