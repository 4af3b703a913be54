//! Recordings: writing, reading, verifying, playing and comparing them.
//!
//! | to | use |
//! | --- | --- |
//! | record and replay inside a game | [`Recorder`], [`Clip`], [`Playback`], [`Ghost`], [`CarReplay`] |
//! | stream a run or a match to a file | [`Writer`] |
//! | check a stranger's upload | [`verify`], or a [`Verifier`] with a [`Rulebook`] and [`Limits`] |
//! | read the inputs, or resimulate a tick at a time | [`Reader`], [`Resimulation`] |
//!
//! All of these work without `std`, on bytes. With it come files, batches, rankings, telemetry and the comparison of
//! states.

mod baked;
mod bits;
mod car_replay;
pub mod chunks;
mod clip;
mod controls;
mod fault;
mod ghost;
mod header;
#[cfg(feature = "std")]
mod hosted;
mod limits;
mod origin;
mod payload;
mod playback;
mod reader;
mod recorder;
mod referee;
mod report;
mod resimulation;
mod results;
mod roster;
mod rulebook;
mod seats;
mod source;
mod statistics;
mod summary;
mod ticks;
mod verifier;
mod writer;

pub use car_replay::CarReplay;
pub use clip::Clip;
pub use fault::{Fault, Verdict};
pub use ghost::Ghost;
pub use header::{FORMAT, Header};
pub use limits::{Limit, Limits};
pub use origin::Origin;
pub use payload::decode_bounded;
pub use playback::Playback;
pub use reader::Reader;
pub use recorder::{Mode, Recorder};
pub use report::{MatchReport, Report};
pub use resimulation::Resimulation;
pub use results::CarResult;
pub(crate) use results::Ending;
pub use roster::{MatchId, Member, PeerKey, Roster, Signature, result_digest};
pub use rulebook::{Opponents, Rulebook};
pub use source::Source;
pub use statistics::InputStatistics;
pub use summary::Summary;
pub use ticks::Tick;
pub use verifier::{Verifier, verify};
pub use writer::{Writer, save_state};

#[cfg(feature = "std")]
pub use hosted::*;
