//! Lets a leaderboard check that the computer's cars drove as the computer does.

use super::{Drivers, REVISION};
use crate::replay::Opponents;
use crate::vehicle::Input;
use crate::world::{Edition, World};

/// Only the AI's cars are opponents. A script stands in for a player.
impl Opponents for Drivers {
    const REVISION: u32 = REVISION;

    fn revision_in(edition: Edition) -> u32 {
        match edition {
            Edition::Physics1 => 1,
            Edition::Physics2 => REVISION,
        }
    }

    fn drives(&self, slot: usize) -> bool {
        self.is_ai(slot)
    }

    fn drive(&mut self, slot: usize, world: &World) -> Input {
        self.input(slot, world).unwrap_or_default()
    }
}
