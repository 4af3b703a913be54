//! The definition of where a race goes.

use crate::invalid::check_ranges;
use crate::math::{Fx, Pose, Vec3};
use crate::{Invalid, fx};
use alloc::format;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// The checkpoints that a race passes in order, and optionally the road between them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "circuit", alias = "track")]
pub struct Course {
    /// From 2 to 4,096. The first is the start line. It is also the finish of a closed course; otherwise the last is.
    pub checkpoints: Vec<Checkpoint>,
    /// Whether it is a circuit, rather than a stage from one point to another.
    pub closed: bool,
    /// How many laps finish the race: from 1 to 10,000, and 1 on a stage.
    pub laps: u16,
    /// The road's edges in driving order, at most 200,000. Without them there are no track limits.
    pub road: Vec<RoadSection>,
}

/// An upright gate, which counts when a car's centre of mass crosses it forward.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "gate")]
pub struct Checkpoint {
    /// On the ground in the middle of the gate, facing the way of the race. Cars respawn here.
    pub pose: Pose,
    /// From side to side, in m. From 0.5 to 2,000.
    pub width: Fx,
    /// How far the gate reaches above and below its pose, in m. From 0.5 to 2,000.
    pub height: Fx,
    /// Whether a sector ends here, as one always does at the finish. A lap has at most 8.
    pub ends_sector: bool,
    /// The index of the section of [`Course::road`] at or just before it; 0 without a road.
    pub section: u32,
}

/// A cut across the road.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoadSection {
    /// The left edge, as a driver sees it.
    pub left: Vec3,
    /// The right edge.
    pub right: Vec3,
}

impl Default for Course {
    fn default() -> Self {
        Self { checkpoints: Vec::new(), closed: true, laps: 1, road: Vec::new() }
    }
}

impl Default for Checkpoint {
    fn default() -> Self {
        Self { pose: Pose::IDENTITY, width: fx!(20), height: fx!(10), ends_sector: false, section: 0 }
    }
}

impl Course {
    /// The most checkpoints in a course.
    pub const MAX_CHECKPOINTS: usize = 4096;
    /// The most sections in its road.
    pub const MAX_SECTIONS: usize = 200_000;
    /// The most sectors in a lap.
    pub const MAX_SECTORS: usize = 8;
    /// The most laps in a race.
    pub const MAX_LAPS: u16 = 10_000;
    /// The furthest that a section may lie from the one before, in m. It keeps the road's length in range.
    const LONGEST_STEP: Fx = fx!(1000);

    /// A course of one lap through gates placed by hand, without a road.
    pub fn through(checkpoints: Vec<Checkpoint>, closed: bool) -> Self {
        Self { checkpoints, closed, ..Self::default() }
    }

    /// Checks every range and limit.
    pub fn validate(&self) -> Result<(), Invalid> {
        Invalid::range("laps", self.laps, 1, Self::MAX_LAPS, "")?;
        Invalid::unless(self.closed || self.laps == 1, "laps", "must be 1 on a course whose ends do not meet")?;
        Invalid::unless(self.checkpoints.len() >= 2, "checkpoints", "needs the start line and at least one more")?;
        Invalid::count("checkpoints", self.checkpoints.len(), Self::MAX_CHECKPOINTS)?;
        Invalid::each("checkpoints", &self.checkpoints, |checkpoint| checkpoint.validate(self.road.len()))?;
        let sectors = 1 + (0..self.checkpoints.len()).filter(|&index| self.splits_at(index)).count();
        if sectors > Self::MAX_SECTORS {
            let problem = format!("make {sectors} sectors; the limit is {}", Self::MAX_SECTORS);
            return Err(Invalid::new("checkpoints", problem));
        }
        Invalid::unless(self.road.len() != 1, "road", "has one section; give none, or at least two")?;
        Invalid::count("road", self.road.len(), Self::MAX_SECTIONS)?;
        Invalid::each("road", &self.road, RoadSection::validate)?;
        let mut before = self.road.last().filter(|_| self.closed).copied();
        Invalid::each("road", &self.road, |section| {
            let step = before.replace(*section).map_or(Vec3::ZERO, |before| section.centre() - before.centre());
            Invalid::unless(step.shorter_than(Self::LONGEST_STEP), "", "is 1000 m or more from the section before it")
        })
    }

    /// The index of the finish line.
    pub fn finish(&self) -> usize {
        if self.closed { 0 } else { self.checkpoints.len().saturating_sub(1) }
    }

    /// Whether a sector other than the last ends at a checkpoint.
    pub(super) fn splits_at(&self, index: usize) -> bool {
        self.checkpoints[index].ends_sector && index != 0 && index != self.finish()
    }
}

impl Checkpoint {
    /// A gate of the default height.
    pub fn new(pose: Pose, width: Fx) -> Self {
        Self { pose, width, ..Self::default() }
    }

    fn validate(&self, sections: usize) -> Result<(), Invalid> {
        self.pose.validate()?;
        check_ranges!(self; width: 0.5, 2000, "m"; height: 0.5, 2000, "m";);
        let level = self.pose.rotation.basis().z.y.abs() < fx!(0.99);
        Invalid::unless(level, "pose", "faces straight up or down; it must face along the ground")?;
        Invalid::range("section", self.section as usize, 0, sections.saturating_sub(1), "")
    }
}

impl RoadSection {
    /// The point halfway between the edges.
    pub fn centre(&self) -> Vec3 {
        self.left.lerp(self.right, Fx::HALF)
    }

    fn validate(&self) -> Result<(), Invalid> {
        self.left.validate("left", Pose::RANGE, "m")?;
        self.right.validate("right", Pose::RANGE, "m")?;
        let across = self.left - self.right;
        Invalid::unless(
            across.x.hypot(across.z) >= fx!(0.1),
            "",
            "has its edges less than 0.1 m apart, seen from above",
        )
    }
}
