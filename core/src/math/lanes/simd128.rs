//! Four lanes, in WebAssembly that is built with `-C target-feature=+simd128`.

use super::{Backend, Kernel, LANES};
use bytemuck::cast;
use core::arch::wasm32::*;

pub(super) const NAME: &str = "simd128";

#[derive(Clone, Copy)]
pub(super) struct Simd128;

#[inline]
pub(super) fn detect() -> Option<Simd128> {
    Some(Simd128)
}

#[inline(never)]
pub(super) fn run<K: Kernel>(backend: Simd128, kernel: K) -> K::Output {
    kernel.run(backend)
}

/// The low lanes, and the high ones.
type Halves = [v128; 2];

/// Implements [`Backend`]'s methods, none of which needs `self`.
macro_rules! instructions {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result $body
    )*};
}

impl Backend for Simd128 {
    const WIDTH: usize = 4;
    type Int = v128;
    type Wide = Halves;

    #[inline(always)]
    fn store(self, lanes: v128, values: &mut [i32; LANES], part: usize) {
        values.as_chunks_mut::<4>().0[part % (LANES / 4)] = cast(lanes);
    }

    instructions! {
        fn load(values: &[i32; LANES], part: usize) -> v128 { cast(values.as_chunks::<4>().0[part % (LANES / 4)]) }
        fn splat(value: i32) -> v128 { i32x4_splat(value) }
        fn add(a: v128, b: v128) -> v128 { i32x4_add(a, b) }
        fn sub(a: v128, b: v128) -> v128 { i32x4_sub(a, b) }
        fn abs(a: v128) -> v128 { i32x4_abs(a) }
        fn min(a: v128, b: v128) -> v128 { i32x4_min(a, b) }
        fn max(a: v128, b: v128) -> v128 { i32x4_max(a, b) }
        fn shift_left(a: v128, places: u32) -> v128 { i32x4_shl(a, places) }
        fn shift_right(a: v128, places: u32) -> v128 { i32x4_shr(a, places) }
        fn greater(a: v128, b: v128) -> v128 { i32x4_gt(a, b) }
        fn equal(a: v128, b: v128) -> v128 { i32x4_eq(a, b) }
        fn and(a: v128, b: v128) -> v128 { v128_and(a, b) }
        fn or(a: v128, b: v128) -> v128 { v128_or(a, b) }
        fn xor(a: v128, b: v128) -> v128 { v128_xor(a, b) }
        fn select(mask: v128, yes: v128, no: v128) -> v128 { v128_bitselect(yes, no, mask) }
        fn any(mask: v128) -> bool { v128_any_true(mask) }
        fn swap_pairs(a: v128) -> v128 { i32x4_shuffle::<1, 0, 3, 2>(a, a) }

        fn multiply(a: v128, b: v128) -> Halves { [i64x2_extmul_low_i32x4(a, b), i64x2_extmul_high_i32x4(a, b)] }
        fn wide_add(a: Halves, b: Halves) -> Halves { [i64x2_add(a[0], b[0]), i64x2_add(a[1], b[1])] }
        fn wide_sub(a: Halves, b: Halves) -> Halves { [i64x2_sub(a[0], b[0]), i64x2_sub(a[1], b[1])] }
        fn narrow(a: Halves, places: u32) -> v128 {
            let half = i64x2_splat(1 << (places - 1));
            let low = i64x2_shr(i64x2_add(a[0], half), places);
            let high = i64x2_shr(i64x2_add(a[1], half), places);
            i32x4_shuffle::<0, 2, 4, 6>(low, high)
        }

        // The default would shift each lane by its own count at every step, which takes five steps here.
        fn headroom(a: v128) -> v128 {
            let mut raised = a;
            let mut places = i32x4_splat(0);
            for step in [16, 8, 4, 2, 1] {
                let fits = i32x4_gt(i32x4_splat(1 << (31 - step)), raised);
                raised = v128_bitselect(i32x4_shl(raised, step), raised, fits);
                places = v128_or(places, v128_and(fits, i32x4_splat(step as i32)));
            }
            places
        }
    }
}
