//! The chunks that hold the ticks: for each, a mark of the state that it reached, its commands and its inputs.

use super::bits::{BitReader, BitWriter};
use super::controls::Controls;
use super::payload::decode_in;
use super::{Fault, Limits};
use crate::format::Format;
use crate::vehicle::Input;
use crate::world::{Checksum, Command, World};
use alloc::vec::Vec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Bits kept of each tick's [`Trail`]. They name the first tick that differs 4,095 times in 4,096, and otherwise the
/// next. Sixteen would put a keyboard's recording above 8 kB a minute.
const MARK_BITS: u32 = 12;
/// Bits of the number of car slots, which is from 0 to 256.
const SLOT_BITS: u32 = 9;

/// A hash of every checksum so far. Once two runs differ their trails do too, even if their states meet again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Trail(pub u64);

impl Trail {
    pub fn extend(&mut self, checksum: Checksum) {
        self.0 = xxh3_64_with_seed(&checksum.0.to_le_bytes(), self.0);
    }

    pub fn mark(self) -> u16 {
        self.0 as u16 & ((1 << MARK_BITS) - 1)
    }
}

/// One recorded step.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tick {
    /// The tick that the step reaches.
    pub number: u32,
    /// The inputs, by car slot.
    pub inputs: Vec<Input>,
    /// The commands, in order.
    pub commands: Vec<Command>,
    pub(super) mark: u16,
}

impl Tick {
    /// The input that the car in `slot` gets.
    pub fn input(&self, slot: usize) -> Input {
        self.inputs.get(slot).copied().unwrap_or_default()
    }
}

/// Builds the payloads.
#[derive(Clone, Debug)]
pub(super) struct Encoder {
    format: Format,
    bits: BitWriter,
    last: Vec<Input>,
    controls: Vec<Controls>,
}

impl Encoder {
    pub fn new(format: Format) -> Self {
        Self { format, bits: BitWriter::default(), last: Vec::new(), controls: Vec::new() }
    }

    /// How many ticks the open payload holds. Its first byte says so.
    pub fn count(&self) -> u8 {
        self.bits.bytes.first().copied().unwrap_or(0)
    }

    pub fn payload(&self) -> &[u8] {
        &self.bits.bytes
    }

    /// Starts the next payload, which goes on from the last inputs of this one.
    pub fn clear(&mut self) {
        self.bits.clear();
    }

    pub fn push(&mut self, inputs: &[Input], commands: &[Command], trail: Trail) {
        let (inputs, out) = (&inputs[..inputs.len().min(World::MAX_CARS)], &mut self.bits);
        match out.bytes.first_mut() {
            Some(count) => *count += 1,
            None => out.put(1, 8),
        }
        out.put(trail.mark().into(), MARK_BITS);
        if !out.flag(inputs != self.last || !commands.is_empty()) {
            return;
        }
        if out.flag(inputs.len() != self.last.len() || !commands.is_empty()) {
            out.put(inputs.len() as u32, SLOT_BITS);
            self.last.resize(inputs.len(), Input::default());
            self.controls.resize(inputs.len(), Controls::default());
            if out.flag(!commands.is_empty()) {
                let bytes = self.format.encode(commands);
                out.put(bytes.len() as u32, 32);
                bytes.iter().for_each(|&byte| out.put(byte.into(), 8));
            }
        }
        for ((controls, last), input) in self.controls.iter_mut().zip(&mut self.last).zip(inputs) {
            controls.write(last, input, out);
            *last = *input;
        }
    }
}

/// Reads the payloads.
#[derive(Clone, Debug)]
pub(super) struct Decoder {
    format: Format,
    /// The tick read last.
    pub tick: Tick,
    bits: BitReader,
    left: u32,
    controls: Vec<Controls>,
}

impl Decoder {
    /// For a recording whose first step starts at `first_tick`.
    pub fn new(format: Format, first_tick: u32) -> Self {
        let tick = Tick { number: first_tick, ..Tick::default() };
        Self { format, tick, bits: BitReader::default(), left: 0, controls: Vec::new() }
    }

    pub fn has_more(&self) -> bool {
        self.left > 0
    }

    /// Takes the next payload, and leaves the last one's buffer in its place.
    pub fn load(&mut self, payload: &mut Vec<u8>) -> Result<(), Fault> {
        core::mem::swap(&mut self.bits.bytes, payload);
        self.bits.position = 0;
        self.left = self.bits.take(8).filter(|&count| count > 0).ok_or_else(|| self.malformed())?;
        Ok(())
    }

    pub fn advance(&mut self, limits: &Limits) -> Result<(), Fault> {
        self.left -= 1;
        let commands = self.read().filter(|_| self.left > 0 || self.bits.is_spent()).ok_or_else(|| self.malformed())?;
        self.tick.number = self.tick.number.checked_add(1).ok_or_else(|| self.malformed())?;
        self.tick.commands =
            if commands.is_empty() { Vec::new() } else { decode_in(self.format, &commands, limits, "commands")? };
        Ok(())
    }

    /// Reads a tick's mark and inputs, and returns its commands still encoded.
    fn read(&mut self) -> Option<Vec<u8>> {
        let (bits, mut commands) = (&mut self.bits, Vec::new());
        self.tick.mark = bits.take(MARK_BITS)? as u16;
        if !bits.flag()? {
            return Some(commands);
        }
        if bits.flag()? {
            let slots = Some(bits.take(SLOT_BITS)? as usize).filter(|&slots| slots <= World::MAX_CARS)?;
            self.tick.inputs.resize(slots, Input::default());
            self.controls.resize(slots, Controls::default());
            if bits.flag()? {
                for _ in 0..bits.take(32)? {
                    commands.push(bits.take(8)? as u8);
                }
            }
        }
        for (controls, input) in self.controls.iter_mut().zip(&mut self.tick.inputs) {
            controls.read(input, bits)?;
        }
        Some(commands)
    }

    fn malformed(&self) -> Fault {
        Fault::corrupt(format_args!("the inputs after tick {} are malformed", self.tick.number))
    }
}
