//! The second drive of a tracked vehicle, which sets the difference of its tracks' speeds with the engine's power.
//!
//! It acts as a limited differential would, except that it holds the sprockets a set speed apart instead of together.

use super::{DifferentialKind, Drive, Shaft};
use crate::fx;
use crate::math::Fx;
use crate::vehicle::Components;

/// The share of the engine's power, at its present speed, that steering may take.
const POWER_SHARE: Fx = fx!(0.8);
/// For a turn on the spot the governor holds the engine this share of the way from idle to its limit.
const PIVOT_REVS: Fx = fx!(0.6);

impl Drive {
    /// Raises the engine's idle by a share of what a turn on the spot takes, where that would not drive the vehicle off.
    pub(crate) fn raise_idle(&mut self, share: Fx) {
        if self.clutch.bite.is_some() || self.ratio.is_zero() {
            self.engine.idle_speed = self.engine.idle_speed.lerp(self.engine.top_speed, share * PIVOT_REVS);
            self.clutch.bite = self.clutch.bite.map(|bite| bite.max(self.engine.idle_speed));
        }
    }

    /// The power that steering may take, in W/kg.
    pub(crate) fn spare_power(&self) -> Fx {
        let of_the_engine = || self.engine.idling / self.engine.mobility * self.engine.speed;
        self.motor.as_ref().map_or_else(of_the_engine, |motor| motor.spare_power) * POWER_SHARE
    }

    /// Asks that the right sprocket turn faster than the left by a `difference` in rad/s, with at most a torque on each.
    pub(crate) fn steer_tracks(&mut self, difference: Fx, torque: Fx) {
        self.track_difference = difference;
        let axle = &mut self.axles[0];
        axle.kind = DifferentialKind::Limited;
        axle.lock = Fx::ZERO;
        axle.preload = torque * 2;
    }

    /// As [`Drive::solve`], for the left and the right track.
    pub(crate) fn solve_tracks(&mut self, tracks: &mut [Shaft; 2], seconds: Fx) -> Components {
        let apart = tracks[1].spin_before - tracks[0].spin_before;
        tracks[0].spin += self.track_difference.half();
        tracks[1].spin -= self.track_difference.half();
        let acting = self.solve(core::slice::from_mut(tracks), seconds);

        // What it gets back when the tracks come together is lost as heat.
        let work =
            ((tracks[1].impulse - tracks[0].impulse).half() * apart).clamp(Fx::ZERO, self.spare_power() * seconds);
        match &self.motor {
            Some(motor) => self.given.energy += motor.energy_for(work),
            None => {
                // The governor opens what the driver leaves of the throttle, so any throttle still drives the vehicle off.
                let work = work * self.engine.throttle;
                let slowing = work.div_within(self.engine.speed.max(Fx::ONE), Fx::ONE) * self.engine.mobility;
                self.engine.speed = (self.engine.speed - slowing).max(Fx::ZERO);
            }
        }
        acting
    }
}
