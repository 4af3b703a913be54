//! One race, as one peer takes part in it: by turns a member that plays and a follower of the log.

mod desync;
mod follow;
mod ledger;
mod pacing;
mod play;
mod rejoin;
mod signing;

use std::sync::Arc;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::PeerKey;
use rewheel_core::world::{Command, World};

use self::desync::Disputes;
use self::follow::Follower;
pub(crate) use self::ledger::Ledger;
pub(crate) use self::play::Controls;
use self::play::{Play, Wishes};
use self::rejoin::Candidacy;
use self::signing::Signing;
use crate::contacts::Contacts;
use crate::local::Local;
use crate::roster::Opening;
use crate::wire::parcel::Kind;
use crate::wire::{Message, Progress, Proposal, Role};
use crate::{Failure, Notice, Phase, Setup};

/// How often a peer that seems to have missed a message is sent it again.
pub(crate) const REMINDER_INTERVAL: Duration = Duration::from_millis(300);
/// A peer that must give up after a desync stays this long, for its evidence to get through.
const DESYNC_LINGER: Duration = Duration::from_millis(1500);

pub(crate) struct Race {
    pub(crate) ledger: Ledger,
    part: Part,
    candidacy: Candidacy,
    disputes: Disputes,
    signing: Option<Signing>,
    /// This peer's commands that no epoch has taken yet.
    pub(crate) commands: Vec<Command>,
    /// When the last case was closed of a desync that this peer cannot survive.
    doomed_at: Option<Duration>,
}

enum Part {
    Member(Box<Play>),
    Follower(Follower),
}

impl Race {
    pub(crate) fn begin(setup: Arc<Setup>, opening: Opening, local: &mut Local) -> Result<Self, Invalid> {
        let ledger = Ledger::new(setup, opening)?;
        local.notify(Notice::Started(ledger.opening.id));
        local.notify(Notice::Roster(0, ledger.roster.clone()));
        local.output.events.close();
        ledger.name_drivers(local);
        let (candidacy, disputes, commands) = Default::default();
        let part = Part::Follower(Follower::new(local));
        let mut race = Self { ledger, part, candidacy, disputes, signing: None, commands, doomed_at: None };
        race.take_part(local);
        Ok(race)
    }

    pub(crate) fn number(&self) -> u32 {
        self.ledger.opening.number
    }

    pub(crate) fn phase(&self) -> Phase {
        match (&self.signing, &self.part) {
            (Some(signing), _) if signing.is_concluded => Phase::Lobby,
            (Some(_), _) => Phase::Signing,
            (None, Part::Member(_)) => Phase::Playing,
            (None, Part::Follower(_)) => Phase::Watching,
        }
    }

    /// The world to draw, and how far the clock is past its tick.
    pub(crate) fn view(&self) -> (&World, f32) {
        match &self.part {
            _ if self.signing.is_some() => (&self.ledger.game.world, 0.0),
            Part::Member(play) => (play.world(), play.tick_fraction()),
            Part::Follower(follower) => (&self.ledger.game.world, follower.pacer.fraction()),
        }
    }

    /// Becomes what the ledger's epoch makes this peer. Called whenever a member's epoch has changed.
    fn take_part(&mut self, local: &mut Local) {
        let before = if let Part::Member(play) = &self.part { Some(&**play) } else { None };
        match self.ledger.seat_of(local).filter(|_| !self.ledger.game.is_over()) {
            Some(me) => {
                self.candidacy.note_seat(&self.ledger.epoch.members[me]);
                self.part = Part::Member(Box::new(Play::new(&self.ledger, me, before, local)));
            }
            None if before.is_some() => {
                local.roll_back_to(self.ledger.game.world.tick());
                self.candidacy.note_drop(local);
                self.part = Part::Follower(Follower::new(local));
            }
            None => {}
        }
    }

    pub(crate) fn progress_for(&self, peer: PeerKey, local: &Local) -> Progress {
        let (ledger, settled) = (&self.ledger, self.ledger.tick());
        let role = match &self.part {
            Part::Member(play) => Role::Playing(ledger.epoch.index_of(peer).map(|to| play.turn_for(to, local))),
            Part::Follower(follower) => {
                Role::Following { you: follower.source == Some(peer), seeking: self.candidacy.is_seeking }
            }
        };
        let (check, signed) =
            (ledger.check_at(settled).unwrap_or_default(), self.signing.as_ref().map(Signing::signed));
        Progress { number: self.number(), epoch: ledger.epoch.id, settled, check, signed, role }
    }

    pub(crate) fn receive_progress(
        &mut self,
        from: PeerKey,
        progress: &Progress,
        contacts: &mut Contacts,
        local: &mut Local,
    ) {
        let Progress { epoch, settled, check, .. } = *progress;
        let is_comparable = self.ledger.span(epoch).is_some_and(|(first, last)| (first..=last).contains(&settled));
        if is_comparable && self.ledger.check_at(settled) != Some(check) {
            self.disputes.open(from, settled, &self.ledger, contacts, local);
        }
        if let (Part::Member(play), Role::Playing(Some(turn))) = (&mut self.part, &progress.role)
            && epoch == self.ledger.epoch.id
            && !self.disputes.is_estranged(from)
            && let Some(member) = self.ledger.epoch.index_of(from)
        {
            play.receive_turn(member, turn, settled, local);
        }
    }

    pub(crate) fn receive(
        &mut self,
        from: PeerKey,
        message: Message,
        contacts: &mut Contacts,
        local: &mut Local,
    ) -> Result<(), Failure> {
        let ledger = &mut self.ledger;
        let member = ledger.epoch.index_of(from).filter(|_| !self.disputes.is_estranged(from));
        match (message, &mut self.part, member) {
            (Message::Vote(epoch, vote), Part::Member(play), Some(member)) if epoch == ledger.epoch.id => {
                play.receive_vote(member, vote, ledger);
            }
            (Message::Decided(proposal), Part::Member(play), Some(member)) => {
                play.receive_decision(member, proposal, ledger)
            }
            (Message::Piece(piece), ..) if piece.kind == Kind::Evidence => self.disputes.receive_piece(from, &piece),
            (Message::Follow { epoch, tick, snapshot }, ..) => {
                follow::begin_feed(from, (epoch, tick), snapshot, ledger, contacts, local);
            }
            (Message::Disagree { race, first, checks }, ..) if race == ledger.opening.number => {
                self.disputes.compare(from, (first, &checks), ledger, contacts, local);
            }
            (Message::Signed(signatures), ..) => self.signing.iter_mut().for_each(|it| it.receive(&signatures)),
            (message, Part::Follower(follower), _) if follower.source == Some(from) => match message {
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
        contacts: &mut Contacts,
        local: &mut Local,
        controls: &mut Controls<'_>,
    ) -> Result<(), Failure> {
        self.disputes.close_cases(&self.ledger, local);
        if self.is_outvoted() {
            self.doomed_at = self.disputes.are_closed().then(|| self.doomed_at.unwrap_or(local.now));
            let has_lingered = self.doomed_at.is_some_and(|at| local.since(at) > DESYNC_LINGER);
            return if has_lingered { Err(Failure::Desynced) } else { Ok(()) };
        }
        self.follow(contacts, local)?;
        self.play(contacts, local, controls);
        if self.ledger.game.is_over() {
            let signing = self.signing.get_or_insert_with(|| Signing::new(&self.ledger, local));
            signing.conclude(&mut self.ledger, contacts, |peer| !self.disputes.is_estranged(peer), local);
        }
        follow::feed(&self.ledger, contacts, local);
        self.remind(contacts, local);
        Ok(())
    }

    /// Whether half of the members or more have a state that differs from this peer's.
    fn is_outvoted(&self) -> bool {
        let members = &self.ledger.epoch.members;
        let estranged = members.iter().filter(|member| self.disputes.is_estranged(member.key)).count();
        estranged * 2 >= members.len() && self.phase() != Phase::Lobby
    }

    fn follow(&mut self, contacts: &mut Contacts, local: &mut Local) -> Result<(), Failure> {
        let Part::Follower(follower) = &mut self.part else { return Ok(()) };
        if self.ledger.game.is_over() || local.is_leaving {
            self.candidacy.is_seeking = false;
            return Ok(());
        }
        follower.choose_source(&self.ledger, contacts, local);
        follower.advance(&mut self.ledger, local);
        self.candidacy.review(follower.advanced_at, &mut self.ledger, contacts, local)?;
        self.take_part(local);
        Ok(())
    }

    fn play(&mut self, contacts: &mut Contacts, local: &mut Local, controls: &mut Controls<'_>) {
        let Part::Member(play) = &mut self.part else { return };
        play.settle(&mut self.ledger, local);
        let newcomer = rejoin::newcomer(&self.ledger, contacts, |peer| !self.disputes.is_estranged(peer), local);
        let wishes = Wishes { commands: &self.commands, newcomer };
        if let Some(change) = play.deliberate(&mut self.ledger, &wishes, contacts, local) {
            if change.signature.key == local.key {
                self.commands.drain(..change.terms.commands.len().min(self.commands.len()));
            }
            self.ledger.turn(change, local);
            self.take_part(local);
        }
        if let Part::Member(play) = &mut self.part
            && !self.ledger.game.is_over()
        {
            play.advance(&self.ledger, local, controls);
            play.settle(&mut self.ledger, local);
            if let Some(predicted) = play.certain_state(&self.ledger) {
                self.disputes.check_prediction(predicted, &self.ledger, local);
            }
        }
    }

    /// What a peer's beat shows that it has missed: the end of an epoch in which it still plays, or signatures.
    fn missed_by(&self, progress: &Progress) -> Option<Message> {
        if let (Some(signed), Some(signing)) = (progress.signed, &self.signing) {
            return Some(signing.missing_from(signed)).filter(|missing| !missing.is_empty()).map(Message::Signed);
        }
        let change =
            self.ledger.change_after(progress.epoch).filter(|_| matches!(progress.role, Role::Playing(Some(_))))?;
        let (tail, _) = self.ledger.rows(progress.epoch, progress.settled, usize::MAX)?;
        Some(Message::Decided(Proposal { change: change.clone(), tail }))
    }

    fn remind(&self, contacts: &mut Contacts, local: &Local) {
        for key in contacts.keys() {
            let contact = contacts.all.get_mut(&key).filter(|contact| local.now >= contact.next_reminder);
            let Some(contact) = contact else { continue };
            let progress = contact.fresh_beat(local).and_then(|beat| beat.race.as_ref());
            let missed = progress.filter(|it| it.number == self.number()).and_then(|it| self.missed_by(it));
            if let (Some(message), Some(_)) = (missed, contact.allowance()) {
                contact.next_reminder = local.now + REMINDER_INTERVAL;
                contacts.send_bulk(key, &message);
            }
        }
    }

    /// Whether some peer still needs this one: to let it out of the roster, or for the last ticks and signatures.
    pub(crate) fn is_needed(&self, contacts: &Contacts, local: &Local) -> bool {
        let needs_this_peer = |(key, contact): (PeerKey, &crate::contacts::Contact)| {
            contact.progress(self.number(), local).is_some_and(|progress| match (&self.signing, &self.part) {
                _ if self.disputes.is_estranged(key) => false,
                (Some(signing), _) => progress.signed.is_none_or(|signed| signing.signed() & !signed != 0),
                (None, Part::Member(_)) => matches!(progress.role, Role::Playing(Some(_))),
                (None, Part::Follower(_)) => self.missed_by(progress).is_some(),
            })
        };
        self.phase() == Phase::Signing || contacts.greeted().any(needs_this_peer)
    }
}
