//! Probes of stored recordings: what a game reads as they play, and what a verifier reports.

use super::digest::Digest;
use super::readings::Readings;
use super::{Outcome, Release, bytes_of, game, scenarios};
use rewheel_core::drivers::Drivers;
use rewheel_core::math::Lanes;
use rewheel_core::replay::{Limits, Member, Reader, Resimulation, Rulebook, Verdict, Verifier};

/// Accessors are read once in so many ticks, and after each tick with an event. A prime falls in step with nothing.
const READING_INTERVAL: u32 = 11;

fn open(recording: &str) -> Outcome<Resimulation<&'static [u8]>> {
    let reader = Reader::open(bytes_of(recording)?, &Limits::default())?.for_game(&game());
    Ok(Resimulation::new(reader, None)?)
}

/// Plays a recording, and digests its events and its [`Readings`].
pub(super) fn read(release: Release, recording: &str) -> Outcome<String> {
    let mut run = open(recording)?;
    let mut readings = Readings::new(release);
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

/// Plays a recording on every back end at once, and gives the checksum on which they agreed at every tick.
pub(super) fn on_other_lanes(recording: &str) -> Outcome<String> {
    let mut run = open(recording)?;
    let mut twins = [Lanes::Native, Lanes::Plain, Lanes::Checked].map(|lanes| {
        let mut twin = run.world().clone();
        twin.set_lanes(lanes);
        (lanes, twin)
    });
    // The recording's own world is on one of them already.
    let others = |(lanes, _): &&mut (Lanes, _)| lanes.name() != Lanes::default().name();
    while run.step()? {
        for (lanes, twin) in twins.iter_mut().filter(others) {
            twin.step(&run.tick().inputs, &run.tick().commands);
            if twin.checksum() != run.world().checksum() {
                return Err(format!("the {} lanes depart at tick {}", lanes.name(), twin.tick()).into());
            }
        }
    }
    Ok(run.world().checksum().to_string())
}

/// The report on a recording, alone or against a scenario or baked content, as `verify --against` gives it.
pub(super) fn verify(release: Release, recording: &str, rulebook: Option<&str>) -> Outcome<String> {
    let verifier = Verifier::new(Limits::default()).for_game(&game());
    let mut verifier = match rulebook {
        Some(baked) if baked.ends_with(".baked") => {
            verifier.against(Rulebook::from_baked_for::<Drivers>(bytes_of(baked)?, &Limits::default(), &game())?)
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
    if release != Release::First {
        words += &format!(" result={}", Digest::default().add(report.result.as_ref()));
        if let Some(peers) = &report.peers {
            let (taken_over, picked) = (peers.taken_over.iter().copied(), peers.picked.iter().copied());
            words += &format!(" freedoms={}", Digest::default().all(taken_over).all(picked).add(peers.drawn_seed));
        }
    }
    Ok(words)
}

fn members(members: &[Member]) -> String {
    let describe = |member: &Member| {
        format!("{}/{}", member.name, Digest::default().add(member.key.0).all(member.cars.iter().copied()))
    };
    members.iter().map(describe).collect::<Vec<_>>().join(",")
}
