//! Wheels on light things.

use super::*;
use rewheel_core::body::{BodyKind, PropDef};
use rewheel_core::geometry::Part;
use rewheel_core::vehicle::Components;
use rewheel_core::world::{Body, BodyId, CarSpawn, Command};
use rewheel_tests::manoeuvres::built_in;

#[test]
fn a_car_rides_over_what_a_crash_has_left_and_drags_it_along() {
    // A sedan sheds panels at a wall. Then both are taken away.
    let wall = PropDef::new(Part::cuboid(vec3([9.0, 3.0, 1.0]), vec3([0.0; 3])), None);
    let mut crashing = built_in("sedan");
    (crashing.damage.debris_time, crashing.damage.panels.multiplier) = (fx(60.0), fx(5.0));
    let mut drive = Scene::flat().prop(wall, at([0.0, 1.5, 6.0]), [0.0; 3]).car(crashing, Pose::IDENTITY, 18.0).drive();
    drive.hold(1.0, controls());
    let crashed = drive.car(0).id();
    drive.order(Command::DespawnCar(crashed)).order(Command::DespawnProp(BodyId::at_start(0))).hold(4.0, controls());
    let lowest = |body: &Body<'_>| body.pose().position.y;
    let panel = drive.world.bodies().filter(|body| body.kind() == BodyKind::Panel).min_by_key(lowest).unwrap();
    let (id, place) = (panel.id(), floats(panel.pose().position));

    let mut spawn = CarSpawn::new(0, at([place[0] - 0.79, 0.0, place[2] - 6.0]));
    spawn.speed = fx(3.0);
    drive.order(spawn);
    let (mut stood_on, mut fastest) = (false, 0.0_f64);
    for _ in 0..200 {
        drive.step(&[controls().cruise(3.0, drive.now().speed)], &[]);
        stood_on |=
            (0..4).any(|wheel| drive.car(0).wheel_contact(wheel).is_some_and(|contact| contact.body == Some(id)));
        fastest = fastest.max(drive.world.body(id).unwrap().velocity().length().to_f64());
    }
    assert!(stood_on && fastest > 0.05 && fastest < 8.0, "{stood_on}, at up to {fastest} m/s");
}

#[test]
fn a_plank_that_slides_into_a_wheel_from_the_side_throws_neither() {
    let plank = PropDef::new(Part::cuboid(vec3([0.6, 0.15, 0.6]), vec3([0.0; 3])), Some(fx(8.0)));
    let scene = Scene::flat().car(plain_car(), Pose::IDENTITY, 0.0).prop(
        plank,
        at([1.6, 0.075, PLAIN.offsets[0]]),
        [-4.0, 0.0, 0.0],
    );
    let mut drive = scene.drive();
    let mut fastest = 0.0_f64;
    for _ in 0..120 {
        drive.step(&[controls().brake(1.0)], &[]);
        fastest = fastest.max(drive.world.body(BodyId::at_start(1)).unwrap().velocity().length().to_f64());
    }
    assert!(drive.most(|now| now.roll_deg.abs()) > 0.5, "it never got under the wheel");
    assert!(
        fastest <= 4.0 && drive.most(|now| now.velocity[1]) < 0.5,
        "{fastest} m/s, and the car rose at {} m/s",
        drive.most(|now| now.velocity[1])
    );
}

#[test]
fn a_wheel_that_lands_on_a_spinning_log_is_not_thrown() {
    for tick_rate in [30, 60] {
        let log =
            Part::new(rewheel_core::geometry::Shape::Capsule { radius: fx(0.2), length: fx(0.5) }, Pose::IDENTITY);
        let roller = PropDef::new(log, None);
        let car = plain_car();
        let hub = [car.axle[0].track.to_f64() / 2.0, car.axle[0].offset.to_f64()];
        let scene = Scene::flat().tick_rate(tick_rate).car(car, Pose::IDENTITY, 0.0).disable(Components::POWERTRAIN);
        let mut drive = scene.prop(roller, pose([hub[0], -0.18, hub[1]], [0.0, 0.0, 90.0]), [0.0; 3]).drive();
        let (body, angular_velocity) = (BodyId::at_start(1), vec3([40.0, 0.0, 0.0]));
        drive.order(Command::SetMotion { body, velocity: vec3([0.0; 3]), angular_velocity });
        assert_eq!(drive.car(0).wheel_contact(0).unwrap().body, Some(body));
        for _ in 0..tick_rate / 4 {
            // A roller that stands 2 cm out of the road lifts the wheel by that, however fast it turns.
            let rise = drive.step(&[], &[]).car(0).velocity().y.to_f64();
            assert!(rise.abs() < 0.1, "{rise} m/s at {tick_rate} Hz");
        }
    }
}

#[test]
fn a_car_that_is_put_down_on_a_platform_stands_on_it_before_its_first_step() {
    let deck = PropDef::new(Part::cuboid(vec3([9.0, 1.0, 9.0]), vec3([0.0; 3])), None);
    let world = Scene::empty().prop(deck, at([0.0, -0.5, 0.0]), [0.0; 3]).car(plain_car(), Pose::IDENTITY, 0.0).world();
    assert_eq!(world.car(0).unwrap().wheel_contact(0).unwrap().body, Some(BodyId::at_start(0)));
}
