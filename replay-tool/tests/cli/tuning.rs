//! `bench`, the warnings of `check`, `--channels` and `schema`.

use crate::{DRIVE, Folder};
use serde_json::Value;
use std::f64::consts::TAU;

/// A car whose figures follow from a few lines of mechanics. Its tyres peak at 1.2 × 0.75 = 0.9 g on asphalt.
const PLAIN: &str = "
    chassis = { mass = 1000, mass_height = 0.4 }
    aero.drag_area = 1
    tyre = { forward = [[0, 0], [0.1, 0.75]], sideways = [[0, 0], [0.1, 0.75]], rolling_resistance = 0 }
    engine = { torque = [[0, 200]], max_rpm = 6000 }
    gearbox = { ratios = [3, 2, 1.4, 1], efficiency = 1 }
    differential = [{ axle = 1, final_drive = 3 }]
    [[axle]]
    offset = 1.25
    steer = 1
    spring = 20000
    damper = 1500
    wheel_mass = 25
    brake_torque = 1500
    [[axle]]
    offset = -1.25
    spring = 20000
    damper = 1500
    wheel_mass = 25
    sideways = [[0, 0], [0.05, 0.9]]
";

#[track_caller]
fn assert_within(figure: &Value, expected: f64, share: f64) {
    let figure = figure.as_f64().unwrap();
    assert!((figure / expected - 1.0).abs() < share, "{figure}, for {expected}");
}

#[test]
fn the_figures_of_a_plain_car_are_those_of_mechanics() {
    let folder = Folder::new();
    folder.write("plain.toml", PLAIN);
    let report = folder.run("bench plain.toml --json --out plain.svg", 0).json();
    let [car, other] = &report["cars"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&car["name"], &other["name"]], ["plain", "sedan"]);
    // Drag equals the 200 × 3 / 0.32 N at the tyres.
    assert_within(&car["acceleration"]["top_speed"], (1875.0_f64 / (0.5 * 1.225)).sqrt(), 0.02);
    assert_within(&car["braking"]["mean_g"], 0.9, 0.06);
    assert_within(&car["skid_pad"]["grip_g"], 0.9, 0.04);
    assert_eq!(car["skid_pad"]["limit"], "understeer");
    // The difference of the slip angles that the two axles need for 1 g.
    assert_within(&car["skid_pad"]["understeer_deg_per_g"], (0.1_f64 / 0.9 - 0.05 / 1.08).to_degrees(), 0.1);
    let axle = &car["ride"]["axles"][0];
    assert_within(&axle["frequency"], (20000.0_f64 / 225.0).sqrt() / TAU, 0.01);
    assert_within(&axle["damping_ratio"], 1500.0 / (2.0 * (20000.0_f64 * 225.0).sqrt()), 0.01);
    // A sine of 1.05 m past cones 18 m apart, at all of its grip.
    assert_within(&car["slalom_speed"], (0.9 * 9.81 / 1.05_f64).sqrt() * 36.0 / TAU, 0.12);
    assert!(folder.text("plain.svg").contains("</svg>"));
}

#[test]
fn the_guides_roadster_matches_its_data_sheet() {
    let folder = Folder::new();
    let blocks = include_str!("../../../docs/tuning.md").split("```toml").skip(1);
    for (name, block) in ["sheet.toml", "roadster.toml"].into_iter().zip(blocks) {
        folder.write(name, block.split("```").next().unwrap());
    }
    let car = &folder.run("bench roadster.toml --json", 0).json()["cars"][0];
    assert_within(&car["acceleration"]["time_to_100_kmh"], 6.5, 0.02);
    assert_within(&car["acceleration"]["top_speed"], 219.0 / 3.6, 0.02);
    assert_within(&car["braking"]["distance"], 35.0, 0.02);
    assert_within(&car["skid_pad"]["grip_g"], 0.92, 0.02);
    assert_eq!(car["warnings"], Value::Array(Vec::new()));
}

#[test]
fn check_warns_of_each_disappointment_and_of_none_in_a_sound_car() {
    let cases = [
        ("", None),
        ("aero.downforce_area = 12", Some("bottoms out at its top speed")),
        ("chassis.mass_height = 1.2", Some("tips over at")),
        ("gearbox.ratios = [3.5, 2.1, 1.4, 1, 0.25]", Some("cannot reach its top gear")),
    ];
    let folder = Folder::new();
    for (change, expected) in cases {
        folder.write("car.toml", format!("base = 'sedan'\n{change}"));
        let warnings = folder.run("check car.toml --depth 1 --json", 0).json()["warnings"].to_string();
        assert!(expected.map_or(warnings == "[]", |text| warnings.contains(text)), "{change}: {warnings}");
    }
}

#[test]
fn bench_says_what_it_cannot_test() {
    let folder = Folder::new();
    assert!(folder.run("bench trailer", 2).stderr.contains("has no engine"));
    assert!(folder.run("bench coupé", 2).stderr.contains("the built-in cars are hatchback"));
}

#[test]
fn all_channels_follow_the_basic_ones_and_their_forces_accelerate_the_car() {
    let folder = Folder::new();
    folder.write("drive.toml", format!("physics = 2\n{}", DRIVE.replace("STEER", "0").replace("coupe", "hatchback")));
    folder.run("run drive.toml --record drive.rwr --telemetry basic.csv", 0);
    folder.run("export drive.rwr --telemetry all.csv --channels all", 0);
    let [basic, all] = ["basic.csv", "all.csv"].map(|name| folder.text(name));
    assert!(basic.lines().zip(all.lines()).all(|(basic, all)| all.starts_with(&format!("{basic},"))));
    let rows: Vec<Vec<&str>> = all.lines().map(|line| line.split(',').collect()).collect();
    let cell = |tick: usize, name: &str| -> f64 {
        rows[tick + 1][rows[0].iter().position(|column| *column == name).expect(name)].parse().unwrap()
    };
    let sum = |channel: &str| (0..4).map(|wheel| cell(90, &format!("w{wheel}_{channel}"))).sum::<f64>();
    let mass = sum("load") / 9.81;
    let acceleration = (cell(91, "speed") - cell(89, "speed")) * 30.0;
    assert_within(&sum("force_forward").into(), mass * acceleration, 0.06);
    assert!(cell(90, "w0_slip_ratio") > 0.01 && cell(90, "w2_slip_ratio").abs() < 0.005, "the front wheels drive");
    assert!(cell(90, "engine_torque") < cell(90, "gearbox_torque") && cell(90, "gearbox_torque") < sum("drive_torque"));
}

#[test]
fn new_files_name_the_schemas_that_stand_beside_them() {
    let folder = Folder::new();
    folder.run("new garage", 0);
    for kind in ["car", "scenario"] {
        assert!(folder.text(&format!("garage/{kind}.toml")).starts_with(&format!("#:schema ./{kind}.schema.json")));
        assert_eq!(folder.run(&format!("schema {kind}"), 0).stdout, folder.text(&format!("garage/{kind}.schema.json")));
    }
}
