//! A world with a track and its drivers, for the tests of races and drivers.

use rewheel_core::drivers::{Ai, Driver, Drivers, Route};
use rewheel_core::geometry::Plane;
use rewheel_core::import::track::{Survey, Track, TrackDef};
use rewheel_core::math::{Fx, Pose};
use rewheel_core::vehicle::{CarDef, Input, Surface};
use rewheel_core::world::{Car, CarSpawn, Command, Content, Definitions, Edition, Event, EventKind, Start, World};
use std::sync::LazyLock;

pub static DEMO: LazyLock<Track> = LazyLock::new(|| build(&Survey::demo(), 1));

pub fn build(survey: &Survey, laps: u16) -> Track {
    let mut track = Track::build(survey, &TrackDef::default(), &Surface::built_in()).unwrap();
    track.course.laps = laps;
    track
}

/// A track 10 m wide through points (x, y, z) in a file's axes.
pub fn track_through(points: impl IntoIterator<Item = [f64; 3]>, laps: u16) -> Track {
    let rows: String = points.into_iter().map(|[x, y, z]| format!("{x:.3},{y:.3},{z:.3},5,5\n")).collect();
    build(&Survey::from_csv(&format!("x_m,y_m,z_m,w_tr_right_m,w_tr_left_m\n{rows}")).unwrap(), laps)
}

pub fn model(name: &str) -> CarDef {
    Edition::NEWEST.car(name).unwrap()
}

pub fn ai() -> Driver {
    Driver::Ai(Ai::default())
}

/// A run that has yet to start.
pub struct Entries {
    pub content: Content,
    pub preset: &'static str,
    route: Option<Route>,
    spawns: Vec<Command>,
    drivers: Vec<Driver>,
}

impl Entries {
    fn new(content: Content, route: Option<Route>) -> Self {
        Self { content, preset: "sport", route, spawns: Vec::new(), drivers: Vec::new() }
    }

    pub fn on(track: &Track) -> Self {
        Self::under(Edition::NEWEST, track)
    }

    pub fn under(edition: Edition, track: &Track) -> Self {
        let mut content = edition.content();
        content.level.meshes.push(track.mesh.clone());
        content.course = Some(track.course.clone());
        Self::new(content, Some(track.route.clone()))
    }

    pub fn on_a_plane(route: Option<Route>) -> Self {
        let mut content = Edition::NEWEST.content();
        content.level.planes.push(Plane::default());
        Self::new(content, route)
    }

    pub fn car(mut self, def: CarDef, pose: Pose, driver: Driver) -> Self {
        let mut spawn = CarSpawn::default();
        (spawn.model, spawn.pose) = (self.content.cars.len() as u16, pose);
        self.content.cars.push(def);
        self.spawns.push(Command::SpawnCar(spawn));
        self.drivers.push(driver);
        self
    }

    pub fn start(self) -> Race {
        let mut start = Start::default();
        start.preset = self.content.presets.iter().position(|preset| preset.name == self.preset).unwrap() as u8;
        start.commands = self.spawns;
        let world = World::new(Definitions::new(self.content).unwrap(), &start).unwrap();
        let (inputs, events) = (vec![Input::default(); self.drivers.len()], world.events().to_vec());
        Race { world, drivers: Drivers::new(self.drivers, self.route), inputs, events }
    }
}

#[derive(Clone)]
pub struct Race {
    pub world: World,
    pub drivers: Drivers,
    pub inputs: Vec<Input>,
    pub events: Vec<Event>,
}

impl Race {
    pub fn step(&mut self, commands: &[Command]) {
        self.drivers.inputs(&self.world, &mut self.inputs);
        self.world.step(&self.inputs, commands);
        self.events.extend_from_slice(self.world.events());
    }

    /// Runs for so many seconds or until the race is over, and looks at it after each tick.
    pub fn watch(&mut self, seconds: i32, mut look: impl FnMut(&Self)) {
        let end = self.world.time() + Fx::from_int(seconds);
        while self.world.time() < end && !self.world.is_over() {
            self.step(&[]);
            look(self);
        }
    }

    pub fn run(&mut self, seconds: i32) {
        self.watch(seconds, |_| ());
    }

    pub fn car(&self, slot: usize) -> Car<'_> {
        self.world.car(slot).unwrap()
    }

    pub fn collisions(&self) -> usize {
        self.events.iter().filter(|event| matches!(event.kind, EventKind::Collision { .. })).count()
    }

    /// Whether a car finished, never having left the road.
    pub fn finished_cleanly(&self, slot: usize) -> bool {
        self.car(slot).finished() && self.car(slot).laps().all(|lap| lap.is_valid())
    }
}
