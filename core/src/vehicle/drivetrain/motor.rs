//! The electric motor, which is geared rigidly to its axles and also brakes them.

use super::drive::{Delivery, Load};
use super::{Drive, EngineDef, PER_RPM, RPM, battery};
use crate::definition::definition;
use crate::math::{Curve, Fx};
use crate::vehicle::{Buttons, CarDemand, CarState, Components, Context, Controls, Demand, Notice, Setup, aids};
use crate::{Invalid, fx};

/// Regeneration fades out below this road speed, in m/s, so that it never turns the car round.
const FULL_REGEN_SPEED: Fx = fx!(1.5);

definition! {
    /// An electric motor, in place of the engine and the clutch. It gives `torque` from rest until `power` bounds it.
    #[doc(alias = "electric", alias = "ev")]
    pub struct MotorDef {
        /// The most that it gives.
        torque: Fx = fx!(300) => [0.1, 100000, "N·m"],
        /// The most that it gives, or takes back.
        power: Fx = fx!(120000) => [100, 20000000, "W"],
        /// The speed beyond which it does not drive.
        max_rpm: Fx = fx!(14000) => [500, 25000, "rpm"],
        /// Of its rotor.
        inertia: Fx = fx!(0.05) => [0.002, 200, "kg·m²"],
        /// The share of `torque` with which it brakes when the throttle is off.
        regen: Fx = fx!(0.2) => [0, 1, ""],
        /// The share of `torque` up to which it does the work of the driven wheels' brakes.
        brake_regen: Fx = fx!(0.7) => [0, 1, ""],
        /// The share of the energy that gets from the battery to its shaft, or back.
        efficiency: Fx = fx!(0.92) => [0.1, 1, ""],
        /// Whether each differential has a motor of its own. Its `share` then sets its part of the torque, power and inertia.
        per_axle: bool = false,
    }
}

impl MotorDef {
    pub(crate) fn validate(&self, mass: Fx) -> Result<(), Invalid> {
        self.check_ranges()?;
        Invalid::range("torque", self.torque, Fx::ZERO, mass * 10, "N·m for this mass")?;
        Invalid::range("power", self.power, Fx::ZERO, mass * 10_000, "W for this mass")?;
        let least = (mass / 1_000_000).max(self.torque / 100_000);
        Invalid::range("inertia", self.inertia, least, mass / 10, "kg·m² for this mass and torque")
    }

    /// The most torque at a speed in rad/s, in N·m.
    pub(crate) fn torque_at(&self, speed: Fx) -> Fx {
        self.power.div_within(speed.abs().max(Fx::ONE), self.torque)
    }

    /// An engine with its torque curve, from which the gearbox and the AI choose their gears.
    pub(crate) fn as_an_engine(&self) -> EngineDef {
        const STEPS: i32 = 20;
        let point = |step: i32| {
            let rpm = self.max_rpm * step / STEPS;
            [rpm, self.torque_at(rpm * PER_RPM)]
        };
        EngineDef {
            torque: Curve::new((0..=STEPS).map(point)),
            idle_rpm: Fx::ZERO,
            max_rpm: self.max_rpm,
            inertia: self.inertia,
            braking: Fx::ZERO,
            ..EngineDef::default()
        }
    }
}

/// The motor through one tick. Torques and powers are per unit of the car's mass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motor {
    torque: Fx,
    power: Fx,
    /// What it has for steering tracks.
    pub(super) spare_power: Fx,
    pub(super) throttle: Fx,
    /// The torque that it asks for against its turning, and the most that the brake pedal may raise that to.
    braking: Fx,
    most_braking: Fx,
    /// The share of the road's speed below which it does not brake the wheels, if ABS runs.
    rolling_share: Option<Fx>,
    top_speed: Fx,
    /// The speed that a unit impulse adds to its rotor.
    mobility: Fx,
    efficiency: Fx,
    /// The share of the battery that each J/kg takes.
    pub(super) drain: Fx,
    /// With one for each axle: each one's part of it.
    pub(super) shares: Option<[Fx; Drive::MAX_AXLES]>,
}

/// Works the key, and writes what the motor is asked for. `too_fast` is whether the speed limiter cuts the drive.
pub(super) fn power(
    car: &Context<'_>,
    def: &MotorDef,
    controls: &Controls,
    too_fast: bool,
    state: &mut CarState,
    demand: &mut CarDemand,
    report: &mut dyn FnMut(Notice),
) {
    let (setup, engine) = (&car.setup, &mut state.engine);
    if controls.pressed.contains(Buttons::IGNITION) && car.runs(Components::ENGINE) {
        engine.running = (engine.running == 0).into();
        report(if engine.running == 0 { Notice::EngineStopped } else { Notice::EngineStarted });
    }
    let is_on = engine.running != 0 && car.runs(Components::ENGINE);
    let has_charge = battery::has_charge(car, state.fuel_used);
    // It has no clutch, so that pedal takes its torque away instead.
    let coupled = if is_on { Fx::ONE - controls.clutch } else { Fx::ZERO };
    let asked = super::engine::throttle(car, controls, &state.gearbox);
    let throttle = if has_charge && !too_fast { asked * coupled } else { Fx::ZERO };
    engine.load.set(throttle);
    demand.throttle = throttle;

    let per_kg = setup.fitted.torque * setup.model.inverse_mass;
    let torque = def.torque * per_kg;
    let fading = car.motion.velocity.z.abs().ramp(Fx::ZERO, FULL_REGEN_SPEED);
    let regenerating = if battery::has_room(car, state.fuel_used) { torque * coupled * fading } else { Fx::ZERO };
    // While ABS works, the brakes alone follow the pedal, since only they can treat each wheel apart.
    let blends = !state.acting.contains(Components::ABS);
    let driven = usize::from(setup.def.differential[0].axle);
    demand.drive.motor = Some(Motor {
        torque,
        power: def.power * per_kg,
        spare_power: if is_on && has_charge { def.power * per_kg } else { Fx::ZERO },
        throttle,
        braking: regenerating * def.regen * (Fx::ONE - throttle),
        most_braking: if blends { regenerating * def.brake_regen } else { Fx::ZERO },
        rolling_share: car.runs(Components::ABS).then(|| Fx::ONE - aids::target_slip(setup, driven).min(Fx::ONE)),
        top_speed: def.max_rpm * PER_RPM,
        mobility: setup.model.drivetrain.mobility,
        efficiency: def.efficiency,
        drain: battery::drain(car),
        shares: def.per_axle.then_some(setup.model.drivetrain.shares),
    });
    demand.drive.engine = Default::default();
    demand.drive.clutch = Default::default();
}

/// Moves as much of the pedal's braking as the motor can take from the driven wheels' brakes to the motor.
pub(in crate::vehicle) fn blend_brakes(car: &Context<'_>, drive: &mut Drive, wheels: &mut [Demand]) {
    let Some(motor) = drive.motor.as_mut().filter(|_| !drive.ratio.is_zero()) else { return };
    let setup = &car.setup;
    let speed = setup.output_rpm(car.motion.velocity.z) * drive.ratio * PER_RPM;
    let mut taken = motor.most_braking.min(motor.available(speed)) - motor.braking;
    // The torque at each wheel of a driven axle for each unit of the motor's.
    let driven = setup.def.differential.iter().zip(&drive.axles).map(|(def, axle)| {
        let rows = setup.model.axles[usize::from(def.axle)].wheels.clone();
        (axle.leverage.abs() / drive.efficiency / rows.len() as i32, rows)
    });
    for (leverage, rows) in driven.clone() {
        taken = taken.min(wheels[rows.start].pedal.div_within(leverage, motor.torque));
    }
    if !taken.is_positive() {
        return;
    }
    motor.braking += taken;
    for (leverage, rows) in driven {
        for wheel in &mut wheels[rows] {
            let relief = (taken * leverage).min(wheel.pedal);
            wheel.pedal -= relief;
            wheel.brake -= relief;
        }
    }
}

impl Setup<'_> {
    /// What a motor brakes with at an rpm and no throttle, in N·m.
    pub(super) fn regen_torque(&self, rpm: Fx) -> Option<Fx> {
        let def = self.def.motor.as_ref()?;
        Some((def.torque * def.regen).min(def.torque_at(rpm / RPM)))
    }
}

impl Motor {
    /// The most torque at a speed in rad/s.
    fn available(&self, speed: Fx) -> Fx {
        self.power.div_within(speed.abs().max(Fx::ONE), self.torque)
    }

    /// What it takes from the battery for some work at its shaft.
    pub(super) fn energy_for(&self, work: Fx) -> Fx {
        if work.is_positive() { work / self.efficiency } else { work * self.efficiency }
    }

    /// One substep against a load, through gears of an `efficiency`. `allowed` is the speed that TCS holds it to.
    ///
    /// Of the impulse q that its field gives, j goes on to the gears, and the rotor ends as fast as they do:
    /// `before + (q − j) · rotor's mobility = load's speed + load's mobility · j`.
    pub(super) fn deliver(&self, load: &Load, efficiency: Fx, allowed: Option<Fx>, seconds: Fx) -> Delivery {
        let before = load.speed_before;
        let available = self.available(before);
        let driving = available * self.throttle;
        let braking = self.braking.min(available) * before.signum();
        let field = (driving - braking) * seconds;
        let gain = if field.is_negative() { efficiency.recip() } else { efficiency };
        let mobility = load.mobility.min(Load::MOST_MOBILITY) * gain;
        let passed = |field: Fx| (before - load.speed + field * self.mobility) / (self.mobility + mobility);
        let reached = |impulse: Fx| load.speed + mobility * impulse;

        // Speeds that it must not push the wheels past. It can only ease off to keep to them.
        let (bound, aid) = if driving > braking.abs() {
            match allowed.filter(|&allowed| allowed < self.top_speed) {
                Some(allowed) => (allowed, Components::TCS),
                None => (self.top_speed, Components::ENGINE),
            }
        } else {
            self.rolling_share.map_or((Fx::ZERO, Components::NONE), |share| (load.rolling * share, Components::ABS))
        };
        let (coasting, full) = (reached(passed(Fx::ZERO)), reached(passed(field)));
        let oversteps = ((full - bound) * field.signum()).is_positive() && full != coasting;
        let field = if oversteps {
            field * (bound - coasting).div_within(full - coasting, Fx::ONE).max(Fx::ZERO)
        } else {
            field
        };

        let impulse = passed(field);
        let speed = reached(impulse);
        Delivery {
            impulse: impulse * gain,
            source_speed: speed,
            field,
            work: field * (before + speed).half(),
            acting: aid.when(oversteps),
        }
    }
}
