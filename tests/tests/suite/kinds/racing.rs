use crate::circuit::{DEMO, Entries, ai};
use rewheel_core::import::Scenario;
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::CarDef;
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

/// In a left-hand bend at 6 m/s: the load on the inner rear wheel, and the share of the steering's yaw rate that it gets.
fn in_a_tight_bend(kart: CarDef) -> (f64, f64) {
    const STEER: f64 = 0.6;
    let mut drive = on_plain(kart, 6.0).grip(1.2).drive();
    drive.run(4.0, |now| controls().steer(-STEER * now.time.min(1.0)).cruise(6.0, now.speed));
    let spins = drive.spins();
    assert_near(spins[2], spins[3], 0.02);
    let geometric = drive.now().speed * (STEER * 26.0_f64).to_radians().tan() / 1.05;
    (drive.car(0).wheels().nth(2).unwrap().load.to_f64(), drive.now().yaw_rate / geometric)
}

#[test]
fn caster_lifts_a_karts_inner_rear_wheel_so_that_it_turns_without_a_differential() {
    let at_rest = 165.0 * G * 0.6 / 1.05 / 2.0;
    let mut upright = built_in("kart");
    upright.axle[0].caster_deg = fx(0.0);
    let [(lifted, turning), (loaded, ploughing)] = [built_in("kart"), upright].map(in_a_tight_bend);
    assert!(lifted < 0.25 * at_rest && loaded > lifted + 0.2 * at_rest, "{lifted} and {loaded} N");
    assert!(turning > 0.85 && turning > ploughing, "{turning} and {ploughing}");
}

#[test]
fn a_formula_cars_wings_load_its_tyres_without_bottoming_it_out() {
    let mut drive = on_asphalt("formula", "sport", 0.0).drive();
    let mut loads = Vec::new();
    for input in [controls().throttle(1.0); 20 * 60].into_iter().chain([controls().brake(1.0); 120]) {
        let car = drive.step(&[input], &[]).car(0);
        assert!(car.wheels().all(|wheel| wheel.travel < car.def().axle[usize::from(wheel.axle)].bump));
        loads.push(car.wheels().map(|wheel| wheel.load.to_f64()).sum::<f64>());
        assert_eq!(drive.world.contacts().count(), 0);
    }
    let speed = drive.at(20.0).speed;
    assert!(speed > 80.0 && drive.gears_since(0.0).contains(&8));
    assert_near(loads[20 * 60 - 1], 780.0 * G + 0.5 * 1.225 * 4.1 * speed * speed, 0.01);
    assert!(speed - drive.at(20.5).speed > 0.5 * 3.0 * G, "it brakes at over 3 g");
}

#[test]
fn the_ai_takes_each_kind_round_a_circuit_cleanly() {
    for name in ["ev", "kart", "formula", "motorcycle", "tank", "tractor"] {
        let mut entries = Entries::on(&DEMO).car(built_in(name), DEMO.grid[0], ai());
        entries.preset = "sport";
        let mut race = entries.start();
        race.run(150);
        assert!(race.finished_cleanly(0) && race.collisions() == 0, "{name}");
    }
}

#[test]
fn a_scenario_lets_the_ais_rider_balance_under_any_preset() {
    let text = "physics = 2\nbehavior = 'simulation'\nseconds = 100\ntrack.file = 'demo'\ntrack.laps = 1\ncar = [{ model = 'motorcycle' }]";
    let drive = Drive::to_the_end(Runner::new(&Scenario::from_toml(text, "").unwrap()).unwrap());
    assert!(drive.car(0).finished() && drive.worst_roll() < 55.0);
}
