//! This peer, as every part of a session sees it.

use std::time::Duration;

use rewheel_core::events::EventFeed;
use rewheel_core::replay::PeerKey;

use crate::roster::{Incarnation, RoundState};
use crate::{Identity, Notice, Settings, Stats};

pub(crate) struct Local {
    pub(crate) identity: Identity,
    pub(crate) key: PeerKey,
    pub(crate) incarnation: Incarnation,
    pub(crate) settings: Settings,
    /// The time for which this peer has been awake. It leaves out freezes, so that a peer which wakes up does not
    /// blame the others for its own absence.
    pub(crate) now: Duration,
    /// The part of that since the last frame.
    pub(crate) elapsed: Duration,
    pub(crate) is_leaving: bool,
    /// Whether the round began while its players were not ready, and they have not asked for a seat since.
    pub(crate) is_benched: bool,
    /// Whether its frames are too far apart for it to play.
    pub(crate) is_slow: bool,
    /// The problem that the transport reports now, such as a relay that is down.
    pub(crate) problem: Option<String>,
    /// When it last had one.
    pub(crate) last_problem_at: Option<Duration>,
    /// Whom this peer takes for the host.
    pub(crate) host: PeerKey,
    /// What the host wants the round to be doing.
    pub(crate) ordered_state: RoundState,
    /// A tick that was given up, since it took more work than this peer's limit. That ends the session.
    pub(crate) too_costly: Option<u32>,
    pub(crate) stats: Stats,
    pub(crate) output: Output,
}

/// What the next [`Frame`](crate::Frame) will hand to the game.
#[derive(Default)]
pub(crate) struct Output {
    pub(crate) notices: Vec<Notice>,
    pub(crate) events: EventFeed,
}

impl Local {
    pub(crate) fn notify(&mut self, notice: Notice) {
        self.output.notices.push(notice);
    }

    pub(crate) fn since(&self, moment: Duration) -> Duration {
        self.now.saturating_sub(moment)
    }

    /// Whether `moment` is too recent for a peer last heard then to count as gone.
    pub(crate) fn is_recent(&self, moment: Duration) -> bool {
        self.since(moment) < self.settings.silence
    }

    /// Says whether a recurring job is due, and if so sets the time at which it is next due.
    pub(crate) fn is_due(&self, next: &mut Duration, interval: Duration) -> bool {
        let is_due = self.now >= *next;
        if is_due {
            *next = self.now + interval;
        }
        is_due
    }

    /// Marks the events that were predicted after `tick` as rolled back.
    pub(crate) fn roll_back_to(&mut self, tick: u32) {
        self.output.events.roll_back(tick);
    }
}
