//! Format 2: its reader, and how it stores numbers, text, options and lists.
//!
//! Values that can never grow are plain postcard. Fields and variants go by name, so a reader can tell what it does not
//! know from what is damaged.

use super::DecodeError;
use crate::Invalid;
use crate::math::Fx;
use crate::world::Edition;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// A value that format 2 stores.
pub(crate) trait Stored {
    /// Appends its bytes.
    fn write(&self, out: &mut Vec<u8>);

    /// Reads one, and charges the reader for what it allocates.
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError>
    where
        Self: Sized;

    /// The memory that it owns, beyond its own size.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// See [`Edition::check`].
    fn check(&self, _edition: Edition) -> Result<(), Invalid> {
        Ok(())
    }

    /// Its value, if it is a number that a range can apply to.
    fn number(&self) -> Option<Fx> {
        None
    }
}

pub(super) fn encode(value: &(impl Stored + ?Sized)) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.write(&mut bytes);
    bytes
}

/// Lets postcard append to a vector that it does not own.
struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

#[inline(never)]
pub(super) fn write_plain(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    postcard::serialize_with_flavor(value, Append(out)).expect("plain data with known lengths always encodes");
}

/// A stranger's bytes, and the memory that decoding them may still take.
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    pub(super) memory_left: usize,
}

impl<'a> Reader<'a> {
    /// No field or variant will ever have a longer name, so an error can quote any.
    const LONGEST_NAME: usize = 64;

    pub(super) fn new(bytes: &'a [u8], most_bytes: usize) -> Self {
        Self { rest: bytes, memory_left: most_bytes }
    }

    /// Reads a value that takes up all the bytes.
    pub(super) fn read_all<T: Stored>(&mut self) -> Result<T, DecodeError> {
        let value = T::read(self)?;
        if self.rest.is_empty() { Ok(value) } else { Err(DecodeError::Malformed) }
    }

    pub(super) fn plain<T: Deserialize<'a>>(&mut self) -> Result<T, DecodeError> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(|_| DecodeError::Malformed)?;
        self.rest = rest;
        Ok(value)
    }

    /// A plain value that owns about as much memory as it has bytes.
    pub(super) fn plain_with_text<T: Deserialize<'a>>(&mut self) -> Result<T, DecodeError> {
        let before = self.rest.len();
        let value = self.plain()?;
        self.charge(before - self.rest.len()).map(|()| value)
    }

    /// The name of a field or variant.
    pub(super) fn name(&mut self) -> Result<&'a str, DecodeError> {
        let name: &str = self.plain()?;
        let is_identifier = name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_');
        let is_name = is_identifier && (1..=Self::LONGEST_NAME).contains(&name.len());
        if is_name { Ok(name) } else { Err(DecodeError::Malformed) }
    }

    /// The length of a list. Each entry takes at least a byte, so it cannot exceed the bytes that are left.
    pub(super) fn length(&mut self) -> Result<usize, DecodeError> {
        let length: usize = self.plain()?;
        if length <= self.rest.len() { Ok(length) } else { Err(DecodeError::Malformed) }
    }

    pub(super) fn charge(&mut self, bytes: usize) -> Result<(), DecodeError> {
        self.memory_left = self.memory_left.checked_sub(bytes).ok_or(DecodeError::TooLarge)?;
        Ok(())
    }
}

/// Stores types of a fixed size, which can never gain a field, as postcard does.
macro_rules! plain {
    ($($type:ty),+ $(,)?) => {$(
        impl $crate::format::Stored for $type {
            fn write(&self, out: &mut alloc::vec::Vec<u8>) {
                $crate::format::tagged::write_plain(self, out);
            }

            fn read(reader: &mut $crate::format::Reader<'_>) -> Result<Self, $crate::format::DecodeError> {
                reader.plain()
            }
        }
    )+};
}
pub(super) use plain;

plain!(bool, u8, u16, u32, u64, i8, i16, i32, i64, [u32; 3]);

impl Stored for Fx {
    fn write(&self, out: &mut Vec<u8>) {
        write_plain(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        reader.plain()
    }

    fn number(&self) -> Option<Fx> {
        Some(*self)
    }
}

impl<const N: usize> Stored for [Fx; N] {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|number| number.write(out));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let mut numbers = [Fx::ZERO; N];
        for number in &mut numbers {
            *number = reader.plain()?;
        }
        Ok(numbers)
    }
}

impl Stored for String {
    fn write(&self, out: &mut Vec<u8>) {
        write_plain(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let text: &str = reader.plain()?;
        reader.charge(text.len()).map(|()| text.into())
    }

    fn heap_bytes(&self) -> usize {
        self.len()
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        if let Some(value) = self {
            value.write(out);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        bool::read(reader)?.then(|| T::read(reader)).transpose()
    }

    fn heap_bytes(&self) -> usize {
        self.as_ref().map_or(0, T::heap_bytes)
    }

    fn check(&self, edition: Edition) -> Result<(), Invalid> {
        self.as_ref().map_or(Ok(()), |value| value.check(edition))
    }

    fn number(&self) -> Option<Fx> {
        self.as_ref()?.number()
    }
}

impl<T: Stored> Stored for Box<T> {
    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        reader.charge(size_of::<T>())?;
        T::read(reader).map(Self::new)
    }

    fn heap_bytes(&self) -> usize {
        size_of::<T>() + T::heap_bytes(self)
    }

    fn check(&self, edition: Edition) -> Result<(), Invalid> {
        T::check(self, edition)
    }
}

impl<T: Stored> Stored for [T] {
    fn write(&self, out: &mut Vec<u8>) {
        write_plain(&self.len(), out);
        self.iter().for_each(|entry| entry.write(out));
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.as_slice().write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let length = reader.length()?;
        reader.charge(length.saturating_mul(size_of::<T>()))?;
        (0..length).map(|_| T::read(reader)).collect()
    }

    fn heap_bytes(&self) -> usize {
        self.iter().map(|entry| size_of::<T>() + entry.heap_bytes()).sum()
    }

    fn check(&self, edition: Edition) -> Result<(), Invalid> {
        for (index, entry) in self.iter().enumerate() {
            entry.check(edition).map_err(|invalid| invalid.within(format_args!("[{index}]")))?;
        }
        Ok(())
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok((A::read(reader)?, B::read(reader)?))
    }

    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes() + self.1.heap_bytes()
    }

    fn check(&self, edition: Edition) -> Result<(), Invalid> {
        self.0.check(edition).and_then(|()| self.1.check(edition))
    }
}
