//! Plain shapes to draw until a game has meshes of its own.

mod blocks;
mod level;
mod loft;
mod palette;
mod vehicle;

pub use palette::surface_colour;

use super::faces;
use super::space::Vector;
use crate::geometry::Part;
use crate::vehicle::CarDef;
use alloc::vec::Vec;
use glam::Vec3;

/// What a triangle of a [`Shell`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skin {
    /// The car's own colour.
    Paint,
    /// A window.
    Glass,
    /// The floor, and other dark parts.
    Underside,
    /// An engine or a frame.
    Metal,
}

/// A body that is made up from a vehicle's measurements. Its shape may change from one release to the next.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Shell {
    /// In m from the ground under the centre of mass at rest.
    pub vertices: Vec<Vector>,
    /// Each is anticlockwise from outside.
    pub triangles: Vec<([u32; 3], Skin)>,
}

impl Shell {
    /// The height of a track's upper run, in radii of its road wheels. The shell leaves room for it.
    pub const TRACK_HEIGHT: f32 = 2.8;

    /// The body of a kind of vehicle.
    ///
    /// # Panics
    /// It may for a car that is not valid. One of a world always is.
    pub fn of(def: &CarDef) -> Self {
        let (places, triangles) =
            blocks::Blocks::of(def).map_or_else(|| loft::loft(def), |blocks| (blocks.places, blocks.triangles));
        Self { vertices: places.into_iter().map(Vector::from).collect(), triangles }
    }
}

/// Coloured triangles for a level, a vehicle or a prop, for an engine to make a mesh of. Each three vertices in a row
/// are one, anticlockwise from outside. The shapes may change from one release to the next.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias = "placeholder")]
pub struct StandIn {
    /// In m.
    pub positions: Vec<Vector>,
    /// For each vertex, that of its triangle.
    pub normals: Vec<Vector>,
    /// For each vertex, in sRGB.
    pub colours: Vec<[u8; 3]>,
}

impl StandIn {
    /// Adds a convex polygon.
    fn polygon(&mut self, corners: &[Vec3], colour: [u8; 3]) {
        for pair in corners.windows(2).skip(1) {
            let Some(normal) = (pair[0] - corners[0]).cross(pair[1] - corners[0]).try_normalize() else { continue };
            self.positions.extend([corners[0], pair[0], pair[1]].map(Vector::from));
            self.normals.extend([Vector::from(normal); 3]);
            self.colours.extend([colour; 3]);
        }
    }

    fn part(&mut self, part: &Part, colour: [u8; 3]) {
        for face in faces(part) {
            self.polygon(&Vec::from_iter(face.into_iter().map(Vec3::from)), colour);
        }
    }
}
