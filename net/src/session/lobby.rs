//! Before and between rounds. There is no server: every peer tells every other what it picked, in its profile.

use std::collections::{BTreeMap, BTreeSet};

use rewheel_core::Invalid;
use rewheel_core::replay::PeerKey;

use super::Session;
use crate::peers::RemotePeer;
use crate::relay::packet::start_of;
use crate::roster::Incarnation;
use crate::round::Round;
use crate::settings::{joint_name, validate_players};
use crate::wire::{self, KeyStart, Message, Profile};
use crate::{Failure, LobbyEntry, Phase, Player};

/// A peer in the lobby.
pub(super) struct Attendee {
    arrival: u32,
    pub(super) incarnation: Incarnation,
    /// Whether it is between rounds, with the setup that this peer has.
    pub(super) is_prepared: bool,
    pub(super) entry: LobbyEntry,
}

impl Session {
    /// This peer and those that it is in touch with: the host, and then the rest in order of arrival.
    pub fn lobby(&self) -> Vec<LobbyEntry> {
        self.attendees().into_iter().map(|attendee| attendee.entry).collect()
    }

    /// Changes who plays on this peer, and their names, cars and data, for the next round. A peer that joins a round
    /// under way can do so in the frame after [`setup`](Self::setup) has come, and one that watches because the round
    /// started without it, until it gets ready.
    ///
    /// # Errors
    /// A round is under way, there are too many players, a name is not printable, a player's data is too long, or a
    /// model cannot be driven.
    pub fn set_players(&mut self, players: Vec<Player>) -> Result<(), Invalid> {
        validate_players(&players)?;
        if matches!(self.phase(), Phase::Playing | Phase::Watching) && !self.is_sitting_out() {
            return Err(Invalid::new("players", "cannot change during a race"));
        }
        let is_unknown = |model: &u16| self.setup().is_some_and(|setup| !setup.may_pick(*model));
        if let Some(model) = players.iter().filter_map(|player| player.model).find(is_unknown) {
            return Err(Invalid::new("model", format!("is {model}, which is not a car that players may pick")));
        }
        self.local.settings.players = players;
        Ok(())
    }

    /// Says whether this peer's players are ready for the next round. The start of a round takes it back. If that
    /// started without them, getting ready asks for a seat in it.
    pub fn set_ready(&mut self, is_ready: bool) {
        if is_ready && self.is_sitting_out() {
            self.local.is_benched = false;
        } else {
            self.is_ready = is_ready;
        }
    }

    /// Whether this peer watches because the round started while its players were not ready.
    pub fn is_sitting_out(&self) -> bool {
        self.local.is_benched && self.is_in_a_round()
    }

    pub(super) fn rounds_begun(&self) -> u32 {
        self.round.as_ref().map_or(0, Round::number)
    }

    pub(super) fn profile(&self) -> Profile {
        Profile {
            version: self.sent_profile.as_ref().map_or(0, |sent| sent.version),
            players: self.local.settings.players.clone(),
            arrival: self.arrival.unwrap_or(u32::MAX),
            ready_after: self.is_ready.then(|| self.rounds_begun()),
            host: self.hosting.host,
            agenda: self.hosting.agenda.clone(),
            loaded: self.loaded.as_ref().map(|loaded| loaded.manifest),
            reaches: self.other_players_in_touch().map(|key| start_of(&key.0)).collect(),
            commitment: self.draws.commitment(&self.local),
        }
    }

    /// Tells everybody if this peer's profile has changed.
    pub(super) fn publish_profile(&mut self) {
        let mut profile = self.profile();
        if self.arrival.is_some() && self.sent_profile.as_ref() != Some(&profile) {
            profile.version = profile.version.saturating_add(1);
            let everybody: Vec<PeerKey> = self.peers.all.keys().copied().collect();
            self.peers.send_to_all(everybody, &Message::Profile(Box::new(profile.clone())));
            self.sent_profile = Some(profile);
        }
    }

    pub(super) fn receive_profile(&mut self, from: PeerKey, profile: Profile) -> Result<(), Failure> {
        if profile.has_removed(self.local.key) && self.hosting.agenda.is_none() {
            return Err(Failure::Removed);
        }
        if let Some(remote) = self.peers.all.get_mut(&from)
            && remote.profile.as_ref().is_none_or(|known| known.version <= profile.version)
            && profile.is_valid()
        {
            self.last_arrival_number = self.last_arrival_number.max(profile.arrival);
            remote.profile = Some(profile);
        }
        Ok(())
    }

    fn others_in_touch(&self) -> impl Iterator<Item = (PeerKey, &RemotePeer)> {
        self.peers.greeted().filter(|(_, it)| it.removed_at.is_none() && it.mutual_heartbeat(&self.local).is_some())
    }

    fn other_players_in_touch(&self) -> impl Iterator<Item = PeerKey> {
        self.others_in_touch().filter(|(_, remote)| !remote.players().is_empty()).map(|(key, _)| key)
    }

    /// The pairs of players who are not in touch, by name, as far as this peer and those that it hears can tell.
    pub(super) fn broken_links(&self) -> Vec<(String, String)> {
        let own = self.profile();
        let others = self.others_in_touch().filter_map(|(key, remote)| Some((key, remote.profile.as_ref()?)));
        let witnesses: BTreeMap<KeyStart, &Profile> =
            others.chain([(self.local.key, &own)]).map(|(key, profile)| (start_of(&key.0), profile)).collect();
        let players = || witnesses.iter().filter(|(_, profile)| !profile.players.is_empty());
        let reached = witnesses.values().flat_map(|profile| &profile.reaches);
        let everybody: BTreeSet<&KeyStart> = players().map(|(key, _)| key).chain(reached).collect();

        let mut pairs = BTreeSet::new();
        for (one, profile) in players() {
            for &other in everybody.iter().filter(|&&other| other != one && !profile.reaches.contains(other)) {
                // If both ends can report the pair it is put in order, so that it is listed once.
                let is_reported_twice = witnesses.contains_key(other);
                pairs.insert(if is_reported_twice { (one.min(other), one.max(other)) } else { (one, other) });
            }
        }

        let name_of = |key: &KeyStart| {
            let known = self.peers.all.iter().find(|(peer, it)| peer.0.starts_with(key) && !it.players().is_empty());
            let players = witnesses.get(key).map(|it| &it.players[..]).or(known.map(|(_, remote)| remote.players()));
            players.map_or_else(|| "another player".to_owned(), joint_name)
        };
        pairs.into_iter().map(|(one, other)| (name_of(one), name_of(other))).collect()
    }

    /// In the lobby, a hash of the host, the setup and the set of players that this peer is in touch with. All players
    /// are connected to each other, and agree on the next round, when their hashes are equal.
    pub(super) fn lobby_hash(&self) -> Option<[u8; 4]> {
        let loaded = self.loaded.as_ref().filter(|_| self.phase() == Phase::Lobby)?;
        let own = (!self.local.settings.players.is_empty()).then_some(self.local.key);
        let mut players: Vec<PeerKey> = self.other_players_in_touch().chain(own).collect();
        players.sort_unstable();
        blake3::hash(&wire::encode(&(self.hosting.host, loaded.manifest, players))).as_bytes().first_chunk().copied()
    }

    pub(super) fn attendees(&self) -> Vec<Attendee> {
        let lobby_hash = self.lobby_hash();
        let own = self.profile();
        let is_host = |peer: PeerKey| self.hosting.host == Some(peer);
        let others = self.others_in_touch().filter_map(|(peer, remote)| {
            let heartbeat = remote.mutual_heartbeat(&self.local)?;
            let profile = remote.profile.as_ref()?;
            let entry = LobbyEntry {
                peer,
                players: profile.players.clone(),
                ready: profile.ready_after == Some(heartbeat.round.as_ref().map_or(0, |progress| progress.number)),
                in_touch: lobby_hash.is_some() && heartbeat.lobby_hash == lobby_hash,
                is_host: is_host(peer),
                loading: heartbeat.loading.map(|percent| percent.min(100)),
            };
            let is_prepared = heartbeat.lobby_hash.is_some() && profile.loaded == own.loaded;
            Some(Attendee {
                arrival: profile.arrival,
                incarnation: remote.hello.as_ref()?.incarnation,
                is_prepared,
                entry,
            })
        });
        let mut attendees: Vec<Attendee> = others.collect();
        let is_prepared = lobby_hash.is_some();
        let entry = LobbyEntry {
            peer: self.local.key,
            players: own.players,
            ready: self.is_ready,
            in_touch: is_prepared,
            is_host: self.is_host(),
            loading: self.percent_loaded(),
        };
        attendees.push(Attendee { arrival: own.arrival, incarnation: self.local.incarnation, is_prepared, entry });
        attendees.sort_by_key(|attendee| (!attendee.entry.is_host, attendee.arrival, attendee.entry.peer));
        attendees
    }

    /// How far this peer is with the next setup, unless it has it.
    pub(super) fn percent_loaded(&self) -> Option<u8> {
        self.loading.as_ref().map(|loading| loading.percent()).or(self.loaded.is_none().then_some(0))
    }
}
