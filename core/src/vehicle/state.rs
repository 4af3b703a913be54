//! A car's row in the state.

use super::components::Overrides;
use super::drivetrain::{EngineState, GearboxState};
use super::lights::LightsState;
use super::steering::SteeringState;
use super::{Behavior, CarModel, Components, Input, Setup, Upgrades};
use crate::math::{Fx, Packed};
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Names one car for as long as it exists. A car that later takes the same slot has another generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct CarId {
    /// Its row in the table of cars, and its place among a tick's inputs.
    pub slot: u16,
    /// Counts the cars spawned, from 1; after 65,535 it starts again.
    pub generation: u16,
}

impl CarId {
    /// The id of the car that a start spawns in the given slot.
    pub const fn at_start(slot: u16) -> Self {
        Self { slot, generation: slot.saturating_add(1) }
    }
}

/// A free slot is all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct CarState {
    pub(crate) switches: Overrides,
    /// The aids and limiters that stepped in during the last tick.
    pub(crate) acting: Components,
    pub(crate) engine: EngineState,
    pub(crate) gearbox: GearboxState,
    pub(crate) steering: SteeringState,
    /// How far into a slide the drift assistance is, from 0 to 1.
    pub(crate) drift: Packed<30>,
    /// The share of each tank that is empty. A battery counts as the fuel tank.
    pub(crate) nitrous_used: Packed<30>,
    pub(crate) fuel_used: Packed<30>,
    /// Ticks until a repair is done; 0 if none is under way.
    pub(crate) repair_ticks: u32,
    pub(crate) lights: LightsState,
    pub(crate) upgrades: Upgrades,
    pub(crate) input: Input,
    /// 0 for a free slot.
    pub(crate) generation: u16,
    pub(crate) model: u16,
    pub(crate) body: u16,
    /// Where its wheels start in their table.
    pub(crate) first_wheel: u16,
    /// The slot of the car that tows it, plus 1; 0 if none does.
    pub(crate) towed_by: u16,
    /// A [`Behavior::code`].
    pub(crate) behavior: u8,
    /// 1 from letting a trailer go until it is out of reach, so that the hitch does not take it straight back.
    pub(crate) hitch_released: u8,
}

impl CarState {
    pub(crate) fn new(
        model: u16,
        behavior: Behavior,
        upgrades: Upgrades,
        enabled: Components,
        disabled: Components,
    ) -> Self {
        Self { model, behavior: behavior.code(), upgrades, switches: Overrides { enabled, disabled }, ..Self::zeroed() }
    }

    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.generation != 0
    }

    /// Its rows in the table of wheels.
    #[inline]
    pub(crate) fn wheels(&self, model: &CarModel) -> core::ops::Range<usize> {
        let first = usize::from(self.first_wheel);
        first..first + model.mounts.len()
    }

    pub(crate) fn id(&self, slot: usize) -> CarId {
        CarId { slot: slot as u16, generation: self.generation }
    }

    /// Checks the values that could take the arithmetic out of range.
    pub(crate) fn validate(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        setup.def.upgrades.allows(&self.upgrades).map_err(|error| error.within("upgrades"))?;
        self.engine.validate().map_err(|error| error.within("engine"))?;
        self.gearbox.validate(setup.def).map_err(|error| error.within("gearbox"))?;
        Invalid::range("steering.position", self.steering.position.get(), fx!(-1), Fx::ONE, "")?;
        let shares = [
            ("engine.pedal", self.engine.pedal),
            ("drift", self.drift),
            ("nitrous_used", self.nitrous_used),
            ("fuel_used", self.fuel_used),
        ];
        shares.into_iter().try_for_each(|(path, share)| Invalid::range(path, share.get(), Fx::ZERO, Fx::ONE, ""))
    }
}
