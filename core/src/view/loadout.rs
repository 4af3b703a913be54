//! How a car looks, with what is fitted to it.

use crate::vehicle::Upgrades;
use serde::{Deserialize, Serialize};

/// Paints that are easy to tell apart, in sRGB.
const PAINTS: [[u8; 3]; 8] = [
    [214, 40, 40],
    [28, 110, 214],
    [246, 190, 30],
    [236, 238, 240],
    [26, 160, 120],
    [244, 116, 24],
    [132, 76, 200],
    [52, 56, 64],
];

/// A car's paint and trim. The simulation never reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Look {
    /// Of the body, in sRGB.
    pub paint: [u8; 3],
    /// Of the wheels' rims.
    pub wheel_paint: [u8; 3],
    /// Which of the game's wheel models.
    pub wheel_style: u8,
    /// Of the spoiler, where the upgrades have one.
    pub spoiler_paint: [u8; 3],
    /// Which of the game's spoiler models.
    pub spoiler_style: u8,
}

impl Look {
    /// One of eight paints, by slot.
    pub fn for_slot(slot: u16) -> Self {
        let paint = PAINTS[usize::from(slot) % PAINTS.len()];
        Self { paint, wheel_paint: [200, 204, 210], wheel_style: 0, spoiler_paint: [30, 32, 36], spoiler_style: 0 }
    }
}

impl Default for Look {
    fn default() -> Self {
        Self::for_slot(0)
    }
}

/// All that a player has chosen for a car. With the feature `import`, a `LoadoutStore` keeps these by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Loadout {
    /// Presented: give it to [`Presenter::set_look`](super::Presenter::set_look).
    pub look: Look,
    /// Simulated: give it to a spawn, or to [`Command::SetUpgrades`](crate::world::Command::SetUpgrades).
    pub upgrades: Upgrades,
}

impl Loadout {
    /// A loadout from its halves.
    pub fn new(look: Look, upgrades: Upgrades) -> Self {
        Self { look, upgrades }
    }
}
