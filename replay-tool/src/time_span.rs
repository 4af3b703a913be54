//! The flags that choose a part of a recording.

use anyhow::{Result, bail};
use rewheel_core::replay::Summary;
use std::ops::RangeInclusive;

#[derive(clap::Args)]
pub(crate) struct TimeSpan {
    /// Begin at this time, in seconds
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    from: Option<f64>,
    /// End at this time, in seconds
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    to: Option<f64>,
}

pub(crate) fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite() && *time >= 0.0).ok_or("it must be 0 or more seconds")
}

impl TimeSpan {
    #[cfg(feature = "window")]
    pub fn starting_at(from: Option<f64>) -> Self {
        Self { from, to: None }
    }

    /// The ticks of a recording that lie within it, both ends included.
    pub fn ticks(&self, summary: &Summary) -> Result<RangeInclusive<u32>> {
        let rate = f64::from(summary.tick_rate);
        let tick = |time: f64| (time * rate).round() as u32;
        if let (Some(from), Some(to)) = (self.from, self.to)
            && from > to
        {
            bail!("--from {from} is after --to {to}");
        }
        let first = summary.first_tick;
        let last = summary.last_tick;
        let ticks = self.from.map_or(first, tick).max(first)..=self.to.map_or(last, tick).min(last);
        if ticks.is_empty() {
            let [first, last] = [first, last].map(|tick| f64::from(tick) / rate);
            bail!("--from and --to miss the recording, which runs from {first:.3} s to {last:.3} s");
        }
        Ok(ticks)
    }
}
