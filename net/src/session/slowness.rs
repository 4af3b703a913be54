//! Noticing that this peer's frames are too far apart for it to play.

use std::time::Duration;

use tracing::info;

use super::Session;
use crate::Notice;

/// A frame catches up on 100 ms at twice the pace, so a peer falls behind with frames longer than this.
const LONGEST_GOOD_FRAME: Duration = Duration::from_millis(200);
/// One freeze, however long, loses no more than this, so it takes two in a row to count as slow.
const MOST_LOST_IN_A_FRAME: Duration = Duration::from_millis(800);
/// A peer that has lost this much is slow, until it has run well for as long.
const SLOW: Duration = Duration::from_millis(1500);

impl Session {
    /// Decides whether this peer is slow. `gap` is the time since the last frame.
    pub(super) fn detect_slowness(&mut self, gap: Duration) {
        let lost = &mut self.lost_time;
        *lost = match gap.checked_sub(LONGEST_GOOD_FRAME) {
            Some(excess) => (*lost + excess.min(MOST_LOST_IN_A_FRAME)).min(SLOW),
            None => lost.saturating_sub(gap),
        };
        let is_slow = *lost >= SLOW || self.local.is_slow && !lost.is_zero();
        if std::mem::replace(&mut self.local.is_slow, is_slow) != is_slow {
            info!(is_slow, "this peer's frames have changed their pace");
            self.local.notify(Notice::Slow(is_slow));
        }
    }
}
