//! Magic Formula tyre files give the forces of their formula, which is worked out here in floating point.

use rewheel_core::import::{CarFile, ImportError, Inspection, Scenario};
use rewheel_core::math::Curve;
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::CarDef;
use rewheel_core::world::Edition;
use rewheel_tests::{assert_near, fx};
use serde_json::{Value, json};

const TOURING: &str = include_str!("../../../fixtures/tyres/touring.tir");
const SLICK: &str = include_str!("../../../fixtures/tyres/slick.tir");

fn inspect(file: impl AsRef<[u8]>) -> Result<Value, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tyre.TIR");
    std::fs::write(&path, file).unwrap();
    Inspection::of(path).map(|inspection| json!(inspection))
}

/// The keys of `[tyre]` that a file stands for.
fn keys(file: impl AsRef<[u8]>) -> Value {
    inspect(file).unwrap()["tyre"].clone()
}

/// The file with one term's line replaced.
fn with_line(file: &str, term: &str, new: &str) -> String {
    let old = file.lines().find(|line| line.starts_with(term)).expect(term);
    file.replacen(old, new, 1)
}

fn curve_at(curve: &Value, x: f64) -> f64 {
    serde_json::from_value::<Curve>(curve.clone()).unwrap().at(fx(x)).to_f64()
}

/// The friction coefficient as the wheel works it out.
fn converted(tyre: &Value, axis: &str, slip: f64, load: f64) -> f64 {
    let factor = |of: &str| curve_at(&tyre["by_load"][format!("{axis}_{of}")], load);
    factor("grip") * curve_at(&tyre[axis], slip * factor("stiffness") / factor("grip"))
}

fn magic_formula(slip: f64, stiffness: f64, c: f64, d: f64, e: f64) -> f64 {
    let x = stiffness / (c * d) * slip;
    d * (c * (x - e * (x - x.atan())).atan()).sin()
}

fn touring_forward(slip: f64, load: f64) -> f64 {
    let dfz = load - 1.0;
    let stiffness = (19.5 + 2.4 * dfz) * (-0.3 * dfz).exp() * 1.05;
    magic_formula(slip, stiffness, 1.58 * 0.97, (1.12 - 0.09 * dfz) * 0.95, 0.3 * 1.1)
}

/// `formula` takes a slip, and a load in nominal loads.
#[track_caller]
fn assert_follows(tyre: &Value, axis: &str, nominal_load: f64, formula: impl Fn(f64, f64) -> f64) {
    for load in [0.1, 0.45, 1.0, 1.33, 1.9, 2.5] {
        for slip in (0..60).map(|step| 0.001 * 1.12f64.powi(step)) {
            let expected = formula(slip, load);
            assert_near(converted(tyre, axis, slip, load * nominal_load), expected, 0.015);
        }
    }
}

#[test]
fn a_pac2002_tyre_follows_its_formula_at_every_slip_and_load() {
    let tyre = keys(TOURING);
    let cornering = |load: f64| 16.5 * 1.15 * (2.0 * (load / 1.75).atan()).sin() / load;
    assert_follows(&tyre, "forward", 3600.0, touring_forward);
    assert_follows(&tyre, "sideways", 3600.0, |slip, load| {
        magic_formula(slip, cornering(load), 1.32 * 1.03, (1.02 - 0.13 * (load - 1.0)) * 0.92, -0.7 * 0.8)
    });
    let number = |key: &str| tyre[key].as_f64().unwrap();
    assert_near(number("camber_stiffness"), (0.025 * cornering(1.0) + 0.25 * 0.92) * 0.9, 1e-6);
    assert_near(number("relaxation_length"), 1.7 * (2.0 * (1.0f64 / 1.85).atan()).sin() * 0.316 * 0.9 * 1.2, 1e-6);
    assert_near(number("rolling_resistance"), 0.011, 1e-6);
    assert_eq!(converted(&tyre, "sideways", 0.1, 30000.0), converted(&tyre, "sideways", 0.1, 9001.0), "past FZMAX");
}

#[test]
fn an_mf_6_1_tyre_does_so_in_other_units_and_signs_and_at_its_pressure() {
    let tyre = keys(SLICK);
    let dpi = 0.2;
    let pressure = |linear: f64, square: f64| 1.0 + linear * dpi + square * dpi * dpi;
    let cornering =
        |load: f64| 36.0 * pressure(0.4, 0.0) * (1.8 * (load / (1.6 * pressure(0.9, 0.0))).atan()).sin() / load;
    assert_follows(&tyre, "forward", 1100.0, |slip, load| {
        let dfz = load - 1.0;
        let stiffness = 48.0 * (-0.45 * dfz).exp() * pressure(-0.5, 0.3);
        magic_formula(slip, stiffness, 1.45, (2.5 - 0.3 * dfz) * pressure(-0.25, -0.6) * 0.65, -0.4)
    });
    assert_follows(&tyre, "sideways", 1100.0, |slip, load| {
        let friction = (-2.35 + 0.28 * (load - 1.0)) * pressure(-0.2, -0.5) * 0.65;
        magic_formula(slip, cornering(load), 1.5, friction, 0.35)
    });
    let number = |key: &str| tyre[key].as_f64().unwrap();
    assert_near(number("camber_stiffness"), 2.6 * 0.9 * pressure(-0.7, 0.0), 1e-4);
    assert_near(number("relaxation_length"), cornering(1.0) * 1100.0 / (95000.0 * pressure(0.25, 0.0)), 1e-4);
    assert_eq!(tyre.get("rolling_resistance"), None);
}

#[test]
fn a_carcass_that_pressure_stiffens_past_the_largest_number_keeps_its_relaxation_length() {
    // 900 kN/mm, tripled at 20% over the nominal pressure, is 2.7e9 N/m; fixed point ends at 2.1e9.
    let stiff = with_line(SLICK, "LATERAL_STIFFNESS", "LATERAL_STIFFNESS = 900");
    let tyre = keys(with_line(&stiff, "PCFY3", "PCFY3 = 10"));
    let dpi = 0.2_f64;
    let cornering = 36.0 * (1.0 + 0.4 * dpi) * (1.8 * (1.0 / (1.6 * (1.0 + 0.9 * dpi))).atan()).sin();
    assert_near(tyre["relaxation_length"].as_f64().unwrap(), cornering * 1100.0 / (9e8 * (1.0 + 10.0 * dpi)), 0.01);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{TOURING}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", TOURING.replace('\n', "\r\n")),
        TOURING.to_lowercase(),
        TOURING.replace('\'', "\""),
        TOURING.replace('\'', ""),
        TOURING.replace(' ', ""),
        TOURING.replace("  ", "\t").replace('$', "!"),
        TOURING.replace("e-001", "D-01"),
        TOURING.replace("'meter'", "'Metres'").replace("'newton'", "'N'"),
        TOURING.replace("[UNITS]", "[OTHER]"),
        format!("{TOURING}[WHEEL]\nFNOMIN = 4.0e3\nPKX3 =   $ left blank\nVENDOR_KEY = 1, 2, 3\n"),
    ];
    let clean = keys(TOURING);
    for (index, file) in texts.map(String::into_bytes).into_iter().chain([utf16]).enumerate() {
        assert!(keys(file) == clean, "file {index}");
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (term, new, cause) in [
        ("FNOMIN", "FNOMIN = 4,000", "with a point for decimals"),
        ("FNOMIN", "FNOMIN = 4", "must be from 10 to 500000"),
        ("FORCE", "FORCE = 'stone'", "must be one of newton, kilonewton"),
        ("PDY2", "PDY2 -0.13", "PDY2 needs `=`"),
        ("PDY2", "PDY2 = NaN", "must be a number"),
        ("PDY2", "PDY2 = 1e30", "must be from -1000 to 1000"),
        ("PKY2", "PKY2 = 0", "PKY2 is missing or 0"),
        ("PDX1", "PDX1 = 112", "friction coefficient of 106.400"),
        ("PHY1", "PKY1 = -20", "PKY1 has another value on line"),
        ("USE_MODE", "FITTYP = 51", "only MF-Tyre 5 and 6 and PAC2002"),
        ("PROPERTY_FILE_FORMAT", "PROPERTY_FILE_FORMAT = 'PAC-MC'", "`PAC-MC`"),
    ] {
        let error = inspect(with_line(TOURING, term, new)).unwrap_err();
        let line = TOURING.lines().position(|line| line.starts_with(term)).map(|index| index + 1);
        assert!(error.line == line && error.cause.contains(cause), "{new}: {error}");
    }
    let until = |term: &str| inspect(&TOURING[..TOURING.find(term).unwrap()]).unwrap_err().cause;
    assert!(until("[VERTICAL]").contains("has no FNOMIN"));
    assert!(until("PCX1").contains("neither PDX1 nor PDY1"));
    assert!(until("PKY1").contains("PKY1 is missing"));
}

#[test]
fn an_axis_that_was_not_fitted_is_left_to_the_car_with_a_warning() {
    let unfitted = |file: String, term| with_line(&file, term, &format!("{term} = 0"));
    let facts = inspect(["PCX1", "PDX1", "PKX1"].into_iter().fold(SLICK.into(), unfitted)).unwrap();
    assert_eq!((facts["tyre"].get("forward"), &facts["tyre"]["sideways"]), (None, &keys(SLICK)["sideways"]));
    assert!(facts["warnings"][0].as_str().unwrap().contains("no longitudinal coefficients"));
}

const FOLDER: &str = concat!(env!("REWHEEL_FIXTURES"), "/tyres");

fn car(text: &str) -> CarDef {
    CarFile::from_toml_in(text, FOLDER, Edition::Physics2).unwrap().def
}

#[test]
fn a_car_takes_the_files_keys_over_its_bases_and_under_its_own() {
    let tyre = json!(car("base = 'sedan'\ntyre.file = 'touring.tir'").tyre);
    assert_eq!(tyre, keys(TOURING));

    let folder = tempfile::tempdir().unwrap();
    let over = |base: &str, own: &str| {
        let path = folder.path().join("base.toml");
        std::fs::write(&path, base).unwrap();
        car(&format!("base = '{}'\n{own}", path.display())).tyre
    };
    let file = format!("file = '{FOLDER}/touring.tir'");
    let curves = "sideways = [[0, 0], [0.1, 1]], load_sensitivity = 0.2";
    assert_eq!(json!(over(&format!("tyre = {{ {curves} }}"), &format!("tyre.{file}"))), tyre);
    for own in [
        over(&format!("tyre.{file}"), &format!("tyre = {{ {curves} }}")),
        over("", &format!("tyre = {{ {curves}, {file} }}")),
    ] {
        assert_eq!((own.sideways.points().len(), own.load_sensitivity), (2, fx(0.2)));
        assert_eq!(json!(own.forward), tyre["forward"]);
    }
}

#[test]
fn the_file_replaces_a_built_in_cars_rear_tyres_but_not_those_that_a_file_wrote() {
    let has_own = |car: CarDef| car.axle[1].forward.is_some() || car.axle[1].sideways.is_some();
    assert!(has_own(car("base = 'sedan'")));
    assert!(!has_own(car("base = 'sedan'\ntyre.file = 'touring.tir'")));
    let axles = "axle = [{ offset = 1.2 }, { offset = -1.4, sideways = [[0, 0], [0.1, 1]] }]";
    assert!(has_own(car(&format!("base = 'sedan'\ntyre.file = 'touring.tir'\n{axles}"))));
}

#[test]
fn a_scenario_needs_physics_2_for_a_tyre_file_and_lists_it_among_its_sources() {
    let load = |keys: &str, file: &str| {
        Scenario::from_toml(&format!("{keys}\n[[car]]\nmodel = {{ tyre = {{ file = '{file}' }} }}"), FOLDER)
    };
    let refusal = load("", "slick.tir").unwrap_err();
    assert!(refusal.line == Some(3) && refusal.cause.contains("add `physics = 2`"), "{refusal}");
    assert!(load("physics = 2", "slik.tir").unwrap_err().cause.contains("slick.tir"));
    assert!(load("physics = 2", "slick.tir").unwrap().sources[0].ends_with("slick.tir"));
}

#[test]
fn a_car_on_locked_wheels_slides_at_the_formulas_friction_for_its_load() {
    const GRAVITY: f64 = 9.81;
    let axle = |offset: f64| format!("{{ offset = {offset}, brake_torque = 9000 }}");
    for load in [0.6, 2.0] {
        // Its centre of mass is so low that braking shifts no load.
        let mass = 4.0 * load * 3600.0 / GRAVITY;
        let text = format!(
            "physics = 2\nbehavior = 'simulation'\nplane = [{{}}]\n\
             surface = [{{ name = 'asphalt', forward_grip = 1, sideways_grip = 1 }}]\n\
             [[car]]\nspeed = 30\nscript = [{{ at = 0, brake = 1 }}]\n\
             [car.model]\ntyre.file = 'touring.tir'\naero.drag_area = 0\n\
             chassis = {{ mass = {mass}, mass_height = 0.05 }}\naxle = [{}, {}]",
            axle(1.4),
            axle(-1.4),
        );
        let mut runner = Runner::new(&Scenario::from_toml(&text, FOLDER).unwrap()).unwrap();
        let mut speed_after_a_second = || {
            (0..60).for_each(|_| runner.step(&[]));
            runner.world().car(0).unwrap().speed().to_f64()
        };
        let slowing = speed_after_a_second() - speed_after_a_second();
        assert_near(slowing, GRAVITY * touring_forward(1.0, load), 0.015);
    }
}
