//! What the solver promises beside its physics: locality, the same bits on every back end, and capacities.

use crate::bodies::{ball, body, cuboid, place};
use bytemuck::{Pod, Zeroable};
use rewheel_core::math::{Lanes, Pose};
use rewheel_core::vehicle::{Buttons, CarDef};
use rewheel_core::world::game::{Component, State, Turn};
use rewheel_core::world::*;
use rewheel_tests::*;
use serde::{Deserialize, Serialize};

fn sedan() -> CarDef {
    let mut car = Edition::Physics2.car("sedan").unwrap();
    car.damage.debris_time = fx(1.0);
    car
}

/// A crate far from a car that is about to hit a wall.
fn crash_and_bystander() -> Scene {
    let scene = Scene::flat().loose_box([1.0; 3], 20.0, [50.0, 0.5, 0.0]);
    scene.block([20.0, 4.0, 1.0], [0.0, 2.0, 40.0]).car(sedan(), Pose::IDENTITY, 30.0)
}

#[test]
fn debris_that_expires_and_a_car_that_respawns_wake_nothing_far_away() {
    let mut drive = crash_and_bystander().drive();
    drive.hold(0.8, controls().neutral());
    for tick in 0..240 {
        let input = if tick == 200 { controls().press(Buttons::RESPAWN) } else { controls() };
        assert!(body(drive.step(&[input], &[]), 0).is_asleep(), "at tick {}", drive.world.tick());
    }
    assert!(drive.count(|kind| matches!(kind, EventKind::PropDespawned { .. })) > 0);
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::Respawned { .. })), 1);
}

#[test]
fn a_crash_changes_the_ids_of_no_other_debris_or_prop() {
    let ids = |speed: f64| {
        let scene = crash_and_bystander().car(sedan(), at([6.0, 0.0, 10.0]), speed);
        let mut drive = scene.drive();
        drive.hold(1.6, controls().neutral()).order(PropSpawn::new(0, at([60.0, 0.5, 0.0])));
        let of_others = drive.events.iter().filter_map(|event| match event.kind {
            EventKind::PartDetached { car: 0, body, .. } => body,
            EventKind::PropSpawned { body, .. } => Some(body),
            _ => None,
        });
        (of_others.collect::<Vec<_>>(), drive.count(|kind| matches!(kind, EventKind::PartDetached { car: 1, .. })))
    };
    let ((alone, none), (beside_a_crash, some)) = (ids(0.0), ids(30.0));
    assert!(none == 0 && some > 0 && alone.len() > 2, "{none}, {some}, {alone:?}");
    assert_eq!(alone, beside_a_crash);
}

/// Draws so many numbers before the cars run, and one more afterwards.
#[derive(Default, Serialize, Deserialize)]
struct Dice {
    early_draws: u32,
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(transparent)]
struct Drawn(u32);

impl Component for Dice {
    const NAME: &str = "dice";
    const VERSION: u32 = 1;
    type World = Drawn;
    type Car = ();

    fn before(&self, turn: &mut Turn<'_>, _: &mut State<'_, Self>) {
        for _ in 0..self.early_draws {
            turn.random().below(1000);
        }
    }

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        *state.world() = Drawn(turn.random().below(1_000_000));
    }
}

#[test]
fn what_one_turn_draws_changes_no_other_turn_s_random_numbers() {
    let drawn = |early_draws: u32, seed: u64| {
        let scene = Scene::empty().with(|scene| scene.content.add_component(&Dice { early_draws }));
        let mut drive = scene.with(|scene| scene.start.seed = seed).drive();
        [(); 3].map(|()| drive.step(&[], &[]).world.state_of::<Dice>().unwrap().0)
    };
    let [first, second, third] = drawn(0, 1);
    assert!(first != second && second != third);
    assert_eq!(drawn(5, 1), [first, second, third]);
    assert_ne!(drawn(0, 2), [first, second, third]);
}

/// Crates and balls that fall in a heap around a place along x.
fn heap(scene: Scene, x: f64, count: u16) -> Scene {
    (0..count).map(f64::from).fold(scene, |scene, index| {
        let prop = if index % 4.0 == 3.0 { ball(0.4, 300.0) } else { cuboid([0.8, 0.6, 1.0], 5.0 + index) };
        let centre = [x + 0.7 * (index * 2.4).sin(), 0.6 + 0.45 * index, 0.7 * (index * 2.4).cos()];
        scene.prop(prop, pose(centre, [40.0 * index, 0.0, 0.0]), [0.0; 3])
    })
}

#[test]
fn a_heap_falls_the_same_whatever_else_shares_its_bundles() {
    let alone = heap(Scene::flat(), 0.0, 12);
    let [mut alone, mut beside] = [alone.clone(), heap(alone, 100.0, 21)].map(|scene| scene.drive());
    for drive in [&mut alone, &mut beside] {
        drive.hold(3.0, controls());
    }
    assert!(alone.count(|kind| matches!(kind, EventKind::PropCollision { other_body: Some(_), .. })) > 10);
    for index in 0..12 {
        assert_eq!(body(&alone, index).pose(), body(&beside, index).pose());
    }
}

#[test]
fn every_back_end_solves_a_crowd_to_the_same_bits() {
    let scene = heap(Scene::flat(), 0.0, 30).car(sedan(), at([0.0, 0.0, -25.0]), 20.0);
    let mut worlds = [Lanes::Checked, Lanes::Plain, Lanes::Native].map(|lanes| {
        let mut world = scene.world();
        world.set_lanes(lanes);
        world
    });
    for tick in 0..200 {
        let [checked, plain, native] = worlds.each_mut().map(|world| {
            world.step(&[], &[]);
            world.checksum()
        });
        assert!(checked == plain && plain == native, "at tick {tick}");
    }
}

#[test]
fn a_box_that_creeps_to_an_edge_falls_off_although_its_manifold_is_reused() {
    // At 5 cm/s a manifold serves for eleven ticks.
    let table = Scene::empty().grip(0.0).block([2.0, 1.0, 2.0], [0.0, -0.5, -1.0]);
    let mut drive = table.prop(cuboid([0.4; 3], 10.0), at([0.0, 0.2, -0.1]), [0.0, 0.0, 0.05]).drive();
    let [_, height, along] = place(drive.hold(1.9, controls()), 0);
    assert!((height - 0.2).abs() < 0.001 && (along + 0.005).abs() < 0.001, "{height}, {along}");
    assert!(place(drive.hold(2.0, controls()), 0)[1] < -0.5);
}

#[test]
fn more_bodies_in_one_place_than_the_tables_hold_stay_on_the_ground_and_roll_back() {
    // They make 179,700 pairs.
    let scene = (0..600).fold(Scene::flat(), |scene, index| {
        scene.prop(ball(0.5, 10.0), at([0.0001 * f64::from(index), 0.5, 0.0]), [0.0; 3])
    });
    let mut world = scene.world();
    world.step(&[], &[]);
    let saved = world.save();
    let mut fresh = scene.world();
    fresh.restore(&saved).unwrap();
    for world in [&mut world, &mut fresh] {
        world.step(&[], &[]);
    }
    assert_eq!(world.checksum(), fresh.checksum());
    let between_bodies = world.contacts().filter(|contact| contact.other.is_some()).count();
    assert!((1..=World::MAX_CONTACTS).contains(&between_bodies), "{between_bodies}");
    assert!(saved.byte_len() < 200 * (World::MAX_CONTACTS + 2 * 600));
    let last = BodyId::at_start(599);
    assert!(world.contacts().any(|contact| contact.body == last && contact.other.is_none()));
}

#[test]
fn a_slab_on_more_triangles_than_it_may_meet_rolls_back() {
    // 7,200 triangles lie under it.
    let floor = Scene::empty().sheet([81, 81], |x, z| [x * 0.1 - 4.0, 0.0, z * 0.1 - 4.0]);
    let scene = floor.prop(cuboid([6.0, 0.2, 6.0], 500.0), at([0.0, 0.1, 0.0]), [1.0, 0.0, 2.0]);
    let [mut warm, mut cold] = [scene.world(), scene.world()];
    for _ in 0..6 {
        cold.drop_scratch();
        warm.step(&[], &[]);
        cold.step(&[], &[]);
        assert_eq!(warm.checksum(), cold.checksum());
    }
    assert!((warm.bodies().next().unwrap().pose().position.y.to_f64() - 0.1).abs() < 0.005);
}
