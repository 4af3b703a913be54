//! Two ways to race a recorded car: beside the live world, or inside it.

use super::{Clip, Fault, Origin, Playback, Reader};
use crate::math::{Fx, Pose, Vec3};
use crate::vehicle::Input;
use crate::world::race::RaceEvent;
use crate::world::{Car, CarId, Command, Content, Definitions, EventKind, World};
use alloc::sync::Arc;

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
        check_slot(clip, slot)?;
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

/// A recorded car's inputs, for a car in the live world, where others can hit it. Each item is one tick's.
///
/// The live car drives the recorded line exactly only if it starts in the recorded car's state, on the same content,
/// and meets what that met: for instance the same spawn at tick 0, with no contact. Otherwise it drifts off, and
/// nothing steers it back. The clip's commands are not replayed.
#[derive(Clone)]
pub struct CarReplay {
    reader: Reader<Arc<[u8]>>,
    slot: usize,
    place: Option<Placement>,
}

/// Where a recorded car began, and at what forward speed.
#[derive(Clone, Copy)]
struct Placement {
    pose: Pose,
    speed: Fx,
}

impl CarReplay {
    /// The inputs of the car in `slot` of a clip.
    pub fn new(clip: &Clip, slot: usize) -> Result<Self, Fault> {
        check_slot(clip, slot)?;
        let spawn = match &clip.origin {
            Origin::Start(start) => start.commands.iter().filter_map(spawn_place).nth(slot),
            Origin::State(_) => None,
        };
        let place = spawn.or_else(|| {
            let world = clip.first_world();
            let car = world.car(slot)?;
            let ground_under_it = car.pose().then(&Pose::at(Vec3::Y * -car.def().chassis.mass_height));
            Some(Placement { pose: ground_under_it, speed: car.speed() })
        });
        Ok(Self { reader: clip.reader.clone(), slot, place })
    }

    /// The command that puts a live `car` where the recorded one began, at its speed. Give it with the first input.
    /// `None` if the recorded car was spawned later.
    pub fn placement(&self, car: CarId) -> Option<Command> {
        self.place.map(|Placement { pose, speed }| Command::Teleport { car, pose, speed })
    }
}

fn spawn_place(command: &Command) -> Option<Placement> {
    match command {
        Command::SpawnCar(spawn) => Some(Placement { pose: spawn.pose, speed: spawn.speed }),
        _ => None,
    }
}

impl Iterator for CarReplay {
    type Item = Input;

    fn next(&mut self) -> Option<Input> {
        Some(self.reader.next_tick().ok()??.input(self.slot))
    }
}

fn check_slot(clip: &Clip, slot: usize) -> Result<(), Fault> {
    if slot < clip.summary().inputs.len() || clip.first_world().car(slot).is_some() {
        return Ok(());
    }
    Err(Fault::mismatch(format_args!("the clip has no car {slot}")))
}
