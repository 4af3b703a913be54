//! A scenario raced by several peers in one process, over a simulated network.

use super::recordings::{describe_desync, save_desync};
use crate::console::Console;
use crate::output::Output;
use anyhow::{Result, bail};
use rewheel_core::import::Scenario;
use rewheel_core::math::Vec3;
use rewheel_core::replay::Limits;
use rewheel_core::world::Command;
use rewheel_net::sim::{Conditions, Peer, Simulation};
use rewheel_net::{Notice, Phase, Settings, Setup};
use serde::Serialize;
use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Simulated time without a new confirmed tick after which the network counts as unusable.
const STALL_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct Plan {
    pub peers: usize,
    pub conditions: Conditions,
    pub input_delay: u32,
    pub window: Option<u32>,
    pub seed: u64,
    /// Peers to kill, each with the tick at which.
    pub drops: Vec<(usize, u32)>,
    /// A peer whose state is made to differ, and the tick from which.
    pub desync: Option<(usize, u32)>,
}

#[derive(Serialize)]
pub(crate) struct Summary {
    pub desyncs: usize,
    /// Whether any peer stayed, and all that did finished on the same tick and checksum.
    pub agreed: bool,
    pub peers: Vec<PeerSummary>,
}

#[derive(Serialize)]
pub(crate) struct PeerSummary {
    ticks: u32,
    checksum: String,
    dropped: bool,
    /// It went on without a majority.
    alone: bool,
    failure: Option<String>,
    rollbacks: u64,
    deepest_rollback: u32,
    stalled_ticks: u64,
    /// To all other peers together, headers included.
    sent_bytes_per_second: u64,
}

pub(crate) fn recording_path(folder: &Path, peer: usize) -> PathBuf {
    folder.join(format!("peer-{peer}.rwr"))
}

/// How many bytes a peer had sent by some time.
#[derive(Clone, Copy, Default)]
struct Reading {
    at: Duration,
    sent_bytes: u64,
}

/// Measures what a peer sends while it races.
#[derive(Clone, Copy, Default)]
struct Meter {
    first: Option<Reading>,
    last: Reading,
}

impl Meter {
    fn read(&mut self, peer: &Peer, now: Duration) {
        if peer.is_running() && matches!(peer.session.phase(), Phase::Playing | Phase::Watching) {
            self.last = Reading { at: now, sent_bytes: peer.session.stats().sent_bytes };
            self.first.get_or_insert(self.last);
        }
    }

    fn bytes_per_second(self) -> u64 {
        let first = self.first.unwrap_or_default();
        let milliseconds = (self.last.at - first.at).as_millis() as u64;
        ((self.last.sent_bytes - first.sent_bytes) * 1000).checked_div(milliseconds).unwrap_or(0)
    }
}

impl Plan {
    /// Runs the match, and writes each peer's recording into `folder`.
    pub fn run(&self, scenario: &Scenario, folder: Option<&Path>, console: &Console) -> Result<Summary> {
        let create =
            |folder| (0..self.peers).map(|peer| Output::create(&recording_path(folder, peer), console)).collect();
        let mut outputs: Vec<Output> = folder.map_or(Ok(Vec::new()), create)?;
        let mut simulation = self.open(scenario)?;
        let meters = self.race(&mut simulation, scenario.ticks, console)?;

        let desyncs = report_desyncs(simulation.peers(), folder, console)?;
        for (output, peer) in outputs.iter_mut().zip(simulation.peers()) {
            output.write_all(&peer.recordings.concat())?;
        }
        Output::commit_all(outputs)?;

        let peers: Vec<_> =
            simulation.peers().iter().zip(meters).map(|(peer, meter)| PeerSummary::of(peer, meter)).collect();
        let stayed: Vec<_> = peers.iter().filter(|peer| !peer.dropped).collect();
        let ended_alike = |peer: &&PeerSummary| {
            peer.failure.is_none() && peer.ticks == stayed[0].ticks && peer.checksum == stayed[0].checksum
        };
        let agreed = !stayed.is_empty() && stayed.iter().all(ended_alike);
        Ok(Summary { desyncs, agreed, peers })
    }

    fn open(&self, scenario: &Scenario) -> Result<Simulation> {
        let mut setup = Setup::from(scenario);
        setup.players = self.peers;
        let seats = setup.seats();
        if seats.len() < self.peers {
            bail!("{} peers need as many cars with an engine, and the scenario has {}", self.peers, seats.len());
        }
        let settings = |peer: usize| {
            let mut settings = Settings::player(format!("peer {peer}"));
            // Every peer is the user's own.
            settings.limits = Limits::NONE;
            settings.game = settings.game.with_those_of(&scenario.definitions);
            settings.players[0].slot = Some(seats[peer]);
            settings.input_delay = self.input_delay;
            settings.window = self.window;
            settings.connect_timeout = STALL_LIMIT * 2;
            settings
        };
        let mut simulation = Simulation::new(self.seed, self.conditions);
        simulation.host(settings(0), setup)?;
        (1..self.peers).try_for_each(|peer| simulation.join(settings(peer), 0).map(drop))?;
        Ok(simulation)
    }

    fn race(&self, simulation: &mut Simulation, ticks: u32, console: &Console) -> Result<Vec<Meter>> {
        const STRIDE: Duration = Duration::from_millis(16);
        let progress = console.progress("racing", ticks.into());
        let mut meters = vec![Meter::default(); self.peers];
        let mut confirmed = 0;
        let mut advanced_at = Duration::ZERO;
        let mut desync = self.desync;
        while !simulation.run_to_end(STRIDE) {
            if let Some((peer, _)) = desync.take_if(|(peer, tick)| simulation.peers()[*peer].confirmed_tick > *tick) {
                nudge_a_car(simulation, peer);
            }
            for &(index, tick) in &self.drops {
                let peer = &simulation.peers()[index];
                if peer.shown_tick >= tick && matches!(peer.session.phase(), Phase::Playing | Phase::Watching) {
                    simulation.kill(index);
                }
            }
            let peers = simulation.peers();
            let now = simulation.now();
            meters.iter_mut().zip(peers).for_each(|(meter, peer)| meter.read(peer, now));
            let sum: u64 = peers.iter().map(|peer| u64::from(peer.confirmed_tick)).sum();
            if sum > confirmed {
                confirmed = sum;
                advanced_at = now;
                progress.set_position(sum / self.peers as u64);
            } else if now - advanced_at > STALL_LIMIT {
                bail!(
                    "the peers confirmed no tick in {} simulated seconds; lower the loss or the latency",
                    STALL_LIMIT.as_secs()
                );
            }
        }
        let undropped = self.drops.iter().filter(|(peer, _)| !simulation.peers()[*peer].is_killed);
        if let Some((peer, tick)) = undropped.chain(&desync).next() {
            let last = simulation.peers()[*peer].confirmed_tick;
            bail!("peer {peer} ended at tick {last}, before its fault at tick {tick}; give an earlier time");
        }
        Ok(meters)
    }
}

/// Describes each desync once, and saves its states into `folder`. Gives how often the peers detected one.
fn report_desyncs(peers: &[Peer], folder: Option<&Path>, console: &Console) -> Result<usize> {
    let mut desyncs = 0;
    let mut reported = BTreeSet::new();
    for (index, peer) in peers.iter().enumerate() {
        for (_, notice) in &peer.notices {
            desyncs += usize::from(matches!(notice, Notice::DesyncDetected(_)));
            // Both ends report a desync, with the same two states.
            let Notice::Desync(desync) = notice else { continue };
            if reported.insert(BTreeSet::from([peer.session.key(), desync.peer])) {
                let who = match peers.iter().position(|it| it.session.key() == desync.peer) {
                    Some(other) if other != index => format!("between peers {index} and {other}"),
                    _ => format!("between peer {index} and its own prediction"),
                };
                describe_desync(desync, who, console);
                folder.map_or(Ok(()), |folder| save_desync(desync, &peer.session, folder, console))?;
            }
        }
    }
    Ok(desyncs)
}

/// Gives the first car a little more speed, on one peer alone.
fn nudge_a_car(simulation: &mut Simulation, peer: usize) {
    let world = simulation.peers()[peer].session.confirmed_world();
    let Some(body) = world.and_then(|world| world.body(world.cars().next()?.body())) else { return };
    let velocity = body.velocity() + Vec3::X / 100;
    let angular_velocity = body.angular_velocity();
    simulation.desync(peer, Command::SetMotion { body: body.id(), velocity, angular_velocity });
}

impl PeerSummary {
    fn of(peer: &Peer, meter: Meter) -> Self {
        let stats = peer.session.stats();
        Self {
            ticks: peer.confirmed_tick,
            checksum: peer.session.confirmed_world().map(|world| world.checksum().to_string()).unwrap_or_default(),
            dropped: peer.is_killed,
            alone: peer.outcomes().any(|outcome| outcome.roster.alone),
            failure: if let Phase::Failed(failure) = peer.session.phase() { Some(failure.to_string()) } else { None },
            rollbacks: stats.rollbacks,
            deepest_rollback: stats.deepest_rollback,
            stalled_ticks: stats.stalled_ticks,
            sent_bytes_per_second: meter.bytes_per_second(),
        }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "peer   ticks  checksum          rollbacks  deepest  stalled  kB/s sent")?;
        for (index, peer) in self.peers.iter().enumerate() {
            let PeerSummary { ticks, checksum, rollbacks, deepest_rollback, stalled_ticks, .. } = peer;
            let rate = peer.sent_bytes_per_second as f64 / 1000.0;
            write!(
                f,
                "{index:>4} {ticks:>7}  {checksum:16}  {rollbacks:>9}  {deepest_rollback:>7}  {stalled_ticks:>7}  {rate:>9.1}"
            )?;
            match &peer.failure {
                Some(failure) => writeln!(f, "  failed: {failure}")?,
                None if peer.dropped => writeln!(f, "  dropped")?,
                None if peer.alone => writeln!(f, "  went on alone")?,
                None => writeln!(f)?,
            }
        }
        let verdict = match self.agreed {
            true => "the peers that stayed agree",
            false if self.peers.iter().all(|peer| peer.dropped) => "no peer stayed to the end",
            false => "the peers ended differently",
        };
        write!(f, "{}; {verdict}", crate::console::counted(self.desyncs, "desync"))
    }
}
