//! Matches on the simulated network, and the transport on loopback.

mod chaos;
mod commands;
mod desyncs;
mod events;
mod joining;
mod leaderboard;
mod limits;
mod lobby;
mod own_ggrs;
mod rosters;
mod scene;
mod steady;
mod transport;
