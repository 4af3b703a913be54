//! A game's component that uses every part of a [`Turn`].

use bytemuck::{Pod, Zeroable};
use rewheel_core::math::{Fx, Pose, Vec3};
use rewheel_core::world::game::{Component, State, Turn};
use rewheel_core::world::{BodyId, Car, Content, EventKind, PropSpawn, World};
use rewheel_core::{Invalid, fx, geometry::Ray};
use serde::{Deserialize, Serialize};

/// Gadgets on every car, each worked by one bit of its input's first custom byte.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gadgets {
    /// Of the rocket, in N.
    pub thrust: Fx,
    /// Of the motor in each hub, in N·m.
    pub hub_torque: Fx,
}

/// What [`Gadgets`] keeps for the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Tally {
    /// How often it has started.
    pub starts: u32,
    /// For how many ticks it has run.
    pub ticks: u32,
    /// The collisions that it has seen.
    pub crashes: u32,
    /// The last prop that it dropped.
    pub dropped: BodyId,
}

/// What [`Gadgets`] keeps for each car.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Fittings {
    /// How far below the centre of mass the level is, in m; 0 if it is out of reach.
    pub altitude: Fx,
    /// For how many ticks the rocket has burnt.
    pub burnt: u32,
    /// Drawn when it starts, from 1 to 1,000.
    pub serial: u32,
}

impl Gadgets {
    /// Pushes the car forward.
    pub const ROCKET: u8 = 1;
    /// Drives every wheel.
    pub const HUB_MOTORS: u8 = 2;
    /// Takes away the tyres' grip.
    pub const SKATES: u8 = 4;
    /// Drops the content's first prop behind the car as it goes down, and announces that.
    pub const DROP: u8 = 8;
    /// Swaps left and right.
    pub const MIRROR: u8 = 16;
    /// Turns the car to the left, with the rocket's thrust on a lever of 1 m.
    pub const TWIST: u8 = 32;
    /// Lifts the nose with the rocket's thrust, once the tick's motion is over.
    pub const WHEELIE: u8 = 64;
    /// Turns every wheel to the left.
    pub const CRAB: u8 = 128;
}

impl Default for Gadgets {
    fn default() -> Self {
        Self { thrust: fx!(3000), hub_torque: fx!(100) }
    }
}

impl Component for Gadgets {
    const NAME: &str = "gadgets";
    const VERSION: u32 = 1;
    type World = Tally;
    type Car = Fittings;

    fn validate(&self, _: &Content) -> Result<(), Invalid> {
        let sound = self.thrust.abs() <= fx!(1000000);
        sound.then_some(()).ok_or_else(|| Invalid::new("thrust", "must be within 1 MN"))
    }

    fn check_car(&self, state: &Fittings) -> Result<(), Invalid> {
        (state.serial <= 1000).then_some(()).ok_or_else(|| Invalid::new("serial", "is above 1,000"))
    }

    fn start(&self, _: &mut Turn<'_>, state: &mut State<'_, Self>) {
        state.world().starts = state.world().starts.wrapping_add(1);
    }

    fn start_car(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>, car: Car<'_>) {
        state.car(car).serial = 1 + turn.random().below(1000);
    }

    fn before(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        for car in turn.cars() {
            let (mut input, pose) = (turn.input(car), car.pose());
            let (held, pressed) = (input.custom[0], input.custom[0] & !car.input().custom[0]);
            if held & Self::ROCKET != 0 {
                state.car(car).burnt = state.car(car).burnt.wrapping_add(1);
                turn.push(car.body(), pose.rotation.rotate(Vec3::Z) * self.thrust);
            }
            if held & Self::TWIST != 0 {
                turn.twist(car.body(), Vec3::Y * self.thrust);
            }
            if pressed & Self::DROP != 0 {
                turn.command(PropSpawn::new(0, Pose::at(pose.to_world(Vec3::Z * fx!(-5)))));
                turn.announce(7, Some(car), state.car(car).serial.into());
            }
            if held & Self::MIRROR != 0 {
                input.steer = input.steer.saturating_neg();
                turn.set_input(car, input);
            }
        }
    }

    fn wheels(&self, turn: &mut Turn<'_>, _: &mut State<'_, Self>) {
        for car in turn.cars() {
            let held = turn.input(car).custom[0];
            turn.edit_wheels(car, |_, wheel| {
                if held & Self::HUB_MOTORS != 0 {
                    wheel.drive = self.hub_torque;
                }
                if held & Self::CRAB != 0 {
                    wheel.steer_angle = fx!(0.2);
                }
                if held & Self::SKATES != 0 {
                    wheel.grip = [Fx::ZERO; 2];
                }
            });
        }
    }

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let (world, tally) = (turn.world(), state.world());
        let crashes = world.events().iter().filter(|event| matches!(event.kind, EventKind::Collision { .. }));
        (tally.ticks, tally.crashes) =
            (tally.ticks.wrapping_add(1), tally.crashes.wrapping_add(crashes.count() as u32));
        for car in turn.cars() {
            if turn.input(car).custom[0] & Self::WHEELIE != 0 {
                turn.push_at(car.body(), Vec3::Y * self.thrust, car.pose().to_world(Vec3::Z));
            }
            let ground = world.cast_ray_where(&Ray::new(car.pose().position, -Vec3::Y, fx!(20)), |_| false);
            state.car(car).altitude = ground.map_or(Fx::ZERO, |hit| hit.distance);
        }
    }

    fn spawned(&self, _: &mut Turn<'_>, state: &mut State<'_, Self>, body: BodyId) {
        state.world().dropped = body;
    }

    fn debug_lines(&self, world: &World, line: &mut dyn FnMut(Vec3, Vec3)) {
        for car in world.cars() {
            let altitude = car.state_of::<Self>().map_or(Fx::ZERO, |state| state.altitude);
            line(car.pose().position, car.pose().position - Vec3::Y * altitude);
        }
    }
}
