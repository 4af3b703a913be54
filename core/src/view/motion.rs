//! Poses between ticks, and corrections that fade.

use super::space::{Transform, closing, rotation, vector};
use crate::math;
use crate::world::{Body, BodyId};
use glam::{Quat, Vec3};

/// All but 1/e of a rollback's correction is gone after this long, in s.
const CORRECTION_LAG: f32 = 0.1;
/// A larger correction, in m, would show a car sliding through things, so it jumps.
const LARGEST_CORRECTION: f32 = 8.0;

/// When a frame is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub(super) tick: u32,
    /// How far the frame is from the tick before toward this one.
    pub(super) fraction: f32,
    /// The length of a tick, in s.
    pub(super) step: f32,
    /// Since the last frame.
    pub(super) seconds: f32,
    pub(super) rolled_back: bool,
}

/// What is shown of one body. It runs one tick behind the world, so that it never has to guess ahead.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    pub(super) id: BodyId,
    tick: u32,
    fraction: f32,
    /// At the tick before, and at that one.
    poses: [Transform; 2],
    velocity: Vec3,
    spin: Vec3,
    /// What is left of rollbacks' corrections. Both are added to the true pose.
    offset: Vec3,
    twist: Quat,
}

impl Motion {
    /// A body with no history: where it was a tick ago follows from how it moves.
    pub(super) fn new(body: &Body<'_>, origin: math::Vec3, moment: &Moment) -> Self {
        let now = Transform::new(vector(body.pose().position - origin), rotation(body.pose().rotation));
        let (velocity, spin) = (vector(body.velocity()), vector(body.angular_velocity()));
        let mut motion = Self {
            id: body.id(),
            tick: moment.tick,
            fraction: moment.fraction,
            poses: [now; 2],
            velocity,
            spin,
            offset: Vec3::ZERO,
            twist: Quat::IDENTITY,
        };
        motion.poses[0] = motion.coasted(now, -moment.step);
        motion
    }

    /// Takes over from what was shown in the last frame.
    pub(super) fn follow(&mut self, last: &Self, moment: &Moment) {
        let left = 1.0 - closing(moment.seconds, CORRECTION_LAG);
        self.offset = last.offset * left;
        self.twist = Quat::IDENTITY.slerp(last.twist, left);
        // Where the last frame had it going. That is by the clock, as a session may also step back a few ticks.
        let (expected, actual) = (last.coasted(last.between(), moment.seconds), self.between());
        let miss = expected.place() - actual.place();
        if (self.offset + miss).length() > LARGEST_CORRECTION {
            self.offset = Vec3::ZERO;
            self.twist = Quat::IDENTITY;
        } else if moment.rolled_back {
            self.offset += miss;
            self.twist = (self.twist * expected.turn() * actual.turn().inverse()).normalize();
        } else if self.tick.checked_sub(1) == Some(last.tick) {
            self.poses[0] = last.poses[1];
        } else if self.tick == last.tick && self.poses[1] == last.poses[1] {
            self.poses[0] = last.poses[0];
        }
    }

    pub(super) fn shown(&self) -> Transform {
        let pose = self.between();
        Transform::new(pose.place() + self.offset, self.twist * pose.turn())
    }

    fn between(&self) -> Transform {
        let ([from, to], fraction) = (self.poses, self.fraction);
        Transform::new(from.place().lerp(to.place(), fraction), from.turn().slerp(to.turn(), fraction))
    }

    fn coasted(&self, now: Transform, seconds: f32) -> Transform {
        Transform::new(now.place() + self.velocity * seconds, Quat::from_scaled_axis(self.spin * seconds) * now.turn())
    }
}
