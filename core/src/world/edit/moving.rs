//! Teleporting any body, and taking cars out of the world and back.

use super::editor::Editor;
use super::{joints, motion, towing, triggers, wheels};
use crate::Invalid;
use crate::body::{BodyKind, BodyState, Ghost};
use crate::math::{Pose, Vec3};
use crate::world::event::EventKind;

/// Puts a body's origin at a pose. What a car tows comes along, as it lies.
pub(super) fn teleport_body(editor: &mut Editor<'_>, slot: usize, origin: Pose) -> Result<(), Invalid> {
    origin.validate()?;
    let old = editor.state.bodies[slot];
    let mass_centre = editor.definitions.bodies[usize::from(old.model)].mass_centre;
    let pose = Pose { rotation: origin.rotation.normalized(), ..origin }.then(&Pose::at(mass_centre));
    if editor.state.targets.iter().any(|target| target.body as usize == slot) {
        motion::set_motion(editor, slot, Vec3::ZERO, Vec3::ZERO)?;
    }
    relocate(editor, slot, pose);
    if !old.is(BodyKind::Car) {
        editor.events.report(EventKind::PropTeleported { body: old.id(slot) });
        return Ok(());
    }

    let car = usize::from(old.car);
    towing::uncouple(editor, car);
    let mut next = editor.state.trailer_of(car);
    while let Some(trailer) = next {
        let Pose { position, rotation } = editor.state.chassis(trailer).pose;
        let behind = Pose::new(old.pose.to_local(position), old.pose.rotation.inverse() * rotation);
        relocate(editor, editor.state.cars[trailer].body.into(), pose.then(&behind));
        next = editor.state.trailer_of(trailer);
    }
    report_teleport(editor, car, origin.position);
    Ok(())
}

/// Moves a body's centre of mass. It keeps its velocity and angular velocity along the world's axes.
fn relocate(editor: &mut Editor<'_>, slot: usize, pose: Pose) {
    editor.wake_around(slot);
    let state = &mut *editor.state;
    state.forget_contacts(slot as u16);
    let body = &mut state.bodies[slot];
    let most_spin = editor.definitions.bodies[usize::from(body.model)].most_spin;
    body.spin = pose.rotation.basis().to_local(body.angular_velocity()).map(|part| part.limit(most_spin));
    body.pose = Pose { position: pose.position.map(|part| part.limit(Pose::RANGE)), ..pose };
    if body.is(BodyKind::Car) {
        body.ghost = body.ghost.max(Ghost::UNTIL_CLEAR);
        let car = body.car.into();
        wheels::probe_ground(editor, car);
    }
    // A platform that stands still wakes nothing by itself.
    editor.wake_around(slot);
}

/// Tells the game and the race that a car was moved.
pub(super) fn report_teleport(editor: &mut Editor<'_>, car: usize, position: Vec3) {
    editor.charge_road_search();
    let Editor { definitions, state, events, .. } = editor;
    events.report(EventKind::Teleported { car: car as u16 });
    if let Some(marshal) = definitions.marshal(state.header.tick) {
        marshal.teleport(&mut state.racers, car, position, &mut events.race_reporter());
    }
}

/// Takes a car, and what it tows, out of the world.
pub(super) fn take_out(editor: &mut Editor<'_>, car: usize) -> Result<(), Invalid> {
    Invalid::unless(!editor.state.chassis(car).is_taken_out(), "car", "is already out of the world")?;
    towing::uncouple(editor, car);
    let mut next = Some(car);
    while let Some(car) = next {
        let slot = editor.state.cars[car].body;
        editor.wake_around(slot.into());
        triggers::leave_all(editor, |overlap| overlap.body == slot);
        editor.state.forget_contacts(slot);
        joints::remove_joints(editor.state, |_, joint| joint.is_from_command() && joint.bodies.contains(&slot));
        let body = &mut editor.state.bodies[usize::from(slot)];
        body.asleep = BodyState::TAKEN_OUT;
        body.ghost = body.ghost.max(Ghost::UNTIL_CLEAR);
        editor.events.report(EventKind::TakenOut { car: car as u16 });
        next = editor.state.trailer_of(car);
    }
    Ok(())
}

/// Puts a car, and what it tows, back as it was.
pub(super) fn put_back(editor: &mut Editor<'_>, car: usize) -> Result<(), Invalid> {
    Invalid::unless(editor.state.chassis(car).is_taken_out(), "car", "is not out of the world")?;
    towing::uncouple(editor, car);
    let mut next = Some(car);
    while let Some(car) = next {
        let slot = usize::from(editor.state.cars[car].body);
        editor.state.bodies[slot].asleep = 0;
        editor.events.report(EventKind::PutBack { car: car as u16 });
        next = editor.state.trailer_of(car);
    }
    Ok(())
}
