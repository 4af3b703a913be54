//! The verdicts, and the error that carries a negative one.

use super::Limit;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};
use serde::Serialize;

/// What a verifier makes of a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Its inputs give its result.
    Verified,
    /// Resimulation, a signature or the rulebook contradicts it.
    Mismatch,
    /// It is cut short. What is there holds.
    Incomplete,
    /// It is damaged, or no recording.
    Corrupt,
    /// It needs another release, a game's components, its content, or higher limits. This says nothing of its honesty.
    Unsupported,
    /// The file could not be opened or read.
    Unreadable,
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Verified => "verified",
            Self::Mismatch => "mismatch",
            Self::Incomplete => "incomplete",
            Self::Corrupt => "corrupt",
            Self::Unsupported => "unsupported",
            Self::Unreadable => "unreadable",
        })
    }
}

/// Why a recording cannot be read, played or believed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{verdict}: {reason}")]
#[non_exhaustive]
pub struct Fault {
    /// The kind of fault. Never [`Verdict::Verified`].
    pub verdict: Verdict,
    /// One sentence for a person. It may quote the file, so escape it for wherever it is shown.
    pub reason: String,
    /// The first tick that is contradicted, where there is one.
    pub tick: Option<u32>,
    /// The limit that the recording exceeds, if that is the fault.
    pub limit: Option<Limit>,
}

impl Fault {
    fn new(verdict: Verdict, reason: impl Display) -> Self {
        Self { verdict, reason: reason.to_string(), tick: None, limit: None }
    }

    /// A [`Source`](super::Source) failed.
    pub fn unreadable(cause: impl Display) -> Self {
        Self::new(Verdict::Unreadable, cause)
    }

    pub(super) fn mismatch(reason: impl Display) -> Self {
        Self::new(Verdict::Mismatch, reason)
    }

    pub(super) fn incomplete(reason: impl Display) -> Self {
        Self::new(Verdict::Incomplete, reason)
    }

    pub(super) fn corrupt(reason: impl Display) -> Self {
        Self::new(Verdict::Corrupt, reason)
    }

    pub(super) fn unsupported(reason: impl Display) -> Self {
        Self::new(Verdict::Unsupported, reason)
    }

    pub(super) fn beyond(limit: Limit, reason: impl Display) -> Self {
        Self { limit: Some(limit), ..Self::unsupported(reason) }
    }

    pub(super) fn at(self, tick: u32) -> Self {
        Self { tick: Some(tick), ..self }
    }
}
