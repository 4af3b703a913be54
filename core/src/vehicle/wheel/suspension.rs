//! The unsprung mass between the tyre's spring and the suspension.
//!
//! With the travel x, the wheel's mass m, and d how far the tyre is squashed beyond rest:
//!
//! ```text
//! N = max(0, N₀ + k·d + τ·k·ḋ)                       the tyre
//! S = S₀ + K·x + B·(x − twin's x) + c·ẋ − scrub·F    the spring, bar, damper and roll centre
//! m·(ẍ + f − g) = N − S                              f is the mount's acceleration, and g gravity's
//! ```
//!
//! The body keeps the whole car's mass, so it gets N at the ground and −m·ẍ at the hub. The damper is implicit and the
//! springs are explicit, which neither adds energy nor takes any. f is that of the last substep. [`Corner`] keeps the
//! masses and rates within what makes both stable.
//!
//! [`Corner`]: super::Corner

use super::bundle::{Bundle, Impulse, LEFT, Length, MOMENT, Mass, Ratio, Seconds, Speed};
use super::rows::{self, MOST_OVERLAP};
use crate::fx;
use crate::math::Fx;
use crate::math::lanes::{Backend, Cursor, Mask, Q, Q3};
use crate::solver::Substep;

/// τ, the time constant of a tyre's own damping, in s.
const TYRE_DAMPING: Fx = fx!(0.001);
/// A damper's valves open at this speed in bump, in m/s, and its force grows no further. So a kerb jolts but does not
/// launch.
const BLOW_OFF: Fx = fx!(3);
/// The fastest that a hub moves along its travel, in m/s.
pub(super) const MOST_HUB_SPEED: Fx = fx!(30);
/// No mount counts as rising or falling faster than this, in m/s.
pub(super) const MOST_MOUNT_SPEED: Fx = fx!(2000);
/// The hub feels no greater change in its mount's speed in a substep, in m/s. More is a crash.
pub(super) const MOST_JOLT: Fx = fx!(3);
/// The most impulse in a substep from the tyre's spring, and from the rim, in m/s.
const MOST_LOAD: Fx = fx!(4);

/// The rim meets the ground when that would lift the hub this far past its bump stop, in m.
const RIM_CLEARANCE: Fx = fx!(0.03);
/// The rim then adds the wheel's load at rest for each 4 mm that it is crushed, and is crushed at most 60 mm.
const RIM_RATE: Fx = fx!(250);
const RIM_DEPTH: Fx = fx!(0.06);
/// The time constant of a crushed tyre, in s. Rubber gives little back.
const RIM_DAMPING: Fx = fx!(0.025);
/// The rim feels no faster approach, in m/s.
const RIM_SPEED: Fx = fx!(10);
/// It is as stiff as if the wheel carried at least this, in m/s²: an eighth of the car.
const RIM_LEAST_LOAD: Fx = fx!(1.22625);

/// Works out what the dampers do to the hub's speed. Once a tick, before the rows.
#[inline(always)]
pub(super) fn prepare<B: Backend>(at: Cursor<B>, bundle: &mut Bundle) {
    const MOST_BLOW_OFF: Fx = fx!(2000);
    let mount_speed = mount_speed(at, bundle) - at.get(&bundle.hub.mount_speed);
    at.set(&mut bundle.hub.mount_speed, mount_speed);

    let suspension = &mut bundle.suspension;
    let mass = at.get(&suspension.unsprung_mass);
    let [bump, rebound] = at.get(&suspension.damper);
    let inverse_mass = mass.recip();
    let slowing: Speed<B> = bump.times(inverse_mass);
    at.set(&mut suspension.inverse_mass, inverse_mass);
    at.set(&mut suspension.kept, [mass.over(mass + bump), mass.over(mass + rebound)]);
    at.set(&mut suspension.blow_off, (slowing * BLOW_OFF).min(MOST_BLOW_OFF));
}

/// How fast the hub's mount rises.
#[inline(always)]
fn mount_speed<B: Backend>(at: Cursor<B>, Bundle { geometry, body, .. }: &Bundle) -> Speed<B> {
    let hub = at.get(&geometry.hub);
    let spin = at.get(&body.spin);
    let turning: Speed<B> = (spin.z.wide(hub.x) - spin.x.wide(hub.z)).round();
    (at.get(&body.velocity).y + turning + at.get(&body.ground_rise)).limit(MOST_MOUNT_SPEED)
}

/// Steps the hub, and writes the push on the body: the load, and the tyre's impulses of the last substep again.
#[inline(always)]
pub(super) fn step<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, substep: &Substep) {
    let ground = Ground::new(at, bundle);
    let tyre_load = tyre_load(at, bundle, &ground);
    let lift = move_hub(at, bundle, tyre_load, substep);
    let mut load = (tyre_load * at.get(&bundle.rows.motion_ratio)).min(MOST_LOAD * 2);
    let crushed = ground.travel - at.get(&bundle.suspension.bump) - RIM_CLEARANCE;
    let on_rim = crushed.above(Fx::ZERO) & ground.exists;
    if on_rim.any() {
        load = load + rim_load(at, bundle, crushed, ground.speed, substep).when(on_rim);
    }

    let Bundle { geometry, body, rows, hub, tyre, push, .. } = bundle;
    let carried = at.get(&hub.carried) + load;
    at.set(&mut hub.load, load);
    at.set(&mut hub.carried, carried);

    // A bump's slope pushes the hub back.
    let [left_slope, forward_slope] = at.get(&geometry.bump_slope);
    let at_hub = Q3 { x: -(tyre_load * left_slope), y: lift, z: -(tyre_load * forward_slope) };
    let hub_moment: Q3<B, MOMENT> = at.get(&geometry.hub).cross(at_hub);
    let (linear, angular) = rows::push_along(at, rows, body, at.get(&tyre.impulse));
    at.set(&mut push.linear, linear + at.get(&geometry.normal).times(load) + at_hub);
    at.set(&mut push.angular, angular + at.get(&rows.normal_moment).times(load) + hub_moment);
    at.set(&mut push.lift, lift);
}

/// The travel that the ground would give a rigid wheel, and how fast that grows.
struct Ground<B: Backend> {
    exists: Mask<B>,
    travel: Length<B>,
    speed: Speed<B>,
}

impl<B: Backend> Ground<B> {
    #[inline(always)]
    fn new(at: Cursor<B>, Bundle { geometry, body, rows, .. }: &Bundle) -> Self {
        const MOST_SPEED: Fx = fx!(100);
        let normal = at.get(&geometry.normal);
        let moment = at.get(&rows.normal_moment);
        let ratio = at.get(&rows.motion_ratio);
        let risen: Length<B> = (normal.wide_dot(at.get(&body.moved)) + moment.wide_dot(at.get(&body.turned))).round();
        let rising: Speed<B> = (normal.wide_dot(at.get(&body.velocity)) + moment.wide_dot(at.get(&body.spin))).round();
        Self {
            exists: at.get(&geometry.grounded),
            travel: (at.get(&rows.overlap) - risen).limit(MOST_OVERLAP) * ratio + at.get(&geometry.bump),
            speed: at.get(&geometry.bump_speed) - rising.limit(MOST_SPEED) * ratio,
        }
    }
}

/// N, as an impulse along the hub's travel.
#[inline(always)]
fn tyre_load<B: Backend>(at: Cursor<B>, Bundle { suspension, hub, .. }: &Bundle, ground: &Ground<B>) -> Impulse<B> {
    let rate = at.get(&suspension.tyre_spring);
    let squashed = (ground.travel - at.get(&hub.travel)).limit(Fx::ONE);
    let squashing: Length<B> = (ground.speed - at.get(&hub.speed)).times(at.splat::<31>(TYRE_DAMPING));
    let spring = at.get(&suspension.rest_load) + rate.times(squashed);
    (spring + rate.times(squashing)).clamp(Fx::ZERO, MOST_LOAD).when(spring.above(Fx::ZERO) & ground.exists)
}

/// Steps the travel and its speed, and returns −m·ẍ as an impulse.
#[inline(always)]
fn move_hub<B: Backend>(at: Cursor<B>, bundle: &mut Bundle, tyre_load: Impulse<B>, substep: &Substep) -> Impulse<B> {
    let mount_speed = mount_speed(at, bundle);
    let Bundle { suspension, hub, tyre, .. } = bundle;
    let travel = at.get(&hub.travel);
    let speed = at.get(&hub.speed);

    let springs = at.get(&suspension.spring).wide(travel) + at.get(&suspension.anti_roll).wide(travel - travel.twin());
    let jacking = at.get(&tyre.impulse[LEFT]) * at.get(&suspension.scrub);
    let net = tyre_load - at.get(&suspension.preload) - springs.round() + jacking;
    let jolt = (mount_speed - at.get(&hub.mount_speed)).limit(MOST_JOLT) - at.get(&suspension.fall);
    let free = speed + net.limit(MOST_LOAD * 2).times(at.get(&suspension.inverse_mass)) - jolt;

    let [in_bump, in_rebound] = at.get(&suspension.kept);
    let rising = (free * in_bump).max(free - at.get(&suspension.blow_off));
    let damped = free.above(Fx::ZERO).select(rising, free * in_rebound).limit(MOST_HUB_SPEED);

    let lowest = -at.get(&suspension.droop);
    let highest = at.get(&suspension.bump);
    let rate: Ratio<B> = at.splat(substep.rate);
    let seconds: Seconds<B> = at.splat(substep.seconds);
    let new_speed = damped.clamp((lowest - travel).times(rate), (highest - travel).times(rate));
    at.set(&mut hub.travel, (travel + new_speed.times(seconds)).clamp(lowest, highest));
    at.set(&mut hub.speed, new_speed);
    at.set(&mut hub.mount_speed, mount_speed);
    at.get(&suspension.unsprung_mass).times(speed - new_speed)
}

/// The impulse from the ground straight into the body once the tyre is crushed to its rim: a stiff spring, with a
/// damper that is implicit in the body's speed.
#[inline(always)]
fn rim_load<B: Backend>(
    at: Cursor<B>,
    Bundle { geometry, rows, suspension, .. }: &Bundle,
    crushed: Length<B>,
    speed: Speed<B>,
    substep: &Substep,
) -> Impulse<B> {
    let ratio = at.get(&rows.motion_ratio);
    let load = at.get(&suspension.rest_load).max(RIM_LEAST_LOAD * substep.seconds);
    let rate: Length<B> = load.times(at.splat::<20>(RIM_RATE));
    let depth = crushed.clamp(Fx::ZERO, RIM_DEPTH) + speed.limit(RIM_SPEED).times(at.splat::<31>(RIM_DAMPING));
    let wanted: Impulse<B> = rate.times(depth * ratio);

    let damper: Mass<B> = rate.times(at.splat::<31>(RIM_DAMPING));
    let along_normal: Ratio<B> = (damper * ratio).times(ratio);
    let yielding: Q<B, 15> = along_normal.times(rows::mobility(at, geometry, at.get(&rows.normal_moment)));
    let impulse: Impulse<B> = wanted.over(yielding + Fx::ONE);
    impulse.clamp(Fx::ZERO, MOST_LOAD)
}
