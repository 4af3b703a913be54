//! Holds one recording to a [`Rulebook`]: its start, its commands, and the inputs of the computer's cars.

use super::rulebook::Driving;
use super::seats::{Occupancy, Seats};
use super::{Fault, MatchReport, Origin, PeerKey, Roster, Rulebook, Summary, Tick};
use crate::vehicle::Input;
use crate::world::race::Rules;
use crate::world::{Behavior, CarId, CarSpawn, Command, Holder, Request, Start, World};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// Judges one recording, a tick at a time.
pub(super) struct Referee<'a> {
    rulebook: &'a Rulebook,
    seats: Seats,
    driving: Option<Driving>,
    /// What is left of the schedule.
    due: &'a [(u32, Command)],
    /// The cars whose model was picked as only a match allows.
    picked: BTreeSet<u16>,
    /// Whether the recording begins in the middle of a match, so that nobody knows who had which car before.
    begins_midway: bool,
    /// Whether its header names a match.
    is_match: bool,
    /// Whether its seed is not the official one, as only a match allows.
    has_drawn_seed: bool,
}

impl<'a> Referee<'a> {
    /// Checks a recording's beginning. One that begins in the middle of a match needs signers who are all `trusted`.
    pub fn admit(
        rulebook: &'a Rulebook,
        summary: &Summary,
        origin: &Origin,
        trusted: &BTreeSet<PeerKey>,
    ) -> Result<Self, Fault> {
        let mut seats = match rulebook.definitions.content().rules.seats {
            0 => Seats::new(rulebook.cars().map(|(_, spawn)| rulebook.has_engine(spawn.model)), summary.first_tick),
            count => Seats::new((0..count).map(|_| true), summary.first_tick),
        };
        seats.advance_to(summary.first_tick, &summary.rosters);
        let past = rulebook.schedule.partition_point(|(tick, _)| *tick < summary.first_tick);
        let due = &rulebook.schedule[past..];
        let mut referee = Self {
            rulebook,
            seats,
            driving: None,
            due,
            picked: BTreeSet::new(),
            begins_midway: false,
            is_match: summary.header.match_id.is_some(),
            has_drawn_seed: false,
        };
        match origin {
            Origin::Start(start) => referee.check_start(start)?,
            Origin::State(state) if rulebook.starts_with(state) => {}
            Origin::State(_) if referee.is_match => {
                check_signers(summary, trusted)?;
                referee.begins_midway = true;
            }
            Origin::State(_) => {
                return Err(Fault::mismatch("it begins with a saved state that is not the official start"));
            }
        }
        // A saved state lacks what the computer's drivers remember, so from there their inputs cannot be checked.
        if !referee.begins_midway {
            referee.driving = rulebook.opponents_for(summary.header.drivers)?;
        }
        Ok(referee)
    }

    /// Whether the recording's first state is taken on its signers' word.
    pub fn begins_midway(&self) -> bool {
        self.begins_midway
    }

    /// Hands the cars to those who drive them on the step that starts at `tick`.
    pub fn follow_rosters(&mut self, tick: u32, rosters: &[(u32, Roster)]) {
        self.seats.advance_to(tick, rosters);
    }

    /// Checks a step, given the world before it.
    pub fn allow(&mut self, before: &World, tick: &Tick) -> Result<(), Fault> {
        self.check_commands(before, &tick.commands)
            .and_then(|()| self.check_inputs(before, tick))
            .map_err(|fault| fault.at(tick.number))
    }

    /// Notes in a match's report all that was allowed only because its rosters say so.
    pub fn report(mut self, rosters: &[(u32, Roster)], peers: &mut MatchReport) {
        // A roster after the last tick drove nothing, but it would claim its cars' results.
        self.seats.advance_to(u32::MAX, rosters);
        let is_taken_over =
            |&seat: &u16| !self.rulebook.is_for_a_player(seat) && self.seats.occupancy(seat) != Occupancy::Untaken;
        peers.taken_over = self.seats.numbers().filter(is_taken_over).collect();
        peers.drawn_seed = self.has_drawn_seed;
        peers.picked = self.picked.into_iter().collect();
    }

    fn rules(&self) -> &'a Rules {
        &self.rulebook.definitions.content().rules
    }

    fn check_start(&mut self, start: &Start) -> Result<(), Fault> {
        let official = &self.rulebook.start;
        let differs = |what: core::fmt::Arguments| Err(Fault::mismatch(format_args!("{what} is not allowed")).at(0));
        self.has_drawn_seed = start.seed != official.seed;
        if self.has_drawn_seed && !(self.is_match && self.rules().drawn_seed) {
            return differs(format_args!("its seed, {},", start.seed));
        }
        if start.preset != official.preset && !self.allows_world_preset(start.preset) {
            return differs(format_args!("its preset"));
        }
        let is_from_a_lobby = |command: &Command| {
            matches!(command, Command::SetHolder { .. } | Command::SetSeatData { .. } | Command::SetMatchData(_))
        };
        let added = start.commands.get(official.commands.len()..).filter(|added| added.iter().all(is_from_a_lobby));
        let Some(added) = added else { return differs(format_args!("its number of cars and props")) };
        let mut slot = 0;
        for pair in start.commands.iter().zip(&official.commands) {
            match pair {
                (Command::SpawnCar(chosen), Command::SpawnCar(official)) => {
                    if let Some(what) = self.forbidden_choice(slot, chosen, official) {
                        return differs(format_args!("car {slot}'s {what}"));
                    }
                    slot += 1;
                }
                (chosen, official) if chosen == official => {}
                _ => return differs(format_args!("its placing of props")),
            }
        }
        self.check_additions(added).map_err(|fault| fault.at(0))
    }

    /// Checks the holders and the data that a lobby has added to the official start.
    fn check_additions(&mut self, added: &[Command]) -> Result<(), Fault> {
        if added.is_empty() {
            return Ok(());
        }
        let official = World::new(self.rulebook.definitions.clone(), &self.rulebook.start).map_err(Fault::mismatch)?;
        added.iter().try_for_each(|command| self.check_command(command, &official))
    }

    /// Names the first thing about a car's spawn that is neither official nor the player's to choose.
    fn forbidden_choice(&mut self, slot: u16, chosen: &CarSpawn, official: &CarSpawn) -> Option<&'static str> {
        let rules = self.rules();
        let free = self.is_players(slot);
        let mut is_model_allowed = chosen.model == official.model || free && rules.cars.contains(&chosen.model);
        if !is_model_allowed && self.seats.occupancy(slot) != Occupancy::Untaken && self.lobby_offers(chosen.model) {
            self.picked.insert(slot);
            is_model_allowed = true;
        }
        let mut rest = *chosen;
        (rest.model, rest.upgrades, rest.behavior) = (official.model, official.upgrades, official.behavior);
        [
            (is_model_allowed, "model"),
            (chosen.upgrades == official.upgrades || free && rules.upgrades.contains(&chosen.upgrades), "upgrade"),
            (chosen.behavior == official.behavior || free && self.rules_list_preset(chosen.behavior), "preset"),
            (chosen.pose == official.pose, "starting place"),
            (chosen.speed == official.speed, "starting speed"),
            (rest == *official, "set of aids and components"),
        ]
        .into_iter()
        .find_map(|(allowed, what)| (!allowed).then_some(what))
    }

    fn check_commands(&mut self, before: &World, commands: &[Command]) -> Result<(), Fault> {
        for command in commands {
            if let [(at, scheduled), later @ ..] = self.due
                && *at == before.tick()
                && scheduled == command
            {
                self.due = later;
            } else {
                self.check_command(command, before)?;
            }
        }
        if let Some((_, missing)) = self.due.first().filter(|(at, _)| *at <= before.tick()) {
            return Err(refusal("it lacks the scenario's", missing));
        }
        // A saved state does not say whether its first roster has been told to the world already.
        let is_checked = self.rules().seats > 0 && !self.begins_midway;
        match is_checked.then(|| self.seats.unannounced_handover(before.tick())).flatten() {
            Some(seat) => Err(Fault::mismatch(format_args!("seat {seat}'s holder is not the one in its roster"))),
            None => Ok(()),
        }
    }

    /// Checks a command that is not the scenario's: it must follow from the rosters, or be one that a player may give.
    fn check_command(&mut self, command: &Command, before: &World) -> Result<(), Fault> {
        let is_vacated = |car| self.seats.occupancy(seat_of(car, before)) == Occupancy::Vacated;
        let retires_a_leaver = matches!(*command, Command::Retire(car) if is_vacated(car));
        let had_a_bot = |seat| {
            !self.begins_midway
                && self.rulebook.start().commands.contains(&Command::SetHolder { seat, holder: Holder::Bot })
        };
        let is_allowed = retires_a_leaver
            || self.rules().seats > 0 && self.seats.accept_handover(command, before.tick(), had_a_bot)
            || self.allows(command, before)
            || self.accept_late_pick(command, before);
        if is_allowed { Ok(()) } else { Err(refusal("the rules do not allow its", command)) }
    }

    fn check_inputs(&mut self, before: &World, tick: &Tick) -> Result<(), Fault> {
        let Some(drive) = &mut self.driving else { return Ok(()) };
        for &slot in self.rulebook.computer_cars() {
            let recorded = tick.input(slot.into());
            // As in a match, the computer's driver runs even while a peer has its car.
            let is_computers = drive(slot.into(), before) == recorded;
            let problem = match self.seats.occupancy(slot) {
                Occupancy::Untaken if !is_computers => "is not what the computer gives",
                Occupancy::Vacated if !is_computers && recorded != Input::STOPPING => "comes from a peer that has left",
                _ => continue,
            };
            return Err(Fault::mismatch(format_args!("car {slot}'s input {problem}")));
        }
        Ok(())
    }

    /// Whether some player may give a command on the step from `before`: as the game says, or else as the rules do.
    fn allows(&self, command: &Command, before: &World) -> bool {
        let players: Vec<u16> = self.seats.numbers().filter(|&seat| self.is_players(seat)).collect();
        let of_all_players = Request::new(command, &players);
        let by_the_rules = match command {
            Command::SetWorldPreset(preset) => self.allows_world_preset(*preset),
            _ => before.rules_allow(&of_all_players),
        };
        let is_granted = |request: Request<'_>| before.game_allows(&request).unwrap_or(by_the_rules);
        let mut askers = self.seats.askers(before.tick()).peekable();
        match askers.peek() {
            None => is_granted(of_all_players),
            Some(_) => askers.any(|asker| is_granted(Request::new(command, &asker.seats).from_host(asker.is_host))),
        }
    }

    /// Accepts a command if it gives a peer that joins at this tick another model, of those that the lobby offers.
    fn accept_late_pick(&mut self, command: &Command, before: &World) -> bool {
        let Command::ChangeCar { car, model } = *command else { return false };
        let is_pick = self.lobby_offers(model)
            && before.car(car.slot.into()).is_some_and(|present| present.model() != model)
            && self.seats.take_pick(seat_of(car, before), before.tick());
        if is_pick {
            self.picked.insert(car.slot);
        }
        is_pick
    }

    /// A lobby offers the cars that the rules list, or every car with an engine if they list none.
    fn lobby_offers(&self, model: u16) -> bool {
        let listed = &self.rules().cars;
        self.rulebook.has_engine(model) && (listed.is_empty() || listed.contains(&model))
    }

    /// A trailer is part of the task, so it is nobody's to choose.
    fn is_players(&self, slot: u16) -> bool {
        let is_computers = self.rulebook.computer_cars().contains(&slot)
            && self.seats.occupancy(slot) == Occupancy::Untaken
            && !self.begins_midway;
        self.seats.can_be_driven(slot) && !is_computers
    }

    fn rules_list_preset(&self, behavior: Behavior) -> bool {
        matches!(behavior, Behavior::Own(preset) if self.rules().presets.contains(&preset))
    }

    /// The world's preset is the player's to choose only if that leaves the opponents as they are.
    fn allows_world_preset(&self, preset: u8) -> bool {
        let is_opponent = |slot: u16| self.seats.can_be_driven(slot) && !self.is_players(slot);
        let follows = |(slot, car): (u16, &CarSpawn)| is_opponent(slot) && car.behavior == Behavior::World;
        self.rules_list_preset(Behavior::Own(preset)) && !self.rulebook.cars().any(follows)
    }
}

/// The number of a car's seat; in a world without seats, its slot.
fn seat_of(car: CarId, world: &World) -> u16 {
    world.car(car.slot.into()).map_or(car.slot, |car| car.seat_or_slot())
}

fn refusal(why: &str, command: &Command) -> Fault {
    let text = alloc::format!("{command:?}");
    let name = text.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
    Fault::mismatch(format_args!("{why} command {name}"))
}

/// Anyone can make up a state and call it the middle of a match. The verifier checks the signatures themselves last.
fn check_signers(summary: &Summary, trusted: &BTreeSet<PeerKey>) -> Result<(), Fault> {
    let signatures = &summary.signatures;
    if !signatures.is_empty() && signatures.iter().all(|signature| trusted.contains(&signature.key)) {
        return Ok(());
    }
    Err(Fault::unsupported(format_args!(
        "its peer joined the match at tick {}, and what came before cannot be checked; \
         verify the recording of a peer that has the start, or give the keys of its signers",
        summary.first_tick
    )))
}
