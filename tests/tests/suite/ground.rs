//! Wheels and bodies on ground that is not one plane.

use rewheel_core::body::PropDef;
use rewheel_core::geometry::{Grid, Part, Ray, Shape, Terrain};
use rewheel_core::math::{Pose, Vec3};
use rewheel_core::solver::{JointKind, JointSpawn};
use rewheel_core::vehicle::Components;
use rewheel_core::world::{BodyId, Command, EventKind};
use rewheel_tests::*;

fn coasting(scene: Scene, start: Pose, speed: f64, seconds: f64) -> Drive {
    let mut drive = scene.car(plain_car(), start, speed).disable(Components::DAMAGE).drive();
    drive.hold(seconds, controls().neutral());
    drive
}

/// Level ground in pieces: triangles, boxes, and meshes that touch without being welded.
fn patchworks() -> [Scene; 3] {
    let tile =
        |scene: Scene, index: i32| scene.sheet([2, 2], |x, z| [x * 30.0 - 15.0, 0.0, (f64::from(index) + z) * 7.0]);
    [
        Scene::empty().sheet([21, 130], |x, z| [x * 1.5 - 15.0, 0.0, z * 1.5 - 9.0]),
        (-2..50)
            .fold(Scene::empty(), |scene, index| scene.block([30.0, 1.0, 4.0], [0.0, -0.5, f64::from(index) * 4.0])),
        (-1..28).fold(Scene::empty(), tile),
    ]
}

#[test]
fn wheels_feel_no_join_in_level_ground() {
    for (index, scene) in patchworks().into_iter().enumerate() {
        let drive = coasting(scene, pose([0.0; 3], [3.0, 0.0, 0.0]), 33.0, 5.0);
        assert!(
            drive.most(|sample| sample.velocity[1].abs()) < 1e-4 && drive.now().speed > 32.99,
            "{index}: {:?}",
            drive.now()
        );
    }
}

#[test]
fn a_sliding_roof_catches_on_no_join() {
    let upside_down = pose([0.4, PLAIN.clearance + PLAIN.size[1] + 0.002, 0.0], [0.0, 0.0, 180.0]);
    let by_friction = 16.0 * 16.0 / (2.0 * plain_car().chassis.friction.to_f64() * G);
    for (index, scene) in patchworks().into_iter().chain([Scene::flat()]).enumerate() {
        let drive = coasting(scene, upside_down, 16.0, 6.0);
        assert!(drive.most(|sample| sample.velocity[1]) < 0.1, "{index} threw it up");
        assert_near(drive.now().position[2], by_friction, 0.01);
    }
}

#[test]
fn a_wheel_bridges_a_slot_across_or_along_its_path() {
    let across = Scene::empty().block([9.0, 1.0, 10.0], [0.0, -0.5, -2.0]).block([9.0, 1.0, 10.0], [0.0, -0.5, 8.06]);
    let side = PLAIN.track / 2.0;
    let along = Scene::empty()
        .block([4.0, 1.0, 30.0], [side - 2.04, -0.5, 0.0])
        .block([4.0, 1.0, 30.0], [side + 2.04, -0.5, 0.0]);
    for scene in [across, along] {
        let drive = coasting(scene, Pose::IDENTITY, 0.6, 10.0);
        // A wheel of radius r sinks w²/8r into a slot of width w: 1.5 mm.
        assert!(drive.most(|sample| PLAIN.mass_height - sample.position[1]) < 0.0016 && drive.now().position[2] > 5.0);
    }
}

#[test]
fn a_wheel_meets_a_kerb_before_its_hub_does_and_climbs_it() {
    let step = [[0.0, 5.0], [0.1, 5.0], [0.1, 60.0]];
    let as_mesh = Scene::flat().sheet([2, 3], |x, row| [x * 10.0 - 5.0, step[row as usize][0], step[row as usize][1]]);
    for scene in [Scene::flat().block([10.0, 0.2, 55.0], [0.0, 0.0, 32.5]), as_mesh] {
        let mut drive = scene.car(plain_car(), Pose::IDENTITY, 1.5).drive();
        drive.run(8.0, |now| controls().cruise(1.5, now.speed));
        let first_lift = drive.trace.iter().find(|sample| sample.pitch_deg > 0.15).unwrap();
        let reach = (2.0 * PLAIN.wheel_radius * 0.1 - 0.01_f64).sqrt();
        let ahead = 5.0 - first_lift.position[2] - PLAIN.offsets[0];
        assert!(ahead < reach && ahead > reach - 0.12, "it lifted with the hub {ahead} m short");
        assert_near(drive.now().position[1], PLAIN.mass_height + 0.1, 0.005);
    }
}

#[test]
fn a_kerb_at_speed_launches_nobody() {
    for (speed, tick_rate) in [(15.0, 60), (35.0, 60), (60.0, 30), (35.0, 240)] {
        for phase in 0..6 {
            let scene = Scene::flat().tick_rate(tick_rate).block([10.0, 0.22, 200.0], [0.0, 0.0, 106.0]);
            let drive =
                coasting(scene, at([0.0, 0.0, f64::from(phase) / 6.0 * speed / f64::from(tick_rate)]), speed, 1.5);
            let thrown = drive.most(|sample| sample.velocity[1]);
            assert!(
                thrown < 1.5 && drive.now().pace > speed - 1.0,
                "{speed} m/s, {tick_rate} Hz: {thrown}, {:?}",
                drive.now()
            );
        }
    }
}

#[test]
fn a_car_loops_the_loop_and_keeps_most_of_its_energy() {
    let (radius, mut car) = (18.0, plain_car());
    car.chassis.clearance = fx(0.34);
    let ring =
        |x: f64, row: f64| [x * 10.0 - 5.0, radius * (1.0 - (row / 30.0).cos()), 10.0 + radius * (row / 30.0).sin()];
    let mut drive = Scene::flat().sheet([2, 140], ring).car(car, Pose::IDENTITY, 37.0).drive();
    drive.hold(3.0, controls().neutral());
    let top = drive.trace.iter().max_by(|a, b| a.position[1].total_cmp(&b.position[1])).unwrap();
    assert!(top.position[1] > 2.0 * radius - 1.0);
    let kept = top.pace / (37.0_f64.powi(2) - 2.0 * G * (top.position[1] - PLAIN.mass_height)).sqrt();
    assert!((0.94..1.0).contains(&kept), "{kept}");
}

fn platform(size: [f64; 3]) -> PropDef {
    let mut deck = PropDef::new(Part::cuboid(vec3(size), vec3([0.0, -size[1] / 2.0, 0.0])), None);
    deck.surface = PLAIN_GROUND;
    deck
}

#[test]
fn a_braked_car_rides_a_moving_or_turning_platform_without_slipping() {
    for (velocity, turning) in [([3.0, 0.4, -2.0], 0.0), ([0.0; 3], 0.4)] {
        let deck = BodyId::at_start(0);
        let motion =
            Command::SetMotion { body: deck, velocity: vec3(velocity), angular_velocity: vec3([0.0, turning, 0.0]) };
        let scene = Scene::empty().prop(platform([30.0, 1.0, 30.0]), Pose::IDENTITY, [0.0; 3]).command(motion);
        let mut drive = scene.car(plain_car(), at([5.0, 0.0, 0.0]), 0.0).drive();
        let mut place_after = |seconds| {
            drive.hold(seconds, controls().neutral().brake(1.0));
            floats(drive.world.body(deck).unwrap().pose().to_local(drive.car(0).pose().position))
        };
        let slipped = distance(place_after(5.0), place_after(10.0));
        assert!(slipped < if turning == 0.0 { 1e-4 } else { 0.02 }, "{slipped} m at {turning} rad/s");
    }
}

#[test]
fn wheels_push_back_so_that_a_free_raft_keeps_the_momentum_zero() {
    let mut raft = platform([8.0, 0.4, 60.0]);
    (raft.mass, raft.friction) = (Some(fx(2400.0)), fx(0.0));
    let scene = Scene::flat().prop(raft, at([0.0, 0.4, 0.0]), [0.0; 3]).car(plain_car(), at([0.0, 0.4, -10.0]), 0.0);
    let mut drive = scene.drive();
    let forward = drive.hold(3.0, controls().throttle(0.5)).now().velocity[2];
    assert!(forward > 2.0);
    assert_near(
        floats(drive.world.body(BodyId::at_start(0)).unwrap().velocity())[2],
        -forward * PLAIN.mass / 2400.0,
        0.002,
    );
}

#[test]
fn a_car_tips_a_see_saw() {
    let (mut plank, tilt) = (platform([4.0, 0.06, 16.0]), (0.5_f64 / 8.0).asin().to_degrees());
    plank.mass = Some(fx(300.0));
    let hinge =
        JointSpawn::new(BodyId::at_start(0), None, JointKind::Hinge { limits: None }, vec3([0.0, 0.56, 0.0]), Vec3::X);
    let scene = Scene::flat().prop(plank, pose([0.0, 0.56, 0.0], [0.0, tilt, 0.0]), [0.0; 3]).command(hinge);
    let mut drive = scene.car(plain_car(), at([0.0, 0.0, -12.0]), 2.0).drive();
    drive.run(14.0, |now| controls().cruise(2.0, now.speed));
    let pitch_at = |z: f64| drive.trace.iter().find(|sample| sample.position[2] > z).unwrap().pitch_deg;
    assert!(
        (pitch_at(-3.0) - tilt).abs() < 0.6 && (pitch_at(5.5) + tilt).abs() < 0.6,
        "{} {}",
        pitch_at(-3.0),
        pitch_at(5.5)
    );
    assert!(drive.now().position[2] > 12.0);
}

#[test]
fn a_car_parked_on_another_is_carried_and_weighs_it_down() {
    let (mut carrier, deck) = (scaled(plain_car(), 6.0), PLAIN.clearance + 0.5);
    carrier.chassis.size = vec3([2.4, 0.5, 6.0]);
    let mut drive = Scene::flat().car(carrier, Pose::IDENTITY, 0.0).car(plain_car(), at([0.0, deck, 0.0]), 0.0).drive();
    let mut pull = |seconds: u32, throttle| {
        (0..60 * seconds)
            .for_each(|_| _ = drive.step(&[controls().throttle(throttle), controls().neutral().brake(1.0)], &[]));
        let load: f64 = drive.car(0).wheels().map(|wheel| wheel.load.to_f64()).sum();
        (load, floats(drive.car(0).pose().to_local(drive.car(1).pose().position)), drive.now().speed)
    };
    let ((load, before, _), (_, after, speed)) = (pull(4, 0.0), pull(5, 0.5));
    assert_near(load, 7.0 * PLAIN.mass * G, 0.001);
    assert!(speed > 5.0 && distance(before, after) < 0.05, "{before:?} {after:?}");
}

#[test]
fn spikes_flatten_every_tyre_that_crosses_them_within_a_tick() {
    let spikes = 4;
    let raised = Scene::flat().solid(Shape::Box { size: vec3([8.0, 0.02, 0.1]) }, at([0.0, 0.0, 30.3]), spikes);
    let edges = [-10.0, 30.3, 30.35, 300.0];
    let flush = Scene::empty().sheet([2, 4], |x, row| [x * 20.0 - 10.0, 0.0, edges[row as usize]]);
    let flush = flush.with(|scene| scene.content.level.meshes[0].surfaces[2..4].fill(spikes));
    let mut painted = Terrain::default();
    (painted.size, painted.heights) = (vec3([20.0, 1.0, 400.0]), Grid { columns: 3, rows: 3, cells: vec![0; 9] });
    painted.paint =
        Grid { columns: 1, rows: 4000, cells: (0..4000).map(|row| if row == 2303 { spikes } else { 0 }).collect() };
    for (index, scene) in
        [raised, flush, Scene::empty().with(|scene| scene.content.level.terrains.push(painted))].into_iter().enumerate()
    {
        let flats = |drive: &Drive| drive.count(|kind| matches!(kind, EventKind::TyreDeflated { .. }));
        assert_eq!(flats(&coasting(scene.clone(), Pose::IDENTITY, 70.0, 0.38)), 0, "{index}");
        assert_eq!(flats(&coasting(scene, Pose::IDENTITY, 70.0, 1.0)), 4, "{index}");
    }
}

#[test]
fn a_ray_meets_the_nearest_of_level_props_and_cars() {
    let world = Scene::flat().car(plain_car(), Pose::IDENTITY, 0.0).loose_box([1.0; 3], 5.0, [0.0, 0.5, 9.0]).world();
    let cast = |origin, direction| world.cast_ray(&Ray::new(vec3(origin), vec3(direction), fx(50.0)));
    let roof = cast([0.0, 10.0, 0.0], [0.0, -3.0, 0.0]).unwrap();
    assert_eq!((roof.body, roof.normal), (Some(BodyId::at_start(0)), Vec3::Y));
    assert_near(roof.distance.to_f64(), 10.0 - PLAIN.clearance - PLAIN.size[1], 1e-8);
    assert_eq!(cast([0.0, 0.5, 20.0], [0.0, 0.0, -1.0]).unwrap().body, Some(BodyId::at_start(1)));
    let ground = cast([5.0, 3.0, 0.0], [4.0, -3.0, 0.0]).unwrap();
    assert_eq!((ground.body, ground.surface), (None, PLAIN_GROUND));
    assert_near(ground.distance.to_f64(), 5.0, 1e-8);
    assert_eq!(cast([5.0, 3.0, 0.0], [0.0, 1.0, 0.0]), None);
}
