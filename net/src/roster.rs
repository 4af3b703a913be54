//! Who drives which car, and the chain of changes to that.
//!
//! A round is a chain of epochs. Within one, the members and their cars are fixed. A [`Change`] ends an epoch at a tick
//! and names the members of the next; an epoch's id hashes the whole chain before it, so two sides of a split never
//! mistake each other's packets for their own.

use rewheel_core::replay::{self, MatchId, PeerKey, Signature};
use rewheel_core::world::{Command, MAX_MATCH_DATA, MAX_SEAT_DATA, Request, World};
use serde::{Deserialize, Serialize};

use crate::local::Local;
use crate::peers::MAX_KNOWN_PEERS;
use crate::session::Secret;
use crate::settings::{MAX_LOCAL_PLAYERS, MAX_PEERS, is_joint_name};
use crate::setup::Manifest;
use crate::{Authority, Identity, Player, Setup, wire};

/// Commands that take effect at one tick, and their encoded size.
pub(crate) const MAX_COMMANDS: usize = 32;
pub(crate) const MAX_COMMAND_BYTES: usize = 4096;
/// Seats and car slots are numbered below this.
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

/// A tick of a round's log. The tick alone would not do: two sides of a split have the same ticks in other epochs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LogPosition {
    pub(crate) epoch: EpochId,
    pub(crate) tick: u32,
}

/// What a player brings to the seat that they take.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Choice {
    pub(crate) seat: u16,
    pub(crate) model: Option<u16>,
    pub(crate) data: Vec<u8>,
}

fn choices_fit(choices: &[Choice], most: usize) -> bool {
    choices.len() <= most && choices.iter().all(|choice| choice.data.len() <= MAX_SEAT_DATA)
}

/// Whether the ticks of an epoch run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RoundState {
    Running,
    Paused,
    /// The host has ended the round. No epoch follows.
    Stopped,
}

/// A member's command, with who that member was when it asked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AskedCommand {
    pub(crate) command: Command,
    seats: Vec<u16>,
    is_host: bool,
}

impl AskedCommand {
    pub(crate) fn request(&self) -> Request<'_> {
        Request::new(&self.command, &self.seats).from_host(self.is_host)
    }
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
    /// A seat or car slot for each of its players.
    pub(crate) cars: Vec<u16>,
}

impl Member {
    /// Whether it is this peer. A former incarnation of the same identity does not count.
    pub(crate) fn is(&self, local: &Local) -> bool {
        self.key == local.key && self.incarnation == local.incarnation
    }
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

pub(crate) fn commands_fit<'a>(commands: impl IntoIterator<Item = &'a Command>) -> bool {
    let commands = Vec::from_iter(commands);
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

/// `seats` has the seat of each player.
pub(crate) fn choices_of(players: &[Player], seats: &[u16]) -> Vec<Choice> {
    let choice = |(&seat, player): (&u16, &Player)| Choice { seat, model: player.model, data: player.data.clone() };
    seats.iter().zip(players).map(choice).collect()
}

/// How a round begins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RoundStart {
    /// Counts the rounds of one lobby, from 1.
    pub(crate) number: u32,
    pub(crate) id: MatchId,
    pub(crate) setup: Manifest,
    pub(crate) members: Vec<Member>,
    pub(crate) choices: Vec<Choice>,
    pub(crate) match_data: Vec<u8>,
    /// One from each member, if the setup draws its seed.
    pub(crate) secrets: Vec<Secret>,
    /// The players who were not ready. They watch until they ask for a seat.
    pub(crate) benched: Vec<PeerKey>,
}

impl RoundStart {
    pub(crate) fn is_valid(&self, setup: &Setup) -> bool {
        are_valid(&self.members)
            && choices_fit(&self.choices, MAX_PEERS * MAX_LOCAL_PLAYERS)
            && self.match_data.len() <= MAX_MATCH_DATA
            && self.secrets.len() == if setup.draws_seed { self.members.len() } else { 0 }
            && self.benched.len() <= MAX_KNOWN_PEERS + 1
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
    /// Carried out in its first tick, as far as they are allowed then.
    pub(crate) commands: Vec<AskedCommand>,
    /// What newcomers chose, which takes effect in its first tick too.
    pub(crate) choices: Vec<Choice>,
    /// The seats that have changed hands since the last tick that was run, in order.
    pub(crate) handovers: Vec<u16>,
    pub(crate) state: RoundState,
    /// Whether this or an earlier epoch began without a majority of the one before.
    pub(crate) alone: bool,
    /// Counts the changes of members, leaving out epochs that only brought commands.
    roster_number: u32,
}

impl Epoch {
    pub(crate) fn first(round_start: &RoundStart) -> Self {
        Self {
            id: EpochId::of(0, round_start),
            start: 0,
            members: round_start.members.clone(),
            vacant: Vec::new(),
            commands: Vec::new(),
            choices: Vec::new(),
            handovers: Vec::new(),
            state: RoundState::Running,
            alone: false,
            roster_number: 0,
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        are_valid(&self.members)
            && self.vacant.len().max(self.handovers.len()) <= MAX_CARS
            && choices_fit(&self.choices, MAX_PEERS * MAX_LOCAL_PLAYERS)
            && commands_fit(self.commands.iter().map(|asked| &asked.command))
            && self.commands.iter().all(|asked| asked.seats.len() <= MAX_LOCAL_PLAYERS)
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

    /// A command as the member with this key asks for it.
    pub(crate) fn asked_by(&self, key: PeerKey, command: &Command) -> Option<AskedCommand> {
        let index = self.index_of(key)?;
        Some(AskedCommand { command: command.clone(), seats: self.members[index].cars.clone(), is_host: index == 0 })
    }

    fn holder_of(&self, seat: u16) -> Option<PeerKey> {
        self.members.iter().find(|member| member.cars.contains(&seat)).map(|member| member.key)
    }

    /// The seats for a peer that wants to join `world`: those that wait for it, then those that no player has had, then
    /// those that wait for somebody else.
    pub(crate) fn cars_for(&self, key: PeerKey, players: &[Player], setup: &Setup, world: &World) -> Option<Vec<u16>> {
        let wait = setup.ticks_in(setup.retire_after);
        let is_open = |vacancy: &&Vacancy| match world.seat(vacancy.car.into()) {
            Some(seat) => seat.car().is_none_or(|car| !car.is_retired()),
            None => world.tick() <= vacancy.since.saturating_add(wait),
        };
        let waiting = || self.vacant.iter().filter(is_open);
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
    fn commands_left_at(&self, tick: u32) -> &[AskedCommand] {
        if tick == self.start { &self.commands } else { &[] }
    }

    /// Whether an epoch starting at `tick` has room for these commands.
    pub(crate) fn has_room_for(&self, commands: &[Command], tick: u32) -> bool {
        commands_fit(self.commands_left_at(tick).iter().map(|asked| &asked.command).chain(commands))
    }

    /// Whether `change` can follow this epoch. Only a peer that goes on alone may author one without being a member.
    pub(crate) fn admits(&self, change: &Change) -> bool {
        let Change { terms, signature, alone } = change;
        terms.parent == self.id
            && self.state != RoundState::Stopped
            && terms.tick >= self.start
            && change.is_valid()
            && self.has_room_for(&terms.commands, terms.tick)
            && (self.index_of(signature.key).is_some() || *alone && terms.members[0].key == signature.key)
            && signature.holds_for(&terms.digest())
    }

    /// A model counts only for a car that is new to its player. Changing the model mends a car, so otherwise a player
    /// could leave and return for a free repair.
    fn choices_after(&self, terms: &Terms, authority: Authority) -> Vec<Choice> {
        let choice = |member: &Member, seat: u16| {
            let choices = match self.index_of(member.key) {
                None => &terms.choices,
                Some(_) if terms.tick == self.start => &self.choices,
                Some(_) => return None,
            };
            let mut choice = choices.iter().find(|choice| choice.seat == seat)?.clone();
            let is_returning = self.vacant.iter().any(|vacancy| vacancy.car == seat && vacancy.owner == member.key);
            choice.model.take_if(|_| is_returning || authority == Authority::Nobody);
            Some(choice)
        };
        let of_member = |member: &Member| Vec::from_iter(member.cars.iter().filter_map(|&seat| choice(member, seat)));
        terms.members.iter().flat_map(of_member).collect()
    }

    /// The epoch that an admitted change begins.
    pub(crate) fn after(&self, change: &Change, authority: Authority) -> Self {
        let Terms { tick, members, commands, state, .. } = &change.terms;
        let mut vacant = self.vacant.clone();
        for member in &self.members {
            vacant.extend(member.cars.iter().map(|&car| Vacancy { car, since: *tick, owner: member.key }));
        }
        vacant.retain(|vacancy| members.iter().all(|member| !member.cars.contains(&vacancy.car)));
        let asked = commands.iter().filter_map(|command| self.asked_by(change.signature.key, command));
        let alone = self.alone || change.alone;
        let mut next = Self {
            id: EpochId::of(self.id.number.saturating_add(1), change),
            start: *tick,
            members: members.clone(),
            vacant,
            commands: self.commands_left_at(*tick).iter().cloned().chain(asked).collect(),
            choices: self.choices_after(&change.terms, authority),
            handovers: Vec::new(),
            state: *state,
            alone,
            roster_number: self.roster_number.saturating_add((*members != self.members || alone != self.alone).into()),
        };
        // An epoch that ran no tick has not told the world of its handovers yet.
        let is_pending = |seat: &u16| *tick == self.start && self.handovers.contains(seat);
        let has_changed_hands = |seat: &u16| is_pending(seat) || self.holder_of(*seat) != next.holder_of(*seat);
        next.handovers = (0..MAX_CARS as u16).filter(has_changed_hands).collect();
        next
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
    /// What the newcomer chose.
    pub(crate) choices: Vec<Choice>,
    pub(crate) state: RoundState,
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
        let Terms { members, commands, choices, .. } = &self.terms;
        are_valid(members) && commands_fit(commands) && choices_fit(choices, MAX_LOCAL_PLAYERS)
    }
}
