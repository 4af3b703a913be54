//! Running a world and keeping what happened.

use crate::{floats, fx};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::{Buttons, Gear, Input};
use rewheel_core::world::{Car, Command, Event, EventKind, World};

/// An input that touches nothing, to build on with [`Pedals`].
pub fn controls() -> Input {
    Input::default()
}

/// Sets one control of an input. Pedals are from 0 to 1, and steering from −1 (left) to 1.
#[allow(missing_docs, reason = "each is named after its control")]
pub trait Pedals {
    fn steer(self, steer: f64) -> Self;
    fn throttle(self, pedal: f64) -> Self;
    fn brake(self, pedal: f64) -> Self;
    fn handbrake(self, pedal: f64) -> Self;
    fn gear(self, gear: Gear) -> Self;
    fn neutral(self) -> Self;
    fn press(self, buttons: Buttons) -> Self;
    /// Works the throttle and brake so that a car at the speed `now` holds the speed `wanted`.
    fn cruise(self, wanted: f64, now: f64) -> Self;
}

impl Pedals for Input {
    fn steer(self, steer: f64) -> Self {
        Self { steer: Self::steer_from(fx(steer)), ..self }
    }

    fn throttle(self, pedal: f64) -> Self {
        Self { throttle: Self::pedal_from(fx(pedal)), ..self }
    }

    fn brake(self, pedal: f64) -> Self {
        Self { brake: Self::pedal_from(fx(pedal)), ..self }
    }

    fn handbrake(self, pedal: f64) -> Self {
        Self { handbrake: Self::pedal_from(fx(pedal)), ..self }
    }

    fn gear(self, gear: Gear) -> Self {
        Self { gear: gear.code(), ..self }
    }

    fn neutral(self) -> Self {
        self.gear(Gear::Neutral)
    }

    fn press(self, buttons: Buttons) -> Self {
        Self { buttons, ..self }
    }

    fn cruise(self, wanted: f64, now: f64) -> Self {
        self.throttle(0.15 + 0.6 * (wanted - now)).brake(0.1 * (now - wanted - 0.5))
    }
}

/// One car at one tick, in SI units and degrees.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is a column of the telemetry")]
pub struct Sample {
    pub time: f64,
    pub position: [f64; 3],
    pub velocity: [f64; 3],
    pub heading_deg: f64,
    pub pitch_deg: f64,
    pub roll_deg: f64,
    pub yaw_rate: f64,
    /// Along the car.
    pub speed: f64,
    /// In any direction.
    pub pace: f64,
    /// From where it points to where it is going, positive to the left.
    pub sideslip_deg: f64,
    pub rpm: f64,
    pub gear: i8,
}

impl Sample {
    fn of(car: &Car<'_>, time: f64) -> Self {
        let [heading_deg, pitch_deg, roll_deg] =
            car.pose().rotation.to_angles().map(|angle| angle.to_f64().to_degrees());
        let (position, velocity) = (floats(car.pose().position), floats(car.velocity()));
        let sideslip_deg = (velocity[0].atan2(velocity[2]).to_degrees() - heading_deg + 540.0) % 360.0 - 180.0;
        let [yaw_rate, speed, pace, rpm] =
            [car.yaw_rate(), car.speed(), car.velocity().length(), car.rpm()].map(|value| value.to_f64());
        Self {
            time,
            position,
            velocity,
            heading_deg,
            pitch_deg,
            roll_deg,
            yaw_rate,
            speed,
            pace,
            sideslip_deg,
            rpm,
            gear: car.gear(),
        }
    }
}

/// A world, with all its events and the trace of its first car.
#[derive(Clone, Debug)]
pub struct Drive {
    /// The world as it is now.
    pub world: World,
    /// Every event since the start.
    pub events: Vec<Event>,
    /// The car in slot 0, at every tick at which there was one.
    pub trace: Vec<Sample>,
}

fn note(world: &World, events: &mut Vec<Event>, trace: &mut Vec<Sample>) {
    events.extend(world.events());
    trace.extend(world.car(0).map(|car| Sample::of(&car, world.time().to_f64())));
}

impl Drive {
    /// Starts to keep a world's history.
    pub fn new(world: World) -> Self {
        let mut drive = Self { world, events: Vec::new(), trace: Vec::new() };
        drive.note();
        drive
    }

    /// Keeps the history of a runner, with no player's inputs, until it is over.
    pub fn to_the_end(mut runner: Runner) -> Self {
        let mut drive = Self::new(runner.world().clone());
        while !runner.is_over() {
            runner.step(&[]);
            note(runner.world(), &mut drive.events, &mut drive.trace);
        }
        Self { world: runner.world().clone(), ..drive }
    }

    fn note(&mut self) {
        note(&self.world, &mut self.events, &mut self.trace);
    }

    /// One tick.
    pub fn step(&mut self, inputs: &[Input], commands: &[Command]) -> &mut Self {
        self.world.step(inputs, commands);
        self.note();
        self
    }

    /// One tick with a command, in which every car repeats its last input.
    pub fn order(&mut self, command: impl Into<Command>) -> &mut Self {
        let inputs: Vec<Input> = (0..self.world.car_slots())
            .map(|slot| self.world.car(slot).map_or(controls(), |car| car.input()))
            .collect();
        self.step(&inputs, &[command.into()])
    }

    /// Gives every car the same input for a time.
    pub fn hold(&mut self, seconds: f64, input: Input) -> &mut Self {
        self.run(seconds, |_| input)
    }

    /// For a time, gives each car what `driver` makes of its state at the start of each tick.
    pub fn run(&mut self, seconds: f64, mut driver: impl FnMut(&Sample) -> Input) -> &mut Self {
        for _ in 0..(seconds * f64::from(self.world.definitions().content().tick_rate)).round() as u32 {
            let (world, time) = (&self.world, self.world.time().to_f64());
            let input = |slot| world.car(slot).map_or(controls(), |car| driver(&Sample::of(&car, time)));
            self.step(&(0..world.car_slots()).map(input).collect::<Vec<_>>(), &[]);
        }
        self
    }

    /// The car in a slot.
    #[track_caller]
    pub fn car(&self, slot: usize) -> Car<'_> {
        self.world.car(slot).expect("a car in that slot")
    }

    /// The car in a slot, as it is now.
    #[track_caller]
    pub fn sample(&self, slot: usize) -> Sample {
        Sample::of(&self.car(slot), self.world.time().to_f64())
    }

    /// The first car, as it is now.
    #[track_caller]
    pub fn now(&self) -> Sample {
        self.sample(0)
    }

    /// The first car's trace from a time on.
    pub fn since(&self, time: f64) -> &[Sample] {
        &self.trace[self.trace.partition_point(|sample| sample.time < time - 1e-6)..]
    }

    /// The first car at a time.
    pub fn at(&self, time: f64) -> Sample {
        self.since(time)[0]
    }

    /// The greatest value of something over the first car's whole trace.
    pub fn most(&self, of: impl Fn(&Sample) -> f64) -> f64 {
        self.trace.iter().map(of).fold(f64::MIN, f64::max)
    }

    /// How many events so far are of a kind.
    pub fn count(&self, is: impl Fn(&EventKind) -> bool) -> usize {
        self.events.iter().filter(|event| is(&event.kind)).count()
    }
}
