//! Seats, and the game's own data that a lobby hands to a world.
//!
//! All that data is one table of bytes: each seat's in turn, and then the match's.

use crate::Invalid;
use crate::vehicle::{CarId, CarState, Input};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;
use serde::{Deserialize, Serialize};

/// The most seats that [`Rules::seats`](crate::world::race::Rules::seats) may ask for.
pub const MAX_SEATS: usize = 64;
/// The most bytes of a game's own data for one seat.
pub const MAX_SEAT_DATA: usize = 256;
/// The most bytes of a game's own data for the whole match.
pub const MAX_MATCH_DATA: usize = 1024;

/// Who holds a seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Holder {
    /// It is empty: nobody has taken it, or its player has left.
    #[default]
    Nobody,
    /// The computer: a driver, or a component that sets the seat's input.
    Bot,
    /// A player.
    Person,
}

impl Holder {
    /// By the number that a [`SeatRow`] stores.
    const ALL: [Self; 3] = [Self::Nobody, Self::Bot, Self::Person];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub(crate) struct SeatRow {
    /// That of the last step.
    pub(crate) input: Input,
    holder: u16,
    /// One more than the slot of its car, or 0 if it was given none.
    car: u16,
    car_generation: u16,
    pub(crate) data_bytes: u16,
}

impl SeatRow {
    pub(crate) fn holder(&self) -> Holder {
        Holder::ALL[usize::from(self.holder)]
    }

    pub(crate) fn set_holder(&mut self, holder: Holder) {
        self.holder = holder as u16;
    }

    /// The slot of the car that it was given, while that car exists.
    pub(crate) fn car(&self, cars: &[CarState]) -> Option<usize> {
        let slot = usize::from(self.car.checked_sub(1)?);
        cars.get(slot).filter(|car| car.exists() && car.generation == self.car_generation).map(|_| slot)
    }

    pub(crate) fn set_car(&mut self, car: Option<CarId>) {
        self.car = car.map_or(0, |car| car.slot + 1);
        self.car_generation = car.map_or(0, |car| car.generation);
    }
}

/// Where a seat's data lies in a table of so many `bytes`; for `None`, the match's.
pub(crate) fn data_range(seats: &[SeatRow], seat: Option<usize>, bytes: usize) -> Range<usize> {
    let before = &seats[..seat.unwrap_or(seats.len())];
    let first = before.iter().map(|row| usize::from(row.data_bytes)).sum();
    first..seat.map_or(bytes, |seat| first + usize::from(seats[seat].data_bytes))
}

/// Checks rows from outside against the number of seats in the rules, and the length of the table of data.
pub(crate) fn validate_seats(seats: &[SeatRow], count: u16, data_bytes: usize) -> Result<(), Invalid> {
    Invalid::unless(seats.len() == usize::from(count), "seats", "are not as many as the rules have")?;
    Invalid::each("seats", seats, |row| {
        Invalid::range("holder", row.holder.into(), 0, Holder::ALL.len() - 1, "")?;
        Invalid::count("data", row.data_bytes.into(), MAX_SEAT_DATA)
    })?;
    let of_seats = data_range(seats, None, data_bytes).start;
    Invalid::range("lobby_data", data_bytes, of_seats, of_seats + MAX_MATCH_DATA, "bytes")
}
