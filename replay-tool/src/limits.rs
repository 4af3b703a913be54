//! The flags that bound what a stranger's recording, or a host's content, may cost.

use rewheel_core::replay::{Limit, Limits};

/// Sizes and work are both given in millions.
const MILLION: u64 = 1_000_000;

/// The limits on any content that comes from someone else.
#[derive(clap::Args)]
pub(crate) struct ContentLimitFlags {
    /// The most work in one tick, in millions of units; a million take about 1 ms
    #[arg(long, value_name = "M", default_value_t = Limits::default().tick_work / MILLION, help_heading = "Limits")]
    max_tick_work: u64,
    /// The most work to bake the content, and again to start from it, in millions of units
    #[arg(long, value_name = "M", default_value_t = Limits::default().load_work / MILLION, help_heading = "Limits")]
    max_load_work: u64,
}

impl ContentLimitFlags {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.tick_work = self.max_tick_work.saturating_mul(MILLION);
        limits.load_work = self.max_load_work.saturating_mul(MILLION);
        limits
    }
}

/// The limits on reading a recording, without simulating it.
#[derive(clap::Args)]
pub(crate) struct SizeLimitFlags {
    /// The longest recording to work on, in simulated seconds
    #[arg(long, value_name = "S", default_value_t = Limits::default().seconds, help_heading = "Limits")]
    max_seconds: u32,
    /// The most cars and props that a recording may start with and spawn
    #[arg(long, value_name = "N", default_value_t = Limits::default().bodies, help_heading = "Limits")]
    max_bodies: u32,
    /// The most that its content, start or metadata may take when decompressed
    #[arg(long, value_name = "MB", default_value_t = Limits::default().bytes as u64 / MILLION, help_heading = "Limits")]
    max_megabytes: u64,
}

impl SizeLimitFlags {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.seconds = self.max_seconds;
        limits.bodies = self.max_bodies;
        limits.bytes = self.max_megabytes.saturating_mul(MILLION).try_into().unwrap_or(usize::MAX);
        limits
    }
}

/// All the limits on a recording.
#[derive(clap::Args)]
pub(crate) struct LimitFlags {
    #[command(flatten)]
    size: SizeLimitFlags,
    #[command(flatten)]
    content: ContentLimitFlags,
    /// The most work in all of a recording's ticks, in millions of units
    #[arg(long, value_name = "M", default_value_t = Limits::default().work / MILLION, help_heading = "Limits")]
    max_work: u64,
}

impl LimitFlags {
    pub fn limits(&self) -> Limits {
        let mut limits = self.size.limits();
        let content = self.content.limits();
        limits.tick_work = content.tick_work;
        limits.load_work = content.load_work;
        limits.work = self.max_work.saturating_mul(MILLION);
        limits
    }
}

/// The flag that raises a limit.
pub(crate) fn flag_of(limit: Limit) -> &'static str {
    match limit {
        Limit::Seconds => "--max-seconds",
        Limit::Bodies => "--max-bodies",
        Limit::TickWork => "--max-tick-work",
        Limit::LoadWork => "--max-load-work",
        Limit::Work => "--max-work",
        _ => "--max-megabytes",
    }
}
