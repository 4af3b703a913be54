//! Courses on an artist's level: what drops onto the ground, what is warned of, and where cars respawn.

use rewheel_core::body::{BodySetting, Layers};
use rewheel_core::geometry::Ray;
use rewheel_core::import::Scenario;
use rewheel_core::math::Vec3;
use rewheel_core::vehicle::{Buttons, Input};
use rewheel_core::world::{Command, World};
use rewheel_tests::{assert_near, at, fx, vec3};

/// A stage along +Z, whose checkpoints have no heights.
const STAGE: &str = "[course]\nclosed = false\n\
                     checkpoint = [{ position = [0, 0] }, { position = [0, 100] }, { position = [0, 200] }]\n";
const PLAYER: &str = "[[car]]\nmodel = 'sedan'\ndriver = 'player'\n";

fn parse(parts: &[&str]) -> Scenario {
    Scenario::from_toml(&format!("physics = 2\n{}", parts.concat()), "").unwrap()
}

fn position(world: &World) -> [f64; 3] {
    let Vec3 { x, y, z } = world.car(0).unwrap().pose().position;
    [x, y, z].map(|part| part.to_f64())
}

fn hold(world: &mut World, ticks: u32, input: Input) {
    (0..ticks).for_each(|_| world.step(&[input; 8], &[]));
}

fn respawn(world: &mut World) {
    hold(world, 1, Input { buttons: Buttons::RESPAWN, ..Input::STOPPING });
    hold(world, 120, Input::STOPPING);
}

fn drive_to(world: &mut World, z: f64) {
    while position(world)[2] < z {
        assert!(world.tick() < 3000);
        hold(world, 1, Input { throttle: 200, ..Input::default() });
    }
}

#[test]
fn checkpoints_and_a_grid_lie_on_a_slope() {
    for pitch in [-9.0_f64, 9.0] {
        let scenario = parse(&[&format!("[[plane]]\npitch_deg = {pitch}\nroll_deg = 0\n"), STAGE, &PLAYER.repeat(8)]);
        assert_eq!(scenario.warnings, []);
        let gates = &scenario.definitions.content().course.as_ref().unwrap().checkpoints;
        assert_near(gates[2].pose.position.y.to_f64(), 200.0 * pitch.to_radians().tan(), 0.001);
        let mut world = scenario.world().unwrap();
        for _ in 0..60 {
            hold(&mut world, 1, Input::STOPPING);
            assert!(world.cars().all(|car| car.velocity().length().to_f64() < 0.3), "a car drops or is thrown");
        }
    }
}

#[test]
fn a_checkpoint_drops_past_a_gantry_onto_the_road() {
    let scenario = parse(&["[[plane]]\n[[box]]\nsize = [30, 1, 3]\nposition = [0, 6, 100]\n", STAGE, PLAYER]);
    let gates = &scenario.definitions.content().course.as_ref().unwrap().checkpoints;
    assert_near(gates[1].pose.position.y.to_f64(), 0.0, 0.001);
}

#[test]
fn a_place_without_a_height_needs_ground_and_physics_2() {
    let error = |text: String| Scenario::from_toml(&text, "").map(drop).unwrap_err().to_string();
    let short = error(format!("physics = 2\n[[box]]\nsize = [20, 1, 300]\n{STAGE}{PLAYER}"));
    assert!(short.contains("checkpoint[2].position has no ground under it"), "{short}");
    assert!(error(format!("[[plane]]\n{STAGE}{PLAYER}")).contains("add `physics = 2`"));
}

#[test]
fn a_sunken_hull_a_checkpoint_in_the_air_and_a_grid_in_a_wall_are_warned_of() {
    let hull = "[[car]]\nmodel = { base = 'sedan', chassis.hull = [[-1, -0.3, -2], [1, -0.3, -2], [0, -0.3, 2], [0, 1, 0]] }\n";
    let cases = [
        (format!("{STAGE}{hull}"), "reaches 0.30 m below the tyres"),
        (STAGE.replace("[0, 100]", "[0, 7, 100]") + PLAYER, "is in the air, 7.0 m above the ground"),
        (format!("[[box]]\nsize = [30, 6, 1]\nposition = [0, 3, -6]\n{STAGE}{PLAYER}"), "starts in a wall"),
    ];
    for (text, expected) in cases {
        let warnings = parse(&["[[plane]]\n", &text]).warnings;
        assert!(warnings.iter().any(|warning| warning.cause.contains(expected)), "{expected}: {warnings:?}");
    }
}

#[test]
fn a_car_that_falls_before_the_start_line_respawns_on_the_road_behind_it() {
    let road = "[[box]]\nsize = [20, 1, 500]\nposition = [0, -0.5, 0]\n";
    let mut world = parse(&[road, STAGE, PLAYER]).world().unwrap();
    let car = world.car(0).unwrap().id();
    world.step(&[], &[Command::Teleport { car, pose: at([30.0, 0.0, -20.0]), speed: Default::default() }]);
    hold(&mut world, 180, Input::default());
    assert!(position(&world)[1] < -30.0);
    respawn(&mut world);
    let [_, y, z] = position(&world);
    assert!((0.0..1.0).contains(&y) && z < -19.0, "at {y}, {z}");
}

#[test]
fn a_respawn_keeps_clear_of_props() {
    let crate_ = "[[box]]\nsize = [1, 1, 1]\nposition = [0, 0.5, 100]\nmass = 20\n";
    let mut world = parse(&["[[plane]]\n", crate_, STAGE, PLAYER, "position = [5, -6]\n"]).world().unwrap();
    drive_to(&mut world, 130.0);
    respawn(&mut world);
    let [x, _, z] = position(&world);
    assert!(x.abs() > 1.4 && (90.0..=100.1).contains(&z), "at {x}, {z}");
    assert!(world.bodies().all(|body| body.velocity().length().to_f64() < 0.01) && world.contacts().count() <= 1);
}

#[test]
fn a_respawn_avoids_only_the_props_that_the_car_meets_as_its_layers_are_now() {
    for (crates_mask, setting, meets) in [
        ("'cars'", None, true),
        ("'props'", None, false),
        ("'cars'", Some(BodySetting::Mask(Layers::LEVEL)), false),
        ("'cars'", Some(BodySetting::Layers(Layers::PROPS)), false),
        ("'props'", Some(BodySetting::Layers(Layers::PROPS)), true),
    ] {
        // The crate does not touch the car, but takes the room that it needs to drive off.
        let crate_ =
            format!("[[box]]\nsize = [1, 1, 1]\nposition = [0, 0.5, 5]\nmass = 20\nmask = ['level', {crates_mask}]\n");
        let mut world = parse(&["[[plane]]\n", &crate_, PLAYER]).world().unwrap();
        let body = world.car(0).unwrap().body();
        world.step(&[], setting.map(|setting| Command::SetBody { body, setting }).as_slice());
        respawn(&mut world);
        let aside = position(&world)[0].abs();
        assert!(if meets { aside > 1.4 } else { aside < 0.01 }, "{aside} m aside with {crates_mask} and {setting:?}");
    }
}

#[test]
fn a_car_that_has_gone_back_gains_no_ground_by_respawning() {
    let mut world = parse(&["[[plane]]\n", STAGE, PLAYER]).world().unwrap();
    drive_to(&mut world, 105.0);
    let car = world.car(0).unwrap().id();
    let back = rewheel_tests::pose([0.0, 0.0, 104.0], [180.0, 0.0, 0.0]);
    world.step(&[], &[Command::Teleport { car, pose: back, speed: Default::default() }]);
    while position(&world)[2] > 40.0 {
        assert!(world.tick() < 3000);
        hold(&mut world, 1, Input { throttle: 200, ..Input::default() });
    }
    respawn(&mut world);
    assert!(position(&world)[2] <= 40.0, "at {:?}", position(&world));
}

#[test]
fn raw_heights_are_read_and_other_pictures_say_what_to_export() {
    let load = |name: &str, bytes: Vec<u8>| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let text = format!(
            "physics = 2\nterrain = {{ heights = '{name}', size = [80, 10, 80] }}\n{PLAYER}position = [20, 6, 0]"
        );
        Scenario::from_toml(&text, folder.path()).map_err(|error| error.to_string())
    };
    // It rises evenly along +X, to four fifths of white.
    let ramp =
        |bytes: fn(u16) -> [u8; 2]| (0..513 * 513).flat_map(|at| bytes((at % 513 * 52428 / 512) as u16)).collect();
    let scenario = load("unity.raw", ramp(u16::to_le_bytes)).unwrap();
    let ground =
        scenario.world().unwrap().cast_ray_where(&Ray::new(vec3([20.0, 9.0, 0.0]), -Vec3::Y, fx(9.0)), |_| false);
    assert_near(ground.unwrap().point.y.to_f64(), 6.0, 0.001);
    assert_eq!(scenario.warnings, []);
    let swapped = load("mac.r16", ramp(u16::to_be_bytes)).map(|scenario| format!("{:?}", scenario.warnings));
    assert!(swapped.unwrap().contains("bytes the wrong way round"));
    assert!(load("bytes.raw", vec![9; 33 * 33]).map(drop).unwrap_err().contains("a depth of 16 bits"));
    assert!(load("photo.jpg", b"\xff\xd8\xff\xe0".into()).map(drop).unwrap_err().contains("16-bit grey PNG"));
}
