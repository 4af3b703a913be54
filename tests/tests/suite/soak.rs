//! Sixteen AI vehicles of every kind with contact, damage and random rollbacks, for as long as `REWHEEL_SOAK_MINUTES` says.

use allocation_counter::measure;
use rewheel_core::fx;
use rewheel_core::import::Scenario;
use rewheel_core::math::Random;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, EventKind, Snapshot, World};

const CARS: usize = 16;
const MODELS: [&str; 11] = [
    "'truck'",
    "'hatchback'",
    "'offroader'",
    "'motorcycle'",
    "{ base = 'coupe', aero.slipstream = 0.3, tyre = { heat = {}, wear = {} } }",
    "'ev'",
    "'kart'",
    "'formula'",
    "'tank'",
    "'tractor'",
    "'sedan'",
];

fn step(world: &mut World, scenario: &mut Scenario) {
    let mut inputs = [Input::default(); CARS];
    scenario.drivers.inputs(world, &mut inputs);
    // The AI hardly ever crashes, so every two seconds one car swerves.
    if world.tick() % 120 < 50 {
        inputs[(world.tick() / 120 * 7) as usize % CARS].steer =
            [i16::MAX, -i16::MAX][(world.tick() / 360 % 2) as usize];
    }
    // One car has a pit stop every ten seconds, or all would soon be wrecks.
    match world
        .car((world.tick() / 600) as usize % CARS)
        .filter(|_| world.tick().is_multiple_of(600))
        .map(|car| car.id())
    {
        Some(car) => {
            let recharge = Command::Recharge { car, kwh: fx!(20) };
            world.step(&inputs, &[Command::Repair(car), Command::ChangeTyres(car), recharge]);
        }
        None => world.step(&inputs, &[]),
    }
}

#[test]
fn a_long_race_under_rollbacks_keeps_its_memory_flat_and_ends_as_a_straight_run() {
    let minutes: u32 = std::env::var("REWHEEL_SOAK_MINUTES").map_or(2, |minutes| minutes.parse().unwrap());
    let ticks = minutes * 3600;
    let cars: String = (0..CARS).map(|car| format!("[[car]]\nmodel = {}\n", MODELS[car % MODELS.len()])).collect();
    let text = format!("physics = 2\ntrack = {{ file = 'demo', laps = 10000 }}\n{cars}");
    let mut scenario = Scenario::from_toml(&text, ".").unwrap();

    let (mut straight, mut twin, mut counts) = (scenario.world().unwrap(), scenario.clone(), [0; 2]);
    let straight = std::thread::spawn(move || {
        while straight.tick() < ticks {
            step(&mut straight, &mut twin);
            for event in straight.events() {
                counts[0] += u32::from(matches!(event.kind, EventKind::Collision { other_car: Some(_), .. }));
                counts[1] += u32::from(matches!(event.kind, EventKind::Damaged { .. }));
            }
        }
        (straight, counts)
    });

    let (mut world, mut random, mut rollbacks) = (scenario.world().unwrap(), Random::new(1), 0);
    let (mut saved, mut drivers) = (Snapshot::default(), scenario.drivers.clone());
    let mut run_until = |tick: u32| {
        while world.tick() < tick {
            if random.below(20) == 0 {
                world.save_into(&mut saved);
                drivers.clone_from(&scenario.drivers);
                let guess = [Input { steer: random.next_u64() as i16, throttle: 255, ..Input::default() }; CARS];
                (0..random.below(8)).for_each(|_| world.step(&guess, &[]));
                step(&mut world, &mut scenario);
                world.restore(&saved).unwrap();
                scenario.drivers.clone_from(&drivers);
                rollbacks += 1;
            }
            step(&mut world, &mut scenario);
        }
    };
    run_until(ticks / 2);
    let growth = measure(|| run_until(ticks)).bytes_current;

    let (straight, [collisions, harms]) = straight.join().unwrap();
    let laps = world.cars().map(|car| car.laps().count()).sum::<usize>();
    println!("{minutes} min: {laps} laps, {collisions} collisions, {harms} with damage, {rollbacks} rollbacks");
    println!("the heap grew by {growth} bytes in the second half; checksum {}", world.checksum());
    assert_eq!(world.checksum(), straight.checksum());
    assert!(collisions > 0 && harms > 0 && rollbacks > 0 && laps >= CARS * minutes as usize / 4);
    // Only the list of laps grows, in the world and in the snapshot, until it is full.
    let lists = 4 * laps * size_of::<rewheel_core::world::race::Lap>();
    assert!(growth <= lists as i64 + 16_384, "{growth} bytes");
}
