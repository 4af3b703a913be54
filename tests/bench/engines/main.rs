//! Rewheel beside Rapier's ray-cast vehicle, and beside itself in other conditions, in one run.
//!
//! `cargo bench --bench engines` prints a table. After `--`, names from [`SCENES`] pick some of its scenes.

mod engine;
mod ours;
mod rapier;
mod timing;

use engine::{CarReading, Engine, Layout};
use ours::Ours;
use rapier::{Chassis, Rapier};
use rewheel_core::math::Lanes;
use rewheel_core::world::Edition;
use rewheel_tests::standard::{self, CELL, CIRCLING_SPEED, PILE_UP_RADIUS};
use std::hint::black_box;
use sysinfo::{CpuRefreshKind, RefreshKind, System};
use timing::{Summary, Times, Work, mean, microseconds, percentile_99};

const SCENES: [(&str, fn()); 12] = [
    ("circling-1", || circling(1)),
    ("circling-8", || circling(8)),
    ("circling-32", || circling(32)),
    ("circling-128", || circling(128)),
    ("circling-256", || circling(256)),
    ("pile-up", || crash("pile-up", Layout::PileUp { cars: 8, crates: 0 })),
    ("crowd", || crash("crowd", Layout::PileUp { cars: 16, crates: 100 })),
    ("sleepers", sleepers),
    ("physics-1", physics_1),
    ("plain", plain),
    ("fine-level", fine_level),
    ("race", race),
];

fn row(name: &str, times: &Times, against: &str, theirs: &Times, summary: Summary) {
    let [shortest, median] =
        [Times::shortest, Times::median].map(|figure| [times, theirs].map(|it| figure(it, summary)));
    let cells = |[ours, theirs]: [f64; 2]| format!("{ours:>9.2} | {theirs:>9.2} | {:>5.2}", ours / theirs);
    println!("| {name:<36} | {against:<16} | {} | {} |", cells(shortest), cells(median));
}

fn lone_row(name: &str, shortest: f64, median: f64) {
    println!("| {name:<36} | {0:<16} | {shortest:>9.2} | {0:>9} | {0:>5} | {median:>9.2} | {0:>9} | {0:>5} |", "");
}

fn advance(engines: &mut [&mut dyn Engine], ticks: usize) {
    engines.iter_mut().for_each(|engine| (0..ticks).for_each(|_| engine.step()));
}

/// A time means nothing unless the cars did what the scene is about.
fn require(engine: &dyn Engine, what: &str, holds: impl Fn(&CarReading) -> bool) {
    let cars = engine.cars();
    assert!(cars.iter().all(holds), "the cars {what}: {cars:?}");
}

/// The ticks of circling cars, once they have settled.
fn time_circling<const N: usize>(mut engines: [&mut dyn Engine; N]) -> [Times; N] {
    advance(&mut engines, 180);
    let times = Work::Tick.time(engines.each_mut().map(|engine| &mut **engine as _), 300);
    for engine in engines {
        require(engine, "must circle", |car| {
            (car.speed - CIRCLING_SPEED).abs() < 1.0 && (0.6..1.1).contains(&car.yaw_rate.abs())
        });
    }
    times
}

fn circling(cars: usize) {
    let layout = Layout::Circling(cars);
    let mut ours = Ours::new(layout);
    let [mut rapier, mut slim] = [Chassis::Sedan, Chassis::Slim].map(|chassis| Rapier::new(layout, chassis));
    let compare = |name: &str, [ours, rapier, slim]: [Times; 3]| {
        row(&format!("{name}, {cars} circling"), &ours, "Rapier", &rapier, mean);
        row("", &ours, "Rapier's best", &slim, mean);
    };
    compare("tick", time_circling([&mut ours, &mut rapier, &mut slim]));
    if cars != 8 {
        return;
    }
    compare("rollback frame", Work::Rollback.time([&mut ours, &mut rapier, &mut slim], 30));
    for (name, work) in [("save, 8 circling", Work::Save), ("restore, 8 circling", Work::Restore)] {
        let [ours, rapier] = work.time([&mut ours, &mut rapier], 20);
        row(name, &ours, "Rapier", &rapier, mean);
    }
    let hundred = |_| microseconds(|| (0..100).for_each(|_| _ = black_box(black_box(&ours.world).checksum()))) / 100.0;
    let mut checksums: Vec<f64> = (0..51).map(hundred).collect();
    checksums.sort_by(f64::total_cmp);
    lone_row(&format!("checksum of {} bytes", ours.world.save().byte_len()), checksums[0], checksums[25]);
}

fn crash(name: &str, layout: Layout) {
    let pair = || (Ours::new(layout), Rapier::new(layout, Chassis::Sedan));
    let (mut ours, mut rapier) = pair();
    let [our_ticks, their_ticks] = Work::Tick.time([&mut ours, &mut rapier], 600);
    row(&format!("tick, {name}, mean"), &our_ticks, "Rapier", &their_ticks, mean);
    row(&format!("tick, {name}, 99th percentile"), &our_ticks, "Rapier", &their_ticks, percentile_99);

    let (mut ours, mut rapier) = pair();
    advance(&mut [&mut ours, &mut rapier], 260);
    for engine in [&ours as &dyn Engine, &rapier] {
        require(engine, "must meet", |CarReading { position: [x, y, z], .. }| {
            x.hypot(*z) < PILE_UP_RADIUS * 0.6 && *y > -0.5
        });
    }
    let [ours, rapier] = Work::Rollback.time([&mut ours, &mut rapier], 10);
    row(&format!("rollback frame, {name}"), &ours, "Rapier", &rapier, mean);
}

fn sleepers() {
    const CRATES: usize = 1000;
    let mut among = Ours::circling(&standard::among_sleepers(CRATES));
    let [ticks, alone] = time_circling([&mut among, &mut Ours::new(Layout::Circling(1))]);
    assert_eq!(among.world.bodies().filter(|body| body.is_asleep()).count(), CRATES, "the crates must sleep");
    row("tick, 1 among 1,000 sleepers", &ticks, "it alone", &alone, mean);
    for (name, work) in [("save, among sleepers", Work::Save), ("restore, among sleepers", Work::Restore)] {
        let [times] = work.time([&mut among], 20);
        row(name, &times, "its tick", &ticks, mean);
    }
}

fn physics_1() {
    let old = &mut Ours::circling(&standard::circling_in(Edition::Physics1, 1));
    let [new, old] = time_circling([&mut Ours::new(Layout::Circling(1)), old]);
    row("tick, 1 circling", &new, "physics 1", &old, mean);
}

fn plain() {
    let mut plain = Ours::new(Layout::Circling(8));
    plain.world.set_lanes(Lanes::Plain);
    let [plain, old] = time_circling([&mut plain, &mut Ours::circling(&standard::circling_in(Edition::Physics1, 8))]);
    row("tick, 8 circling, plain back end", &plain, "physics 1", &old, mean);
}

fn fine_level() {
    let [mut fine, mut coarse] = [0.25, CELL].map(|cell| Ours::circling(&standard::circling_on_cells(cell)));
    let [fine, coarse] = time_circling([&mut fine, &mut coarse]);
    row("tick, 8 circling, 0.25 m triangles", &fine, "2 m triangles", &coarse, mean);
}

fn race() {
    let mut race = Ours::racing(16);
    advance(&mut [&mut race], 600);
    let [ticks] = Work::Tick.time([&mut race], 1800);
    require(&race, "must race", |car| car.speed > 3.0);
    lone_row("tick, 16 racing, with their AI", ticks.shortest(mean), ticks.median(mean));
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let processor = system.cpus().first().map_or("an unknown processor", |cpu| cpu.brand());
    println!("On {processor}, with the back end {}. Times are in µs.\n", Lanes::Native.name());
    let columns = "shortest |    theirs | ratio |    median |    theirs | ratio";
    println!("| {:<36} | {:<16} |  {columns} |", "", "against");
    println!("| {0:-<36} | {0:-<16} | --------: | --------: | ----: | --------: | --------: | ----: |", "");
    for (name, scene) in SCENES {
        if words.is_empty() || words.iter().any(|word| name == word || name.starts_with(&format!("{word}-"))) {
            scene();
        }
    }
}
