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

use super::{Components, Vehicle};
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::fx;
use crate::math::Fx;

/// The share of the cornering that would tip a rigid car over that the aids aim for at most. Body roll takes the rest.
const SAFE_CORNERING: Fx = fx!(0.75);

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

impl Vehicle<'_> {
    pub(crate) fn aids(&mut self) {
        self.abs();
        self.tcs();
        if self.setup.running.has_yaw_aid() {
            let wanted = self.wanted_yaw_rate();
            self.esp(wanted);
            self.helpers(wanted);
        }
        self.drift();
    }

    /// An aid's strength if it runs, given what the preset sets.
    #[inline]
    fn strength(&self, aid: Components, preset: Fx) -> Option<Fx> {
        self.on(aid).then(|| if preset.is_zero() { Fx::ONE } else { preset.max(fx!(0.05)) })
    }

    /// The tyres' push to the left in the last tick, in m/s².
    fn side_force(&self) -> Fx {
        self.wheels.iter().map(|wheel| wheel.forces[2].get()).sum()
    }

    /// What pressed it onto the ground in the last tick, in m/s²: its weight, or more with downforce or banking.
    fn load(&self) -> Fx {
        self.wheels.iter().map(|wheel| wheel.load.get()).sum::<Fx>().clamp(GRAVITY, GRAVITY * 5)
    }

    /// The friction coefficient at which a rigid car would tip over rather than slide.
    fn tipping_grip(&self) -> Fx {
        self.setup.model.axles[0].hub.x / self.setup.def.chassis.mass_height
    }

    /// The most side force for each unit of load that keeps it on its wheels; `None` if the angular drag holds it upright anyway.
    fn safe_grip(&self) -> Option<Fx> {
        (!self.on(Components::ANGULAR_DRAG)).then(|| self.tipping_grip() * SAFE_CORNERING)
    }

    /// The yaw rate that the steering asks for, as far as the grip under the wheels and the car's height allow.
    fn wanted_yaw_rate(&self) -> Fx {
        let surfaces = self.wheels.iter().filter_map(|wheel| wheel.surface());
        let surface_grip =
            surfaces.map(|surface| self.catalogue.surfaces[usize::from(surface)].sideways_grip).sum::<Fx>();
        let grip = surface_grip / self.wheels.len() as i32 * self.setup.tyre(0).peak_grip[1] * self.setup.fitted.grip;
        let grip = self.safe_grip().map_or(grip, |safe| grip.min(safe));
        let speed = self.velocity.z;
        (speed * self.asked_angle * self.setup.model.turn).limit(grip * self.load() * speed.abs().max(Fx::ONE).recip())
    }
}
