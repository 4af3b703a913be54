//! The types that format 2 stores, but for those that `definition!` declares.
//!
//! A field's or variant's name is its tag, so it can never be renamed. Each list must be complete to compile.

use super::tagged::{plain, write_plain};
use super::{DecodeError, Reader, Stored, record};
use crate::Invalid;
use crate::body::{BodyId, BodySetting, Locks, PropDef};
use crate::collision::{Trigger, TriggerSpawn};
use crate::damage::{Damage, Dent, Fixing, PanelDamage, WheelDamage};
use crate::geometry::{Grid, Level, Mesh, Part, Plane, Shape, Solid, Terrain};
use crate::math::{Curve, Fx, Pose, Quat, Vec3};
use crate::replay::{CarResult, Ending};
use crate::solver::{JointKind, JointSpawn};
use crate::vehicle::*;
use crate::world::game::ComponentDef;
use crate::world::race::{Checkpoint, Course, RoadSection, Rules};
use crate::world::{CarSpawn, Command, Content, Edition, Holder, PropSpawn, RoundResult, Side, Start};
use alloc::string::String;
use alloc::vec::Vec;

// Games construct these field by field, so they can never gain one.
plain!(Vec3, Quat, Pose, BodyId, CarId, Upgrades, Dent, RoadSection);

record!(Content {
    physics,
    tick_rate,
    rules,
    surfaces,
    level,
    triggers,
    presets,
    cars,
    props,
    course,
    components,
    gravity,
});
record!(Rules {
    countdown,
    finish_timeout,
    contact,
    respawn,
    repair,
    track_limits,
    cars,
    upgrades,
    presets,
    seats,
    drawn_seed,
});
record!(Level { planes, solids, meshes, terrains });
record!(Plane { point, normal, surface });
record!(Solid { part, surface });
record!(Part { shape, pose });
record!(Mesh { vertices, triangles, surfaces });
record!(Terrain { position, size, heights, paint });
record!(Trigger { part, mask, name });
record!(PropDef {
    name,
    parts,
    mass,
    surface,
    friction,
    restitution,
    layers,
    mask,
    gravity_scale,
    gravity,
    damping,
    angular_damping,
    speed_limit,
    spin_limit,
    lock
});
record!(Locks { x, y, z, turn_x, turn_y, turn_z });
record!(Course { checkpoints, closed, laps, road });
record!(Checkpoint { pose, width, height, ends_sector, section });

record!(Start { seed, preset, commands });
record!(CarSpawn { model, pose, speed, behavior, enable, disable, towed_by, upgrades });
record!(PropSpawn { model, pose, velocity, angular_velocity });

record! {
    JointSpawn { body, other, kind, anchor, axis, collide, motor, break_force, break_torque } =
        Self::new(BodyId { slot: 0, generation: 0 }, None, JointKind::Ball { swing: None }, Vec3::ZERO, Vec3::ZERO),
    with {
        const REQUIRED: &'static [&'static str] = &["body", "kind", "anchor", "axis", "collide"];
        const SKIPS_UNKNOWN_KEYS: bool = true;
    }
}

record! {
    TriggerSpawn { trigger, part, mask, body } = Self::new(0, Part::default()),
    with {
        const REQUIRED: &'static [&'static str] = &["trigger", "part"];
    }
}

record! {
    Damage { layout, dents, panels, wheels, lights } =
        Self { layout: String::new(), dents: Vec::new(), panels: Vec::new(), wheels: Vec::new(), lights: Vec::new() },
    with {
        const REQUIRED: &'static [&'static str] = &["layout", "dents", "panels", "wheels", "lights"];
    }
}

record! {
    PanelDamage { strength, fixing } = Self { strength: Fx::ONE, fixing: Fixing::Locked },
    with {
        const REQUIRED: &'static [&'static str] = &["strength", "fixing"];
    }
}

record! {
    WheelDamage { push, flat, detached } = Self { push: Vec3::ZERO, flat: false, detached: false },
    with {
        const REQUIRED: &'static [&'static str] = &["push", "flat", "detached"];
    }
}

record! {
    CarResult { car, model, laps, invalid_laps, finished, time, place }
    with {
        const REQUIRED: &'static [&'static str] = &["car", "model", "laps", "invalid_laps", "finished"];
        const SKIPS_UNKNOWN_KEYS: bool = true;
    }
}

record! {
    RoundResult { lowest_wins, sides }
    with {
        const REQUIRED: &'static [&'static str] = &["lowest_wins", "sides"];
    }
}

record! {
    Side { name, seats, score, place }
    with {
        const REQUIRED: &'static [&'static str] = &["name", "seats", "score", "place"];
    }
}

record!(Ending { tick, checksum, trail, cars });

/// Stores an enum as its variant's name and then that variant's fields, in the order given here.
macro_rules! variants {
    ($($name:ident { $($variant:ident $(($inner:ident))? $({ $($field:ident),+ })?),+ $(,)? })+) => {$(
        impl Stored for $name {
            fn write(&self, out: &mut Vec<u8>) {
                match self {$(
                    Self::$variant $(($inner))? $({ $($field),+ })? => {
                        write_plain(stringify!($variant), out);
                        $($inner.write(out);)?
                        $($($field.write(out);)+)?
                    }
                )+}
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                match reader.name()? {
                    $(stringify!($variant) => {
                        $(let $inner = Stored::read(reader)?;)?
                        $($(let $field = Stored::read(reader)?;)+)?
                        Ok(Self::$variant $(($inner))? $({ $($field),+ })?)
                    })+
                    name => Err(DecodeError::Unknown { owner: stringify!($name), name: name.into() }),
                }
            }

            fn heap_bytes(&self) -> usize {
                match self {$(
                    Self::$variant $(($inner))? $({ $($field),+ })? => {
                        0 $(+ $inner.heap_bytes())? $($(+ $field.heap_bytes())+)?
                    }
                )+}
            }

            fn check(&self, edition: Edition) -> Result<(), Invalid> {
                match self {$(
                    Self::$variant $(($inner))? $({ $($field),+ })? => {
                        $(edition.check($inner)?;)?
                        $($(edition.check($field).map_err(|invalid| invalid.within(stringify!($field)))?;)+)?
                    }
                )+}
                edition.check_choice(self)
            }
        }
    )+};
}

variants! {
    Behavior { World, Ignore, Own(preset) }
    BodySetting {
        GravityScale(scale), Gravity(gravity), Damping(rate), AngularDamping(rate), SpeedLimit(limit), SpinLimit(limit),
        Mass(mass), Layers(layers), Mask(mask), Lock(locks),
    }
    ClutchMode { Automatic, Manual }
    DifferentialKind { Open, Limited, Locked, Direct }
    Fixing { Locked, Loose, Detached }
    GearboxMode { Manual, Automatic, Dnrp }
    HitchKind { Ball, FifthWheel }
    Holder { Nobody, Bot, Person }
    JointKind { Ball { swing }, Hinge { limits }, Fixed }
    LightKind { LowBeam, HighBeam, Brake, Reverse, Left, Right }
    PanelKind { Bumper, Boot, Bonnet, Door, Other }
    Shape { Box { size }, Sphere { radius }, Capsule { radius, length }, Hull { points } }
    Switch { Enable, Disable, Toggle, Reset }
    Command {
        SpawnCar(spawn),
        DespawnCar(car),
        SpawnProp(spawn),
        DespawnProp(body),
        Teleport { car, pose, speed },
        SetWorldPreset(preset),
        SetBehavior { car, behavior },
        Switch { car, components, switch },
        SetUpgrades { car, upgrades },
        ChangeCar { car, model },
        Refuel { car, litres },
        Repair(car),
        Retire(car),
        SetDamage { car, damage },
        Inflate(car),
        Join(spawn),
        Unjoin { body, other },
        SetMotion { body, velocity, angular_velocity },
        SwitchComponent { component, car, switch },
        SetGravity(gravity),
        SetBody { body, setting },
        ApplyImpulse { body, impulse, point },
        ApplyAngularImpulse { body, impulse },
        TeleportBody { body, pose },
        MoveTo { body, pose, seconds },
        TakeOut(car),
        PutBack(car),
        SpawnTrigger(spawn),
        MoveTrigger { trigger, pose, body },
        RemoveTrigger(trigger),
        SetMotor { body, other, motor },
        SetHolder { seat, holder },
        SetSeatCar { seat, car },
        SetSeatData { seat, data },
        SetMatchData(data),
        EndRound(result),
        Recharge { car, kwh },
        ChangeTyres(car),
    }
}

/// A list of its members' names, in alphabetical order.
impl Stored for Components {
    fn write(&self, out: &mut Vec<u8>) {
        let mut names: Vec<&str> = self.members().collect();
        names.sort_unstable();
        write_plain(&names, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let mut set = Self::NONE;
        for _ in 0..reader.length()? {
            let name = reader.name()?;
            set |= Self::named(name).ok_or_else(|| DecodeError::Unknown { owner: "Components", name: name.into() })?;
        }
        Ok(set)
    }

    fn check(&self, edition: Edition) -> Result<(), Invalid> {
        edition.check_choice(self)
    }
}

/// A list of its points.
impl Stored for Curve {
    fn write(&self, out: &mut Vec<u8>) {
        self.points().collect::<Vec<_>>().write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let points = Vec::<[Fx; 2]>::read(reader)?;
        // Each point is kept with its slope.
        reader.charge(points.len() * size_of::<Fx>())?;
        Ok(Self::new(points))
    }

    fn heap_bytes(&self) -> usize {
        self.points().len() * size_of::<[Fx; 3]>()
    }
}

impl<T: Stored> Stored for Grid<T> {
    fn write(&self, out: &mut Vec<u8>) {
        let Self { columns, rows, cells } = self;
        columns.write(out);
        rows.write(out);
        cells.write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self { columns: reader.plain()?, rows: reader.plain()?, cells: Vec::read(reader)? })
    }

    fn heap_bytes(&self) -> usize {
        self.cells.heap_bytes()
    }
}

/// Its name, version and settings as plain postcard, so neither it nor its `ComponentVersion` can gain a stored field.
/// The settings are the game's to lay out, and its version says how.
impl Stored for ComponentDef {
    fn write(&self, out: &mut Vec<u8>) {
        write_plain(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        reader.plain_with_text()
    }
}
