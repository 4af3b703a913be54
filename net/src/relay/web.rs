//! The relay's door for browsers. Each WebTransport datagram is one packet, the same as over UDP.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::sync::Semaphore;
use tracing::debug;
use wtransport::endpoint::IncomingSession;
use wtransport::quinn::TransportConfig;
use wtransport::{Connection, Endpoint, Identity, ServerConfig};

use super::RelayServer;
use super::server::SharedHub;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// What one connection may have waiting in each direction, and in its streams.
const BUFFER_BYTES: u32 = 64 * 1024;
/// HTTP/3 needs three one-way streams, and the session one two-way stream.
const MOST_STREAMS: u8 = 8;

/// What a relay shows to browsers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Certificate {
    /// One that is made on the spot. A page must be given [its hash](WebListener::certificate_hash), and browsers accept
    /// it for 14 days.
    SelfSigned,
    /// One that an authority has signed.
    PemFiles {
        /// The certificate, and those of the authorities between it and the root.
        chain: PathBuf,
        /// Its private key.
        key: PathBuf,
    },
}

/// Lets browsers into a relay, on a thread of its own, until it is dropped.
pub struct WebListener {
    _runtime: Runtime,
    address: SocketAddr,
    certificate_hash: [u8; 32],
}

impl WebListener {
    /// The address that it is bound to.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The SHA-256 of its certificate, for a page's `serverCertificateHashes`.
    pub fn certificate_hash(&self) -> [u8; 32] {
        self.certificate_hash
    }
}

impl RelayServer {
    /// Also serves browsers, by WebTransport on another UDP port. They share the rooms and the limits with all other
    /// peers.
    ///
    /// # Errors
    /// The address cannot be used, or a file of the certificate cannot be read.
    pub fn listen_for_browsers(&self, address: SocketAddr, certificate: &Certificate) -> io::Result<WebListener> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let identity = runtime.block_on(load(certificate))?;
        let certificate_hash = identity.certificate_chain().as_slice().first().map(|it| *it.hash().as_ref());
        let certificate_hash = certificate_hash.ok_or_else(|| io::Error::other("the file holds no PEM certificate"))?;
        let settings = self.hub.lock().settings().clone();
        let config = ServerConfig::builder()
            .with_bind_address(address)
            .with_custom_transport(identity, transport_config(settings.idle))
            .allow_migration(false)
            .build();
        let endpoint = runtime.block_on(async { Endpoint::server(config) })?;
        let address = endpoint.local_addr()?;
        let hub = self.hub.clone();
        let places = Arc::new(Semaphore::new(settings.peers.min(Semaphore::MAX_PERMITS)));
        runtime.spawn(async move {
            loop {
                let caller = endpoint.accept().await;
                // Nothing is kept, and nothing large is sent, for an address that may be forged.
                if !caller.remote_address_validated() {
                    caller.retry();
                    continue;
                }
                let mut from = caller.remote_address();
                from.set_ip(from.ip().to_canonical());
                match Arc::clone(&places).try_acquire_owned().ok().filter(|_| hub.lock().reserve_outlet(from)) {
                    None => caller.refuse(),
                    Some(place) => {
                        let hub = hub.clone();
                        tokio::spawn(async move {
                            let end = serve(caller, from, &hub).await;
                            debug!(%from, ?end, "a browser's connection has ended");
                            hub.lock().outlets.remove(&from);
                            drop(place);
                        });
                    }
                }
            }
        });
        Ok(WebListener { _runtime: runtime, address, certificate_hash })
    }
}

async fn load(certificate: &Certificate) -> io::Result<Identity> {
    let Certificate::PemFiles { chain, key } = certificate else {
        return Identity::self_signed(["localhost"]).map_err(io::Error::other);
    };
    let identity = Identity::load_pemfiles(chain, key).await.map_err(io::Error::other)?;
    // wtransport panics on a key that does not suit the certificate.
    #[allow(deprecated, reason = "rustls warns that ring has no post-quantum key exchange")]
    let provider = rustls::crypto::ring::default_provider();
    let chain = identity.certificate_chain().as_slice().iter().map(|it| it.der().to_vec().into()).collect();
    let key = identity.private_key().secret_der().to_vec().try_into().map_err(io::Error::other)?;
    rustls::sign::CertifiedKey::from_der(chain, key, &provider).map_err(io::Error::other)?;
    Ok(identity)
}

fn transport_config(idle: Duration) -> TransportConfig {
    let mut config = TransportConfig::default();
    config
        .max_idle_timeout(idle.try_into().ok())
        .max_concurrent_bidi_streams(MOST_STREAMS.into())
        .max_concurrent_uni_streams(MOST_STREAMS.into())
        .stream_receive_window(BUFFER_BYTES.into())
        .receive_window(BUFFER_BYTES.into())
        .datagram_receive_buffer_size(Some(BUFFER_BYTES as usize))
        .datagram_send_buffer_size(BUFFER_BYTES as usize)
        // A peer's packet of 1,200 bytes must fit a datagram from the start.
        .initial_mtu(1280);
    config
}

async fn serve(caller: IncomingSession, from: SocketAddr, hub: &SharedHub) -> io::Result<()> {
    let accepted = tokio::time::timeout(HANDSHAKE_TIMEOUT, async { caller.await?.accept().await }).await?;
    let connection: Connection = accepted.map_err(io::Error::other)?;
    let outlet = connection.clone();
    // One that cannot be sent is lost, as any may be.
    hub.lock().outlets.insert(from, Box::new(move |packet| drop(outlet.send_datagram(packet))));
    let idle = hub.lock().settings().idle;
    loop {
        let datagram = tokio::time::timeout(idle, connection.receive_datagram()).await?.map_err(io::Error::other)?;
        hub.lock().handle(from, &mut datagram.to_vec());
    }
}
