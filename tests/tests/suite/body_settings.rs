//! Gravity, and each body's damping, limits, mass, layers and locks.

use crate::played::{Played, assert_within, newest, refusal_of};
use crate::recordings::{Run, scenario};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use rewheel_core::body::BodySetting;
use rewheel_core::replay::{Verdict, Verifier};
use rewheel_core::testing::commands;
use rewheel_core::world::{BodyId, CarId, Command, EventKind};
use rewheel_tests::{assert_near, at, floats, fx, vec3};
use std::mem::discriminant;

#[test]
fn bodies_fall_with_the_worlds_gravity_their_scale_or_their_own() {
    let played = Played::new(
        "seconds = 2\ngravity = [0, -2, 1]
        sphere = [
            { name = 'plain', radius = 0.5, mass = 1 },
            { name = 'balloon', radius = 0.5, mass = 1, position = [20, 0, 0], gravity_scale = -0.5 },
            { name = 'sideways', radius = 0.5, mass = 1, position = [40, 0, 0], gravity = [3, 0, 0], gravity_scale = 2 },
            { name = 'platform', radius = 0.5, velocity = [0, 0, 0], position = [-20, 0, 0] },
        ]
        car = [{ model = 'coupe', position = [-50, 0, 0], gravity_scale = 0.5, disable = ['aero'] }]
        command = [{ at = 1, gravity = [0, 4, 0] }]",
    );
    assert_within(played.velocity("plain", 1.0), [0.0, -2.0, 1.0], 1e-5);
    assert_within(played.velocity("plain", 2.0), [0.0, 2.0, 1.0], 1e-5);
    assert_within(played.velocity("balloon", 2.0), [0.0, -1.0, -0.5], 1e-5);
    assert_within(played.velocity("sideways", 2.0), [12.0, 0.0, 0.0], 1e-5);
    assert_eq!(played.position("platform", 2.0), [-20.0, 0.0, 0.0]);
    assert_within(floats(played.at(2.0).car(0).unwrap().velocity()), [0.0, 1.0, 0.5], 1e-3);
    assert_eq!(played.at(2.0).gravity(), vec3([0.0, 4.0, 0.0]));
    assert_eq!(played.prop("balloon", 2.0).gravity(), vec3([0.0, -2.0, 0.0]));
}

#[test]
fn the_strongest_gravity_pulls_nothing_through_a_thin_wall() {
    for gap in [0.0, 0.07, 0.13, 2.0] {
        let played = Played::new(&format!(
            "seconds = 1\ntick_rate = 30\ngravity = [200, 0, 0]
            box = [{{ size = [0.02, 9, 9], position = [0.01, 0, 0] }}]
            sphere = [{{ name = 'pea', radius = 0.03, mass = 1, position = [{}, 0, 0] }}]",
            -0.03 - gap
        ));
        assert_within(played.position("pea", 1.0), [-0.03, 0.0, 0.0], 0.005);
    }
}

#[test]
fn a_change_of_gravity_wakes_what_sleeps() {
    let played = Played::new(
        "seconds = 2.5\nplane = [{}]\nbox = [{ name = 'crate', size = [1, 1, 1], mass = 9, position = [0, 0.5, 0] }]
        command = [{ at = 1.5, gravity = [0, 2, 0] }]",
    );
    assert!(played.prop("crate", 1.5).is_asleep());
    assert_near(played.velocity("crate", 2.5)[1], 2.0, 0.01);
}

#[test]
fn damping_decays_exponentially_and_gives_a_terminal_speed_at_any_tick_rate() {
    for tick_rate in [30, 240] {
        let played = Played::new(&format!(
            "seconds = 3\ntick_rate = {tick_rate}
            [[sphere]]\nname = 'ball'\nradius = 0.5\nmass = 1\ndamping = 1.5\nangular_damping = 0.7
            velocity = [10, 0, 0]\nangular_velocity = [0, 8, 0]"
        ));
        let left = (-1.5_f64 * 3.0).exp();
        let [along, down, _] = played.velocity("ball", 3.0);
        assert_near(along, 10.0 * left, 1e-4);
        assert_near(down, -9.81 / 1.5 * (1.0 - left), 1e-3);
        assert_near(played.position("ball", 3.0)[0], 10.0 / 1.5 * (1.0 - left), 1e-3);
        assert_near(played.spin("ball", 3.0)[1], 8.0 * (-0.7_f64 * 3.0).exp(), 1e-4);
    }
}

#[test]
fn limits_hold_speed_and_spin_until_they_are_lifted() {
    let played = Played::new(
        "seconds = 3
        sphere = [{ name = 'ball', radius = 0.5, mass = 1, speed_limit = 5, spin_limit = 2, angular_velocity = [30, 0, 40] }]
        command = [{ at = 2, prop = 'ball', speed_limit = false }]",
    );
    assert_near(played.position("ball", 1.0)[1] - played.position("ball", 2.0)[1], 5.0, 1e-5);
    assert_within(played.velocity("ball", 2.0), [0.0, -5.0, 0.0], 1e-5);
    assert_within(played.spin("ball", 2.0), [1.2, 0.0, 1.6], 1e-4);
    assert_near(played.velocity("ball", 3.0)[1], -14.81, 1e-5);
}

#[test]
fn a_changed_mass_counts_in_a_collision() {
    let played = Played::new(
        "seconds = 1\ngravity = [0, 0, 0]
        sphere = [
            { name = 'a', radius = 0.5, mass = 1, restitution = 0, velocity = [4, 0, 0] },
            { name = 'b', radius = 0.5, mass = 1, restitution = 0, position = [3, 0, 0] },
        ]
        command = [{ at = 0.1, prop = 'a', mass = 3 }]",
    );
    assert_eq!(played.prop("a", 1.0).mass(), fx(3.0));
    assert_near(3.0 * played.velocity("a", 1.0)[0] + played.velocity("b", 1.0)[0], 12.0, 1e-4);
    assert_near(played.velocity("b", 1.0)[0], 3.0, 0.03);
}

#[test]
fn a_heavier_car_stands_as_high_and_weighs_more_on_the_ground() {
    let played = Played::new(
        "seconds = 1\nplane = [{}]\ncar = [{ model = 'coupe' }, { model = 'coupe', position = [9, 0, 0], mass = 5000 }]",
    );
    let [usual, heavy] = [0, 1].map(|slot| played.at(1.0).car(slot).unwrap());
    assert_near(heavy.pose().position.y.to_f64(), usual.pose().position.y.to_f64(), 1e-3);
    assert_near(heavy.wheels().map(|wheel| wheel.load.to_f64()).sum(), 5000.0 * 9.81, 0.01);
}

#[test]
fn changed_layers_and_masks_decide_what_meets() {
    let played = Played::new(
        "seconds = 2.5\nplane = [{}]
        box = [
            { name = 'base', size = [1, 1, 1], mass = 9, position = [0, 0.5, 0], mask = ['level', 'props'] },
            { name = 'top', size = [0.5, 0.5, 0.5], mass = 2, position = [0, 1.25, 0] },
            { name = 'sinker', size = [1, 1, 1], mass = 9, position = [9, 0.5, 0] },
        ]
        car = [{ model = 'coupe', position = [30, 0, 0] }]
        command = [
            { at = 1.5, prop = 'top', layers = ['custom1'] },
            { at = 1.5, prop = 'sinker', mask = ['cars'] },
            { at = 1.5, car = 0, mask = ['cars'] },
        ]",
    );
    assert!(played.prop("top", 1.5).is_asleep());
    assert_near(played.position("top", 2.5)[1], 0.25, 0.02);
    assert_near(played.velocity("sinker", 2.5)[1], -9.81, 1e-3);
    assert_near(played.at(2.5).car(0).unwrap().velocity().y.to_f64(), -9.81, 0.03);
}

#[test]
fn a_locked_axis_is_exact_and_is_a_wall_to_what_hits_it() {
    let played = Played::new(
        "seconds = 2\ngravity = [0, 0, 0]
        sphere = [
            { name = 'bead', radius = 0.5, mass = 1, restitution = 0, friction = 0, lock = ['x'], velocity = [0, 0, 0] },
            { name = 'shot', radius = 0.5, mass = 2, restitution = 0, friction = 0, position = [-3, 0, 0], velocity = [4, 0, 0] },
        ]
        box = [{ name = 'post', size = [1, 2, 3], mass = 12, position = [0, 0, 50], lock = ['y', 'turn_x', 'turn_z'] }]
        command = [
            { at = 0, prop = 'post', impulse = [12, 12, 0], impulse_at = [0, 1, 50.5] },
            { at = 1.5, prop = 'bead', lock = [], impulse = [2, 0, 0] },
        ]",
    );
    assert_eq!(played.position("bead", 1.5)[0], 0.0);
    assert!(played.velocity("shot", 1.5)[0].abs() < 0.2 && played.position("shot", 1.5)[0] < -0.98);
    assert_near(played.velocity("bead", 2.0)[0], 2.0, 0.01);
    // About the vertical, I = m (1² + 3²) / 12 = 10, and the impulse's moment is 0.5 · 12.
    assert_within(played.spin("post", 2.0), [0.0, 0.6, 0.0], 1e-4);
    assert_within(played.position("post", 2.0), [2.0, 0.0, 50.0], 1e-4);
    assert_within(floats(played.prop("post", 2.0).pose().rotation.basis().y), [0.0, 1.0, 0.0], 1e-6);
}

#[test]
fn an_upright_box_slides_down_a_slope_that_would_tip_it() {
    let played = Played::new(
        "seconds = 1\ngravity = [6, -8, 0]\nplane = [{}]
        box = [{ name = 'tall', size = [0.4, 2, 0.4], mass = 9, friction = 0.5, position = [0, 1, 0], lock = ['turn_x', 'turn_z'] }]",
    );
    let grip = played.at(0.0).definitions().content().surfaces[0].forward_grip.to_f64();
    assert_near(played.velocity("tall", 1.0)[0], 6.0 - 0.5 * grip * 8.0, 0.03);
    assert_near(played.position("tall", 1.0)[1], 1.0, 0.005);
}

#[test]
fn a_setting_ends_with_its_body_and_one_that_is_undone_leaves_no_trace() {
    let scenario = newest("sphere = [{ radius = 1, mass = 1 }]");
    let body = BodyId::at_start(0);
    let set = |damping| Command::SetBody { body, setting: BodySetting::Damping(fx(damping)) };
    let mut plain = scenario.world().unwrap();
    let mut undone = plain.clone();
    plain.step(&[], &[]);
    undone.step(&[], &[set(2.0), set(0.0), Command::SetGravity(vec3([0.0; 3])), Command::SetGravity(plain.gravity())]);
    assert_eq!(undone.checksum(), plain.checksum());
    plain.step(&[], &[set(2.0), Command::DespawnProp(body), scenario.start.commands[0].clone()]);
    assert_eq!(plain.bodies().next().unwrap().damping(), fx(0.0));
}

#[test]
fn a_refusal_says_why_and_changes_nothing() {
    let mut world =
        newest("sphere = [{ radius = 1, mass = 2 }, { radius = 1, velocity = [0, 0, 0] }]").world().unwrap();
    let mut untouched = world.clone();
    let [ball, platform] = [0, 1].map(BodyId::at_start);
    let cases = [
        (Command::SetGravity(vec3([0.0, -300.0, 0.0])), "gravity is [0, -300, 0]; each part must be from -200 to 200"),
        (Command::SetBody { body: ball, setting: BodySetting::Damping(fx(-1.0)) }, "damping is -1; it must be from 0"),
        (
            Command::SetBody { body: platform, setting: BodySetting::Mass(Some(fx(1.0))) },
            "mass does nothing to a platform",
        ),
        (Command::ApplyImpulse { body: ball, impulse: vec3([801.0, 0.0, 0.0]), point: None }, "N·s for a mass of 2 kg"),
        (Command::MoveTo { body: ball, pose: at([0.0; 3]), seconds: fx(1.0) }, "only a platform follows a target"),
        (Command::TakeOut(CarId::at_start(0)), "car does not exist"),
        (Command::RemoveTrigger(0), "trigger does not exist"),
        (Command::SetMotor { body: ball, other: None, motor: None }, "motor needs a hinge"),
    ];
    world.step(&[], &cases.clone().map(|(command, _)| command));
    untouched.step(&[], &[]);
    assert_eq!((world.checksum(), world.refusals().len()), (untouched.checksum(), cases.len()));
    for ((refusal, (command, reason)), index) in world.refusals().iter().zip(&cases).zip(0..) {
        assert_eq!((&refusal.command, refusal.event.kind), (command, EventKind::CommandRefused { command: index }));
        assert!(refusal.reason.to_string().contains(reason), "{}", refusal.reason);
    }
    world.step(&[], &[]);
    assert!(world.refusals().is_empty());
}

#[test]
fn a_file_is_told_which_key_is_wrong_or_needs_physics_2() {
    let ball = "[[sphere]]\nname = 'a'\nradius = 1\nmass = 1\n";
    for new in [
        "gravity = [0, -1, 0]".to_owned(),
        format!("{ball}damping = 0"),
        format!("{ball}[[command]]\nat = 1\nprop = 'a'\nimpulse = [1, 0, 0]"),
        format!("{ball}[[joint]]\nbody = 'a'\nposition = [0, 0, 0]\nbreak_force = 9"),
        format!("{ball}[[joint]]\nbody = 'a'\nposition = [0, 0, 0]\nkind = 'fixed'"),
        "trigger = [{ radius = 1, name = 'goal' }]".to_owned(),
        "car = [{ model = 'coupe', gravity_scale = 2 }]".to_owned(),
    ] {
        assert!(refusal_of(&new).contains("add `physics = 2`"), "{}", refusal_of(&new));
        newest(&new);
    }
    let wrong = refusal_of(&format!("physics = 2\n{ball}damping = 101"));
    assert!(wrong.contains("6") && wrong.contains("sphere[0].damping is 101; it must be from 0 to 100 1/s"), "{wrong}");

    let mut old = scenario(ball).world().unwrap();
    old.step(&[], &[Command::SetGravity(vec3([0.0; 3]))]);
    assert!(old.refusals()[0].reason.problem.contains("physics = 2"));
}

#[test]
fn every_command_survives_json_and_the_manuals_is_read() {
    let world = newest("car = [{ model = 'coupe' }]\nsphere = [{ radius = 1, mass = 1 }]").world().unwrap();
    let mut runner = TestRunner::deterministic();
    for _ in 0..500 {
        let command = commands().new_tree(&mut runner).unwrap().current().command(&world);
        let json = serde_json::to_string(&command).unwrap();
        // Wild numbers are beyond what a JSON number holds exactly, so only the kind is compared.
        if let Ok(read) = serde_json::from_str::<Command>(&json) {
            assert_eq!(discriminant(&read), discriminant(&command), "{json}");
        } else {
            assert!(json.contains("214748364"), "{json}");
        }
    }
    let json = r#"{"set_body": {"body": {"slot": 1, "generation": 2}, "setting": {"gravity_scale": 0.5}}}"#;
    let expected = Command::SetBody { body: BodyId::at_start(1), setting: BodySetting::GravityScale(fx(0.5)) };
    assert_eq!(serde_json::from_str::<Command>(json).unwrap(), expected);
}

#[test]
fn an_event_allows_no_command_that_its_scenario_lacks_and_demands_those_it_has() {
    let event = newest(
        "seconds = 0.5\nplane = [{}]\ncar = [{ model = 'coupe', driver = 'player' }]
        command = [{ at = 0.2, gravity = [0, -5, 0] }]",
    );
    let verdict = |run: Run| Verifier::default().against(event.rulebook()).verify(&run.bytes()[..]).verdict;
    let (car, body) = (CarId::at_start(0), BodyId::at_start(0));
    for cheat in [
        Command::SetGravity(vec3([0.0, -9.81, 3.0])),
        Command::SetBody { body, setting: BodySetting::Mask(1) },
        Command::ApplyImpulse { body, impulse: vec3([0.0, 0.0, 900.0]), point: None },
        Command::TeleportBody { body, pose: at([0.0, 0.0, 90.0]) },
        Command::TakeOut(car),
    ] {
        let run =
            Run::steered(&event, |world, _, commands| commands.extend((world.tick() == 3).then(|| cheat.clone())));
        assert_eq!(verdict(run), Verdict::Mismatch, "{cheat:?}");
    }
    assert_eq!(verdict(Run::steered(&event, |_, _, commands| commands.clear())), Verdict::Mismatch);
    assert_eq!(verdict(Run::of(&event)), Verdict::Verified);
}
