//! Random worlds.

use super::cars::{built_in_cars_in, cars_in, components, extreme_cars_in};
use super::dice::Dice;
use super::edges::{pushed, pushes};
use crate::body::{Layers, PropDef};
use crate::collision::Trigger;
use crate::geometry::{Grid, Mesh, Part, Plane, Shape, Solid, Terrain};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::vehicle::CarDef;
use crate::world::race::{Checkpoint, Course, RoadSection};
use crate::world::{Behavior, CarSpawn, Content, Definitions, Edition, PropSpawn, Start};
use crate::{fx, vec3};
use core::fmt;
use proptest::prelude::*;
use std::vec::Vec;
use std::{format, vec};

/// What a world is made of, and how it begins.
#[derive(Clone, PartialEq, Eq)]
pub struct Scene {
    /// What it is made of.
    pub content: Content,
    /// How it begins.
    pub start: Start,
}

impl Scene {
    /// The same content and start under another physics revision. [`scenes`] makes those of the first.
    #[must_use]
    pub fn in_edition(mut self, edition: Edition) -> Self {
        self.content.physics = edition.physics();
        self
    }
}

/// A summary, since the whole content runs to thousands of lines.
impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Content { physics, tick_rate, cars, props, presets, .. } = &self.content;
        let preset = presets.get(usize::from(self.start.preset)).map(|preset| &preset.name);
        let cars: Vec<_> = cars.iter().map(|car| &car.name).collect();
        write!(
            f,
            "cars {cars:?} and {} kinds of prop at {tick_rate} Hz, preset {preset:?}, physics {physics}",
            props.len()
        )
    }
}

/// One to four built-in or random cars that head for each other, among props and platforms.
///
/// The ground is a plane, a slope, a mesh or a terrain, up to 100 km from the origin, with obstacles, triggers and
/// patches of other surfaces. Half have a race, and the tick rate varies.
pub fn scenes() -> impl Strategy<Value = Scene> {
    scenes_in(Edition::Physics1)
}

/// As [`scenes`], under an edition and with every kind of vehicle that it has.
pub fn scenes_in(edition: Edition) -> impl Strategy<Value = Scene> {
    scenes_with(prop_oneof![built_in_cars_in(edition), cars_in(edition)])
        .prop_map(move |scene| with_built_ins(scene, edition))
}

/// Moves a scene to an edition, with that edition's own surfaces and presets.
fn with_built_ins(mut scene: Scene, edition: Edition) -> Scene {
    scene.content.surfaces = edition.surfaces();
    scene.content.presets = edition.presets();
    scene.in_edition(edition)
}

/// As [`scenes`], with these cars.
pub fn scenes_with(cars: impl Strategy<Value = CarDef>) -> impl Strategy<Value = Scene> {
    let seed = || any::<u64>().no_shrink();
    let lists = (prop::collection::vec((cars, seed()), 1..=4), prop::collection::vec(seed(), 0..=6));
    (seed(), lists).prop_map(|(seed, (cars, props))| {
        let (mut scene, centre) = ground(&mut Dice::new(seed));
        cars.into_iter().for_each(|(car, seed)| add_car(&mut scene, centre, car, &mut Dice::new(seed)));
        props.into_iter().for_each(|seed| add_prop(&mut scene, centre, &mut Dice::new(seed)));
        scene
    })
}

/// As [`scenes`], with up to `settings` of each car's settings, of the preset's and of the ground's surface at the very
/// edge of what validation accepts.
pub fn extreme_scenes(settings: usize) -> impl Strategy<Value = Scene> {
    extreme_scenes_in(Edition::Physics1, settings)
}

/// The same under an edition, with every kind of vehicle that it has.
pub fn extreme_scenes_in(edition: Edition, settings: usize) -> impl Strategy<Value = Scene> {
    (scenes_with(extreme_cars_in(edition, settings)), pushes(settings)).prop_map(move |(scene, pushes)| {
        let mut scene = with_built_ins(scene, edition);
        let (content, index) = (&mut scene.content, usize::from(scene.start.preset));
        let sound = (content.presets[index].clone(), content.surfaces[0].clone());
        let ((mut preset, surface), changes) = pushed(sound, &pushes, |(preset, surface)| {
            let (presets, surfaces) = (vec![preset.clone()], vec![surface.clone()]);
            Definitions::new(Content { presets, surfaces, ..edition.content() }).map(drop)
        });
        preset.name = format!("{}{changes}", preset.name);
        (content.presets[index], content.surfaces[0]) = (preset, surface);
        scene
    })
}

/// A scene without bodies, and its middle.
fn ground(dice: &mut Dice) -> (Scene, Vec3) {
    let centre = dice.maybe(4, |dice| dice.vector(fx!(-100000), fx!(100000))).unwrap_or_default();
    let mut content = Content { tick_rate: dice.pick(&[30, 50, 60, 60, 60, 120, 240]), ..Content::default() };
    let (level, surfaces) = (&mut content.level, content.surfaces.len());
    let surface = |dice: &mut Dice| dice.maybe(2, |dice| dice.below(surfaces) as u8).unwrap_or(0);
    // Points along each side of uneven ground, the metres between them, and the depth of its hollows.
    const SIDE: u32 = 21;
    let (cell, depth) = (dice.between(fx!(2), fx!(8)), dice.between(Fx::ZERO, Fx::HALF));
    let width = cell * (SIDE as i32 - 1);
    let (floor, points) = (centre - Vec3::Y * depth, 0..SIDE * SIDE);
    level.planes.push(Plane::new(Pose::at(floor), 0));
    match dice.below(4) {
        0 => level.planes[0] = Plane::new(Pose::at(centre), 0),
        1 => level.planes[0] = Plane::new(Pose::new(centre, dice.rotation(fx!(0.04))), surface(dice)),
        2 => {
            let along = |index: u32| cell * index as i32 - width.half();
            let vertex = |at| floor + Vec3::new(along(at % SIDE), dice.between(Fx::ZERO, depth), along(at / SIDE));
            let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
            let triangles = cells.flat_map(|at| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]]);
            level.meshes.push(Mesh::new(points.map(vertex).collect(), triangles.collect(), surface(dice)));
        }
        _ => level.terrains.push(Terrain {
            position: floor,
            size: Vec3::new(width, depth, width),
            heights: Grid { columns: SIDE, rows: SIDE, cells: points.map(|_| dice.bits() as u16).collect() },
            paint: Grid { columns: 4, rows: 4, cells: (0..16).map(|_| surface(dice)).collect() },
        }),
    }
    for _ in 0..dice.below(5) {
        let strip = Shape::Box { size: Vec3::new(fx!(20), dice.between(fx!(0.02), fx!(0.4)), fx!(0.4)) };
        let shape = if dice.one_in(3) { strip } else { shape(dice, fx!(6)) };
        level.solids.push(Solid::new(Part::new(shape, dice.pose(centre, fx!(20), Fx::ZERO, Fx::ZERO)), surface(dice)));
    }
    for _ in 0..dice.below(3) {
        let part = Part::new(shape(dice, fx!(10)), dice.pose(centre, fx!(8), Fx::ONE, Fx::ONE));
        content.triggers.push(Trigger { mask: dice.pick(&[Layers::CARS, Layers::ALL]), ..Trigger::new(part) });
    }
    content.course = dice.maybe(2, |dice| course(dice, centre));
    content.rules.contact = !dice.one_in(8);
    content.rules.countdown = dice.maybe(6, |dice| dice.between(Fx::ZERO, Fx::ONE)).unwrap_or_default();
    content.rules.finish_timeout = dice.between(Fx::ZERO, fx!(2));
    let start = Start { seed: dice.bits(), preset: dice.below(content.presets.len()) as u8, commands: Vec::new() };
    (Scene { content, start }, centre)
}

/// A straight through the middle, short enough to be finished in a second.
fn course(dice: &mut Dice, centre: Vec3) -> Course {
    let (middle, half_width) = (Pose::new(centre, dice.rotation(Fx::ZERO)), dice.between(fx!(3), fx!(20)));
    let (mut course, has_road) = (Course::through(Vec::new(), dice.one_in(3)), dice.one_in(2));
    for index in 0..3 {
        let pose = middle.then(&Pose::at(Vec3::Z * fx!(4) * Fx::from_int(index - 2)));
        let [left, right] = [half_width, -half_width].map(|side| pose.to_world(Vec3::X * side));
        let section = if has_road { index as u32 } else { 0 };
        course.checkpoints.push(Checkpoint { ends_sector: true, section, ..Checkpoint::new(pose, half_width * 3) });
        course.road.extend(has_road.then_some(RoadSection { left, right }));
    }
    course
}

fn shape(dice: &mut Dice, largest: Fx) -> Shape {
    let size = dice.vector(largest / 10, largest);
    match dice.below(4) {
        0 => Shape::Sphere { radius: size.x.half() },
        1 => Shape::Capsule { radius: size.x / 4, length: size.y },
        2 => {
            let solid_core = [vec3!(-1, -1, -1), Vec3::X, Vec3::Y, Vec3::Z];
            let points = solid_core.into_iter().chain((0..8).map(|_| dice.vector(-Fx::ONE, Fx::ONE)));
            Shape::Hull { points: points.map(|point| point.scale(size) / 2).collect() }
        }
        _ => Shape::Box { size },
    }
}

fn add_car(Scene { content, start }: &mut Scene, centre: Vec3, car: CarDef, dice: &mut Dice) {
    let inward = dice.rotation(Fx::ZERO);
    let position = centre - inward.basis().z * dice.between(fx!(3), fx!(16)) + Vec3::Y * fx!(0.1);
    let rotation = dice.maybe(8, |dice| dice.rotation(Fx::PI));
    let swerve = Quat::from_angles(dice.within(fx!(0.15)), Fx::ZERO, Fx::ZERO);
    let last_can_tow = content.cars.last().is_some_and(|last| last.hitch.is_some());
    let model = content.cars.len() as u16;
    let fastest = dice.pick(&[Fx::ZERO, fx!(15), fx!(40), fx!(40), fx!(120)]);
    let spawn = CarSpawn {
        speed: dice.between(-fastest / 8, fastest),
        behavior: dice.maybe(3, |dice| behavior(dice, content.presets.len())).unwrap_or_default(),
        enable: components(dice),
        disable: dice.maybe(3, components).unwrap_or_default(),
        towed_by: (last_can_tow && car.coupling.is_some()).then(|| model - 1),
        ..CarSpawn::new(model, Pose::new(position, rotation.unwrap_or(inward * swerve)))
    };
    content.cars.push(car);
    start.commands.push(spawn.into());
}

pub(super) fn behavior(dice: &mut Dice, presets: usize) -> Behavior {
    let own = Behavior::Own(dice.below(presets) as u8);
    dice.pick(&[Behavior::World, Behavior::Ignore, own, own])
}

fn add_prop(Scene { content, start }: &mut Scene, centre: Vec3, dice: &mut Dice) {
    let part = |dice: &mut Dice| Part::new(shape(dice, fx!(2)), dice.pose(Vec3::ZERO, Fx::HALF, Fx::HALF, Fx::PI));
    let prop = PropDef {
        parts: (0..dice.pick(&[1, 1, 3])).map(|_| part(dice)).collect(),
        mass: dice.pick(&[None, Some(fx!(0.1)), Some(fx!(5)), Some(fx!(50)), Some(fx!(800)), Some(fx!(100000))]),
        friction: dice.between(Fx::ZERO, fx!(1.5)),
        restitution: dice.between(Fx::ZERO, Fx::ONE),
        ..PropDef::default()
    };
    let pace = dice.pick(&[Fx::ZERO, fx!(3), fx!(15)]);
    let spawn = PropSpawn {
        velocity: dice.vector(-pace, pace),
        angular_velocity: dice.vector(-pace, pace),
        ..PropSpawn::new(content.props.len() as u16, dice.pose(centre + Vec3::Y, fx!(6), fx!(2), Fx::PI))
    };
    content.props.push(prop);
    start.commands.push(spawn.into());
}
