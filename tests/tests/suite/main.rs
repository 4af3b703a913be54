//! Tests of whole worlds, one module a topic.

mod collisions;
mod damage;
mod dented_meshes;
mod ground;
mod handling;
mod props;
mod snapshots;
mod towing;
