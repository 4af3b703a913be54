//! Saving, restoring, and what the hashes cover.

use rewheel_core::math::Pose;
use rewheel_core::world::{Definitions, Snapshot, SnapshotError, World};
use rewheel_tests::*;

fn one_car() -> Scene {
    Scene::flat().car(plain_car(), Pose::IDENTITY, 10.0)
}

#[test]
fn an_intact_four_wheeled_car_takes_at_most_512_bytes() {
    let bytes = |scene: Scene| scene.drive().hold(1.0, controls().throttle(1.0)).world.save().byte_len();
    assert!(bytes(one_car()) - bytes(Scene::flat()) <= 512);
}

#[test]
fn a_snapshot_of_other_content_is_refused_and_changes_nothing() {
    let (other, mut world) = (one_car().grip(0.9).world().save(), one_car().world());
    let before = world.checksum();
    assert!(matches!(world.restore(&other), Err(SnapshotError::OtherContent { .. })));
    assert!(matches!(
        Snapshot::from_bytes(&other.to_bytes(), world.definitions()),
        Err(SnapshotError::OtherContent { .. })
    ));
    assert!(world.restore(&Snapshot::default()).is_err());
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_snapshot_taken_in_the_middle_of_a_pile_up_goes_on_alike_in_a_fresh_world() {
    let mut drive = standard::pile_up(6).drive();
    while drive.world.cars().all(|car| car.damage().is_zero()) {
        drive.hold(1.0 / 60.0, controls().throttle(1.0));
    }
    let definitions = drive.world.definitions().clone();
    let snapshot = Snapshot::from_bytes(&drive.world.save().to_bytes(), &definitions).unwrap();
    let mut fresh = Drive::new(World::from_snapshot(definitions, &snapshot).unwrap());
    assert_eq!(
        fresh.hold(2.0, controls().throttle(1.0)).world.save(),
        drive.hold(2.0, controls().throttle(1.0)).world.save()
    );
}

#[test]
fn every_cut_and_every_flipped_byte_of_a_snapshot_is_refused() {
    let world = one_car().world();
    let bytes = world.save().to_bytes();
    for index in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[index] ^= 0x10;
        for damaged in [&flipped[..], &bytes[..index]] {
            assert!(matches!(Snapshot::from_bytes(damaged, world.definitions()), Err(SnapshotError::Corrupt(_))));
        }
    }
}

#[test]
fn the_content_hash_covers_the_physics_and_not_the_names() {
    let hash = |change: fn(&mut Scene)| Definitions::new(one_car().with(change).content).unwrap().hash();
    let usual = hash(|_| ());
    assert_eq!(hash(|scene| scene.content.cars[0].name = "other".into()), usual);
    assert_eq!(
        hash(|scene| (scene.content.surfaces[0].name, scene.content.surfaces[0].volume) = ("tar".into(), fx(0.5))),
        usual
    );
    assert_ne!(hash(|scene| scene.content.cars[0].chassis.mass = fx(1199.0)), usual);
    assert_ne!(hash(|scene| scene.content.tick_rate = 61), usual);
    assert!(
        Definitions::new(
            one_car().with(|scene| scene.content.physics = rewheel_core::world::PHYSICS_REVISION + 1).content
        )
        .is_err()
    );
}

#[test]
fn the_state_can_be_read_by_name_in_si_units() {
    let fields = serde_json::to_value(one_car().world().save().fields()).unwrap();
    assert_near(fields["cars"][0]["wheels"][1]["spin"].as_f64().unwrap(), 10.0 / PLAIN.wheel_radius, 1e-8);
}

#[test]
fn a_snapshot_that_is_cloned_over_another_restores_the_same_state() {
    let mut drive = one_car().drive();
    let (first, mut copy) = (drive.world.save(), drive.hold(1.0, controls().throttle(1.0)).world.save());
    copy.clone_from(&first);
    drive.world.restore(&copy).unwrap();
    assert_eq!(drive.world.checksum(), one_car().world().checksum());
}
