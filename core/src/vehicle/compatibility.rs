//! Which of a car's parts cannot go together.

use super::{CarDef, CentreDifferentialDef, ClutchDef, EngineDef};
use crate::Invalid;

impl CarDef {
    /// The tables that a motor takes the place of.
    pub(crate) const COMBUSTION_KEYS: [&str; 5] = ["engine", "clutch", "turbo", "nitrous", "fuel"];
    /// Worded to follow one of those keys.
    pub(crate) const NOT_WITH_A_MOTOR: &str = "cannot go with a [motor]; remove one of the two";

    /// Fails for a part that another rules out, or that needs one which is missing. The axles must be valid.
    pub(super) fn check_compatibility(&self) -> Result<(), Invalid> {
        let has_combustion = [
            self.engine != EngineDef::default(),
            self.clutch != ClutchDef::default(),
            self.turbo.is_some(),
            self.nitrous.is_some(),
            self.fuel.is_some(),
        ];
        for (key, is_there) in Self::COMBUSTION_KEYS.into_iter().zip(has_combustion) {
            Invalid::unless(!is_there || self.motor.is_none(), key, Self::NOT_WITH_A_MOTOR)?;
        }
        let problem = "needs a [motor] to feed; add one, or remove the battery";
        Invalid::unless(self.battery.is_none() || self.motor.is_some(), "battery", problem)?;
        let problem = "needs a driven axle; add a [[differential]], or remove it";
        Invalid::unless(self.motor.is_none() || self.is_powered(), "motor", problem)?;
        Invalid::unless(self.retarder.is_none() || self.is_powered(), "retarder", problem)?;

        if self.centre_differential != CentreDifferentialDef::default() {
            let problem = "needs two driven axles to join; add a [[differential]], or remove it";
            Invalid::unless(self.differential.len() > 1, "centre_differential", problem)?;
            let problem = "cannot go with a motor for each axle; remove it, or remove `motor.per_axle`";
            Invalid::unless(!self.motor.as_ref().is_some_and(|motor| motor.per_axle), "centre_differential", problem)?;
        }
        let problem = "cannot go with [tracks]; remove one of the two";
        Invalid::unless(self.rider.is_none() || self.tracks.is_none(), "rider", problem)?;
        self.rider.as_ref().map_or(Ok(()), |rider| rider.validate(self))?;
        self.tracks.as_ref().map_or(Ok(()), |tracks| tracks.validate(self))
    }
}
