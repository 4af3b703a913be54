//! One race, in which peers crash, freeze, are cut off, leave and join.

use std::collections::BTreeMap;
use std::time::Duration;

use rewheel_core::replay::{Tick, Verdict, Verifier, verify};
use rewheel_core::world::Command;
use rewheel_net::sim::Peer;
use rewheel_net::{Authority, Failure, Notice, Outcome, Phase, Settings, Setup};

use super::{Storm, weather};
use crate::events::{check_stages, has_foreseen};
use crate::scene::{check_recording, rosters, seconds, setup_with, ticks_of, verifier_of};

const RACE_SECONDS: u32 = 12;

struct Race<'a> {
    storm: &'a mut Storm,
    /// Holds recordings to the scenario of the match.
    verifier: Verifier,
    /// Faults that are yet to come, each with the peer to hit if that matters.
    faults: Vec<(Duration, Option<usize>)>,
    /// Peers that were told to leave, and killed ones that may be restarted.
    leavers: Vec<usize>,
    dead: Vec<usize>,
}

/// Scripted cars and the AI's, with `spare` ones that no peer starts in. Its rules allow the commands of a storm. Half of
/// those under physics 2 have seats.
fn event(seed: u64, tick_rate: u32, peers: usize, spare: usize) -> Setup {
    let seats = if seed % 4 == 3 { format!(", seats = {}", peers + spare) } else { String::new() };
    let keys = format!(
        "physics = {}\ntick_rate = {tick_rate}\n\
         rules = {{ presets = ['comfort', 'sport', 'drift', 'arcade', 'simulation']{seats} }}",
        1 + seed % 2
    );
    setup_with(&keys, peers + spare, RACE_SECONDS, |car| match car {
        // The world's preset may change only while no opponent follows it.
        _ if car >= peers => Some("chase = 0\nbehavior = 'sport'"),
        1 | 5 => Some("chase = 0"),
        3 => Some("driver = 'player'"),
        _ => None,
    })
}

/// Verifies a finished peer's recording against its scenario, and says what only a match allows in it.
fn check_against_event(verifier: &Verifier, recording: &[u8], outcome: &Outcome) -> Result<Vec<&'static str>, String> {
    let report = verifier.clone().trusting(outcome.signers.iter().copied()).verify(recording);
    let Some(peers) = report.peers else {
        return Err(format!("is {} against its scenario at {:?}: {:?}", report.verdict, report.tick, report.reason));
    };
    let traits = [
        (!peers.taken_over.is_empty(), "recordings with the computer's cars taken over"),
        (!peers.picked.is_empty(), "recordings with picks"),
        (report.from_state.is_some(), "recordings from a snapshot"),
    ];
    Ok(traits.into_iter().filter_map(|(holds, what)| holds.then_some(what)).collect())
}

fn settings(storm: &mut Storm) -> Settings {
    let mut settings = Settings::player("racer");
    settings.input_delay = storm.below(4) as u32;
    settings.automatic_delay = storm.below(4) == 0;
    settings.window = [None, None, Some(8), Some(40)][storm.below(4)];
    settings.replay_limit = [Duration::ZERO, settings.replay_limit][storm.below(2)];
    settings.connect_timeout = seconds(40.0);
    settings.players[0].model = [None, Some(0), Some(1)][storm.below(3)];
    settings.players[0].data = vec![7; storm.below(3)];
    settings
}

fn is_racing(peer: &Peer) -> bool {
    peer.is_running() && matches!(peer.session.phase(), Phase::Playing | Phase::Watching | Phase::Signing)
}

impl<'a> Race<'a> {
    fn gather(seed: u64, storm: &'a mut Storm) -> Self {
        let peers = 2 + storm.below(7);
        let mut setup = event(seed, [30, 60][storm.below(2)], peers, storm.below(2));
        let verifier = verifier_of(&setup);
        (setup.players, setup.authority, setup.retire_after) = (peers, Authority::Anyone, seconds(6.0));
        storm.note("races", peers);
        let host = settings(storm);
        storm.simulation.host(host, setup).unwrap();
        for _ in 1..peers {
            let guest = settings(storm);
            storm.simulation.join(guest, 0).unwrap();
        }
        (0..peers).for_each(|peer| storm.house(peer));
        Self { storm, verifier, faults: Vec::new(), leavers: Vec::new(), dead: Vec::new() }
    }

    fn strike(&mut self, target: Option<usize>) {
        let storm = &mut *self.storm;
        let peers = storm.simulation.peers();
        let racing: Vec<usize> = (0..peers.len()).filter(|&it| is_racing(&peers[it])).collect();
        if racing.is_empty() {
            return;
        }
        let (any, other) = (racing[storm.below(racing.len())], racing[storm.below(racing.len())]);
        let peer = target.filter(|target| racing.contains(target)).unwrap_or(any);
        let mut settings = settings(storm);
        let newcomer = storm.simulation.peers().len();
        match storm.below(if target.is_some() { 5 } else { 14 }) {
            0 if racing.len() > 1 => {
                storm.note("kills", peer);
                storm.simulation.kill(peer);
                self.dead.push(peer);
            }
            0 | 1 => storm.freeze(peer),
            2 => storm.cut_link(peer, other),
            3 | 4 => storm.cut_off(peer, &racing),
            5 if racing.len() > 1 => {
                storm.note("leavings", peer);
                storm.simulation.peer_mut(peer).session.leave();
                self.leavers.push(peer);
            }
            5 | 6 => {
                storm.note("commands", peer);
                let command = Command::SetWorldPreset(storm.below(5) as u8);
                // A peer that is only watching may not.
                let _ = storm.simulation.peer_mut(peer).session.command(command);
            }
            7 => {
                storm.note("spectators", peer);
                settings.players.clear();
                storm.simulation.join(settings, peer).unwrap();
            }
            11.. => storm.upset_the_internet(peer),
            _ => match self.dead.pop() {
                Some(dead) => {
                    storm.note("restarts", (dead, peer));
                    storm.simulation.restart(dead, settings, peer).unwrap();
                }
                None => {
                    storm.note("joins", peer);
                    storm.simulation.join(settings, peer).unwrap();
                }
            },
        }
        if storm.simulation.peers().len() > newcomer {
            storm.house(newcomer);
        }
    }

    fn run(&mut self) -> Result<(), String> {
        if !self.storm.simulation.run_until(seconds(60.0), |it| it.peers()[0].session.phase() == Phase::Playing) {
            return Err("the race never began".into());
        }
        let began = self.storm.simulation.now();
        for _ in 0..2 + self.storm.below(7) {
            self.faults.push((began + self.storm.up_to(seconds(f64::from(RACE_SECONDS) + 3.0)), None));
        }
        let (mut silences, mut aimed) = (0, 0);
        loop {
            self.dismiss_the_lobby();
            let storm = &mut *self.storm;
            if storm.simulation.run_to_end(seconds(0.02)) {
                return self.judge();
            }
            let now = storm.simulation.now();
            if now > began + seconds(150.0) {
                return Err("the match hangs".into());
            }
            // A peer has just declared another gone, so a ballot is about to open, most likely by this peer.
            let gone =
                |peer: &Peer| peer.notices.iter().filter(|(_, notice)| matches!(notice, Notice::Gone(_))).count();
            let total = storm.simulation.peers().iter().map(gone).sum();
            if total > std::mem::replace(&mut silences, total) && aimed < 3 && storm.below(3) == 0 {
                let is_playing =
                    |peer: &Peer| peer.is_running() && peer.session.phase() == Phase::Playing && gone(peer) > 0;
                let target = storm.simulation.peers().iter().position(is_playing);
                self.faults.push((now + storm.up_to(storm.round_trip * 3), target));
                storm.note("faults aimed at a roster change", target);
                aimed += 1;
            }
            storm.mend_what_is_due();
            while let Some(index) = self.faults.iter().position(|(at, _)| *at <= now) {
                let (_, target) = self.faults.remove(index);
                self.strike(target);
            }
        }
    }

    /// There is only one race: nobody gets ready for another, and whoever has missed it leaves once it is over.
    fn dismiss_the_lobby(&mut self) {
        let is_over = !self.storm.simulation.peers().iter().any(is_racing);
        for index in 0..self.storm.simulation.peers().len() {
            let peer = self.storm.simulation.peer_mut(index);
            peer.races = None;
            let has_finished = peer.outcomes().next().is_some();
            if peer.is_running() && peer.session.phase() == Phase::Lobby && (has_finished || is_over) {
                peer.session.leave();
                if !has_finished && !has_driven(peer) {
                    self.leavers.push(index);
                    self.storm.note("latecomers left in the lobby", index);
                }
            }
        }
    }

    fn judge(&mut self) -> Result<(), String> {
        let Storm { simulation, tally, .. } = &mut *self.storm;
        let peers = simulation.peers();
        let is_alone = |peer: &Peer| rosters(peer).any(|(_, roster)| roster.alone);
        let recording_of = |peer: &Peer| peer.recordings.concat();
        // Every tick that any peer of the majority's line recorded, killed or not, must be the same for all of them.
        let mut main_line: BTreeMap<u32, Tick> = BTreeMap::new();
        let mut main_end = None;
        for (index, peer) in peers.iter().enumerate() {
            let fail = |problem: &str| Err(format!("peer {index} {problem}"));
            let mut count = |what| *tally.entry(what).or_default() += 1;
            let outcome = peer.outcomes().next();
            if peer.notices.iter().any(|(_, notice)| matches!(notice, Notice::DesyncDetected(_))) {
                return fail("saw a desync");
            }
            if !peer.is_killed && !peer.is_running() {
                check_stages(&peer.announcements).or_else(|problem| fail(&problem))?;
            }
            match (outcome, peer.session.phase()) {
                (Some(outcome), _) => {
                    check_recording(&recording_of(peer), outcome).or_else(|problem| fail(&problem))?;
                    match check_against_event(&self.verifier, &recording_of(peer), outcome) {
                        Ok(traits) => traits.into_iter().for_each(&mut count),
                        Err(problem) => return fail(&problem),
                    }
                    count(if outcome.roster.alone { "finished alone" } else { "finished with the majority" });
                }
                _ if peer.is_killed || self.leavers.contains(&index) => {}
                (_, Phase::Failed(Failure::Unreachable(_) | Failure::Network(_) | Failure::Abandoned))
                    if !has_driven(peer) =>
                {
                    count("newcomers that found nobody left")
                }
                _ => return fail("did not finish"),
            }
            let verdict = (outcome.is_none() && peer.confirmed_tick > 0).then(|| verify(&recording_of(peer)).verdict);
            if verdict.is_some_and(|verdict| !matches!(verdict, Verdict::Verified | Verdict::Incomplete))
                && !recording_of(peer).is_empty()
            {
                return fail(&format!("left a recording that is {verdict:?}"));
            }
            if !is_alone(peer) {
                for tick in ticks_of(&recording_of(peer)) {
                    let first = main_line.entry(tick.number).or_insert_with(|| tick.clone());
                    if (&first.inputs, &first.commands) != (&tick.inputs, &tick.commands) {
                        return fail(&format!("recorded another tick {}", tick.number));
                    }
                }
                let end = outcome.map(|outcome| (outcome.checksum, &outcome.roster));
                if end.is_some_and(|end| *main_end.get_or_insert(end) != end) {
                    return fail("ended differently");
                }
            }
        }
        *tally.entry("roster changes").or_default() +=
            peers.iter().map(|peer| rosters(peer).count()).max().unwrap_or(1) - 1;
        *tally.entry("matches that a majority finished").or_default() += usize::from(main_end.is_some());
        Ok(())
    }
}

fn has_driven(peer: &Peer) -> bool {
    rosters(peer).count() > 0 && has_foreseen(peer) || peer.session.stats().rollbacks > 0
}

#[test]
fn no_race_panics_hangs_or_desyncs_and_every_survivor_verifies() {
    weather(0..20, |seed, storm| Race::gather(seed, storm).run());
}

#[test]
fn a_seed_repeats_to_the_byte() {
    let run = |seed| {
        let mut storm = Storm::new(seed);
        Race::gather(seed, &mut storm).run().unwrap();
        let of = |peer: &Peer| (peer.recordings.clone(), peer.session.stats().clone());
        (storm.simulation.now(), storm.simulation.peers().iter().map(of).collect::<Vec<_>>())
    };
    assert!(run(3) == run(3));
}
