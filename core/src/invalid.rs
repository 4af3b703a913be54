//! The error of validation, and the range checks that raise it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

/// A definition, command or state that cannot be simulated.
///
/// It reads as one sentence: `axle[1].spring is -300; it must be from 1 to 10000000 N/m`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path} {problem}")]
#[non_exhaustive]
pub struct Invalid {
    /// The key at fault as a file spells it, such as `axle[1].spring`.
    pub path: String,
    /// What is wrong and how to mend it, worded to follow the path.
    pub problem: String,
}

impl Invalid {
    /// A problem with the key at `path`.
    #[cold]
    #[inline(never)]
    pub fn new(path: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { path: path.into(), problem: problem.into() }
    }

    /// The same problem as seen from the table that holds the key.
    #[must_use]
    #[cold]
    #[inline(never)]
    pub fn within(mut self, table: impl Display) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{table}{dot}{}", self.path);
        self
    }

    /// Fails with `problem` unless the condition `holds`.
    pub(crate) fn unless(holds: bool, path: &str, problem: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::new(path, problem)) }
    }

    /// Fails unless `low <= value <= high`.
    pub(crate) fn range<T: PartialOrd + Display>(
        path: &str,
        value: T,
        low: T,
        high: T,
        unit: &str,
    ) -> Result<(), Self> {
        if low <= value && value <= high {
            return Ok(());
        }
        Err(Self::out_of_range(path, &value, [&low, &high], unit))
    }

    #[cold]
    #[inline(never)]
    fn out_of_range(path: &str, value: &dyn Display, [low, high]: [&dyn Display; 2], unit: &str) -> Self {
        let space = if unit.is_empty() { "" } else { " " };
        Self::new(path, format!("is {value}; it must be from {low} to {high}{space}{unit}"))
    }

    /// Fails if a list is longer than `most`.
    pub(crate) fn count(path: &str, count: usize, most: usize) -> Result<(), Self> {
        if count <= most { Ok(()) } else { Err(Self::new(path, format!("has {count} entries; the limit is {most}"))) }
    }

    /// Checks every entry of the list at `path`, and names the first that fails.
    pub(crate) fn each<T>(path: &str, list: &[T], check: impl FnMut(&T) -> Result<(), Self>) -> Result<(), Self> {
        Self::collect(path, list, check).map(drop)
    }

    /// Converts every entry of the list at `path`, and names the first that fails.
    pub(crate) fn collect<T, U>(
        path: &str,
        list: &[T],
        mut convert: impl FnMut(&T) -> Result<U, Self>,
    ) -> Result<Vec<U>, Self> {
        let named = |(index, entry)| convert(entry).map_err(|error| error.within(format_args!("{path}[{index}]")));
        list.iter().enumerate().map(named).collect()
    }
}

/// Checks fields of type `Fx` against ranges, under their own names: `check_ranges!(self; mass: 1, 100, "kg";)`.
macro_rules! check_ranges {
    ($owner:expr; $($field:ident: $low:literal, $high:literal, $unit:literal;)+) => {
        $($crate::Invalid::range(stringify!($field), $owner.$field, $crate::fx!($low), $crate::fx!($high), $unit)?;)+
    };
}
pub(crate) use check_ranges;
