//! Hitching trailers and letting them go.

use super::editor::Editor;
use super::joints;
use super::placing::{Stance, put_down};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::solver::{JointKind, JointSpawn};
use crate::vehicle::{CarDef, Components, HitchKind};
use crate::work::price;
use crate::world::capacity;
use crate::world::event::EventKind;
use crate::{Invalid, fx};

/// The two ends of a hitch, each from its own vehicle's centre of mass, in m.
struct Anchors {
    /// The trailer's.
    coupling: Vec3,
    /// The towing car's.
    ball: Vec3,
}

/// A free trailer whose coupling is in reach of a car's ball.
struct InReach {
    trailer: usize,
    /// Whether it is also slow enough, and in line enough, to be hitched.
    can_couple: bool,
}

fn def_of<'a>(editor: &Editor<'a>, slot: usize) -> &'a CarDef {
    &editor.state.model(editor.definitions, slot).def
}

fn anchors(editor: &Editor<'_>, trailer: usize, tower: usize) -> Option<Anchors> {
    let behind = def_of(editor, trailer);
    let ahead = def_of(editor, tower);
    Some(Anchors {
        coupling: behind.chassis.in_body(behind.coupling.as_ref()?.position),
        ball: ahead.chassis.in_body(ahead.hitch.as_ref()?.position),
    })
}

/// Checks that a trailer of this kind can be spawned behind the car in the slot `tower`.
pub(super) fn check_towing(editor: &Editor<'_>, tower: usize, trailer: &CarDef) -> Result<(), Invalid> {
    let state = &*editor.state;
    Invalid::unless(state.car(tower).is_some(), "towed_by", "names no car; list the towing car first")?;
    Invalid::unless(!state.chassis(tower).is_taken_out(), "towed_by", "names a car that is out of the world")?;
    Invalid::unless(def_of(editor, tower).hitch.is_some(), "towed_by", "names a car without a [hitch]; give it one")?;
    Invalid::unless(trailer.coupling.is_some(), "towed_by", "is set on a model without a [coupling]; give it one")?;
    Invalid::unless(state.trailer_of(tower).is_none(), "towed_by", "names a car that already tows a trailer")?;
    Invalid::count("joints", state.joints.len() + 1, capacity::JOINTS)
}

/// Puts a trailer in line behind a car, at its speed, tilted on its last axle until its coupling is on the ball.
pub(super) fn put_behind(editor: &mut Editor<'_>, trailer: usize, tower: usize) {
    let Some(anchors) = anchors(editor, trailer, tower) else { return };
    let rest_height = |slot: usize| editor.state.setup(editor.definitions, slot).rest_height();
    let coupling = anchors.coupling + Vec3::Y * rest_height(trailer);
    let ball = anchors.ball + Vec3::Y * rest_height(tower);
    let axle = def_of(editor, trailer).axle.last().map_or(Fx::ZERO, |axle| axle.offset);
    let tilt = Quat::from_angles(Fx::ZERO, (ball.y - coupling.y).atan2(coupling.z - axle), Fx::ZERO);
    let ahead = Stance::of(editor.definitions, editor.state, tower);
    let pose = ahead.pose.then(&Pose::new(ball - tilt.rotate(coupling), tilt));
    put_down(editor, trailer, Stance { pose, ..ahead });
}

/// Puts a car somewhere else, with all that it tows.
pub(super) fn move_train(editor: &mut Editor<'_>, mut slot: usize, stance: Stance) {
    uncouple(editor, slot);
    put_down(editor, slot, stance);
    while let Some(trailer) = editor.state.trailer_of(slot) {
        put_behind(editor, trailer, slot);
        slot = trailer;
    }
}

/// Joins a trailer to a car, if there is room for the joint.
pub(super) fn couple(editor: &mut Editor<'_>, trailer: usize, tower: usize) {
    /// The two collide, as in a jack-knife, only if they are this far apart when in line, in m. A semi-trailer is not.
    const LEAST_GAP: Fx = fx!(0.3);
    let Some(Anchors { coupling, ball }) = anchors(editor, trailer, tower) else { return };
    let state = &*editor.state;
    let id_of = |slot: usize| state.chassis(slot).id(state.cars[slot].body.into());
    let swing = def_of(editor, trailer).coupling.as_ref().map(|coupling| coupling.swing_deg.to_radians());
    let position = state.chassis(trailer).pose.position;
    let mut spawn = JointSpawn::new(id_of(trailer), Some(id_of(tower)), JointKind::Ball { swing }, position, Vec3::Z);
    let end_of = |slot: usize, forward: Fx| {
        let part = &editor.definitions.bodies[usize::from(state.chassis(slot).model)].parts[0];
        part.centre.z + part.reach().z * forward
    };
    spawn.collide = (coupling.z - end_of(trailer, Fx::ONE)) + (end_of(tower, -Fx::ONE) - ball.z) > LEAST_GAP;
    let holds_roll = def_of(editor, tower).hitch.as_ref().is_some_and(|hitch| hitch.kind == HitchKind::FifthWheel);
    let Ok(joint) = joints::join(editor, &spawn) else { return };
    joint.make_hitch([coupling, ball], holds_roll);
    set_tower(editor, trailer, Some(tower));
    editor.events.report(EventKind::Hitched { car: tower as u16, trailer: trailer as u16 });
}

fn set_tower(editor: &mut Editor<'_>, trailer: usize, tower: Option<usize>) {
    let chassis = editor.state.model(editor.definitions, trailer).chassis(tower.is_some());
    let car = &mut editor.state.cars[trailer];
    car.towed_by = tower.map_or(0, |tower| tower as u16 + 1);
    editor.state.bodies[usize::from(car.body)].model = chassis;
}

/// Frees a trailer from whatever tows it.
pub(super) fn uncouple(editor: &mut Editor<'_>, trailer: usize) {
    let Some(tower) = editor.state.cars[trailer].towed_by.checked_sub(1) else { return };
    set_tower(editor, trailer, None);
    let state = &mut *editor.state;
    let body = state.cars[trailer].body;
    joints::remove_joints(state, |_, joint| joint.hitch != 0 && joint.bodies[0] == body);
    state.cars[usize::from(tower)].hitch_released = 1;
    editor.events.report(EventKind::Unhitched { car: tower, trailer: trailer as u16 });
}

/// Lets a car's trailer go if its hitch button went down, or takes one that is in reach.
pub(super) fn update_hitch(editor: &mut Editor<'_>, slot: usize, pressed: bool) {
    let enabled = editor.state.setup(editor.definitions, slot).running.contains(Components::HITCH);
    if let Some(trailer) = editor.state.trailer_of(slot) {
        if pressed || !enabled {
            uncouple(editor, trailer);
        }
        return;
    }
    editor.work.charge(editor.state.cars.len(), price::RAY_NODE);
    let waiting = (0..editor.state.cars.len()).find_map(|trailer| in_reach(editor, trailer, slot));
    // A trailer that was let go is not taken again until the car has driven away, or the button is pressed.
    let released = &mut editor.state.cars[slot].hitch_released;
    if pressed || waiting.is_none() {
        *released = 0;
    }
    if let Some(InReach { trailer, .. }) = waiting.filter(|waiting| waiting.can_couple && enabled && *released == 0) {
        couple(editor, trailer, slot);
    }
}

fn in_reach(editor: &Editor<'_>, trailer: usize, tower: usize) -> Option<InReach> {
    let cars = &editor.state.cars;
    if !cars[trailer].exists() || cars[trailer].towed_by != 0 || editor.state.chassis(trailer).is_taken_out() {
        return None;
    }
    let coupling = def_of(editor, trailer).coupling.as_ref()?;
    let hitch = def_of(editor, tower).hitch.as_ref()?;
    let anchors = anchors(editor, trailer, tower)?;
    let behind = editor.state.chassis(trailer);
    let ahead = editor.state.chassis(tower);
    let gap = behind.pose.to_world(anchors.coupling) - ahead.pose.to_world(anchors.ball);
    // A train must not be closed into a ring.
    let leaders = core::iter::successors(Some(tower), |&slot| cars[slot].towed_by.checked_sub(1).map(usize::from));
    if !gap.shorter_than(hitch.reach)
        || !editor.work.spend(cars.len(), price::ROW)
        || leaders.take(cars.len()).any(|leader| leader == trailer)
    {
        return None;
    }
    let alignment = behind.pose.rotation.basis().z.dot(ahead.pose.rotation.basis().z);
    let in_line = alignment > coupling.swing_deg.to_radians().cos();
    Some(InReach { trailer, can_couple: in_line && (behind.velocity - ahead.velocity).shorter_than(hitch.speed) })
}
