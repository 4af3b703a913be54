//! Finding the vertex that is already there.

use crate::math::Vec3;
use std::collections::HashMap;
use std::vec::Vec;

/// Vertices this close along every axis are one, in steps of `Fx`: 0.24 mm. That closes the gap which `f32` leaves
/// between tiles 2 km from the origin, and keeps a triangle of 1 mm.
const WELD_DISTANCE: i64 = 1 << 20;
/// The search grid's cells are 2^this steps wide: 3.9 mm, so that most vertices are far from a cell's walls.
const CELL_BITS: u32 = 24;
/// Ends a cell's chain.
const NONE: u32 = u32::MAX;

/// A set of vertices of which no two are within the welding distance.
#[derive(Debug, Default)]
pub(super) struct Welder {
    pub(super) vertices: Vec<Vec3>,
    /// The newest vertex of each cell. Only ever looked up, so its order does not matter.
    newest: HashMap<[i32; 3], u32>,
    /// For each vertex, the one before it in its cell.
    earlier: Vec<u32>,
}

impl Welder {
    pub(super) fn reserve(&mut self, vertices: usize) {
        self.newest.reserve(vertices);
    }

    pub(super) fn into_vertices(self) -> Vec<Vec3> {
        self.vertices
    }

    /// The index of the first vertex near `point`, which is added if there is none.
    pub(super) fn index_of(&mut self, point: Vec3) -> u32 {
        let bits = [point.x, point.y, point.z].map(|part| part.to_bits());
        // Cells are centred on whole numbers, where artists put most of their vertices. Their numbers may wrap.
        let cell = |bits: i64| ((bits + (1 << (CELL_BITS - 1))) >> CELL_BITS) as i32;
        let [xs, ys, zs] = bits.map(|bits| {
            let (low, high) = (cell(bits - WELD_DISTANCE), cell(bits + WELD_DISTANCE));
            [low, high].into_iter().take(if low == high { 1 } else { 2 })
        });
        let mut first = NONE;
        for x in xs {
            for y in ys.clone() {
                for z in zs.clone() {
                    let mut index = self.newest.get(&[x, y, z]).copied().unwrap_or(NONE);
                    while index != NONE {
                        if (self.vertices[index as usize] - point).largest().to_bits() <= WELD_DISTANCE {
                            first = first.min(index);
                        }
                        index = self.earlier[index as usize];
                    }
                }
            }
        }
        if first == NONE {
            first = self.vertices.len() as u32;
            self.vertices.push(point);
            self.earlier.push(self.newest.insert(bits.map(cell), first).unwrap_or(NONE));
        }
        first
    }
}
