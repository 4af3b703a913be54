//! How a car moves, as seen from above.

use crate::drivers::route::{leftward, level};
use crate::math::{Fx, Vec3};
use crate::world::Car;

#[derive(Clone, Copy)]
pub(crate) struct Motion {
    /// Of the centre of mass.
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    /// The level unit vector along its nose.
    pub(crate) forward: Vec3,
    /// The sine of its pitch, and the cosine of its tilt from upright.
    pub(crate) climb: Fx,
    pub(crate) upright: Fx,
    /// Along its own forward and left axes, in m/s.
    pub(crate) speed: Fx,
    pub(crate) sideways: Fx,
    /// In rad/s, positive to the left.
    pub(crate) yaw_rate: Fx,
}

impl Motion {
    pub(crate) fn of(car: &Car<'_>) -> Self {
        let pose = car.pose();
        let velocity = car.velocity();
        let axes = pose.rotation.basis();
        let forward = level(axes.z).normalized().unwrap_or(Vec3::Z);
        // A two-wheeler's own axes lean far out of the level.
        let (left, up) = if car.def().rider.is_some() { (leftward(forward), Vec3::Y) } else { (axes.x, axes.y) };
        Self {
            position: pose.position,
            velocity,
            forward,
            climb: axes.z.y,
            upright: axes.y.y,
            speed: velocity.dot(axes.z),
            sideways: velocity.dot(left),
            yaw_rate: car.angular_velocity().dot(up),
        }
    }

    /// From its nose to a direction, in rad, positive to the left.
    pub(crate) fn bearing_of(&self, direction: Vec3) -> Fx {
        direction.dot(leftward(self.forward)).atan2(direction.dot(self.forward))
    }

    /// From its nose to the way that the point `ahead` of its centre of mass moves, in rad, positive to the left.
    /// It fades out toward a standstill, where it means nothing.
    pub(crate) fn slip_angle_at(&self, ahead: Fx) -> Fx {
        (self.sideways + self.yaw_rate * ahead).atan2(self.speed.abs().max(crate::fx!(2)))
    }
}
