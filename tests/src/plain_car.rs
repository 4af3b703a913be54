//! A car whose motion can be worked out on paper.

use crate::{fx, vec3};
use rewheel_core::math::{Curve, Fx};
use rewheel_core::vehicle::CarDef;

/// The figures of [`plain_car`], for formulas. Pairs are front and rear; all is in SI units.
#[allow(missing_docs, reason = "each is the key of a car file")]
pub struct Plain {
    pub mass: f64,
    pub mass_height: f64,
    pub clearance: f64,
    pub size: [f64; 3],
    pub inertia: [f64; 3],
    pub offsets: [f64; 2],
    pub track: f64,
    pub springs: [f64; 2],
    pub dampers: [f64; 2],
    pub anti_roll: [f64; 2],
    pub wheel_radius: f64,
    pub wheel_inertia: f64,
    pub lock_deg: f64,
    /// The slope of both tyre curves at small slip, their peak, and what is left when sliding.
    pub stiffness: f64,
    pub peak_grip: f64,
    pub sliding_grip: f64,
    /// The same at every engine speed.
    pub torque: f64,
    pub engine_inertia: f64,
    pub ratios: [f64; 4],
    pub final_drive: f64,
    pub efficiency: f64,
}

/// See [`plain_car`].
pub const PLAIN: Plain = Plain {
    mass: 1200.0,
    mass_height: 0.45,
    clearance: 0.2,
    size: [1.8, 1.0, 4.0],
    inertia: [1800.0, 2000.0, 500.0],
    offsets: [1.1, -1.4],
    track: 1.5,
    springs: [32000.0, 26000.0],
    dampers: [3000.0, 2500.0],
    anti_roll: [20000.0, 6000.0],
    wheel_radius: 0.3,
    wheel_inertia: 1.0,
    lock_deg: 30.0,
    stiffness: 16.0,
    peak_grip: 1.0,
    sliding_grip: 0.7,
    torque: 180.0,
    engine_inertia: 0.12,
    ratios: [3.2, 2.0, 1.35, 1.0],
    final_drive: 3.6,
    efficiency: 0.9,
};

impl Plain {
    /// The distance between the axles.
    pub const fn wheelbase(&self) -> f64 {
        self.offsets[0] - self.offsets[1]
    }

    /// The mass that a force along the car must accelerate in neutral, the wheels' spin included.
    pub const fn rolling_mass(&self) -> f64 {
        self.mass + 4.0 * self.wheel_inertia / (self.wheel_radius * self.wheel_radius)
    }
}

/// A rear-drive car with no drag, no rolling resistance, no panels or lamps, and brakes that can lock every wheel.
pub fn plain_car() -> CarDef {
    let (mut car, plain) = (CarDef::default(), PLAIN);
    let chassis = &mut car.chassis;
    (chassis.mass, chassis.mass_height, chassis.clearance) =
        (fx(plain.mass), fx(plain.mass_height), fx(plain.clearance));
    (chassis.size, chassis.inertia) = (vec3(plain.size), Some(vec3(plain.inertia)));
    (car.aero.drag_area, car.tyre.rolling_resistance, car.steering.lock_deg) = (Fx::ZERO, Fx::ZERO, fx(plain.lock_deg));
    let grip = [
        [0.0, 0.0],
        [0.05, 0.05 * plain.stiffness],
        [0.11, plain.peak_grip],
        [0.22, plain.peak_grip],
        [0.7, plain.sliding_grip],
    ];
    car.tyre.forward = Curve::new(grip.map(|point| point.map(fx)));
    car.tyre.sideways = car.tyre.forward.clone();
    for (index, axle) in car.axle.iter_mut().enumerate() {
        (axle.offset, axle.track, axle.anti_roll) =
            (fx(plain.offsets[index]), fx(plain.track), fx(plain.anti_roll[index]));
        (axle.spring, axle.damper, axle.brake_torque) =
            (fx(plain.springs[index]), fx(plain.dampers[index]), fx(3500.0));
        (axle.wheel_radius, axle.wheel_inertia) = (fx(plain.wheel_radius), fx(plain.wheel_inertia));
    }
    (car.engine.torque, car.engine.inertia) = (Curve::new([[fx(1000.0), fx(plain.torque)]]), fx(plain.engine_inertia));
    (car.gearbox.ratios, car.gearbox.efficiency) = (plain.ratios.map(fx).into(), fx(plain.efficiency));
    car.differential[0].final_drive = fx(plain.final_drive);
    car
}

/// A car with every mass, force and torque multiplied alike, which changes none of its motion.
pub fn scaled(mut car: CarDef, factor: f64) -> CarDef {
    let factor = fx(factor);
    car.chassis.inertia = car.chassis.inertia.map(|inertia| inertia * factor);
    car.engine.torque = Curve::new(car.engine.torque.points().map(|[rpm, torque]| [rpm, torque * factor]));
    let axles = car.axle.iter_mut().flat_map(|axle| {
        [
            &mut axle.spring,
            &mut axle.damper,
            &mut axle.anti_roll,
            &mut axle.brake_torque,
            &mut axle.handbrake_torque,
            &mut axle.wheel_inertia,
        ]
    });
    axles
        .chain([&mut car.chassis.mass, &mut car.engine.inertia, &mut car.aero.drag_area])
        .for_each(|figure| *figure *= factor);
    car
}
