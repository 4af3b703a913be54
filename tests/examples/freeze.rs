//! Writes the goldens of a release into a new folder:
//!
//! ```sh
//! cargo run -p rewheel-tests --example freeze -- fixtures/format-1-physics-1
//! ```
//!
//! Without a folder it completes each line of a list that has only a name. It never changes a value.

use proptest::strategy::{Strategy, ValueTree};
use rewheel_core::import::{DamageStore, LoadoutStore, Scenario};
use rewheel_core::replay::{Header, Origin, Writer};
use rewheel_core::testing::{runner, scenes, trials};
use rewheel_core::vehicle::Input;
use rewheel_core::view::{Loadout, Look};
use rewheel_core::world::{Command, Definitions, World};
use rewheel_net::sim::{Conditions, Simulation};
use rewheel_net::{Settings, Setup};
use rewheel_tests::Gadgets;
use rewheel_tests::goldens::{BAKED, LIST, all, outcome_of};
use std::error::Error;
use std::fs;
use std::path::Path;
use std::time::Duration;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Files = Vec<(String, Vec<u8>)>;

const SCENARIOS: [&str; 7] = ["corners", "hills", "playground", "race", "systems", "tiles", "towing"];
/// Random trials reach the corners that no scenario does.
const TRIALS: usize = 40;

fn main() -> Outcome<()> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
    let Some(folder) = std::env::args().nth(1) else { return complete_lists(&fixtures) };
    fs::create_dir(&folder).map_err(|error| format!("{folder}: {error}; goldens are never made again"))?;

    let files = goldens(&fixtures.join("scenarios"))?;
    files.iter().try_for_each(|(name, bytes)| fs::write(Path::new(&folder).join(name), bytes))?;
    write_list(folder.as_ref(), files.iter().map(|file| file.0.clone()), &files)
}

fn complete_lists(fixtures: &Path) -> Outcome<()> {
    for golden in all().filter(|golden| golden.expected.is_empty()) {
        let outcome = golden.outcome().map_err(|error| format!("{}: {error}", golden.name))?;
        let list = fixtures.join(golden.folder).join(LIST);
        let complete =
            |line: &str| if line == golden.name { format!("{line} {outcome}\n") } else { format!("{line}\n") };
        fs::write(&list, fs::read_to_string(&list)?.lines().map(complete).collect::<String>())?;
    }
    Ok(())
}

fn write_list(folder: &Path, names: impl IntoIterator<Item = String>, files: &Files) -> Outcome<()> {
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
    let lines = names.into_iter().map(|name| Ok(format!("{name} {}\n", outcome_of(&name, &files)?)));
    Ok(fs::write(folder.join(LIST), lines.collect::<Outcome<String>>()?)?)
}

/// Runs a world until a tick, and gives its recording.
fn record(
    world: &mut World,
    (origin, thin): (Origin, bool),
    until: u32,
    mut prepare: impl FnMut(&World, &mut Vec<Input>) -> Vec<Command>,
) -> Vec<u8> {
    let (mut header, mut inputs) = (Header::default(), Vec::new());
    (header.thin, header.drivers) = (thin, rewheel_core::drivers::REVISION);
    let mut writer = Writer::new(&header, world.definitions(), &origin);
    while world.tick() < until && !world.is_over() {
        let commands = prepare(world, &mut inputs);
        world.step(&inputs, &commands);
        writer.tick(&inputs, &commands, world.checksum());
    }
    writer.finish(world)
}

fn driven(scenario: &Scenario) -> impl FnMut(&World, &mut Vec<Input>) -> Vec<Command> {
    let mut drivers = scenario.drivers.clone();
    move |world, inputs| {
        inputs.resize(world.car_slots(), Input::default());
        drivers.inputs(world, inputs);
        scenario.schedule.at(world.tick()).into()
    }
}

fn goldens(sources: &Path) -> Outcome<Files> {
    let mut files = Files::new();
    for name in SCENARIOS {
        let scenario = Scenario::load(sources.join(format!("{name}.toml")))?;
        let origin = (Origin::Start(scenario.start.clone()), false);
        files.push((format!("{name}.rwr"), record(&mut scenario.world()?, origin, scenario.ticks, driven(&scenario))));
    }

    let mut random = runner(1);
    for index in 0..TRIALS {
        let mut trial = trials(scenes(), 240).new_tree(&mut random).map_err(|error| error.to_string())?.current();
        let kind = if index % 8 == 0 { "component" } else { "random" };
        if kind == "component" {
            trial.scene.content.add_component(&Gadgets::default());
        }
        let mut world = World::new(Definitions::new(trial.scene.content.clone())?, &trial.scene.start)?;
        let origin = (Origin::Start(trial.scene.start.clone()), false);
        let bytes = record(&mut world, origin, trial.ticks, |world, inputs| trial.prepare(world, inputs));
        files.push((format!("{kind}-{index:02}.rwr"), bytes));
    }

    let race = Scenario::load(sources.join("race.toml"))?;
    files.push((BAKED.into(), race.rulebook().bake()));
    let mut world = race.world()?;
    files.push((
        "race.thin.rwr".into(),
        record(&mut world, (Origin::Start(race.start.clone()), true), 900, driven(&race)),
    ));
    let (body, velocity) = (world.cars().last().ok_or("there is no car")?.body(), rewheel_core::vec3!(0, 10, 0));
    world.step(&[], &[Command::SetMotion { body, velocity, angular_velocity: rewheel_core::vec3!(2, 0, 1) }]);
    (0..150).for_each(|_| world.step(&[], &[]));
    let wreck = world.cars().last().filter(|car| car.damage().is_positive()).ok_or("the car is not damaged")?;
    files.push(("race.damage.json".into(), DamageStore::to_json(&wreck.damage_report()).into()));
    files.push(("race.snapshot".into(), world.save().to_bytes()));
    let origin = (Origin::State(world.save()), false);
    files.push(("clip.rwr".into(), record(&mut world, origin, 1200, driven(&race))));
    let mut loadout = Loadout::new(Look::for_slot(4), Default::default());
    (loadout.look.wheel_style, loadout.upgrades.engine, loadout.upgrades.ride_height_mm) = (2, 1, -10);
    files.push(("race.loadout.json".into(), LoadoutStore::to_json(&loadout).into()));

    let mut network = Simulation::new(1, Conditions::new(Duration::from_millis(40), Duration::ZERO, 0.05));
    network.host(Settings::player("red"), Setup::new(race.definitions, race.start, 600, race.drivers))?;
    network.join(Settings::player("blue"), 0)?;
    network.run_to_end(Duration::from_secs(60));
    files.push(("match.rwr".into(), network.peers()[0].recordings.concat()));
    Ok(files)
}
