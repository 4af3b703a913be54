//! A game's own components, run inside the tick.

use crate::recordings::Run;
use rewheel_core::import::Scenario;
use rewheel_core::math::{Fx, Vec3};
use rewheel_core::replay::{Clip, Limits, Verdict, Verifier, diff_states, verify};
use rewheel_core::vehicle::{Input, Switch};
use rewheel_core::view::{LineKind, Presenter};
use rewheel_core::world::game::{Component, Game, RawComponent, Stage, State, Turn};
use rewheel_core::world::{CarSpawn, Command, Definitions, EventKind, Snapshot, World};
use rewheel_net::sim::{Conditions, Simulation};
use rewheel_net::{Settings, Setup};
use rewheel_tests::{Drive, Fittings, Gadgets, PLAIN, Pedals, Scene, Tally, assert_near, at, controls, fx, plain_car};
use std::time::Duration;

fn scene(speed: f64) -> Scene {
    Scene::flat().car(plain_car(), at([0.0; 3]), speed).with(|scene| scene.content.add_component(&Gadgets::default()))
}

fn working(gadgets: u8) -> Input {
    Input { custom: [gadgets, 0, 0, 0], gear: rewheel_core::vehicle::Gear::Neutral.code(), ..controls() }
}

fn tally(drive: &Drive) -> Tally {
    *drive.world.state_of::<Gadgets>().unwrap()
}

fn fittings(drive: &Drive, slot: usize) -> Fittings {
    *drive.car(slot).state_of::<Gadgets>().unwrap()
}

fn game() -> Game {
    Game::default().with::<Gadgets>()
}

fn load(text: &str) -> Result<Scenario, String> {
    Scenario::from_toml_for(text, ".", &game()).map_err(|error| error.to_string())
}

const ROCKET_RUN: &str = "seconds = 3\n[[plane]]\n[component.gadgets]\nthrust = 9000\n[[car]]\nmodel = 'coupe'\n\
                          [[car]]\nmodel = 'sedan'\nposition = [5, 0, 0]\n";

#[test]
fn a_force_and_a_torque_act_as_newton_says() {
    let adrift = scene(0.0).with(|scene| scene.content.level.planes.clear());
    assert_near(adrift.drive().hold(1.0, working(Gadgets::ROCKET)).now().speed, 3000.0 / PLAIN.mass, 0.01);
    let mut twisted = adrift.drive();
    let body = twisted.hold(0.5, working(Gadgets::TWIST)).world.bodies().next().unwrap();
    let inertia = (body.gyration().y * body.mass()).to_f64();
    assert_near(twisted.now().yaw_rate, 3000.0 / inertia * 0.5, 0.01);
}

#[test]
fn a_push_at_the_nose_lifts_it_and_steered_wheels_crab() {
    let adrift = scene(0.0).with(|scene| scene.content.level.planes.clear());
    let pitch = adrift.drive().hold(0.5, working(Gadgets::WHEELIE)).now().pitch_deg.to_radians();
    assert_near(pitch, 0.5 * 3000.0 / PLAIN.inertia[0] * 0.25, 0.05);
    let crabbing = scene(3.0).drive().hold(2.0, working(Gadgets::CRAB)).now();
    assert_near(crabbing.sideslip_deg.to_radians(), 0.2, 0.05);
}

#[test]
fn hub_motors_drive_the_car_through_its_tyres_and_not_without_grip() {
    let gain = |gadgets| scene(5.0).drive().hold(2.0, working(gadgets)).now().speed;
    let radius = plain_car().axle[0].wheel_radius.to_f64();
    // The wheels' own inertia takes a few per cent.
    assert_near(gain(Gadgets::HUB_MOTORS) - gain(0), 4.0 * 100.0 / radius / PLAIN.mass * 2.0, 0.08);
    assert!(gain(Gadgets::HUB_MOTORS | Gadgets::SKATES) <= 5.0);
}

#[test]
fn an_overridden_input_acts_in_the_same_tick() {
    let [mirrored, plain] = [(Gadgets::MIRROR, 0.3), (0, -0.3)]
        .map(|(gadgets, steer)| scene(10.0).drive().hold(1.0, working(gadgets).steer(steer)).car(0).pose());
    assert_eq!(mirrored, plain);
    assert!(plain.position.x > Fx::HALF);
}

#[test]
fn a_component_that_does_nothing_moves_no_car() {
    let bare = scene(20.0).with(|scene| scene.content.components.clear());
    let [with, without] =
        [scene(20.0), bare].map(|it| it.drive().hold(2.0, controls().throttle(1.0).steer(0.4)).car(0).pose());
    assert_eq!(with, without);
}

#[test]
fn it_spawns_once_for_a_press_learns_the_body_and_announces_it() {
    let mut drive = scene(0.0).loose_box([0.5; 3], 5.0, [30.0, 0.25, 0.0]).drive();
    drive.hold(0.5, working(Gadgets::DROP));
    assert_eq!(drive.world.bodies().count(), 3);
    assert_near(drive.world.body(tally(&drive).dropped).unwrap().pose().position.z.to_f64(), -5.0, 0.01);
    let announced = EventKind::Game { component: 0, code: 7, car: Some(0), value: fittings(&drive, 0).serial.into() };
    assert_eq!(drive.count(|kind| *kind == announced), 1);

    let refused = EventKind::GameCommandRefused { component: 0 };
    assert_eq!(scene(0.0).drive().hold(0.5, working(Gadgets::DROP)).count(|kind| *kind == refused), 1);
}

#[test]
fn it_reads_the_ticks_events_casts_rays_and_draws_lines() {
    let mut drive = scene(10.0).block([10.0, 4.0, 1.0], [0.0, 2.0, 8.0]).drive();
    drive.hold(4.0, working(0));
    let collisions = drive.count(|kind| matches!(kind, EventKind::Collision { .. }));
    assert!(collisions > 0 && tally(&drive).crashes as usize == collisions);
    assert_near(fittings(&drive, 0).altitude.to_f64(), drive.now().position[1], 1e-6);
    let lines = Presenter::default().debug_lines(&drive.world);
    assert!(lines.iter().any(|line| line.kind == LineKind::Component && line.to.y.abs() < 1e-4));
}

#[test]
fn it_starts_once_rests_while_off_and_forgets_a_car_that_leaves() {
    let mut drive = scene(0.0).car(plain_car(), at([5.0, 0.0, 0.0]), 0.0).drive();
    let (first, second) = (drive.car(0).id(), drive.car(1).id());
    let switch = |car, switch| Command::SwitchComponent { component: 0, car, switch };
    let burning = [working(Gadgets::ROCKET); 2];
    drive.step(&burning, &[switch(Some(first), Switch::Disable)]).step(&burning, &[]);
    assert_eq!([0, 1].map(|slot| fittings(&drive, slot).burnt), [0, 2]);
    drive.step(&burning, &[switch(None, Switch::Toggle)]);
    assert_eq!((tally(&drive).ticks, fittings(&drive, 1).burnt), (2, 2));
    drive.step(&burning, &[switch(None, Switch::Toggle)]);
    assert_eq!([0, 1].map(|slot| drive.world.is_component_on(0, Some(slot))), [false, true]);
    assert_eq!((tally(&drive).starts, tally(&drive).ticks, fittings(&drive, 1).burnt), (1, 3, 3));

    drive.step(&[], &[Command::DespawnCar(second), CarSpawn::new(0, at([9.0, 0.0, 0.0])).into()]);
    assert!(fittings(&drive, 1).burnt == 0 && fittings(&drive, 1).serial > 0);
}

#[test]
fn a_diff_names_its_fields() {
    let [burning, idle] = [Gadgets::ROCKET, 0].map(|it| scene(0.0).drive().hold(0.1, working(it)).world.save());
    let fields = diff_states(&burning, &idle);
    let field = fields.iter().find(|field| field.path == "cars[0].components.gadgets.burnt");
    assert_eq!(field.map(|field| (field.a.as_u64(), field.b.as_u64())), Some((Some(6), Some(0))), "{fields:?}");
}

#[test]
fn stored_state_is_checked_by_the_component() {
    // The same name and sizes give the same content, with no check of its own.
    let forger = RawComponent::new("gadgets", 1, size_of::<Tally>(), size_of::<Fittings>(), |_, _, bytes| {
        bytes.car(0).unwrap().fill(0xff);
    });
    #[derive(Default, serde::Serialize, serde::Deserialize)]
    struct Strict;
    impl rewheel_core::world::game::Component for Strict {
        const NAME: &str = "gadgets";
        const VERSION: u32 = 1;
        type World = Tally;
        type Car = Fittings;
        fn check_car(&self, state: &Fittings) -> Result<(), rewheel_core::Invalid> {
            Gadgets::default().check_car(state)
        }
    }
    let bare = scene(0.0).with(|scene| scene.content.components.clear());
    let forged = bare.clone().with(|scene| scene.content.add_raw_component(forger)).world().save().to_bytes();
    let strict = bare.with(|scene| scene.content.add_component(&Strict)).world();
    let refusal = Snapshot::from_bytes(&forged, strict.definitions()).unwrap_err().to_string();
    assert!(refusal.contains("cars[0].components.gadgets.serial is above 1,000"), "{refusal}");
}

#[test]
fn bad_settings_names_and_sizes_are_refused() {
    let refusal = |change: &dyn Fn(&mut rewheel_core::world::Content)| {
        let mut content = scene(0.0).content;
        change(&mut content);
        Definitions::new(content).unwrap_err().to_string()
    };
    let raw = |name: &str, bytes| RawComponent::new(name, 1, 0, bytes, |_, _, _| {});
    assert!(refusal(&|content| content.add_component(&Gadgets::default())).contains("which no other component has"));
    assert!(refusal(&|content| content.add_raw_component(raw("abs", 0))).contains("components[1]"));
    assert!(refusal(&|content| content.add_raw_component(raw("big", 5000))).contains("component.big.car_state"));
    assert!(load(&ROCKET_RUN.replace("9000", "9e6")).unwrap_err().contains("thrust must be within 1 MN"));
}

#[test]
fn components_share_4_kib_for_each_seat_which_takes_nothing_from_the_worlds_1_mib() {
    let key_at_fault = |world_bytes: usize, seat_bytes: usize| {
        let raw = |name: &str, bytes: usize| RawComponent::new(name, 1, bytes, 0, |_, _, _| {});
        let mut content = Scene::flat().content;
        content.rules.seats = 2;
        content.add_raw_component(raw("first", 0).with_seat_bytes(2048));
        content.add_raw_component(raw("second", world_bytes).with_seat_bytes(seat_bytes));
        Definitions::new(content).err().map(|invalid| invalid.path)
    };
    assert_eq!(key_at_fault(0, 2049).as_deref(), Some("component.second.seat_state"));
    assert_eq!(key_at_fault(1 << 20, 2048), None);
    assert_eq!(key_at_fault((1 << 20) + 1, 2048).as_deref(), Some("component.second.state"));
}

#[test]
fn a_raw_component_gets_every_stage_in_order() {
    let log = RawComponent::new("log", 1, 16, 0, |stage, _, bytes| {
        let stages = [Stage::Start, Stage::StartCar(0), Stage::Before, Stage::Wheels, Stage::After];
        let free = bytes.world().iter_mut().find(|byte| **byte == 0).unwrap();
        *free = 1 + stages.iter().position(|known| *known == stage).unwrap() as u8;
    });
    let mut drive = scene(0.0).with(|scene| scene.content.add_raw_component(log)).drive();
    drive.step(&[], &[]).step(&[], &[]);
    assert_eq!(drive.world.component_bytes(1, None).unwrap()[..9], [1, 2, 3, 4, 5, 3, 4, 5, 0]);
}

#[test]
fn a_scenario_sets_and_switches_it_and_a_slip_has_its_line() {
    let scenario = load(&format!("{ROCKET_RUN}disable = ['gadgets']")).unwrap();
    let settings = scenario.definitions.content().components[0].settings::<Gadgets>().unwrap();
    assert_eq!((settings.thrust, settings.hub_torque), (fx(9000.0), fx(100.0)));
    assert_eq!([0, 1].map(|slot| scenario.world().unwrap().is_component_on(0, Some(slot))), [true, false]);

    let misspelt = load(&ROCKET_RUN.replace("thrust", "trust")).unwrap_err();
    assert!(misspelt.contains('4') && misspelt.contains("thrust"), "{misspelt}");
    assert!(load(&ROCKET_RUN.replace("gadgets", "gadget")).unwrap_err().contains("gadgets"));
    assert!(Scenario::from_toml(ROCKET_RUN, ".").unwrap_err().to_string().contains("that game's program"));
}

#[test]
fn its_recording_verifies_with_the_game_and_is_unsupported_without() {
    let run = Run::steered(&load(ROCKET_RUN).unwrap(), |_, inputs, _| inputs[0] = working(Gadgets::ROCKET));
    assert!(run.world.car(0).unwrap().speed() > fx(10.0));
    let bytes = run.writer().finish(&run.world);
    assert_eq!(Verifier::new(Limits::default()).for_game(&game()).verify(&bytes).verdict, Verdict::Verified);
    assert_eq!(Clip::from_bytes_for(bytes.clone(), None, &game()).unwrap().summary().components[0].name, "gadgets");
    let report = verify(&bytes);
    assert!(report.verdict == Verdict::Unsupported && report.reason.unwrap().contains("gadgets"));
}

#[test]
fn a_late_joiner_gets_its_state_with_the_snapshot() {
    let Scenario { definitions, start, drivers, .. } = load(ROCKET_RUN).unwrap();
    let mut setup = Setup::new(definitions, start, 360, drivers);
    setup.players = 1;
    let mut simulation = Simulation::new(1, Conditions::new(Duration::from_millis(40), Duration::ZERO, 0.05));
    simulation.host(Settings::player("early"), setup).unwrap();
    simulation.peer_mut(0).controls = Some(Box::new(|_, _| working(Gadgets::ROCKET)));
    simulation.run_for(Duration::from_secs(2));
    let mut late = Settings::player("late");
    (late.game, late.replay_limit) = (game(), Duration::ZERO);
    simulation.join(late, 0).unwrap();
    assert!(simulation.run_to_end(Duration::from_secs(60)));

    let worlds: Vec<&World> = simulation.peers().iter().map(|peer| peer.session.confirmed_world().unwrap()).collect();
    assert_eq!(worlds[0].checksum(), worlds[1].checksum());
    assert!(worlds[1].car(0).unwrap().state_of::<Gadgets>().unwrap().burnt > 350);
    let report = Verifier::new(Limits::default()).for_game(&game()).verify(&simulation.peers()[1].recordings[0]);
    assert!(report.verdict == Verdict::Verified && report.from_state > Some(60), "{report:?}");
}

#[test]
fn absurd_forces_and_demands_are_clamped() {
    let vandal = RawComponent::new("vandal", 1, 0, 0, |_, turn, _| {
        for car in turn.cars() {
            turn.push_at(car.body(), Vec3::splat(Fx::MAX), Vec3::splat(Fx::MIN));
            turn.twist(car.body(), Vec3::splat(Fx::MIN));
            turn.edit_wheels(car, |_, wheel| {
                (wheel.drive, wheel.brake, wheel.steer_angle, wheel.grip) = (Fx::MAX, Fx::MIN, Fx::MAX, [Fx::MAX; 2]);
            });
        }
    });
    let mut drive = scene(0.0).with(|scene| scene.content.add_raw_component(vandal)).drive();
    drive.hold(2.0, controls());
    assert!(drive.now().pace > 100.0);
    Snapshot::from_bytes(&drive.world.save().to_bytes(), drive.world.definitions()).unwrap();
}

/// Adds up the brake torques that it sees, and pushes and refuels every car.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Meddler;

impl Component for Meddler {
    const NAME: &str = "meddler";
    const VERSION: u32 = 1;
    type World = Fx;
    type Car = ();

    fn before(&self, turn: &mut Turn<'_>, _: &mut State<'_, Self>) {
        for car in turn.cars() {
            turn.push(car.body(), Vec3::X * fx(900.0));
        }
    }

    fn wheels(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        for car in turn.cars() {
            turn.edit_wheels(car, |_, wheel| *state.world() += wheel.brake);
            turn.command(Command::Repair(car.id()));
        }
    }
}

fn with_a_meddler() -> World {
    Scene::flat().car(plain_car(), at([0.0; 3]), 9.0).with(|scene| scene.content.add_component(&Meddler)).world()
}

#[test]
fn a_car_that_is_taken_out_shows_a_component_no_stale_demands() {
    let mut world = with_a_meddler();
    world.step(&[controls().brake(1.0)], &[]);
    world.step(&[], &[Command::TakeOut(world.car(0).unwrap().id())]);
    let mut fresh = World::from_snapshot(world.definitions().clone(), &world.save()).unwrap();
    world.step(&[], &[]);
    fresh.step(&[], &[]);
    assert_eq!(diff_states(&world.save(), &fresh.save()), []);
}

#[test]
fn what_a_component_asked_for_in_a_tick_that_was_stopped_is_forgotten() {
    let fresh = with_a_meddler();
    let mut whole = fresh.clone();
    let work = whole.step_within(&[], &[], u64::MAX).unwrap();
    for budget in std::iter::successors(Some(work - 1), |&budget| (budget > 0).then_some(budget * 15 / 16)) {
        let mut world = fresh.clone();
        assert!(world.step_within(&[], &[], budget).is_err());
        world.restore(&fresh.save()).unwrap();
        world.step(&[], &[]);
        assert_eq!(
            (world.checksum(), world.events()),
            (whole.checksum(), whole.events()),
            "after a budget of {budget}"
        );
    }
}

#[test]
fn a_hub_motors_torque_is_the_same_in_a_car_that_was_made_heavier() {
    let gain = |mass: Option<Fx>| {
        let mut drive = scene(0.0).drive();
        let body = drive.car(0).body();
        drive.order(Command::SetBody { body, setting: rewheel_core::body::BodySetting::Mass(mass) });
        drive.hold(2.0, working(Gadgets::HUB_MOTORS)).now().speed
    };
    // The wheels' own inertia takes a few per cent.
    assert_near(gain(Some(plain_car().chassis.mass * 2)) / gain(None), 0.5, 0.03);
}

#[test]
fn names_are_hashed_where_a_component_could_look_them_up() {
    let hash = |name: &str| {
        let mut content = scene(0.0).content;
        content.cars[0].name = name.into();
        Definitions::new(content).unwrap().hash()
    };
    assert_ne!(hash("red"), hash("blue"));
}
