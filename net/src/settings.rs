//! What each peer chooses for itself.

use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::Limits;
use rewheel_core::world::game::Game;
use rewheel_core::world::{ContentHash, MAX_SEAT_DATA};
use serde::{Deserialize, Serialize};

/// Peers that drive in one round. Spectators are not counted.
pub const MAX_PEERS: usize = 8;
/// Players that share one peer.
pub const MAX_LOCAL_PLAYERS: usize = 4;
/// The longest input delay, in ticks.
pub const MAX_INPUT_DELAY: u32 = 30;
/// The widest prediction window, in ticks. ggrs keeps 128 inputs of each player.
pub const MAX_WINDOW: u32 = 90;
const MAX_NAME_BYTES: usize = 48;
/// The default window is a third of a second, which keeps the full pace up to round trips of about 250 ms.
const DEFAULT_WINDOWS_PER_SECOND: u32 = 3;
/// Stands between the names of players who share a peer.
const NAME_SEPARATOR: &str = " & ";

/// One peer's settings. Peers of a match need not agree on them, apart from `game` and `content`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Who plays on this peer, at most [`MAX_LOCAL_PLAYERS`]. With nobody, it is a spectator.
    pub players: Vec<Player>,
    /// Ticks between reading a local input and applying it, at most [`MAX_INPUT_DELAY`]. Each is half a tick less
    /// to roll back, for this peer and for each other alike. Default 2.
    pub input_delay: u32,
    /// Whether the delay follows the round trip to the farthest player. It is then half of that less 50 ms, but at least
    /// one tick and at most 100 ms. Default `false`.
    pub automatic_delay: bool,
    /// How many ticks to predict before waiting, from 1 to [`MAX_WINDOW`]. By default, a third of a second.
    #[doc(alias = "max_prediction")]
    pub window: Option<u32>,
    /// A peer that is silent for this long is declared gone. At least 0.2 s; default 2 s.
    #[doc(alias = "disconnect_timeout")]
    pub silence: Duration,
    /// How long a side without a majority tries to rejoin before it goes on alone. It also bounds the wait for
    /// signatures. Default 10 s.
    #[doc(alias = "reconnect_timeout")]
    pub patience: Duration,
    /// How long joining keeps trying to reach the match. Default 10 s.
    pub connect_timeout: Duration,
    /// A newcomer to a round younger than this replays it from the start, and so records all of it. A later one starts
    /// from a snapshot. Default 2 minutes.
    pub replay_limit: Duration,
    /// The game's own components, which every peer must have in the same versions. A host also has those of its setup.
    pub game: Game,
    /// Refuse to join a match on any other content, and leave one that changes to another.
    /// By default, whatever the match sends is accepted.
    pub content: Option<ContentHash>,
    /// A guest leaves a match whose content takes more than `load_work` to bake or to start, or more than `tick_work`
    /// in a tick. The other limits are not used, and a host's own setup is never refused.
    pub limits: Limits,
    /// Stands in for the random numbers that tell one incarnation and one match from another, so that a simulation
    /// repeats.
    pub(crate) nonce: Option<[u8; 8]>,
}

impl Settings {
    /// The defaults, for one player.
    pub fn player(name: impl Into<String>) -> Self {
        Self { players: vec![Player::new(name)], ..Self::spectator() }
    }

    /// The defaults, for a peer that only watches.
    pub fn spectator() -> Self {
        Self {
            players: Vec::new(),
            input_delay: 2,
            automatic_delay: false,
            window: None,
            silence: Duration::from_secs(2),
            patience: Duration::from_secs(10),
            connect_timeout: Duration::from_secs(10),
            replay_limit: Duration::from_secs(120),
            game: Game::default(),
            content: None,
            limits: Limits::default(),
            nonce: None,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        const HOUR: f64 = 3600.0;
        // Idle peers send a heartbeat every 50 ms, and a few in a row may be lost.
        const SHORTEST_SILENCE: f64 = 0.2;
        within("input_delay", self.input_delay, 0, MAX_INPUT_DELAY, "ticks")?;
        within("window", self.window.unwrap_or(1), 1, MAX_WINDOW, "ticks")?;
        within("silence", self.silence.as_secs_f64(), SHORTEST_SILENCE, HOUR, "s")?;
        within("patience", self.patience.as_secs_f64(), 0.0, HOUR, "s")?;
        validate_players(&self.players)
    }

    pub(crate) fn window_at(&self, tick_rate: u32) -> u32 {
        self.window.unwrap_or((tick_rate / DEFAULT_WINDOWS_PER_SECOND).clamp(1, MAX_WINDOW))
    }
}

/// A person at a peer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Player {
    /// Shown in the lobby and kept in recordings: 1 to 48 bytes, without control characters.
    pub name: String,
    /// The car to drive, as an index into the content's `cars`. By default, the one that stands in the player's
    /// slot. In a round under way it replaces that one where it is, unless the player is returning to it.
    pub model: Option<u16>,
    /// The seat or car slot to take if it is free. By default, the first that is.
    pub slot: Option<u16>,
    /// The game's own bytes for this player, such as a team, a colour or a loadout; at most [`MAX_SEAT_DATA`]. The lobby
    /// shows them to every peer. Where the rules have seats they are recorded, and components read them as
    /// [`Seat::data`](rewheel_core::world::Seat::data). Serde leaves them out.
    #[serde(skip)]
    pub data: Vec<u8>,
}

impl Player {
    /// A player who takes the next free car as it is.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), model: None, slot: None, data: Vec::new() }
    }
}

pub(crate) fn within<T: PartialOrd + std::fmt::Display>(
    path: &str,
    value: T,
    low: T,
    high: T,
    unit: &str,
) -> Result<(), Invalid> {
    if low <= value && value <= high {
        return Ok(());
    }
    Err(Invalid::new(path, format!("is {value}; it must be from {low} to {high} {unit}").trim_end()))
}

pub(crate) fn validate_players(players: &[Player]) -> Result<(), Invalid> {
    within("players", players.len(), 0, MAX_LOCAL_PLAYERS, "on one peer")?;
    players.iter().try_for_each(|player| within("data", player.data.len(), 0, MAX_SEAT_DATA, "bytes"))?;
    match players.iter().find(|player| !is_printable(&player.name, MAX_NAME_BYTES)) {
        Some(Player { name, .. }) => Err(Invalid::new(
            "name",
            format!("is {name:?}; it must have 1 to {MAX_NAME_BYTES} bytes and no control characters"),
        )),
        None => Ok(()),
    }
}

/// The name of a peer in a roster: those of its players.
pub(crate) fn joint_name(players: &[Player]) -> String {
    players.iter().map(|player| player.name.as_str()).collect::<Vec<_>>().join(NAME_SEPARATOR)
}

pub(crate) fn is_joint_name(name: &str) -> bool {
    is_printable(name, MAX_LOCAL_PLAYERS * (MAX_NAME_BYTES + NAME_SEPARATOR.len()))
}

/// Whether text can be shown without moving a terminal's cursor or reversing what follows it.
pub(crate) fn is_printable(text: &str, most_bytes: usize) -> bool {
    let is_control = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (1..=most_bytes).contains(&text.len()) && !text.contains(is_control)
}
