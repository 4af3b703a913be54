//! Matches on the simulated network, and the transport on loopback.

mod blinkers;
mod chaos;
mod commands;
mod desyncs;
mod events;
mod hosting;
mod internet;
mod joining;
mod kinds;
mod leaderboard;
mod limits;
mod lobby;
mod messages;
mod own_ggrs;
mod pace;
mod rosters;
mod rounds;
mod scene;
mod seats;
mod steady;
mod transport;
