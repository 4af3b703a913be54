//! A driver that sets controls at given times.

mod entry;

pub use entry::{GearName, ScriptEntry};

use super::cruise;
use super::memory::Memory;
use crate::Invalid;
use crate::math::{Fx, Packed};
use crate::vehicle::{Buttons, Input};
use crate::world::{Car, World};
use alloc::vec::Vec;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Indices into a script's channels.
const THROTTLE: usize = 1;
const BRAKE: usize = 2;
const CRUISE: usize = 6;

/// Controls as a function of the tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    entries: Vec<ScriptEntry>,
    tick_rate: u16,
    /// One for each of [`ScriptEntry::levels`], in order of time.
    channels: [Vec<Ramp>; 7],
    /// One for each tick that has an entry, in order.
    cues: Vec<Cue>,
}

/// A control's move to a new value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Ramp {
    tick: u32,
    ticks: u32,
    from: Fx,
    to: Fx,
}

/// The controls that cannot ramp, from a tick on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Cue {
    tick: u32,
    gear: u8,
    cruising: bool,
    /// For that tick only.
    buttons: Buttons,
}

impl Ramp {
    /// The value `halves` half ticks after the world's start, which is not before the ramp's.
    fn at(&self, halves: i64) -> Fx {
        let done = halves - 2 * i64::from(self.tick);
        let whole = 2 * i64::from(self.ticks);
        if done >= whole { self.to } else { self.from.lerp(self.to, Fx::ratio(done, whole)) }
    }
}

impl Script {
    /// The most entries in a script.
    pub const MAX_ENTRIES: usize = 1_000_000;

    /// A script for a world of that tick rate. Entries may come in any order; of two at one time, the later wins.
    pub fn new(mut entries: Vec<ScriptEntry>, tick_rate: u16) -> Result<Self, Invalid> {
        Invalid::range("tick_rate", tick_rate, 1, 1000, "Hz")?;
        Invalid::count("script", entries.len(), Self::MAX_ENTRIES)?;
        Invalid::each("script", &entries, ScriptEntry::validate)?;
        entries.sort_by_key(|entry| entry.at);
        let ticks = |seconds: Fx| (seconds * i32::from(tick_rate)).round() as u32;

        let mut channels = <[Vec<Ramp>; 7]>::default();
        let mut cues = Vec::<Cue>::new();
        for entry in &entries {
            let tick = ticks(entry.at);
            let before = cues.last().copied().unwrap_or_default();
            for (channel, (_, value)) in entry.levels().into_iter().enumerate() {
                let Some(to) = value else { continue };
                let now = channels[channel].last().map_or(Fx::ZERO, |ramp| ramp.at(2 * i64::from(tick)));
                let from = if channel == CRUISE && !before.cruising { to } else { now };
                channels[channel].push(Ramp { tick, ticks: ticks(entry.ramp), from, to });
            }
            for pedal in [THROTTLE, BRAKE].into_iter().filter(|_| entry.cruise.is_some()) {
                channels[pedal].push(Ramp { tick, ..Ramp::default() });
            }
            let same_tick = cues.pop_if(|cue| cue.tick == tick).unwrap_or_default();
            cues.push(Cue {
                tick,
                gear: entry.gear.map_or(before.gear, |gear| gear.0.code()),
                cruising: entry.cruise.is_some() || before.cruising && !entry.sets_a_pedal(),
                buttons: entry.buttons() | same_tick.buttons,
            });
        }
        Ok(Self { entries, tick_rate, channels, cues })
    }

    /// Its entries, in order of time.
    pub fn entries(&self) -> &[ScriptEntry] {
        &self.entries
    }

    pub(super) fn input(&self, world: &World, car: &Car<'_>, memory: &mut Memory) -> Input {
        let tick = world.tick();
        // A ramp's value at the middle of the tick is its mean over it, so every tick rate drives the same path.
        let [steer, mut throttle, mut brake, handbrake, clutch, nitrous, speed] =
            self.channels.each_ref().map(|ramps| latest(ramps, |ramp| ramp.tick <= tick).at(2 * i64::from(tick) + 1));
        let cue = latest(&self.cues, |cue| cue.tick <= tick);
        if cue.cruising {
            let onward = if car.gear() < 0 { -car.speed() } else { car.speed() };
            cruise::Pedals { throttle, brake } =
                cruise::pedals(speed, onward, Fx::ONE / i32::from(self.tick_rate), &mut memory.effort);
        } else {
            memory.effort = Packed::ZERO;
        }
        let [throttle, brake, handbrake, clutch, nitrous] =
            [throttle, brake, handbrake, clutch, nitrous].map(Input::pedal_from);
        let steer = Input::steer_from(steer);
        let buttons = if cue.tick == tick { cue.buttons } else { Buttons::default() };
        let input =
            Input { steer, throttle, brake, handbrake, clutch, nitrous, gear: cue.gear, buttons, custom: [0; 4] };
        if cue.cruising { cruise::without_reversing(input, car) } else { input }
    }
}

/// The last of a list in order of time that has `begun`.
fn latest<T: Copy + Default>(list: &[T], begun: impl FnMut(&T) -> bool) -> T {
    list[..list.partition_point(begun)].last().copied().unwrap_or_default()
}

impl Serialize for Script {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.entries, self.tick_rate).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Script {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (entries, tick_rate) = Deserialize::deserialize(deserializer)?;
        Self::new(entries, tick_rate).map_err(de::Error::custom)
    }
}
