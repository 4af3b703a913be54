//! The steering for a curvature: mostly what the tyres' curves say that it takes, and a little feedback.

use super::{DELAY, Demand, Handling, Mind};
use crate::body::GRAVITY;
use crate::fx;
use crate::math::Fx;

/// Steering is worked out as for at least this speed, in m/s, where its feedback starts to fade in; and is whole at this.
const FEEDBACK_FROM: Fx = fx!(3);
const FEEDBACK_FULL: Fx = fx!(10);
/// It steers against an error in the yaw rate by this share of what the car's response allows, within these bounds. A
/// quick car would weave at a gain that suits a lorry.
const YAW_GAIN: Fx = fx!(0.4);
const YAW_GAINS: [Fx; 2] = [fx!(0.2), fx!(1.5)];
/// How fast it learns the steering that its model lacks, per second: in bends, and always.
const LEARNING: [Fx; 2] = [fx!(1.2), fx!(0.4)];
/// It takes a tyre to this share of its peak at most, since the last of the grip costs much slip.
const MOST_GRIP: Fx = fx!(0.98);
/// It asks for no tighter a path than this many times what the tyres can hold.
const CURVATURE_HEADROOM: Fx = fx!(1.15);
/// The rear tyres may slip by this share of their best slip more than the bend needs. It steers against the rest.
const FREE_SLIDE: Fx = fx!(0.3);
/// It takes a tyre's peak to lie within these slips, or it would react to noise, or let the car slide too far to catch.
pub(super) const PEAK_SLIPS: [Fx; 2] = [fx!(0.08), fx!(0.25)];
/// The fastest that it turns the road wheels, in rad/s.
const STEERING_RATE: Fx = fx!(2.5);
/// It does not move its hands for less than this share of the cornering that the car has.
const PLAY: Fx = fx!(0.015);

impl Handling<'_> {
    /// From −1 (full left) to 1.
    pub(super) fn steering(&self, demand: &Demand, before: Fx, seconds: Fx, mind: &mut Mind) -> Fx {
        let Self { motion, setup, ends, .. } = self;
        let speed = self.speed.max(FEEDBACK_FROM);
        let per_speed = speed.recip();
        // The steering angle that a bend needs at low speed, over its curvature.
        let wheelbase = setup.model.turn.abs().max(fx!(0.02)).recip().times_sign_of(setup.model.turn);
        let limit = self.cornering_limit();
        let slope = GRAVITY * demand.bank;
        let tightest = ((limit * CURVATURE_HEADROOM + slope.abs()) * per_speed.squared()).min(Fx::ONE);
        let curvature = demand.curvature.limit(tightest);
        let cornering = curvature * self.speed.squared() + slope;

        // δ = L·κ + α_front − α_rear
        let [front_slip, rear_slip] = ends.map(|end| {
            let grip = cornering.abs() * (end.scale[1] * self.ground * GRAVITY).max(fx!(0.05)).recip();
            end.tyre.curves[1].first_reaching(grip.min(end.tyre.peak_grip[1] * MOST_GRIP)).min(PEAK_SLIPS[1])
        });
        let usage = (cornering * limit.recip()).limit(Fx::ONE);
        let learnt = mind.understeer.get() * usage + mind.pull.get();
        let mut angle =
            (wheelbase * curvature).atan2(Fx::ONE) + (front_slip - rear_slip).times_sign_of(cornering) + learnt;

        let moving = self.speed.ramp(FEEDBACK_FROM, FEEDBACK_FULL);
        let shortfall = (curvature - motion.yaw_rate * per_speed) * wheelbase * moving;
        let gain = (self.response() * DELAY.recip() * YAW_GAIN).clamp(YAW_GAINS[0], YAW_GAINS[1]);
        let [front_peak, rear_peak] = ends.map(|end| end.tyre.peak_slip[1].clamp(PEAK_SLIPS[0], PEAK_SLIPS[1]));
        let slide = motion.slip_angle_at(self.pivot()) + rear_slip.times_sign_of(cornering);
        let counter_steer = (slide - slide.limit(rear_peak * FREE_SLIDE)) * moving;
        angle += shortfall * gain + counter_steer;

        // Past their best slip angle the front tyres give less. In a slide this is what steers into it.
        let travel = motion.slip_angle_at(setup.def.axle[0].offset);
        let slack = front_peak * fx!(1.2) + Fx::ONE - moving;
        let held = angle.clamp(travel - slack, travel + slack);
        let lock = self.car.steering_lock().max(fx!(0.01));
        if held == angle && angle.abs() < lock && counter_steer.is_zero() {
            let step = shortfall.limit(fx!(0.02)) * seconds;
            mind.understeer.set(mind.understeer.get() + step * usage * LEARNING[0]);
            mind.pull.set(mind.pull.get() + step * LEARNING[1]);
        }

        let per_lock = lock.recip();
        let wanted = -(held * per_lock).limit(Fx::ONE);
        let play = ((wheelbase.abs() * limit * per_speed.squared() + fx!(0.02)) * PLAY).min(fx!(0.002)) * per_lock;
        before.approach(before.clamp(wanted - play, wanted + play), STEERING_RATE * seconds * per_lock)
    }

    /// How far ahead of the centre of mass the line lies that the car turns about at low speed, in m.
    pub(super) fn pivot(&self) -> Fx {
        self.setup.model.pivot.min(Fx::ZERO).max(self.setup.def.axle[self.setup.end_axles()[1]].offset)
    }
}
