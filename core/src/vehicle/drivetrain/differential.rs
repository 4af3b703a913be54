//! Differentials: which axles are driven, and how their two wheels are tied.

use super::GearboxDef;
use crate::definition::definition;
use crate::math::Fx;
use crate::vehicle::{Components, Context};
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
    /// Drives one axle. Several make all-wheel drive, through the centre differential.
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
        /// Whether the driver can lock it.
        lockable: bool = false,
    }
}

pub(crate) fn validate_differentials(
    list: &[DifferentialDef],
    axles: usize,
    gearbox: &GearboxDef,
) -> Result<(), Invalid> {
    Invalid::count("differential", list.len(), super::Drive::MAX_AXLES)?;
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
        let most = MOST_REDUCTION / (gearbox.ratios[0].max(gearbox.reverse) * gearbox.low_range.unwrap_or(Fx::ONE));
        Invalid::range("final_drive", each.final_drive, fx!(0.1), most, "with these gears")
    })
}

/// One differential through one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DrivenAxle {
    pub(super) kind: DifferentialKind,
    /// The engine's speed for each rad/s of this axle, and so this axle's torque for each unit of the engine's.
    pub(super) leverage: Fx,
    pub(super) lock: Fx,
    /// Per unit of the car's mass.
    pub(super) preload: Fx,
}

impl DrivenAxle {
    /// Whether its wheels turn alike, at least until it slips.
    #[inline]
    pub(super) fn is_tied(&self) -> bool {
        matches!(self.kind, DifferentialKind::Locked | DifferentialKind::Limited)
    }
}

/// Writes an entry of `axles` for each of a car's differentials, given the gearbox's ratio.
#[inline]
pub(super) fn split(car: &Context<'_>, ratio: Fx, axles: &mut [DrivenAxle]) {
    let (def, model) = (car.setup.def, car.setup.model);
    let forced = if car.runs(Components::DIFFERENTIAL) {
        car.setup.preset.def.differential
    } else {
        Some(DifferentialKind::Open)
    };
    for ((axle, each), &leverage) in axles.iter_mut().zip(&def.differential).zip(&model.drivetrain.leverages) {
        let is_locked = each.lockable && car.runs(Components::AXLE_LOCKS | Components::DIFFERENTIAL);
        *axle = DrivenAxle {
            kind: if is_locked { DifferentialKind::Locked } else { forced.unwrap_or(each.kind) },
            leverage: leverage * ratio,
            lock: each.lock,
            preload: each.preload * model.inverse_mass,
        };
    }
}
