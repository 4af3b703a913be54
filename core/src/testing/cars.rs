//! Random cars.

use super::dice::Dice;
use super::edges::{pushed, pushes};
use crate::body::GRAVITY;
use crate::math::{Curve, Fx, Vec3};
use crate::vehicle::*;
use crate::world::Edition;
use crate::{fx, vec3};
use proptest::prelude::*;
use std::vec::Vec;
use std::{format, vec};

/// Springs are solved least often at this tick rate, so a car that is valid at it is valid at any.
const STRICTEST_RATE: u16 = 60;

/// The built-in cars, the trailer among them.
pub fn built_in_cars() -> impl Strategy<Value = CarDef> {
    built_in_cars_in(Edition::Physics1)
}

/// Those of an edition.
pub(super) fn built_in_cars_in(edition: Edition) -> impl Strategy<Value = CarDef> {
    prop::sample::select(edition.car_names().iter().filter_map(|name| edition.car(name)).collect::<Vec<_>>())
}

/// Valid cars of sound proportions, from 100 kg to 40 t on two to four axles, with any mix of systems. They use only
/// the settings of physics 1.
pub fn cars() -> impl Strategy<Value = CarDef> {
    cars_in(Edition::Physics1)
}

/// As [`cars`], with the settings that an edition has. From physics 2 on they weigh up to 100 t, on up to twelve axles, and
/// may be electric, off-road, two-wheeled or tracked.
pub fn cars_in(edition: Edition) -> impl Strategy<Value = CarDef> {
    let make = move |seed| {
        let dice = &mut Dice::new(seed);
        let car = car(dice);
        let mut tuned = car.clone();
        tune_wheels(&mut tuned, dice);
        super::kinds::convert(&mut tuned, dice);
        // The plain car has only settings that every edition has.
        if edition.check(&tuned).is_ok() { tuned } else { car }
    };
    let valid = move |car: &CarDef| edition.validate_car(car, STRICTEST_RATE).is_ok();
    any::<u64>().no_shrink().prop_map(make).prop_filter("an invalid car", valid)
}

/// As [`cars`], with up to `settings` of each car's settings at the very edge of what validation accepts. The car's
/// name lists them.
pub fn extreme_cars(settings: usize) -> impl Strategy<Value = CarDef> {
    extreme_cars_in(Edition::Physics1, settings)
}

/// The same from [`cars_in`].
pub fn extreme_cars_in(edition: Edition, settings: usize) -> impl Strategy<Value = CarDef> {
    (cars_in(edition), pushes(settings)).prop_map(move |(car, pushes)| {
        let (car, changes) = pushed(car, &pushes, |car| edition.validate_car(car, STRICTEST_RATE));
        CarDef { name: format!("{}{changes}", car.name), ..car }
    })
}

/// Sets the wheels' mass, alignment and tyre details, and now and then makes the car a long lorry.
fn tune_wheels(car: &mut CarDef, dice: &mut Dice) {
    let corner = car.chassis.mass / car.wheel_count() as i32;
    for axle in &mut car.axle {
        axle.wheel_mass = dice.maybe(2, |dice| corner * dice.between(fx!(0.03), fx!(0.15)));
        axle.tyre_spring = dice.maybe(2, |dice| axle.spring * dice.between(fx!(3), fx!(10)));
        axle.bump_damper = dice.maybe(2, |dice| axle.damper * dice.between(fx!(0.3), Fx::ONE));
        axle.rebound_damper = dice.maybe(2, |dice| axle.damper * dice.between(Fx::ONE, fx!(2.5)));
        axle.roll_centre = car.chassis.mass_height * dice.between(fx!(-0.1), fx!(0.6));
        axle.camber_deg = dice.within(fx!(3));
        axle.camber_gain_deg = dice.within(fx!(30));
        axle.toe_deg = dice.within(Fx::HALF);
        axle.caster_deg = dice.between(Fx::ZERO, fx!(12));
        axle.scrub_radius = dice.within(fx!(0.05));
    }
    car.tyre.camber_stiffness = dice.between(Fx::ZERO, fx!(1.2));
    car.tyre.relaxation_length = dice.maybe(2, |dice| dice.between(fx!(0.1), Fx::ONE)).unwrap_or_default();
    car.tyre.by_load = dice.maybe(3, |dice| {
        let mut falling =
            || Curve::new([[Fx::ZERO, fx!(1.1)], [corner * GRAVITY * 3, dice.between(Fx::HALF, Fx::ONE)]]);
        LoadCurves {
            forward_grip: falling(),
            forward_stiffness: falling(),
            sideways_grip: falling(),
            sideways_stiffness: falling(),
        }
    });
    car.abs.split_allowance = dice.between(Fx::ZERO, fx!(0.2));
    if dice.one_in(4) {
        lengthen(car, 2 + dice.below(2));
    }
    car.name = format!("{} kg on {} axles", car.chassis.mass.round(), car.axle.len());
}

/// Makes a car so many times as long and as heavy, with so many times its axles.
fn lengthen(car: &mut CarDef, times: usize) {
    let (front, rear) = (car.axle[0].offset, car.axle[car.axle.len() - 1].offset);
    let factor = Fx::from_int(times as i32);
    let count = car.axle.len() * times;
    car.axle = car.axle.iter().cycle().take(count).cloned().collect();
    for (index, axle) in car.axle.iter_mut().enumerate() {
        axle.offset = (front.lerp(rear, Fx::ratio(index as i64, count as i64 - 1)) * factor).limit(fx!(20));
    }
    car.chassis.mass = (car.chassis.mass * factor).min(fx!(100000));
    car.chassis.size.z = (car.chassis.size.z * factor).min(fx!(40));
    car.chassis.inertia = None;
    car.hitch = None;
}

fn car(dice: &mut Dice) -> CarDef {
    // Lengths go with `scale`, masses with its cube.
    let scale = dice.between(fx!(0.6), fx!(1.8)).squared();
    let mass = (fx!(1300) * scale * scale.squared()).clamp(fx!(100), fx!(40000));
    let weight = mass / 1300;
    let axle = axles(dice, scale, mass);
    let size = vec3!(1.8, 1.2, 4.4).scale(dice.vector(fx!(0.85), fx!(1.2))) * scale;
    let chassis = ChassisDef {
        mass,
        size,
        mass_height: dice.between(fx!(0.35), fx!(0.7)) * scale,
        clearance: fx!(0.2) * scale,
        inertia: dice
            .maybe(2, |dice| vec3!(1.6, 1.8, 0.4) * (dice.between(fx!(0.7), fx!(1.3)) * scale.squared() * mass)),
        ..ChassisDef::default()
    };
    let aero = AeroDef {
        drag_area: dice.between(Fx::ZERO, Fx::ONE) * scale.squared(),
        downforce_area: dice.maybe(2, |dice| dice.between(fx!(-0.3), fx!(2)) * scale.squared()).unwrap_or_default(),
        balance: dice.maybe(2, |dice| dice.between(fx!(0.3), fx!(0.6))),
        ..AeroDef::default()
    };
    let power = dice.between(fx!(0.4), fx!(3)) * weight;
    let plain = EngineDef::default();
    let engine = EngineDef {
        torque: Curve::new(plain.torque.points().map(|[rpm, torque]| [rpm, torque * power])),
        inertia: plain.inertia * power,
        ..plain
    };
    let kinds = [DifferentialKind::Open, DifferentialKind::Limited, DifferentialKind::Locked, DifferentialKind::Direct];
    let driven = 1 + dice.below((1 << axle.len()) - 1);
    let differential = (0..axle.len() as u8).filter(|axle| driven >> axle & 1 == 1).map(|axle| DifferentialDef {
        axle,
        kind: dice.pick(&kinds),
        final_drive: dice.between(fx!(3), fx!(4.5)) * scale,
        ..DifferentialDef::default()
    });
    let mut car = CarDef {
        name: format!("{} kg on {} axles", mass.round(), axle.len()),
        differential: differential.collect(),
        chassis,
        aero,
        engine,
        axle,
        ..CarDef::default()
    };
    equip(&mut car, dice);
    car
}

fn axles(dice: &mut Dice, scale: Fx, mass: Fx) -> Vec<AxleDef> {
    let count = 2 + dice.below(3) as i32;
    let (front, rear) = (dice.between(Fx::ONE, fx!(1.7)) * scale, dice.between(fx!(-1.7), fx!(-1)) * scale);
    let (corner, radius) = (mass / (2 * count), dice.between(fx!(0.28), fx!(0.4)) * scale);
    let axle = |index: i32| {
        let (frequency, lock_up) = (dice.between(fx!(7), fx!(16)), corner * GRAVITY * radius);
        let (spring, track) = (corner * frequency.squared(), dice.between(fx!(1.4), fx!(1.7)) * scale);
        AxleDef {
            offset: front.lerp(rear, Fx::from_int(index) / (count - 1)),
            track,
            steer: if index == 0 { Fx::ONE } else { dice.maybe(4, |dice| dice.within(fx!(0.4))).unwrap_or_default() },
            spring,
            damper: corner * frequency * dice.between(fx!(0.4), fx!(1.6)),
            anti_roll: spring * track.squared() * dice.between(Fx::ZERO, Fx::HALF),
            brake_torque: lock_up * dice.between(Fx::HALF, fx!(2.5)),
            handbrake_torque: if index == 0 { Fx::ZERO } else { lock_up * 2 },
            wheel_radius: radius,
            wheel_width: fx!(0.22) * scale,
            wheel_inertia: corner * radius.squared() * dice.between(fx!(0.02), fx!(0.06)),
            ..AxleDef::default()
        }
    };
    (0..count).map(axle).collect()
}

/// Fits some of the systems that a car need not have.
fn equip(car: &mut CarDef, dice: &mut Dice) {
    let size = car.chassis.size;
    car.gearbox.mode = dice.pick(&[GearboxMode::Manual, GearboxMode::Automatic, GearboxMode::Dnrp]);
    car.clutch.mode = if dice.one_in(4) { ClutchMode::Manual } else { ClutchMode::Automatic };
    car.tyre.load_sensitivity = dice.maybe(2, |dice| dice.between(Fx::ZERO, fx!(0.2))).unwrap_or_default();
    car.abs.slip = dice.maybe(2, |dice| dice.between(fx!(0.05), fx!(0.2)));
    car.turbo = dice.maybe(2, |_| TurboDef::default());
    car.nitrous = dice.maybe(2, |_| NitrousDef::default());
    car.fuel = dice.maybe(2, |dice| FuelDef { capacity: dice.pick(&[fx!(0.002), fx!(50)]), ..FuelDef::default() });
    car.limiter = dice.maybe(2, |dice| LimiterDef {
        top_speed: dice.between(fx!(10), fx!(70)),
        by_gear: vec![fx!(8)],
        reverse: Some(fx!(5)),
        ..LimiterDef::default()
    });
    let ball = Vec3::new(Fx::ZERO, Fx::HALF, -size.z.half() - Fx::HALF);
    car.hitch = dice.maybe(2, |_| HitchDef { position: ball, ..HitchDef::default() });
    car.upgrades.wheels = vec![WheelSet { radius: fx!(1.1), ..WheelSet::default() }];
    car.enable = components(dice);
    let on_the_body = |dice: &mut Dice| dice.vector(-Fx::HALF, Fx::HALF).scale(size) + Vec3::Y * size.y.half();
    for _ in 0..dice.below(4) {
        let position = on_the_body(dice);
        car.panel.push(PanelDef { position, hinge: position + Vec3::Z, loose: dice.one_in(4), ..PanelDef::default() });
        car.light.push(LightDef { position: on_the_body(dice), ..LightDef::default() });
    }
}

/// Up to three of the components and groups that every edition has.
pub(super) fn components(dice: &mut Dice) -> Components {
    let all: Vec<_> =
        Components::names().filter_map(Components::named).filter(|it| Edition::Physics1.check(it).is_ok()).collect();
    (0..dice.below(4)).fold(Components::NONE, |set, _| set | dice.pick(&all))
}
