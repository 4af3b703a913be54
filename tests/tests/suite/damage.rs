//! Dents, panels, wheels, lamps and repair.

use rewheel_core::body::{BodyKind, Layers};
use rewheel_core::damage::Fixing;
use rewheel_core::math::{Fx, Pose};
use rewheel_core::vehicle::{Buttons, CarDef, Components, LightKind, PanelKind};
use rewheel_core::world::{CarId, Command, EventKind};
use rewheel_tests::*;

const CAR: CarId = CarId::at_start(0);

fn sedan() -> CarDef {
    CarDef::built_in("sedan").unwrap()
}

/// A car about to hit a wall that reaches so far to its right of its middle.
fn before_wall(car: CarDef, speed: f64, right_edge: f64) -> Scene {
    Scene::flat().block([20.0, 5.0, 2.0], [10.0 - right_edge, 2.5, 4.0]).car(car, Pose::IDENTITY, speed)
}

fn crashed(scene: Scene) -> Drive {
    let mut drive = scene.drive();
    drive.hold(2.0, controls().neutral());
    drive
}

fn crash(car: CarDef, speed: f64) -> Drive {
    crashed(before_wall(car, speed, 10.0))
}

fn front_bumper(drive: &Drive) -> Fixing {
    let first = drive
        .car(0)
        .def()
        .panel
        .iter()
        .position(|panel| panel.kind == PanelKind::Bumper && panel.position.z.is_positive());
    drive.car(0).panels().nth(first.unwrap()).unwrap().fixing
}

#[test]
fn damage_grows_with_speed_from_nothing_at_a_nudge() {
    let drives = [2.0, 6.0, 13.0, 30.0].map(|speed| crash(sedan(), speed));
    let damage = drives.each_ref().map(|drive| drive.car(0).damage());
    assert!(damage[0].is_zero() && damage.is_sorted_by(|a, b| a < b) && damage[3] < Fx::ONE, "{damage:?}");
    assert_eq!(drives.each_ref().map(front_bumper), [Fixing::Locked, Fixing::Locked, Fixing::Loose, Fixing::Detached]);
}

#[test]
fn damage_does_not_depend_on_where_in_a_tick_the_wall_is_met() {
    let damage = |tick_rate, start| {
        let scene =
            before_wall(sedan(), 14.0, 10.0).tick_rate(tick_rate).spawned(|spawn| spawn.pose = at([0.0, 0.0, start]));
        crashed(scene).car(0).damage().to_f64()
    };
    for (tick_rate, start) in [(60, -0.08), (60, -0.16), (30, 0.0), (240, 0.0)] {
        assert_near(damage(tick_rate, start), damage(60, 0.0), 0.1);
    }
}

#[test]
fn only_what_is_near_the_impact_is_harmed() {
    let mut drive = crashed(before_wall(sedan(), 12.0, -0.6));
    drive.hold(0.1, controls().press(Buttons::HIGH_BEAM));
    let car = drive.car(0);
    let beams = car
        .def()
        .light
        .iter()
        .zip(car.lights())
        .filter(|(light, _)| matches!(light.kind, LightKind::LowBeam | LightKind::HighBeam));
    for (light, shines) in beams {
        assert_eq!(shines, light.position.x.is_negative() || light.position.z.is_negative(), "{light:?}");
    }
    assert!(car.dents().count() > 0);
    for dent in car.dents() {
        assert!(dent.centre.x > fx(0.5) && dent.centre.z > fx(2.0) && dent.push.z < fx(-0.05), "{dent:?}");
    }
}

#[test]
fn dents_stop_at_their_limit_unless_it_is_zero() {
    let deepest = |limit: f64| {
        let mut car = sedan();
        car.damage.dent_limit = fx(limit);
        crash(car, 60.0).car(0).dents().map(|dent| dent.push.length().to_f64()).fold(0.0, f64::max)
    };
    assert_near(deepest(0.75), 0.75, 1e-4);
    assert!(deepest(0.0) > 1.1);
}

#[test]
fn a_panel_that_comes_off_is_a_body_for_five_seconds() {
    let mut drive = crash(sedan(), 32.0);
    let panels = |drive: &Drive| drive.world.bodies().filter(|body| body.kind() == BodyKind::Panel).count();
    assert_eq!(panels(&drive), drive.count(|kind| matches!(kind, EventKind::PartDetached { body: Some(_), .. })));
    assert!(
        panels(drive.hold(2.9, controls())) > 0
            && drive.world.bodies().all(|body| body.pose().position.y.is_positive())
    );
    assert_eq!(panels(drive.hold(0.3, controls())), 0);
}

#[test]
fn a_loose_panel_flaps_more_with_speed() {
    let mut car = sedan();
    car.panel[0].loose = true;
    let swing = |speed| {
        let mut drive = Scene::flat().car(car.clone(), Pose::IDENTITY, speed).drive();
        let angles =
            (0..60).map(|_| drive.step(&[], &[]).car(0).panels().map(|panel| panel.angle.to_f64()).collect::<Vec<_>>());
        let angles: Vec<f64> = angles
            .inspect(|angles| assert_eq!(angles[1], 0.0, "a locked panel stays shut"))
            .map(|angles| angles[0])
            .collect();
        angles.iter().fold(0.0, |most: f64, angle| most.max((angle - angles[0]).abs()))
    };
    assert!(swing(0.0) < 1e-4 && swing(10.0) > 0.005 && swing(30.0) > 2.0 * swing(10.0));
}

#[test]
fn switches_masks_and_definitions_spare_what_they_say() {
    let wreck = |scene: Scene| crashed(scene).car(0).damage_report();
    let intact = before_wall(sedan(), 0.0, 10.0).world().car(0).unwrap().damage_report();
    let without = |component| wreck(before_wall(sedan(), 40.0, 10.0).disable(component));
    assert_eq!(without(Components::DAMAGE), intact);
    let (no_dents, no_panels) = (without(Components::DENTS), without(Components::PANELS));
    assert!(no_dents.dents.is_empty() && no_dents.panels != intact.panels && no_dents.lights != intact.lights);
    assert!(no_panels.panels == intact.panels && no_panels.wheels != intact.wheels);
    assert_eq!(without(Components::WHEEL_DAMAGE).wheels, intact.wheels);
    assert_eq!(without(Components::LIGHT_DAMAGE).lights, intact.lights);

    let changed = |change: fn(&mut CarDef)| {
        let mut car = sedan();
        change(&mut car);
        wreck(before_wall(car, 70.0, 10.0))
    };
    assert_eq!(changed(|car| car.damage.mask = Layers::ALL & !Layers::LEVEL), intact);
    assert_eq!(changed(|car| car.damage.panels.multiplier = Fx::ZERO).panels, intact.panels);
    assert_eq!(changed(|car| car.light.iter_mut().for_each(|light| light.unbreakable = true)).lights, intact.lights);
    assert_eq!(changed(|car| car.panel[0].detachable = false).panels[0].fixing, Fixing::Loose);
    assert!(changed(|_| ()).wheels[0].detached && !changed(|car| car.damage.wheels_detach = false).wheels[0].detached);
}

#[test]
fn panels_take_an_impact_by_their_weights() {
    let lost = |kind, weigh| {
        let mut car = sedan();
        (car.panel[0].kind, car.damage.weigh_panels) = (kind, weigh);
        100.0 - crash(car, 9.0).car(0).damage_report().panels[0].strength.to_f64()
    };
    for (kind, weight) in
        [(PanelKind::Bumper, 1.5), (PanelKind::Boot, 1.2), (PanelKind::Bonnet, 1.0), (PanelKind::Door, 0.8)]
    {
        assert_near(lost(kind, true) / lost(kind, false), weight, 1e-4);
    }
}

/// The damage of one drive, on a fresh car that then coasts from 15 m/s.
fn coast_with_damage_of(wreck: &Drive) -> Drive {
    let damage = Box::new(wreck.car(0).damage_report());
    let mut drive =
        Scene::flat().car(sedan(), Pose::IDENTITY, 15.0).command(Command::SetDamage { car: CAR, damage }).drive();
    drive.hold(3.0, controls().neutral());
    drive
}

#[test]
fn a_bent_wheel_pulls_the_car_and_a_lost_one_drops_its_corner() {
    let bent = crashed(before_wall(sedan(), 22.0, -0.5));
    assert!(coast_with_damage_of(&bent).now().position[0] > 1.0, "it pulls toward the struck side");

    let wreck = crashed(before_wall(sedan(), 75.0, -0.5));
    assert!(wreck.count(|kind| matches!(kind, EventKind::WheelDetached { wheel: 0, body: Some(_), .. })) == 1);
    let dragging = coast_with_damage_of(&wreck);
    assert!(
        dragging.car(0).wheels().next().unwrap().load.is_zero()
            && dragging.now().pitch_deg < -1.0
            && dragging.now().pace < 13.0
    );
}

#[test]
fn a_repair_takes_its_time_or_none_and_leaves_no_trace() {
    let wreck = crash(sedan(), 70.0);
    let intact = before_wall(sedan(), 0.0, 10.0).world().car(0).unwrap().damage_report();
    let (mut slow, mut instant) = (wreck.clone(), wreck.clone());
    assert_eq!(instant.order(Command::Repair(CAR)).car(0).damage_report(), intact);

    slow.hold(1.0, controls().press(Buttons::REPAIR));
    assert!(
        slow.car(0).is_repairing()
            && slow.car(0).damage().is_positive()
            && slow.car(0).damage() < wreck.car(0).damage()
    );
    let depth = |drive: &Drive| drive.car(0).damage_report().dents[0].push.length().to_f64();
    assert_near(depth(&slow), depth(&wreck) / 2.0, 0.05);
    assert_eq!(slow.hold(1.1, controls()).car(0).damage_report(), intact);
    assert_eq!(slow.count(|kind| matches!(kind, EventKind::Repaired { .. })), 1);

    let mut forbidden = crashed(before_wall(sedan(), 30.0, 10.0).with(|scene| scene.content.rules.repair = false));
    assert!(forbidden.hold(3.0, controls().press(Buttons::REPAIR)).car(0).damage().is_positive());
}

#[test]
fn damage_goes_back_on_its_own_kind_of_car_only() {
    let damage = Box::new(crash(sedan(), 35.0).car(0).damage_report());
    for (model, fits) in [("sedan", true), ("coupe", false)] {
        let mut drive = Scene::flat().car(CarDef::built_in(model).unwrap(), Pose::IDENTITY, 0.0).drive();
        drive.order(Command::SetDamage { car: CAR, damage: damage.clone() });
        assert_eq!(drive.car(0).damage_report() == *damage, fits);
        assert_eq!(
            drive.car(0).damage().is_zero()
                && drive.events.iter().any(|event| matches!(event.kind, EventKind::CommandRefused { .. })),
            !fits
        );
    }
}
