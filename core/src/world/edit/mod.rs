//! Changes to a world other than by its physics: commands and buttons, and the spawning, moving and joining that they
//! lead to.

// Each module uses only those above it.
mod editor;

mod bodies;
mod waking;
mod wheels;

mod slots;

mod placing;
mod repair;

mod towing;

mod spawn;

mod buttons;
mod commands;

pub(crate) use bodies::{add_body, despawn_prop};
pub(crate) use buttons::press_buttons;
pub(crate) use commands::{apply_command, apply_commands};
pub(crate) use editor::Editor;
pub(crate) use slots::{claim_slot, free_slot, next_generation};
pub(crate) use waking::wake_around;
pub(crate) use wheels::probe_ground;
