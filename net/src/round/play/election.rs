//! Ending an epoch: when to open a ballot, what to propose, and which proposals to accept.

use std::time::Duration;

use rewheel_core::vehicle::Input;
use rewheel_core::world::Command;
use tracing::{debug, info};

use super::Play;
use crate::agreement::{
    AcceptedValue, Agreement, MemberSet, Quorum, Step, Vote, best_clique, contains, is_majority, set_of,
};
use crate::identity::ShortKey;
use crate::local::Local;
use crate::peers::PeerTable;
use crate::roster::{Change, Member, RoundState, Terms};
use crate::round::Ledger;
use crate::round::rejoin::Newcomer;
use crate::settings::{MAX_PEERS, Settings};
use crate::wire::{Message, PackedInputs, Proposal};

/// Members that see the same trouble open their ballots this far apart, so that the first is seldom disturbed.
const STAGGER: Duration = Duration::from_millis(250);
/// The time that a ballot gets before another may replace it. Each ballot of an epoch gets this much more than the
/// last, so that one succeeds however slow the links are.
const BALLOT_TIME: Duration = Duration::from_millis(1200);
/// No ballot gets more than this many times that.
const MOST_BALLOT_TIMES: u32 = 4;
/// Votes of one member that may wait to be handled. An honest member sends a few a second.
const MOST_WAITING_VOTES: usize = 8;

/// What this peer would like the next epoch to bring.
pub(crate) struct ChangeRequests<'a> {
    pub(crate) commands: &'a [Command],
    pub(crate) newcomer: Option<Newcomer>,
}

pub(super) struct Election {
    agreement: Agreement<Proposal>,
    /// Since when there has been a reason to end the epoch that others can see too.
    disturbed_since: Option<Duration>,
    /// Since when this peer has been in touch with no majority.
    minority_since: Option<Duration>,
    /// No new ballot is opened before this time, so that the latest one, whoever opened it, can finish.
    quiet_until: Duration,
    /// How many ballots this peer has promised, up to [`MOST_BALLOT_TIMES`].
    ballots: u32,
    /// Votes that have yet to be handled.
    votes: Vec<ReceivedVote>,
    /// For each member, its latest offer and decision. They wait here until the inputs in their tails have also arrived
    /// from the members that entered them.
    offers: Vec<Option<Vote<Proposal>>>,
    decisions: Vec<Option<Proposal>>,
}

struct ReceivedVote {
    from: usize,
    vote: Vote<Proposal>,
}

impl Election {
    pub(super) fn new(me: usize, members: usize) -> Self {
        Self {
            agreement: Agreement::new(me, members),
            disturbed_since: None,
            minority_since: None,
            quiet_until: Duration::ZERO,
            ballots: 0,
            votes: Vec::new(),
            offers: vec![None; members],
            decisions: vec![None; members],
        }
    }
}

/// How long a condition has held without a break. `since` remembers when it began.
fn held_for(holds: bool, since: &mut Option<Duration>, local: &Local) -> Option<Duration> {
    *since = holds.then(|| since.unwrap_or(local.now));
    since.map(|since| local.since(since))
}

impl Play {
    /// The inputs of a proposal's tail, if they are whole rows that end at the tick of its change.
    fn tail_of(&self, proposal: &Proposal) -> Option<Vec<Input>> {
        let inputs = proposal.tail.unpack(self.streams.width())?;
        (proposal.tail.first + (inputs.len() / self.streams.width()) as u32 == proposal.change.terms.tick)
            .then_some(inputs)
    }

    fn is_valid(&self, proposal: &Proposal, ledger: &Ledger) -> bool {
        let is_by_a_member = ledger.epoch.index_of(proposal.change.signature.key).is_some();
        is_by_a_member && self.tail_of(proposal).is_some() && ledger.admits(&proposal.change)
    }

    /// Whether the inputs in a proposal's tail equal those that each member sent this peer itself, so that no proposer
    /// can forge another's inputs. The tail is trusted only for missing ticks of members that this peer cannot hear.
    fn matches_received_inputs(&self, proposal: &Proposal, local: &Local) -> bool {
        self.streams.end_of_all(self.everybody()) >= proposal.tail.first
            && self.streams.end_of_all(self.heard(local)) >= proposal.change.terms.tick
            && self.tail_of(proposal).is_some_and(|inputs| self.streams.agree_with(proposal.tail.first, &inputs))
    }

    pub(crate) fn receive_vote(&mut self, from: usize, vote: Vote<Proposal>, ledger: &Ledger) {
        match &vote {
            Vote::Accept(_, proposal) | Vote::Promise(_, Some(AcceptedValue { value: proposal, .. }))
                if !self.is_valid(proposal, ledger) =>
            {
                debug!(from = %ShortKey(self.members[from].member.key), "ignoring a vote with an invalid proposal");
            }
            Vote::Accept(..) => self.election.offers[from] = Some(vote),
            _ if self.election.votes.iter().filter(|vote| vote.from == from).count() >= MOST_WAITING_VOTES => {}
            _ => self.election.votes.push(ReceivedVote { from, vote }),
        }
    }

    pub(crate) fn receive_decision(&mut self, from: usize, proposal: Proposal, ledger: &Ledger) {
        if let Some(inputs) = self.tail_of(&proposal).filter(|_| self.is_valid(&proposal, ledger)) {
            // The sender is in the next epoch and resends no inputs of this one, so its own are taken from the tail.
            self.streams.receive_column(from, proposal.tail.first, &inputs);
            self.election.decisions[from] = Some(proposal);
        }
    }

    /// Takes this peer's part in the agreement. If the epoch has ended, confirms its last ticks and gives the change.
    pub(crate) fn run_election(
        &mut self,
        ledger: &mut Ledger,
        requests: &ChangeRequests<'_>,
        peers: &mut PeerTable,
        local: &mut Local,
    ) -> Option<Change> {
        if let Some(quorum) = self.ballot_to_open(ledger, requests, local) {
            debug!(
                epoch = ledger.epoch.id.number,
                ?quorum,
                hearing = ?self.hearing(local),
                newcomer = requests.newcomer.is_some(),
                commands = requests.commands.len(),
                leaving = local.is_leaving,
                "opening a ballot to end the epoch"
            );
            let vote = self.election.agreement.prepare(quorum);
            self.broadcast(vote, ledger, peers);
        }
        loop {
            for from in 0..self.members.len() {
                let offer = &self.election.offers[from];
                if matches!(offer, Some(Vote::Accept(_, proposal)) if self.matches_received_inputs(proposal, local)) {
                    self.election
                        .votes
                        .extend(self.election.offers[from].take().map(|vote| ReceivedVote { from, vote }));
                }
            }
            if self.election.votes.is_empty() {
                break;
            }
            for ReceivedVote { from, vote } in std::mem::take(&mut self.election.votes) {
                self.handle_vote(from, vote, ledger, requests, peers, local);
            }
        }

        let is_usable =
            |it: &&Proposal| it.change.terms.tick >= ledger.tick() && self.matches_received_inputs(it, local);
        let decision = self.election.decisions.iter().flatten().find(is_usable)?.clone();
        let tail = self.tail_of(&decision)?;
        for tick in ledger.tick()..decision.change.terms.tick {
            let row = match tick.checked_sub(decision.tail.first) {
                Some(index) => tail.chunks(self.streams.width()).nth(index as usize).map(<[Input]>::to_vec),
                None => self.streams.row(tick),
            };
            ledger.confirm_tick(&row.expect("the streams reach the tail, and the tail reaches the change"), local);
        }
        // Every member forwards the decision: the proposer may be gone, and it must arrive before any vote of the next
        // epoch.
        let change = decision.change.clone();
        peers.send_to_all(ledger.epoch.members.iter().map(|member| member.key), &Message::Decided(decision));
        Some(change)
    }

    /// The members with which this peer is in touch both ways, itself included.
    fn in_touch(&self, local: &Local) -> MemberSet {
        let hears_me =
            (0..self.members.len()).filter(|&index| index == self.me || contains(self.members[index].hears, self.me));
        self.heard(local) & set_of(hears_me)
    }

    /// Whom each member hears, as far as this peer knows.
    fn hearing(&self, local: &Local) -> Vec<MemberSet> {
        let heard = self.heard(local);
        let everybody = self.everybody();
        let of = |index: usize| if index == self.me { heard } else { self.members[index].hears & everybody };
        (0..self.members.len()).map(|index| if contains(heard, index) { of(index) } else { 0 }).collect()
    }

    /// The members that should watch since they cannot keep up. None, if there is nobody who can.
    fn too_slow(&self, local: &Local) -> MemberSet {
        let is_slow = |&index: &usize| if index == self.me { local.is_slow } else { self.members[index].is_slow };
        let slow = set_of((0..self.members.len()).filter(is_slow));
        if self.in_touch(local) & !slow == 0 { 0 } else { slow }
    }

    /// The quorum to ask, if this peer should open a ballot now.
    fn ballot_to_open(&mut self, ledger: &Ledger, requests: &ChangeRequests<'_>, local: &Local) -> Option<Quorum> {
        let count = self.members.len();
        let in_touch = self.in_touch(local);
        let hearing = self.hearing(local);
        let has_cut_link = hearing.iter().any(|&set| set != self.everybody());
        let too_slow = self.too_slow(local);
        let is_disturbed = has_cut_link || requests.newcomer.is_some() || too_slow != 0;
        let disturbed_for = held_for(is_disturbed, &mut self.election.disturbed_since, local);
        let in_minority = held_for(!is_majority(in_touch, count), &mut self.election.minority_since, local);

        // Whoever hears the most goes first, since it can keep the most members together.
        let precedence = |index| (contains(too_slow, index), std::cmp::Reverse(hearing[index].count_ones()), index);
        let rank =
            (0..count).filter(|&index| contains(in_touch, index) && precedence(index) < precedence(self.me)).count();
        let stagger = STAGGER * rank as u32;
        let has_own_reason = local.is_leaving
            || self.sealed_at.is_some()
            || !self.commands_that_fit(ledger, requests).is_empty()
            || self.wanted_state(ledger, local) != ledger.epoch.state;
        let quiet_until = self.election.quiet_until + if self.election.ballots > 0 { stagger } else { Duration::ZERO };
        // A slow member's ballots would only get in the way of the others'.
        let is_due =
            has_own_reason || !contains(too_slow, self.me) && disturbed_for.is_some_and(|time| time >= stagger);
        if !is_due || local.now < quiet_until || ledger.runner.is_over() {
            return None;
        }
        let Some(in_minority) = in_minority else { return Some(Quorum::Majority) };
        // In an even split neither half has a majority. The half with the first member goes on soon, and the other
        // waits longer, so that it can rejoin the first if the links come back. A peer whose relay is down waits longer
        // too, since the other half is most likely still there.
        let has_network_problem = local.last_problem_at.is_some_and(|at| local.is_recent(at));
        let leads_a_tie = in_touch.count_ones() as usize * 2 == count && contains(in_touch, 0) && !has_network_problem;
        let Settings { silence, patience, .. } = local.settings;
        let wait = if leads_a_tie { silence.min(patience) } else { patience };
        (in_minority >= wait + stagger && !local.is_leaving).then_some(Quorum::All(in_touch))
    }

    /// Whether the next epoch should run. Only the first member carries out the host's orders, so that two members who
    /// take different peers for the host do not undo each other's changes for ever.
    fn wanted_state(&self, ledger: &Ledger, local: &Local) -> RoundState {
        if self.me == 0 { local.ordered_state } else { ledger.epoch.state }
    }

    /// As many of the requested commands as the next epoch has room for.
    fn commands_that_fit<'a>(&self, ledger: &Ledger, requests: &ChangeRequests<'a>) -> &'a [Command] {
        let fits = |&count: &usize| ledger.epoch.has_room_for(&requests.commands[..count], self.complete());
        &requests.commands[..(1..=requests.commands.len()).take_while(fits).count()]
    }

    fn broadcast(&mut self, vote: Vote<Proposal>, ledger: &Ledger, peers: &mut PeerTable) {
        let members = ledger.epoch.members.iter().map(|member| member.key);
        peers.send_to_all(members, &Message::Vote(ledger.epoch.id, vote.clone()));
        self.election.votes.push(ReceivedVote { from: self.me, vote });
    }

    fn handle_vote(
        &mut self,
        from: usize,
        vote: Vote<Proposal>,
        ledger: &Ledger,
        requests: &ChangeRequests<'_>,
        peers: &mut PeerTable,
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
                    self.election.votes.push(ReceivedVote { from, vote: reply });
                } else {
                    peers.send(self.members[from].member.key, &Message::Vote(ledger.epoch.id, reply));
                }
            }
            Step::Offer(quorum, adopted) => {
                let alone = quorum != Quorum::Majority;
                if alone && is_majority(self.in_touch(local), self.members.len()) {
                    debug!("dropping the ballot to go on alone, since a majority is in touch again");
                    return;
                }
                let Some(mut proposal) = adopted.or_else(|| self.own_proposal(ledger, requests, local)) else { return };
                proposal.change.alone |= alone;
                if alone {
                    info!("no majority is in touch, so this side proposes to go on alone");
                }
                debug!(
                    tick = proposal.change.terms.tick,
                    members = proposal.change.terms.members.len(),
                    author = %ShortKey(proposal.change.signature.key),
                    "offering a change"
                );
                if let Some(offer) = self.election.agreement.offer(proposal) {
                    self.broadcast(offer, ledger, peers);
                }
            }
            Step::Chosen(proposal) => self.election.decisions[self.me] = Some(proposal),
        }
    }

    /// This peer's own proposal, unless the reason for it has passed.
    fn own_proposal(&mut self, ledger: &Ledger, requests: &ChangeRequests<'_>, local: &Local) -> Option<Proposal> {
        let going = self.too_slow(local) | MemberSet::from(local.is_leaving) << self.me;
        let staying = best_clique(self.me, &self.hearing(local)) & !going;
        let stays = |&(index, _): &(usize, &Member)| contains(staying, index);
        let mut members: Vec<Member> =
            ledger.epoch.members.iter().enumerate().filter(stays).map(|(_, member)| member.clone()).collect();
        let newcomer = requests.newcomer.as_ref().filter(|_| members.len() < MAX_PEERS);
        if let Some(Newcomer { member, .. }) = newcomer {
            // A host that returns gets the first place back, and with it the authority.
            members.insert(if member.key == local.host { 0 } else { members.len() }, member.clone());
        }
        let choices = newcomer.map(|newcomer| newcomer.choices.clone()).unwrap_or_default();
        let state = self.wanted_state(ledger, local);
        let commands = self.commands_that_fit(ledger, requests).to_vec();
        let changes_nothing = members == ledger.epoch.members && commands.is_empty() && state == ledger.epoch.state;
        if members.is_empty() || changes_nothing && self.sealed_at.is_none() {
            return None;
        }
        let tick = self.complete();
        self.sealed_at = Some(tick);
        let rows = (ledger.tick()..tick).map_while(|tick| self.streams.row(tick));
        let change =
            Terms { parent: ledger.epoch.id, tick, members, commands, choices, state }.sign(&local.identity, false);
        Some(Proposal { change, tail: PackedInputs::pack_all(ledger.tick(), rows) })
    }
}
