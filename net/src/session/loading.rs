//! Fetching the setup of the next round from other peers, and serving it to them.

use std::sync::Arc;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::PeerKey;
use tracing::debug;

use super::{Loaded, Session, greeting};
use crate::identity::ShortKey;
use crate::peers::RemotePeer;
use crate::setup::{Manifest, PartId, id_of};
use crate::wire::bulk::{Kind, Outgoing, Piece, Reassembly};
use crate::wire::{Message, Progress};
use crate::{Failure, Notice, Phase, Setup};

/// A peer that sends no piece of the setup for this long is asked again, or another is.
const PIECE_TIMEOUT: Duration = Duration::from_secs(3);

/// A setup that is being fetched.
pub(super) struct Loading {
    manifest: Manifest,
    /// The bytes of the parts that this peer lacked when it began.
    total: usize,
    /// The bytes of those that have come whole since.
    done: usize,
    source: Option<PeerKey>,
    reassembly: Reassembly,
    next_request: Duration,
}

impl Loading {
    fn received(&self) -> usize {
        (self.done + self.reassembly.received_bytes()).min(self.total)
    }

    pub(super) fn phase(&self) -> Phase {
        Phase::Loading { received: self.received(), total: self.total }
    }

    pub(super) fn percent(&self) -> u8 {
        (self.received() as u64 * 100).checked_div(self.total as u64).unwrap_or(0) as u8
    }
}

/// A round that is under way with another setup than the host's present one.
pub(super) struct AwaitedRound {
    pub(super) number: u32,
    pub(super) setup: Manifest,
}

impl Session {
    /// Keeps a setup's level and content, so that this peer need not fetch them if a host picks them. A game calls it
    /// for the levels that it ships. What has been played is kept too, up to 256 MiB in all.
    ///
    /// # Errors
    /// The setup is too large to be sent.
    #[doc(alias = "cache")]
    pub fn preload(&mut self, setup: &Setup) -> Result<(), Invalid> {
        setup.pack(&mut self.library)?;
        if let Some(loaded) = &self.loaded {
            self.library.touch(&loaded.manifest);
        }
        Ok(())
    }

    /// The setup that this peer should have: that of a round which it is to join, or between rounds the host's.
    fn wanted_setup(&mut self) -> Option<Manifest> {
        let is_under_way = |number: u32| {
            let plays_it = |remote: &RemotePeer| remote.progress(number, &self.local).is_some_and(Progress::is_playing);
            self.peers.greeted().any(|(_, remote)| plays_it(remote))
        };
        let rounds_begun = self.rounds_begun();
        self.awaited_round.take_if(|round| round.number <= rounds_begun || !is_under_way(round.number));
        let of_the_host = self.hosting.agenda.as_ref().filter(|_| !self.is_in_a_round()).map(|agenda| agenda.setup);
        self.awaited_round.as_ref().map(|round| round.setup).or(of_the_host)
    }

    /// Asks for the parts that the wanted setup lacks, and loads it once it has them all.
    pub(super) fn keep_loading(&mut self) -> Result<(), Failure> {
        let wanted = self.wanted_setup().filter(|wanted| self.loaded.as_ref().is_none_or(|it| it.manifest != *wanted));
        self.loading.take_if(|loading| Some(loading.manifest) != wanted);
        let Some(manifest) = wanted else { return Ok(()) };
        self.library.touch(&manifest);
        let missing = self.library.missing(&manifest);
        if missing.is_empty() {
            self.loading = None;
            return self.load(manifest);
        }
        let loading = self.loading.get_or_insert_with(|| Loading {
            manifest,
            total: missing.iter().map(|part| part.bytes as usize).fold(0, usize::saturating_add),
            done: 0,
            source: None,
            reassembly: Reassembly::default(),
            next_request: Duration::ZERO,
        });
        let has_it = |(key, remote): (PeerKey, &RemotePeer)| {
            let is_loaded = remote.profile.as_ref().is_some_and(|profile| profile.loaded == Some(manifest));
            (is_loaded && remote.fresh_heartbeat(&self.local).is_some()).then_some(key)
        };
        let sources: Vec<PeerKey> = self.peers.answering(&self.local).filter_map(has_it).collect();
        if let Some(&source) = sources.iter().find(|&&key| Some(key) > loading.source).or(sources.first()) {
            if self.local.is_due(&mut loading.next_request, PIECE_TIMEOUT) {
                debug!(source = %ShortKey(source), parts = missing.len(), "asking for the setup");
                loading.source = Some(source);
                self.peers.send(source, &Message::WantParts(missing.iter().map(|part| part.id).collect()));
            }
        } else if self.loaded.is_some() && self.local.since(loading.next_request) > self.local.settings.patience {
            self.fall_back_to_loaded_setup();
        }
        Ok(())
    }

    fn load(&mut self, manifest: Manifest) -> Result<(), Failure> {
        let settings = &self.local.settings;
        let setup =
            Setup::unpack(&manifest, &self.library, &settings.game, settings.limits).map_err(Failure::Refused)?;
        greeting::check_content(settings.content, Some(setup.definitions.hash())).map_err(Failure::Mismatch)?;
        debug!(content = %setup.definitions.hash(), "the setup has arrived");
        self.adopt_setup(setup, manifest);
        Ok(())
    }

    /// Makes a valid setup that of the next round. A player keeps the car that they picked if it has one of that name.
    pub(super) fn adopt_setup(&mut self, setup: Setup, manifest: Manifest) {
        if let Some(Loaded { setup: old, .. }) = &self.loaded {
            let models = || (0..).zip(&setup.definitions.content().cars).filter(|&(model, _)| setup.may_pick(model));
            for player in &mut self.local.settings.players {
                let picked = player.model.and_then(|model| old.definitions.content().cars.get(usize::from(model)));
                player.model =
                    picked.and_then(|picked| models().find(|(_, car)| car.name == picked.name)).map(|it| it.0);
            }
            self.local.notify(Notice::SetupChanged);
        }
        self.loaded = Some(Loaded { setup: Arc::new(setup), manifest });
    }

    pub(super) fn send_parts(&mut self, to: PeerKey, parts: &[PartId]) {
        if let Some(remote) = self.peers.all.get_mut(&to) {
            let transfer = |id: &PartId| Some(Outgoing::new(Kind::Part(*id), Arc::clone(self.library.get(id)?)));
            remote.transfers = parts.iter().take(Manifest::PARTS).filter_map(transfer).collect();
        }
    }

    pub(super) fn receive_part(&mut self, from: PeerKey, id: PartId, piece: &Piece) -> Result<(), Failure> {
        let is_asked_for = |loading: &&mut Loading| {
            loading.source == Some(from) && self.library.missing(&loading.manifest).iter().any(|part| part.id == id)
        };
        let Some(loading) = self.loading.as_mut().filter(is_asked_for) else { return Ok(()) };
        if loading.reassembly.add(piece) {
            loading.next_request = self.local.now + PIECE_TIMEOUT;
        }
        let Some(packed) = loading.reassembly.take_whole() else { return Ok(()) };
        if id_of(&packed) != id {
            return Err(Failure::Refused(Invalid::new("content", "is not the one that was announced")));
        }
        loading.done += packed.len();
        self.library.add(packed.into());
        Ok(())
    }
}
