//! The host: who it is, and its powers.
//!
//! The host's decisions are an [`Agenda`] in its profile. Every peer follows one other, or itself, and copies that
//! peer's agenda into its own profile. So the agenda outlives the host, and reaches peers that the host cannot.
//!
//! A peer leaves its host only when that falls silent, or itself follows a peer that has been there longer. The peer that
//! opened the match follows nobody, so no guest can take its place while it is heard.

use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::{Limits, PeerKey};
use rewheel_core::world::MAX_MATCH_DATA;
use tracing::info;

use super::Session;
use crate::identity::ShortKey;
use crate::roster::RoundState;
use crate::settings::within;
use crate::wire::{Agenda, MAX_REMOVED, Profile};
use crate::{Notice, Phase, Setup};

#[derive(Default)]
pub(super) struct Hosting {
    /// The peer whose agenda this one copies, or its own key. `None` until a newcomer has met anybody.
    following: Option<PeerKey>,
    pub(super) agenda: Option<Agenda>,
    /// The host as that peer names it.
    pub(super) host: Option<PeerKey>,
    /// When this peer last became the host.
    pub(super) since: Duration,
    /// Whether the next round is to start without those who are not ready.
    pub(super) is_start_forced: bool,
}

impl Hosting {
    pub(super) fn opening(key: PeerKey, agenda: Agenda) -> Self {
        Self { following: Some(key), agenda: Some(agenda), host: Some(key), ..Self::default() }
    }
}

/// The lowest is the host: the peer that opened the match, then players before spectators, then by arrival.
fn precedence(key: PeerKey, profile: &Profile) -> impl Ord + use<> {
    (!profile.opened_the_match(), profile.players.is_empty(), profile.arrival, key)
}

impl Session {
    /// The peer that has the host's powers: the one that opened the match, or while that is gone the player who has been
    /// there longest. `None` until the match has answered.
    pub fn host_key(&self) -> Option<PeerKey> {
        self.hosting.host
    }

    /// Whether this peer has the host's powers.
    pub fn is_host(&self) -> bool {
        self.hosting.host == Some(self.local.key)
    }

    /// Whether this peer is the first host, whose place no other can take while it is heard.
    pub(super) fn opened_the_match(&self) -> bool {
        self.arrival == Some(0)
    }

    /// As the host, picks the level, the rules and the seed of the rounds from now on. Each guest fetches what it lacks
    /// of them and gets [`Notice::SetupChanged`]. Players who are ready stay so.
    ///
    /// # Errors
    /// This peer is not the host, a round is under way, the setup cannot be played, or it has a component that
    /// [`Settings::game`](crate::Settings::game) and the first setup lack.
    #[doc(alias = "next_round", alias = "change_level", alias = "change_map")]
    pub fn set_setup(&mut self, setup: Setup) -> Result<(), Invalid> {
        self.own_agenda("setup")?;
        if self.is_in_a_round() {
            return Err(Invalid::new("setup", "cannot change during a round"));
        }
        let setup = Setup { limits: Limits::NONE, ..setup };
        setup.validate()?;
        let is_shared = |version| self.local.settings.game.components().any(|known| known == version);
        let mut components = setup.definitions.content().components.iter().map(|def| def.version());
        if let Some(version) = components.find(|version| !is_shared(*version)) {
            let problem = format!("needs the component {version}; list it in every peer's `Settings::game`");
            return Err(Invalid::new("setup", problem));
        }
        let manifest = setup.pack(&mut self.library)?;
        self.own_agenda("setup")?.setup = manifest;
        self.loading = None;
        self.adopt_setup(setup, manifest);
        Ok(())
    }

    /// The game's own data for the next round, as the host has set it.
    pub fn match_data(&self) -> &[u8] {
        self.hosting.agenda.as_ref().map_or(&[], |agenda| &agenda.match_data)
    }

    /// As the host, sets the game's own data for the rounds that start from now on, such as a mode or a limit of goals.
    /// Under physics 2 it is in the round's start, so it is recorded, and components read it as
    /// [`World::match_data`](rewheel_core::world::World::match_data).
    ///
    /// # Errors
    /// This peer is not the host, or there are more than [`MAX_MATCH_DATA`] bytes.
    pub fn set_match_data(&mut self, data: Vec<u8>) -> Result<(), Invalid> {
        within("data", data.len(), 0, MAX_MATCH_DATA, "bytes")?;
        self.own_agenda("data")?.match_data = data;
        Ok(())
    }

    /// As the host, puts a peer out of the match for good. It ends with [`Failure::Removed`](crate::Failure::Removed), and
    /// the others stop listening to it. It still has the match key, so it can return under another identity.
    ///
    /// # Errors
    /// This peer is not the host, or would remove itself, or a host that it only stands in for.
    #[doc(alias = "kick", alias = "ban")]
    pub fn remove(&mut self, peer: PeerKey) -> Result<(), Invalid> {
        if peer == self.local.key {
            return Err(Invalid::new("peer", "is this one; call `leave` instead"));
        }
        self.own_agenda("peer")?;
        if self.profiles_of_seniors().any(|(key, _)| key == peer) {
            return Err(Invalid::new("peer", "is the host again as soon as it is back, so this peer cannot remove it"));
        }
        let removed = &mut self.own_agenda("peer")?.removed;
        removed.retain(|&known| known != peer);
        removed.push(peer);
        removed.drain(..removed.len().saturating_sub(MAX_REMOVED));
        Ok(())
    }

    /// As the host, gets ready and starts the next round with the players who are ready, however few. The rest watch, and
    /// can take a seat by getting ready.
    ///
    /// # Errors
    /// This peer is not the host, or not in the lobby.
    #[doc(alias = "force_start")]
    pub fn start_now(&mut self) -> Result<(), Invalid> {
        self.own_agenda("start")?;
        if self.phase() != Phase::Lobby {
            return Err(Invalid::new("start", "must wait for the lobby"));
        }
        self.hosting.is_start_forced = true;
        self.set_ready(true);
        Ok(())
    }

    /// As the host, stops the round at the same tick on every peer, or lets it go on. It takes about two round trips, and
    /// brings [`Notice::Paused`]. A pause also ends when the host leaves.
    ///
    /// # Errors
    /// This peer is not the host, or no round is under way.
    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), Invalid> {
        self.order_round("pause", if is_paused { RoundState::Paused } else { RoundState::Running })
    }

    /// Whether the round is paused.
    pub fn is_paused(&self) -> bool {
        self.is_in_a_round() && self.round.as_ref().is_some_and(|round| round.ledger.epoch.state == RoundState::Paused)
    }

    /// As the host, ends the round at the same tick on every peer. They sign it as far as it went, with
    /// [`Outcome::was_stopped`](crate::Outcome::was_stopped).
    ///
    /// # Errors
    /// This peer is not the host, or no round is under way.
    #[doc(alias = "abort")]
    pub fn end_round(&mut self) -> Result<(), Invalid> {
        self.order_round("end", RoundState::Stopped)
    }

    fn order_round(&mut self, what: &str, state: RoundState) -> Result<(), Invalid> {
        let number = self.is_in_a_round().then(|| self.rounds_begun());
        let agenda = self.own_agenda(what)?;
        let number = number.ok_or_else(|| Invalid::new(what, "needs a round that is under way"))?;
        if agenda.state_of(number) != RoundState::Stopped {
            agenda.rounds = number;
            agenda.state = state;
        }
        Ok(())
    }

    fn own_agenda(&mut self, what: &str) -> Result<&mut Agenda, Invalid> {
        let is_host = self.is_host();
        self.hosting.agenda.as_mut().filter(|_| is_host).ok_or_else(|| Invalid::new(what, "is for the host to decide"))
    }

    /// For when nobody is left who has the setup that the last host picked: a host goes back to the one that it has.
    pub(super) fn fall_back_to_loaded_setup(&mut self) {
        if let (Some(manifest), Ok(agenda)) = (self.loaded.as_ref().map(|it| it.manifest), self.own_agenda("setup")) {
            info!("no peer has the setup that the last host picked, so the one before it stands");
            agenda.setup = manifest;
        }
    }

    /// The last profiles of the peers that would be the host before this one, be they in touch or not. The peer that
    /// opened the match has none, whatever others claim.
    fn profiles_of_seniors(&self) -> impl Iterator<Item = (PeerKey, &Profile)> {
        let own = precedence(self.local.key, &self.profile());
        let profiles = self.peers.all.iter().filter_map(|(&key, remote)| Some((key, remote.profile.as_ref()?)));
        profiles.filter(move |&(key, profile)| !self.opened_the_match() && precedence(key, profile) < own)
    }

    /// Whether a peer that this one stands in for has removed it. That peer no longer listens, so it cannot be followed.
    fn is_removed_by_a_senior(&self) -> bool {
        self.profiles_of_seniors().any(|(_, profile)| profile.has_removed(self.local.key))
    }

    /// The profile of a peer that could be followed: it is in touch, has an agenda, and has not been removed.
    fn profile_to_follow(&self, key: PeerKey) -> Option<&Profile> {
        let remote = self.peers.all.get(&key).filter(|remote| remote.is_connected && remote.removed_at.is_none())?;
        remote.mutual_heartbeat(&self.local)?;
        remote.profile.as_ref().filter(|profile| profile.agenda.is_some())
    }

    /// The peer whose agenda to copy from now on, which may be this one.
    fn peer_to_follow(&self) -> Option<PeerKey> {
        let me = self.local.key;
        let own = self.loaded.is_some().then(|| self.profile());
        let rank = |key: PeerKey| {
            let profile = if key == me { own.as_ref() } else { self.profile_to_follow(key) };
            profile.map(|profile| precedence(key, profile))
        };
        let earliest = || {
            self.peers.all.keys().copied().chain([me]).filter(|&key| rank(key).is_some()).min_by_key(|&key| rank(key))
        };
        let Some(present) = self.hosting.following.filter(|&key| rank(key).is_some()) else { return earliest() };
        match self.profile_to_follow(present) {
            // Stay with that peer, unless it names an earlier one as the host.
            Some(profile) => {
                profile.host.filter(|&its| rank(its).is_some() && rank(its) < rank(present)).or(Some(present))
            }
            // This peer is the host. If it only stands in, it gives way to any earlier peer.
            None if self.opened_the_match() => Some(me),
            None => earliest(),
        }
    }

    /// Finds the host, and does as its agenda says.
    pub(super) fn follow_host(&mut self) {
        let me = self.local.key;
        let Some(following) = self.peer_to_follow() else { return };
        let (host, mut agenda) = match self.profile_to_follow(following) {
            // That peer may still name this one, which has just stood down.
            Some(profile) => (profile.host.filter(|&host| host != me).unwrap_or(following), profile.agenda.clone()),
            None => (me, self.hosting.agenda.take()),
        };
        self.hosting.following = Some(following);
        if self.hosting.host.replace(host).is_some_and(|old| old != host) {
            info!(host = %ShortKey(host), "another peer is the host now");
            self.local.notify(Notice::Host(host));
            self.hosting.since = self.local.now;
            self.hosting.is_start_forced = false;
            if let Some(agenda) = agenda.as_mut().filter(|agenda| host == me && agenda.state == RoundState::Paused) {
                agenda.state = RoundState::Running;
            }
        }
        let Some(mut agenda) = agenda else { return };
        if host == me && self.rounds_begun() > agenda.rounds {
            agenda.rounds = self.rounds_begun();
            agenda.state = RoundState::Running;
        }
        self.local.host = host;
        self.local.ordered_state = agenda.state_of(self.rounds_begun());
        for (key, remote) in &mut self.peers.all {
            remote.removed_at = agenda.removed.contains(key).then(|| remote.removed_at.unwrap_or(self.local.now));
        }
        if agenda.removed.contains(&me) || host == me && self.is_removed_by_a_senior() {
            self.is_removed = true;
            self.leave();
        }
        self.hosting.agenda = Some(agenda);
    }
}
