//! Commands that wait for their tick.

use crate::world::Command;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// The commands that a scenario gives as it runs, each with the tick that its step starts at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(u32, Command)>", into = "Vec<(u32, Command)>")]
pub struct Schedule {
    /// Rising, and as many as there are commands.
    ticks: Vec<u32>,
    commands: Vec<Command>,
}

impl Schedule {
    /// The commands for the step that starts at `tick`.
    pub fn at(&self, tick: u32) -> &[Command] {
        &self.commands[self.ticks.partition_point(|&at| at < tick)..self.ticks.partition_point(|&at| at <= tick)]
    }

    /// Every command with its tick, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, &Command)> {
        self.ticks.iter().copied().zip(&self.commands)
    }
}

/// Commands of the same tick keep their order.
impl From<Vec<(u32, Command)>> for Schedule {
    fn from(mut timed: Vec<(u32, Command)>) -> Self {
        timed.sort_by_key(|(tick, _)| *tick);
        let (ticks, commands) = timed.into_iter().unzip();
        Self { ticks, commands }
    }
}

impl From<Schedule> for Vec<(u32, Command)> {
    fn from(schedule: Schedule) -> Self {
        schedule.ticks.into_iter().zip(schedule.commands).collect()
    }
}

impl FromIterator<(u32, Command)> for Schedule {
    fn from_iter<I: IntoIterator<Item = (u32, Command)>>(timed: I) -> Self {
        Vec::from_iter(timed).into()
    }
}
