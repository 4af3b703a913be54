//! `rewheel relay`.

use crate::console::{Console, counted};
use crate::{Status, interrupt};
use anyhow::{Context, Result, ensure};
use rewheel_net::relay::{DEFAULT_PORT, RelayCounts, RelayServer, RelaySettings};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

/// The relay serves for this long between two looks at whether it has been asked to end.
const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(100);
const BYTES_PER_MEGABYTE: f64 = 1e6;

/// Introduce peers and forward their packets, until it is ended
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel relay                       on this machine only
  rewheel relay --bind '[::]:4748'    for everybody, by IPv4 and IPv6; then `rewheel host --relay THIS-MACHINE`")]
pub(crate) struct Args {
    /// The address and UDP port to listen on; [::]:PORT serves IPv4 and IPv6
    #[arg(long, value_name = "ADDR", default_value_t = (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into())]
    bind: SocketAddr,
    /// Open a match only for a host that has this token; its guests need none
    #[arg(long, value_name = "TOKEN", env = "REWHEEL_RELAY_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The most peers in all matches together
    #[arg(long, value_name = "N", default_value_t = RelaySettings::default().peers)]
    max_peers: usize,
    /// The most peers at one IPv4 address or IPv6 network
    #[arg(long, value_name = "N", default_value_t = RelaySettings::default().peers_per_address)]
    max_peers_per_address: usize,
    /// The most that it forwards, in MB a second
    #[arg(long, value_name = "MB", value_parser = rate)]
    #[arg(default_value_t = RelaySettings::default().bytes_per_second as f64 / BYTES_PER_MEGABYTE)]
    max_rate: f64,
    /// The same for one address
    #[arg(long, value_name = "MB", value_parser = rate)]
    #[arg(default_value_t = RelaySettings::default().bytes_per_second_per_address as f64 / BYTES_PER_MEGABYTE)]
    max_rate_per_address: f64,
    /// Seconds after which a silent peer is forgotten
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(3..=3600))]
    #[arg(default_value_t = RelaySettings::default().idle.as_secs())]
    idle: u64,
    /// Seconds between two lines of counts on stdout; none is printed while nothing changes
    #[arg(long, value_name = "S", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    report_every: u64,
    #[cfg(feature = "webtransport")]
    #[command(flatten)]
    web: web::Flags,
    #[cfg(not(feature = "webtransport"))]
    #[arg(long, hide = true)]
    web: Option<String>,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.01..=1e6).contains(rate)).ok_or("it must be from 0.01 to 1000000 MB a second")
}

impl Args {
    fn settings(&self) -> RelaySettings {
        let mut settings = RelaySettings::default();
        settings.token.clone_from(&self.token);
        settings.peers = self.max_peers;
        settings.peers_per_address = self.max_peers_per_address;
        settings.bytes_per_second = (self.max_rate * BYTES_PER_MEGABYTE) as u64;
        settings.bytes_per_second_per_address = (self.max_rate_per_address * BYTES_PER_MEGABYTE) as u64;
        settings.idle = Duration::from_secs(self.idle);
        settings
    }
}

fn report(counts: &RelayCounts, console: &Console) -> Result<()> {
    let RelayCounts { rooms, peers, joined, refused, forwarded_packets, over_rate, misdirected, malformed, .. } =
        counts;
    console.report(counts, || {
        format!(
            "{} in {}; so far {joined} joined and {refused} refused; {forwarded_packets} packets forwarded ({:.1} MB), \
             {over_rate} over a rate, {misdirected} misdirected, {malformed} malformed",
            counted(*peers, "peer"),
            counted(*rooms, "room"),
            counts.forwarded_bytes as f64 / BYTES_PER_MEGABYTE
        )
    })
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    ensure!(
        args.token.as_ref().is_none_or(|token| !token.is_empty()),
        "the token is empty, which would let anybody in"
    );
    #[cfg(not(feature = "webtransport"))]
    ensure!(args.web.is_none(), "this program was built without --web; build it with `--features webtransport`");
    let mut server = RelayServer::bind(args.bind, args.settings())
        .with_context(|| format!("cannot listen on {}; choose another with --bind", args.bind))?;
    #[cfg(feature = "webtransport")]
    let _listener = args.web.listen(&server, console)?;
    interrupt::catch();
    let address = server.address();
    console.note(format_args!("Relaying on {address}"));
    if address.ip().is_loopback() {
        console.note(format_args!(
            "Only this machine can reach that address; --bind [::]:{} lets others in.",
            address.port()
        ));
    }
    let mut reported = server.counts();
    let mut reported_at = Instant::now();
    while !interrupt::is_asked_to_end() {
        server.serve_for(SIGNAL_CHECK_INTERVAL);
        if reported_at.elapsed().as_secs() >= args.report_every && server.counts() != reported {
            reported = server.counts();
            reported_at = Instant::now();
            report(&reported, console)?;
        }
    }
    report(&server.counts(), console)?;
    Ok(Status::Done)
}

#[cfg(feature = "webtransport")]
mod web {
    use crate::console::Console;
    use anyhow::{Context, Result};
    use rewheel_net::relay::{Certificate, RelayServer, WebListener};
    use std::net::SocketAddr;
    use std::path::PathBuf;

    #[derive(clap::Args)]
    pub(super) struct Flags {
        /// Also let browsers in, by WebTransport at this address and UDP port
        #[arg(long, value_name = "ADDR")]
        web: Option<SocketAddr>,
        /// The certificate to show them, with its chain [default: a new one, whose hash is printed; it lasts 14 days]
        #[arg(long, value_name = "F.pem", requires = "web", requires = "private_key")]
        certificate: Option<PathBuf>,
        /// The certificate's private key
        #[arg(long, value_name = "F.pem", requires = "certificate")]
        private_key: Option<PathBuf>,
    }

    impl Flags {
        pub(super) fn listen(&self, server: &RelayServer, console: &Console) -> Result<Option<WebListener>> {
            let Some(address) = self.web else { return Ok(None) };
            let files = self.certificate.clone().zip(self.private_key.clone());
            let certificate =
                files.map_or(Certificate::SelfSigned, |(chain, key)| Certificate::PemFiles { chain, key });
            let listener = server.listen_for_browsers(address, &certificate).with_context(|| {
                format!("cannot serve browsers on {address}; check --web, --certificate and --private-key")
            })?;
            let hash: String = listener.certificate_hash().iter().map(|byte| format!("{byte:02x}")).collect();
            console.note(format_args!(
                "Browsers reach it at https://{}; its certificate's hash is {hash}",
                listener.address()
            ));
            Ok(Some(listener))
        }
    }
}
