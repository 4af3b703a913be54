//! Wheels: their suspension, tyres and brakes. docs/vehicle-model.md has the equations.
//!
//! Each tick, `fill.rs` puts the wheels of a batch of cars on 32-bit lanes (`bundle.rs`), `batch.rs` takes them through
//! the substeps, and `outcome.rs` reads their state back.

// What is baked, and what is kept between ticks.
mod alignment;
mod corner;
mod state;

// The formulas, on lanes.
mod brake;
mod bundle;
mod packing;
mod patch;
mod rows;
mod suspension;

// What goes one wheel or one car at a time.
mod arrival;
mod batch;
mod belts;
mod bumps;
mod carrier;
mod contact;
mod curves;
mod fill;
mod outcome;
mod shafts;
mod support;

pub(crate) use alignment::{Alignment, WheelForces, WheelPlace, steering_torque};
pub(crate) use batch::{Batch, Rolling, Surroundings};
pub(crate) use carrier::Carrier;
pub(crate) use contact::GroundContact;
pub(crate) use corner::{Corner, bake_corners};
pub(crate) use curves::grip_by_load;
pub(crate) use fill::Joining;
pub(crate) use outcome::Outcome;
pub(crate) use state::{HubState, WheelFault, WheelState};
