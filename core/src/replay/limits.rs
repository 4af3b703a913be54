//! How much work and memory a stranger's file may ask for.

use super::{Fault, Origin, Tick};
use crate::world::{Content, Definitions, World};
use alloc::sync::Arc;
use core::fmt;
use serde::Serialize;

/// Bounds on a file's sizes, which are checked before anything is simulated, and on its work, which is counted as it is
/// done. The defaults admit all that honest play brings.
///
/// A unit of work is about a nanosecond of one core. The count is the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The longest recording, in simulated seconds. Default: 24 hours.
    pub seconds: u32,
    /// The most cars and props that it may start with and spawn, together. Default: 100,000.
    pub bodies: u32,
    /// The most that its content, its starting state, or its metadata and rosters may each take, in bytes, both
    /// decompressed and decoded. Default: 512 MB.
    pub bytes: usize,
    /// The most work in one tick. It also bounds the bytes that the ticks allocate. Default: 400 million.
    pub tick_work: u64,
    /// The most work to bake its content, and again to carry out its start. Default: 15,000 million.
    pub load_work: u64,
    /// The most work in all its ticks together. Default: a million million.
    pub work: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            seconds: 24 * 3600,
            bodies: 100_000,
            bytes: 512_000_000,
            tick_work: 400_000_000,
            load_work: 15_000_000_000,
            work: 1_000_000_000_000,
        }
    }
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::seconds`].
    Seconds,
    /// [`Limits::bodies`].
    Bodies,
    /// [`Limits::bytes`].
    Bytes,
    /// [`Limits::tick_work`].
    TickWork,
    /// [`Limits::load_work`].
    LoadWork,
    /// [`Limits::work`].
    Work,
}

impl Limits {
    /// No bounds, for what this program recorded itself.
    pub const NONE: Self = Self {
        seconds: u32::MAX,
        bodies: u32::MAX,
        bytes: usize::MAX,
        tick_work: u64::MAX,
        load_work: u64::MAX,
        work: u64::MAX,
    };

    pub(super) fn admit_ticks(&self, ticks: u32, tick_rate: u16) -> Result<(), Fault> {
        if u64::from(ticks) <= u64::from(self.seconds) * u64::from(tick_rate) {
            return Ok(());
        }
        Err(Fault::beyond(Limit::Seconds, format_args!("it is longer than the limit of {} s", self.seconds)))
    }

    pub(super) fn admit_bodies(&self, bodies: u64) -> Result<(), Fault> {
        if bodies <= u64::from(self.bodies) {
            return Ok(());
        }
        Err(Fault::beyond(Limit::Bodies, format_args!("it has more than the limit of {} bodies", self.bodies)))
    }

    /// Checks, before any of it is baked, what content would cost.
    pub(super) fn admit_content(&self, content: &Content) -> Result<(), Fault> {
        /// A name of up to so many bytes is never refused.
        const USUAL_NAME: usize = 256;
        /// A report has the name of every car's model, which JSON may spell in six times the bytes.
        const COPIES: u64 = 8 * World::MAX_CARS as u64;
        let longest = content.cars.iter().map(|car| car.name.len().saturating_sub(USUAL_NAME)).max().unwrap_or(0);
        self.admit_bytes(longest as u64 * COPIES, "cars' names")?;
        if content.bake_work() <= self.load_work { Ok(()) } else { Err(self.too_slow_to_load("baking its content")) }
    }

    /// The world at an origin.
    pub(super) fn start(&self, origin: &Origin, definitions: Arc<Definitions>) -> Result<World, Fault> {
        let world = match origin {
            Origin::Start(start) => World::new_within(definitions, start, self.load_work),
            Origin::State(_) => Ok(origin.world(definitions)),
        };
        let world = world.map_err(|_| self.too_slow_to_load("its start"))?;
        world.map_err(|why| Fault::corrupt(format_args!("its start is invalid: {why}")))
    }

    fn too_slow_to_load(&self, what: &str) -> Fault {
        let limit = Work(self.load_work);
        Fault::beyond(Limit::LoadWork, format_args!("{what} takes more work than the limit of {limit}"))
    }

    /// Steps a world through a tick, after others that took `done` units of work, and gives the work of all of them.
    pub(super) fn step(&self, world: &mut World, tick: &Tick, done: u64) -> Result<u64, Fault> {
        let left = self.work.saturating_sub(done);
        match world.step_within(&tick.inputs, &tick.commands, self.tick_work.min(left)) {
            Ok(work) => Ok(done + work),
            Err(_) if self.tick_work <= left => Err(Fault::beyond(
                Limit::TickWork,
                format_args!("its tick {} takes more work than the limit of {}", tick.number, Work(self.tick_work)),
            )),
            Err(_) => Err(Fault::beyond(
                Limit::Work,
                format_args!("its first {} ticks take more work than the limit of {}", tick.number, Work(self.work)),
            )),
        }
    }

    /// `part` names what takes the bytes.
    pub(super) fn admit_bytes(&self, bytes: u64, part: &str) -> Result<usize, Fault> {
        usize::try_from(bytes).ok().filter(|&bytes| bytes <= self.bytes).ok_or_else(|| self.too_large(part))
    }

    pub(super) fn too_large(&self, part: &str) -> Fault {
        Fault::beyond(Limit::Bytes, format_args!("its {part} would take more than the limit of {} bytes", self.bytes))
    }
}

/// An amount of work, as a message gives it.
struct Work(u64);

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MILLION: u64 = 1_000_000;
        match self.0 {
            units if units > 0 && units.is_multiple_of(MILLION) => write!(f, "{} million units", units / MILLION),
            units => write!(f, "{units} units"),
        }
    }
}
