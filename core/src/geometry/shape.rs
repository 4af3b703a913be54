//! Convex shapes as users give them, and as they are baked.

use super::hull::Hull;
use super::{Bounds, Figure};
use crate::math::{Basis, Fx, Pose, Quat, Vec3};
use crate::{Invalid, fx};
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// A convex shape about its own origin. Lengths are in m.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Box {
        /// Its width, height and length.
        size: Vec3,
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: Fx,
    },
    /// A cylinder with round ends, along Y.
    Capsule {
        /// Its radius.
        radius: Fx,
        /// The distance between the centres of its ends.
        length: Fx,
    },
    /// The convex hull of some points. Of more than 32 corners, the 32 that stick out most are kept.
    Hull {
        /// Up to a million points, within 1,000 m of the origin.
        points: Vec<Vec3>,
    },
}

impl Default for Shape {
    fn default() -> Self {
        Self::Box { size: Vec3::splat(Fx::ONE) }
    }
}

/// A shape in its place: one piece of a body, or of the level.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// What it is.
    pub shape: Shape,
    /// Where it is, in the frame of what it belongs to.
    pub pose: Pose,
}

impl Part {
    /// A shape at a pose.
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { shape, pose }
    }

    /// An unrotated box.
    pub fn cuboid(size: Vec3, centre: Vec3) -> Self {
        Self::new(Shape::Box { size }, Pose::at(centre))
    }
}

#[derive(Clone, Debug)]
enum Form {
    Box,
    /// A sphere or capsule: all points within `radius` of a segment along Y.
    Round {
        radius: Fx,
    },
    Hull(Hull),
}

/// A validated [`Part`].
#[derive(Clone, Debug)]
pub(crate) struct Convex {
    form: Form,
    /// The middle of its own bounding box.
    pub(crate) centre: Vec3,
    /// `None` if it is not rotated, which saves work for most bodies.
    basis: Option<Basis>,
    /// Of its own bounding box, along its own axes.
    half_size: Vec3,
}

impl Convex {
    pub(crate) fn new(part: &Part) -> Result<Self, Invalid> {
        Self::at(&part.shape, part.pose)
    }

    pub(crate) fn at(shape: &Shape, pose: Pose) -> Result<Self, Invalid> {
        const THINNEST: Fx = fx!(0.001);
        pose.validate()?;
        let round = |radius: Fx, length: Fx| {
            Invalid::range("radius", radius, THINNEST, fx!(1000), "m")?;
            Invalid::range("length", length, Fx::ZERO, fx!(1000), "m")?;
            Ok::<_, Invalid>((Form::Round { radius }, Vec3::ZERO, Vec3::new(radius, radius + length.half(), radius)))
        };
        let (form, middle, half_size) = match shape {
            Shape::Box { size } => {
                size.validate_between("size", THINNEST, Pose::RANGE, "m")?;
                (Form::Box, Vec3::ZERO, size.map(Fx::half))
            }
            Shape::Sphere { radius } => round(*radius, Fx::ZERO)?,
            Shape::Capsule { radius, length } => round(*radius, *length)?,
            Shape::Hull { points } => {
                let (hull, middle, half_size) = Hull::new(points)?;
                (Form::Hull(hull), middle, half_size)
            }
        };
        let basis = (pose.rotation != Quat::IDENTITY).then(|| pose.rotation.basis());
        Ok(Self { form, centre: pose.to_world(middle), basis, half_size })
    }

    /// Half the size of a box around it, along its owner's axes.
    pub(crate) fn reach(&self) -> Vec3 {
        self.basis.map_or(self.half_size, |basis| basis.reach(self.half_size))
    }

    /// That of a sphere or a capsule.
    pub(crate) fn radius(&self) -> Option<Fx> {
        if let Form::Round { radius } = self.form { Some(radius) } else { None }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.reach())
    }

    /// Its volume in m³, and the mean square distance from its centre along each of its owner's axes.
    /// A hull counts as a box with its corners worn off, and a capsule as an ellipsoid.
    pub(crate) fn mass_spread(&self) -> (Fx, Vec3) {
        // The share of its box that it fills, and its mean square distance over the square of its half size.
        let (fill, spread) = match self.form {
            Form::Box => (Fx::ONE, fx!(0.3333333333)),
            Form::Round { .. } => (fx!(0.5236), fx!(0.2)),
            Form::Hull(_) => (fx!(0.75), fx!(0.28)),
        };
        let own = self.half_size.scale(self.half_size) * spread;
        let Basis { x, y, z } = self.basis.unwrap_or_default();
        let volume = self.half_size.x * self.half_size.y * self.half_size.z * fill * 8;
        (volume, Basis { x: x.scale(x), y: y.scale(y), z: z.scale(z) }.to_world(own))
    }

    /// Itself, where its owner is at `origin` with the axes `basis`.
    #[inline]
    pub(crate) fn placed(&self, origin: Vec3, basis: &Basis) -> Figure<'_> {
        let turned = |Basis { x, y, z }| Basis { x: basis.to_world(x), y: basis.to_world(y), z: basis.to_world(z) };
        self.figure(origin + basis.to_world(self.centre), self.basis.map_or(*basis, turned))
    }

    /// If a figure that it gave is a hull, the box around that, which is far quicker to test.
    #[inline]
    pub(crate) fn box_around(&self, figure: &Figure<'_>) -> Option<Figure<'static>> {
        let Figure::Hull { centre, basis, .. } = *figure else { return None };
        Some(Figure::Box { centre, basis, half_size: self.half_size })
    }

    /// Itself as a part of the level, measured from `origin`.
    #[inline]
    pub(crate) fn seen_from(&self, origin: Vec3) -> Figure<'_> {
        self.figure(self.centre - origin, self.basis.unwrap_or_default())
    }

    /// Itself, with its own middle and axes as given.
    #[inline]
    pub(crate) fn figure(&self, centre: Vec3, basis: Basis) -> Figure<'_> {
        match &self.form {
            Form::Box => Figure::Box { centre, basis, half_size: self.half_size },
            Form::Round { radius } => {
                let half = basis.y * (self.half_size.y - *radius);
                Figure::Round { ends: [centre - half, centre + half], radius: *radius }
            }
            Form::Hull(hull) => Figure::Hull { centre, basis, hull },
        }
    }
}
