//! Rigid bodies: what they are made of, and their state.

mod layers;
mod model;
mod prop;
mod state;

pub use layers::Layers;
pub(crate) use model::{BodyModel, Material};
pub use prop::PropDef;
pub use state::{BodyId, BodyKind};
pub(crate) use state::{BodyState, Ghost, LEVEL};

use crate::fx;
use crate::math::Fx;

/// The pull of gravity along −Y, in m/s².
pub const GRAVITY: Fx = fx!(9.81);
/// The fastest that a body moves along each axis, in m/s.
pub const MAX_SPEED: Fx = fx!(400);
/// The fastest that a body turns about each of its axes, in rad/s.
pub const MAX_SPIN: Fx = fx!(100);
