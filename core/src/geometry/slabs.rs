//! An index of a short list of boxes by where they lie along x and z, which rules out 64 of them at a time.

use super::Bounds;
use alloc::vec::Vec;

/// How many slabs the indexed region is cut into along each axis, at most.
const SLABS: usize = 32;
/// How many boxes share a word.
pub(super) const RUN: usize = u64::BITS as usize;
/// Testing each box of a list this short is quicker than indexing it.
const SHORT: usize = 12;

/// The sides are the low and the high one along x, and then along z. Each counts its slabs inward.
#[derive(Clone, Debug, Default)]
pub(super) struct Slabs {
    /// The sides of the region, as [`Bounds::sides`] gives them.
    start: [u32; 4],
    /// A slab is 2 to this power cells wide.
    width_bits: u32,
    /// For each run of boxes, side and slab: a bit for each box whose side lies in that slab or further out.
    runs: Vec<[[u64; SLABS]; 4]>,
}

impl Slabs {
    /// With the memory for so many boxes.
    pub(super) fn with_capacity(boxes: usize) -> Self {
        Self { runs: Vec::with_capacity(if boxes > SHORT { boxes.div_ceil(RUN) } else { 0 }), ..Self::default() }
    }

    /// Forgets its boxes, and keeps the memory for at most so many.
    pub(super) fn shrink_to(&mut self, boxes: usize) {
        self.runs.clear();
        self.runs.shrink_to(boxes.div_ceil(RUN));
    }

    /// Indexes the boxes of some items. It is right for any boxes, and quick for those around `region`.
    pub(super) fn rebuild<T>(&mut self, region: &Bounds, items: &[T], bounds_of: impl Fn(&T) -> &Bounds) {
        self.runs.clear();
        if items.len() <= SHORT {
            return;
        }
        self.start = region.sides();
        let [low_x, _, low_z, _] = self.start;
        let [far_x, _, far_z, _] = region.far_sides();
        let widest = far_x.saturating_sub(low_x).max(far_z.saturating_sub(low_z));
        self.width_bits = u32::BITS - (widest / SLABS as u32).leading_zeros();
        self.runs.reserve_exact(items.len().div_ceil(RUN));
        for run in items.chunks(RUN) {
            let mut sides = [[0; SLABS]; 4];
            for (index, item) in run.iter().enumerate() {
                for (side, place) in bounds_of(item).sides().into_iter().enumerate() {
                    sides[side][self.slab(side, place)] |= 1 << index;
                }
            }
            for slabs in &mut sides {
                for slab in 1..SLABS {
                    slabs[slab] |= slabs[slab - 1];
                }
            }
            self.runs.push(sides);
        }
    }

    #[inline(always)]
    fn slab(&self, side: usize, place: u32) -> usize {
        ((place.saturating_sub(self.start[side]) >> self.width_bits) as usize).min(SLABS - 1)
    }

    /// A bit for each box of a run that overlaps `bounds`, and for a few that do not. The run has 1 to 64 boxes.
    #[inline(always)]
    pub(super) fn near(&self, bounds: &Bounds, run: usize, count: usize) -> u64 {
        let Some(sides) = self.runs.get(run) else { return u64::MAX >> (RUN - count) };
        let places = bounds.far_sides();
        let reaching = |side: usize| sides[side][self.slab(side, places[side])];
        reaching(0) & reaching(1) & reaching(2) & reaching(3)
    }

    /// Visits each of the indexed items that `meets` accepts, with its index. That accepts only boxes that overlap `bounds`.
    #[inline(always)]
    pub(super) fn for_each_near<T>(
        &self,
        bounds: &Bounds,
        items: &[T],
        meets: impl Fn(&T) -> bool,
        mut visit: impl FnMut(usize, &T),
    ) {
        let mut first = 0;
        while first < items.len() {
            // Testing all before visiting any keeps the tests free of branches.
            let mut met = 0;
            for index in set_bits(self.near(bounds, first / RUN, (items.len() - first).min(RUN))) {
                met |= u64::from(meets(&items[first + index])) << index;
            }
            for index in set_bits(met) {
                visit(first + index, &items[first + index]);
            }
            first += RUN;
        }
    }
}

/// The places of a word's bits that are set, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Fx, Vec3};
    use proptest::prelude::*;

    fn boxes(largest_mm: i64) -> impl Strategy<Value = Bounds> {
        let vector = |parts: [i64; 3]| Vec3::from(parts.map(|millimetres| Fx::ratio(millimetres, 1000)));
        (prop::array::uniform3(-9000..9000_i64), prop::array::uniform3(0..largest_mm))
            .prop_map(move |(centre, half_size)| Bounds::around(vector(centre), vector(half_size)))
    }

    proptest! {
        #[test]
        fn no_overlapping_box_is_ruled_out(
            region in boxes(20_000),
            list in prop::collection::vec(boxes(3000), 1..200),
            query in boxes(6000),
        ) {
            let mut slabs = Slabs::default();
            slabs.rebuild(&region, &list, |bounds| bounds);
            for (run, boxes) in list.chunks(RUN).enumerate() {
                let near: Vec<_> = set_bits(slabs.near(&query, run, boxes.len())).collect();
                prop_assert!(near.iter().all(|&index| index < boxes.len()));
                for (index, bounds) in boxes.iter().enumerate() {
                    prop_assert!(near.contains(&index) || !bounds.overlaps(&query));
                }
            }
        }
    }

    #[test]
    fn a_point_in_one_cell_of_a_grid_is_near_that_cell_alone() {
        let corner = |x: i32, z: i32| Vec3::new(x.into(), Fx::ZERO, z.into());
        let cells: Vec<_> =
            (0..49).map(|at| Bounds::between(corner(at % 7, at / 7), corner(at % 7 + 1, at / 7 + 1))).collect();
        let mut slabs = Slabs::default();
        slabs.rebuild(&Bounds::between(corner(0, 0), corner(7, 7)), &cells, |bounds| bounds);
        let point = Bounds::around(corner(2, 3) + Vec3::splat(Fx::HALF), Vec3::ZERO);
        assert_eq!(slabs.near(&point, 0, cells.len()), 1 << (3 * 7 + 2));
    }
}
