//! What each kind of vehicle costs beside a sedan, with eight of them circling on a plane.
//!
//! `cargo bench -p rewheel-bench --bench kinds`. The kinds take turns, and each keeps its least time.

use rewheel_tests::manoeuvres::built_in;
use rewheel_tests::{Drive, Pedals, Scene, at, controls};
use std::time::Instant;

const KINDS: [&str; 8] = ["sedan", "ev", "offroader", "kart", "formula", "motorcycle", "tractor", "tank"];
const CARS: usize = 8;
const SPEED: f64 = 9.0;
const TICKS: u32 = 300;
const TRIES: usize = 60;

fn circling(name: &str) -> Drive {
    let add = |scene: Scene, index: usize| scene.car(built_in(name), at([200.0 * index as f64, 0.0, 0.0]), SPEED);
    let mut drive = (0..CARS).fold(Scene::flat().preset("sport"), add).drive();
    drive.run(10.0, |now| controls().steer(0.25).cruise(SPEED, now.speed));
    drive
}

/// The µs that one vehicle takes for a tick.
fn time(drive: &Drive) -> f64 {
    let (mut world, inputs) = (drive.world.clone(), [drive.car(0).input(); CARS]);
    world.step(&inputs, &[]);
    let began = Instant::now();
    (0..TICKS).for_each(|_| world.step(&inputs, &[]));
    let seconds = began.elapsed().as_secs_f64();
    assert!(
        world.cars().all(|car| car.speed().to_f64() > SPEED / 2.0 && car.yaw_rate().to_f64() < -0.05),
        "they must circle"
    );
    seconds * 1e6 / f64::from(TICKS) / CARS as f64
}

fn main() {
    let drives = KINDS.map(circling);
    let mut least = [f64::MAX; KINDS.len()];
    for _ in 0..TRIES {
        least.iter_mut().zip(&drives).for_each(|(least, drive)| *least = least.min(time(drive)));
    }
    for (name, time) in KINDS.into_iter().zip(least) {
        println!("| {name:<10} | {time:.2} µs | {:.2} |", time / least[0]);
    }
}
