//! A car's systems. Each file holds one: its definition, its state, and the plain functions that step it. `systems.rs`
//! has their order.
//!
//! Forces and torques inside a tick are per unit of the car's mass, so a kart and a lorry keep the same precision.

mod aerodynamics;
mod aids;
mod axle;
mod bodywork;
pub(crate) mod built_in;
mod car;
mod catalogue;
mod chassis;
mod compatibility;
mod components;
mod context;
mod controls;
mod demand;
mod drivetrain;
pub(crate) mod estimates;
mod hitch;
mod input;
mod lights;
mod model;
mod mount;
mod preset;
mod rider;
mod setup;
mod state;
mod steering;
mod surface;
mod systems;
mod tracks;
mod tyre;
mod tyre_condition;
mod upgrades;
mod wheel;

pub use aerodynamics::AeroDef;
pub use aids::{AbsDef, AidStrengths, DriftDef, EspDef, HelpersDef, TcsDef};
pub use axle::AxleDef;
pub use bodywork::{DamageDef, DamageRule, PanelDef, PanelKind};
pub use car::CarDef;
pub use chassis::{ChassisBox, ChassisDef};
pub use components::{Components, Switch};
pub use drivetrain::{
    BatteryDef, CentreDifferentialDef, ClutchDef, ClutchMode, DifferentialDef, DifferentialKind, EngineDef, FuelDef,
    GearboxDef, GearboxMode, LimiterDef, MotorDef, NitrousDef, RetarderDef, TurboDef,
};
pub use hitch::{CouplingDef, HitchDef, HitchKind};
pub use input::{Buttons, Gear, Input};
pub use lights::{LightDef, LightKind};
pub use preset::{Behavior, Preset, TyreCurves};
pub use rider::RiderDef;
pub use state::CarId;
pub use steering::{SteeringDef, SteeringFeel};
pub use surface::Surface;
pub use tracks::TracksDef;
pub use tyre::{LoadCurves, TyreDef};
pub use tyre_condition::{TyreHeatDef, TyreWearDef};
pub use upgrades::{Spoiler, UpgradeDef, Upgrades, WheelSet};

pub(crate) use axle::AxleModel;
pub(crate) use catalogue::Catalogue;
pub(crate) use context::{Clock, Context, Kinematics};
pub(crate) use controls::Hold;
pub(crate) use demand::{CarDemand, Demand};
pub(crate) use drivetrain::{Drive, Pull, RPM, RetarderState, Shaft};
pub(crate) use model::{BakeWheels, CarModel};
pub(crate) use mount::{Mount, Side};
pub(crate) use rider::Attitude;
pub(crate) use setup::Setup;
pub(crate) use state::CarState;
pub(crate) use steering::Heading;
pub(crate) use systems::{Extras, Notice, Orders, run_systems};
pub(crate) use tyre::TyreModel;
pub(crate) use tyre_condition::TyreState;
pub(crate) use wheel::{
    Batch, Carrier, GroundContact, HubState, Joining, Outcome, Rolling, Surroundings, WheelFault, WheelForces,
    WheelPlace, WheelState, bake_corners, steering_torque,
};

use controls::Controls;
use demand::Acceleration;

/// The most axles on a car under physics 1. [`CarDef::MAX_AXLES`] is the limit of later revisions.
pub const MAX_AXLES: usize = 4;
/// The most wheels on a car under physics 1. [`CarDef::MAX_WHEELS`] is the limit of later revisions.
pub const MAX_WHEELS: usize = 2 * MAX_AXLES;
