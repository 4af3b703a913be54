//! A round's seats, laps and result.

use crate::call::*;
use crate::types::*;
use crate::{RwWorld, car_in, world_of};
use rewheel_core::world::{Seat, World};
use serde_json::json;

pub const RW_HOLDER_NOBODY: u32 = 0;
pub const RW_HOLDER_BOT: u32 = 1;
pub const RW_HOLDER_PERSON: u32 = 2;

/// A player's place, with a car or none.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwSeat {
    pub size: u32,
    pub number: u32,
    /// One of `RW_HOLDER_`.
    pub holder: u32,
    pub car: RwCarId,
    /// The game's own bytes for its player. They are borrowed with the world.
    pub data: *const u8,
    pub data_length: usize,
    /// Of the last step.
    pub input: RwInput,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwLap {
    pub size: u32,
    pub valid: u32,
    pub time: f64,
    /// Those that the course lacks are 0.
    pub sectors: [f64; 8],
}

pub(crate) fn seat_in(world: &World, number: u32) -> Outcome<Seat<'_>> {
    world.seat(number as usize).ok_or_else(|| Error(RwStatus::StaleId, format!("there is no seat {number}")))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_seats(
    world: *const RwWorld,
    out: *mut RwSeat,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let seats = world_of(world)?.seats().map(|seat| RwSeat {
            size: 0,
            number: seat.number().into(),
            holder: seat.holder() as u32,
            car: seat.car().map(|car| car.id().into()).unwrap_or_default(),
            data: seat.data().as_ptr(),
            data_length: seat.data().len(),
            input: bytemuck::cast(seat.input()),
        });
        put_list((out, capacity, count), seats)
    })
}

/// Lends the game's own data for the match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_match_data(
    world: *const RwWorld,
    bytes: *mut *const u8,
    length: *mut usize,
) -> RwStatus {
    call(|| lend(world_of(world)?.match_data(), bytes, length))
}

/// The laps that a car has completed, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_laps(
    world: *const RwWorld,
    car: RwCarId,
    out: *mut RwLap,
    capacity: usize,
    count: *mut usize,
) -> RwStatus {
    call(|| {
        let laps = car_in(world_of(world)?, car)?.laps().map(|lap| {
            let mut times = lap.sectors();
            let sectors = std::array::from_fn(|_| times.next().unwrap_or_default().to_f64());
            RwLap { size: 0, valid: lap.is_valid().into(), time: lap.time().to_f64(), sectors }
        });
        put_list((out, capacity, count), laps)
    })
}

/// The result with which the game has ended the round, as JSON: `lowest_wins` and `sides`; or `null`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_result(world: *const RwWorld, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, json!(world_of(world)?.result()).to_string()))
}

/// Why the last step refused commands, a line each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_refusals(world: *const RwWorld, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, String::from_iter(world_of(world)?.refusals().iter().map(|it| format!("{}\n", it.reason)))))
}
