//! How a football car moves. Its tyres and springs are Rewheel's; the rest is made for fun.

use crate::rules::Call;
use bytemuck::{Pod, Zeroable};
use rewheel_core::fx;
use rewheel_core::math::{Fx, Vec3};
use rewheel_core::world::game::Turn;
use rewheel_core::world::{Car, Command};
use serde::Serialize;

/// Which bytes of an input's `custom` are the game's buttons.
pub const JUMP: usize = 0;
pub const BOOST: usize = 1;

/// Accelerations are in m/s², and speeds in m/s.
const MOTOR: Fx = fx!(13);
const MOTOR_TOP_SPEED: Fx = fx!(24);
const ROCKET: Fx = fx!(14);
const ROCKET_TOP_SPEED: Fx = fx!(34);
/// How long a full tank of boost burns, in s.
const TANK: Fx = fx!(3);
const JUMP_SPEED: Fx = fx!(7);
/// Presses a car onto whatever its wheels are on.
const SUCTION: Fx = fx!(11);
/// In the air, the spring and the damper that turn a car's wheels down, in 1/s² and 1/s; and its steering, in rad/s².
const RIGHTING: Fx = fx!(24);
const SPIN_DAMPING: Fx = fx!(5);
const AIR_STEERING: Fx = fx!(12);

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Motor {
    /// What is in the tank, from 0 to 1.
    pub boost: Fx,
    /// 1 while the rocket burns.
    pub is_burning: u32,
    /// 1 while it drives on a wall.
    is_on_a_wall: u32,
}

impl Motor {
    pub const FRESH: Self = Self { boost: Fx::HALF, is_burning: 0, is_on_a_wall: 0 };
}

/// The mean normal of the level under a car, if at least two of its wheels are on that.
fn ground_under(car: Car<'_>) -> Option<Vec3> {
    let contacts = (0..car.wheels().len()).filter_map(|wheel| car.wheel_contact(wheel)).filter(|it| it.body.is_none());
    let (count, sum) = contacts.fold((0, Vec3::ZERO), |(count, sum), contact| (count + 1, sum + contact.normal));
    sum.normalized().filter(|_| count >= 2)
}

/// The rocket, the jump, the grip on walls and the control in the air.
pub fn push(car: Car<'_>, motor: &mut Motor, turn: &mut Turn<'_>) {
    let Some(chassis) = turn.world().body(car.body()) else { return };
    let input = turn.input(car);
    let axes = car.pose().rotation.basis();
    let mass = chassis.mass();

    motor.is_burning = (input.custom[BOOST] != 0 && motor.boost.is_positive()).into();
    if motor.is_burning != 0 {
        motor.boost = (motor.boost - turn.seconds() / TANK).max(Fx::ZERO);
        let thrust = if car.speed() < ROCKET_TOP_SPEED { ROCKET * mass } else { Fx::ZERO };
        turn.push(car.body(), axes.z * thrust);
    }

    let ground = ground_under(car);
    let is_on_a_wall = ground.is_some_and(|normal| normal.y < Fx::HALF);
    if is_on_a_wall && motor.is_on_a_wall == 0 {
        turn.announce(Call::WallRide as u16, Some(car), 0);
    }
    motor.is_on_a_wall = is_on_a_wall.into();
    match ground {
        // Prediction repeats the last input, so a button acts on its edge.
        Some(normal) if input.custom[JUMP] != 0 && car.input().custom[JUMP] == 0 => {
            turn.command(Command::ApplyImpulse { body: car.body(), impulse: normal * JUMP_SPEED * mass, point: None });
            turn.announce(Call::Jump as u16, Some(car), 0);
        }
        // On a wall the springs would otherwise carry nothing.
        Some(normal) => turn.push(car.body(), normal * -SUCTION * (Fx::ONE - normal.y.max(Fx::ZERO).half()) * mass),
        None => {
            // Upside down there is no shortest way round, so it rolls.
            let tilt = if axes.y.y < fx!(-0.5) { axes.z } else { axes.y.cross(Vec3::Y) };
            let steering = Vec3::Y * -AIR_STEERING * Fx::ratio(input.steer.into(), i16::MAX.into());
            let wanted = axes.to_local(tilt * RIGHTING + steering - car.angular_velocity() * SPIN_DAMPING);
            turn.twist(car.body(), axes.to_world(wanted.scale(chassis.gyration())) * mass);
        }
    }
}

/// A motor in each hub. The brake pedal reverses once the car has stopped.
pub fn turn_wheels(car: Car<'_>, turn: &mut Turn<'_>) {
    let input = turn.input(car);
    let pedals = Fx::ratio(i64::from(input.throttle) - i64::from(input.brake), u8::MAX.into());
    let is_braking = pedals * car.speed() < -Fx::ONE;
    let left = (Fx::ONE - car.speed().abs() / MOTOR_TOP_SPEED).max(Fx::ZERO);
    let def = car.def();
    let torque = MOTOR * def.chassis.mass * def.axle[0].wheel_radius / car.wheels().len() as i32;
    turn.edit_wheels(car, |_, wheel| {
        wheel.drive = if is_braking { Fx::ZERO } else { torque * pedals * left.sqrt() };
        wheel.brake = if is_braking { torque * pedals.abs() } else { Fx::ZERO };
    });
}
