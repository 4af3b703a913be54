//! A node's place in its parent. The `gltf` crate keeps it in `f32`, which is a millimetre off at 20 km.

use crate::import::mesh::transform::Transform;
use crate::import::mesh::vertex;
use crate::math::{Quat, Vec3};
use crate::world::Edition;
use serde_json::Value;

/// `None` if it is out of range.
pub(super) fn local_transform(node: &Value, edition: Edition) -> Option<Transform> {
    if let Some(matrix) = numbers(&node["matrix"], edition) {
        return of_matrix(matrix);
    }
    let translation = vertex(numbers(&node["translation"], edition).unwrap_or_default()).ok()?;
    let turn = rotation(numbers(&node["rotation"], edition).unwrap_or([0.0, 0.0, 0.0, 1.0]))?;
    Transform::new(translation, turn, vertex(numbers(&node["scale"], edition).unwrap_or([1.0; 3])).ok()?)
}

/// A list of another shape is refused when the crate reads the node.
fn numbers<const COUNT: usize>(list: &Value, edition: Edition) -> Option<[f64; COUNT]> {
    let list = list.as_array()?.as_slice().first_chunk::<COUNT>()?;
    let numbers = list.each_ref().map(|number| number.as_f64().unwrap_or_default());
    let keeps_f64 = edition.import_rules().keeps_gltf_transforms_in_f64;
    Some(if keeps_f64 { numbers } else { numbers.map(|number| f64::from(number as f32)) })
}

/// From a matrix that is stored column by column.
pub(super) fn of_matrix(matrix: [f64; 16]) -> Option<Transform> {
    let [x, y, z, origin] = [0, 4, 8, 12].map(|at| vertex([matrix[at], matrix[at + 1], matrix[at + 2]]).ok());
    Some(Transform { axes: [x?, y?, z?], origin: origin? })
}

/// From a quaternion of any length.
pub(super) fn rotation([x, y, z, w]: [f64; 4]) -> Option<Quat> {
    let [Vec3 { x, y, z }, Vec3 { x: w, .. }] = [vertex([x, y, z]).ok()?, vertex([w; 3]).ok()?];
    Some(Quat { x, y, z, w }.normalized())
}
