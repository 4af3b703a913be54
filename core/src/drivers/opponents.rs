//! Lets a leaderboard check that the computer's cars drove as the computer does.

use super::{Driver, Drivers, REVISION};
use crate::replay::Opponents;
use crate::vehicle::Input;
use crate::world::{Edition, World};

/// The AI's cars are opponents, and a script stands in for a player. From physics 2 on, drivers that name a
/// [`Driver::Player`] have no need of a stand-in, so their scripted cars are opponents too.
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

    fn drives_in(&self, edition: Edition, slot: usize) -> bool {
        let holds_scripts = edition >= Edition::Physics2 && self.assignments.drivers.contains(&Driver::Player);
        self.is_ai(slot) || holds_scripts && matches!(self.driver(slot), Driver::Script(_))
    }

    fn drive(&mut self, slot: usize, world: &World) -> Input {
        self.input(slot, world).unwrap_or_default()
    }
}
