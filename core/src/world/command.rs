//! The ways to change a world besides driving in it.

use super::round::{Holder, RoundResult};
use crate::body::{BodyId, BodySetting};
use crate::collision::TriggerSpawn;
use crate::damage::Damage;
use crate::math::{Fx, Pose, Vec3};
use crate::solver::{JointMotor, JointSpawn};
use crate::vehicle::{Behavior, CarId, Components, Switch, Upgrades};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// How a world begins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Start {
    /// Seeds the world's random numbers.
    pub seed: u64,
    /// The index of the world's preset.
    pub preset: u8,
    /// Carried out in order before tick 0. The cars that they spawn take the slots from 0 up.
    pub commands: Vec<Command>,
}

impl Start {
    /// A start under a preset, with seed 0.
    pub fn new(preset: u8, commands: impl IntoIterator<Item = Command>) -> Self {
        Self { seed: 0, preset, commands: commands.into_iter().collect() }
    }
}

/// A car to put into the lowest free slot: at rest height, wheels rolling, engine running, in a gear that suits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CarSpawn {
    /// An index into the content's cars.
    pub model: u16,
    /// Where the ground would be under its centre of mass. It is never snapped to the ground.
    pub pose: Pose,
    /// Along its forward axis, in m/s; within ±300.
    pub speed: Fx,
    /// Which preset it follows.
    pub behavior: Behavior,
    /// Components that are on, whatever its preset says.
    pub enable: Components,
    /// Components that are off, whatever its preset says.
    pub disable: Components,
    /// The slot of a car to hitch it behind. That car's place and speed then decide its own.
    pub towed_by: Option<u16>,
    /// What is fitted to it.
    pub upgrades: Upgrades,
}

impl CarSpawn {
    /// A car that stands at a pose.
    pub fn new(model: u16, pose: Pose) -> Self {
        Self { model, pose, ..Self::default() }
    }
}

/// A prop or platform to put into the lowest free slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PropSpawn {
    /// An index into the content's props.
    pub model: u16,
    /// Of the origin that its parts are given about.
    pub pose: Pose,
    /// In m/s.
    pub velocity: Vec3,
    /// About the world's axes, in rad/s.
    pub angular_velocity: Vec3,
}

impl PropSpawn {
    /// A prop that lies still at a pose.
    pub fn new(model: u16, pose: Pose) -> Self {
        Self { model, pose, ..Self::default() }
    }
}

/// A change to a world, carried out at the start of a step.
///
/// One that cannot be carried out changes nothing and gives [`EventKind::CommandRefused`](super::EventKind), on every
/// peer alike; [`World::refusals`](super::World::refusals) says why. Those from `SetGravity` on need physics 2. A
/// step carries out whatever it is given; [`World::allows`](super::World::allows) says what a player may ask for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// Adds a car.
    SpawnCar(CarSpawn),
    /// Removes a car, with its laps.
    DespawnCar(CarId),
    /// Adds a prop.
    SpawnProp(PropSpawn),
    /// Removes a prop or a piece of debris.
    DespawnProp(BodyId),
    /// Puts a car, and what it tows, somewhere else. It is a ghost until it is clear of other cars.
    Teleport {
        /// The car to move.
        car: CarId,
        /// As for a [`CarSpawn`].
        pose: Pose,
        /// As for a [`CarSpawn`].
        speed: Fx,
    },
    /// Changes the world's preset.
    SetWorldPreset(u8),
    /// Changes which preset a car follows.
    SetBehavior {
        /// The car that is to follow it.
        car: CarId,
        /// The preset to follow.
        behavior: Behavior,
    },
    /// Enables, disables or toggles some of a car's components.
    Switch {
        /// The car whose components these are.
        car: CarId,
        /// Components and groups.
        components: Components,
        /// What to do with them.
        switch: Switch,
    },
    /// Changes what is fitted to a car.
    SetUpgrades {
        /// The car to fit them to.
        car: CarId,
        /// All that is to be fitted.
        upgrades: Upgrades,
    },
    /// Swaps a car for an intact one of another model, without upgrades. It keeps its id, place, laps and velocity;
    /// under physics 1, only the forward part of that.
    ChangeCar {
        /// The car to swap.
        car: CarId,
        /// An index into the content's cars.
        model: u16,
    },
    /// Adds fuel, as far as the tank holds it.
    Refuel {
        /// The car to refuel.
        car: CarId,
        /// How much to add; negative drains it.
        litres: Fx,
    },
    /// Repairs a car at once.
    Repair(CarId),
    /// Takes a car out of the race for good. It stops, and other cars pass through it.
    Retire(CarId),
    /// Replaces a car's damage.
    SetDamage {
        /// The car to damage.
        car: CarId,
        /// Damage of this kind of car.
        damage: Box<Damage>,
    },
    /// Inflates a car's flat tyres, but for those that still stand on what flattened them.
    Inflate(CarId),
    /// Adds a joint.
    Join(JointSpawn),
    /// Removes the joints between a body and another, or the level.
    Unjoin {
        /// One body.
        body: BodyId,
        /// The other; `None` for the level.
        other: Option<BodyId>,
    },
    /// Sets how a body moves: it steers a platform, or kicks anything else.
    SetMotion {
        /// The body to set moving.
        body: BodyId,
        /// In m/s.
        velocity: Vec3,
        /// About the world's axes, in rad/s.
        angular_velocity: Vec3,
    },
    /// Enables, disables or toggles one of a game's own components.
    SwitchComponent {
        /// An index into the content's components.
        component: u8,
        /// For which car. `None` is the world's switch: while that is off, each car's keeps its place but does nothing.
        car: Option<CarId>,
        /// What to do with it.
        switch: Switch,
    },
    /// Changes the world's gravity, in m/s²; within ±[`MAX_GRAVITY`](crate::body::MAX_GRAVITY). It wakes every body.
    SetGravity(Vec3),
    /// Changes one setting of a body.
    SetBody {
        /// Any body: a car, a prop or debris.
        body: BodyId,
        /// The setting, with its new value.
        setting: BodySetting,
    },
    /// Strikes a body that has a mass.
    ApplyImpulse {
        /// The body to strike.
        body: BodyId,
        /// In N·s; each part at most 400 for each kilogram.
        impulse: Vec3,
        /// Where, in the world; `None` for its centre of mass.
        point: Option<Vec3>,
    },
    /// Sets a body that has a mass turning, or turning faster.
    ApplyAngularImpulse {
        /// The body to turn.
        body: BodyId,
        /// About the world's axes, in N·m·s; each part at most 10,000 for each kilogram.
        impulse: Vec3,
    },
    /// Puts any body somewhere else, with its velocity and its joints. A car's trailers come along as they lie.
    TeleportBody {
        /// The body to move.
        body: BodyId,
        /// Its new [`Body::origin`](super::Body::origin).
        pose: Pose,
    },
    /// Moves a platform evenly to a pose, carrying and pushing what it meets, and stops it there.
    #[doc(alias = "kinematic_target")]
    MoveTo {
        /// The platform to move.
        body: BodyId,
        /// Where it is to go. It turns the short way round.
        pose: Pose,
        /// How long it takes, up to a day; 0 for this one tick. It arrives late rather than pass a body's top speed.
        seconds: Fx,
    },
    /// Takes a car and its trailers out of the world. They keep their slots and all their state, but for their joints
    /// to other things, and nothing meets them.
    #[doc(alias = "disable")]
    TakeOut(CarId),
    /// Puts them back, moving as they were. They are ghosts until they are clear of other cars.
    #[doc(alias = "enable")]
    PutBack(CarId),
    /// Adds a trigger.
    SpawnTrigger(TriggerSpawn),
    /// Puts a trigger somewhere else, or fixes it to a body. It also brings back one of the content's that was removed.
    MoveTrigger {
        /// Its number.
        trigger: u16,
        /// In the world, or within 500 m about the origin of `body`.
        pose: Pose,
        /// The body that is to carry it.
        body: Option<BodyId>,
    },
    /// Removes the trigger with a number. The bodies in it leave it.
    RemoveTrigger(u16),
    /// Gives the hinges between two bodies a motor, or takes it away.
    SetMotor {
        /// The body that it turns.
        body: BodyId,
        /// What that is hinged to; `None` for the level.
        other: Option<BodyId>,
        /// `None` lets them swing freely.
        motor: Option<JointMotor>,
    },
    /// Says who holds a [`Seat`](super::Seat). A match gives this as players come and go.
    SetHolder {
        /// Its number.
        seat: u16,
        /// Who holds it from now on.
        holder: Holder,
    },
    /// Puts a seat in a car, from the next step's inputs on. Any other seat that had the car loses it.
    SetSeatCar {
        /// Its number.
        seat: u16,
        /// `None` leaves it without a car.
        car: Option<CarId>,
    },
    /// Replaces the game's own data for a seat. A match gives this when a player takes the seat.
    SetSeatData {
        /// Its number.
        seat: u16,
        /// At most [`MAX_SEAT_DATA`](super::MAX_SEAT_DATA) bytes.
        data: Vec<u8>,
    },
    /// Replaces the game's own data for the match: at most [`MAX_MATCH_DATA`](super::MAX_MATCH_DATA) bytes.
    SetMatchData(Vec<u8>),
    /// Ends the round with a result, once. The world is then [over](super::World::is_over).
    EndRound(RoundResult),
    /// Charges a car's battery, as far as that holds it.
    Recharge {
        /// The car to charge.
        car: CarId,
        /// How much to add; negative drains it.
        kwh: Fx,
    },
    /// Gives a car new tyres: unworn, at their starting temperature, and inflated as by [`Command::Inflate`].
    #[doc(alias = "pit_stop")]
    ChangeTyres(CarId),
}

impl Command {
    /// The existing car that it acts on, if it acts on one.
    pub fn car(&self) -> Option<CarId> {
        match *self {
            Self::DespawnCar(car)
            | Self::Repair(car)
            | Self::Retire(car)
            | Self::Inflate(car)
            | Self::ChangeTyres(car)
            | Self::Recharge { car, .. }
            | Self::TakeOut(car)
            | Self::PutBack(car)
            | Self::Teleport { car, .. }
            | Self::SetBehavior { car, .. }
            | Self::Switch { car, .. }
            | Self::SetUpgrades { car, .. }
            | Self::ChangeCar { car, .. }
            | Self::Refuel { car, .. }
            | Self::SetDamage { car, .. } => Some(car),
            Self::SwitchComponent { car, .. } => car,
            _ => None,
        }
    }

    /// The existing body that it acts on, if it names one by its [`BodyId`].
    pub fn body(&self) -> Option<BodyId> {
        match *self {
            Self::DespawnProp(body)
            | Self::Join(JointSpawn { body, .. })
            | Self::Unjoin { body, .. }
            | Self::SetMotion { body, .. }
            | Self::SetBody { body, .. }
            | Self::ApplyImpulse { body, .. }
            | Self::ApplyAngularImpulse { body, .. }
            | Self::TeleportBody { body, .. }
            | Self::MoveTo { body, .. }
            | Self::SetMotor { body, .. } => Some(body),
            _ => None,
        }
    }
}

impl From<CarSpawn> for Command {
    fn from(spawn: CarSpawn) -> Self {
        Self::SpawnCar(spawn)
    }
}

impl From<PropSpawn> for Command {
    fn from(spawn: PropSpawn) -> Self {
        Self::SpawnProp(spawn)
    }
}

impl From<JointSpawn> for Command {
    fn from(spawn: JointSpawn) -> Self {
        Self::Join(spawn)
    }
}

impl From<TriggerSpawn> for Command {
    fn from(spawn: TriggerSpawn) -> Self {
        Self::SpawnTrigger(spawn)
    }
}

impl From<RoundResult> for Command {
    fn from(result: RoundResult) -> Self {
        Self::EndRound(result)
    }
}
