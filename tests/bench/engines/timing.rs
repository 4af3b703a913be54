//! Timing engines in turns, so that a slow spell of the machine falls on all of them.

use crate::engine::{Engine, SAVES};
use std::hint::black_box;
use std::time::Instant;

/// How often each engine runs the same rounds.
const RUNS: usize = 9;
/// The ticks that a rollback frame resimulates.
const DEPTH: usize = 8;
/// The slot that each run starts from.
const START: usize = SAVES - 1;
/// Work that is too quick to time singly is done this often in a round.
const BATCH: usize = 16;

pub fn microseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

/// What one round does.
#[derive(Clone, Copy)]
pub enum Work {
    Tick,
    /// A restore, and then [`DEPTH`] times a step and a save.
    Rollback,
    Save,
    Restore,
}

impl Work {
    /// The time of the round with a number, in µs.
    fn round(self, engine: &mut dyn Engine, number: usize) -> f64 {
        let slot = |ticks: usize| (number + ticks) % (DEPTH + 1);
        match self {
            Self::Tick => microseconds(|| engine.step()),
            Self::Rollback => microseconds(|| {
                engine.restore(slot(0));
                for ticks in 1..=DEPTH {
                    engine.step();
                    engine.save(slot(ticks));
                }
            }),
            Self::Save => microseconds(|| (0..BATCH).for_each(|_| engine.save(black_box(0)))) / BATCH as f64,
            Self::Restore => microseconds(|| (0..BATCH).for_each(|_| engine.restore(black_box(0)))) / BATCH as f64,
        }
    }

    /// Times so many rounds on each engine. They are left where the rounds end.
    pub fn time<const N: usize>(self, mut engines: [&mut dyn Engine; N], rounds: usize) -> [Times; N] {
        let mut times = [(); N].map(|()| Times(Vec::new()));
        engines.iter_mut().for_each(|engine| engine.save(START));
        for _ in 0..RUNS {
            for (engine, Times(runs)) in engines.iter_mut().zip(&mut times) {
                engine.restore(START);
                engine.save(0);
                runs.push((0..rounds).map(|number| self.round(*engine, number)).collect());
            }
        }
        times
    }
}

/// The time of each round in each run, in µs.
pub struct Times(Vec<Vec<f64>>);

/// Makes one figure of a run's rounds.
pub type Summary = fn(&[f64]) -> f64;

impl Times {
    /// The summary of each round's shortest time. Noise only ever adds.
    pub fn shortest(&self, summary: Summary) -> f64 {
        let shortest = |round: usize| self.0.iter().map(|run| run[round]).fold(f64::MAX, f64::min);
        summary(&(0..self.0[0].len()).map(shortest).collect::<Vec<_>>())
    }

    /// The median of the runs' summaries.
    pub fn median(&self, summary: Summary) -> f64 {
        percentile(&self.0.iter().map(|run| summary(run)).collect::<Vec<_>>(), 50)
    }
}

pub fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len() as f64
}

pub fn percentile_99(times: &[f64]) -> f64 {
    percentile(times, 99)
}

fn percentile(times: &[f64], percent: usize) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * percent / 100]
}
