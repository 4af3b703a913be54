//! What the AI costs beside the simulation, in a race of sixteen on the built-in circuit.
//!
//! `cargo bench -p rewheel-bench --bench drivers`. Times are the least of several tries.

use peak_alloc::PeakAlloc;
use rewheel_core::import::Scenario;
use rewheel_core::import::track::Survey;
use rewheel_core::vehicle::Input;
use std::time::{Duration, Instant};

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

const CARS: usize = 16;
const TICKS: u32 = 120 * 60;
const TRIES: usize = 7;

fn timed(total: &mut Duration, work: impl FnOnce()) {
    let began = Instant::now();
    work();
    *total += began.elapsed();
}

/// The seconds spent on preparing, deciding and stepping, and the bytes that preparing kept.
fn race(models: &[&str]) -> [f64; 4] {
    let cars = models.iter().cycle().take(CARS).map(|model| format!("[[car]]\nmodel = '{model}'\n"));
    let text = format!("physics = 2\n[track]\nfile = 'demo'\nlaps = 9\n{}", cars.collect::<String>());
    let mut scenario = Scenario::from_toml(&text, "").unwrap();
    let mut world = scenario.world().unwrap();
    let [mut preparing, mut deciding, mut stepping] = [Duration::ZERO; 3];
    let before = MEMORY.current_usage();
    timed(&mut preparing, || scenario.drivers.prepare(&world));
    let kept = MEMORY.current_usage() - before;
    let mut inputs = [Input::default(); CARS];
    for _ in 0..TICKS {
        timed(&mut deciding, || scenario.drivers.inputs(&world, &mut inputs));
        timed(&mut stepping, || world.step(&inputs, &[]));
    }
    assert!(world.cars().all(|car| car.laps().count() > 0), "the cars must keep racing");
    [preparing.as_secs_f64(), deciding.as_secs_f64(), stepping.as_secs_f64(), kept as f64]
}

fn main() {
    let kilometres = Survey::demo().length().to_f64() / 1000.0;
    for models in [&["coupe"][..], &["hatchback", "sedan", "coupe"]] {
        let least = |least: [f64; 4], next: [f64; 4]| std::array::from_fn(|at| least[at].min(next[at]));
        let [preparing, deciding, stepping, kept] = (0..TRIES).map(|_| race(models)).reduce(least).unwrap();
        let [deciding, stepping] = [deciding, stepping].map(|seconds| seconds * 1e6 / f64::from(TICKS));
        println!(
            "{}: the AI {deciding:.1} µs, the step {stepping:.1} µs: {:.0}% of the tick; preparing {:.0} ms and {:.0} kB a km",
            models.join(", "),
            100.0 * deciding / (deciding + stepping),
            preparing * 1e3 / kilometres,
            kept / 1e3 / kilometres,
        );
    }
}
