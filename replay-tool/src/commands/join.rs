//! `rewheel join`.

use crate::Status;
use crate::console::Console;
use crate::limits::ContentLimitFlags;
use crate::matches::PeerFlags;
use crate::output::check_outputs;
use anyhow::{Context, Result, bail};
use rewheel_net::{DEFAULT_PORT, Invitation, MatchKey, Place, Session, Venue};
use std::net::SocketAddr;

/// Take the next free car in a match, or watch it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel join CODE                                                       the one that the host was given
  rewheel join 127.0.0.1:4747 --key 7kq2m-x90ab-tt4hz-c1w8e
  rewheel join 192.0.2.1:4747 --spectate --headless --record match.rwr    with the key in REWHEEL_KEY")]
pub(crate) struct Args {
    /// The host's code. With --key, the host or any other peer of the match instead: a name or an IP address, and a port
    /// unless it is 4747
    #[arg(value_name = "CODE|ADDR", required_unless_present = "relay", conflicts_with = "relay")]
    target: Option<String>,
    /// The match's secret; a code holds it
    #[arg(long, value_name = "K", env = "REWHEEL_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The address and UDP port to listen on [default: loopback for a match on loopback, otherwise any; a free port]
    #[arg(long, value_name = "ADDR")]
    bind: Option<SocketAddr>,
    /// Watch, and take no car
    #[arg(long)]
    spectate: bool,
    #[command(flatten)]
    peer: PeerFlags,
    #[command(flatten)]
    limits: ContentLimitFlags,
}

impl Args {
    fn invitation(&self) -> Result<Invitation> {
        let key = self.key.as_deref().map(MatchKey::new);
        let Some(target) = &self.target else {
            let Place { host, port } = self.peer.relay.place()?.context("name a code, an address or a relay")?;
            return Ok(Invitation::to_relay(&host, port, key.context("--relay needs the match's --key")?)?);
        };
        match (target.parse::<Invitation>(), key) {
            (Ok(invitation), _) => Ok(invitation),
            (Err(_), Some(key)) => {
                let Place { host, port } = Place::parse(target, DEFAULT_PORT)?;
                Invitation::to_peer(&host, port, key).with_context(|| format!("cannot find {target}"))
            }
            (Err(_), None) if target.contains(['.', ':']) || !target.contains('-') => {
                bail!("an address needs the match's --key; or give the host's code in its place")
            }
            (Err(problem), None) => Err(problem.into()),
        }
    }
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    check_outputs(args.peer.record.as_slice(), args.peer.identity.as_slice())?;
    let invitation = args.invitation()?;
    let target = Place { host: invitation.host().to_owned(), port: invitation.port() }.resolve(args.bind)?;
    let relay = args.peer.relay.access(invitation.is_relay().then_some(target))?;
    let (transport, identity, _) =
        args.peer.open(args.bind.unwrap_or(Venue::address_to_reach(target)), invitation.key(), relay)?;
    let name = format!("guest-{:.4}", identity.key().to_string());
    let mut settings = args.peer.settings((!args.spectate).then_some(name.as_str()), console)?;
    settings.limits = args.limits.limits();
    let session = Session::join(transport, &identity, settings, &target.to_string())?;
    args.peer.check_display()?;
    console.note(format_args!("Joining {}{target}", if invitation.is_relay() { "at the relay " } else { "" }));
    args.peer.play(session, None, format!("{} join {invitation}", console.program_name), console)
}
