//! What a wheel stands on.
//!
//! A wheel is a disc that slides up and down its suspension. On even road, the one plane under it gives the answer.
//! Anywhere else it is lowered onto the ground at several places along its path through the tick, so that it meets
//! every bump wherever in the tick that lies.

mod disc;
mod path;
mod query;
mod samples;
mod sampling;

pub(crate) use path::{WheelPath, travel_of};
pub(crate) use query::{Ground, Piece, Reach, STEEPEST, WheelProbe, WheelQuery, cut_by};
pub(crate) use samples::Profile;
pub(crate) use sampling::Sampling;
