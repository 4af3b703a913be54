//! Figures about a car's inputs that help to tell a tool from a hand.

use crate::math::Fx;
use crate::vehicle::Input;
use alloc::vec::Vec;
use serde::Serialize;

/// How one car was driven. None of these proves anything; compare them with those of runs that you trust.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct InputStatistics {
    /// The car's slot.
    pub car: u16,
    /// Ticks a second on which any control changed.
    pub changes_per_second: Fx,
    /// The most such ticks within one second of the recording.
    pub peak_changes_per_second: u32,
    /// How often a second the steering turned back.
    pub steer_reversals_per_second: Fx,
    /// The largest change of steering in one tick, where lock to lock is 2.
    pub largest_steer_step: Fx,
    /// How many different steering values occur. A keyboard has 3.
    pub steer_values: u32,
    /// How often steering, a pedal or the buttons left zero for a single tick, which fingers rarely manage.
    pub single_tick_presses: u32,
}

/// Gathers [`InputStatistics`] in constant memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// The last input, and the one before.
    last: [Input; 2],
    ticks: u32,
    changes: u32,
    changes_this_second: u32,
    reversals: u32,
    /// The sign of the steering's last move.
    direction: i32,
    largest_step: i32,
    /// A bit for each steering value, grown on demand.
    seen: Vec<u64>,
    counts: InputStatistics,
}

fn pressed(input: &Input) -> u32 {
    let &Input { steer, throttle, brake, handbrake, clutch, nitrous, buttons, .. } = input;
    let held = [throttle, brake, handbrake, clutch, nitrous].map(|pedal| pedal != 0);
    let axes = held.into_iter().chain([steer < 0, steer > 0]).fold(0, |set, held| set << 1 | u32::from(held));
    axes << 16 | u32::from(buttons.0)
}

impl Tally {
    pub fn add(&mut self, input: Input, tick_rate: u16) {
        let [last, before] = self.last;
        if self.ticks.is_multiple_of(tick_rate.into()) {
            self.changes_this_second = 0;
        }
        if input != last || self.ticks == 0 {
            self.see(input.steer);
        }
        if input != last {
            self.changes += 1;
            self.changes_this_second += 1;
            let counts = &mut self.counts;
            counts.peak_changes_per_second = counts.peak_changes_per_second.max(self.changes_this_second);
            let blips = (pressed(&last) & !pressed(&before) & !pressed(&input)).count_ones();
            counts.single_tick_presses = counts.single_tick_presses.saturating_add(blips);
            let step = i32::from(input.steer) - i32::from(last.steer);
            if step != 0 {
                self.reversals += u32::from(step.signum() == -self.direction);
                self.direction = step.signum();
                self.largest_step = self.largest_step.max(step.abs());
            }
        }
        self.last = [input, last];
        self.ticks += 1;
    }

    fn see(&mut self, steer: i16) {
        let index = usize::from(steer as u16);
        if self.seen.len() <= index / 64 {
            self.seen.resize(index / 64 + 1, 0);
        }
        self.seen[index / 64] |= 1 << (index % 64);
    }

    pub fn finish(self, car: u16, tick_rate: u16) -> InputStatistics {
        let per_second = |count: u32| Fx::ratio(i64::from(count) * i64::from(tick_rate), self.ticks.max(1).into());
        InputStatistics {
            car,
            changes_per_second: per_second(self.changes),
            steer_reversals_per_second: per_second(self.reversals),
            largest_steer_step: Fx::ratio(self.largest_step.into(), i16::MAX.into()),
            steer_values: self.seen.iter().map(|word| word.count_ones()).sum(),
            ..self.counts
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(steering: impl Iterator<Item = i16>) -> InputStatistics {
        let mut tally = Tally::default();
        steering.for_each(|steer| tally.add(Input { steer, ..Input::default() }, 60));
        tally.finish(0, 60)
    }

    #[test]
    fn a_key_tapped_twice_a_second_is_counted_so() {
        let found = tally((0..600).map(|tick| if (10..20).contains(&(tick % 30)) { i16::MAX } else { 0 }));
        assert_eq!((found.changes_per_second, found.peak_changes_per_second), (Fx::from_int(4), 4));
        assert_eq!(found.steer_reversals_per_second, Fx::ratio(39, 10));
        assert_eq!((found.largest_steer_step, found.steer_values, found.single_tick_presses), (Fx::ONE, 2, 0));
    }

    #[test]
    fn a_burst_of_single_ticks_stands_out() {
        let found = tally((0..600).map(|tick| if (60..120).contains(&tick) && tick % 2 == 0 { -1000 } else { 0 }));
        assert_eq!((found.changes_per_second, found.peak_changes_per_second), (Fx::from_int(6), 60));
        assert_eq!(found.single_tick_presses, 30);
    }
}
