//! Postcard, with a bound on the memory that decoding takes.
//!
//! A bound on the encoded length is not enough: two bytes can decode to a list entry of several hundred. So the
//! decoder is wrapped, and each entry of each list is charged its size in memory before it is read.

use super::{DecodeError, Reader, embedded};
use core::cell::{Cell, OnceCell};
use core::fmt;
use serde::Deserialize;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

/// Decodes all of a stranger's postcard bytes, unless their lists would take over `most_bytes` of memory.
pub(crate) fn decode_postcard<T: DeserializeOwned>(bytes: &[u8], most_bytes: usize) -> Result<T, DecodeError> {
    let meter = Meter { bytes_left: Cell::new(most_bytes), error: OnceCell::new() };
    let mut decoder = postcard::Deserializer::from_bytes(bytes);
    match T::deserialize(Metered { inner: &mut decoder, meter: &meter, is_list: false }) {
        Ok(value) if decoder.finalize().is_ok_and(<[u8]>::is_empty) => Ok(value),
        _ => Err(meter.error.into_inner().unwrap_or(DecodeError::Malformed)),
    }
}

struct Meter {
    bytes_left: Cell<usize>,
    /// Why decoding was stopped. Postcard's own errors carry no message.
    error: OnceCell<DecodeError>,
}

impl Meter {
    fn stop<E: Error>(&self, error: DecodeError) -> E {
        self.error.get_or_init(|| error);
        E::custom("stopped by the meter")
    }
}

/// Wraps each of serde's roles, so that whatever is nested stays wrapped.
struct Metered<'a, T> {
    inner: T,
    meter: &'a Meter,
    /// Entries of lists and maps are charged. Fields are not, since their owner's size holds them.
    is_list: bool,
}

impl<'a, T> Metered<'a, T> {
    fn wrap<U>(&self, inner: U) -> Metered<'a, U> {
        Metered { inner, meter: self.meter, is_list: false }
    }

    fn charge<Entry, E: Error>(&self) -> Result<(), E> {
        if self.is_list {
            let left = self.meter.bytes_left.get().checked_sub(size_of::<Entry>().max(1));
            self.meter.bytes_left.set(left.ok_or_else(|| self.meter.stop(DecodeError::TooLarge))?);
        }
        Ok(())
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
            self.inner.$method($($name,)* Metered { inner: visitor, meter: self.meter, is_list: $is_list })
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
        deserialize_tuple(length: usize) deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_struct(name: &'static str, fields: Names) deserialize_enum(name: &'static str, variants: Names));

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, D::Error> {
        let Some(trial_read) = embedded::trial_read(name) else {
            let visitor = self.wrap(visitor);
            return self.inner.deserialize_newtype_struct(name, visitor);
        };
        let bytes = <&[u8]>::deserialize(self.inner)?;
        let mut reader = Reader::new(bytes, self.meter.bytes_left.get());
        trial_read(&mut reader).map_err(|error| self.meter.stop(error))?;
        self.meter.bytes_left.set(reader.memory_left);
        visitor.visit_borrowed_bytes(bytes)
    }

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
        self.inner.visit_seq(Metered { inner: entries, meter: self.meter, is_list: self.is_list })
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Metered { inner: entries, meter: self.meter, is_list: true })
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
        Ok((name, Metered { inner, meter: self.meter, is_list: false }))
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
    use crate::format::encode_postcard as encode;
    use crate::replay::decode_bounded;
    use alloc::vec;
    use alloc::vec::Vec;

    /// One byte in the file and 256 in memory.
    type Bulky = Option<[u64; 31]>;

    #[test]
    fn nested_lists_are_charged_their_size_in_memory() {
        let nested: Option<(u8, Result<Vec<Bulky>, ()>)> = Some((1, Ok(vec![None; 100])));
        let within = |bytes| decode_postcard(&encode(&nested), bytes);
        assert_eq!(within(25_600), Ok(nested.clone()));
        assert_eq!(within(25_599), Err(DecodeError::TooLarge));
        assert_eq!([25_600, 25_599].map(|most| decode_bounded(&encode(&nested), most)), [Some(nested), None]);
    }

    #[test]
    fn spare_or_missing_bytes_are_corrupt() {
        for bytes in [&[1, 5, 5][..], &[2, 5]] {
            assert_eq!(decode_postcard::<Vec<u8>>(bytes, 100), Err(DecodeError::Malformed));
        }
    }
}
