//! Bringing one row of a table into each lane, and putting it back.

use super::column::to_bits;
use super::{Backend, Cursor, LANES, Q, Q3};
use crate::math::{Fx, Vec3};

/// Two vectors with `F` fraction bits, padded to a size that a vector unit moves at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct VectorPair<const F: u32>(pub(super) [i32; 8]);

impl<const F: u32> VectorPair<F> {
    pub(crate) const ZERO: Self = Self([0; 8]);

    /// Every part must lie within the format's range.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn new([first, second]: [Vec3; 2]) -> Self {
        let [a, b, c, d, e, f] = [first.x, first.y, first.z, second.x, second.y, second.z];
        let bits = to_bits::<F>;
        Self([bits(a), bits(b), bits(c), bits(d), bits(e), bits(f), 0, 0])
    }

    /// With every part held within ±`limit`, which is a power of two.
    #[inline(always)]
    pub(crate) fn within([first, second]: [Vec3; 2], limit: Fx) -> Self {
        // Nearly always all are in range, and one comparison shows it.
        let raised = |part: Fx| part.to_bits().wrapping_add(limit.to_bits()) as u64;
        let any = |vector: Vec3| raised(vector.x) | raised(vector.y) | raised(vector.z);
        if any(first) | any(second) < 2 * limit.to_bits() as u64 {
            return Self::new([first, second]);
        }
        Self::new([first, second].map(|vector| vector.map(|part| part.limit(limit))))
    }

    /// How it differs from an earlier value.
    #[inline(always)]
    pub(crate) fn since(&self, earlier: &Self) -> [Vec3; 2] {
        let change = |at: usize| Fx::from_bits((i64::from(self.0[at]) - i64::from(earlier.0[at])) << (32 - F));
        [Vec3::new(change(0), change(1), change(2)), Vec3::new(change(3), change(4), change(5))]
    }
}

impl<B: Backend> Cursor<B> {
    /// In each lane, the row of `table` that its index names.
    #[inline(always)]
    pub(crate) fn gather<const F: u32>(self, table: &[VectorPair<F>], indices: &[u16; LANES]) -> [Q3<B, F>; 2] {
        let backend = self.backend;
        let [a, b, c, d, e, f] = backend.gather(table, indices, self.part);
        [
            Q3 { x: Q { backend, bits: a }, y: Q { backend, bits: b }, z: Q { backend, bits: c } },
            Q3 { x: Q { backend, bits: d }, y: Q { backend, bits: e }, z: Q { backend, bits: f } },
        ]
    }

    /// The reverse. Lanes that name the same row must hold the same values.
    #[inline(always)]
    pub(crate) fn scatter<const F: u32>(
        self,
        table: &mut [VectorPair<F>],
        indices: &[u16; LANES],
        [first, second]: [Q3<B, F>; 2],
    ) {
        let parts = [first.x.bits, first.y.bits, first.z.bits, second.x.bits, second.y.bits, second.z.bits];
        self.backend.scatter(parts, table, indices, self.part);
    }
}
