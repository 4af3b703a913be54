//! Shifting, by hand and by itself.

use rewheel_core::vehicle::{Buttons, CarDef, Gear, GearboxMode};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

fn with_mode(mode: GearboxMode) -> CarDef {
    plain_with(|car| car.gearbox.mode = mode)
}

#[test]
fn a_manual_gearbox_shifts_once_for_each_press_and_never_by_itself() {
    let mut drive = on_plain(with_mode(GearboxMode::Manual), 0.0).drive();
    assert_eq!(drive.hold(8.0, controls().throttle(1.0)).gears_since(0.0), [1]);
    for button in [[Buttons::SHIFT_UP; 4], [Buttons::SHIFT_DOWN; 4]].concat() {
        drive.hold(0.5, controls().press(button)).hold(0.1, controls());
    }
    drive.hold(0.5, controls().press(Buttons::SHIFT_DOWN)).hold(4.0, controls().brake(1.0));
    drive.hold(0.5, controls().press(Buttons::SHIFT_UP));
    assert_eq!(drive.gears_since(0.0), [1, 2, 3, 4, 3, 2, 1, 0, -1, 0]);
}

#[test]
fn an_automatic_shifts_up_at_its_threshold_and_passes_no_torque_meanwhile() {
    let car = plain_with(|car| (car.gearbox.upshift_rpm, car.gearbox.shift_time) = (Some(fx(5000.0)), fx(0.5)));
    let mut drive = on_plain(car, 0.0).grip(1.5).drive();
    assert_eq!(drive.hold(25.0, controls().throttle(1.0)).gears_since(0.0), [1, 2, 3, 4]);
    for pair in drive.trace.windows(2).filter(|pair| pair[1].gear > pair[0].gear) {
        assert_near(pair[0].rpm, 5000.0, 0.01);
        let speed = |after: f64| drive.at(pair[0].time + after).speed;
        assert!((speed(0.5) - speed(0.1)).abs() < 0.01 && speed(0.8) > speed(0.5) + 0.2);
    }
}

#[test]
fn it_kicks_down_on_full_throttle_and_comes_down_to_first_for_a_stop() {
    let mut drive = on_plain(built_in("sedan"), 17.0).drive();
    let cruising = drive.run(10.0, |now| controls().cruise(17.0, now.speed)).now().gear;
    assert!(drive.hold(2.0, controls().throttle(1.0)).now().gear < cruising, "{:?}", drive.gears_since(0.0));
    assert_eq!(drive.hold(10.0, controls().brake(0.4)).now().gear, 1);
}

#[test]
fn it_does_not_hunt_at_a_steady_speed_or_a_steady_throttle_on_any_hill() {
    for (name, degrees) in POWERED.into_iter().flat_map(|name| [0.0, 4.0, 10.0].map(|degrees| (name, degrees))) {
        let hill = pose([0.0; 3], [0.0, degrees, 0.0]);
        let scene = |speed| Scene::empty().tick_rate(30).plane(hill, 0).car(built_in(name), hill, speed);
        let turns = |gears: Vec<i8>| gears.windows(3).filter(|run| (run[0] < run[1]) != (run[1] < run[2])).count();
        for speed in [6.0, 14.0, 27.0] {
            let gears = scene(speed).drive().run(30.0, |now| controls().cruise(speed, now.speed)).gears_since(5.0);
            assert!(turns(gears.clone()) == 0, "the {name} at {speed} m/s on {degrees}°: {gears:?}");
        }
        for throttle in [0.3, 0.6, 1.0] {
            let gears = scene(0.0).drive().hold(40.0, controls().throttle(throttle)).gears_since(0.0);
            assert!(turns(gears.clone()) <= 1, "the {name} at {throttle} throttle on {degrees}°: {gears:?}");
        }
    }
}

#[test]
fn the_brake_pressed_anew_at_a_standstill_reverses_only_an_automatic() {
    let backs = |mode| {
        let mut drive = on_plain(with_mode(mode), 10.0).drive();
        assert!(drive.hold(4.0, controls().brake(1.0)).now().pace < 1e-3, "holding the brake only stops");
        let back = drive.hold(0.2, controls()).hold(2.0, controls().brake(1.0)).now().speed;
        assert!(drive.hold(4.0, controls().throttle(1.0)).now().speed < 20.0);
        (back < -3.0, drive.hold(0.1, controls()).hold(2.0, controls().throttle(1.0)).now().speed > 3.0)
    };
    assert_eq!([backs(GearboxMode::Automatic), backs(GearboxMode::Dnrp)], [(true, true), (false, true)]);
}

#[test]
fn reverse_and_park_wait_until_the_car_has_nearly_stopped() {
    for gear in [Gear::Reverse, Gear::Park] {
        let mut drive = on_plain(plain_car(), 20.0).drive();
        assert_near(drive.hold(2.0, controls().gear(gear).throttle(1.0)).now().speed, 20.0, 0.001);
        drive.hold(4.0, controls().gear(gear).brake(1.0)).hold(2.0, controls().gear(gear).throttle(1.0));
        if gear == Gear::Park {
            assert!(drive.now().pace < 1e-3);
            continue;
        }
        // The rear wheels spin, so it backs up as hard as their sliding grip allows.
        let on_rear = PLAIN.offsets[0] / PLAIN.wheelbase();
        let inertia = (1.0 + PLAIN.rolling_mass() / PLAIN.mass) / 2.0
            + PLAIN.sliding_grip * PLAIN.mass_height / PLAIN.wheelbase();
        assert_near(drive.at(7.0).speed - drive.now().speed, PLAIN.sliding_grip * G * on_rear / inertia, 0.01);
    }
}
