//! The built-in vehicles that are no ordinary road cars.

use super::linkage::Linkage;
use super::parts::{aero, axle, chassis, differential, engine, gearbox, radial, steadied, tyre, wheels};
use crate::math::{Fx, Vec3};
use crate::vehicle::*;
use crate::{curve, fx, vec3};
use alloc::vec;
use alloc::vec::Vec;

/// The points of a hull that is the same on both sides, given those on its left.
fn mirrored(left: &[Vec3]) -> Vec<Vec3> {
    left.iter().flat_map(|&point| [point, Vec3 { x: -point.x, ..point }]).collect()
}

/// A motor on each axle, 250 kW together, and 75 kWh under the floor.
pub(super) fn ev() -> CarDef {
    let wheels = AxleDef { wheel_width: fx!(0.24), ..wheels(fx!(1.6), fx!(0.345), fx!(1.5), fx!(0.11)) };
    let front = Linkage { caster_deg: 6, ..Linkage::independent(48, 280000, fx!(0.07), fx!(-0.7), -18) };
    let rear = Linkage { toe_deg: fx!(0.1), ..Linkage::independent(48, 280000, fx!(0.11), fx!(-1.4), -28) };
    let driven = |axle, share| DifferentialDef { share, ..differential(axle, DifferentialKind::Open, fx!(9)) };
    let motor = MotorDef { torque: fx!(500), power: fx!(250000), max_rpm: fx!(16000), ..MotorDef::default() };
    let car = CarDef {
        chassis: chassis(1950, fx!(0.48), vec3!(1.86, 1.28, 4.7), fx!(0.16), vec3!(3100, 3450, 680)),
        aero: aero(fx!(0.55), fx!(0)),
        axle: vec![
            front.hang(axle(&wheels, fx!(1.44), [44000, 4400, 44000, 2900])),
            rear.hang(axle(&wheels, fx!(-1.46), [47000, 4400, 16000, 1400])),
        ],
        motor: Some(MotorDef { inertia: fx!(0.08), per_axle: true, ..motor }),
        battery: Some(BatteryDef { capacity_kwh: fx!(75) }),
        gearbox: GearboxDef { efficiency: fx!(0.96), ..gearbox(&[100], fx!(0.1)) },
        differential: vec![driven(0, fx!(0.4)), driven(1, fx!(0.6))],
        limiter: Some(LimiterDef { reverse: Some(fx!(8)), ..LimiterDef::default() }),
        ..CarDef::default()
    };
    radial(steadied(car, fx!(0.86), fx!(1)), fx!(0.3))
}

/// 21 kW through one gear to a solid axle, which has the only brake. Its springs stand for the flex of its frame.
pub(super) fn kart() -> CarDef {
    let front = AxleDef { wheel_width: fx!(0.13), ..wheels(fx!(1.1), fx!(0.13), fx!(0.025), fx!(0.02)) };
    let front = AxleDef { scrub_radius: fx!(0.1), ..axle(&front, fx!(0.6), [70000, 900, 0, 0]) };
    let rear = AxleDef { wheel_width: fx!(0.2), ..wheels(fx!(1.22), fx!(0.14), fx!(0.05), fx!(0.02)) };
    let car = CarDef {
        chassis: chassis(165, fx!(0.28), vec3!(1.3, 0.55, 1.8), fx!(0.045), vec3!(19, 27, 14)),
        aero: aero(fx!(0.5), fx!(0)),
        steering: SteeringDef { lock_deg: fx!(26), ..SteeringDef::default() },
        axle: vec![
            Linkage { caster_deg: 15, ..Linkage::beam(3, 80000, Fx::ZERO) }.hang(front),
            Linkage::beam(4, 95000, Fx::ZERO).hang(axle(&rear, fx!(-0.45), [130000, 1500, 0, 85])),
        ],
        engine: engine(
            curve![(2000, 9), (6000, 16), (9500, 20), (11500, 17.5), (14000, 11)],
            [2000, 14000],
            fx!(0.005),
        ),
        clutch: ClutchDef { launch: fx!(0.4), ..ClutchDef::default() },
        gearbox: GearboxDef { efficiency: fx!(0.94), ..gearbox(&[100], fx!(0.1)) },
        differential: vec![differential(1, DifferentialKind::Locked, fx!(6.2))],
        limiter: Some(LimiterDef { reverse: Some(fx!(4)), ..LimiterDef::default() }),
        // It has no brake that could act on one wheel.
        disable: Components::ESP,
        ..CarDef::default()
    };
    steadied(car, fx!(1.15), fx!(0.9))
}

/// A single-seater of 560 kW, whose wings carry its weight from 200 km/h.
pub(super) fn formula() -> CarDef {
    let wheels = AxleDef { droop: fx!(0.04), ..wheels(fx!(1.62), fx!(0.34), fx!(1.1), fx!(0.055)) };
    let front = Linkage { caster_deg: 9, ..Linkage::independent(19, 380000, fx!(0.03), fx!(-2), -10) };
    let rear = Linkage::independent(22, 420000, fx!(0.06), fx!(-1.2), -15);
    let (narrow, wide) =
        (AxleDef { wheel_width: fx!(0.3), ..wheels.clone() }, AxleDef { wheel_width: fx!(0.38), ..wheels });
    let torque = curve![(3500, 300), (7000, 430), (10000, 500), (11500, 465), (12500, 400)];
    let car = CarDef {
        chassis: chassis(780, fx!(0.31), vec3!(1.95, 0.88, 5.2), fx!(0.085), vec3!(950, 1050, 170)),
        aero: AeroDef { balance: Some(fx!(0.44)), ..aero(fx!(1.35), fx!(4.1)) },
        steering: SteeringDef { lock_deg: fx!(24), ackermann: fx!(0.3), ..SteeringDef::default() },
        axle: vec![
            front.hang(axle(&narrow, fx!(1.9), [170000, 6500, 110000, 3400])),
            rear.hang(axle(&wide, fx!(-1.6), [200000, 7500, 30000, 2200])),
        ],
        engine: engine(torque, [3500, 12500], fx!(0.05)),
        gearbox: GearboxDef { efficiency: fx!(0.95), ..gearbox(&[330, 255, 208, 176, 152, 134, 120, 109], fx!(0.04)) },
        differential: vec![DifferentialDef { lock: fx!(0.3), ..differential(1, DifferentialKind::Limited, fx!(4.3)) }],
        ..CarDef::default()
    };
    let mut car = radial(steadied(car, fx!(1.35), fx!(0.8)), fx!(0.15));
    car.tyre.load_sensitivity = fx!(0.05);
    car
}

/// A sports machine of 120 kW, with its rider.
pub(super) fn motorcycle() -> CarDef {
    let wheel = |radius, inertia, width, crown_radius| AxleDef {
        wheel_width: width,
        crown_radius,
        droop: fx!(0.06),
        ..wheels(Fx::ZERO, radius, inertia, fx!(0.09))
    };
    let front = AxleDef { rake_deg: fx!(24), ..wheel(fx!(0.3), fx!(0.5), fx!(0.12), fx!(0.05)) };
    let rear = wheel(fx!(0.315), fx!(0.75), fx!(0.18), fx!(0.07));
    // Narrow below, so that it can lean.
    let hull = mirrored(&[
        vec3!(0.07, 0.22, 0.35),
        vec3!(0.07, 0.22, -0.35),
        vec3!(0.07, 0.45, 1.02),
        vec3!(0.07, 0.55, -1.05),
        vec3!(0.33, 0.85, 0.5),
        vec3!(0.33, 0.85, -0.5),
        vec3!(0.15, 1.4, 0.2),
        vec3!(0.15, 1.4, -0.2),
    ]);
    CarDef {
        chassis: ChassisDef {
            hull,
            friction: fx!(0.5),
            ..chassis(280, fx!(0.63), vec3!(0.66, 1.18, 2.07), fx!(0.22), vec3!(58, 44, 29))
        },
        aero: aero(fx!(0.42), fx!(0)),
        steering: SteeringDef { lock_deg: fx!(32), ..SteeringDef::default() },
        tyre: TyreDef { camber_stiffness: fx!(0.8), relaxation_length: fx!(0.1), ..tyre(fx!(1.15), fx!(0.9)) },
        axle: vec![
            Linkage { caster_deg: 24, ..Linkage::beam(14, 170000, Fx::ZERO) }.hang(axle(
                &front,
                fx!(0.72),
                [34000, 2300, 0, 1000],
            )),
            Linkage::beam(19, 190000, Fx::ZERO).hang(axle(&rear, fx!(-0.7), [34000, 2700, 0, 130])),
        ],
        engine: engine(
            curve![(1300, 55), (4000, 88), (8500, 116), (10500, 109), (12000, 86)],
            [1300, 12000],
            fx!(0.016),
        ),
        gearbox: GearboxDef { efficiency: fx!(0.93), ..gearbox(&[265, 205, 168, 144, 128, 117], fx!(0.08)) },
        differential: vec![differential(1, DifferentialKind::Open, fx!(4.4))],
        // The rider walks it backward.
        limiter: Some(LimiterDef { top_speed: fx!(83), reverse: Some(fx!(2)), ..LimiterDef::default() }),
        rider: Some(RiderDef::default()),
        ..CarDef::default()
    }
}

/// 40 t on twelve road wheels, 900 kW.
pub(super) fn tank() -> CarDef {
    let wheels = AxleDef { wheel_width: fx!(0.6), droop: fx!(0.1), ..wheels(fx!(2.7), fx!(0.38), fx!(45), fx!(0.28)) };
    let road_wheel = |index: i32| {
        let axle = axle(&wheels, fx!(2.4) - fx!(0.96) * index, [260000, 26000, 0, 9000]);
        Linkage::beam(260, 3000000, Fx::ZERO).hang(AxleDef { steer: Fx::ZERO, ..axle })
    };
    // Both ends slope up, for steps and trenches.
    let hull = mirrored(&[
        vec3!(1.65, 0.48, 2.3),
        vec3!(1.65, 0.48, -2.3),
        vec3!(1.65, 1.15, 3.45),
        vec3!(1.65, 1.15, -3.45),
        vec3!(1.65, 1.65, 2.1),
        vec3!(1.65, 1.65, -3.45),
    ]);
    let boxes = vec![ChassisBox { size: vec3!(2.3, 0.8, 3.2), position: vec3!(0, 2.05, -0.3) }];
    let size = vec3!(3.3, 1.97, 6.9);
    CarDef {
        chassis: ChassisDef { hull, boxes, ..chassis(40000, fx!(1.1), size, fx!(0.48), vec3!(140000, 165000, 46000)) },
        aero: aero(fx!(7), fx!(0)),
        tyre: TyreDef { rolling_resistance: fx!(0.035), ..tyre(fx!(0.72), fx!(1)) },
        axle: (0..6).map(road_wheel).collect(),
        engine: engine(curve![(800, 2400), (1400, 3800), (2200, 3800), (2700, 2800)], [800, 2700], fx!(6)),
        gearbox: GearboxDef {
            efficiency: fx!(0.82),
            holds_downhill: true,
            ..gearbox(&[640, 350, 215, 142, 100], fx!(0.2))
        },
        differential: vec![differential(5, DifferentialKind::Open, fx!(5.4))],
        tracks: Some(TracksDef::default()),
        damage: DamageDef { wheels_detach: false, ..DamageDef::default() },
        ..CarDef::default()
    }
}

/// A tractor unit of 8.5 t and 370 kW, with two driven axles under a fifth wheel.
pub(super) fn tractor() -> CarDef {
    let wheels = AxleDef { wheel_width: fx!(0.35), ..wheels(fx!(2.08), fx!(0.52), fx!(15), fx!(0.14)) };
    let driven = |axle| DifferentialDef { lockable: true, ..differential(axle, DifferentialKind::Open, fx!(3.4)) };
    let front = Linkage { caster_deg: 3, ..Linkage::beam(260, 1300000, fx!(0.3)) };
    let rear = || Linkage::beam(300, 1900000, fx!(0.4));
    // The frame is low, so that it can back under a trailer.
    let frame = chassis(8500, fx!(0.95), vec3!(2.45, 0.6, 6.8), fx!(0.4), vec3!(30000, 31000, 7000));
    let cab = ChassisBox { size: vec3!(2.45, 2.5, 2.1), position: vec3!(0, 2.25, 1.55) };
    let gears = gearbox(&[1280, 940, 700, 525, 400, 305, 235, 182, 142, 112, 90, 74], fx!(0.4));
    let car = CarDef {
        chassis: ChassisDef { boxes: vec![cab], ..frame },
        aero: aero(fx!(5), fx!(0)),
        steering: SteeringDef { lock_deg: fx!(45), ..SteeringDef::default() },
        axle: vec![
            front.hang(axle(&wheels, fx!(1.5), [320000, 30000, 520000, 14000])),
            rear().hang(axle(&wheels, fx!(-1.8), [400000, 30000, 300000, 6500])),
            rear().hang(axle(&wheels, fx!(-3.1), [400000, 30000, 300000, 5500])),
        ],
        engine: engine(
            curve![(600, 1400), (1000, 2400), (1450, 2400), (1800, 1950), (2200, 1300)],
            [550, 2200],
            fx!(3),
        ),
        gearbox: GearboxDef { holds_downhill: true, ..gears },
        differential: vec![driven(1), driven(2)],
        centre_differential: CentreDifferentialDef { lockable: true, ..CentreDifferentialDef::default() },
        retarder: Some(RetarderDef { torque: fx!(4000), power: fx!(550000) }),
        limiter: Some(LimiterDef { top_speed: fx!(30), ..LimiterDef::default() }),
        hitch: Some(HitchDef { position: vec3!(0, 1.2, -2.1), kind: HitchKind::FifthWheel, ..HitchDef::default() }),
        ..CarDef::default()
    };
    let mut car = radial(steadied(car, fx!(0.62), fx!(1.2)), fx!(0.5));
    car.tyre.rolling_resistance = fx!(0.007);
    car
}

/// A laden box of 24 t and 13.6 m, on three axles.
pub(super) fn semi_trailer() -> CarDef {
    let wheels = AxleDef { wheel_width: fx!(0.39), ..wheels(fx!(2.1), fx!(0.52), fx!(14), fx!(0.13)) };
    let beam =
        |offset| Linkage::beam(330, 1700000, fx!(0.5)).hang(axle(&wheels, offset, [380000, 32000, 900000, 8500]));
    let hull = mirrored(&[vec3!(1.27, 1.2, 6.6), vec3!(1.27, 3.9, 6.6), vec3!(1.27, 1.2, -7), vec3!(1.27, 3.9, -7)]);
    let size = vec3!(2.54, 2.7, 13.6);
    CarDef {
        chassis: ChassisDef { hull, ..chassis(24000, fx!(1.7), size, fx!(1.2), vec3!(360000, 360000, 26000)) },
        aero: aero(fx!(1.5), fx!(0)),
        tyre: TyreDef { rolling_resistance: fx!(0.007), ..tyre(fx!(0.68), fx!(1)) },
        axle: [fx!(-1.6), fx!(-2.9), fx!(-4.2)].map(beam).into(),
        differential: Vec::new(),
        coupling: Some(CouplingDef { position: vec3!(0, 1.2, 5.2), leg: Some(fx!(2.6)), ..CouplingDef::default() }),
        ..CarDef::default()
    }
}
