//! What a scenario comes to.

use super::{Inspection, counted};
use crate::drivers::Driver;
use crate::import::Scenario;
use crate::math::Fx;
use crate::world::{Command, PHYSICS_REVISION};
use serde_json::json;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

pub(super) fn describe(scenario: Scenario) -> Inspection {
    let Scenario { definitions, start, ticks, drivers, schedule, clean_up, warnings, sources, .. } = scenario;
    let (content, hash) = (definitions.content(), definitions.hash());
    let (level, rate, behavior) = (&content.level, content.tick_rate, &content.presets[usize::from(start.preset)].name);
    let seconds = Fx::ratio(ticks.into(), rate.into());
    let models = start.commands.iter().filter_map(|command| match command {
        Command::SpawnCar(spawn) => Some(&content.cars[usize::from(spawn.model)].name),
        _ => None,
    });
    let driver = |slot| match drivers.driver(slot) {
        Driver::Ai(_) => "ai",
        Driver::Script(_) => "script",
        Driver::Player => "player",
        Driver::Game => "game",
    };
    let cars: Vec<_> = models.enumerate().map(|(slot, model)| (model, driver(slot))).collect();
    let spawns = |wanted: fn(&Command) -> bool| start.commands.iter().filter(|command| wanted(command)).count();
    let counts = [
        ("plane", level.planes.len()),
        ("solid", level.solids.len()),
        ("triangle", level.meshes.iter().map(|mesh| mesh.triangles.len()).sum()),
        ("terrain", level.terrains.len()),
        ("prop", spawns(|command| matches!(command, Command::SpawnProp(_)))),
        ("joint", spawns(|command| matches!(command, Command::Join(_)))),
        ("trigger", content.triggers.len()),
        ("command", schedule.iter().len()),
    ];
    let race = content.course.as_ref();
    let mut facts = json!({
        "kind": "scenario", "seconds": seconds, "ticks": ticks, "tick_rate": rate, "seed": start.seed, "behavior": behavior,
        "physics": content.physics, "newest_physics": PHYSICS_REVISION, "content": hash.to_string(), "clean_up": clean_up,
        "cars": cars.iter().map(|(model, driver)| json!({ "model": model, "driver": driver })).collect::<Vec<_>>(),
        "race": race.map(|course| json!({ "laps": course.laps, "closed": course.closed, "checkpoints": course.checkpoints.len() })),
        "files": sources.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>(),
    });
    counts.iter().for_each(|(noun, count)| facts[format!("{noun}s")] = json!(count));

    let mut lines =
        std::vec![format!("Scenario of at most {seconds:.1} s at {rate} Hz, behavior {behavior}, seed {}", start.seed)];
    let things: Vec<String> =
        counts.iter().filter(|(_, count)| *count > 0).map(|&(noun, count)| counted(count, noun)).collect();
    lines.extend((!things.is_empty()).then(|| things.join(", ")));
    lines.extend((clean_up.triangles > 0).then(|| format!("meshes: {clean_up}")));
    lines.extend(race.map(|course| {
        let kind =
            if course.closed { format!("a race of {}", counted(course.laps.into(), "lap")) } else { "a stage".into() };
        format!("{kind} through {} checkpoints", course.checkpoints.len())
    }));
    let mut first = 0;
    for alike in cars.chunk_by(|one, next| one == next) {
        let ((model, driver), last) = (alike[0], first + alike.len() - 1);
        let which = if first == last { format!("car {first}") } else { format!("cars {first} to {last}") };
        lines.push(format!("{which}: {model}, {driver}"));
        first = last + 1;
    }
    lines.push(match definitions.edition().newer_brings() {
        Some(gains) => {
            format!("physics {}, an older revision; `physics = {PHYSICS_REVISION}` brings {gains}", content.physics)
        }
        None => format!("physics {}", content.physics),
    });
    lines.push(format!("content {hash}"));
    Inspection { facts, lines, warnings }
}
