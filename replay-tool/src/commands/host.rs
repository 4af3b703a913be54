//! `rewheel host`.

use crate::Status;
use crate::console::Console;
use crate::files::{check_outputs, load_scenario};
use crate::matches::{DEFAULT_PORT, PeerFlags, setup_of};
use anyhow::Result;
use rewheel_net::{MAX_PEERS, MatchKey, Session};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

/// A key that is shorter than this can hardly hold 80 bits.
const SHORTEST_SAFE_KEY: usize = 16;

/// Start a match on UDP, and drive car 0
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel host race.toml --players 2                        on this machine only
  rewheel host race.toml --players 4 --bind 0.0.0.0:4747    for friends who can reach that port
  rewheel host race.toml --players 2 --headless --record match.rwr")]
pub(crate) struct Args {
    /// The scenario, a .toml file. The others get it from the match
    scenario: PathBuf,
    /// How many players the race waits for, the host included
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MAX_PEERS as i64))]
    players: u8,
    /// The address and UDP port to listen on; [::]:PORT serves IPv4 and IPv6
    #[arg(long, value_name = "ADDR", default_value_t = (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into())]
    bind: SocketAddr,
    /// The secret that lets others in; without it, a strong one is made and printed
    #[arg(long, value_name = "K", env = "REWHEEL_KEY", hide_env_values = true)]
    key: Option<String>,
    #[command(flatten)]
    peer: PeerFlags,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let scenario = load_scenario(&args.scenario, console)?;
    let inputs: Vec<_> = scenario.sources.iter().chain(&args.peer.identity).collect();
    check_outputs(args.peer.record.as_slice(), &inputs)?;
    let key = args.key.clone().map_or_else(MatchKey::generate, MatchKey::new);
    let (transport, identity, address) = args.peer.open(args.bind, &key)?;
    let session = Session::host(
        transport,
        &identity,
        args.peer.settings(Some("host"), console)?,
        setup_of(&scenario, args.players.into()),
    )?;
    args.peer.check_display()?;

    let target =
        if address.ip().is_unspecified() { format!("THIS-MACHINE:{}", address.port()) } else { address.to_string() };
    // A key that was given is not repeated, since this may be a log.
    let shown_key = if args.key.is_some() { "YOUR-KEY" } else { key.text() };
    console
        .note(format_args!("Listening on {address}. A friend joins with:\n  rewheel join {target} --key {shown_key}"));
    if address.ip().is_loopback() {
        console.note(format_args!(
            "Only this machine can reach that address; --bind 0.0.0.0:{} lets others in.",
            address.port()
        ));
    } else if key.text().len() < SHORTEST_SAFE_KEY {
        console.warn("a short key can be guessed; leave out --key to get a strong one");
    }
    args.peer.play(session, console)
}
