//! Gets the vehicle going again after a spin, a crash or a fall.

use super::motion::Motion;
use super::{Decision, Demand, Mind};
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Buttons, Gear, Input};
use crate::world::{Car, World};

/// Below this speed, in m/s, it stands.
const STANDING: Fx = fx!(0.4);
/// After standing this long, in s, it is stuck. Time spent waiting for traffic counts a quarter.
const STUCK_AFTER: Fx = fx!(1.6);
/// Wanting more acceleration than this, in m/s², it is not waiting for traffic.
const PULLING_AWAY: Fx = fx!(0.3);
/// Below this speed, in m/s, it backs up rather than leave the road in a turn.
const MANOEUVRING_SPEED: Fx = fx!(6);
/// It backs up for between these times, in s.
const LEAST_REVERSING: Fx = fx!(2);
const MOST_REVERSING: Fx = fx!(5);
/// It backs up at this speed, in m/s, with at most this throttle.
const REVERSING_SPEED: Fx = fx!(3);
const REVERSING_THROTTLE: Fx = fx!(0.7);
/// Within this angle of the way to go, in rad, it stops backing up.
const ALIGNED: Fx = fx!(0.4);
/// Beyond this angle from the way to go, in rad, it cannot turn within the road.
const TOO_SHARP: Fx = fx!(1.1);
/// It respawns after this long without progress, in s. On its roof or past a missed checkpoint, time counts fourfold.
const RESPAWN_AFTER: Fx = fx!(20);
/// Below this cosine of its tilt, it lies on its side or roof.
const OVERTURNED: Fx = fx!(0.3);
/// It has fallen off the level when it drops faster than this, in m/s, from this far below its road, in m.
const FALLING_SPEED: Fx = fx!(10);
const FALLEN: Fx = fx!(12);
/// So many points along the route count as progress.
const LEAST_PROGRESS: Fx = fx!(3);
/// It asks for a repair from this much damage, or with a flat tyre.
const WRECKED: Fx = fx!(0.5);

/// The controls for backing up, while it must. `before` is the last input.
pub(super) fn back_up(
    motion: &Motion,
    demand: &Demand,
    before: Input,
    decision: Decision,
    mind: &mut Mind,
) -> Option<Input> {
    let speed = motion.speed;
    let [nose_overhangs, tail_overhangs] = demand.overhangs;
    let mut reversing = mind.reversing.get();
    if !reversing.is_positive() {
        let waited = if demand.acceleration > PULLING_AWAY { decision.seconds } else { decision.seconds / 4 };
        let stuck = if speed.abs() < STANDING && !demand.has_arrived { mind.stuck.get() + waited } else { Fx::ZERO };
        let has_no_room =
            demand.bearing.abs() > TOO_SHARP && nose_overhangs && (STANDING..MANOEUVRING_SPEED).contains(&speed);
        if stuck < STUCK_AFTER && !has_no_room {
            mind.stuck.set(stuck);
            return None;
        }
        mind.stuck.set(Fx::ZERO);
        reversing = Fx::ZERO;
    }
    reversing += if speed > STANDING { decision.seconds / 8 } else { decision.seconds };
    let is_done = demand.bearing.abs() < ALIGNED || tail_overhangs || speed.abs() < STANDING / 4;
    if reversing > MOST_REVERSING || reversing > LEAST_REVERSING && is_done {
        // It plans anew from where it has got to.
        (mind.reversing, mind.point) = Default::default();
        return None;
    }
    mind.reversing.set(reversing);
    if speed > STANDING {
        return Some(Input { throttle: 0, brake: u8::MAX, nitrous: 0, ..before });
    }
    // Going backward, steering right swings the nose to the left.
    let steer = Input::steer_from((demand.bearing * 3).limit(Fx::ONE));
    let throttle = Input::pedal_from(((REVERSING_SPEED + speed) / 3).clamp(Fx::ZERO, REVERSING_THROTTLE));
    Some(Input { steer, throttle, gear: Gear::Reverse.code(), ..Input::default() })
}

/// Presses respawn when nothing else has helped, and repair when the car is a wreck. The rules may ignore both.
pub(super) fn respawn_or_repair(
    world: &World,
    car: &Car<'_>,
    motion: &Motion,
    demand: &Demand,
    decision: Decision,
    mind: &mut Mind,
) -> Buttons {
    let has_missed = car.racer().is_some_and(|racer| racer.has_missed_a_checkpoint());
    if (demand.has_arrived || mind.progress.get() >= LEAST_PROGRESS) && !has_missed {
        (mind.time_without_progress, mind.progress) = Default::default();
    }
    let is_hopeless = motion.upright < OVERTURNED || has_missed;
    let counted = decision.seconds * if is_hopeless { 4 } else { 1 };
    mind.time_without_progress.set(mind.time_without_progress.get() + counted);
    let has_fallen = demand.depth > FALLEN && motion.velocity.y < -FALLING_SPEED && car.ground_grip().is_none();
    let rules = &world.definitions().content().rules;
    // A button acts as it goes down, so it must come up between two presses.
    if rules.respawn && (mind.time_without_progress.get() >= RESPAWN_AFTER || has_fallen && decision.is_one_in(2)) {
        *mind = Mind { caution: mind.caution, ..bytemuck::Zeroable::zeroed() };
        return Buttons::RESPAWN;
    }
    let is_wrecked = || car.damage() >= WRECKED || car.wheels().any(|wheel| wheel.flat);
    if rules.repair && decision.is_first_this_second() && is_wrecked() { Buttons::REPAIR } else { Buttons::default() }
}
