//! Cutting polygons into triangles, in exact integer arithmetic.

use crate::math::Vec3;
use std::vec::Vec;

/// A triangle lower than this has no area, in steps of `Fx`: 60 nm, which covers the rounding of points on a line.
const LEAST_HEIGHT: u128 = 1 << 8;

/// Twice the area of a triangle, as seen along each axis.
fn doubled_areas([a, b, c]: [Vec3; 3]) -> [i128; 3] {
    let [u, v] = [b - a, c - a].map(|edge| [edge.x, edge.y, edge.z].map(|part| i128::from(part.to_bits())));
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

/// Whether a triangle has no area.
pub(super) fn is_flat([a, b, c]: [Vec3; 3]) -> bool {
    let longest = (b - a).largest().max((c - a).largest()).max((c - b).largest());
    let least = u128::from(longest.to_bits().unsigned_abs()) * LEAST_HEIGHT;
    doubled_areas([a, b, c]).iter().all(|area| area.unsigned_abs() <= least)
}

/// Adds the triangles of a polygon, which may be concave: two fewer than it has corners.
pub(super) fn triangulate(corners: &[u32], vertices: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
    if let &[a, b, c] = corners {
        return triangles.push([a, b, c]);
    }
    let areas = |corners: [u32; 3]| doubled_areas(corners.map(|corner| vertices[corner as usize]));
    let mut normal = [0_i128; 3];
    for triangle in fan(corners) {
        normal.iter_mut().zip(areas(triangle)).for_each(|(sum, area)| *sum = sum.saturating_add(area));
    }
    let axis = (0..3).max_by_key(|&axis| normal[axis].unsigned_abs()).unwrap_or_default();
    // Positive for three points that turn the way that the polygon does.
    let turn = |corners: [u32; 3]| areas(corners)[axis] * normal[axis].signum();
    if fan(corners).all(|triangle| turn(triangle) > 0) {
        return triangles.extend(fan(corners));
    }

    // Ear clipping. A polygon that crosses itself may run out of ears, and what is left of it becomes a fan.
    let (mut ring, mut tip, mut tries_left) = (corners.to_vec(), 0, TRIES_PER_CORNER * corners.len());
    while ring.len() > 3 && tries_left > 0 {
        tip %= ring.len();
        let [a, b, c] = [ring[(tip + ring.len() - 1) % ring.len()], ring[tip], ring[(tip + 1) % ring.len()]];
        let covers = |&other: &u32| {
            [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| turn([from, to, other]) >= 0)
                && [a, b, c].iter().all(|&corner| vertices[corner as usize] != vertices[other as usize])
        };
        if turn([a, b, c]) > 0 && !ring.iter().any(covers) {
            triangles.push([a, b, c]);
            ring.remove(tip);
            tip += ring.len() - 1;
        } else {
            tip += 1;
        }
        tries_left -= 1;
    }
    triangles.extend(fan(&ring));
}

/// Bounds the search for ears. Stepping back after each ear, a simple polygon needs few tries for each corner.
const TRIES_PER_CORNER: usize = 16;

fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]])
}
