//! Under a rulebook the player decides the inputs and the listed choices, and nothing else.

use crate::recordings::{Run, resealed, scenario};
use rewheel_core::drivers::Drivers;
use rewheel_core::import::Scenario;
use rewheel_core::math::Fx;
use rewheel_core::replay::{Limits, Origin, Report, Rulebook, Verdict, Verifier, chunks};
use rewheel_core::world::{Behavior, CarId, Command, World};

const CHOICES: &str = "[rules]\ncars = ['coupe', 'sedan']\npresets = ['drift']\nupgrades = [{ engine = 1 }]\n";

/// A scenario with the choices above, further `keys`, and one car with the keys of `car`.
fn event(keys: &str, car: &str) -> Scenario {
    let model = if car.starts_with("model") { "" } else { "model = 'coupe'" };
    scenario(&format!("seconds = 2\n{keys}\n{CHOICES}[[plane]]\n[[car]]\n{model}\n{car}"))
}

fn rulebook(official: &Scenario) -> Rulebook {
    Rulebook::new(official.definitions.clone(), official.start.clone(), &official.drivers)
        .with_schedule(official.schedule.iter().map(|(tick, command)| (tick, command.clone())))
}

/// The report under the baked rulebook, which must be the same under the fresh one and for a thin recording.
fn judged(official: &Scenario, run: &Run) -> Report {
    let baked = Rulebook::from_baked::<Drivers>(&rulebook(official).bake(), &Limits::default()).unwrap();
    let report = Verifier::default().against(baked).verify(run.bytes());
    assert_eq!(Verifier::default().against(rulebook(official)).verify(run.clone().thin().bytes()), report);
    report
}

fn first_car(world: &World) -> CarId {
    world.car(0).unwrap().id()
}

#[test]
fn a_player_decides_the_inputs_and_the_listed_choices() {
    for (keys, car) in [
        ("", "script = [{ at = 0, throttle = 1, steer = 0.2 }]"),
        ("", "model = 'sedan'"),
        ("", "behavior = 'drift'"),
        ("", "upgrades = { engine = 1 }"),
        ("behavior = 'drift'", ""),
    ] {
        let report = judged(&event("", ""), &Run::of(&event(keys, car)));
        assert_eq!(report.verdict, Verdict::Verified, "{keys}{car}: {:?}", report.reason);
    }
}

#[test]
fn anything_else_about_the_content_or_the_start_is_a_mismatch() {
    for (keys, car, blamed) in [
        ("", "model = 'truck'", "content"),
        ("tick_rate = 120", "", "content"),
        ("surface = [{ name = 'asphalt', forward_grip = 2 }]", "", "content"),
        ("seed = 1", "", "seed"),
        ("behavior = 'arcade'", "", "preset"),
        ("", "behavior = 'arcade'", "car 0's preset"),
        ("", "upgrades = { engine = 2 }", "upgrade"),
        ("", "position = [0, 0, 0.001]", "starting place"),
        ("", "speed = 0.1", "starting speed"),
        ("", "disable = ['damage']", "aids"),
        ("", "[[car]]\nmodel = 'coupe'\nposition = [9, 0, 0]", "number of cars"),
    ] {
        let report = judged(&event("", ""), &Run::of(&event(keys, car)));
        assert_eq!(report.verdict, Verdict::Mismatch, "{keys}{car}");
        assert!(report.reason.as_ref().unwrap().contains(blamed), "{:?}", report.reason);
    }
}

#[test]
fn only_commands_that_the_rules_allow_pass() {
    let official = event("", "");
    let rules = official.definitions.content().rules.clone();
    let verdict = |command: &dyn Fn(&World) -> Command| {
        let run = Run::steered(&official, |world, _, commands| {
            commands.extend((world.tick() == 30).then(|| command(world)));
        });
        let report = judged(&official, &run);
        (report.verdict, report.tick)
    };
    let (passes, fails) = ((Verdict::Verified, None), (Verdict::Mismatch, Some(31)));
    let behavior = |behavior| move |world: &World| Command::SetBehavior { car: first_car(world), behavior };
    assert_eq!(verdict(&behavior(Behavior::Own(rules.presets[0]))), passes);
    assert_eq!(verdict(&behavior(Behavior::Ignore)), fails);
    assert_eq!(verdict(&|world| Command::Retire(first_car(world))), passes);
    assert_eq!(verdict(&|world| Command::Repair(first_car(world))), fails);
    assert_eq!(verdict(&|_| official.start.commands[0].clone()), fails);
    let teleport =
        |world: &World| Command::Teleport { car: first_car(world), pose: world.car(0).unwrap().pose(), speed: Fx::ONE };
    assert_eq!(verdict(&teleport), fails);
}

#[test]
fn the_car_can_be_changed_only_until_the_clock_starts() {
    let official = scenario(&format!("seconds = 2\n{CHOICES}countdown = 1\n[[plane]]\n[[car]]\nmodel = 'coupe'"));
    for (tick, verdict) in [(60, Verdict::Verified), (61, Verdict::Mismatch)] {
        let run = Run::steered(&official, |world, _, commands| {
            commands.extend((world.tick() == tick).then(|| Command::ChangeCar { car: first_car(world), model: 1 }));
        });
        assert_eq!(judged(&official, &run).verdict, verdict);
    }
}

#[test]
fn the_scenarios_timed_commands_must_be_given_on_time() {
    let at = |time: f64| event(&format!("command = [{{ at = {time}, behavior = 'comfort' }}]"), "");
    assert_eq!(judged(&at(1.0), &Run::of(&at(1.0))).verdict, Verdict::Verified);
    for (other, tick) in [(event("", ""), 61), (at(0.5), 31), (at(1.5), 61)] {
        let report = judged(&at(1.0), &Run::of(&other));
        assert_eq!((report.verdict, report.tick), (Verdict::Mismatch, Some(tick)));
    }
}

#[test]
fn a_clip_passes_only_if_its_first_state_is_the_official_start() {
    let official = event("", "");
    let from_state = |scenario: &Scenario| {
        let mut run = Run::of(scenario);
        run.origin = Origin::State(run.origin.world(scenario.definitions.clone()).unwrap().save());
        judged(&official, &run)
    };
    let report = from_state(&official);
    assert_eq!((report.verdict, report.from_state), (Verdict::Verified, None), "nothing is taken on trust");
    assert_eq!(from_state(&event("", "speed = 5")).verdict, Verdict::Mismatch);
}

fn short_race() -> Scenario {
    let mut race = Scenario::demo();
    race.ticks = 400;
    race.drivers.assign(0, rewheel_core::drivers::Driver::Player);
    race
}

#[test]
fn the_computers_cars_must_drive_as_the_computer_does() {
    let race = short_race();
    let lifting = |slot: usize| {
        Run::steered(&race, |world, inputs, _| {
            if world.tick() == 333 {
                inputs[slot].brake ^= 1;
            }
        })
    };
    assert_eq!(judged(&race, &lifting(0)).verdict, Verdict::Verified);
    let report = judged(&race, &lifting(2));
    assert_eq!((report.verdict, report.tick), (Verdict::Mismatch, Some(334)));

    let retiring_a_rival = Run::steered(&race, |world, _, commands| {
        commands.extend((world.tick() == 9).then(|| Command::Retire(world.car(1).unwrap().id())));
    });
    assert_eq!(judged(&race, &retiring_a_rival).tick, Some(10));
}

#[test]
fn another_revision_of_the_drivers_is_unsupported_only_where_they_drive() {
    for (official, verdict) in [(short_race(), Verdict::Unsupported), (event("", ""), Verdict::Verified)] {
        let mut run = Run::of(&official);
        run.header.drivers = rewheel_core::drivers::REVISION + 1;
        assert_eq!(judged(&official, &run).verdict, verdict);
    }
}

#[test]
fn content_that_a_file_carries_is_checked_though_the_server_has_its_own() {
    let official = event("", "");
    let mut parts = chunks::split(&Run::of(&official).bytes());
    parts[1].1 = chunks::deflate(b"something else");
    assert_eq!(Verifier::default().against(rulebook(&official)).verify(chunks::seal(&parts)).verdict, Verdict::Corrupt);
}

#[test]
fn foreign_content_is_refused_before_it_is_baked() {
    for physics in [1, 2] {
        let official = event(&format!("physics = {physics}"), "");
        let mut content = official.definitions.content().clone();
        // Only baking would find this out, and would then call the file corrupt.
        content.level.planes[0].surface = 200;
        let mut plain = postcard::to_allocvec(&content).unwrap();
        if physics == 2 {
            plain = postcard::from_bytes::<(u32, Vec<u8>)>(&plain).unwrap().1;
        }
        let file = resealed(&Run::of(&official).bytes(), chunks::CONTENT, |payload| *payload = chunks::deflate(&plain));
        assert_eq!(Verifier::default().verify(&file).verdict, Verdict::Corrupt);
        assert_eq!(Verifier::default().against(rulebook(&official)).verify(&file).verdict, Verdict::Mismatch);
    }
}

#[test]
fn from_physics_2_an_event_that_names_a_player_holds_the_other_cars_to_their_scripts() {
    const OTHERS: &str = "[[car]]\nmodel = 'coupe'\nposition = [9, 0, 0]\nscript = [{ at = 0, cruise = 5 }]\n\
                          [[car]]\nmodel = 'coupe'\nposition = [18, 0, 0]";
    for (physics, driver, held) in [(2, "player", &[1, 2][..]), (2, "script", &[]), (1, "player", &[])] {
        let official = event(&format!("physics = {physics}"), &format!("driver = '{driver}'\n{OTHERS}"));
        assert_eq!(official.rulebook().computer_cars(), held);
        assert_eq!(judged(&official, &Run::of(&official)).verdict, Verdict::Verified);
        for slot in 0..3 {
            let run = Run::steered(&official, |world, inputs, _| inputs[slot].brake ^= u8::from(world.tick() == 40));
            assert_eq!(judged(&official, &run).tick, held.contains(&(slot as u16)).then_some(41));
        }
    }
}

#[test]
fn damaged_baked_content_is_refused() {
    let whole = rulebook(&event("", "")).bake();
    for at in (0..whole.len()).step_by(7) {
        let mut flipped = whole.clone();
        flipped[at] ^= 4;
        for damaged in [&flipped[..], &whole[..at]] {
            assert!(Rulebook::from_baked::<Drivers>(damaged, &Limits::default()).is_err(), "byte {at}");
        }
    }
}
