//! Writes the stored files of the newest edition into a new folder, with their list:
//!
//! ```sh
//! cargo run -p rewheel-tests --example freeze -- fixtures/format-2-physics-2
//! ```
//!
//! Without a folder it completes each line of a list that has only a name. It never changes a value.

use proptest::strategy::{Strategy, ValueTree};
use rewheel_core::import::{DamageStore, LoadoutStore};
use rewheel_core::replay::{Header, Origin, Writer};
use rewheel_core::runner::Runner;
use rewheel_core::testing::{runner, scenes_in, trials};
use rewheel_core::vehicle::Input;
use rewheel_core::view::{Loadout, Look};
use rewheel_core::world::{Command, Definitions, Edition, World};
use rewheel_net::sim::{Conditions, Simulation};
use rewheel_net::{Settings, Setup};
use rewheel_tests::goldens::{BAKED, LIST, all, game, load, outcome_of};
use rewheel_tests::{Gadgets, Referee};
use std::error::Error;
use std::fs;
use std::path::Path;
use std::time::Duration;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Files = Vec<(String, Vec<u8>)>;

/// Each is recorded whole, under its file's name.
const SCENARIOS: [&str; 13] = [
    "scenarios/corners.toml@2",
    "scenarios/hills.toml@2",
    "scenarios/playground.toml@2",
    "scenarios/systems.toml@2",
    "scenarios/tiles.toml@2",
    "scenarios/towing.toml@2",
    "release-1/tour.toml@2",
    "release-2/commands.toml",
    "release-2/component-game.toml",
    "release-2/kinds.toml",
    "release-2/level.toml",
    "release-2/pile-up.toml",
    "release-2/race.toml",
];
/// Those that are also kept thin, to be verified against their scenarios.
const THIN: [&str; 4] = ["demo@2", "release-2/commands.toml", "release-2/component-game.toml", "release-2/level.toml"];
/// Random trials reach the corners that no scenario does.
const TRIALS: usize = 48;

fn main() -> Outcome<()> {
    let Some(folder) = std::env::args().nth(1) else { return complete_lists() };
    let mut files = Files::new();
    for add in [add_scenarios, add_trials, add_saves, add_race_match, add_game_match] {
        add(&mut files)?;
    }
    fs::create_dir(&folder).map_err(|error| format!("{folder}: {error}; goldens are never made again"))?;
    files.iter().try_for_each(|(name, bytes)| fs::write(Path::new(&folder).join(name), bytes))?;
    write_list(folder.as_ref(), &files)
}

fn complete_lists() -> Outcome<()> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
    for golden in all().filter(|golden| golden.expected.is_empty()) {
        let outcome = golden.outcome().map_err(|error| format!("{}: {error}", golden.name))?;
        let list = fixtures.join(golden.folder).join(LIST);
        let complete =
            |line: &str| if line == golden.name { format!("{line} {outcome}\n") } else { format!("{line}\n") };
        fs::write(&list, fs::read_to_string(&list)?.lines().map(complete).collect::<String>())?;
    }
    Ok(())
}

/// Lists each file with what it gives. Of thin recordings and baked content, only the race's stand by themselves; the
/// others are for `verify` probes.
fn write_list(folder: &Path, files: &Files) -> Outcome<()> {
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
    let needs_a_probe =
        |name: &str| !name.starts_with("race.") && (name.contains(".thin.") || name.ends_with(".baked"));
    let names = files.iter().map(|file| file.0).filter(|name| !needs_a_probe(name));
    let lines = names.map(|name| Ok(format!("{name} {}\n", outcome_of(name, &files)?)));
    Ok(fs::write(folder.join(LIST), lines.collect::<Outcome<String>>()?)?)
}

fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split(['.', '@']).next()).unwrap_or(path)
}

/// Steps until a tick or the end, and gives the recording of that.
fn record(runner: &mut Runner, until: u32, thin: bool) -> Outcome<Vec<u8>> {
    runner.record();
    while runner.world().tick() < until && !runner.is_over() {
        runner.step(&[]);
    }
    Ok(runner.recording(thin).ok_or("nothing was recorded")?)
}

fn add_scenarios(files: &mut Files) -> Outcome<()> {
    let whole = SCENARIOS.iter().map(|path| (path, "rwr"));
    for (path, ending) in whole.chain(THIN.iter().map(|path| (path, "thin.rwr"))) {
        let scenario = load(path)?;
        let recording = record(&mut Runner::new(&scenario)?, scenario.ticks, ending != "rwr")?;
        files.push((format!("{}.{ending}", stem(path)), recording));
    }
    Ok(())
}

fn add_trials(files: &mut Files) -> Outcome<()> {
    let mut random = runner(1);
    for index in 0..TRIALS {
        let tree = trials(scenes_in(Edition::NEWEST), 240).new_tree(&mut random);
        let mut trial = tree.map_err(|error| error.to_string())?.current();
        let kind = if index % 6 == 0 { "component" } else { "random" };
        if kind == "component" {
            trial.scene.content.rules.seats = 3;
            trial.scene.content.add_component(&Gadgets::default());
            trial.scene.content.add_component(&Referee::default());
        }
        let mut world = World::new(Definitions::new(trial.scene.content.clone())?, &trial.scene.start)?;
        let mut writer =
            Writer::new(&Header::default(), world.definitions(), &Origin::Start(trial.scene.start.clone()));
        let mut inputs = Vec::<Input>::new();
        while world.tick() < trial.ticks && !world.is_over() {
            let commands = trial.prepare(&world, &mut inputs);
            world.step(&inputs, &commands);
            writer.tick(&inputs, &commands, world.checksum());
        }
        files.push((format!("{kind}-{index:02}.rwr"), writer.finish(&world)));
    }
    Ok(())
}

/// All else that can be stored of one race, whose last car is thrown onto its roof.
fn add_saves(files: &mut Files) -> Outcome<()> {
    let race = load("release-2/race.toml")?;
    files.push((BAKED.into(), race.rulebook().bake()));
    let mut runner = Runner::new(&race)?;
    files.push(("race.thin.rwr".into(), record(&mut runner, 900, true)?));

    let body = runner.world().cars().last().ok_or("there is no car")?.body();
    let (velocity, angular_velocity) = (rewheel_core::vec3!(0, 10, 0), rewheel_core::vec3!(2, 0, 1));
    runner.command(Command::SetMotion { body, velocity, angular_velocity });
    (0..150).for_each(|_| runner.step(&[]));
    let wreck =
        runner.world().cars().last().filter(|car| car.damage().is_positive()).ok_or("the car is not damaged")?;
    files.push(("race.damage.json".into(), DamageStore::to_json(&wreck.damage_report()).into()));
    files.push(("race.snapshot".into(), runner.world().save().to_bytes()));
    files.push(("clip.rwr".into(), record(&mut runner, 1200, false)?));

    let mut loadout = Loadout::new(Look::for_slot(4), Default::default());
    (loadout.look.wheel_style, loadout.upgrades.engine, loadout.upgrades.ride_height_mm) = (2, 1, -10);
    files.push(("race.loadout.json".into(), LoadoutStore::to_json(&loadout).into()));
    Ok(())
}

fn player(name: &str, head_start: u8) -> Settings {
    let mut settings = Settings::player(name);
    settings.game = game();
    settings.players[0].data = vec![head_start];
    settings
}

fn bad_network() -> Simulation {
    Simulation::new(1, Conditions::new(Duration::from_millis(40), Duration::ZERO, 0.05))
}

/// Two peers take over cars of the race.
fn add_race_match(files: &mut Files) -> Outcome<()> {
    let mut setup = Setup::from(&load("release-2/race.toml")?);
    setup.ticks = 400;
    let mut network = bad_network();
    network.host(Settings::player("red"), setup)?;
    network.join(Settings::player("blue"), 0)?;
    network.run_to_end(Duration::from_secs(60));
    files.push(("match.rwr".into(), network.peers()[0].recordings.concat()));
    Ok(())
}

/// A game on a drawn seed, in which a player picks a car, one gives a command, one drops out, and one comes late.
fn add_game_match(files: &mut Files) -> Outcome<()> {
    let event = load("release-2/component-match.toml")?;
    files.push(("component-match.baked".into(), event.rulebook().bake()));
    let mut setup = Setup::from(&event);
    (setup.players, setup.draws_seed) = (3, true);
    let mut network = bad_network();
    network.host(player("red", 1), setup)?;
    network.peer_mut(0).session.set_match_data(b"friendly".into())?;
    let mut picky = player("blue", 2);
    picky.players[0].model = event.definitions.content().car_named("kart");
    network.join(picky, 0)?;
    network.join(player("green", 3), 0)?;

    let limit = Duration::from_secs(60);
    network.run_until(limit, |it| it.peers()[1].confirmed_tick > 60);
    let own = network.peers()[0].session.confirmed_world().and_then(|world| Some(world.car(0)?.id()));
    network.peer_mut(0).session.command(Command::ChangeTyres(own.ok_or("the match has not begun")?))?;
    network.kill(2);
    network.run_until(limit, |it| it.peers()[0].confirmed_tick > 240);
    network.join(player("late", 4), 0)?;
    network.run_to_end(limit);
    files.push(("component-match.rwr".into(), network.peers()[0].recordings.concat()));
    Ok(())
}
