//! The result with which a game ends a round.

use crate::Invalid;
use crate::math::Fx;
use crate::world::capacity;
use alloc::string::String;
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use serde::Serialize;

/// The longest name of a [`Side`], in bytes.
const NAME_BYTES: usize = 32;
const SEAT_WORDS: usize = capacity::CARS / 64;

/// How a round ended, in a game's own terms.
///
/// It is part of the world's state, so the peers of a match sign it and a verifier reports it.
///
/// ```
/// use rewheel_core::world::RoundResult;
///
/// let result = RoundResult::highest_wins().with("blue", [0, 1], 2).with("orange", [2, 3], 3);
/// assert_eq!(result.winners().next().unwrap().name, "orange");
/// assert_eq!(result.to_string(), "orange 3, blue 2");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "score", alias = "match result")]
pub struct RoundResult {
    /// Whether a lower score is better, as with a time.
    pub lowest_wins: bool,
    /// The teams, or the players where each is on their own; at most 256.
    pub sides: Vec<Side>,
}

/// A team or a lone player in a [`RoundResult`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "team")]
pub struct Side {
    /// At most 32 bytes, with no control characters. It may be empty.
    pub name: String,
    /// Its seats, in rising order; in a world without seats, the slots of its cars.
    pub seats: Vec<u16>,
    /// Its goals, points or seconds.
    pub score: Fx,
    /// Counted from 1. Sides with equal scores share a place, unless the game changes it to break the tie.
    pub place: u16,
}

impl RoundResult {
    /// A result with no sides yet, in which a higher score is better.
    pub fn highest_wins() -> Self {
        Self::default()
    }

    /// The same where a lower score is better.
    pub fn lowest_wins() -> Self {
        Self { lowest_wins: true, ..Self::default() }
    }

    /// With one more side. Every side's place is set anew from the scores.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, seats: impl IntoIterator<Item = u16>, score: impl Into<Fx>) -> Self {
        let mut seats = Vec::from_iter(seats);
        seats.sort_unstable();
        seats.dedup();
        self.sides.push(Side { name: name.into(), seats, score: score.into(), place: 0 });
        for index in 0..self.sides.len() {
            let own = self.sides[index].score;
            let is_better = |side: &&Side| if self.lowest_wins { side.score < own } else { side.score > own };
            self.sides[index].place = self.sides.iter().filter(is_better).count() as u16 + 1;
        }
        self
    }

    /// The sides in first place: several after a draw.
    pub fn winners(&self) -> impl Iterator<Item = &Side> {
        self.sides.iter().filter(|side| side.place == 1)
    }

    /// The sides by place.
    pub fn standings(&self) -> Vec<&Side> {
        let mut sides = Vec::from_iter(&self.sides);
        sides.sort_by_key(|side| side.place);
        sides
    }

    pub(crate) fn from_rows(ending: EndingRow, sides: &[SideRow]) -> Self {
        Self { lowest_wins: ending.lowest_wins != 0, sides: sides.iter().map(SideRow::side).collect() }
    }

    /// Checks it, and gives it as the state holds it.
    pub(crate) fn to_rows(&self) -> Result<(EndingRow, Vec<SideRow>), Invalid> {
        Invalid::count("sides", self.sides.len(), capacity::CARS)?;
        let sides = Invalid::collect("sides", &self.sides, |side| SideRow::of(side, self.sides.len()))?;
        Ok((EndingRow { lowest_wins: self.lowest_wins.into() }, sides))
    }

    /// Checks rows from outside: they must be just what some valid result gives.
    pub(crate) fn validate_rows(ending: &[EndingRow], sides: &[SideRow]) -> Result<(), Invalid> {
        Invalid::count("ending", ending.len(), 1)?;
        Invalid::count("sides", sides.len(), ending.len() * capacity::CARS)?;
        let Some(&ending) = ending.first() else { return Ok(()) };
        let (same_ending, same_sides) = Self::from_rows(ending, sides).to_rows()?;
        Invalid::unless(same_ending == ending && same_sides == sides, "sides", "have stray bits")
    }
}

/// The sides by place, each with its score: `orange 3, blue 2`. One without a name is called by its seats.
impl core::fmt::Display for RoundResult {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        for (index, side) in self.standings().into_iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            if side.name.is_empty() {
                write!(f, "seats {:?}", side.seats)?
            } else {
                f.write_str(&side.name)?
            }
            write!(f, " {}", side.score)?;
        }
        Ok(())
    }
}

/// The one row that says that a game has ended the round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub(crate) struct EndingRow {
    lowest_wins: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub(crate) struct SideRow {
    score: Fx,
    place: u64,
    /// A bit for each.
    seats: [u64; SEAT_WORDS],
    /// UTF-8, filled up with zeros.
    name: [u8; NAME_BYTES],
}

impl SideRow {
    fn of(side: &Side, sides: usize) -> Result<Self, Invalid> {
        Invalid::range("name", side.name.len(), 0, NAME_BYTES, "bytes")?;
        Invalid::unless(!side.name.contains(char::is_control), "name", "has a control character")?;
        Invalid::range("place", side.place.into(), 1, sides, "")?;
        let mut row = Self { score: side.score, place: side.place.into(), ..Self::zeroed() };
        row.name[..side.name.len()].copy_from_slice(side.name.as_bytes());
        Invalid::each("seats", &side.seats, |&seat| {
            let seat = usize::from(seat);
            Invalid::range("", seat, 0, capacity::CARS - 1, "")?;
            row.seats[seat / 64] |= 1 << (seat % 64);
            Ok(())
        })?;
        Ok(row)
    }

    fn side(&self) -> Side {
        let has = |seat: &u16| self.seats[usize::from(*seat / 64)] >> (seat % 64) & 1 == 1;
        Side {
            name: String::from_utf8_lossy(&self.name).trim_end_matches('\0').into(),
            seats: (0..capacity::CARS as u16).filter(has).collect(),
            score: self.score,
            place: self.place as u16,
        }
    }
}
