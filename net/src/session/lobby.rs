//! Before and between races. There is no server: every peer tells every other what it picked, and the player who has
//! been there longest starts the race once all are ready and reach each other.

use std::sync::Arc;

use rewheel_core::Invalid;
use rewheel_core::replay::{MatchId, PeerKey};

use super::Session;
use crate::race::{REMINDER_INTERVAL, Race};
use crate::roster::{Member, Opening, Visit, picks_of, seat};
use crate::settings::{MAX_PEERS, joint_name, validate_players};
use crate::wire::{self, Message, Profile};
use crate::{Failure, LobbyEntry, Phase, Player};

/// A peer in the lobby.
struct Guest {
    arrival: u32,
    visit: Visit,
    entry: LobbyEntry,
}

impl Session {
    /// This peer and those that it is in touch with, in order of arrival.
    pub fn lobby(&self) -> Vec<LobbyEntry> {
        self.guests().into_iter().map(|guest| guest.entry).collect()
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
        (self.local.settings.players, self.is_profile_stale) = (players, true);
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
        let (players, arrival) = (self.local.settings.players.clone(), self.arrival.unwrap_or(u32::MAX));
        let ready_after = self.is_ready.then(|| self.races_begun());
        Profile { edition: self.profile_edition, players, arrival, ready_after }
    }

    pub(super) fn receive_profile(&mut self, from: PeerKey, profile: Profile) {
        if let Some(contact) = self.contacts.all.get_mut(&from)
            && contact.profile.as_ref().is_none_or(|known| known.edition <= profile.edition)
            && validate_players(&profile.players).is_ok()
        {
            self.last_ticket = self.last_ticket.max(profile.arrival);
            contact.profile = Some(profile);
        }
    }

    /// In the lobby, a hash of the set of players that this peer is in touch with.
    pub(super) fn company(&self) -> Option<[u8; 4]> {
        (self.phase() == Phase::Lobby).then(|| {
            let others = self
                .contacts
                .greeted()
                .filter(|(_, it)| !it.players().is_empty() && it.mutual_beat(&self.local).is_some());
            let own = (!self.local.settings.players.is_empty()).then_some(self.local.key);
            let mix = |sum: [u8; 4], key: PeerKey| std::array::from_fn(|index| sum[index] ^ key.0[index]);
            others.map(|(key, _)| key).chain(own).fold([0; 4], mix)
        })
    }

    fn guests(&self) -> Vec<Guest> {
        let company = self.company();
        let Profile { players, arrival, .. } = self.profile();
        let entry = LobbyEntry { peer: self.local.key, players, ready: self.is_ready, in_touch: company.is_some() };
        let others = self.contacts.greeted().filter_map(|(peer, contact)| {
            let (beat, profile) = (contact.mutual_beat(&self.local)?, contact.profile.as_ref()?);
            let ready = profile.ready_after == Some(beat.race.as_ref().map_or(0, |progress| progress.number));
            let in_touch = company.is_some() && beat.company == company;
            let entry = LobbyEntry { peer, players: profile.players.clone(), ready, in_touch };
            Some(Guest { arrival: profile.arrival, visit: contact.hello.as_ref()?.visit, entry })
        });
        let mut guests: Vec<_> = others.chain([Guest { arrival, visit: self.local.visit, entry }]).collect();
        guests.sort_by_key(|guest| (guest.arrival, guest.entry.peer));
        guests
    }

    /// The next race, if it is for this peer to start it now.
    fn opening(&self) -> Option<Opening> {
        let setup = self.setup().filter(|_| self.is_ready && self.phase() == Phase::Lobby)?;
        let mut guests = self.guests();
        guests.retain(|guest| !guest.entry.players.is_empty());
        let beats =
            || self.contacts.greeted().filter_map(|(_, contact)| contact.fresh_beat(&self.local)?.race.as_ref());
        let is_racing =
            |progress: &&wire::Progress| progress.signed.is_none() && matches!(progress.role, wire::Role::Playing(_));
        let last = beats().map(|progress| progress.number).fold(self.races_begun(), u32::max);
        let needed = if last == 0 { setup.players } else { 1 };
        let can_start = guests.first()?.entry.peer == self.local.key
            && guests.iter().all(|guest| guest.entry.ready && guest.entry.in_touch)
            && guests.iter().map(|guest| guest.entry.players.len()).sum::<usize>() >= needed
            && beats().find(is_racing).is_none();
        // A newcomer must not take its first acquaintances for the whole match.
        let knows_everybody = self.arrival == Some(0) || self.race.is_some() || guests.len() > 1;
        (can_start && knows_everybody).then_some(())?;

        let (mut free, mut members, mut picks) = (setup.seats(), Vec::new(), Vec::new());
        for Guest { visit, entry: LobbyEntry { peer, players, .. }, .. } in guests {
            let Some(cars) = seat(&players, &free).filter(|_| members.len() < MAX_PEERS) else { continue };
            free.retain(|car| !cars.contains(car));
            picks.extend(picks_of(&players, &cars));
            members.push(Member { key: peer, visit, name: joint_name(&players), cars });
        }
        let number = last.saturating_add(1);
        let unique = wire::encode(&(number, &members));
        let id = MatchId(bytemuck::pod_read_unaligned(&blake3::derive_key("rewheel-net match id", &unique)[..16]));
        Some(Opening { number, id, members, picks })
    }

    /// Starts the next race if that is due, and tells the peers that have not heard of the present one.
    pub(super) fn run_lobby(&mut self) -> Result<(), Failure> {
        if let Some(opening) = self.opening() {
            self.begin(opening)?;
        }
        let Some(race) = self.race.as_ref().filter(|race| !race.ledger.game.is_over()) else { return Ok(()) };
        for key in self.contacts.keys() {
            let Some(contact) = self.contacts.all.get_mut(&key) else { continue };
            let beat = contact.fresh_beat(&self.local).filter(|beat| beat.has_setup);
            let is_behind = beat.is_some_and(|beat| beat.race.as_ref().is_none_or(|it| it.number < race.number()));
            if is_behind && self.local.is_due(&mut contact.next_reminder, REMINDER_INTERVAL) {
                self.contacts.send(key, &Message::Begin(race.ledger.opening.clone()));
            }
        }
        Ok(())
    }

    pub(super) fn receive_opening(&mut self, from: PeerKey, opening: Opening) -> Result<(), Failure> {
        let is_free = match (self.phase(), &self.race) {
            (Phase::Lobby, _) => true,
            // The members have moved on, and nobody holds the rest of this race any more.
            (Phase::Watching, Some(race)) => race.ledger.epoch.index_of(from).is_some(),
            _ => false,
        };
        if is_free && opening.number > self.races_begun() { self.begin(opening) } else { Ok(()) }
    }

    fn begin(&mut self, opening: Opening) -> Result<(), Failure> {
        let Some((setup, _)) = self.setup.as_ref().filter(|_| opening.is_sound()) else { return Ok(()) };
        if let Some(race) = &mut self.race {
            race.ledger.close_recording(&[], &mut self.local);
        }
        self.race = Some(Race::begin(Arc::clone(setup), opening, &mut self.local).map_err(Failure::Refused)?);
        self.set_ready(false);
        self.contacts.all.values_mut().for_each(|contact| contact.feed = None);
        Ok(())
    }
}
