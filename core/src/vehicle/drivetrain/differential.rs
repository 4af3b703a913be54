//! Differentials: which axles are driven, and how their two wheels are tied.

use super::GearboxDef;
use super::drive::DrivenAxle;
use crate::definition::definition;
use crate::math::Fx;
use crate::vehicle::{Components, Vehicle};
use crate::{Invalid, fx};
use alloc::format;
use serde::{Deserialize, Serialize};

/// The most that the lowest gear and a final drive may multiply the engine's torque by.
const MOST_REDUCTION: Fx = fx!(120);

/// How the two wheels of a driven axle are tied together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DifferentialKind {
    /// Both get the same torque, and holding one back speeds up the other.
    #[default]
    Open,
    /// Both turn alike until their torques differ by more than its clutches hold.
    Limited,
    /// Both always turn alike.
    Locked,
    /// Each gets half of the engine's torque and inertia, and neither feels the other.
    Direct,
}

definition! {
    /// Drives one axle. Several make all-wheel drive, through an open centre that splits the torque by their shares.
    pub struct DifferentialDef {
        /// Which axle, counted from the front.
        axle: u8 = 1,
        /// How its wheels are tied.
        kind: DifferentialKind = DifferentialKind::Open,
        /// Turns of the gearbox's output for each turn of the wheels.
        final_drive: Fx = fx!(3.7) => [0.1, 30, ""],
        /// Its part of the torque, against the other differentials' shares.
        share: Fx = fx!(1) => [0.01, 100, ""],
        /// How much the wheels' torques may differ in a limited one, as a share of the axle's torque.
        lock: Fx = fx!(0.4) => [0, 1, ""],
        /// How much they may differ besides, even with no drive.
        preload: Fx = fx!(0) => [0, 100000, "N·m"],
    }
}

pub(crate) fn validate_differentials(
    list: &[DifferentialDef],
    axles: usize,
    gearbox: &GearboxDef,
) -> Result<(), Invalid> {
    let mut driven = 0_u32;
    Invalid::each("differential", list, |each| {
        each.check_ranges()?;
        let missing = format!("is {}, but the car's axles are 0 to {}", each.axle, axles - 1);
        Invalid::unless(usize::from(each.axle) < axles, "axle", &missing)?;
        Invalid::unless(
            driven >> each.axle & 1 == 0,
            "axle",
            "already has a differential; give each axle at most one",
        )?;
        driven |= 1 << each.axle;
        let most = MOST_REDUCTION / gearbox.ratios[0].max(gearbox.reverse);
        Invalid::range("final_drive", each.final_drive, fx!(0.1), most, "with these gears")
    })
}

impl Vehicle<'_> {
    pub(crate) fn differentials(&mut self) {
        let (def, model) = (self.setup.def, self.setup.model);
        let forced = if self.on(Components::DIFFERENTIAL) {
            self.setup.preset.def.differential
        } else {
            Some(DifferentialKind::Open)
        };
        let drive = &mut self.rig.drive;
        drive.count = def.differential.len();
        for ((axle, each), &leverage) in drive.axles.iter_mut().zip(&def.differential).zip(&model.drivetrain.leverages)
        {
            *axle = DrivenAxle {
                left_wheel: 2 * usize::from(each.axle),
                kind: forced.unwrap_or(each.kind),
                leverage: leverage * drive.ratio,
                lock: each.lock,
                preload: each.preload * model.inverse_mass,
            };
        }
    }
}
