//! The plugin in an app without a window.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rewheel::core::events::Stage;
use bevy_rewheel::core::replay::Clip;
use bevy_rewheel::core::world::{Command, EventKind};
use bevy_rewheel::*;
use std::time::Duration;

const YARD: &str = "physics = 2\n[[car]]\nmodel = 'sedan'\nposition = [0, 0]\n[[box]]\nsize = [1, 1, 1]\nmass = 9\nposition = [0, 3, 8]";

/// Two frames to a tick, on a meadow 2 m up that only a mesh gives.
fn app_with(scenario: &str) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), RewheelPlugin::default()))
        .init_asset::<Mesh>();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 120));
    let world = app.world_mut();
    let meadow = world.resource_mut::<Assets<Mesh>>().add(Plane3d::default().mesh().size(2.0, 2.0));
    world.spawn((
        Mesh3d(meadow),
        LevelMesh::of("grass"),
        Transform::from_xyz(0.0, 2.0, 0.0).with_scale(Vec3::splat(200.0)),
    ));
    let asset = world.resource_mut::<Assets<ScenarioAsset>>().add(ScenarioAsset::from_toml(scenario));
    world.insert_resource(StartScenario(asset));
    frames(&mut app, 2);
    app
}

fn frames(app: &mut App, count: usize) {
    (0..count).for_each(|_| app.update());
}

fn places<T: Component>(app: &mut App) -> Vec<Vec3> {
    let mut query = app.world_mut().query_filtered::<&GlobalTransform, With<T>>();
    query.iter(app.world()).map(GlobalTransform::translation).collect()
}

#[test]
fn cars_wheels_and_props_stand_on_a_level_that_is_a_mesh() {
    let mut app = app_with(YARD);
    frames(&mut app, 240);
    let car = app.world().resource::<Simulation>().world().car(0).unwrap();
    let (radius, grass) = (car.def().axle[0].wheel_radius.to_f32(), Some(1));
    assert!(car.wheels().all(|wheel| wheel.surface == grass));
    assert!(
        (places::<Car>(&mut app)[0].y - 2.0).abs() < 0.02 && (places::<LooseBody>(&mut app)[0].y - 2.5).abs() < 0.02
    );
    let wheels = places::<Wheel>(&mut app);
    assert!(wheels.len() == 4 && wheels.iter().all(|hub| (hub.y - 2.0 - radius).abs() < 0.03), "{wheels:?}");
}

#[test]
fn a_car_moves_in_every_frame_between_ticks_and_its_crash_is_a_message() {
    let mut app = app_with(YARD);
    app.world_mut().resource_mut::<Controls>().0[0].throttle = 255;
    frames(&mut app, 120);
    let mut crashes = 0;
    for _ in 0..300 {
        let before = places::<Car>(&mut app)[0].z;
        app.update();
        assert!(places::<Car>(&mut app)[0].z > before);
        let messages = app.world_mut().resource_mut::<Messages<WorldEvent>>().drain().collect::<Vec<_>>();
        let confirmed = messages.iter().filter_map(|message| message.at(Stage::Confirmed));
        crashes += confirmed.filter(|event| matches!(event.kind, EventKind::Collision { .. })).count();
    }
    assert!(crashes > 0);
}

#[test]
fn entities_go_with_their_bodies_and_come_back_in_a_replay() {
    let mut app = app_with(YARD);
    let mut simulation = app.world_mut().resource_mut::<Simulation>();
    simulation.record();
    let car = simulation.world().car(0).unwrap().id();
    frames(&mut app, 20);
    app.world_mut().resource_mut::<Simulation>().command(Command::DespawnCar(car));
    frames(&mut app, 4);
    assert_eq!((places::<Car>(&mut app).len(), places::<Wheel>(&mut app).len()), (0, 0));
    let clip = Clip::from_bytes(app.world().resource::<Simulation>().recording(false).unwrap(), None).unwrap();
    app.insert_resource(Replay::new(&clip).unwrap());
    frames(&mut app, 2);
    assert_eq!((places::<Car>(&mut app).len(), places::<Wheel>(&mut app).len()), (1, 4));
    app.world_mut().remove_resource::<Replay>();
    app.world_mut().remove_resource::<Simulation>();
    app.update();
    assert!(places::<Car>(&mut app).is_empty() && places::<LooseBody>(&mut app).is_empty());
}

#[test]
fn a_bad_scenario_starts_nothing_and_the_app_goes_on() {
    let app = app_with("physics = 2\nsecods = 3");
    assert!(!app.world().contains_resource::<Simulation>() && !app.world().contains_resource::<StartScenario>());
}
