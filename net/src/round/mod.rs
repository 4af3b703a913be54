//! One round, as one peer takes part in it: at any time either a member that plays, or a follower of the log.

mod desync;
mod follow;
mod ledger;
mod pacing;
mod play;
mod rejoin;
mod signing;
mod silence;

use std::sync::Arc;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::PeerKey;
use rewheel_core::world::{Command, World};
use tracing::info;

use self::desync::Desyncs;
use self::follow::Follower;
pub(crate) use self::ledger::Ledger;
pub(crate) use self::play::Controls;
use self::play::{ChangeRequests, Play};
use self::rejoin::SeatRequest;
use self::signing::Signing;
use self::silence::SilentMembers;
use crate::local::Local;
use crate::peers::{PeerTable, RemotePeer};
use crate::roster::{RoundStart, RoundState};
use crate::setup::over_limit;
use crate::wire::bulk::Kind;
use crate::wire::{Message, Progress, Proposal, Role};
use crate::{Failure, Notice, Phase, Setup};

/// How often a peer that seems to have missed a message is sent it again.
pub(crate) const RESEND_INTERVAL: Duration = Duration::from_millis(300);
/// A peer that must give up after a desync stays this long, so that its state reaches the others for their reports.
const DESYNC_LINGER: Duration = Duration::from_millis(1500);

pub(crate) struct Round {
    pub(crate) ledger: Ledger,
    participation: Participation,
    seat_request: SeatRequest,
    desyncs: Desyncs,
    silent: SilentMembers,
    signing: Option<Signing>,
    /// This peer's commands that no epoch has taken yet.
    pub(crate) commands: Vec<Command>,
    /// Since when this peer has been outvoted by desynced members and has had no desync left to report.
    outvoted_at: Option<Duration>,
    /// Whether this peer was only watching, and has given the round up since nobody plays it any more.
    is_abandoned: bool,
}

enum Participation {
    Member(Box<Play>),
    Follower(Follower),
}

impl Round {
    pub(crate) fn begin(setup: Arc<Setup>, round_start: RoundStart, local: &mut Local) -> Result<Self, Invalid> {
        let ledger = Ledger::new(setup, round_start)?;
        local.stats.round = Default::default();
        local.notify(Notice::Started(ledger.round_start.id));
        local.notify(Notice::Roster(0, ledger.roster.clone()));
        local.output.events.close();
        ledger.announce_drivers(local);
        info!(
            round = ledger.round_start.number,
            id = %ledger.round_start.id,
            members = ledger.epoch.members.len(),
            "a round begins"
        );
        let participation = Participation::Follower(Follower::new(local));
        let mut round = Self {
            ledger,
            participation,
            seat_request: SeatRequest::default(),
            desyncs: Desyncs::default(),
            silent: SilentMembers::default(),
            signing: None,
            commands: Vec::new(),
            outvoted_at: None,
            is_abandoned: false,
        };
        round.update_participation(local);
        Ok(round)
    }

    pub(crate) fn number(&self) -> u32 {
        self.ledger.round_start.number
    }

    pub(crate) fn phase(&self) -> Phase {
        match (&self.signing, &self.participation) {
            _ if self.is_abandoned => Phase::Lobby,
            (Some(signing), _) if signing.is_concluded => Phase::Lobby,
            (Some(_), _) => Phase::Signing,
            (None, Participation::Member(_)) => Phase::Playing,
            (None, Participation::Follower(_)) => Phase::Watching,
        }
    }

    /// Whether there is still something to join.
    pub(crate) fn is_under_way(&self) -> bool {
        !self.is_abandoned && !self.ledger.runner.is_over()
    }

    /// The world to draw.
    pub(crate) fn shown_world(&self) -> &World {
        match &self.participation {
            Participation::Member(play) if self.signing.is_none() => play.world(),
            _ => self.ledger.runner.world(),
        }
    }

    /// How far the clock is past that world's tick, from 0 to 1.
    pub(crate) fn tick_fraction(&self) -> f32 {
        match &self.participation {
            _ if self.signing.is_some() => 0.0,
            Participation::Member(play) => play.tick_fraction(),
            Participation::Follower(follower) => follower.pacer.fraction(),
        }
    }

    /// Makes this peer a member or a follower, as the ledger's epoch says. A member must call it after each change of
    /// epoch.
    fn update_participation(&mut self, local: &mut Local) {
        let before = if let Participation::Member(play) = &self.participation { Some(&**play) } else { None };
        match self.ledger.own_index(local).filter(|_| !self.ledger.runner.is_over()) {
            Some(me) => {
                self.seat_request.note_membership(&self.ledger.epoch.members[me]);
                self.participation = Participation::Member(Box::new(Play::new(&self.ledger, me, before, local)));
            }
            None if before.is_some() => {
                info!(tick = self.ledger.tick(), "this peer no longer drives, and follows the log");
                local.roll_back_to(self.ledger.runner.world().tick());
                self.seat_request.note_drop(local);
                self.participation = Participation::Follower(Follower::new(local));
            }
            None => {}
        }
    }

    pub(crate) fn progress_for(&self, peer: PeerKey, local: &Local) -> Progress {
        let ledger = &self.ledger;
        let confirmed = ledger.tick();
        let role = match &self.participation {
            Participation::Member(play) => {
                Role::Playing(ledger.epoch.index_of(peer).map(|to| play.report_for(to, local)))
            }
            Participation::Follower(follower) => {
                Role::Following { you: follower.source == Some(peer), seeking: self.seat_request.is_seeking }
            }
        };
        let state_hash = ledger.state_hash_at(confirmed).unwrap_or_default();
        let signed = self.signing.as_ref().map(Signing::signed);
        Progress { number: self.number(), epoch: ledger.epoch.id, confirmed, state_hash, signed, role }
    }

    pub(crate) fn receive_progress(
        &mut self,
        from: PeerKey,
        progress: &Progress,
        peers: &mut PeerTable,
        local: &mut Local,
    ) {
        let Progress { epoch, confirmed, state_hash, .. } = *progress;
        let is_comparable = self.ledger.span(epoch).is_some_and(|span| span.contains(&confirmed));
        if is_comparable && self.ledger.state_hash_at(confirmed) != Some(state_hash) {
            self.desyncs.open(from, confirmed, &self.ledger, peers, local);
        }
        if let (Participation::Member(play), Role::Playing(Some(report))) = (&mut self.participation, &progress.role)
            && epoch == self.ledger.epoch.id
            && !self.desyncs.is_desynced(from)
            && let Some(member) = self.ledger.epoch.index_of(from)
        {
            play.receive_report(member, report, confirmed, local);
        }
    }

    pub(crate) fn receive(
        &mut self,
        from: PeerKey,
        message: Message,
        peers: &mut PeerTable,
        local: &mut Local,
    ) -> Result<(), Failure> {
        let ledger = &mut self.ledger;
        let member = ledger.epoch.index_of(from).filter(|_| !self.desyncs.is_desynced(from));
        match (message, &mut self.participation, member) {
            (Message::Vote(epoch, vote), Participation::Member(play), Some(member)) if epoch == ledger.epoch.id => {
                play.receive_vote(member, vote, ledger);
            }
            (Message::Decided(proposal), Participation::Member(play), Some(member)) => {
                play.receive_decision(member, proposal, ledger)
            }
            (Message::Piece(piece), ..) if piece.kind == Kind::DesyncState => self.desyncs.receive_piece(from, &piece),
            (Message::Follow { from: position, snapshot }, ..) => {
                follow::begin_feed(from, position, snapshot, ledger, peers, local);
            }
            (Message::Desynced { round, first, state_hashes }, ..) if round == ledger.round_start.number => {
                self.desyncs.compare(from, first, &state_hashes, ledger, peers, local);
            }
            (Message::Signed(signatures), ..) => {
                if let Some(signing) = &mut self.signing {
                    signing.receive(&signatures);
                }
            }
            (message, Participation::Follower(follower), _) if follower.source == Some(from) => match message {
                Message::Ticks(epoch, rows) => follower.receive_ticks(epoch, &rows),
                Message::Changed(change) => follower.receive_change(change),
                Message::Piece(piece) if piece.kind == Kind::Snapshot => {
                    follower.receive_piece(&piece, ledger, local).map_err(Failure::Refused)?;
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn update(
        &mut self,
        peers: &mut PeerTable,
        local: &mut Local,
        controls: &mut Controls<'_>,
    ) -> Result<(), Failure> {
        self.desyncs.report_finished(&self.ledger, local);
        if self.is_abandoned {
            return Ok(());
        }
        if self.is_outvoted() {
            self.outvoted_at = self.desyncs.are_all_reported().then(|| self.outvoted_at.unwrap_or(local.now));
            let has_lingered = self.outvoted_at.is_some_and(|at| local.since(at) > DESYNC_LINGER);
            return if has_lingered { Err(Failure::Desynced) } else { Ok(()) };
        }
        self.silent.update(&self.ledger, peers, local);
        self.follow(peers, local)?;
        self.play(peers, local, controls);
        if let Some(tick) = local.too_costly {
            return Err(Failure::Refused(over_limit(&format!("tick {tick}"), "tick_work")));
        }
        if self.ledger.runner.is_over() {
            let signing = self.signing.get_or_insert_with(|| Signing::new(&self.ledger, local));
            signing.conclude(&mut self.ledger, peers, |peer| !self.desyncs.is_desynced(peer), local);
        }
        follow::feed(&self.ledger, peers, local);
        self.resend_missed(peers, local);
        Ok(())
    }

    /// Whether half of the members or more have a state that differs from this peer's.
    fn is_outvoted(&self) -> bool {
        let members = &self.ledger.epoch.members;
        let desynced = members.iter().filter(|member| self.desyncs.is_desynced(member.key)).count();
        desynced * 2 >= members.len() && self.phase() != Phase::Lobby
    }

    fn follow(&mut self, peers: &mut PeerTable, local: &mut Local) -> Result<(), Failure> {
        let Participation::Follower(follower) = &mut self.participation else { return Ok(()) };
        if self.ledger.runner.is_over() || local.is_leaving {
            self.seat_request.is_seeking = false;
            return Ok(());
        }
        if self.ledger.epoch.state == RoundState::Paused && rejoin::hears_members(&self.ledger, peers, local) {
            follower.advanced_at = local.now;
        }
        follower.choose_source(&self.ledger, peers, local);
        follower.advance(&mut self.ledger, local);
        if let Err(failure) = self.seat_request.update(follower.advanced_at, &mut self.ledger, peers, local) {
            if peers.greeted().all(|(_, remote)| remote.mutual_heartbeat(local).is_none()) {
                return Err(failure);
            }
            info!("nobody plays the round any more, so this peer goes back to the lobby");
            self.ledger.close_recording(&[], local);
            self.seat_request.is_seeking = false;
            self.is_abandoned = true;
        }
        self.update_participation(local);
        Ok(())
    }

    fn play(&mut self, peers: &mut PeerTable, local: &mut Local, controls: &mut Controls<'_>) {
        let Participation::Member(play) = &mut self.participation else { return };
        play.confirm_ticks(&mut self.ledger, local);
        if local.too_costly.is_some() {
            return;
        }
        let newcomer = rejoin::newcomer(&self.ledger, peers, |peer| !self.desyncs.is_desynced(peer), local);
        let requests = ChangeRequests { commands: &self.commands, newcomer };
        if let Some(change) = play.run_election(&mut self.ledger, &requests, peers, local) {
            if change.signature.key == local.key {
                self.commands.drain(..change.terms.commands.len().min(self.commands.len()));
            }
            self.ledger.begin_epoch(change, local);
            self.update_participation(local);
        }
        if let Participation::Member(play) = &mut self.participation
            && !self.ledger.runner.is_over()
        {
            play.advance(&self.ledger, local, controls);
            play.confirm_ticks(&mut self.ledger, local);
            if let Some(predicted) = play.certain_state(&self.ledger).filter(|_| local.too_costly.is_none()) {
                self.desyncs.check_prediction(predicted, &self.ledger, local);
            }
        }
    }

    /// What a peer's heartbeat shows that it has missed: the end of an epoch in which it still plays, or signatures.
    fn missed_by(&self, progress: &Progress) -> Option<Message> {
        if let (Some(signed), Some(signing)) = (progress.signed, &self.signing) {
            return Some(signing.missing_from(signed)).filter(|missing| !missing.is_empty()).map(Message::Signed);
        }
        let change =
            self.ledger.change_after(progress.epoch).filter(|_| matches!(progress.role, Role::Playing(Some(_))))?;
        let (tail, _) = self.ledger.rows(progress.epoch, progress.confirmed, usize::MAX)?;
        Some(Message::Decided(Proposal { change: change.clone(), tail }))
    }

    /// Sends each peer again what it has missed.
    fn resend_missed(&self, peers: &mut PeerTable, local: &Local) {
        for key in peers.keys() {
            let remote = peers.all.get_mut(&key).filter(|remote| local.now >= remote.next_resend);
            let Some(remote) = remote else { continue };
            let progress = remote.fresh_heartbeat(local).and_then(|heartbeat| heartbeat.round.as_ref());
            let missed = progress.filter(|it| it.number == self.number()).and_then(|it| self.missed_by(it));
            if let (Some(message), Some(_)) = (missed, remote.allowance()) {
                remote.next_resend = local.now + RESEND_INTERVAL;
                peers.send_bulk(key, &message);
            }
        }
    }

    /// Whether some peer still needs this one: to let it out of the roster, or for the last ticks and signatures.
    pub(crate) fn is_needed(&self, peers: &PeerTable, local: &Local) -> bool {
        let needs_this_peer = |(key, remote): (PeerKey, &RemotePeer)| {
            remote.progress(self.number(), local).is_some_and(|progress| match (&self.signing, &self.participation) {
                _ if self.desyncs.is_desynced(key) => false,
                (Some(signing), _) => progress.signed.is_none_or(|signed| signing.signed() & !signed != 0),
                (None, Participation::Member(_)) => matches!(progress.role, Role::Playing(Some(_))),
                (None, Participation::Follower(_)) => self.missed_by(progress).is_some(),
            })
        };
        self.phase() == Phase::Signing || peers.greeted().any(needs_this_peer)
    }
}
