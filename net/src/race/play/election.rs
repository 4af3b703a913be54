//! Ending an epoch: when to open a ballot, what to propose, and which proposals to believe.

use std::time::Duration;

use rewheel_core::vehicle::Input;
use rewheel_core::world::Command;

use super::Play;
use crate::agreement::{Agreement, Quorum, Set, Step, Vote, best_clique, has, is_majority, set_of};
use crate::contacts::Contacts;
use crate::local::Local;
use crate::race::Ledger;
use crate::race::rejoin::Newcomer;
use crate::roster::{Change, Member, Terms, commands_fit};
use crate::settings::MAX_PEERS;
use crate::wire::{Message, Proposal, Rows};

/// Members that see the same trouble open their ballots this far apart, so that the first is seldom disturbed.
const STAGGER: Duration = Duration::from_millis(250);
/// The time that a ballot gets before another may replace it. Each ballot of an epoch gets this much more than the
/// last, so that one succeeds however slow the links are.
const BALLOT_TIME: Duration = Duration::from_millis(1200);
const MOST_BALLOT_TIMES: u32 = 4;

/// What this peer would like the next epoch to bring.
pub(crate) struct Wishes<'a> {
    pub(crate) commands: &'a [Command],
    pub(crate) newcomer: Option<Newcomer>,
}

pub(super) struct Election {
    agreement: Agreement<Proposal>,
    /// Since when there has been a reason to end the epoch that others can see too.
    unsettled_since: Option<Duration>,
    minority_since: Option<Duration>,
    /// The latest ballot, whoever opened it, has until then.
    quiet_until: Duration,
    ballots: u32,
    /// Votes that have yet to be handled, by sender.
    votes: Vec<(usize, Vote<Proposal>)>,
    /// For each member, an offer and a decision that wait for inputs to arrive first-hand.
    offers: Vec<Option<Vote<Proposal>>>,
    decisions: Vec<Option<Proposal>>,
}

impl Election {
    pub(super) fn new(me: usize, members: usize) -> Self {
        Self {
            agreement: Agreement::new(me, members),
            unsettled_since: None,
            minority_since: None,
            quiet_until: Duration::ZERO,
            ballots: 0,
            votes: Vec::new(),
            offers: vec![None; members],
            decisions: vec![None; members],
        }
    }
}

/// How long a condition has held, given where its start is noted.
fn held_for(holds: bool, since: &mut Option<Duration>, local: &Local) -> Option<Duration> {
    *since = holds.then(|| since.unwrap_or(local.now));
    since.map(|since| local.since(since))
}

impl Play {
    /// The inputs of a proposal's tail, if the proposal is well formed and can follow the ledger's epoch.
    fn tail_of(&self, proposal: &Proposal) -> Option<Vec<Input>> {
        let inputs = proposal.tail.unpack(self.streams.width())?;
        (proposal.tail.first + (inputs.len() / self.streams.width()) as u32 == proposal.change.terms.tick)
            .then_some(inputs)
    }

    fn is_sound(&self, proposal: &Proposal, ledger: &Ledger) -> bool {
        let is_members = ledger.epoch.index_of(proposal.change.signature.key).is_some();
        is_members && self.tail_of(proposal).is_some() && ledger.admits(&proposal.change)
    }

    /// Whether a tail says only what each member said itself. Only for members that this peer cannot hear does it take
    /// another's word, and only for the ticks that it lacks.
    fn is_borne_out(&self, proposal: &Proposal, local: &Local) -> bool {
        self.streams.end_of_all(self.everybody()) >= proposal.tail.first
            && self.streams.end_of_all(self.heard(local)) >= proposal.change.terms.tick
            && self.tail_of(proposal).is_some_and(|inputs| self.streams.agree_with(proposal.tail.first, &inputs))
    }

    pub(crate) fn receive_vote(&mut self, from: usize, vote: Vote<Proposal>, ledger: &Ledger) {
        // An honest member sends a few votes a second.
        const MOST_WAITING: usize = 8;
        match &vote {
            Vote::Accept(_, proposal) | Vote::Promise(_, Some((_, proposal))) if !self.is_sound(proposal, ledger) => {}
            Vote::Accept(..) => self.election.offers[from] = Some(vote),
            _ if self.election.votes.iter().filter(|vote| vote.0 == from).count() >= MOST_WAITING => {}
            _ => self.election.votes.push((from, vote)),
        }
    }

    pub(crate) fn receive_decision(&mut self, from: usize, proposal: Proposal, ledger: &Ledger) {
        if let Some(inputs) = self.tail_of(&proposal).filter(|_| self.is_sound(&proposal, ledger)) {
            // The sender has moved on and resends nothing, but its own part of the tail is first-hand too.
            self.streams.receive_column(from, proposal.tail.first, &inputs);
            self.election.decisions[from] = Some(proposal);
        }
    }

    /// Takes this peer's part in the agreement. If the epoch has ended, settles its last ticks and gives the change.
    pub(crate) fn deliberate(
        &mut self,
        ledger: &mut Ledger,
        wishes: &Wishes<'_>,
        contacts: &mut Contacts,
        local: &mut Local,
    ) -> Option<Change> {
        if let Some(quorum) = self.reason_to_propose(ledger, wishes, local) {
            let vote = self.election.agreement.prepare(quorum);
            self.broadcast(vote, ledger, contacts);
        }
        loop {
            for from in 0..self.mates.len() {
                let offer = &self.election.offers[from];
                if matches!(offer, Some(Vote::Accept(_, proposal)) if self.is_borne_out(proposal, local)) {
                    self.election.votes.extend(self.election.offers[from].take().map(|offer| (from, offer)));
                }
            }
            if self.election.votes.is_empty() {
                break;
            }
            for (from, vote) in std::mem::take(&mut self.election.votes) {
                self.count(from, vote, ledger, wishes, contacts, local);
            }
        }

        let is_usable = |it: &&Proposal| it.change.terms.tick >= ledger.tick() && self.is_borne_out(it, local);
        let decision = self.election.decisions.iter().flatten().find(is_usable)?.clone();
        let tail = self.tail_of(&decision)?;
        for tick in ledger.tick()..decision.change.terms.tick {
            let row = match tick.checked_sub(decision.tail.first) {
                Some(index) => tail.chunks(self.streams.width()).nth(index as usize).map(<[Input]>::to_vec),
                None => self.streams.row(tick),
            };
            ledger.settle(&row.expect("the streams reach the tail, and the tail reaches the change"), local);
        }
        // Everybody passes it on: the proposer may be gone, and a vote of the next epoch must not overtake it.
        let change = decision.change.clone();
        contacts.send_to_all(ledger.epoch.members.iter().map(|member| member.key), &Message::Decided(decision));
        Some(change)
    }

    /// The members with which this peer is in touch both ways, itself included.
    fn in_touch(&self, local: &Local) -> Set {
        let hears_me = (0..self.mates.len()).filter(|&index| index == self.me || has(self.mates[index].hears, self.me));
        self.heard(local) & set_of(hears_me)
    }

    /// Whom each member hears, as far as this peer knows.
    fn hearing(&self, local: &Local) -> Vec<Set> {
        let (heard, everybody) = (self.heard(local), self.everybody());
        let of = |index: usize| if index == self.me { heard } else { self.mates[index].hears & everybody };
        (0..self.mates.len()).map(|index| if has(heard, index) { of(index) } else { 0 }).collect()
    }

    fn reason_to_propose(&mut self, ledger: &Ledger, wishes: &Wishes<'_>, local: &Local) -> Option<Quorum> {
        let (count, in_touch, hearing) = (self.mates.len(), self.in_touch(local), self.hearing(local));
        let is_broken = hearing.iter().any(|&set| set != self.everybody());
        let unsettled = held_for(is_broken || wishes.newcomer.is_some(), &mut self.election.unsettled_since, local);
        let in_minority = held_for(!is_majority(in_touch, count), &mut self.election.minority_since, local);

        // Whoever hears the most goes first, since it can keep the most members together.
        let precedence = |index: usize| (std::cmp::Reverse(hearing[index].count_ones()), index);
        let rank = (0..count).filter(|&index| has(in_touch, index) && precedence(index) < precedence(self.me)).count();
        let turn = STAGGER * rank as u32;
        let has_own_reason = local.is_leaving || self.sealed_at.is_some() || !self.issuable(ledger, wishes).is_empty();
        let quiet_until = self.election.quiet_until + if self.election.ballots > 0 { turn } else { Duration::ZERO };
        let is_due = has_own_reason || unsettled.is_some_and(|time| time >= turn);
        if !is_due || local.now < quiet_until || ledger.game.is_over() {
            return None;
        }
        let Some(in_minority) = in_minority else { return Some(Quorum::Majority) };
        // Of two halves neither has a majority. The one with the first member goes on soon, and the other waits for it.
        let leads_a_tie = in_touch.count_ones() as usize * 2 == count && has(in_touch, 0);
        let (silence, patience) = (local.settings.silence, local.settings.patience);
        let wait = if leads_a_tie { silence.min(patience) } else { patience };
        (in_minority >= wait + turn && !local.is_leaving).then_some(Quorum::All(in_touch))
    }

    /// As many of the wished commands as the next epoch has room for.
    fn issuable<'a>(&self, ledger: &Ledger, wishes: &Wishes<'a>) -> &'a [Command] {
        let left = ledger.epoch.commands_left_at(self.complete());
        let fits = |&count: &usize| commands_fit(&[left, &wishes.commands[..count]].concat());
        &wishes.commands[..(1..=wishes.commands.len()).take_while(fits).count()]
    }

    fn broadcast(&mut self, vote: Vote<Proposal>, ledger: &Ledger, contacts: &mut Contacts) {
        let members = ledger.epoch.members.iter().map(|member| member.key);
        contacts.send_to_all(members, &Message::Vote(ledger.epoch.id, vote.clone()));
        self.election.votes.push((self.me, vote));
    }

    fn count(
        &mut self,
        from: usize,
        vote: Vote<Proposal>,
        ledger: &Ledger,
        wishes: &Wishes<'_>,
        contacts: &mut Contacts,
        local: &Local,
    ) {
        match self.election.agreement.handle(from, vote) {
            Step::Nothing => {}
            Step::Reply(reply) => {
                if let Vote::Promise(..) = reply {
                    self.election.ballots = (self.election.ballots + 1).min(MOST_BALLOT_TIMES);
                    self.election.quiet_until = local.now + BALLOT_TIME * self.election.ballots;
                }
                if from == self.me {
                    self.election.votes.push((from, reply));
                } else {
                    contacts.send(self.mates[from].member.key, &Message::Vote(ledger.epoch.id, reply));
                }
            }
            Step::Offer(quorum, adopted) => {
                let alone = quorum != Quorum::Majority;
                // A side whose links came back while it was voting to go on alone has no need to.
                if alone && is_majority(self.in_touch(local), self.mates.len()) {
                    return;
                }
                let Some(mut proposal) = adopted.or_else(|| self.draft(ledger, wishes, local)) else { return };
                proposal.change.alone |= alone;
                if let Some(offer) = self.election.agreement.offer(proposal) {
                    self.broadcast(offer, ledger, contacts);
                }
            }
            Step::Chosen(proposal) => self.election.decisions[self.me] = Some(proposal),
        }
    }

    /// This peer's own proposal, unless the reason for it has passed.
    fn draft(&mut self, ledger: &Ledger, wishes: &Wishes<'_>, local: &Local) -> Option<Proposal> {
        let staying = best_clique(self.me, &self.hearing(local)) & !(Set::from(local.is_leaving) << self.me);
        let stays = |&(index, _): &(usize, &Member)| has(staying, index);
        let mut members: Vec<Member> =
            ledger.epoch.members.iter().enumerate().filter(stays).map(|(_, member)| member.clone()).collect();
        let newcomer = wishes.newcomer.as_ref().filter(|_| members.len() < MAX_PEERS);
        members.extend(newcomer.map(|newcomer| newcomer.member.clone()));
        let picks = newcomer.map(|newcomer| newcomer.picks.clone()).unwrap_or_default();
        let commands = self.issuable(ledger, wishes).to_vec();
        let changes_nothing = members == ledger.epoch.members && commands.is_empty();
        if members.is_empty() || changes_nothing && self.sealed_at.is_none() {
            return None;
        }
        let tick = self.complete();
        self.sealed_at = Some(tick);
        let rows = (ledger.tick()..tick).map_while(|tick| self.streams.row(tick));
        let change = Terms { parent: ledger.epoch.id, tick, members, commands, picks }.sign(&local.identity, false);
        Some(Proposal { change, tail: Rows::pack(ledger.tick(), rows, usize::MAX).0 })
    }
}
