//! Round after round, in which the host uses each of its powers and is lost in the middle of that.

use std::collections::BTreeMap;
use std::time::Duration;

use rewheel_core::replay::{Limits, Reader, Verdict};
use rewheel_net::sim::Peer;
use rewheel_net::{Failure, Notice, Outcome, Phase, Settings, Setup, Wait};

use super::{Storm, weather};
use crate::scene::{check_recording, seconds, setup_with, verifier_of};

/// The storm blows for this long. Afterwards, all who are left must get to play a round together.
const STORMY: Duration = Duration::from_secs(25);
const CALM: Duration = Duration::from_secs(120);
const MOST_PEERS: usize = 6;
const STEP: Duration = Duration::from_millis(20);

/// Three levels, in both editions. The last has seats, and a drawn seed.
fn levels() -> [Setup; 3] {
    let walls: String =
        (0..40).map(|n| format!("{{ size = [1, 1, {}], position = [{}, 0, 90] }},", n + 1, n * 7)).collect();
    let keys = [
        "physics = 1".to_owned(),
        format!("physics = 2\nbox = [{walls}]"),
        format!("physics = 2\nrules = {{ seats = {MOST_PEERS}, drawn_seed = true }}"),
    ];
    let mut levels = keys.map(|keys| setup_with(&format!("{keys}\ntick_rate = 30"), MOST_PEERS, 3, |_| None));
    levels[2].draws_seed = true;
    levels
}

struct Evening<'a> {
    storm: &'a mut Storm,
    levels: [Setup; 3],
    /// The peer that never gets ready while the storm lasts.
    idler: Option<usize>,
    /// When a host is to be lost, and which.
    losses: Vec<(Duration, usize)>,
    /// How many lines of chat each peer has sent.
    said: Vec<usize>,
    removed: Vec<usize>,
}

impl<'a> Evening<'a> {
    fn gather(storm: &'a mut Storm) -> Self {
        let levels = levels();
        let peers = 3 + storm.below(MOST_PEERS - 2);
        let mut first = levels[storm.below(levels.len())].clone();
        first.players = peers;
        storm.note("evenings", peers);
        for peer in 0..peers {
            let mut settings = Settings::player(format!("player {peer}"));
            settings.connect_timeout = seconds(40.0);
            settings.players[0].data = vec![peer as u8];
            let added = if peer == 0 {
                storm.simulation.host(settings, first.clone())
            } else {
                storm.simulation.join(settings, 0)
            };
            storm.simulation.peer_mut(added.unwrap()).races = None;
            storm.house(peer);
        }
        let idler = (storm.below(3) == 0).then(|| storm.below(peers));
        Self { storm, levels, idler, losses: Vec::new(), said: vec![0; peers], removed: Vec::new() }
    }

    fn running(&self) -> Vec<usize> {
        let peers = self.storm.simulation.peers();
        (0..peers.len()).filter(|&peer| peers[peer].is_running()).collect()
    }

    /// Has a host use one of the powers that it has now, and says which.
    fn use_a_power(&mut self, host: usize) -> Option<&'static str> {
        let running = self.running();
        let storm = &mut *self.storm;
        let mut level = self.levels[storm.below(self.levels.len())].clone();
        let guest = running[storm.below(running.len())];
        let guests_key = storm.simulation.peers()[guest].session.key();
        let choice = storm.below(8);
        let session = &mut storm.simulation.peer_mut(host).session;
        level.players = 1;
        match (session.phase() == Phase::Lobby, choice) {
            (_, 0) if running.len() - self.removed.len().min(running.len()) > 2 => {
                session.remove(guests_key).ok()?;
                self.removed.push(guest);
                Some("removals")
            }
            (true, ..=4) => session.set_setup(level).ok().map(|()| "changes of level"),
            (true, _) => session.start_now().ok().map(|()| "hurried starts"),
            (false, ..=2) => session.end_round().ok().map(|()| "rounds ended"),
            (false, _) => session.set_paused(!session.is_paused()).ok().map(|()| "pauses and resumptions"),
        }
    }

    fn plan_a_loss(&mut self, host: usize, during: &'static str) {
        let at = self.storm.simulation.now() + self.storm.up_to(self.storm.round_trip * 3);
        self.storm.note("hosts lost", during);
        self.storm.count(format!("hosts lost during {during}").leak());
        self.losses.push((at, host));
    }

    fn blow(&mut self) {
        let running = self.running();
        for &index in &running {
            let session = &self.storm.simulation.peers()[index].session;
            let is_host = session.is_host();
            let is_drawing = is_host && session.waiting_for() == Some(Wait::Seed);
            if is_host
                && self.storm.below(75) == 0
                && let Some(power) = self.use_a_power(index)
            {
                self.storm.note(power, index);
                if self.storm.below(4) == 0 {
                    self.plan_a_loss(index, power);
                }
            } else if is_drawing && self.losses.is_empty() && self.storm.below(40) == 0 {
                self.plan_a_loss(index, "draws");
            }
            let [chats, gets_ready] = [200, 25].map(|odds| self.storm.below(odds) == 0);
            let session = &mut self.storm.simulation.peer_mut(index).session;
            if chats && session.chat(self.said[index].to_string()).is_ok() {
                self.said[index] += 1;
            }
            if gets_ready && self.idler != Some(index) {
                session.set_ready(true);
            }
        }
        let now = self.storm.simulation.now();
        for (_, host) in Vec::from_iter(self.losses.extract_if(.., |(at, _)| *at <= now)) {
            match self.storm.below(4) {
                0 | 1 if running.len() > 2 => {
                    self.storm.note("kills", host);
                    self.storm.simulation.kill(host);
                }
                2 => self.storm.freeze(host),
                _ => self.storm.cut_off(host, &running),
            }
        }
    }

    /// Whether all who are still there have signed the same last round, which began after `calm`. If they have no way to
    /// each other, each must at least play on.
    fn have_all_played_since(&self, calm: Duration) -> bool {
        let running = self.running();
        let is_stranded = self.storm.strands(&running);
        // A removal may be lost with its host, or reach only peers whose word the removed one need not take.
        let welcome = running.iter().filter(|peer| !self.removed.contains(peer)).count();
        let signed_by_all = |&index: &usize| {
            let notices = self.storm.simulation.peers()[index].notices.iter().filter(|(at, _)| *at > calm);
            let least = if is_stranded || self.removed.contains(&index) { 1 } else { welcome };
            let mut outcomes =
                notices.filter_map(|(_, it)| if let Notice::Finished(it) = it { Some(it) } else { None });
            outcomes.any(|outcome| (least..=running.len()).contains(&outcome.signers.len()) && !outcome.was_stopped)
        };
        running.iter().all(signed_by_all)
    }

    fn run(&mut self) -> Result<(), String> {
        let are_all_there =
            |peer: &Peer| peer.session.lobby().len() == self.said.len() && peer.session.phase() == Phase::Lobby;
        if !self.storm.simulation.run_until(seconds(60.0), |it| it.peers().iter().all(are_all_there)) {
            return Err("the peers never met".into());
        }
        let calm = self.storm.simulation.now() + STORMY;
        while self.storm.simulation.now() < calm + seconds(8.0) || !self.have_all_played_since(calm) {
            self.storm.simulation.run_for(STEP);
            self.storm.mend_what_is_due();
            let now = self.storm.simulation.now();
            if now > calm + CALM {
                return Err("they never played together again".into());
            } else if now < calm {
                self.blow();
                continue;
            }
            for index in self.running() {
                let session = &mut self.storm.simulation.peer_mut(index).session;
                session.set_ready(true);
                // Only the host may, and only in a round.
                let _ = session.set_paused(false);
            }
        }
        self.judge()
    }

    fn judge(&mut self) -> Result<(), String> {
        let is_stranded = self.storm.strands(&self.running());
        let Storm { simulation, tally, .. } = &mut *self.storm;
        *tally.entry("evenings that ended with no path between the peers").or_default() += usize::from(is_stranded);
        let mut endings = BTreeMap::new();
        for (index, peer) in simulation.peers().iter().enumerate() {
            let fail = |problem: String| format!("peer {index} {problem}");
            match peer.session.phase() {
                Phase::Failed(Failure::Removed) if self.removed.contains(&index) => {}
                // All others may have been killed or removed.
                Phase::Failed(Failure::Abandoned)
                    if simulation.peers().iter().filter(|it| it.is_running()).count() < 2 => {}
                Phase::Failed(failure) => return Err(fail(format!("failed: {failure}"))),
                _ => {}
            }
            let mut round = None;
            let mut recordings = peer.recordings.iter();
            for (_, notice) in &peer.notices {
                match notice {
                    Notice::DesyncDetected(_) => return Err(fail("saw a desync".into())),
                    Notice::Started(id) => round = recordings.next().map(|recording| (*id, recording)),
                    Notice::Finished(outcome) => {
                        let (id, recording) = round.ok_or("a round ended that never began")?;
                        check_round(&self.levels, recording, outcome).map_err(fail)?;
                        let end = (outcome.ticks, outcome.checksum, outcome.was_stopped);
                        if !outcome.roster.alone && *endings.entry(id).or_insert(end) != end {
                            return Err(fail(format!("ended round {id} differently")));
                        }
                    }
                    _ => {}
                }
            }
            for (sender, other) in simulation.peers().iter().enumerate() {
                let is_between_stayers =
                    [index, sender].iter().all(|it| simulation.peers()[*it].is_running() && !self.removed.contains(it));
                let heard = lines_from(other, peer);
                let is_whole = heard.iter().copied().eq(0..self.said[sender]);
                if !heard.is_sorted_by(|a, b| a < b) || is_between_stayers && !is_stranded && !is_whole {
                    return Err(fail(format!("heard {heard:?} of the {} lines of peer {sender}", self.said[sender])));
                }
                *tally.entry("lines of chat delivered").or_default() += heard.len();
            }
        }
        *tally.entry("rounds that a majority finished").or_default() += endings.len();
        Ok(())
    }
}

fn lines_from(sender: &Peer, receiver: &Peer) -> Vec<usize> {
    let line = |(_, notice): &(Duration, Notice)| match notice {
        Notice::Chat { from, text, .. } if *from == sender.session.key() => text.parse().ok(),
        _ => None,
    };
    receiver.notices.iter().filter_map(line).collect()
}

/// Verifies a recording against the level that it names.
fn check_round(levels: &[Setup], recording: &[u8], outcome: &Outcome) -> Result<(), String> {
    check_recording(recording, outcome)?;
    let content = Reader::open(recording, &Limits::default()).unwrap().summary().content;
    let level = levels.iter().find(|level| level.definitions.hash() == content).ok_or("played an unknown level")?;
    let report = verifier_of(level).trusting(outcome.signers.iter().copied()).verify(recording);
    match report.verdict {
        Verdict::Verified => Ok(()),
        verdict => Err(format!("is {verdict} against its level at {:?}: {:?}", report.tick, report.reason)),
    }
}

#[test]
fn no_evening_hangs_loses_chat_or_signs_a_round_that_does_not_verify() {
    weather(0..8, |_, storm| Evening::gather(storm).run());
}
