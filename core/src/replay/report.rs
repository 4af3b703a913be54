//! What a verifier says of one recording.

use super::{CarResult, Fault, InputStatistics, Limit, MatchId, Member, Roster, Summary, Verdict, result_digest};
use crate::math::Fx;
use crate::world::{Checksum, ContentHash, RoundResult, World};
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use serde::{Serialize, Serializer};

/// A verdict and its grounds. Serialised, it is a line of `rewheel verify --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The verdict.
    pub verdict: Verdict,
    /// Why it is not verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The first tick that is contradicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<u32>,
    /// The limit that it exceeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
    /// The last tick that resimulation confirmed.
    pub ticks: u32,
    /// How much was confirmed, in simulated seconds.
    pub seconds: Fx,
    /// The units of work that its ticks took, which [`Limits::work`](super::Limits::work) bounds.
    pub work: u64,
    /// The tick of the saved state that it begins with, if it does. All before that is taken on trust.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_state: Option<u32>,
    /// The last state's checksum, once verified.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_text")]
    pub checksum: Option<Checksum>,
    /// The content that it was simulated on, once verified.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_text")]
    pub content: Option<ContentHash>,
    /// The results that resimulation gave. Empty unless verified.
    pub cars: Vec<CarResult>,
    /// The result with which the game ended the round, once verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<RoundResult>,
    /// How each car was driven. Empty unless verified.
    pub inputs: Vec<InputStatistics>,
    /// How many commands it holds after its start. 0 unless verified.
    pub commands: u64,
    /// Who took part and who signed, if it is a verified match.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub peers: Option<MatchReport>,
    /// The slot of each car that a seat has at the end, with that seat's number.
    #[serde(skip)]
    pub(super) seated: Vec<(u16, u16)>,
}

fn as_text<S: Serializer>(value: &Option<impl Display>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => serializer.collect_str(value),
        None => serializer.serialize_none(),
    }
}

impl Report {
    /// Nothing confirmed and nothing contradicted.
    pub(super) fn blank() -> Self {
        Self {
            verdict: Verdict::Verified,
            reason: None,
            tick: None,
            limit: None,
            ticks: 0,
            seconds: Fx::ZERO,
            work: 0,
            from_state: None,
            checksum: None,
            content: None,
            cars: Vec::new(),
            result: None,
            inputs: Vec::new(),
            commands: 0,
            peers: None,
            seated: Vec::new(),
        }
    }

    /// The seat that has a car at the end. Without one, the car's slot stands for it.
    #[cfg(feature = "std")]
    pub(super) fn seat_of(&self, slot: u16) -> u16 {
        self.seated.iter().find(|&&(car, _)| car == slot).map_or(slot, |&(_, seat)| seat)
    }

    pub(super) fn failing(self, fault: Fault) -> Self {
        Self { verdict: fault.verdict, reason: Some(fault.reason), tick: fault.tick, limit: fault.limit, ..self }
    }
}

impl From<Fault> for Report {
    fn from(fault: Fault) -> Self {
        Self::blank().failing(fault)
    }
}

/// The peers of a recorded match.
///
/// Anyone can make up keys and names, so a signature counts only if you know the key to be that player's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MatchReport {
    /// The match.
    pub id: MatchId,
    /// Whether this side went on without a majority at some point.
    pub alone: bool,
    /// The members of the last roster whose signatures hold.
    pub signed: Vec<Member>,
    /// Its other members.
    pub unsigned: Vec<Member>,
    /// Members of earlier rosters only. No signature vouches for this list.
    pub left: Vec<Member>,
    /// The rulebook's computer cars, or its seats that are not kept for a person, that a roster gave to a peer. Empty
    /// without a rulebook.
    ///
    /// A lone cheat can make up a roster to steer the opponents aside, so where this or `picked` has any, believe the
    /// result only if you know the keys that `signed` it.
    pub taken_over: Vec<u16>,
    /// The slots of the cars whose model was picked as only a match allows: on joining after the clock started, or
    /// where the rules list no cars. Empty without a rulebook.
    pub picked: Vec<u16>,
    /// Whether its seed is not the rulebook's, where the rules let the peers draw one. Only its signers vouch that they
    /// did. `false` without a rulebook.
    pub drawn_seed: bool,
}

impl MatchReport {
    /// Checks the signatures against the world that resimulation gave.
    pub(super) fn check(summary: &Summary, world: &World) -> Result<Option<Self>, Fault> {
        let Some(id) = summary.header.match_id else { return Ok(None) };
        let nobody = Roster::default();
        let last = summary.rosters.last().map_or(&nobody, |(_, roster)| roster);
        let digest = result_digest(&id, last, world);
        let (mut signed, mut unsigned) = (Vec::new(), last.members.clone());
        for signature in &summary.signatures {
            let key = signature.key;
            let Some(index) = unsigned.iter().position(|member| member.key == key) else {
                return Err(Fault::mismatch(format_args!("{key} signed it twice, or is not in its last roster")));
            };
            if !signature.holds_for(&digest) {
                return Err(Fault::mismatch(format_args!("the signature of {key} is not for this result")));
            }
            signed.push(unsigned.remove(index));
        }
        let mut seen: alloc::collections::BTreeSet<_> = last.members.iter().map(|member| member.key).collect();
        let earlier = summary.rosters.iter().flat_map(|(_, roster)| &roster.members);
        let left = earlier.filter(|member| seen.insert(member.key)).cloned().collect();
        let alone = summary.rosters.iter().any(|(_, roster)| roster.alone);
        Ok(Some(Self {
            id,
            alone,
            signed,
            unsigned,
            left,
            taken_over: Vec::new(),
            picked: Vec::new(),
            drawn_seed: false,
        }))
    }
}
