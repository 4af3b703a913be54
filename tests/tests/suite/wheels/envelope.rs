//! Properties of every accepted car, from a kart to a 100 t lorry, with its settings at the edges of their ranges.

use super::layouts::{centipede, tricycle};
use super::*;
use crate::properties::kit;
use proptest::collection::vec;
use proptest::prelude::*;
use rewheel_core::math::Lanes;
use rewheel_core::testing::{Breach, Property, cars_in, extreme_cars_in, runner, scenes_with};
use rewheel_core::vehicle::Components;
use rewheel_core::world::{Car, Edition};

fn any_cars() -> impl Strategy<Value = CarDef> {
    let odd = prop::sample::select(vec![centipede(8), tricycle(0), tricycle(1), scaled(plain_car(), 0.08)]);
    prop_oneof![1 => odd, 2 => cars_in(Edition::NEWEST), 3 => extreme_cars_in(Edition::NEWEST, 60)]
}

fn tick_rates() -> impl Strategy<Value = u16> {
    prop::sample::select(&[60, 30, 119, 240][..])
}

fn any_scenes() -> impl Strategy<Value = rewheel_core::testing::Scene> {
    scenes_with(any_cars()).prop_map(|mut scene| {
        scene.content.physics = Edition::NEWEST.physics();
        scene
    })
}

#[test]
fn every_back_end_gives_the_same_bits_and_no_lane_overflows() {
    let outcome = kit().scenes(any_scenes()).cases(64).check_own("lanes", |run| {
        [Lanes::Native, Lanes::Plain, Lanes::Checked].into_iter().try_for_each(|lanes| {
            let mut world = run.fresh_world()?;
            world.set_lanes(lanes);
            run.steps.iter().try_for_each(|step| {
                world.step(&step.inputs, &step.commands);
                Breach::unless_equal(&step.after, &world.save())
            })
        })
    });
    outcome.unwrap();
}

#[test]
fn every_state_of_any_car_is_valid_and_rolls_back() {
    kit().scenes(any_scenes()).check(Property::Snapshot).unwrap();
    kit().scenes(any_scenes()).check(Property::Rollback).unwrap();
}

/// All that a game can read of how a car moves.
fn motion(car: Car<'_>) -> impl PartialEq + std::fmt::Debug + use<> {
    (car.pose(), car.velocity(), car.angular_velocity(), car.rpm(), car.wheels().collect::<Vec<_>>())
}

#[test]
fn a_cars_bits_do_not_depend_on_which_cars_share_its_bundle() {
    let driven = (any_cars(), -20.0..70.0, -1.0..1.0, 0.0..1.0, prop::bool::weighted(0.3));
    let outcome = runner(24).run(&(vec(driven, 2..=7), tick_rates()), |(cars, tick_rate)| {
        let bumpy = Scene::flat().tick_rate(tick_rate).preset("sport").block([4000.0, 0.06, 0.3], [0.0, 0.0, 6.0]);
        let add = |scene: Scene, index: usize| {
            let (car, speed, ..) = cars[index].clone();
            scene.car(car, at([250.0 * index as f64, 0.1, 0.0]), speed).disable(Components::DAMAGE)
        };
        let inputs: Vec<_> = cars
            .iter()
            .map(|&(_, _, steer, pedal, brakes)| {
                if brakes { controls().brake(pedal) } else { controls().throttle(pedal) }.steer(steer)
            })
            .collect();
        let mut together = (0..cars.len()).fold(bumpy.clone(), add).world();
        together.set_lanes(Lanes::Native);
        (0..tick_rate).for_each(|_| together.step(&inputs, &[]));
        for index in 0..cars.len() {
            let mut alone = add(bumpy.clone(), index).world();
            (0..tick_rate).for_each(|_| alone.step(&inputs[index..=index], &[]));
            prop_assert_eq!(
                motion(alone.car(0).unwrap()),
                motion(together.car(index).unwrap()),
                "{}",
                cars[index].0.name
            );
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{:.1500}", error.to_string()));
}

#[test]
fn a_dropped_car_never_bounces_higher_than_it_fell_from_and_comes_to_rest() {
    const DROP: f64 = 0.3;
    let outcome = runner(48).run(&(any_cars(), tick_rates()), |(mut car, tick_rate)| {
        (car.chassis.restitution, car.chassis.friction) = (fx(0.1), fx(0.5));
        let name = car.name.clone();
        let off = Components::AIDS | Components::POWERTRAIN | Components::AERO | Components::DAMAGE;
        let scene = Scene::flat().tick_rate(tick_rate).car(car, pose([0.0, DROP, 0.0], [0.0, 0.3, 0.5]), 0.0);
        let mut drive = scene.disable(off).drive();
        let start = drive.now().position[1];
        let is_still = |drive: &Drive| drive.since(drive.now().time - 1.0).iter().all(|now| now.pace < 0.001);
        drive.hold(2.0, controls().neutral().brake(1.0));
        while !is_still(&drive) && drive.now().time < 90.0 {
            drive.hold(1.0, controls().neutral().brake(1.0));
        }
        prop_assert!(drive.most(|now| now.position[1]) < start + 0.005, "{name} at {tick_rate} Hz rose");
        prop_assert!(is_still(&drive), "{name} at {tick_rate} Hz still moves at {} m/s", drive.now().pace);
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{:.1500}", error.to_string()));
}

#[test]
fn an_intact_four_wheeled_car_takes_at_most_512_bytes_of_state() {
    let bytes = |cars: usize| {
        let add = |scene: Scene, index: usize| scene.car(plain_car(), at([10.0 * index as f64, 0.0, 0.0]), 10.0);
        (0..cars).fold(Scene::flat(), add).drive().hold(0.5, controls()).world.save().byte_len()
    };
    println!("{} bytes", bytes(2) - bytes(1));
    assert!(bytes(2) - bytes(1) <= 512);
}
