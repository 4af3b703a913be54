//! Limits of rate, as token buckets.

use std::time::Duration;

/// What a packet costs besides its bytes, so that tiny ones are bounded too.
const PACKET_COST: u64 = 100;
/// An allowance builds up for this long.
const BURST: Duration = Duration::from_millis(250);

/// Keeps the time until which the packets so far have used the rate up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Allowance {
    spent_until: Duration,
}

impl Allowance {
    /// Whether a new one would allow no more.
    pub(super) fn is_full(&self, now: Duration) -> bool {
        self.spent_until <= now
    }

    /// Pays for a packet, or says that it must be dropped.
    pub(super) fn spend(&mut self, now: Duration, bytes: usize, bytes_per_second: u64) -> bool {
        let is_allowed = self.spent_until <= now + BURST;
        if is_allowed {
            let nanoseconds = (bytes as u64 + PACKET_COST) * 1_000_000_000 / bytes_per_second.max(1);
            self.spent_until = self.spent_until.max(now) + Duration::from_nanos(nanoseconds);
        }
        is_allowed
    }
}
