//! How many ticks a frame should run.

use std::time::Duration;

/// Peers this close, in ticks, count as in step. Jitter alone moves the estimate by about as much.
const DEAD_BAND: f64 = 1.0;
/// The change of pace for each tick by which a peer is out of step.
const GAIN: f64 = 0.03;
/// The slowest pace of a peer that is ahead, as a share of the tick rate.
const SLOWEST: f64 = 0.75;
/// The fastest pace of a peer that is behind.
const FASTEST: f64 = 2.0;
/// Time beyond this in one frame is dropped, since catching it up would make the next frame longer still.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Turns time into ticks, and keeps peers in step by running a little faster or slower, never by skipping ticks.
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
        let out_of_step = ahead - ahead.clamp(-DEAD_BAND, DEAD_BAND);
        let pace = (1.0 - GAIN * out_of_step).clamp(SLOWEST, FASTEST);
        let ticks = self.fraction + elapsed.min(LONGEST_FRAME).as_secs_f64() * f64::from(tick_rate) * pace;
        self.fraction = ticks.fract();
        debug_assert!((0.0..1.0).contains(&self.fraction));
        ticks as u32
    }

    pub(crate) fn fraction(self) -> f32 {
        self.fraction as f32
    }
}
