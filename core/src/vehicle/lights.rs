//! Lamps and their switches.

use super::components::Components;
use super::{Buttons, Vehicle};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct LightsState {
    /// The switches that are on, with the bits of their [`Buttons`].
    switches: u8,
    /// A bit for each [`LightKind`] that is called for.
    called: u8,
}

impl LightsState {
    /// Whether lamps of a kind are called for. An indicator is, all through its blinking.
    pub(crate) fn calls_for(self, kind: LightKind) -> bool {
        self.called >> kind as u8 & 1 != 0
    }
}

impl Vehicle<'_> {
    /// `towing` is the lights of the car that tows this one, which it follows.
    pub(crate) fn lights(&mut self, towing: Option<LightsState>) {
        let (enabled, pressed, lights) = (self.on(Components::LIGHTS), self.controls.pressed, &mut self.state.lights);
        if !enabled || self.setup.def.light.is_empty() && self.setup.def.hitch.is_none() {
            lights.called = 0;
            return;
        }
        let beams = Buttons::LOW_BEAM | Buttons::HIGH_BEAM;
        lights.switches ^= (pressed.0 & (beams | Buttons::LEFT | Buttons::RIGHT | Buttons::HAZARD).0) as u8;
        for (side, other) in [(Buttons::LEFT, Buttons::RIGHT), (Buttons::RIGHT, Buttons::LEFT)] {
            if pressed.contains(side) {
                lights.switches &= !(other.0 as u8);
            }
        }
        let any = |switches: Buttons| u16::from(lights.switches) & switches.0 != 0;
        let called = [
            (LightKind::LowBeam, any(beams)),
            (LightKind::HighBeam, any(Buttons::HIGH_BEAM)),
            (LightKind::Brake, self.controls.brake.is_positive() && self.setup.def.is_powered()),
            (LightKind::Reverse, self.state.gearbox.gear < 0),
            (LightKind::Left, any(Buttons::LEFT | Buttons::HAZARD)),
            (LightKind::Right, any(Buttons::RIGHT | Buttons::HAZARD)),
        ];
        let own = called.into_iter().fold(0, |bits, (kind, on)| bits | u8::from(on) << kind as u8);
        lights.called = towing.map_or(own, |towing| towing.called);
    }
}
