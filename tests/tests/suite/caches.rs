//! What a world keeps from tick to tick only for speed changes no outcome: not for sleepers, nor on a fine level.

use crate::bodies::cuboid;
use rewheel_core::body::{BodySetting, Layers};
use rewheel_core::collision::{Trigger, TriggerSpawn};
use rewheel_core::geometry::Part;
use rewheel_core::math::{Pose, Vec3};
use rewheel_core::solver::{JointKind, JointSpawn};
use rewheel_core::vehicle::Input;
use rewheel_core::world::*;
use rewheel_tests::manoeuvres::built_in;
use rewheel_tests::*;

/// Steps a world that keeps its caches, and rolls back now and then, beside one that drops them before every tick. It
/// shows `watch` each tick.
#[track_caller]
fn compare(scene: &Scene, ticks: u32, input: Input, commands: &[(u32, Command)], mut watch: impl FnMut(&World)) {
    const DEPTH: u32 = 7;
    let step = |world: &mut World| {
        let due = commands.iter().filter(|(tick, _)| *tick == world.tick()).map(|(_, command)| command.clone());
        world.step(&[input], &due.collect::<Vec<_>>());
        assert!(world.refusals().is_empty(), "{:?}", world.refusals());
    };
    let [mut warm, mut cold] = [scene.world(), scene.world()];
    let mut saved = warm.save();
    for tick in 1..=ticks {
        cold.drop_scratch();
        step(&mut cold);
        step(&mut warm);
        if tick % (2 * DEPTH) == DEPTH {
            warm.save_into(&mut saved);
        } else if tick % (2 * DEPTH) == 0 {
            warm.restore(&saved).unwrap();
            (0..DEPTH).for_each(|_| step(&mut warm));
        }
        assert_eq!((warm.checksum(), warm.events()), (cold.checksum(), cold.events()), "at tick {tick}");
        watch(&warm);
    }
}

#[test]
fn sleepers_that_are_struck_moved_weighed_and_watched_act_as_if_they_were_placed_anew_in_every_tick() {
    // Twenty stacks of two, with the first few in the car's way, and a joined pair that lies apart.
    let stacks = (0..40).map(|index| {
        [f64::from(index / 8) * 6.0, 0.4 + f64::from(index % 2) * 0.8, 25.0 + f64::from(index / 2 % 4) * 4.0]
    });
    let scene = stacks.fold(Scene::flat(), |scene, centre| scene.loose_box([0.8; 3], 20.0, centre));
    let scene =
        [1.0, -2.0].into_iter().fold(scene, |scene, x| scene.prop(cuboid([1.0; 3], 9.0), at([x, 0.5, 50.0]), [0.0; 3]));
    let [joined, other] = [40, 41].map(BodyId::at_start);
    let joint = JointSpawn::new(joined, Some(other), JointKind::Ball { swing: None }, vec3([-0.5, 0.5, 50.0]), Vec3::Y);
    let mut scene = scene.command(joint).car(built_in("sedan"), Pose::IDENTITY, 0.0);
    let around = |centre| Part::cuboid(vec3([2.0; 3]), vec3(centre));
    let mut fixed = Trigger::new(around([24.0, 1.0, 25.0]));
    let mut spawned = TriggerSpawn::new(1, around([18.0, 1.0, 25.0]));
    [fixed.mask, spawned.mask] = [Layers::ALL; 2];
    scene.content.triggers.push(fixed);

    let body = BodyId::at_start(17);
    let commands = [
        (70, Command::SpawnTrigger(spawned)),
        (80, Command::SetBody { body, setting: BodySetting::Mass(Some(fx(900.0))) }),
        (130, Command::RemoveTrigger(0)),
        (140, Command::MoveTrigger { trigger: 0, pose: at([24.0, 1.0, 29.0]), body: None }),
        (150, Command::TeleportBody { body, pose: at([12.2, 3.0, 29.0]) }),
        (165, Command::DespawnProp(BodyId::at_start(38))),
        (420, Command::SetGravity(vec3([0.0, -60.0, 0.0]))),
        (500, Command::ApplyImpulse { body: BodyId::at_start(31), impulse: vec3([0.0, 0.0, -300.0]), point: None }),
    ];
    let (mut most_asleep, mut entries, mut was_joined_asleep, mut was_joined_woken) = (0, 0, false, false);
    compare(&scene, 560, controls().throttle(1.0), &commands, |world| {
        most_asleep = most_asleep.max(world.bodies().filter(|body| body.is_asleep()).count());
        entries += world.events().iter().filter(|event| matches!(event.kind, EventKind::TriggerEntered { .. })).count();
        let is_asleep = world.body(other).unwrap().is_asleep();
        was_joined_woken |= was_joined_asleep && !is_asleep && world.tick() < 420;
        was_joined_asleep |= is_asleep;
    });
    assert_eq!((most_asleep, was_joined_woken), (42, true));
    assert!(entries >= 6, "{entries}");
}

#[test]
fn a_car_and_a_crate_meet_the_same_ground_however_finely_it_is_cut() {
    // Cells shrink from 1.5 m to 0.15 m along the car's way, past the size at which triangles are no longer listed.
    let rows: Vec<f64> =
        (0..60).scan(-4.0, |z, row| Some(std::mem::replace(z, *z + 1.5 * 0.96_f64.powi(row)))).collect();
    let height = |x: f64, z: f64| 0.05 * (z / 2.0).sin() + if z > 24.0 && x > 0.0 { 0.1 } else { 0.0 };
    let scene = Scene::empty().sheet([25, 60], |column, row| {
        let (x, z) = ((column - 12.0) * 0.7, rows[row as usize]);
        [x, height(x, z), z]
    });
    let scene = scene.loose_box([1.5; 3], 30.0, [0.0, 0.85, 14.0]).car(built_in("sedan"), at([0.0, 0.1, 0.0]), 9.0);
    let mut furthest = 0.0;
    compare(&scene, 180, controls().throttle(0.2), &[], |world| {
        let [_, y, z] = floats(world.car(0).unwrap().pose().position);
        assert!((0.4..0.8).contains(&y), "{y} at {z}");
        furthest = z;
    });
    assert!(furthest > 24.0, "{furthest}");
}
