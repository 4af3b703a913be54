//! When in a tick the ground under a wheel is sampled.

use crate::fx;
use crate::geometry::Trail;
use crate::math::Fx;

/// A substep takes its forces from where things are as it begins. So its samples lie around that moment: half a
/// substep before, half a substep after and, unless substeps are short, at the moment itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampling {
    per_substep: usize,
    count: usize,
    before_end: [Fx; Self::MOST],
}

impl Sampling {
    /// The most samples in a tick, which is at 30 ticks a second.
    pub(crate) const MOST: usize = Trail::MOST_POINTS;

    /// For a tick with so many substeps, at a rate in 1/s.
    pub(crate) fn new(substep_count: u32, rate: Fx) -> Self {
        /// Substeps at this rate or more, in 1/s, have no sample in the middle.
        const FINE_RATE: Fx = fx!(240);
        let per_substep = if rate < FINE_RATE { 2 } else { 1 };
        let count = substep_count as usize * per_substep + 1;
        debug_assert!(count <= Self::MOST);
        let before_end = core::array::from_fn(|index| {
            let substeps = Fx::ratio(index as i64, per_substep as i64) - Fx::HALF;
            Fx::ONE - substeps / substep_count as i32
        });
        Self { per_substep, count, before_end }
    }

    /// For each sample, the share of the tick by which it comes before the tick's end.
    #[inline]
    pub(crate) fn before_end(&self) -> &[Fx] {
        &self.before_end[..self.count]
    }

    /// The values before, at and after the start of the substep with an index.
    #[inline]
    pub(crate) fn around(&self, substep: usize, values: &[Fx; Self::MOST]) -> [Fx; 3] {
        let first = substep * self.per_substep;
        let (before, after) = (values[first], values[first + self.per_substep]);
        [before, if self.per_substep == 2 { values[first + 1] } else { (before + after).half() }, after]
    }
}
