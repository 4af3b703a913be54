//! The state of a race: each car's progress, and the laps completed.

use super::Course;
use crate::math::{Fx, Packed};
use bytemuck::{Pod, Zeroable};
use core::cmp::{Ordering, Reverse};
use serde::{Deserialize, Serialize};

/// The times from the beginning of a lap to the end of each sector but the last, in steps of 61 µs; 0 where unused.
pub(super) type Splits = [Packed<14>; Course::MAX_SECTORS - 1];

/// Where a car stands in the race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It has completed every lap.
    Finished = 2,
    /// It is on its way.
    Racing = 1,
    /// It gave up, or ran out of time after the winner.
    Retired = 3,
}

/// One car's progress. All zeros for a slot that takes no part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Racer {
    /// The race clock when this lap began, or at the finish.
    pub(super) lap_began: Fx,
    /// 0 until there is a valid lap.
    pub(super) best_lap: Fx,
    pub(super) splits: Splits,
    /// Checkpoints passed since the start, the start line included.
    pub(super) passed: u32,
    /// The stretch of road that it is on.
    pub(super) stretch: u32,
    /// To the next checkpoint, in m.
    pub(super) to_go: Packed<10>,
    /// Driven against the course and not yet made good, in m.
    pub(super) backtracked: Packed<16>,
    pub(super) laps: u16,
    pub(super) next_checkpoint: u16,
    pub(super) sector: u16,
    /// 0, or a [`Status`].
    pub(super) status: u16,
    pub(super) flags: RacerFlags,
}

/// What the marshal has noted about a car.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[serde(transparent)]
#[repr(transparent)]
pub(super) struct RacerFlags(u32);

bitflags::bitflags! {
    impl RacerFlags: u32 {
        const LAP_INVALID = 1;
        const OFF_ROAD = 2;
        const WRONG_WAY = 4;
        const MISSED = 8;
        /// Set only within a step, from crossing the finish until the place is known.
        const UNPLACED = 16;
    }
}

impl Racer {
    /// Sets or clears a flag, and says whether that changed it.
    pub(super) fn flag(&mut self, flag: RacerFlags, on: bool) -> bool {
        let before = self.flags;
        self.flags.set(flag, on);
        self.flags != before
    }

    pub(crate) fn takes_part(&self) -> bool {
        self.status != 0
    }

    pub(crate) fn is_racing(&self) -> bool {
        self.status == Status::Racing as u16
    }

    /// Whether it is racing, has finished or has retired.
    pub fn status(&self) -> Status {
        [Status::Racing, Status::Finished].into_iter().find(|&s| s as u16 == self.status).unwrap_or(Status::Retired)
    }

    /// How many laps it has completed.
    pub fn laps(&self) -> u16 {
        self.laps
    }

    /// The index of the checkpoint that it must pass next.
    pub fn next_checkpoint(&self) -> usize {
        self.next_checkpoint.into()
    }

    /// How far that checkpoint is, in m: along the road, or straight where the course has none.
    pub fn distance_to_checkpoint(&self) -> Fx {
        self.to_go.get()
    }

    /// The sector that it is in, counted from 0.
    pub fn sector(&self) -> usize {
        self.sector.into()
    }

    /// The race clock when its present lap began, in s.
    pub fn lap_began(&self) -> Fx {
        self.lap_began
    }

    /// Its fastest valid lap, in s.
    pub fn best_lap(&self) -> Option<Fx> {
        self.best_lap.is_positive().then_some(self.best_lap)
    }

    /// The race clock when it finished, in s.
    pub fn finish_time(&self) -> Option<Fx> {
        (self.status == Status::Finished as u16).then_some(self.lap_began)
    }

    /// Whether its present lap is still valid.
    pub fn is_lap_valid(&self) -> bool {
        !self.flags.contains(RacerFlags::LAP_INVALID)
    }

    /// Whether the whole car is beyond an edge of the road.
    pub fn is_off_road(&self) -> bool {
        self.flags.contains(RacerFlags::OFF_ROAD)
    }

    /// Whether it is driving against the course.
    pub fn is_going_the_wrong_way(&self) -> bool {
        self.flags.contains(RacerFlags::WRONG_WAY)
    }

    /// Whether it has driven on past its next checkpoint without passing through it.
    pub fn has_missed_a_checkpoint(&self) -> bool {
        self.flags.contains(RacerFlags::MISSED)
    }

    /// `Less` if it is ahead of `other`: finishers by time, then those racing and those retired by how far they got.
    pub(crate) fn rank(&self, other: &Self) -> Ordering {
        let key = |racer: &Self| {
            let left = racer.finish_time().unwrap_or(racer.to_go.get());
            (racer.finish_time().is_none(), !racer.is_racing(), Reverse(racer.passed), left)
        };
        key(self).cmp(&key(other))
    }
}

/// A completed lap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Lap {
    pub(super) time: Fx,
    pub(super) splits: Splits,
    pub(super) car: u16,
    pub(super) invalid: u16,
}

impl Lap {
    /// The most laps that a world keeps, of all cars together. Later ones count and are reported, but are not kept.
    pub const CAPACITY: usize = 16_384;

    /// The slot of the car that drove it.
    pub fn car(&self) -> usize {
        self.car.into()
    }

    /// How long it took, in s.
    pub fn time(&self) -> Fx {
        self.time
    }

    /// Whether the car kept to the road.
    pub fn is_valid(&self) -> bool {
        self.invalid == 0
    }

    /// How long each sector took, in s. They add up to [`Lap::time`] exactly.
    pub fn sectors(&self) -> impl Iterator<Item = Fx> + '_ {
        let ends = self.splits.iter().map(|split| split.get()).filter(|end| end.is_positive()).chain([self.time]);
        ends.scan(Fx::ZERO, |began, end| Some(end - core::mem::replace(began, end)))
    }
}
