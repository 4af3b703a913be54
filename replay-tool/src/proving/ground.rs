//! One car alone on a plane, and a driver who holds a speed.

use anyhow::{Result, ensure};
use rewheel_core::geometry::Plane;
use rewheel_core::math::{Fx, Pose, Vec3};
use rewheel_core::vehicle::{Behavior, CarDef, ClutchMode, Components, Gear, GearboxMode, Input, Preset};
use rewheel_core::world::{Car, CarSpawn, Command, Definitions, Edition, Start, World};
use std::sync::Arc;

/// A car that leans further, in radians, is on its way over.
const TIPPED: f64 = 0.45;
/// The same for a two-wheeler.
const FALLEN: f64 = 1.1;
/// A car that slides at a greater angle, in radians, has spun.
const SPUN: f64 = 0.3;

pub(crate) struct ProvingGround {
    definitions: Arc<Definitions>,
    behavior: Behavior,
}

impl ProvingGround {
    /// The test driver shifts as an automatic would, and nothing is damaged or runs dry.
    pub fn new(mut def: CarDef, edition: Edition, tick_rate: u16, preset: Option<Preset>) -> Result<Self> {
        ensure!(def.is_powered(), "`{}` has no engine, and the tests need a car that drives", def.name);
        def.gearbox.mode = GearboxMode::Dnrp;
        def.clutch.mode = ClutchMode::Automatic;
        // Nobody could do the tests on a two-wheeler without balancing it.
        def.enable |= if def.rider.is_some() { Components::BALANCE } else { Components::NONE };
        def.disable |= Components::DAMAGE | Components::FUEL;
        let mut content = edition.content();
        content.tick_rate = tick_rate;
        content.level.planes.push(Plane::default());
        content.cars.push(def);
        let behavior = if preset.is_some() { Behavior::Own(content.presets.len() as u8) } else { Behavior::Ignore };
        content.presets.extend(preset);
        Ok(Self { definitions: Definitions::new(content)?, behavior })
    }

    pub(super) fn def(&self) -> &CarDef {
        &self.definitions.content().cars[0]
    }

    /// The wheelbase of a car with one steered axle that turns as tightly, in m.
    pub(super) fn wheelbase(&self) -> f64 {
        let axles = &self.def().axle;
        let [front, rear] = [&axles[0], &axles[axles.len() - 1]];
        let steered =
            if self.def().tracks.is_some() { 1.0 } else { (front.steer - rear.steer).to_f64().abs().max(0.1) };
        (front.offset - rear.offset).to_f64() / steered
    }

    /// Sets off at a speed, with some `aids` on.
    pub(super) fn start(&self, speed: f64, aids: Components) -> Result<Run> {
        self.start_above(0.0, speed, aids)
    }

    pub(super) fn start_above(&self, height: f64, speed: f64, aids: Components) -> Result<Run> {
        let mut spawn = CarSpawn::new(0, Pose::at(Vec3::Y * fixed(height)));
        spawn.speed = fixed(speed.min(300.0));
        spawn.behavior = self.behavior;
        spawn.enable = aids;
        let world = World::new(self.definitions.clone(), &Start::new(0, [Command::SpawnCar(spawn)]))?;
        Ok(Run { world, pedal: 0.0, gear: None, sideways: 0.0 })
    }
}

fn fixed(value: f64) -> Fx {
    Fx::from_f64(value).unwrap_or_default()
}

pub(super) struct Run {
    world: World,
    /// The throttle that has been found to hold the speed.
    pedal: f64,
    /// The gear to hold, since a shift would upset the car in a bend.
    gear: Option<Gear>,
    /// The acceleration to the left of its path in the last tick, in m/s².
    pub sideways: f64,
}

impl Run {
    pub fn car(&self) -> Car<'_> {
        self.world.car(0).expect("nothing removes the car")
    }

    /// In s.
    pub fn time(&self) -> f64 {
        self.world.time().to_f64()
    }

    /// In s.
    pub fn tick_length(&self) -> f64 {
        f64::from(self.world.definitions().content().tick_rate).recip()
    }

    /// Along the ground, in m/s.
    pub fn speed(&self) -> f64 {
        let velocity = self.car().velocity();
        velocity.x.hypot(velocity.z).to_f64()
    }

    /// In radians, positive with the right side low.
    pub fn roll(&self) -> f64 {
        self.car().pose().rotation.to_angles()[2].to_f64()
    }

    pub fn has_tipped(&self) -> bool {
        self.roll().abs() > if self.car().def().rider.is_some() { FALLEN } else { TIPPED }
    }

    pub fn has_spun(&self) -> bool {
        self.car().speed().to_f64() < self.speed() * SPUN.cos()
    }

    /// The first axle that has a wheel on its bump stop.
    pub fn bottomed_axle(&self) -> Option<u8> {
        let car = self.car();
        car.wheels().find(|wheel| wheel.travel >= car.def().axle[usize::from(wheel.axle)].bump).map(|wheel| wheel.axle)
    }

    /// Whether the body's underside has reached the ground.
    pub fn scrapes(&self) -> bool {
        self.world.contacts().next().is_some()
    }

    pub fn step(&mut self, input: Input) {
        let before = self.car().velocity();
        self.world.step(&[input], &[]);
        let after = self.car().velocity();
        let turned = (after.x * before.z - after.z * before.x).to_f64();
        self.sideways = turned / self.speed().max(0.1) / self.tick_length();
    }

    /// Holds a speed for a tick, with the road wheels at an angle to the left, in radians.
    pub fn cruise(&mut self, speed: f64, angle: f64) {
        /// Throttle for each m/s that is lacking.
        const PROPORTIONAL_GAIN: f64 = 0.3;
        /// What the throttle gains in a second for each m/s that is lacking.
        const INTEGRAL_GAIN: f64 = 0.15;
        let lacking = speed - self.speed();
        self.pedal = (self.pedal + INTEGRAL_GAIN * lacking * self.tick_length()).clamp(0.0, 1.0);
        let steer = -angle / self.car().steering_lock().to_f64().max(1e-6);
        self.step(Input {
            throttle: Input::pedal_from(fixed(self.pedal + PROPORTIONAL_GAIN * lacking)),
            steer: Input::steer_from(fixed(steer.clamp(-1.0, 1.0))),
            gear: self.gear.map_or(0, Gear::code),
            ..Input::default()
        });
    }

    /// Drives straight on for a time, for the gearbox and the throttle to settle. It then keeps its gear.
    pub fn settle(&mut self, speed: f64, seconds: f64) {
        let until = self.time() + seconds;
        while self.time() < until {
            self.cruise(speed, 0.0);
        }
        self.gear = Some(Gear::Number(self.car().gear().max(1) as u8));
    }
}
