//! From the fuel tank or the battery to the driven wheels.

mod battery;
mod centre;
mod clutch;
mod differential;
mod drive;
mod engine;
mod fuel;
mod gearbox;
mod limiter;
mod motor;
mod nitrous;
mod retarder;
mod selector;
mod steering_drive;
mod turbo;

pub use battery::BatteryDef;
pub use centre::CentreDifferentialDef;
pub use clutch::{ClutchDef, ClutchMode};
pub use differential::{DifferentialDef, DifferentialKind};
pub use engine::EngineDef;
pub use fuel::FuelDef;
pub use gearbox::{GearboxDef, GearboxMode};
pub use limiter::LimiterDef;
pub use motor::MotorDef;
pub use nitrous::NitrousDef;
pub use retarder::RetarderDef;
pub use turbo::TurboDef;

pub(super) use differential::validate_differentials;
pub(crate) use drive::{Drive, Shaft};
pub(super) use engine::EngineState;
pub(super) use motor::blend_brakes;
pub(crate) use retarder::RetarderState;
pub(super) use selector::GearboxState;

use super::{CarDef, CarDemand, CarState, Components, Context, Controls, Notice, Setup};
use crate::fx;
use crate::math::Fx;
use alloc::vec::Vec;
use engine::{Combustion, Crank};

/// Revolutions a minute in one rad/s.
pub(crate) const RPM: Fx = fx!(9.549296585513720);
/// Rad/s in one revolution a minute.
const PER_RPM: Fx = fx!(0.104719755119660);

/// The drivetrain's constants. All zero for a car without one.
#[derive(Clone, Debug, Default)]
pub(super) struct DrivetrainModel {
    /// In N·m, with full boost.
    peak_torque: Fx,
    /// Engine braking at each rpm, in N·m.
    braking_per_rpm: Fx,
    /// In 1/(kg·m²).
    inverse_inertia: Fx,
    /// The same, times the car's mass.
    mobility: Fx,
    /// Each differential's share of the torque.
    shares: [Fx; Drive::MAX_AXLES],
    /// The same, times its final drive.
    leverages: Vec<Fx>,
    /// The gearbox's output rpm for each m/s of road speed, on the car's own wheels.
    rpm_per_speed: Fx,
}

impl DrivetrainModel {
    pub(super) fn new(def: &CarDef) -> Self {
        if !def.is_powered() {
            return Self::default();
        }
        let engine = &def.engine;
        let shares: Fx = def.differential.iter().map(|each| each.share).sum();
        let leverages: Vec<Fx> = def.differential.iter().map(|each| each.share / shares * each.final_drive).collect();
        let radii = def.differential.iter().map(|each| def.axle[usize::from(each.axle)].wheel_radius);
        let peak = engine.torque.peak()[1];
        Self {
            peak_torque: peak * (Fx::ONE + def.turbo.as_ref().map_or(Fx::ZERO, |turbo| turbo.boost)),
            braking_per_rpm: peak * engine.braking / engine.max_rpm,
            inverse_inertia: engine.inertia.recip(),
            mobility: def.chassis.mass / engine.inertia,
            rpm_per_speed: leverages.iter().zip(radii).map(|(&leverage, radius)| leverage / radius).sum::<Fx>() * RPM,
            shares: core::array::from_fn(|axle| def.differential.get(axle).map_or(Fx::ZERO, |it| it.share / shares)),
            leverages,
        }
    }
}

impl Setup<'_> {
    /// What the engine gives at the wheels in a gear, at an rpm and a share of the turbo's boost.
    pub(crate) fn pull(&self, gear: i8, rpm: Fx, boost: Fx) -> Pull {
        /// More than any tyre can take, in m/s².
        const MOST: Fx = fx!(1000);
        let def = self.def;
        let leverage = self.ratio(gear) * self.output_rpm(Fx::ONE) * PER_RPM * self.model.inverse_mass;
        let gain = (Fx::ONE + def.turbo.as_ref().map_or(Fx::ZERO, |turbo| turbo.boost * boost)) * self.fitted.torque;
        let braking = self.regen_torque(rpm).unwrap_or(self.model.drivetrain.braking_per_rpm * rpm);
        Pull {
            open: (def.engine.torque.at(rpm) * gain * def.gearbox.efficiency * leverage).limit(MOST),
            shut: (braking * leverage).limit(MOST),
        }
    }
}

/// What the engine or motor does to the car's speed in one gear, in m/s².
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pull {
    /// The acceleration at full throttle.
    pub(crate) open: Fx,
    /// The engine's braking at none.
    pub(crate) shut: Fx,
}

/// Runs the limiter, the engine or motor, the gearbox and the differentials, and writes what they hand to the wheels.
#[inline]
pub(super) fn power(
    car: &Context<'_>,
    controls: &Controls,
    state: &mut CarState,
    demand: &mut CarDemand,
    report: &mut dyn FnMut(Notice),
) {
    let (setup, def) = (&car.setup, car.setup.def);
    let too_fast = limiter::cuts_fuel(car, state.gearbox.gear, state.acting.contains(Components::LIMITER));
    demand.acting |= Components::LIMITER.when(too_fast);
    demand.drive.axle_count = def.differential.len();
    if !def.is_powered() {
        return;
    }
    centre::press_buttons(car, controls.pressed, state);
    match &def.motor {
        Some(motor) => motor::power(car, motor, controls, too_fast, state, demand, report),
        None => run_engine(car, controls, too_fast, state, demand, report),
    }

    let (drive, gearbox) = (&mut demand.drive, &mut state.gearbox);
    gearbox.shift(car, controls, &state.engine, report);
    let ratio = setup.ratio(gearbox.gear);
    if gearbox.is_shifting() {
        drive.engine.match_revs(setup.output_rpm(car.motion.velocity.z) * ratio * PER_RPM, gearbox.shift_ticks);
    }
    drive.ratio = if gearbox.is_shifting() { Fx::ZERO } else { ratio };
    drive.given = drive::Given::default();
    drive.efficiency = def.gearbox.efficiency;
    drive.centre = centre::Centre::of(car);
    differential::split(car, drive.ratio, &mut drive.axles);
}

/// Runs a combustion engine and its clutch. `too_fast` is whether the speed limiter cuts fuel.
#[inline]
fn run_engine(
    car: &Context<'_>,
    controls: &Controls,
    too_fast: bool,
    CarState { engine, gearbox, fuel_used, nitrous_used, .. }: &mut CarState,
    demand: &mut CarDemand,
    report: &mut dyn FnMut(Notice),
) {
    let (setup, def) = (&car.setup, car.setup.def);
    let fires = engine.ignite(car, controls.pressed, fuel::is_left(car, *fuel_used), report);
    let rpm = engine.rpm();
    let over_revving = def.engine.is_over_revving(rpm);
    let burns = fires && !(over_revving || too_fast || gearbox.is_shifting());
    let throttle = if burns { engine::throttle(car, controls, gearbox) } else { Fx::ZERO };
    // A turbo keeps its speed through a shift or a touch of the limiter, as long as the pedal stays down.
    let boost = turbo::spool(car, &mut engine.boost, rpm, if fires { controls.throttle } else { Fx::ZERO });
    let nitrous = nitrous::inject(car, nitrous_used, controls.nitrous, throttle);
    let gain = (Fx::ONE + boost) * (Fx::ONE + nitrous.unwrap_or_default()) * setup.fitted.torque;
    let full = def.engine.torque.at(rpm);
    let torque = Combustion { full, given: full * gain * throttle };
    if burns {
        fuel::burn(car, fuel_used, engine.speed, torque.given);
    }
    engine.load.set(throttle);
    demand.throttle = throttle;
    demand.acting |= Components::ENGINE.when(over_revving && fires) | Components::NITROUS.when(nitrous.is_some());

    let drive = &mut demand.drive;
    drive.motor = None;
    drive.engine = Crank::new(car, engine, fires, throttle, torque);
    drive.clutch = clutch::engage(car, controls, !drive.engine.idling.is_zero(), gearbox.gear);
}
