//! Each edition is stored in its own format, and nothing that the first release stored changes its meaning.

use crate::recordings::{Run, resealed, scenario};
use rewheel_core::drivers::Drivers;
use rewheel_core::import::{Inspection, Scenario};
use rewheel_core::math::{Fx, Pose};
use rewheel_core::replay::{
    Clip, Limit, Limits, Opponents, Reader, Rulebook, Verdict, Verifier, chunks, decode_bounded, verify,
};
use rewheel_core::vehicle::{CarDef, Input, Preset, Surface};
use rewheel_core::world::{CarSpawn, Command, Content, Definitions, Edition, Start, World};
use std::fs;
use std::path::{Path, PathBuf};

fn fixtures(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("REWHEEL_FIXTURES")).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn plain_chunk(file: &[u8], kind: u8) -> Option<Vec<u8>> {
    let (_, payload) = chunks::split(file).into_iter().find(|chunk| chunk.0 == kind)?;
    Some(chunks::inflate(&payload, &Limits::NONE, "").unwrap())
}

fn drive(physics: u32) -> Scenario {
    scenario(&format!(
        "physics = {physics}\nseconds = 1\nplane = [{{}}]\ncommand = [{{ at = 0.5, behavior = 'drift' }}]\n\
         car = [{{ model = 'coupe', script = [{{ at = 0, throttle = 1 }}] }}]"
    ))
}

#[test]
fn a_games_own_postcard_has_the_bytes_that_the_first_release_wrote() {
    let mut compared = 0;
    for path in fixtures("format-1-physics-1", "rwr") {
        let file = fs::read(path).unwrap();
        let Some(stored) = plain_chunk(&file, chunks::CONTENT) else { continue };
        let content: Content = postcard::from_bytes(&stored).unwrap();
        assert!(postcard::to_allocvec(&content).unwrap() == stored);
        if let [0, stored @ ..] = &plain_chunk(&file, chunks::ORIGIN).unwrap()[..] {
            assert_eq!(postcard::to_allocvec(&postcard::from_bytes::<Start>(stored).unwrap()).unwrap(), stored);
            compared += 1;
        }
    }
    assert!(compared > 30);
}

#[test]
fn format_2_holds_all_content_and_commands_of_the_goldens() {
    let mut commands = 0;
    for path in fixtures("format-1-physics-1", "rwr") {
        let file = fs::read(path).unwrap();
        let Some(stored) = plain_chunk(&file, chunks::CONTENT) else { continue };
        let mut content: Content = postcard::from_bytes(&stored).unwrap();
        content.physics = 2;
        assert!(decode_bounded::<Content>(&postcard::to_allocvec(&content).unwrap(), 1 << 26).unwrap() == content);

        let mut run = Run::of(&drive(2));
        let mut old = Reader::open(&file, &Limits::default()).unwrap();
        while let Some(tick) = old.next_tick().unwrap() {
            run.steps[0].commands.extend_from_slice(&tick.commands);
        }
        let mut new = Reader::open(run.bytes(), &Limits::default()).unwrap();
        assert_eq!(new.next_tick().unwrap().unwrap().commands, run.steps[0].commands);
        commands += run.steps[0].commands.len();
    }
    assert!(commands > 100);
}

#[test]
fn a_file_gets_the_oldest_format_that_holds_it() {
    for physics in [1, 2] {
        let (official, run) = (drive(physics), Run::of(&drive(physics)));
        let summary = Reader::open(run.bytes(), &Limits::default()).unwrap().summary().clone();
        assert_eq!((u32::from(summary.format), summary.physics), (physics, physics));
        assert_eq!(verify(&run.bytes()).checksum, Some(run.world.checksum()));

        let baked = Rulebook::from_baked::<Drivers>(&official.rulebook().bake(), &Limits::default()).unwrap();
        let thin = run.clone().thin().bytes();
        assert_eq!(Verifier::default().against(baked).verify(&thin).verdict, Verdict::Verified);
        assert_eq!(Clip::from_bytes(thin, Some(&official.definitions)).unwrap().to_bytes(), run.bytes());
    }
}

#[test]
fn without_the_key_everything_is_physics_1() {
    let unmarked = scenario("plane = [{}]\ncar = [{ model = 'coupe' }]").definitions;
    assert_eq!(unmarked.hash(), drive(1).definitions.hash());
    assert_ne!(unmarked.hash(), drive(2).definitions.hash());
    assert_eq!((Content::default().physics, Scenario::demo().definitions.edition()), (1, Edition::Physics1));
    assert_eq!(Edition::Physics1.content(), Content::default());
    assert_eq!((Edition::Physics1.presets(), Edition::Physics1.surfaces()), (Preset::built_in(), Surface::built_in()));
    assert!(CarDef::BUILT_IN.iter().all(|name| Edition::Physics1.car(name) == CarDef::built_in(name)));
}

#[test]
fn a_scenario_takes_the_built_ins_of_its_edition() {
    let edition = Edition::Physics2;
    let text =
        "physics = 2\nsurface = [{ name = 'felt' }]\ncar = [{ model = 'coupe' }, { model = {}, position = [9, 0, 0] }]";
    let definitions = scenario(text).definitions;
    let (content, mut felt, mut unnamed) = (definitions.content(), edition.default_surface(), edition.default_car());
    (felt.name, unnamed.name) = ("felt".into(), "car".into());
    assert_eq!(content.surfaces, [edition.surfaces(), vec![felt]].concat());
    assert_eq!(content.presets, edition.presets());
    assert_eq!(content.cars, [edition.car("coupe").unwrap(), unnamed]);
    assert_eq!(Scenario::demo_in(edition).definitions.edition(), edition);
}

#[test]
fn an_unknown_edition_is_refused_at_its_line() {
    for (value, cause) in [("0", "is revision 0"), ("99", "this release has 1 to"), ("'new'", "a whole number")] {
        let error = Scenario::from_toml(&format!("seconds = 1\nphysics = {value}"), ".").unwrap_err();
        assert!(error.line == Some(2) && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_key_that_physics_1_lacks_says_to_add_physics_2_even_at_its_default() {
    for keys in [
        "surface = [{ name = 'gravel', rolling_resistance = 0.05 }]",
        "car = [{ model = { base = 'coupe', tyre = { camber_stiffness = 0 } } }]",
        "car = [{ model = { tyre = { by_load = {} } } }]",
    ] {
        let error = Scenario::from_toml(&format!("seconds = 1\n{keys}"), ".").unwrap_err();
        assert!(error.line == Some(2) && error.cause.contains("add `physics = 2`"), "{error}");
        scenario(&format!("physics = 2\n{keys}"));
    }
    let mut content = Content::default();
    content.surfaces[1].rolling_resistance = Fx::HALF;
    assert_eq!(Definitions::new(content).unwrap_err().path, "surfaces[1].rolling_resistance");
}

#[test]
fn inspect_says_when_a_scenario_is_on_an_older_revision() {
    let folder = tempfile::tempdir().unwrap();
    let describe = |keys: &str| {
        let path = folder.path().join("scenario.toml");
        fs::write(&path, format!("{keys}\nplane = [{{}}]")).unwrap();
        Inspection::of(path).unwrap().to_string()
    };
    assert!(describe("").contains("physics 1, an older revision; `physics = 2` brings"));
    assert!(!describe("physics = 2").contains("older"));
}

#[test]
fn the_hash_of_physics_2_covers_what_is_simulated_and_no_names() {
    let hash = |edit: fn(&mut Content)| {
        let mut content = drive(2).definitions.content().clone();
        edit(&mut content);
        Definitions::new(content).unwrap().hash()
    };
    let unchanged = hash(|_| {});
    assert_eq!(hash(|content| content.cars[0].name.push('x')), unchanged);
    assert_eq!(hash(|content| content.surfaces[0].sound = None), unchanged);
    assert_ne!(hash(|content| content.cars[0].axle[1].spring += Fx::EPSILON), unchanged);
    assert_ne!(hash(|content| content.level.planes[0].surface = 1), unchanged);
}

/// The file with one word of its content replaced by another of the same length.
fn respelt(file: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut plain = plain_chunk(file, chunks::CONTENT).unwrap();
    let at = plain.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    plain[at..at + from.len()].copy_from_slice(to.as_bytes());
    resealed(file, chunks::CONTENT, |payload| *payload = chunks::deflate(&plain))
}

#[test]
fn a_setting_or_chunk_from_a_newer_release_is_unsupported() {
    let file = Run::of(&drive(2)).bytes();
    let report = verify(&respelt(&file, "spring", "sprung"));
    assert_eq!((report.verdict, report.limit), (Verdict::Unsupported, None));
    assert!(report.reason.unwrap().contains("`sprung` of AxleDef"));

    for (physics, verdict) in [(1, Verdict::Corrupt), (2, Verdict::Unsupported)] {
        let mut parts = chunks::split(&Run::of(&drive(physics)).bytes());
        parts.insert(3, (b'Z', vec![1]));
        assert_eq!(verify(&chunks::seal(&parts)).verdict, verdict);
    }
}

#[test]
fn no_damaged_byte_of_format_2_panics_or_changes_the_result() {
    let run = Run::of(&drive(2));
    let file = run.bytes();
    for kind in [chunks::CONTENT, chunks::ORIGIN] {
        let plain = plain_chunk(&file, kind).unwrap();
        for at in (0..plain.len()).step_by(plain.len().div_ceil(150)) {
            let mut damaged = plain.clone();
            damaged[at] ^= 1 << (at % 8);
            let report = verify(&resealed(&file, kind, |payload| *payload = chunks::deflate(&damaged)));
            assert!(report.verdict != Verdict::Verified || report.checksum == Some(run.world.checksum()));
        }
    }
}

#[test]
fn a_list_of_default_cars_is_held_to_the_memory_limit() {
    // One field, `cars`, with 100,000 entries of one byte each.
    let plain = postcard::to_allocvec(&(1u8, "cars", vec![0u8; 100_000])).unwrap();
    let file = resealed(&Run::of(&drive(2)).bytes(), chunks::CONTENT, |payload| *payload = chunks::deflate(&plain));
    let mut limits = Limits::default();
    limits.bytes = 32_000_000;
    assert_eq!(Verifier::new(limits).verify(file).limit, Some(Limit::Bytes));
}

#[test]
fn a_games_own_json_reads_back_in_every_edition() {
    for edition in [Edition::Physics1, Edition::Physics2] {
        let mut content = edition.content();
        content.cars.extend(edition.car_names().iter().filter_map(|name| edition.car(name)));
        let saved = (content, Command::from(CarSpawn::new(1, Pose::IDENTITY)));
        assert!(serde_json::from_str::<(Content, Command)>(&serde_json::to_string(&saved).unwrap()).unwrap() == saved);
    }
    let retire = r#"{"retire":{"slot":1,"generation":2}}"#;
    assert_eq!(serde_json::to_string(&serde_json::from_str::<Command>(retire).unwrap()).unwrap(), retire);
    assert!(
        serde_json::from_str::<Command>(r#"{"join":{}}"#).unwrap_err().to_string().contains("missing field `body`")
    );
}

/// The drivers of a later release, which keeps revision 1 for physics 1.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct LaterDrivers(Drivers);

impl Opponents for LaterDrivers {
    const REVISION: u32 = 7;

    fn revision_in(edition: Edition) -> u32 {
        if edition == Edition::Physics1 { 1 } else { Self::REVISION }
    }

    fn drives(&self, slot: usize) -> bool {
        self.0.drives(slot)
    }

    fn drive(&mut self, slot: usize, world: &World) -> Input {
        self.0.drive(slot, world)
    }
}

#[test]
fn a_newer_ai_leaves_old_leaderboards_supported() {
    let mut race = Scenario::demo();
    race.ticks = 30;
    let rulebook = Rulebook::from_baked::<LaterDrivers>(&race.rulebook().bake(), &Limits::default()).unwrap();
    let mut verifier = Verifier::default().against(rulebook);
    for (noted, verdict) in [(1, Verdict::Verified), (7, Verdict::Verified), (8, Verdict::Unsupported)] {
        let mut run = Run::of(&race).thin();
        run.header.drivers = noted;
        assert_eq!(verifier.verify(run.bytes()).verdict, verdict);
    }
}
