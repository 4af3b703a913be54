//! Reading joints.

use super::instance::World;
use crate::body::BodyId;
use crate::math::{Basis, Fx, Vec3};
use crate::solver::{DriveState, JointKind, JointMotor};

/// A joint that a command has made, as the last step left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Joint {
    /// Its first body.
    pub body: BodyId,
    /// Its second; `None` for the level.
    pub other: Option<BodyId>,
    /// How they may turn.
    pub kind: JointKind,
    /// The point that they turn about, in the world.
    pub anchor: Vec3,
    /// A unit vector in the world, which turns with the first body.
    pub axis: Vec3,
    /// How far the first body has turned about the axis since they were joined, from −π to π.
    pub angle: Fx,
    /// What drives it.
    pub motor: Option<JointMotor>,
}

impl World {
    /// Its joints, oldest first, without trailers' hitches.
    pub fn joints(&self) -> impl Iterator<Item = Joint> {
        let state = &self.state;
        state.joints.iter().enumerate().filter(|(_, row)| row.is_from_command()).filter_map(|(index, row)| {
            let (body, other) = row.ids(&state.bodies);
            let poses = row.bodies.map(|slot| state.bodies.get(usize::from(slot)).map(|body| body.pose));
            let (axis, angle) =
                row.axis_and_angle(poses.map(|pose| pose.map_or(Basis::IDENTITY, |it| it.rotation.basis())));
            let motor = DriveState::position(&state.drives, index).and_then(|place| state.drives[place].motor());
            Some(Joint {
                body,
                other,
                kind: row.kind()?,
                anchor: poses[0]?.to_world(row.anchors[0]),
                axis,
                angle,
                motor,
            })
        })
    }
}
