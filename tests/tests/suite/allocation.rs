//! A warm world steps, saves and restores without touching the heap.

use allocation_counter::measure;
use rewheel_core::import::Scenario;
use rewheel_core::vehicle::{CarDef, Input};
use rewheel_core::world::{Edition, EventKind, Snapshot, World};
use rewheel_tests::{Gadgets, Pedals, Scene, controls, pose};

/// Ticks that a frame resimulates.
const DEPTH: usize = 4;

/// Plays frames as a rollback session does, and returns how many allocations they made after the first.
fn allocations(mut world: World, frames: u32, mut drive: impl FnMut(&World, &mut [Input])) -> u64 {
    let (mut ring, mut inputs) = (<[Snapshot; DEPTH]>::default(), vec![controls(); world.car_slots()]);
    let mut frame = || {
        for snapshot in &mut ring {
            drive(&world, &mut inputs);
            world.step(&inputs, &[]);
            world.save_into(snapshot);
            std::hint::black_box(world.checksum());
        }
        world.restore(&ring[0]).unwrap();
    };
    frame();
    measure(|| (1..frames).for_each(|_| frame())).count_total
}

#[test]
fn the_counter_sees_a_cold_tick_allocate() {
    let mut world = Scene::flat().car(CarDef::default(), pose([0.0; 3], [0.0; 3]), 0.0).world();
    assert!(measure(|| world.step(&[], &[])).count_total > 0);
}

#[test]
fn a_race_on_a_mesh_allocates_nothing() {
    for edition in [Edition::Physics1, Edition::NEWEST] {
        let Scenario { definitions, start, mut drivers, .. } = Scenario::demo_in(edition);
        let world = World::new(definitions, &start).unwrap();
        drivers.prepare(&world);
        assert_eq!(allocations(world, 1200, |world, inputs| drivers.inputs(world, inputs)), 0);
    }
}

#[test]
fn every_kind_of_vehicle_allocates_nothing() {
    let add = |scene: Scene, (index, name): (u32, &&str)| {
        let mut car = Edition::NEWEST.car(name).unwrap();
        (car.tyre.heat, car.aero.slipstream) = (Some(Default::default()), rewheel_tests::fx(0.3));
        scene.car(car, pose([200.0 * f64::from(index), 0.0, 0.0], [0.0; 3]), 5.0)
    };
    let world = (0..).zip(Edition::NEWEST.car_names()).fold(Scene::flat().preset("sport"), add).world();
    assert_eq!(allocations(world, 200, |_, inputs| inputs.fill(controls().throttle(0.5).steer(0.2))), 0);
}

#[test]
fn a_games_component_allocates_nothing() {
    let scene = Scene::flat().car(CarDef::default(), pose([0.0; 3], [0.0; 3]), 0.0);
    let world = scene.with(|scene| scene.content.add_component(&Gadgets::default())).world();
    let custom = [Gadgets::ROCKET | Gadgets::HUB_MOTORS, 0, 0, 0];
    assert_eq!(allocations(world, 200, |_, inputs| inputs[0].custom = custom), 0);
}

#[test]
fn a_first_crash_with_damage_and_debris_allocates_nothing() {
    let mut scene = Scene::flat();
    for (index, name) in ["hatchback", "sedan", "coupe", "offroader", "truck"].iter().cycle().take(8).enumerate() {
        let heading = 45.0 * index as f64;
        let (sine, cosine) = heading.to_radians().sin_cos();
        let place = pose([-25.0 * sine, 0.0, -25.0 * cosine], [heading, 0.0, 0.0]);
        scene = scene.car(CarDef::built_in(name).unwrap(), place, 30.0);
    }
    let scene = (0..5).fold(scene, |scene, level| scene.loose_box([1.0; 3], 20.0, [0.0, 0.5 + f64::from(level), 0.0]));
    let mut parts_lost = 0;
    let count = allocations(scene.world(), 400, |world, inputs| {
        inputs.fill(controls().throttle(1.0));
        parts_lost +=
            world.events().iter().filter(|event| matches!(event.kind, EventKind::PartDetached { .. })).count();
    });
    assert!(parts_lost > 0);
    assert_eq!(count, 0);
}
