//! The gear selector, and the gearbox's state.

use super::GearboxMode;
use crate::math::{Fx, Packed};
use crate::vehicle::{Buttons, CarDef, Context, Controls, Gear, Hold};
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Slower than this, in m/s, is a standstill for changing direction by pedal.
const STANDSTILL: Fx = fx!(0.3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct GearboxState {
    /// How hard the car has lately been driven, from 0 to 1, which sets where an automatic shifts.
    pub(super) demand: Packed<30>,
    /// Ticks until the gear that is being taken is in.
    pub(super) shift_ticks: u16,
    /// Ticks until an automatic may shift again.
    pub(super) hold_ticks: u16,
    /// −1 for reverse, 0 for neutral or park.
    pub(crate) gear: i8,
    /// A [`Gear::code`].
    pub(super) selector: u8,
    /// 1 while the brake pedal drives the car backward and the throttle brakes it.
    pub(super) pedals_swapped: u8,
    /// 1 once the brake has been up at a standstill, so that pressing it is pressing it anew.
    pub(super) may_reverse: u8,
}

impl GearboxState {
    pub(crate) fn selector(&self) -> Gear {
        Gear::from_code(self.selector).unwrap_or(Gear::Neutral)
    }

    pub(crate) fn is_parked(&self) -> bool {
        self.selector() == Gear::Park
    }

    pub(crate) fn has_pedals_swapped(&self) -> bool {
        self.pedals_swapped != 0
    }

    pub(crate) fn is_shifting(&self) -> bool {
        self.shift_ticks > 0
    }

    pub(crate) fn validate(&self, def: &CarDef) -> Result<(), Invalid> {
        let (least, most) = if def.is_powered() { (-1, def.gearbox.ratios.len() as i8) } else { (0, 0) };
        Invalid::range("gear", self.gear, least, most, "")?;
        Invalid::range("demand", self.demand.get(), Fx::ZERO, Fx::ONE, "")
    }

    /// In an `automatic`, the brake pressed anew at a standstill reverses, and the throttle then brakes and drives off.
    #[inline]
    pub(in crate::vehicle) fn reverse_by_pedal(&mut self, car: &Context<'_>, controls: &mut Controls, hold: Hold) {
        if car.setup.def.gearbox.mode != GearboxMode::Automatic || !car.setup.def.is_powered() {
            return;
        }
        let speed = car.motion.velocity.z;
        let still = speed.abs() < STANDSTILL && hold == Hold::Free;
        let (braking, driving) = (controls.brake.is_positive(), controls.throttle.is_positive());
        if controls.gear.is_some() {
            self.pedals_swapped = 0;
        } else if self.has_pedals_swapped() && speed > -STANDSTILL && driving && !braking {
            self.pedals_swapped = 0;
            controls.gear = Some(Gear::Drive);
        } else if self.selector() == Gear::Drive && self.may_reverse != 0 && still && braking && !driving {
            self.pedals_swapped = 1;
            controls.gear = Some(Gear::Reverse);
        }
        self.may_reverse = (still && !braking).into();
        if self.has_pedals_swapped() {
            core::mem::swap(&mut controls.throttle, &mut controls.brake);
        }
    }

    /// Moves the selector as the driver asks.
    pub(super) fn select(&mut self, controls: &Controls) {
        let pressed = controls.pressed;
        let step = i8::from(pressed.contains(Buttons::SHIFT_UP)) - i8::from(pressed.contains(Buttons::SHIFT_DOWN));
        let stepped = (step != 0).then(|| {
            match if self.selector() == Gear::Reverse { step - 1 } else { self.gear + step } {
                ..0 => Gear::Reverse,
                0 => Gear::Neutral,
                // Out of neutral, a gearbox that can shift by itself does.
                1 if self.gear == 0 => Gear::Drive,
                number => Gear::Number(number as u8),
            }
        });
        if let Some(gear) = controls.gear.or(stepped) {
            self.selector = gear.code();
            self.pedals_swapped &= u8::from(gear == Gear::Reverse);
        }
    }
}
