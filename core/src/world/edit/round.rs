//! Handing out seats and the lobby's data, and ending the round.

use super::editor::Editor;
use crate::Invalid;
use crate::vehicle::CarId;
use crate::work::price;
use crate::world::definitions::Definitions;
use crate::world::event::EventKind;
use crate::world::round::{Holder, MAX_MATCH_DATA, MAX_SEAT_DATA, RoundResult, data_range};
use crate::world::state::State;

fn index_of(state: &State, seat: u16) -> Result<usize, Invalid> {
    let last = state.seats.len().checked_sub(1);
    let last = last.ok_or_else(|| Invalid::new("seat", "does not exist; give the rules some `seats`"))?;
    Invalid::range("seat", seat.into(), 0, last, "")?;
    Ok(seat.into())
}

/// Gives each seat that has no car the one in the slot of its own number, if that has an engine and no other seat.
pub(crate) fn seat_the_start(definitions: &Definitions, state: &mut State) {
    for seat in 0..state.seats.len() {
        let is_free = state.seats.iter().all(|row| row.car(&state.cars) != Some(seat));
        let car = state.car(seat).filter(|_| is_free && state.model(definitions, seat).def.is_powered());
        if let (Some(car), None) = (car.map(|car| car.id(seat)), state.seats[seat].car(&state.cars)) {
            state.seats[seat].set_car(Some(car));
        }
    }
}

pub(super) fn set_holder(editor: &mut Editor<'_>, seat: u16, holder: Holder) -> Result<(), Invalid> {
    let index = index_of(editor.state, seat)?;
    editor.state.seats[index].set_holder(holder);
    editor.events.report(EventKind::SeatChanged { seat, holder });
    Ok(())
}

/// A seat that had the car loses it.
pub(super) fn set_car(state: &mut State, seat: u16, car: Option<CarId>) -> Result<(), Invalid> {
    let index = index_of(state, seat)?;
    if let Some(id) = car {
        let slot = usize::from(id.slot);
        Invalid::unless(state.car(slot).is_some_and(|row| row.id(slot) == id), "car", "does not exist")?;
        for row in state.seats.iter_mut().filter(|row| row.car(&state.cars) == Some(slot)) {
            row.set_car(None);
        }
    }
    state.seats[index].set_car(car);
    Ok(())
}

/// Replaces a seat's data, or with `None` the match's.
pub(super) fn set_data(editor: &mut Editor<'_>, seat: Option<u16>, data: &[u8]) -> Result<(), Invalid> {
    let state = &mut *editor.state;
    let seat = seat.map(|seat| index_of(state, seat)).transpose()?;
    Invalid::range("data", data.len(), 0, if seat.is_some() { MAX_SEAT_DATA } else { MAX_MATCH_DATA }, "bytes")?;
    editor.work.charge(state.lobby_data.len() / 8, price::ROW);
    state.lobby_data.splice(data_range(&state.seats, seat, state.lobby_data.len()), data.iter().copied());
    if let Some(seat) = seat {
        state.seats[seat].data_bytes = data.len() as u16;
    }
    Ok(())
}

pub(super) fn end_round(editor: &mut Editor<'_>, result: &RoundResult) -> Result<(), Invalid> {
    Invalid::unless(editor.state.ending.is_empty(), "round", "has already ended")?;
    let (ending, sides) = result.to_rows()?;
    editor.state.ending.push(ending);
    editor.state.sides = sides;
    editor.events.report(EventKind::RoundEnded);
    Ok(())
}
