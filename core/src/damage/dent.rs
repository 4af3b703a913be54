//! Dents: a small description from which a mesh of any size is deformed.

use crate::math::{Fx, PackedVec3, Vec3};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// One push into the body. It is whole at its centre, and fades to nothing at the car's dent radius.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(alias = "deformation")]
pub struct Dent {
    /// Its place on the car, in m.
    pub centre: Vec3,
    /// How far and which way the body is pushed there, in m.
    pub push: Vec3,
}

impl Dent {
    /// The most dents on a car. A further one deepens the nearest.
    pub const MAX_COUNT: usize = 16;
}

/// A free entry is all zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct DentState {
    pub(super) centre: PackedVec3<20>,
    pub(super) push: PackedVec3<20>,
}

impl DentState {
    pub(super) fn new(dent: Dent) -> Self {
        let push = PackedVec3::new(dent.push);
        if push == PackedVec3::default() {
            Self::default()
        } else {
            Self { centre: PackedVec3::new(dent.centre), push }
        }
    }

    pub(super) fn get(&self) -> Option<Dent> {
        (*self != Self::default()).then(|| Dent { centre: self.centre.get(), push: self.push.get() })
    }
}

/// Adds a dent. If it is within `near` of another, or the list is full, it deepens the nearest instead, up to `deepest`.
pub(super) fn add(dents: &mut [DentState; Dent::MAX_COUNT], new: Dent, near: Fx, deepest: Fx) {
    let distances =
        dents.iter().enumerate().filter_map(|(index, dent)| Some((dent.get()?.centre.distance(new.centre), index)));
    let free = dents.iter().position(|dent| dent.get().is_none());
    let index = match (distances.min(), free) {
        (Some((distance, nearest)), _) if distance < near || free.is_none() => nearest,
        (_, free) => free.unwrap_or(0),
    };
    let old = dents[index].get().unwrap_or(Dent { push: Vec3::ZERO, ..new });
    dents[index] = DentState::new(Dent { push: (old.push + new.push).limit(deepest), ..old });
}
