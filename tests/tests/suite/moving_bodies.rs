//! Impulses, teleports, platforms' targets, and cars that are swapped or taken out of the world.

use crate::played::{Played, assert_within, newest, refusal_of};
use rewheel_core::geometry::Ray;
use rewheel_core::vehicle::Upgrades;
use rewheel_core::world::{BodyId, CarId, Command, EventKind};
use rewheel_tests::{assert_near, floats, pose, vec3};

#[test]
fn impulses_change_momentum_and_angular_momentum_by_as_much() {
    let played = Played::new(
        "seconds = 0.5\ngravity = [0, 0, 0]
        box = [
            { name = 'struck', size = [1, 2, 3], mass = 12, heading_deg = 90 },
            { name = 'turned', size = [1, 2, 3], mass = 12, heading_deg = 90, position = [20, 0, 0] },
        ]
        command = [
            { at = 0, prop = 'struck', impulse = [0, 0, 24], impulse_at = [-1, 0, 0] },
            { at = 0, prop = 'turned', angular_impulse = [15, 0, 0] },
        ]",
    );
    // The moments of inertia about its own Y and Z are 10 and 5 kg·m², and its Z lies along the world's X.
    assert_within(played.velocity("struck", 0.5), [0.0, 0.0, 2.0], 1e-6);
    assert_within(played.spin("struck", 0.5), [0.0, 2.4, 0.0], 1e-4);
    assert_within(played.spin("turned", 0.5), [3.0, 0.0, 0.0], 1e-4);
    assert_eq!(played.velocity("turned", 0.5), [0.0; 3]);
}

#[test]
fn a_small_ball_can_be_set_rolling() {
    let played = Played::new(
        "seconds = 0.5\nplane = [{}]\nsphere = [{ name = 'ball', radius = 0.1, mass = 0.4, position = [0, 0.1, 0] }]
        command = [{ at = 0, prop = 'ball', velocity = [0, 0, 30], angular_velocity = [300, 0, 0] }]",
    );
    assert_near(played.velocity("ball", 0.5)[2], 30.0, 0.01);
    assert_near(played.spin("ball", 0.5)[0], 300.0, 0.01);

    let spun = |shape: &str| format!("physics = 2\n{shape}\nmass = 1\nangular_velocity = [900, 0, 0]");
    assert!(refusal_of(&spun("[[sphere]]\nradius = 0.5")).contains("within 800 rad/s"));
    assert!(refusal_of(&spun("[[box]]\nsize = [0.1, 0.1, 0.1]")).contains("within 100 rad/s"));
}

#[test]
fn a_teleport_keeps_the_velocity_and_drops_what_lay_on_the_body() {
    let played = Played::new(
        "seconds = 2.5\nplane = [{}]
        box = [
            { name = 'shelf', size = [2, 1, 2], position = [0, 2, 0], velocity = [0, 0, 0] },
            { name = 'vase', size = [0.4, 0.4, 0.4], mass = 1, position = [0, 2.7, 0] },
        ]
        sphere = [{ name = 'ball', radius = 1, mass = 1, gravity_scale = 0, position = [0, 50, 0], velocity = [1, 0, 0], angular_velocity = [2, 0, 0] }]
        command = [
            { at = 1.5, prop = 'shelf', teleport = { position = [30, 2, 0] } },
            { at = 1.5, prop = 'ball', teleport = { position = [0, 90, 0], heading_deg = 70 } },
        ]",
    );
    assert!(played.prop("vase", 1.5).is_asleep());
    assert_near(played.velocity("vase", 2.0)[1], -9.81 / 2.0, 0.01);
    assert_within(played.position("ball", 2.5), [1.0, 90.0, 0.0], 1e-6);
    assert_within(played.spin("ball", 2.5), [2.0, 0.0, 0.0], 1e-4);
    assert_eq!(played.events(|kind| matches!(kind, EventKind::PropTeleported { .. })).len(), 2);
}

#[test]
fn a_platform_arrives_exactly_on_time_and_stops_with_its_load() {
    let played = Played::new(
        "seconds = 3.5
        box = [
            { name = 'lift', size = [6, 1, 6], velocity = [0, 0, 0], friction = 1 },
            { name = 'load', size = [1, 1, 1], mass = 50, position = [0, 1, 0], friction = 1 },
            { name = 'far', size = [1, 1, 1], velocity = [0, 0, 0], position = [0, 0, 50] },
        ]
        command = [
            { at = 1, prop = 'lift', move_to = { position = [1, 2, 0], heading_deg = -60, seconds = 2 } },
            { at = 0, prop = 'far', move_to = { position = [800, 0, 50], seconds = 0 } },
        ]",
    );
    assert_within(played.position("lift", 2.0), [0.5, 1.0, 0.0], 1e-6);
    assert_within(played.spin("lift", 2.0), [0.0, -30_f64.to_radians(), 0.0], 1e-5);
    let arrived = played.prop("lift", 3.0).pose();
    assert_eq!(floats(arrived.position), [1.0, 2.0, 0.0]);
    assert_within(
        floats(arrived.rotation.basis().z),
        floats(pose([0.0; 3], [-60.0, 0.0, 0.0]).rotation.basis().z),
        1e-7,
    );
    assert_eq!((played.prop("lift", 3.5).pose(), played.velocity("lift", 3.5)), (arrived, [0.0; 3]));
    assert_within(played.position("load", 3.5), [1.0, 3.0, 0.0], 0.15);
    // No body passes 400 m/s, so this one is late.
    assert_within(played.position("far", 1.0), [400.0, 0.0, 50.0], 1e-3);
    assert_eq!(played.position("far", 2.5), [800.0, 0.0, 50.0]);
}

#[test]
fn a_car_that_was_out_of_the_world_goes_on_as_if_no_time_had_passed() {
    let drive = "seconds = 3\nplane = [{}]
        trigger = [{ size = [500, 9, 500] }]
        [[car]]\nmodel = 'coupe'\nspeed = 10\nscript = [{ at = 0, throttle = 0.6, steer = 0.1 }]\n";
    let straight = Played::new(drive);
    let paused = Played::new(&format!(
        "command = [{{ at = 1, car = 0, take_out = true }}, {{ at = 2, car = 0, put_back = true }}]\n{drive}"
    ));
    let reading = |played: &Played, seconds| {
        let car = played.at(seconds).car(0).unwrap();
        (car.id(), car.pose(), car.velocity(), car.rpm(), car.wheels().collect::<Vec<_>>())
    };
    assert_eq!(reading(&paused, 1.7), reading(&straight, 1.0));
    assert_eq!(reading(&paused, 3.0), reading(&straight, 2.0));

    let out = paused.at(1.5);
    let above = out.car(0).unwrap().pose().position + vec3([0.0, 5.0, 0.0]);
    assert_eq!(out.cast_ray(&Ray::new(above, vec3([0.0, -1.0, 0.0]), rewheel_tests::fx(9.0))).unwrap().body, None);
    let ticks = |is: fn(&EventKind) -> bool| paused.events(is).iter().map(|event| event.tick).collect::<Vec<_>>();
    assert_eq!(ticks(|kind| matches!(kind, EventKind::TriggerEntered { .. })), [1, 121]);
    assert_eq!(ticks(|kind| matches!(kind, EventKind::TriggerLeft { .. } | EventKind::TakenOut { .. })), [61, 61]);
}

#[test]
fn nothing_meets_a_train_that_is_out_and_it_comes_back_hitched_where_it_was_put() {
    let played = Played::new(
        "seconds = 3\nplane = [{}]
        sphere = [{ name = 'ball', radius = 0.4, mass = 5, gravity_scale = 0, position = [0, 0.8, -20], velocity = [0, 0, 20] }]
        car = [{ model = { base = 'sedan', hitch = {} } }, { model = 'trailer', towed_by = 0 }]
        command = [
            { at = 0.2, car = 0, take_out = true },
            { at = 1.5, car = 0, place = { position = [40, 0, 0], heading_deg = 90 } },
            { at = 2, car = 0, put_back = true },
        ]",
    );
    assert_eq!(played.velocity("ball", 3.0), [0.0, 0.0, 20.0]);
    assert!(played.at(1.0).car(1).unwrap().is_taken_out());
    let [car, trailer] = [0, 1].map(|slot| played.at(3.0).car(slot).unwrap());
    assert_eq!((trailer.towed_by(), trailer.is_taken_out(), car.is_ghost()), (Some(0), false, false));
    let behind = |seconds| {
        let [car, trailer] = [0, 1].map(|slot| played.at(seconds).car(slot).unwrap().pose());
        floats(car.to_local(trailer.position))
    };
    assert_within(behind(3.0), behind(0.2), 0.05);
    assert_near(car.pose().position.x.to_f64(), 40.0, 0.01);
}

#[test]
fn a_swapped_car_keeps_its_whole_velocity_and_its_settings() {
    let played = Played::new(
        "seconds = 0.5\ngravity = [0, 0, 0]
        car = [{ model = 'coupe', disable = ['aero', 'aids', 'powertrain'], speed_limit = 90, mass = 9000 }]
        command = [
            { at = 0, car = 0, velocity = [7, 3, 20], angular_velocity = [0, 0.5, 0] },
            { at = 0.25, car = 0, model = 'sedan' },
        ]",
    );
    let car = played.at(0.5).car(0).unwrap();
    assert_within(floats(car.velocity()), [7.0, 3.0, 20.0], 0.01);
    assert_within(floats(car.angular_velocity()), [0.0, 0.5, 0.0], 0.02);
    let body = played.at(0.5).body(car.body()).unwrap();
    assert_eq!((body.speed_limit(), body.mass()), (Some(rewheel_tests::fx(90.0)), car.def().chassis.mass));
}

#[test]
fn swapping_a_lowered_car_again_and_again_does_not_lift_it() {
    let mut world =
        newest("plane = [{}]\ncar = [{ model = { base = 'coupe', upgrades.ride_height = 0.05 } }]").world().unwrap();
    let car = CarId::at_start(0);
    let height = |world: &rewheel_core::world::World| world.car(0).unwrap().pose().position.y.to_f64();
    let at_rest = height(&world);
    let lower = Command::SetUpgrades { car, upgrades: Upgrades { ride_height_mm: -50, ..Upgrades::default() } };
    for _ in 0..60 {
        world.step(&[], &[lower.clone(), Command::ChangeCar { car, model: 0 }]);
        assert_eq!(world.refusals(), []);
        assert!((height(&world) - at_rest).abs() < 0.005, "{} m, from {at_rest}", height(&world));
    }
}

#[test]
fn an_impact_tells_how_both_bodies_moved_before_it() {
    let played = Played::new(
        "seconds = 1\ngravity = [0, 0, 0]
        sphere = [
            { radius = 0.5, mass = 1, velocity = [4, 0, 0], angular_velocity = [0, 3, 0] },
            { radius = 0.5, mass = 5, velocity = [-2, 0, 0], position = [4, 0, 0] },
        ]",
    );
    let impacts: Vec<_> = played.0.iter().flat_map(|world| world.impacts()).collect();
    let [impact] = impacts[..] else { panic!("{impacts:?}") };
    assert_eq!([impact.event], played.events(|kind| matches!(kind, EventKind::PropCollision { .. }))[..]);
    let other = impact.other.unwrap();
    assert_eq!((impact.own.body, other.body), (BodyId::at_start(0), BodyId::at_start(1)));
    assert_eq!((floats(impact.own.velocity), floats(other.velocity)), ([4.0, 0.0, 0.0], [-2.0, 0.0, 0.0]));
    assert_within(floats(impact.own.angular_velocity), [0.0, 3.0, 0.0], 1e-4);
    assert!(played.0[impact.event.tick as usize].bodies().next().unwrap().velocity().x.is_negative());
}
