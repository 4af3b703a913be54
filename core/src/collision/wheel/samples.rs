//! The ground at each sample of a wheel's path, and the plane and bumps that are made of it.

use super::{Ground, STEEPEST, Sampling, WheelPath};
use crate::body::LEVEL;
use crate::fx;
use crate::geometry::set_bits;
use crate::math::{Fx, Vec3};

/// Bumps lower than this, in m, are rounding.
const LEAST_BUMP: Fx = fx!(0.000001);

/// Rough ground under one wheel.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// At each sample, how much higher the ground lifts the hub than its plane would.
    pub(crate) heights: [Fx; Sampling::MOST],
    /// How far the hub goes over the ground in the tick.
    pub(crate) travel: Vec3,
    /// At each sample that has ground.
    pub(crate) surfaces: [Option<u8>; Sampling::MOST],
}

/// The ground at one sample.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// How far above rest height it puts the hub.
    pub(super) rise: Fx,
    pub(super) normal: Vec3,
    pub(super) surface: u8,
    pub(super) body: u16,
}

/// The highest ground that has been found at each sample.
pub(super) struct Samples {
    each: [Sample; Sampling::MOST],
    /// A bit for each that has any.
    found: u32,
}

impl Samples {
    pub(super) const NONE: Self =
        Self { each: [Sample { rise: Fx::ZERO, normal: Vec3::ZERO, surface: 0, body: 0 }; Sampling::MOST], found: 0 };

    pub(super) fn is_empty(&self) -> bool {
        self.found == 0
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Option<&Sample> {
        (self.found >> index & 1 != 0).then(|| &self.each[index])
    }

    /// Whether a rise is higher than all that has been found at a sample.
    #[inline]
    pub(super) fn would_raise(&self, index: usize, rise: Fx) -> bool {
        self.get(index).is_none_or(|best| rise > best.rise)
    }

    #[inline]
    pub(super) fn set(&mut self, index: usize, sample: Sample) {
        self.each[index] = sample;
        self.found |= 1 << index;
    }

    /// Raises the samples that have their bit set in `covered` to a plane of the level.
    pub(super) fn lay(&mut self, path: &WheelPath<'_>, plane: &Ground, covered: u32) {
        let per_upright = plane.normal.dot(path.probe.up).recip();
        let at_end = (path.touching_height(plane.normal) - plane.height) * per_upright;
        // How much more the hub has risen a whole tick earlier.
        let earlier = plane.normal.dot(path.travel) * per_upright;
        for index in set_bits(covered.into()) {
            let rise = at_end + earlier * path.sampling.before_end()[index];
            if self.would_raise(index, rise) {
                self.set(index, Sample { rise, normal: plane.normal, surface: plane.surface, body: LEVEL });
            }
        }
    }

    /// Their mean plane, with its height as the tick begins. It belongs to the body that lifts the hub highest, and
    /// `travel_of` says how far a body goes in the tick. If the ground is rough, `profile` gets its bumps.
    #[inline]
    pub(super) fn fit_plane(
        &self,
        path: &WheelPath<'_>,
        travel_of: impl Fn(u16) -> Vec3,
        profile: &mut Option<Profile>,
    ) -> Option<Ground> {
        let mut highest = self.each.get(self.found.trailing_zeros() as usize)?;
        let mut normals = Vec3::ZERO;
        for index in set_bits(self.found.into()) {
            let sample = &self.each[index];
            normals += sample.normal;
            highest = if sample.rise >= highest.rise { sample } else { highest };
        }
        let normal = normals.normalized()?;
        let upright = normal.dot(path.probe.up).max(STEEPEST);
        let travel = path.travel - travel_of(highest.body);
        let climb = normal.dot(travel);

        // Each sample's rise, carried along the plane to the path's end.
        let earlier = climb * upright.recip();
        let shares = path.sampling.before_end();
        let mut heights = [Fx::ZERO; Sampling::MOST];
        let mut surfaces = [None; Sampling::MOST];
        let mut sum = Fx::ZERO;
        for (index, &share) in shares.iter().enumerate() {
            let sample = self.get(index);
            heights[index] = sample.map_or(-path.lowest_reach(), |sample| sample.rise) - earlier * share;
            surfaces[index] = sample.map(|sample| sample.surface);
            sum += sample.map_or(Fx::ZERO, |_| heights[index]);
        }
        let mean = sum / self.found.count_ones() as i32;
        let mut is_rough = false;
        for (height, surface) in heights[..shares.len()].iter_mut().zip(surfaces) {
            // Where there is no ground, it lies out of reach, and never above the plane.
            *height = if surface.is_some() { *height - mean } else { (*height - mean).min(Fx::ZERO) };
            is_rough |= !(-LEAST_BUMP..=LEAST_BUMP).contains(height);
        }
        if is_rough {
            *profile = Some(Profile { heights, travel, surfaces });
        }
        let height = path.touching_height(normal) - mean * upright - climb;
        Some(Ground { normal, height, surface: highest.surface, body: highest.body })
    }
}
