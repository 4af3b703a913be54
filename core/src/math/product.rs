//! Products of 64-bit integers.
//!
//! A 64-bit processor has an instruction for the whole product. WebAssembly and 32-bit processors would call a library
//! for it, so there it is put together from halves, and only as much of it as is wanted.

/// Whether one instruction gives all 128 bits of a product.
pub(super) const IS_NATIVE: bool = cfg!(all(target_pointer_width = "64", not(target_family = "wasm")));

const LOW_HALF: u64 = u32::MAX as u64;

/// The exact product.
#[inline(always)]
pub(super) const fn exact(a: i64, b: i64) -> i128 {
    if IS_NATIVE { a as i128 * b as i128 } else { exact_from_halves(a, b) }
}

/// The upper 64 bits of the exact product.
#[inline(always)]
pub(super) const fn upper(a: u64, b: u64) -> u64 {
    if IS_NATIVE { ((a as u128 * b as u128) >> 64) as u64 } else { upper_from_halves(a, b) }
}

#[inline(always)]
const fn exact_from_halves(a: i64, b: i64) -> i128 {
    let [a_low, b_low] = [a as u64 & LOW_HALF, b as u64 & LOW_HALF];
    let first = (a >> 32) * b_low as i64 + ((a_low * b_low) >> 32) as i64;
    let second = a_low as i64 * (b >> 32) + (first as u64 & LOW_HALF) as i64;
    let high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
    (high as i128) << 64 | a.wrapping_mul(b) as u64 as i128
}

#[inline(always)]
const fn upper_from_halves(a: u64, b: u64) -> u64 {
    let first = (a >> 32) * (b & LOW_HALF) + (((a & LOW_HALF) * (b & LOW_HALF)) >> 32);
    let second = (a & LOW_HALF) * (b >> 32) + (first & LOW_HALF);
    (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32)
}

/// The lower 96 bits of a product, or of a sum of a few: all that rounding it to 64 needs.
#[derive(Clone, Copy)]
pub(super) struct Short {
    /// Bits 32 to 95, before the carry from `low`.
    middle: i64,
    low: i64,
}

impl Short {
    #[inline(always)]
    pub(super) const fn new(a: i64, b: i64) -> Self {
        let b_low = b as u64 & LOW_HALF;
        let lowest = (a as u64 & LOW_HALF) * b_low;
        let middle = a.wrapping_mul(b >> 32).wrapping_add((a >> 32) * b_low as i64).wrapping_add((lowest >> 32) as i64);
        Self { middle, low: (lowest & LOW_HALF) as i64 }
    }

    #[inline(always)]
    pub(super) const fn plus(self, other: Self) -> Self {
        Self { middle: self.middle.wrapping_add(other.middle), low: self.low + other.low }
    }

    #[inline(always)]
    pub(super) const fn minus(self, other: Self) -> Self {
        Self { middle: self.middle.wrapping_sub(other.middle), low: self.low - other.low }
    }

    /// Divided by 2³², with a half rounded up. It wraps.
    #[inline(always)]
    pub(super) const fn round(self) -> i64 {
        self.middle.wrapping_add((self.low + (1 << 31)) >> 32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn integer() -> impl Strategy<Value = i64> {
        let edges = [i64::MIN, i64::MAX, -1, 0, 1 << 31, -1 << 31, u32::MAX.into(), 1 << 32, -1 << 32];
        prop_oneof![(any::<i64>(), 0..63).prop_map(|(bits, shift)| bits >> shift), prop::sample::select(edges.to_vec())]
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4096))]
        #[test]
        fn products_from_halves_equal_whole_ones([a, b, c, d] in [integer(), integer(), integer(), integer()]) {
            let [first, second] = [i128::from(a) * i128::from(b), i128::from(c) * i128::from(d)];
            let rounded = |sum: i128| (sum.wrapping_add(1 << 31) >> 32) as i64;
            prop_assert_eq!(exact_from_halves(a, b), first);
            prop_assert_eq!(u128::from(upper_from_halves(a as u64, b as u64)), (u128::from(a as u64) * u128::from(b as u64)) >> 64);
            prop_assert_eq!(Short::new(a, b).plus(Short::new(c, d)).round(), rounded(first.wrapping_add(second)));
            prop_assert_eq!(Short::new(a, b).minus(Short::new(c, d)).round(), rounded(first.wrapping_sub(second)));
        }
    }
}
