//! Choosing one value among the members of an epoch: single-decree Paxos (Lamport, "Paxos Made Simple"), with no clock
//! and no network.
//!
//! Ballots whose quorum is a majority never choose two different values. A minority that has lost the others may use
//! its own members as the quorum instead. Its proposer then marks the value, so if two sides choose different values,
//! at least one of them is marked.

use serde::{Deserialize, Serialize};

/// A set of members: a bit for each index.
pub(crate) type MemberSet = u8;

pub(crate) fn contains(set: MemberSet, index: usize) -> bool {
    set >> index & 1 == 1
}

pub(crate) fn set_of(indices: impl Iterator<Item = usize>) -> MemberSet {
    indices.fold(0, |set, index| set | 1 << index)
}

pub(crate) fn is_majority(set: MemberSet, members: usize) -> bool {
    set.count_ones() as usize * 2 > members
}

/// The largest set that holds `me` and whose members all hear each other; among equals, the one with the earliest
/// members. `hears[i]` is the set that member `i` hears.
pub(crate) fn best_clique(me: usize, hears: &[MemberSet]) -> MemberSet {
    let all_hear = |&set: &MemberSet| (0..hears.len()).all(|i| !contains(set, i) || set & !(hears[i] | 1 << i) == 0);
    let sets = (0..=set_of(0..hears.len())).filter(|&set| contains(set, me));
    sets.filter(all_hear).max_by_key(|set| (set.count_ones(), set.reverse_bits())).unwrap_or(1 << me)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Ballot {
    round: u64,
    proposer: u8,
}

/// A value that a member has accepted, and the ballot in which it did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AcceptedValue<V> {
    ballot: Ballot,
    pub(crate) value: V,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Vote<V> {
    Prepare(Ballot),
    /// With the last value that the sender accepted.
    Promise(Ballot, Option<AcceptedValue<V>>),
    Accept(Ballot, V),
    Accepted(Ballot),
    /// The sender has promised this higher ballot.
    Outbid(Ballot),
}

/// Whose answers a ballot needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quorum {
    Majority,
    All(MemberSet),
}

/// What the owner of an [`Agreement`] must do next.
pub(crate) enum Step<V> {
    Nothing,
    Reply(Vote<V>),
    /// Call [`Agreement::offer`]: with this value if there is one, since it may have been chosen already.
    Offer(Quorum, Option<V>),
    Chosen(V),
}

pub(crate) struct Agreement<V> {
    me: usize,
    members: usize,
    highest_round: u64,
    promised: Ballot,
    accepted: Option<AcceptedValue<V>>,
    attempt: Option<Attempt<V>>,
}

struct Attempt<V> {
    ballot: Ballot,
    quorum: Quorum,
    answered: MemberSet,
    stage: Stage<V>,
}

enum Stage<V> {
    /// With the accepted value of the highest ballot that a promise has told of.
    Preparing(Option<AcceptedValue<V>>),
    Prepared,
    Offering(V),
}

impl<V: Clone> Agreement<V> {
    pub(crate) fn new(me: usize, members: usize) -> Self {
        debug_assert!(me < members && members <= MemberSet::BITS as usize, "each member has a bit in a set");
        Self { me, members, highest_round: 0, promised: Ballot::default(), accepted: None, attempt: None }
    }

    /// Opens a ballot. The vote goes to every member, this one included.
    pub(crate) fn prepare(&mut self, quorum: Quorum) -> Vote<V> {
        self.highest_round += 1;
        let ballot = Ballot { round: self.highest_round, proposer: self.me as u8 };
        self.attempt = Some(Attempt { ballot, quorum, answered: 0, stage: Stage::Preparing(None) });
        Vote::Prepare(ballot)
    }

    /// Answers [`Step::Offer`]. The vote goes to every member, this one included.
    pub(crate) fn offer(&mut self, value: V) -> Option<Vote<V>> {
        let attempt = self.attempt.as_mut().filter(|attempt| matches!(attempt.stage, Stage::Prepared))?;
        attempt.answered = 0;
        attempt.stage = Stage::Offering(value.clone());
        Some(Vote::Accept(attempt.ballot, value))
    }

    pub(crate) fn handle(&mut self, from: usize, vote: Vote<V>) -> Step<V> {
        // Honest rounds rise by one at a time. A member that could leap to `u64::MAX` would block every later ballot.
        const LARGEST_LEAP: u64 = 1 << 16;
        debug_assert!(from < self.members, "only members vote");
        if let Vote::Prepare(ballot) | Vote::Accept(ballot, _) | Vote::Outbid(ballot) = &vote {
            let is_senders_own_ballot = matches!(vote, Vote::Outbid(_)) || usize::from(ballot.proposer) == from;
            if !is_senders_own_ballot || ballot.round > self.highest_round + LARGEST_LEAP {
                return Step::Nothing;
            }
            self.highest_round = self.highest_round.max(ballot.round);
        }
        match vote {
            Vote::Prepare(ballot) | Vote::Accept(ballot, _) if ballot < self.promised => {
                Step::Reply(Vote::Outbid(self.promised))
            }
            Vote::Prepare(ballot) => {
                self.promised = ballot;
                Step::Reply(Vote::Promise(ballot, self.accepted.clone()))
            }
            Vote::Accept(ballot, value) => {
                self.promised = ballot;
                self.accepted = Some(AcceptedValue { ballot, value });
                Step::Reply(Vote::Accepted(ballot))
            }
            Vote::Promise(ballot, accepted) => self.count_promise(from, ballot, accepted).unwrap_or(Step::Nothing),
            Vote::Accepted(ballot) => self.count_acceptance(from, ballot).unwrap_or(Step::Nothing),
            Vote::Outbid(_) => Step::Nothing,
        }
    }

    fn count_promise(&mut self, from: usize, ballot: Ballot, accepted: Option<AcceptedValue<V>>) -> Option<Step<V>> {
        let attempt = self.attempt.as_mut().filter(|attempt| attempt.ballot == ballot)?;
        let Stage::Preparing(latest) = &mut attempt.stage else { return None };
        if accepted.as_ref().map(|it| it.ballot) > latest.as_ref().map(|it| it.ballot) {
            *latest = accepted;
        }
        attempt.answered |= 1 << from;
        if !attempt.quorum.is_met(attempt.answered, self.members) {
            return None;
        }
        let value = latest.take().map(|it| it.value);
        attempt.stage = Stage::Prepared;
        Some(Step::Offer(attempt.quorum, value))
    }

    fn count_acceptance(&mut self, from: usize, ballot: Ballot) -> Option<Step<V>> {
        let attempt = self.attempt.as_mut().filter(|attempt| attempt.ballot == ballot)?;
        let Stage::Offering(value) = &attempt.stage else { return None };
        attempt.answered |= 1 << from;
        attempt.quorum.is_met(attempt.answered, self.members).then(|| Step::Chosen(value.clone()))
    }
}

impl Quorum {
    fn is_met(self, answered: MemberSet, members: usize) -> bool {
        match self {
            Self::Majority => is_majority(answered, members),
            Self::All(set) => set & !answered == 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use rewheel_core::math::Random;

    use super::*;

    /// A number of its own, and whether a minority carried it.
    type Value = (u32, bool);

    /// Members propose at random moments; votes are lost, repeated and delivered in any order.
    fn chosen_values(seed: u64, minorities: bool) -> Vec<Value> {
        let mut random = Random::new(seed);
        let count = 2 + random.below(7) as usize;
        let mut members: Vec<Agreement<Value>> = (0..count).map(|me| Agreement::new(me, count)).collect();
        let mut votes = Vec::new();
        let mut chosen = Vec::new();
        for fresh in 0..600 {
            if votes.is_empty() || fresh < 3 || random.below(25) == 0 {
                let from = random.below(count as u32) as usize;
                let minority = Quorum::All(1 << random.below(count as u32) | 1 << from);
                let quorum = if minorities && random.below(3) == 0 { minority } else { Quorum::Majority };
                let vote = members[from].prepare(quorum);
                votes.extend((0..count).map(|to| (from, to, vote.clone())));
            }
            let (from, to, vote) = votes.swap_remove(random.below(votes.len() as u32) as usize);
            match random.below(10) {
                0 => continue,
                1 => votes.push((from, to, vote.clone())),
                _ => {}
            }
            match members[to].handle(from, vote) {
                Step::Nothing => {}
                Step::Reply(vote) => votes.push((to, from, vote)),
                Step::Offer(quorum, value) => {
                    let (number, marked) = value.unwrap_or((fresh, false));
                    let vote = members[to].offer((number, marked || quorum != Quorum::Majority)).unwrap();
                    votes.extend((0..count).map(|other| (to, other, vote.clone())));
                }
                Step::Chosen(value) => chosen.push(value),
            }
        }
        chosen
    }

    #[test]
    fn majorities_never_choose_two_values() {
        let runs: Vec<_> = (0..2000).map(|seed| chosen_values(seed, false)).collect();
        assert!(runs.iter().filter(|chosen| chosen.len() > 1).count() > 1500, "too few runs chose anything");
        assert_eq!(runs.iter().position(|chosen| chosen.iter().any(|value| *value != chosen[0])), None);
    }

    #[test]
    fn where_sides_choose_differently_at_most_one_is_unmarked() {
        let mut splits = 0;
        for seed in 0..2000 {
            let mut chosen = chosen_values(seed, true);
            splits += usize::from(chosen.iter().any(|value| value.0 != chosen[0].0));
            chosen.retain(|&(_, marked)| !marked);
            assert!(chosen.iter().all(|value| *value == chosen[0]), "seed {seed}");
        }
        assert!(splits >= 10, "only {splits} runs split");
    }

    #[test]
    fn a_ballot_with_a_huge_round_cannot_block_later_ones() {
        let mut member = Agreement::<Value>::new(0, 2);
        member.handle(1, Vote::Prepare(Ballot { round: u64::MAX, proposer: 1 }));
        let own = member.prepare(Quorum::Majority);
        assert!(matches!(member.handle(0, own), Step::Reply(Vote::Promise(..))));
    }

    #[test]
    fn the_next_roster_drops_the_later_end_of_a_link_that_is_cut_one_way() {
        assert_eq!(best_clique(0, &[0b1111, 0b0111, 0b1111, 0b1111]), 0b0111);
        assert_eq!(best_clique(3, &[0b1111, 0b0111, 0b1111, 0b1111]), 0b1101);
    }
}
