//! What should be heard.

use super::effects::LiftOff;
use super::space::{Vector, ramp, vector};
use super::{CarFrame, Presented};
use crate::vehicle::Components;
use crate::world::EventKind;
use core::f32::consts::TAU;

/// An impact at this closing speed, in m/s, is as loud as any.
const LOUDEST_IMPACT: f32 = 20.0;
/// Wind is at its loudest from this speed, in m/s.
const GALE: f32 = 70.0;
/// A turbo that had this much boost blows off when the throttle shuts.
const BLOW_OFF_BOOST: f32 = 0.4;

/// A kind of sound. Those that [last](Sound::lasts) are cued in every frame until they stop. The rest are cued once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Sound {
    /// Its pitch is the rpm in thousands, and its volume rises from 0.35 with no load to 1 at full load.
    Engine,
    /// Tyres on the surface with this index, whose `sound` names it. Louder and higher with slip.
    Skid(u8),
    /// Louder and higher with boost.
    Turbo,
    /// Nitrous flowing.
    Nitrous,
    /// Louder and higher with speed.
    Wind,
    /// A flat tyre. Its pitch is the wheel's turns a second.
    FlatTyre,
    /// Bodywork sliding along something.
    Scrape,
    /// A collision. Louder and lower with its speed.
    Impact,
    /// A lamp breaking.
    Glass,
    /// A change of gear.
    Shift,
    /// A turbo letting go of its boost.
    BlowOff,
    /// Fuel burning in the exhaust.
    Backfire,
    /// A tyre bursting.
    Burst,
    /// One of a game's own, which [`Synth`](super::Synth) leaves out.
    Custom(u16),
    /// An electric motor, which lasts. Its pitch is the rpm in thousands, and it is louder with load and speed.
    Motor,
    /// The clatter of tracks, which lasts. Its pitch is their speed in m/s.
    Tracks,
}

impl Sound {
    /// Whether it sounds for as long as it is cued.
    pub fn lasts(self) -> bool {
        self <= Self::Scrape || matches!(self, Self::Motor | Self::Tracks)
    }
}

/// One sound in one frame. A car has at most one cue of each sound that lasts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cue {
    /// What it is.
    pub sound: Sound,
    /// The slot of the car that makes it.
    pub car: u16,
    /// Where that is.
    pub position: Vector,
    /// At the source; 1 is loud.
    pub volume: f32,
    /// How fast to play a sample of it: about 1, unless its [`Sound`] says otherwise.
    pub pitch: f32,
}

#[derive(Default)]
pub(super) struct EngineSound {
    lift_off: LiftOff,
    /// Whether the turbo has boost to let go of.
    charged: bool,
}

impl Presented for EngineSound {
    fn frame(&mut self, frame: &mut CarFrame<'_>) {
        let car = frame.car;
        if !car.def().is_powered() {
            return;
        }
        if frame.events().any(|event| matches!(event, EventKind::GearChanged { .. })) {
            frame.play(Sound::Shift, 0.6, 1.0);
        }
        if !car.is_engine_running() {
            return;
        }
        let (load, boost) = (car.engine_load().to_f32(), car.boost().to_f32());
        let rpm = car.rpm().to_f32();
        if car.def().motor.is_some() {
            return frame.play(Sound::Motor, (0.3 + 0.7 * load) * ramp(rpm, 0.0, 1500.0), rpm / 1000.0);
        }
        frame.play(Sound::Engine, 0.35 + 0.65 * load, rpm / 1000.0);
        frame.play(Sound::Turbo, boost, 0.5 + boost);
        frame.play(Sound::Nitrous, car.acting().contains(Components::NITROUS).into(), 1.0);
        let shut = load < 0.1;
        if core::mem::replace(&mut self.charged, !shut && boost > BLOW_OFF_BOOST) && shut {
            frame.play(Sound::BlowOff, boost.max(BLOW_OFF_BOOST), 1.0);
        }
        if self.lift_off.happens(&car, frame.seconds) {
            frame.play(Sound::Backfire, 0.8, 1.0);
        }
    }
}

pub(super) fn tyres(frame: &mut CarFrame<'_>) {
    let car = frame.car;
    for (index, surface) in (0..).zip(&frame.world.definitions().content().surfaces) {
        let skids = car.wheels().filter_map(|wheel| frame.skid(&wheel)).filter(|&(surface, _)| surface == index);
        let skid = skids.map(|(_, strength)| strength).fold(0.0, f32::max);
        if surface.sound.is_some() {
            frame.play(Sound::Skid(index), skid * surface.volume.to_f32(), 0.85 + 0.3 * skid);
        }
    }
    if car.def().tracks.is_some() {
        let speed = car.wheels().map(|wheel| (wheel.spin * wheel.radius).to_f32().abs()).fold(0.0, f32::max);
        frame.play(Sound::Tracks, ramp(speed, 0.05, 8.0).sqrt(), speed);
    }
    let flats = car.wheels().filter(|wheel| wheel.flat && wheel.surface.is_some());
    let turns = flats.map(|wheel| wheel.spin.to_f32().abs() / TAU).fold(0.0, f32::max);
    frame.play(Sound::FlatTyre, ramp(turns, 0.1, 5.0), turns);
    for _ in frame.events().filter(|event| matches!(event, EventKind::TyreDeflated { .. })) {
        frame.play(Sound::Burst, 1.0, 1.0);
    }
}

pub(super) fn impacts(frame: &mut CarFrame<'_>) {
    let sliding = frame.scrapes().map(|scrape| ramp(scrape.velocity.length(), 0.5, 15.0)).fold(0.0, f32::max);
    frame.play(Sound::Scrape, sliding, 0.7 + 0.6 * sliding);
    for event in frame.events() {
        match event {
            // Both cars of a collision hear of it, and it should sound once.
            EventKind::Collision { car, other_car, speed, .. } if other_car.is_none_or(|other| car < other) => {
                let hardness = ramp(speed.to_f32(), 0.5, LOUDEST_IMPACT);
                frame.play(Sound::Impact, hardness.sqrt(), 1.3 - 0.6 * hardness);
            }
            EventKind::LightBroken { .. } => frame.play(Sound::Glass, 0.5, 1.0),
            _ => {}
        }
    }
}

pub(super) fn wind(frame: &mut CarFrame<'_>) {
    let share = ramp(vector(frame.car.velocity()).length(), 1.0, GALE);
    frame.play(Sound::Wind, share * share, 0.5 + share);
}
