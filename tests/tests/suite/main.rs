//! Tests of whole worlds, one module a topic.

mod aids;
mod allocation;
mod built_in;
mod car_files;
mod collisions;
mod components;
mod conservation;
mod damage;
mod dented_meshes;
mod drivetrain;
mod equipment;
mod gearbox;
mod ground;
mod handling;
mod leaderboard;
mod mutations;
mod playback;
mod presets;
mod properties;
mod props;
mod recordings;
mod scenarios;
mod snapshots;
mod surfaces;
mod towing;
