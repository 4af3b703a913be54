//! Props, joints, triggers, and bodies coming and going.

use rewheel_core::body::{Layers, PropDef};
use rewheel_core::collision::Trigger;
use rewheel_core::geometry::{Grid, Part, Shape, Terrain};
use rewheel_core::math::{Pose, Vec3};
use rewheel_core::solver::{JointKind, JointSpawn};
use rewheel_core::world::*;
use rewheel_tests::*;

fn prop(shape: Shape) -> PropDef {
    PropDef::new(Part::new(shape, Pose::IDENTITY), Some(fx(20.0)))
}

fn cube(side: f64) -> Shape {
    Shape::Box { size: vec3([side; 3]) }
}

fn body(drive: &Drive, place: u16) -> Body<'_> {
    drive.world.body(BodyId::at_start(place)).unwrap()
}

fn place(drive: &Drive, index: u16) -> [f64; 3] {
    floats(body(drive, index).origin().position)
}

/// Each kind of prop, with the height of its origin when it lies on level ground.
fn one_of_each() -> Vec<(PropDef, f64)> {
    let drum = (0..16).map(|at| f64::from(at / 2) * std::f64::consts::FRAC_PI_4).zip([-0.2, 0.2].into_iter().cycle());
    let drum = drum.map(|(angle, y)| vec3([0.5 * angle.cos(), y, 0.5 * angle.sin()])).collect();
    let lying = Part::new(Shape::Capsule { radius: fx(0.2), length: fx(0.8) }, pose([0.0; 3], [0.0, 90.0, 0.0]));
    let mut bench = prop(cube(1.0));
    bench.parts =
        [([1.0, 0.1, 0.6], [0.0; 3]), ([0.1, 0.3, 0.6], [0.4, -0.2, 0.0]), ([0.1, 0.3, 0.6], [-0.4, -0.2, 0.0])]
            .map(|(size, centre)| Part::cuboid(vec3(size), vec3(centre)))
            .into();
    vec![
        (prop(cube(0.6)), 0.3),
        (prop(Shape::Sphere { radius: fx(0.25) }), 0.25),
        (PropDef::new(lying, Some(fx(20.0))), 0.2),
        (prop(Shape::Hull { points: drum }), 0.2),
        (bench, 0.35),
    ]
}

#[test]
fn every_shape_lands_and_rests_on_every_kind_of_ground() {
    let mut terrain = Terrain::default();
    (terrain.size, terrain.heights) = (vec3([9.0, 1.0, 9.0]), Grid { columns: 19, rows: 19, cells: vec![0; 361] });
    terrain.paint = Grid { columns: 1, rows: 1, cells: vec![0] };
    let slab = (0..8)
        .map(|bits| vec3([(1, 8.0), (2, 1.0), (4, 8.0)].map(|(bit, size)| if bits & bit == 0 { -size } else { 0.0 })));
    let grounds = [
        Scene::flat(),
        Scene::empty().block([9.0, 1.0, 9.0], [0.0, -0.5, 0.0]),
        Scene::empty().solid(Shape::Hull { points: slab.collect() }, at([4.0, 0.0, 4.0]), 0),
        Scene::empty().sheet([31, 31], |x, z| [x * 0.3 - 4.5, 0.0, z * 0.3 - 4.5]),
        Scene::empty().with(|scene| scene.content.level.terrains.push(terrain)),
        Scene::empty().plane(at([0.0, -1.0, 0.0]), 0).loose_box([6.0, 1.0, 6.0], 200.0, [0.0, -0.5, 0.0]),
    ];
    for (index, ground) in grounds.iter().enumerate() {
        for (def, height) in one_of_each() {
            let mut drive = ground.clone().prop(def.clone(), at([0.1, 2.0, 0.2]), [0.0, -6.0, 0.0]).drive();
            let dropped = drive.hold(4.0, controls()).world.bodies().last().unwrap();
            let rest = floats(dropped.origin().position);
            assert!(
                (rest[1] - height).abs() < 0.003 && distance(rest, [0.1, height, 0.2]) < 0.2,
                "on {index}, {:?} is at {rest:?}",
                def.parts[0]
            );
            assert!(dropped.is_asleep(), "on {index}, {:?} moves at {:?}", def.parts[0], dropped.velocity());
        }
    }
}

#[test]
fn every_shape_strikes_every_other_and_keeps_the_momentum() {
    for (first, _) in one_of_each() {
        for (second, _) in one_of_each() {
            let scene = Scene::empty().prop(first.clone(), at([0.0, 0.0, -9.0]), [0.0, 0.0, 70.0]);
            let mut drive = scene.prop(second.clone(), pose([0.03, 0.02, 0.0], [8.0, 0.0, 5.0]), [0.0; 3]).drive();
            drive.hold(0.3, controls());
            let [a, b] = [0, 1].map(|index| floats(body(&drive, index).velocity()));
            assert!(distance([a[0] + b[0], a[1] + b[1], a[2] + b[2]], [0.0, -0.6 * G, 70.0]) < 1e-3);
            assert!(
                b[2] > 10.0 && a[2] * a[2] + b[2] * b[2] < 70.0 * 70.0,
                "{:?} on {:?}: {a:?} {b:?}",
                first.parts[0],
                second.parts[0]
            );
        }
    }
}

#[test]
fn a_ball_bounces_by_its_restitution_and_rolls_down_a_slope() {
    let mut ball = prop(Shape::Sphere { radius: fx(0.3) });
    ball.restitution = fx(0.7);
    let mut drive = Scene::flat().prop(ball.clone(), at([0.0, 5.3, 0.0]), [0.0; 3]).drive();
    drive.hold(1.1, controls());
    assert_near((0..80).map(|_| place(drive.step(&[], &[]), 0)[1] - 0.3).fold(0.0, f64::max), 5.0 * 0.49, 0.06);

    let slope = pose([0.0; 3], [0.0, -15.0, 0.0]);
    let mut drive =
        Scene::empty().plane(slope, PLAIN_GROUND).prop(ball, slope.then(&at([0.0, 0.3, 0.0])), [0.0; 3]).drive();
    assert_near(
        body(drive.hold(3.0, controls()), 0).velocity().length().to_f64(),
        3.0 * 5.0 / 7.0 * G * 15_f64.to_radians().sin(),
        0.01,
    );
}

fn stack(count: u16) -> Scene {
    (0..count).fold(Scene::flat(), |scene, level| {
        let level = f64::from(level);
        scene.prop(
            prop(cube(0.5)),
            pose([0.01 * level.sin(), 0.25 + 0.5 * level, 0.0], [3.0 * level, 0.0, 0.0]),
            [0.0; 3],
        )
    })
}

#[test]
fn a_stack_of_ten_boxes_stands_for_a_minute_even_when_kept_awake() {
    // The parked car is within their bounds without touching them, so they never sleep.
    for scene in [stack(10), stack(10).car(plain_car(), at([1.28, 0.0, 0.0]), 0.0)] {
        let mut drive = scene.drive();
        let start = place(&drive, 9);
        drive.hold(60.0, controls());
        assert!(distance(place(&drive, 9), start) < 0.04, "{:?}", place(&drive, 9));
        assert_eq!(body(&drive, 9).is_asleep(), drive.world.car_slots() == 0);
    }
}

#[test]
fn a_sleeping_stack_wakes_when_it_is_hit_or_loses_its_support() {
    let mut drive = stack(3).car(plain_car(), at([0.0, 0.0, -40.0]), 10.0).drive();
    assert!(body(drive.hold(3.0, controls().neutral()), 2).is_asleep());
    let mut undermined = drive.clone();
    assert!(distance(place(drive.hold(3.0, controls()), 2), [0.0, 1.25, 0.0]) > 1.0);
    undermined.order(Command::DespawnProp(BodyId::at_start(0))).hold(0.6, controls());
    assert_near(place(&undermined, 2)[1], 0.75, 0.03);
}

/// A rod of 2 m that hangs from the origin by one end, raised by an angle about z.
fn pendulum(raised_deg: f64, kind: JointKind, axis: Vec3) -> Scene {
    let hung = pose([0.0; 3], [0.0, 0.0, raised_deg]).then(&at([0.0, -1.0, 0.0]));
    let rod = prop(Shape::Box { size: vec3([0.1, 2.0, 0.1]) });
    Scene::empty().prop(rod, hung, [0.0; 3]).command(JointSpawn::new(BodyId::at_start(0), None, kind, Vec3::ZERO, axis))
}

#[test]
fn a_jointed_rod_swings_with_the_period_of_a_pendulum() {
    for kind in [JointKind::Ball { swing: None }, JointKind::Hinge { limits: None }] {
        let mut drive = pendulum(6.0, kind, Vec3::Z).drive();
        let places: Vec<_> = (0..900).map(|_| place(drive.step(&[], &[]), 0)).collect();
        let crossings: Vec<usize> = (1..900).filter(|&tick| places[tick][0] * places[tick - 1][0] < 0.0).collect();
        assert_near(
            (crossings[10] - crossings[0]) as f64 / 300.0,
            std::f64::consts::TAU * (4.0 / 3.0 / G).sqrt(),
            0.005,
        );
        assert!(places.iter().all(|&place| (distance(place, [0.0; 3]) - 1.0).abs() < 0.001));
    }
}

#[test]
fn joints_keep_to_their_limits_and_a_hinge_to_its_plane() {
    let limit = 25_f64.to_radians();
    let swing = |kind, axis, spin: [f64; 3]| {
        let kick = Command::SetMotion {
            body: BodyId::at_start(0),
            velocity: vec3([spin[2], 0.0, -spin[0]]),
            angular_velocity: vec3(spin),
        };
        let mut drive = pendulum(0.0, kind, axis).command(kick).drive();
        (0..200).map(|_| place(drive.step(&[], &[]), 0)).collect::<Vec<_>>()
    };
    let furthest = |places: &[[f64; 3]], of: fn(&[f64; 3]) -> f64| places.iter().map(of).fold(0.0, f64::max);
    let ball = swing(JointKind::Ball { swing: Some(fx(limit)) }, Vec3::Y, [3.0, 0.0, 2.0]);
    assert_near(furthest(&ball, |place| place[0].hypot(place[2])), limit.sin(), 0.02);
    let hinge = swing(JointKind::Hinge { limits: Some([fx(-0.1), fx(limit)]) }, Vec3::Z, [3.0, 0.0, 4.0]);
    assert_near(furthest(&hinge, |place| place[0]), limit.sin(), 0.02);
    assert_near(furthest(&hinge, |place| -place[0]), 0.1_f64.sin(), 0.05);
    assert!(furthest(&hinge, |place| place[2].abs()) < 0.005);
}

#[test]
fn a_body_falls_once_it_is_unjoined() {
    let mut drive = pendulum(0.0, JointKind::Ball { swing: None }, Vec3::Y).drive();
    assert!(body(drive.hold(2.0, controls()), 0).is_asleep());
    drive.order(Command::Unjoin { body: BodyId::at_start(0), other: None }).hold(59.0 / 60.0, controls());
    assert_near(-1.0 - place(&drive, 0)[1], G / 2.0, 0.01);
}

#[test]
fn a_thin_trigger_notices_a_fast_car_and_only_its_layers() {
    let gate = Trigger::new(Part::cuboid(vec3([20.0, 20.0, 0.01]), vec3([0.0, 0.0, 30.0])));
    let mut for_props = gate.clone();
    for_props.mask = Layers::PROPS;
    let scene = Scene::flat().tick_rate(30).with(|scene| scene.content.triggers = vec![gate, for_props]);
    let mut drive = scene.car(plain_car(), Pose::IDENTITY, 250.0).drive();
    drive.hold(1.0, controls().neutral());
    let (trigger, body, car) = (0, BodyId::at_start(0), Some(0));
    let seen = drive
        .events
        .iter()
        .map(|event| event.kind)
        .filter(|kind| matches!(kind, EventKind::TriggerEntered { .. } | EventKind::TriggerLeft { .. }));
    assert_eq!(
        seen.collect::<Vec<_>>(),
        [EventKind::TriggerEntered { trigger, body, car }, EventKind::TriggerLeft { trigger, body, car }]
    );
    assert!(drive.now().speed > 249.99);
}

#[test]
fn a_freed_slot_is_used_again_under_a_new_id_and_a_rollback_undoes_it() {
    let mut drive =
        Scene::flat().car(plain_car(), Pose::IDENTITY, 5.0).car(plain_car(), at([9.0, 0.0, 0.0]), 5.0).drive();
    let (before, old) = (drive.world.save(), CarId::at_start(0));
    let replace = |drive: &mut Drive| {
        drive.order(Command::DespawnCar(old)).order(CarSpawn::new(0, at([-9.0, 0.0, 0.0]))).order(Command::Repair(old));
        drive.hold(0.5, controls()).world.save()
    };
    let after = replace(&mut drive);
    assert!(drive.car(0).id() != old && drive.sample(1).speed > 4.0);
    assert_eq!(drive.count(|kind| *kind == EventKind::CommandRefused { command: 0 }), 1, "the old id names nothing");
    drive.world.restore(&before).unwrap();
    assert_eq!(drive.car(0).id(), old);
    assert_eq!(replace(&mut drive), after);
}

#[test]
fn a_full_world_refuses_a_spawn_and_changes_nothing() {
    let spot = |index: usize| at([(index % 16) as f64 * 6.0, 0.0, (index / 16) as f64 * 9.0]);
    let mut full =
        (0..World::MAX_CARS).fold(Scene::flat(), |scene, index| scene.car(plain_car(), spot(index), 0.0)).world();
    let mut untouched = full.clone();
    full.step(&[], &[CarSpawn::new(0, spot(999)).into()]);
    untouched.step(&[], &[]);
    assert!(full.events().iter().any(|event| event.kind == EventKind::CommandRefused { command: 0 }));
    assert_eq!(full.checksum(), untouched.checksum());
}

#[test]
fn a_flat_hull_is_an_error_that_names_it() {
    let flat = prop(Shape::Hull { points: vec![Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z] });
    let error = Definitions::new(stack(1).prop(flat, Pose::IDENTITY, [0.0; 3]).content).unwrap_err().to_string();
    assert!(error.starts_with("props[1].parts[0].points make a flat or empty hull"), "{error}");
}
