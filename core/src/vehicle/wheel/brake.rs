//! The brake: friction that aims for a standstill, or under ABS for a slip.
//!
//! With one side on ice, the other side's brakes would spin the car. So while ABS eases a wheel, the pedal brakes its
//! twin no harder for its load: not at all harder at the rear, and by a growing allowance at the front.

use super::bundle::{Brake, Bundle, FORWARD, GIVE, Impulse, MOST_DRIVE, Mass, Ratio, Speed};
use crate::fx;
use crate::math::Fx;
use crate::math::lanes::{Backend, Cursor, Mask, Q};

/// The most speed that a brake takes from a tread in one substep, and that anything gives it, in m/s.
const MOST_BRAKED: Fx = fx!(60);
const MOST_GAIN: Fx = fx!(400);
/// The most impulse on a tread from all but its brake, in m/s.
const MOST_NET: Fx = fx!(200);

/// A wheel's inertia as a mass at its tread, with the dampers that resist a change of its speed; and one over that.
#[derive(Clone, Copy)]
pub(super) struct Inertia<B: Backend> {
    pub(super) mass: Mass<B>,
    pub(super) give: Q<B, GIVE>,
}

/// What a substep does to a tread.
pub(super) struct SpinStep<B: Backend> {
    /// The speed that it gains.
    pub(super) gain: Speed<B>,
    /// The brake's impulse.
    braking: Impulse<B>,
    /// Whether that was enough to reach the brake's aim.
    held: Mask<B>,
}

impl<B: Backend> SpinStep<B> {
    #[inline(always)]
    pub(super) fn replaced_where(self, condition: Mask<B>, other: Self) -> Self {
        Self {
            gain: condition.select(other.gain, self.gain),
            braking: condition.select(other.braking, self.braking),
            held: (condition & other.held) | (!condition & self.held),
        }
    }
}

/// Sets the brake's aim and strength for this substep, and works out what the wheel would do under the impulse `net`.
/// Rolling resistance acts as more braking.
#[inline(always)]
pub(super) fn make_law<B: Backend>(
    at: Cursor<B>,
    bundle: &mut Bundle,
    net: Impulse<B>,
    resistance: Impulse<B>,
    inertia: Inertia<B>,
) {
    let forward = at.get(&bundle.patch.speed[FORWARD]);
    let regulated = at.get(&bundle.brake.regulated);
    let aim = (forward * at.get(&bundle.brake.rolling_share)).when(regulated);
    let most = at.get(&bundle.brake.asked) + resistance;
    at.set(&mut bundle.brake.aim, aim);
    set_bounds(at, &mut bundle.brake, most, forward);
    let mut step = apply(at, bundle, net, inertia);

    let load = at.get(&bundle.hub.load);
    let eased = regulated & load.above(Fx::ZERO) & step.braking.abs().below(most);
    let limited = regulated & eased.twin();
    if limited.any() {
        /// A wheel with more than this many times its twin's load is not held to it.
        const MOST_RATIO: Fx = fx!(16);
        let ratio: Ratio<B> = load.over(load.twin());
        let alike = step.braking.abs().min(MOST_DRIVE).twin() * ratio.min(MOST_RATIO);
        let excess = at.get(&bundle.brake.pedal) + resistance - alike - at.get(&bundle.brake.split_allowance);
        let excess = excess.clamp(Fx::ZERO, at.get(&bundle.brake.pedal)).when(limited);
        set_bounds(at, &mut bundle.brake, most - excess, forward);
        step = apply(at, bundle, net, inertia);
    }
    let coasting_speed = at.get(&bundle.rim.speed) + step.gain;
    at.set(&mut bundle.rim.coasting_speed, coasting_speed);
    at.set(&mut bundle.rim.held, step.held);
}

/// A regulated brake can only let go, never drive the wheel up to the speed that it aims for.
#[inline(always)]
fn set_bounds<B: Backend>(at: Cursor<B>, brake: &mut Brake, most: Impulse<B>, forward: Speed<B>) {
    let regulated = at.get(&brake.regulated);
    let ahead = forward.above(Fx::ZERO);
    at.set(&mut brake.bounds, [-most.when(!regulated | ahead), most.when(!regulated | !ahead)]);
}

/// What the impulse `net` and the brake together do to the tread.
#[inline(always)]
pub(super) fn apply<B: Backend>(
    at: Cursor<B>,
    Bundle { rim, brake, .. }: &Bundle,
    net: Impulse<B>,
    inertia: Inertia<B>,
) -> SpinStep<B> {
    let net = net.limit(MOST_NET);
    let [least, most] = at.get(&brake.bounds);
    let to_aim = (at.get(&brake.aim) - at.get(&rim.speed)).limit(MOST_BRAKED);
    let stopping: Impulse<B> = inertia.mass.times(to_aim);
    let needed = stopping - net;
    let braking = needed.clamp(least, most);
    let held = braking.equals(needed) & least.below(most);

    let reach: Ratio<B> = inertia.mass.times(at.splat::<20>(MOST_GAIN));
    let reach: Impulse<B> = reach.min(MOST_NET).convert();
    SpinStep { gain: held.select(to_aim, (net + braking).limit(reach).times(inertia.give)), braking, held }
}

/// Notes where ABS gave less than was asked for.
#[inline(always)]
pub(super) fn note_easing<B: Backend>(at: Cursor<B>, brake: &mut Brake, step: &SpinStep<B>, speed: Speed<B>) {
    let aim = at.get(&brake.aim);
    let eased = at.get(&brake.eased) | (!aim.equals(Fx::ZERO) & (step.held | speed.abs().below(aim.abs())));
    at.set(&mut brake.eased, eased);
}
