//! Where a match or a relay is, as people write it.

use anyhow::{Context, Result};
use rewheel_net::relay::{self, RelayAccess};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

/// A machine's name or IP address, and a UDP port.
#[derive(Clone)]
pub(crate) struct Place {
    pub host: String,
    pub port: u16,
}

impl Place {
    pub fn parse(text: &str, usual_port: u16) -> Result<Self> {
        let split = text.rsplit_once(':').filter(|(_, port)| text.parse::<IpAddr>().is_err() && !port.contains(']'));
        let (host, port) = split.map_or((text, Ok(usual_port)), |(host, port)| (host, port.parse()));
        let port = port.with_context(|| format!("cannot find {text}; write it as in 192.0.2.1:{usual_port}"))?;
        Ok(Self { host: host.trim_matches(['[', ']']).to_owned(), port })
    }

    /// Of a name's addresses, one of the family that `bind` has, or else IPv4.
    pub fn resolve(&self, bind: Option<SocketAddr>) -> Result<SocketAddr> {
        let problem = || format!("cannot find {}; write it as in 192.0.2.1:{}", self.host, self.port);
        let found = (self.host.as_str(), self.port).to_socket_addrs().with_context(problem)?;
        let wants_v6 = bind.is_some_and(|bind| bind.is_ipv6());
        found.min_by_key(|found| found.is_ipv6() != wants_v6).with_context(problem)
    }
}

/// A free port from which to reach `target`: on loopback if that is, and otherwise at any address.
pub(crate) fn bind_to_reach(target: SocketAddr) -> SocketAddr {
    let ip: IpAddr = match (target.ip().is_loopback(), target.is_ipv4()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv6Addr::LOCALHOST.into(),
        (false, true) => Ipv4Addr::UNSPECIFIED.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    (ip, 0).into()
}

/// The address by which this machine reaches others. Connecting a UDP socket only looks the route up, and sends nothing.
pub(crate) fn own_ip() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((Ipv4Addr::new(192, 0, 2, 1), 1)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// How `host` and `join` use a relay.
#[derive(clap::Args)]
pub(crate) struct RelayFlags {
    /// Meet at this relay, and play through it where no direct path works: a name or an IP address, and a port unless it
    /// is 4748
    #[arg(long, value_name = "ADDR")]
    relay: Option<String>,
    /// The operator's token, if the relay asks the host for one
    #[arg(long, value_name = "TOKEN", env = "REWHEEL_RELAY_TOKEN", hide_env_values = true)]
    relay_token: Option<String>,
    /// Use no path but the relay, so that the other players never learn this machine's address
    #[arg(long)]
    relay_only: bool,
}

impl RelayFlags {
    pub fn place(&self) -> Result<Option<Place>> {
        self.relay.as_deref().map(|text| Place::parse(text, relay::DEFAULT_PORT).context("--relay")).transpose()
    }

    /// The access to the relay at this address, if there is one.
    pub fn access(&self, address: Option<SocketAddr>) -> Result<Option<RelayAccess>> {
        anyhow::ensure!(address.is_some() || !self.relay_only, "--relay-only needs a match that meets at a relay");
        Ok(address.map(|address| {
            let mut access = RelayAccess::new(address);
            access.token.clone_from(&self.relay_token);
            access.is_only_path = self.relay_only;
            access
        }))
    }
}
