//! Axis-aligned boxes on a coarse grid, for ruling things out cheaply.

use crate::math::{Fx, Vec3};

/// The grid's step is 2⁻¹⁰ m, so that 31 bits reach 1,000 km each way, far beyond the world.
const DROPPED_BITS: u32 = 22;
/// The grid's last cell, and the one at the origin.
const LAST: u32 = (1 << 31) - 1;
const ORIGIN: u32 = 1 << 30;
/// The bit above each half of a word.
const CARRIES: u64 = 1 << 63 | 1 << 31;

/// A box that surely holds something: its sides are rounded outward.
///
/// Each axis is one word, whose halves count the cells below the box and above it. Two boxes overlap unless the cells
/// below one and above the other are more than the grid has, so one sum tests both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds([u64; 3]);

#[inline(always)]
const fn word(below: u32, above: u32) -> u64 {
    (above as u64) << 32 | below as u64
}

#[inline(always)]
fn spanning(low: Fx, high: Fx) -> u64 {
    let cell = |value: Fx, offset: u32| ((value.to_bits() >> DROPPED_BITS) as u32).wrapping_add(offset) & LAST;
    word(cell(low, ORIGIN), LAST - cell(high, ORIGIN + 1))
}

/// The cells below and above.
#[inline(always)]
const fn halves(word: u64) -> [u32; 2] {
    [word as u32, (word >> 32) as u32]
}

impl Bounds {
    /// Holds nothing and overlaps nothing.
    pub(crate) const EMPTY: Self = Self([word(LAST, LAST); 3]);

    #[inline(always)]
    pub(crate) fn between(low: Vec3, high: Vec3) -> Self {
        Self([spanning(low.x, high.x), spanning(low.y, high.y), spanning(low.z, high.z)])
    }

    /// Between a low and a high end along two axes, and without end along the third.
    #[inline(always)]
    pub(super) fn column(sides: [(usize, [Fx; 2]); 2]) -> Self {
        let mut words = [0; 3];
        for (axis, [low, high]) in sides {
            words[axis] = spanning(low, high);
        }
        Self(words)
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

    #[inline(always)]
    fn zip(self, other: Self, choose: impl Fn(u32, u32) -> u32) -> Self {
        let axis = |axis: usize| {
            let (own, other) = (halves(self.0[axis]), halves(other.0[axis]));
            word(choose(own[0], other[0]), choose(own[1], other[1]))
        };
        Self([axis(0), axis(1), axis(2)])
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        self.zip(other, u32::min)
    }

    /// What lies in both. If they do not overlap, it still overlaps only what spans the gap between them.
    #[inline]
    pub(crate) fn intersection(self, other: Self) -> Self {
        self.zip(other, u32::max)
    }

    #[inline(always)]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let outside = |axis: usize| self.0[axis].wrapping_add(other.0[axis].rotate_left(32));
        (outside(0) | outside(1) | outside(2)) & CARRIES == 0
    }

    #[inline]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        let room = |axis: usize| (other.0[axis] | CARRIES).wrapping_sub(self.0[axis]);
        room(0) & room(1) & room(2) & CARRIES == CARRIES
    }

    /// How many cells lie beyond its low and its high side along x, and then along z.
    #[inline(always)]
    pub(super) fn sides(&self) -> [u32; 4] {
        let [x, z] = [halves(self.0[0]), halves(self.0[2])];
        [x[0], x[1], z[0], z[1]]
    }

    /// The most that each of [`Bounds::sides`] can be in a box that overlaps it.
    #[inline(always)]
    pub(super) fn far_sides(&self) -> [u32; 4] {
        let [low_x, high_x, low_z, high_z] = self.sides();
        [LAST - high_x, LAST - low_x, LAST - high_z, LAST - low_z]
    }

    /// Its lowest and highest cell along an axis, from the origin.
    #[inline(always)]
    fn cells(&self, axis: usize) -> [i32; 2] {
        let [below, above] = halves(self.0[axis]);
        [below as i32 - ORIGIN as i32, (LAST - above) as i32 - ORIGIN as i32]
    }

    /// Its lowest and highest corner.
    #[inline]
    pub(crate) fn corners(&self) -> [Vec3; 2] {
        let place = |axis: usize, side: usize| Fx::from_bits(i64::from(self.cells(axis)[side]) << DROPPED_BITS);
        let corner = |side: usize| Vec3::new(place(0, side), place(1, side), place(2, side));
        [corner(0), corner(1)]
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
        let middle = |[low, high]: [i32; 2]| low / 2 + high / 2;
        [middle(self.cells(0)), middle(self.cells(1)), middle(self.cells(2))]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// The ends of a box along each axis, in whole metres: near each other, or at the grid's rim.
    fn ends() -> impl Strategy<Value = [[i32; 2]; 3]> {
        let place = || prop_oneof![6 => -3..3, 1 => Just(-1_000_000), 1 => Just(1_000_000)];
        let axis = || [place(), place()].prop_map(|[a, b]: [i32; 2]| [a.min(b), a.max(b)]);
        [axis(), axis(), axis()]
    }

    proptest! {
        #[test]
        fn packed_boxes_compare_as_their_sides_do(a in ends(), b in ends()) {
            let corner = |ends: [[i32; 2]; 3], side: usize| Vec3::from(ends.map(|ends| Fx::from_int(ends[side])));
            let [first, second] = [a, b].map(|ends| Bounds::between(corner(ends, 0), corner(ends, 1)));
            let sides = || a.into_iter().zip(b);
            prop_assert_eq!(first.overlaps(&second), sides().all(|(a, b)| a[0] <= b[1] && b[0] <= a[1]));
            prop_assert_eq!(first.contains(&second), sides().all(|(a, b)| a[0] <= b[0] && b[1] <= a[1]));
            prop_assert_eq!(first.corners()[0], corner(a, 0));
            prop_assert!(first.union(second).contains(&second) && second.contains(&first.intersection(second)));
            prop_assert!(first.contains(&Bounds::EMPTY) && !first.overlaps(&Bounds::EMPTY));
            let column = Bounds::column([2, 0].map(|axis| (axis, a[axis].map(Fx::from_int))));
            prop_assert_eq!(column.overlaps(&second), sides().step_by(2).all(|(a, b)| a[0] <= b[1] && b[0] <= a[1]));
        }
    }
}
