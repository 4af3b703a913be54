//! One car's damage, as the tick works with it.

use super::Dent;
use super::dent::DentState;
use crate::fx;
use crate::math::{Fx, Packed, PackedVec3};
use crate::vehicle::{CarDef, LightDef, PanelDef, Side, WheelFault, WheelState};
use bytemuck::Zeroable;
use serde::Serialize;

/// The strength of an intact panel or lamp.
pub(super) const WHOLE: Fx = fx!(100);
/// A panel of this strength or less is loose.
pub(super) const LOOSE: Fx = fx!(50);
/// A lamp of less than this strength is broken.
pub(super) const BROKEN: Fx = fx!(35);
/// The furthest that a dent or a wheel is pushed, in m, whatever the car's own limit is.
pub(super) const FURTHEST: Fx = fx!(20);
/// How far a wheel is bent for each metre that it is pushed, in radians.
const BEND: Fx = fx!(0.15);
/// A wheel that is pushed further than this, in m, drives no worse.
const MOST_SHIFT: Fx = fx!(0.75);
/// Dents of this depth in all, in m, count as a wrecked body.
const WRECKED: Fx = fx!(4);

/// Everything is kept as harm done, so that zeros mean intact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Zeroable, Serialize)]
pub(crate) struct DamageState {
    pub(crate) car: u16,
    /// A bit for each panel that has come off.
    pub(super) panels_off: u16,
    pub(super) dents: [DentState; Dent::MAX_COUNT],
    /// The strength that each has lost.
    pub(super) panels: [Packed<20>; PanelDef::MAX_COUNT],
    pub(super) lights: [Packed<20>; LightDef::MAX_COUNT],
    /// How far each has been pushed, along the car's axes.
    pub(super) wheels: [PackedVec3<20>; CarDef::MAX_WHEELS],
}

impl DamageState {
    pub(crate) fn intact(car: u16) -> Self {
        Self { car, ..Self::zeroed() }
    }

    pub(crate) fn is_intact(&self) -> bool {
        *self == Self::intact(self.car)
    }

    pub(crate) fn dents(&self) -> impl Iterator<Item = Dent> + use<> {
        self.dents.into_iter().filter_map(|dent| dent.get())
    }

    pub(super) fn panel_strength(&self, index: usize, def: &PanelDef) -> Fx {
        ((if def.loose { LOOSE } else { WHOLE }) - self.panels[index].get()).max(Fx::ZERO)
    }

    pub(super) fn is_panel_off(&self, index: usize) -> bool {
        self.panels_off >> index & 1 != 0
    }

    pub(super) fn light_strength(&self, index: usize) -> Fx {
        WHOLE - self.lights[index].get()
    }

    pub(crate) fn is_light_broken(&self, index: usize) -> bool {
        self.light_strength(index) < BROKEN
    }

    /// A wheel is bent the way that it was pushed: back on the left, or to the left, turns it left.
    pub(crate) fn fault(&self, wheel: usize, side: Side) -> WheelFault {
        let shift = self.wheels[wheel].get().map(|part| part.limit(MOST_SHIFT));
        WheelFault { shift: shift.map(Fx::half), toe: (shift.x - side.leftward(shift.z)) * BEND }
    }

    /// From 0 to 1: the mean over the kinds of damage that the car can take.
    pub(crate) fn overall(&self, def: &CarDef, wheels: &[WheelState]) -> Fx {
        let mean = |lost: &[Packed<20>]| {
            (!lost.is_empty()).then(|| lost.iter().map(|lost| lost.get()).sum::<Fx>() / (100 * lost.len() as i32))
        };
        let pushed = |(state, shift): (&WheelState, &PackedVec3<20>)| match state.lost {
            0 => shift.get().length().ramp(Fx::ZERO, def.damage.wheel_limit),
            _ => Fx::ONE,
        };
        let kinds = [
            Some(self.dents().map(|dent| dent.push.length()).sum::<Fx>().ramp(Fx::ZERO, WRECKED)),
            Some(wheels.iter().zip(&self.wheels).map(pushed).sum::<Fx>() / wheels.len() as i32),
            mean(&self.panels[..def.panel.len()]),
            mean(&self.lights[..def.light.len()]),
        ];
        kinds.iter().flatten().copied().sum::<Fx>() / kinds.iter().flatten().count() as i32
    }

    /// Undoes all but the share `left` of the harm. What has come off comes back only when the repair is done.
    pub(crate) fn mend(&mut self, left: Fx) {
        debug_assert!((Fx::ZERO..=Fx::ONE).contains(&left));
        for dent in &mut self.dents {
            *dent = dent.get().map_or(*dent, |old| DentState::new(Dent { push: old.push * left, ..old }));
        }
        for lost in self.panels.iter_mut().chain(&mut self.lights) {
            lost.set(lost.get() * left);
        }
        for shift in &mut self.wheels {
            *shift = PackedVec3::new(shift.get() * left);
        }
    }
}
