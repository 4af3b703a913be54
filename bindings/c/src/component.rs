//! A game's own state, as bytes, with a callback inside the tick.

use crate::call::*;
use crate::types::*;
use crate::{Parts, RwGame, RwTurn, RwWorld, lend_world};
use rewheel_core::math::Vec3;
use rewheel_core::world::game::{Bytes, RawComponent, Stage, Turn};
use serde_json::json;
use std::ffi::{CString, c_char, c_void};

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
    /// The size of its state for each seat. This and all below may be left at zero.
    pub seat_bytes: u32,
    /// A JSON object with the keys of its table, and their defaults.
    pub settings: *const c_char,
    /// Judges a command that a player asks for, on every peer and in a verifier: 1 allows it, -1 refuses it, and 0 leaves
    /// it to the rules.
    pub allows:
        Option<unsafe extern "C" fn(user: *mut c_void, world: *const RwWorld, request: *const RwRequest) -> i32>,
    /// The game's own bot, for a seat or slot with `driver = "game"`. It has 32 bytes of `memory` that roll back, and
    /// returns 1 if it has written `input`.
    pub drive: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            world: *const RwWorld,
            seat: u32,
            memory: *mut u8,
            input: *mut RwInput,
        ) -> u32,
    >,
    /// Shows what it is doing, with `rw_pen_line`.
    pub debug_lines: Option<unsafe extern "C" fn(user: *mut c_void, world: *const RwWorld, pen: *mut RwPen)>,
}

/// A command that a player asks for. What it points to lasts until the callback returns.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwRequest {
    pub size: u32,
    /// 1 if the host asks.
    pub is_host: u32,
    /// The command's name, such as "repair", and all of it as JSON.
    pub kind: *const c_char,
    pub json: *const c_char,
    /// The seats of the peer that asks; in a world without seats, the slots of its cars.
    pub seats: *const u16,
    pub seat_count: usize,
    /// 1 if it acts on a car of that peer.
    pub is_for_own_car: u32,
}

/// Where a component's debug lines go.
pub struct RwPen(());

type Pen<'a> = &'a mut dyn FnMut(Vec3, Vec3);

impl RwComponent {
    unsafe fn with_options(&self, mut raw: RawComponent) -> Outcome<RawComponent> {
        let user = User::new(self.user);
        if let Some(json) = optional_text(self.settings)? {
            let defaults =
                serde_json::from_str(json).map_err(|error| invalid(format_args!("the settings: {error}")))?;
            raw = raw.with_settings(defaults);
        }
        if let Some(allows) = self.allows {
            raw = raw.with_filter(move |world, request| {
                let command = json!(request.command);
                let kind = command.as_object().and_then(|fields| fields.keys().next()).cloned().unwrap_or_default();
                let [kind, json] = [kind, command.to_string()].map(|text| CString::new(text).unwrap_or_default());
                let request = RwRequest {
                    size: size_of::<RwRequest>() as u32,
                    is_host: request.is_host.into(),
                    kind: kind.as_ptr(),
                    json: json.as_ptr(),
                    seats: request.seats.as_ptr(),
                    seat_count: request.seats.len(),
                    is_for_own_car: request.is_for_own_car(world).into(),
                };
                let view = allows(user.pointer(), lend_world(Some(world)), &raw const request);
                (view != 0).then_some(view > 0)
            });
        }
        if let Some(drive) = self.drive {
            raw = raw.with_bot(move |world, seat, memory| {
                let mut input = RwInput::default();
                let drives =
                    drive(user.pointer(), lend_world(Some(world)), seat as u32, memory.as_mut_ptr(), &raw mut input);
                (drives != 0).then(|| bytemuck::cast(input))
            });
        }
        if let Some(lines) = self.debug_lines {
            raw = raw.with_debug_lines(move |world, mut pen: Pen<'_>| {
                lines(user.pointer(), lend_world(Some(world)), (&raw mut pen).cast());
            });
        }
        Ok(raw.with_seat_bytes(self.seat_bytes as usize))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_game_add_component(game: *mut RwGame, component: *const RwComponent) -> RwStatus {
    call(|| {
        let (game, it) = (exclusive(game)?, read_sized(component)?);
        let tick = it.tick.ok_or_else(|| Error(RwStatus::Null, "the component's callback is null".into()))?;
        let user = User::new(it.user);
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
            tick(user.pointer(), (&raw mut parts).cast(), stage, subject);
        };
        let raw = RawComponent::new(text(it.name)?, it.version, it.world_bytes as usize, it.car_bytes as usize, run);
        game.components = game.components.clone().with_raw(it.with_options(raw)?);
        Ok(())
    })
}

/// Draws one debug line, from within a component's `debug_lines`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_pen_line(pen: *mut RwPen, from: RwVec3, to: RwVec3) -> RwStatus {
    call(|| {
        exclusive(pen.cast::<Pen<'_>>())?(from.fixed()?, to.fixed()?);
        Ok(())
    })
}
