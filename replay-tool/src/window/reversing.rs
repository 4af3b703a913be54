//! Works the selector of a D-N-R-P gearbox from the pedals, as an `automatic` does by itself.

use rewheel_core::math::Fx;
use rewheel_core::vehicle::{Buttons, Gear, GearboxMode, Input};
use rewheel_core::world::Car;

/// A car that is slower than this, in m/s, may change between drive and reverse.
const STANDSTILL: Fx = Fx::HALF;

#[derive(Default)]
pub(super) struct Reversing {
    /// The brake has been up at a standstill, so that pressing it is pressing it anew.
    is_armed: bool,
    is_on: bool,
}

impl Reversing {
    pub fn apply(&mut self, mut input: Input, car: Car<'_>) -> Input {
        let shifts = [Buttons::SHIFT_UP, Buttons::SHIFT_DOWN].into_iter().any(|it| input.buttons.contains(it));
        if car.def().gearbox.mode != GearboxMode::Dnrp || shifts {
            *self = Self::default();
            return input;
        }
        let brakes = input.brake > 0;
        let drives = input.throttle > 0;
        let is_still = car.speed().abs() < STANDSTILL;
        if self.is_on && drives && !brakes && car.speed() > -STANDSTILL {
            self.is_on = false;
            input.gear = Gear::Drive.code();
        }
        self.is_on |= self.is_armed && is_still && brakes && !drives;
        self.is_armed = is_still && !brakes;
        if self.is_on {
            std::mem::swap(&mut input.throttle, &mut input.brake);
            input.gear = Gear::Reverse.code();
        }
        input
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rewheel_core::import::Scenario;

    #[test]
    fn the_brake_stops_a_car_and_only_a_second_press_reverses_it() {
        let scenario = Scenario::from_toml("plane = [{}]\ncar = [{ model = 'coupe', speed = 9 }]", ".").unwrap();
        let mut world = scenario.world().unwrap();
        let mut reversing = Reversing::default();
        let mut hold = |throttle, brake| {
            for _ in 0..180 {
                let input = reversing.apply(Input { throttle, brake, ..Input::default() }, world.car(0).unwrap());
                world.step(&[input], &[]);
            }
            world.car(0).unwrap().speed().to_f64()
        };
        assert!(hold(0, 255).abs() < 0.01 && hold(0, 0).abs() < 0.5);
        assert!(hold(0, 255) < -4.0);
        assert!(hold(255, 0) > 2.0);
    }
}
