//! What released formats and physics revisions need, and newer ones have replaced. A newcomer can skip this folder.
//!
//! Its behaviour never changes. docs/revisions.md lists the few places from which living code calls it.

pub(crate) mod format1;
