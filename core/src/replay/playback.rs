//! Watches a clip: pause, any speed, and seeking both ways.

use super::resimulation::Keyframe;
use super::{Clip, Fault, Resimulation, Summary, Tick};
use crate::math::Fx;
use crate::world::World;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

/// Ticks between keyframes at first, and so the most that a seek simulates.
const FIRST_SPACING: u32 = 60;
/// Bytes that the keyframes may take. Past this every other one is dropped, and seeks take twice as long.
const KEYFRAME_BUDGET: usize = 128_000_000;
/// A keyframe's bytes beside its state, about.
const KEYFRAME_OVERHEAD: usize = 1000;

/// A clip in a world of its own, with a clock.
#[derive(Clone)]
pub struct Playback {
    run: Resimulation<Arc<[u8]>>,
    /// One every `spacing` ticks from the first.
    keyframes: Vec<Keyframe>,
    spacing: u32,
    speed: Fx,
    paused: bool,
    /// How far the clock is past the world's tick, from 0 to 1.
    fraction: Fx,
}

impl Playback {
    /// Resimulates the whole clip to make keyframes, then stands at its first tick, playing at speed 1.
    ///
    /// It fails if the clip's inputs do not give its recorded states, or take more work than its limits allow.
    /// A clip that is cut short plays as far as it goes.
    pub fn load(clip: &Clip) -> Result<Self, Fault> {
        Self::load_with_progress(clip, &mut |_, _| {})
    }

    /// As [`load`](Self::load), and calls `progress` now and then with the ticks done and the ticks in all.
    pub fn load_with_progress(clip: &Clip, progress: &mut dyn FnMut(u32, u32)) -> Result<Self, Fault> {
        Self::load_within(clip, KEYFRAME_BUDGET, progress)
    }

    fn load_within(clip: &Clip, budget: usize, progress: &mut dyn FnMut(u32, u32)) -> Result<Self, Fault> {
        let size = |keyframe: &Keyframe| keyframe.state.byte_len() + KEYFRAME_OVERHEAD;
        let &Summary { first_tick, last_tick, .. } = clip.summary();
        let mut run = clip.resimulate();
        let (mut keyframes, mut spacing, mut bytes) = (vec![run.keyframe()], FIRST_SPACING, 0);
        while run.step()? {
            run.departure().map_or(Ok(()), Err)?;
            let done = run.world().tick() - first_tick;
            if done.is_multiple_of(spacing) {
                let keyframe = run.keyframe();
                bytes += size(&keyframe);
                keyframes.push(keyframe);
                progress(done, last_tick - first_tick);
            }
            if bytes > budget {
                keyframes = keyframes.into_iter().step_by(2).collect();
                spacing = spacing.saturating_mul(2);
                bytes = keyframes[1..].iter().map(size).sum();
            }
        }
        run.lift_limits();
        run.return_to(&keyframes[0]);
        Ok(Self { run, keyframes, spacing, speed: Fx::ONE, paused: false, fraction: Fx::ZERO })
    }

    /// The world at the present tick. Its cars tell their inputs, gears, lights, poses and velocities.
    pub fn world(&self) -> &World {
        self.run.world()
    }

    /// The inputs and commands of the step that reached the present tick.
    pub fn tick(&self) -> &Tick {
        self.run.tick()
    }

    /// The clip's first and last ticks, and the rest that it says of itself.
    pub fn summary(&self) -> &Summary {
        self.run.summary()
    }

    /// Goes to a tick, or to the nearer end if the clip lacks it.
    pub fn seek(&mut self, tick: u32) {
        self.fraction = Fx::ZERO;
        self.go_to(tick.into(), &mut |_| {});
    }

    /// Lets `seconds` of the viewer's time pass. `each_tick` sees the world after every step forward, for its events.
    pub fn advance(&mut self, seconds: Fx, mut each_tick: impl FnMut(&World)) {
        if self.paused {
            return;
        }
        // In Q32.32 through `i128`, since a high speed times a long frame would not fit an `Fx`.
        let clip_seconds = (i128::from(seconds.to_bits()) * i128::from(self.speed.to_bits())) >> 32;
        let ticks = clip_seconds * i128::from(self.summary().tick_rate) + i128::from(self.fraction.to_bits());
        let target = i128::from(self.world().tick()) + (ticks >> 32);
        self.go_to(target, &mut each_tick);
        let inside = target == i128::from(self.world().tick()) && !self.is_at_end();
        self.fraction = if inside { Fx::from_bits(i64::from(ticks as u32)) } else { Fx::ZERO };
    }

    fn go_to(&mut self, tick: i128, each_tick: &mut dyn FnMut(&World)) {
        let &Summary { first_tick, last_tick, .. } = self.summary();
        let (now, target) = (self.world().tick(), tick.clamp(first_tick.into(), last_tick.into()) as u32);
        let mut watching = true;
        if target < now || target - now > self.spacing {
            // The keyframe before the target, never at it, so that the world has that tick's events.
            self.run.return_to(&self.keyframes[((target - first_tick).saturating_sub(1) / self.spacing) as usize]);
            watching = target > now;
        }
        while self.world().tick() < target && self.run.step() == Ok(true) {
            if watching {
                each_tick(self.run.world());
            }
        }
    }

    /// Seconds of the clip to a second of the viewer's. Below 0 it runs backwards.
    pub fn set_speed(&mut self, speed: Fx) {
        self.speed = speed;
    }

    /// See [`set_speed`](Self::set_speed).
    pub fn speed(&self) -> Fx {
        self.speed
    }

    /// Stops or starts the clock. Seeking works either way.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Whether the clock is stopped.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether it stands at the last tick.
    pub fn is_at_end(&self) -> bool {
        self.world().tick() == self.summary().last_tick
    }

    /// How far the clock is from the present tick to the next, from 0 to 1, for drawing slow motion smoothly.
    pub fn fraction(&self) -> Fx {
        self.fraction
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Pose;
    use crate::replay::Recorder;
    use crate::vehicle::CarDef;
    use crate::world::{CarSpawn, Content, Definitions, Start};

    #[test]
    fn keyframes_thin_out_to_fit_their_budget_and_seeks_stay_exact() {
        let mut content = Content::default();
        content.cars.push(CarDef::default());
        let start = Start::new(0, [CarSpawn::new(0, Pose::IDENTITY).into()]);
        let (mut world, mut recorder) =
            (World::new(Definitions::new(content).unwrap(), &start).unwrap(), Recorder::default());
        recorder.record(&world);
        let mut checksums = vec![world.checksum()];
        for _ in 0..1000 {
            recorder.step(&mut world, &[], &[]);
            checksums.push(world.checksum());
        }
        let budget = 3 * (world.save().byte_len() + KEYFRAME_OVERHEAD);
        let mut playback = Playback::load_within(recorder.stop(&world).unwrap(), budget, &mut |_, _| {}).unwrap();
        assert_eq!((playback.keyframes.len(), playback.spacing), (3, 480));
        for tick in [1000, 961, 960, 481, 480, 1, 0, 700] {
            playback.seek(tick);
            assert_eq!(playback.world().checksum(), checksums[tick as usize]);
        }
    }
}
