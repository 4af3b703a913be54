//! Random choices from one seed. A strategy shrinks its lists; each entry of a list is a seed for these dice.

use crate::math::{Fx, Pose, Quat, Random, Vec3};

pub(super) struct Dice(Random);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(Random::new(seed))
    }

    pub(super) fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound as u32) as usize
    }

    pub(super) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub(super) fn maybe<T>(&mut self, odds: usize, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(odds).then(|| make(self))
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub(super) fn between(&mut self, low: Fx, high: Fx) -> Fx {
        self.0.between(low, high)
    }

    pub(super) fn within(&mut self, reach: Fx) -> Fx {
        self.between(-reach, reach)
    }

    pub(super) fn vector(&mut self, low: Fx, high: Fx) -> Vec3 {
        [(); 3].map(|()| self.between(low, high)).into()
    }

    /// Any heading, and up to `tilt` radians of pitch and roll.
    pub(super) fn rotation(&mut self, tilt: Fx) -> Quat {
        Quat::from_angles(self.within(Fx::PI), self.within(tilt), self.within(tilt))
    }

    /// Somewhere within `reach` of `centre` as seen from above, and up to `height` above it.
    pub(super) fn pose(&mut self, centre: Vec3, reach: Fx, height: Fx, tilt: Fx) -> Pose {
        let offset = Vec3::new(self.within(reach), self.between(Fx::ZERO, height), self.within(reach));
        Pose::new(centre + offset, self.rotation(tilt))
    }
}
