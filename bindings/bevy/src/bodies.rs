//! An entity for each car, wheel and prop.

use crate::running::{FrameNews, ShownWorld};
use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use rewheel_core::view::{self, CarView, Presenter, StandIn};
use rewheel_core::world::{BodyId, CarId, ContentHash};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A car, whose origin is the ground under its centre of mass. It faces +Z, as a glTF model does.
///
/// The plugin spawns, moves and despawns its entity. Observe `On<Add, Car>` to give it a mesh.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Car {
    /// What commands call it.
    pub id: CarId,
    /// An index into the content's cars. A car that is swapped for another gets a new entity.
    pub model: u16,
}

/// A child of a [`Car`], which turns about its X axis. It is despawned when it comes off.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Wheel {
    /// Its car.
    pub car: CarId,
    /// Axle by axle from the front, left before right.
    pub index: usize,
}

/// A prop, or a panel or a wheel that has come off.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct LooseBody {
    /// What commands call it.
    pub id: BodyId,
}

struct CarEntities {
    car: Car,
    body: Entity,
    wheels: Vec<Option<Entity>>,
}

/// The presenter of the shown world, for its cameras, gauges, particles, skid marks and sound cues.
#[derive(Resource, Default)]
pub struct Presentation {
    presenter: Mutex<Presenter>,
    content: Option<ContentHash>,
    /// By slot.
    cars: Vec<Option<CarEntities>>,
    bodies: Vec<Option<(BodyId, Entity)>>,
}

impl Presentation {
    /// As it is for this frame. A presenter is not `Sync`, so this locks it.
    pub fn presenter(&self) -> MutexGuard<'_, Presenter> {
        self.presenter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The entity of the car in a slot.
    pub fn car_entity(&self, slot: usize) -> Option<Entity> {
        Some(self.cars.get(slot)?.as_ref()?.body)
    }
}

/// A mesh with vertex colours, for a white material.
pub fn stand_in_mesh(shape: &StandIn) -> Mesh {
    let floats = |vectors: &[view::Vector]| Vec::from_iter(vectors.iter().map(|&vector| <[f32; 3]>::from(vector)));
    let colours = shape.colours.iter().map(|&[red, green, blue]| Color::srgb_u8(red, green, blue).to_linear());
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, floats(&shape.positions))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, floats(&shape.normals))
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, Vec::from_iter(colours.map(ColorToComponents::to_f32_array)))
}

fn isometry(transform: view::Transform) -> Isometry3d {
    Isometry3d::new(Vec3::from_array(transform.position.into()), Quat::from_array(transform.rotation.into()))
}

/// It keeps the scale that the game has given an entity.
fn put(transforms: &mut Query<&mut Transform>, entity: Entity, place: Isometry3d) {
    if let Ok(mut transform) = transforms.get_mut(entity) {
        transform.set_if_neq(Transform::from_isometry(place).with_scale(transform.scale));
    }
}

impl CarEntities {
    fn spawn(commands: &mut Commands, view: &CarView) -> Self {
        let car = Car { id: view.id, model: view.model };
        let body = commands.spawn((car, Transform::from_isometry(isometry(view.body)))).id();
        Self { car, body, wheels: vec![None; view.wheels.len()] }
    }

    fn follow(&mut self, view: &CarView, commands: &mut Commands, transforms: &mut Query<&mut Transform>) {
        let body = isometry(view.body);
        put(transforms, self.body, body);
        for (index, (entity, wheel)) in self.wheels.iter_mut().zip(&view.wheels).enumerate() {
            let place = body.inverse_mul(isometry(wheel.transform));
            match (*entity, wheel.attached) {
                (Some(entity), true) => put(transforms, entity, place),
                (None, true) => {
                    let parts = (Wheel { car: view.id, index }, Transform::from_isometry(place), ChildOf(self.body));
                    *entity = Some(commands.spawn(parts).id());
                }
                (Some(gone), false) => {
                    commands.entity(gone).try_despawn();
                    *entity = None;
                }
                (None, false) => {}
            }
        }
    }
}

pub(crate) fn present(
    mut commands: Commands,
    shown: ShownWorld,
    frame: Res<FrameNews>,
    mut presentation: ResMut<Presentation>,
    mut transforms: Query<&mut Transform>,
) {
    let Presentation { presenter, content, cars, bodies } = &mut *presentation;
    let presenter = presenter.get_mut().unwrap_or_else(PoisonError::into_inner);
    let now = shown.get().map(|world| world.definitions().hash());
    if std::mem::replace(content, now) != now || frame.is_new {
        presenter.reset();
        let entities =
            cars.drain(..).flatten().map(|car| car.body).chain(bodies.drain(..).flatten().map(|body| body.1));
        entities.for_each(|entity| commands.entity(entity).try_despawn());
    }
    let Some(world) = shown.get() else { return };
    presenter.update(world, &frame.news, frame.tick_fraction, frame.seconds);

    cars.resize_with(cars.len().max(world.car_slots()), || None);
    for (slot, entities) in cars.iter_mut().enumerate() {
        let view = presenter.car(slot);
        if let Some(gone) =
            entities.take_if(|it| view.is_none_or(|view| (view.id, view.model) != (it.car.id, it.car.model)))
        {
            commands.entity(gone.body).try_despawn();
        }
        if let Some(view) = view {
            entities.get_or_insert_with(|| CarEntities::spawn(&mut commands, view)).follow(
                view,
                &mut commands,
                &mut transforms,
            );
        }
    }

    for entry in bodies.iter_mut() {
        if let Some((_, gone)) = entry.take_if(|(id, _)| world.body(*id).is_none()) {
            commands.entity(gone).try_despawn();
        }
    }
    for view in presenter.bodies() {
        let slot = usize::from(view.id.slot);
        bodies.resize(bodies.len().max(slot + 1), None);
        let place = isometry(view.transform);
        let spawn = || (view.id, commands.spawn((LooseBody { id: view.id }, Transform::from_isometry(place))).id());
        put(&mut transforms, bodies[slot].get_or_insert_with(spawn).1, place);
    }
}
