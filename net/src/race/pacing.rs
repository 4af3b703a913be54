//! How many ticks a frame should run.

use std::time::Duration;

/// Peers this close, in ticks, count as level. Jitter alone moves the estimate by about as much.
const LEVEL: f64 = 1.0;
/// The change of pace for each tick by which a peer is out of step.
const GAIN: f64 = 0.03;
/// A peer that is ahead runs at no less than this share of the full pace, and one behind at no more than this multiple.
const SLOWEST: f64 = 0.75;
const FASTEST: f64 = 2.0;
/// A longer frame drops time rather than make the next one longer still.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Turns time into ticks, bending the pace gently instead of skipping ticks.
#[derive(Clone, Copy)]
pub(crate) struct Pacer {
    /// The part of a tick that has passed.
    fraction: f64,
}

impl Pacer {
    /// It starts halfway, so that frames of one tick's length, give or take, each run one tick.
    pub(crate) const START: Self = Self { fraction: 0.5 };

    /// The ticks that are due after `elapsed`, for a peer that is `ahead` ticks ahead of where it should be.
    pub(crate) fn due(&mut self, elapsed: Duration, tick_rate: u32, ahead: f64) -> u32 {
        let out_of_step = ahead - ahead.clamp(-LEVEL, LEVEL);
        let pace = (1.0 - GAIN * out_of_step).clamp(SLOWEST, FASTEST);
        let ticks = self.fraction + elapsed.min(LONGEST_FRAME).as_secs_f64() * f64::from(tick_rate) * pace;
        self.fraction = ticks.fract();
        ticks as u32
    }

    pub(crate) fn fraction(self) -> f32 {
        self.fraction as f32
    }
}
