//! Physics that has not been released has no goldens, so targets are compared with each other: each must give the same
//! digest for these scenes. They are all read from text, so no float function of a target has a part in building them.

use crate::goldens::files_in;
use rewheel_core::import::{MemoryFiles, Scenario};
use rewheel_core::math::Lanes;
use rewheel_core::runner::Runner;
use rewheel_core::world::PHYSICS_REVISION;
use std::error::Error;
use xxhash_rust::xxh3::Xxh3;

/// Example scenarios, with rough ground, joints, platforms, trailers, computer cars and every aid between them.
const EXAMPLES: [&str; 7] = ["corners", "hills", "playground", "race", "systems", "tiles", "towing"];

/// Each scene ends after this many ticks, if it has not by then.
const MOST_TICKS: u32 = 1200;

/// Ten cars, which is more than one bundle of lanes, meet head-on in a wall of crates.
fn pile_up() -> String {
    let mut text = String::from("seconds = 5\n[[plane]]\n");
    for index in 0..10 {
        let x = index / 2 * 3 + index % 2;
        let (z, heading) = if index % 2 == 0 { (-12, 0) } else { (12, 180) };
        text += &format!("[[car]]\nmodel = 'sedan'\nposition = [{x}, 0, {z}]\nheading_deg = {heading}\n");
        text += "script = [{ at = 0, throttle = 1 }]\n";
    }
    for index in 0..39 {
        let (x, layer) = (index % 13, index / 13);
        text += &format!("[[box]]\nsize = [0.9, 1, 0.9]\nposition = [{x}, {layer}.5, 0]\nmass = 20\n");
    }
    text
}

/// One car crawls over a kerb, and two stop hard from speed: with ABS, and on locked wheels.
const CRAWL_AND_STOP: &str = "
seconds = 8
[[plane]]
[[box]]
size = [3, 0.1, 1]
position = [0, 0.05, 3]
[[car]]
model = 'offroader'
position = [0, 0, 0]
script = [{ at = 0, cruise = 0.7 }]
[[car]]
model = 'coupe'
position = [20, 0, 0]
enable = ['abs']
script = [{ at = 0, throttle = 1 }, { at = 4, throttle = 0, brake = 1, steer = 0.1 }]
[[car]]
model = 'coupe'
position = [-20, 0, 0]
disable = ['abs']
script = [{ at = 0, throttle = 1 }, { at = 4, throttle = 0, brake = 1, steer = 0.1 }]
";

/// One of each kind of vehicle weaves and brakes, and a pair of cars runs in a slipstream on tyres that heat and wear.
fn every_kind() -> String {
    const SCRIPT: &str = "script = [{ at = 0, throttle = 0.8 }, { at = 2, steer = 0.5 }, { at = 4, steer = -0.5, throttle = 0 }, { at = 5, brake = 0.4 }]";
    let drafting = "{ base = 'coupe', aero.slipstream = 0.4, tyre = { heat = {}, wear = {} } }";
    let mut text = String::from("seconds = 7\n[[plane]]\n");
    for (index, model) in
        ["'tractor'", "'ev'", "'offroader'", "'kart'", "'formula'", "'motorcycle'", "'tank'"].iter().enumerate()
    {
        text += &format!(
            "[[car]]\nmodel = {model}\nposition = [{}, 0, 0]\nenable = ['centre_lock']\n{SCRIPT}\n",
            60 * index
        );
    }
    for z in [0, 10] {
        text += &format!("[[car]]\nmodel = {drafting}\nposition = [-200, 0, {z}]\nspeed = 30\n{SCRIPT}\n");
    }
    text + "[[car]]\nmodel = 'semi_trailer'\ntowed_by = 0\n"
}

/// A word for each scene, `name=digest`, that covers its checksum at every tick.
pub fn digests(lanes: Lanes) -> Result<Vec<String>, Box<dyn Error>> {
    let files = files_in("scenarios");
    let mut scenes =
        vec![("pile-up", pile_up()), ("crawl-and-stop", CRAWL_AND_STOP.into()), ("every-kind", every_kind())];
    for name in EXAMPLES {
        let file = files.iter().find(|file| file.0.strip_suffix(".toml") == Some(name));
        scenes.push((name, str::from_utf8(file.ok_or(format!("{name}.toml is missing"))?.1)?.into()));
    }
    let mut words = Vec::new();
    for (name, text) in scenes {
        let mut memory = MemoryFiles::default();
        for &(name, bytes) in &files {
            memory.insert(name, bytes);
        }
        memory.insert("newest.toml", format!("physics = {PHYSICS_REVISION}\n{text}").as_bytes());
        let scenario = memory.in_place_of_the_disk(|| Scenario::load("newest.toml"))?;
        words.push(format!("{name}={:016x}", digest(&scenario, lanes)?));
    }
    Ok(words)
}

fn digest(scenario: &Scenario, lanes: Lanes) -> Result<u64, Box<dyn Error>> {
    let mut runner = Runner::new(scenario)?.without_news();
    runner.jump(|world| world.set_lanes(lanes));
    let mut digest = Xxh3::new();
    while runner.world().tick() < scenario.ticks.min(MOST_TICKS) {
        runner.step(&[]);
        digest.update(runner.world().checksum().to_string().as_bytes());
    }
    Ok(digest.digest())
}
