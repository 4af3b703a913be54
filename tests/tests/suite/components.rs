//! Switching a car's systems, rolling them back, and the order of a tick's events.

use rewheel_core::math::Pose;
use rewheel_core::vehicle::*;
use rewheel_core::world::{CarSpawn, Command};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

fn switch(components: Components, switch: Switch) -> Command {
    Command::Switch { car: CarId::at_start(0), components, switch }
}

/// A coupe with every optional system, upgraded, under a preset that uses every aid.
fn loaded() -> Scene {
    let mut car = built_in("coupe");
    (car.turbo, car.fuel) = (Some(TurboDef::default()), Some(FuelDef::default()));
    car.limiter.insert(LimiterDef::default()).top_speed = fx(22.0);
    let scene = on_plain(car, 10.0).grip(0.7).preset("arcade").spawned(|spawn| spawn.upgrades.engine = 2);
    scene.with(|scene| scene.content.presets[4].drift = Some(DriftDef::default()))
}

fn workout(now: &Sample) -> Input {
    let flat_out = Input { nitrous: 255, ..controls().throttle(1.0).press(Buttons::LOW_BEAM) };
    match now.time {
        ..5.0 => flat_out,
        ..7.0 => flat_out.steer(1.0),
        _ => controls().steer(-1.0).brake(1.0),
    }
}

#[test]
fn switching_off_any_driving_system_changes_the_drive() {
    let outcome = |off: Components| {
        let mut drive = loaded().disable(off).drive();
        let car = drive.run(8.0, workout).car(0);
        (car.pose(), car.fuel(), car.is_light_on(LightKind::LowBeam))
    };
    let (all_on, for_crashes) = (outcome(Components::NONE), ["hitch", "punctures", "dents", "panels"]);
    let for_other_kinds = ["low_range", "centre_lock", "axle_locks", "retarder", "balance"];
    let is_a_cars =
        |name: &&str| !for_crashes.contains(name) && !for_other_kinds.contains(name) && !name.contains("damage");
    for name in Components::names().filter(is_a_cars) {
        assert_ne!(outcome(Components::named(name).unwrap()), all_on, "{name}");
    }
}

#[test]
fn every_system_rolls_back() {
    let mut drive = loaded().drive();
    for _ in 0..16 {
        let saved = drive.world.save();
        let first = drive.run(0.5, workout).world.checksum();
        drive.order(switch(Components::AIDS, Switch::Toggle)).run(0.5, keyboard(3, true));
        drive.world.restore(&saved).unwrap();
        assert_eq!(drive.run(0.5, workout).world.checksum(), first);
    }
}

#[test]
fn a_command_beats_the_car_which_beats_the_preset() {
    let car = plain_with(|car| (car.enable, car.disable) = (Components::ANGULAR_DRAG, Components::TCS));
    let mut drive = on_plain(car, 0.0).preset("sport").drive();
    let three = [Components::ABS, Components::TCS, Components::ANGULAR_DRAG];
    let mut after = |what| {
        drive.order(switch(three[0] | three[1] | three[2], what));
        three.map(|each| drive.car(0).is_enabled(each))
    };
    assert_eq!(after(Switch::Toggle), [false, true, false]);
    assert_eq!(after(Switch::Enable), [true; 3]);
    assert_eq!(after(Switch::Disable), [false; 3]);
    assert_eq!(after(Switch::Reset), [true, false, true]);
}

#[test]
fn enabling_a_group_brings_back_only_the_members_that_were_on() {
    let mut drive = on_plain(plain_car(), 0.0).preset("sport").disable(Components::TCS).drive();
    let aids = |drive: &Drive| [Components::ABS, Components::TCS].map(|each| drive.car(0).is_enabled(each));
    assert_eq!(aids(drive.order(switch(Components::AIDS, Switch::Disable))), [false, false]);
    assert_eq!(aids(drive.order(switch(Components::AIDS, Switch::Enable))), [true, false]);
}

#[test]
fn a_powertrain_that_is_switched_back_on_drives_away_without_the_key() {
    let mut drive = on_plain(plain_car(), 0.0).disable(Components::POWERTRAIN).drive();
    assert!(drive.hold(3.0, controls().throttle(1.0)).now().pace < 1e-4 && drive.now().rpm == 0.0);
    drive.order(switch(Components::POWERTRAIN, Switch::Toggle)).hold(2.0, controls().throttle(1.0));
    assert!(drive.now().speed > 5.0);
}

#[test]
fn without_wheels_a_car_lies_on_its_body() {
    let mut drive = on_plain(plain_car(), 0.0).disable(Components::WHEELS).drive();
    assert_near(drive.hold(3.0, controls()).now().position[1], PLAIN.mass_height - PLAIN.clearance, 0.03);
}

#[test]
fn events_come_as_commands_in_their_order_and_then_by_stage_and_car() {
    let mut drive = Scene::empty().plane(Pose::IDENTITY, 4).with(|scene| scene.content.cars.push(plain_car())).drive();
    let spawn = |x| CarSpawn::new(0, at([x, 0.0, 0.0])).into();
    let commands = [spawn(0.0), Command::SetWorldPreset(2), spawn(10.0), Command::SetWorldPreset(77)];
    drive.step(&[controls().neutral().press(Buttons::IGNITION); 2], &commands);
    let got = drive.events.iter().map(|event| serde_json::to_value(event).unwrap());
    let got: Vec<String> = got.map(|json| format!("{} {}", json["kind"].as_str().unwrap(), json["car"])).collect();
    let stages: [&[&str]; 2] = [&["engine_stopped", "gear_changed"], &["tyre_deflated"; 4]];
    let of_car = |kinds: &[&str], car: usize| kinds.iter().map(|kind| format!("{kind} {car}")).collect::<Vec<_>>();
    let by_car = stages.into_iter().flat_map(|kinds| [of_car(kinds, 0), of_car(kinds, 1)].concat());
    let by_command = ["spawned 0", "preset_changed null", "spawned 1", "command_refused null"].map(String::from);
    assert_eq!(got, by_command.into_iter().chain(by_car).collect::<Vec<_>>());
}
