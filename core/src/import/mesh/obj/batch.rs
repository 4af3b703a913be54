//! Faces of one material that wait to be cut into triangles.

use crate::import::ImportError;
use crate::import::mesh::{Model, missing_vertex, polygon, vertex};
use core::mem::take;
use core::num::ParseIntError;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::vec::Vec;

/// Faces wait until their batch ends, since one may name a vertex that comes later in the file.
#[derive(Default)]
pub(super) struct Batch {
    /// The vertex at each corner of each face, counted from 1 at the start of the file.
    corners: Vec<i64>,
    /// How many corners each face has.
    sizes: Vec<usize>,
}

impl Batch {
    pub(super) fn is_empty(&self) -> bool {
        self.sizes.is_empty()
    }

    /// Negative numbers count back from the last of the `vertices` read so far.
    pub(super) fn add_face(
        &mut self,
        corners: impl Iterator<Item = Result<i64, ParseIntError>>,
        vertices: usize,
    ) -> Result<(), ParseIntError> {
        let start = self.corners.len();
        for number in corners {
            let number = number?;
            self.corners.push(if number < 0 { number + vertices as i64 + 1 } else { number });
        }
        self.sizes.push(self.corners.len() - start);
        Ok(())
    }

    /// Adds the faces to a model, with the vertices that they use in the order of first use, and leaves the batch empty.
    pub(super) fn move_into(
        &mut self,
        model: &mut Model,
        positions: &[[f64; 3]],
        material: Option<usize>,
    ) -> Result<(), ImportError> {
        let Self { corners, sizes } = take(self);
        let mut corners = &corners[..];
        // Only ever looked up, so its order does not matter.
        let mut indices = HashMap::new();
        let (mut vertices, mut triangles, mut face) = (Vec::new(), Vec::new(), Vec::new());
        for size in sizes {
            let numbers;
            (numbers, corners) = corners.split_at(size);
            // Points and lines have no area.
            if size < 3 {
                continue;
            }
            face.clear();
            for &number in numbers {
                face.push(match indices.entry(number) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let position = usize::try_from(number).ok().and_then(|at| positions.get(at.checked_sub(1)?));
                        vertices.push(vertex(*position.ok_or_else(|| missing_vertex(number, positions.len()))?)?);
                        *new.insert(vertices.len() as u32 - 1)
                    }
                });
            }
            polygon::triangulate(&face, &vertices, &mut triangles);
        }
        model.append(vertices, triangles, material)
    }
}
