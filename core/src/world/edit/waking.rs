//! Waking the bodies that an edit disturbs.

use crate::body::{BodyState, wake};
use crate::collision::{ManifoldState, Placement};
use crate::math::{Fx, Vec3};
use crate::world::definitions::Definitions;
use crate::world::state::State;

/// Wakes a body, those whose bounds overlap its own, and those that are joined to it. Each wakes its island in turn.
/// The body's manifolds are found anew.
pub(crate) fn wake_around(definitions: &Definitions, state: &mut State, slot: usize) {
    for manifold in state.manifolds.iter_mut().filter(|manifold| manifold.bodies.contains(&(slot as u16))) {
        manifold.drift.set(ManifoldState::MOST_DRIFT);
    }
    let model = |body: &BodyState| &definitions.bodies[usize::from(body.model)];
    let bounds = |body: &BodyState| Placement::new(body, model(body), definitions.clock.seconds).bounds;
    let disturbed = bounds(&state.bodies[slot]);
    let [low, high] = disturbed.corners();
    for body in state.bodies.iter_mut().filter(|body| body.still_ticks > 0) {
        // Most bodies are ruled out without turning their box: the sum of its sides is more than it reaches.
        let reach = model(body).reach();
        let outside = (low - body.pose.position).max(body.pose.position - high).max(Vec3::ZERO).largest();
        if outside < reach.x + reach.y + reach.z + Fx::ONE && bounds(body).overlaps(&disturbed) {
            body.still_ticks = 0;
        }
    }
    let joints = state.joints.iter().filter(|joint| joint.bodies.contains(&(slot as u16)));
    for joined in joints.flat_map(|joint| joint.bodies) {
        wake(&mut state.bodies, joined);
    }
}
