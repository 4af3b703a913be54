//! Seeded random numbers.

use super::Fx;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The SplitMix64 generator. Its whole state is one word, so it is saved and rolled back like any other state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Random(u64);

impl Random {
    /// The sequence that a seed names. Any seed is as good as another.
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Another sequence, which depends on this one's state and on `key`. This one stays as it is, so the order in
    /// which branches are taken and used changes none of them.
    #[must_use]
    pub const fn branch(mut self, key: u64) -> Self {
        let mut mixed = Self(self.next_u64() ^ key);
        Self(mixed.next_u64())
    }

    /// The next 64 random bits.
    pub const fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let stirred = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let stirred = (stirred ^ (stirred >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        stirred ^ (stirred >> 31)
    }

    /// A whole number from 0 up to, but not including, `bound`; 0 if that is 0.
    pub const fn below(&mut self, bound: u32) -> u32 {
        ((self.next_u64() as u128 * bound as u128) >> 64) as u32
    }

    /// A number from 0 up to, but not including, 1.
    pub const fn unit(&mut self) -> Fx {
        Fx::from_bits((self.next_u64() >> 32) as i64)
    }

    /// A number from `low` to `high`.
    pub fn between(&mut self, low: Fx, high: Fx) -> Fx {
        low.lerp(high, self.unit())
    }
}
