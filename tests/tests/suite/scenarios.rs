//! Scenario, car and preset files, from their text to a world that runs.

use rewheel_core::body::Layers;
use rewheel_core::drivers::Driver;
use rewheel_core::geometry::{Ray, Shape};
use rewheel_core::import::{CarFile, DamageStore, ImportError, Inspection, Scenario, write_starter};
use rewheel_core::math::Vec3;
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::{CarDef, Components};
use rewheel_core::world::{Command, ContentHash, EventKind};
use rewheel_tests::fuzzing::examples;
use rewheel_tests::{Drive, assert_near, fx, vec3};
use std::fs;
use tempfile::TempDir;

const ONE_CAR: &str = "[[plane]]\n[[car]]\nmodel = 'coupe'\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Loads the first of the files. Errors name files without their folder.
fn load(files: &[(&str, &str)]) -> Result<Scenario, String> {
    let folder = folder(files);
    let prefix = format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR);
    Scenario::load(folder.path().join(files[0].0))
        .map_err(|error| error.to_string().replace(&prefix, "").replace('\\', "/"))
}

fn parse(text: &str) -> Scenario {
    Scenario::from_toml(text, examples()).unwrap()
}

fn run(scenario: Scenario) -> Drive {
    let drive = Drive::to_the_end(Runner::new(&scenario).unwrap());
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::CommandRefused { .. })), 0);
    drive
}

fn run_example(name: &str) -> Drive {
    let scenario = Scenario::load(examples().join(name)).unwrap();
    assert_eq!(scenario.warnings, []);
    run(scenario)
}

fn causes(warnings: &[ImportError]) -> String {
    warnings.iter().map(|warning| warning.cause.as_str()).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_example_races_are_finished() {
    assert_eq!(Scenario::demo().warnings, []);
    for name in ["race.toml", "hills.toml"] {
        let drive = run_example(name);
        let finishes = drive.events.iter().filter(|event| serde_json::to_value(event).unwrap()["kind"] == "finished");
        assert_eq!(finishes.count(), drive.world.car_slots(), "{name}");
    }
}

#[test]
fn tiles_drive_as_one_road_and_materials_pick_surfaces() {
    let drive = run_example("tiles.toml");
    let cruising = || drive.trace.iter().filter(|sample| (2.0..9.0).contains(&sample.time));
    assert!(cruising().all(|sample| sample.velocity[1].abs() < 0.01) && drive.now().position[2] > 70.0);
    let surface = |x| drive.world.cast_ray(&Ray::new(vec3([x, 5.0, 40.0]), -Vec3::Y, fx(9.0))).unwrap().surface;
    assert_eq!([surface(0.0), surface(7.0)], [0, 1]);
}

#[test]
fn the_playground_tips_turns_drops_and_triggers() {
    let drive = run_example("playground.toml");
    assert!(drive.most(|sample| -sample.pitch_deg) > 3.0, "the see-saw tips");
    assert_near(drive.sample(1).yaw_rate, 0.4, 0.02);
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::TriggerEntered { .. })), 1);
    let ball = drive.world.bodies().find(|body| body.mass() == fx(30.0)).unwrap();
    assert_near(ball.pose().position.y.to_f64(), 0.5, 0.02);
}

#[test]
fn a_timed_command_changes_the_preset_on_its_tick() {
    let drive = run_example("towing.toml");
    let changes: Vec<_> =
        drive.events.iter().filter(|event| matches!(event.kind, EventKind::PresetChanged { .. })).collect();
    assert_eq!(changes.iter().map(|event| event.tick).collect::<Vec<_>>(), [15 * 60 + 1]);
    assert_eq!((drive.car(0).preset().unwrap().name.as_str(), drive.car(1).towed_by()), ("simulation", Some(0)));
}

#[test]
fn timed_commands_act_on_cars_and_props() {
    let drive = run(parse(
        "seconds = 1\nplane = [{}]\ncar = [{ model = 'coupe' }, { model = 'coupe', position = [9, 0, 0] }]
        box = [{ name = 'lift', size = [1, 1, 1], position = [0, 5, 20], velocity = [0, 0, 0] }]
        sphere = [{ radius = 1, position = [0, 1, -20], mass = 7, spawn_at = 0.5 }]
        command = [
            { at = 0.5, car = 0, model = 'truck', disable = ['abs'], teleport = { position = [50, 0, 0] } },
            { at = 0.2, car = 1, remove = true },
            { at = 0.5, prop = 'Lift', velocity = [0, 2, 0] },
        ]",
    ));
    assert_eq!((drive.car(0).def().name.as_str(), drive.car(0).is_enabled(Components::ABS)), ("truck", false));
    assert_near(drive.sample(0).position[0], 50.0, 0.01);
    let lift = drive.world.bodies().find(|body| body.is_platform()).unwrap();
    assert_near(lift.pose().position.y.to_f64(), 6.0, 0.001);
    assert!(drive.world.car(1).is_none() && drive.world.bodies().any(|body| body.mass() == fx(7.0)));
}

#[test]
fn a_base_chain_merges_tables_and_resolves_paths_from_each_file() {
    let scenario = load(&[
        ("s.toml", "car = [{ model = 'cars/top.toml' }]"),
        (
            "cars/top.toml",
            "base = 'parts/middle.toml'\nnitrous = false\n[chassis]\nmass = 1500\nmask = ['level', 'custom1']",
        ),
        (
            "cars/parts/middle.toml",
            "base = 'Sedan'\nname = 'middle'\n[nitrous]\n[chassis]\nclearance = 0.3\nhull.file = 'h.obj'",
        ),
        ("cars/parts/h.obj", "v -1 0.3 -2\nv 1 0.3 -2\nv 0 0.3 2\nv 0 1 0\nv 9 9 9\nf 1 2 3\nf 1 2 4\n"),
    ]);
    let mut expected = CarDef::built_in("sedan").unwrap();
    (expected.name, expected.chassis.mass, expected.chassis.clearance) = ("top".into(), fx(1500.0), fx(0.3));
    expected.chassis.mask = Layers::LEVEL | 16;
    expected.chassis.hull = [[-1.0, 0.3, -2.0], [0.0, 0.3, 2.0], [0.0, 1.0, 0.0], [1.0, 0.3, -2.0]].map(vec3).into();
    let scenario = scenario.unwrap();
    assert_eq!((&scenario.definitions.content().cars, scenario.sources.len()), (&vec![expected], 4));
}

#[test]
fn a_file_that_only_names_its_base_is_that_car_to_the_bit() {
    for name in CarDef::BUILT_IN {
        let car = CarFile::from_toml(&format!("base = '{name}'\nname = '{name}'"), "").unwrap();
        assert_eq!(Some(car.def), CarDef::built_in(name));
    }
}

#[test]
fn a_fault_in_a_base_is_blamed_on_that_file_and_line() {
    let error = |base| {
        load(&[("s.toml", "car = [{ model = 'top.toml' }]"), ("top.toml", "base = 'low.toml'"), ("low.toml", base)])
    };
    let cases = [
        (
            "[[axle]]\noffset = 1\n\n[[axle]]\noffset = -1\nspring = -300",
            "low.toml:6: axle[1].spring is -300; it must be",
        ),
        ("\n[chassis]\nmas = 900", "low.toml:3: chassis.mas is not a known key; did you mean `mass`?"),
        ("enable = ['asb']", "low.toml:1: enable[0] is `asb`, which is no component; did you mean `abs`?"),
        ("base = 'top.toml'", "top.toml:1: base leads back to this file"),
        (
            "base = 'sedn'",
            "low.toml:1: base is `sedn`, which is neither a built-in car nor a .toml file; did you mean `sedan`?",
        ),
        ("bsae = 'sedan'", "low.toml:1: bsae is not a known key; did you mean `base`?"),
    ];
    for (base, expected) in cases {
        let error = error(base).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_fault_in_a_scenario_names_its_line_key_and_cause() {
    let cases = [
        ("sead = 1", "sead is not a known key; did you mean `seed`?"),
        ("seconds = 1e9", "seconds is 1000000000.0; it must be from 0 to 604800 s"),
        ("tick_rate = 20", "tick_rate is 20; it must be from 30 to 240"),
        (
            "behavior = 'drfit'",
            "behavior is `drfit`, which is neither a preset nor a .toml file; did you mean `drift`?",
        ),
        ("rules.countdown = -1", "rules.countdown is -1"),
        ("surface = [{ name = 'oil', forward_grip = 99 }]", "surface[0].forward_grip is 99"),
        (
            "surface = [{ name = 'oil' }, { name = 'Oil' }]",
            "surface[1].name is \"Oil\"; it must be a name that no other has",
        ),
        ("preset = [{ name = 'p', aids.abs = 7 }]", "preset[0].aids.abs is 7"),
        (
            "box = [{ size = [1, 1, 1], surface = 'gras' }]",
            "box[0].surface is `gras`, which is no surface; did you mean `grass`?",
        ),
        ("box = [{ size = [1, 1, 1] }, { size = [1, 0, 1] }]", "box[1].size is [1, 0, 1]"),
        ("sphere = [{ radius = 1, mass = 0 }]", "sphere[0].mass is 0"),
        ("sphere = [{ radius = -1, mass = 1 }]", "sphere[0].radius is -1"),
        ("box = [{ size = [1, 1, 1], velocity = [9999, 0, 0] }]", "box[0].velocity is"),
        ("hull = [{ points = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]] }]", "hull[0].points"),
        ("compound = [{ mass = 1, part = [{ radius = 1 }, { radius = 0 }] }]", "compound[0].part[1].radius is 0"),
        ("trigger = [{ position = [0, 0, 0] }]", "trigger[0] needs exactly one shape"),
        ("joint = [{ body = 0, position = [0, 0, 0], axis = [0, 0, 0] }]", "joint[0].axis is zero"),
        ("joint = [{ body = 0, position = [900, 0, 0] }]", "joint[0].position is over 500 m"),
        ("mesh = [{ file = 'town.glb' }]", "mesh[0].file: town.glb: there is no such file"),
        ("track = { file = 'demo', lpas = 2 }", "track.lpas is not a known key; did you mean `laps`?"),
        (
            "command = [{ at = 1, car = 4, repair = true }]",
            "command[0].car is 4; it must be the number of a car, from 0 to 0",
        ),
        ("command = [{ at = 1, car = 0, upgrades.engine = 9 }]", "command[0].upgrades.engine is 9"),
        ("command = [{ at = 1, repair = true }]", "command[0] has keys that do not go together"),
    ];
    let of_the_car = [
        ("speed = 999", "car[0].speed is 999"),
        ("position = [0, 1e6, 0]", "car[0].position is [0, 1000000, 0]"),
        ("towed_by = 0", "car[0].towed_by is 0; it must be another car"),
        ("script = [{ at = 0, throttle = 2 }]", "car[0].script[0].throttle is 2"),
        ("chase_gap = -1", "car[0].chase_gap is -1"),
    ];
    let above = cases.map(|(line, cause)| (format!("\n{line}\n{ONE_CAR}"), format!("s.toml:2: {cause}")));
    let below = of_the_car.map(|(line, cause)| (format!("{ONE_CAR}{line}"), format!("s.toml:4: {cause}")));
    let errors = above.into_iter().chain(below).map(|(text, expected)| (load(&[("s.toml", &text)]).err(), expected));
    let wrong: Vec<_> =
        errors.filter(|(error, expected)| !error.as_ref().is_some_and(|error| error.starts_with(expected))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn lists_and_nesting_past_their_limits_are_refused() {
    let cases = [
        (format!("car = [{}]", "{ model = 'coupe' },".repeat(257)), "car has 257 entries; the limit is 256"),
        (format!("seed = {}", "[".repeat(50_000)), "is not valid TOML"),
        (format!("{}a = 1", "a.".repeat(50_000)), "is not valid TOML"),
        ("\n".repeat(1_000_001), "has too many values"),
    ];
    for (text, expected) in cases {
        let error = load(&[("s.toml", &text)]).unwrap_err();
        assert!(error.contains(expected) && error.len() < 300, "{error}");
    }
    let full = parse(&format!("seconds = 86400\ncar = [{}]", "{ model = 'coupe' },".repeat(256)));
    assert_eq!((full.start.commands.len(), full.ticks), (256, 86400 * 60));
}

fn hash(files: &[(&str, &str)]) -> ContentHash {
    load(files).unwrap().definitions.hash()
}

#[test]
fn the_hash_ignores_names_paths_drivers_and_length_but_not_physics() {
    let one =
        "seconds = 5\nsurface = [{ name = 'wet', damping = 2 }]\nplane = [{ surface = 'wet' }]\nbehavior = 'p.toml'
        box = [{ size = [1, 1, 1], mass = 5 }, { size = [1, 1, 1], mass = 5 }]
        car = [{ model = 'a.toml', behavior = 'p.toml' }, { model = 'a.toml', script = [{ at = 0, brake = 1 }] }]";
    let other = "Surface = [{ name = 'damp', damping = 2.0, volume = 3, sound = 'hiss' }]\nplane = [{ surface = 'DAMP' }]
        behavior = 'q.toml'\nbox = [{ name = 'x', size = [1, 1, 1], mass = 5 }, { name = 'y', size = [1, 1, 1], mass = 5 }]
        car = [{ model = 'cars\\b.toml', behavior = 'p.toml', driver = 'player' }, { model = 'a.toml', chase = 0 }]";
    let (car, preset) = ("base = 'sedan'\nchassis.mass = 1400", "base = 'sport'\nshift_time = 0.3");
    let files =
        |text| [("s.toml", text), ("a.toml", car), ("cars/b.toml", car), ("p.toml", preset), ("q.toml", preset)];
    assert_eq!(hash(&files(one)), hash(&files(other)));
    assert_ne!(hash(&files(one)), hash(&files(&one.replace("damping = 2", "damping = 2.001"))));
}

#[test]
fn the_hash_ignores_a_choice_among_what_the_rules_allow() {
    let with = |car, preset| {
        let rules = "rules = { cars = ['sedan', 'coupe'], presets = ['drift', 'sport'], upgrades = [{ engine = 2 }] }";
        parse(&format!("{rules}\ncar = [{{ model = '{car}', behavior = '{preset}' }}]")).definitions
    };
    let (one, other) = (with("coupe", "drift"), with("sedan", "sport"));
    assert_eq!((one.hash(), &one.content().rules.cars[..]), (other.hash(), &[0, 1][..]));
}

#[test]
fn a_cars_own_switches_win_over_shared_settings() {
    let world = parse(
        "behavior = 'simulation'\nsettings = [{ name = 'easy', enable = ['abs', 'tcs'], disable = ['damage'] }]
        car = [{ model = 'coupe', settings = 'easy' }, { model = 'coupe', settings = 'easy', disable = ['tcs'], enable = ['damage'] }]",
    );
    let world = world.world().unwrap();
    let switches =
        |slot| [Components::ABS, Components::TCS, Components::DAMAGE].map(|it| world.car(slot).unwrap().is_enabled(it));
    assert_eq!([switches(0), switches(1)], [[true, true, false], [true, false, true]]);
}

#[test]
fn drivers_default_to_the_ai_only_on_a_track_and_without_a_script() {
    let cars = "car = [{ model = 'truck' }, { model = 'coupe', script = [] }, { model = 'trailer', towed_by = 0 }]";
    let ai = |text: &str| [0, 1, 2].map(|slot| matches!(parse(text).drivers.driver(slot), Driver::Ai(_)));
    assert_eq!([ai(cars), ai(&format!("track.file = 'demo'\n{cars}"))], [[false; 3], [true, false, false]]);
    assert!(load(&[("s.toml", &format!("{ONE_CAR}driver = 'ai'"))]).unwrap_err().contains("has nowhere to drive"));
}

#[test]
fn times_round_to_the_nearest_tick() {
    let ticks = |seconds| parse(&format!("tick_rate = 100\nseconds = {seconds}")).ticks;
    assert_eq!([ticks(0.014), ticks(0.015), ticks(0.29), ticks(0.0)], [1, 2, 29, 0]);
}

#[test]
fn a_mesh_can_be_a_prop_and_a_body_to_dent() {
    let body = "{ base = 'coupe', body = { file = 'tile.obj', scale = 0.1 } }";
    let scenario =
        parse(&format!("mesh = [{{ file = 'tile.obj', scale = 0.1, mass = 9 }}]\ncar = [{{ model = {body} }}]"));
    let content = scenario.definitions.content();
    assert!(content.level.meshes.is_empty() && matches!(content.props[0].parts[0].shape, Shape::Hull { .. }));
    assert_near(scenario.bodies[0].as_ref().unwrap().bounds()[1].z.to_f64(), 2.0, 1e-6);
}

#[test]
fn terrains_side_by_side_meet_without_a_gap() {
    let tile =
        |x| format!("{{ heights = 'hills.png', size = [100, 10, 100], position = [{x}, 0, 0], layers = ['sand'] }}");
    let world = parse(&format!("terrain = [{}, {}]", tile(-50), tile(50))).world().unwrap();
    let hits = [-1e-6, 0.0, 1e-6].map(|x| world.cast_ray(&Ray::new(vec3([x, 20.0, 3.0]), -Vec3::Y, fx(30.0))).unwrap());
    assert!(hits.iter().all(|hit| hit.surface == 2 && (hit.point.y - hits[0].point.y).abs() < fx(0.001)));
}

#[test]
fn the_usual_slips_are_warned_of() {
    let sheet = |vertex: fn(i32, i32) -> [i32; 3]| {
        let corners = [(-1, -1), (-1, 1), (1, 1), (1, -1)].map(|(a, b)| vertex(a, b));
        corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f 1 2 3 4\n"
    };
    let warnings = |keys: &str, mesh: String| {
        let text = format!("mesh = [{{ file = 'm.obj', {keys} }}]\ncar = [{{ model = 'coupe' }}]");
        causes(&load(&[("s.toml", &text), ("m.obj", &mesh)]).unwrap().warnings)
    };
    let (metres, centimetres) = (|| sheet(|a, b| [a * 50, 0, b * 50]), || sheet(|a, b| [a * 5000, 0, b * 5000]));
    let z_up = || sheet(|a, b| [a * 50, b * 50, 0]);
    assert_eq!(
        [warnings("", metres()), warnings("scale = 0.01", centimetres()), warnings("up = 'z'", z_up())],
        [""; 3]
    );
    assert!(warnings("", centimetres()).contains("centimetres"));
    assert!(warnings("", z_up()).contains("try up = \"z\""));
    assert!(warnings("up = 'z'", metres()).contains("try up = \"y\""));
    assert!(warnings("position = [900, 0, 0]", metres()).starts_with("car[0] has no ground under it"));
    assert!(warnings("position = [0, 7, 0]", metres()).contains("above it at y = 7.00"));
    assert!(warnings("position = [0, -30, 0]", metres()).contains("starts 30.0 m above"));
    assert!(warnings("surfaces.Lawn = 'grass'", metres()).contains("no material `Lawn`"));
    assert!(causes(&parse(&format!("{ONE_CAR}{ONE_CAR}")).warnings).contains("car[1] starts inside car[0]"));
}

#[test]
fn the_starter_files_load_cleanly_with_their_comments_taken_off_too() {
    let folder = folder(&[]);
    let [scenario, car] = write_starter(folder.path().join("new")).unwrap();
    assert!([&scenario, &car].iter().all(|file| Inspection::of(file).unwrap().warnings.is_empty()));
    let text = fs::read_to_string(&scenario).unwrap();
    let own_level = &text[text.find("# [[plane]]").unwrap()..text.find("# A mesh").unwrap()];
    let own_level: Vec<_> = own_level.lines().map(|line| line.trim_start_matches('#')).collect();
    assert_eq!(Scenario::from_toml(&own_level.join("\n"), scenario.parent().unwrap()).unwrap().warnings, []);

    fs::remove_file(&scenario).unwrap();
    fs::write(&car, "mine").unwrap();
    assert!(write_starter(folder.path().join("new")).unwrap_err().cause.contains("there already"));
    assert_eq!((scenario.exists(), fs::read_to_string(&car).unwrap().as_str()), (false, "mine"));
}

fn crashed() -> Drive {
    run(parse(&format!("seconds = 2\nbox = [{{ size = [9, 4, 1], position = [0, 2, 8] }}]\n{ONE_CAR}speed = 22")))
}

#[test]
fn damage_is_saved_listed_put_back_and_deleted_by_name() {
    let (folder, crashed) = (folder(&[]), crashed());
    let (store, damage) = (DamageStore::new(folder.path().join("saves")), crashed.car(0).damage_report());
    assert!(!damage.dents.is_empty() && store.list().unwrap().is_empty());
    ["b", "after lap 1", "b"].iter().for_each(|name| store.save(name, &damage).unwrap());
    assert_eq!(store.list().unwrap(), ["after lap 1", "b"]);

    let mut fresh = Drive::new(parse(ONE_CAR).world().unwrap());
    let loaded = store.load("b", fresh.car(0).def()).unwrap();
    fresh.order(Command::SetDamage { car: fresh.car(0).id(), damage: loaded.into() });
    assert_eq!(fresh.car(0).damage_report(), damage);

    store.delete("b").unwrap();
    assert!(store.delete("b").is_err() && store.list().unwrap().len() == 1);
    assert!(["../out", "", "a/b", "NUL"].iter().all(|name| store.save(name, &damage).is_err()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn respelt_damage_is_the_same_and_broken_or_foreign_damage_is_refused() {
    let crashed = crashed();
    let (car, damage) = (crashed.car(0).def(), crashed.car(0).damage_report());
    let text = DamageStore::to_json(&damage);
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        utf16,
        text.replace('\n', "\r\n\r\n").into_bytes(),
        text.to_uppercase().replace("FALSE", "false").replace("TRUE", "true").into(),
    ] {
        assert_eq!(DamageStore::from_json(&bytes, car).as_ref(), Ok(&damage));
    }
    let cause = |text: &str, car: &CarDef| DamageStore::from_json(text.as_bytes(), car).unwrap_err().cause;
    assert!(cause(&text, &CarDef::built_in("truck").unwrap()).contains("another kind of car"));
    assert!(cause(&text[..text.len() / 2], car).contains("not valid JSON"));
    assert!(cause(&text.replace("\"version\": 1", "\"version\": 2"), car).contains("version is 2"));
}
