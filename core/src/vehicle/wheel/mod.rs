//! Wheels: their footing, suspension, tyres and brakes.
//!
//! Within a tick they are solved along the car's own axes as those lay at its start. All of one car's wheels are solved
//! side by side from the same velocities, so that neither side of the car is favoured.

mod prepare;
mod rig;
mod rolling;
mod state;
mod suspension;
mod tyre;

pub use tyre::TyreDef;

pub(super) use rig::Demand;
pub(crate) use rig::WheelRig;
pub(crate) use rolling::Rolling;
pub(crate) use state::{WheelFault, WheelState};
pub(super) use tyre::{TyreModel, validate_tyre_curve};
