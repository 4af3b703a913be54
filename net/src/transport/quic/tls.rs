//! TLS 1.3 with raw public keys: each end proves that it holds the key by which it is known, and no more.

use std::sync::Arc;

use quinn_proto::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use rewheel_core::replay::PeerKey;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{AlwaysResolvesClientRawPublicKeys, Resumption};
use rustls::crypto::{CryptoProvider, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::server::AlwaysResolvesServerRawPublicKeys;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::sign::CertifiedKey;
use rustls::{CertificateError, DigitallySignedStruct, DistinguishedName, Error, SignatureScheme};

use crate::Identity;

/// The DER that precedes the 32 bytes of an Ed25519 public key (RFC 8410, section 4).
const PUBLIC_KEY_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
/// The DER that precedes the 32 bytes of an Ed25519 private key (RFC 8410, section 7).
const PRIVATE_KEY_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
const APPLICATION: &[u8] = b"rewheel";

pub(super) fn configure(identity: &Identity) -> (Arc<QuicClientConfig>, Arc<QuicServerConfig>) {
    const SUPPORTED: &str = "ring supports TLS 1.3, Ed25519 and QUIC's first cipher";
    // rustls warns that ring has no post-quantum key exchange. The provider that has needs CMake on some systems.
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let private = PrivatePkcs8KeyDer::from([PRIVATE_KEY_PREFIX, &identity.secret()].concat());
    let public = CertificateDer::from([PUBLIC_KEY_PREFIX, &identity.key().0].concat());
    let signer = provider.key_provider.load_private_key(private.into()).expect(SUPPORTED);
    let own = Arc::new(CertifiedKey::new(vec![public], signer));
    let verifier = Arc::new(AnyEd25519Key(provider.clone()));

    let mut client = rustls::ClientConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect(SUPPORTED)
        .dangerous()
        .with_custom_certificate_verifier(verifier.clone())
        .with_client_cert_resolver(Arc::new(AlwaysResolvesClientRawPublicKeys::new(own.clone())));
    client.alpn_protocols = vec![APPLICATION.to_vec()];
    client.resumption = Resumption::disabled();

    let mut server = rustls::ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect(SUPPORTED)
        .with_client_cert_verifier(verifier)
        .with_cert_resolver(Arc::new(AlwaysResolvesServerRawPublicKeys::new(own)));
    server.alpn_protocols = vec![APPLICATION.to_vec()];
    server.send_tls13_tickets = 0;

    (Arc::new(client.try_into().expect(SUPPORTED)), Arc::new(server.try_into().expect(SUPPORTED)))
}

/// What a finished handshake has established.
#[derive(Clone, Copy)]
pub(super) struct Secured {
    /// The key that the other end proved.
    pub(super) peer: PeerKey,
    /// The channel binding: a secret that only the two ends of this connection share (RFC 8446, section 7.5).
    pub(super) binding: [u8; 32],
}

pub(super) fn secured(connection: &quinn_proto::Connection) -> Option<Secured> {
    let session = connection.crypto_session();
    let keys = session.peer_identity()?.downcast::<Vec<CertificateDer<'static>>>().ok()?;
    let mut binding = [0; 32];
    session.export_keying_material(&mut binding, b"EXPORTER-rewheel-match-key", b"").ok()?;
    Some(Secured { peer: parse(keys.first()?).ok()?, binding })
}

fn parse(der: &[u8]) -> Result<PeerKey, Error> {
    let key = der.strip_prefix(PUBLIC_KEY_PREFIX).and_then(|key| key.try_into().ok());
    key.map(PeerKey).ok_or(Error::InvalidCertificate(CertificateError::BadEncoding))
}

/// Accepts whoever holds the key that it presents. Admission is decided afterwards, by the match key.
#[derive(Debug)]
struct AnyEd25519Key(Arc<CryptoProvider>);

/// The methods that rustls's two verifier traits have in common.
macro_rules! verify_signatures {
    () => {
        fn verify_tls12_signature(
            &self,
            _: &[u8],
            _: &CertificateDer<'_>,
            _: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            Err(Error::General("QUIC needs TLS 1.3".into()))
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            key: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            let key = SubjectPublicKeyInfoDer::from(key.as_ref());
            verify_tls13_signature_with_raw_key(message, &key, signature, &self.0.signature_verification_algorithms)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            vec![SignatureScheme::ED25519]
        }

        fn requires_raw_public_keys(&self) -> bool {
            true
        }
    };
}

impl ServerCertVerifier for AnyEd25519Key {
    fn verify_server_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        parse(key).map(|_| ServerCertVerified::assertion())
    }

    verify_signatures!();
}

impl ClientCertVerifier for AnyEd25519Key {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        parse(key).map(|_| ClientCertVerified::assertion())
    }

    verify_signatures!();
}
