//! Lanes as ordinary integers. This back end runs everywhere, and defines what the others must give.

use super::{Backend, LANES};

/// Two lanes, since a wheel reads its twin. With `CHECKED`, leaving the range is a panic.
#[derive(Clone, Copy)]
pub(super) struct Plain<const CHECKED: bool>;

impl<const CHECKED: bool> Plain<CHECKED> {
    #[inline(always)]
    fn fit(values: [i64; 2]) -> [i32; 2] {
        let kept = [values[0] as i32, values[1] as i32];
        if CHECKED && (i64::from(kept[0]) != values[0] || i64::from(kept[1]) != values[1]) {
            overflow();
        }
        kept
    }

    #[inline(always)]
    fn fit_wide([(first, first_wrapped), (second, second_wrapped)]: [(i64, bool); 2]) -> [i64; 2] {
        if CHECKED && (first_wrapped || second_wrapped) {
            overflow();
        }
        [first, second]
    }
}

#[cold]
#[inline(never)]
fn overflow() -> ! {
    panic!("fixed-point overflow in a lane")
}

/// An expression for each of two lanes, in which the named arrays stand for their values in that lane.
macro_rules! each {
    ($($name:ident),+ => $value:expr) => {
        [{ $(let $name = $name[0];)+ $value }, { $(let $name = $name[1];)+ $value }]
    };
}

impl<const CHECKED: bool> Backend for Plain<CHECKED> {
    const WIDTH: usize = 2;
    type Int = [i32; 2];
    type Wide = [i64; 2];

    #[inline(always)]
    fn splat(self, value: i32) -> [i32; 2] {
        [value; 2]
    }

    #[inline(always)]
    fn load(self, values: &[i32; LANES], part: usize) -> [i32; 2] {
        values.as_chunks().0[part % (LANES / 2)]
    }

    #[inline(always)]
    fn store(self, lanes: [i32; 2], values: &mut [i32; LANES], part: usize) {
        values.as_chunks_mut().0[part % (LANES / 2)] = lanes;
    }

    #[inline(always)]
    fn add(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        Self::fit(each!(a, b => i64::from(a) + i64::from(b)))
    }

    #[inline(always)]
    fn sub(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        Self::fit(each!(a, b => i64::from(a) - i64::from(b)))
    }

    #[inline(always)]
    fn abs(self, a: [i32; 2]) -> [i32; 2] {
        Self::fit(each!(a => i64::from(a).abs()))
    }

    #[inline(always)]
    fn min(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        each!(a, b => if a < b { a } else { b })
    }

    #[inline(always)]
    fn max(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        each!(a, b => if a > b { a } else { b })
    }

    #[inline(always)]
    fn shift_left(self, a: [i32; 2], places: u32) -> [i32; 2] {
        Self::fit(each!(a => i64::from(a) << places))
    }

    #[inline(always)]
    fn shift_right(self, a: [i32; 2], places: u32) -> [i32; 2] {
        each!(a => a >> places)
    }

    #[inline(always)]
    fn greater(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        each!(a, b => -i32::from(a > b))
    }

    #[inline(always)]
    fn equal(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        each!(a, b => -i32::from(a == b))
    }

    #[inline(always)]
    fn and(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        each!(a, b => a & b)
    }

    #[inline(always)]
    fn or(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        each!(a, b => a | b)
    }

    #[inline(always)]
    fn xor(self, a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
        each!(a, b => a ^ b)
    }

    #[inline(always)]
    fn select(self, mask: [i32; 2], yes: [i32; 2], no: [i32; 2]) -> [i32; 2] {
        each!(mask, yes, no => if mask != 0 { yes } else { no })
    }

    #[inline(always)]
    fn any(self, mask: [i32; 2]) -> bool {
        mask[0] | mask[1] != 0
    }

    #[inline(always)]
    fn swap_pairs(self, [first, second]: [i32; 2]) -> [i32; 2] {
        [second, first]
    }

    #[inline(always)]
    fn multiply(self, a: [i32; 2], b: [i32; 2]) -> [i64; 2] {
        each!(a, b => i64::from(a).wrapping_mul(i64::from(b)))
    }

    #[inline(always)]
    fn wide_add(self, a: [i64; 2], b: [i64; 2]) -> [i64; 2] {
        Self::fit_wide(each!(a, b => a.overflowing_add(b)))
    }

    #[inline(always)]
    fn wide_sub(self, a: [i64; 2], b: [i64; 2]) -> [i64; 2] {
        Self::fit_wide(each!(a, b => a.overflowing_sub(b)))
    }

    #[inline(always)]
    fn narrow(self, a: [i64; 2], places: u32) -> [i32; 2] {
        let rounded = self.wide_add(a, [1 << (places - 1); 2]);
        Self::fit(each!(rounded => rounded >> places))
    }

    #[inline(always)]
    fn shift_left_each(self, a: [i32; 2], places: [i32; 2]) -> [i32; 2] {
        Self::fit(each!(a, places => i64::from(a) << places))
    }

    #[inline(always)]
    fn shift_right_each(self, a: [i32; 2], places: [i32; 2]) -> [i32; 2] {
        each!(a, places => a >> places)
    }

    #[inline(always)]
    fn headroom(self, a: [i32; 2]) -> [i32; 2] {
        each!(a => (a | 1).leading_zeros() as i32 - 1)
    }
}
