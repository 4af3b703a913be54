//! Plays the synthesiser that `export --wav` uses.

use anyhow::{Result, anyhow};
use rewheel_core::view::Synth;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tinyaudio::{OutputDevice, OutputDeviceParameters};

const SAMPLE_RATE: u32 = 44_100;
/// 23 ms.
const BUFFER_SAMPLES: usize = 1024;

pub(super) struct Speakers {
    synth: Arc<Mutex<Synth>>,
    _device: OutputDevice,
}

impl Speakers {
    pub fn open() -> Result<Self> {
        let synth = Arc::new(Mutex::new(Synth::new(SAMPLE_RATE)));
        let played = Arc::clone(&synth);
        let parameters = OutputDeviceParameters {
            sample_rate: SAMPLE_RATE as usize,
            channels_count: 2,
            channel_sample_count: BUFFER_SAMPLES,
        };
        let device = tinyaudio::run_output_device(parameters, move |samples| {
            played.lock().unwrap_or_else(PoisonError::into_inner).render(samples.as_chunks_mut().0);
        });
        Ok(Self { synth, _device: device.map_err(|error| anyhow!("there will be no sound: {error}"))? })
    }

    pub fn synth(&self) -> MutexGuard<'_, Synth> {
        self.synth.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
