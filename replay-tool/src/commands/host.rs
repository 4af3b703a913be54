//! `rewheel host`.

use crate::Status;
use crate::console::Console;
use crate::files::load_scenario;
use crate::matches::{PeerFlags, Playlist};
use crate::output::check_outputs;
use anyhow::{Context, Result};
use rewheel_core::replay::FileName;
use rewheel_net::{DEFAULT_PORT, Invitation, MAX_PEERS, MatchKey, Place, Session, Setup, Venue};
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
  rewheel host --relay relay.example                        with friends anywhere, who type the code that it prints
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
    /// The address and UDP port to listen on; [::]:PORT serves IPv4 and IPv6 [default: 127.0.0.1:4747; with --relay, any
    /// address and a free port]
    #[arg(long, value_name = "ADDR")]
    bind: Option<SocketAddr>,
    /// The address to put in the code, if friends reach this machine at another than its own, as through a forwarded port
    #[arg(long, value_name = "ADDR", conflicts_with = "relay")]
    public: Option<String>,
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

    /// Where friends reach a host that has no relay, as far as that can be told.
    fn own_place(&self, bound: SocketAddr) -> Result<Option<Place>> {
        if let Some(public) = &self.public {
            return Place::parse(public, bound.port()).context("--public").map(Some);
        }
        Ok(Place::of_socket(bound))
    }

    /// Tells the host what friends must type, and gives that for the window to show.
    fn invite(&self, bound: SocketAddr, key: &MatchKey, console: &Console) -> Result<String> {
        let command = |words: &dyn std::fmt::Display| format!("{} join {words}", console.program_name);
        if let Some(Place { host, port }) = self.peer.relay.place()? {
            let invitation = command(&Invitation::to_relay(&host, port, key.clone())?);
            console.note(format_args!(
                "Meeting at the relay {host}, on port {port}. A friend joins with:\n  {invitation}"
            ));
            return Ok(invitation);
        }
        let code = self.own_place(bound)?.map(|it| Invitation::to_peer(&it.host, it.port, key.clone())).transpose()?;
        let target =
            if bound.ip().is_unspecified() { format!("THIS-MACHINE:{}", bound.port()) } else { bound.to_string() };
        let in_full = |key: &str| command(&format_args!("{target} --key {key}"));
        // A key that was given is not repeated, since this may be a log.
        let logged = match (&self.key, &code) {
            (Some(_), _) => in_full("YOUR-KEY"),
            (None, Some(code)) => format!("{}\nor with:\n  {}", command(code), in_full(key.text())),
            (None, None) => in_full(key.text()),
        };
        console.note(format_args!("Listening on {bound}. A friend joins with:\n  {logged}"));
        if bound.ip().is_loopback() {
            let port = bound.port();
            console
                .note(format_args!("Only this machine can reach that address; --bind 0.0.0.0:{port} lets others in."));
        } else if self.public.is_none() {
            console.note(
                "From behind a router, only your own network can; use --relay, or forward the port and use --public.",
            );
        }
        Ok(code.map_or_else(|| in_full(key.text()), |code| command(&code)))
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
    let relay = args.peer.relay.place()?.map(|place| place.resolve(args.bind).context("--relay")).transpose()?;
    let bind = args.bind.or(relay.map(Venue::address_to_reach)).unwrap_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into());
    let (transport, identity, address) = args.peer.open(bind, &key, args.peer.relay.access(relay)?)?;
    let session = Session::host(transport, &identity, args.peer.settings(Some("host"), console)?, playlist.setup())?;
    args.peer.check_display()?;

    let invitation = args.invite(address, &key, console)?;
    if !address.ip().is_loopback() && key.text().len() < SHORTEST_SAFE_KEY {
        console.warn("a short key can be guessed; leave out --key to get a strong one");
    }
    args.peer.play(session, Some(playlist), invitation, console)
}
