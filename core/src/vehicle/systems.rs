//! The order of one car's systems in a tick, from the driver's input to what is asked of the wheels.

use super::lights::LightsState;
use super::{
    Attitude, CarDemand, CarState, Components, Context, Controls, Demand, Hold, Input, RetarderState, TyreState,
    WheelState,
};
use super::{aerodynamics, aids, demand, drivetrain, rider, tracks, tyre_condition};
use crate::math::Fx;

/// Something that a car has to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    GearChanged(i8),
    EngineStarted,
    EngineStopped,
    TyreDeflated(u8),
}

/// What a car is told from outside in one tick.
#[derive(Debug)]
pub(crate) struct Orders<'a> {
    pub(crate) input: Input,
    pub(crate) hold: Hold,
    /// Those of the car that tows it.
    pub(crate) towing_lights: Option<LightsState>,
    pub(crate) extras: Extras<'a>,
}

/// What only some cars' systems need. The rest get the default, which costs nothing to make.
#[derive(Debug, Default)]
pub(crate) struct Extras<'a> {
    /// For a rider.
    pub(crate) attitude: Option<Attitude>,
    /// How deep it is in another car's wake, from 0 to 1.
    pub(crate) shelter: Fx,
    pub(crate) retarder: Option<&'a mut RetarderState>,
    pub(crate) tyres: &'a mut [TyreState],
}

/// Steps a car's systems. The driver's wishes are written into the demands first and the aids then edit them, so an aid
/// acts in the tick in which it is needed.
#[inline]
pub(crate) fn run_systems(
    car: &Context<'_>,
    orders: Orders<'_>,
    state: &mut CarState,
    wheels: &[WheelState],
    demand: &mut CarDemand,
    wheel_demands: &mut [Demand],
    report: &mut dyn FnMut(Notice),
) {
    let mut controls = Controls::new(orders.input, state.input);
    state.input = orders.input;
    state.gearbox.reverse_by_pedal(car, &mut controls, orders.hold);
    controls.smooth_throttle(car, &mut state.engine.pedal);
    if orders.hold == Hold::Still {
        controls.hold_still();
    }
    state.steering.update(car, &mut controls);
    let Extras { attitude, shelter, retarder, tyres } = orders.extras;
    let riding = attitude.and_then(|attitude| {
        rider::ride(car, &attitude, TyreState::least_grip(tyres, &car.setup.def.tyre), wheels, &mut controls)
    });
    if let Some(riding) = &riding {
        state.steering.angle.set(riding.angle);
    }

    demand.acting = Components::NONE;
    demand.throttle = Fx::ZERO;
    drivetrain::power(car, &controls, state, demand, report);
    if let Some(def) = &car.setup.def.tracks {
        let steer = if orders.hold == Hold::Still { Fx::ZERO } else { controls.steer };
        tracks::steer(car, def, &Controls { steer, ..controls }, state.gearbox.gear, wheels, &mut demand.drive);
    }
    demand.push = aerodynamics::drag_and_downforce(car, shelter);
    demand::steer_and_brake(car, &controls, state.steering.angle.get(), wheel_demands);
    if state.gearbox.is_parked() {
        demand::park(car, wheel_demands);
    }
    if car.setup.def.motor.is_some() && controls.brake.is_positive() {
        drivetrain::blend_brakes(car, &mut demand.drive, wheel_demands);
    }
    let retarding = retarder.map_or(Fx::ZERO, |retarder| retarder.brake(car, &controls, wheel_demands));
    demand.acting |= Components::RETARDER.when(retarding.is_positive());
    if !tyres.is_empty() {
        tyre_condition::update(car, wheels, tyres, wheel_demands);
    }

    aids::assist(car, &controls, wheels, &mut state.drift, demand, wheel_demands);
    if let Some(riding) = &riding {
        riding.assist(demand, wheel_demands);
    }
    state.lights.update(car, &controls, state.gearbox.gear, orders.towing_lights);
}
