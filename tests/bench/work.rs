//! What the dearest uploads cost under the default limits, and how well the count of work follows the clock.

use peak_alloc::PeakAlloc;
use rewheel_core::geometry::{Mesh, Part, Shape, Solid};
use rewheel_core::math::{Pose, Random, Vec3};
use rewheel_core::replay::{Header, Limits, Origin, Writer, verify};
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, Content, Definitions, Start, World};
use rewheel_tests::costly::{self, Form, Upload};
use rewheel_tests::{controls, fx, standard, vec3};
use std::time::Instant;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The shortest of a few timings in s, and the most memory in MB.
fn measure<S>(rounds: usize, prepare: impl Fn() -> S, mut work: impl FnMut(&mut S)) -> (f64, f64) {
    let mut best = (f64::MAX, 0.0);
    for _ in 0..rounds {
        let mut subject = prepare();
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        let began = Instant::now();
        work(&mut subject);
        best = (best.0.min(began.elapsed().as_secs_f64()), (HEAP.peak_usage() - before) as f64 / 1e6);
    }
    best
}

fn honest() {
    println!("{:<34} {:>12} {:>10}", "honest scene", "units a tick", "ns a unit");
    let floor = |newest| {
        let floor = Upload { newest, props: 4096, spacing: 1.0, planes: 1, ..Upload::default() };
        World::new(Definitions::new(floor.content()).unwrap(), &floor.start()).unwrap()
    };
    let scenes = [
        ("1 circling", standard::circling(1).world(), 600),
        ("256 circling", standard::circling(256).world(), 60),
        ("pile-up", standard::pile_up(8).world(), 600),
        ("crowd", standard::crowd(16, 100).world(), 300),
        ("4,096 crates that touch", floor(false), 3),
        ("the same, newest physics", floor(true), 3),
    ];
    for (name, world, ticks) in scenes {
        let inputs = vec![Input { throttle: 200, ..controls() }; world.car_slots()];
        let mut units = 0;
        let run =
            |world: &mut World| units = (0..ticks).map(|_| world.step_within(&inputs, &[], u64::MAX).unwrap()).sum();
        let (seconds, _) = measure(3, || world.clone(), run);
        println!("{name:<34} {:>12} {:>10.2}", units / ticks, seconds * 1e9 / units as f64);
    }
}

fn ticks(newest: bool) {
    let title = if newest { "dearest ticks, newest physics" } else { "dearest ticks, physics 1" };
    println!("\n{title:<34} {:>12} {:>10} {:>8} {:>8}", "file, bytes", "ns a unit", "s", "MB");
    let limits = Limits::default();
    for (name, upload) in Upload::dearest(newest) {
        let file = upload.recording();
        let opened = costly::open(&file, &limits).unwrap();
        let mut units = 0;
        let (seconds, megabytes) = measure(
            3,
            || opened.clone(),
            |run| {
                let lost = if costly::play(run).is_err() { limits.tick_work } else { 0 };
                units = run.work() + lost;
            },
        );
        let rate = seconds * 1e9 / units as f64;
        println!("{name:<34} {:>12} {rate:>10.2} {seconds:>8.2} {megabytes:>8.0}", file.len());
    }
}

/// Content that is dear to bake, given how many there are of its one kind of thing.
type Fill = fn(&mut Content, usize);

fn cloud(points: usize) -> Solid {
    let mut random = Random::new(1);
    let mut point = || vec3([(); 3].map(|()| random.between(fx(-1.0), fx(1.0)).to_f64())).normalized().unwrap();
    Solid::new(Part::new(Shape::Hull { points: (0..points).map(|_| point()).collect() }, Pose::IDENTITY), 0)
}

fn loading() {
    println!("\n{:<34} {:>12} {:>10} {:>8} {:>8}", "dearest content", "file, bytes", "ns a unit", "s", "MB");
    let kinds: [(&str, Fill); 7] = [
        ("hulls of 8 points", |content, count| content.level.solids = vec![cloud(8); count.min(100_000)]),
        ("hulls of 32 points", |content, count| content.level.solids = vec![cloud(32); count]),
        ("hulls of 512 points", |content, count| content.level.solids = vec![cloud(512); count]),
        ("hulls of 100,000 points", |content, count| content.level.solids = vec![cloud(100_000); count]),
        ("cars", |content, count| content.cars = vec![content.cars[0].clone(); count.min(1024)]),
        ("triangles, eight on an edge", |content, count| {
            let vertices = (0..count / 8 + 3).map(|index| vec3([(index % 3) as f64, 0.0, (index % 3 / 2) as f64]));
            let triangles = (0..count.min(10_000_000) as u32).map(|index| [0, 1, 2].map(|corner| index / 8 + corner));
            content.level.meshes = vec![Mesh::new(vertices.collect(), triangles.collect(), 0)];
        }),
        ("terrains", |content, count| {
            content.level.terrains = Upload { terrains: count.min(3800), ..Upload::default() }.content().level.terrains;
        }),
    ];
    let limits = Limits::default();
    for (name, fill) in kinds {
        let filled = |count: usize| {
            let mut content = Upload { form: Form::Box, ..Upload::default() }.content();
            fill(&mut content, count);
            content
        };
        let each = (filled(16).bake_work() - filled(8).bake_work()) / 8;
        let content = filled(((limits.load_work - filled(8).bake_work()) / each) as usize);
        let units = content.bake_work();
        let definitions = Definitions::new(content).unwrap();
        let writer = Writer::new(&Header::default(), &definitions, &Origin::Start(Start::default()));
        let file = writer.finish(&World::new(definitions, &Start::default()).unwrap());
        let (seconds, megabytes) = measure(1, || (), |()| drop(costly::open(&file, &limits).unwrap()));
        let rate = seconds * 1e9 / units as f64;
        println!("{name:<34} {:>12} {rate:>10.2} {seconds:>8.2} {megabytes:>8.0}", file.len());
    }
}

/// A file whose content, start and one tick's commands each decode to nearly the limit of bytes.
fn memory() {
    let room = Limits::default().bytes / 100 * 97;
    let mut content = Upload::default().content();
    let triangles = vec![[0, 1, 2]; 10_000_000];
    let mut vertices = vec![vec3([100_000.0; 3]); (room - 13 * triangles.len()) / size_of::<Vec3>()];
    vertices[..2].copy_from_slice(&[Vec3::X, Vec3::Z]);
    content.level.meshes = vec![Mesh::new(vertices, triangles, 0)];
    let definitions = Definitions::new(content).unwrap();

    let world = World::new(definitions.clone(), &Upload { cars: 1, ..Upload::default() }.start()).unwrap();
    let car = world.car(0).unwrap();
    let mut damage = Box::new(car.damage_report());
    damage.layout = "0".repeat(room);
    let start = Start::new(0, [Command::SetDamage { car: car.id(), damage }]);
    let mut writer = Writer::new(&Header::default(), &definitions, &Origin::Start(start));
    writer.tick(&[], &vec![Command::SetWorldPreset(0); room / size_of::<Command>()], world.checksum());
    let file = writer.finish(&world);
    drop((world, definitions));

    let mut report = None;
    let (seconds, megabytes) = measure(1, || (), |()| report = Some(verify(&file)));
    let reason = report.and_then(|report| report.reason).unwrap_or_default();
    println!("\nevery size at its limit: {} bytes, {seconds:.1} s, {megabytes:.0} MB; {reason}", file.len());
}

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let wants = |part: &str| wanted.as_deref().is_none_or(|wanted| wanted == part);
    if wants("ticks") {
        honest();
        ticks(false);
        ticks(true);
    }
    if wants("loading") {
        loading();
    }
    if wants("memory") {
        memory();
    }
}
