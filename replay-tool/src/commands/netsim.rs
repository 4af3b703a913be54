//! `rewheel netsim`.

use crate::Status;
use crate::console::Console;
use crate::files::load_scenario;
use crate::matches::simulated::{Plan, recording_path};
use crate::output::check_outputs;
use anyhow::{Result, bail};
use rewheel_net::sim::Conditions;
use rewheel_net::{MAX_INPUT_DELAY, MAX_PEERS, MAX_WINDOW};
use std::path::PathBuf;
use std::time::Duration;

/// Race a scenario with real peers in one process, over a simulated network
#[derive(clap::Args)]
#[command(after_help = "\
Peer i drives car i: the scenario's driver plays, and its controls travel as a player's would.

Examples:
  rewheel netsim race.toml --peers 4 --latency-ms 75 --loss 0.05
  rewheel netsim race.toml --peers 4 --drop 0@10 --record-dir match && rewheel verify match")]
pub(crate) struct Args {
    /// The scenario, a .toml file
    scenario: PathBuf,
    /// How many peers race
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MAX_PEERS as i64))]
    peers: u8,
    /// The mean delay of a packet, one way
    #[arg(long, value_name = "MS", default_value = "40", value_parser = milliseconds)]
    latency_ms: Duration,
    /// Each delay is off by up to this much
    #[arg(long, value_name = "MS", default_value = "0", value_parser = milliseconds)]
    jitter_ms: Duration,
    /// The chance that a packet is lost, from 0 to 1
    #[arg(long, value_name = "P", default_value = "0", value_parser = chance)]
    loss: f64,
    /// Ticks between reading an input and applying it
    #[arg(long, value_name = "TICKS", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=i64::from(MAX_INPUT_DELAY)))]
    input_delay: u32,
    /// Ticks that a peer predicts before it waits [default: a third of a second]
    #[arg(long, value_name = "TICKS", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_WINDOW)))]
    window: Option<u32>,
    /// The same seed gives the same match
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Kill a peer at that second of the race; can be repeated
    #[arg(long, value_name = "PEER@S", value_parser = peer_at_second)]
    drop: Vec<(usize, f64)>,
    /// Make a peer's state differ at that second, as a bug would, to see how a desync is reported
    #[arg(long, value_name = "PEER@S", value_parser = peer_at_second)]
    desync: Option<(usize, f64)>,
    /// Write each peer's recording to DIR/peer-N.rwr, and both states of any desync beside them
    #[arg(long, value_name = "DIR")]
    record_dir: Option<PathBuf>,
}

fn number_up_to(text: &str, most: f64) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (0.0..=most).contains(number))
        .ok_or_else(|| format!("it must be from 0 to {most}"))
}

fn milliseconds(text: &str) -> Result<Duration, String> {
    number_up_to(text, 2000.0).map(|number| Duration::from_secs_f64(number / 1000.0))
}

fn chance(text: &str) -> Result<f64, String> {
    number_up_to(text, 1.0)
}

fn peer_at_second(text: &str) -> Result<(usize, f64), &'static str> {
    let parts = text
        .split_once('@')
        .and_then(|(peer, second)| Some((peer.parse().ok()?, number_up_to(second, f64::MAX).ok()?)));
    parts.ok_or("it must be a peer and a time in seconds, such as 2@10.5")
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let peers = usize::from(args.peers);
    if let Some((peer, _)) = args.drop.iter().chain(&args.desync).find(|(peer, _)| *peer >= peers) {
        bail!("there is no peer {peer}; the peers are 0 to {}", peers - 1);
    }
    let scenario = load_scenario(&args.scenario, console)?;
    let outputs: Vec<_> =
        args.record_dir.iter().flat_map(|folder| (0..peers).map(|peer| recording_path(folder, peer))).collect();
    check_outputs(&outputs, &scenario.sources)?;
    let tick_rate = f64::from(scenario.definitions.content().tick_rate);
    let at_tick = |&(peer, second): &(usize, f64)| (peer, (second * tick_rate).round() as u32);
    let length = f64::from(scenario.ticks) / tick_rate;
    let is_too_late = |fault: &&(usize, f64)| at_tick(fault).1 >= scenario.ticks;
    if let Some((peer, second)) = args.drop.iter().chain(&args.desync).find(is_too_late) {
        bail!("{peer}@{second} would never happen, since the scenario ends at {length} s; give an earlier time");
    }
    let plan = Plan {
        peers,
        conditions: Conditions::new(args.latency_ms, args.jitter_ms, args.loss),
        input_delay: args.input_delay,
        window: args.window,
        seed: args.seed,
        drops: args.drop.iter().map(at_tick).collect(),
        desync: args.desync.as_ref().map(at_tick),
    };
    let summary = plan.run(&scenario, args.record_dir.as_deref(), console)?;
    console.report(&summary, || &summary)?;
    Ok(if summary.desyncs == 0 && summary.agreed { Status::Done } else { Status::Negative })
}
