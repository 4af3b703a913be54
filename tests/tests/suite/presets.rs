//! The character of each built-in preset, and what any preset can set.

use rewheel_core::math::Curve;
use rewheel_core::vehicle::*;
use rewheel_core::world::{Command, EventKind};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

/// Twelve seconds at a keyboard, for each built-in car from four speeds.
fn hammered(preset: &str, with_handbrake: bool) -> impl Iterator<Item = (&'static str, Drive)> {
    let runs = POWERED.into_iter().flat_map(|name| [8.0, 20.0, 30.0, 45.0].map(|speed| (name, speed)));
    runs.zip(1..).map(move |((name, speed), seed)| {
        let mut drive = on_asphalt(name, preset, speed).drive();
        drive.run(12.0, keyboard(seed, with_handbrake));
        (name, drive)
    })
}

#[test]
fn simulation_adds_nothing() {
    let drive = |preset, behavior| {
        let mut drive = on_asphalt("coupe", preset, 20.0).spawned(|spawn| spawn.behavior = behavior).drive();
        drive.run(10.0, keyboard(7, true)).car(0).pose()
    };
    assert_eq!(drive("simulation", Behavior::World), drive("arcade", Behavior::Ignore));
    assert_ne!(drive("simulation", Behavior::World), drive("sport", Behavior::World));
    assert!(
        hammered("simulation", false).any(|(_, drive)| drive.worst_slide() > 90.0),
        "a keyboard can spin a bare car"
    );
}

#[test]
fn a_keyboard_spins_and_rolls_no_car_under_comfort_or_sport() {
    for preset in ["comfort", "sport"] {
        for (name, drive) in hammered(preset, false) {
            let (slide, roll) = (drive.worst_slide(), drive.worst_roll());
            assert!(slide < 22.0 && roll < 10.0, "the {name} slid {slide}° and rolled {roll}° under {preset}");
        }
    }
}

#[test]
fn arcade_cannot_be_spun_or_rolled_with_a_keyboard_even_on_the_handbrake() {
    for (name, drive) in hammered("arcade", true) {
        let (slide, roll) = (drive.worst_slide(), drive.worst_roll());
        assert!(slide < 30.0 && roll < 12.0, "the {name} slid {slide}° and rolled {roll}°");
    }
}

#[test]
fn under_sport_a_held_key_uses_most_of_the_grip_and_letting_go_straightens_the_car() {
    for (name, speed) in ["hatchback", "sedan", "coupe"].into_iter().flat_map(|name| [(name, 15.0), (name, 35.0)]) {
        let mut drive = on_asphalt(name, "sport", speed).drive();
        drive.hold(3.0, controls().steer(-1.0).throttle(1.0));
        let grip = built_in(name).tyre.sideways.peak()[1].to_f64() * 1.2 * G;
        let turning = drive.since(0.6).windows(2).map(|pair| distance(pair[0].velocity, pair[1].velocity) * 60.0);
        let least = turning.fold(f64::MAX, f64::min) / grip;
        assert!(
            least > 0.65 && drive.now().speed > 0.85 * speed,
            "the {name} at {speed} m/s: {least} {:?}",
            drive.now()
        );
        drive.hold(2.0, controls().throttle(1.0));
        assert!(drive.since(4.0).iter().all(|now| now.yaw_rate.abs() < 0.03), "the {name} at {speed} m/s");
    }
}

#[test]
fn comfort_turns_in_more_gently_and_revs_less_than_sport() {
    let [comfort, sport] = ["comfort", "sport"].map(|preset| {
        let tap =
            on_asphalt("sedan", preset, 30.0).drive().hold(0.15, controls().steer(-1.0)).hold(1.0, controls()).now();
        let revs = on_asphalt("sedan", preset, 0.0).drive().hold(10.0, controls().throttle(1.0)).most(|now| now.rpm);
        (tap.heading_deg, revs)
    });
    assert!(comfort.0 < 0.6 * sport.0 && comfort.1 < 0.85 * sport.1, "{comfort:?} {sport:?}");
    assert!((1.0..5.0).contains(&sport.0), "a tap changes lane, no more: {sport:?}");
}

#[test]
fn drift_holds_a_slide_through_a_whole_circle_on_throttle_and_counter_steer() {
    for (name, side) in [("coupe", 1.0), ("coupe", -1.0), ("sedan", 1.0), ("hatchback", 1.0), ("offroader", -1.0)] {
        let mut drive = on_asphalt(name, "drift", 15.0).drive();
        drive.hold(1.2, controls().steer(-side).throttle(1.0));
        let mut turned = 0.0;
        while turned < std::f64::consts::TAU {
            // The further the tail is out, the more the driver steers against it.
            let slide = -side * drive.now().sideslip_deg;
            let now = drive.step(&[controls().throttle(1.0).steer(side * (slide - 25.0) / 50.0)], &[]).now();
            turned += side * now.yaw_rate / 60.0;
            assert!(now.time < 2.0 || (20.0..50.0).contains(&slide) && now.pace > 8.0, "the {name}: {now:?}");
            assert!(now.time < 30.0, "the {name} does not come round");
            assert!(
                now.time < 3.0 || side * drive.car(0).steering_angle().to_f64() < 0.0,
                "the {name}'s wheels point out"
            );
        }
        assert!(drive.hold(3.0, controls()).now().sideslip_deg.abs() < 2.0, "lifting off ends it");
    }
}

#[test]
fn a_car_follows_the_worlds_preset_or_its_own_or_none() {
    let mut scene = Scene::flat();
    for (x, behavior) in [(0.0, Behavior::World), (10.0, Behavior::Own(1)), (20.0, Behavior::Ignore)] {
        scene = scene.car(plain_car(), at([x, 0.0, 0.0]), 0.0).spawned(|spawn| spawn.behavior = behavior);
    }
    let mut drive = scene.drive();
    let names = |drive: &Drive| [0, 1, 2].map(|slot| drive.car(slot).preset().map_or("", |each| &each.name).to_owned());
    assert_eq!(names(&drive), ["simulation", "comfort", ""]);
    assert_eq!(names(drive.order(Command::SetWorldPreset(4))), ["arcade", "comfort", ""]);
    assert_eq!([0, 1, 2].map(|slot| drive.car(slot).is_enabled(Components::ANGULAR_DRAG)), [true, false, false]);
    drive.order(Command::SetBehavior { car: CarId::at_start(2), behavior: Behavior::World });
    assert_eq!(names(drive.order(Command::SetWorldPreset(99))), ["arcade", "comfort", "arcade"]);
    drive.order(Command::SetBehavior { car: CarId::at_start(1), behavior: Behavior::Ignore });
    let changes = drive.events.iter().filter_map(|event| match event.kind {
        EventKind::PresetChanged { car, preset } => Some((car, preset)),
        _ => None,
    });
    assert_eq!(changes.collect::<Vec<_>>(), [(None, Some(4)), (Some(2), Some(4)), (Some(1), None)]);
}

#[test]
fn a_preset_drives_like_a_car_that_has_its_settings() {
    type Pair = (fn(&mut Preset), fn(&mut CarDef));
    fn slick() -> TyreCurves {
        let mut tyre = TyreCurves::default();
        tyre.sideways = Curve::new([[fx(0.0); 2], [fx(0.1), fx(0.6)]]);
        tyre
    }
    fn fit(axle: &mut AxleDef) {
        (axle.forward, axle.sideways) = (Some(slick().forward), Some(slick().sideways));
    }
    let pairs: [Pair; 6] = [
        (
            |set| set.differential = Some(DifferentialKind::Locked),
            |car| car.differential[0].kind = DifferentialKind::Locked,
        ),
        (|set| set.upshift_rpm = Some(fx(4000.0)), |car| car.gearbox.upshift_rpm = Some(fx(4000.0))),
        (|set| set.shift_time = Some(fx(1.0)), |car| car.gearbox.shift_time = fx(1.0)),
        (|set| set.front_tyre = Some(slick()), |car| fit(&mut car.axle[0])),
        (|set| set.rear_tyre = Some(slick()), |car| fit(&mut car.axle[1])),
        (|set| set.least_anti_roll = fx(15000.0), |car| car.axle[1].anti_roll = fx(15000.0)),
    ];
    let end = |scene: Scene| scene.drive().hold(7.0, controls().throttle(1.0).steer(0.05)).car(0).pose();
    for (index, (preset, car)) in pairs.into_iter().enumerate() {
        let by_preset = end(on_plain(plain_car(), 0.0).with(|scene| preset(&mut scene.content.presets[0])));
        assert_eq!(by_preset, end(on_plain(plain_with(car), 0.0)), "setting {index}");
        assert_ne!(by_preset, end(on_plain(plain_car(), 0.0)), "setting {index}");
    }
}

#[test]
fn steering_feel_scales_slows_limits_and_counters() {
    let angle = |seconds, input, change: fn(&mut SteeringFeel)| {
        let scene = on_plain(plain_car(), 20.0).with(|scene| change(&mut scene.content.presets[0].steering));
        scene.drive().hold(seconds, input).car(0).steering_angle().to_f64().to_degrees()
    };
    let (left, tick) = (controls().steer(-1.0), 1.0 / 60.0);
    assert_near(angle(tick, left, |_| ()), PLAIN.lock_deg, 0.001);
    let halving = |feel: &mut SteeringFeel| feel.lock = Curve::new([[fx(0.0), fx(1.0)], [fx(40.0), fx(0.0)]]);
    assert_near(angle(tick, left, halving), PLAIN.lock_deg / 2.0, 0.001);
    assert_near(angle(0.2, left, |feel| feel.sensitivity = Some(fx(2.0))), 0.4 * PLAIN.lock_deg, 0.001);
    assert_near(angle(tick, left, |feel| feel.limit = Some(fx(1.0))), 0.11_f64.to_degrees(), 0.001);
    assert!(angle(1.0, controls().steer(-0.1).handbrake(1.0), |feel| feel.counter_steer = fx(1.0)) < 0.0);
}
