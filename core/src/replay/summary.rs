//! What one pass over a recording finds, without simulating it.

use super::header::Preamble;
use super::payload::{decode, decode_in};
use super::results::Ending;
use super::{CarResult, Fault, Header, InputStatistics, Limits, Roster, Signature, chunks};
use crate::format::Format;
use crate::math::Fx;
use crate::world::game::ComponentVersion;
use crate::world::{Checksum, ContentHash};
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

/// Charged for each note beside its payload, in bytes, for the tables that keep it.
const NOTE_OVERHEAD: u64 = 128;

/// What a recording says of itself. The seals hold, but nothing here has been verified.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The version of its format.
    pub format: u16,
    /// The physics revision that it needs.
    pub physics: u32,
    /// The content that it was made with.
    pub content: ContentHash,
    /// Ticks a second.
    pub tick_rate: u16,
    /// What its maker decided.
    pub header: Header,
    /// The game's own components that it needs.
    pub components: Vec<ComponentVersion>,
    /// Whether it begins with a saved state instead of a start.
    pub from_state: bool,
    /// The tick before its first step.
    pub first_tick: u32,
    /// The tick after its last step.
    pub last_tick: u32,
    /// How many commands its ticks hold.
    pub commands: u64,
    /// How each car slot was driven.
    pub inputs: Vec<InputStatistics>,
    /// The game's own keys and values.
    pub metadata: BTreeMap<String, Vec<u8>>,
    /// Each roster of a match, with the tick from which it held.
    pub rosters: Vec<(u32, Roster)>,
    /// The signatures of the result, unchecked.
    pub signatures: Vec<Signature>,
    /// Where it is cut short, if it is.
    pub cut: Option<Fault>,
    pub(super) ending: Option<Ending>,
    /// Bodies that its commands ask for, those of its start included.
    pub(super) spawns: u64,
    note_bytes: u64,
}

impl Summary {
    pub(super) fn new(preamble: &Preamble, thin: bool) -> Self {
        Self {
            format: preamble.format,
            physics: preamble.physics,
            content: ContentHash(preamble.content),
            tick_rate: preamble.tick_rate,
            header: Header { thin, ..preamble.header.clone() },
            components: preamble.components.clone(),
            from_state: false,
            first_tick: preamble.first_tick,
            last_tick: preamble.first_tick,
            commands: 0,
            inputs: Vec::new(),
            metadata: BTreeMap::new(),
            rosters: Vec::new(),
            signatures: Vec::new(),
            cut: None,
            ending: None,
            spawns: 0,
            note_bytes: 0,
        }
    }

    /// Its length, in simulated seconds.
    pub fn seconds(&self) -> Fx {
        Fx::ratio((self.last_tick - self.first_tick).into(), self.tick_rate.into())
    }

    /// The last checksum that it claims, unless it is cut short.
    pub fn claimed_checksum(&self) -> Option<Checksum> {
        self.ending.as_ref().map(|ending| Checksum(ending.checksum))
    }

    /// The results that it claims. Only a [`Report`](super::Report)'s can be believed.
    pub fn claimed_results(&self) -> &[CarResult] {
        self.ending.as_ref().map_or(&[], |ending| &ending.cars)
    }

    /// Keeps a chunk that stands between the ticks. `offset` is where it starts.
    pub(super) fn note(
        &mut self,
        kind: u8,
        payload: &[u8],
        offset: u64,
        format: Format,
        limits: &Limits,
    ) -> Result<(), Fault> {
        self.note_bytes += payload.len() as u64 + NOTE_OVERHEAD;
        limits.admit_bytes(self.note_bytes, "metadata and rosters")?;
        let in_match = self.header.match_id.is_some();
        match kind {
            chunks::METADATA => {
                let (key, value) = decode(payload, limits, "metadata")?;
                self.metadata.insert(key, value);
            }
            chunks::ROSTER if in_match && self.signatures.is_empty() => {
                let roster: Roster = decode(payload, limits, "roster")?;
                if roster.members.len() > Roster::MAX_MEMBERS {
                    return Err(Fault::corrupt("a roster has more members than a match can"));
                }
                self.rosters.push((self.last_tick, roster));
            }
            chunks::SIGNATURE if !self.rosters.is_empty() => {
                self.signatures.push(decode(payload, limits, "signature")?);
            }
            chunks::END => self.ending = Some(decode_in(format, payload, limits, "results")?),
            _ => return Err(chunks::misplaced(offset)),
        }
        Ok(())
    }
}
