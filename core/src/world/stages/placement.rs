//! Where each body is, and where its velocity takes it in this tick.

use crate::body::{BodyState, MAX_SPEED, MAX_SPIN, SettingsState};
use crate::collision::{Placement, Scene};
use crate::fx;
use crate::math::Fx;
use crate::solver::Motion;
use crate::work::Meter;
use crate::world::definitions::Definitions;
use alloc::vec::Vec;

/// Writes the swept bounds of the bodies in some slots, and their motions for the solver.
pub(crate) fn place_bodies(
    definitions: &Definitions,
    bodies: &[BodyState],
    slots: &[u16],
    placements: &mut Vec<Placement>,
    motions: &mut Vec<Motion>,
) {
    placements.resize(bodies.len(), Placement::NOWHERE);
    motions.resize_with(bodies.len() + 1, Motion::default);
    for slot in slots.iter().map(|&slot| usize::from(slot)) {
        let body = &bodies[slot];
        if body.exists() && !body.is_taken_out() {
            let model = &definitions.bodies[usize::from(body.model)];
            placements[slot] = Placement::new(body, model, definitions.clock.seconds);
            motions[slot] = Motion::new(body, model);
        } else {
            placements[slot] = Placement::NOWHERE;
            motions[slot] = Motion::default();
        }
    }
    // The level's, which stands still.
    motions[bodies.len()] = Motion::default();
}

/// Sweeps each body that is pushed hard along the path that the push gives it. Says whether any path has changed.
pub(crate) fn follow_pushes(
    definitions: &Definitions,
    bodies: &[BodyState],
    slots: &[u16],
    motions: &[Motion],
    placements: &mut [Placement],
) -> bool {
    /// A push that takes a body less far off its path than this in a tick, in m, stays within its margin.
    const HARMLESS: Fx = fx!(0.01);
    let tick = definitions.clock.seconds;
    // The speed that a push adds, on average over the substeps, is that after this time.
    let mean_time = (tick + definitions.substeps[0].seconds).half();
    let hard = HARMLESS / (mean_time * tick);
    let mut has_changed = false;
    for slot in slots.iter().map(|&slot| usize::from(slot)) {
        let (body, motion, placement) = (&bodies[slot], &motions[slot], &mut placements[slot]);
        let model = &definitions.bodies[usize::from(body.model)];
        let push = motion.acceleration.largest() + motion.angular_acceleration.abs().dot(model.levers);
        if push < hard || placement.bounds == Placement::NOWHERE.bounds {
            continue;
        }
        let pushed = BodyState {
            velocity: (body.velocity + motion.acceleration * mean_time).map(|part| part.limit(MAX_SPEED)),
            spin: (body.spin + motion.angular_acceleration * mean_time).map(|part| part.limit(MAX_SPIN)),
            ..*body
        };
        // The path is a parabola, which leaves its chord by a t² / 8.
        let bulge = motion.acceleration.length() * tick * tick / 8;
        let followed = Placement::new(&pushed, model, tick).widened(bulge);
        has_changed |= (followed.travel, followed.margin) != (placement.travel, placement.margin);
        *placement = followed;
    }
    has_changed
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
