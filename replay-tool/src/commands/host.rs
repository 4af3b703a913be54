//! `rewheel host`.

use crate::Status;
use crate::console::Console;
use crate::files::{check_outputs, load_scenario};
use crate::matches::{DEFAULT_PORT, PeerFlags, Playlist};
use anyhow::{Context, Result};
use rewheel_core::replay::FileName;
use rewheel_net::{MAX_PEERS, MatchKey, Session, Setup};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A key that is shorter than this can hardly hold 80 bits.
const SHORTEST_SAFE_KEY: usize = 16;

/// Start a match on UDP, and drive car 0
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel host                                              the built-in tracks, on this machine only
  rewheel host --cup --players 4 --bind 0.0.0.0:4747        all three for points, with friends who can reach that port
  rewheel host monza.toml spa.toml --cup                    a cup of your own
  rewheel host race.toml --players 2 --headless --record match.rwr")]
pub(crate) struct Args {
    /// The scenarios to pick from in the lobby: .toml files or built-in names. The others get them from the match
    /// [default: all that are built in]
    #[arg(value_name = "SCENARIO", num_args = 0..=64)]
    scenarios: Vec<PathBuf>,
    /// Play the scenarios in turn, for 10, 8, 6, 5, 4, 3, 2 and 1 points
    #[arg(long)]
    cup: bool,
    /// How many players the first round waits for, the host included [default: 2, if the scenario has cars for them]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MAX_PEERS as i64))]
    players: Option<u8>,
    /// Start a round without the others once a player has been ready for this many seconds
    #[arg(long, value_name = "S")]
    wait: Option<u16>,
    /// Have the players draw a new seed for each round; the scenario's [rules] must have `drawn_seed = true`
    #[arg(long)]
    draw_seed: bool,
    /// The address and UDP port to listen on; [::]:PORT serves IPv4 and IPv6
    #[arg(long, value_name = "ADDR", default_value_t = (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into())]
    bind: SocketAddr,
    /// The secret that lets others in; without it, a strong one is made and printed
    #[arg(long, value_name = "K", env = "REWHEEL_KEY", hide_env_values = true)]
    key: Option<String>,
    #[command(flatten)]
    peer: PeerFlags,
}

impl Args {
    /// A scenario's setup, checked now so that no later round can fail. It adds the files that it has read to `inputs`.
    fn load_level(&self, path: &Path, inputs: &mut Vec<PathBuf>, console: &Console) -> Result<Setup> {
        let scenario = load_scenario(path, console)?;
        let mut setup = Setup::from(&scenario);
        inputs.extend(scenario.sources);
        setup.description = crate::console::one_line(path.file_stem().unwrap_or_default().to_string_lossy());
        setup.players = self.players.map_or(setup.seats().len().clamp(1, 2), usize::from);
        setup.idle_limit = self.wait.map(|seconds| Duration::from_secs(seconds.into()));
        setup.draws_seed = self.draw_seed;
        setup.validate().with_context(|| FileName(path).to_string())?;
        Ok(setup)
    }
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let built_in = || console.program.scenario_names().into_iter().map(PathBuf::from).collect();
    let paths = if args.scenarios.is_empty() { built_in() } else { args.scenarios.clone() };
    let mut inputs = Vec::from_iter(args.peer.identity.clone());
    let levels = paths.iter().map(|path| args.load_level(path, &mut inputs, console)).collect::<Result<Vec<_>>>()?;
    check_outputs(args.peer.record.as_slice(), &inputs)?;
    let playlist = Playlist::new(levels, args.cup);

    let key = args.key.clone().map_or_else(MatchKey::generate, MatchKey::new);
    let (transport, identity, address) = args.peer.open(args.bind, &key)?;
    let session = Session::host(transport, &identity, args.peer.settings(Some("host"), console)?, playlist.setup())?;
    args.peer.check_display()?;

    let target =
        if address.ip().is_unspecified() { format!("THIS-MACHINE:{}", address.port()) } else { address.to_string() };
    let invitation = |key: &str| format!("{} join {target} --key {key}", console.program_name);
    // A key that was given is not repeated, since this may be a log.
    let logged = invitation(if args.key.is_some() { "YOUR-KEY" } else { key.text() });
    console.note(format_args!("Listening on {address}. A friend joins with:\n  {logged}"));
    if address.ip().is_loopback() {
        console.note(format_args!(
            "Only this machine can reach that address; --bind 0.0.0.0:{} lets others in.",
            address.port()
        ));
    } else if key.text().len() < SHORTEST_SAFE_KEY {
        console.warn("a short key can be guessed; leave out --key to get a strong one");
    }
    args.peer.play(session, Some(playlist), invitation(key.text()), console)
}
