//! Choosing among the paths of one connection.
//!
//! One path is *active*, and carries the packets. When either end stops hearing the other, the active path is *in
//! doubt*: every candidate is pinged, and packets go by spare paths as well, so that play goes on meanwhile. An answer
//! on the active path ends the doubt; answers on another alone make that one active. Candidates of a better kind than the
//! active one are pinged all the time, which is also what punches holes in routers.

use std::net::SocketAddr;
use std::time::Duration;

use tracing::debug;

use super::carrier::{Path, Tag};
use super::probe::PingId;
use crate::transport::PathKind;

/// A silence raises doubt when it is this many usual gaps between packets and this many of their mean deviations, as in
/// TCP's retransmission timer, within the bounds below. The other end hears of it only half a round trip later, and
/// prediction must cover both.
const GAPS_BEFORE_DOUBT: u32 = 2;
const DEVIATIONS_BEFORE_DOUBT: u32 = 6;
const SHORTEST_SILENCE: Duration = Duration::from_millis(45);
const LONGEST_SILENCE: Duration = Duration::from_millis(2500);
/// The usual gap and its deviation move by this part of the way to each new one.
const GAP_SMOOTHING: u32 = 8;
/// The active path is given up for one that answers a ping sent this long after the doubt began.
const GRACE: Duration = Duration::from_millis(300);
/// Packets go by spare paths that have not answered only for this long.
const BLIND_TIME: Duration = Duration::from_secs(2);
/// The most such paths that are used at once.
const BLIND_SPARES: usize = 2;
/// How often a trusted active path is pinged, which tells the other end where this one is.
const KEEPALIVE: Duration = Duration::from_secs(1);
/// The pause between pings is the time without an answer divided by this, within the bounds below.
const BACKOFF_DIVISOR: u32 = 6;
const SHORTEST_PAUSE_ACTIVE: Duration = Duration::from_millis(30);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE_IN_DOUBT: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// A better path becomes active when it has answered twice within this time.
const UPGRADE_TIME: Duration = Duration::from_secs(1);
/// Candidates of one kind. One more replaces the one that has been of no use for longest.
const MOST_OF_A_KIND: usize = 8;

pub(super) struct Paths {
    candidates: Vec<Candidate>,
    /// `None` until a packet has arrived.
    active: Option<Path>,
    doubted_since: Option<Duration>,
    heard_at: Duration,
    usual_gap: Duration,
    gap_deviation: Duration,
    next_number: u32,
}

struct Candidate {
    path: Path,
    number: u32,
    added_at: Duration,
    pinged_at: Option<Duration>,
    /// When the last ping that it answered was sent.
    worked_at: Option<Duration>,
}

impl Candidate {
    fn has_worked_since(&self, moment: Duration) -> bool {
        self.worked_at.is_some_and(|at| at >= moment)
    }

    fn last_useful_at(&self) -> Duration {
        self.worked_at.unwrap_or(self.added_at)
    }
}

/// The lowest is the best. A peer forwards only once a frame, so a relay is better than that.
fn rank(path: Path) -> u8 {
    match path.kind() {
        PathKind::Direct => 0,
        PathKind::Relayed => 1,
        PathKind::Forwarded => 2,
    }
}

impl Paths {
    pub(super) fn new(candidates: impl IntoIterator<Item = Path>, now: Duration) -> Self {
        let mut paths = Self {
            candidates: Vec::new(),
            active: None,
            doubted_since: None,
            heard_at: now,
            usual_gap: SHORTEST_SILENCE,
            gap_deviation: SHORTEST_SILENCE,
            next_number: 0,
        };
        candidates.into_iter().for_each(|path| paths.add(path, now));
        paths
    }

    pub(super) fn active(&self) -> Option<Path> {
        self.active
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Path> {
        self.candidates.iter().map(|candidate| candidate.path)
    }

    /// The addresses at which the other end has answered a ping.
    pub(super) fn proven_addresses(&self) -> impl Iterator<Item = SocketAddr> {
        self.candidates.iter().filter(|it| it.worked_at.is_some()).filter_map(|it| it.path.address())
    }

    pub(super) fn add(&mut self, path: Path, now: Duration) {
        if self.all().any(|known| known == path) {
            return;
        }
        let of_its_kind = || self.candidates.iter().filter(|it| it.path.kind() == path.kind());
        if of_its_kind().count() >= MOST_OF_A_KIND {
            let stalest = of_its_kind().filter(|it| Some(it.path) != self.active).min_by_key(|it| it.last_useful_at());
            let stalest = stalest.map(|candidate| candidate.number);
            self.candidates.retain(|candidate| Some(candidate.number) != stalest);
        }
        self.candidates.push(Candidate {
            path,
            number: self.next_number,
            added_at: now,
            pinged_at: None,
            worked_at: None,
        });
        self.next_number = self.next_number.wrapping_add(1);
    }

    /// Keeps a path to `other` through each of the first few `forwarders`, and drops the other idle forwarded paths.
    pub(super) fn set_forwarders(&mut self, other: Tag, forwarders: impl Iterator<Item = Tag> + Clone, now: Duration) {
        let vias = forwarders.filter(|&forwarder| forwarder != other).take(MOST_OF_A_KIND - 1);
        let vias = vias.map(|forwarder| Path::Via { forwarder, other });
        self.candidates.retain(|it| {
            it.path.kind() != PathKind::Forwarded
                || Some(it.path) == self.active
                || vias.clone().any(|via| via == it.path)
        });
        vias.for_each(|via| self.add(via, now));
    }

    /// Notes a packet of the handshake. Anybody can forge an address, so only the first direct one is answered.
    pub(super) fn note_handshake(&mut self, path: Path, now: Duration) {
        if self.active.is_none() || path.address().is_none() {
            self.add(path, now);
            self.active.get_or_insert(path);
        }
    }

    /// Notes that something authentic has arrived, by whatever path.
    pub(super) fn note_heard(&mut self, now: Duration) {
        if now > self.heard_at {
            let gap = (now - self.heard_at).min(LONGEST_SILENCE);
            let smooth = |usual: Duration, latest: Duration| (usual * (GAP_SMOOTHING - 1) + latest) / GAP_SMOOTHING;
            self.gap_deviation = smooth(self.gap_deviation, gap.abs_diff(self.usual_gap));
            self.usual_gap = smooth(self.usual_gap, gap);
            self.heard_at = now;
        }
    }

    /// Whether the other end has been silent for much longer than the usual gap between its packets.
    pub(super) fn is_deaf(&self, now: Duration) -> bool {
        let patience = self.usual_gap * GAPS_BEFORE_DOUBT + self.gap_deviation * DEVIATIONS_BEFORE_DOUBT;
        now - self.heard_at > patience.clamp(SHORTEST_SILENCE, LONGEST_SILENCE)
    }

    pub(super) fn doubt(&mut self, now: Duration) {
        self.doubted_since.get_or_insert(now);
    }

    pub(super) fn note_answer(&mut self, id: PingId, now: Duration) {
        let sent_at = Duration::from_micros(id.sent_at_micros).min(now);
        let answered = self.candidates.iter_mut().find(|it| it.number == id.candidate);
        let Some(candidate) = answered.filter(|it| !it.has_worked_since(sent_at)) else { return };
        let is_steady = candidate.worked_at.replace(sent_at).is_some_and(|before| sent_at - before < UPGRADE_TIME);
        let path = candidate.path;
        // Times in pings are whole microseconds.
        let sent_at = sent_at + Duration::from_micros(1);
        let is_chosen = match self.doubted_since {
            Some(since) if Some(path) == self.active => sent_at >= since,
            Some(since) => sent_at >= since + GRACE,
            None => is_steady && self.active.is_none_or(|active| rank(path) < rank(active)),
        };
        if is_chosen {
            self.doubted_since = None;
            if self.active.replace(path) != Some(path) {
                debug!(kind = ?path.kind(), address = ?path.address(), "another path is active");
            }
        }
    }

    /// The next ping that is due, and its path.
    pub(super) fn next_ping(&mut self, now: Duration) -> Option<(Path, PingId)> {
        let active = self.active?;
        let pause_of = |candidate: &Candidate| {
            let backoff = |since: Duration| (now - since) / BACKOFF_DIVISOR;
            Some(match self.doubted_since {
                Some(since) if candidate.path == active => {
                    backoff(since).clamp(SHORTEST_PAUSE_ACTIVE, LONGEST_PAUSE_IN_DOUBT)
                }
                Some(since) => {
                    backoff(since.max(candidate.last_useful_at())).clamp(SHORTEST_PAUSE, LONGEST_PAUSE_IN_DOUBT)
                }
                None if candidate.path == active => KEEPALIVE,
                None if rank(candidate.path) < rank(active) => {
                    backoff(candidate.last_useful_at()).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
                }
                None => return None,
            })
        };
        let is_due = |it: &Candidate| pause_of(it).is_some_and(|pause| it.pinged_at.is_none_or(|at| now >= at + pause));
        let due = self.candidates.iter().position(is_due)?;
        let candidate = &mut self.candidates[due];
        candidate.pinged_at = Some(now);
        Some((candidate.path, PingId { candidate: candidate.number, sent_at_micros: now.as_micros() as u64 }))
    }

    /// The paths by which a connection's packets go once it is proved.
    pub(super) fn in_use(&self, now: Duration) -> Vec<Path> {
        let mut paths = Vec::from_iter(self.active);
        let Some(since) = self.doubted_since else { return paths };
        let spares = || self.candidates.iter().filter(|it| Some(it.path) != self.active);
        if let Some(working) = spares().filter(|it| it.has_worked_since(since)).min_by_key(|it| rank(it.path)) {
            paths.push(working.path);
        } else if now - since < BLIND_TIME {
            // Whatever broke one direct path has most likely broken the others.
            let mut untried: Vec<Path> = spares().map(|it| it.path).filter(|path| path.address().is_none()).collect();
            untried.sort_by_key(|&path| rank(path));
            paths.extend(untried.into_iter().take(BLIND_SPARES));
        }
        paths
    }
}
