//! The order of one car's systems in a tick, from the driver's input to what is asked of the wheels.

use super::lights::LightsState;
use super::{CarDemand, CarState, Components, Context, Controls, Demand, Hold, Input, WheelState};
use super::{aerodynamics, aids, demand, drivetrain};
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
#[derive(Clone, Copy, Debug)]
pub(crate) struct Orders {
    pub(crate) input: Input,
    pub(crate) hold: Hold,
    /// Those of the car that tows it.
    pub(crate) towing_lights: Option<LightsState>,
}

/// Steps a car's systems. The driver's wishes are written into the demands first and the aids then edit them, so an aid
/// acts in the tick in which it is needed.
#[inline]
pub(crate) fn run_systems(
    car: &Context<'_>,
    orders: Orders,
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

    demand.acting = Components::NONE;
    demand.throttle = Fx::ZERO;
    drivetrain::power(car, &controls, state, demand, report);
    demand.push = aerodynamics::drag_and_downforce(car);
    demand::steer_and_brake(car, &controls, state.steering.angle.get(), wheel_demands);
    if state.gearbox.is_parked() {
        demand::park(car, wheel_demands);
    }

    aids::assist(car, &controls, wheels, &mut state.drift, demand, wheel_demands);
    state.lights.update(car, &controls, state.gearbox.gear, orders.towing_lights);
}
