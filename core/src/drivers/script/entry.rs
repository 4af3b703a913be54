//! One entry of a script, as a file writes it.

use crate::invalid::check_ranges;
use crate::math::Fx;
use crate::vehicle::{Buttons, Gear};
use crate::{Invalid, fx};
use core::fmt;
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Sets controls from the tick that starts at `at`. They then hold; those that it leaves out stay as they were.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ScriptEntry {
    /// In s from the world's start, the countdown included. From 0 to 1,000,000.
    pub at: Fx,
    /// Reaches the new values evenly over this time, in s. From 0 to 1,000,000.
    pub ramp: Fx,
    /// From −1 (full left) to 1.
    pub steer: Option<Fx>,
    /// From 0 to 1.
    pub throttle: Option<Fx>,
    /// From 0 to 1.
    pub brake: Option<Fx>,
    /// From 0 to 1.
    pub handbrake: Option<Fx>,
    /// From 0 to 1, fully pressed.
    pub clutch: Option<Fx>,
    /// From 0 to 1.
    pub nitrous: Option<Fx>,
    /// Works throttle and brake to hold this speed in the gear's direction, in m/s, until one of them is set. To 300.
    pub cruise: Option<Fx>,
    /// The gear to ask for.
    pub gear: Option<GearName>,
    /// Presses the button once, as do the others below.
    pub repair: bool,
    /// Back to the last checkpoint.
    pub respawn: bool,
    /// One gear up.
    pub shift_up: bool,
    /// One gear down.
    pub shift_down: bool,
    /// Switches the low beam.
    pub low_beam: bool,
    /// Switches the high beam.
    pub high_beam: bool,
    /// Switches the left indicator.
    pub indicate_left: bool,
    /// Switches the right indicator.
    pub indicate_right: bool,
    /// Switches the hazard lights.
    pub hazard: bool,
    /// Starts or stops the engine.
    pub ignition: bool,
    /// Works the hitch.
    pub hitch: bool,
}

impl ScriptEntry {
    /// The controls that can ramp, in the order of a script's channels.
    pub(super) fn levels(&self) -> [(&'static str, Option<Fx>); 7] {
        [
            ("steer", self.steer),
            ("throttle", self.throttle),
            ("brake", self.brake),
            ("handbrake", self.handbrake),
            ("clutch", self.clutch),
            ("nitrous", self.nitrous),
            ("cruise", self.cruise),
        ]
    }

    pub(super) fn buttons(&self) -> Buttons {
        let all = [
            (self.repair, Buttons::REPAIR),
            (self.respawn, Buttons::RESPAWN),
            (self.shift_up, Buttons::SHIFT_UP),
            (self.shift_down, Buttons::SHIFT_DOWN),
            (self.low_beam, Buttons::LOW_BEAM),
            (self.high_beam, Buttons::HIGH_BEAM),
            (self.indicate_left, Buttons::LEFT),
            (self.indicate_right, Buttons::RIGHT),
            (self.hazard, Buttons::HAZARD),
            (self.ignition, Buttons::IGNITION),
            (self.hitch, Buttons::HITCH),
        ];
        all.into_iter().filter(|(pressed, _)| *pressed).fold(Buttons::default(), |set, (_, button)| set | button)
    }

    pub(super) fn sets_a_pedal(&self) -> bool {
        self.throttle.is_some() || self.brake.is_some()
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        check_ranges!(self; at: 0, 1000000, "s"; ramp: 0, 1000000, "s";);
        self.levels().into_iter().try_for_each(|(name, value)| match (name, value) {
            (_, None) => Ok(()),
            ("steer", Some(value)) => Invalid::range(name, value, -Fx::ONE, Fx::ONE, ""),
            ("cruise", Some(value)) => Invalid::range(name, value, Fx::ZERO, fx!(300), "m/s"),
            (_, Some(value)) => Invalid::range(name, value, Fx::ZERO, Fx::ONE, ""),
        })?;
        let both = "works the throttle and the brake itself; set those in another entry";
        Invalid::unless(self.cruise.is_none() || !self.sets_a_pedal(), "cruise", both)
    }
}

/// A gear as files write it: `"P"`, `"R"`, `"N"`, `"D"`, or a number, of which −1 is reverse and 0 neutral.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GearName(pub Gear);

/// The letters, and the numbers that stand for them in binary formats.
const LETTERS: [(&str, i16, Gear); 4] =
    [("P", -3, Gear::Park), ("D", -2, Gear::Drive), ("R", -1, Gear::Reverse), ("N", 0, Gear::Neutral)];

impl GearName {
    fn numbered(number: i64, least: i64) -> Option<Self> {
        let letter = LETTERS.iter().find(|letter| i64::from(letter.1) == number && number >= least);
        letter.map(|letter| letter.2).or((1..=32).contains(&number).then_some(Gear::Number(number as u8))).map(Self)
    }
}

impl Serialize for GearName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (LETTERS.iter().find(|letter| letter.2 == self.0), self.0) {
            (Some((letter, ..)), _) if serializer.is_human_readable() => serializer.serialize_str(letter),
            (_, Gear::Number(number)) => serializer.serialize_i16(number.into()),
            (letter, _) => serializer.serialize_i16(letter.map_or(0, |letter| letter.1)),
        }
    }
}

impl<'de> Deserialize<'de> for GearName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return deserializer.deserialize_any(Spelling);
        }
        let number = i16::deserialize(deserializer)?.into();
        Self::numbered(number, i64::MIN).ok_or_else(|| de::Error::invalid_value(Unexpected::Signed(number), &Spelling))
    }
}

struct Spelling;

impl Visitor<'_> for Spelling {
    type Value = GearName;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#""P", "R", "N", "D" or a gear's number"#)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<GearName, E> {
        GearName::numbered(number, -1).ok_or_else(|| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<GearName, E> {
        self.visit_i64(number.try_into().unwrap_or(i64::MAX))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<GearName, E> {
        if (number as i64) as f64 == number {
            return self.visit_i64(number as i64);
        }
        Err(E::invalid_value(Unexpected::Float(number), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<GearName, E> {
        let letter = LETTERS.iter().find(|letter| letter.0.eq_ignore_ascii_case(text.trim()));
        let gear =
            letter.map(|letter| GearName(letter.2)).or_else(|| GearName::numbered(text.trim().parse().ok()?, -1));
        gear.ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
