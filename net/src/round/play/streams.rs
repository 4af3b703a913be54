//! Each member's inputs from the confirmed tick on, as received from that member itself.
//!
//! The inputs "of" a tick are those that the step from that tick applies.

use std::collections::VecDeque;

use rewheel_core::vehicle::Input;

use super::scheduler::InputFrame;
use crate::agreement::{MemberSet, contains};
use crate::roster::Epoch;
use crate::wire::PackedInputs;

pub(crate) struct Streams {
    /// The tick of every stream's first input frame.
    first: u32,
    streams: Vec<Stream>,
}

#[derive(Clone)]
struct Stream {
    players: usize,
    input_frames: VecDeque<InputFrame>,
}

fn input_frame_of(inputs: &[Input]) -> InputFrame {
    std::array::from_fn(|player| inputs.get(player).copied().unwrap_or_default())
}

impl Streams {
    pub(crate) fn new(epoch: &Epoch, first: u32) -> Self {
        let streams =
            epoch.members.iter().map(|member| Stream { players: member.cars.len(), input_frames: VecDeque::new() });
        Self { first, streams: streams.collect() }
    }

    /// Takes over what a member had entered in the epoch before, where it had the index `was`.
    pub(crate) fn carry(&mut self, member: usize, old: &Self, was: usize) {
        self.streams[member].input_frames = (self.first..).map_while(|tick| old.input_frame(was, tick)).collect();
    }

    pub(crate) fn len(&self) -> usize {
        self.streams.len()
    }

    /// The first tick for which a member's input frame is missing.
    pub(crate) fn end(&self, member: usize) -> u32 {
        self.first + self.streams[member].input_frames.len() as u32
    }

    /// The first tick for which an input frame of any of these members is missing.
    pub(crate) fn end_of_all(&self, members: MemberSet) -> u32 {
        (0..self.len())
            .filter(|&member| contains(members, member))
            .map(|member| self.end(member))
            .min()
            .unwrap_or(u32::MAX)
    }

    pub(crate) fn input_frame(&self, member: usize, tick: u32) -> Option<InputFrame> {
        self.streams[member].input_frames.get(tick.checked_sub(self.first)? as usize).copied()
    }

    /// Every member's inputs of a tick.
    pub(crate) fn row(&self, tick: u32) -> Option<Vec<Input>> {
        let mut row = Vec::new();
        for (member, stream) in self.streams.iter().enumerate() {
            row.extend_from_slice(&self.input_frame(member, tick)?[..stream.players]);
        }
        Some(row)
    }

    pub(crate) fn push(&mut self, member: usize, inputs: &[Input]) {
        let stream = &mut self.streams[member];
        stream.input_frames.push_back(input_frame_of(&inputs[..stream.players]));
    }

    /// Adds those of a member's input frames, from tick `first` on, that continue its stream. What is there never
    /// changes.
    fn extend<'a>(&mut self, member: usize, first: u32, input_frames: impl Iterator<Item = &'a [Input]>) {
        let Some(known) = self.end(member).checked_sub(first) else { return };
        let room = PackedInputs::MAX_TICKS.saturating_sub(self.streams[member].input_frames.len());
        for inputs in input_frames.skip(known as usize).take(room) {
            self.push(member, inputs);
        }
    }

    /// Takes in a member's own packed inputs.
    pub(crate) fn receive(&mut self, member: usize, rows: &PackedInputs) {
        let players = self.streams[member].players;
        self.extend(member, rows.first, rows.unpack(players).unwrap_or_default().chunks(players));
    }

    /// Takes in a member's own part of whole rows that it sent.
    pub(crate) fn receive_column(&mut self, member: usize, first: u32, inputs: &[Input]) {
        let offset = self.offset(member);
        let width = self.width();
        self.extend(member, first, inputs.chunks(width).map(|row| &row[offset..]));
    }

    /// Whether whole rows from tick `first` on agree with every input frame that came from its own member.
    pub(crate) fn agree_with(&self, first: u32, inputs: &[Input]) -> bool {
        (first..).zip(inputs.chunks(self.width())).all(|(tick, row)| {
            self.streams.iter().enumerate().all(|(member, stream)| {
                let claimed = input_frame_of(&row[self.offset(member)..][..stream.players]);
                self.input_frame(member, tick).is_none_or(|known| known == claimed)
            })
        })
    }

    /// Packs a member's input frames from a tick on.
    pub(crate) fn pack(&self, member: usize, from: u32, budget: usize) -> PackedInputs {
        let Stream { players, input_frames } = &self.streams[member];
        let from = from.max(self.first);
        let rows = input_frames.iter().skip((from - self.first) as usize).map(|input_frame| &input_frame[..*players]);
        let (packed, _) = PackedInputs::pack(from, rows, budget);
        packed
    }

    /// Forgets the first tick, which every stream must hold.
    pub(crate) fn drop_first(&mut self) {
        debug_assert!(self.streams.iter().all(|stream| !stream.input_frames.is_empty()));
        self.first += 1;
        for stream in &mut self.streams {
            stream.input_frames.pop_front();
        }
    }

    /// The number of inputs in a row: one for each player.
    pub(crate) fn width(&self) -> usize {
        self.offset(self.len())
    }

    /// Where a member's inputs begin in a row.
    fn offset(&self, member: usize) -> usize {
        self.streams[..member].iter().map(|stream| stream.players).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_rows_continue_only_the_stream_of_their_sender() {
        let stream = |players| Stream { players, input_frames: VecDeque::new() };
        let mut streams = Streams { first: 11, streams: vec![stream(1), stream(2)] };
        let rows: Vec<_> = (0..9).map(|throttle| Input { throttle, ..Input::default() }).collect();
        streams.receive_column(1, 10, &rows);
        assert_eq!([streams.end(0), streams.end(1)], [11, 13]);
        assert_eq!(streams.input_frame(1, 12), Some(input_frame_of(&rows[7..])));
    }
}
