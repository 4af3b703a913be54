//! Rewheel, with every aid on.

use crate::engine::{CarReading, Engine, Layout, SAVES};
use rewheel_core::drivers::Drivers;
use rewheel_core::import::Scenario;
use rewheel_core::math::Fx;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Snapshot, World};
use rewheel_tests::standard::{self, CIRCLING_SPEED, CIRCLING_STEER_DEG};
use rewheel_tests::{Pedals, Scene, controls, floats, fx};

pub struct Ours {
    pub world: World,
    inputs: Vec<Input>,
    driving: Driving,
    saves: Vec<Snapshot>,
}

enum Driving {
    FlatOut,
    /// At this speed.
    Cruising(Fx),
    /// With what the drivers remembered at each save.
    Racing {
        drivers: Drivers,
        memories: Vec<Vec<u8>>,
    },
}

impl Ours {
    pub fn new(layout: Layout) -> Self {
        match layout {
            Layout::Circling(cars) => Self::circling(&standard::circling(cars)),
            Layout::PileUp { cars, crates } => {
                Self::driven(standard::crowd(cars, crates).world(), controls().throttle(1.0), Driving::FlatOut)
            }
        }
    }

    pub fn circling(scene: &Scene) -> Self {
        let steer = CIRCLING_STEER_DEG / scene.content.cars[0].steering.lock_deg.to_f64();
        Self::driven(scene.world(), controls().steer(steer), Driving::Cruising(fx(CIRCLING_SPEED)))
    }

    /// So many cars under the AI, on the built-in circuit.
    pub fn racing(cars: usize) -> Self {
        let text =
            format!("physics = 2\n[track]\nfile = 'demo'\nlaps = 9\n{}", "[[car]]\nmodel = 'coupe'\n".repeat(cars));
        let scenario = Scenario::from_toml(&text, "").expect("a sound scenario");
        let world = scenario.world().expect("a sound start");
        Self::driven(
            world,
            controls(),
            Driving::Racing { drivers: scenario.drivers, memories: vec![Vec::new(); SAVES] },
        )
    }

    fn driven(world: World, input: Input, driving: Driving) -> Self {
        Self { inputs: vec![input; world.car_slots()], saves: vec![world.save(); SAVES], world, driving }
    }
}

impl Engine for Ours {
    fn step(&mut self) {
        match &mut self.driving {
            Driving::FlatOut => {}
            Driving::Cruising(wanted) => {
                for (input, car) in self.inputs.iter_mut().zip(self.world.cars()) {
                    input.throttle = Input::pedal_from(Fx::HALF.half() + (*wanted - car.speed()).half());
                }
            }
            Driving::Racing { drivers, .. } => drivers.inputs(&self.world, &mut self.inputs),
        }
        self.world.step(&self.inputs, &[]);
    }

    fn save(&mut self, slot: usize) {
        self.world.save_into(&mut self.saves[slot]);
        if let Driving::Racing { drivers, memories } = &mut self.driving {
            drivers.memory_bytes().clone_into(&mut memories[slot]);
        }
    }

    fn restore(&mut self, slot: usize) {
        self.world.restore(&self.saves[slot]).expect("its own snapshot");
        if let Driving::Racing { drivers, memories } = &mut self.driving {
            drivers.set_memory_bytes(&memories[slot]).expect("its own memory");
        }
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
