//! The files that people write and export.

use super::{CROWDED, Target, crowded, examples, exercise, play};
use crate::{Scene, at};
use rewheel_core::drivers::{Ai, Driver, Drivers};
use rewheel_core::import::track::{Survey, SurveyOptions, Track, TrackDef};
use rewheel_core::import::{CarFile, DamageStore, MeshBuilder, Model, Placement, Scenario, Selection, text};
use rewheel_core::vehicle::{CarDef, Surface};
use rewheel_core::world::{Command, Edition, World};
use std::sync::LazyLock;

fn example(name: &str) -> Vec<u8> {
    std::fs::read(examples().join(name)).unwrap()
}

/// Keeps every path that an input may hold inside the folder that it is read in.
fn without_slashes(input: &[u8]) -> Vec<u8> {
    input.iter().map(|&byte| if b"/\\".contains(&byte) { b' ' } else { byte }).collect()
}

fn coupe() -> CarDef {
    CarDef::built_in("coupe").unwrap()
}

/// Scenario files.
pub const SCENARIO: Target = Target {
    name: "scenario",
    seeds: || {
        vec![
            CROWDED[0].into(),
            CROWDED[1].into(),
            example("../release-2/commands.toml"),
            example("playground.toml"),
            example("tiles.toml"),
            example("hills.toml"),
        ]
    },
    run: |input| {
        // The racing line of a course of many kilometres takes seconds to work out.
        let has_long_number = input.windows(4).any(|bytes| bytes.iter().all(u8::is_ascii_digit));
        if has_long_number && input.windows(5).any(|bytes| bytes == b"point") {
            return false;
        }
        let Ok(Ok(scenario)) = text::decode(without_slashes(input)).map(|text| Scenario::from_toml(&text, examples()))
        else {
            return false;
        };
        let drivers = scenario.drivers.clone();
        exercise(play(scenario, 8, |_, _| {}), drivers);
        true
    },
};

/// Car files.
pub const CAR: Target = Target {
    name: "car",
    seeds: || {
        let kinds = [
            "base = 'ev'\nmotor = { torque = 280, regen = 0.25 }\nbattery.capacity_kwh = 50\ntyre.heat.best_c = 70\ntyre.wear.life = 90",
            "base = 'motorcycle'\nrider = { lean_deg = 40, reach = 0.1, wheelie_deg = 15 }\nchassis.mass = 250",
            "base = 'tank'\ntracks = { turn_rate = 0.6, cornering = 4, bend_radius = 0.9 }\nchassis.mass = 30000",
            "base = 'offroader'\ncentre_differential = { kind = 'limited', lock = 0.5, preload = 80 }\nretarder.torque = 400",
        ];
        [example("rally.toml"), example("../../core/src/import/starter/car.toml")]
            .into_iter()
            .chain(kinds.map(Vec::from))
            .collect()
    },
    run: |input| {
        let read = |text: String| CarFile::from_toml_in(&text, examples(), Edition::NEWEST);
        let Ok(Ok(car)) = text::decode(without_slashes(input)).map(read) else { return false };
        let scene = Scene::flat().preset("sport").block([9.0, 3.0, 1.0], [0.0, 1.5, 5.0]);
        exercise(scene.car(car.def, at([0.0; 3]), 30.0).world(), Drivers::default());
        true
    },
};

/// Magic Formula tyre files.
pub const TYRE: Target = Target {
    name: "tyre",
    seeds: || vec![example("../tyres/touring.tir"), example("../tyres/slick.tir")],
    run: |input| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tyre.tir"), input).unwrap();
        let text = "base = 'coupe'\ntyre.file = 'tyre.tir'";
        let Ok(car) = CarFile::from_toml_in(text, folder.path(), Edition::Physics2) else { return false };
        let scene = Scene::flat().car(car.def, at([0.0; 3]), 30.0);
        exercise(scene.world(), Drivers::default());
        true
    },
};

/// Track surveys.
pub const TRACK: Target = Target {
    name: "track",
    seeds: || {
        let banked =
            "# x_m;y_m;w_tr_right_m;w_tr_left_m;banking_rad\r\n0;0;5;5;0\r\n60;0;5;4,5;0,1\r\n90;40;4;4;0,2\r\n";
        let bounds = "right_bound_x,right_bound_y,right_bound_z,left_bound_x,left_bound_y,left_bound_z\n\
                      0,-4,0,0,4,0\n50,-4,2,50,4,2\n99,9,5,96,16,5.5\n";
        let ring = "x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,4,4\n40,0,4,4\n60,25,4,4\n40,50,4,4\n0,50,4,4\n-20,25,4,4\n";
        [banked, bounds, ring].map(Vec::from).into()
    },
    run: |input| text::decode(input).ok().and_then(|text| Survey::from_csv(&text).ok()).is_some_and(drive_along),
};

/// Tracks as physics 2 reads them: GeoJSON if they start with `{`, GPX with `<`, OBJ with `v`, and otherwise CSV.
pub const TRACE: Target = Target {
    name: "trace",
    seeds: || {
        let geojson = r#"{"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates":
            [[5.97, 50.43, 400], [5.971, 50.43, 401], [5.9715, 50.4305], [5.971, 50.431], [5.97, 50.431]]}}"#;
        let gpx = "<gpx><trk><trkseg><trkpt lat='50.43' lon='5.97'><ele>400</ele></trkpt>\n\
                   <trkpt lat='50.43' lon='5.971'/><trkpt lat='50.4305' lon='5.9715'/></trkseg></trk></gpx>";
        let obj = "v 0 0 0\nv 60 0 0\nv 90 2 40\nv 50 0 80\nv -10 0 60\nl 1 2 3\nl 3 4 5 1\n";
        let logged = "time;lat;lon;alt\n0;50,43;5,97;400\n1;50,43;5,971;401\n2;50,4305;5,9715;401\n";
        [geojson, gpx, obj, logged, "x,y,width\n0,0,8\n40,0,8\n70,25,9\n"].map(Vec::from).into()
    },
    run: |input| {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(match input.first() {
            Some(b'{') => "track.geojson",
            Some(b'<') => "track.gpx",
            Some(b'v') => "track.obj",
            _ => "track.csv",
        });
        std::fs::write(&file, input).unwrap();
        Survey::load_in(file, Edition::Physics2, &SurveyOptions::default()).is_ok_and(drive_along)
    },
};

fn drive_along(survey: Survey) -> bool {
    /// Longer tracks differ only in taking longer to build, in m.
    const LONGEST: f64 = 3000.0;
    let build = || Track::build(&survey, &TrackDef::default(), &Surface::built_in()).ok();
    let Some(track) = (survey.length().to_f64() < LONGEST).then(build).flatten() else { return false };
    let mut scene = Scene::empty().car(coupe(), track.grid.first().copied().unwrap_or_default(), 20.0);
    (scene.content.level.meshes, scene.content.course) = (vec![track.mesh], Some(track.course));
    exercise(scene.world(), Drivers::new(vec![Driver::Ai(Ai::default())], Some(track.route)));
    true
}

/// Height maps: RAW, or PNG if they start as one does.
pub const HEIGHTS: Target = Target {
    name: "heights",
    seeds: || {
        vec![(0..81_u16).flat_map(|at| (at * 800).to_le_bytes()).collect(), example("../release-1/heights-8.png")]
    },
    run: |input| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("hills.raw"), input).unwrap();
        let text = "physics = 2\nterrain = { heights = 'hills.raw', size = [40, 4, 40] }\n\
                    car = { model = 'coupe', position = [0, 0], speed = 20 }";
        let Ok(scenario) = Scenario::from_toml(text, folder.path()) else { return false };
        exercise(play(scenario, 1, |_, _| {}), Drivers::default());
        true
    },
};

static CRASHED: LazyLock<World> = LazyLock::new(|| play(crowded(CROWDED[1]), 20, |_, _| {}));

/// Saved damage.
pub const DAMAGE: Target = Target {
    name: "damage",
    seeds: || vec![DamageStore::to_json(&CRASHED.car(0).unwrap().damage_report()).replace([' ', '\n'], "").into()],
    run: |input| {
        let (mut world, car) = (CRASHED.clone(), CRASHED.car(0).unwrap());
        let Ok(damage) = DamageStore::from_json(input, car.def()) else { return false };
        world.step(&[], &[Command::SetDamage { car: car.id(), damage: damage.into() }]);
        exercise(world, Drivers::default());
        true
    },
};

/// Meshes: glTF if they start with `{`, and otherwise OBJ. Their length picks the edition.
pub const MESH: Target = Target {
    name: "mesh",
    seeds: || {
        let compressed = ["draco", "meshopt", "meshopt-khr"].map(|kind| example(&format!("../meshes/hump-{kind}.glb")));
        [example("tile.obj"), include_bytes!("square.gltf").into()].into_iter().chain(compressed).collect()
    },
    run: |input| {
        let folder = tempfile::tempdir().unwrap();
        let is_gltf = input.starts_with(b"{") || input.starts_with(b"glTF");
        let file = folder.path().join(if is_gltf { "mesh.gltf" } else { "mesh.obj" });
        let names_files = is_gltf && input.windows(3).any(|bytes| bytes == b"uri" || bytes.starts_with(b"\\u"));
        std::fs::write(&file, if names_files { without_slashes(input) } else { input.into() }).unwrap();
        let edition = if input.len().is_multiple_of(2) { Edition::Physics2 } else { Edition::Physics1 };
        let mut builder = MeshBuilder::default();
        /// Larger meshes differ only in taking longer to bake.
        const MOST_TRIANGLES: usize = 5000;
        let model = Model::load_in(&file, &Selection::default(), edition)
            .ok()
            .filter(|model| model.triangles().len() <= MOST_TRIANGLES);
        if model.is_none_or(|model| builder.add(&model, &Placement::default(), |_| 0).is_err()) {
            return false;
        }
        let mut scene = Scene::empty().car(coupe(), at([0.0, 0.0, -3.0]), 20.0);
        scene.content.level.meshes.push(builder.finish().0);
        exercise(scene.world(), Drivers::default());
        true
    },
};
