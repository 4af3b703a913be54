//! Merging placed models into one clean mesh.

use super::weld::Welder;
use super::{Model, Placement, check_size, polygon};
use crate::geometry::Mesh;
use crate::import::ImportError;
use crate::math::Vec3;
use serde::Serialize;
use std::vec;
use std::vec::Vec;

/// Joins models into one [`Mesh`]. Their vertices are welded, so tiles laid edge to edge drive as one road.
///
/// ```
/// use rewheel_core::import::{MeshBuilder, Model, Placement};
/// use rewheel_core::math::{Fx, Pose, Vec3};
///
/// let corners = [[0.0_f32, 0.0, 0.0], [0.0, 0.0, 10.0], [10.0, 0.0, 10.0], [10.0, 0.0, 0.0]];
/// let tile = Model::from_slices(&corners, &[0_u16, 1, 2, 0, 2, 3])?;
/// let mut road = MeshBuilder::default();
/// for z in [0, 10] {
///     road.add(&tile, &Placement::at(Pose::at(Vec3::Z * Fx::from_int(z))), |_material| 0)?;
/// }
/// let (mesh, clean_up) = road.finish();
/// assert_eq!((mesh.vertices.len(), clean_up.welded), (6, 2));
/// # Ok::<(), rewheel_core::import::ImportError>(())
/// ```
#[derive(Debug, Default)]
pub struct MeshBuilder {
    welder: Welder,
    triangles: Vec<[u32; 3]>,
    surfaces: Vec<u8>,
    clean_up: CleanUp,
}

/// What cleaning up a mesh did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CleanUp {
    /// Triangles that came in.
    pub triangles: usize,
    /// Of those, the ones that were dropped for having no area.
    pub flat: usize,
    /// Of those, the ones that were dropped for repeating another, in either winding.
    pub repeated: usize,
    /// Vertices that were merged into one within 0.24 mm.
    pub welded: usize,
}

impl CleanUp {
    /// Triangles that were dropped, for either reason.
    pub fn dropped(&self) -> usize {
        self.flat + self.repeated
    }
}

impl std::fmt::Display for CleanUp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { flat, repeated, welded, .. } = self;
        write!(f, "triangles dropped: {flat} without area, {repeated} repeated; vertices welded: {welded}")
    }
}

const UNSEEN: u32 = u32::MAX;

impl MeshBuilder {
    /// Adds a model. `surface` gives the index of the surface for a material's name, or for triangles without one.
    ///
    /// After an error the builder is as it was.
    pub fn add(
        &mut self,
        model: &Model,
        placement: &Placement,
        surface: impl Fn(Option<&str>) -> u8,
    ) -> Result<(), ImportError> {
        check_size(self.clean_up.triangles + model.triangles.len(), 0)
            .map_err(|error| ImportError::new(std::format!("with this mesh the level {}", error.cause)))?;
        self.add_vertices_as(model, &model.placed_vertices(placement)?, surface);
        Ok(())
    }

    /// Adds a model whose vertices have been placed.
    pub(in crate::import) fn add_vertices_as(
        &mut self,
        model: &Model,
        vertices: &[Vec3],
        surface: impl Fn(Option<&str>) -> u8,
    ) {
        let mut welded = vec![UNSEEN; vertices.len()];
        self.welder.reserve(vertices.len().min(model.triangles.len()));
        self.triangles.reserve(model.triangles.len());
        self.clean_up.triangles += model.triangles.len();
        let mut start = 0;
        for &(end, material) in &model.runs {
            let surface = surface(material.map(|index| model.materials[index].as_str()));
            for corners in &model.triangles[start..end] {
                let corners = corners.map(|corner| {
                    let index = &mut welded[corner as usize];
                    if *index == UNSEEN {
                        let known = self.welder.vertices.len();
                        *index = self.welder.index_of(vertices[corner as usize]);
                        self.clean_up.welded += usize::from((*index as usize) < known);
                    }
                    *index
                });
                if polygon::is_flat(corners.map(|corner| self.welder.vertices[corner as usize])) {
                    self.clean_up.flat += 1;
                } else {
                    self.triangles.push(corners);
                    self.surfaces.push(surface);
                }
            }
            start = end;
        }
    }

    /// The mesh, and what was done to it. Of triangles that repeat each other the first stays, with its surface.
    pub fn finish(self) -> (Mesh, CleanUp) {
        let Self { welder, mut triangles, mut surfaces, mut clean_up } = self;
        let welded = welder.into_vertices();
        let repeats = repeats(&triangles);
        let (mut of_triangles, mut of_surfaces) = (repeats.iter(), repeats.iter());
        triangles.retain(|_| of_triangles.next() == Some(&false));
        surfaces.retain(|_| of_surfaces.next() == Some(&false));
        clean_up.repeated = repeats.len() - triangles.len();

        // Numbering vertices by first use leaves no trace of what was dropped, so it does not reach the content hash.
        let (mut vertices, mut renumbered) = (Vec::with_capacity(welded.len()), vec![UNSEEN; welded.len()]);
        for corner in triangles.as_flattened_mut() {
            let index = &mut renumbered[*corner as usize];
            if *index == UNSEEN {
                *index = vertices.len() as u32;
                vertices.push(welded[*corner as usize]);
            }
            *corner = *index;
        }
        (Mesh { vertices, triangles, surfaces }, clean_up)
    }
}

/// For each triangle, whether an earlier one has the same corners.
fn repeats(triangles: &[[u32; 3]]) -> Vec<bool> {
    let key = |(&corners, index): (&[u32; 3], u32)| {
        let mut corners = corners;
        corners.sort_unstable();
        corners.iter().fold(0, |key, &corner| (key | u128::from(corner)) << 32) | u128::from(index)
    };
    let mut keys: Vec<u128> = triangles.iter().zip(0..).map(key).collect();
    keys.sort_unstable();
    let mut repeats = vec![false; triangles.len()];
    for pair in keys.windows(2).filter(|pair| pair[0] >> 32 == pair[1] >> 32) {
        repeats[pair[1] as u32 as usize] = true;
    }
    repeats
}
