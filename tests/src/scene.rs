//! Building a world in a few lines.

use crate::{Drive, at, fx, vec3};
use rewheel_core::body::PropDef;
use rewheel_core::geometry::{Mesh, Part, Plane, Shape, Solid};
use rewheel_core::math::{Fx, Pose};
use rewheel_core::vehicle::{CarDef, Components};
use rewheel_core::world::{CarSpawn, Command, Content, Definitions, Edition, PropSpawn, Start, World};

/// The surface that follows the built-in ones in every [`Scene`]: grip 1, no damping, a slip threshold of 0.15.
pub const PLAIN_GROUND: u8 = 6;

/// Content and a start, under the `simulation` preset unless told otherwise.
#[derive(Clone, Debug)]
pub struct Scene {
    /// What the world is made of.
    pub content: Content,
    /// How it begins.
    pub start: Start,
}

impl Scene {
    /// No ground at all.
    pub fn empty() -> Self {
        Self::empty_in(Edition::NEWEST)
    }

    /// The same under any edition.
    pub fn empty_in(edition: Edition) -> Self {
        let (mut content, mut plain) = (edition.content(), edition.default_surface());
        (plain.name, plain.damping, plain.slip_threshold) = ("plain".into(), Fx::ZERO, fx(0.15));
        content.surfaces.push(plain);
        Self { content, start: Start::default() }
    }

    /// An endless level plane of [`PLAIN_GROUND`].
    pub fn flat() -> Self {
        Self::empty().plane(Pose::IDENTITY, PLAIN_GROUND)
    }

    /// Any other change.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Sets the grip of [`PLAIN_GROUND`].
    pub fn grip(mut self, grip: f64) -> Self {
        let plain = &mut self.content.surfaces[usize::from(PLAIN_GROUND)];
        (plain.forward_grip, plain.sideways_grip) = (fx(grip), fx(grip));
        self
    }

    /// Sets the ticks in a second.
    pub fn tick_rate(mut self, tick_rate: u16) -> Self {
        self.content.tick_rate = tick_rate;
        self
    }

    /// Sets the world's preset by its name.
    pub fn preset(mut self, name: &str) -> Self {
        self.start.preset =
            self.content.presets.iter().position(|preset| preset.name == name).expect("a known preset") as u8;
        self
    }

    /// Adds an endless plane.
    pub fn plane(mut self, pose: Pose, surface: u8) -> Self {
        self.content.level.planes.push(Plane::new(pose, surface));
        self
    }

    /// Adds a fixed shape.
    pub fn solid(mut self, shape: Shape, pose: Pose, surface: u8) -> Self {
        self.content.level.solids.push(Solid::new(Part::new(shape, pose), surface));
        self
    }

    /// Adds a fixed box of [`PLAIN_GROUND`].
    pub fn block(self, size: [f64; 3], centre: [f64; 3]) -> Self {
        self.solid(Shape::Box { size: vec3(size) }, at(centre), PLAIN_GROUND)
    }

    /// Adds a mesh of [`PLAIN_GROUND`] with two triangles in each cell of a grid of points.
    pub fn sheet(mut self, [columns, rows]: [u32; 2], point: impl Fn(f64, f64) -> [f64; 3]) -> Self {
        let places =
            |columns: u32, rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
        let vertices = places(columns, rows).map(|(column, row)| vec3(point(column.into(), row.into()))).collect();
        let cells = places(columns - 1, rows - 1).map(|(column, row)| row * columns + column);
        let triangles =
            cells.flat_map(|at| [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]]).collect();
        self.content.level.meshes.push(Mesh::new(vertices, triangles, PLAIN_GROUND));
        self
    }

    /// Adds a command to the start.
    pub fn command(mut self, command: impl Into<Command>) -> Self {
        self.start.commands.push(command.into());
        self
    }

    /// Adds a car at a pose and a speed.
    pub fn car(mut self, def: CarDef, pose: Pose, speed: f64) -> Self {
        let mut spawn = CarSpawn::new(enter(&mut self.content.cars, def), pose);
        spawn.speed = fx(speed);
        self.command(spawn)
    }

    /// Changes how the last car is spawned.
    pub fn spawned(mut self, change: impl FnOnce(&mut CarSpawn)) -> Self {
        let cars = self.start.commands.iter_mut().filter_map(|command| match command {
            Command::SpawnCar(spawn) => Some(spawn),
            _ => None,
        });
        change(cars.last().expect("a car"));
        self
    }

    /// Switches components of the last car on.
    pub fn enable(self, components: Components) -> Self {
        self.spawned(|spawn| spawn.enable |= components)
    }

    /// Switches components of the last car off.
    pub fn disable(self, components: Components) -> Self {
        self.spawned(|spawn| spawn.disable |= components)
    }

    /// Adds a prop at a pose and a velocity.
    pub fn prop(mut self, def: PropDef, pose: Pose, velocity: [f64; 3]) -> Self {
        let mut spawn = PropSpawn::new(enter(&mut self.content.props, def), pose);
        spawn.velocity = vec3(velocity);
        self.command(spawn)
    }

    /// Adds a loose box that lies still.
    pub fn loose_box(self, size: [f64; 3], mass: f64, centre: [f64; 3]) -> Self {
        self.prop(PropDef::new(Part::cuboid(vec3(size), vec3([0.0; 3])), Some(fx(mass))), at(centre), [0.0; 3])
    }

    /// The world at its start.
    #[track_caller]
    pub fn world(&self) -> World {
        let world = Definitions::new(self.content.clone()).and_then(|definitions| World::new(definitions, &self.start));
        world.unwrap_or_else(|error| panic!("the scene is invalid: {error}"))
    }

    /// The world, ready to be driven.
    #[track_caller]
    pub fn drive(&self) -> Drive {
        Drive::new(self.world())
    }
}

/// The index of a definition in a catalogue, which gets it if it is new.
fn enter<T: PartialEq>(catalogue: &mut Vec<T>, def: T) -> u16 {
    let index = catalogue.iter().position(|known| *known == def).unwrap_or(catalogue.len());
    catalogue.extend((index == catalogue.len()).then_some(def));
    index as u16
}
