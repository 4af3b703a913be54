//! Draws whatever world is shown, and drives with the arrow keys. G shows the debug lines.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_rewheel::core::view::{self, Look, StandIn};
use bevy_rewheel::core::world::ContentHash;
use bevy_rewheel::{Car, Controls, LooseBody, Match, Presentation, RewheelGizmos, ShownWorld, Wheel, stand_in_mesh};

#[derive(Resource)]
struct White(Handle<StandardMaterial>);

#[derive(bevy::ecs::system::SystemParam)]
struct Dresser<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    white: Res<'w, White>,
}

impl Dresser<'_, '_> {
    fn dress(&mut self, entity: Entity, shape: StandIn) {
        let mesh = Mesh3d(self.meshes.add(stand_in_mesh(&shape)));
        self.commands.entity(entity).insert((mesh, MeshMaterial3d(self.white.0.clone())));
    }
}

pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins(DefaultPlugins)
        .insert_resource(ClearColor(Color::srgb(0.55, 0.72, 0.9)))
        .add_systems(Startup, set_the_stage)
        .add_systems(Update, (dress_the_level, follow, read_the_keys))
        .add_observer(dress_a_car)
        .add_observer(dress_a_wheel)
        .add_observer(dress_a_prop);
    app
}

fn set_the_stage(mut commands: Commands, mut materials: ResMut<Assets<StandardMaterial>>) {
    commands.insert_resource(White(materials.add(StandardMaterial { perceptual_roughness: 0.8, ..default() })));
    commands.spawn((Camera3d::default(), Tonemapping::None));
    let sun = DirectionalLight { illuminance: 3500.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-2.0, 4.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn dress_a_car(added: On<Add, Car>, cars: Query<&Car>, shown: ShownWorld, mut dresser: Dresser) -> Result {
    let slot = cars.get(added.entity)?.id.slot;
    if let Some(car) = shown.get().and_then(|world| world.car(slot.into())) {
        dresser.dress(added.entity, StandIn::body(car.def(), &Look::for_slot(slot)));
    }
    Ok(())
}

fn dress_a_wheel(added: On<Add, Wheel>, wheels: Query<&Wheel>, shown: ShownWorld, mut dresser: Dresser) -> Result {
    let wheel = wheels.get(added.entity)?;
    if let Some(car) = shown.get().and_then(|world| world.car(wheel.car.slot.into())) {
        dresser.dress(added.entity, StandIn::wheel(car.def(), wheel.index, &Look::default()));
    }
    Ok(())
}

fn dress_a_prop(
    added: On<Add, LooseBody>,
    props: Query<&LooseBody>,
    shown: ShownWorld,
    mut dresser: Dresser,
) -> Result {
    if let Some(world) = shown.get() {
        dresser.dress(added.entity, StandIn::loose_body(world, props.get(added.entity)?.id));
    }
    Ok(())
}

/// A guest does not know the level until the host has sent it.
fn dress_the_level(shown: ShownWorld, mut dresser: Dresser, mut drawn: Local<Option<(ContentHash, Entity)>>) {
    let Some(definitions) = shown.get().map(|world| world.definitions()) else { return };
    if drawn.is_none_or(|(content, _)| content != definitions.hash()) {
        let level = drawn.map_or_else(|| dresser.commands.spawn_empty().id(), |(_, level)| level);
        dresser.dress(level, StandIn::level(definitions.content()));
        *drawn = Some((definitions.hash(), level));
    }
}

fn follow(
    shown: ShownWorld,
    peer: Option<Res<Match>>,
    presentation: Res<Presentation>,
    time: Res<Time>,
    mut chase: Local<view::Camera>,
    mut camera: Single<&mut Transform, With<Camera3d>>,
) {
    let slot = peer.and_then(|peer| peer.car_of(0)).unwrap_or(0);
    if let Some(seen) =
        shown.get().and_then(|world| chase.follow(&presentation.presenter(), world, slot, time.delta_secs()))
    {
        let [position, target, up] = [seen.position, seen.target, seen.up].map(|it| Vec3::from_array(it.into()));
        **camera = Transform::from_translation(position).looking_at(target, up);
    }
}

fn read_the_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut controls: ResMut<Controls>,
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    let input = &mut controls.0[0];
    input.steer =
        (i16::from(keys.pressed(KeyCode::ArrowRight)) - i16::from(keys.pressed(KeyCode::ArrowLeft))) * i16::MAX;
    [input.throttle, input.brake, input.handbrake] =
        [KeyCode::ArrowUp, KeyCode::ArrowDown, KeyCode::Space].map(|key| u8::from(keys.pressed(key)) * u8::MAX);
    gizmos.config_mut::<RewheelGizmos>().0.enabled ^= keys.just_pressed(KeyCode::KeyG);
}
