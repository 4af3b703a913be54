//! What a peer shows to the others, and what the host has decided.

use rewheel_core::replay::PeerKey;
use rewheel_core::world::MAX_MATCH_DATA;
use serde::{Deserialize, Serialize};

use crate::Player;
use crate::peers::MAX_KNOWN_PEERS;
use crate::roster::RoundState;
use crate::session::Commitment;
use crate::settings::validate_players;
use crate::setup::Manifest;

/// The host remembers so many removed peers, and then forgets the earliest.
pub(crate) const MAX_REMOVED: usize = 64;

/// Enough of a peer's key to name it in a message for players.
pub(crate) type KeyStart = [u8; 4];

/// All that a peer says of itself. It sends it whole whenever any of it changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    /// Counts the changes. Two peers may have several connections, and a message on one can overtake that on another.
    pub(crate) version: u32,
    #[serde(with = "players_with_data")]
    pub(crate) players: Vec<Player>,
    /// Its place in the order of arrival; 0 for the peer that opened the match.
    pub(crate) arrival: u32,
    /// If it is ready, the number of the last round that it has begun, or 0. So a round's start takes readiness back.
    pub(crate) ready_after: Option<u32>,
    /// Whom it takes for the host, and that peer's agenda. `None` until the match has answered.
    pub(crate) host: Option<PeerKey>,
    pub(crate) agenda: Option<Agenda>,
    /// The setup that it has, and can send.
    pub(crate) loaded: Option<Manifest>,
    /// The other players that it is in touch with.
    pub(crate) reaches: Vec<KeyStart>,
    /// For the next draw of a seed.
    pub(crate) commitment: Commitment,
}

/// What the host has decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Agenda {
    /// The setup of the next round.
    pub(crate) setup: Manifest,
    pub(crate) match_data: Vec<u8>,
    pub(crate) removed: Vec<PeerKey>,
    /// The number of the last round that has begun.
    pub(crate) rounds: u32,
    /// What that round should be doing.
    pub(crate) state: RoundState,
}

impl Profile {
    pub(crate) fn opened_the_match(&self) -> bool {
        self.arrival == 0
    }

    pub(crate) fn has_removed(&self, peer: PeerKey) -> bool {
        self.agenda.as_ref().is_some_and(|agenda| agenda.removed.contains(&peer))
    }

    pub(crate) fn is_valid(&self) -> bool {
        let fits = |agenda: &Agenda| agenda.match_data.len() <= MAX_MATCH_DATA && agenda.removed.len() <= MAX_REMOVED;
        validate_players(&self.players).is_ok()
            && self.reaches.len() <= MAX_KNOWN_PEERS
            && self.agenda.as_ref().is_none_or(fits)
    }
}

impl Agenda {
    pub(crate) fn new(setup: Manifest) -> Self {
        Self { setup, match_data: Vec::new(), removed: Vec::new(), rounds: 0, state: RoundState::Running }
    }

    pub(crate) fn state_of(&self, round: u32) -> RoundState {
        if round == self.rounds { self.state } else { RoundState::Running }
    }
}

/// A [`Player`]'s own serde leaves its data out.
mod players_with_data {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::Player;

    pub(super) fn serialize<S: Serializer>(players: &[Player], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(players.iter().map(|player| (player, &player.data)))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Player>, D::Error> {
        let pairs = Vec::<(Player, Vec<u8>)>::deserialize(deserializer)?;
        Ok(pairs.into_iter().map(|(player, data)| Player { data, ..player }).collect())
    }
}
