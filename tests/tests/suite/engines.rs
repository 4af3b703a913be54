//! What the engines' integrations share: scenes made of nodes, files fetched one by one, and flat events.

use rewheel_core::import::{MemoryFiles, Model, Scenario, SceneBuilder};
use rewheel_core::math::{Pose, Vec3};
use rewheel_core::runner::Runner;
use rewheel_core::world::FlatEvent;
use rewheel_core::world::game::Game;
use rewheel_tests::{Drive, at, distance, floats, pose};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const SCENARIOS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/scenarios");

fn empty_scene() -> SceneBuilder {
    let mut files = MemoryFiles::default();
    files.insert("levels/yard.toml", "physics = 2".as_bytes());
    SceneBuilder::new(files, "levels/yard.toml").unwrap()
}

#[test]
fn a_scene_of_nodes_has_the_bits_of_the_scenario_written_by_hand() {
    let mut scene = empty_scene();
    let ground =
        Model::from_slices(&[[-50.0, 0.5, -50.0], [0.0, 0.5, 50.0], [50.0, 0.5, -50.0]], &[0_u32, 1, 2]).unwrap();
    scene.add_mesh("Ground", "mesh", Pose::IDENTITY, "surface = 'grass'", &ground);
    scene.add("Car", "car", pose([1.5, 0.5, -2.0], [90.0, 0.0, 0.0]), "model = 'coupe'");
    let built = scene.load(&Game::default()).unwrap().world().unwrap();

    let mut files = MemoryFiles::default();
    files.insert("ground.obj", "v -50 0.5 -50\nv 0 0.5 50\nv 50 0.5 -50\nf 1 2 3".as_bytes());
    let text = "physics = 2
        mesh = [{ file = 'ground.obj', surface = 'grass' }]
        car = [{ model = 'coupe', position = [1.5, 0.5, -2], heading_deg = 90 }]";
    files.insert("yard.toml", text.as_bytes());
    let written = files.load_scenario("yard.toml", &Game::default()).unwrap().world().unwrap();
    assert_eq!(built.definitions().hash(), written.definitions().hash());
    assert_eq!(built.checksum(), written.checksum());
}

#[test]
fn a_node_keeps_its_rotation_even_with_its_nose_straight_up() {
    for pitch in [-90.0, -89.999, -30.0, 0.0, 61.0, 90.0] {
        for [heading, roll] in [[0.0, 0.0], [180.0, 40.0], [-73.0, -180.0], [12.5, 100.0]] {
            let wanted = pose([0.0, 5.0, 0.0], [heading, pitch, roll]);
            let mut scene = empty_scene();
            scene.add("Crate", "box", wanted, "name = 'crate'\nsize = [1, 2, 3]\nmass = 5");
            let world = scene.load(&Game::default()).unwrap().world().unwrap();
            let got = world.prop_named("crate").unwrap().pose();
            for axis in [Vec3::X, Vec3::Z] {
                let gap = distance(floats(got.rotation.rotate(axis)), floats(wanted.rotation.rotate(axis)));
                assert!(gap < 1e-4, "{heading}, {pitch}, {roll}: {gap}");
            }
        }
    }
}

#[test]
fn a_mistake_is_blamed_on_its_own_node() {
    for wrong in 0..3 {
        let mut scene = empty_scene();
        for index in 0..3 {
            let model = if index == wrong { "sedna" } else { "sedan" };
            scene.add(
                &format!("Cars/{index}"),
                "car",
                at([f64::from(index * 5), 0.0, 0.0]),
                &format!("model = '{model}'"),
            );
        }
        let message = scene.load(&Game::default()).unwrap_err().to_string();
        assert!(message.starts_with(&format!("Cars/{wrong}: ")) && message.contains("`sedan`"), "{message}");
    }
}

fn example(name: &str) -> PathBuf {
    Path::new(SCENARIOS).join(name).with_extension("toml")
}

#[test]
fn fetching_what_is_missing_gathers_every_file_of_a_scenario() {
    let mut most_files = 0;
    for path in ["corners", "systems", "hills", "race", "tiles"].map(example) {
        let (mut files, mut wanted) = (MemoryFiles::default(), vec![path.clone()]);
        while let Some(next) = wanted.pop() {
            if let Ok(bytes) = std::fs::read(&next) {
                files.insert(&next, bytes);
                wanted.extend(files.missing_for(&next));
            }
        }
        let fetched = files.load_scenario(&path, &Game::default()).unwrap();
        assert_eq!(fetched.definitions.hash(), Scenario::load(&path).unwrap().definitions.hash(), "{path:?}");
        most_files = most_files.max(files.iter().count());
    }
    assert!(most_files >= 3, "no scenario names two files");
}

#[test]
fn a_flat_event_says_what_its_json_says() {
    const INDICES: &str =
        "model preset command gear wheel panel light trailer trigger component seat seconds checkpoint sector place";
    let mut kinds = BTreeSet::new();
    for name in ["playground", "race", "systems", "towing"] {
        let scenario = Scenario::load(example(name)).unwrap();
        for event in Drive::to_the_end(Runner::new(&scenario).unwrap()).events {
            let (flat, json) = (FlatEvent::from(&event), serde_json::to_value(event).unwrap());
            assert_eq!(json["kind"], flat.kind);
            assert_eq!(json["car"].as_u64(), flat.car.map(u64::from), "{json}");
            assert_eq!(json["other_car"].as_u64(), flat.other_car.map(u64::from), "{json}");
            assert_eq!(INDICES.split(' ').find_map(|key| json[key].as_i64()), flat.index, "{json}");
            assert_eq!(json["lap"].as_u64().unwrap_or(0), u64::from(flat.lap), "{json}");
            kinds.insert(flat.kind);
        }
    }
    assert!(kinds.len() >= 10, "the scenarios reach only {kinds:?}");
}
