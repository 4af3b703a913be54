//! Rotations: quaternions to store and compose, and their three axes to apply.

use super::{Fx, Root, Vec3, Wide};
use crate::fx;
use bytemuck::{Pod, Zeroable};
use core::ops::Mul;
use serde::{Deserialize, Serialize};

/// A rotation, as a quaternion of length 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Quat {
    /// The axis's x, times the sine of half the angle.
    pub x: Fx,
    /// The axis's y, times the sine of half the angle.
    pub y: Fx,
    /// The axis's z, times the sine of half the angle.
    pub z: Fx,
    /// The cosine of half the angle.
    pub w: Fx,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::from_parts(Vec3::ZERO, Fx::ONE);

    const fn from_parts(vector: Vec3, w: Fx) -> Self {
        Self { x: vector.x, y: vector.y, z: vector.z, w }
    }

    /// The x, y and z.
    #[inline]
    pub const fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    /// A right-handed turn of `angle` radians about a unit `axis`.
    pub fn from_axis_angle(axis: Vec3, angle: Fx) -> Self {
        let (sine, cosine) = angle.half().sin_cos();
        Self::from_parts(axis * sine, cosine)
    }

    /// A turn about `turn`, by as many radians as it is long.
    #[inline]
    pub fn from_turn(turn: Vec3) -> Self {
        if turn.largest() > fx!(0.03) {
            let (axis, angle) = turn.direction_and_length().unwrap_or_default();
            return Self::from_axis_angle(axis, angle);
        }
        // A tick's turn is small, and these terms of sin(θ/2)/θ and cos(θ/2) are then exact to the last step.
        let square = turn.dot(turn);
        let sine_over_angle = Fx::HALF - square * (fx!(0.0208333333) - square * fx!(0.0002604167));
        Self::from_parts(turn * sine_over_angle, Fx::ONE - square * (fx!(0.125) - square * fx!(0.0026041667)))
    }

    /// From angles in radians: positive `heading` turns left, `pitch` lifts the nose, `roll` lowers the right side.
    pub fn from_angles(heading: Fx, pitch: Fx, roll: Fx) -> Self {
        let about = Self::from_axis_angle;
        (about(Vec3::Y, heading) * about(Vec3::X, -pitch) * about(Vec3::Z, roll)).normalized()
    }

    /// The heading, pitch and roll that [`Quat::from_angles`] takes.
    pub fn to_angles(self) -> [Fx; 3] {
        let Basis { x: left, y: up, z: forward } = self.basis();
        [forward.x.atan2(forward.z), forward.y.atan2(forward.x.hypot(forward.z)), left.y.atan2(up.y)]
    }

    /// The opposite rotation.
    #[inline]
    pub fn inverse(self) -> Self {
        Self::from_parts(-self.vector(), self.w)
    }

    #[inline]
    fn length_squared(self) -> Wide {
        self.vector().wide_dot(self.vector()) + self.w.wide(self.w)
    }

    /// Scaled to length 1. All zeros give the identity.
    pub fn normalized(self) -> Self {
        Root::of(self.length_squared()).map_or(Self::IDENTITY, |root| {
            Self::from_parts(self.vector().map(|part| root.divide(part)), root.divide(self.w))
        })
    }

    /// Undoes the drift of rounding in a quaternion whose length is very nearly 1, with one Newton step.
    #[inline]
    pub(crate) fn renormalized(self) -> Self {
        let factor = Fx::ONE + (Fx::ONE - self.length_squared().round()).half();
        Self::from_parts(self.vector() * factor, self.w * factor)
    }

    /// Whether its length is 1, to within a millionth.
    pub fn is_unit(self) -> bool {
        self.vector().largest().max(self.w.abs()) <= fx!(1.001)
            && (self.length_squared().round() - Fx::ONE).abs() < fx!(0.000002)
    }

    /// Where it takes the three axes.
    #[inline]
    pub fn basis(self) -> Basis {
        let Self { x, y, z, w } = self;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz, wx, wy, wz) = (x * y2, x * z2, y * z2, w * x2, w * y2, w * z2);
        Basis {
            x: Vec3::new(Fx::ONE - yy - zz, xy + wz, xz - wy),
            y: Vec3::new(xy - wz, Fx::ONE - xx - zz, yz + wx),
            z: Vec3::new(xz + wy, yz - wx, Fx::ONE - xx - yy),
        }
    }

    /// A vector, rotated. To rotate several, take the [`Quat::basis`] once.
    #[inline]
    pub fn rotate(self, vector: Vec3) -> Vec3 {
        self.basis().to_world(vector)
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` rotates by `b`, then by `a`.
impl Mul for Quat {
    type Output = Self;
    #[inline]
    fn mul(self, b: Self) -> Self {
        let a = self;
        Self {
            x: (a.w.wide(b.x) + a.x.wide(b.w) + a.y.wide(b.z) - a.z.wide(b.y)).round(),
            y: (a.w.wide(b.y) + a.y.wide(b.w) + a.z.wide(b.x) - a.x.wide(b.z)).round(),
            z: (a.w.wide(b.z) + a.z.wide(b.w) + a.x.wide(b.y) - a.y.wide(b.x)).round(),
            w: (a.w.wide(b.w) - a.vector().wide_dot(b.vector())).round(),
        }
    }
}

/// The three axes of a rotated frame, in the world: the columns of its rotation matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Basis {
    /// Its left.
    pub x: Vec3,
    /// Its up.
    pub y: Vec3,
    /// Its forward.
    pub z: Vec3,
}

impl Basis {
    /// The world's own axes.
    pub const IDENTITY: Self = Self { x: Vec3::X, y: Vec3::Y, z: Vec3::Z };

    /// A vector given in this frame, in the world.
    #[inline(always)]
    pub fn to_world(&self, local: Vec3) -> Vec3 {
        self.transposed().to_local(local)
    }

    /// A vector given in the world, in this frame.
    #[inline(always)]
    pub fn to_local(&self, world: Vec3) -> Vec3 {
        Vec3::new(self.x.dot(world), self.y.dot(world), self.z.dot(world))
    }

    /// Half the size, along the world's axes, of a box in this frame that has the given half size.
    #[inline]
    pub(crate) fn reach(&self, half_size: Vec3) -> Vec3 {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }.to_world(half_size)
    }

    #[inline(always)]
    fn transposed(&self) -> Self {
        let Self { x, y, z } = self;
        Self { x: Vec3::new(x.x, y.x, z.x), y: Vec3::new(x.y, y.y, z.y), z: Vec3::new(x.z, y.z, z.z) }
    }
}

impl Default for Basis {
    fn default() -> Self {
        Self::IDENTITY
    }
}
