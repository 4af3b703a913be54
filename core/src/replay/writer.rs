//! Writes a recording as play goes on.

use super::chunks::{self, Sealer};
use super::header::Preamble;
use super::results::Ending;
use super::ticks::{Encoder, Trail};
use super::{Header, Origin, Roster, Signature};
use crate::format::{Format, encode_postcard};
use crate::vehicle::Input;
use crate::world::{Checksum, Command, Definitions, Snapshot, World};
use alloc::vec::Vec;

/// Turns ticks into the bytes of a recording. It does no I/O: append [`take_bytes`](Self::take_bytes) to a file after
/// each tick, and a crash loses at most the last second.
#[derive(Clone, Debug)]
pub struct Writer {
    format: Format,
    sealer: Sealer,
    encoder: Encoder,
    trail: Trail,
    ticks_a_chunk: u8,
}

impl Writer {
    /// Begins a recording of a world that has these definitions and stands at `origin`.
    pub fn new(header: &Header, definitions: &Definitions, origin: &Origin) -> Self {
        let format = Format::of(definitions.edition());
        let mut sealer = Sealer::new();
        sealer.append(chunks::HEADER, &encode_postcard(&Preamble::new(header, definitions, origin.tick())));
        if !header.thin {
            sealer.append(chunks::CONTENT, &pack_content(format, definitions));
        }
        sealer.append(chunks::ORIGIN, &origin.pack(format));
        let ticks_a_chunk = u8::try_from(definitions.content().tick_rate).unwrap_or(u8::MAX);
        Self { format, sealer, encoder: Encoder::new(format), trail: Trail::default(), ticks_a_chunk }
    }

    /// Adds one step: what [`World::step`] was given, and [`World::checksum`] after it.
    pub fn tick(&mut self, inputs: &[Input], commands: &[Command], after: Checksum) {
        self.trail.extend(after);
        self.encoder.push(inputs, commands, self.trail);
        if self.encoder.count() == self.ticks_a_chunk {
            self.flush();
        }
    }

    /// Notes who takes part from the next tick on.
    pub fn roster(&mut self, roster: &Roster) {
        self.append(chunks::ROSTER, &encode_postcard(roster));
    }

    /// Keeps something of the game's own, such as a player's name. A later value replaces an earlier one. Nothing
    /// verifies it.
    pub fn metadata(&mut self, key: &str, value: &[u8]) {
        self.append(chunks::METADATA, &encode_postcard(&(key, value)));
    }

    /// Adds a peer's signature of the result, after the last tick and the last roster.
    pub fn signature(&mut self, signature: &Signature) {
        self.append(chunks::SIGNATURE, &encode_postcard(signature));
    }

    /// Seals the ticks so far without waiting for the second to fill, for a recording that cannot be finished.
    pub fn flush(&mut self) {
        if self.encoder.count() > 0 {
            self.sealer.append(chunks::TICKS, self.encoder.payload());
            self.encoder.clear();
        }
    }

    /// The bytes that were sealed since the last call. After most ticks there are none.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        core::mem::take(&mut self.sealer.bytes)
    }

    /// Closes the recording with the results of `world`, which stands at the last tick written, and returns the bytes
    /// not yet taken.
    pub fn finish(mut self, world: &World) -> Vec<u8> {
        self.append(chunks::END, &self.format.encode(&Ending::of(world, self.trail)));
        self.sealer.bytes
    }

    fn append(&mut self, kind: u8, payload: &[u8]) {
        self.flush();
        self.sealer.append(kind, payload);
    }
}

pub(super) fn pack_content(format: Format, definitions: &Definitions) -> Vec<u8> {
    chunks::deflate(&format.encode(definitions.content()))
}

/// One state as a recording of no ticks, which `rewheel diff` compares with another state or recording.
///
/// It has no results, so a verifier calls it incomplete.
pub fn save_state(definitions: &Definitions, state: &Snapshot) -> Vec<u8> {
    Writer::new(&Header::default(), definitions, &Origin::State(state.clone())).take_bytes()
}
