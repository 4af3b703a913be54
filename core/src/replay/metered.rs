//! Postcard, with a bound on the memory that decoding takes.
//!
//! A bound on the encoded length is not enough: two bytes can decode to a list entry of several hundred. So the
//! decoder is wrapped, and each entry of each list is charged its size in memory before it is read.

use super::{Fault, Limits, chunks};
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use serde::Serialize;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

pub(super) fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data with known lengths always encodes")
}

/// Decodes a stranger's postcard bytes, all of them, unless their lists would take over `most_bytes` of memory.
pub fn decode_bounded<T: DeserializeOwned>(bytes: &[u8], most_bytes: usize) -> Option<T> {
    decode(bytes, &Limits { bytes: most_bytes, ..Limits::NONE }, "data").ok()
}

/// Decompresses and decodes a chunk's payload.
pub(super) fn unpack<T: DeserializeOwned>(payload: &[u8], limits: &Limits, part: &str) -> Result<T, Fault> {
    decode(&chunks::inflate(payload, limits, part)?, limits, part)
}

/// Decodes all of `bytes`. `part` names them in errors.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8], limits: &Limits, part: &str) -> Result<T, Fault> {
    let left = Cell::new(Some(limits.bytes));
    let mut decoder = postcard::Deserializer::from_bytes(bytes);
    match T::deserialize(Metered { inner: &mut decoder, left: &left, is_list: false }) {
        Ok(value) if decoder.finalize().is_ok_and(<[u8]>::is_empty) => Ok(value),
        _ if left.get().is_none() => Err(limits.too_large(part)),
        _ => Err(Fault::corrupt(format_args!("its {part} cannot be decoded"))),
    }
}

/// Wraps each of serde's roles, so that whatever is nested stays wrapped.
struct Metered<'a, T> {
    inner: T,
    /// Bytes that may still be taken; `None` once that was too few.
    left: &'a Cell<Option<usize>>,
    /// Entries of lists and maps are charged. Fields are not, since their owner's size holds them.
    is_list: bool,
}

impl<'a, T> Metered<'a, T> {
    fn wrap<U>(&self, inner: U) -> Metered<'a, U> {
        Metered { inner, left: self.left, is_list: false }
    }

    fn charge<Entry, E: Error>(&self) -> Result<(), E> {
        if self.is_list {
            self.left.set(self.left.get().and_then(|left| left.checked_sub(size_of::<Entry>().max(1))));
        }
        self.left.get().map(drop).ok_or_else(|| E::custom("too large"))
    }
}

/// Forwards methods that end in a visitor. Those of plain values need no wrapper.
macro_rules! forward {
    (plain $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
            self.inner.$method(visitor)
        }
    )*};
    (lists $is_list:literal $($method:ident($($name:ident: $kind:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $kind,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.inner.$method($($name,)* Metered { inner: visitor, left: self.left, is_list: $is_list })
        }
    )*};
}

type Names = &'static [&'static str];

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Metered<'_, D> {
    type Error = D::Error;

    forward!(plain deserialize_any deserialize_bool deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_i128 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_f32 deserialize_f64 deserialize_char deserialize_str deserialize_string deserialize_bytes
        deserialize_byte_buf deserialize_unit deserialize_identifier deserialize_ignored_any);
    forward!(lists true deserialize_seq() deserialize_map());
    forward!(lists false deserialize_option() deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str) deserialize_tuple(length: usize)
        deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_struct(name: &'static str, fields: Names) deserialize_enum(name: &'static str, variants: Names));

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Metered<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_unit()
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, decoder: D) -> Result<V::Value, D::Error> {
        let decoder = self.wrap(decoder);
        self.inner.visit_some(decoder)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, decoder: D) -> Result<V::Value, D::Error> {
        let decoder = self.wrap(decoder);
        self.inner.visit_newtype_struct(decoder)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(Metered { inner: entries, left: self.left, is_list: self.is_list })
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Metered { inner: entries, left: self.left, is_list: true })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variants: A) -> Result<V::Value, A::Error> {
        let variants = self.wrap(variants);
        self.inner.visit_enum(variants)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Metered<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, decoder: D) -> Result<S::Value, D::Error> {
        let decoder = self.wrap(decoder);
        self.inner.deserialize(decoder)
    }
}

/// It gives no size hint, so a list reserves nothing for entries that the bytes only promise.
impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        if self.inner.size_hint() != Some(0) {
            self.charge::<S::Value, _>()?;
        }
        self.inner.next_element_seed(self.wrap(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.charge::<S::Value, _>()?;
        self.inner.next_key_seed(self.wrap(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.charge::<S::Value, _>()?;
        self.inner.next_value_seed(self.wrap(seed))
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Metered<'a, A> {
    type Error = A::Error;
    type Variant = Metered<'a, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, inner) = self.inner.variant_seed(seed)?;
        Ok((name, Metered { inner, left: self.left, is_list: false }))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Metered<'_, A> {
    type Error = A::Error;

    forward!(lists false tuple_variant(length: usize) struct_variant(fields: Names));

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        let seed = self.wrap(seed);
        self.inner.newtype_variant_seed(seed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::{Limit, Verdict};
    use alloc::vec;

    /// One byte in the file and 256 in memory.
    type Bulky = Option<[u64; 31]>;

    #[test]
    fn nested_lists_are_charged_their_size_in_memory() {
        let nested: Option<(u8, Result<Vec<Bulky>, ()>)> = Some((1, Ok(vec![None; 100])));
        let within = |bytes| decode(&encode(&nested), &Limits { bytes, ..Limits::default() }, "list");
        assert_eq!(within(25_600), Ok(nested.clone()));
        assert_eq!(within(25_599).unwrap_err().limit, Some(Limit::Bytes));
        assert_eq!([25_600, 25_599].map(|most| decode_bounded(&encode(&nested), most)), [Some(nested), None]);
    }

    #[test]
    fn spare_or_missing_bytes_are_corrupt() {
        for bytes in [&[1, 5, 5][..], &[2, 5]] {
            assert_eq!(decode::<Vec<u8>>(bytes, &Limits::default(), "list").unwrap_err().verdict, Verdict::Corrupt);
        }
    }
}
