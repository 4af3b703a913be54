//! Tests of whole worlds, one module a topic.

mod collisions;
mod damage;
mod dented_meshes;
mod ground;
mod handling;
mod leaderboard;
mod playback;
mod props;
mod recordings;
mod snapshots;
mod towing;
