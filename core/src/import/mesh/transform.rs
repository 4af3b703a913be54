//! Moving, turning and scaling vertices, with every overflow caught.

use crate::import::ImportError;
use crate::math::{Fx, Pose, Quat, Vec3};
use serde::Deserialize;
use std::fmt::Display;
use std::format;

/// Which of a file's axes points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Up {
    /// As in glTF and in the world.
    #[default]
    Y,
    /// The file's (x, y, z) becomes (x, z, −y).
    Z,
}

/// How a model goes into the world: turned upright, then scaled, then posed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// The file's up axis.
    pub up: Up,
    /// Metres per unit of the file, along the upright axes. Negative mirrors.
    pub scale: Vec3,
    /// Where the file's origin goes.
    pub pose: Pose,
}

impl Default for Placement {
    fn default() -> Self {
        Self::at(Pose::IDENTITY)
    }
}

impl Placement {
    /// A model in metres with Y up, at a pose.
    pub const fn at(pose: Pose) -> Self {
        Self { up: Up::Y, scale: Vec3::splat(Fx::ONE), pose }
    }

    /// The function that places a vertex.
    pub(super) fn placer(&self) -> Result<impl Fn(Vec3) -> Result<Vec3, ImportError> + use<>, ImportError> {
        if !self.pose.rotation.is_unit() {
            return Err(ImportError::new("the rotation is not a unit quaternion; normalise it"));
        }
        let transform = Transform::new(self.pose.position, self.pose.rotation, self.scale);
        let (up, transform) = (self.up, transform.ok_or_else(|| ImportError::new("the scale is too large"))?);
        Ok(move |vertex: Vec3| {
            let upright = if up == Up::Z { Vec3::new(vertex.x, vertex.z, -vertex.y) } else { vertex };
            match transform.apply(upright) {
                Some(placed) if placed.largest() <= Pose::RANGE => Ok(placed),
                placed => {
                    let Vec3 { x, y, z } = placed.unwrap_or(vertex);
                    Err(outside_the_world(format_args!("[{x:.1}, {y:.1}, {z:.1}]")))
                }
            }
        })
    }
}

pub(super) fn outside_the_world(vertex: impl Display) -> ImportError {
    let range = Pose::RANGE;
    ImportError::new(format!("the vertex {vertex} lies outside the world, which reaches {range} m from the origin"))
}

/// An affine map: the images of the three axes, and of the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transform {
    pub(super) axes: [Vec3; 3],
    pub(super) origin: Vec3,
}

impl Transform {
    pub(super) const IDENTITY: Self = Self { axes: [Vec3::X, Vec3::Y, Vec3::Z], origin: Vec3::ZERO };

    /// Scales, rotates, then moves.
    pub(super) fn new(origin: Vec3, rotation: Quat, scale: Vec3) -> Option<Self> {
        let basis = rotation.basis();
        let zero = Fx::ZERO;
        let axes = [[scale.x, zero, zero], [zero, scale.y, zero], [zero, zero, scale.z]].map(Vec3::from);
        Self { axes: [basis.x, basis.y, basis.z], origin }.after(&Self { axes, origin: Vec3::ZERO })
    }

    /// The map that does `inner` first.
    pub(super) fn after(&self, inner: &Self) -> Option<Self> {
        let linear = Self { origin: Vec3::ZERO, ..*self };
        let [x, y, z] = inner.axes.map(|axis| linear.apply(axis));
        Some(Self { axes: [x?, y?, z?], origin: self.apply(inner.origin)? })
    }

    /// Whether it turns left into right.
    pub(super) fn mirrors(&self) -> bool {
        let [x, y, z] = self.axes.map(|axis| axis.normalized().unwrap_or_default());
        x.cross(y).dot(z).is_negative()
    }

    /// `None` if the result does not fit.
    pub(super) fn apply(&self, point: Vec3) -> Option<Vec3> {
        let bits = |number: Fx| i128::from(number.to_bits());
        let part = |row: usize| {
            let rounding_start = (bits(self.origin[row]) << 32) + (1 << 31);
            let mut terms = (0..3).map(|column| bits(self.axes[column][row]) * bits(point[column]));
            let sum = terms.try_fold(rounding_start, i128::checked_add)?;
            i64::try_from(sum >> 32).ok().map(Fx::from_bits)
        };
        Some(Vec3::new(part(0)?, part(1)?, part(2)?))
    }
}
