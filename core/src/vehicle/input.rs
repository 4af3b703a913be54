//! What a driver does in one tick.

use crate::math::Fx;
use bytemuck::{Pod, Zeroable};
use core::ops::{BitOr, BitOrAssign};
use serde::{Deserialize, Serialize};

/// One car's controls for one tick. Any bit pattern is safe, and the default touches nothing.
///
/// Rollback predicts by repeating the last input, so buttons and gear requests act only when they change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Input {
    /// From −32767 (full left) to 32767 (full right).
    pub steer: i16,
    /// From 0 to 255.
    pub throttle: u8,
    /// From 0 to 255.
    pub brake: u8,
    /// From 0 to 255.
    pub handbrake: u8,
    /// From 0 (engaged) to 255 (open).
    pub clutch: u8,
    /// From 0 to 255.
    pub nitrous: u8,
    /// A [`Gear::code`], or 0 to ask for nothing.
    pub gear: u8,
    /// The buttons that are held down.
    pub buttons: Buttons,
    /// The game's own. They are recorded and sent with the rest.
    pub custom: [u8; 4],
}

impl Input {
    /// Brakes to a stop in neutral: for a car whose player is gone.
    pub const STOPPING: Self = Self {
        steer: 0,
        throttle: 0,
        brake: 160,
        handbrake: 0,
        clutch: 0,
        nitrous: 0,
        gear: Gear::Neutral.code(),
        buttons: Buttons::NONE,
        custom: [0; 4],
    };

    /// The nearest `steer` to a value from −1 to 1. Left and right round alike.
    pub fn steer_from(value: Fx) -> i16 {
        let size = (value.abs().min(Fx::ONE) * 32767).round() as i16;
        if value.is_negative() { -size } else { size }
    }

    /// The nearest pedal position to a value from 0 to 1.
    pub fn pedal_from(value: Fx) -> u8 {
        (value.clamp_unit() * 255).round() as u8
    }

    /// A `steer` as a value from −1 to 1.
    #[inline]
    pub fn steer_value(steer: i16) -> Fx {
        Fx::from_int(steer.max(-32767).into()) / 32767
    }

    /// A pedal position as a value from 0 to 1.
    #[inline]
    pub fn pedal_value(pedal: u8) -> Fx {
        Fx::from_int(pedal.into()) / 255
    }
}

/// A position of the gear selector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Gear {
    /// Locks the driven wheels, once the car has nearly stopped.
    Park,
    /// Engages once the car has nearly stopped.
    Reverse,
    /// No gear.
    Neutral,
    /// Forward, shifting by itself. A manual gearbox takes a gear that suits, and stays in it.
    Drive,
    /// Holds this forward gear, counted from 1.
    Number(u8),
}

impl Gear {
    /// How [`Input::gear`] asks for it.
    pub const fn code(self) -> u8 {
        match self {
            Self::Park => 1,
            Self::Reverse => 2,
            Self::Neutral | Self::Number(0) => 3,
            Self::Drive => 4,
            Self::Number(number) => number.saturating_add(4),
        }
    }

    /// What an [`Input::gear`] asks for, if anything.
    pub const fn from_code(code: u8) -> Option<Self> {
        match code {
            0 => None,
            1 => Some(Self::Park),
            2 => Some(Self::Reverse),
            3 => Some(Self::Neutral),
            4 => Some(Self::Drive),
            _ => Some(Self::Number(code - 4)),
        }
    }
}

/// A set of buttons. Each acts once, in the tick in which it goes down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Buttons(pub u16);

impl Buttons {
    /// No button.
    pub const NONE: Self = Self(0);
    /// One gear up.
    pub const SHIFT_UP: Self = Self(1);
    /// One gear down.
    pub const SHIFT_DOWN: Self = Self(1 << 1);
    /// Switches the low beam.
    pub const LOW_BEAM: Self = Self(1 << 2);
    /// Switches the high beam.
    pub const HIGH_BEAM: Self = Self(1 << 3);
    /// Switches the left indicator.
    pub const LEFT: Self = Self(1 << 4);
    /// Switches the right indicator.
    pub const RIGHT: Self = Self(1 << 5);
    /// Switches the hazard lights.
    pub const HAZARD: Self = Self(1 << 6);
    /// Starts or stops the engine.
    pub const IGNITION: Self = Self(1 << 7);
    /// Lets go of the trailer, or takes hold again of one that is still in reach.
    pub const HITCH: Self = Self(1 << 8);
    /// Starts a repair, if the rules allow it.
    pub const REPAIR: Self = Self(1 << 9);
    /// Puts the car back on the road, if the rules allow it.
    pub const RESPAWN: Self = Self(1 << 10);
    /// Locks the centre differential, then the axles' too, then none, as far as the car's are lockable.
    pub const DIFFERENTIAL_LOCK: Self = Self(1 << 11);
    /// Goes into low range or out of it, at a walking pace.
    pub const LOW_RANGE: Self = Self(1 << 12);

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
}

impl BitOr for Buttons {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Buttons {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
