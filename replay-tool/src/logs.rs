//! The telemetry and events that `run` and `export` write.

use crate::console::Console;
use crate::output::Output;
use anyhow::Result;
use rewheel_core::replay::{Channels, Telemetry, write_events};
use rewheel_core::world::{Definitions, World};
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
