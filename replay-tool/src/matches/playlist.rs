//! The levels that a host has brought: one to pick from at a time, or all in turn as a cup with points.

use crate::console::one_line;
use anyhow::{Context, Result};
use rewheel_core::replay::PeerKey;
use rewheel_core::world::{Car, World};
use rewheel_net::{Outcome, Session, Setup};
use serde::Serialize;
use std::cmp::Reverse;

/// For the first place, the second and so on.
const POINTS: [u32; 8] = [10, 8, 6, 5, 4, 3, 2, 1];
/// A cup's table lists so many, and cuts their names to so many letters, to fit a setup's description.
const ROWS_SHOWN: usize = 16;
const NAME_LETTERS: usize = 32;

pub(crate) struct Playlist {
    /// Each has its name as its description. Never empty.
    levels: Vec<Setup>,
    current: usize,
    /// The points so far, if the levels are a cup.
    cup: Option<Vec<Entrant>>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Entrant {
    #[serde(skip)]
    who: Who,
    name: String,
    points: u32,
}

/// A player keeps their points whichever car they take, and the computer's go with its car.
#[derive(Clone, Copy, PartialEq)]
enum Who {
    Player(PeerKey),
    Computer(u16),
}

/// Each seat or car that has a place at the end of a round: by the game's result, or else by taking the flag.
fn places(world: &World) -> Vec<(u16, usize)> {
    match world.result() {
        Some(result) => {
            result.sides.iter().flat_map(|side| side.seats.iter().map(|&seat| (seat, side.place.into()))).collect()
        }
        None => world.cars().filter(Car::finished).filter_map(|car| Some((car.seat_or_slot(), car.place()?))).collect(),
    }
}

/// Adds the points of a round, and sorts the entrants by their points.
fn award_points(cup: &mut Vec<Entrant>, outcome: &Outcome, world: &World) {
    let places = if outcome.was_stopped { Vec::new() } else { places(world) };
    // Every player enters the table, even without a place.
    let held = outcome.roster.members.iter().flat_map(|member| &member.cars);
    for (seat, place) in places.iter().copied().chain(held.map(|&seat| (seat, usize::MAX))) {
        let (who, name) = match outcome.roster.members.iter().find(|member| member.cars.contains(&seat)) {
            Some(member) => (Who::Player(member.key), one_line(&member.name)),
            None => (Who::Computer(seat), format!("computer {seat}")),
        };
        let points = POINTS.get(place - 1).copied().unwrap_or(0);
        match cup.iter_mut().find(|entrant| entrant.who == who) {
            Some(entrant) => entrant.points += points,
            None => cup.push(Entrant { who, name, points }),
        }
    }
    cup.sort_by_key(|entrant| Reverse(entrant.points));
}

/// A line for each entrant, with its place.
pub(crate) fn table(entrants: &[Entrant]) -> String {
    let line = |entrant: &Entrant| {
        let place = 1 + entrants.iter().filter(|other| other.points > entrant.points).count();
        format!("\n{place:>2}. {:.NAME_LETTERS$}: {}", entrant.name, entrant.points)
    };
    entrants.iter().take(ROWS_SHOWN).map(line).collect()
}

impl Playlist {
    pub fn new(levels: Vec<Setup>, is_a_cup: bool) -> Self {
        Self { levels, current: 0, cup: is_a_cup.then(Vec::new) }
    }

    /// The setup of the next round.
    pub fn setup(&self) -> Setup {
        let mut setup = self.levels[self.current].clone();
        if let Some(cup) = &self.cup {
            setup.description += &format!(", round {} of {}{}", self.current + 1, self.levels.len(), table(cup));
            setup.rounds_after = (self.levels.len() - self.current - 1) as u32;
        }
        setup
    }

    pub fn names(&self) -> Vec<&str> {
        self.levels.iter().map(|level| level.description.as_str()).collect()
    }

    /// Whether the host has other levels to pick from.
    #[cfg(feature = "window")]
    pub fn has_a_choice(&self) -> bool {
        self.levels.len() > 1 && self.cup.is_none()
    }

    /// Changes to the level with a name, or with none to the next.
    pub fn pick(&mut self, name: Option<&str>, session: &mut Session) -> Result<()> {
        anyhow::ensure!(self.cup.is_none(), "a cup plays its levels in turn");
        let names = self.names();
        let index = match name {
            Some(name) => names.iter().position(|known| known.eq_ignore_ascii_case(name)),
            None => Some((self.current + 1) % names.len()),
        };
        let index = index.with_context(|| format!("there is no such level; pick from {}", names.join(", ")))?;
        session.set_setup(self.levels[index].clone())?;
        self.current = index;
        Ok(())
    }

    /// In a cup, awards the points of a round and sets up the next. It gives the standings, and whether they are final.
    pub fn advance(&mut self, outcome: &Outcome, session: &mut Session) -> Result<Option<(Vec<Entrant>, bool)>> {
        let (Some(cup), Some(world)) = (&mut self.cup, session.confirmed_world()) else { return Ok(None) };
        award_points(cup, outcome, world);
        let standings = cup.clone();
        self.current = (self.current + 1) % self.levels.len();
        let is_final = self.current == 0;
        if is_final {
            cup.clear();
        }
        let mut setup = self.setup();
        if is_final {
            setup.description += &format!("\nThe last cup:{}", table(&standings));
        }
        session.set_setup(setup)?;
        Ok(Some((standings, is_final)))
    }
}

#[cfg(test)]
mod tests {
    use super::places;
    use rewheel_core::import::Scenario;
    use rewheel_core::vehicle::Input;
    use rewheel_core::world::{CarId, Command};

    #[test]
    fn a_place_goes_to_the_seat_that_drove_the_car() {
        let sprint = "physics = 2\nrules.seats = 2\nplane = [{}]
            course = { closed = false, checkpoint = [{ position = [0, 0, 5] }, { position = [0, 0, 40] }] }
            car = [
                { model = 'coupe', position = [-2, 0, 0], driver = 'player' },
                { model = 'coupe', position = [2, 0, 0], driver = 'player' },
            ]";
        let mut world = Scenario::from_toml(sprint, ".").unwrap().world().unwrap();
        let swap = [0, 1].map(|seat| Command::SetSeatCar { seat, car: Some(CarId::at_start(1 - seat)) });
        world.step(&[], &swap);
        // The cars are alike, so the seat with more throttle wins.
        let inputs = [255, 128].map(|throttle| Input { throttle, ..Input::default() });
        (0..720).for_each(|_| world.step(&inputs, &[]));

        let mut by_seat = places(&world);
        by_seat.sort_unstable();
        assert_eq!(by_seat, [(0, 1), (1, 2)]);
    }
}
