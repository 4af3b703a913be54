//! What needs the standard library: files, threads and JSON.

mod batch;
mod diff;
mod fields;
mod input;
mod library;
mod output;
mod telemetry;

pub use batch::{find_recordings, verify_files};
pub use diff::{Cause, Difference, diff};
pub use fields::{Field, diff_states};
pub use input::FileSource;
pub use library::{ClipLibrary, LibraryError};
#[cfg(feature = "import")]
pub(crate) use library::{NAME_RULES, is_safe_name};
pub use output::OutputFile;
pub use telemetry::{Telemetry, write_events};
