//! The tyre's grip on the ground, and the wheel's spin.
//!
//! Within a substep the tyre is a damper on its sliding speed u: `λ = −g · u′`, where `g = load · μ(slip) / |u|` and u′
//! is the speed once λ has acted. That is stable at any speed, and exact once the slip is steady. Both curves are read
//! at the combined slip, so the force lies on the ellipse of the two.
//!
//! A substep measures the slip, reads the curves (`curves.rs`), makes that law, lets the drivetrain answer
//! (`shafts.rs`), and rolls.

use super::brake::{self, Inertia};
use super::bundle::{
    Bundle, FORWARD, GRIP, Impulse, LEFT, Length, MOMENT, MOST_GRIP, MOST_SPEED, Mass, RATIO, Ratio, Seconds, Speed,
    Unit,
};
use super::rows;
use crate::fx;
use crate::math::Fx;
use crate::math::lanes::{Backend, Column, Cursor, Mask, Q, direction};
use crate::solver::Substep;

/// Slip is measured against at least this speed, in m/s. Below it, the tread holds the ground like a spring.
pub(super) const CRAWL: Fx = fx!(0.5);
/// g is worked out at this slip or more. A curve is straight up to here, since its points are no closer together.
pub(super) const LEAST_SLIP: Fx = fx!(0.001);
/// How fast a standing tread's sliding stretches it, in 1/s.
const ANCHOR_RATE: Fx = fx!(15);
/// How fast rolling lets that stretch go, in 1/m.
const ANCHOR_RELEASE: Fx = fx!(20);
/// Relaxation fades in between these speeds, in m/s. A slower tyre would be a spring with next to no damping.
const RELAXING_SPEEDS: [Fx; 2] = [fx!(1), fx!(5)];
/// A friction coefficient, with all its factors, counts as at most this.
const MOST_FRICTION: Fx = fx!(20);
/// The law is followed up to this sliding speed, in m/s, and this impulse. Both lie far outside the friction ellipse.
const MOST_SLIDING: Fx = fx!(400);
const MOST_PULL: Fx = fx!(100);
/// A wheel in the air resists rolling as if it carried this share of its load at rest, so that it runs down.
const AIRBORNE_LOAD: Fx = fx!(0.1);

/// Notes the speed that slip is measured against in this tick. Once a tick, after the rows.
#[inline(always)]
pub(super) fn prepare<B: Backend>(at: Cursor<B>, Bundle { rows, body, tyre, rim, .. }: &mut Bundle) {
    let [forward, _] = rows::speeds(at, rows, body, at.splat(Fx::ZERO));
    let pace = forward.abs().max(CRAWL);
    at.set(&mut tyre.pace, pace);
    at.set(&mut tyre.inverse_pace, pace.recip());
    at.set(&mut tyre.sliding, forward - at.get(&rim.speed));
    at.set(&mut rim.sliding_give, (at.get(&rim.mass) + at.get(&rim.damping)).recip());
}

/// Measures how fast the tread slides.
#[inline(always)]
pub(super) fn measure_slip<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, substep: &Substep) {
    let Bundle { rows, body, suspension, hub, tyre, patch, .. } = bundle;
    let [forward, left] = rows::speeds(at, rows, body, at.get(&body.end_yaw));
    let rolling = forward.abs();

    let camber = at.get(&tyre.camber) + at.get(&tyre.camber_gain) * at.get(&hub.travel);
    let thrust_slip: Unit<B> = camber.limit(Fx::ONE).times(at.get(&tyre.camber_slip));
    let mut left = left + at.get(&hub.speed) * at.get(&suspension.scrub) - rolling * thrust_slip;

    // σ · d(felt)/dt = |u| · (left − felt), stepped implicitly.
    let [slow, fast] = RELAXING_SPEEDS;
    let length = at.get(&tyre.relaxation_length);
    let mut response: Unit<B> = at.splat(Fx::ONE);
    if length.above(Fx::ZERO).any() {
        let length = length * ((rolling.clamp(slow, fast) - slow) * (fast - slow).recip());
        let seconds: Seconds<B> = at.splat(substep.seconds);
        let rolled: Length<B> = rolling.times(seconds);
        let lag: Unit<B> = length.over(length + rolled);
        // A carcass bends only until its tread lets go. If it remembered a faster slide than that once the slide has
        // turned round, it would push the car along with work that nothing had stored.
        let bent = at.get(&tyre.pace) * at.get(&tyre.most_anchor[LEFT]) * CRAWL.recip();
        left = left.lerp(at.get(&tyre.relaxed).clamp(left.min(-bent), left.max(bent)), lag);
        response = response - lag;
    }

    let anchor = at.get(&tyre.anchor);
    let sliding = direction(at.get(&tyre.sliding) + anchor[FORWARD].convert(), left + anchor[LEFT].convert());
    let slide = sliding.length.min(MOST_SPEED);
    let slip: Ratio<B> = slide.times(at.get(&tyre.inverse_pace));
    at.set(&mut patch.speed, [forward, left]);
    at.set(&mut patch.response, response);
    at.set(&mut patch.thrust_slip, thrust_slip);
    at.set(&mut patch.slip, slip.when(at.get(&hub.load).above(Fx::ZERO)));
    at.set(&mut patch.slide, slide.max(at.get(&tyre.pace).times(at.splat::<31>(LEAST_SLIP))));
}

/// The tyre's law along one row.
struct Law<B: Backend> {
    /// g, softened by how much the car gives way.
    stiffness: Mass<B>,
    /// The impulse at this sliding speed.
    pull: Impulse<B>,
    /// The half axis of the friction ellipse.
    most: Impulse<B>,
}

impl<B: Backend> Law<B> {
    /// `sliding` was measured with the last substep's impulse acting, so the impulse is
    /// `−g · (sliding + mobility · (impulse − last))`.
    #[inline(always)]
    fn new(
        at: Cursor<B>,
        Bundle { hub, tyre, patch, .. }: &Bundle,
        row: usize,
        sliding: Speed<B>,
        mobility: Ratio<B>,
    ) -> Self {
        let load = at.get(&hub.load);
        let grip = friction_impulse(at, load, &patch.friction[row], &tyre.grip_factor[row]);
        let stiffness: Mass<B> = grip.over(at.get(&patch.slide) + grip.times(mobility));
        let stiffness = stiffness.min(Fx::ONE);
        let kept: Unit<B> = stiffness.times(mobility);
        let sliding = (sliding + at.get(&tyre.anchor[row]).convert()).limit(MOST_SLIDING);
        let pull = at.get(&tyre.impulse[row]) * kept.min(Fx::ONE) - stiffness.times(sliding);
        let most = friction_impulse(at, load, &patch.most_friction[row], &tyre.grip_factor[row]);
        Self { stiffness, pull: pull.limit(MOST_PULL), most }
    }
}

#[inline(always)]
fn friction_impulse<B: Backend>(
    at: Cursor<B>,
    load: Impulse<B>,
    friction: &Column<GRIP>,
    factor: &Column<GRIP>,
) -> Impulse<B> {
    let coefficient: Q<B, 19> = at.get(friction).times(at.get(factor));
    (load * coefficient.min(MOST_FRICTION)).min(MOST_GRIP)
}

/// Makes the tyre's law and the brake's, and works out what the wheel would do without drive.
#[inline(always)]
pub(super) fn make_law<B: Backend>(at: Cursor<B>, bundle: &mut Bundle) {
    let [forward, left] = at.get(&bundle.patch.speed);
    let mobility = at.get(&bundle.rows.mobility);
    let along = Law::new(at, bundle, FORWARD, forward - at.get(&bundle.rim.speed), mobility[FORWARD]);
    let across = Law::new(at, bundle, LEFT, left, mobility[LEFT] * at.get(&bundle.patch.response));

    let Bundle { suspension, hub, tyre, patch, rim, .. } = bundle;
    at.set(&mut patch.stiffness, along.stiffness);
    at.set(&mut patch.pull, [along.pull, across.pull]);
    at.set(&mut patch.most, [along.most, across.most]);
    let mass = at.get(&rim.mass) + at.get(&rim.damping) + along.stiffness;
    let give = mass.recip();
    at.set(&mut rim.give, give);

    let bearing = at.get(&hub.load).max(at.get(&suspension.rest_load) * AIRBORNE_LOAD);
    // Camber thrust could do work on the car, at most a quarter of this. The tyre pays for it in drag.
    let thrust_slip = at.get(&patch.thrust_slip);
    let camber_drag: Speed<B> = forward.abs() * across.stiffness * (thrust_slip * thrust_slip);
    let resistance = bearing * at.get(&tyre.rolling_resistance) + (camber_drag * fx!(0.25)).min(MOST_GRIP).convert();
    let net = undriven(at, bundle) - along.pull;
    brake::make_law(at, bundle, net, resistance, Inertia { mass, give });
}

/// The impulse on the tread from its motor and the surface's damping.
#[inline(always)]
fn undriven<B: Backend>(at: Cursor<B>, Bundle { rim, .. }: &Bundle) -> Impulse<B> {
    at.get(&rim.motor) - at.get(&rim.damping).times(at.get(&rim.speed))
}

/// Steps the wheel's spin under its drive, and writes the change of the tyre's push on the body.
#[inline(always)]
pub(super) fn roll<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, substep: &Substep) {
    let driven = undriven(at, bundle) + at.get(&bundle.rim.drive);
    let Bundle { patch, rim, .. } = &*bundle;
    let pull = at.get(&patch.pull);
    let stiffness = at.get(&patch.stiffness);
    let speed = at.get(&rim.speed);
    let mass = at.get(&rim.mass) + at.get(&rim.damping);

    let gripping = Inertia { mass: mass + stiffness, give: at.get(&rim.give) };
    let mut step = brake::apply(at, bundle, driven - pull[FORWARD], gripping);
    let wanted = [pull[FORWARD] + stiffness.times(step.gain), pull[LEFT]];
    let (impulse, slides) = within_ellipse(wanted, at.get(&patch.most));
    if slides.any() {
        let sliding = Inertia { mass, give: at.get(&rim.sliding_give) };
        step = step.replaced_where(slides, brake::apply(at, bundle, driven - impulse[FORWARD], sliding));
    }
    let new_speed = (speed + step.gain).limit(at.get(&rim.most_speed));
    brake::note_easing(at, &mut bundle.brake, &step, new_speed);

    let last = at.get(&bundle.tyre.impulse);
    let change = [impulse[FORWARD] - last[FORWARD], impulse[LEFT] - last[LEFT]];
    at.set(&mut bundle.tyre.impulse, impulse);
    at.set(&mut bundle.rim.speed, new_speed);
    remember_sliding(at, bundle, change, substep);

    // The tyre's force acts on the body at the ground, which leaves only what spun the wheel up to be given back.
    let Bundle { geometry, rows, body, rim, push, .. } = bundle;
    let (linear, mut angular) = rows::push_along(at, rows, body, change);
    let reaction: Q<B, MOMENT> = at.get(&rim.reaction).times(speed - new_speed);
    angular.x = angular.x + reaction * at.get(&geometry.cosine);
    angular.z = angular.z - reaction * at.get(&geometry.sine);
    at.set(&mut push.linear, linear);
    at.set(&mut push.angular, angular);
    at.set(&mut push.lift, at.splat(Fx::ZERO));
}

/// Keeps what the next substep needs of this one's sliding, given the change in the tyre's impulses.
#[inline(always)]
fn remember_sliding<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, change: [Impulse<B>; 2], substep: &Substep) {
    /// No tyre that stands or relaxes changes its impulse by more than this, in m/s.
    const MOST_CHANGE: Fx = fx!(4);
    /// A standing tread counts as sliding no faster than this, in m/s.
    const MOST_CREEP: Fx = fx!(2);
    let Bundle { rows, hub, tyre, patch, rim, .. } = bundle;
    let speed = at.get(&patch.speed);
    let tread = at.get(&rim.speed);
    let mobility = at.get(&rows.mobility);
    let loaded = at.get(&hub.load).above(Fx::ZERO);
    let left = speed[LEFT] + (change[LEFT].limit(MOST_CHANGE) * at.get(&patch.response)).times(mobility[LEFT]);
    at.set(&mut tyre.sliding, speed[FORWARD] - tread);
    at.set(&mut tyre.relaxed, left.limit(MOST_SPEED).when(loaded & at.get(&tyre.relaxation_length).above(Fx::ZERO)));

    let standing = loaded & !at.get(&tyre.pace).above(CRAWL);
    let mut anchor: [Unit<B>; 2] = [at.splat(Fx::ZERO); 2];
    if standing.any() {
        let forward = speed[FORWARD] - tread + change[FORWARD].limit(MOST_CHANGE).times(mobility[FORWARD]);
        let released: Unit<B> = (tread.abs() * (ANCHOR_RELEASE * substep.seconds)).min(Fx::ONE).convert();
        let rate: Unit<B> = at.splat(ANCHOR_RATE * substep.seconds);
        let last = at.get(&tyre.anchor);
        let stretched = [
            last[FORWARD] - last[FORWARD] * released + forward.limit(MOST_CREEP).times(rate),
            last[LEFT] - last[LEFT] * released + left.limit(MOST_CREEP).times(rate),
        ];
        let ([forward, left], _) = within_ellipse(stretched, at.get(&tyre.most_anchor));
        anchor = [forward.when(standing), left.when(standing)];
    }
    at.set(&mut tyre.anchor, anchor);
}

/// A point moved straight toward the middle of an ellipse until it is inside, and the lanes on which it was outside.
#[inline(always)]
fn within_ellipse<B: Backend, const F: u32>(
    [x, y]: [Q<B, F>; 2],
    [half_x, half_y]: [Q<B, F>; 2],
) -> ([Q<B, F>; 2], Mask<B>) {
    /// A tyre is mostly within one of three boxes that lie inside, and then needs no root. They reach this share of both half
    /// axes, or these of one and the other.
    const BOTH: Fx = fx!(0.7);
    const MINOR: Fx = fx!(0.3);
    const MAJOR: Fx = fx!(0.95);
    let [along, across] = [x.abs(), y.abs()];
    let mut near_edge = along.above(half_x * BOTH) | across.above(half_y * BOTH);
    if near_edge.any() {
        near_edge = near_edge
            & (along.above(half_x * MINOR) | across.above(half_y * MAJOR))
            & (along.above(half_x * MAJOR) | across.above(half_y * MINOR));
    }
    if !near_edge.any() {
        return ([x, y], near_edge);
    }
    let shares = direction::<B, RATIO>(x.over(half_x), y.over(half_y));
    let outside = near_edge & (shares.length.above(Fx::ONE) | along.above(half_x) | across.above(half_y));
    ([outside.select(half_x * shares.unit[0], x), outside.select(half_y * shares.unit[1], y)], outside)
}
