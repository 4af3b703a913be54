//! What a component can do in its turn.

use crate::call::*;
use crate::types::*;
use crate::{RwCar, RwEvent, RwWorld, body_in, car_in, command_for, lend_world, seat_in};
use rewheel_core::world::game::{Bytes, Turn};
use std::ffi::c_char;

/// A component's turn. It lasts until the callback returns.
pub struct RwTurn(());

pub(crate) type Parts<'a, 'b, 'c> = (&'a mut Turn<'b>, &'a mut Bytes<'c>);

unsafe fn parts_of<'a>(turn: *mut RwTurn) -> Outcome<&'a mut Parts<'a, 'a, 'a>> {
    exclusive(turn.cast())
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

/// The world, which stands still during the turn; null for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_world(turn: *mut RwTurn) -> *const RwWorld {
    lend_world(parts_of(turn).ok().map(|parts| parts.0.world()))
}

/// The cars that the component is on for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_cars(
    turn: *mut RwTurn,
    out: *mut RwCar,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| put_list((out, capacity, count), parts_of(turn)?.0.cars().map(crate::world::describe)))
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

/// The same for a seat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_seat_state(
    turn: *mut RwTurn,
    seat: u32,
    bytes: *mut *mut u8,
    length: *mut usize,
) -> RwStatus {
    call(|| {
        let state = parts_of(turn)?.1.seat(seat as usize);
        let state = state.ok_or_else(|| Error(RwStatus::StaleId, format!("there is no seat {seat}")))?;
        put(length, state.len()).and_then(|()| put(bytes, state.as_mut_ptr()))
    })
}

/// In `RW_STAGE_AFTER`, all that has happened in this tick; before that, what has so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_events(
    turn: *mut RwTurn,
    out: *mut RwEvent,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let events = parts_of(turn)?.0.world().events().iter();
        put_list((out, capacity, count), events.map(RwEvent::of))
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

/// A seat's input for this tick, whether or not it has a car.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_seat_input(turn: *mut RwTurn, seat: u32, out: *mut RwInput) -> RwStatus {
    call(|| {
        let turn = &parts_of(turn)?.0;
        put(out, bytemuck::cast(turn.seat_input(seat_in(turn.world(), seat)?)))
    })
}

/// Overrides it and that of its car, in `RW_STAGE_BEFORE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_set_seat_input(turn: *mut RwTurn, seat: u32, input: *const RwInput) -> RwStatus {
    call(|| {
        let (turn, input) = (&mut parts_of(turn)?.0, bytemuck::cast(*shared(input)?));
        seat_in(turn.world(), seat).map(|seat| turn.set_seat_input(seat, input))
    })
}

/// Applies a force at a point in the world for one tick, so that it also turns the body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_turn_push_at(turn: *mut RwTurn, body: RwBodyId, force: RwVec3, point: RwVec3) -> RwStatus {
    call(|| {
        let turn = &mut parts_of(turn)?.0;
        turn.push_at(body_in(turn.world(), body)?.id(), force.fixed()?, point.fixed()?);
        Ok(())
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
