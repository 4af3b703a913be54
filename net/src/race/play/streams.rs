//! Each member's inputs from the settled tick on, as received from that member itself.
//!
//! The inputs "of" a tick are those that the step from that tick applies.

use std::collections::VecDeque;

use rewheel_core::vehicle::Input;

use super::scheduler::Hand;
use crate::agreement::{Set, has};
use crate::roster::Epoch;
use crate::wire::Rows;

pub(crate) struct Streams {
    /// The tick of every stream's first hand.
    first: u32,
    streams: Vec<Stream>,
}

#[derive(Clone)]
struct Stream {
    players: usize,
    hands: VecDeque<Hand>,
}

fn hand_of(inputs: &[Input]) -> Hand {
    std::array::from_fn(|player| inputs.get(player).copied().unwrap_or_default())
}

impl Streams {
    pub(crate) fn new(epoch: &Epoch, first: u32) -> Self {
        let streams = epoch.members.iter().map(|member| Stream { players: member.cars.len(), hands: VecDeque::new() });
        Self { first, streams: streams.collect() }
    }

    /// Takes over what a member had entered in the epoch before, where it had the index `was`.
    pub(crate) fn carry(&mut self, member: usize, old: &Self, was: usize) {
        self.streams[member].hands = (self.first..).map_while(|tick| old.hand(was, tick)).collect();
    }

    pub(crate) fn len(&self) -> usize {
        self.streams.len()
    }

    /// The first tick for which a member's hand is missing.
    pub(crate) fn end(&self, member: usize) -> u32 {
        self.first + self.streams[member].hands.len() as u32
    }

    /// The first tick for which a hand of any of these members is missing.
    pub(crate) fn end_of_all(&self, members: Set) -> u32 {
        (0..self.len()).filter(|&member| has(members, member)).map(|member| self.end(member)).min().unwrap_or(u32::MAX)
    }

    pub(crate) fn hand(&self, member: usize, tick: u32) -> Option<Hand> {
        self.streams[member].hands.get(tick.checked_sub(self.first)? as usize).copied()
    }

    /// Every member's inputs of a tick.
    pub(crate) fn row(&self, tick: u32) -> Option<Vec<Input>> {
        let mut row = Vec::new();
        for (member, stream) in self.streams.iter().enumerate() {
            row.extend_from_slice(&self.hand(member, tick)?[..stream.players]);
        }
        Some(row)
    }

    pub(crate) fn push(&mut self, member: usize, inputs: &[Input]) {
        let stream = &mut self.streams[member];
        stream.hands.push_back(hand_of(&inputs[..stream.players]));
    }

    /// Adds those of a member's hands, from tick `first` on, that continue its stream. What is there never changes.
    fn extend<'a>(&mut self, member: usize, first: u32, hands: impl Iterator<Item = &'a [Input]>) {
        let Some(known) = self.end(member).checked_sub(first) else { return };
        let room = Rows::MAX_TICKS.saturating_sub(self.streams[member].hands.len());
        hands.skip(known as usize).take(room).for_each(|inputs| self.push(member, inputs));
    }

    /// Takes in a member's own packed inputs.
    pub(crate) fn receive(&mut self, member: usize, rows: &Rows) {
        let players = self.streams[member].players;
        self.extend(member, rows.first, rows.unpack(players).unwrap_or_default().chunks(players));
    }

    /// Takes in a member's own part of whole rows that it sent.
    pub(crate) fn receive_column(&mut self, member: usize, first: u32, inputs: &[Input]) {
        let (offset, width) = (self.offset(member), self.width());
        self.extend(member, first, inputs.chunks(width).map(|row| &row[offset..]));
    }

    /// Whether whole rows from tick `first` on agree with every hand that is known first-hand.
    pub(crate) fn agree_with(&self, first: u32, inputs: &[Input]) -> bool {
        (first..).zip(inputs.chunks(self.width())).all(|(tick, row)| {
            self.streams.iter().enumerate().all(|(member, stream)| {
                let claimed = hand_of(&row[self.offset(member)..][..stream.players]);
                self.hand(member, tick).is_none_or(|known| known == claimed)
            })
        })
    }

    /// Packs a member's hands from a tick on.
    pub(crate) fn pack(&self, member: usize, from: u32, budget: usize) -> Rows {
        let (Stream { players, hands }, from) = (&self.streams[member], from.max(self.first));
        Rows::pack(from, hands.iter().skip((from - self.first) as usize).map(|hand| &hand[..*players]), budget).0
    }

    /// Forgets the first tick, which every stream must hold.
    pub(crate) fn drop_first(&mut self) {
        self.first += 1;
        for stream in &mut self.streams {
            stream.hands.pop_front();
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.offset(self.len())
    }

    fn offset(&self, member: usize) -> usize {
        self.streams[..member].iter().map(|stream| stream.players).sum()
    }
}
