//! Peer-to-peer rollback matches for Rewheel: two to eight peers play round after round with no server, and each ends
//! a round with the same signed recording.
//!
//! A game makes a [`Session`] on a [`Transport`](transport::Transport) and updates it once a frame:
//!
//! ```no_run
//! use std::time::Instant;
//!
//! use rewheel_core::vehicle::Input;
//! use rewheel_net::transport::{Quic, Udp};
//! use rewheel_net::{Identity, MatchKey, Notice, Phase, Session, Settings};
//!
//! let (identity, key) = (Identity::generate(), MatchKey::new("7kq2m-x90ab-tt4hz-c1w8e"));
//! let transport = Quic::new(Udp::bind("0.0.0.0:0".parse()?)?, &identity, &key);
//! let mut session = Session::join(transport, &identity, Settings::player("blue"), "192.0.2.1:4747")?;
//! session.set_ready(true);
//!
//! let (clock, mut recording) = (Instant::now(), Vec::new());
//! while !matches!(session.phase(), Phase::Left | Phase::Failed(_)) {
//!     let frame = session.update(clock.elapsed(), |_world, _seat| Input::default());
//!     // Draw `frame.world` here, and wait for the next frame.
//!     for notice in frame.notices {
//!         match notice {
//!             Notice::Recorded(bytes) => recording.extend(bytes),
//!             Notice::Finished(_) => session.leave(),
//!             _ => {}
//!         }
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Players at home meet at a [`relay`], by one [`Invitation`]. [`sim`] runs whole matches over a simulated network. A
//! game that owns its ggrs session needs only [`GgrsConfig`] and [`advance`].
//!
//! A session logs its decisions with [`tracing`], each within a span that names the peer and its clock: desyncs and
//! failures at `warn`, changes of roster at `info`, connections, ballots and catching up at `debug`, and every rollback
//! at `trace`.

mod agreement;
mod identity;
mod invitation;
mod json;
mod local;
mod match_runner;
mod peers;
mod report;
mod requests;
mod roster;
mod round;
mod session;
mod settings;
mod setup;
mod venue;
mod wire;

#[cfg(test)]
mod dishonest;

pub mod relay;
pub mod sim;
#[cfg(feature = "testing")]
pub mod testing;
pub mod transport;

pub use ggrs;
pub use identity::{Identity, MatchKey};
pub use invitation::Invitation;
pub use report::{
    Desync, Failure, Frame, LobbyEntry, Mismatch, Notice, Outcome, PeerStats, Phase, RoundStats, Seat, Stats, Wait,
};
pub use requests::{AdvanceError, GgrsConfig, advance, run_requests};
pub use session::{MAX_MESSAGE_BYTES, Session};
pub use settings::{MAX_INPUT_DELAY, MAX_LOCAL_PLAYERS, MAX_PEERS, MAX_WINDOW, Player, Settings};
pub use setup::{Authority, Setup};
pub use venue::{Place, Venue};
pub use wire::PROTOCOL_REVISION;

/// The UDP port of a match whose address names none.
pub const DEFAULT_PORT: u16 = 4747;
