//! Steering a vehicle whose `steer` asks for a bend and not for an angle: a motorcycle with its rider, or one on tracks.

use super::{Demand, Envelope, Handling, Mind, Steering};
use crate::body::GRAVITY;
use crate::fx;
use crate::math::Fx;

/// It plans with this share of the cornering that full steer gives.
const CORNERING_SHARE: Fx = fx!(0.8);
/// How long a rider takes to lean into a bend, and tracks to take one up, in s.
const LEANING_TIME: Fx = fx!(0.55);
const SKIDDING_TIME: Fx = fx!(0.3);
/// It brakes with at most this share of what would lift a two-wheeler's tail.
const STOPPIE_SHARE: Fx = fx!(0.65);
/// How fast it learns by what share the vehicle turns less than it is asked to, per second.
const LEARNING: Fx = fx!(0.5);
/// The share of an error in the bend that it asks tracks for on top.
const TRACK_GAIN: Fx = fx!(0.5);
/// It does not move its hands for less than this share of full steer.
const PLAY: Fx = fx!(0.012);

impl<'a> Handling<'a> {
    /// The envelope of a car, cut to what such a vehicle can be asked for.
    pub(super) fn within_its_bends(&self, envelope: Envelope<'a>, daring: Fx) -> Envelope<'a> {
        let (setup, def) = (&self.setup, self.setup.def);
        let (most, response, most_braking) = match (&def.rider, &def.tracks) {
            (Some(rider), _) => {
                let stoppie = def.axle[0].offset * GRAVITY / def.chassis.mass_height * STOPPIE_SHARE;
                (rider.lean_deg.to_radians().tan(), LEANING_TIME, envelope.most_braking.min(stoppie * daring))
            }
            (_, Some(tracks)) => (tracks.cornering / GRAVITY, SKIDDING_TIME, envelope.most_braking),
            _ => return envelope,
        };
        let tightest = setup.asked_bend(fx!(5), Fx::ONE).unwrap_or(Fx::ONE).max(fx!(0.01));
        let per_curvature = tightest.recip() * envelope.steering.least_lock;
        Envelope {
            cornering: envelope.cornering * CORNERING_SHARE,
            most_cornering: envelope.most_cornering.min(most * CORNERING_SHARE * daring),
            most_braking,
            response,
            steering: Steering { per_curvature, understeer: Fx::ZERO, ..envelope.steering },
            ..envelope
        }
    }

    /// From −1 (full left) to 1, where full steer asks for the curvature `tightest`.
    pub(super) fn steering_for_a_bend(
        &self,
        demand: &Demand,
        tightest: Fx,
        before: Fx,
        seconds: Fx,
        mind: &mut Mind,
    ) -> Fx {
        let tightest = tightest.max(fx!(0.00001));
        let asked = demand.curvature.div_within(tightest, Fx::ONE);
        let taken = self.motion.yaw_rate.div_within(tightest * self.speed.max(Fx::ONE), Fx::ONE);
        let shortfall = (asked - taken) * self.speed.ramp(fx!(2), fx!(6));
        let mut wanted = asked;
        if self.setup.def.tracks.is_some() {
            mind.understeer.set(mind.understeer.get() + shortfall * asked * LEARNING * seconds);
            wanted += shortfall * TRACK_GAIN + asked * mind.understeer.get();
        }
        let wanted = -wanted.limit(Fx::ONE);
        before.clamp(wanted - PLAY, wanted + PLAY).limit(Fx::ONE)
    }
}
