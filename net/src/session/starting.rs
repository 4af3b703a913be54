//! Starting a round: the host does, once the players are ready and reach each other.

use std::sync::Arc;

use rewheel_core::Invalid;
use rewheel_core::replay::{MatchId, PeerKey};
use rewheel_core::world::Edition;
use tracing::debug;

use super::draw::DrawVerdict;
use super::loading::AwaitedRound;
use super::lobby::Attendee;
use super::{Loaded, Session};
use crate::roster::{Member, RoundStart, assign_cars, choices_of};
use crate::round::{RESEND_INTERVAL, Round};
use crate::settings::{MAX_PEERS, joint_name};
use crate::wire::{self, Message, Progress};
use crate::{Failure, LobbyEntry, Notice, Phase, Wait};

/// The players in the lobby when a round starts.
struct LineUp {
    ready: Vec<Attendee>,
    /// Those who are not ready, or lack the setup.
    idle: Vec<Attendee>,
}

impl Session {
    /// In the lobby, what the next round is waiting for. For a player who only watches, the links that keep it out.
    pub fn waiting_for(&self) -> Option<Wait> {
        let broken_links = || Some(self.broken_links()).filter(|pairs| !pairs.is_empty()).map(Wait::Links);
        if self.phase() == Phase::Watching && !self.local.settings.players.is_empty() {
            return broken_links();
        }
        let players = self.players_in_the_lobby();
        let names = |holds_up: fn(&LobbyEntry) -> bool| {
            let entries = players.iter().map(|attendee| &attendee.entry).filter(|entry| holds_up(entry));
            Some(entries.map(|entry| joint_name(&entry.players)).collect::<Vec<_>>()).filter(|names| !names.is_empty())
        };
        let present = players.iter().map(|attendee| attendee.entry.players.len()).sum();
        let needed = self.players_needed().filter(|_| self.phase() == Phase::Lobby)?;
        let seats = self.setup().map_or(usize::MAX, |setup| setup.seats().len());
        let nobody_fits = !players.is_empty() && players.iter().all(|attendee| attendee.entry.players.len() > seats);
        (self.others_are_playing().then_some(Wait::Round))
            .or_else(broken_links)
            .or(nobody_fits.then_some(Wait::Seats(seats)))
            .or((present < needed).then_some(Wait::Players { present, needed }))
            .or_else(|| names(|entry| entry.loading.is_some()).map(Wait::Loading))
            .or_else(|| names(|entry| !entry.ready).map(Wait::Ready))
            .or(self.draws.is_open().then_some(Wait::Seed))
    }

    fn players_in_the_lobby(&self) -> Vec<Attendee> {
        let mut attendees = self.attendees();
        attendees.retain(|attendee| !attendee.entry.players.is_empty());
        attendees
    }

    /// How far the other peers are in their rounds.
    fn others_progress(&self) -> impl Iterator<Item = &Progress> {
        self.peers.answering(&self.local).filter_map(|(_, remote)| remote.fresh_heartbeat(&self.local)?.round.as_ref())
    }

    fn others_are_playing(&self) -> bool {
        self.others_progress().any(Progress::is_playing)
    }

    /// The number of the last round that anybody is known to have begun.
    fn last_round(&self) -> u32 {
        let in_the_agenda = self.hosting.agenda.as_ref().map_or(0, |agenda| agenda.rounds);
        self.others_progress().map(|progress| progress.number).fold(self.rounds_begun().max(in_the_agenda), u32::max)
    }

    /// Only the first round waits for a number of players, and not for long once the peer that asked for them is gone.
    fn players_needed(&self) -> Option<usize> {
        let is_orphaned = self.is_host()
            && !self.opened_the_match()
            && self.local.since(self.hosting.since) > self.local.settings.patience;
        Some(if self.last_round() == 0 && !is_orphaned { self.loaded.as_ref()?.setup.players } else { 1 })
    }

    /// The players of the next round and those who sit it out, if it is for this peer to start it now.
    fn line_up(&mut self) -> Option<LineUp> {
        let may_start = self.is_host() && self.phase() == Phase::Lobby && !self.others_are_playing();
        let attendees = if may_start { self.attendees() } else { Vec::new() };
        // A peer that has just joined and hears nobody must not start a round by itself.
        let knows_everybody = self.opened_the_match() || self.round.is_some() || attendees.len() > 1;
        let players = attendees.into_iter().filter(|attendee| !attendee.entry.players.is_empty());
        let (ready, idle): (Vec<_>, Vec<_>) =
            players.partition(|attendee| attendee.entry.ready && attendee.is_prepared);

        self.first_ready_at = (!ready.is_empty()).then(|| self.first_ready_at.unwrap_or(self.local.now));
        let waited = self.local.since(self.first_ready_at?);
        let is_out_of_patience = self.loaded.as_ref()?.setup.idle_limit.is_some_and(|limit| waited >= limit);
        let are_all_here = idle.is_empty()
            && ready.iter().all(|attendee| attendee.entry.in_touch)
            && ready.iter().map(|attendee| attendee.entry.players.len()).sum::<usize>() >= self.players_needed()?;
        let is_due = self.hosting.is_start_forced || knows_everybody && (are_all_here || is_out_of_patience);
        is_due.then_some(LineUp { ready, idle })
    }

    fn round_to_start(&mut self) -> Option<RoundStart> {
        let Some(LineUp { ready, idle }) = self.line_up() else {
            self.draws.abandon();
            return None;
        };
        let Loaded { setup, manifest } = self.loaded.clone()?;
        let mut free = setup.seats();
        let mut members = Vec::new();
        let mut choices = Vec::new();
        for Attendee { incarnation, entry: LobbyEntry { peer, players, .. }, .. } in ready {
            let Some(cars) = assign_cars(&players, &free).filter(|_| members.len() < MAX_PEERS) else { continue };
            free.retain(|car| !cars.contains(car));
            choices.extend(choices_of(&players, &cars));
            members.push(Member { key: peer, incarnation, name: joint_name(&players), cars });
        }
        let secrets = if setup.draws_seed { self.draw_among(&members)? } else { Vec::new() };
        let number = self.last_round().saturating_add(1);
        let unique = wire::encode(&(number, &members));
        // Physics 1 has no command that carries it.
        let takes_match_data = setup.definitions.edition() >= Edition::Physics2;
        Some(RoundStart {
            number,
            id: MatchId(bytemuck::pod_read_unaligned(&blake3::derive_key("rewheel-net match id", &unique)[..16])),
            setup: manifest,
            members,
            choices,
            match_data: if takes_match_data { self.match_data().to_vec() } else { Vec::new() },
            secrets,
            benched: idle.iter().filter(|it| !it.entry.ready).map(|attendee| attendee.entry.peer).collect(),
        })
    }

    /// Starts the next round if that is due, and tells the peers that have not heard of the present one.
    pub(super) fn run_lobby(&mut self) -> Result<(), Failure> {
        // A game that is told of a round's end gets a frame in which to read that round's world, and to change the level.
        let has_just_finished = self.local.output.notices.iter().any(|notice| matches!(notice, Notice::Finished(_)));
        if !has_just_finished && let Some(round_start) = self.round_to_start() {
            debug!("the players are ready, and this peer is the host, so it starts the round");
            self.begin(round_start)?;
        }
        let Some(round) = self.round.as_ref().filter(|round| round.is_under_way()) else { return Ok(()) };
        for key in self.peers.keys() {
            let Some(remote) = self.peers.all.get_mut(&key).filter(|it| it.removed_at.is_none()) else { continue };
            let heartbeat = remote.fresh_heartbeat(&self.local).filter(|heartbeat| heartbeat.loading.is_none());
            let is_behind =
                heartbeat.is_some_and(|heartbeat| heartbeat.round.as_ref().is_none_or(|it| it.number < round.number()));
            if is_behind && self.local.is_due(&mut remote.next_resend, RESEND_INTERVAL) {
                self.peers.send(key, &Message::Begin(Box::new(round.ledger.round_start.clone())));
            }
        }
        Ok(())
    }

    pub(super) fn receive_round_start(&mut self, from: PeerKey, round_start: RoundStart) -> Result<(), Failure> {
        let is_free = match (self.phase(), &self.round) {
            (Phase::Lobby, _) => true,
            // The members have moved on, and nobody holds the rest of this round any more.
            (Phase::Watching, Some(round)) => round.ledger.epoch.index_of(from).is_some(),
            _ => false,
        };
        if !is_free || round_start.number <= self.rounds_begun() {
            return Ok(());
        }
        if self.loaded.as_ref().is_none_or(|loaded| loaded.manifest != round_start.setup) {
            // The start is sent again once this peer has that setup.
            self.awaited_round = Some(AwaitedRound { number: round_start.number, setup: round_start.setup });
            return Ok(());
        }
        self.begin(round_start)
    }

    fn begin(&mut self, round_start: RoundStart) -> Result<(), Failure> {
        let Some(Loaded { setup, .. }) = self.loaded.as_ref().filter(|it| round_start.is_valid(&it.setup)) else {
            return Ok(());
        };
        let is_member = round_start.members.iter().any(|member| member.is(&self.local));
        if is_member && setup.draws_seed {
            match self.draws.redeem(&round_start.secrets) {
                DrawVerdict::Fair => {}
                DrawVerdict::Forged => {
                    return Err(Failure::Refused(Invalid::new("seed", "is not the one that was drawn")));
                }
                DrawVerdict::Unknown => {
                    debug!("staying out of a round whose draw this peer does not know");
                    return Ok(());
                }
            }
        }
        if let Some(round) = &mut self.round {
            round.ledger.close_recording(&[], &mut self.local);
        }
        // A player who has got ready since the host looked need not sit out.
        self.local.is_benched = round_start.benched.contains(&self.local.key) && !self.is_ready;
        self.round = Some(Round::begin(Arc::clone(setup), round_start, &mut self.local).map_err(Failure::Refused)?);
        self.is_ready = false;
        self.hosting.is_start_forced = false;
        self.draws.abandon();
        for remote in self.peers.all.values_mut() {
            remote.feed = None;
        }
        Ok(())
    }
}
