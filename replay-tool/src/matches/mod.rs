//! What `host`, `join`, `netsim` and `demo` share.

mod live;
pub(crate) mod lobby;
pub(crate) mod news;
pub(crate) mod orders;
mod playlist;
mod recordings;
mod relay_flags;
pub(crate) mod simulated;
mod terminal;

pub(crate) use live::LivePeer;
pub(crate) use playlist::Playlist;
pub(crate) use terminal::PeerFlags;

pub(crate) fn input_delay_parser() -> impl clap::builder::TypedValueParser<Value = u32> {
    clap::value_parser!(u32).range(0..=i64::from(rewheel_net::MAX_INPUT_DELAY))
}
