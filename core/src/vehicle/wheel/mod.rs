//! Wheels.

mod state;

pub(crate) use state::{WheelFault, WheelState};
