//! Where a platform is to go.

use crate::math::Pose;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A row of the state, for a platform that is on its way. Rows are in the order of their bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct TargetState {
    pub(crate) pose: Pose,
    /// 0 once it has arrived. The next tick then stops it, unless it has a new target.
    pub(crate) ticks_left: u32,
    pub(crate) body: u32,
}
