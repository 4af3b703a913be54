//! Where a recording begins: a start, or a saved state.

use super::payload::{decode, decode_in};
use super::{Fault, Limits, chunks};
use crate::Invalid;
use crate::format::{Format, encode_postcard};
use crate::world::{Definitions, Snapshot, SnapshotError, Start, World};
use alloc::string::ToString;
use alloc::sync::Arc;
use alloc::vec::Vec;

/// Where a recording begins.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a recording has only one")]
#[non_exhaustive]
pub enum Origin {
    /// At tick 0, with these spawns.
    Start(Start),
    /// In the middle of a run.
    State(Snapshot),
}

/// An [`Origin`] as it is stored. A state cannot be validated until the definitions are known.
#[derive(Clone, Debug)]
pub(super) enum StoredOrigin {
    Start(Start),
    State(Vec<u8>),
}

impl Origin {
    /// The world before the first recorded tick. Whatever replays or verifies gets its world from here.
    pub fn world(&self, definitions: Arc<Definitions>) -> Result<World, Invalid> {
        match self {
            Self::Start(start) => World::new(definitions, start),
            Self::State(state) => {
                World::from_snapshot(definitions, state).map_err(|error| Invalid::new("state:", error.to_string()))
            }
        }
    }

    /// The tick of that world.
    pub fn tick(&self) -> u32 {
        match self {
            Self::Start(_) => 0,
            Self::State(state) => state.tick(),
        }
    }

    pub(super) fn pack(&self, format: Format) -> Vec<u8> {
        let (kind, body) = match self {
            Self::Start(start) => (StoredOrigin::START, format.encode(start)),
            Self::State(state) => (StoredOrigin::STATE, encode_postcard(&state.to_bytes())),
        };
        chunks::deflate(&[&[kind], &body[..]].concat())
    }
}

impl StoredOrigin {
    /// The first byte of the payload, which says what follows.
    const START: u8 = 0;
    const STATE: u8 = 1;

    pub fn unpack(format: Format, payload: &[u8], limits: &Limits) -> Result<Self, Fault> {
        match chunks::inflate(payload, limits, "start")?.split_first() {
            Some((&Self::START, body)) => decode_in(format, body, limits, "start").map(Self::Start),
            Some((&Self::STATE, body)) => decode(body, limits, "start").map(Self::State),
            _ => Err(Fault::corrupt("its start cannot be decoded")),
        }
    }

    pub fn validate(&self, definitions: &Definitions) -> Result<Origin, Fault> {
        match self {
            Self::Start(start) => Ok(Origin::Start(start.clone())),
            Self::State(bytes) => match Snapshot::from_bytes(bytes, definitions) {
                Ok(state) => Ok(Origin::State(state)),
                Err(newer @ SnapshotError::NewerFormat(_)) => Err(Fault::unsupported(newer)),
                Err(error) => Err(Fault::corrupt(format_args!("its first state is invalid: {error}"))),
            },
        }
    }
}
