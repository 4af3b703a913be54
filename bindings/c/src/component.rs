//! A game's own state, as bytes, with a callback inside the tick.

use crate::call::*;
use crate::types::*;
use crate::{RwGame, RwWorld, body_in, car_in, command_for, lend_world};
use rewheel_core::world::game::{Bytes, RawComponent, Stage, Turn};
use std::ffi::{c_char, c_void};

/// Once for the world.
pub const RW_STAGE_START: u32 = 0;
/// Once for each car; `subject` is its slot.
pub const RW_STAGE_START_CAR: u32 = 1;
/// After the step's commands, and before the cars' systems.
pub const RW_STAGE_BEFORE: u32 = 2;
/// When the wheels' demands can be edited.
pub const RW_STAGE_WHEELS: u32 = 3;
/// When the tick's motion is over.
pub const RW_STAGE_AFTER: u32 = 4;
/// One of its commands has spawned a body; `subject` is its slot, plus 65536 times its generation.
pub const RW_STAGE_SPAWNED: u32 = 5;

/// A component's turn. It lasts until the callback returns.
pub struct RwTurn(());

type Parts<'a, 'b, 'c> = (&'a mut Turn<'b>, &'a mut Bytes<'c>);

unsafe fn parts_of<'a>(turn: *mut RwTurn) -> Outcome<&'a mut Parts<'a, 'a, 'a>> {
    exclusive(turn.cast())
}

/// A scenario uses it by a table `[component.NAME]`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwComponent {
    pub size: u32,
    /// Raise it whenever the callback would do something else.
    pub version: u32,
    pub name: *const c_char,
    /// The size of its state for the world, and for each car. It is zero at first, and aligned to 8 bytes.
    pub world_bytes: u32,
    pub car_bytes: u32,
    /// It must be deterministic, keep all that changes in its state, and neither throw nor jump out. It is called on
    /// the thread that steps, for as long as anything that was made with this game exists.
    pub tick: Option<unsafe extern "C" fn(user: *mut c_void, turn: *mut RwTurn, stage: u32, subject: u32)>,
    pub user: *mut c_void,
}

/// What is asked of one wheel, in radians to the left and N m.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwWheelDemand {
    pub size: u32,
    pub steer_angle: f64,
    pub drive: f64,
    pub brake: f64,
    pub handbrake: f64,
    /// These multiply the tyre's curves.
    pub forward_grip: f64,
    pub sideways_grip: f64,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_game_add_component(game: *mut RwGame, component: *const RwComponent) -> RwStatus {
    call(|| {
        let (game, it) = (exclusive(game)?, read_sized(component)?);
        let tick = it.tick.ok_or_else(|| Error(RwStatus::Null, "the component's callback is null".into()))?;
        let user = it.user.expose_provenance();
        let run = move |stage, turn: &mut Turn<'_>, bytes: &mut Bytes<'_>| {
            let (stage, subject) = match stage {
                Stage::Start => (RW_STAGE_START, 0),
                Stage::StartCar(slot) => (RW_STAGE_START_CAR, slot.into()),
                Stage::Before => (RW_STAGE_BEFORE, 0),
                Stage::Wheels => (RW_STAGE_WHEELS, 0),
                Stage::After => (RW_STAGE_AFTER, 0),
                Stage::Spawned(body) => (RW_STAGE_SPAWNED, u32::from(body.generation) << 16 | u32::from(body.slot)),
                _ => return,
            };
            let mut parts: Parts<'_, '_, '_> = (turn, bytes);
            tick(std::ptr::with_exposed_provenance_mut(user), (&raw mut parts).cast(), stage, subject);
        };
        let raw = RawComponent::new(text(it.name)?, it.version, it.world_bytes as usize, it.car_bytes as usize, run);
        game.components = game.components.clone().with_raw(raw);
        Ok(())
    })
}

/// The world, which stands still during the turn; null for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_world(turn: *mut RwTurn) -> *const RwWorld {
    lend_world(parts_of(turn).ok().map(|parts| parts.0.world()))
}

/// Lends the component's state to change: of the car in a slot, or of the world for slot -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_state(
    turn: *mut RwTurn,
    slot: i32,
    bytes: *mut *mut u8,
    length: *mut usize,
) -> RwStatus {
    call(|| {
        let all = &mut parts_of(turn)?.1;
        let state = if let Ok(slot) = slot.try_into() { all.car(slot) } else { Some(all.world()) };
        let state = state.ok_or_else(|| Error(RwStatus::StaleId, format!("there is no car in slot {slot}")))?;
        put(length, state.len()).and_then(|()| put(bytes, state.as_mut_ptr()))
    })
}

/// In `RW_STAGE_AFTER`, all that has happened in this tick; before that, what has so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_events(
    turn: *mut RwTurn,
    out: *mut crate::RwEvent,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let events = parts_of(turn)?.0.world().events().iter();
        put_list((out, capacity, count), events.map(|event| crate::RwEvent::of(&serde_json::json!(event))))
    })
}

/// A car's input for this tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_input(turn: *mut RwTurn, car: RwCarId, out: *mut RwInput) -> RwStatus {
    call(|| {
        let turn = &parts_of(turn)?.0;
        put(out, bytemuck::cast(turn.input(car_in(turn.world(), car)?)))
    })
}

/// Overrides it, in `RW_STAGE_BEFORE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_set_input(turn: *mut RwTurn, car: RwCarId, input: *const RwInput) -> RwStatus {
    call(|| {
        let (turn, input) = (&mut parts_of(turn)?.0, bytemuck::cast(*shared(input)?));
        car_in(turn.world(), car).map(|car| turn.set_input(car, input))
    })
}

/// Applies a force at a body's centre of mass, and a torque, for one tick and along the world's axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_push(turn: *mut RwTurn, body: RwBodyId, force: RwVec3, torque: RwVec3) -> RwStatus {
    call(|| {
        let (turn, force, torque) = (&mut parts_of(turn)?.0, force.fixed()?, torque.fixed()?);
        let body = body_in(turn.world(), body)?.id();
        turn.push(body, force);
        turn.twist(body, torque);
        Ok(())
    })
}

/// What is asked of each of a car's wheels, in `RW_STAGE_WHEELS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_demands(
    turn: *mut RwTurn,
    car: RwCarId,
    out: *mut RwWheelDemand,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let (turn, mut demands) = (&mut parts_of(turn)?.0, [None; rewheel_core::vehicle::CarDef::MAX_WHEELS]);
        turn.edit_wheels(car_in(turn.world(), car)?, |index, it| {
            let [steer_angle, drive, brake, handbrake, forward_grip, sideways_grip] =
                [it.steer_angle, it.drive, it.brake, it.handbrake, it.grip[0], it.grip[1]].map(|part| part.to_f64());
            demands[index] =
                Some(RwWheelDemand { size: 0, steer_angle, drive, brake, handbrake, forward_grip, sideways_grip });
        });
        put_list((out, capacity, count), demands.into_iter().flatten())
    })
}

/// Changes that for one wheel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_set_demand(
    turn: *mut RwTurn,
    car: RwCarId,
    wheel: usize,
    demand: *const RwWheelDemand,
) -> RwStatus {
    call(|| {
        let (turn, new, mut is_set) = (&mut parts_of(turn)?.0, read_sized(demand)?, false);
        let torques = (fixed(new.steer_angle)?, fixed(new.drive)?, fixed(new.brake)?, fixed(new.handbrake)?);
        let grip = [fixed(new.forward_grip)?, fixed(new.sideways_grip)?];
        turn.edit_wheels(car_in(turn.world(), car)?, |index, it| {
            if index == wheel {
                ((it.steer_angle, it.drive, it.brake, it.handbrake), it.grip, is_set) = (torques, grip, true);
            }
        });
        is_set.then_some(()).ok_or_else(|| invalid("the car has no such wheel, or this is not RW_STAGE_WHEELS"))
    })
}

/// Gives a command, which takes effect as the turn ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_command(turn: *mut RwTurn, json: *const c_char) -> RwStatus {
    call(|| {
        let turn = &mut parts_of(turn)?.0;
        command_for(turn.world(), json).map(|command| turn.command(command))
    })
}

/// Gives an event of kind "game", about the car in a slot, or about none for -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_announce(turn: *mut RwTurn, code: u16, slot: i32, value: i64) -> RwStatus {
    call(|| {
        let turn = &mut parts_of(turn)?.0;
        turn.announce(code, slot.try_into().ok().and_then(|slot| turn.world().car(slot)), value);
        Ok(())
    })
}

/// The next of the world's random numbers, which roll back with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_random(turn: *mut RwTurn, out: *mut u64) -> RwStatus {
    call(|| put(out, parts_of(turn)?.0.random().next_u64()))
}
