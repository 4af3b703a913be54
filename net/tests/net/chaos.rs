//! Seeded matches in which everything goes wrong.
//!
//! `REWHEEL_SEEDS=0..1000 cargo test --profile soak --workspace --test net chaos -- --nocapture` runs other seeds than
//! the usual ones, and `REWHEEL_SEEDS=17` repeats one and tells its story.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::catch_unwind;
use std::time::Duration;

use rewheel_core::math::Random;
use rewheel_core::replay::{Tick, Verdict, Verifier, verify};
use rewheel_core::world::Command;
use rewheel_net::sim::{Peer, Simulation};
use rewheel_net::{Authority, Failure, Notice, Outcome, Phase, Settings, Setup};

use crate::events::{check_stages, has_foreseen};
use crate::scene::{check_recording, link, partition, rosters, seconds, setup_with, status, ticks_of, verifier_of};

const USUAL_SEEDS: Range<u64> = 0..24;
const RACE_SECONDS: u32 = 12;

/// How often each thing happened, to show that the matches were not tame.
type Tally = BTreeMap<&'static str, usize>;

struct Storm {
    random: Random,
    simulation: Simulation,
    /// Holds recordings to the scenario of the match.
    verifier: Verifier,
    tally: Tally,
    story: String,
    round_trip: Duration,
    /// Faults and mends that are yet to come.
    agenda: Vec<(Duration, Item)>,
    /// Peers that were told to leave, and killed ones that may be restarted.
    leavers: Vec<usize>,
    dead: Vec<usize>,
}

enum Item {
    /// The peer to hit, if it matters.
    Fault(Option<usize>),
    MendLink(usize, usize),
    MendSide(Vec<usize>),
}

/// Scripted cars and the AI's, with `spare` ones that no peer starts in. Its rules allow the commands of a storm.
fn event(physics: u64, tick_rate: u32, peers: usize, spare: usize) -> Setup {
    let keys = format!(
        "physics = {physics}\ntick_rate = {tick_rate}\n\
         rules = {{ presets = ['comfort', 'sport', 'drift', 'arcade', 'simulation'] }}"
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

impl Storm {
    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound as u32) as usize
    }

    fn up_to(&mut self, most: Duration) -> Duration {
        most * self.random.below(1001) / 1000
    }

    fn settings(&mut self) -> Settings {
        let mut settings = Settings::player("racer");
        settings.input_delay = self.below(4) as u32;
        settings.window = [None, None, Some(8), Some(40)][self.below(4)];
        settings.replay_limit = [Duration::ZERO, settings.replay_limit][self.below(2)];
        settings.connect_timeout = seconds(40.0);
        settings.players[0].model = [None, Some(0), Some(1)][self.below(3)];
        settings
    }

    fn gather(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let round_trip = 10 + u64::from(random.below(241));
        let mut conditions = link(round_trip, f64::from(random.below(31)) / 100.0);
        if random.below(2) == 0 {
            (conditions.duplication, conditions.reordering, conditions.corruption) = (0.02, 0.05, 0.01);
            (conditions.bursts, conditions.burst_length) = (0.001, seconds(0.3));
        }
        let (simulation, round_trip) = (Simulation::new(seed, conditions), Duration::from_millis(round_trip));
        let (verifier, tally, story, agenda, leavers, dead) = Default::default();
        let mut storm = Self { random, simulation, verifier, tally, story, round_trip, agenda, leavers, dead };

        let peers = 2 + storm.below(7);
        let mut setup = event(1 + seed % 2, [30, 60][storm.below(2)], peers, storm.below(2));
        storm.verifier = verifier_of(&setup);
        (setup.players, setup.authority, setup.retire_after) = (peers, Authority::Anyone, seconds(6.0));
        storm.story = format!("{peers} peers, {conditions:?}");
        let settings = storm.settings();
        storm.simulation.host(settings, setup).unwrap();
        for _ in 1..peers {
            let settings = storm.settings();
            storm.simulation.join(settings, 0).unwrap();
        }
        storm
    }

    fn note(&mut self, what: &'static str, detail: impl std::fmt::Debug) {
        *self.tally.entry(what).or_default() += 1;
        self.story += &format!("\n{:.2?}: {what} {detail:?}", self.simulation.now());
    }

    fn strike(&mut self, target: Option<usize>) {
        let is_racing = |peer: &Peer| {
            peer.is_running() && matches!(peer.session.phase(), Phase::Playing | Phase::Watching | Phase::Signing)
        };
        let racing: Vec<usize> =
            (0..self.simulation.peers().len()).filter(|&it| is_racing(&self.simulation.peers()[it])).collect();
        if racing.is_empty() {
            return;
        }
        let (any, other) = (racing[self.below(racing.len())], racing[self.below(racing.len())]);
        let peer = target.filter(|target| racing.contains(target)).unwrap_or(any);
        let length = self.up_to(seconds(7.0));
        let end = self.simulation.now() + length;
        let mut settings = self.settings();
        match self.below(if target.is_some() { 5 } else { 11 }) {
            0 if racing.len() > 1 => {
                self.note("kills", peer);
                self.simulation.kill(peer);
                self.dead.push(peer);
            }
            0 | 1 => {
                self.note("freezes", (peer, length));
                self.simulation.freeze(peer, length);
            }
            2 => {
                self.note("one-way cuts", (peer, other, length));
                self.simulation.network().cut(peer, other);
                self.agenda.push((end, Item::MendLink(peer, other)));
            }
            3 | 4 => {
                let side: Vec<usize> =
                    racing.into_iter().filter(|&it| it == peer || self.random.below(4) == 0).collect();
                self.note("partitions", (&side, length));
                partition(&self.simulation, &side, true);
                self.agenda.push((end, Item::MendSide(side)));
            }
            5 if racing.len() > 1 => {
                self.note("leavings", peer);
                self.simulation.peer_mut(peer).session.leave();
                self.leavers.push(peer);
            }
            5 | 6 => {
                self.note("commands", peer);
                let command = Command::SetWorldPreset(self.below(5) as u8);
                // A peer that is only watching may not.
                let _ = self.simulation.peer_mut(peer).session.command(command);
            }
            7 => {
                self.note("spectators", peer);
                settings.players.clear();
                self.simulation.join(settings, peer).unwrap();
            }
            _ => match self.dead.pop() {
                Some(dead) => {
                    self.note("restarts", (dead, peer));
                    self.simulation.restart(dead, settings, peer).unwrap();
                }
                None => {
                    self.note("joins", peer);
                    self.simulation.join(settings, peer).unwrap();
                }
            },
        }
    }

    fn run(&mut self) -> Result<(), String> {
        if !self.simulation.run_until(seconds(60.0), |it| it.peers()[0].session.phase() == Phase::Playing) {
            return Err("the race never began".into());
        }
        let began = self.simulation.now();
        for _ in 0..2 + self.below(7) {
            let at = began + self.up_to(seconds(f64::from(RACE_SECONDS) + 3.0));
            self.agenda.push((at, Item::Fault(None)));
        }
        let (mut silences, mut aimed) = (0, 0);
        while !self.simulation.run_to_end(seconds(0.02)) {
            let now = self.simulation.now();
            if now > began + seconds(150.0) {
                return Err("the match hangs".into());
            }
            self.dismiss_latecomers();
            // A peer has just declared another gone, so a ballot is about to open, most likely by this peer.
            let gone =
                |peer: &Peer| peer.notices.iter().filter(|(_, notice)| matches!(notice, Notice::Gone(_))).count();
            let total = self.simulation.peers().iter().map(gone).sum();
            if total > std::mem::replace(&mut silences, total) && aimed < 3 && self.below(3) == 0 {
                let is_playing =
                    |peer: &Peer| peer.is_running() && peer.session.phase() == Phase::Playing && gone(peer) > 0;
                let (target, at) =
                    (self.simulation.peers().iter().position(is_playing), now + self.up_to(self.round_trip * 3));
                self.agenda.push((at, Item::Fault(target)));
                self.note("faults aimed at a roster change", target);
                aimed += 1;
            }
            while let Some(index) = self.agenda.iter().position(|(at, _)| *at <= now) {
                match self.agenda.remove(index).1 {
                    Item::Fault(target) => self.strike(target),
                    Item::MendLink(from, to) => self.simulation.network().mend(from, to),
                    Item::MendSide(side) => partition(&self.simulation, &side, false),
                }
            }
        }
        self.judge()
    }

    /// Peers that arrived too late for the race keep each other company in the lobby, and wait for a next one.
    fn dismiss_latecomers(&mut self) {
        let peers = self.simulation.peers();
        let running: Vec<_> = (0..peers.len()).filter(|&peer| peers[peer].is_running()).collect();
        let waits = |&peer: &usize| peers[peer].recordings.is_empty() && peers[peer].session.phase() == Phase::Lobby;
        if running.len() > 1 && running.iter().all(waits) {
            self.note("latecomers left in the lobby", &running);
            running.iter().for_each(|&peer| self.simulation.peer_mut(peer).session.leave());
            self.leavers.extend(running);
        }
    }

    fn judge(&mut self) -> Result<(), String> {
        let peers = self.simulation.peers();
        let is_alone = |peer: &Peer| rosters(peer).any(|(_, roster)| roster.alone);
        let recording_of = |peer: &Peer| peer.recordings.concat();
        // Every tick that any peer of the majority's line recorded, killed or not, must be the same for all of them.
        let mut main_line: BTreeMap<u32, Tick> = BTreeMap::new();
        let mut main_end = None;
        for (index, peer) in peers.iter().enumerate() {
            let fail = |problem: &str| Err(format!("peer {index} {problem}"));
            let mut count = |what| *self.tally.entry(what).or_default() += 1;
            let outcome = peer.outcomes().next();
            if peer.notices.iter().any(|(_, notice)| matches!(notice, Notice::DesyncDetected(_))) {
                return fail("saw a desync");
            }
            if !peer.is_killed && !peer.is_running() {
                check_stages(&peer.announcements).or_else(|problem| fail(&problem))?;
            }
            let has_driven = rosters(peer).count() > 0 && has_foreseen(peer) || peer.session.stats().rollbacks > 0;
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
                (_, Phase::Failed(Failure::Unreachable(_) | Failure::Abandoned)) if !has_driven => {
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
        *self.tally.entry("roster changes").or_default() +=
            peers.iter().map(|peer| rosters(peer).count()).max().unwrap_or(1) - 1;
        *self.tally.entry("matches that a majority finished").or_default() += usize::from(main_end.is_some());
        Ok(())
    }
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("REWHEEL_SEEDS") else { return USUAL_SEEDS };
    let number = |text: &str| text.parse::<u64>().expect("REWHEEL_SEEDS is a seed, or FIRST..END");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(first, end)| number(first)..number(end))
}

#[test]
fn no_match_panics_hangs_or_desyncs_and_every_survivor_verifies() {
    let (seeds, mut tally, mut failed) = (seeds(), Tally::new(), Vec::new());
    for seed in seeds.clone() {
        let outcome = catch_unwind(|| {
            let mut storm = Storm::gather(seed);
            (storm.run(), format!("{}\n{}", storm.story, status(&storm.simulation)), storm.tally)
        });
        let (verdict, story, counts) =
            outcome.unwrap_or_else(|_| (Err("it panicked".into()), String::new(), Tally::new()));
        if verdict.is_err() || seeds.clone().count() == 1 {
            println!("seed {seed}: {verdict:?}\n{story}\n");
        }
        failed.extend(verdict.is_err().then_some(seed));
        counts.into_iter().for_each(|(what, count)| *tally.entry(what).or_default() += count);
    }
    println!("seeds {seeds:?}: {tally:#?}");
    assert!(failed.is_empty(), "repeat each of {failed:?} with REWHEEL_SEEDS=N");
}

#[test]
fn a_seed_repeats_to_the_byte() {
    let run = |seed| {
        let mut storm = Storm::gather(seed);
        storm.run().unwrap();
        let of = |peer: &Peer| (peer.recordings.clone(), peer.session.stats().clone());
        (storm.simulation.now(), storm.simulation.peers().iter().map(of).collect::<Vec<_>>())
    };
    assert!(run(3) == run(3));
}
