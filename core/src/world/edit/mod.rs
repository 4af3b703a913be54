//! Changes to a world other than by its physics: commands and buttons, and the spawning, moving and joining that they
//! lead to.

// Each module uses only those above it.
mod editor;

mod bodies;
mod wheels;

mod placing;
mod repair;

mod towing;

mod spawn;

mod buttons;
mod commands;

pub(super) use bodies::{add_body, despawn_prop};
pub(super) use buttons::press_buttons;
pub(super) use commands::{apply_command, apply_commands};
pub(super) use editor::Editor;
pub(super) use wheels::probe_ground;
