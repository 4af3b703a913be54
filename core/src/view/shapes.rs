//! Collision shapes as polygons.

use super::space::{Transform, Vector, vector};
use crate::geometry::{Part, Shape, hull_faces};
use alloc::vec::Vec;
use core::f32::consts::{FRAC_PI_2, TAU};
use glam::Vec3;

/// Faces round a sphere or capsule.
const SIDES: usize = 16;
/// Faces from its middle to each pole.
const BANDS: usize = 4;

/// The faces of a part, in the frame of what it belongs to. Each is convex, and anticlockwise from outside.
pub fn faces(part: &Part) -> Vec<Vec<Vector>> {
    let faces = match &part.shape {
        Shape::Box { size } => cuboid(vector(*size) / 2.0),
        Shape::Sphere { radius } => round(radius.to_f32(), 0.0),
        Shape::Capsule { radius, length } => round(radius.to_f32(), length.to_f32()),
        Shape::Hull { points } => {
            hull_faces(points).iter().map(|face| face.iter().copied().map(vector).collect()).collect()
        }
    };
    let pose = Transform::from(part.pose);
    faces.iter().map(|face| face.iter().map(|&corner| pose.point(corner)).collect()).collect()
}

fn cuboid(half: Vec3) -> Vec<Vec<Vec3>> {
    let face = |(axis, side): (usize, f32)| {
        let [out, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
        [-u - v * side, u - v * side, u + v * side, v * side - u].map(|corner| (out * side + corner) * half).into()
    };
    (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).map(face).collect()
}

fn round(radius: f32, length: f32) -> Vec<Vec<Vec3>> {
    let upper = (0..=BANDS).map(|band| (FRAC_PI_2 * band as f32 / BANDS as f32).sin_cos());
    let upper = upper.map(|(sine, cosine)| (sine * radius + length / 2.0, cosine * radius));
    let mut rings: Vec<_> = upper.clone().rev().map(|(height, across)| (-height, across)).chain(upper).collect();
    rings.dedup();
    let corner = |(height, across): (f32, f32), side: usize| {
        let (sine, cosine) = (TAU * side as f32 / SIDES as f32).sin_cos();
        Vec3::new(sine * across, height, cosine * across)
    };
    let face = |pair: &[(f32, f32)], side| {
        [corner(pair[0], side), corner(pair[0], side + 1), corner(pair[1], side + 1), corner(pair[1], side)].into()
    };
    rings.windows(2).flat_map(|pair| (0..SIDES).map(move |side| face(pair, side))).collect()
}
