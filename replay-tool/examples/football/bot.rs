//! The driver of a seat that no player holds. Every peer runs it, so it computes in fixed point.

use crate::driving::{BOOST, JUMP};
use crate::rules::{BALL_RADIUS, Football, attack_of, ball, team_of};
use rewheel_core::fx;
use rewheel_core::math::{Fx, Vec3};
use rewheel_core::vehicle::Input;
use rewheel_core::world::game::BotMemory;
use rewheel_core::world::{Car, Seat, World};

/// Bytes of its memory: for how many ticks it has got nowhere, and for how many more it backs away.
const STUCK: usize = 0;
const BACKING: usize = 1;
const PATIENCE: u8 = 40;

fn flat(vector: Vec3) -> Vec3 {
    Vec3 { y: Fx::ZERO, ..vector }
}

/// Where a car should head. The team's nearest to the ball goes round behind it, and the other stays back.
fn target(rules: &Football, world: &World, seat: Seat<'_>, car: Car<'_>) -> Option<Vec3> {
    let ball = ball(world)?;
    let distance = |car: Car<'_>| car.pose().position.distance(ball.pose().position);
    let team = world.seats().filter(|&other| team_of(other) == team_of(seat));
    let nearest =
        team.filter_map(|seat| seat.car()).filter(|car| !car.is_taken_out()).min_by_key(|&car| distance(car))?;
    let goal = Vec3::Z * (rules.goal_line + fx!(3)) * attack_of(team_of(seat));
    let lead = (distance(car) / 30).min(Fx::ONE);
    let place = flat(ball.pose().position + ball.velocity() * lead);
    if nearest.id() != car.id() {
        return Some(place.lerp(-goal, fx!(0.55)));
    }
    let shot = (goal - place).normalized()?;
    let approach = flat(place - car.pose().position).normalized()?;
    // The worse the car stands for the shot, the further behind the ball it aims, and it passes beside it to get there.
    let error = (Fx::ONE - approach.dot(shot)).min(Fx::ONE);
    let beside = flat(shot.cross(Vec3::Y));
    let side = if approach.dot(shot).is_positive() { Fx::ZERO } else { -beside.dot(approach).signum() * 4 };
    Some(place - shot * (BALL_RADIUS + distance(car).min(fx!(24)) * error.sqrt() * fx!(0.6)) + beside * side)
}

pub fn drive(rules: &Football, world: &World, seat: Seat<'_>, memory: &mut BotMemory) -> Option<Input> {
    let car = seat.car()?;
    let Some(target) = target(rules, world, seat, car) else { return Some(Input::default()) };
    let ahead = car.pose().to_local(target);
    let bearing = ahead.x.atan2(ahead.z);
    let steer = ((-bearing * 3).limit(Fx::ONE) * i32::from(i16::MAX)).round() as i16;

    let is_in_play = world.state_of::<Football>()?.pause.is_zero();
    memory[STUCK] = if is_in_play && car.speed().abs() < Fx::ONE { memory[STUCK].saturating_add(1) } else { 0 };
    if memory[STUCK] > PATIENCE && memory[BACKING] == 0 {
        memory[BACKING] = PATIENCE + 20;
    }
    if memory[BACKING] > 0 {
        memory[BACKING] -= 1;
        memory[STUCK] = 0;
        return Some(Input { steer: -steer, brake: u8::MAX, ..Input::default() });
    }

    let is_lined_up = bearing.abs() < fx!(0.2);
    let pace = if bearing.abs() > fx!(0.7) { fx!(9) } else { fx!(14) + ahead.z };
    let mut input = Input { steer, ..Input::default() };
    *(if car.speed() < pace { &mut input.throttle } else { &mut input.brake }) = u8::MAX;
    let to_the_ball = car.pose().to_local(ball(world)?.pose().position);
    let is_overhead = flat(to_the_ball).shorter_than(fx!(6)) && (fx!(2.2)..fx!(5)).contains(&to_the_ball.y);
    input.custom[BOOST] = (is_lined_up && car.speed() < pace).into();
    input.custom[JUMP] = (is_overhead && to_the_ball.z.is_positive()).into();
    Some(input)
}
