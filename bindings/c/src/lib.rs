//! Rewheel's C ABI. `include/rewheel.h` is generated from it, and states the rules that callers keep.
//!
//! # Safety
//! Every pointer that is not null must be valid for what the function's documentation says, and a handle must have come
//! from this library and not been freed. That cannot be checked from here, and is the one reason for all `unsafe` in
//! this crate. All else is checked, in `call.rs`.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "see above")]
#![allow(missing_docs, reason = "plain fields carry the names of the Rust API, which documents them")]

mod call;
mod component;
mod content;
mod events;
mod ghost;
mod lobby;
mod looks;
mod notices;
mod presenter;
mod queries;
mod replay;
mod round;
mod scene;
mod session;
mod simulation;
mod sound;
mod stores;
mod turn;
mod types;
mod world;

pub use {
    call::*, component::*, content::*, events::*, ghost::*, lobby::*, looks::*, notices::*, presenter::*, queries::*,
    replay::*, round::*, scene::*, session::*, simulation::*, sound::*, stores::*, turn::*, types::*, world::*,
};
