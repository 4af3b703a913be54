//! The telemetry and events that `run` and `export` write, and the window of time that `export` and `plot` take.

use crate::console::Console;
use crate::files::Output;
use anyhow::{Result, bail};
use rewheel_core::replay::{Channels, Summary, Telemetry, write_events};
use rewheel_core::world::{Definitions, World};
use std::ops::RangeInclusive;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct LogFlags {
    /// Write a CSV row for each car at each tick (`-` is stdout)
    #[arg(long, value_name = "F.csv")]
    telemetry: Option<PathBuf>,
    /// Which columns the telemetry has
    #[arg(long, value_name = "SET", default_value = "basic", requires = "telemetry")]
    channels: ChannelSet,
    /// Write a JSON line for each event (`-` is stdout)
    #[arg(long, value_name = "F.jsonl")]
    events: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ChannelSet {
    /// Motion, inputs, and each wheel's spin, load, surface and travel
    Basic,
    /// Also the aids, the drivetrain's torques, and each wheel's forces, slips and angles
    All,
}

impl LogFlags {
    pub fn paths(&self) -> Vec<&PathBuf> {
        self.telemetry.iter().chain(&self.events).collect()
    }

    pub fn open(&self, definitions: &Definitions, console: &Console) -> Result<Logs> {
        let open = |path: &Option<PathBuf>| path.as_ref().map(|path| Output::create(path, console)).transpose();
        let channels = match self.channels {
            ChannelSet::Basic => Channels::Basic,
            ChannelSet::All => Channels::All,
        };
        let telemetry = open(&self.telemetry)?.map(|output| Telemetry::with_channels(output, definitions, channels));
        let telemetry = telemetry.transpose()?;
        Ok(Logs { telemetry, events: open(&self.events)? })
    }
}

#[derive(Default)]
pub(crate) struct Logs {
    telemetry: Option<Telemetry<Output>>,
    events: Option<Output>,
}

impl Logs {
    /// Writes the world's present tick.
    pub fn write(&mut self, world: &World) -> Result<()> {
        if let Some(telemetry) = &mut self.telemetry {
            telemetry.write(world)?;
        }
        if let Some(events) = &mut self.events {
            write_events(events, world)?;
        }
        Ok(())
    }

    pub fn into_outputs(self) -> Vec<Output> {
        self.telemetry.map(Telemetry::into_inner).into_iter().chain(self.events).collect()
    }
}

#[derive(clap::Args)]
pub(crate) struct Window {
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

impl Window {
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
