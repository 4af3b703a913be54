//! The engine and all that feeds it, the clutch and the differentials.

use rewheel_core::geometry::Shape;
use rewheel_core::vehicle::*;
use rewheel_core::world::{Command, EventKind};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

const RPM: f64 = 60.0 / std::f64::consts::TAU;
const CAR: CarId = CarId::at_start(0);

/// The engine's rad/s for each m/s.
fn reach(gear: usize) -> f64 {
    PLAIN.ratios[gear - 1] * PLAIN.final_drive / PLAIN.wheel_radius
}

fn in_third() -> Input {
    controls().gear(Gear::Number(3))
}

/// The acceleration in third gear from 15 m/s, once it is steady.
fn pull(car: CarDef, input: Input) -> f64 {
    on_plain(car, 15.0).drive().hold(3.0, input).acceleration_since(2.0)
}

fn stops(drive: &Drive) -> usize {
    drive.count(|kind| matches!(kind, EventKind::EngineStopped { .. }))
}

#[test]
fn torque_reaches_the_road_through_the_gears_less_losses_and_inertia() {
    let mass = PLAIN.rolling_mass() + PLAIN.efficiency * PLAIN.engine_inertia * reach(3).powi(2);
    assert_near(pull(plain_car(), in_third().throttle(1.0)), PLAIN.torque * reach(3) * PLAIN.efficiency / mass, 0.01);
}

#[test]
fn a_free_engine_idles_revs_by_its_inertia_and_stops_at_the_limiter() {
    let mut drive = on_plain(plain_car(), 0.0).drive();
    assert_near(drive.hold(1.0, controls().neutral()).now().rpm, 850.0, 0.001);
    let gained = drive.hold(0.2, controls().neutral().throttle(1.0)).now().rpm - 850.0;
    assert_near(gained, PLAIN.torque / PLAIN.engine_inertia * 0.2 * RPM, 0.01);
    assert_near(drive.hold(2.0, controls().neutral().throttle(1.0)).most(|sample| sample.rpm), 6500.0, 0.001);
    assert_near(drive.hold(8.0, controls().neutral()).now().rpm, 850.0, 0.001);
}

#[test]
fn a_shut_throttle_brakes_in_proportion_to_the_engines_speed() {
    let mut drive = on_plain(plain_car(), 25.0).drive();
    let got = drive.hold(3.0, in_third()).acceleration_since(2.0);
    let torque = 0.2 * PLAIN.torque * drive.at(2.5).rpm / 6500.0;
    assert_near(-got, torque * reach(3) / (PLAIN.rolling_mass() + PLAIN.engine_inertia * reach(3).powi(2)), 0.02);
}

#[test]
fn the_key_stops_the_engine_and_the_starter_takes_its_time() {
    let mut drive = on_plain(plain_car(), 0.0).drive();
    drive.hold(0.1, controls().press(Buttons::IGNITION)).hold(3.0, controls().throttle(1.0));
    assert!(stops(&drive) == 1 && drive.now().rpm == 0.0 && drive.now().pace < 1e-3);
    assert!(!drive.hold(0.55, controls().press(Buttons::IGNITION)).car(0).is_engine_running());
    assert!(drive.hold(0.1, controls()).car(0).is_engine_running());
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::EngineStarted { .. })), 1);
    assert!(drive.hold(2.0, controls().throttle(1.0)).now().speed > 5.0);
}

#[test]
fn a_turbo_builds_its_boost_with_a_lag_and_none_at_low_revs() {
    let turbo = |full_rpm: f64| plain_with(|car| car.turbo.insert(TurboDef::default()).full_rpm = fx(full_rpm));
    let mut drive = on_plain(turbo(2000.0), 15.0).drive();
    drive.hold(1.0, in_third()).hold(0.6, in_third().throttle(1.0));
    assert_near(drive.car(0).boost().to_f64(), 1.0 - (-1.0_f64).exp(), 0.02);
    assert!(drive.hold(1.0, in_third()).car(0).boost() < fx(0.01));
    let [bare, boosted, dormant] =
        [plain_car(), turbo(2000.0), turbo(12000.0)].map(|car| pull(car, in_third().throttle(1.0)));
    assert_near(boosted, 1.3 * bare, 0.01);
    assert_eq!(dormant, bare);
}

#[test]
fn nitrous_adds_torque_until_it_is_empty_and_recharges_when_let_go() {
    let (car, flat_out) = (plain_with(|car| car.nitrous = Some(NitrousDef::default())), in_third().throttle(1.0));
    let (boosted, bare) = (Input { nitrous: 255, ..flat_out }, pull(plain_car(), flat_out));
    assert_near(pull(car.clone(), boosted), 1.5 * bare, 0.01);
    assert_eq!(pull(plain_car(), boosted), bare);

    let mut drive = on_plain(car, 10.0).drive();
    assert_near(drive.hold(7.0, boosted).acceleration_since(6.0), bare, 0.01);
    assert_eq!(drive.car(0).nitrous(), Some(fx(0.0)));
    assert_near(drive.hold(6.0, in_third()).car(0).nitrous().unwrap().to_f64(), 6.0 / 30.0, 0.001);
}

#[test]
fn fuel_drains_by_speed_and_work_and_an_empty_tank_stops_the_engine() {
    let car = plain_with(|car| car.fuel.insert(FuelDef::default()).capacity = fx(1.0));
    let burnt = |drive: &Drive| 1.0 - drive.car(0).fuel().unwrap().to_f64();
    assert_near(burnt(on_plain(car.clone(), 0.0).drive().hold(18.0, controls())), 0.8 * 18.0 / 3600.0, 0.01);

    let mut drive = on_plain(car, 15.0).drive();
    let before = burnt(drive.hold(1.0, in_third().throttle(1.0)));
    let (after, rpm) = (burnt(drive.hold(2.0, in_third().throttle(1.0))), drive.at(2.0).rpm);
    assert_near(after - before, (0.8 * rpm / 850.0 + 0.33 * PLAIN.torque * rpm / RPM / 1000.0) * 2.0 / 3600.0, 0.01);

    drive.order(Command::Refuel { car: CAR, litres: fx(after - 0.999) }).hold(2.0, in_third().throttle(1.0));
    assert!(stops(&drive) == 1 && drive.acceleration_since(4.0) < 0.01);
    drive.order(Command::Refuel { car: CAR, litres: fx(5.0) });
    assert_eq!(drive.car(0).fuel(), Some(fx(1.0)));
    drive.hold(3.0, in_third().throttle(1.0).press(Buttons::IGNITION));
    assert!(drive.acceleration_since(7.0) > 1.0);
}

#[test]
fn the_limiter_holds_a_speed_overall_by_gear_and_in_reverse() {
    let car = plain_with(|car| {
        let limiter = car.limiter.insert(LimiterDef::default());
        (limiter.top_speed, limiter.by_gear, limiter.reverse) = (fx(20.0), vec![fx(6.0)], Some(fx(4.0)));
        car.aero.drag_area = fx(1.0);
    });
    // Left to itself, the gearbox takes second at the limit of first.
    for (gear, limit) in [(Gear::Drive, 20.0), (Gear::Number(1), 6.0), (Gear::Reverse, 4.0)] {
        let mut drive = on_plain(car.clone(), 0.0).drive();
        drive.hold(15.0, controls().gear(gear).throttle(1.0));
        assert!(drive.since(11.0).iter().all(|now| (now.pace - limit).abs() < 0.35), "{gear:?}: {:?}", drive.now());
        assert!(drive.gears_since(1.0).is_sorted());
    }
}

#[test]
fn an_automatic_clutch_slips_to_pull_away_then_locks_and_never_stalls_or_creeps() {
    let mut drive = on_plain(plain_car(), 0.0).grip(1.5).drive();
    assert!(drive.hold(2.0, controls()).now().pace < 1e-4);
    let slipping = drive.hold(0.5, controls().throttle(1.0)).now();
    assert_near(slipping.rpm, 850.0 + 0.25 * (6500.0 - 850.0), 0.01);
    assert!(slipping.speed > 1.0 && slipping.speed * reach(1) * RPM < slipping.rpm / 2.0);
    drive.hold(2.0, controls().throttle(1.0));
    assert_near(drive.now().rpm, drive.spins()[2] * PLAIN.wheel_radius * reach(1) * RPM, 0.001);
    drive.hold(4.0, controls().brake(1.0));
    assert!(stops(&drive) == 0 && drive.now().pace < 1e-3);
}

#[test]
fn a_manual_clutch_stalls_unless_its_pedal_is_down() {
    let stalls = |clutch| {
        let scene = on_plain(plain_with(|car| car.clutch.mode = ClutchMode::Manual), 10.0);
        stops(scene.drive().hold(4.0, Input { clutch, ..controls().brake(0.3) }))
    };
    assert_eq!([stalls(0), stalls(255)], [1, 0]);
}

#[test]
fn a_slipping_clutch_passes_its_capacity() {
    let got = pull(plain_with(|car| car.clutch.capacity = fx(0.5)), in_third().throttle(1.0));
    assert_near(got, 0.5 * PLAIN.torque * reach(3) * PLAIN.efficiency / PLAIN.rolling_mass(), 0.01);
    assert!(pull(plain_car(), Input { clutch: 255, ..in_third().throttle(1.0) }).abs() < 1e-4);
}

#[test]
fn the_brakes_beat_the_throttle() {
    for (name, preset) in POWERED.into_iter().flat_map(|name| [(name, "simulation"), (name, "sport")]) {
        let mut drive = on_asphalt(name, preset, 20.0).drive();
        drive.hold(12.0, controls().throttle(1.0).brake(1.0));
        let moved = distance(drive.at(9.0).position, drive.now().position);
        assert!(moved < 0.005, "the {name} moved {moved} m under {preset}");
    }
}

#[test]
fn without_the_brake_override_a_strong_engine_drags_locked_wheels_along() {
    let mut coupe = built_in("coupe");
    coupe.engine.brake_override = fx(0.0);
    assert!(on_plain(coupe, 10.0).drive().hold(4.0, controls().throttle(1.0).brake(1.0)).now().pace > 1.0);
}

fn with_differential(kind: DifferentialKind) -> CarDef {
    plain_with(|car| car.differential[0].kind = kind)
}

#[test]
fn with_one_wheel_on_ice_the_other_gets_what_the_differential_allows() {
    // The speed, and the left wheel's spin over the right's.
    let pull_away = |kind| {
        let ice = Shape::Box { size: vec3([10.0, 1.0, 200.0]) };
        let halves = Scene::empty().block([10.0, 1.0, 200.0], [-5.0, -0.5, 0.0]).solid(ice, at([5.0, -0.5, 0.0]), 5);
        let halves = halves.with(|scene| scene.content.surfaces[5].forward_grip = fx(0.1));
        let mut drive = halves.car(with_differential(kind), at([0.0; 3]), 0.0).drive();
        drive.hold(2.0, controls().gear(Gear::Number(1)).throttle(0.6));
        (drive.now().speed, drive.spins()[2] / drive.spins()[3])
    };
    use DifferentialKind::*;
    let [open, limited, locked, direct] = [Open, Limited, Locked, Direct].map(pull_away);
    assert!(open.1 > 5.0 && limited.0 > 1.2 * open.0 && locked.0 > limited.0, "{open:?} {limited:?} {locked:?}");
    assert_near(locked.1, 1.0, 0.001);
    assert!(direct.1 > 5.0 && direct.0 > open.0, "{direct:?} {open:?}");
}

#[test]
fn an_open_differential_lets_the_outer_wheel_run_faster_and_a_locked_one_widens_the_turn() {
    let [open, locked] = [DifferentialKind::Open, DifferentialKind::Locked].map(|kind| {
        let mut drive = on_plain(with_differential(kind), 4.0).drive();
        drive.run(5.0, |now| controls().steer(-0.6).cruise(4.0, now.speed));
        drive
    });
    assert_near((open.spins()[3] - open.spins()[2]) * PLAIN.wheel_radius, open.now().yaw_rate * PLAIN.track, 0.02);
    assert_near(locked.spins()[3], locked.spins()[2], 0.001);
    assert!(locked.now().yaw_rate < 0.95 * open.now().yaw_rate);
}

#[test]
fn differentials_decide_which_axles_pull_and_share_the_torque() {
    let driven = |shares: &[(u8, f64)]| {
        plain_with(|car| {
            let usual = car.differential.remove(0);
            for &(axle, share) in shares {
                let mut each = usual.clone();
                (each.axle, each.share) = (axle, fx(share));
                car.differential.push(each);
            }
        })
    };
    let mut split = on_plain(driven(&[(0, 1.0), (1, 3.0)]), 15.0).drive();
    let spinning_up = split.hold(3.0, in_third().throttle(1.0)).acceleration_since(2.0) / PLAIN.wheel_radius.powi(2);
    let forces: Vec<f64> = split.car(0).wheels().map(|wheel| wheel.force[0].to_f64() + spinning_up).collect();
    assert_near(forces[2] / forces[0], 3.0, 0.02);

    // On ice each driven axle pulls with its load, which acceleration moves rearward: a = μ·g·b / (L ± μ·h).
    let on_ice = |shares: &[(u8, f64)]| {
        let mut drive = on_plain(driven(shares), 0.0).grip(0.15).drive();
        drive.hold(2.0, controls().gear(Gear::Number(1)).throttle(1.0)).acceleration_since(1.0)
    };
    let (grip, length) = (0.15 * PLAIN.sliding_grip, PLAIN.wheelbase());
    assert_near(on_ice(&[(0, 1.0)]), grip * G * -PLAIN.offsets[1] / (length + grip * PLAIN.mass_height), 0.03);
    assert_near(on_ice(&[(1, 1.0)]), grip * G * PLAIN.offsets[0] / (length - grip * PLAIN.mass_height), 0.03);
    assert!(on_ice(&[(0, 1.0), (1, 1.0)]) > 0.95 * grip * G);
}
