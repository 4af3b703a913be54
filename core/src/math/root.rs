//! Square roots.

use super::product::{exact, upper};
use super::{Fx, Wide};

/// 1/√m with 15 fractional bits, at the middle of each 1/128 of m from 1 to 4.
const FIRST_GUESS: [u16; 384] = {
    let mut table = [0; 384];
    let mut index = 0;
    while index < table.len() {
        // m = (2·(index + 128) + 1) / 256, and 2¹⁵/√m = √(2³⁰/m).
        table[index] = ((1_u64 << 38) / (2 * (index as u64 + 128) + 1)).isqrt() as u16;
        index += 1;
    }
    table
};

/// The square root of a positive [`Wide`] in a form that keeps 34 significant bits at any size, to multiply by or
/// divide by. One table look-up and two Newton steps give both, with no division.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    /// The radicand scaled into [1, 4), with 62 fractional bits.
    mantissa: u64,
    /// 1/√mantissa, with 62 fractional bits.
    inverse: u64,
    /// The radicand's bits were moved up by twice this many places.
    shift: u32,
}

impl Root {
    /// The root, or `None` unless `square` is positive.
    #[inline(always)]
    pub(crate) fn of(square: Wide) -> Option<Self> {
        if square.0 <= 0 {
            return None;
        }
        let shift = square.0.leading_zeros() / 2;
        let mantissa = ((square.0 as u128) << (2 * shift) >> 64) as u64;
        let mut inverse = u64::from(FIRST_GUESS[((mantissa >> 55) as usize).wrapping_sub(128).min(383)]) << 47;
        for _ in 0..2 {
            // y ← y·(3 − m·y²)/2. Each high product drops two fractional bits: m·y² has 58.
            let shortfall = (3 << 58) - upper(upper(mantissa, inverse), inverse);
            inverse = upper(inverse, shortfall << 4) << 1;
        }
        Some(Self { mantissa, inverse, shift })
    }

    /// The root itself.
    #[inline(always)]
    pub(crate) fn value(self) -> Fx {
        // √m has 60 fractional bits here, and the root's own bits are √m · 2^(63 − shift).
        let scaled = u128::from(upper(self.mantissa, self.inverse)) << 4;
        Fx::narrowed((((scaled >> self.shift) + 1) >> 1) as i128)
    }

    /// `number` divided by the root.
    #[inline(always)]
    pub(crate) fn divide(self, number: Fx) -> Fx {
        let product = exact(number.to_bits(), self.inverse as i64);
        Fx::narrowed(((product >> (92 - self.shift)) + 1) >> 1)
    }
}

impl Wide {
    /// The square root, to 34 significant bits; 0 unless it is positive.
    #[inline(always)]
    pub(crate) fn sqrt(self) -> Fx {
        Root::of(self).map_or(Fx::ZERO, Root::value)
    }
}

impl Fx {
    /// The square root, to 34 significant bits; 0 for a negative number.
    #[inline]
    pub fn sqrt(self) -> Self {
        Wide::from(self).sqrt()
    }

    /// √(self² + other²), even where the squares would not fit.
    #[inline]
    pub fn hypot(self, other: Self) -> Self {
        (self.wide(self) + other.wide(other)).sqrt()
    }
}
