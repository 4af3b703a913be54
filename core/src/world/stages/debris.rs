//! Parts that have come off cars.

use crate::body::{BodyId, BodyKind, BodyState, MAX_SPEED, MAX_SPIN};
use crate::fx;
use crate::geometry::Ray;
use crate::math::{Fx, Pose, Vec3};
use crate::world::edit::{self, Editor};

/// A part that is coming off a car.
pub(super) struct Debris {
    pub(super) kind: BodyKind,
    /// An index into the baked body models.
    pub(super) model: u16,
    /// From the car's centre of mass, along the car's axes, in m.
    pub(super) place: Vec3,
    /// About the car's X axis, beside the car's own spin, in rad/s.
    pub(super) spin: Fx,
    /// Ticks until it vanishes.
    pub(super) life: u32,
}

/// Sets a part of the car in a slot free where it is, moving as it was, unless the world is full.
pub(super) fn spawn_debris(editor: &mut Editor<'_>, car: usize, debris: &Debris) -> Option<BodyId> {
    /// How far from the level a part is set free that would have lain in it, in m.
    const CLEARANCE: Fx = fx!(0.02);
    let chassis = *editor.state.chassis(car);
    let velocity = chassis.velocity + chassis.pose.rotation.rotate(chassis.spin.cross(debris.place));
    // A part may stick out of the car's shape, and so lie in the ground. It is set free on the car's side of that.
    let mut pose = chassis.pose.then(&Pose::at(debris.place));
    let ray = Ray::new(chassis.pose.position, pose.position - chassis.pose.position, debris.place.length());
    if let Some((hit, _)) = editor.definitions.scenery(editor.work).cast(&ray) {
        pose.position = ray.at((hit.distance - CLEARANCE).max(Fx::ZERO));
    }
    let body = BodyState {
        velocity: velocity.map(|part| part.limit(MAX_SPEED)),
        spin: (chassis.spin + Vec3::X * debris.spin).map(|part| part.limit(MAX_SPIN)),
        car: chassis.car,
        car_generation: chassis.car_generation,
        life: debris.life,
        ..BodyState::new(debris.kind, debris.model, pose)
    };
    edit::add_body(editor, body)
}

/// Ages the debris in some slots by a tick, and removes what has had its time.
pub(crate) fn expire(editor: &mut Editor<'_>, slots: &[u16]) {
    for slot in slots.iter().rev().map(|&slot| usize::from(slot)) {
        let Some(body) = editor.state.bodies.get_mut(slot).filter(|body| body.life > 0) else { continue };
        body.life -= 1;
        if body.life == 0 {
            edit::despawn_prop(editor, slot);
            if editor.work.is_exhausted() {
                return;
            }
        }
    }
}
