//! Structs that may gain fields.
//!
//! Format 2 stores one as a count, and then the name and value of each field that differs from its default, in the
//! order of the names. So neither a new field nor another order of declaration changes any bytes.
//!
//! What runs once for each field is marked `#[inline(never)]`, here and in the importer. Inlined into every record that
//! holds it, it would be optimised again at each level, and lengthen the build.

use super::tagged::write_plain;
use super::{DecodeError, Reader, Stored};
use crate::Invalid;
use crate::frozen::format1::Mirrored;
use crate::math::Fx;
use crate::world::Edition;
use alloc::vec::Vec;
use serde::de::{MapAccess, SeqAccess};
use serde::ser::SerializeStruct;

/// A field of a [`Record`].
pub(crate) struct Field<'a> {
    pub name: &'static str,
    pub value: &'a dyn Stored,
}

/// The values that the newest edition allows for a number.
pub(crate) struct Range {
    pub field: &'static str,
    pub low: Fx,
    pub high: Fx,
    pub unit: &'static str,
}

impl Range {
    pub fn check(&self, value: Fx) -> Result<(), Invalid> {
        Invalid::range(self.field, value, self.low, self.high, self.unit)
    }
}

/// A struct whose fields can be reached by name. [`record!`] implements it.
pub(crate) trait Record: Mirrored + Sized {
    const NAME: &'static str;
    const FIELDS: &'static [&'static str];
    const RANGES: &'static [Range] = &[];
    /// Serde only: the fields that must be given.
    const REQUIRED: &'static [&'static str] = &[];
    /// Serde only: whether a key that is no field is skipped instead of refused.
    const SKIPS_UNKNOWN_KEYS: bool = false;

    /// The value of each field that is left out. It can never change, since stored bytes rely on it.
    fn blank() -> Self;

    fn fields(&self) -> impl Iterator<Item = Field<'_>>;

    /// The fields that differ from [`Record::blank`].
    fn changed(&self) -> Vec<Field<'_>>;

    fn read_field(&mut self, name: &str, reader: &mut Reader<'_>) -> Result<(), DecodeError>;

    fn serialize_field<S: SerializeStruct>(&self, name: &str, fields: &mut S) -> Result<(), S::Error>;

    /// Fills a field from the next value of a map.
    fn take_value<'de, A: MapAccess<'de>>(&mut self, name: &str, map: &mut A) -> Result<(), A::Error>;

    /// Fills a field from the next element of a sequence, and says whether there was one.
    fn take_element<'de, A: SeqAccess<'de>>(&mut self, name: &str, elements: &mut A) -> Result<bool, A::Error>;

    /// The value of a field, if it is a number and is set.
    fn number_in(&self, name: &str) -> Option<Fx> {
        self.fields().find(|field| field.name == name)?.value.number()
    }
}

/// Implements [`Record`], [`Stored`] and serde for a struct, given all its fields.
///
/// `= value` gives [`Record::blank`] for a struct without `Default`, and `with { .. }` sets the trait's other constants.
macro_rules! record {
    ($name:ident { $($field:ident),+ $(,)? } $(with { $($item:item)* })?) => {
        $crate::format::record!($name { $($field),+ } = Self::default(), with { $($($item)*)? });
    };
    ($name:ident { $($field:ident),+ $(,)? } = $blank:expr, with { $($item:item)* }) => {
        const _: () = {
            use alloc::vec::Vec;
            use serde::de::{MapAccess, SeqAccess};
            use $crate::format::{DecodeError, Field, Reader, Record, Stored, support};

            impl Record for $name {
                const NAME: &'static str = stringify!($name);
                const FIELDS: &'static [&'static str] = &[$(stringify!($field)),+];
                $($item)*

                #[inline(never)]
                fn blank() -> Self {
                    $blank
                }

                fn fields(&self) -> impl Iterator<Item = Field<'_>> {
                    // Without `..`, so that a field which is not listed does not compile.
                    let Self { $($field),+ } = self;
                    [$(Field { name: stringify!($field), value: $field }),+].into_iter()
                }

                fn changed(&self) -> Vec<Field<'_>> {
                    let blank = Self::blank();
                    let differs = [$(self.$field != blank.$field),+];
                    self.fields().zip(differs).filter_map(|(field, differs)| differs.then_some(field)).collect()
                }

                fn read_field(&mut self, name: &str, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
                    match name {
                        $(stringify!($field) => self.$field = Stored::read(reader)?,)+
                        _ => return Err(DecodeError::Unknown { owner: Self::NAME, name: name.into() }),
                    }
                    Ok(())
                }

                fn serialize_field<S: serde::ser::SerializeStruct>(
                    &self,
                    name: &str,
                    fields: &mut S,
                ) -> Result<(), S::Error> {
                    match name {
                        $(stringify!($field) => support::put_field(fields, stringify!($field), &self.$field),)+
                        _ => unreachable!("{name} is no field"),
                    }
                }

                fn take_value<'de, A: MapAccess<'de>>(&mut self, name: &str, map: &mut A) -> Result<(), A::Error> {
                    match name {
                        $(stringify!($field) => self.$field = map.next_value()?,)+
                        _ => unreachable!("{name} is no field"),
                    }
                    Ok(())
                }

                fn take_element<'de, A: SeqAccess<'de>>(
                    &mut self,
                    name: &str,
                    elements: &mut A,
                ) -> Result<bool, A::Error> {
                    match name {
                        $(stringify!($field) => match support::next_element(elements)? {
                            Some(value) => self.$field = value,
                            None => return Ok(false),
                        },)+
                        _ => unreachable!("{name} is no field"),
                    }
                    Ok(true)
                }
            }

            impl Stored for $name {
                fn write(&self, out: &mut Vec<u8>) {
                    support::write(self.changed(), out);
                }

                fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                    support::read(reader)
                }

                fn heap_bytes(&self) -> usize {
                    support::heap_bytes(self)
                }

                fn check(&self, edition: $crate::world::Edition) -> Result<(), $crate::Invalid> {
                    support::check(self, edition)
                }
            }

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    support::serialize(self, serializer)
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    support::deserialize(deserializer)
                }
            }
        };
    };
}
pub(crate) use record;

#[inline(never)]
pub(crate) fn write(mut changed: Vec<Field<'_>>, out: &mut Vec<u8>) {
    changed.sort_unstable_by_key(|field| field.name);
    write_plain(&changed.len(), out);
    for Field { name, value } in changed {
        write_plain(name, out);
        value.write(out);
    }
}

#[inline(never)]
pub(crate) fn read<T: Record>(reader: &mut Reader<'_>) -> Result<T, DecodeError> {
    let mut record = T::blank();
    // One byte can stand for a whole default car, with its axles and curves.
    reader.charge(heap_bytes(&record))?;
    let mut previous = "";
    for _ in 0..reader.length()? {
        let name = reader.name()?;
        if name <= previous {
            return Err(DecodeError::Malformed);
        }
        record.read_field(name, reader)?;
        previous = name;
    }
    Ok(record)
}

#[inline(never)]
pub(crate) fn heap_bytes(record: &impl Record) -> usize {
    record.fields().map(|field| field.value.heap_bytes()).sum()
}

#[inline(never)]
pub(crate) fn check(record: &impl Record, edition: Edition) -> Result<(), Invalid> {
    edition.check_record(record)?;
    record.fields().try_for_each(|field| field.value.check(edition).map_err(|invalid| invalid.within(field.name)))
}

#[inline(never)]
pub(crate) fn check_newest_ranges<T: Record>(record: &T) -> Result<(), Invalid> {
    T::RANGES.iter().try_for_each(|range| record.number_in(range.field).map_or(Ok(()), |value| range.check(value)))
}

/// Fails for a number that no edition allows. Which edition allows the rest is for [`Edition::check`] to say.
#[inline(never)]
pub(crate) fn check_ranges<T: Record>(record: &T) -> Result<(), Invalid> {
    for range in T::RANGES {
        if let Some(value) = record.number_in(range.field)
            && !T::range_in_physics_1(range.field).is_some_and(|old| old.contains(&value))
        {
            range.check(value)?;
        }
    }
    Ok(())
}
