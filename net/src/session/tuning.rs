//! Fitting this peer to its machine and its links: noticing that it cannot keep up, and choosing an input delay.

use std::time::Duration;

use tracing::info;

use super::Session;
use crate::{MAX_INPUT_DELAY, Notice};

/// A frame catches up on 100 ms at twice the pace, so a peer falls behind with frames longer than this.
const LONGEST_GOOD_FRAME: Duration = Duration::from_millis(200);
/// One freeze, however long, loses no more than this, so it takes two in a row to count as slow.
const MOST_LOST_IN_A_FRAME: Duration = Duration::from_millis(800);
/// A peer that has lost this much is slow, until it has run well for as long.
const SLOW: Duration = Duration::from_millis(1500);

/// The automatic delay leaves this much of the way to the farthest player to rollback, which is hardly seen.
const UNSEEN_ROLLBACK: Duration = Duration::from_millis(50);
/// More than this makes a car feel heavy.
const LONGEST_AUTOMATIC_DELAY: Duration = Duration::from_millis(100);
/// In a round the delay changes by one tick at a time, this far apart.
const DELAY_STEP_INTERVAL: Duration = Duration::from_secs(1);
/// It changes only when it is off by this many ticks, so that it does not go back and forth.
const DELAY_TOLERANCE: f64 = 0.75;

#[derive(Default)]
pub(super) struct Tuning {
    /// The time lost in long frames, less the time run well since.
    lost: Duration,
    next_delay_step: Duration,
}

impl Session {
    /// Takes the time since the last frame.
    pub(super) fn judge_pace(&mut self, gap: Duration) {
        let lost = &mut self.tuning.lost;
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

    pub(super) fn choose_input_delay(&mut self) {
        if let Some(tick_rate) = self.setup().map(|setup| f64::from(setup.tick_rate()))
            && self.local.settings.automatic_delay
        {
            let players = self.peers.greeted().filter(|(_, remote)| !remote.players().is_empty());
            let present = players.filter(|(_, remote)| remote.mutual_heartbeat(&self.local).is_some());
            let pings = present.filter_map(|(key, _)| self.local.stats.links.iter().find(|link| link.peer == key));
            let round_trip = pings.map(|link| link.ping).max().unwrap_or_default();
            let time = (round_trip / 2).saturating_sub(UNSEEN_ROLLBACK).min(LONGEST_AUTOMATIC_DELAY);
            let wanted = (time.as_secs_f64() * tick_rate).clamp(1.0, MAX_INPUT_DELAY.into());
            let delay = self.local.settings.input_delay;
            let may_step =
                !self.is_in_a_round() || self.local.is_due(&mut self.tuning.next_delay_step, DELAY_STEP_INTERVAL);
            if may_step && (wanted - f64::from(delay)).abs() > DELAY_TOLERANCE {
                self.local.settings.input_delay = if wanted > f64::from(delay) { delay + 1 } else { delay - 1 };
            }
        }
        self.local.stats.input_delay = self.local.settings.input_delay;
    }
}
