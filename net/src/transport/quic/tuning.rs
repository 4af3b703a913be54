//! QUIC's settings for a thin, steady stream of inputs that must never queue.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use quinn_proto::TransportConfig;
use quinn_proto::congestion::{Controller, ControllerFactory};
use web_time::Instant;

/// Outages shorter than this need no new handshake.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// Sets the first retransmissions of a handshake. QUIC's own guess is 333 ms.
const INITIAL_ROUND_TRIP: Duration = Duration::from_millis(100);
/// Bytes of reliable messages in flight. With no congestion window, this is what holds bulk data back on a thin link.
const SEND_WINDOW: u32 = 64 * 1024;

pub(super) fn transport_config() -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config
        .congestion_controller_factory(Arc::new(OpenWindow))
        .initial_rtt(INITIAL_ROUND_TRIP)
        .mtu_discovery_config(None)
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        .max_concurrent_bidi_streams(0u8.into())
        .max_concurrent_uni_streams(1u8.into())
        .send_window(SEND_WINDOW.into())
        .stream_receive_window((4 * SEND_WINDOW).into())
        .receive_window((4 * SEND_WINDOW).into())
        .datagram_receive_buffer_size(Some(SEND_WINDOW as usize))
        .datagram_send_buffer_size(SEND_WINDOW as usize);
    Arc::new(config)
}

/// Never holds a packet back. A controller that took loss for congestion would queue inputs for seconds after an
/// outage; the session bounds its own rate instead.
#[derive(Clone)]
struct OpenWindow;

impl Controller for OpenWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    /// Above `u32::MAX`, quinn turns pacing off as well.
    fn window(&self) -> u64 {
        1 << 33
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn initial_window(&self) -> u64 {
        self.window()
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for OpenWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}
