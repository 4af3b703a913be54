//! Turns content, starts, commands and results into bytes and hashes, for files and the network alike.
//!
//! | format | layout | defined in |
//! | --- | --- | --- |
//! | 1 | postcard of the first release's fields, in their order | `frozen/format1` |
//! | 2 | named fields, without those that have their default | `tagged.rs`, `record.rs` and `schema.rs` |
//!
//! The public types' serde impls come from here too (`serde_impls.rs`). In a binary serde format they are format 1,
//! with format 2 embedded for content and commands that it cannot hold (`embedded.rs`). So anything that holds these
//! types, such as a network message, can derive serde and be read with [`decode_postcard`].

mod embedded;
mod hash;
mod metered;
mod record;
mod schema;
mod serde_impls;
mod tagged;
#[cfg(test)]
mod tests;

pub(crate) use embedded::Embedded;
pub(crate) use hash::content_hash;
pub(crate) use metered::decode_postcard;
pub(crate) use record::{Field, Range, Record, check_newest_ranges, check_ranges, record};
pub(crate) use tagged::{Reader, Stored};

/// What the expansion of [`record!`] calls.
pub(crate) mod support {
    pub(crate) use super::record::{check, heap_bytes, read, write};
    pub(crate) use super::serde_impls::{deserialize, next_element, put_field, serialize};
}

use crate::world::Edition;
use alloc::string::String;
use alloc::vec::Vec;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A layout of bytes, with the number that a file's header gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Positional = 1,
    Tagged = 2,
}

/// Why bytes cannot be decoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum DecodeError {
    /// They are damaged.
    Malformed,
    /// The value would take more memory than was allowed.
    TooLarge,
    /// They name a field or variant that this release lacks, so a newer one wrote them.
    Unknown { owner: &'static str, name: String },
}

impl Format {
    pub const NEWEST: Self = Self::Tagged;

    pub fn from_number(number: u16) -> Option<Self> {
        [Self::Positional, Self::Tagged].into_iter().find(|format| format.number() == number)
    }

    pub const fn number(self) -> u16 {
        self as u16
    }

    /// The oldest format that holds all content of an edition.
    pub fn of(edition: Edition) -> Self {
        match edition {
            Edition::Physics1 => Self::Positional,
            Edition::Physics2 => Self::Tagged,
        }
    }

    /// `value` must be valid in an edition that this format holds. Commands need not be.
    pub fn encode<T: Stored + Serialize + ?Sized>(self, value: &T) -> Vec<u8> {
        match self {
            Self::Positional => encode_postcard(value),
            Self::Tagged => tagged::encode(value),
        }
    }

    /// Decodes all of a stranger's bytes, unless the value would take over `most_bytes` of memory.
    pub fn decode<T: Stored + DeserializeOwned>(self, bytes: &[u8], most_bytes: usize) -> Result<T, DecodeError> {
        match self {
            Self::Positional => decode_postcard(bytes, most_bytes),
            Self::Tagged => Reader::new(bytes, most_bytes).read_all(),
        }
    }
}

/// For what has the same layout in every format.
pub(crate) fn encode_postcard<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data with known lengths always encodes")
}
