//! The aids. They edit the wheels' demands, or push the body, and each reports when it acts.

mod abs;
mod drift;
mod esp;
mod helpers;
mod tcs;

pub use abs::AbsDef;
pub use drift::DriftDef;
pub use esp::EspDef;
pub use helpers::HelpersDef;
pub use tcs::TcsDef;

pub(super) use abs::target_slip;

use super::{Acceleration, CarDemand, Components, Context, Controls, Demand, WheelState};
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Packed};
use bitflags::Flags;

/// The share of the cornering that would tip a rigid car over that the aids aim for at most. Body roll takes the rest.
const SAFE_CORNERING: Fx = fx!(0.75);
/// Less acceleration than this, in m/s² or rad/s², is not reported as an aid acting.
const NOTICEABLE: Fx = fx!(0.05);
/// A strength is divided by, so it counts as at least this.
const LEAST_STRENGTH: Fx = fx!(0.05);

definition! {
    /// How strongly a preset uses each aid: 0 leaves it off, and 1 is as the car defines it. An aid that is switched on
    /// over a preset that leaves it off has strength 1.
    pub struct AidStrengths {
        /// Divides the slip that ABS allows.
        abs: Fx = fx!(0) => [0, 4, ""],
        /// Divides the slip that TCS allows.
        tcs: Fx = fx!(0) => [0, 4, ""],
        /// Divides the slack of ESP, and multiplies its response.
        esp: Fx = fx!(0) => [0, 4, ""],
        /// Multiplies the steering helper's rate.
        steering_helper: Fx = fx!(0) => [0, 4, ""],
        /// Multiplies the traction helper's rate.
        traction_helper: Fx = fx!(0) => [0, 4, ""],
        /// Multiplies the angular drag's rate.
        angular_drag: Fx = fx!(0) => [0, 4, ""],
    }
}

impl AidStrengths {
    pub(super) fn enabled(&self) -> Components {
        Components::ABS.when(self.abs.is_positive())
            | Components::TCS.when(self.tcs.is_positive())
            | Components::ESP.when(self.esp.is_positive())
            | Components::STEERING_HELPER.when(self.steering_helper.is_positive())
            | Components::TRACTION_HELPER.when(self.traction_helper.is_positive())
            | Components::ANGULAR_DRAG.when(self.angular_drag.is_positive())
    }
}

/// Runs each aid in turn. `drift` is the drift assistance's state.
#[inline]
pub(super) fn assist(
    car: &Context<'_>,
    controls: &Controls,
    wheels: &[WheelState],
    drift: &mut Packed<30>,
    demand: &mut CarDemand,
    wheel_demands: &mut [Demand],
) {
    let is_braking = controls.brake.is_positive() || demand.acting.contains(Components::RETARDER);
    abs::regulate(car, is_braking, wheel_demands);
    demand.drive.slip_share = tcs::allowed_slip(car);
    if car.setup.running.intersects(Components::YAW_AIDS) {
        let cornering = Cornering::new(car, controls.asked_angle, wheels);
        if let Some(share) = esp::stabilise(car, &cornering, controls.handbrake, wheel_demands) {
            demand.drive.ease(share);
            demand.acting |= Components::ESP;
        }
        demand.help(Components::STEERING_HELPER, helpers::steering(car, &cornering));
        demand.help(Components::TRACTION_HELPER, helpers::traction(car));
        demand.help(Components::ANGULAR_DRAG, helpers::angular_drag(car, &cornering));
    }
    demand.help(Components::DRIFT, drift::assist(car, controls, wheels, drift, wheel_demands));
}

impl CarDemand {
    /// Adds an aid's push on the body, and notes the aid as acting if that can be felt.
    #[inline]
    fn help(&mut self, aid: Components, push: Option<Acceleration>) {
        let Some(push) = push else { return };
        self.push.linear += push.linear;
        self.push.angular += push.angular;
        self.acting |= aid.when(push.linear.largest().max(push.angular.largest()) > NOTICEABLE);
    }
}

impl Context<'_> {
    /// An aid's strength if it runs, given what the preset sets.
    #[inline]
    fn strength(&self, aid: Components, preset: Fx) -> Option<Fx> {
        self.runs(aid).then(|| if preset.is_zero() { Fx::ONE } else { preset.max(LEAST_STRENGTH) })
    }
}

/// The tyres' push to the left in the last tick, in m/s².
fn side_force(wheels: &[WheelState]) -> Fx {
    wheels.iter().map(WheelState::side_force).sum()
}

/// How hard a car corners, and how hard it should.
struct Cornering {
    /// The tyres' push to the left in the last tick, in m/s².
    side_force: Fx,
    /// What pressed it onto the ground in the last tick, in m/s²: its weight, or more with downforce or banking.
    load: Fx,
    /// The most side force for each unit of load that keeps it on its wheels; `None` if the angular drag holds it upright.
    safe_grip: Option<Fx>,
    /// What the steering asks for, as far as the grip under the wheels and the car's height allow, in rad/s.
    wanted_yaw_rate: Fx,
}

impl Cornering {
    #[inline]
    fn new(car: &Context<'_>, asked_angle: Fx, wheels: &[WheelState]) -> Self {
        let setup = &car.setup;
        let load = wheels.iter().map(|wheel| wheel.load.get()).sum::<Fx>().clamp(GRAVITY, GRAVITY * 5);
        let safe_grip = (!car.runs(Components::ANGULAR_DRAG)).then(|| setup.model.tipping_grip * SAFE_CORNERING);
        let surfaces = wheels.iter().filter_map(|wheel| wheel.surface());
        let surface_grip = surfaces.map(|surface| car.surfaces[usize::from(surface)].sideways_grip).sum::<Fx>();
        let grip = surface_grip / wheels.len() as i32 * setup.tyre(0).peak_grip[1] * setup.fitted.grip;
        let grip = safe_grip.map_or(grip, |safe| grip.min(safe));
        let speed = car.motion.velocity.z;
        let fastest_yaw = grip * load * speed.abs().max(Fx::ONE).recip();
        let wanted_yaw_rate = (speed * asked_angle * setup.model.turn).limit(fastest_yaw);
        Self { side_force: side_force(wheels), load, safe_grip, wanted_yaw_rate }
    }
}
