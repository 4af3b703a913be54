//! Lifting bodies out of the level after a blow.
//!
//! Contacts are found along the path that a body has at the start of the tick, and for the side that then faces the level.
//! A blow or a fast spin can drive another corner in by most of a metre, which the contact's spring would take many ticks
//! to undo. So such a body is moved back out at once. Its velocity stays, for the next tick's contacts to stop.

use crate::body::{BodyModel, Layers};
use crate::collision::Scene;
use crate::fx;
use crate::geometry::{Figure, Ray, Scenery};
use crate::math::{Fx, Pose, Vec3};
use crate::solver::{JointState, Motion};
use crate::work::price;
use crate::world::EventKind;
use crate::world::edit::Editor;

/// A corner that has left its straight path by less than this, in m, is left to the contacts.
const LEAST_STRAY: Fx = fx!(0.1);
/// How deep a corner is left, in m. It is less than a load presses one in, and enough for a contact.
const KEPT_DEPTH: Fx = fx!(0.015);

/// Lifts each of the `awake` bodies whose lowest corner, or whose foremost along a blow, ends the tick in the level. Joined
/// bodies are left alone, since that would tear their joints.
pub(crate) fn lift_out_of_the_level(
    scene: &Scene<'_>,
    gravity: Vec3,
    joints: &[JointState],
    awake: impl Iterator<Item = u16>,
    motions: &mut [Motion],
) {
    for slot in awake {
        let (body, model, placement) = scene.body(slot);
        let motion = &mut motions[usize::from(slot)];
        let knock = motion.moved - placement.travel;
        let reach = model.half_size.largest();
        // A ball has no corners to turn into anything.
        let swing = if model.rolling_radius < reach { motion.turned.largest() * reach } else { Fx::ZERO };
        let stray = knock.largest() + swing;
        if stray < LEAST_STRAY || model.is_platform() || scene.mask(slot) & Layers::LEVEL == 0 {
            continue;
        }
        let directions = [Some(gravity), (knock.largest() > LEAST_STRAY).then_some(knock)];
        for direction in directions.into_iter().flatten().filter_map(Vec3::normalized) {
            let Some((normal, lift)) = way_out(&scene.scenery, model, motion.pose_after(body), direction) else {
                continue;
            };
            if !scene.work().spend(joints.len(), price::ROW) || joints.iter().any(|joint| joint.bodies.contains(&slot))
            {
                break;
            }
            // It cannot have strayed further than this, so any more is an overlap that it began with.
            motion.moved += normal * lift.min(stray * 2);
        }
    }
}

/// Lifts the parts that have come off cars in this tick out of the ground. A part may stick out of its car's shape.
pub(crate) fn lift_new_debris(Editor { definitions, state, events, work }: &mut Editor<'_>) {
    for event in events.list() {
        if let EventKind::PartDetached { body: Some(id), .. } | EventKind::WheelDetached { body: Some(id), .. } =
            event.kind
            && let Some(down) = state.gravity(definitions).normalized()
        {
            let body = &mut state.bodies[usize::from(id.slot)];
            let model = &definitions.bodies[usize::from(body.model)];
            if let Some((normal, lift)) = way_out(&definitions.scenery(work), model, body.pose, down) {
                body.pose.position = (body.pose.position + normal * lift).map(|part| part.limit(Pose::RANGE));
            }
        }
    }
}

/// The way and the distance to move a body, if its corner that lies furthest along a direction is too deep in the level.
#[cold]
fn way_out(scenery: &Scenery<'_>, model: &BodyModel, pose: Pose, direction: Vec3) -> Option<(Vec3, Fx)> {
    let basis = pose.rotation.basis();
    let figures = model.parts.iter().map(|part| part.placed(Vec3::ZERO, &basis));
    let figures = figures.take_while(|figure| scenery.work.spend(4 * figure.span_dots(), price::DOT));
    let foremost = figures.max_by_key(|figure| figure.span(direction).1)?;
    // The part is convex, so whatever lies between its middle and its corner is inside it.
    let middle = foremost.extent().0;
    let reach = furthest_point(&foremost, direction) - middle;
    let ray = Ray::new(pose.position + middle, reach, reach.length());
    let (hit, _) = scenery.cast(&ray).filter(|(hit, _)| hit.distance.is_positive())?;
    let depth = (ray.at(hit.distance) - ray.origin() - reach).dot(hit.normal);
    (depth > KEPT_DEPTH).then_some((hit.normal, depth - KEPT_DEPTH))
}

fn furthest_point(figure: &Figure<'_>, direction: Vec3) -> Vec3 {
    let mut furthest: Option<Vec3> = None;
    figure.for_each_edge(|ends| furthest = ends.into_iter().chain(furthest).max_by_key(|end| end.wide_dot(direction)));
    let radius = if let Figure::Round { radius, .. } = figure { *radius } else { Fx::ZERO };
    furthest.unwrap_or_default() + direction * radius
}
