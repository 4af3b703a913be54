//! A body as the solver sees it.

use crate::body::{BodyModel, BodyState, GRAVITY, MAX_SPEED};
use crate::math::{Fx, Pose, Quat, Vec3};

/// Linear parts are along the world's axes. Angular parts are about the body's own axes as they lay at the start of the
/// tick, where its inertia is diagonal. Impulses are per unit of mass, so they are changes of velocity.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motion {
    pub(crate) velocity: Vec3,
    pub(crate) spin: Vec3,
    /// How far it has come in this tick.
    pub(crate) moved: Vec3,
    pub(crate) turned: Vec3,
    /// In kg; zero for what cannot be moved.
    pub(crate) mass: Fx,
    pub(crate) inverse_inertia: Vec3,
    /// Gravity and whatever else pushes it for the whole tick, in m/s².
    pub(crate) acceleration: Vec3,
    /// In rad/s².
    pub(crate) angular_acceleration: Vec3,
    pub(crate) most_spin: Fx,
}

impl Motion {
    #[inline]
    pub(crate) fn new(body: &BodyState, model: &BodyModel) -> Self {
        let weight = if model.is_platform() { Fx::ZERO } else { -GRAVITY };
        Self {
            velocity: body.velocity,
            spin: body.spin,
            most_spin: model.most_spin,
            mass: model.mass,
            inverse_inertia: model.inverse_inertia,
            acceleration: Vec3::new(Fx::ZERO, weight, Fx::ZERO),
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn accelerate(&mut self, seconds: Fx) {
        self.velocity += self.acceleration * seconds;
        self.spin += self.angular_acceleration * seconds;
    }

    /// Holds its speeds within the range that the arithmetic is made for.
    #[inline]
    pub(crate) fn restrain(&mut self) {
        self.velocity = self.velocity.map(|part| part.limit(MAX_SPEED));
        self.spin = self.spin.map(|part| part.limit(self.most_spin));
    }

    #[inline]
    pub(crate) fn advance(&mut self, seconds: Fx) {
        self.restrain();
        self.moved += self.velocity * seconds;
        self.turned += self.spin * seconds;
    }

    /// Where it has taken its body so far.
    #[inline]
    pub(crate) fn pose_after(&self, body: &BodyState) -> Pose {
        Pose {
            position: (body.pose.position + self.moved).map(|part| part.limit(Pose::RANGE)),
            rotation: (body.pose.rotation * Quat::from_turn(self.turned)).renormalized(),
        }
    }

    /// Writes the tick's outcome.
    #[inline]
    pub(crate) fn finish(mut self, body: &mut BodyState) {
        self.restrain();
        body.pose = self.pose_after(body);
        (body.velocity, body.spin) = (self.velocity, self.spin);
    }
}
