//! `rewheel join`.

use crate::Status;
use crate::console::Console;
use crate::files::check_outputs;
use crate::limits::ContentLimitFlags;
use crate::matches::{DEFAULT_PORT, PeerFlags};
use anyhow::{Context, Result};
use rewheel_net::{MatchKey, Session};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

/// Take the next free car in a match, or watch it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel join 127.0.0.1:4747 --key 7kq2m-x90ab-tt4hz-c1w8e
  rewheel join 192.0.2.1:4747 --spectate --headless --record match.rwr    with the key in REWHEEL_KEY")]
pub(crate) struct Args {
    /// The host, or any other peer of the match: a name or an IP address, and a port unless it is 4747
    #[arg(value_name = "ADDR")]
    address: String,
    /// The match's secret
    #[arg(long, value_name = "K", env = "REWHEEL_KEY", hide_env_values = true)]
    key: String,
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

/// Of a name's addresses, one of the family that `bind` has, or else IPv4.
fn resolve(address: &str, bind: Option<SocketAddr>) -> Result<SocketAddr> {
    let has_port =
        address.parse::<IpAddr>().is_err() && address.rsplit(']').next().is_some_and(|end| end.contains(':'));
    let found = if has_port {
        address.to_socket_addrs()
    } else {
        (address.trim_matches(['[', ']']), DEFAULT_PORT).to_socket_addrs()
    };
    let problem = || format!("cannot find {address}; write it as in 192.0.2.1:{DEFAULT_PORT}");
    let wants_v6 = bind.is_some_and(|bind| bind.is_ipv6());
    found.with_context(problem)?.min_by_key(|found| found.is_ipv6() != wants_v6).with_context(problem)
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    check_outputs(args.peer.record.as_slice(), args.peer.identity.as_slice())?;
    let target = resolve(&args.address, args.bind)?;
    let own_ip: IpAddr = match (target.ip().is_loopback(), target.is_ipv4()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv6Addr::LOCALHOST.into(),
        (false, true) => Ipv4Addr::UNSPECIFIED.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let (transport, identity, _) =
        args.peer.open(args.bind.unwrap_or((own_ip, 0).into()), &MatchKey::new(&args.key))?;
    let name = format!("guest-{:.4}", identity.key().to_string());
    let mut settings = args.peer.settings((!args.spectate).then_some(name.as_str()), console)?;
    settings.limits = args.limits.limits();
    let session = Session::join(transport, &identity, settings, &target.to_string())?;
    args.peer.check_display()?;
    console.note(format_args!("Joining {target}"));
    let invitation = format!("{} join {} --key {}", console.program_name, args.address, args.key);
    args.peer.play(session, None, invitation, console)
}
