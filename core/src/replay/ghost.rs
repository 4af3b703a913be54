//! Two ways to race a recorded car: beside the live world, or inside it.

use super::{Clip, Fault, Origin, Playback, Reader};
use crate::math::{Fx, Pose, Vec3};
use crate::vehicle::Input;
use crate::world::{Car, CarId, Command, World};
use alloc::sync::Arc;

/// A recorded car in a world of its own. It cannot touch the live one, so it is always exact.
#[derive(Clone)]
pub struct Ghost {
    playback: Playback,
    slot: usize,
    /// The live tick that goes with the clip's first.
    began: u32,
}

impl Ghost {
    /// The car in `slot` of a clip, timed to begin at the live world's tick 0.
    pub fn new(clip: &Clip, slot: usize) -> Result<Self, Fault> {
        check_slot(clip, slot)?;
        Ok(Self { playback: Playback::load(clip)?, slot, began: 0 })
    }

    /// Begins again at the live world's present tick, say as the player starts a lap.
    pub fn restart(&mut self, live: &World) {
        self.began = live.tick();
        self.follow(live);
    }

    /// Moves to the live world's time, also after a rollback or at another tick rate. It waits at the clip's end.
    pub fn follow(&mut self, live: &World) {
        let summary = self.playback.summary();
        let elapsed = u64::from(live.tick().saturating_sub(self.began)) * u64::from(summary.tick_rate)
            / u64::from(live.definitions().content().tick_rate);
        self.playback.seek(u32::try_from(elapsed + u64::from(summary.first_tick)).unwrap_or(u32::MAX));
    }

    /// The car to draw, unless it does not exist at this tick.
    pub fn car(&self) -> Option<Car<'_>> {
        self.playback.world().car(self.slot)
    }

    /// Whether its clip has run out.
    pub fn is_at_end(&self) -> bool {
        self.playback.is_at_end()
    }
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
    place: Option<(Pose, Fx)>,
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
            Some((car.pose().then(&Pose::at(Vec3::Y * -car.def().chassis.mass_height)), car.speed()))
        });
        Ok(Self { reader: clip.reader.clone(), slot, place })
    }

    /// The command that puts a live `car` where the recorded one began, at its speed. Give it with the first input.
    /// `None` if the recorded car was spawned later.
    pub fn placement(&self, car: CarId) -> Option<Command> {
        self.place.map(|(pose, speed)| Command::Teleport { car, pose, speed })
    }
}

fn spawn_place(command: &Command) -> Option<(Pose, Fx)> {
    match command {
        Command::SpawnCar(spawn) => Some((spawn.pose, spawn.speed)),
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
