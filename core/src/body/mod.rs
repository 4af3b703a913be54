//! Rigid bodies: what they are made of, and their state.

mod layers;
mod model;
mod prop;
mod settings;
mod state;
mod target;

pub use layers::Layers;
pub(crate) use model::{BodyModel, Material};
pub use prop::PropDef;
pub use settings::{BodySetting, Locks, MAX_GRAVITY};
pub(crate) use settings::{EARTH, SettingsState, check_gravity};
pub use state::{BodyId, BodyKind};
pub(crate) use state::{BodyState, Ghost, LEVEL, wake};
pub(crate) use target::TargetState;

use crate::fx;
use crate::math::Fx;

/// The pull of gravity along −Y, in m/s², unless the content or a command gives another.
pub const GRAVITY: Fx = fx!(9.81);
/// The fastest that a body moves along each axis, in m/s.
pub const MAX_SPEED: Fx = fx!(400);
/// The fastest that a body turns about each of its axes, in rad/s, unless it is a ball under physics 2.
pub const MAX_SPIN: Fx = fx!(100);
/// The fastest that a ball turns, in rad/s: a prop with a mass whose only part is a sphere. One of over 0.2 m radius
/// turns no faster than it would rolling at [`MAX_SPEED`], or than [`MAX_SPIN`] if that is more.
pub const MAX_BALL_SPIN: Fx = fx!(2000);
