//! What a session tells its game.

use std::fmt;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::events::News;
use rewheel_core::replay::{Field, MatchId, PeerKey, Roster};
use rewheel_core::world::{Checksum, RoundResult, Snapshot, World};

use crate::Player;
use crate::peers::MAX_KNOWN_PEERS;
use crate::transport::PathKind;

/// The outcome of one call of [`Session::update`](crate::Session::update).
#[non_exhaustive]
pub struct Frame<'a> {
    /// What the session is doing.
    pub phase: Phase,
    /// The world to draw: predicted for a player, confirmed for a spectator. `None` before the first round.
    pub world: Option<&'a World>,
    /// How far the clock has run from that world's tick towards the next, from 0 to 1.
    pub tick_fraction: f32,
    /// The last tick that no rollback and no change of roster can undo. The recording goes this far.
    pub confirmed_tick: u32,
    /// What happened in the world: each event once as predicted, and once more as confirmed or cancelled.
    #[doc(alias = "events")]
    pub news: News,
    /// What happened to the match, in order.
    pub notices: Vec<Notice>,
    /// Counts since the session began.
    pub stats: &'a Stats,
}

/// Which input a session asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "player handle")]
pub struct Seat {
    /// An index into this peer's [`Settings::players`](crate::Settings::players).
    pub player: usize,
    /// The slot of the car that this player drives. If their seat has none it is `usize::MAX`, where no world has a car.
    pub car: usize,
    /// The number of their [seat](rewheel_core::world::Seat). In a world without seats, it is the same as `car`.
    pub number: usize,
}

/// What a session is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "session state")]
pub enum Phase {
    /// Trying to reach the match.
    Connecting,
    /// Receiving what this peer lacks of the next round's setup.
    Loading {
        /// Bytes so far.
        received: usize,
        /// Bytes in all.
        total: usize,
    },
    /// Before a round, or between two.
    Lobby,
    /// Driving.
    Playing,
    /// Following a round: as a spectator, or as a player who is catching up or waiting for a car.
    Watching,
    /// The round is over, and signatures are being exchanged.
    Signing,
    /// [`Session::leave`](crate::Session::leave) was called, and the others still need something from this peer.
    Leaving,
    /// The session is over and can be dropped.
    Left,
    /// The session is over because of this.
    Failed(Failure),
}

/// Why a session could not go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// Nobody answered.
    #[error("no match answers at {0}; check the address, and that UDP can reach its port")]
    Unreachable(String),
    /// The match has another key.
    #[error("the match at {0} has another key; ask its host for the right one")]
    WrongKey(String),
    /// This peer and the match cannot simulate alike.
    #[error("{0}")]
    Mismatch(Mismatch),
    /// What the match sent did not pass validation.
    #[error("the match sent something that cannot be used: {0}")]
    Refused(Invalid),
    /// Everybody that this peer could follow is gone.
    #[error("the other peers are gone")]
    Abandoned,
    /// This peer's state differs from the majority's, or there is no majority.
    #[error("this peer's simulation differs from the others'")]
    Desynced,
    /// The host put this peer out.
    #[error("the host has removed this player from the match")]
    Removed,
    /// The match has no room for another peer of any kind.
    #[error("the match is full: it has {MAX_KNOWN_PEERS} other players and spectators; try again when one has left")]
    Full,
    /// Another running program has this peer's [`Identity`](crate::Identity).
    #[error("another program is in the match with the same identity; close it, or give each player their own")]
    IdentityInUse,
    /// The peer at this address was in the match, and now has another key.
    #[error("the host at {0} has started again with another key; ask for the new one, and join again")]
    HostRestarted(String),
    /// The match could not be reached, and the transport knows why: its relay is down, say.
    #[error("{0}")]
    Network(String),
}

/// What differs between two peers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// `protocol revision`, `physics revision`, `driver revision`, `components` or `content`.
    pub what: &'static str,
    /// This peer's.
    pub here: String,
    /// The other peer's.
    pub there: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { what, here, there } = self;
        write!(f, "the peers differ in their {what}: {here} here, {there} there; both need the same")
    }
}

/// Something that happened to the match.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "session event")]
pub enum Notice {
    /// A round began, or this peer entered one. A new recording starts.
    Started(MatchId),
    /// Bytes to append to the round's recording.
    Recorded(Vec<u8>),
    /// The recording is whole. Unless [`Notice::Finished`] follows, it stops before the round did.
    RecordingClosed,
    /// Who drives after this tick.
    Roster(u32, Roster),
    /// A member has been silent for too long, and the others will now agree to go on without it.
    #[doc(alias = "disconnected", alias = "timed out")]
    Gone(PeerKey),
    /// This peer wants to drive, but no car is free. It watches until one is.
    NoFreeCar,
    /// A peer with the right key was turned away.
    #[doc(alias = "rejected")]
    TurnedAway(Mismatch),
    /// A peer's state differs from this one's. [`Notice::Desync`] follows with the details.
    DesyncDetected(PeerKey),
    /// Where a desync began.
    Desync(Box<Desync>),
    /// The round ended.
    Finished(Outcome),
    /// A member has not been heard for a moment, so the round is about to stall. [`Back`](Self::Back) follows, or a
    /// [`Roster`](Self::Roster) without it.
    Silent(PeerKey),
    /// A silent member is heard again.
    Back(PeerKey),
    /// The round stands still, or goes on again.
    Paused(bool),
    /// Another peer has the host's powers from now on.
    Host(PeerKey),
    /// The program of the peer that opened the match was closed, and has been started again with the same key.
    HostRestarted,
    /// [`Session::setup`](crate::Session::setup) is another one from now on.
    SetupChanged,
    /// A seed is drawn anew, although this peer had revealed its part of the last. Somebody left during that draw, or
    /// did not like the seed.
    DrawRepeated,
    /// What now keeps the transport from finding or reaching peers, such as a relay that is down; `None` once it is over.
    NetworkProblem(Option<String>),
    /// This peer's frames are more than 200 ms apart, as in a hidden window, or no longer are. While they are, it only
    /// watches, so that it holds nobody up.
    Slow(bool),
    /// A line of [chat](crate::Session::chat), without control characters.
    #[non_exhaustive]
    Chat {
        /// Who wrote it.
        from: PeerKey,
        /// What they wrote.
        text: String,
    },
    /// A [message](crate::Session::send_message) of the game's own.
    #[non_exhaustive]
    Message {
        /// Who sent it.
        from: PeerKey,
        /// What they sent.
        bytes: Vec<u8>,
    },
}

/// Two states that should have been the same.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Desync {
    /// The other peer. This peer's own key means that rolling back gave another state than running straight on.
    pub peer: PeerKey,
    /// The first tick that is known to differ.
    pub tick: u32,
    /// This peer's state at that tick, if it is among the last two seconds.
    pub ours: Option<Snapshot>,
    /// The other's, if it arrived.
    pub theirs: Option<Snapshot>,
    /// The fields that differ. With both states and no field, it is the computer drivers' memory that differs.
    pub fields: Vec<Field>,
}

/// How a round ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "match result")]
pub struct Outcome {
    /// The last tick.
    pub ticks: u32,
    /// The world's checksum there.
    pub checksum: Checksum,
    /// Who drove at the end, and whether they were a side that went on alone.
    pub roster: Roster,
    /// Those of them who signed the result.
    pub signers: Vec<PeerKey>,
    /// The result with which the game ended the round, if it did. The signatures cover it.
    pub result: Option<RoundResult>,
    /// Whether the host [ended](crate::Session::end_round) the round before it was over.
    pub was_stopped: bool,
}

/// How well the match runs on this peer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "network stats")]
pub struct Stats {
    /// How often a prediction was wrong.
    pub rollbacks: u64,
    /// Ticks that were simulated again because of that.
    pub resimulated_ticks: u64,
    /// The depth of the latest rollback, in ticks.
    pub rollback_depth: u32,
    /// The depth of the deepest.
    pub deepest_rollback: u32,
    /// Ticks that were due but had to wait, because the prediction window was used up.
    pub stalled_ticks: u64,
    /// Bytes sent to all peers together, headers included.
    pub sent_bytes: u64,
    /// One entry for each connected peer.
    pub links: Vec<PeerStats>,
    /// Counts since the present round began.
    pub round: RoundStats,
    /// The input delay in use, in ticks.
    pub input_delay: u32,
}

/// How well one round runs on this peer. The fields are as in [`Stats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoundStats {
    /// How often a prediction was wrong.
    pub rollbacks: u64,
    /// The depth of the deepest rollback, in ticks.
    pub deepest_rollback: u32,
    /// Ticks that were due but had to wait.
    pub stalled_ticks: u64,
}

impl Stats {
    pub(crate) fn note_rollback(&mut self, depth: u32) {
        self.rollbacks += 1;
        self.resimulated_ticks += u64::from(depth);
        self.rollback_depth = depth;
        self.deepest_rollback = self.deepest_rollback.max(depth);
        self.round.rollbacks += 1;
        self.round.deepest_rollback = self.round.deepest_rollback.max(depth);
    }

    pub(crate) fn note_stall(&mut self, ticks: u64) {
        self.stalled_ticks += ticks;
        self.round.stalled_ticks += ticks;
    }
}

/// The connection to one peer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerStats {
    /// Who it is.
    pub peer: PeerKey,
    /// The round-trip time.
    pub ping: Duration,
    /// Bytes sent to it, headers included.
    pub sent_bytes: u64,
    /// The same over the last second.
    pub sent_bytes_per_second: u64,
    /// How its packets go.
    pub path: PathKind,
}

/// A peer as the lobby shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LobbyEntry {
    /// Who it is.
    pub peer: PeerKey,
    /// Its players; none for a spectator.
    pub players: Vec<Player>,
    /// Whether it is ready for the next round.
    pub ready: bool,
    /// Whether it is in the lobby and reaches the same players as this peer. A round starts only when all players do.
    pub in_touch: bool,
    /// Whether it has the host's powers.
    pub is_host: bool,
    /// How much it has of the next round's setup, in percent, unless it has it all.
    pub loading: Option<u8>,
}

/// What the next round is waiting for. Peers are given by their players' names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wait {
    /// The others to finish a round that this peer came too late for.
    Round,
    /// More players to join.
    Players {
        /// How many are there.
        present: usize,
        /// How many [`Setup::players`](crate::Setup::players) asks for.
        needed: usize,
    },
    /// These to fetch the setup.
    Loading(Vec<String>),
    /// These to get ready.
    Ready(Vec<String>),
    /// A path between the two players of each pair.
    Links(Vec<(String, String)>),
    /// The draw of the seed.
    Seed,
    /// A peer whose players fit in the level, which has only so many seats.
    Seats(usize),
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Round => write!(f, "waiting for the others to finish their round"),
            Self::Players { present, needed } => write!(f, "waiting for players: {present} of {needed} are here"),
            Self::Loading(names) => write!(f, "waiting for {} to load", names.join(", ")),
            Self::Ready(names) => write!(f, "waiting for {} to get ready", names.join(", ")),
            Self::Links(pairs) => {
                let pairs: Vec<_> = pairs.iter().map(|(one, other)| format!("{one} cannot reach {other}")).collect();
                write!(f, "{}; if that lasts, all need a relay, or one needs an open UDP port", pairs.join(", "))
            }
            Self::Seed => write!(f, "drawing the seed"),
            Self::Seats(seats) => {
                write!(f, "every peer has more players than the level's {seats}; bring fewer, or change the level")
            }
        }
    }
}
