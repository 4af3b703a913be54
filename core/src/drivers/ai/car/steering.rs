//! The steering for a curvature: mostly what the tyres' curves say that it takes, and a little feedback.

use super::{DELAY, Demand, FRONT, Handling, Mind, REAR, SIDEWAYS};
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
const UNDERSTEER_LEARNING: Fx = fx!(1.2);
const BIAS_LEARNING: Fx = fx!(0.4);
/// It learns from no greater shortfall than this, in rad.
const MOST_LEARNT: Fx = fx!(0.02);
/// It steers the front tyres to at most this many times their best slip angle.
const MOST_FRONT_SLIP: Fx = fx!(1.2);
/// It asks for no tighter a path than this many times what the tyres can hold.
const CURVATURE_HEADROOM: Fx = fx!(1.15);
/// The rear tyres may slip by this share of their best slip more than the bend needs. It steers against the rest.
const FREE_SLIDE: Fx = fx!(0.3);
/// It takes a tyre's peak to lie within these slips, or it would react to noise, or let the car slide too far to catch.
pub(super) const PEAK_SLIPS: [Fx; 2] = [fx!(0.08), fx!(0.25)];
/// The fastest that it turns the road wheels, in rad/s.
const STEERING_RATE: Fx = fx!(2.5);
/// It does not move its hands for less than this share of the cornering that the car has, up to this angle in rad.
const PLAY: Fx = fx!(0.07);
const MOST_PLAY: Fx = fx!(0.008);
/// The load follows the pedals within this time, in s.
const PITCHING_TIME: Fx = fx!(0.3);

impl Handling<'_> {
    /// From −1 (full left) to 1. The tyres are about to `push` the car so hard, in m/s².
    pub(super) fn steering(&self, demand: &Demand, push: Fx, before: Fx, seconds: Fx, mind: &mut Mind) -> Fx {
        let Self { motion, setup, ends, .. } = self;
        let speed = self.speed.max(FEEDBACK_FROM);
        let per_speed = speed.recip();
        let wheelbase = self.effective_wheelbase();
        let limit = self.cornering_limit();
        let slope = GRAVITY * demand.bank;
        let tightest = ((limit * CURVATURE_HEADROOM + slope.abs()) * per_speed.squared()).min(Fx::ONE);
        let curvature = demand.curvature.limit(tightest);
        let cornering = curvature * self.speed.squared() + slope;

        // δ = L·κ + α_front − α_rear
        mind.push.set(mind.push.get().lerp(push, seconds * PITCHING_TIME.recip()));
        let [front_slip, rear_slip] = self.slips_for(cornering.abs(), mind.push.get());
        let usage = (cornering * limit.recip()).limit(Fx::ONE);
        let learnt = mind.understeer.get() * usage + mind.steering_bias.get();
        let mut angle =
            (wheelbase * curvature).atan2(Fx::ONE) + (front_slip - rear_slip).times_sign_of(cornering) + learnt;

        let moving = self.speed.ramp(FEEDBACK_FROM, FEEDBACK_FULL);
        let shortfall = (curvature - motion.yaw_rate * per_speed) * wheelbase * moving;
        let gain = (self.response() * DELAY.recip() * YAW_GAIN).clamp(YAW_GAINS[0], YAW_GAINS[1]);
        let [front_peak, rear_peak] = ends.map(|end| end.tyre.peak_slip[SIDEWAYS].clamp(PEAK_SLIPS[0], PEAK_SLIPS[1]));
        let slide = self.tail_slip + rear_slip.times_sign_of(cornering);
        let counter_steer = (slide - slide.limit(rear_peak * FREE_SLIDE)) * moving;
        angle += shortfall * gain + counter_steer;

        // Past their best slip angle the front tyres give less. In a slide this is what steers into it.
        let travel = motion.slip_angle_at(setup.def.axle[0].offset);
        let slack = front_peak * MOST_FRONT_SLIP + Fx::ONE - moving;
        let held = angle.clamp(travel - slack, travel + slack);
        let lock = self.car.steering_lock().max(fx!(0.01));
        if held == angle && angle.abs() < lock && counter_steer.is_zero() {
            let step = shortfall.limit(MOST_LEARNT) * seconds;
            mind.understeer.set(mind.understeer.get() + step * usage * UNDERSTEER_LEARNING);
            mind.steering_bias.set(mind.steering_bias.get() + step * BIAS_LEARNING);
        }

        let per_lock = lock.recip();
        let wanted = -(held * per_lock).limit(Fx::ONE);
        let play = ((wheelbase.abs() * limit * per_speed.squared() + fx!(0.02)) * PLAY).min(MOST_PLAY) * per_lock;
        before.approach(before.clamp(wanted - play, wanted + play), STEERING_RATE * seconds * per_lock)
    }

    /// The slip angles of the two ends. Braking loads the front and so sharpens the turn; driving does the opposite.
    fn slips_for(&self, cornering: Fx, push: Fx) -> [Fx; 2] {
        let setup = &self.setup;
        let in_g = |acceleration: Fx| (acceleration * (self.ground * GRAVITY).recip()).limit(fx!(1000));
        let transfer = push * setup.def.chassis.mass_height * (setup.wheelbase() * GRAVITY).recip();
        let driven_in_front = || {
            let shares = |in_front: bool| -> Fx {
                let all = setup.def.differential.iter();
                all.filter(|each| !in_front || each.axle == 0).map(|each| each.share).sum()
            };
            shares(true) * shares(false).max(fx!(0.001)).recip()
        };
        let front_share = if push.is_negative() { self.brakes.front_share } else { driven_in_front() };
        let front_weight = setup.weight_share(0).clamp(fx!(0.05), fx!(0.95));
        let front = (-transfer, front_share, front_weight);
        let rear = (transfer, Fx::ONE - front_share, Fx::ONE - front_weight);
        let slip = |end: usize, (transfer, share, weight): (Fx, Fx, Fx)| {
            let per_weight = weight.recip();
            self.ends[end].loaded(transfer * per_weight).slip_for(in_g(cornering), in_g(push) * share * per_weight)
        };
        [slip(FRONT, front), slip(REAR, rear)]
    }
}
