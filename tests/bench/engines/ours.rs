//! Rewheel, with every aid on.

use crate::engine::{CarReading, Engine, Layout};
use rewheel_core::math::Fx;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Snapshot, World};
use rewheel_tests::standard::{self, CIRCLING_SPEED, CIRCLING_STEER_DEG};
use rewheel_tests::{Pedals, controls, floats, fx};

pub struct Ours {
    pub world: World,
    inputs: Vec<Input>,
    /// The speed to hold; without one the throttle stays down.
    cruise: Option<Fx>,
}

impl Engine for Ours {
    type Saved = Snapshot;

    fn new(layout: Layout) -> Self {
        let (scene, cruise) = match layout {
            Layout::Circling(cars) => (standard::circling(cars), Some(fx(CIRCLING_SPEED))),
            Layout::PileUp { cars, crates } => (standard::crowd(cars, crates), None),
        };
        let steer = cruise.map_or(0.0, |_| CIRCLING_STEER_DEG / scene.content.cars[0].steering.lock_deg.to_f64());
        let world = scene.world();
        Self { inputs: vec![controls().throttle(1.0).steer(steer); world.car_slots()], world, cruise }
    }

    fn step(&mut self) {
        if let Some(wanted) = self.cruise {
            for (input, car) in self.inputs.iter_mut().zip(self.world.cars()) {
                input.throttle = Input::pedal_from(Fx::HALF.half() + (wanted - car.speed()).half());
            }
        }
        self.world.step(&self.inputs, &[]);
    }

    fn save(&self) -> Snapshot {
        self.world.save()
    }

    fn save_into(&self, saved: &mut Snapshot) {
        self.world.save_into(saved);
    }

    fn restore(&mut self, saved: &Snapshot) {
        self.world.restore(saved).expect("its own snapshot");
    }

    fn cars(&self) -> Vec<CarReading> {
        let reading = |car: rewheel_core::world::Car<'_>| CarReading {
            position: floats(car.pose().position),
            speed: car.speed().to_f64(),
            yaw_rate: car.yaw_rate().to_f64(),
        };
        self.world.cars().map(reading).collect()
    }
}
