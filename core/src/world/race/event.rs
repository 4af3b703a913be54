//! What a race reports.

use crate::math::Fx;
use serde::Serialize;

/// Something that happened in a race. `car` is a slot, laps count from 1, and times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum RaceEvent {
    /// The clock starts in so many `seconds`.
    Countdown { seconds: u32 },
    /// The countdown is over.
    Started,
    /// A car passed its next `checkpoint`.
    Checkpoint { car: u16, checkpoint: u16 },
    /// A car drove on without passing `checkpoint`, and must go back or respawn.
    CheckpointMissed { car: u16, checkpoint: u16 },
    /// A car completed a `sector`, counted from 0, in `time`.
    Sector { car: u16, lap: u16, sector: u8, time: Fx },
    /// A car completed a `lap` in `time`.
    Lap { car: u16, lap: u16, time: Fx, valid: bool },
    /// A car's `lap` became invalid: it left the road or was teleported.
    LapInvalidated { car: u16, lap: u16 },
    /// A car began (`active`) or ceased to drive against the course.
    WrongWay { car: u16, active: bool },
    /// A car completed its last lap, `time` after the start, in a `place` counted from 1.
    Finished { car: u16, place: u16, time: Fx },
    /// A car is out of the race: by command, or because it `timed_out` after the winner.
    Retired { car: u16, timed_out: bool },
    /// Every car has finished or retired.
    RaceOver,
}

impl RaceEvent {
    /// The slot of the car that it concerns.
    pub fn car(&self) -> Option<u16> {
        match *self {
            Self::Countdown { .. } | Self::Started | Self::RaceOver => None,
            Self::Checkpoint { car, .. }
            | Self::CheckpointMissed { car, .. }
            | Self::Sector { car, .. }
            | Self::Lap { car, .. }
            | Self::LapInvalidated { car, .. }
            | Self::WrongWay { car, .. }
            | Self::Finished { car, .. }
            | Self::Retired { car, .. } => Some(car),
        }
    }
}
