//! Tests of whole worlds, one module a topic.

mod dented_meshes;
mod handling;
