use rewheel_core::math::Pose;
use rewheel_core::vehicle::{CarDef, Components};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

fn riding(speed: f64) -> Scene {
    on_asphalt("motorcycle", "sport", speed)
}

fn with(change: impl FnOnce(&mut CarDef), speed: f64) -> Scene {
    riding(speed).with(|scene| change(&mut scene.content.cars[0]))
}

/// After a steady bend: its lean, and the one that balances its path, in degrees.
fn leans(scene: &Scene, speed: f64, steer: f64) -> (f64, f64) {
    let mut drive = scene.drive();
    drive.run(8.0, |now| controls().steer(steer).cruise(speed, now.speed));
    let cornering = distance(drive.at(7.9).velocity, drive.now().velocity) / (drive.now().time - drive.at(7.9).time);
    (drive.now().roll_deg, (cornering / G).atan().to_degrees().copysign(steer))
}

#[test]
fn its_lean_is_the_arctangent_of_its_cornering_at_any_speed_and_tick_rate() {
    for (speed, tick_rate) in [(7.0, 60), (15.0, 30), (30.0, 120), (50.0, 60)] {
        for steer in [-0.9, 0.3] {
            let (lean, balancing) = leans(&riding(speed).tick_rate(tick_rate), speed, steer);
            assert!(lean.abs() > 10.0 && (lean - balancing).abs() < 1.0, "{lean}° for {balancing}° at {speed} m/s");
        }
    }
}

#[test]
fn steering_alone_balances_it_and_round_tyres_then_make_it_lean_further() {
    const CROWN: f64 = 0.06;
    let stiff = with(|car| car.rider.as_mut().unwrap().reach = fx(0.0), 20.0);
    let (lean, balancing) = leans(&stiff, 20.0, 0.6);
    // Cossalter, Motorcycle Dynamics, 4.1.2.
    let further = (CROWN * balancing.to_radians().sin() / (0.63 - CROWN)).asin().to_degrees();
    assert_near(lean - balancing, further, 0.15);
}

#[test]
fn the_rider_steers_out_of_a_bend_to_lean_into_it() {
    let mut drive = with(|car| car.rider.as_mut().unwrap().reach = fx(0.0), 20.0).drive();
    let to_the_right = controls().steer(0.5).throttle(0.1);
    assert!(drive.hold(0.1, to_the_right).car(0).steering_angle() > fx(0.005));
    assert!(drive.hold(3.0, to_the_right).car(0).steering_angle() < fx(-0.005));
}

#[test]
fn camber_thrust_gives_most_of_the_side_force_and_a_bend_compresses_its_springs() {
    let mut drive = riding(20.0).drive();
    drive.run(6.0, |now| controls().steer(0.4).cruise(20.0, now.speed));
    let (now, car) = (drive.now(), drive.car(0));
    assert!(now.roll_deg > 20.0 && now.sideslip_deg.abs() < 1.0, "{now:?}");
    // Each spring carries the cosine's inverse of its load at rest.
    let more = 280.0 * G * (now.roll_deg.to_radians().cos().recip() - 1.0);
    assert_near(car.wheels().map(|wheel| wheel.travel.to_f64() * 34000.0).sum(), more, 0.15);
}

#[test]
fn braking_compresses_a_raked_fork_by_its_force_times_the_rakes_tangent() {
    let dive = |rake: f64| {
        let mut drive = with(|car| car.axle[0].rake_deg = fx(rake), 30.0).drive();
        let front = drive.hold(2.0, controls().neutral().brake(0.3)).car(0).wheels().next().unwrap();
        (front.travel.to_f64(), -front.force[0].to_f64())
    };
    let [(upright, _), (raked, braking)] = [0.0, 24.0].map(dive);
    assert_near((raked - upright) * 34000.0, braking * 24.0_f64.to_radians().tan(), 0.1);
}

#[test]
fn it_lifts_a_wheel_under_throttle_and_brake_and_the_rider_holds_that_to_the_limit() {
    let pitches = |limit: f64| {
        let limited = |car: &mut CarDef| {
            let rider = car.rider.as_mut().unwrap();
            (rider.wheelie_deg, rider.stoppie_deg) = (fx(limit), fx(limit));
        };
        let mut wheelie = with(limited, 0.0).drive();
        let mut stoppie = with(limited, 30.0).drive();
        [
            wheelie.hold(5.0, controls().throttle(1.0)).most(|now| now.pitch_deg),
            stoppie.hold(2.5, controls().brake(1.0)).most(|now| -now.pitch_deg),
        ]
    };
    assert!(pitches(45.0).iter().all(|pitch| (20.0..45.0).contains(pitch)), "{:?}", pitches(45.0));
    assert!(pitches(12.0).iter().all(|pitch| *pitch < 12.0), "{:?}", pitches(12.0));
}

#[test]
fn without_the_aids_it_loops_and_falls_over_and_with_them_it_gets_up() {
    let unaided = |speed| riding(speed).disable(Components::AIDS).drive();
    assert!(unaided(0.0).hold(3.0, controls().throttle(1.0)).most(|now| now.pitch_deg) > 60.0);
    assert!(unaided(10.0).hold(6.0, controls().steer(0.1)).now().roll_deg.abs() > 60.0);
    for roll in [-100.0, 80.0, 180.0] {
        let lying = pose([0.0, if roll == 180.0 { 1.5 } else { 0.5 }, 0.0], [0.0, 0.0, roll]);
        let mut drive = Scene::flat().preset("sport").car(built_in("motorcycle"), lying, 0.0).drive();
        assert!(drive.hold(5.0, controls()).now().roll_deg.abs() < 1.0, "{:?}", drive.now());
        assert!(drive.hold(2.0, controls().throttle(0.5)).now().speed > 5.0);
    }
}

#[test]
fn no_hammering_at_a_keyboard_makes_it_fall_on_asphalt() {
    for (seed, preset) in (0..30).zip(["comfort", "sport", "arcade"].into_iter().cycle()) {
        let mut drive = on_asphalt("motorcycle", preset, 0.0).drive();
        assert!(drive.run(30.0, keyboard(seed, false)).worst_roll() < 60.0, "seed {seed} under {preset}");
    }
}

#[test]
fn it_finds_the_ground_of_a_mesh_at_its_furthest_lean() {
    let mesh = Scene::empty().grip(1.3).sheet([60, 60], |x, z| [x * 2.0 - 60.0, 0.02 * (x + z).sin(), z * 2.0 - 60.0]);
    let mut drive = mesh.preset("sport").car(built_in("motorcycle"), Pose::IDENTITY, 12.0).drive();
    drive.run(10.0, |now| controls().steer(1.0).cruise(12.0, now.speed));
    assert!((45.0..56.0).contains(&drive.worst_roll()), "{}", drive.worst_roll());
}
