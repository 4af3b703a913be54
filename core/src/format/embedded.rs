//! Format 2 as one string of bytes within a binary serde format.

use super::{DecodeError, Reader, Stored, tagged};
use crate::world::{Command, Content};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};
use serde::{Serialize, Serializer};

/// The bytes of a value, which serde sees as a newtype struct with the name of the value's type.
pub(crate) struct Embedded {
    type_name: &'static str,
    bytes: Vec<u8>,
}

impl Embedded {
    pub fn new(type_name: &'static str, value: &impl Stored) -> Self {
        Self { type_name, bytes: tagged::encode(value) }
    }

    pub fn seed<T>(type_name: &'static str) -> Seed<T> {
        Seed { type_name, value: PhantomData }
    }
}

impl Serialize for Embedded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Bytes<'a>(&'a [u8]);

        impl Serialize for Bytes<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_bytes(self.0)
            }
        }

        serializer.serialize_newtype_struct(newtype_name(self.type_name), &Bytes(&self.bytes))
    }
}

const CONTENT: &str = "RewheelTaggedContent";
const COMMAND: &str = "RewheelTaggedCommand";

fn newtype_name(type_name: &str) -> &'static str {
    match type_name {
        "Content" => CONTENT,
        "Command" => COMMAND,
        _ => unreachable!("only content and commands are embedded"),
    }
}

/// Decodes a value and drops it, only to charge the reader for it.
pub(super) type TrialRead = fn(&mut Reader<'_>) -> Result<(), DecodeError>;

/// How to measure what a newtype struct of this name holds, if it is embedded bytes.
///
/// Serde gives a nested value no way to share a budget with its deserializer. So the metered deserializer decodes the
/// bytes once itself, within its budget, before it lets them through.
pub(super) fn trial_read(newtype_name: &str) -> Option<TrialRead> {
    match newtype_name {
        CONTENT => Some(|reader| reader.read_all::<Content>().map(drop)),
        COMMAND => Some(|reader| reader.read_all::<Command>().map(drop)),
        _ => None,
    }
}

/// Reads what an [`Embedded`] wrote.
pub(crate) struct Seed<T> {
    type_name: &'static str,
    value: PhantomData<T>,
}

impl<'de, T: Stored> DeserializeSeed<'de> for Seed<T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_newtype_struct(newtype_name(self.type_name), self)
    }
}

impl<'de, T: Stored> Visitor<'de> for Seed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the bytes of a {}", self.type_name)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_byte_buf(self)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<T, E> {
        Reader::new(bytes, usize::MAX).read_all().map_err(|error| match error {
            DecodeError::Unknown { owner, name } => E::custom(format_args!("{owner}.{name} needs a newer release")),
            _ => E::invalid_value(de::Unexpected::Other("damaged bytes"), &self),
        })
    }
}
