//! Racing a recorded car inside the live world.

use super::{Clip, Fault, Origin, Reader};
use crate::math::{Fx, Pose, Vec3};
use crate::vehicle::Input;
use crate::world::{CarId, Command};
use alloc::sync::Arc;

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
        clip.check_slot(slot)?;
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
