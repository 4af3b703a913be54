//! The faces of a hull, for drawing it.

use super::hull::Hull;
use crate::math::Vec3;
use alloc::vec::Vec;

/// The faces of the hull that collides in place of these points, each anticlockwise from outside. None if it is flat.
pub(crate) fn hull_faces(points: &[Vec3]) -> Vec<Vec<Vec3>> {
    let Ok((hull, middle, _)) = Hull::new(points) else { return Vec::new() };
    let corner = |&index: &u8| hull.corners[usize::from(index)] + middle;
    hull.faces.iter().map(|face| face.corners.iter().map(corner).collect()).collect()
}
