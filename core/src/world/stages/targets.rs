//! Steering platforms to their targets.

use crate::body::{BodyState, MAX_SPEED, MAX_SPIN, TargetState};
use crate::math::{Fx, Quat, Vec3};
use crate::world::definitions::Definitions;
use alloc::vec::Vec;

/// The velocity and spin that take a platform evenly to its target, and whether it can move that fast.
struct Pace {
    velocity: Vec3,
    spin: Vec3,
    is_in_time: bool,
}

impl Pace {
    fn new(body: &BodyState, target: &TargetState, tick_rate: Fx) -> Self {
        let per_second = |way: Vec3| way * tick_rate / target.ticks_left.min(i32::MAX as u32) as i32;
        let velocity = per_second(target.pose.position - body.pose.position);
        let spin = per_second(shortest_turn(body.pose.rotation.inverse() * target.pose.rotation));
        let is_in_time = velocity.largest() <= MAX_SPEED && spin.largest() <= MAX_SPIN;
        Self { velocity: slowed_to(velocity, MAX_SPEED), spin: slowed_to(spin, MAX_SPIN), is_in_time }
    }
}

/// In the same direction, with no part above `most`.
fn slowed_to(rate: Vec3, most: Fx) -> Vec3 {
    if rate.largest() <= most { rate } else { rate.limit(most).map(|part| part.limit(most)) }
}

/// A rotation as its axis times its angle, the short way round.
fn shortest_turn(rotation: Quat) -> Vec3 {
    let (axis, sine) = rotation.vector().direction_and_length().unwrap_or_default();
    axis * (sine.atan2(rotation.w.abs()) * if rotation.w.is_negative() { -2 } else { 2 })
}

/// Stops the platforms that have arrived, and sets the others moving for this tick.
pub(crate) fn steer(definitions: &Definitions, targets: &mut Vec<TargetState>, bodies: &mut [BodyState]) {
    targets.retain_mut(|target| {
        let body = &mut bodies[target.body as usize];
        if target.ticks_left == 0 {
            body.velocity = Vec3::ZERO;
            body.spin = Vec3::ZERO;
            return false;
        }
        let pace = Pace::new(body, target, definitions.clock.rate);
        body.velocity = pace.velocity;
        body.spin = pace.spin;
        body.still_ticks = 0;
        // One that would have to go too fast arrives late.
        if pace.is_in_time || target.ticks_left > 1 {
            target.ticks_left -= 1;
        }
        true
    });
}

/// Puts the platforms that arrive in this tick exactly on their targets, which rounding would miss by a hair.
pub(crate) fn arrive(targets: &[TargetState], bodies: &mut [BodyState]) {
    for target in targets.iter().filter(|target| target.ticks_left == 0) {
        bodies[target.body as usize].pose = target.pose;
    }
}
