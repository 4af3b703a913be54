//! Which cars the peers of a match drive at a tick, as its recorded rosters say.

use super::{PeerKey, Roster};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// Follows a recording's rosters, one tick after another. Outside a match there are none, and no seat is ever taken.
pub(super) struct Seats {
    /// By car slot. `None` for a car without an engine, which no peer can take.
    seats: Vec<Option<Seat>>,
    rosters_read: usize,
    /// The members of the last roster read.
    members: BTreeSet<PeerKey>,
}

#[derive(Clone, Copy, Default)]
struct Seat {
    /// The last peer to drive the car.
    owner: Option<PeerKey>,
    /// The value of `rosters_read` when a roster last named the car.
    named_in: usize,
    /// The tick at which its owner joined and may pick a model, until that is done.
    pick_at: Option<u32>,
}

/// Who drives a car.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occupancy {
    /// No roster has named it so far.
    Untaken,
    /// A member of the present roster.
    Taken,
    /// Its peer is gone, so it brakes until another takes it or it retires.
    Vacated,
}

impl Seats {
    /// `has_engine` says of each car of the start whether it can be driven.
    pub fn new(has_engine: impl Iterator<Item = bool>) -> Self {
        let seats = has_engine.map(|has_engine| has_engine.then(Seat::default)).collect();
        Self { seats, rosters_read: 0, members: BTreeSet::new() }
    }

    /// Takes in the rosters that hold from `tick` or earlier. Every call must be given the same list.
    pub fn advance_to(&mut self, tick: u32, rosters: &[(u32, Roster)]) {
        while let Some((from, roster)) = rosters.get(self.rosters_read).filter(|(from, _)| *from <= tick) {
            self.rosters_read += 1;
            for member in &roster.members {
                let is_newcomer = !self.members.contains(&member.key);
                for &slot in &member.cars {
                    let Some(Some(seat)) = self.seats.get_mut(usize::from(slot)) else { continue };
                    // A new model is also a repair, so a peer that leaves and returns to its car gets no pick.
                    if is_newcomer && seat.owner != Some(member.key) {
                        seat.pick_at = Some(*from);
                    }
                    seat.owner = Some(member.key);
                    seat.named_in = self.rosters_read;
                }
            }
            self.members = roster.members.iter().map(|member| member.key).collect();
        }
    }

    pub fn can_be_driven(&self, slot: u16) -> bool {
        matches!(self.seats.get(usize::from(slot)), Some(Some(_)))
    }

    pub fn occupancy(&self, slot: u16) -> Occupancy {
        match self.seats.get(usize::from(slot)) {
            Some(Some(Seat { owner: Some(_), named_in, .. })) if *named_in == self.rosters_read => Occupancy::Taken,
            Some(Some(Seat { owner: Some(_), .. })) => Occupancy::Vacated,
            _ => Occupancy::Untaken,
        }
    }

    /// Uses up the pick of a peer that took this car at `tick`, and says whether there was one.
    pub fn take_pick(&mut self, slot: u16, tick: u32) -> bool {
        let Some(Some(seat)) = self.seats.get_mut(usize::from(slot)) else { return false };
        seat.pick_at.take() == Some(tick)
    }
}
