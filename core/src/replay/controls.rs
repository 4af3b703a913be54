//! Codes one car's input as its change since the last tick.
//!
//! Steering, throttle and brake are *axes*. A wheel or a trigger moves them by small steps, which get an adaptive Rice
//! code; a key throws them from stop to stop, which gets three bits. The other controls change seldom.

use super::bits::{BitReader, BitWriter};
use crate::vehicle::Input;

/// The bytes of an [`Input`] after its axes: handbrake, clutch, nitrous, gear, buttons and the game's own.
const REST: core::ops::Range<usize> = 4..14;
/// A quotient this large gives way to the plain value, so that a sudden step costs little more than its width.
const LONGEST_QUOTIENT: u32 = 8;

struct Axis {
    /// Where it lies in an [`Input`], and its size there, in bytes.
    offset: usize,
    width: usize,
    /// The values that a keyboard gives.
    stops: &'static [u32],
}

const AXES: [Axis; 3] = [
    Axis { offset: 0, width: 2, stops: &[0, 0x7fff, 0x8001] },
    Axis { offset: 2, width: 1, stops: &[0, 0xff] },
    Axis { offset: 3, width: 1, stops: &[0, 0xff] },
];

impl Axis {
    fn bits(&self) -> u32 {
        self.width as u32 * 8
    }

    fn get(&self, input: &Input) -> u32 {
        let bytes = &bytemuck::bytes_of(input)[self.offset..][..self.width];
        bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
    }

    fn set(&self, input: &mut Input, value: u32) {
        bytemuck::bytes_of_mut(input)[self.offset..][..self.width].copy_from_slice(&value.to_le_bytes()[..self.width]);
    }

    fn write(&self, old: u32, new: u32, recent: &mut Recent, out: &mut BitWriter) {
        if self.stops.contains(&old) {
            let stop = self.stops.iter().position(|&stop| stop == new);
            out.flag(stop.is_some());
            if let Some(stop) = stop {
                return out.put(stop as u32, 2);
            }
        }
        // The step wraps at the axis's width. It is never 0, so −1, 1, −2, 2, … become 0, 1, 2, 3, …
        let spare = 32 - self.bits();
        let step = (new.wrapping_sub(old) << spare) as i32 >> spare;
        let code = (step << 1 ^ step >> 31) as u32 - 1;
        let quotient = (code >> recent.shift()).min(LONGEST_QUOTIENT);
        out.put(u32::MAX, quotient);
        if quotient < LONGEST_QUOTIENT {
            out.flag(false);
            out.put(code, recent.shift());
        } else {
            out.put(code, self.bits());
        }
        recent.add(code);
    }

    fn read(&self, old: u32, recent: &mut Recent, bits: &mut BitReader) -> Option<u32> {
        if self.stops.contains(&old) && bits.flag()? {
            return self.stops.get(bits.take(2)? as usize).copied();
        }
        let mut quotient = 0;
        while quotient < LONGEST_QUOTIENT && bits.flag()? {
            quotient += 1;
        }
        let code = match quotient {
            LONGEST_QUOTIENT => bits.take(self.bits())?,
            _ => quotient << recent.shift() | bits.take(recent.shift())?,
        };
        if code >> self.bits() != 0 {
            return None;
        }
        recent.add(code);
        let zigzag = code + 1;
        Some(old.wrapping_add(zigzag >> 1 ^ (zigzag & 1).wrapping_neg()))
    }
}

/// Four times the running mean of an axis's codes.
#[derive(Clone, Copy, Debug, Default)]
struct Recent(u32);

impl Recent {
    /// How many low bits of a code are written plainly.
    fn shift(self) -> u32 {
        ((self.0 / 4) | 1).ilog2()
    }

    fn add(&mut self, code: u32) {
        self.0 = self.0 - self.0 / 4 + code;
    }
}

/// What writer and reader remember of one car slot, beside its last input.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Controls([Recent; 3]);

impl Controls {
    pub fn write(&mut self, old: &Input, new: &Input, out: &mut BitWriter) {
        if !out.flag(old != new) {
            return;
        }
        for (axis, recent) in AXES.iter().zip(&mut self.0) {
            if out.flag(axis.get(old) != axis.get(new)) {
                axis.write(axis.get(old), axis.get(new), recent, out);
            }
        }
        let (old, new) = (&bytemuck::bytes_of(old)[REST], &bytemuck::bytes_of(new)[REST]);
        if out.flag(old != new) {
            for (old, new) in old.iter().zip(new) {
                if out.flag(old != new) {
                    out.put(u32::from(*new), 8);
                }
            }
        }
    }

    /// Turns the last input into the next.
    pub fn read(&mut self, input: &mut Input, bits: &mut BitReader) -> Option<()> {
        if !bits.flag()? {
            return Some(());
        }
        for (axis, recent) in AXES.iter().zip(&mut self.0) {
            if bits.flag()? {
                axis.set(input, axis.read(axis.get(input), recent, bits)?);
            }
        }
        if bits.flag()? {
            for byte in &mut bytemuck::bytes_of_mut(input)[REST] {
                if bits.flag()? {
                    *byte = bits.take(8)? as u8;
                }
            }
        }
        Some(())
    }
}

// A larger `Input` needs a new format.
const _: () = assert!(size_of::<Input>() == REST.end);

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;
    use proptest::prelude::*;

    /// Bytes that often make a stop, a small step or the widest one.
    fn input() -> impl Strategy<Value = Input> {
        let byte = prop_oneof![Just(0), Just(1), Just(0x7f), Just(0x80), Just(0xff), any::<u8>()];
        proptest::array::uniform14(byte).prop_map(|bytes| bytemuck::pod_read_unaligned(&bytes))
    }

    proptest! {
        #[test]
        fn any_inputs_are_read_back_exactly(inputs in proptest::collection::vec(input(), 0..60)) {
            let (mut out, mut controls, mut last) = (BitWriter::default(), Controls::default(), Input::default());
            for input in &inputs {
                controls.write(&last, input, &mut out);
                last = *input;
            }
            let mut bits = BitReader { bytes: out.bytes, position: 0 };
            let (mut controls, mut last) = (Controls::default(), Input::default());
            let read: Vec<_> = inputs.iter().map_while(|_| controls.read(&mut last, &mut bits).map(|()| last)).collect();
            prop_assert_eq!(read, inputs);
            prop_assert!(bits.is_spent());
        }
    }
}
