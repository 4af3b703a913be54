//! Physics 1: the parts of its tick that later revisions have replaced.

// Each module uses only those above it.
pub(crate) mod ai;
mod built_in;
mod hidden_faces;
mod manifold;
mod sides;
mod wheel;

mod contact;

mod group;
mod narrow_phase;

mod cars;
mod edits;
mod impacts;
mod solve;
mod triggers;

mod pipeline;

use crate::body::MAX_SPIN;
use crate::drivers::Route;
use crate::world::revision::Revision;

pub(crate) use manifold::ContactState;
pub(crate) use pipeline::Buffers;

pub(crate) const REVISION: Revision = Revision {
    bake_wheels: |_, _, _| Ok(()),
    hubs_per_wheel: 0,
    probe_ground: edits::probe_ground,
    step: pipeline::step,
    make_room: pipeline::make_room,
    wake_around: edits::wake_all,
    claim_slot: edits::claim_slot,
    with_random: edits::with_random,
    most_spin: |_| MAX_SPIN,
    checked_spin: edits::checked_spin,
    change_car: edits::change_car,
    respawn_pose: edits::respawn_pose,
    drive: ai::input,
    prepare_to_drive: |_, _, _, route| _ = route.map(Route::with_first_lanes),
    validate: edits::validate,
};
