//! Rewheel beside Rapier's ray-cast vehicle, on the same scenes in the same run.
//!
//! `cargo bench --bench engines` prints a table; after `--`, `circling`, `circling-8`, `pile-up` or `crowd` pick scenes.

mod engine;
mod ours;
mod rapier;

use engine::{Engine, Layout};
use ours::Ours;
use rapier::Rapier;
use rewheel_tests::standard::{CIRCLING_SPEED, PILE_UP_RADIUS};
use std::hint::black_box;
use std::time::Instant;

/// Every timing is taken this many times, the engines taking turns, and the shortest is kept: noise only ever adds.
const REPEATS: usize = 7;
/// The ticks that a rollback frame resimulates.
const DEPTH: usize = 8;

fn microseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

#[derive(Clone, Copy)]
enum Work {
    Tick,
    Rollback,
    Save,
    Restore,
}

impl Work {
    /// The time of each of so many rounds, in µs.
    fn rounds<E: Engine>(self, engine: &mut E, count: usize) -> Vec<f64> {
        /// Saves and restores are too quick to time singly.
        const BATCH: usize = 16;
        let mut saves: Vec<E::Saved> = (0..=DEPTH).map(|_| engine.save()).collect();
        let mut round = || match self {
            Self::Tick => microseconds(|| engine.step()),
            Self::Rollback => {
                let time = microseconds(|| {
                    engine.restore(&saves[0]);
                    for saved in &mut saves[1..] {
                        engine.step();
                        engine.save_into(saved);
                    }
                });
                saves.swap(0, 1);
                time
            }
            Self::Save => {
                microseconds(|| (0..BATCH).for_each(|_| engine.save_into(black_box(&mut saves[0])))) / BATCH as f64
            }
            Self::Restore => {
                microseconds(|| (0..BATCH).for_each(|_| engine.restore(black_box(&saves[0])))) / BATCH as f64
            }
        };
        (0..count).map(|_| round()).collect()
    }
}

/// Both engines in one scene.
struct Pair(Ours, Rapier);

impl Pair {
    fn new(layout: Layout, ticks_before: usize) -> Self {
        let mut pair = Self(Ours::new(layout), Rapier::new(layout));
        for _ in 0..ticks_before {
            pair.0.step();
            pair.1.step();
        }
        pair
    }

    /// Each engine's time for each round. They are left where the rounds end.
    fn time(&mut self, work: Work, count: usize) -> [Vec<f64>; 2] {
        let (starts, mut best) = ((self.0.save(), self.1.save()), [vec![f64::MAX; count], vec![f64::MAX; count]]);
        for _ in 0..REPEATS {
            self.0.restore(&starts.0);
            self.1.restore(&starts.1);
            for (best, times) in best.iter_mut().zip([work.rounds(&mut self.0, count), work.rounds(&mut self.1, count)])
            {
                best.iter_mut().zip(times).for_each(|(best, time)| *best = best.min(time));
            }
        }
        best
    }

    /// A time means nothing unless the cars did what the scene is about.
    fn require(&self, what: &str, holds: impl Fn(&engine::CarReading) -> bool) {
        for (name, cars) in [("Rewheel", self.0.cars()), ("Rapier", self.1.cars())] {
            assert!(cars.iter().all(&holds), "{name}'s cars {what}: {cars:?}");
        }
    }
}

fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len() as f64
}

fn percentile_99(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * 99 / 100]
}

fn row(name: &str, times: &[Vec<f64>; 2], summary: fn(&[f64]) -> f64) {
    let [ours, theirs] = times.each_ref().map(|times| summary(times));
    println!("| {name:<42} | {ours:>11.2} | {theirs:>10.2} | {:>6.3} |", ours / theirs);
}

fn circling(cars: usize) {
    let mut pair = Pair::new(Layout::Circling(cars), 180);
    let ticks = pair.time(Work::Tick, 300);
    pair.require("are not circling", |car| {
        (car.speed - CIRCLING_SPEED).abs() < 1.0 && (0.6..1.1).contains(&car.yaw_rate.abs())
    });
    row(&format!("tick, {cars} circling"), &ticks, mean);
    if cars <= 128 {
        row(&format!("rollback frame, {cars} circling"), &pair.time(Work::Rollback, 30), mean);
    }
    if cars == 8 {
        row("save, 8 circling", &pair.time(Work::Save, 20), mean);
        row("restore, 8 circling", &pair.time(Work::Restore, 20), mean);
        let hundred = |_| microseconds(|| (0..100).for_each(|_| _ = black_box(black_box(&pair.0.world).checksum())));
        let checksum = (0..50).map(hundred).fold(f64::MAX, f64::min) / 100.0;
        let name = format!(
            "checksum ({:.1}% of a tick), {} bytes",
            100.0 * checksum / mean(&ticks[0]),
            pair.0.save().byte_len()
        );
        println!("| {name:<42} | {checksum:>11.2} | {:>10} | {:>6} |", "", "");
    }
}

fn crash(name: &str, layout: Layout, ticks_before_rollback: usize) {
    let mut pair = Pair::new(layout, 0);
    let ticks = pair.time(Work::Tick, 600);
    row(&format!("tick, {name}, mean"), &ticks, mean);
    row(&format!("tick, {name}, 99th percentile"), &ticks, percentile_99);
    let mut pair = Pair::new(layout, ticks_before_rollback);
    pair.require("have not met", |car| {
        car.position[0].hypot(car.position[2]) < PILE_UP_RADIUS * 0.6 && car.position[1] > -0.5
    });
    row(&format!("rollback frame, {name}"), &pair.time(Work::Rollback, 10), mean);
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wanted = |name: &str| words.is_empty() || words.iter().any(|word| name == word);
    println!("| {:<42} | Rewheel, µs | Rapier, µs |  ratio |\n| {:-<42} | ----------: | ---------: | -----: |", "", "");
    [1, 8, 32, 128, 256]
        .into_iter()
        .filter(|cars| wanted("circling") || wanted(&format!("circling-{cars}")))
        .for_each(circling);
    if wanted("pile-up") {
        crash("pile-up of 8", Layout::PileUp { cars: 8, crates: 0 }, 260);
    }
    if wanted("crowd") {
        crash("crowd of 16 and 100 props", Layout::PileUp { cars: 16, crates: 100 }, 260);
    }
}
