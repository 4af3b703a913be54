//! What released formats and physics revisions need, and newer ones have replaced. A newcomer can skip this folder.
//!
//! Its behaviour never changes. docs/revisions.md lists the few places from which living code calls it.

pub(crate) mod format1;
pub(crate) mod physics1;

/// The buffers of the frozen revisions' ticks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    physics1: physics1::Buffers,
}
