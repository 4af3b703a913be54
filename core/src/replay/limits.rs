//! How much work and memory a stranger's file may ask for.

use super::Fault;
use serde::Serialize;

/// Bounds that are checked before anything is simulated. The defaults admit whatever a scenario can describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The longest recording, in simulated seconds. Default: 24 hours.
    pub seconds: u32,
    /// The most cars and props that it may start with and spawn, together. Default: 100,000.
    pub bodies: u32,
    /// The most that its content, its starting state, or its metadata and rosters may each take, in bytes, both
    /// decompressed and decoded. Default: 512 MB.
    pub bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { seconds: 24 * 3600, bodies: 100_000, bytes: 512_000_000 }
    }
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::seconds`].
    Seconds,
    /// [`Limits::bodies`].
    Bodies,
    /// [`Limits::bytes`].
    Bytes,
}

impl Limits {
    /// No bounds, for what this program recorded itself.
    pub const NONE: Self = Self { seconds: u32::MAX, bodies: u32::MAX, bytes: usize::MAX };

    pub(super) fn admit_ticks(&self, ticks: u32, tick_rate: u16) -> Result<(), Fault> {
        if u64::from(ticks) <= u64::from(self.seconds) * u64::from(tick_rate) {
            return Ok(());
        }
        Err(Fault::beyond(Limit::Seconds, format_args!("it is longer than the limit of {} s", self.seconds)))
    }

    pub(super) fn admit_bodies(&self, bodies: u64) -> Result<(), Fault> {
        if bodies <= u64::from(self.bodies) {
            return Ok(());
        }
        Err(Fault::beyond(Limit::Bodies, format_args!("it has more than the limit of {} bodies", self.bodies)))
    }

    /// `part` names what takes the bytes.
    pub(super) fn admit_bytes(&self, bytes: u64, part: &str) -> Result<usize, Fault> {
        usize::try_from(bytes).ok().filter(|&bytes| bytes <= self.bytes).ok_or_else(|| self.too_large(part))
    }

    pub(super) fn too_large(&self, part: &str) -> Fault {
        Fault::beyond(Limit::Bytes, format_args!("its {part} would take more than the limit of {} bytes", self.bytes))
    }
}
