//! The definition of everything that never moves.

use super::{Mesh, Part, Terrain};
use crate::math::{Fx, Pose, Vec3};
use crate::{Invalid, fx};
use alloc::format;
use alloc::vec::Vec;

/// The ground, walls and scenery. Surfaces are indices into the content's list of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "static geometry", alias = "map")]
pub struct Level {
    /// Endless planes.
    pub planes: Vec<Plane>,
    /// Convex shapes.
    pub solids: Vec<Solid>,
    /// Triangle meshes.
    pub meshes: Vec<Mesh>,
    /// Height fields.
    pub terrains: Vec<Terrain>,
}

/// An endless plane, solid on the side that its normal points away from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "halfspace")]
pub struct Plane {
    /// Any point on it, in m.
    pub point: Vec3,
    /// A unit vector.
    pub normal: Vec3,
    /// An index into the content's surfaces.
    pub surface: u8,
}

impl Plane {
    /// The plane through a pose's origin whose normal is the pose's +Y.
    pub fn new(pose: Pose, surface: u8) -> Self {
        Self { point: pose.position, normal: pose.rotation.basis().y, surface }
    }
}

impl Default for Plane {
    fn default() -> Self {
        Self::new(Pose::IDENTITY, 0)
    }
}

/// A fixed convex shape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "static collider")]
pub struct Solid {
    /// Its shape, and its pose in the world.
    pub part: Part,
    /// An index into the content's surfaces.
    pub surface: u8,
}

impl Solid {
    /// A shape in its place, with a surface.
    pub fn new(part: Part, surface: u8) -> Self {
        Self { part, surface }
    }
}

impl Level {
    /// The most planes. Every body is tested against each, every tick.
    pub const MAX_PLANES: usize = 64;
    /// The most solids.
    pub const MAX_SOLIDS: usize = 100_000;
    /// The most meshes, and the most terrains.
    pub const MAX_MESHES: usize = 4096;
    /// The most triangles in all meshes together.
    pub const MAX_TRIANGLES: usize = 10_000_000;

    /// Checks all but the solids' shapes, which are checked as they are baked.
    pub(super) fn validate(&self, surface_count: usize) -> Result<(), Invalid> {
        let known = |path: &str, surface: u8| {
            if usize::from(surface) < surface_count {
                return Ok(());
            }
            Err(Invalid::new(path, format!("is surface {surface}, but there are only {surface_count} surfaces")))
        };
        Invalid::count("planes", self.planes.len(), Self::MAX_PLANES)?;
        Invalid::count("solids", self.solids.len(), Self::MAX_SOLIDS)?;
        Invalid::count("meshes", self.meshes.len(), Self::MAX_MESHES)?;
        Invalid::count("terrains", self.terrains.len(), Self::MAX_MESHES)?;
        let triangles = self.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
        Invalid::count("meshes.triangles", triangles, Self::MAX_TRIANGLES)?;
        Invalid::each("planes", &self.planes, |plane| {
            plane.point.validate("point", Pose::RANGE, "m")?;
            let unit = plane.normal.largest() < fx!(2) && (plane.normal.length() - Fx::ONE).abs() < fx!(0.000005);
            Invalid::unless(unit, "normal", "is not a unit vector; normalise it")?;
            known("surface", plane.surface)
        })?;
        Invalid::each("solids", &self.solids, |solid| known("surface", solid.surface))?;
        Invalid::each("meshes", &self.meshes, |mesh| mesh.validate(|surface| known("", surface)))?;
        Invalid::each("terrains", &self.terrains, |terrain| terrain.validate(|surface| known("", surface)))
    }
}
