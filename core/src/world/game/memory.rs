//! Where components keep their state: one table of words.
//!
//! The table is a row for the world and then one for each car slot. In a row, each component has a word of flags and
//! then its state, filled up with zeros to a whole word. In the world's row its state for each seat follows, likewise.

use crate::vehicle::{CarState, Switch};
use bytemuck::{cast_slice, cast_slice_mut};

bitflags::bitflags! {
    /// Where a component stands, for the world or for one car. With neither flag, it is on and has yet to start.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Flags: u64 {
        const OFF = 1;
        const STARTED = 2;
    }
}

/// Where one component's words are.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Of its flags in the table: for the world, and for the car in slot 0.
    pub(super) first: [usize; 2],
    pub(super) stride: usize,
    pub(super) bytes: [usize; 2],
    /// Of its state for one seat.
    pub(super) seat_bytes: usize,
    pub(super) seats: usize,
}

/// `car` is a slot, or `None` for the world, throughout.
impl Place {
    pub(super) fn flags_index(&self, car: Option<usize>) -> usize {
        car.map_or(self.first[0], |slot| self.first[1] + slot * self.stride)
    }

    pub(super) fn flags(&self, table: &[u64], car: Option<usize>) -> Flags {
        Flags::from_bits_retain(table[self.flags_index(car)])
    }

    /// Whether it has started and is on.
    pub(super) fn is_running(&self, table: &[u64], car: Option<usize>) -> bool {
        self.flags(table, car) == Flags::STARTED
    }

    /// Marks it as started if it is on and has yet to start, and says whether it did.
    pub(super) fn start(&self, table: &mut [u64], car: Option<usize>) -> bool {
        let is_due = self.flags(table, car).is_empty();
        if is_due {
            table[self.flags_index(car)] = Flags::STARTED.bits();
        }
        is_due
    }

    pub(super) fn range(&self, car: Option<usize>) -> core::ops::Range<usize> {
        let first = 8 * (self.flags_index(car) + 1);
        first..first + self.bytes[usize::from(car.is_some())]
    }

    /// The words of its state for all seats together.
    pub(super) fn seat_words(&self) -> usize {
        self.seats * self.seat_bytes.div_ceil(8)
    }

    pub(super) fn seat_range(&self, seat: usize) -> Option<core::ops::Range<usize>> {
        let first = self.range(None).end.next_multiple_of(8) + seat * self.seat_bytes.next_multiple_of(8);
        (seat < self.seats).then(|| first..first + self.seat_bytes)
    }

    pub(super) fn seat_state<'a>(&self, table: &'a [u64], seat: usize) -> Option<&'a [u8]> {
        Some(&cast_slice(table)[self.seat_range(seat)?])
    }

    pub(super) fn state<'a>(&self, table: &'a [u64], car: Option<usize>) -> &'a [u8] {
        &cast_slice(table)[self.range(car)]
    }

    pub(super) fn switch(&self, table: &mut [u64], car: Option<usize>, switch: Switch) {
        let mut flags = self.flags(table, car);
        match switch {
            Switch::Enable | Switch::Reset => flags.remove(Flags::OFF),
            Switch::Disable => flags.insert(Flags::OFF),
            Switch::Toggle => flags.toggle(Flags::OFF),
        }
        table[self.flags_index(car)] = flags.bits();
    }
}

/// A component's state as bytes, while it runs. Each part begins at a multiple of 8 bytes.
pub struct Bytes<'a> {
    pub(super) table: &'a mut [u64],
    pub(super) place: Place,
    pub(super) cars: &'a [CarState],
}

impl Bytes<'_> {
    /// That of the whole world.
    pub fn world(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(self.table)[self.place.range(None)]
    }

    /// That of the seat with a number, if there is one.
    pub fn seat(&mut self, number: usize) -> Option<&mut [u8]> {
        Some(&mut cast_slice_mut(self.table)[self.place.seat_range(number)?])
    }

    /// That of the car in a slot, if there is one.
    pub fn car(&mut self, slot: usize) -> Option<&mut [u8]> {
        self.cars.get(slot).filter(|car| car.exists())?;
        Some(&mut cast_slice_mut(self.table)[self.place.range(Some(slot))])
    }
}
