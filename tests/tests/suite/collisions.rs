//! Cars against walls and each other.

use rewheel_core::body::Layers;
use rewheel_core::math::Pose;
use rewheel_core::vehicle::{Buttons, CarDef, Components};
use rewheel_core::world::{CarId, Command, EventKind};
use rewheel_tests::*;

/// How far the plain car's nose is ahead of its centre of mass.
const NOSE: f64 = (PLAIN.offsets[0] + PLAIN.offsets[1] + PLAIN.size[2]) / 2.0;

fn solid_car(scene: Scene, car: CarDef, place: Pose, speed: f64) -> Scene {
    scene.car(car, place, speed).disable(Components::DAMAGE)
}

fn thin_wall(scene: Scene, z: f64) -> Scene {
    scene.sheet([2, 2], |x, y| [x * 400.0 - 200.0, y * 300.0 - 1.0, z])
}

fn collisions(drive: &Drive) -> usize {
    drive.count(|kind| matches!(kind, EventKind::Collision { .. }))
}

fn collisions_between_cars(drive: &Drive) -> usize {
    drive.count(|kind| matches!(kind, EventKind::Collision { other_car: Some(_), .. }))
}

#[test]
fn nothing_tunnels_through_a_wall_of_no_thickness() {
    for tick_rate in [30, 60, 144, 240] {
        for (speed, heading, gap) in [(120.0, 0.0, 20.0), (120.0, 0.0, 21.3), (120.0, 35.0, 20.6), (280.0, 5.0, 23.0)] {
            let start = pose([0.0; 3], [heading, 0.0, 0.0]);
            let mut drive =
                solid_car(thin_wall(Scene::flat().tick_rate(tick_rate), gap), plain_car(), start, speed).drive();
            drive.hold(1.0, controls().neutral());
            let (nearest, case) =
                (gap - drive.most(|sample| sample.position[2]), format!("{tick_rate} Hz, {speed} m/s, {heading}°"));
            assert!(
                nearest > if heading == 0.0 { NOSE - 0.1 } else { 0.4 } && nearest < NOSE + 1.5,
                "{case}: {nearest}"
            );
            assert!(drive.most(|sample| sample.pace) < speed + 0.01 && collisions(&drive) > 0, "{case}");
        }
    }
}

#[test]
fn a_light_prop_is_not_punched_through_a_thin_wall() {
    for gap in [0.0, 0.4, 1.0] {
        let scene = thin_wall(Scene::flat(), 20.0).loose_box([0.4; 3], 1.0, [0.0, 0.2, 19.79 - gap]);
        let mut drive = solid_car(scene, plain_car(), Pose::IDENTITY, 90.0).drive();
        drive.hold(2.0, controls().neutral());
        assert!(
            drive
                .world
                .bodies()
                .all(|body| floats(body.pose().position)[2] < 20.0 && floats(body.pose().position)[1] > 0.0)
        );
    }
}

#[test]
fn a_head_on_crash_keeps_momentum_and_bounces_by_the_restitution() {
    for tick_rate in [30, 60, 240] {
        let scene = solid_car(Scene::flat().grip(0.0).tick_rate(tick_rate), plain_car(), at([0.0, 0.0, -21.0]), 80.0);
        let mut drive =
            solid_car(scene, scaled(plain_car(), 3.0), pose([0.0, 0.0, 21.0], [180.0, 0.0, 0.0]), 80.0).drive();
        drive.hold(0.5, controls().neutral());
        let [light, heavy] = [0, 1].map(|slot| drive.sample(slot));
        assert!(light.position[2] < heavy.position[2] - 2.0 * NOSE + 0.1);
        assert_near(light.velocity[2] + 3.0 * heavy.velocity[2], -160.0, 0.001);
        let bounce = (heavy.velocity[2] - light.velocity[2]) / 160.0;
        assert!((bounce - plain_car().chassis.restitution.to_f64()).abs() < 0.015, "{bounce}");
        assert_eq!(collisions_between_cars(&drive), 2, "once for each car");
    }
}

#[test]
fn cars_that_pass_within_a_hand_s_breadth_do_not_touch() {
    let oncoming = pose([PLAIN.size[0] + 0.03, 0.0, 30.0], [180.0, 0.0, 0.0]);
    let mut drive =
        solid_car(solid_car(Scene::flat(), plain_car(), Pose::IDENTITY, 80.0), plain_car(), oncoming, 80.0).drive();
    drive.hold(0.5, controls().neutral());
    assert!(collisions(&drive) == 0 && drive.now().speed > 79.999);
}

#[test]
fn a_body_s_faces_are_solid_against_a_pole_and_a_ridge() {
    let mut drive =
        solid_car(Scene::flat().block([0.1, 5.0, 0.1], [-0.3, 2.5, 9.0]), plain_car(), Pose::IDENTITY, 25.0).drive();
    assert!(drive.hold(1.0, controls().neutral()).most(|sample| sample.position[2]) < 9.0 - NOSE + 0.2);

    let profile = [[0.0, -0.5], [1.0, -0.15], [1.0, 0.15], [0.0, 0.5]];
    let ridge =
        Scene::flat().sheet([2, 4], |x, row| [x * 8.0 - 4.0, profile[row as usize][0], profile[row as usize][1]]);
    let mut drive = solid_car(ridge, plain_car(), at([0.0, 1.0, 0.0]), 0.0).drive();
    assert_near(drive.hold(3.0, controls()).now().position[1], 1.0 + PLAIN.mass_height - PLAIN.clearance, 0.002);
}

#[test]
fn a_glancing_touch_of_a_wall_costs_only_its_friction() {
    let panels = Scene::flat().sheet([3, 120], |y, z| [2.5, y * 0.8, z * 1.7 - 10.0]);
    let blocks =
        (-2..60).fold(Scene::flat(), |scene, index| scene.block([1.0, 1.5, 3.0], [3.0, 0.75, f64::from(index) * 3.0]));
    // Many speeds, so that the joins are met at every phase.
    for (scene, speed) in (0..30).flat_map(|step| [&panels, &blocks].map(|it| (it.clone(), 20.0 + f64::from(step)))) {
        let mut drive = solid_car(scene, plain_car(), pose([0.0; 3], [6.0, 0.0, 0.0]), speed).drive();
        // The steering keeps it leaning on the wall, across many joins.
        drive.hold(0.6, controls().neutral()).hold(2.4, controls().steer(-0.01));
        assert!(collisions(&drive) > 0 && drive.most(|sample| sample.position[0]) < 2.5 - PLAIN.size[0] / 2.0 + 0.02);
        assert!(drive.now().speed > speed * 0.89 && drive.now().heading_deg.abs() < 6.0, "{speed}: {:?}", drive.now());
    }
}

#[test]
fn a_car_that_rolls_over_comes_to_rest_on_the_ground() {
    for (roll, speed) in [(95.0, 14.0), (170.0, 30.0), (-60.0, 22.0)] {
        let mut drive = Scene::flat().car(plain_car(), pose([0.0, 4.0, 0.0], [0.0, 15.0, roll]), speed).drive();
        drive.hold(25.0, controls().neutral().brake(1.0));
        assert!(
            drive.most(|sample| -sample.position[1]) < -0.2
                && distance(drive.at(20.0).position, drive.now().position) < 1e-4,
            "{roll}°"
        );
    }
}

#[test]
fn cars_that_start_overlapped_part_gently() {
    let mut drive =
        solid_car(solid_car(Scene::flat(), plain_car(), Pose::IDENTITY, 0.0), plain_car(), at([1.2, 0.0, 0.0]), 0.0)
            .drive();
    drive.hold(4.0, controls().neutral());
    assert!(drive.most(|sample| sample.pace) < 1.5, "{}", drive.most(|sample| sample.pace));
    assert!(
        (drive.sample(1).position[0] - drive.now().position[0]) > PLAIN.size[0] - 0.02,
        "{:?} {:?}",
        drive.now(),
        drive.sample(1)
    );
}

/// A car at 15 m/s, and one that stands in its way.
fn shunt(standing: CarDef) -> Scene {
    Scene::flat().car(plain_car(), Pose::IDENTITY, 15.0).car(standing, at([0.0, 0.0, 12.0]), 0.0)
}

#[test]
fn rules_masks_and_retirement_let_cars_pass_through_each_other() {
    let mut masked = plain_car();
    masked.chassis.mask = Layers::ALL & !Layers::CARS;
    let hits = |scene: Scene| collisions_between_cars(scene.drive().hold(2.0, controls().neutral()));
    assert_eq!(hits(shunt(plain_car())), 2);
    assert_eq!(hits(shunt(plain_car()).with(|scene| scene.content.rules.contact = false)), 0);
    assert_eq!(hits(shunt(masked.clone())), 0);
    assert_eq!(hits(Scene::flat().car(masked, Pose::IDENTITY, 15.0).car(plain_car(), at([0.0, 0.0, 12.0]), 0.0)), 0);
    assert_eq!(hits(shunt(plain_car()).command(Command::Retire(CarId::at_start(1)))), 0);
}

#[test]
fn a_car_put_down_on_another_is_a_ghost_until_it_is_clear() {
    let mut drive = shunt(plain_car()).drive();
    drive.order(Command::Teleport { car: CarId::at_start(0), pose: at([0.0, 0.0, 11.0]), speed: fx(0.0) });
    drive.hold(1.0, controls());
    assert!(drive.car(0).is_ghost() && drive.now().pace < 1e-3);
    (0..180).for_each(|_| _ = drive.step(&[controls().throttle(1.0)], &[]));
    assert!(!drive.car(0).is_ghost() && collisions(&drive) == 0 && drive.sample(1).pace < 1e-3);
}

#[test]
fn a_ghost_turns_solid_on_open_ground_while_other_cars_touch_elsewhere() {
    let scene =
        [-20.0, 0.0, PLAIN.size[0]].iter().fold(Scene::flat(), |it, &x| it.car(plain_car(), at([x, 0.0, 0.0]), 9.0));
    let mut drive = scene.drive();
    drive.hold(0.2, controls());
    drive.order(Command::Teleport { car: CarId::at_start(0), pose: at([-40.0, 0.0, 0.0]), speed: fx(0.0) });
    assert!(!drive.hold(0.1, controls()).car(0).is_ghost());
}

#[test]
fn respawning_without_a_course_rights_a_car_where_it_is_if_the_rules_allow() {
    for allowed in [true, false] {
        let scene = Scene::flat().with(|scene| scene.content.rules.respawn = allowed);
        let mut drive = scene.car(plain_car(), pose([7.0, 1.3, 3.0], [40.0, 0.0, 180.0]), 0.0).drive();
        let end = drive.hold(1.0, controls()).hold(1.0, controls().press(Buttons::RESPAWN)).now();
        assert_eq!(end.roll_deg.abs() < 0.01 && (end.position[1] - PLAIN.mass_height).abs() < 0.001, allowed);
        assert!((end.heading_deg - 40.0).abs() < 1.0 && distance(end.position, [7.0, 0.6, 3.0]) < 0.3);
        assert_eq!(
            drive.count(|kind| matches!(kind, EventKind::Respawned { .. })),
            usize::from(allowed),
            "once, though held"
        );
    }
}
