//! What a car can do, worked out from its definition without driving it. Forces are per unit of mass, in m/s².

use super::aerodynamics::HALF_AIR;
use super::wheel::grip_by_load;
use super::{Components, Setup};
use crate::body::GRAVITY;
use crate::fx;
use crate::math::Fx;

/// What the air does for each (m/s)² of speed, in 1/m.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Air {
    pub(crate) drag: Fx,
    /// On the first and on the last axle.
    pub(crate) downforce: [Fx; 2],
}

/// What the brakes would give at full pedal if no tyre slid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Brakes {
    /// In m/s².
    pub(crate) deceleration: Fx,
    /// The first axle's share of that.
    pub(crate) front_share: Fx,
}

impl Setup<'_> {
    /// The indices of the first and the last axle.
    pub(crate) fn end_axles(&self) -> [usize; 2] {
        [0, self.def.axle.len() - 1]
    }

    /// From the first axle to the last, in m.
    pub(crate) fn wheelbase(&self) -> Fx {
        self.model.wheelbase
    }

    /// The share of the weight that an axle carries at rest.
    pub(crate) fn weight_share(&self, axle: usize) -> Fx {
        const PER_GRAVITY: Fx = fx!(0.101936799);
        let model = &self.model.axles[axle];
        model.rest_load * model.wheels.len() as i32 * PER_GRAVITY
    }

    pub(crate) fn air(&self) -> Air {
        /// Far more than any real vehicle has. It keeps products with the square of a speed in range.
        const MOST: Fx = fx!(0.1);
        if !self.running.contains(Components::AERO) {
            return Air::default();
        }
        let (aero, fitted) = (&self.def.aero, &self.fitted);
        let per_area = HALF_AIR * self.model.inverse_mass;
        let front = aero.downforce_area * aero.balance.unwrap_or_else(|| self.weight_share(0));
        let rear = aero.downforce_area - front + fitted.spoiler.downforce_area;
        Air {
            drag: ((aero.drag_area + fitted.spoiler.drag_area) * fitted.drag * per_area).limit(MOST),
            downforce: [front, rear].map(|area| (area * per_area).limit(MOST)),
        }
    }

    /// The friction coefficient at which it would tip over rather than slide, were it rigid.
    pub(crate) fn tipping_grip(&self) -> Fx {
        self.model.tipping_grip
    }

    /// What an axle's forward and sideways curve are multiplied by while it carries `heaviness` times its load at rest.
    /// Sideways, that is with the share `transfer` of the inner wheel's load moved to the outer one.
    pub(crate) fn grip_under(&self, axle: usize, heaviness: Fx, transfer: Fx) -> [Fx; 2] {
        let tyre = &self.def.tyre;
        if tyre.load_sensitivity.is_zero() && tyre.by_load.is_none() {
            return [self.fitted.grip; 2];
        }
        let model = &self.model.axles[axle];
        let at = |share: Fx| grip_by_load(self.model, model, model.rest_load * heaviness * share);
        let [outer, inner] = [Fx::ONE + transfer, Fx::ONE - transfer].map(|share| at(share)[1] * share);
        [at(Fx::ONE)[0], (outer + inner).half()].map(|grip| grip * self.fitted.grip)
    }

    pub(crate) fn brakes(&self) -> Brakes {
        let axles = self.def.axle.iter().zip(&self.model.axles);
        let mut forces = axles.map(|(def, model)| model.brake * model.wheels.len() as i32 * def.wheel_radius.recip());
        let front = forces.next().unwrap_or_default();
        let all = (front + forces.sum()).clamp(fx!(0.1), fx!(1000));
        Brakes { deceleration: all * self.fitted.brakes, front_share: (front * all.recip()).clamp_unit() }
    }

    /// The hardest braking that locks no wheel, in g, where the first and the last axle's tyres have these friction
    /// coefficients.
    pub(crate) fn braking_without_locking(&self, front_share: Fx, [front_grip, rear_grip]: [Fx; 2]) -> Fx {
        // Braking at d·g moves h·d / L of the weight forward. An axle with the share s of the force and w of the weight
        // locks when s·d = μ·(w ± h·d / L).
        let lever = self.def.chassis.mass_height * self.wheelbase().recip();
        let front_weight = self.weight_share(0);
        let locks = |grip: Fx, weight: Fx, share: Fx| grip * weight * share.max(fx!(0.01)).recip();
        let front = locks(front_grip, front_weight, front_share - front_grip * lever);
        let rear = locks(rear_grip, Fx::ONE - front_weight, Fx::ONE - front_share + rear_grip * lever);
        front.min(rear).clamp(front_grip.min(rear_grip) / 4, front_grip.max(rear_grip))
    }

    /// What presses an axle down at the square of a speed, over its load at rest. `downforce` is its own.
    pub(crate) fn heaviness(&self, axle: usize, downforce: Fx, speed_squared: Fx) -> Fx {
        if downforce.is_zero() {
            return Fx::ONE;
        }
        let weight = (self.weight_share(axle) * GRAVITY).max(fx!(0.1));
        (Fx::ONE + downforce * speed_squared * weight.recip()).clamp(fx!(0.1), fx!(30))
    }
}
