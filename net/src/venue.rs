//! Opening and joining matches over UDP, by names and codes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use rewheel_core::Invalid;

use crate::relay::{self, RelayAccess};
use crate::transport::{Quic, Udp};
use crate::{Identity, Invitation, MatchKey, Session, Settings, Setup};

/// A machine's name or IP address, and a UDP port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Without the brackets of an IPv6 address.
    pub host: String,
    /// Its UDP port.
    pub port: u16,
}

impl Place {
    /// Reads `example.org`, `192.0.2.1:4747` or `[2001:db8::1]:4747`.
    ///
    /// # Errors
    /// What follows the colon is no port.
    pub fn parse(text: &str, usual_port: u16) -> Result<Self, Invalid> {
        let split = text.rsplit_once(':').filter(|(_, port)| text.parse::<IpAddr>().is_err() && !port.contains(']'));
        let (host, port) = split.map_or((text, Ok(usual_port)), |(host, port)| (host, port.parse()));
        let port = port.map_err(|_| not_found(text, usual_port))?;
        Ok(Self { host: host.trim_matches(['[', ']']).to_owned(), port })
    }

    /// Where others on its network reach a socket of this machine, as far as that can be told.
    pub fn of_socket(bound: SocketAddr) -> Option<Self> {
        let ip = if bound.ip().is_unspecified() { own_ip()? } else { bound.ip() };
        Some(Self { host: ip.to_string(), port: bound.port() })
    }

    /// Of a name's addresses, one of the family that `bind` has, or else IPv4. Looking a name up may block.
    ///
    /// # Errors
    /// The name has no address.
    pub fn resolve(&self, bind: Option<SocketAddr>) -> Result<SocketAddr, Invalid> {
        let found = (self.host.as_str(), self.port).to_socket_addrs().into_iter().flatten();
        let wants_v6 = bind.is_some_and(|bind| bind.is_ipv6());
        found.min_by_key(|found| found.is_ipv6() != wants_v6).ok_or_else(|| not_found(&self.host, self.port))
    }
}

fn not_found(text: &str, port: u16) -> Invalid {
    Invalid::new("address", format!("is {text:?}, which cannot be found; write it as in 192.0.2.1:{port}"))
}

/// The address by which this machine reaches others. Connecting a UDP socket only looks the route up, and sends nothing.
fn own_ip() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    // Any address outside the local networks has the default route. This one is reserved for examples (RFC 5737).
    socket.connect((Ipv4Addr::new(192, 0, 2, 1), 1)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// Where a peer listens, and how it is found. With the default, a match is for this machine alone.
///
/// ```
/// use rewheel_core::import::Scenario;
/// use rewheel_net::{Identity, MatchKey, Settings, Setup, Venue};
///
/// let Scenario { definitions, start, ticks, drivers, .. } = Scenario::demo();
/// let setup = Setup::new(definitions, start, ticks, drivers);
/// let venue = Venue::default();
/// let (host, code) = venue.host(MatchKey::generate(), &Identity::generate(), Settings::player("red"), setup)?;
/// let guest = venue.join(&code.to_string().parse()?, &Identity::generate(), Settings::player("blue"))?;
/// # Ok::<(), rewheel_core::Invalid>(())
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Venue {
    /// The address to listen on. By default a free port: on loopback, unless a relay or a host elsewhere must be reached.
    pub bind: Option<SocketAddr>,
    /// For a host, the relay to meet at: a name or an IP address, and a port unless it is 4748.
    pub relay: Option<String>,
    /// The operator's token, if the relay asks the host for one.
    pub relay_token: Option<String>,
    /// As [`RelayAccess::is_only_path`].
    pub relay_only: bool,
    /// For a host without a relay, the address to put in the code, if guests reach it through a forwarded port.
    pub public: Option<String>,
}

/// It leaves the token out, which is a secret.
impl std::fmt::Debug for Venue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { bind, relay, relay_token: _, relay_only, public } = self;
        let mut fields = f.debug_struct("Venue");
        fields.field("bind", bind).field("relay", relay).field("relay_only", relay_only).field("public", public);
        fields.finish_non_exhaustive()
    }
}

impl Venue {
    /// A free port from which to reach `target`: on loopback if that is, and otherwise at any address.
    pub fn address_to_reach(target: SocketAddr) -> SocketAddr {
        let ip: IpAddr = match (target.ip().is_loopback(), target.is_ipv4()) {
            (true, true) => Ipv4Addr::LOCALHOST.into(),
            (true, false) => Ipv6Addr::LOCALHOST.into(),
            (false, true) => Ipv4Addr::UNSPECIFIED.into(),
            (false, false) => Ipv6Addr::UNSPECIFIED.into(),
        };
        (ip, 0).into()
    }

    /// Opens a match, and gives the code for its guests.
    ///
    /// # Errors
    /// As [`Session::host`]; or a name cannot be found, or the address is in use.
    pub fn host(
        &self,
        key: MatchKey,
        identity: &Identity,
        settings: Settings,
        setup: Setup,
    ) -> Result<(Session, Invitation), Invalid> {
        let relay = self.relay.as_deref().map(|text| Place::parse(text, relay::DEFAULT_PORT)).transpose()?;
        let address = relay.as_ref().map(|relay| relay.resolve(self.bind)).transpose()?;
        let socket = self.listen(address.unwrap_or((Ipv4Addr::LOCALHOST, 0).into()))?;
        let invitation = if let Some(relay) = relay {
            Invitation::to_relay(&relay.host, relay.port, key)?
        } else {
            let public = self.public.as_deref().map(|text| Place::parse(text, socket.address().port())).transpose()?;
            let unknown = || Invalid::new("public", "is missing, and this machine's own address is not known");
            let place = public.or_else(|| Place::of_socket(socket.address())).ok_or_else(unknown)?;
            Invitation::to_peer(&place.host, place.port, key)?
        };
        let transport = self.transport(socket, identity, invitation.key(), address)?;
        Ok((Session::host(transport, identity, settings, setup)?, invitation))
    }

    /// Joins the match that a code names.
    ///
    /// # Errors
    /// As [`Session::join`]; or a name cannot be found, or the address is in use.
    pub fn join(&self, code: &Invitation, identity: &Identity, settings: Settings) -> Result<Session, Invalid> {
        let target = Place { host: code.host().to_owned(), port: code.port() }.resolve(self.bind)?;
        let transport =
            self.transport(self.listen(target)?, identity, code.key(), code.is_relay().then_some(target))?;
        Session::join(transport, identity, settings, &target.to_string())
    }

    fn listen(&self, target: SocketAddr) -> Result<Udp, Invalid> {
        let address = self.bind.unwrap_or(Self::address_to_reach(target));
        Udp::bind(address).map_err(|error| Invalid::new("bind", format!("is {address}, which cannot be used: {error}")))
    }

    fn transport(
        &self,
        socket: Udp,
        identity: &Identity,
        key: &MatchKey,
        relay: Option<SocketAddr>,
    ) -> Result<Quic, Invalid> {
        if key.text().is_empty() {
            return Err(Invalid::new("key", "is empty, which would let anybody in"));
        }
        let transport = Quic::new(socket, identity, key);
        match relay {
            Some(address) => {
                let access = RelayAccess { address, token: self.relay_token.clone(), is_only_path: self.relay_only };
                Ok(transport.with_relay(access))
            }
            None if self.relay_only => Err(Invalid::new("relay_only", "needs a match that meets at a relay")),
            None => Ok(transport),
        }
    }
}
