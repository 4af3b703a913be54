//! Four lanes, on 64-bit Arm.

use super::{Backend, Kernel, LANES};
use bytemuck::cast;
use core::arch::aarch64::*;
use fearless_simd::{Level, Neon};

pub(super) const NAME: &str = "neon";

#[inline]
pub(super) fn detect() -> Option<Neon> {
    Level::new().as_neon()
}

#[inline(never)]
pub(super) fn run<K: Kernel>(backend: Neon, kernel: K) -> K::Output {
    kernel.run(backend)
}

/// The low lanes, and the high ones.
type Halves = [int64x2_t; 2];

impl Backend for Neon {
    const WIDTH: usize = 4;
    type Int = int32x4_t;
    type Wide = Halves;

    #[inline(always)]
    fn load(self, values: &[i32; LANES], part: usize) -> int32x4_t {
        cast(values.as_chunks::<4>().0[part % (LANES / 4)])
    }

    #[inline(always)]
    fn store(self, lanes: int32x4_t, values: &mut [i32; LANES], part: usize) {
        values.as_chunks_mut::<4>().0[part % (LANES / 4)] = cast(lanes);
    }

    intrinsics! { Neon;
        fn splat(value: i32) -> int32x4_t { vdupq_n_s32(value) }
        fn add(a: int32x4_t, b: int32x4_t) -> int32x4_t { vaddq_s32(a, b) }
        fn sub(a: int32x4_t, b: int32x4_t) -> int32x4_t { vsubq_s32(a, b) }
        fn abs(a: int32x4_t) -> int32x4_t { vabsq_s32(a) }
        fn min(a: int32x4_t, b: int32x4_t) -> int32x4_t { vminq_s32(a, b) }
        fn max(a: int32x4_t, b: int32x4_t) -> int32x4_t { vmaxq_s32(a, b) }
        fn shift_left(a: int32x4_t, places: u32) -> int32x4_t { vshlq_s32(a, vdupq_n_s32(places as i32)) }
        fn shift_right(a: int32x4_t, places: u32) -> int32x4_t { vshlq_s32(a, vdupq_n_s32(-(places as i32))) }
        fn shift_left_each(a: int32x4_t, places: int32x4_t) -> int32x4_t { vshlq_s32(a, places) }
        fn shift_right_each(a: int32x4_t, places: int32x4_t) -> int32x4_t { vshlq_s32(a, vnegq_s32(places)) }
        fn headroom(a: int32x4_t) -> int32x4_t { vclsq_s32(a) }
        fn greater(a: int32x4_t, b: int32x4_t) -> int32x4_t { vreinterpretq_s32_u32(vcgtq_s32(a, b)) }
        fn equal(a: int32x4_t, b: int32x4_t) -> int32x4_t { vreinterpretq_s32_u32(vceqq_s32(a, b)) }
        fn and(a: int32x4_t, b: int32x4_t) -> int32x4_t { vandq_s32(a, b) }
        fn or(a: int32x4_t, b: int32x4_t) -> int32x4_t { vorrq_s32(a, b) }
        fn xor(a: int32x4_t, b: int32x4_t) -> int32x4_t { veorq_s32(a, b) }
        fn select(mask: int32x4_t, yes: int32x4_t, no: int32x4_t) -> int32x4_t {
            vbslq_s32(vreinterpretq_u32_s32(mask), yes, no)
        }
        fn any(mask: int32x4_t) -> bool { vminvq_s32(mask) != 0 }
        fn swap_pairs(a: int32x4_t) -> int32x4_t { vrev64q_s32(a) }

        fn multiply(a: int32x4_t, b: int32x4_t) -> Halves {
            [vmull_s32(vget_low_s32(a), vget_low_s32(b)), vmull_high_s32(a, b)]
        }
        fn wide_add(a: Halves, b: Halves) -> Halves { [vaddq_s64(a[0], b[0]), vaddq_s64(a[1], b[1])] }
        fn wide_sub(a: Halves, b: Halves) -> Halves { [vsubq_s64(a[0], b[0]), vsubq_s64(a[1], b[1])] }
        fn narrow(a: Halves, places: u32) -> int32x4_t {
            let right = vdupq_n_s64(-i64::from(places));
            vmovn_high_s64(vmovn_s64(vrshlq_s64(a[0], right)), vrshlq_s64(a[1], right))
        }
    }
}
