//! The native half of Rewheel's addon for Godot. The nodes that a game uses are GDScript, in `addons/rewheel`.
//!
//! A call that fails says why in Godot's log, and returns `false` or nothing. The `godot` crate does the same for a panic.

mod baker;
mod peer;
mod presenter;
mod rules;
mod runtime;
mod state;
mod values;

use godot::prelude::*;

#[allow(unsafe_code, reason = "the trait is unsafe since scripts could call from any thread; ours use the main one")]
mod entry {
    use godot::prelude::*;

    struct Rewheel;

    #[gdextension]
    unsafe impl ExtensionLibrary for Rewheel {}
}

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Runs a call's body, and logs its error.
fn logged<T>(body: impl FnOnce() -> Outcome<T>) -> Option<T> {
    body().inspect_err(|error| godot_error!("Rewheel: {error}")).ok()
}

fn succeeds(body: impl FnOnce() -> Outcome) -> bool {
    logged(body).is_some()
}
