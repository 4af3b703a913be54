//! TCS: a limit on the driven wheels' slip. The drivetrain cuts torque to meet it in each substep.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Vehicle};

definition! {
    /// The traction control.
    pub struct TcsDef {
        /// The slip that it allows, as a share of the surface's slip threshold.
        slip_share: Fx = fx!(1) => [0.1, 10, ""],
    }
}

impl Vehicle<'_> {
    pub(super) fn tcs(&mut self) {
        let strength = self.strength(Components::TCS, self.setup.preset.def.aids.tcs);
        self.rig.drive.slip_share = strength.map(|strength| self.setup.def.tcs.slip_share * strength.recip());
    }
}
