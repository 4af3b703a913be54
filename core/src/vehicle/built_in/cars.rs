//! The built-in cars. None is any maker's; each has the figures that are usual for its kind.

use super::bodywork::{with_lights, with_panels};
use super::kinds;
use super::linkage::Linkage;
use super::parts::{aero, axle, chassis, differential, engine, gearbox, hitch, radial, steadied, tyre, wheels};
use crate::vehicle::*;
use crate::{curve, fx, vec3};
use alloc::vec;
use alloc::vec::Vec;

/// The names that [`named`] knows.
pub(crate) const NAMES: [&str; 13] = [
    "hatchback",
    "sedan",
    "coupe",
    "offroader",
    "truck",
    "trailer",
    "ev",
    "kart",
    "formula",
    "motorcycle",
    "tank",
    "tractor",
    "semi_trailer",
];

/// The built-in car or trailer with a name.
pub(crate) fn named(name: &str) -> Option<CarDef> {
    let car = match name {
        "hatchback" => with_panels(hatchback()),
        "sedan" => with_panels(sedan()),
        "coupe" => with_panels(coupe()),
        "offroader" => with_panels(offroader()),
        "truck" => with_panels(truck()),
        "trailer" => trailer(),
        "ev" => with_panels(kinds::ev()),
        "motorcycle" => kinds::motorcycle(),
        "tank" => kinds::tank(),
        "tractor" => kinds::tractor(),
        "semi_trailer" => kinds::semi_trailer(),
        // Racing cars have no lamps.
        "kart" => return Some(CarDef { name: name.into(), ..kinds::kart() }),
        "formula" => return Some(CarDef { name: name.into(), ..kinds::formula() }),
        _ => return None,
    };
    Some(CarDef { name: name.into(), ..with_lights(car) })
}

/// Front drive, 88 kW.
fn hatchback() -> CarDef {
    let wheels = wheels(fx!(1.5), fx!(0.3), fx!(0.9), fx!(0.11));
    let front = Linkage { caster_deg: 3, ..Linkage::independent(36, 200000, fx!(0.06), fx!(-0.7), -12) };
    let rear = Linkage { toe_deg: fx!(0.1), ..Linkage::independent(32, 200000, fx!(0.14), fx!(-1.3), -20) };
    let car = CarDef {
        chassis: chassis(1150, fx!(0.52), vec3!(1.74, 1.28, 4), fx!(0.17), vec3!(1500, 1700, 420)),
        aero: aero(fx!(0.68), fx!(0)),
        axle: vec![
            front.hang(axle(&wheels, fx!(1), [28000, 2700, 22000, 2000])),
            rear.hang(axle(&wheels, fx!(-1.5), [23000, 2000, 10000, 500])),
        ],
        engine: engine(curve![(1000, 105), (2500, 145), (4200, 160), (6000, 140), (6600, 120)], [800, 6600], fx!(0.13)),
        gearbox: gearbox(&[345, 205, 140, 103, 82], fx!(0.25)),
        differential: vec![differential(0, DifferentialKind::Open, fx!(3.9))],
        ..CarDef::default()
    };
    radial(steadied(car, fx!(0.84), fx!(1)), fx!(0.3))
}

/// Rear drive, 140 kW with a turbo.
fn sedan() -> CarDef {
    let wheels = wheels(fx!(1.58), fx!(0.33), fx!(1.3), fx!(0.12));
    let front = Linkage { caster_deg: 6, ..Linkage::independent(43, 240000, fx!(0.07), fx!(-0.6), -18) };
    let rear = Linkage { toe_deg: fx!(0.1), ..Linkage::independent(42, 240000, fx!(0.11), fx!(-1.4), -28) };
    let car = CarDef {
        chassis: chassis(1550, fx!(0.54), vec3!(1.83, 1.27, 4.7), fx!(0.17), vec3!(2500, 2750, 590)),
        aero: aero(fx!(0.64), fx!(0)),
        axle: vec![
            front.hang(axle(&wheels, fx!(1.35), [32000, 3300, 40000, 2300])),
            rear.hang(axle(&wheels, fx!(-1.48), [33000, 3200, 12000, 1000])),
        ],
        engine: engine(curve![(1000, 150), (2000, 220), (4800, 220), (6000, 170), (6500, 140)], [750, 6500], fx!(0.17)),
        turbo: Some(TurboDef { full_rpm: fx!(2200), ..TurboDef::default() }),
        gearbox: gearbox(&[410, 250, 170, 125, 100, 82], fx!(0.22)),
        differential: vec![differential(1, DifferentialKind::Open, fx!(3.3))],
        hitch: hitch(fx!(-2.55)),
        ..CarDef::default()
    };
    radial(steadied(car, fx!(0.86), fx!(1)), fx!(0.3))
}

/// Rear drive, 260 kW, with a limited-slip differential and nitrous.
fn coupe() -> CarDef {
    let wheels = AxleDef { wheel_width: fx!(0.26), ..wheels(fx!(1.6), fx!(0.335), fx!(1.3), fx!(0.1)) };
    let front = Linkage { caster_deg: 7, ..Linkage::independent(40, 290000, fx!(0.06), fx!(-1.2), -25) };
    let rear = Linkage { toe_deg: fx!(0.12), ..Linkage::independent(43, 290000, fx!(0.09), fx!(-1.7), -32) };
    let car = CarDef {
        chassis: chassis(1450, fx!(0.46), vec3!(1.86, 1.12, 4.4), fx!(0.15), vec3!(2000, 2250, 500)),
        aero: aero(fx!(0.68), fx!(0.35)),
        axle: vec![
            front.hang(axle(&wheels, fx!(1.3), [47000, 4300, 54000, 2400])),
            rear.hang(axle(&wheels, fx!(-1.28), [51000, 4400, 20000, 1150])),
        ],
        engine: engine(curve![(1000, 250), (3000, 370), (5000, 410), (6600, 378), (7400, 320)], [850, 7400], fx!(0.19)),
        gearbox: gearbox(&[340, 225, 163, 127, 103, 85], fx!(0.14)),
        differential: vec![DifferentialDef {
            lock: fx!(0.3),
            preload: fx!(40),
            ..differential(1, DifferentialKind::Limited, fx!(3.6))
        }],
        nitrous: Some(NitrousDef::default()),
        ..CarDef::default()
    };
    radial(steadied(car, fx!(0.93), fx!(0.9)), fx!(0.2))
}

/// All-wheel drive, 170 kW, with long travel, locks and low range.
fn offroader() -> CarDef {
    let wheels = AxleDef { wheel_width: fx!(0.27), ..wheels(fx!(1.68), fx!(0.4), fx!(2.6), fx!(0.19)) };
    let driven = |axle, share| DifferentialDef {
        share,
        lockable: true,
        ..differential(axle, DifferentialKind::Limited, fx!(4.1))
    };
    let front = Linkage { caster_deg: 4, ..Linkage::independent(60, 280000, fx!(0.14), fx!(-0.3), -10) };
    let rear = Linkage::beam(72, 280000, fx!(0.2));
    let car = CarDef {
        chassis: chassis(2150, fx!(0.7), vec3!(1.95, 1.55, 4.6), fx!(0.3), vec3!(3600, 3900, 980)),
        aero: aero(fx!(1.3), fx!(0)),
        axle: vec![
            front.hang(axle(&wheels, fx!(1.35), [37000, 4500, 50000, 3400])),
            rear.hang(axle(&wheels, fx!(-1.45), [37000, 4300, 18000, 1350])),
        ],
        engine: engine(curve![(900, 270), (2000, 370), (3600, 390), (5000, 325), (5600, 260)], [700, 5600], fx!(0.26)),
        gearbox: GearboxDef {
            efficiency: fx!(0.85),
            low_range: Some(fx!(2.7)),
            ..gearbox(&[420, 240, 155, 115, 88], fx!(0.3))
        },
        differential: vec![DifferentialDef { lock: fx!(0.2), ..driven(0, fx!(0.4)) }, driven(1, fx!(0.6))],
        centre_differential: CentreDifferentialDef { lockable: true, ..CentreDifferentialDef::default() },
        hitch: hitch(fx!(-2.5)),
        ..CarDef::default()
    };
    let mut car = radial(steadied(car, fx!(0.74), fx!(1.2)), fx!(0.45));
    car.tyre.rolling_resistance = fx!(0.016);
    car
}

/// A lorry of 12 t with two driven rear axles, 300 kW, limited to 120 km/h.
fn truck() -> CarDef {
    let wheels = AxleDef { wheel_width: fx!(0.35), ..wheels(fx!(2.1), fx!(0.52), fx!(16), fx!(0.13)) };
    let driven = |axle| differential(axle, DifferentialKind::Open, fx!(3.7));
    let front = Linkage { caster_deg: 3, ..Linkage::beam(280, 1300000, fx!(0.3)) };
    // Each rear wheel stands for twin tyres.
    let rear = || Linkage::beam(380, 1900000, fx!(0.35));
    let car = CarDef {
        chassis: chassis(12000, fx!(1), vec3!(2.5, 2.6, 7.6), fx!(0.4), vec3!(48000, 50000, 9000)),
        aero: aero(fx!(5), fx!(0)),
        steering: SteeringDef { lock_deg: fx!(42), ..SteeringDef::default() },
        axle: vec![
            front.hang(axle(&wheels, fx!(2.5), [280000, 30000, 520000, 15000])),
            rear().hang(axle(&wheels, fx!(-1.3), [240000, 23000, 160000, 6500])),
            rear().hang(axle(&wheels, fx!(-2.6), [240000, 23000, 160000, 5000])),
        ],
        engine: engine(
            curve![(600, 1100), (1000, 1850), (1500, 1850), (1900, 1500), (2300, 1050)],
            [550, 2300],
            fx!(2.6),
        ),
        gearbox: GearboxDef {
            holds_downhill: true,
            ..gearbox(&[900, 630, 450, 325, 240, 178, 134, 102, 80], fx!(0.45))
        },
        retarder: Some(RetarderDef::default()),
        differential: vec![driven(1), driven(2)],
        limiter: Some(LimiterDef { top_speed: fx!(33.3), ..LimiterDef::default() }),
        hitch: hitch(fx!(-4)),
        ..CarDef::default()
    };
    let mut car = radial(steadied(car, fx!(0.62), fx!(1.2)), fx!(0.5));
    car.tyre.rolling_resistance = fx!(0.008);
    car
}

/// A braked box trailer of 750 kg on one axle.
fn trailer() -> CarDef {
    let wheels = wheels(fx!(1.7), fx!(0.3), fx!(0.9), fx!(0.1));
    let beam = Linkage::beam(26, 220000, fx!(0.12));
    CarDef {
        chassis: chassis(750, fx!(0.6), vec3!(1.6, 0.9, 2.8), fx!(0.35), vec3!(800, 900, 230)),
        aero: aero(fx!(0.4), fx!(0)),
        tyre: tyre(fx!(0.88), fx!(0.8)),
        axle: vec![beam.hang(axle(&wheels, fx!(-0.25), [52000, 4200, 10000, 750]))],
        differential: Vec::new(),
        coupling: Some(CouplingDef { position: vec3!(0, 0.5, 2.6), ..CouplingDef::default() }),
        ..CarDef::default()
    }
}
