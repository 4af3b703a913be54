//! Eight lanes, on x86-64 processors that have AVX2.

use super::{Backend, Kernel, LANES, VectorPair};
use bytemuck::cast;
use core::arch::x86_64::*;
use fearless_simd::{Avx2, Level, Simd};

pub(super) const NAME: &str = "avx2";

#[inline]
pub(super) fn detect() -> Option<Avx2> {
    Level::new().as_avx2()
}

#[inline]
pub(super) fn run<K: Kernel>(backend: Avx2, kernel: K) -> K::Output {
    backend.vectorize(
        #[inline(always)]
        || kernel.run(backend),
    )
}

/// The even lanes, and the odd ones.
type Halves = [__m256i; 2];

trait Transpose {
    /// Swaps the rows and columns of eight by eight numbers.
    fn transpose(self, rows: [__m256i; 8]) -> [__m256i; 8];
}

impl Transpose for Avx2 {
    intrinsics! { Avx2;
        fn transpose(rows: [__m256i; 8]) -> [__m256i; 8] {
            let [a, b, c, d, e, f, g, h] = rows;
            let [ab0, ab1] = [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)];
            let [cd0, cd1] = [_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d)];
            let [ef0, ef1] = [_mm256_unpacklo_epi32(e, f), _mm256_unpackhi_epi32(e, f)];
            let [gh0, gh1] = [_mm256_unpacklo_epi32(g, h), _mm256_unpackhi_epi32(g, h)];
            let [top0, top1] = [_mm256_unpacklo_epi64(ab0, cd0), _mm256_unpackhi_epi64(ab0, cd0)];
            let [top2, top3] = [_mm256_unpacklo_epi64(ab1, cd1), _mm256_unpackhi_epi64(ab1, cd1)];
            let [bottom0, bottom1] = [_mm256_unpacklo_epi64(ef0, gh0), _mm256_unpackhi_epi64(ef0, gh0)];
            let [bottom2, bottom3] = [_mm256_unpacklo_epi64(ef1, gh1), _mm256_unpackhi_epi64(ef1, gh1)];
            [
                _mm256_permute2x128_si256::<0x20>(top0, bottom0),
                _mm256_permute2x128_si256::<0x20>(top1, bottom1),
                _mm256_permute2x128_si256::<0x20>(top2, bottom2),
                _mm256_permute2x128_si256::<0x20>(top3, bottom3),
                _mm256_permute2x128_si256::<0x31>(top0, bottom0),
                _mm256_permute2x128_si256::<0x31>(top1, bottom1),
                _mm256_permute2x128_si256::<0x31>(top2, bottom2),
                _mm256_permute2x128_si256::<0x31>(top3, bottom3),
            ]
        }
    }
}

impl Backend for Avx2 {
    const WIDTH: usize = 8;
    type Int = __m256i;
    type Wide = Halves;

    #[inline(always)]
    fn load(self, values: &[i32; LANES], _: usize) -> __m256i {
        cast(*values)
    }

    #[inline(always)]
    fn store(self, lanes: __m256i, values: &mut [i32; LANES], _: usize) {
        *values = cast(lanes);
    }

    #[inline(always)]
    fn gather<const F: u32>(self, table: &[VectorPair<F>], indices: &[u16; LANES], _: usize) -> [__m256i; 6] {
        let mut rows = [self.splat(0); LANES];
        for (row, &index) in rows.iter_mut().zip(indices) {
            *row = cast(table[usize::from(index)].0);
        }
        let [a, b, c, d, e, f, _, _] = self.transpose(rows);
        [a, b, c, d, e, f]
    }

    #[inline(always)]
    fn scatter<const F: u32>(self, parts: [__m256i; 6], table: &mut [VectorPair<F>], indices: &[u16; LANES], _: usize) {
        let [a, b, c, d, e, f] = parts;
        let rows = self.transpose([a, b, c, d, e, f, self.splat(0), self.splat(0)]);
        for (&row, &index) in rows.iter().zip(indices) {
            table[usize::from(index)].0 = cast(row);
        }
    }

    intrinsics! { Avx2;
        fn splat(value: i32) -> __m256i { _mm256_set1_epi32(value) }
        fn add(a: __m256i, b: __m256i) -> __m256i { _mm256_add_epi32(a, b) }
        fn sub(a: __m256i, b: __m256i) -> __m256i { _mm256_sub_epi32(a, b) }
        fn abs(a: __m256i) -> __m256i { _mm256_abs_epi32(a) }
        fn min(a: __m256i, b: __m256i) -> __m256i { _mm256_min_epi32(a, b) }
        fn max(a: __m256i, b: __m256i) -> __m256i { _mm256_max_epi32(a, b) }
        fn shift_left(a: __m256i, places: u32) -> __m256i { _mm256_sll_epi32(a, _mm_cvtsi32_si128(places as i32)) }
        fn shift_right(a: __m256i, places: u32) -> __m256i { _mm256_sra_epi32(a, _mm_cvtsi32_si128(places as i32)) }
        fn shift_left_each(a: __m256i, places: __m256i) -> __m256i { _mm256_sllv_epi32(a, places) }
        fn shift_right_each(a: __m256i, places: __m256i) -> __m256i { _mm256_srav_epi32(a, places) }
        fn greater(a: __m256i, b: __m256i) -> __m256i { _mm256_cmpgt_epi32(a, b) }
        fn equal(a: __m256i, b: __m256i) -> __m256i { _mm256_cmpeq_epi32(a, b) }
        fn and(a: __m256i, b: __m256i) -> __m256i { _mm256_and_si256(a, b) }
        fn or(a: __m256i, b: __m256i) -> __m256i { _mm256_or_si256(a, b) }
        fn xor(a: __m256i, b: __m256i) -> __m256i { _mm256_xor_si256(a, b) }
        fn select(mask: __m256i, yes: __m256i, no: __m256i) -> __m256i { _mm256_blendv_epi8(no, yes, mask) }
        fn any(mask: __m256i) -> bool { _mm256_movemask_epi8(mask) != 0 }
        fn headroom(a: __m256i) -> __m256i {
            // Two tables give each byte's leading zeros from its halves. The least over the bytes is the lane's.
            const NONE: i8 = 64;
            let of_upper = _mm_setr_epi8(NONE, 3, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0);
            let of_lower = _mm_setr_epi8(NONE, 7, 6, 6, 5, 5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4);
            let half = _mm256_set1_epi8(0xf);
            let upper = _mm256_and_si256(_mm256_srli_epi32::<4>(a), half);
            let upper = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(of_upper), upper);
            let lower = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(of_lower), _mm256_and_si256(a, half));
            // Each byte adds the bits above it, less one for the sign.
            let bytes = _mm256_add_epi8(_mm256_min_epu8(upper, lower), _mm256_set1_epi32(cast([23_i8, 15, 7, -1])));
            let pairs = _mm256_min_epu8(bytes, _mm256_srli_epi32::<16>(bytes));
            _mm256_min_epu8(pairs, _mm256_srli_epi32::<8>(pairs))
        }
        fn swap_pairs(a: __m256i) -> __m256i { _mm256_shuffle_epi32::<0b10_11_00_01>(a) }

        fn multiply(a: __m256i, b: __m256i) -> Halves {
            [_mm256_mul_epi32(a, b), _mm256_mul_epi32(_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b))]
        }
        fn wide_add(a: Halves, b: Halves) -> Halves { [_mm256_add_epi64(a[0], b[0]), _mm256_add_epi64(a[1], b[1])] }
        fn wide_sub(a: Halves, b: Halves) -> Halves { [_mm256_sub_epi64(a[0], b[0]), _mm256_sub_epi64(a[1], b[1])] }
        fn narrow(a: Halves, places: u32) -> __m256i {
            // There is no 64-bit shift that keeps the sign, so places beyond 32 are shifted once the lanes are narrow.
            let wide_places = if places < 32 { places as i32 } else { 32 };
            let half = _mm256_set1_epi64x(1 << (places - 1));
            let even = _mm256_srl_epi64(_mm256_add_epi64(a[0], half), _mm_cvtsi32_si128(wide_places));
            let odd = _mm256_sll_epi64(_mm256_add_epi64(a[1], half), _mm_cvtsi32_si128(32 - wide_places));
            let joined = _mm256_blend_epi32::<0b1010_1010>(even, odd);
            _mm256_sra_epi32(joined, _mm_cvtsi32_si128(places as i32 - wide_places))
        }
    }
}
