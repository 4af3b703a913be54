//! A recorded car beside the live world.

use crate::call::*;
use crate::{RwGame, RwScenario, RwWorld, clip_of, lend_world, world_of};
use rewheel_core::replay::Ghost;

/// A recorded car in a world of its own, which keeps to a live world's time.
pub struct RwGhost(Ghost);

/// The car in `slot` of a recording, timed to begin at the live world's tick 0. `content` is as for a playback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_ghost_new(
    game: *const RwGame,
    content: *const RwScenario,
    bytes: *const u8,
    length: usize,
    slot: u32,
    out: *mut *mut RwGhost,
) -> RwStatus {
    call(|| give(out, RwGhost(Ghost::new(&clip_of(game, content, items(bytes, length)?)?, slot as usize)?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_ghost_free(ghost: *mut RwGhost) {
    free(ghost);
}

/// Its world, for a presenter of its own; null for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_ghost_world(ghost: *const RwGhost) -> *const RwWorld {
    lend_world(ghost.as_ref().map(|ghost| ghost.0.world()))
}

/// Moves to the live world's time. With `restart`, it first begins again from there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_ghost_follow(ghost: *mut RwGhost, live: *const RwWorld, restart: u32) -> RwStatus {
    call(|| {
        if live == rw_ghost_world(ghost) {
            return Err(invalid("a ghost cannot follow its own world"));
        }
        let (ghost, live) = (&mut exclusive(ghost)?.0, world_of(live)?);
        if restart == 0 {
            ghost.follow(live)
        } else {
            ghost.restart(live)
        }
        Ok(())
    })
}

/// Times it to cross the start line in a tick of the live world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_ghost_align(ghost: *mut RwGhost, live_tick: u32) -> RwStatus {
    call(|| {
        let crosses = exclusive(ghost)?.0.align_at_start_line(live_tick);
        crosses.then_some(()).ok_or_else(|| invalid("the recorded car never crosses the start line"))
    })
}
