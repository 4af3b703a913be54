//! Serde for [`Record`]s, which stays compatible with what games stored through the first release's derives.
//!
//! | serde format | fields of the first release | later fields |
//! | --- | --- | --- |
//! | readable | always written | written unless they are optional and have their default |
//! | binary | always written, in their order | [`Content`](crate::world::Content) and [`Command`](crate::world::Command) embed format 2; for any other type by itself, a later field that is set is an error |

use super::{Embedded, Record, Stored};
use crate::frozen::format1;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, SerializeStruct, Serializer};

/// The key under which a binary format that stores keys has embedded bytes.
const EMBEDDED_KEY: &str = "tagged";

#[inline(never)]
pub(crate) fn serialize<T: Record + Stored, S: Serializer>(record: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let is_binary = !serializer.is_human_readable();
    if is_binary && record.embeds_format_2() {
        let mut fields = serializer.serialize_struct(T::NAME, 2)?;
        record.serialize_field(T::FORMAT_1_FIELDS[0], &mut fields)?;
        fields.serialize_field(EMBEDDED_KEY, &Embedded::new(T::NAME, record))?;
        return fields.end();
    }
    let changed = format1::later_fields(record);
    let is_written =
        |name: &&str| changed.contains(name) || T::REQUIRED.contains(name) && !T::FORMAT_1_FIELDS.contains(name);
    let later: Vec<&str> = T::FIELDS.iter().copied().filter(is_written).collect();
    if is_binary && let Some(name) = later.first() {
        return Err(ser::Error::custom(format_args!(
            "a binary format holds {}.{name} only within a Content of physics 2 or a Command",
            T::NAME
        )));
    }
    let mut fields = serializer.serialize_struct(T::NAME, T::FORMAT_1_FIELDS.len() + later.len())?;
    for name in T::FORMAT_1_FIELDS.iter().chain(&later) {
        record.serialize_field(name, &mut fields)?;
    }
    fields.end()
}

#[inline(never)]
pub(crate) fn deserialize<'de, T: Record + Stored, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let is_binary = !deserializer.is_human_readable();
    let keys = if is_binary { T::FORMAT_1_FIELDS } else { T::FIELDS };
    deserializer.deserialize_struct(T::NAME, keys, RecordVisitor { is_binary, keys, record: PhantomData })
}

#[inline(never)]
pub(crate) fn put_field<S: SerializeStruct>(
    fields: &mut S,
    name: &'static str,
    value: &impl Serialize,
) -> Result<(), S::Error> {
    fields.serialize_field(name, value)
}

#[inline(never)]
pub(crate) fn next_element<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
    elements: &mut A,
) -> Result<Option<T>, A::Error> {
    elements.next_element()
}

struct RecordVisitor<T> {
    is_binary: bool,
    keys: &'static [&'static str],
    record: PhantomData<T>,
}

impl<'de, T: Record + Stored> Visitor<'de> for RecordVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", T::NAME)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<T, A::Error> {
        let mut record = T::blank();
        for (index, name) in T::FORMAT_1_FIELDS.iter().enumerate() {
            if !record.take_element(name, &mut elements)? && !T::REQUIRED.is_empty() {
                return Err(de::Error::invalid_length(index, &self));
            }
            if self.is_binary && record.embeds_format_2() {
                let embedded = elements.next_element_seed(Embedded::seed(T::NAME))?;
                return embedded.ok_or_else(|| de::Error::invalid_length(index + 1, &self));
            }
        }
        Ok(record)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let mut record = T::blank();
        let mut given = Vec::new();
        loop {
            let may_be_embedded = self.is_binary && record.embeds_format_2();
            let seed = KeySeed { fields: self.keys, skips_unknown: T::SKIPS_UNKNOWN_KEYS, may_be_embedded };
            match map.next_key_seed(seed)? {
                Some(Key::Field(name)) if given.contains(&name) => return Err(de::Error::duplicate_field(name)),
                Some(Key::Field(name)) => {
                    record.take_value(name, &mut map)?;
                    given.push(name);
                }
                Some(Key::Embedded) => record = map.next_value_seed(Embedded::seed(T::NAME))?,
                Some(Key::Unknown) => _ = map.next_value::<IgnoredAny>()?,
                None => break,
            }
        }
        match T::REQUIRED.iter().find(|name| !given.contains(name)) {
            Some(missing) => Err(de::Error::missing_field(missing)),
            None => Ok(record),
        }
    }
}

enum Key {
    Field(&'static str),
    Embedded,
    Unknown,
}

/// Reads a key, which a format may give as text, as bytes or as an index.
struct KeySeed {
    fields: &'static [&'static str],
    skips_unknown: bool,
    may_be_embedded: bool,
}

impl<'de> DeserializeSeed<'de> for KeySeed {
    type Value = Key;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Key, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for KeySeed {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("field identifier")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Key, E> {
        match self.fields.iter().find(|name| **name == key) {
            Some(name) => Ok(Key::Field(name)),
            None if self.may_be_embedded && key == EMBEDDED_KEY => Ok(Key::Embedded),
            None if self.skips_unknown => Ok(Key::Unknown),
            None => Err(E::unknown_field(key, self.fields)),
        }
    }

    fn visit_bytes<E: de::Error>(self, key: &[u8]) -> Result<Key, E> {
        self.visit_str(&alloc::string::String::from_utf8_lossy(key))
    }

    fn visit_u64<E: de::Error>(self, index: u64) -> Result<Key, E> {
        match usize::try_from(index).ok().and_then(|index| self.fields.get(index)) {
            _ if self.may_be_embedded && index == 1 => Ok(Key::Embedded),
            Some(name) => Ok(Key::Field(name)),
            None if self.skips_unknown => Ok(Key::Unknown),
            None => Err(E::invalid_value(de::Unexpected::Unsigned(index), &"the index of a field")),
        }
    }
}
