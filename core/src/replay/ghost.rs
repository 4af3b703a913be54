//! Racing a recorded car beside the live world.

use super::{Clip, Fault, Playback};
use crate::world::race::RaceEvent;
use crate::world::{Car, Content, Definitions, EventKind, World};

/// A recorded car in a world of its own. It cannot touch the live one, so it is always exact.
#[derive(Clone)]
pub struct Ghost {
    playback: Playback,
    slot: usize,
    /// The ghost is at the clip's tick `clip_anchor` when the live world is at `live_anchor`.
    live_anchor: u32,
    clip_anchor: u32,
    /// The clip's tick at the start line, or `None` if it has none, once that has been looked for.
    start_line: Option<Option<u32>>,
}

impl Ghost {
    /// The car in `slot` of a clip, timed to begin at the live world's tick 0.
    pub fn new(clip: &Clip, slot: usize) -> Result<Self, Fault> {
        clip.check_slot(slot)?;
        let clip_anchor = clip.summary().first_tick;
        Ok(Self { playback: Playback::load(clip)?, slot, live_anchor: 0, clip_anchor, start_line: None })
    }

    /// Whether it was recorded on the live world's level. If not, warn the player: it will drive through walls and air.
    pub fn is_on_level_of(&self, live: &World) -> bool {
        is_same_level(self.playback.world().definitions().content(), live.definitions().content())
    }

    /// Begins again at the live world's present tick, say as the player starts a lap.
    pub fn restart(&mut self, live: &World) {
        self.live_anchor = live.tick();
        self.clip_anchor = self.playback.summary().first_tick;
        self.follow(live);
    }

    /// From the next [`follow`](Self::follow) on, times it so that it crosses the start line in the live world's tick
    /// `live_tick`: that of the player's own [`RaceEvent::Checkpoint`] for checkpoint 0. Neither car then gains from
    /// its place on the grid, its countdown or its run-up.
    ///
    /// Returns `false`, and changes nothing, if the recorded car never crosses the start line.
    pub fn align_at_start_line(&mut self, live_tick: u32) -> bool {
        let crossing = *self.start_line.get_or_insert_with(|| self.playback.start_line_tick(self.slot));
        let Some(clip_tick) = crossing else { return false };
        self.live_anchor = live_tick;
        self.clip_anchor = clip_tick;
        true
    }

    /// Moves to the live world's time, also after a rollback or at another tick rate. It waits at the clip's ends.
    pub fn follow(&mut self, live: &World) {
        let live_ticks = i64::from(live.tick()) - i64::from(self.live_anchor);
        let clip_ticks = (live_ticks * i64::from(self.playback.summary().tick_rate))
            .div_euclid(live.definitions().content().tick_rate.into());
        self.playback.seek((i64::from(self.clip_anchor) + clip_ticks).clamp(0, u32::MAX.into()) as u32);
    }

    /// The car to draw, unless it does not exist at this tick.
    pub fn car(&self) -> Option<Car<'_>> {
        self.playback.world().car(self.slot)
    }

    /// The world that it drives in, for a presenter of its own. That has the recording's other cars too.
    pub fn world(&self) -> &World {
        self.playback.world()
    }

    /// Whether its clip has run out.
    pub fn is_at_end(&self) -> bool {
        self.playback.is_at_end()
    }
}

impl Playback {
    /// The tick in which the car in `slot` first crosses the start line, if it does. Finding it resimulates the clip up
    /// to there; the playback then returns to the tick at which it stood.
    pub fn start_line_tick(&mut self, slot: usize) -> Option<u32> {
        self.world().definitions().content().course.as_ref()?;
        let crossing = EventKind::Race(RaceEvent::Checkpoint { car: slot.try_into().ok()?, checkpoint: 0 });
        let present = self.world().tick();
        let found = (self.summary().first_tick..=self.summary().last_tick).find(|&tick| {
            self.seek(tick);
            self.world().events().iter().any(|event| event.kind == crossing)
        });
        self.seek(present);
        found
    }
}

impl Clip {
    /// Whether it was recorded on the level of these definitions: the same ground, walls, road and checkpoints. The
    /// cars, the rules and the number of laps may differ.
    pub fn is_on_level_of(&self, definitions: &Definitions) -> bool {
        is_same_level(self.definitions().content(), definitions.content())
    }
}

fn is_same_level(a: &Content, b: &Content) -> bool {
    let is_same_course = match (&a.course, &b.course) {
        (Some(a), Some(b)) => a.road == b.road && a.checkpoints == b.checkpoints,
        // Driving freely on a level that others race on is still driving there.
        _ => true,
    };
    a.level == b.level && is_same_course
}
