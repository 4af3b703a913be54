//! No file costs more than its budget, and no honest one is refused.

use rewheel_core::drivers::{Ai, Driver, Drivers, Estimate, Route, Script};
use rewheel_core::geometry::{Part, Shape, Solid};
use rewheel_core::import::Scenario;
use rewheel_core::math::{Pose, Random};
use rewheel_core::replay::{Clip, Header, Limit, Limits, Origin, Playback, Verdict, Verifier, Writer};
use rewheel_core::world::game::Game;
use rewheel_core::world::{Definitions, Start, World};
use rewheel_tests::costly::{self, Form, Upload};
use rewheel_tests::{controls, standard, vec3};
use std::path::Path;

/// An eightieth of the default, which keeps these tests quick.
const BUDGET: u64 = 5_000_000;

fn peak_bytes(work: &mut dyn FnMut()) -> u64 {
    allocation_counter::measure(work).bytes_max
}

fn with(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

/// An honest recording of an upload's start, with no inputs.
fn recorded(upload: Upload) -> Vec<u8> {
    let definitions = Definitions::new(upload.content()).unwrap();
    let mut writer = Writer::new(&Header::default(), &definitions, &Origin::Start(upload.start()));
    let mut world = World::new(definitions, &upload.start()).unwrap();
    for _ in 0..upload.ticks {
        world.step(&[], &[]);
        writer.tick(&[], &[], world.checksum());
    }
    writer.finish(&world)
}

fn small_heap(newest: bool) -> Upload {
    Upload { newest, props: 20, cars: 1, planes: 1, ticks: 10, ..Upload::default() }
}

#[test]
fn the_dearest_upload_of_each_kind_is_stopped_within_its_memory() {
    for (name, upload) in [false, true].into_iter().flat_map(Upload::dearest) {
        // These would only make the test slow to set up.
        let upload = Upload { triangles: upload.triangles.min(20_000), decoys: upload.decoys.min(20_000), ..upload };
        let upload = Upload { solids: upload.solids.min(if upload.cars > 0 { 10 } else { 2000 }), ..upload };
        let outcome = costly::assert_memory_is_within(&upload.recording(), BUDGET / 2, peak_bytes);
        assert_eq!(outcome.map_err(|fault| fault.limit), Err(Some(Limit::TickWork)), "{name}");
    }
}

#[test]
fn no_seeded_upload_takes_more_memory_than_its_budget() {
    let cases = std::env::var("REWHEEL_MUTATIONS").map_or(60, |cases| cases.parse().unwrap());
    let is_accepted = |case: &u64| {
        let mut random = Random::new(*case);
        let upload = Upload::from_bytes(&[(); 16].map(|()| random.next_u64() as u8));
        println!("case {case}: {upload:?}");
        costly::assert_memory_is_within(&upload.recording(), BUDGET, peak_bytes).is_ok()
    };
    let accepted = (0..cases).filter(is_accepted).count() as u64;
    assert!((cases / 10..cases * 9 / 10).contains(&accepted), "{accepted} of {cases} were accepted");
}

#[test]
fn an_upload_whose_start_is_too_dear_is_refused_before_any_tick() {
    // The most props of the most parts, with the most joints and cars.
    let upload = Upload::from_bytes(&[0xff, 0x23, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0, 0xf0, 0xf0]);
    let outcome = costly::assert_memory_is_within(&upload.recording(), BUDGET, peak_bytes);
    assert_eq!(outcome.map_err(|fault| fault.limit), Err(Some(Limit::LoadWork)));
}

#[test]
fn a_file_verifies_with_just_the_work_that_it_reports_and_with_no_less() {
    for file in [false, true].map(small_heap).map(recorded) {
        let work = Verifier::new(Limits::NONE).verify(&file).work;
        assert_eq!(Verifier::new(with(|limits| limits.work = work)).verify(&file).verdict, Verdict::Verified);
        let report = Verifier::new(with(|limits| limits.work = work - 1)).verify(&file);
        assert_eq!((report.verdict, report.limit, report.ticks), (Verdict::Unsupported, Some(Limit::Work), 9));
    }
}

#[test]
fn a_run_that_was_stopped_stays_stopped_and_a_clip_of_it_plays_only_within_higher_limits() {
    let file = recorded(small_heap(false));
    let strict = with(|limits| limits.tick_work = 100_000);
    let mut run = costly::open(&file, &strict).unwrap();
    let fault = run.step().unwrap_err();
    assert_eq!((fault.limit, run.step()), (Some(Limit::TickWork), Err(fault.clone())));

    let playback = |limits| Playback::load(&Clip::from_bytes_within(&file[..], None, &limits, &Game::default())?);
    assert_eq!(playback(strict).err(), Some(fault));
    // Seeking simulates the same ticks again, which must not use up the file's budget.
    let work = Verifier::new(Limits::NONE).verify(&file).work;
    let mut playback = playback(with(|limits| limits.work = work)).unwrap();
    for tick in [10, 1, 10] {
        playback.seek(tick);
        assert_eq!(playback.world().tick(), tick);
    }
}

#[test]
fn a_tick_that_was_stopped_anywhere_leaves_no_trace_after_a_restore() {
    for newest in [false, true] {
        let upload = Upload { solids: 3, triangles: 5, triggers: 2, joints: 1, speed: 30.0, ..small_heap(newest) };
        let fresh = World::new(Definitions::new(upload.content()).unwrap(), &upload.start()).unwrap();
        let mut whole = fresh.clone();
        let work = whole.step_within(&[], &[], u64::MAX).unwrap();
        // Each is an eighth less than the last, so that some end in the tick's first and shortest stages.
        for budget in std::iter::successors(Some(work - 1), |&budget| (budget > 0).then_some(budget * 7 / 8)) {
            let mut world = fresh.clone();
            assert!(world.step_within(&[], &[], budget).is_err());
            world.restore(&fresh.save()).unwrap();
            world.step(&[], &[]);
            assert_eq!(world.checksum(), whole.checksum(), "after a budget of {budget}");
        }
    }
}

#[test]
fn content_and_starts_that_are_slow_to_load_are_refused() {
    let limit = |upload: Upload, load_work| {
        Verifier::new(with(|limits| limits.load_work = load_work)).verify(&recorded(upload)).limit
    };
    let hulls = Upload { solids: 20, form: Form::Hull, ..Upload::default() };
    let baking = hulls.content().bake_work();
    assert_eq!([baking - 1, baking].map(|work| limit(hulls, work)), [Some(Limit::LoadWork), None]);
    let crowd = Upload { cars: 256, gates: 2, road: 10_000, ..Upload::default() };
    assert_eq!(limit(crowd, crowd.content().bake_work()), Some(Limit::LoadWork));
}

#[test]
fn the_work_of_baking_is_known_without_baking() {
    let mut content = Upload::default().content();
    let cloud = Shape::Hull { points: vec![vec3([0.0; 3]); 500] };
    content.level.solids = vec![Solid::new(Part::new(cloud, Pose::IDENTITY), 0); 3000];
    assert!(content.bake_work() > Limits::default().load_work);
}

#[test]
fn a_long_name_cannot_be_multiplied_by_the_cars_of_a_report() {
    let mut content = Upload::default().content();
    content.cars[0].name = "x".repeat(1_000_000);
    let definitions = Definitions::new(content).unwrap();
    let writer = Writer::new(&Header::default(), &definitions, &Origin::Start(Start::default()));
    let file = writer.finish(&World::new(definitions, &Start::default()).unwrap());
    assert_eq!(Verifier::default().verify(&file).limit, Some(Limit::Bytes));
    assert_eq!(Verifier::new(Limits::NONE).verify(&file).verdict, Verdict::Verified);
}

#[test]
fn the_largest_honest_scenes_are_well_within_the_default_for_a_tick() {
    let full = |newest| Upload { newest, cars: 0, props: 4096, spacing: 1.0, planes: 1, ..Upload::default() };
    let floors = [false, true].map(full);
    let floors = floors.map(|floor| World::new(Definitions::new(floor.content()).unwrap(), &floor.start()).unwrap());
    for mut world in [standard::circling(256).world(), standard::crowd(16, 100).world()].into_iter().chain(floors) {
        let inputs = vec![controls(); world.car_slots()];
        for _ in 0..3 {
            world.step_within(&inputs, &[], Limits::default().tick_work).unwrap();
        }
    }
}

#[test]
fn the_estimate_of_drivers_reads_their_bytes_and_counts_every_route() {
    let route: Route = Scenario::demo().drivers.route().unwrap().clone();
    let estimate = |drivers: Vec<Driver>| {
        let bytes = postcard::to_allocvec(&Drivers::new(drivers, Some(route.clone()))).unwrap();
        let (estimate, rest) = postcard::take_from_bytes::<Estimate>(&bytes).unwrap();
        assert!(rest.is_empty());
        [estimate.load_work(rewheel_core::world::Edition::Physics1), estimate.tick_work()]
    };
    let mut own = Ai::default();
    own.route = Some(route.clone());
    let [load, tick] = estimate(vec![Driver::Ai(Ai::default())]);
    let script = Driver::Script(Script::new(vec![Default::default()], 60).unwrap());
    assert!(load > 0 && tick > 0);
    assert_eq!(
        estimate(vec![Driver::Player, script, Driver::Ai(own), Driver::Ai(Ai::default())]),
        [2 * load, 2 * tick]
    );
}

fn warnings(props: &str) -> Vec<String> {
    let text = format!("[[plane]]\n[[car]]\nmodel = 'coupe'\nposition = [-20, 0, 0]\n{props}");
    Scenario::from_toml(&text, Path::new(".")).unwrap().warnings.iter().map(ToString::to_string).collect()
}

fn crate_at(x: usize, more: &str) -> String {
    format!("[[box]]\nsize = [1, 1, 1]\nmass = 5\nposition = [{x}, 0.5, 0]\n{more}\n")
}

#[test]
fn a_scenario_with_a_heap_loads_and_names_its_bodies() {
    let [warning] = &warnings(&(crate_at(9, "") + &crate_at(0, "").repeat(10)))[..] else { panic!() };
    assert!(warning.contains("box[1] starts in one heap with 9 other bodies: box[2], box[3]"), "{warning}");
    assert!(warning.contains("to box[10]") && !warning.contains("box[0]"), "{warning}");
    assert!(warnings(&crate_at(0, "").repeat(1000))[1].contains("--max-tick-work"));
}

#[test]
fn a_row_of_crates_is_no_heap_and_neither_are_crates_that_pass_through_each_other() {
    assert_eq!(warnings(&(0..20).map(|x| crate_at(x, "")).collect::<String>()), [""; 0]);
    assert_eq!(warnings(&crate_at(0, "mask = ['level']").repeat(20)), [""; 0]);
}

#[test]
fn a_refusal_gives_its_limit_in_the_millions_that_the_flags_take() {
    let file = Upload { props: 400, ..small_heap(true) }.recording();
    let reason = |tick_work| Verifier::new(with(|limits| limits.tick_work = tick_work)).verify(&file).reason.unwrap();
    assert!(reason(2_000_000).contains("the limit of 2 million units"), "{}", reason(2_000_000));
    assert!(reason(1500).contains("the limit of 1500 units"), "{}", reason(1500));
}

#[test]
fn slipstreams_pay_for_each_pair_of_cars() {
    const CARS: u64 = 40;
    let work = |slipstream: f64| {
        let car = |row| {
            format!(
                "[[car]]\nmodel = {{ base = 'coupe', aero.slipstream = {slipstream} }}\nposition = [{}, 0, 0]\n",
                9 * row
            )
        };
        let text = format!("physics = 2\n[[plane]]\n{}", String::from_iter((0..CARS).map(car)));
        Scenario::from_toml(&text, ".").unwrap().world().unwrap().step_within(&[], &[], u64::MAX).unwrap()
    };
    // Looking at a pair takes at least a few nanoseconds.
    assert!(work(0.3) >= work(0.0) + 5 * CARS * CARS);
}
