//! Serde for [`Command`]. In a binary format, one that format 1 cannot hold is embedded in a variant of its own.

use super::Choice;
use crate::body::{BodyId, BodySetting};
use crate::collision::TriggerSpawn;
use crate::damage::Damage;
use crate::format::Embedded;
use crate::math::{Fx, Pose, Vec3};
use crate::solver::{JointMotor, JointSpawn};
use crate::vehicle::{Behavior, CarId, Components, Switch, Upgrades};
use crate::world::{self, CarSpawn, Edition, Holder, PropSpawn, RoundResult};
use alloc::boxed::Box;
use alloc::vec::Vec;
use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Declares the mirror, with the conversions to and from the living enum.
macro_rules! commands {
    (
        format_1 { $($old:ident $(($old_inner:ident: $old_type:ty))? $({ $($old_field:ident: $old_field_type:ty),+ })?,)+ }
        later { $($new:ident $(($new_inner:ident: $new_type:ty))? $({ $($new_field:ident: $new_field_type:ty),+ })?,)* }
    ) => {
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum Command {
            $($old $(($old_type))? $({ $($old_field: $old_field_type),+ })?,)+
            #[serde(serialize_with = "embed", deserialize_with = "extract")]
            Tagged(world::Command),
            // Only readable formats use these, so their order does not matter.
            $($new $(($new_type))? $({ $($new_field: $new_field_type),+ })?,)*
        }

        impl Command {
            fn from_living(command: world::Command) -> Self {
                match command {
                    $(world::Command::$old $(($old_inner))? $({ $($old_field),+ })? => {
                        Self::$old $(($old_inner))? $({ $($old_field),+ })?
                    })+
                    $(world::Command::$new $(($new_inner))? $({ $($new_field),+ })? => {
                        Self::$new $(($new_inner))? $({ $($new_field),+ })?
                    })*
                }
            }

            fn into_living(self) -> world::Command {
                match self {
                    $(Self::$old $(($old_inner))? $({ $($old_field),+ })? => {
                        world::Command::$old $(($old_inner))? $({ $($old_field),+ })?
                    })+
                    Self::Tagged(command) => command,
                    $(Self::$new $(($new_inner))? $({ $($new_field),+ })? => {
                        world::Command::$new $(($new_inner))? $({ $($new_field),+ })?
                    })*
                }
            }
        }

        impl Choice for world::Command {
            fn later_name(&self) -> Option<&'static str> {
                match self {
                    $(Self::$old { .. } => None,)+
                    $(Self::$new { .. } => Some(stringify!($new)),)*
                }
            }
        }
    };
}

commands! {
    format_1 {
        SpawnCar(spawn: CarSpawn),
        DespawnCar(car: CarId),
        SpawnProp(spawn: PropSpawn),
        DespawnProp(body: BodyId),
        Teleport { car: CarId, pose: Pose, speed: Fx },
        SetWorldPreset(preset: u8),
        SetBehavior { car: CarId, behavior: Behavior },
        Switch { car: CarId, components: Components, switch: Switch },
        SetUpgrades { car: CarId, upgrades: Upgrades },
        ChangeCar { car: CarId, model: u16 },
        Refuel { car: CarId, litres: Fx },
        Repair(car: CarId),
        Retire(car: CarId),
        SetDamage { car: CarId, damage: Box<Damage> },
        Inflate(car: CarId),
        Join(spawn: JointSpawn),
        Unjoin { body: BodyId, other: Option<BodyId> },
        SetMotion { body: BodyId, velocity: Vec3, angular_velocity: Vec3 },
        SwitchComponent { component: u8, car: Option<CarId>, switch: Switch },
    }
    later {
        SetGravity(gravity: Vec3),
        SetBody { body: BodyId, setting: BodySetting },
        ApplyImpulse { body: BodyId, impulse: Vec3, point: Option<Vec3> },
        ApplyAngularImpulse { body: BodyId, impulse: Vec3 },
        TeleportBody { body: BodyId, pose: Pose },
        MoveTo { body: BodyId, pose: Pose, seconds: Fx },
        TakeOut(car: CarId),
        PutBack(car: CarId),
        SpawnTrigger(spawn: TriggerSpawn),
        MoveTrigger { trigger: u16, pose: Pose, body: Option<BodyId> },
        RemoveTrigger(trigger: u16),
        SetMotor { body: BodyId, other: Option<BodyId>, motor: Option<JointMotor> },
        SetHolder { seat: u16, holder: Holder },
        SetSeatCar { seat: u16, car: Option<CarId> },
        SetSeatData { seat: u16, data: Vec<u8> },
        SetMatchData(data: Vec<u8>),
        EndRound(result: RoundResult),
        Recharge { car: CarId, kwh: Fx },
        ChangeTyres(car: CarId),
    }
}

fn embed<S: Serializer>(command: &world::Command, serializer: S) -> Result<S::Ok, S::Error> {
    Embedded::new("Command", command).serialize(serializer)
}

fn extract<'de, D: Deserializer<'de>>(deserializer: D) -> Result<world::Command, D::Error> {
    Embedded::seed("Command").deserialize(deserializer)
}

impl Serialize for world::Command {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() || Edition::Physics1.check(self).is_ok() {
            Command::from_living(self.clone()).serialize(serializer)
        } else {
            Command::Tagged(self.clone()).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for world::Command {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Command::deserialize(deserializer).map(Command::into_living)
    }
}
