//! Who took part in a match, and their signatures of its result.

use crate::format::encode_postcard;
use crate::world::World;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Bytes that read as hex, for people and in JSON.
macro_rules! hex_bytes {
    ($name:ident) => {
        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
        }

        impl Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Display::fmt(self, f)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() { serializer.collect_str(self) } else { self.0.serialize(serializer) }
            }
        }
    };
}

/// Tells one match from every other.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct MatchId(pub [u8; 16]);
hex_bytes!(MatchId);

/// A peer's Ed25519 public key.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct PeerKey(pub [u8; 32]);
hex_bytes!(PeerKey);

/// A peer in a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Who it is.
    pub key: PeerKey,
    /// What it calls itself.
    pub name: String,
    /// The slots of the cars that it drives, or in a world with seats the numbers of its seats; none for a spectator.
    pub cars: Vec<u16>,
}

/// The peers of a match during one epoch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// Counts the changes of roster.
    pub epoch: u32,
    /// The peers, in the same order for all of them.
    pub members: Vec<Member>,
    /// This side lost the majority and went on by itself, now or earlier.
    pub alone: bool,
}

impl Roster {
    /// The most members that a recorded roster may have.
    pub const MAX_MEMBERS: usize = 1024;
}

/// A peer's word that the match ended as recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The signer, a member of the last roster.
    pub key: PeerKey,
    /// Ed25519 over the [`result_digest`].
    pub bytes: [u8; 64],
}

impl Signature {
    /// Whether its key signed this digest.
    pub fn holds_for(&self, digest: &[u8; 32]) -> bool {
        let signature = ed25519_compact::Signature::new(self.bytes);
        ed25519_compact::PublicKey::new(self.key.0).verify(digest, &signature).is_ok()
    }
}

// Serde stops at arrays of 32, so the signature goes as its two halves.
impl Serialize for Signature {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.key, bytemuck::cast::<_, [[u8; 32]; 2]>(self.bytes)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Signature {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (key, halves) = <(PeerKey, [[u8; 32]; 2])>::deserialize(deserializer)?;
        Ok(Self { key, bytes: bytemuck::cast(halves) })
    }
}

/// What each peer signs at the end of a match: its id, its content, its last roster and its whole last state, which
/// holds the laps and the game's result.
///
/// The inputs are left out, so that a peer that joined late signs the same as one that was there from the start.
pub fn result_digest(id: &MatchId, last_roster: &Roster, last_world: &World) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new_derive_key("rewheel match result 1");
    hasher.update(&encode_postcard(&(id, last_world.definitions().hash().0, last_roster, last_world.tick())));
    hasher.update(&last_world.save().signed_bytes());
    hasher.finalize().into()
}
