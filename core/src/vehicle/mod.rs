//! A car's systems. Each file holds one: its definition, its state, and the plain functions that step it.
//!
//! Forces and torques inside a tick are per unit of the car's mass, so a kart and a lorry keep the same precision.

mod aerodynamics;
mod aids;
mod axle;
mod bodywork;
mod built_in;
mod car;
mod chassis;
mod components;
mod controls;
mod drivetrain;
mod hitch;
mod input;
mod lights;
mod model;
mod preset;
mod stages;
mod state;
mod steering;
mod surface;
mod upgrades;
mod wheel;

pub use aerodynamics::AeroDef;
pub use aids::{AbsDef, AidStrengths, DriftDef, EspDef, HelpersDef, TcsDef};
pub use axle::AxleDef;
pub use bodywork::{DamageDef, DamageRule, PanelDef, PanelKind};
pub use car::CarDef;
pub use chassis::ChassisDef;
pub use components::{Components, Switch};
pub use drivetrain::{
    ClutchDef, ClutchMode, DifferentialDef, DifferentialKind, EngineDef, FuelDef, GearboxDef, GearboxMode, LimiterDef,
    NitrousDef, TurboDef,
};
pub use hitch::{CouplingDef, HitchDef};
pub use input::{Buttons, Gear, Input};
pub use lights::{LightDef, LightKind};
pub use preset::{Behavior, Preset, TyreCurves};
pub use state::CarId;
pub use steering::{SteeringDef, SteeringFeel};
pub use surface::Surface;
pub use upgrades::{Spoiler, UpgradeDef, Upgrades, WheelSet};
pub use wheel::TyreDef;

pub(crate) use controls::Hold;
pub(crate) use drivetrain::RPM;
pub(crate) use model::{CarModel, Catalogue, Setup};
pub(crate) use stages::{Clock, Notice, Rig, Vehicle};
pub(crate) use state::CarState;
pub(crate) use wheel::{Rolling, WheelFault, WheelRig, WheelState};

/// The most axles on a car.
pub const MAX_AXLES: usize = 4;
/// The most wheels on a car.
pub const MAX_WHEELS: usize = 2 * MAX_AXLES;
