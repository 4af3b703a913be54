//! Inputs of consecutive ticks, packed.

use rewheel_core::vehicle::Input;
use serde::{Deserialize, Serialize};

use crate::settings::{MAX_LOCAL_PLAYERS, MAX_PEERS};

/// An input as the 16-bit words in which changes are counted.
type Words = [[u8; 2]; size_of::<Input>() / 2];
const _: () = assert!(size_of::<Words>() / 2 <= 8, "a byte says which words changed");

/// A row of `width` inputs for each tick from `first` on. An input is a byte with a bit for each word that differs
/// from the row above, then those words.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PackedInputs {
    pub(crate) first: u32,
    width: u8,
    packed: Vec<u8>,
}

impl PackedInputs {
    /// More than a peer can be ahead of what is confirmed: twice the widest window and the longest delay.
    pub(crate) const MAX_TICKS: usize = 256;

    /// Packs rows of equal width, at most [`Self::MAX_TICKS`] of them.
    pub(crate) fn pack_all<R: AsRef<[Input]>>(first: u32, rows: impl Iterator<Item = R>) -> Self {
        let (packed, _) = Self::pack(first, rows, usize::MAX);
        packed
    }

    /// The same, but it stops after the row that passes `budget` bytes, and says how many rows it took.
    pub(crate) fn pack<R: AsRef<[Input]>>(first: u32, rows: impl Iterator<Item = R>, budget: usize) -> (Self, u32) {
        let mut above = [Words::default(); MAX_PEERS * MAX_LOCAL_PLAYERS];
        let mut packed = Vec::new();
        let mut width = 0;
        let mut count = 0;
        for row in rows.take(Self::MAX_TICKS) {
            for (input, above) in row.as_ref().iter().zip(&mut above) {
                let words: Words = bytemuck::cast(*input);
                let mask_at = packed.len();
                packed.push(0);
                for (index, word) in words.iter().enumerate().filter(|&(index, word)| *word != above[index]) {
                    packed[mask_at] |= 1 << index;
                    packed.extend(word);
                }
                *above = words;
            }
            debug_assert!(count == 0 || usize::from(width) == row.as_ref().len(), "rows have equal widths");
            width = row.as_ref().len() as u8;
            count += 1;
            if packed.len() > budget {
                break;
            }
        }
        (Self { first, width, packed }, count)
    }

    pub(crate) fn width(&self) -> usize {
        self.width.into()
    }

    /// The inputs, row after row. `None` unless they are whole rows of this width, and at most [`Self::MAX_TICKS`].
    pub(crate) fn unpack(&self, width: usize) -> Option<Vec<Input>> {
        let has_room = self.first.checked_add(Self::MAX_TICKS as u32).is_some();
        let has_width = self.packed.is_empty() || width == self.width();
        if !(has_room && has_width && (1..=MAX_PEERS * MAX_LOCAL_PLAYERS).contains(&width)) {
            return None;
        }
        let mut inputs: Vec<Input> = Vec::new();
        let mut rest = &self.packed[..];
        while let Some((&mask, after)) = rest.split_first() {
            if inputs.len() == width * Self::MAX_TICKS {
                return None;
            }
            let above = inputs.len().checked_sub(width).map(|index| bytemuck::cast(inputs[index]));
            let mut words: Words = above.unwrap_or_default();
            rest = after;
            for (_, word) in words.iter_mut().enumerate().filter(|(index, _)| mask >> index & 1 == 1) {
                (*word, rest) = rest.split_first_chunk().map(|(word, rest)| (*word, rest))?;
            }
            inputs.push(bytemuck::cast(words));
        }
        inputs.len().is_multiple_of(width).then_some(inputs)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn packed_rows_come_back_the_same(bytes in prop::collection::vec(any::<[[u8; 14]; 3]>(), 0..40)) {
            let rows: Vec<[Input; 3]> = bytes.into_iter().map(bytemuck::cast).collect();
            let (packed, count) = PackedInputs::pack(5, rows.iter(), usize::MAX);
            prop_assert_eq!(count as usize, rows.len());
            prop_assert_eq!(packed.unpack(3), Some(rows.concat()));
        }
    }

    #[test]
    fn an_unchanged_input_takes_one_byte() {
        let length = |ticks| PackedInputs::pack_all(0, std::iter::repeat_n([Input::STOPPING], ticks)).packed.len();
        assert_eq!(length(21) - length(1), 20);
    }

    #[test]
    fn rows_that_are_too_many_cut_short_or_too_far_are_refused() {
        let rows = |first, packed: &[u8]| PackedInputs { first, width: 2, packed: packed.to_vec() };
        assert!(rows(0, &[0; 2 * PackedInputs::MAX_TICKS]).unpack(2).is_some());
        assert!(rows(0, &[0; 2 * PackedInputs::MAX_TICKS + 2]).unpack(2).is_none());
        assert!(rows(0, &[0, 1, 9]).unpack(2).is_none());
        assert!(rows(0, &[0, 0, 0]).unpack(2).is_none());
        assert!(rows(0, &[0, 0]).unpack(1).is_none());
        assert!(rows(u32::MAX, &[0, 0]).unpack(2).is_none());
    }
}
