//! What players may command. A match and a verifier both ask here, so they judge alike.

use super::command::Command;
use super::instance::World;
use crate::vehicle::{Behavior, CarId};

/// A command that a player wants carried out in the next step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// What is asked for.
    pub command: &'a Command,
    /// The seats of the peer that asks; in a world without seats, the slots of its cars.
    pub seats: &'a [u16],
    /// Whether that peer is the first of a match's roster.
    pub is_host: bool,
}

impl<'a> Request<'a> {
    /// A request from a peer that is not the host.
    pub fn new(command: &'a Command, seats: &'a [u16]) -> Self {
        Self { command, seats, is_host: false }
    }

    /// The same request, from the host or not.
    #[must_use]
    pub fn from_host(self, is_host: bool) -> Self {
        Self { is_host, ..self }
    }

    /// Whether the command acts on a car of the peer that asks.
    pub fn is_for_own_car(&self, world: &World) -> bool {
        let drives = |seat: u16, car: CarId| match world.seats().len() {
            0 => seat == car.slot,
            _ => world.car_of_input(seat.into()).is_some_and(|own| own.id() == car),
        };
        self.command.car().is_some_and(|car| self.seats.iter().any(|&seat| drives(seat, car)))
    }
}

impl World {
    /// Whether the content's [`Rules`](super::race::Rules) offer this to a player: to retire their own car, or to give
    /// it a listed preset or set of upgrades, or until the clock starts a listed model.
    pub fn rules_allow(&self, request: &Request<'_>) -> bool {
        let content = self.definitions.content();
        let rules = &content.rules;
        let is_offered = match request.command {
            Command::SetBehavior { behavior: Behavior::Own(preset), .. } => rules.presets.contains(preset),
            // Once the clock runs, a new car would be a free repair and a full tank.
            Command::ChangeCar { model, .. } => {
                rules.cars.contains(model) && self.tick() <= rules.start_tick(content.tick_rate)
            }
            Command::SetUpgrades { upgrades, .. } => rules.upgrades.contains(upgrades),
            Command::Retire(_) => true,
            _ => false,
        };
        is_offered && request.is_for_own_car(self)
    }

    /// What the game's [`Component::allows`](super::game::Component::allows) say, or else the rules.
    pub fn allows(&self, request: &Request<'_>) -> bool {
        self.game_allows(request).unwrap_or_else(|| self.rules_allow(request))
    }
}
