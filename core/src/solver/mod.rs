//! The substepped solver.
//!
//! Each substep integrates velocities, warm-starts, solves with soft constraints, integrates positions, and relaxes
//! with rigid ones; restitution comes last. Jacobians are built once a tick, so a substep rotates nothing.

mod contact;
mod drive;
mod gyroscopic;
mod joint;
mod joint_state;
mod linkage;
mod motion;
pub(crate) mod row;
mod skyline;
pub(crate) mod substep;

pub(crate) use contact::Contacts;
pub(crate) use drive::DriveState;
pub use drive::JointMotor;
pub(crate) use joint::Joint;
pub(crate) use joint_state::JointState;
pub use joint_state::{JointKind, JointSpawn};
pub(crate) use linkage::Linkages;
pub(crate) use motion::Motion;
pub(crate) use row::Pair;
pub(crate) use substep::{Group, Substep, Wheels, roll_apart};
