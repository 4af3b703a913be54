//! Contact that a game's rules can rely on: hard pushes, rolling, heavy loads, tumbling and overlaps.

use rewheel_core::body::{Layers, PropDef};
use rewheel_core::geometry::{Part, Shape};
use rewheel_core::math::{Pose, Vec3};
use rewheel_core::solver::{JointKind, JointSpawn};
use rewheel_core::vehicle::Components;
use rewheel_core::world::game::{Component, State, Turn};
use rewheel_core::world::*;
use rewheel_tests::*;
use serde::{Deserialize, Serialize};

pub fn ball(radius: f64, mass: f64) -> PropDef {
    PropDef::new(Part::new(Shape::Sphere { radius: fx(radius) }, Pose::IDENTITY), Some(fx(mass)))
}

pub fn cuboid(size: [f64; 3], mass: f64) -> PropDef {
    PropDef::new(Part::cuboid(vec3(size), Vec3::ZERO), Some(fx(mass)))
}

pub fn body(drive: &Drive, place: u16) -> Body<'_> {
    drive.world.body(BodyId::at_start(place)).unwrap()
}

pub fn place(drive: &Drive, index: u16) -> [f64; 3] {
    floats(body(drive, index).origin().position)
}

fn set_motion(index: u16, velocity: [f64; 3], spin: [f64; 3]) -> Command {
    Command::SetMotion { body: BodyId::at_start(index), velocity: vec3(velocity), angular_velocity: vec3(spin) }
}

/// Pushes the first body along z with 9,000 N in one tick.
#[derive(Default, Serialize, Deserialize)]
struct Kick {
    tick: u32,
    with_the_wheels: bool,
}

impl Kick {
    fn push(&self, turn: &mut Turn<'_>) {
        if turn.world().tick() == self.tick {
            turn.push(BodyId::at_start(0), vec3([0.0, 0.0, 9000.0]));
        }
    }
}

impl Component for Kick {
    const NAME: &str = "kick";
    const VERSION: u32 = 1;
    type World = ();
    type Car = ();

    fn before(&self, turn: &mut Turn<'_>, _: &mut State<'_, Self>) {
        if !self.with_the_wheels {
            self.push(turn);
        }
    }

    fn wheels(&self, turn: &mut Turn<'_>, _: &mut State<'_, Self>) {
        if self.with_the_wheels {
            self.push(turn);
        }
    }
}

#[test]
fn a_sleeping_ball_that_a_component_kicks_moves_in_that_tick() {
    let scene = Scene::flat().grip(0.0).prop(ball(0.1, 100.0), at([0.0, 0.1, 0.0]), [0.0; 3]);
    let mut drive = scene.with(|scene| scene.content.add_component(&Kick { tick: 61, with_the_wheels: false })).drive();
    assert!(body(drive.hold(1.0, controls()), 0).is_asleep());
    // In four substeps, each of which gains its speed before it moves: (1 + 2 + 3 + 4) a h².
    assert_near(place(drive.step(&[], &[]), 0)[2], 10.0 * 90.0 / (240.0 * 240.0), 0.001);
}

#[test]
fn a_ball_that_a_component_kicks_bounces_off_a_thin_wall() {
    let wall = PropDef::new(Part::cuboid(vec3([8.0, 8.0, 0.02]), Vec3::ZERO), None);
    let mut kicked = ball(0.1, 1.0);
    kicked.restitution = fx(0.5);
    for (with_the_wheels, gap) in [(false, 0.3), (false, 0.9), (true, 0.3), (true, 0.9)] {
        let scene = Scene::empty().prop(kicked.clone(), Pose::IDENTITY, [0.0; 3]);
        let scene = scene.with(|scene| scene.content.add_component(&Kick { tick: 10, with_the_wheels }));
        let of_the_level = scene.clone().sheet([2, 2], |x, y| [x * 8.0 - 4.0, y * 8.0 - 3.0, gap + 0.1]);
        for scene in [of_the_level, scene.prop(wall.clone(), at([0.0, 0.0, gap + 0.11]), [0.0; 3])] {
            let mut drive = scene.drive();
            let furthest = (0..12).map(|_| place(drive.step(&[], &[]), 0)[2]).fold(0.0, f64::max);
            assert!(furthest < gap + 0.03, "it reached {furthest} m, with the wall at {gap} m");
            // It has been accelerated over the gap: v² = 2as.
            assert_near(-floats(body(&drive, 0).velocity())[2], 0.5 * (2.0 * 9000.0 * gap).sqrt(), 0.02);
        }
    }
}

fn soft_ground(scene: Scene, resistance: f64) -> Scene {
    scene.with(|scene| scene.content.surfaces[usize::from(PLAIN_GROUND)].rolling_resistance = fx(resistance))
}

#[test]
fn a_rolling_ball_stops_where_its_rolling_resistance_says() {
    let mut deck = PropDef::new(Part::cuboid(vec3([60.0, 1.0, 60.0]), Vec3::ZERO), None);
    deck.surface = PLAIN_GROUND;
    for (radius, speed, resistance, tick_rate) in [(0.3, 3.0, 0.05, 60), (0.11, 4.0, 0.15, 30), (1.0, 5.0, 0.1, 240)] {
        let rolling = |scene: Scene| {
            let scene = soft_ground(scene, resistance).tick_rate(tick_rate);
            let scene = scene.prop(ball(radius, 10.0), at([0.0, radius, 0.0]), [0.0; 3]);
            scene.command(set_motion(0, [0.0, 0.0, speed], [speed / radius, 0.0, 0.0]))
        };
        for scene in
            [rolling(Scene::flat()), rolling(Scene::empty()).prop(deck.clone(), at([0.0, -0.5, 0.0]), [0.0; 3])]
        {
            let mut drive = scene.drive();
            drive.hold(11.0, controls());
            // Its energy, 7/10 m v², goes against the force c m g.
            assert_near(place(&drive, 0)[2], 0.7 * speed * speed / (resistance * G), 0.01);
            assert!(body(&drive, 0).is_asleep());
        }
    }
}

#[test]
fn a_ball_stays_on_a_slope_below_its_rolling_resistance_and_rolls_down_one_above() {
    let speed_on = |gradient: f64| {
        let slope = pose([0.0; 3], [0.0, -gradient.atan().to_degrees(), 0.0]);
        let scene = soft_ground(Scene::empty().plane(slope, PLAIN_GROUND), 0.1);
        let mut drive = scene.prop(ball(0.3, 5.0), slope.then(&at([0.0, 0.3, 0.0])), [0.0; 3]).drive();
        body(drive.hold(3.0, controls()), 0).velocity().length().to_f64()
    };
    assert_eq!(speed_on(0.09), 0.0);
    let angle = 0.2_f64.atan();
    assert_near(speed_on(0.2), 3.0 * 5.0 / 7.0 * G * (angle.sin() - 0.1 * angle.cos()), 0.01);
}

#[test]
fn light_boxes_carry_a_heavy_one_that_is_dropped_on_them() {
    for (light, heavy, count) in [(2.0, 800.0, 1), (0.1, 100_000.0, 1), (2.0, 800.0, 3)] {
        for tick_rate in [30, 60, 240] {
            let top = f64::from(count) + 0.5;
            let scene = (0..count).fold(Scene::flat().tick_rate(tick_rate), |scene, level| {
                scene.loose_box([1.0; 3], light, [0.0, 0.5 + f64::from(level), 0.0])
            });
            let mut drive = scene.loose_box([1.0; 3], heavy, [0.05, top + 0.5, 0.0]).drive();
            let lowest = (0..4 * tick_rate).map(|_| place(drive.step(&[], &[]), count)[1]).fold(top, f64::min);
            let case = format!("{heavy} kg on {count} of {light} kg at {tick_rate} Hz");
            assert!(top - lowest < 0.05 * f64::from(count), "{case} sank to {lowest}");
            assert!(distance(place(&drive, count), [0.05, top, 0.0]) < 0.02, "{case}: {:?}", place(&drive, count));
            assert!(body(&drive, count).is_asleep(), "{case}");
        }
    }
}

#[test]
fn a_loaded_pallet_slides_as_far_as_friction_says() {
    let mut load = cuboid([0.8, 0.4, 0.8], 900.0);
    load.friction = fx(2.0);
    let scene = Scene::flat().prop(cuboid([1.2, 0.15, 1.2], 5.0), at([0.0, 0.075, 0.0]), [0.0, 0.0, 6.0]);
    let mut drive = scene.prop(load, at([0.0, 0.35, 0.0]), [0.0, 0.0, 6.0]).drive();
    assert_near(place(drive.hold(3.0, controls()), 1)[2], 36.0 / (2.0 * 0.5 * G), 0.02);
}

#[test]
fn a_light_box_that_is_free_to_give_way_takes_only_its_own_momentum() {
    let scene = Scene::flat().grip(0.0).prop(cuboid([1.0; 3], 800.0), at([0.0, 0.5, 0.0]), [0.0, 0.0, 10.0]);
    let mut drive = scene.loose_box([1.0; 3], 2.0, [0.0, 0.5, 3.0]).drive();
    drive.hold(0.5, controls());
    assert_near(10.0 - floats(body(&drive, 0).velocity())[2], 1.1 * 10.0 * 2.0 / 802.0, 0.03);
}

/// A ball of 0.5 m radius on eight links of 0.5 m and 2 kg, which hang from the origin at an angle.
fn chain(load: f64, raised_deg: f64) -> Scene {
    let along = |depth: f64| pose([0.0; 3], [0.0, 0.0, raised_deg]).then(&at([0.0, -depth, 0.0]));
    let link = |scene: Scene, index: u16| {
        scene.prop(cuboid([0.1, 0.5, 0.1], 2.0), along(0.25 + f64::from(index) / 2.0), [0.0; 3])
    };
    let scene = (0..8).fold(Scene::empty(), link).prop(ball(0.5, load), along(4.5), [0.0; 3]);
    (0..9).fold(scene, |scene, index: u16| {
        let above = index.checked_sub(1).map(BodyId::at_start);
        let anchor = along(f64::from(index) / 2.0).position;
        scene.command(JointSpawn::new(BodyId::at_start(index), above, JointKind::Ball { swing: None }, anchor, Vec3::Y))
    })
}

#[test]
fn a_light_chain_keeps_its_length_under_a_swinging_load() {
    for (load, raised_deg, tick_rate) in [(200.0, 0.0, 60), (200.0, 60.0, 60), (200.0, 40.0, 30), (5000.0, 30.0, 60)] {
        let mut drive = chain(load, raised_deg).tick_rate(tick_rate).drive();
        let lengths = (0..8 * tick_rate).map(|_| distance(place(drive.step(&[], &[]), 8), [0.0; 3]));
        let (shortest, longest) = lengths.fold((4.5, 4.5), |(low, high), now| (now.min(low), now.max(high)));
        assert!(shortest > 4.45 && longest < 4.52, "{load} kg from {raised_deg}°: {shortest} to {longest} m");
    }
}

#[test]
fn a_load_on_a_light_chain_swings_with_the_period_of_a_pendulum() {
    let mut drive = chain(200.0, 5.0).drive();
    let offsets: Vec<f64> = (0..900).map(|_| place(drive.step(&[], &[]), 8)[0]).collect();
    let crossings: Vec<usize> = (1..900).filter(|&tick| offsets[tick] * offsets[tick - 1] < 0.0).collect();
    let inertia = 200.0 * (4.5 * 4.5 + 0.4 * 0.25) + 16.0 * 16.0 / 3.0;
    let period = std::f64::consts::TAU * (inertia / ((200.0 * 4.5 + 16.0 * 2.0) * G)).sqrt();
    assert_near((crossings[6] - crossings[0]) as f64 / 180.0, period, 0.005);
}

#[test]
fn a_jerk_breaks_only_the_weakest_joint_of_a_chain() {
    // Stopping the load within a substep would take 240 kN. Pulling five links along with it takes 11 kN.
    let mut scene = chain(200.0, 0.0);
    for command in &mut scene.start.commands {
        if let Command::Join(joint) = command {
            joint.break_force = Some(fx(if joint.body.slot == 3 { 3000.0 } else { 20_000.0 }));
        }
    }
    let mut drive = scene.drive();
    drive.hold(1.0, controls());
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::JointBroken { .. })), 0, "it carries 2,100 N");
    drive.order(set_motion(8, [0.0, -5.0, 0.0], [0.0; 3])).hold(0.5, controls());
    let broken = drive.events.iter().filter_map(|event| match event.kind {
        EventKind::JointBroken { body, .. } => Some(body.slot),
        _ => None,
    });
    assert_eq!(broken.collect::<Vec<_>>(), [3]);
    // The load shares its momentum with the five links that go with it, and then falls freely.
    assert_near(-floats(body(&drive, 8).velocity())[1], 5.0 * 200.0 / 210.0 + G * 31.0 / 60.0, 0.02);
}

/// Two banks with a gap from z = 10 on, and a car in front of it.
fn trench(width: f64, model: &str) -> Scene {
    let banks =
        Scene::empty().block([8.0, 1.0, 30.0], [0.0, -0.5, -5.0]).block([8.0, 1.0, 60.0], [0.0, -0.5, 40.0 + width]);
    banks.car(Edition::Physics2.car(model).unwrap(), Pose::IDENTITY, 0.0)
}

#[test]
fn a_truck_crosses_a_trench_on_a_loose_plate() {
    let mut drive = trench(1.5, "truck").loose_box([3.0, 0.04, 2.5], 100.0, [0.0, 0.02, 10.75]).drive();
    drive.run(12.0, |now| controls().cruise(2.0, now.speed));
    assert!(drive.now().position[2] > 18.0, "{:?}", drive.now());
    assert!(drive.most(|now| -now.position[1]) < 0.03 - drive.at(2.0).position[1], "no wheel fell in");
    assert!(distance(place(&drive, 1), [0.0, 0.02, 10.75]) < 0.2, "{:?}", place(&drive, 1));
}

#[test]
fn a_car_crosses_a_bridge_of_hinged_planks() {
    let plank =
        |scene: Scene, index: u16| scene.loose_box([4.0, 0.1, 1.0], 15.0, [0.0, -0.05, 10.5 + f64::from(index)]);
    let scene = (0..7).fold((0..6).fold(trench(6.0, "sedan"), plank), |scene, index: u16| {
        let before = (1..6).contains(&index).then(|| BodyId::at_start(index));
        let pin = vec3([0.0, -0.05, 10.0 + f64::from(index)]);
        let hinge = JointKind::Hinge { limits: None };
        scene.command(JointSpawn::new(BodyId::at_start(index.min(5) + 1), before, hinge, pin, Vec3::X))
    });
    let mut drive = scene.drive();
    drive.run(10.0, |now| controls().cruise(3.0, now.speed));
    assert!(drive.now().position[2] > 22.0, "{:?}", drive.now());
    // Planks whose joints stretch by 1% of their length hang 0.42 m low in the middle.
    assert!(drive.most(|now| -now.position[1]) < 0.42 - drive.at(2.0).position[1]);
}

/// The angular momentum and the energy of the first body's spin, for each kilogram.
fn momentum_and_energy(drive: &Drive) -> ([f64; 3], f64) {
    let body = body(drive, 0);
    let spin = body.pose().rotation.inverse().rotate(body.angular_velocity());
    let momentum = spin.scale(body.gyration());
    (floats(body.pose().rotation.rotate(momentum)), momentum.dot(spin).to_f64() / 2.0)
}

#[test]
fn a_tumbling_body_keeps_its_angular_momentum_and_gains_no_energy() {
    for (spin, tick_rate, tolerance) in
        [([1.5, 1.0, 2.5], 60, 0.002), ([4.0, 0.1, 0.1], 30, 0.01), ([9.0, 9.0, 20.0], 60, 0.05)]
    {
        let scene = Scene::empty().tick_rate(tick_rate).loose_box([1.8, 1.0, 4.0], 500.0, [0.0; 3]);
        let mut drive = scene.command(set_motion(0, [0.0; 3], spin)).drive();
        let (first, first_energy) = momentum_and_energy(&drive);
        for _ in 0..10 * tick_rate {
            let (momentum, energy) = momentum_and_energy(drive.step(&[], &[]));
            assert!(distance(momentum, first) < tolerance * distance(first, [0.0; 3]), "{first:?}, then {momentum:?}");
            assert!((0.99..1.000_001).contains(&(energy / first_energy)), "{first_energy}, then {energy}");
        }
    }
}

#[test]
fn a_spinning_top_precesses_at_the_rate_of_eulers_equations() {
    let scene =
        Scene::empty().loose_box([2.0, 0.2, 2.0], 10.0, [0.0; 3]).command(set_motion(0, [0.0; 3], [0.5, 3.0, 0.0]));
    let mut drive = scene.drive();
    let top = body(drive.hold(0.5, controls()), 0);
    let [x, _, z] = floats(top.pose().rotation.inverse().rotate(top.angular_velocity()));
    assert_near((-z).atan2(x), (8.0 / 4.04 - 1.0) * 3.0 * 0.5, 0.001);
}

#[test]
fn eight_cars_or_crates_in_one_place_part_gently_on_the_ground() {
    let cars = (0..8).fold(Scene::flat(), |scene, _| scene.car(plain_car(), Pose::IDENTITY, 0.0));
    let crates = (0..8).fold(Scene::flat(), |scene, _| scene.loose_box([1.0, 0.8, 1.2], 20.0, [0.0, 0.4, 0.0]));
    for (scene, height, width) in [(cars, PLAIN.mass_height, PLAIN.size[0]), (crates, 0.4, 1.0)] {
        let mut drive = scene.drive();
        for _ in 0..600 {
            for body in drive.step(&[controls().neutral(); 8], &[]).world.bodies() {
                let (position, speed) = (floats(body.pose().position), body.velocity().length().to_f64());
                assert!(position[1] < height + 0.15 && speed < 3.0, "at {position:?} with {speed} m/s");
            }
        }
        for (first, second) in (0..8).flat_map(|first| (0..first).map(move |second| (first, second))) {
            assert!(distance(place(&drive, first), place(&drive, second)) > width - 0.02, "{first} and {second}");
        }
        assert_eq!(drive.count(|kind| matches!(kind, EventKind::Damaged { .. })), 0);
    }
}

#[test]
fn a_head_on_crash_bounces_by_the_restitution() {
    for tick_rate in [30, 60, 240] {
        for (speed, heavier, start) in [(80.0, 3.0, 21.0), (80.0, 1.0, 21.4), (10.0, 3.0, 5.1), (30.0, 10.0, 9.3)] {
            let scene = Scene::flat().grip(0.0).tick_rate(tick_rate).car(plain_car(), at([0.0, 0.0, -start]), speed);
            let oncoming = pose([0.0, 0.0, start], [180.0, 0.0, 0.0]);
            let scene = scene.disable(Components::DAMAGE).car(scaled(plain_car(), heavier), oncoming, speed);
            let mut drive = scene.disable(Components::DAMAGE).drive();
            drive.hold(0.5, controls().neutral());
            let [light, heavy] = [0, 1].map(|slot| drive.sample(slot).velocity[2]);
            assert!((light + heavier * heavy - speed * (1.0 - heavier)).abs() < 0.001 * speed * heavier);
            let bounce = (heavy - light) / (2.0 * speed);
            assert!((bounce - 0.1).abs() < 0.015, "{bounce} at {speed} m/s and {tick_rate} Hz");
        }
    }
}

#[test]
fn friction_between_two_bodies_is_the_geometric_mean_of_theirs() {
    let mut deck = PropDef::new(Part::cuboid(vec3([40.0, 1.0, 40.0]), Vec3::ZERO), None);
    deck.friction = fx(0.8);
    let mut slab = cuboid([1.0, 0.2, 1.0], 10.0);
    slab.friction = fx(0.2);
    let scene = Scene::empty().prop(slab, at([0.0, 0.1, 0.0]), [0.0, 0.0, 6.0]);
    let mut drive = scene.prop(deck, at([0.0, -0.5, 0.0]), [0.0; 3]).drive();
    assert_near(6.0 - floats(body(drive.hold(1.0, controls()), 0).velocity())[2], 0.4 * G, 0.01);
}

#[test]
fn wheels_pass_through_a_body_that_the_car_does_not_collide_with() {
    let rise = |mask: u16| {
        let mut step = PropDef::new(Part::cuboid(vec3([8.0, 0.08, 10.0]), Vec3::ZERO), None);
        step.mask = mask;
        let scene = Scene::flat().car(plain_car(), Pose::IDENTITY, 5.0).prop(step, at([0.0, 0.04, 10.0]), [0.0; 3]);
        scene.drive().hold(2.2, controls().neutral()).now().position[1] - PLAIN.mass_height
    };
    assert_near(rise(Layers::ALL), 0.08, 0.1);
    assert!(rise(Layers::PROPS).abs() < 0.002);
}
