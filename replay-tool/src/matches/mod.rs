//! What `host`, `join`, `netsim` and `demo` share.

mod identity_file;
mod live;
pub(crate) mod lobby;
pub(crate) mod news;
pub(crate) mod orders;
mod peer_flags;
mod playlist;
mod recordings;
mod relay_flags;
pub(crate) mod simulated;
mod terminal;

pub(crate) use live::LivePeer;
pub(crate) use peer_flags::PeerFlags;
pub(crate) use playlist::Playlist;
