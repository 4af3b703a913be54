//! Lamps and their switches.

use super::{Buttons, Components, Context, Controls};
use crate::Invalid;
use crate::definition::definition;
use crate::fx;
use crate::math::Vec3;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// What a lamp is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LightKind {
    /// On with either beam: headlamps and tail lamps.
    LowBeam,
    /// On with the high beam.
    HighBeam,
    /// On while the brake pedal is down.
    Brake,
    /// On in reverse gear.
    Reverse,
    /// Blinks with the left indicator or the hazard lights.
    Left,
    /// Blinks with the right indicator or the hazard lights.
    Right,
}

definition! {
    /// One lamp.
    pub struct LightDef {
        /// What it is for.
        kind: LightKind = LightKind::LowBeam,
        /// Its place on the car, in m.
        position: Vec3 = Vec3::ZERO,
        /// Whether it survives any crash.
        unbreakable: bool = false,
    }
}

impl LightDef {
    /// The most lamps on a car.
    pub const MAX_COUNT: usize = 16;

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.position.validate("position", fx!(40), "m")
    }
}

bitflags::bitflags! {
    /// The switches of a car's lamps, with the bits of their [`Buttons`].
    #[derive(Clone, Copy)]
    struct Switches: u8 {
        const LOW_BEAM = Buttons::LOW_BEAM.0 as u8;
        const HIGH_BEAM = Buttons::HIGH_BEAM.0 as u8;
        const LEFT = Buttons::LEFT.0 as u8;
        const RIGHT = Buttons::RIGHT.0 as u8;
        const HAZARD = Buttons::HAZARD.0 as u8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct LightsState {
    /// The [`Switches`] that are on.
    switches: u8,
    /// A bit for each [`LightKind`] that is called for.
    called: u8,
}

impl LightsState {
    /// Whether lamps of a kind are called for. An indicator is, all through its blinking.
    pub(crate) fn calls_for(self, kind: LightKind) -> bool {
        self.called >> kind as u8 & 1 != 0
    }

    /// Works the switches, and calls for lamps by them, the brake pedal and the gear. A trailer's lamps follow
    /// `towing`, the lights of the car that tows it.
    #[inline]
    pub(super) fn update(&mut self, car: &Context<'_>, controls: &Controls, gear: i8, towing: Option<Self>) {
        let def = car.setup.def;
        if !car.runs(Components::LIGHTS) || def.light.is_empty() && def.hitch.is_none() {
            self.called = 0;
            return;
        }
        let pressed = Switches::from_bits_truncate(controls.pressed.0 as u8);
        let mut switches = Switches::from_bits_retain(self.switches) ^ pressed;
        for (side, other) in [(Switches::LEFT, Switches::RIGHT), (Switches::RIGHT, Switches::LEFT)] {
            if pressed.contains(side) {
                switches.remove(other);
            }
        }
        let called = [
            (LightKind::LowBeam, switches.intersects(Switches::LOW_BEAM | Switches::HIGH_BEAM)),
            (LightKind::HighBeam, switches.contains(Switches::HIGH_BEAM)),
            (LightKind::Brake, controls.brake.is_positive() && def.is_powered()),
            (LightKind::Reverse, gear < 0),
            (LightKind::Left, switches.intersects(Switches::LEFT | Switches::HAZARD)),
            (LightKind::Right, switches.intersects(Switches::RIGHT | Switches::HAZARD)),
        ];
        let own = called.into_iter().fold(0, |bits, (kind, on)| bits | u8::from(on) << kind as u8);
        self.switches = switches.bits();
        self.called = towing.map_or(own, |towing| towing.called);
    }
}
