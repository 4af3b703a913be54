//! Before and between races. There is no server: every peer tells every other what it picked, and the player who has
//! been there longest starts the race once all are ready and reach each other.

use std::sync::Arc;

use rewheel_core::Invalid;
use rewheel_core::replay::{MatchId, PeerKey};
use tracing::debug;

use super::{Session, SharedSetup};
use crate::race::{RESEND_INTERVAL, Race};
use crate::roster::{Incarnation, Member, RaceStart, assign_cars, picks_of};
use crate::settings::{MAX_PEERS, joint_name, validate_players};
use crate::wire::{self, Message, Profile};
use crate::{Failure, LobbyEntry, Phase, Player};

/// A peer in the lobby.
struct Attendee {
    arrival: u32,
    incarnation: Incarnation,
    entry: LobbyEntry,
}

impl Session {
    /// This peer and those that it is in touch with, in order of arrival.
    pub fn lobby(&self) -> Vec<LobbyEntry> {
        self.attendees().into_iter().map(|attendee| attendee.entry).collect()
    }

    /// Changes who plays on this peer, and their names and cars, for the next race. A peer that joins a race
    /// under way can do so in the frame after [`setup`](Self::setup) has come.
    ///
    /// # Errors
    /// A race is under way, there are too many players, a name is not printable, or a model cannot be driven.
    pub fn set_players(&mut self, players: Vec<Player>) -> Result<(), Invalid> {
        validate_players(&players)?;
        if matches!(self.phase(), Phase::Playing | Phase::Watching) {
            return Err(Invalid::new("players", "cannot change during a race"));
        }
        let is_unknown = |model: &u16| self.setup().is_some_and(|setup| !setup.may_pick(*model));
        if let Some(model) = players.iter().filter_map(|player| player.model).find(is_unknown) {
            return Err(Invalid::new("model", format!("is {model}, which is not a car that players may pick")));
        }
        self.local.settings.players = players;
        self.is_profile_stale = true;
        Ok(())
    }

    /// Says whether this peer's players are ready for the next race. The start of a race takes it back.
    pub fn set_ready(&mut self, is_ready: bool) {
        self.is_profile_stale |= std::mem::replace(&mut self.is_ready, is_ready) != is_ready;
    }

    fn races_begun(&self) -> u32 {
        self.race.as_ref().map_or(0, Race::number)
    }

    pub(super) fn profile(&self) -> Profile {
        let players = self.local.settings.players.clone();
        let arrival = self.arrival.unwrap_or(u32::MAX);
        let ready_after = self.is_ready.then(|| self.races_begun());
        Profile { version: self.profile_version, players, arrival, ready_after }
    }

    pub(super) fn receive_profile(&mut self, from: PeerKey, profile: Profile) {
        if let Some(remote) = self.peers.all.get_mut(&from)
            && remote.profile.as_ref().is_none_or(|known| known.version <= profile.version)
            && validate_players(&profile.players).is_ok()
        {
            self.last_arrival_number = self.last_arrival_number.max(profile.arrival);
            remote.profile = Some(profile);
        }
    }

    /// In the lobby, a hash of the set of players that this peer is in touch with. All players are connected to each
    /// other when their hashes are equal.
    pub(super) fn lobby_hash(&self) -> Option<[u8; 4]> {
        (self.phase() == Phase::Lobby).then(|| {
            let others = self
                .peers
                .greeted()
                .filter(|(_, it)| !it.players().is_empty() && it.mutual_heartbeat(&self.local).is_some());
            let own = (!self.local.settings.players.is_empty()).then_some(self.local.key);
            let mix = |sum: [u8; 4], key: PeerKey| std::array::from_fn(|index| sum[index] ^ key.0[index]);
            others.map(|(key, _)| key).chain(own).fold([0; 4], mix)
        })
    }

    fn attendees(&self) -> Vec<Attendee> {
        let lobby_hash = self.lobby_hash();
        let Profile { players, arrival, .. } = self.profile();
        let entry = LobbyEntry { peer: self.local.key, players, ready: self.is_ready, in_touch: lobby_hash.is_some() };
        let others = self.peers.greeted().filter_map(|(peer, remote)| {
            let heartbeat = remote.mutual_heartbeat(&self.local)?;
            let profile = remote.profile.as_ref()?;
            let ready = profile.ready_after == Some(heartbeat.race.as_ref().map_or(0, |progress| progress.number));
            let in_touch = lobby_hash.is_some() && heartbeat.lobby_hash == lobby_hash;
            let entry = LobbyEntry { peer, players: profile.players.clone(), ready, in_touch };
            Some(Attendee { arrival: profile.arrival, incarnation: remote.hello.as_ref()?.incarnation, entry })
        });
        let mut attendees: Vec<_> =
            others.chain([Attendee { arrival, incarnation: self.local.incarnation, entry }]).collect();
        attendees.sort_by_key(|attendee| (attendee.arrival, attendee.entry.peer));
        attendees
    }

    /// The next race, if it is for this peer to start it now.
    fn race_to_start(&self) -> Option<RaceStart> {
        let setup = self.setup().filter(|_| self.is_ready && self.phase() == Phase::Lobby)?;
        let mut attendees = self.attendees();
        attendees.retain(|attendee| !attendee.entry.players.is_empty());
        let heartbeats =
            || self.peers.greeted().filter_map(|(_, remote)| remote.fresh_heartbeat(&self.local)?.race.as_ref());
        let is_racing =
            |progress: &&wire::Progress| progress.signed.is_none() && matches!(progress.role, wire::Role::Playing(_));
        let last = heartbeats().map(|progress| progress.number).fold(self.races_begun(), u32::max);
        let needed = if last == 0 { setup.players } else { 1 };
        let can_start = attendees.first()?.entry.peer == self.local.key
            && attendees.iter().all(|attendee| attendee.entry.ready && attendee.entry.in_touch)
            && attendees.iter().map(|attendee| attendee.entry.players.len()).sum::<usize>() >= needed
            && heartbeats().find(is_racing).is_none();
        // A peer that has just joined and hears nobody yet must not start a race by itself.
        let knows_everybody = self.arrival == Some(0) || self.race.is_some() || attendees.len() > 1;
        if !can_start || !knows_everybody {
            return None;
        }

        let mut free = setup.seats();
        let mut members = Vec::new();
        let mut picks = Vec::new();
        for Attendee { incarnation, entry: LobbyEntry { peer, players, .. }, .. } in attendees {
            let Some(cars) = assign_cars(&players, &free).filter(|_| members.len() < MAX_PEERS) else { continue };
            free.retain(|car| !cars.contains(car));
            picks.extend(picks_of(&players, &cars));
            members.push(Member { key: peer, incarnation, name: joint_name(&players), cars });
        }
        let number = last.saturating_add(1);
        let unique = wire::encode(&(number, &members));
        let id = MatchId(bytemuck::pod_read_unaligned(&blake3::derive_key("rewheel-net match id", &unique)[..16]));
        Some(RaceStart { number, id, members, picks })
    }

    /// Starts the next race if that is due, and tells the peers that have not heard of the present one.
    pub(super) fn run_lobby(&mut self) -> Result<(), Failure> {
        if let Some(race_start) = self.race_to_start() {
            debug!("every player is ready and in touch, and this peer has been here longest, so it starts the race");
            self.begin(race_start)?;
        }
        let Some(race) = self.race.as_ref().filter(|race| !race.ledger.runner.is_over()) else { return Ok(()) };
        for key in self.peers.keys() {
            let Some(remote) = self.peers.all.get_mut(&key) else { continue };
            let heartbeat = remote.fresh_heartbeat(&self.local).filter(|heartbeat| heartbeat.has_setup);
            let is_behind =
                heartbeat.is_some_and(|heartbeat| heartbeat.race.as_ref().is_none_or(|it| it.number < race.number()));
            if is_behind && self.local.is_due(&mut remote.next_resend, RESEND_INTERVAL) {
                self.peers.send(key, &Message::Begin(race.ledger.race_start.clone()));
            }
        }
        Ok(())
    }

    pub(super) fn receive_race_start(&mut self, from: PeerKey, race_start: RaceStart) -> Result<(), Failure> {
        let is_free = match (self.phase(), &self.race) {
            (Phase::Lobby, _) => true,
            // The members have moved on, and nobody holds the rest of this race any more.
            (Phase::Watching, Some(race)) => race.ledger.epoch.index_of(from).is_some(),
            _ => false,
        };
        if is_free && race_start.number > self.races_begun() { self.begin(race_start) } else { Ok(()) }
    }

    fn begin(&mut self, race_start: RaceStart) -> Result<(), Failure> {
        let Some(SharedSetup { setup, .. }) = self.setup.as_ref().filter(|_| race_start.is_valid()) else {
            return Ok(());
        };
        if let Some(race) = &mut self.race {
            race.ledger.close_recording(&[], &mut self.local);
        }
        self.race = Some(Race::begin(Arc::clone(setup), race_start, &mut self.local).map_err(Failure::Refused)?);
        self.set_ready(false);
        for remote in self.peers.all.values_mut() {
            remote.feed = None;
        }
        Ok(())
    }
}
