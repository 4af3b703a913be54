//! Energy and momentum of random cars and pile-ups, under the overflow trap.

use crate::properties::kit;
use proptest::collection::vec;
use proptest::prelude::*;
use rewheel_core::body::PropDef;
use rewheel_core::geometry::{Part, Shape};
use rewheel_core::math::{Fx, Pose};
use rewheel_core::testing::{self, Breach, built_in_cars, cars, runner};
use rewheel_core::vehicle::{CarDef, Components};
use rewheel_core::world::{Body, Command, EventKind, World};
use rewheel_tests::{G, Pedals, Scene, at, controls, distance, floats, fx, pose, vec3};

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn mass(world: &World) -> f64 {
    world.bodies().map(|body| body.mass().to_f64()).sum()
}

/// Of all bodies and wheels, in J.
fn kinetic_energy(world: &World) -> f64 {
    let of_body = |body: Body<'_>| {
        let (velocity, spin) =
            (floats(body.velocity()), floats(body.pose().rotation.inverse().rotate(body.angular_velocity())));
        body.mass().to_f64() * (dot(velocity, velocity) + dot(spin.map(|part| part * part), floats(body.gyration())))
    };
    let wheels = world.cars().flat_map(|car| {
        let inertia = move |index: usize| car.def().axle[index / 2].wheel_inertia.to_f64();
        car.wheels().enumerate().map(move |(index, wheel)| inertia(index) * wheel.spin.to_f64().powi(2))
    });
    0.5 * world.bodies().map(of_body).chain(wheels).sum::<f64>()
}

/// Kinetic and potential, in J. What springs hold is left out.
fn energy(world: &World) -> f64 {
    let heights = world.bodies().map(|body| body.mass().to_f64() * body.pose().position.y.to_f64());
    kinetic_energy(world) + G * heights.sum::<f64>()
}

fn momentum(world: &World) -> [f64; 3] {
    [0, 1, 2].map(|axis| world.bodies().map(|body| body.mass().to_f64() * floats(body.velocity())[axis]).sum())
}

fn tick_rates() -> impl Strategy<Value = u16> {
    prop::sample::select(&[60, 30, 120, 240][..])
}

#[test]
fn a_coasting_car_never_gains_energy() {
    // Each lasts a quarter of a second: steering, brake and handbrake.
    let stints = vec((-1.0..1.0, prop_oneof![3 => Just(0.0), 1 => 0.0..1.0], prop::bool::weighted(0.1)), 16);
    let case = (cars(), prop_oneof![Just(0.0), -10.0..50.0], tick_rates(), stints);
    let outcome = runner(6).run(&case, |(car, speed, tick_rate, stints)| {
        // The aids may push, and lift takes from the speed what it gives to the springs.
        let scene = Scene::flat().tick_rate(tick_rate).car(car, Pose::IDENTITY, speed);
        let mut world = scene.disable(Components::AIDS | Components::POWERTRAIN | Components::DAMAGE).world();
        let (first, mass) = (kinetic_energy(&world), mass(&world));
        // The springs hold at most the work of its weight over their travel.
        let (mut lowest, sprung) = (energy(&world), mass * G * 0.24);
        for (steer, brake, handbrake) in stints {
            let input = controls().neutral().steer(steer).brake(brake).handbrake(f64::from(handbrake));
            for _ in 0..tick_rate / 4 {
                world.step(&[input], &[]);
                let (moving, all, tick) = (kinetic_energy(&world), energy(&world), world.tick());
                prop_assert!(moving <= first * 1.0001 + mass * 1e-3, "{moving} J at tick {tick}, from {first} J");
                prop_assert!(all <= lowest + sprung, "{all} J at tick {tick}, after {lowest} J");
                lowest = lowest.min(all);
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error:.400}"));
}

/// Two to six cars on a ring that roll at its centre, where props fall on them. Nothing overlaps at the start.
fn pile_ups(friction: f64) -> impl Strategy<Value = Scene> {
    let size = || [0.3..1.5, 0.3..1.5, 0.3..1.5];
    let shape = prop_oneof![
        size().prop_map(|size| Shape::Box { size: vec3(size) }),
        size().prop_map(|[radius, ..]| Shape::Sphere { radius: fx(radius / 2.0) }),
        size().prop_map(|[radius, length, _]| Shape::Capsule { radius: fx(radius / 3.0), length: fx(length) }),
    ];
    let props = vec((shape, 2.0..500.0, 0.0..0.8, [-90.0..90.0, -90.0..90.0, -90.0..90.0]), 0..6);
    let car = prop_oneof![built_in_cars(), cars()].prop_filter("a trailer", CarDef::is_powered);
    (vec((car, 10.0..45.0, -4.0..4.0), 2..=6), props, tick_rates()).prop_map(move |(cars, props, tick_rate)| {
        let mut scene = Scene::flat().tick_rate(tick_rate).grip(friction);
        scene.content.rules.respawn = false;
        let step = 360.0 / cars.len() as f64;
        for (index, (mut car, speed, swerve)) in cars.into_iter().enumerate() {
            let (heading, radius) = (step * index as f64, 8.0 + speed * 0.3 + car.chassis.size.z.to_f64() * 0.6);
            let (sine, cosine) = heading.to_radians().sin_cos();
            car.chassis.friction *= fx(friction);
            car.tyre.rolling_resistance *= fx(friction);
            scene = scene.car(car, pose([-sine * radius, 0.0, -cosine * radius], [heading + swerve, 0.0, 0.0]), speed);
            scene = scene.disable(Components::AIDS | Components::POWERTRAIN | Components::AERO);
        }
        for (index, (shape, mass, restitution, angles)) in props.into_iter().enumerate() {
            let mut prop = PropDef::new(Part::new(shape, at([0.0; 3])), Some(fx(mass)));
            (prop.friction, prop.restitution) = (prop.friction * fx(friction), fx(restitution));
            scene = scene.prop(prop, pose([0.0, 1.5 + 3.0 * index as f64, 0.0], angles), [0.0; 3]);
        }
        scene
    })
}

/// Runs pile-ups for three seconds with hands off the controls, and shows `holds` each world's start and every tick.
fn check_pile_ups(friction: f64, without: Components, holds: impl Fn(&World, &World) -> Result<(), String>) {
    let scenes = pile_ups(friction).prop_map(move |mut scene| {
        for command in &mut scene.start.commands {
            if let Command::SpawnCar(spawn) = command {
                spawn.disable |= without;
            }
        }
        testing::Scene { content: scene.content, start: scene.start }
    });
    let crashes = std::cell::Cell::new(0);
    let outcome = kit().scenes(scenes).ticks(0).check_own("pile-up", |run| {
        let mut world = run.fresh_world()?;
        for _ in 0..3 * world.definitions().content().tick_rate {
            world.step(&[], &[]);
            holds(&run.world, &world).map_err(|problem| Breach::new(world.tick(), problem))?;
            let between_cars = |kind| matches!(kind, EventKind::Collision { other_car: Some(_), .. });
            crashes.set(crashes.get() + world.events().iter().filter(|event| between_cars(event.kind)).count());
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(crashes.get() > 0);
}

#[test]
fn a_pile_up_without_friction_keeps_its_momentum() {
    // A part that comes off is a new body, with a mass of its own.
    check_pile_ups(0.0, Components::DAMAGE, |start, now| {
        let level = |world: &World| [momentum(world)[0], 0.0, momentum(world)[2]];
        let drift = distance(level(start), level(now)) / mass(start);
        if drift < 0.01 { Ok(()) } else { Err(format!("the centre of mass changed its velocity by {drift} m/s")) }
    });
}

#[test]
fn a_pile_up_never_gains_energy() {
    check_pile_ups(1.0, Components::NONE, |start, now| {
        let share = energy(now) / energy(start);
        if share < 1.005 { Ok(()) } else { Err(format!("the energy is {share} of what it was")) }
    });
}

#[test]
fn nothing_in_a_pile_up_ends_inside_the_ground() {
    check_pile_ups(1.0, Components::NONE, |_, now| {
        let sunk = now.bodies().find(|body| body.pose().position.y < Fx::ZERO);
        sunk.map_or(Ok(()), |body| Err(format!("the centre of a {:?} is at {:?}", body.kind(), body.pose().position)))
    });
}

#[test]
fn a_pile_up_rolls_back_exactly_from_every_tick() {
    let scenes = pile_ups(1.0).prop_map(|Scene { content, start }| testing::Scene { content, start });
    let outcome = kit().scenes(scenes).check_own("pile-up rollback", |run| {
        // Backwards, so that the scratch is always that of a later tick.
        let mut world = run.world.clone();
        run.steps.iter().rev().skip(2).try_for_each(|step| {
            world.restore(&step.after).map_err(|error| Breach::new(step.after.tick(), error))?;
            run.follow(&mut world).and_then(|()| run.follow(&mut world))
        })
    });
    outcome.unwrap();
}
