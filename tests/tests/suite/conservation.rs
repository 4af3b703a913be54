//! Energy and momentum of random cars and pile-ups, under the overflow trap.

use crate::properties::kit;
use proptest::collection::vec;
use proptest::prelude::*;
use rewheel_core::body::{BodyKind, PropDef};
use rewheel_core::geometry::{Part, Shape};
use rewheel_core::math::{Fx, Pose, Vec3};
use rewheel_core::testing::{self, Breach, built_in_cars, cars, cars_in, runner};
use rewheel_core::vehicle::{CarDef, Components};
use rewheel_core::world::{Body, Car, Command, Edition, EventKind, World};
use rewheel_tests::manoeuvres::built_in;
use rewheel_tests::{Drive, G, Pedals, Scene, at, controls, distance, floats, fx, pose, vec3};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::f64::consts::TAU;
use std::ops::Range;

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn mass(world: &World) -> f64 {
    world.bodies().map(|body| body.mass().to_f64()).sum()
}

/// Of all bodies, wheels and rotors, in J.
fn kinetic_energy(world: &World) -> f64 {
    let of_body = |body: Body<'_>| {
        let (velocity, spin) =
            (floats(body.velocity()), floats(body.pose().rotation.inverse().rotate(body.angular_velocity())));
        body.mass().to_f64() * (dot(velocity, velocity) + dot(spin.map(|part| part * part), floats(body.gyration())))
    };
    let wheels = world.cars().flat_map(|car| {
        let inertia = move |axle: u8| car.def().axle[usize::from(axle)].wheel_inertia.to_f64();
        car.wheels().map(move |wheel| inertia(wheel.axle) * wheel.spin.to_f64().powi(2))
    });
    let rotor =
        |car: Car<'_>| Some(car.def().motor.as_ref()?.inertia.to_f64() * (car.rpm().to_f64() * TAU / 60.0).powi(2));
    0.5 * world.bodies().map(of_body).chain(wheels).chain(world.cars().filter_map(rotor)).sum::<f64>()
}

/// Kinetic and potential, in J. What springs hold is left out.
fn energy(world: &World) -> f64 {
    let heights = world.bodies().map(|body| body.mass().to_f64() * body.pose().position.y.to_f64());
    kinetic_energy(world) + G * heights.sum::<f64>()
}

/// Of all bodies, and of the wheels along their travel.
fn momentum(world: &World) -> [f64; 3] {
    let bodies = world.bodies().map(|body| body.velocity() * body.mass());
    let wheels = world.cars().flat_map(|car| {
        car.wheels().map(move |wheel| car.pose().rotation.basis().y * (wheel.travel_speed * wheel.mass))
    });
    floats(bodies.chain(wheels).sum())
}

fn has_a_wheel_on_a_lighter_body(world: &World) -> bool {
    world.cars().any(|car| {
        let mut grounds = (0..car.wheels().len()).filter_map(|wheel| world.body(car.wheel_contact(wheel)?.body?));
        grounds.any(|ground| ground.mass() < car.def().chassis.mass)
    })
}

fn tick_rates() -> impl Strategy<Value = u16> {
    prop::sample::select(&[60, 30, 120, 240][..])
}

#[test]
fn a_coasting_car_never_gains_energy() {
    // Each lasts a quarter of a second: steering, brake and handbrake.
    let stints = vec((-1.0..1.0, prop_oneof![3 => Just(0.0), 1 => 0.0..1.0], prop::bool::weighted(0.1)), 16);
    let case = (cars_in(Edition::NEWEST), prop_oneof![Just(0.0), -10.0..50.0], tick_rates(), stints);
    let outcome = runner(12).run(&case, |(mut car, speed, tick_rate, stints)| {
        // Steering against the caster's jacking lifts the car, by the driver's work.
        car.axle.iter_mut().for_each(|axle| axle.scrub_radius = Fx::ZERO);
        // A two-wheeler falls over, which turns its height into motion.
        let height = if car.rider.is_some() { car.chassis.mass_height.to_f64() } else { 0.0 };
        // The aids may push, and lift takes from the speed what it gives to the springs.
        let scene = Scene::flat().tick_rate(tick_rate).car(car, Pose::IDENTITY, speed);
        let mut world = scene.disable(Components::AIDS | Components::POWERTRAIN | Components::DAMAGE).world();
        // A motor that starts beyond its top speed shows that only after a tick.
        if world.cars().any(|car| car.def().motor.is_some()) {
            world.step(&[], &[]);
        }
        let (first, mass) = (kinetic_energy(&world), mass(&world));
        // The springs hold at most the work of its weight over their travel.
        let (mut lowest, sprung) = (energy(&world), mass * G * 0.24);
        for (steer, brake, handbrake) in stints {
            let input = controls().neutral().steer(steer).brake(brake).handbrake(f64::from(handbrake));
            for _ in 0..tick_rate / 4 {
                world.step(&[input], &[]);
                let (moving, all, tick) = (kinetic_energy(&world), energy(&world), world.tick());
                prop_assert!(
                    moving <= first * 1.0001 + mass * (G * height + 1e-3),
                    "{moving} J at tick {tick}, from {first} J"
                );
                prop_assert!(all <= lowest + sprung, "{all} J at tick {tick}, after {lowest} J");
                lowest = lowest.min(all);
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{:.400}", error.to_string()));
}

/// The masses that props may have, given that of the heaviest car, in kg.
type PropMasses = fn(f64) -> Range<f64>;
const ANY_MASS: PropMasses = |_| 2.0..500.0;

/// Two to six cars on a ring that roll at its centre, where props fall on them. Nothing overlaps at the start.
fn pile_ups(friction: f64, prop_masses: PropMasses) -> impl Strategy<Value = Scene> {
    let size = || [0.3..1.5, 0.3..1.5, 0.3..1.5];
    let shape = prop_oneof![
        size().prop_map(|size| Shape::Box { size: vec3(size) }),
        size().prop_map(|[radius, ..]| Shape::Sphere { radius: fx(radius / 2.0) }),
        size().prop_map(|[radius, length, _]| Shape::Capsule { radius: fx(radius / 3.0), length: fx(length) }),
    ];
    let props = vec((shape, 0.0..1.0, 0.0..0.8, [-90.0..90.0, -90.0..90.0, -90.0..90.0]), 0..6);
    let other_kinds =
        prop::sample::select(["ev", "kart", "formula", "motorcycle", "tank", "tractor"].map(built_in).to_vec());
    let car = prop_oneof![built_in_cars(), cars(), other_kinds].prop_filter("a trailer", CarDef::is_powered);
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
        let masses = prop_masses(scene.content.cars.iter().map(|car| car.chassis.mass.to_f64()).fold(0.0, f64::max));
        for (index, (shape, heaviness, restitution, angles)) in props.into_iter().enumerate() {
            let mass = masses.start + (masses.end - masses.start) * heaviness;
            let mut prop = PropDef::new(Part::new(shape, at([0.0; 3])), Some(fx(mass)));
            (prop.friction, prop.restitution) = (prop.friction * fx(friction), fx(restitution));
            scene = scene.prop(prop, pose([0.0, 1.5 + 3.0 * index as f64, 0.0], angles), [0.0; 3]);
        }
        scene
    })
}

/// Runs pile-ups for three seconds with hands off the controls, and shows `holds` each world's start and every tick.
fn check_pile_ups(
    friction: f64,
    prop_masses: PropMasses,
    without: Components,
    holds: impl Fn(&World, &World) -> Result<(), String>,
) {
    let scenes = pile_ups(friction, prop_masses).prop_map(move |mut scene| {
        for command in &mut scene.start.commands {
            if let Command::SpawnCar(spawn) = command {
                spawn.disable |= without;
            }
        }
        testing::Scene { content: scene.content, start: scene.start }
    });
    let crashes = Cell::new(0);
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
    // A prop that is jammed under more than eight times its mass is lent inertia, and takes that along if it slips out.
    let masses = |heaviest_car: f64| heaviest_car / 7.9..heaviest_car;
    let level = |world: &World| [momentum(world)[0], 0.0, momentum(world)[2]];
    let expected = Cell::new([0.0; 3]);
    check_pile_ups(0.0, masses, Components::DAMAGE, |start, now| {
        if now.tick() == 1 {
            expected.set(level(start));
        }
        // A body under a much heavier car's wheel gets less than the whole reaction, so the count begins again there.
        if has_a_wheel_on_a_lighter_body(now) {
            expected.set(level(now));
        }
        let drift = distance(expected.get(), level(now)) / mass(start);
        if drift < 0.01 { Ok(()) } else { Err(format!("the centre of mass changed its velocity by {drift} m/s")) }
    });
}

#[test]
fn a_rotor_never_speeds_up_the_wheels_that_brake_it_in_the_air() {
    for speed in [0.2, 1.0, 3.0, 10.0] {
        let mut car = built_in("ev");
        car.motor.as_mut().unwrap().inertia = fx(0.5);
        let mut drive = Scene::empty().car(car, at([0.0; 3]), speed).disable(Components::AIDS).drive();
        let fastest = |drive: &Drive| drive.car(0).wheels().map(|wheel| wheel.spin.abs()).max().unwrap();
        let first = fastest(&drive);
        for _ in 0..60 {
            drive.step(&[controls().brake(1.0)], &[]);
            assert!(fastest(&drive) <= first, "{} rad/s, from {first}", fastest(&drive));
        }
        assert!(fastest(&drive) < fx(0.01));
    }
}

#[test]
fn a_wheel_on_a_spinning_ball_gets_no_momentum_from_nowhere() {
    for spin in [-80.0, 80.0] {
        let mut car = built_in("motorcycle");
        car.tyre.rolling_resistance = Fx::ZERO;
        let front = car.axle[0].offset.to_f64();
        let mut ball = PropDef::new(Part::new(Shape::Sphere { radius: fx(0.3) }, at([0.0; 3])), Some(fx(100.0)));
        ball.friction = Fx::ZERO;
        let mut scene = Scene::empty().car(car, at([0.0; 3]), 0.0);
        scene = scene.disable(Components::AIDS | Components::POWERTRAIN | Components::AERO | Components::DAMAGE);
        scene = scene.prop(ball, at([0.0, -0.35, front]), [0.0, 4.0, 0.0]);
        let Some(Command::SpawnProp(spawn)) = scene.start.commands.last_mut() else { panic!("the ball came last") };
        spawn.angular_velocity = vec3([spin, 0.0, 0.0]);
        let mut drive = scene.drive();
        (0..6).for_each(|_| _ = drive.step(&[], &[]));
        assert!(drive.car(0).velocity().y.to_f64() > 0.2 - G * 0.1, "the ball has met the wheel");
        let gained = momentum(&drive.world)[2];
        assert!(gained.abs() < 0.01 * mass(&drive.world), "{gained} N·s at {spin} rad/s");
    }
}

#[test]
fn a_tumbling_motorcycle_gets_no_momentum_from_its_hubs() {
    let mut car = built_in("motorcycle");
    (car.tyre.rolling_resistance, car.chassis.friction) = (Fx::ZERO, Fx::ZERO);
    let mut scene = Scene::flat().tick_rate(30).grip(0.0).car(car, at([0.0, 0.2, 0.0]), 0.0);
    scene = scene.disable(Components::AIDS | Components::POWERTRAIN | Components::AERO | Components::DAMAGE);
    let mut world = scene.world();
    let body = world.car(0).unwrap().body();
    world.step(&[], &[Command::SetMotion { body, velocity: Vec3::ZERO, angular_velocity: vec3([8.0, 50.0, 3.0]) }]);
    let mut fastest_hub = Fx::ZERO;
    for _ in 0..60 {
        world.step(&[], &[]);
        fastest_hub = world.car(0).unwrap().wheels().map(|wheel| wheel.travel_speed.abs()).fold(fastest_hub, Fx::max);
        let [x, _, z] = momentum(&world);
        assert!(x.hypot(z) < 0.001 * mass(&world), "{x} and {z} N·s at tick {}", world.tick());
    }
    assert!(fastest_hub > Fx::HALF, "its wheels have struck the ground");
}

#[test]
fn a_pile_up_never_gains_energy() {
    check_pile_ups(1.0, ANY_MASS, Components::NONE, |start, now| {
        let share = energy(now) / energy(start);
        if share < 1.005 { Ok(()) } else { Err(format!("the energy is {share} of what it was")) }
    });
}

/// The height of the lowest point of a shape.
fn lowest_point(shape: &Shape, pose: Pose) -> f64 {
    let up = floats(pose.rotation.inverse().rotate(Vec3::Y));
    let reach_down = match shape {
        Shape::Box { size } => dot(floats(*size), up.map(f64::abs)) / 2.0,
        Shape::Sphere { radius } => radius.to_f64(),
        Shape::Capsule { radius, length } => radius.to_f64() + length.to_f64() / 2.0 * up[1].abs(),
        Shape::Hull { points } => points.iter().map(|&point| -dot(floats(point), up)).fold(f64::MIN, f64::max),
        _ => unreachable!("no pile-up has a {shape:?}"),
    };
    pose.position.y.to_f64() - reach_down
}

/// How far a body reaches below the ground, in m.
fn depth_in_the_ground(world: &World, body: &Body<'_>) -> f64 {
    let part = match body.kind() {
        BodyKind::Prop => world.definitions().content().props[usize::from(body.prop_model().unwrap())].parts[0].clone(),
        BodyKind::Car => {
            let car = world.car(body.car().unwrap().slot.into()).unwrap().def();
            let chassis = &car.chassis;
            let middle = (car.axle[0].offset + car.axle.last().unwrap().offset).half();
            let centre = Vec3::new(Fx::ZERO, chassis.clearance + chassis.size.y.half(), middle);
            let box_or_hull = if chassis.hull.is_empty() {
                Part::cuboid(chassis.size, centre)
            } else {
                Part::new(Shape::Hull { points: chassis.hull.clone() }, Pose::IDENTITY)
            };
            let from_mass_centre = Pose::at(-Vec3::Y * chassis.mass_height).then(&box_or_hull.pose);
            return -lowest_point(&box_or_hull.shape, body.pose().then(&from_mass_centre));
        }
        BodyKind::Panel => Part::cuboid(body.size(), Vec3::ZERO),
        // The largest ball within a wheel.
        _ => Part::new(Shape::Sphere { radius: body.size().x.min(body.size().y).half() }, Pose::IDENTITY),
    };
    -lowest_point(&part.shape, body.origin().then(&part.pose))
}

/// Whether a car of fifty times its mass lies or stands on a body. A contact is only as stiff as its own body is heavy.
fn is_crushed(world: &World, body: &Body<'_>) -> bool {
    world.cars().filter(|car| car.def().chassis.mass > body.mass() * 50).any(|car| {
        let is_ground = |wheel| car.wheel_contact(wheel).is_some_and(|contact| contact.body == Some(body.id()));
        let is_pair = |a, b| a == car.body() && b == body.id();
        let mut pairs = world.contacts().filter_map(|contact| Some((contact.body, contact.other?)));
        (0..car.wheels().len()).any(is_ground) || pairs.any(|(a, b)| is_pair(a, b) || is_pair(b, a))
    })
}

#[test]
fn nothing_in_a_pile_up_stays_inside_the_ground() {
    /// How deep a body may lie under load, in m.
    const RESTING_DEPTH: f64 = 0.025;
    /// The same under a load of many times its weight.
    const CRUSHED_DEPTH: f64 = 0.1;
    /// A blow can turn a corner into the ground within a tick, before that contact is known: this deep, in m.
    const STRUCK_DEPTH: f64 = 0.25;
    /// It must then be out again within this many seconds.
    const RECOVERY_TIME: f64 = 0.15;

    // The last tick in which each body was no deeper than it may rest.
    let last_clear = RefCell::new(HashMap::new());
    check_pile_ups(1.0, ANY_MASS, Components::NONE, |_, now| {
        let mut last_clear = last_clear.borrow_mut();
        if now.tick() == 1 {
            last_clear.clear();
        }
        for body in now.bodies() {
            let depth = depth_in_the_ground(now, &body);
            let since = last_clear.entry(body.id()).or_insert(now.tick());
            let tick_rate = f64::from(now.definitions().content().tick_rate);
            if depth <= RESTING_DEPTH || depth <= CRUSHED_DEPTH && is_crushed(now, &body) {
                *since = now.tick();
            }
            let seconds = f64::from(now.tick() - *since) / tick_rate;
            if body.pose().position.y < Fx::ZERO || depth > STRUCK_DEPTH || seconds > RECOVERY_TIME {
                return Err(format!("a {:?} is {depth:.3} m deep, after {seconds:.2} s in the ground", body.kind()));
            }
        }
        Ok(())
    });
}

#[test]
fn a_pile_up_rolls_back_exactly_from_every_tick() {
    let scenes = pile_ups(1.0, ANY_MASS).prop_map(|Scene { content, start }| testing::Scene { content, start });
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
