//! The connection to a signalling server. matchbox's own keeps quiet when that ends, and panics if it does so during a
//! handshake; this one says so, and then leaves matchbox waiting.

use std::sync::{Arc, OnceLock};

use async_tungstenite::WebSocketStream;
use async_tungstenite::smol::{ConnectStream, connect_async};
use async_tungstenite::tungstenite::Message;
use futures_util::StreamExt;
use matchbox_socket::async_trait::async_trait;
use matchbox_socket::{PeerEvent, PeerRequest, SignalingError, Signaller, SignallerBuilder};

/// Opens the connection, and keeps why it has ended. Clones share that.
#[derive(Clone, Debug, Default)]
pub(super) struct Signalling(Arc<OnceLock<String>>);

impl Signalling {
    pub(super) fn failure(&self) -> Option<&str> {
        self.0.get().map(String::as_str)
    }

    fn fail(&self, cause: impl ToString) {
        self.0.get_or_init(|| cause.to_string());
    }
}

#[async_trait]
impl SignallerBuilder for Signalling {
    async fn new_signaller(&self, _: Option<u16>, url: String) -> Result<Box<dyn Signaller>, SignalingError> {
        // `wss` uses the process's provider, and panics without one. If the game has chosen one, that stays.
        #[allow(deprecated, reason = "rustls warns that ring has no post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let (stream, _) = connect_async(&url).await.inspect_err(|error| self.fail(error))?;
        Ok(Box::new(Connection { stream, signalling: self.clone() }))
    }
}

struct Connection {
    stream: WebSocketStream<ConnectStream>,
    signalling: Signalling,
}

#[async_trait]
impl Signaller for Connection {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        let text = serde_json::to_string(&request).expect("a request is plain data");
        if let Err(error) = self.stream.send(Message::text(text)).await {
            self.signalling.fail(error);
        }
        Ok(())
    }

    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        match self.stream.next().await {
            Some(Ok(Message::Text(text))) => return serde_json::from_str(&text).or(Err(SignalingError::UnknownFormat)),
            Some(Ok(_)) => return Err(SignalingError::UnknownFormat),
            Some(Err(error)) => self.signalling.fail(error),
            None => self.signalling.fail("it has closed the connection"),
        }
        std::future::pending().await
    }
}
