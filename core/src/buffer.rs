//! Taking memory ahead, so that a warm tick allocates nothing.

use alloc::vec::Vec;

/// Takes the memory for `capacity` items in all.
pub(crate) fn grow<T>(buffer: &mut Vec<T>, capacity: usize) {
    buffer.reserve(capacity.saturating_sub(buffer.len()));
}
