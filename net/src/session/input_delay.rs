//! The input delay: set by the game, or following the round trip to the farthest player.

use std::time::Duration;

use rewheel_core::Invalid;

use super::Session;
use crate::MAX_INPUT_DELAY;
use crate::settings::within;

/// So much of the one-way trip to the farthest player is left to rollback, where it is hardly seen.
const UNSEEN_ROLLBACK: Duration = Duration::from_millis(50);
/// More than this makes a car feel heavy.
const LONGEST_AUTOMATIC_DELAY: Duration = Duration::from_millis(100);
/// In a round the delay changes by one tick at a time, this far apart.
const DELAY_STEP_INTERVAL: Duration = Duration::from_secs(1);
/// It changes only when it is off by this many ticks, so that it does not go back and forth.
const DELAY_TOLERANCE: f64 = 0.75;

impl Session {
    /// Changes [`Settings::input_delay`](crate::Settings::input_delay), at any time, and turns
    /// [`Settings::automatic_delay`](crate::Settings::automatic_delay) off.
    ///
    /// # Errors
    /// It is above [`MAX_INPUT_DELAY`].
    pub fn set_input_delay(&mut self, ticks: u32) -> Result<(), Invalid> {
        within("input_delay", ticks, 0, MAX_INPUT_DELAY, "ticks")?;
        self.local.settings.input_delay = ticks;
        self.local.settings.automatic_delay = false;
        Ok(())
    }

    /// Changes [`Settings::automatic_delay`](crate::Settings::automatic_delay), at any time.
    pub fn set_automatic_delay(&mut self, is_automatic: bool) {
        self.local.settings.automatic_delay = is_automatic;
    }

    /// Moves an automatic delay a tick toward what the links call for.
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
            let may_step = !self.is_in_a_round() || self.local.is_due(&mut self.next_delay_step, DELAY_STEP_INTERVAL);
            if may_step && (wanted - f64::from(delay)).abs() > DELAY_TOLERANCE {
                self.local.settings.input_delay = if wanted > f64::from(delay) { delay + 1 } else { delay - 1 };
            }
        }
        self.local.stats.input_delay = self.local.settings.input_delay;
    }
}
