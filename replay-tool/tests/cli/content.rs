//! `new`, and `inspect` of the files that people write.

use super::Folder;
use serde_json::json;

#[test]
fn what_new_writes_can_be_inspected_and_raced_and_is_never_overwritten() {
    let folder = Folder::new();
    folder.run("new my/garage", 0);
    let [scenario, car] =
        ["scenario", "car"].map(|name| folder.run(&format!("inspect my/garage/{name}.toml --json"), 0));
    assert_eq!((scenario.json()["cars"][0]["model"].as_str(), scenario.stderr.as_str()), (Some("car"), ""));
    assert_eq!((&car.json()["kind"], &car.json()["driven_axles"]), (&json!("car"), &json!([1])));
    assert_eq!(folder.run("run my/garage/scenario.toml --json", 0).json()["cars"][0]["finished"], true);

    folder.write("my/garage/car.toml", "base = 'coupe'");
    assert!(folder.run("new my/garage", 2).stderr.contains("there already"));
    assert_eq!(folder.text("my/garage/car.toml"), "base = 'coupe'");
    assert!(folder.run("run my/garage/car.toml", 2).stderr.contains("is a car, and a scenario is needed"));
}

#[test]
fn inspect_counts_and_bounds_a_mesh_and_warns_on_stderr() {
    let folder = Folder::new();
    folder.write("yard.obj", "usemtl \x1b[2J\nv 0 0 0\nv 9000 0 0\nv 0 8000 0\nf 1 2 3\nf 3 2 1\nf 1 1 2\n");
    let printed = folder.run("inspect yard.obj --json", 0);
    let facts = printed.json();
    assert_eq!(json!([facts["triangles"], facts["dropped"], facts["max"]]), json!([3, 2, [9000.0, 8000.0, 0.0]]));
    assert!(printed.stderr.contains("centimetres") && printed.stderr.contains("up = \"z\""));
    assert!(!folder.run("inspect yard.obj", 0).stdout.contains('\x1b'));
}

#[test]
fn inspect_measures_a_track_and_refuses_a_strange_file() {
    let folder = Folder::new();
    folder.write("stage.csv", "x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,4,4\n250,0,4,4\n500,0,4,4\n");
    let facts = folder.run("inspect stage.csv --json", 0).json();
    assert_eq!((facts["length"].as_f64().unwrap().round(), &facts["closed"]), (500.0, &json!(false)));
    folder.write("town.fbx", "Kaydara");
    assert!(folder.run("inspect town.fbx", 2).stderr.contains(".glb"));
}
