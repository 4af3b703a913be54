//! Short ways to write the built-in cars.

use crate::fx;
use crate::math::{Curve, Fx, Vec3};
use crate::vehicle::*;
use alloc::vec::Vec;

pub(crate) fn chassis(mass: i32, mass_height: Fx, size: Vec3, clearance: Fx, inertia: Vec3) -> ChassisDef {
    ChassisDef { mass: mass.into(), mass_height, size, clearance, inertia: Some(inertia), ..ChassisDef::default() }
}

/// An axle like `wheels`, at an offset, with its spring, damper, anti-roll bar and brake.
pub(crate) fn axle(wheels: &AxleDef, offset: Fx, rates: [i32; 4]) -> AxleDef {
    let [spring, damper, anti_roll, brake_torque] = rates.map(Fx::from_int);
    let (steer, handbrake_torque) =
        if offset.is_positive() { (Fx::ONE, Fx::ZERO) } else { (Fx::ZERO, brake_torque * 2) };
    AxleDef { offset, steer, spring, damper, anti_roll, brake_torque, handbrake_torque, ..wheels.clone() }
}

pub(crate) fn wheels(track: Fx, wheel_radius: Fx, wheel_inertia: Fx, travel: Fx) -> AxleDef {
    AxleDef { track, wheel_radius, wheel_inertia, bump: travel, droop: travel, ..AxleDef::default() }
}

pub(crate) fn engine(torque: Curve, [idle, most]: [i32; 2], inertia: Fx) -> EngineDef {
    EngineDef { torque, idle_rpm: idle.into(), max_rpm: most.into(), inertia, ..EngineDef::default() }
}

/// Ratios in hundredths.
pub(crate) fn gearbox(ratios: &[i32], shift_time: Fx) -> GearboxDef {
    let ratios: Vec<Fx> = ratios.iter().map(|&ratio| Fx::from_int(ratio) / 100).collect();
    GearboxDef { reverse: ratios[0], ratios, shift_time, ..GearboxDef::default() }
}

pub(crate) fn differential(axle: u8, kind: DifferentialKind, final_drive: Fx) -> DifferentialDef {
    DifferentialDef { axle, kind, final_drive, ..DifferentialDef::default() }
}

/// The default tyre's curves, with another peak grip and stretched along the slip.
pub(crate) fn tyre(grip: Fx, stretch: Fx) -> TyreDef {
    let usual = TyreDef::default();
    let scaled = |curve: &Curve| Curve::new(curve.points().map(|[slip, own]| [slip * stretch, own * grip]));
    TyreDef { forward: scaled(&usual.forward), sideways: scaled(&usual.sideways), ..usual }
}

/// Stiffer, grippier tyres behind, which is what makes a road car understeer.
pub(crate) fn steadied(mut car: CarDef, grip: Fx, stretch: Fx) -> CarDef {
    car.tyre = tyre(grip, stretch);
    let rear = tyre(grip * fx!(1.1), stretch * fx!(0.8));
    for axle in car.axle.iter_mut().filter(|axle| axle.offset.is_negative()) {
        (axle.forward, axle.sideways) = (Some(rear.forward.clone()), Some(rear.sideways.clone()));
    }
    car
}

/// A radial tyre's camber thrust, with a relaxation length in m.
pub(super) fn radial(mut car: CarDef, relaxation_length: Fx) -> CarDef {
    car.tyre = TyreDef { camber_stiffness: fx!(0.8), relaxation_length, ..car.tyre };
    car
}

pub(crate) fn aero(drag_area: Fx, downforce_area: Fx) -> AeroDef {
    AeroDef { drag_area, downforce_area, ..AeroDef::default() }
}

pub(crate) fn hitch(z: Fx) -> Option<HitchDef> {
    Some(HitchDef { position: Vec3::new(Fx::ZERO, fx!(0.5), z), ..HitchDef::default() })
}
