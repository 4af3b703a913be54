//! The massless wheel: its footing, suspension, tyre and brake.
//!
//! Within a tick they are solved along the car's own axes as those lay at its start. All of one car's wheels are solved
//! side by side from the same velocities, so that neither side of the car is favoured.

mod ground;
mod prepare;
mod rig;
mod rolling;
mod suspension;
mod tyre;

pub(super) use ground::bears_wheels;
pub(super) use prepare::Vehicle;
pub(super) use rig::{Rig, WheelRig};
pub(super) use rolling::Rolling;
