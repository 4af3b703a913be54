//! The structs and enums of the first release. Only the `later` lists may change.

use super::{Choice, Mirrored};
use crate::body::{BodySetting, Locks, PropDef};
use crate::collision::{Trigger, TriggerSpawn};
use crate::damage::{Damage, Fixing, PanelDamage, WheelDamage};
use crate::geometry::{Level, Mesh, Part, Plane, Shape, Solid, Terrain};
use crate::math::Fx;
use crate::replay::{CarResult, Ending};
use crate::solver::{JointKind, JointMotor, JointSpawn};
use crate::vehicle::*;
use crate::world::race::{Checkpoint, Course, Rules};
use crate::world::{CarSpawn, Content, Holder, PropSpawn, RoundResult, Side, Start};
use crate::{Invalid, fx};
use alloc::format;

/// Each entry is `Name { field, number [least, most], .. } later { new_field, .. };`, or `Name;` for a new struct.
macro_rules! records {
    ($(
        $name:ident $(
            { $($field:ident $([$low:literal, $high:literal])?),+ $(,)? }
            $(later { $($later:ident),* $(,)? })?
            $(with { $($item:item)* })?
        )?;
    )+) => {
        $(
            impl Mirrored for $name {
                const FORMAT_1_FIELDS: &'static [&'static str] = &[$($(stringify!($field)),+)?];
                const PHYSICS_1_RANGES: &'static [(&'static str, Fx, Fx)] =
                    &[$($($((stringify!($field), fx!($low), fx!($high)),)?)+)?];
                $($($($item)*)?)?
            }

            $(const _: fn(&$name) = |$name { $($field: _,)+ $($($later: _,)*)? }| {};)?
        )+

        #[cfg(feature = "import")]
        pub(super) const RECORDS: &[(&str, &[&str])] = &[$((stringify!($name), $name::FORMAT_1_FIELDS)),+];
    };
}

records! {
    Content { physics, tick_rate, rules, surfaces, level, triggers, presets, cars, props, course, components }
    later { gravity } with {
        fn embeds_format_2(&self) -> bool {
            self.physics > 1
        }
    };
    Rules { countdown, finish_timeout, contact, respawn, repair, track_limits, cars, upgrades, presets }
    later { seats, drawn_seed };
    Level { planes, solids, meshes, terrains };
    Plane { point, normal, surface };
    Solid { part, surface };
    Part { shape, pose };
    Mesh { vertices, triangles, surfaces };
    Terrain { position, size, heights, paint };
    Trigger { part, mask } later { name };
    TriggerSpawn;
    PropDef { name, parts, mass, surface, friction, restitution, layers, mask }
    later { gravity_scale, gravity, damping, angular_damping, speed_limit, spin_limit, lock };
    Locks;
    Course { checkpoints, closed, laps, road };
    Checkpoint { pose, width, height, ends_sector, section };
    Start { seed, preset, commands };
    CarSpawn { model, pose, speed, behavior, enable, disable, towed_by, upgrades };
    PropSpawn { model, pose, velocity, angular_velocity };
    JointSpawn { body, other, kind, anchor, axis, collide } later { motor, break_force, break_torque };
    JointMotor;
    Damage { layout, dents, panels, wheels, lights };
    PanelDamage { strength, fixing };
    WheelDamage { push, flat, detached };
    CarResult { car, model, laps, invalid_laps, finished, time, place };
    Ending { tick, checksum, trail, cars };
    RoundResult;
    Side;

    AbsDef { slip [0.01, 0.9], rear_share [0.1, 1.5], least_speed [0.5, 30] } later { split_allowance };
    AeroDef { drag_area [0, 50], downforce_area [-20, 50], balance [0, 1] } later { slipstream };
    AidStrengths {
        abs [0, 4], tcs [0, 4], esp [0, 4], steering_helper [0, 4], traction_helper [0, 4], angular_drag [0, 4],
    };
    AxleDef {
        offset [-20, 20], track [0.3, 6], steer [-1, 1], spring [100, 20000000], damper [0, 2000000],
        anti_roll [0, 50000000], bump [0.01, 1], droop [0.01, 1], brake_torque [0, 1000000],
        handbrake_torque [0, 1000000], wheel_radius [0.08, 1.5], wheel_width [0.02, 1.5], wheel_inertia [0.005, 5000],
        forward, sideways, flat_radius, flat_grip,
    } later {
        bump_damper, rebound_damper, wheel_mass, tyre_spring, roll_centre, camber_deg, camber_gain_deg, toe_deg,
        caster_deg, scrub_radius, rake_deg, crown_radius,
    };
    BatteryDef;
    CarDef {
        name, chassis, aero, steering, tyre, axle, engine, turbo, clutch, gearbox, differential, limiter, nitrous,
        fuel, abs, tcs, esp, helpers, upgrades, hitch, coupling, light, panel, damage, enable, disable,
    } later { motor, battery, centre_differential, retarder, rider, tracks } with {
        fn check_physics_1_limits(&self) -> Result<(), Invalid> {
            check_axle_count(self)
        }
    };
    CentreDifferentialDef;
    ChassisBox;
    ChassisDef {
        mass [20, 100000], mass_height [0.05, 4], size, clearance [0.01, 3], inertia, hull, friction [0, 4],
        restitution [0, 1], layers, mask,
    } later { boxes };
    ClutchDef { mode, capacity [0.1, 10], launch [0, 0.9] };
    CouplingDef { position, swing_deg [10, 170] } later { leg };
    DamageDef {
        mask, least_speed [1, 100], dents, panels, wheels, lights, dent_limit [0, 20], weigh_panels,
        wheel_limit [0.01, 2], wheels_detach, debris_time [0.1, 3600], repair_time [0, 200],
    };
    DamageRule { multiplier [0, 100], radius [0.05, 20] };
    DifferentialDef { axle, kind, final_drive [0.1, 30], share [0.01, 100], lock [0, 1], preload [0, 100000] }
    later { lockable };
    DriftDef {
        least_speed [3, 100], most_speed [3, 400], yaw [0, 20], throttle_share [0, 1], forward_push [0, 30],
        sideways_push [0, 30], front_grip_loss [0, 0.9], rear_grip_loss [0, 0.9], onset [0.1, 50], recovery [0.1, 50],
        yaw_rate_cap [0.1, 10], angle_deg [5, 90], hold [0, 50], damping [0, 10], counter_steer_boost [0, 5],
        keep_momentum [0, 1],
    };
    EngineDef {
        torque, idle_rpm [100, 6000], max_rpm [500, 25000], inertia [0.002, 200], braking [0, 1],
        brake_override [0, 1], start_time [0, 10],
    };
    EspDef { yaw_slack [0, 2], slide_slack_deg [0, 60], response [0, 50], least_speed [3, 50] };
    FuelDef { capacity [0.001, 5000], idle_use [0, 1000], load_use [0, 100] };
    GearboxDef {
        mode, ratios, reverse [0.1, 30], efficiency [0.1, 1], shift_time [0, 5], upshift_rpm [200, 25000],
        downshift_rpm [100, 25000],
    } later { low_range, holds_downhill };
    HelpersDef { steering [0, 15], traction [0, 15], angular_drag [0, 15] };
    HitchDef { position, reach [0, 5], speed [0, 50] } later { kind };
    LightDef { kind, position, unbreakable };
    LimiterDef { top_speed [0.5, 400], by_gear, reverse [0.5, 400], release_gap [0, 10] };
    LoadCurves;
    MotorDef;
    NitrousDef { boost [0, 3], duration [0.1, 3600], recharge_time [0, 3600] };
    PanelDef { kind, position, size, mass [0.1, 2000], hinge, hinge_axis, swing_deg [0, 180], loose, detachable };
    Preset {
        name, aids, drift, steering, throttle_rate [0.1, 100], differential, upshift [0.4, 0.99],
        upshift_rpm [500, 25000], shift_time [0, 5], front_tyre, rear_tyre, least_anti_roll [0, 50000000],
    };
    RetarderDef;
    RiderDef;
    Spoiler { drag_area [0, 10], downforce_area [0, 10] };
    SteeringDef { lock_deg [0, 70], ackermann [0, 1], trail [0, 0.5] };
    SteeringFeel { lock, sensitivity [0.1, 100], counter_steer [0, 1.5], limit [0.3, 10] };
    Surface {
        name, forward_grip [0, 10], sideways_grip [0, 10], damping [0, 10000], slip_threshold [0, 10], deflates,
        volume [0, 10], particle, sound, skid_mark,
    } later { rolling_resistance };
    TcsDef { slip_share [0.1, 10] };
    TracksDef;
    TurboDef { boost [0, 3], lag [0.01, 10], full_rpm [200, 25000] };
    TyreCurves { forward, sideways };
    TyreDef { forward, sideways, rolling_resistance [0, 0.5], load_sensitivity [0, 0.5] } later {
        camber_stiffness, relaxation_length, by_load, heat, wear,
    };
    TyreHeatDef;
    TyreWearDef;
    UpgradeDef { engine, brakes, handling, top_speed, wheels, spoilers, ride_height [0, 0.3] };
    WheelSet { radius [0.7, 1.4], grip [0.1, 2], inertia [0.5, 3] };
}

fn check_axle_count(car: &CarDef) -> Result<(), Invalid> {
    const MOST_AXLES: usize = 4;
    let count = car.axle.len();
    let fewest = if car.coupling.is_some() { 1 } else { 2 };
    if (fewest..=MOST_AXLES).contains(&count) {
        return Ok(());
    }
    let problem = format!("has {count} entries; a car needs 2 to 4, and a trailer with a [coupling] 1 to 4");
    Err(Invalid::new("axle", problem))
}

/// Each entry is `Name { Variant, .. } later { NewVariant, .. };`, or `Name {} later { .. };` for a new enum.
///
/// These enums derive serde, whose binary formats go by a variant's index. So a new variant is declared last.
macro_rules! enums {
    ($($name:ident { $($variant:ident),* } $(later { $($later:ident),* $(,)? })?;)+) => {$(
        impl Choice for $name {
            fn later_name(&self) -> Option<&'static str> {
                match self {
                    $(Self::$variant { .. } => None,)*
                    $($(Self::$later { .. } => Some(stringify!($later)),)*)?
                }
            }
        }
    )+

        #[test]
        fn variants_keep_their_indices() {$(
            let declared = tests::declared_variants::<$name>();
            let mirrored: &[&str] = &[$(stringify!($variant)),*];
            for (declared, mirrored) in declared.iter().zip(mirrored) {
                assert_eq!(declared.replace('_', ""), mirrored.to_lowercase(), "in {}", stringify!($name));
            }
            assert!(declared.len() >= mirrored.len());
        )+}
    };
}

enums! {
    Behavior { World, Ignore, Own };
    BodySetting {} later {
        GravityScale, Gravity, Damping, AngularDamping, SpeedLimit, SpinLimit, Mass, Layers, Mask, Lock,
    };
    ClutchMode { Automatic, Manual };
    DifferentialKind { Open, Limited, Locked, Direct };
    Fixing { Locked, Loose, Detached };
    GearboxMode { Manual, Automatic, Dnrp };
    HitchKind { Ball } later { FifthWheel };
    Holder {} later { Nobody, Bot, Person };
    JointKind { Ball, Hinge } later { Fixed };
    LightKind { LowBeam, HighBeam, Brake, Reverse, Left, Right };
    PanelKind { Bumper, Boot, Bonnet, Door, Other };
    Shape { Box, Sphere, Capsule, Hull };
    Switch { Enable, Disable, Toggle, Reset };
}

#[cfg(test)]
mod tests {
    use serde::de::value::Error;
    use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};

    /// A deserializer that only notes which variants it is asked to choose from.
    struct Probe<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for Probe<'_> {
        type Error = Error;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            Err(Error::custom("it holds no value"))
        }

        fn deserialize_enum<V: Visitor<'de>>(
            self,
            _: &'static str,
            variants: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Error> {
            *self.0 = variants;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map struct identifier ignored_any
        }
    }

    pub fn declared_variants<T: DeserializeOwned>() -> &'static [&'static str] {
        let mut variants: &[&str] = &[];
        assert!(T::deserialize(Probe(&mut variants)).is_err());
        variants
    }
}
