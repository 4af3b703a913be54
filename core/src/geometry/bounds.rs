//! Axis-aligned boxes on a coarse grid, for ruling things out cheaply.

use crate::math::{Fx, Vec3};

/// The grid's step is 2⁻¹⁰ m, so that the whole world fits in 32 bits.
const DROPPED_BITS: u32 = 22;

/// A box that surely holds something: its sides are rounded outward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    low: [i32; 3],
    high: [i32; 3],
}

impl Bounds {
    /// Holds nothing and overlaps nothing.
    pub(crate) const EMPTY: Self = Self { low: [i32::MAX; 3], high: [i32::MIN; 3] };

    #[inline]
    pub(crate) fn between(low: Vec3, high: Vec3) -> Self {
        let cell = |value: Fx| (value.to_bits() >> DROPPED_BITS) as i32;
        Self {
            low: [cell(low.x), cell(low.y), cell(low.z)],
            high: [cell(high.x) + 1, cell(high.y) + 1, cell(high.z) + 1],
        }
    }

    #[inline]
    pub(crate) fn around(centre: Vec3, half_size: Vec3) -> Self {
        Self::between(centre - half_size, centre + half_size)
    }

    /// Around a box all along its `travel`.
    #[inline]
    pub(crate) fn swept(centre: Vec3, half_size: Vec3, travel: Vec3) -> Self {
        Self::between(centre - half_size + travel.min(Vec3::ZERO), centre + half_size + travel.max(Vec3::ZERO))
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            low: core::array::from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: core::array::from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    /// Without end along one axis.
    #[inline]
    pub(crate) fn extended_along(mut self, axis: usize) -> Self {
        (self.low[axis], self.high[axis]) = (i32::MIN, i32::MAX);
        self
    }

    /// What lies in both. If they do not overlap, it still overlaps only what spans the gap between them.
    #[inline]
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self {
            low: core::array::from_fn(|axis| self.low[axis].max(other.low[axis])),
            high: core::array::from_fn(|axis| self.high[axis].min(other.high[axis])),
        }
    }

    #[inline(always)]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        // One branch instead of six: which side misses cannot be predicted.
        let meets = |axis: usize| (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]);
        meets(0) & meets(1) & meets(2)
    }

    #[inline]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        let holds = |axis: usize| (self.low[axis] <= other.low[axis]) & (other.high[axis] <= self.high[axis]);
        holds(0) & holds(1) & holds(2)
    }

    /// Its lowest and highest corner.
    pub(crate) fn corners(&self) -> [Vec3; 2] {
        [self.low, self.high].map(|corner| corner.map(|cell| Fx::from_bits(i64::from(cell) << DROPPED_BITS)).into())
    }

    /// Grown by `margin` all round, and then along `travel`.
    pub(crate) fn grown(&self, margin: Fx, travel: Vec3) -> Self {
        let [low, high] = self.corners();
        let margin = Vec3::splat(margin);
        Self::between(low - margin + travel.min(Vec3::ZERO), high + margin + travel.max(Vec3::ZERO))
    }

    /// Its middle, in steps of the grid.
    #[inline]
    pub(super) fn middle(&self) -> [i32; 3] {
        core::array::from_fn(|axis| self.low[axis] / 2 + self.high[axis] / 2)
    }
}
