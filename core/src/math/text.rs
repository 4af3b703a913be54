//! Numbers as text and through serde: decimals in formats that people read, exact bits in binary ones.

use super::Fx;
use core::fmt;
use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::{Serialize, Serializer};

/// The shortest decimal that reads back as the same number, or as many places as the format asks for.
impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Readable formats get an `f64`, which is exact up to ±2²¹.
impl Serialize for Fx {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_f64(self.to_f64())
        } else {
            serializer.serialize_i64(self.to_bits())
        }
    }
}

impl<'de> Deserialize<'de> for Fx {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_f64(Decimal)
        } else {
            i64::deserialize(deserializer).map(Self::from_bits)
        }
    }
}

struct Decimal;

impl Visitor<'_> for Decimal {
    type Value = Fx;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number between -2147483647 and 2147483647")
    }

    fn visit_i64<E: de::Error>(self, whole: i64) -> Result<Fx, E> {
        self.visit_f64(whole as f64)
    }

    fn visit_u64<E: de::Error>(self, whole: u64) -> Result<Fx, E> {
        self.visit_f64(whole as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Fx, E> {
        Fx::from_f64(value).ok_or_else(|| E::invalid_value(de::Unexpected::Float(value), &self))
    }
}
