//! Serde over the tree: keys and names in any letter case, `20.0` for `20`, and errors that know their place.

use super::{Entry, Value};
use crate::import::ImportError;
use crate::world::Edition;
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};
use std::fmt::Display;
use std::format;
use std::string::{String, ToString};
use std::vec::{IntoIter, Vec};

/// Serde raises errors without knowing where it is; the nearest value around them gives them a place.
#[derive(Debug, thiserror::Error)]
pub(in crate::import) enum Fault {
    #[error("{0}")]
    Placed(#[from] ImportError),
    #[error("is not {0}")]
    Expected(String),
    #[error("{0}")]
    Other(String),
}

impl Fault {
    #[inline(never)]
    pub(super) fn placed(self, entry: &Entry<'_>) -> ImportError {
        match self {
            Self::Placed(error) => error,
            Self::Expected(wanted) => entry.expected(wanted),
            Self::Other(problem) => entry.error(problem),
        }
    }
}

impl de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(format!("is wrong: {message}"))
    }

    fn invalid_type(_: de::Unexpected<'_>, wanted: &dyn de::Expected) -> Self {
        Self::Expected(wanted.to_string())
    }

    fn invalid_value(_: de::Unexpected<'_>, wanted: &dyn de::Expected) -> Self {
        Self::Expected(wanted.to_string())
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Other(format!("needs the key `{key}`"))
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::Other(format!("has the key `{key}` twice"))
    }
}

impl<'de> Entry<'de> {
    fn feed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.clone()).map_err(|fault| fault.placed(&self).into())
    }

    fn whole_number<T: TryFrom<i128> + Display>(&self, low: T, high: T) -> Result<T, Fault> {
        let whole = match self.value {
            Value::Integer(whole) => Some(*whole),
            Value::Float(number) => Some(*number as i128).filter(|whole| *whole as f64 == *number),
            Value::Text(text) => text.trim().parse().ok(),
            _ => None,
        };
        let fitting = whole.and_then(|whole| whole.try_into().ok());
        fitting.ok_or_else(|| Fault::Expected(format!("a whole number from {low} to {high}")))
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $kind:ty,)+) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            visitor.$visit(self.whole_number(<$kind>::MIN, <$kind>::MAX)?)
        })+
    };
}

impl<'de> Deserializer<'de> for Entry<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Absent => visitor.visit_none(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Integer(whole) => match i64::try_from(*whole) {
                Ok(whole) => visitor.visit_i64(whole),
                Err(_) => visitor.visit_f64(*whole as f64),
            },
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::List { .. } => self.deserialize_seq(visitor),
            Value::Table(_) => self.deserialize_map(visitor),
        }
    }

    whole_numbers! {
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64, deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64,
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let number = match self.value {
            Value::Integer(whole) => Some(*whole as f64),
            Value::Float(number) => Some(*number),
            Value::Text(text) => text.trim().parse().ok(),
            _ => None,
        };
        visitor.visit_f64(number.ok_or_else(|| Fault::Expected("a number".into()))?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Bool(flag) => visitor.visit_bool(*flag),
            _ => Err(Fault::Expected("true or false".into())),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_borrowed_str(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Absent => visitor.visit_none(),
            Value::Bool(false) if self.false_is_absent => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if let Value::List { unclear_commas: true, .. } = self.value {
            return Err(Fault::Other(format!("may hold decimal commas{COMMA_ADVICE}")));
        }
        visitor.visit_seq(Items(self.items().into_iter()))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::List { items, .. } if items.len() == length => visitor.visit_seq(Items(self.items().into_iter())),
            Value::List { unclear_commas: true, .. } => {
                Err(Fault::Expected(format!("a list of {length}{COMMA_ADVICE}")))
            }
            _ => Err(Fault::Expected(format!("a list of {length}"))),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(Pairs { rest: self.pairs()?.into_iter(), value: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let keys = [keys, self.other_keys].concat();
        let mut pairs = Vec::new();
        for (written, mut entry) in self.pairs()? {
            let key = entry.known_key(written, &keys)?;
            if let Some(problem) = self.edition.lacks_key(name, key).filter(|_| entry.is_written) {
                return Err(entry.error(problem).into());
            }
            // A built-in base lacks such a key unless it is set, so `Node::over` has left a `false` there as it is.
            entry.false_is_absent = Edition::omits_default_of(name, key);
            pairs.push((key, entry));
        }
        visitor.visit_map(Pairs { rest: pairs.into_iter(), value: None })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if let Value::Table(_) = self.value {
            // A variant with data is a table of one key.
            let [(key, entry)] = &self.pairs()?[..] else {
                return Err(Fault::Expected(format!("one of {}", names.join(", "))));
            };
            let rest = std::vec![(entry.known_key(key, names)?, entry.clone())].into_iter();
            return visitor.visit_enum(de::value::MapAccessDeserializer::new(Pairs { rest, value: None }));
        }
        visitor.visit_enum(BorrowedStrDeserializer::new(names[self.choice("known choice", names)?]))
    }

    serde::forward_to_deserialize_any! {
        f32 char str bytes byte_buf unit unit_struct tuple_struct identifier ignored_any
    }
}

const COMMA_ADVICE: &str = "; write decimals with a point, and a space after every comma";

struct Items<'de>(IntoIter<Entry<'de>>);

impl<'de> de::SeqAccess<'de> for Items<'de> {
    type Error = Fault;

    #[inline(never)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.0.next().map(|item| item.feed(seed)).transpose()
    }
}

struct Pairs<'de> {
    rest: IntoIter<(&'de str, Entry<'de>)>,
    value: Option<Entry<'de>>,
}

impl<'de> de::MapAccess<'de> for Pairs<'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some)
    }

    #[inline(never)]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.value.take().ok_or_else(|| Fault::Other("has a value without a key".into()))?.feed(seed)
    }
}
