//! Rough ground: how far it lies above or below its plane in each substep.

use super::batch::bundle_of;
use super::bundle::Bundle;
use super::suspension::MOST_HUB_SPEED;
use crate::collision::{Profile, Sampling};
use crate::fx;
use crate::math::{CoarseBasis, Fx, Root};
use crate::solver::Substep;

/// The most height, in m, and the steepest slope that count.
const MOST_HEIGHT: Fx = fx!(4);
const MOST_SLOPE: Fx = fx!(2);
/// A wheel that moves less than this in a substep, in m, counts as moving this far. Its plane has all the slope then.
const LEAST_DISTANCE: Fx = fx!(0.001);

/// One wheel on rough ground.
#[derive(Clone, Debug)]
pub(super) struct Bumps {
    lane: usize,
    heights: [Fx; Sampling::MOST],
    /// The direction of its path to the left and forward, and one over the distance that it goes in a substep.
    direction: [Fx; 2],
    per_distance: Fx,
}

impl Bumps {
    /// `basis` is the car's.
    pub(super) fn new(lane: usize, profile: &Profile, basis: &CoarseBasis, substep: &Substep) -> Self {
        let travel = basis.to_local::<24>(profile.travel);
        let count = Fx::from_int(substep.count as i32);
        let least = LEAST_DISTANCE * substep.count as i32;
        let distance = Root::of((travel.x.wide(travel.x) + travel.z.wide(travel.z)).max(least.wide(least)));
        let [left, forward, per_distance] =
            [travel.x, travel.z, count].map(|each| distance.map_or(Fx::ZERO, |distance| distance.divide(each)));
        Self { lane, heights: profile.heights, direction: [left, forward], per_distance }
    }

    /// Writes the ground of the substep with an index: its mean height, and its slope from end to end. The mean is what
    /// keeps a short bump from acting as a long one, or as none, by where in the tick it is met.
    pub(super) fn write(&self, bundles: &mut [Bundle], index: usize, sampling: &Sampling, substep: &Substep) {
        let [before, middle, after] = sampling.around(index, &self.heights);
        let rise = after - before;
        let slope = (rise * self.per_distance).limit(MOST_SLOPE);
        let geometry = &mut bundle_of(bundles, self.lane).geometry;
        geometry.bump.set(self.lane, ((before + after).half() + middle).half().limit(MOST_HEIGHT));
        geometry.bump_speed.set(self.lane, (rise * substep.rate).limit(MOST_HUB_SPEED));
        geometry.bump_slope[0].set(self.lane, slope * self.direction[0]);
        geometry.bump_slope[1].set(self.lane, slope * self.direction[1]);
    }
}
