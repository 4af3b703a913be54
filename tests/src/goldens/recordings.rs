//! Probes of stored recordings: what a game reads as they play, and what a verifier reports.

use super::digest::Digest;
use super::readings::Readings;
use super::{Outcome, bytes_of, scenarios};
use crate::Gadgets;
use rewheel_core::drivers::Drivers;
use rewheel_core::replay::{Limits, Member, Reader, Resimulation, Rulebook, Verdict, Verifier};
use rewheel_core::world::game::Game;

/// Accessors are read once in so many ticks, and after each tick with an event. A prime falls in step with nothing.
const READING_INTERVAL: u32 = 11;

fn game() -> Game {
    Game::default().with::<Gadgets>()
}

/// Plays a recording, and digests its events and its [`Readings`].
pub(super) fn read(recording: &str) -> Outcome<String> {
    let reader = Reader::open(bytes_of(recording)?, &Limits::default())?.for_game(&game());
    let mut run = Resimulation::new(reader, None)?;
    let mut readings = Readings::default();
    loop {
        let world = run.world();
        readings.add_events(world);
        if world.tick().is_multiple_of(READING_INTERVAL) || !world.events().is_empty() {
            readings.add_accessors(world);
        }
        if !run.step()? {
            break;
        }
    }
    Ok(readings.topics().map(|(topic, digest)| format!("{topic}={digest}")).collect::<Vec<_>>().join(" "))
}

/// The report on a recording, alone or against a scenario or baked content, as `verify --against` gives it.
pub(super) fn verify(recording: &str, rulebook: Option<&str>) -> Outcome<String> {
    let verifier = Verifier::new(Limits::default()).for_game(&game());
    let mut verifier = match rulebook {
        Some(baked) if baked.ends_with(".baked") => {
            verifier.against(Rulebook::from_baked::<Drivers>(bytes_of(baked)?, &Limits::default())?)
        }
        Some(scenario) => verifier.against(scenarios::load(scenario)?.rulebook()),
        None => verifier,
    };
    let report = verifier.verify(bytes_of(recording)?);
    let checksum = match (report.verdict, report.checksum) {
        (Verdict::Verified, Some(checksum)) => checksum,
        (Verdict::Mismatch, _) => return Ok(format!("mismatch ticks={}", report.ticks)),
        _ => return Err(report.reason.unwrap_or_default().into()),
    };

    let mut results = Digest::default();
    results.add(report.content.map(|hash| hash.0)).add(report.seconds).add(report.from_state).add(report.commands);
    for car in &report.cars {
        results.add(car.car).add(car.model.as_str()).add(car.finished).add(car.time).add(car.place);
        results.all(car.laps.iter().copied()).all(car.invalid_laps.iter().copied());
    }
    let mut inputs = Digest::default();
    for car in &report.inputs {
        inputs.add(car.car).add([car.changes_per_second, car.steer_reversals_per_second, car.largest_steer_step]);
        inputs.add([car.peak_changes_per_second, car.steer_values, car.single_tick_presses]);
    }
    let mut words = format!("verified ticks={} checksum={checksum} results={results} inputs={inputs}", report.ticks);
    if let Some(peers) = &report.peers {
        let [signed, unsigned, left] = [&peers.signed, &peers.unsigned, &peers.left].map(|it| members(it));
        words += &format!(" match={} alone={} signed={signed} unsigned={unsigned} left={left}", peers.id, peers.alone);
    }
    Ok(words)
}

fn members(members: &[Member]) -> String {
    let describe = |member: &Member| {
        format!("{}/{}", member.name, Digest::default().add(member.key.0).all(member.cars.iter().copied()))
    };
    members.iter().map(describe).collect::<Vec<_>>().join(",")
}
