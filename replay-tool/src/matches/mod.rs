//! What `host`, `join`, `netsim` and `demo` share.

mod live;
pub(crate) mod lobby;
mod recordings;
pub(crate) mod simulated;
mod terminal;

#[cfg(feature = "window")]
pub(crate) use live::LivePeer;
pub(crate) use terminal::PeerFlags;

use rewheel_core::import::Scenario;
use rewheel_net::Setup;

/// The UDP port of a match whose address names none.
pub(crate) const DEFAULT_PORT: u16 = 4747;

pub(crate) fn input_delay_parser() -> impl clap::builder::TypedValueParser<Value = u32> {
    clap::value_parser!(u32).range(0..=i64::from(rewheel_net::MAX_INPUT_DELAY))
}

/// The race of a scenario, which starts once `players` are ready.
pub(crate) fn setup_of(scenario: &Scenario, players: usize) -> Setup {
    let Scenario { definitions, start, ticks, drivers, schedule, .. } = scenario.clone();
    let mut setup = Setup::new(definitions, start, ticks, drivers);
    setup.schedule = schedule.iter().map(|(tick, command)| (tick, command.clone())).collect();
    setup.players = players;
    setup
}
