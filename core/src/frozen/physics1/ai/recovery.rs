//! Gets the car going again after a spin or a crash.

use super::{Decision, Demand};
use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{Buttons, Gear, Input};

/// Below this speed, in m/s, it stands.
const STANDING: Fx = fx!(0.4);
/// After standing this long, in s, it is stuck. Time spent waiting for traffic counts a quarter.
const STUCK_AFTER: Fx = fx!(1.6);
/// Wanting more acceleration than this, in m/s², it is not waiting for traffic.
const PULLING_AWAY: Fx = fx!(0.3);
/// Below this speed, in m/s, it backs up rather than leave the road in a turn.
const MANOEUVRING_SPEED: Fx = fx!(6);
/// It backs up for at least this long, in s.
const LEAST_REVERSING: Fx = fx!(2);
/// It backs up for at most this long, in s.
const MOST_REVERSING: Fx = fx!(5);
/// The most throttle in reverse.
const REVERSING_THROTTLE: Fx = fx!(0.7);
/// It backs up at this speed, in m/s.
const REVERSING_SPEED: Fx = fx!(3);
/// Within this angle of the way to go, in rad, it stops backing up.
const ALIGNED: Fx = fx!(0.4);
/// Beyond this angle from the way to go, in rad, it cannot turn within the road.
const TOO_SHARP: Fx = fx!(1.1);
/// It respawns after this long without progress, in s. On its roof or past a missed checkpoint, time counts fourfold.
const RESPAWN_AFTER: Fx = fx!(20);
/// Below this cosine of its tilt, it lies on its side or roof.
const OVERTURNED: Fx = fx!(0.3);
/// So many points along the route count as progress.
const HEADWAY: Fx = fx!(3);
/// It asks for a repair from this much damage, or with a flat tyre.
const WRECKED: Fx = fx!(0.5);

impl Decision<'_> {
    /// The controls for backing up, while it must.
    pub(super) fn recover(&mut self, demand: &Demand) -> Option<Input> {
        let speed = self.motion.speed;
        let mut reversing = self.memory.reversing.get();
        if !reversing.is_positive() {
            let waited = if demand.acceleration > PULLING_AWAY { self.seconds } else { self.seconds / 4 };
            let stuck =
                if speed.abs() < STANDING && !demand.arrived { self.memory.stuck.get() + waited } else { Fx::ZERO };
            self.memory.stuck.set(stuck);
            let no_room = demand.bearing.abs() > TOO_SHARP
                && demand.overhang.nose > Fx::ONE
                && (STANDING..MANOEUVRING_SPEED).contains(&speed);
            if stuck < STUCK_AFTER && !no_room {
                return None;
            }
            self.memory.stuck = Packed::ZERO;
            reversing = Fx::ZERO;
        }
        reversing += if speed > STANDING { self.seconds / 8 } else { self.seconds };
        let done = demand.bearing.abs() < ALIGNED || demand.overhang.tail > Fx::ONE || speed.abs() < STANDING / 4;
        if reversing > MOST_REVERSING || reversing > LEAST_REVERSING && done {
            self.memory.reversing = Packed::ZERO;
            return None;
        }
        self.memory.reversing.set(reversing);
        if speed > STANDING {
            return Some(Input { throttle: 0, brake: u8::MAX, ..self.memory.input });
        }
        // Going backward, steering right swings the nose to the left.
        let steer = Input::steer_from((demand.bearing * 3).limit(Fx::ONE));
        let throttle = Input::pedal_from(((REVERSING_SPEED + speed) / 3).clamp(Fx::ZERO, REVERSING_THROTTLE));
        Some(Input { steer, throttle, gear: Gear::Reverse.code(), ..Input::default() })
    }

    /// Presses respawn when nothing else has helped, and repair when the car is a wreck. The rules may ignore both.
    pub(super) fn respawn_or_repair(&mut self, demand: &Demand) -> Buttons {
        let missed = self.car.racer().is_some_and(|racer| racer.has_missed_a_checkpoint());
        if demand.arrived || self.memory.headway.get() >= HEADWAY && !missed {
            self.memory.fruitless = Packed::ZERO;
            self.memory.headway = Packed::ZERO;
        }
        let hopeless = self.motion.upright < OVERTURNED || missed;
        self.memory.fruitless.set(self.memory.fruitless.get() + self.seconds * if hopeless { 4 } else { 1 });
        let rules = &self.world.definitions().content().rules;
        if self.memory.fruitless.get() >= RESPAWN_AFTER && rules.respawn {
            let memory = &mut *self.memory;
            (memory.fruitless, memory.headway, memory.reversing, memory.stuck) = Default::default();
            (memory.point, memory.nudge) = Default::default();
            return Buttons::RESPAWN;
        }
        let wrecked = || self.car.damage() >= WRECKED || self.car.wheels().any(|wheel| wheel.flat);
        if rules.repair && self.is_first_this_second() && wrecked() { Buttons::REPAIR } else { Buttons::default() }
    }
}
