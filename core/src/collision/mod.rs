//! Finding where bodies touch, or will within the tick.

mod box_axes;
mod broad;
mod builder;
mod capsule;
mod clip;
mod edge_filter;
mod manifold;
pub(crate) mod narrow;
mod scene;
mod sideways;
mod trigger;
mod trigger_state;
pub(crate) mod wheel;

pub(crate) use broad::BroadPhase;
pub(crate) use builder::ManifoldBuilder;
pub(crate) use manifold::{Manifold, ManifoldState};
pub(crate) use narrow::Narrow;
pub(crate) use scene::{Placement, Scene};
pub(crate) use sideways::{DEEP_OVERLAP, part_sideways};
pub use trigger::Trigger;
pub(crate) use trigger::{Overlap, Triggers};
pub use trigger_state::TriggerSpawn;
pub(crate) use trigger_state::TriggerState;
pub(crate) use wheel::{Ground, Profile, Sampling, WheelPath, WheelProbe, WheelQuery};
