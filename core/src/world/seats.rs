//! What a game asks about its seats, the lobby's data and the result.

use super::car::Car;
use super::instance::World;
use super::round::{Holder, RoundResult, SeatRow, data_range};
use crate::vehicle::Input;

/// A player's place in a world, with an input, data from the lobby, and a car or none.
///
/// A world has as many as its [`Rules::seats`](super::race::Rules::seats). The first inputs of a step are then the
/// seats', and each goes to that seat's car. Seat `n` begins with the car in slot `n`, if that has an engine.
#[derive(Clone, Copy)]
#[doc(alias = "player")]
pub struct Seat<'a> {
    pub(super) world: &'a World,
    pub(super) index: usize,
}

impl<'a> Seat<'a> {
    fn row(&self) -> &'a SeatRow {
        &self.world.state.seats[self.index]
    }

    /// Its number, from 0: its place among a step's inputs, and what commands and rosters call it.
    pub fn number(&self) -> u16 {
        self.index as u16
    }

    /// Who holds it.
    pub fn holder(&self) -> Holder {
        self.row().holder()
    }

    /// The car that it drives.
    pub fn car(&self) -> Option<Car<'a>> {
        self.world.car(self.row().car(&self.world.state.cars)?)
    }

    /// Its input in the last step. In [`Stage::Before`](super::game::Stage::Before) that is still the step before.
    pub fn input(&self) -> Input {
        self.row().input
    }

    /// The game's own data for its player, such as a team or a loadout. It comes from that player, so it may be any
    /// bytes, up to [`MAX_SEAT_DATA`](super::MAX_SEAT_DATA).
    pub fn data(&self) -> &'a [u8] {
        self.world.lobby_data(Some(self.index))
    }
}

impl core::fmt::Debug for Seat<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Seat").field("number", &self.index).field("holder", &self.holder()).finish_non_exhaustive()
    }
}

impl World {
    /// The seat with a number.
    pub fn seat(&self, number: usize) -> Option<Seat<'_>> {
        (number < self.state.seats.len()).then_some(Seat { world: self, index: number })
    }

    /// Every seat, in order.
    pub fn seats(&self) -> impl ExactSizeIterator<Item = Seat<'_>> {
        (0..self.state.seats.len()).map(|index| Seat { world: self, index })
    }

    /// How many inputs a step can use: one for each seat, and for each car slot past the seats.
    pub fn input_count(&self) -> usize {
        self.car_slots().max(self.state.seats.len())
    }

    /// The car that an input of a step goes to: that seat's, or past the seats the one in that slot.
    pub fn car_of_input(&self, index: usize) -> Option<Car<'_>> {
        match self.seat(index) {
            Some(seat) => seat.car(),
            None => self.car(index).filter(|car| car.seat().is_none()),
        }
    }

    /// The game's own data for the whole match, as its host gave it.
    pub fn match_data(&self) -> &[u8] {
        self.lobby_data(None)
    }

    fn lobby_data(&self, seat: Option<usize>) -> &[u8] {
        let data = &self.state.lobby_data;
        &data[data_range(&self.state.seats, seat, data.len())]
    }

    /// The result with which the game has ended the round, if it has.
    pub fn result(&self) -> Option<RoundResult> {
        self.state.ending.first().map(|&ending| RoundResult::from_rows(ending, &self.state.sides))
    }
}

impl<'a> Car<'a> {
    /// The seat that drives it, if one does.
    pub fn seat(&self) -> Option<Seat<'a>> {
        self.world.seats().find(|seat| seat.row().car(&self.world.state.cars) == Some(self.slot))
    }

    /// The number by which results and rosters know its driver: that of its seat, or without one its slot.
    pub fn seat_or_slot(&self) -> u16 {
        self.seat().map_or(self.id().slot, |seat| seat.number())
    }
}
