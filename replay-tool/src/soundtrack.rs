//! A recording's sound as a WAV file, heard from behind one car.

use crate::output::Output;
use anyhow::{Result, bail};
use hound::{SampleFormat, WavSpec};
use rewheel_core::events::EventFeed;
use rewheel_core::view::{Camera, Presenter, Synth};
use rewheel_core::world::World;
use std::io::Write;
use std::ops::RangeInclusive;

const SAMPLE_RATE: u32 = 44_100;
/// Two channels of 16 bits.
const FRAME_BYTES: u64 = 4;

pub(crate) struct Soundtrack {
    output: Output,
    ticks: RangeInclusive<u32>,
    car: usize,
    feed: EventFeed,
    presenter: Presenter,
    camera: Camera,
    synth: Synth,
    samples: Vec<[f32; 2]>,
}

/// How many samples have been played by a tick.
fn samples_until(tick: u32, world: &World) -> u64 {
    u64::from(tick) * u64::from(SAMPLE_RATE) / u64::from(world.definitions().content().tick_rate)
}

impl Soundtrack {
    /// The length is written first, so that the output may be a pipe.
    pub fn new(mut output: Output, world: &World, ticks: RangeInclusive<u32>, car: usize) -> Result<Self> {
        let bytes = (samples_until(*ticks.end(), world) - samples_until(*ticks.start(), world)) * FRAME_BYTES;
        let spec =
            WavSpec { channels: 2, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let mut header = spec.into_header_for_infinite_file();
        let end = header.len();
        let Ok(whole) = u32::try_from(bytes + end as u64 - 8) else {
            bail!("a WAV file holds at most 6.7 hours; choose a part with --from and --to");
        };
        header[4..8].copy_from_slice(&whole.to_le_bytes());
        header[end - 4..].copy_from_slice(&(bytes as u32).to_le_bytes());
        output.write_all(&header)?;
        let presenter = Presenter::around(world.car(car).map(|car| car.pose().position).unwrap_or_default());
        let (feed, camera, samples) = Default::default();
        Ok(Self { output, ticks, car, feed, presenter, camera, synth: Synth::new(SAMPLE_RATE), samples })
    }

    /// Adds the sound of the step that reached the world's tick. Give it every tick: it listens from a second early,
    /// so that engines are already running when the file begins.
    pub fn write(&mut self, world: &World) -> Result<()> {
        let tick = world.tick();
        let content = world.definitions().content();
        if tick.saturating_add(content.tick_rate.into()) < *self.ticks.start() {
            return Ok(());
        }
        let seconds = f32::from(content.tick_rate).recip();
        self.feed.settle(world);
        self.presenter.update(world, &self.feed.take(), 1.0, seconds);
        if let Some(listener) = self.camera.follow(&self.presenter, world, self.car, seconds) {
            self.presenter.eye = Some(listener.position);
            self.synth.hear(self.presenter.cues(), &listener, &content.surfaces);
        } else {
            self.synth.hush();
        }
        let count = samples_until(tick, world) - samples_until(tick.saturating_sub(1), world);
        self.samples.resize(count as usize, [0.0; 2]);
        self.synth.render(&mut self.samples);
        if tick > *self.ticks.start() {
            let pcm = |sample: &f32| ((sample * f32::from(i16::MAX)) as i16).to_le_bytes();
            self.output.write_all(&self.samples.as_flattened().iter().flat_map(pcm).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    pub fn into_output(self) -> Output {
        self.output
    }
}
