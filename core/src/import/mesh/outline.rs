//! Thinning a mesh's vertices to those that its convex hull needs.

use crate::math::{Fx, Vec3};
use std::vec::Vec;

/// Directions run through a grid with this many steps from its middle to each side: 386 on its surface.
const STEPS: i32 = 4;
/// So few points are kept as they are.
const FEW: usize = 400;

/// The points that reach furthest in some direction, in order of their coordinates.
///
/// Recordings carry a hull's points, so a mesh of any size is brought down to a few hundred.
pub(in crate::import) fn outermost(mut points: Vec<Vec3>) -> Vec<Vec3> {
    points.sort_unstable_by_key(|&point| <[Fx; 3]>::from(point));
    points.dedup();
    if points.len() <= FEW {
        return points;
    }
    let steps = || -STEPS..=STEPS;
    let grid = steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| [x, y, z])));
    let directions = grid.filter(|direction| direction.iter().any(|part| part.abs() == STEPS));
    let furthest = |[x, y, z]: [i32; 3]| {
        points.iter().copied().max_by_key(|point| -> Fx { point.x * x + point.y * y + point.z * z })
    };
    let mut kept: Vec<_> = directions.filter_map(furthest).collect();
    kept.sort_unstable_by_key(|&point| <[Fx; 3]>::from(point));
    kept.dedup();
    kept
}
