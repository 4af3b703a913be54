//! Random cars.

use super::dice::Dice;
use super::edges::{pushed, pushes};
use crate::body::GRAVITY;
use crate::math::{Curve, Fx, Vec3};
use crate::vehicle::*;
use crate::{fx, vec3};
use proptest::prelude::*;
use std::vec::Vec;
use std::{format, vec};

/// Springs are solved least often at this tick rate, so a car that is valid at it is valid at any.
const STRICTEST_RATE: u16 = 60;

/// The built-in cars, the trailer among them.
pub fn built_in_cars() -> impl Strategy<Value = CarDef> {
    prop::sample::select(CarDef::BUILT_IN.into_iter().filter_map(CarDef::built_in).collect::<Vec<_>>())
}

/// Valid cars of sound proportions, from 100 kg to 40 t on two to four axles, with any mix of systems.
pub fn cars() -> impl Strategy<Value = CarDef> {
    let valid = |car: &CarDef| car.validate(STRICTEST_RATE).is_ok();
    any::<u64>().no_shrink().prop_map(|seed| car(&mut Dice::new(seed))).prop_filter("an invalid car", valid)
}

/// As [`cars`], with up to `settings` of each car's settings at the very edge of what validation accepts. The car's
/// name lists them.
pub fn extreme_cars(settings: usize) -> impl Strategy<Value = CarDef> {
    (cars(), pushes(settings)).prop_map(|(car, pushes)| {
        let (car, changes) = pushed(car, &pushes, |car| car.validate(STRICTEST_RATE));
        CarDef { name: format!("{}{changes}", car.name), ..car }
    })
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

/// Up to three components or groups.
pub(super) fn components(dice: &mut Dice) -> Components {
    let all: Vec<_> = Components::names().filter_map(Components::named).collect();
    (0..dice.below(4)).fold(Components::NONE, |set, _| set | dice.pick(&all))
}
