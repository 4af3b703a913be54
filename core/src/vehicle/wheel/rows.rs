//! The directions in which the ground pushes a wheel. They are built once a tick, so a substep rotates nothing.

use super::bundle::{
    Body, Bundle, FORWARD, Geometry, IMPULSE, Impulse, LEFT, LENGTH, MOMENT, MOST_SPEED, RATIO, Ratio, Rows, Speed,
    UNIT, Unit,
};
use crate::fx;
use crate::math::Fx;
use crate::math::lanes::{Backend, Cursor, Q, Q3, direction};

/// The forward and the sideways rows all turn the car about one axis at once, so each counts that part this much more.
const SHARED_TURNING: Fx = fx!(1.5);
/// The most mobility that a row gets from its own car. Baking refuses a car that has more at rest.
pub(super) const MOST_MOBILITY: Fx = fx!(500);
/// The most mobility of a row, with its ground's and its hub's.
const MOST_TOTAL_MOBILITY: Fx = fx!(900);
/// Ground that tilts further from the car's up than this cosine lifts the hub no faster.
const STEEPEST: Fx = fx!(0.2);
/// Camber turns the line that a wheel rolls along by at most this small angle, in radians.
const MOST_VEER: Fx = fx!(0.1);
/// A wheel that reaches further into its ground than this, or stays further from it, counts as this far, in m.
pub(super) const MOST_OVERLAP: Fx = fx!(4);

/// Builds the rows from the wheel's heading and its ground's plane.
#[inline(always)]
pub(super) fn build<B: Backend>(at: Cursor<B>, Bundle { geometry, rows, suspension, hub, tyre, .. }: &mut Bundle) {
    let normal = at.get(&geometry.normal);
    let sine = at.get(&geometry.sine);
    let cosine = at.get(&geometry.cosine);
    let radius = at.get(&geometry.radius);

    // The wheel rolls along the line in which its own plane cuts the ground's. The length is how upright it stands.
    let normal_ahead: Unit<B> = (normal.x.wide(sine) + normal.z.wide(cosine)).round();
    let rolling = direction(normal.y, -normal_ahead);
    let [level, climb] = rolling.unit;
    let forward = Q3 { x: level * sine, y: climb, z: level * cosine };
    let left: Q3<B, UNIT> = normal.cross(forward);
    // A cambered wheel's plane is tilted about its heading. Where the ground rises ahead of that, the line veers with it.
    let camber = at.get(&tyre.camber) + at.get(&tyre.camber_gain) * at.get(&hub.travel);
    let veer = (climb * camber.limit(Fx::ONE)).limit(MOST_VEER);
    let (forward, left) = (forward + left * veer, left - forward * veer);
    let to_tread = Q3 { x: climb * sine, y: -level, z: climb * cosine };

    let motion_ratio = normal.y.max(STEEPEST).recip();
    let overlap = radius * rolling.length - at.get(&geometry.height);
    let travel =
        (overlap.limit(MOST_OVERLAP) * motion_ratio).clamp(-at.get(&suspension.droop), at.get(&suspension.bump));
    let mut arm = at.get(&geometry.hub) + to_tread.times(radius);
    arm.y = arm.y + travel;
    let moment = [arm.cross(forward), arm.cross(left)];

    // A side force also throws the hub up or down, through the roll centre, and that moves the tread sideways.
    let scrub = at.get(&suspension.scrub);
    let through_hub: Ratio<B> = at.get(&suspension.inverse_mass).times(scrub * scrub);
    let sideways = mobility(at, geometry, moment[LEFT]) + (through_hub + through_hub).min(MOST_MOBILITY);
    at.set(&mut rows.mobility, [mobility(at, geometry, moment[FORWARD]), sideways.min(MOST_TOTAL_MOBILITY)]);
    at.set(&mut rows.normal_moment, arm.cross(normal));
    at.set(&mut rows.along, [forward, left]);
    at.set(&mut rows.moment, moment);
    at.set(&mut rows.motion_ratio, motion_ratio);
    at.set(&mut rows.overlap, overlap);

    let ground_leans_left = (normal.x.wide(cosine) - normal.z.wide(sine)).round::<LENGTH>();
    let camber = at.get(&tyre.camber) - ground_leans_left;
    at.set(&mut tyre.camber, camber);
}

/// The speed that a unit impulse with this moment gives its own row, were all grounded wheels to push alike.
#[inline(always)]
pub(super) fn mobility<B: Backend>(at: Cursor<B>, geometry: &Geometry, moment: Q3<B, LENGTH>) -> Ratio<B> {
    /// A part of this size already makes the mobility the most that it can be.
    const MOST_PART: Fx = fx!(19);
    let parts: Q3<B, RATIO> = moment.scale(at.get(&geometry.root_inverse_inertia));
    let parts = Q3 { x: parts.x.limit(MOST_PART), y: parts.y.limit(MOST_PART), z: parts.z.limit(MOST_PART) };
    let turning: Ratio<B> = parts.dot(parts);
    let shared: Q<B, 15> = (turning * SHARED_TURNING + Fx::ONE).times(at.get(&geometry.grounded_count));
    shared.min(MOST_MOBILITY).convert() + at.get(&geometry.support_mobility)
}

/// How fast the wheel moves over its ground, forward and to the left, along rows that have turned by `yaw`.
#[inline(always)]
pub(super) fn speeds<B: Backend>(at: Cursor<B>, rows: &Rows, body: &Body, yaw: Unit<B>) -> [Speed<B>; 2] {
    let velocity = at.get(&body.velocity);
    let spin = at.get(&body.spin);
    let along = at.get(&rows.along);
    let moment = at.get(&rows.moment);
    let forward: Speed<B> = along[FORWARD].dot(velocity);
    let left: Speed<B> = along[LEFT].dot(velocity);
    [
        (forward + (moment[FORWARD].wide_dot(spin) + yaw.wide(left)).round()).limit(MOST_SPEED),
        (left + (moment[LEFT].wide_dot(spin) - yaw.wide(forward)).round()).limit(MOST_SPEED),
    ]
}

/// The linear and angular impulse on the body from a tyre's forward and sideways impulse.
///
/// Slip is measured at the end of the substep, and forces act as at its middle. Otherwise a car's sideslip would be off
/// by the yaw of one substep, and its speed in a bend would depend on the tick rate.
#[inline(always)]
pub(super) fn push_along<B: Backend>(
    at: Cursor<B>,
    rows: &Rows,
    body: &Body,
    [forward, left]: [Impulse<B>; 2],
) -> (Q3<B, IMPULSE>, Q3<B, MOMENT>) {
    let yaw = at.get(&body.middle_yaw);
    let linear = combine(at.get(&rows.along), [forward - left * yaw, left + forward * yaw]);
    (linear, combine(at.get(&rows.moment), [forward, left]))
}

#[inline(always)]
fn combine<B: Backend, const F: u32, const OUT: u32>(
    [a, b]: [Q3<B, F>; 2],
    [of_a, of_b]: [Impulse<B>; 2],
) -> Q3<B, OUT> {
    Q3 {
        x: (a.x.wide(of_a) + b.x.wide(of_b)).round(),
        y: (a.y.wide(of_a) + b.y.wide(of_b)).round(),
        z: (a.z.wide(of_a) + b.z.wide(of_b)).round(),
    }
}
