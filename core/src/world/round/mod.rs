//! The data of a round of any game: who holds its seats, and how it ended.

mod result;
mod seat;

pub use result::{RoundResult, Side};
pub use seat::{Holder, MAX_MATCH_DATA, MAX_SEAT_DATA, MAX_SEATS};

pub(crate) use result::{EndingRow, SideRow};
pub(crate) use seat::{SeatRow, data_range, validate_seats};
