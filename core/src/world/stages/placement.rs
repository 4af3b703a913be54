//! Where each body is, and where its velocity takes it in this tick.

use crate::body::{BodyState, SettingsState};
use crate::collision::{Placement, Scene};
use crate::solver::Motion;
use crate::work::Meter;
use crate::world::definitions::Definitions;
use alloc::vec::Vec;

/// Writes each body's swept bounds, and its motion for the solver.
pub(crate) fn place_bodies(
    definitions: &Definitions,
    bodies: &[BodyState],
    placements: &mut Vec<Placement>,
    motions: &mut Vec<Motion>,
) {
    placements.clear();
    motions.clear();
    for body in bodies {
        if body.exists() && !body.is_taken_out() {
            let model = &definitions.bodies[usize::from(body.model)];
            placements.push(Placement::new(body, model, definitions.clock.seconds));
            motions.push(Motion::new(body, model));
        } else {
            placements.push(Placement::NOWHERE);
            motions.push(Motion::default());
        }
    }
    // The level's, which stands still.
    motions.push(Motion::default());
}

/// All that a collision query may meet, once the bodies are placed.
#[inline]
pub(crate) fn scene<'a>(
    definitions: &'a Definitions,
    bodies: &'a [BodyState],
    settings: &'a [SettingsState],
    placements: &'a [Placement],
    work: &'a Meter,
) -> Scene<'a> {
    debug_assert_eq!(bodies.len(), placements.len(), "no body comes or goes between placing and moving");
    let cars_touch = definitions.content().rules.contact;
    Scene { scenery: definitions.scenery(work), models: &definitions.bodies, bodies, settings, placements, cars_touch }
}
