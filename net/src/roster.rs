//! Who drives which car, and the chain of changes to that.
//!
//! A race is a chain of epochs. Within one, the members and their cars are fixed. A [`Change`] ends an epoch at a tick
//! and names the members of the next; an epoch's id hashes the whole chain before it, so two sides of a split never
//! mistake each other's packets for their own.

use rewheel_core::replay::{self, MatchId, PeerKey, Signature};
use rewheel_core::world::Command;
use serde::{Deserialize, Serialize};

use crate::settings::{MAX_LOCAL_PLAYERS, MAX_PEERS, is_joint_name};
use crate::{Authority, Identity, Player, Setup, wire};

/// Commands that take effect at one tick, and their encoded size.
pub(crate) const MAX_COMMANDS: usize = 32;
pub(crate) const MAX_COMMAND_BYTES: usize = 4096;
const MAX_CARS: usize = 256;

/// A random number for each session. A peer that was restarted has the same key but has forgotten its Paxos promises,
/// so it must count as a new member.
pub(crate) type Incarnation = [u8; 8];

/// Names an epoch among all epochs of all matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct EpochId {
    pub(crate) number: u32,
    hash: [u8; 8],
}

impl EpochId {
    fn of(number: u32, cause: &impl Serialize) -> Self {
        Self { number, hash: bytemuck::pod_read_unaligned(&digest("rewheel-net epoch", cause)[..8]) }
    }
}

/// A tick of a race's log. The tick alone would not do: two sides of a split have the same ticks in other epochs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LogPosition {
    pub(crate) epoch: EpochId,
    pub(crate) tick: u32,
}

/// The model that a player chose for the car in a slot.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct CarPick {
    pub(crate) slot: u16,
    pub(crate) model: u16,
}

fn digest(purpose: &str, value: &impl Serialize) -> [u8; 32] {
    blake3::derive_key(purpose, &wire::encode(value))
}

/// A peer that drives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) key: PeerKey,
    pub(crate) incarnation: Incarnation,
    pub(crate) name: String,
    /// A car slot for each of its players.
    pub(crate) cars: Vec<u16>,
}

/// Whether the counts and names are within the limits, and no key or car appears twice.
fn are_valid(members: &[Member]) -> bool {
    let is_valid = |(index, member): (usize, &Member)| {
        let earlier = &members[..index];
        let is_own = |(nth, car): (usize, &u16)| {
            usize::from(*car) < MAX_CARS
                && !member.cars[..nth].contains(car)
                && earlier.iter().all(|other| !other.cars.contains(car))
        };
        is_joint_name(&member.name)
            && (1..=MAX_LOCAL_PLAYERS).contains(&member.cars.len())
            && member.cars.iter().enumerate().all(is_own)
            && earlier.iter().all(|other| other.key != member.key)
    };
    (1..=MAX_PEERS).contains(&members.len()) && members.iter().enumerate().all(is_valid)
}

pub(crate) fn commands_fit(commands: &[Command]) -> bool {
    commands.len() <= MAX_COMMANDS && wire::encode(&commands).len() <= MAX_COMMAND_BYTES
}

/// Gives each player the slot that they ask for, or else the first of `free`. `None` if there are too few.
pub(crate) fn assign_cars(players: &[Player], free: &[u16]) -> Option<Vec<u16>> {
    let mut free = free.to_vec();
    let take = |player: &Player| {
        let index = free.iter().position(|&car| Some(car) == player.slot).unwrap_or(0);
        (index < free.len()).then(|| free.remove(index))
    };
    players.iter().map(take).collect()
}

/// The picks of those players who made one. `cars` has the slot of each player.
pub(crate) fn picks_of(players: &[Player], cars: &[u16]) -> Vec<CarPick> {
    cars.iter().zip(players).filter_map(|(&slot, player)| Some(CarPick { slot, model: player.model? })).collect()
}

/// How a race begins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RaceStart {
    /// Counts the races of one lobby, from 1.
    pub(crate) number: u32,
    pub(crate) id: MatchId,
    pub(crate) members: Vec<Member>,
    /// The cars that players picked.
    pub(crate) picks: Vec<CarPick>,
}

impl RaceStart {
    pub(crate) fn is_valid(&self) -> bool {
        are_valid(&self.members) && self.picks.len() <= MAX_PEERS * MAX_LOCAL_PLAYERS
    }
}

/// The car of a player who is gone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Vacancy {
    pub(crate) car: u16,
    pub(crate) since: u32,
    owner: PeerKey,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Epoch {
    pub(crate) id: EpochId,
    /// The tick of the state from which it starts.
    pub(crate) start: u32,
    pub(crate) members: Vec<Member>,
    pub(crate) vacant: Vec<Vacancy>,
    /// Carried out in its first tick.
    pub(crate) commands: Vec<Command>,
    /// The cars that newcomers picked, which take effect in its first tick too.
    pub(crate) picks: Vec<CarPick>,
    /// Whether this or an earlier epoch began without a majority of the one before.
    pub(crate) alone: bool,
    /// Counts the changes of members, leaving out epochs that only brought commands.
    roster_number: u32,
}

impl Epoch {
    pub(crate) fn first(race_start: &RaceStart) -> Self {
        Self {
            id: EpochId::of(0, race_start),
            start: 0,
            members: race_start.members.clone(),
            vacant: Vec::new(),
            commands: Vec::new(),
            picks: Vec::new(),
            alone: false,
            roster_number: 0,
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        are_valid(&self.members) && self.vacant.len().max(self.picks.len()) <= MAX_CARS && commands_fit(&self.commands)
    }

    /// The cars of all members, in the order of a row of inputs.
    pub(crate) fn cars(&self) -> impl Iterator<Item = u16> {
        self.members.iter().flat_map(|member| member.cars.iter().copied())
    }

    pub(crate) fn index_of(&self, key: PeerKey) -> Option<usize> {
        self.members.iter().position(|member| member.key == key)
    }

    pub(crate) fn roster(&self) -> replay::Roster {
        let recorded = |it: &Member| replay::Member { key: it.key, name: it.name.clone(), cars: it.cars.clone() };
        let members = self.members.iter().map(recorded).collect();
        replay::Roster { epoch: self.roster_number, members, alone: self.alone }
    }

    pub(crate) fn may_issue(&self, key: PeerKey, command: &Command, authority: Authority) -> bool {
        self.index_of(key).is_some_and(|index| match authority {
            Authority::Nobody => false,
            Authority::OwnCars => {
                index == 0 || command.car().is_some_and(|car| self.members[index].cars.contains(&car.slot))
            }
            Authority::Anyone => true,
        })
    }

    /// The cars for a peer that wants to join at `tick`: those that wait for it, then those that no player has had,
    /// then those that wait for somebody else.
    pub(crate) fn cars_for(&self, key: PeerKey, players: &[Player], setup: &Setup, tick: u32) -> Option<Vec<u16>> {
        let wait = setup.ticks_in(setup.retire_after);
        let waiting = || self.vacant.iter().filter(|vacancy| tick <= vacancy.since.saturating_add(wait));
        let own: Vec<u16> = waiting().filter(|vacancy| vacancy.owner == key).map(|vacancy| vacancy.car).collect();
        if own.len() >= players.len() {
            return assign_cars(players, &own);
        }
        let mut free = setup.seats();
        free.retain(|&car| self.cars().chain(self.vacant.iter().map(|vacancy| vacancy.car)).all(|used| used != car));
        let of_others = waiting().filter(|vacancy| vacancy.owner != key).map(|vacancy| vacancy.car);
        assign_cars(players, &own.into_iter().chain(free).chain(of_others).collect::<Vec<_>>())
    }

    /// The commands that an epoch starting at `tick` takes over, because this one never ran them.
    pub(crate) fn commands_left_at(&self, tick: u32) -> &[Command] {
        if tick == self.start { &self.commands } else { &[] }
    }

    /// Whether `change` can follow this epoch. Only a peer that goes on alone may author one without being a member.
    pub(crate) fn admits(&self, change: &Change) -> bool {
        let Change { terms, signature, alone } = change;
        terms.parent == self.id
            && terms.tick >= self.start
            && change.is_valid()
            && commands_fit(&[self.commands_left_at(terms.tick), &terms.commands].concat())
            && (self.index_of(signature.key).is_some() || *alone && terms.members[0].key == signature.key)
            && signature.holds_for(&terms.digest())
    }

    /// A pick counts only for a car that is new to its player. Changing the model mends a car, so otherwise a player
    /// could leave and return for a free repair.
    fn picks_after(&self, terms: &Terms) -> Vec<CarPick> {
        let pick = |member: &Member, car: u16| {
            let is_returning = self.vacant.iter().any(|vacancy| vacancy.car == car && vacancy.owner == member.key);
            let picks = match self.index_of(member.key) {
                None if !is_returning => &terms.picks,
                Some(_) if terms.tick == self.start => &self.picks,
                _ => return None,
            };
            picks.iter().find(|pick| pick.slot == car).copied()
        };
        terms.members.iter().flat_map(|member| member.cars.iter().filter_map(move |&car| pick(member, car))).collect()
    }

    /// The epoch that an admitted change begins.
    pub(crate) fn after(&self, change: &Change, authority: Authority) -> Self {
        let Terms { tick, members, commands, .. } = &change.terms;
        let picks = if authority == Authority::Nobody { Vec::new() } else { self.picks_after(&change.terms) };
        let mut vacant = self.vacant.clone();
        for member in &self.members {
            vacant.extend(member.cars.iter().map(|&car| Vacancy { car, since: *tick, owner: member.key }));
        }
        vacant.retain(|vacancy| members.iter().all(|member| !member.cars.contains(&vacancy.car)));
        let allowed = commands.iter().filter(|command| self.may_issue(change.signature.key, command, authority));
        let alone = self.alone || change.alone;
        Self {
            id: EpochId::of(self.id.number.saturating_add(1), change),
            start: *tick,
            members: members.clone(),
            vacant,
            commands: self.commands_left_at(*tick).iter().chain(allowed).cloned().collect(),
            picks,
            alone,
            roster_number: self.roster_number.saturating_add((*members != self.members || alone != self.alone).into()),
        }
    }
}

/// What the author of a change signs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) parent: EpochId,
    /// The tick at which the parent ends.
    pub(crate) tick: u32,
    pub(crate) members: Vec<Member>,
    /// The author's own commands.
    pub(crate) commands: Vec<Command>,
    /// The cars that the newcomer picked.
    pub(crate) picks: Vec<CarPick>,
}

impl Terms {
    fn digest(&self) -> [u8; 32] {
        digest("rewheel-net change", self)
    }

    pub(crate) fn sign(self, author: &Identity, alone: bool) -> Change {
        Change { signature: author.sign(&self.digest()), terms: self, alone }
    }
}

/// The step from one epoch to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) terms: Terms,
    /// Others may carry a change through for its author, so this is what says whose commands it holds.
    pub(crate) signature: Signature,
    /// Agreed by less than a majority. Not signed, since whoever carries the change through may have to set it.
    pub(crate) alone: bool,
}

impl Change {
    pub(crate) fn is_valid(&self) -> bool {
        let Terms { members, commands, picks, .. } = &self.terms;
        are_valid(members) && commands_fit(commands) && picks.len() <= MAX_LOCAL_PLAYERS
    }
}
