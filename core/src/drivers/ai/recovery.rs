//! Gets the car going again after a spin or a crash.

use super::{Decision, Wish};
use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{Buttons, Gear, Input};

/// Below this speed, in m/s, for this long, in s, it is stuck. Waiting for traffic counts a quarter.
const STANDING: Fx = fx!(0.4);
const PATIENCE: Fx = fx!(1.6);
/// It backs up for at least and at most this long, in s, and at this speed, in m/s.
const LEAST_REVERSING: Fx = fx!(2);
const MOST_REVERSING: Fx = fx!(5);
const REVERSING_SPEED: Fx = fx!(3);
/// Within this angle of the way to go, in rad, it drives on; beyond the second it cannot turn within the road.
const ALIGNED: Fx = fx!(0.4);
const ASKEW: Fx = fx!(1.1);
/// It respawns after this long, in s, without getting on by so many points of the route. On its roof, time counts
/// fourfold.
const GIVING_UP: Fx = fx!(20);
const HEADWAY: Fx = fx!(3);
/// It asks for a repair from this much damage, or with a flat tyre.
const WRECKED: Fx = fx!(0.5);

impl Decision<'_> {
    /// The controls for backing up, while it must.
    pub(super) fn recover(&mut self, wish: &Wish) -> Option<Input> {
        let (speed, [nose_out, tail_out]) = (self.motion.speed, wish.overhang);
        let mut reversing = self.memory.reversing.get();
        if !reversing.is_positive() {
            let waited = if wish.acceleration > fx!(0.3) { self.seconds } else { self.seconds / 4 };
            let stuck =
                if speed.abs() < STANDING && !wish.arrived { self.memory.stuck.get() + waited } else { Fx::ZERO };
            self.memory.stuck.set(stuck);
            let no_room = wish.bearing.abs() > ASKEW && nose_out > Fx::ONE && (STANDING..fx!(6)).contains(&speed);
            if stuck < PATIENCE && !no_room {
                return None;
            }
            self.memory.stuck = Packed::ZERO;
            reversing = Fx::ZERO;
        }
        reversing += if speed > STANDING { self.seconds / 8 } else { self.seconds };
        let done = wish.bearing.abs() < ALIGNED || tail_out > Fx::ONE || speed.abs() < STANDING / 4;
        if reversing > MOST_REVERSING || reversing > LEAST_REVERSING && done {
            self.memory.reversing = Packed::ZERO;
            return None;
        }
        self.memory.reversing.set(reversing);
        if speed > STANDING {
            return Some(Input { throttle: 0, brake: u8::MAX, ..self.memory.input });
        }
        // Going backward, steering right swings the nose to the left.
        let steer = Input::steer_from((wish.bearing * 3).limit(Fx::ONE));
        let throttle = Input::pedal_from(((REVERSING_SPEED + speed) / 3).clamp(Fx::ZERO, fx!(0.7)));
        Some(Input { steer, throttle, gear: Gear::Reverse.code(), ..Input::default() })
    }

    /// Presses respawn when nothing else has helped, and repair when the car is a wreck. The rules may ignore both.
    pub(super) fn call_for_help(&mut self, wish: &Wish) -> Buttons {
        let missed = self.car.racer().is_some_and(|racer| racer.has_missed_a_checkpoint());
        if wish.arrived || self.memory.headway.get() >= HEADWAY && !missed {
            (self.memory.fruitless, self.memory.headway) = (Packed::ZERO, Packed::ZERO);
        }
        let hopeless = self.motion.upright < fx!(0.3) || missed;
        self.memory.fruitless.set(self.memory.fruitless.get() + self.seconds * if hopeless { 4 } else { 1 });
        let rules = &self.world.definitions().content().rules;
        if self.memory.fruitless.get() >= GIVING_UP && rules.respawn {
            let memory = &mut *self.memory;
            (memory.fruitless, memory.headway, memory.reversing, memory.stuck) = Default::default();
            (memory.point, memory.nudge) = Default::default();
            return Buttons::RESPAWN;
        }
        let wrecked = || self.car.damage() >= WRECKED || self.car.wheels().any(|wheel| wheel.flat);
        if rules.repair && self.is_on_the_second() && wrecked() { Buttons::REPAIR } else { Buttons::default() }
    }
}
