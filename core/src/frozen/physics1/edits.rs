//! This revision's edits. Waking, slots and random numbers are shared across the whole world.

use crate::body::{BodyId, BodyKind, BodyModel, BodyState};
use crate::geometry::Ray;
use crate::math::{Pose, Quat, Random, Vec3};
use crate::solver::JointKind;
use crate::world::capacity;
use crate::world::definitions::Definitions;
use crate::world::edit::{Editor, Stance, free_slot, next_generation, replace_car, upright_pose};
use crate::world::game::Stage;
use crate::world::query;
use crate::world::state::State;
use crate::{Invalid, fx};

/// Wakes every body, since something has gone that any of them may have rested on.
pub(super) fn wake_all(_: &Definitions, state: &mut State, _: usize) {
    for body in &mut state.bodies {
        body.still_ticks = 0;
    }
}

/// The lowest free slot and the next generation, for any kind of body.
pub(super) fn claim_slot(Editor { state, .. }: &mut Editor<'_>, _: &BodyState) -> Option<BodyId> {
    let slot = free_slot(&state.bodies, BodyState::exists, capacity::BODIES)?;
    Some(BodyId { slot: slot as u16, generation: next_generation(&mut state.header.bodies_spawned) })
}

/// All components draw from the world's one sequence.
pub(super) fn with_random(state: &State, _: usize, _: Stage, turn: &mut dyn FnMut(&mut Random)) -> Random {
    let mut random = state.header.random;
    turn(&mut random);
    random
}

pub(super) fn checked_spin(_: &BodyModel, rotation: Quat, angular_velocity: Vec3) -> Result<Vec3, Invalid> {
    angular_velocity.validate("angular_velocity", fx!(50), "rad/s")?;
    Ok(rotation.basis().to_local(angular_velocity))
}

/// The new car is put down as a spawn would be, with the old one's forward speed.
pub(super) fn change_car(editor: &mut Editor<'_>, slot: usize, model: u16) -> Result<(), Invalid> {
    let stance = Stance::of(editor.definitions, editor.state, slot);
    replace_car(editor, slot, model, stance)
}

/// At the last checkpoint; or without one, upright where it is.
pub(super) fn respawn_pose(editor: &mut Editor<'_>, slot: usize) -> Pose {
    let Editor { definitions, state, events, .. } = editor;
    let marshal = definitions.marshal(state.header.tick);
    let checkpoint =
        marshal.and_then(|marshal| marshal.return_to_checkpoint(&mut state.racers, slot, &mut events.race_reporter()));
    checkpoint.unwrap_or_else(|| upright_pose(editor, slot))
}

pub(super) fn validate(state: &State) -> Result<(), Invalid> {
    /// The number of the first release's last table.
    const LAST_TABLE: u64 = 10;
    let is_old = state.stored().iter().all(|&(number, _)| number <= LAST_TABLE)
        && !state.bodies.iter().any(BodyState::is_taken_out)
        && state
            .joints
            .iter()
            .all(|joint| matches!(joint.kind(), Some(JointKind::Ball { .. } | JointKind::Hinge { .. })));
    Invalid::unless(is_old, "state", "holds what physics 1 lacks")
}

/// Notes what the wheels of a car that has just been put down stand on, so that it reads right before its first step.
pub(super) fn probe_ground(editor: &mut Editor<'_>, slot: usize) {
    let Editor { definitions, state, work, .. } = editor;
    let Some(car) = state.car(slot) else { return };
    let setup = state.setup(definitions, slot);
    let pose = state.chassis(slot).pose;
    for (index, row) in car.wheels(setup.model).enumerate() {
        let reach = setup.radius(index, false) + setup.def.axle[index / 2].droop;
        let ray = Ray::new(pose.to_world(setup.hub(index)), -pose.rotation.basis().y, reach);
        let hit = query::cast_ray(definitions, state, &ray, work, |body| body.kind() == BodyKind::Prop);
        state.wheels[row].put_on(hit.map(|hit| hit.surface), setup.rest_load(index));
    }
}
