//! What is allowed in a run, and the countdown.

use super::RaceEvent;
use crate::invalid::check_ranges;
use crate::math::Fx;
use crate::vehicle::Upgrades;
use crate::{Invalid, fx};
use alloc::format;
use alloc::vec::Vec;

/// The rules of a run. They apply with or without a [`Course`](super::Course).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// How long the cars are held before the clock starts, in s. From 0 to 3,600.
    pub countdown: Fx,
    /// How long the others get once the winner has finished, in s. From 0 to 86,400.
    pub finish_timeout: Fx,
    /// Whether cars collide with each other.
    pub contact: bool,
    /// Whether a driver may respawn.
    pub respawn: bool,
    /// Whether a driver may repair.
    pub repair: bool,
    /// Whether leaving the road with the whole car marks the lap invalid.
    pub track_limits: bool,
    /// The cars that a player may choose instead of the start's, as indices into the catalogue.
    pub cars: Vec<u16>,
    /// The sets of upgrades that a player may choose instead of the start's.
    pub upgrades: Vec<Upgrades>,
    /// The presets that a player may choose instead of the start's, as indices into the content's presets.
    pub presets: Vec<u8>,
    /// How many [`Seat`](crate::world::Seat)s the world has, up to 64. With none, each player simply drives a car, and
    /// the simulation never knows who that is. It needs physics 2.
    pub seats: u16,
    /// Whether the peers of a match may draw a seed together, in place of the start's. It needs physics 2.
    pub drawn_seed: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            countdown: Fx::ZERO,
            finish_timeout: fx!(120),
            contact: true,
            respawn: true,
            repair: true,
            track_limits: true,
            cars: Vec::new(),
            upgrades: Vec::new(),
            presets: Vec::new(),
            seats: 0,
            drawn_seed: false,
        }
    }
}

impl Rules {
    /// Checks the ranges, and that the choices lie within a catalogue of so many `cars` and `presets`.
    pub fn validate(&self, cars: usize, presets: usize) -> Result<(), Invalid> {
        check_ranges!(self; countdown: 0, 3600, "s"; finish_timeout: 0, 86400, "s";);
        let listed = |index: usize, count: usize| {
            if index < count { Ok(()) } else { Err(Invalid::new("", format!("is {index}, but there are {count}"))) }
        };
        Invalid::range("seats", self.seats.into(), 0, crate::world::MAX_SEATS, "")?;
        Invalid::count("cars", self.cars.len(), 4096)?;
        Invalid::count("upgrades", self.upgrades.len(), 256)?;
        Invalid::count("presets", self.presets.len(), 256)?;
        Invalid::each("cars", &self.cars, |&car| listed(car.into(), cars))?;
        Invalid::each("presets", &self.presets, |&preset| listed(preset.into(), presets))
    }

    /// The tick at which the clock starts. A step that begins before it holds the cars still.
    pub fn start_tick(&self, tick_rate: u16) -> u32 {
        (self.countdown * i32::from(tick_rate)).round().unsigned_abs()
    }

    /// The race clock at a tick, in s: negative during the countdown.
    pub fn clock(&self, tick: u32, tick_rate: u16) -> Fx {
        Fx::ratio(i64::from(tick) - i64::from(self.start_tick(tick_rate)), tick_rate.into())
    }

    /// What the starter calls at a tick: each whole second of the countdown, then the start.
    pub(crate) fn starters_call(&self, tick: u32, tick_rate: u16) -> Option<RaceEvent> {
        if self.countdown.is_zero() {
            return None;
        }
        match self.start_tick(tick_rate).checked_sub(tick)? {
            0 => Some(RaceEvent::Started),
            left if left % u32::from(tick_rate) == 0 => {
                Some(RaceEvent::Countdown { seconds: left / u32::from(tick_rate) })
            }
            _ => None,
        }
    }
}
