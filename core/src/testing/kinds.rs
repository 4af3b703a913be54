//! Making a random car into another kind of vehicle.

use super::dice::Dice;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::*;
use std::format;
use std::vec::Vec;

/// Now and then makes it electric, and two-wheeled or tracked, and fits a retarder, tyre heat and the like.
pub(super) fn convert(car: &mut CarDef, dice: &mut Dice) {
    let mut kinds = Vec::new();
    match dice.below(5) {
        0 => kinds.push(make_two_wheeled(car, dice)),
        1 => kinds.push(make_tracked(car, dice)),
        _ if car.differential.len() > 1 && !dice.one_in(3) => kinds.push(fit_a_transfer_case(car, dice)),
        _ => {}
    }
    if dice.one_in(3) {
        kinds.push(make_electric(car, dice));
    }
    let mass = car.chassis.mass;
    car.retarder =
        dice.maybe(4, |dice| RetarderDef { torque: mass * dice.between(fx!(0.05), Fx::ONE), power: mass * 40 });
    car.gearbox.holds_downhill = dice.one_in(2);
    if let Some(hitch) = &mut car.hitch {
        hitch.kind = dice.pick(&[HitchKind::Ball, HitchKind::FifthWheel]);
    }
    car.tyre.heat =
        dice.maybe(3, |dice| TyreHeatDef { heating: dice.between(Fx::ONE, fx!(50)), ..TyreHeatDef::default() });
    car.tyre.wear =
        dice.maybe(3, |dice| TyreWearDef { life: dice.pick(&[fx!(5), fx!(2000)]), ..TyreWearDef::default() });
    car.aero.slipstream = dice.maybe(3, |dice| dice.between(Fx::ZERO, Fx::ONE)).unwrap_or_default();
    for kind in kinds {
        car.name += &format!(", {kind}");
    }
}

fn make_electric(car: &mut CarDef, dice: &mut Dice) -> &'static str {
    let torque = car.engine.torque.peak()[1];
    car.motor = Some(MotorDef {
        torque,
        power: (torque * dice.between(fx!(200), fx!(700))).min(fx!(20000000)),
        inertia: car.engine.inertia / 3,
        regen: dice.between(Fx::ZERO, Fx::ONE),
        brake_regen: dice.between(Fx::ZERO, Fx::ONE),
        per_axle: car.centre_differential == CentreDifferentialDef::default() && dice.one_in(2),
        ..MotorDef::default()
    });
    car.battery = dice.maybe(2, |dice| BatteryDef { capacity_kwh: dice.pick(&[fx!(0.005), fx!(60)]) });
    if dice.one_in(2) {
        car.gearbox.ratios.truncate(1);
    }
    *car = CarDef {
        engine: EngineDef::default(),
        clutch: ClutchDef::default(),
        turbo: None,
        nitrous: None,
        fuel: None,
        ..car.clone()
    };
    "electric"
}

fn fit_a_transfer_case(car: &mut CarDef, dice: &mut Dice) -> &'static str {
    car.centre_differential = CentreDifferentialDef {
        kind: dice.pick(&[DifferentialKind::Open, DifferentialKind::Limited, DifferentialKind::Locked]),
        lock: dice.between(Fx::ZERO, Fx::ONE),
        preload: car.chassis.mass * dice.between(Fx::ZERO, fx!(0.05)),
        lockable: true,
    };
    car.differential.iter_mut().for_each(|differential| differential.lockable = dice.one_in(2));
    car.gearbox.low_range = dice.maybe(2, |dice| dice.between(Fx::ONE, fx!(2.5)));
    "off-road"
}

fn make_two_wheeled(car: &mut CarDef, dice: &mut Dice) -> &'static str {
    // Two wheels do the work of all.
    let wheels = car.wheel_count() as i32;
    car.axle.drain(1..car.axle.len() - 1);
    for axle in &mut car.axle {
        *axle = AxleDef {
            track: Fx::ZERO,
            steer: if axle.offset.is_positive() { Fx::ONE } else { Fx::ZERO },
            spring: axle.spring * wheels / 2,
            damper: axle.damper * wheels / 2,
            tyre_spring: None,
            anti_roll: Fx::ZERO,
            roll_centre: Fx::ZERO,
            crown_radius: axle.wheel_radius * dice.between(Fx::ZERO, fx!(0.3)),
            rake_deg: if axle.offset.is_positive() { dice.between(Fx::ZERO, fx!(35)) } else { Fx::ZERO },
            ..axle.clone()
        };
    }
    car.chassis.size.x = car.chassis.size.x / 4;
    car.differential.truncate(1);
    car.differential[0].axle = 1;
    car.rider = Some(RiderDef { lean_deg: dice.between(fx!(20), fx!(55)), ..RiderDef::default() });
    "two-wheeled"
}

fn make_tracked(car: &mut CarDef, dice: &mut Dice) -> &'static str {
    let first = car.axle[0].clone();
    for axle in &mut car.axle {
        axle.steer = Fx::ZERO;
        axle.track = first.track;
    }
    car.differential.truncate(1);
    let bend_radius = (first.wheel_radius * dice.between(Fx::ONE, fx!(3))).min(fx!(3));
    car.tracks = Some(TracksDef { turn_rate: dice.between(fx!(0.3), fx!(2)), bend_radius, ..TracksDef::default() });
    "tracked"
}
