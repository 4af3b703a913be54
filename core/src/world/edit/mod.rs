//! Changes to a world other than by its physics: commands and buttons, and the spawning, moving and joining that they
//! lead to.

// Each module uses only those above it.
mod editor;

mod motion;
mod round;
mod waking;
mod wheels;

mod joints;
mod triggers;

mod settings;

mod bodies;

mod slots;

mod placing;
mod repair;

mod respawning;

mod towing;

mod moving;
mod spawn;

mod buttons;
mod commands;

pub(crate) use bodies::{add_body, despawn_prop};
pub(crate) use buttons::press_buttons;
pub(crate) use commands::{apply_command, apply_commands};
pub(crate) use editor::Editor;
pub(crate) use joints::remove_joints;
pub(crate) use motion::checked_spin;
#[cfg(feature = "import")]
pub(crate) use placing::on_the_ground;
pub(crate) use placing::{Stance, upright_pose};
pub(crate) use respawning::respawn_pose;
pub(crate) use round::seat_the_start;
pub(crate) use slots::{claim_slot, free_slot, next_generation};
pub(crate) use spawn::{change_car, replace_car};
pub(crate) use waking::wake_around;
pub(crate) use wheels::probe_ground;
