//! Tests of whole worlds, one module a topic.

mod handling;
