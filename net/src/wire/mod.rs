//! What peers say to each other, encoded with postcard. docs/network-protocol.md tells when and why.

pub(crate) mod bulk;
mod inputs;
mod profile;

use rewheel_core::replay::{PeerKey, Signature};
use rewheel_core::world::ContentHash;
use rewheel_core::world::game::ComponentVersion;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::inputs::PackedInputs;
pub(crate) use self::profile::{Agenda, KeyStart, MAX_REMOVED, Profile};
use crate::agreement::{MemberSet, Vote};
use crate::match_runner::StateHash;
use crate::roster::{Change, EpochId, Incarnation, LogPosition, RoundStart};
use crate::session::{Commitment, DrawId, Secret};
use crate::setup::PartId;

/// The revision of everything in this module. Peers must have the same.
pub const PROTOCOL_REVISION: u32 = 2;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data can be encoded")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().filter(|(_, rest)| rest.is_empty()).map(|(value, _)| value)
}

/// The protocol revision of a greeting. In every revision, a greeting starts with a zero byte and this number.
pub(crate) fn greeting_revision(message: &[u8]) -> Option<u32> {
    postcard::take_from_bytes(message.strip_prefix(&[0])?).ok().map(|(revision, _)| revision)
}

/// The reliable lane. A new connection may lose messages, so each is safe to repeat, and is sent again until a
/// heartbeat shows that it has arrived.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Message {
    Hello(Hello),
    /// The sender will not have the receiver in the match.
    Refusal(Refusal),
    Profile(Box<Profile>),
    /// Peers that the receiver should connect to.
    Introduce(Vec<Introduction>),
    /// Asks for these parts of a setup.
    WantParts(Vec<PartId>),
    /// The next bytes of a bulk transfer.
    Piece(bulk::Piece),
    Said(Said),
    /// From the host: the commitments of the players of the next round, who may now reveal their secrets.
    Draw(Vec<Commitment>),
    /// To the host: a player's secret for that draw.
    Secret(Secret, DrawId),
    /// The start of a round, from the host or from any peer that has it.
    Begin(Box<RoundStart>),
    /// Between members: a step of the agreement that ends this epoch.
    Vote(EpochId, Vote<Proposal>),
    /// The proposal that the agreement has chosen.
    Decided(Proposal),
    /// Asks for the log from a position on, or for a snapshot and the log from there.
    Follow {
        from: LogPosition,
        snapshot: bool,
    },
    /// Confirmed inputs, for a follower.
    Ticks(EpochId, PackedInputs),
    /// A change in its place in the log, for a follower.
    Changed(Change),
    /// The sender has seen a desync; here are its state hashes of the latest ticks, from `first` on.
    Desynced {
        round: u32,
        first: u32,
        state_hashes: Vec<StateHash>,
    },
    /// The signatures of a round's result that the receiver lacks.
    Signed(Vec<Signature>),
}

/// The first message on each connection.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hello {
    pub(crate) protocol: u32,
    /// The physics revision that the sender's content needs; 1 while it has none.
    pub(crate) physics: u32,
    /// Likewise for the drivers.
    pub(crate) drivers: u32,
    pub(crate) components: Vec<ComponentVersion>,
    /// The content that the sender has.
    pub(crate) content: Option<ContentHash>,
    /// The only content that it will play.
    pub(crate) insists_on: Option<ContentHash>,
    pub(crate) incarnation: Incarnation,
    /// The receiver's place in the order of arrival, if it has none yet. A sender that has none itself gives none.
    pub(crate) arrival_number: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Introduction {
    pub(crate) key: PeerKey,
    pub(crate) address: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Refusal {
    /// The sender keeps track of as many peers as it can.
    Full,
    /// The program with this incarnation uses the identity of another, which is still running.
    IdentityInUse(Incarnation),
}

/// A line of chat or a game's message, with its number among those that the peer has sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Said {
    pub(crate) number: u32,
    pub(crate) payload: Payload,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Payload {
    Chat(String),
    Bytes(Vec<u8>),
}

pub(crate) type IncarnationTag = [u8; 2];

pub(crate) fn tag_of(incarnation: Incarnation) -> IncarnationTag {
    [incarnation[0], incarnation[1]]
}

/// A change with the last inputs of the epoch that it ends, which some members may lack.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Proposal {
    pub(crate) change: Change,
    pub(crate) tail: PackedInputs,
}

/// The only datagram: all that the sender has to tell the receiver now. Any one may be lost.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Heartbeat {
    /// Counts up, so that an overtaken heartbeat can be dropped.
    pub(crate) serial: u8,
    /// The start of the sender's incarnation, which tells apart two programs that use one identity.
    pub(crate) tag: IncarnationTag,
    pub(crate) hears_you: bool,
    /// How much it has of the next setup, in percent, unless it has it all.
    pub(crate) loading: Option<u8>,
    /// In the lobby, a hash of the sender's host, its setup and the set of players that it is in touch with.
    pub(crate) lobby_hash: Option<[u8; 4]>,
    pub(crate) round: Option<Progress>,
}

/// How far the sender is in a round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) number: u32,
    pub(crate) epoch: EpochId,
    /// The last tick that the sender has recorded, and its state hash there.
    pub(crate) confirmed: u32,
    pub(crate) state_hash: StateHash,
    /// Once the round is over, the members of the last roster whose signatures the sender has.
    pub(crate) signed: Option<MemberSet>,
    pub(crate) role: Role,
}

impl Progress {
    /// Whether the sender is a member, and the round is not over for it.
    pub(crate) fn is_playing(&self) -> bool {
        self.signed.is_none() && matches!(self.role, Role::Playing(_))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Role {
    /// Not a member of the epoch.
    Following {
        /// The receiver is the peer whose log it wants.
        you: bool,
        /// It has caught up, is in touch with every member, and wants a car.
        seeking: bool,
    },
    /// A member, with inputs if the receiver is one too.
    Playing(Option<InputReport>),
}

/// What one member tells another in each heartbeat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InputReport {
    /// The members that the sender hears.
    pub(crate) hears: MemberSet,
    /// The sender has every member's inputs up to this tick.
    pub(crate) complete: u32,
    /// The sender has the receiver's inputs up to this tick.
    pub(crate) ack: u32,
    /// The tick for which the sender now reads its controls: the one that it shows plus its input delay.
    pub(crate) entering: u32,
    /// How far the tick that it shows is ahead of the last `entering` that it got from the receiver.
    pub(crate) lead: i8,
    /// The sender cannot keep up, and asks to be left out of the next epoch.
    pub(crate) is_slow: bool,
    /// The sender's own inputs that the receiver has not acknowledged.
    pub(crate) inputs: PackedInputs,
}
