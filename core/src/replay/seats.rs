//! Which seats the peers of a match hold at a tick, as its recorded rosters say. In a world without seats, each car
//! that has an engine stands for one.

use super::{PeerKey, Roster};
use crate::world::{Command, Holder};
use alloc::collections::{BTreeSet, VecDeque};
use alloc::vec::Vec;

/// A recording does not say whose a command is, so it is put to the game once for each peer that could have given it.
/// This many are tried, which is a few whole rosters.
const MOST_ASKERS: usize = 32;

/// Follows a recording's rosters, one tick after another. Outside a match there are none, and no seat is ever taken.
pub(super) struct Seats {
    /// By number. `None` for a car without an engine, which no peer can take.
    seats: Vec<Option<Seat>>,
    /// The tick at which the recording begins.
    first_tick: u32,
    rosters_read: usize,
    /// The members of the last roster read.
    members: BTreeSet<PeerKey>,
    askers: VecDeque<Asker>,
}

#[derive(Clone, Copy, Default)]
struct Seat {
    /// The last peer to hold it.
    owner: Option<PeerKey>,
    /// The value of `rosters_read` when a roster last named it.
    named_in: usize,
    /// The tick at which its owner joined and may pick a model, until that is done.
    pick_at: Option<u32>,
    /// The tick at which it last changed hands.
    changed_at: Option<u32>,
    /// The holder that the recording has last given the world.
    announced_holder: Option<Holder>,
}

/// A member of the present roster, or of one that has only just ended.
pub(super) struct Asker {
    pub seats: Vec<u16>,
    pub is_host: bool,
    /// The tick at which its roster ended. A change of roster carries out the commands of the one before.
    until: Option<u32>,
}

/// Who holds a seat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occupancy {
    /// No roster has named it so far.
    Untaken,
    /// A member of the present roster.
    Taken,
    /// Its peer is gone, so its car brakes until another takes it, a bot does, or it retires.
    Vacated,
}

impl Seats {
    /// `can_be_taken` has an entry for each seat, or each car of the start.
    pub fn new(can_be_taken: impl Iterator<Item = bool>, first_tick: u32) -> Self {
        let seats = can_be_taken.map(|can_be_taken| can_be_taken.then(Seat::default)).collect();
        Self { seats, first_tick, rosters_read: 0, members: BTreeSet::new(), askers: VecDeque::new() }
    }

    /// Takes in the rosters that hold from `tick` or earlier. Every call must be given the same list.
    pub fn advance_to(&mut self, tick: u32, rosters: &[(u32, Roster)]) {
        while let Some((from, roster)) = rosters.get(self.rosters_read).filter(|(from, _)| *from <= tick) {
            self.read(*from, roster);
        }
    }

    fn read(&mut self, from: u32, roster: &Roster) {
        let before = self.rosters_read;
        self.rosters_read += 1;
        for asker in &mut self.askers {
            asker.until.get_or_insert(from);
        }
        for (index, member) in roster.members.iter().enumerate() {
            let is_newcomer = !self.members.contains(&member.key);
            for &number in &member.cars {
                let Some(Some(seat)) = self.seats.get_mut(usize::from(number)) else { continue };
                // A new model is also a repair, so a peer that leaves and returns to its car gets no pick.
                if is_newcomer && seat.owner != Some(member.key) {
                    seat.pick_at = Some(from);
                }
                if seat.owner != Some(member.key) || seat.named_in < before {
                    seat.changed_at = Some(from);
                }
                seat.owner = Some(member.key);
                seat.named_in = self.rosters_read;
            }
            let seats = member.cars.iter().copied().take(self.seats.len()).collect();
            self.askers.push_back(Asker { seats, is_host: index == 0, until: None });
        }
        self.askers.drain(..self.askers.len().saturating_sub(MOST_ASKERS));
        for seat in self.seats.iter_mut().flatten().filter(|seat| seat.owner.is_some() && seat.named_in == before) {
            seat.changed_at = Some(from);
        }
        self.members = roster.members.iter().map(|member| member.key).collect();
    }

    /// Every number that a seat may have.
    pub fn numbers(&self) -> core::ops::Range<u16> {
        0..self.seats.len() as u16
    }

    pub fn can_be_driven(&self, number: u16) -> bool {
        matches!(self.seats.get(usize::from(number)), Some(Some(_)))
    }

    pub fn occupancy(&self, number: u16) -> Occupancy {
        match self.seats.get(usize::from(number)) {
            Some(Some(Seat { owner: Some(_), named_in, .. })) if *named_in == self.rosters_read => Occupancy::Taken,
            Some(Some(Seat { owner: Some(_), .. })) => Occupancy::Vacated,
            _ => Occupancy::Untaken,
        }
    }

    /// The peers that could have given a command for the step that starts at `tick`.
    pub fn askers(&self, tick: u32) -> impl Iterator<Item = &Asker> {
        self.askers.iter().filter(move |asker| asker.until.is_none_or(|until| until == tick))
    }

    /// Uses up the pick of a peer that took this seat at `tick`, and says whether there was one.
    pub fn take_pick(&mut self, number: u16, tick: u32) -> bool {
        let Some(Some(seat)) = self.seats.get_mut(usize::from(number)) else { return false };
        seat.pick_at.take() == Some(tick)
    }

    /// Accepts a command if it tells the world that a seat has changed hands at `tick`, as the rosters say. `had_a_bot` tells
    /// the seats that are known to be bots' as the recording begins.
    pub fn accept_handover(&mut self, command: &Command, tick: u32, had_a_bot: impl Fn(u16) -> bool) -> bool {
        let (number, holder) = match *command {
            Command::SetHolder { seat, holder } => (seat, Some(holder)),
            Command::SetSeatData { seat, .. } => (seat, None),
            _ => return false,
        };
        let is_a_match = self.rosters_read > 0;
        let Some(Some(seat)) = self.seats.get_mut(usize::from(number)) else { return false };
        // No earlier roster shows who had a seat that is emptied on the first step: the event kept it for a person, or
        // the recording begins just as its player leaves.
        let is_left_empty =
            is_a_match && tick == self.first_tick && holder == Some(Holder::Nobody) && !had_a_bot(number);
        let is_due = is_left_empty || seat.changed_at == Some(tick) && holder != Some(Holder::Bot);
        if is_due {
            seat.announced_holder = holder.or(seat.announced_holder);
        }
        is_due
    }

    /// A seat that has changed hands at `tick` without the world being told so.
    pub fn unannounced_handover(&self, tick: u32) -> Option<u16> {
        self.numbers().find(|&number| {
            let due = if self.occupancy(number) == Occupancy::Taken { Holder::Person } else { Holder::Nobody };
            self.seats[usize::from(number)]
                .is_some_and(|seat| seat.changed_at == Some(tick) && seat.announced_holder != Some(due))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::Member;
    use alloc::vec;

    #[test]
    fn a_recording_may_begin_on_the_step_that_empties_a_seat() {
        let stayer = Member { key: PeerKey([1; 32]), name: "stayer".into(), cars: vec![0] };
        let mut seats = Seats::new([true; 2].into_iter(), 44);
        seats.advance_to(44, &[(44, Roster { members: vec![stayer], ..Roster::default() })]);
        let gives = |holder| Command::SetHolder { seat: 1, holder };
        assert!(!seats.accept_handover(&gives(Holder::Person), 44, |_| false));
        assert!(!seats.accept_handover(&gives(Holder::Nobody), 45, |_| false));
        assert!(seats.accept_handover(&gives(Holder::Nobody), 44, |_| false));
    }

    #[test]
    fn a_seat_changes_hands_when_its_peer_leaves_or_returns_and_not_while_it_stays() {
        let member = Member { key: PeerKey([1; 32]), name: "returner".into(), cars: vec![0] };
        let present = Roster { members: vec![member], ..Roster::default() };
        let rosters = [(0, present.clone()), (10, Roster::default()), (20, present.clone()), (30, present)];
        let mut seats = Seats::new([true].into_iter(), 0);
        let handovers = [10, 20, 30].map(|tick| {
            seats.advance_to(tick, &rosters);
            seats.unannounced_handover(tick)
        });
        assert_eq!(handovers, [Some(0), Some(0), None]);
    }
}
