//! What needs the standard library: files, threads and JSON.

mod batch;
mod channels;
mod csv;
mod diff;
mod fields;
mod file_name;
mod input;
mod leaderboard;
mod library;
mod output;
mod ranking;
mod runs;
mod safe_name;
mod telemetry;

pub use batch::{find_recordings, verify_files};
pub use channels::Channels;
pub use diff::{Cause, Difference, diff};
pub use fields::{Field, diff_states};
pub use file_name::FileName;
pub use input::FileSource;
pub use leaderboard::Leaderboard;
pub use library::{ClipLibrary, LibraryError};
pub use output::OutputFile;
pub use ranking::{Exclusion, LeftOut, RankBy, RankedRun, Ranking};
#[cfg(feature = "import")]
pub(crate) use safe_name::{NAME_RULES, is_safe_name};
pub use telemetry::{Telemetry, write_events};
