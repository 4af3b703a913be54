//! The switches of a car's systems.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use bitflags::{Flag, Flags};
use bytemuck::{Pod, Zeroable};
use core::fmt;
use core::ops::{BitOr, BitOrAssign};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A set of a car's systems, and of groups of them. Files write it as a list of names.
///
/// A group has a switch of its own. While it is off, its members do nothing but keep their own switches, so enabling it
/// brings back those that were on.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Components(u64);

macro_rules! components {
    ($($bit:literal $constant:ident $name:literal $doc:literal)+) => {
        impl Components {
            $(#[doc = $doc] pub const $constant: Self = Self(1 << $bit);)+
        }

        // The trait and not the `bitflags!` macro, whose methods would replace released ones with other signatures.
        impl Flags for Components {
            const FLAGS: &'static [Flag<Self>] = &[$(Flag::new($name, Self::$constant)),+];
            type Bits = u64;

            #[inline]
            fn bits(&self) -> u64 {
                self.0
            }

            #[inline]
            fn from_bits_retain(bits: u64) -> Self {
                Self(bits)
            }
        }
    };
}

/// The set of the components with these constants' names.
macro_rules! set {
    ($($constant:ident),+ $(,)?) => { Components(0 $(| Components::$constant.0)+) };
}

components! {
    0 POWERTRAIN "powertrain" "The group of the engine, turbo, nitrous, clutch, gearbox, differential, limiter and retarder."
    1 AIDS "aids" "The group of ABS, TCS, ESP, the three helpers, drift and balance."
    2 DAMAGE "damage" "The group of dents, panels, wheel damage and light damage."
    3 ENGINE "engine" "Off, it gives no torque and runs down."
    4 TURBO "turbo" "Off, there is no boost."
    5 NITROUS "nitrous" "Off, it neither fires nor recharges."
    6 CLUTCH "clutch" "Off, it stays open."
    7 GEARBOX "gearbox" "Off, it stays in its gear."
    8 DIFFERENTIAL "differential" "Off, every differential is open."
    9 LIMITER "limiter" "The speed limiter."
    10 FUEL "fuel" "Off, the engine needs none, and the motor no charge."
    11 WHEELS "wheels" "Off, the car rests on its body."
    12 BRAKES "brakes" "The foot brake and the handbrake."
    13 STEERING "steering" "Off, the wheels point straight ahead."
    14 ANTI_ROLL "anti_roll" "The anti-roll bars."
    15 AERO "aero" "Drag and downforce."
    16 ABS "abs" "Keeps braked wheels turning."
    17 TCS "tcs" "Keeps driven wheels from spinning."
    18 ESP "esp" "Brakes single wheels against a skid."
    19 STEERING_HELPER "steering_helper" "Turns the body the way that it is steered."
    20 TRACTION_HELPER "traction_helper" "Pulls the velocity round to where the car points."
    21 ANGULAR_DRAG "angular_drag" "Damps turning that nobody asked for."
    22 DRIFT "drift" "The drift assistance of the preset, if it has any."
    23 LIGHTS "lights" "Off, every lamp is dark."
    24 HITCH "hitch" "Off, it lets go and takes no trailer."
    25 UPGRADES "upgrades" "Off, the car is as its definition says."
    26 PUNCTURES "punctures" "Off, no surface flattens a tyre."
    27 DENTS "dents" "Dents in the body."
    28 PANELS "panels" "Panels coming loose and off."
    29 WHEEL_DAMAGE "wheel_damage" "Wheels bending and coming off."
    30 LIGHT_DAMAGE "light_damage" "Lamps breaking."
    31 LOW_RANGE "low_range" "On, the gearbox is in low range, if it has one."
    32 CENTRE_LOCK "centre_lock" "On, a lockable centre differential is locked."
    33 AXLE_LOCKS "axle_locks" "On, the lockable differentials are locked."
    34 RETARDER "retarder" "Holds the speed downhill."
    35 BALANCE "balance" "The rider keeps a two-wheeler up, and `steer` asks for a turn."
}

impl Components {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Each group's switch, and its members.
    const GROUPS: [(Self, Self); 3] = [
        (Self::POWERTRAIN, set![ENGINE, TURBO, NITROUS, CLUTCH, GEARBOX, DIFFERENTIAL, LIMITER, RETARDER]),
        (Self::AIDS, set![ABS, TCS, YAW_AIDS, BALANCE]),
        (Self::DAMAGE, set![DENTS, PANELS, WHEEL_DAMAGE, LIGHT_DAMAGE]),
    ];

    /// The aids that need to know the angle of a slide.
    pub(super) const YAW_AIDS: Self = set![ESP, STEERING_HELPER, TRACTION_HELPER, ANGULAR_DRAG, DRIFT];

    /// What is on unless something says otherwise. A preset switches on the aids.
    ///
    /// This list never grows, since it is on for all content that exists. A new component is switched on by the setting
    /// that brings it.
    #[rustfmt::skip]
    pub(super) const USUAL: Self = set![
        POWERTRAIN, ENGINE, TURBO, NITROUS, CLUTCH, GEARBOX, DIFFERENTIAL, LIMITER,
        DAMAGE, DENTS, PANELS, WHEEL_DAMAGE, LIGHT_DAMAGE,
        AIDS, FUEL, WHEELS, BRAKES, STEERING, ANTI_ROLL, AERO, LIGHTS, HITCH, UPGRADES, PUNCTURES,
    ];

    /// The component or group with a name.
    pub fn named(name: &str) -> Option<Self> {
        Self::from_name(name)
    }

    /// The names of all components and groups.
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        Self::all().members()
    }

    /// The names of those in this set.
    pub fn members(self) -> impl Iterator<Item = &'static str> + Clone {
        Self::FLAGS.iter().filter(move |flag| self.contains(*flag.value())).map(Flag::name)
    }

    /// Whether all of `other` are in it.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Those of it that are not in `other`.
    #[inline]
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Itself if `condition` holds, else nothing.
    #[inline]
    pub(crate) const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// Without the members of each group that is not in it.
    #[inline]
    pub(super) fn running(self) -> Self {
        Self::GROUPS.iter().fold(self, |set, &(group, members)| set.without(members.when(!self.contains(group))))
    }
}

/// What to do with some components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Switch {
    /// On, whatever the preset says.
    Enable,
    /// Off, whatever the preset says.
    Disable,
    /// Each to the opposite of what it is now.
    Toggle,
    /// Back to what the car's definition and preset say.
    Reset,
}

/// Switches that override those beneath them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Overrides {
    pub(crate) enabled: Components,
    pub(crate) disabled: Components,
}

impl Overrides {
    #[inline]
    pub(super) fn over(self, beneath: Components) -> Components {
        (beneath | self.enabled).without(self.disabled)
    }

    /// `now` is the set of switches that are on.
    pub(crate) fn switch(&mut self, components: Components, switch: Switch, now: Components) {
        let on = match switch {
            Switch::Enable => components,
            Switch::Disable | Switch::Reset => Components::NONE,
            Switch::Toggle => components.without(now),
        };
        self.enabled = self.enabled.without(components) | on;
        self.disabled = self.disabled.without(components) | components.without(on).when(switch != Switch::Reset);
    }
}

impl BitOr for Components {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for Components {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.insert(other);
    }
}

impl fmt::Debug for Components {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.members()).finish()
    }
}

impl Serialize for Components {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_seq(self.members())
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Components {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            let bits = u64::deserialize(deserializer)?;
            return Self::from_bits(bits).ok_or_else(|| de::Error::custom("an unknown component"));
        }
        Vec::<String>::deserialize(deserializer)?.iter().try_fold(Self::NONE, |set, name| {
            Self::named(name).map(|component| set | component).ok_or_else(|| {
                let known: Vec<String> = Self::names().map(|name| format!("`{name}`")).collect();
                de::Error::custom(format!("unknown variant `{name}`, expected one of {}", known.join(", ")))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_RELEASE: u64 = (1 << 31) - 1;

    #[test]
    fn no_later_system_is_on_for_old_content() {
        const AID_BITS: u64 = 0x7f << 16;
        assert_eq!(Components::USUAL.0, FIRST_RELEASE & !AID_BITS);
    }

    #[test]
    fn each_group_keeps_the_members_of_the_first_release() {
        let members = Components::GROUPS.map(|(group, members)| (group.0, members.0 & FIRST_RELEASE));
        assert_eq!(members, [(1, 0x7f << 3), (2, 0x7f << 16), (4, 0xf << 27)]);
    }
}
