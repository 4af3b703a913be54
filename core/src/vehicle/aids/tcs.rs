//! TCS: a limit on the driven wheels' slip. The drivetrain cuts torque to meet it in each substep.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Context};

definition! {
    /// The traction control.
    pub struct TcsDef {
        /// The slip that it allows, as a share of the surface's slip threshold.
        slip_share: Fx = fx!(1) => [0.1, 10, ""],
    }
}

/// The share of the surface's slip threshold that the driven wheels may reach, if TCS runs.
#[inline]
pub(super) fn allowed_slip(car: &Context<'_>) -> Option<Fx> {
    let strength = car.strength(Components::TCS, car.setup.preset.def.aids.tcs)?;
    Some(car.setup.def.tcs.slip_share * strength.recip())
}
