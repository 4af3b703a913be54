//! The spring, damper, anti-roll bar and bump stop of one wheel, as a soft constraint along the ground's normal.
//!
//! With the force F at the present travel and the damping c, the impulse is `λ = h · (F + c · rise′)`, where `rise′` is
//! how fast the hub rises once λ has acted. Keeping c at least `h · stiffness` makes that stable for any spring, and adds
//! nothing to a car with real dampers.

use super::rig::Row;
use crate::body::GRAVITY;
use crate::fx;
use crate::math::Fx;
use crate::solver::Substep;
use crate::vehicle::{AxleDef, AxleModel};

/// A damper's valves open at this speed, in m/s, and its force grows no further. So a kerb jolts but does not launch.
const BLOW_OFF: Fx = fx!(3);
/// The bump stop adds the wheel's load at rest for each 4 mm that it is crushed, and is crushed at most 60 mm.
const STOP_RATE: Fx = fx!(250);
const STOP_DEPTH: Fx = fx!(0.06);
/// The time constant of a crushed bump stop, in s. Rubber gives little back.
const STOP_DAMPING: Fx = fx!(0.025);
/// The most force at one wheel, in m/s².
const MOST_FORCE: Fx = fx!(2000);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Suspension {
    /// How far the ground puts the hub above rest height: at the start of the tick, and now.
    pub(super) first_travel: Fx,
    pub(super) travel: Fx,
    /// How far the hub rises for each metre that the body nears the ground; 1 on level ground.
    pub(super) lean: Fx,
    pub(super) anti_roll: Fx,
    damper: Fx,
    /// The share of the wanted change that the impulse makes, given that it also slows the hub.
    softness: Fx,
}

impl Suspension {
    #[inline]
    pub(super) fn new(
        axle: &AxleModel,
        anti_roll: Fx,
        [travel, lean]: [Fx; 2],
        mobility: Fx,
        substep: &Substep,
    ) -> Self {
        let damper = axle.damper.max((axle.spring + anti_roll * 2) * substep.seconds);
        let softness = softness(damper, lean, mobility, substep);
        Self { first_travel: travel, travel, lean, anti_roll, damper, softness }
    }

    /// Where the hub hangs without load when its twin is at `twin`: where its spring and the bar balance.
    pub(super) fn hanging(&self, twin: Fx, def: &AxleDef, axle: &AxleModel) -> Fx {
        (self.anti_roll * twin - axle.rest_load)
            .div_within(axle.spring + self.anti_roll, fx!(2))
            .clamp(-def.droop, def.bump)
    }

    /// The impulse for this substep. `approach` is how fast the body nears the ground, and `twin` the other hub's travel.
    #[inline]
    pub(super) fn impulse(
        &self,
        row: &Row,
        approach: Fx,
        twin: Fx,
        (def, axle): (&AxleDef, &AxleModel),
        substep: &Substep,
    ) -> Fx {
        let rise = approach * self.lean;
        let next = self.travel + rise * substep.seconds;
        if next < -def.droop {
            return Fx::ZERO;
        }
        let travel = self.travel.min(def.bump);
        let mut force =
            axle.rest_load + axle.spring * travel + self.anti_roll * (travel - twin) + self.damper * rise.min(BLOW_OFF);
        let mut soft = self.softness;
        if next > def.bump {
            let rate = axle.rest_load.max(GRAVITY / 8) * STOP_RATE;
            let crushed = self.travel - def.bump;
            let damper = rate * if crushed.is_positive() { STOP_DAMPING } else { substep.seconds };
            force += (rate * crushed.min(STOP_DEPTH) + damper * rise).max(Fx::ZERO);
            soft = softness(self.damper + damper, self.lean, row.mobility, substep);
        }
        let wanted = force * substep.seconds * self.lean;
        row.impulse.lerp(wanted, soft).clamp(Fx::ZERO, MOST_FORCE * substep.seconds)
    }
}

#[inline]
fn softness(damper: Fx, lean: Fx, mobility: Fx, substep: &Substep) -> Fx {
    (Fx::ONE + damper * substep.seconds * lean.squared() * mobility).recip()
}
