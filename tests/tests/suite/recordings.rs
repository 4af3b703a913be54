//! Recordings are read back as written, and no damaged or forged one verifies.

use rewheel_core::drivers;
use rewheel_core::import::Scenario;
use rewheel_core::math::{Fx, Random};
use rewheel_core::replay::{
    CarResult, Header, Limit, Limits, MatchId, Member, Origin, PeerKey, Reader, Report, Roster, Signature, Verdict,
    Verifier, Writer, chunks, result_digest, verify,
};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use rewheel_core::world::race::RaceEvent;
use rewheel_core::world::{Checksum, Command, EventKind, World};
use std::path::Path;

pub fn scenario(text: &str) -> Scenario {
    Scenario::from_toml(text, Path::new(".")).unwrap()
}

/// One car that accelerates and then steers, for five seconds.
pub fn short_drive() -> Scenario {
    scenario(
        "seconds = 5\n[[plane]]\n[[car]]\nmodel = 'coupe'\n\
         script = [{ at = 0, throttle = 1 }, { at = 1, steer = 0.4, ramp = 3 }]",
    )
}

#[derive(Clone)]
pub struct Step {
    pub inputs: Vec<Input>,
    pub commands: Vec<Command>,
    pub checksum: Checksum,
}

/// A run that is not yet written, so that a test can tamper with it first.
#[derive(Clone)]
pub struct Run {
    pub header: Header,
    pub origin: Origin,
    pub steps: Vec<Step>,
    pub world: World,
}

impl Run {
    pub fn of(scenario: &Scenario) -> Self {
        Self::steered(scenario, |_, _, _| {})
    }

    /// `interfere` may change each step's inputs and commands before it is simulated.
    pub fn steered(scenario: &Scenario, mut interfere: impl FnMut(&World, &mut [Input], &mut Vec<Command>)) -> Self {
        let mut runner = Runner::new(scenario).unwrap().without_news();
        let mut steps = Vec::new();
        while !runner.is_over() {
            runner.step_with(&[], |world, inputs, commands| {
                let mut commands = commands.to_vec();
                interfere(world, inputs, &mut commands);
                world.step(inputs, &commands);
                steps.push(Step { inputs: inputs.to_vec(), commands, checksum: world.checksum() });
            });
        }
        let mut header = Header::default();
        header.drivers =
            <drivers::Drivers as rewheel_core::replay::Opponents>::revision_in(scenario.definitions.edition());
        Self { header, origin: Origin::Start(scenario.start.clone()), steps, world: runner.world().clone() }
    }

    pub fn writer(&self) -> Writer {
        let mut writer = Writer::new(&self.header, self.world.definitions(), &self.origin);
        self.steps.iter().for_each(|step| writer.tick(&step.inputs, &step.commands, step.checksum));
        writer
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.writer().finish(&self.world)
    }

    pub fn thin(mut self) -> Self {
        self.header.thin = true;
        self
    }
}

/// The file with the payload of its first chunk of a kind edited, and every seal made good.
pub fn resealed(file: &[u8], kind: u8, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut parts = chunks::split(file);
    edit(&mut parts.iter_mut().find(|part| part.0 == kind).unwrap().1);
    chunks::seal(&parts)
}

fn outcome(report: &Report) -> (Verdict, Option<u32>) {
    (report.verdict, report.tick)
}

#[test]
fn a_recording_verifies_with_the_runs_own_result() {
    let run = Run::of(&short_drive());
    let report = verify(&run.bytes());
    assert_eq!((report.verdict, report.ticks, report.checksum), (Verdict::Verified, 300, Some(run.world.checksum())));
    assert_eq!(report.cars, CarResult::all(&run.world));
}

#[test]
fn inputs_commands_and_metadata_are_read_back_as_written() {
    let scenario = short_drive();
    let run = Run::steered(&scenario, |world, inputs, commands| {
        inputs[0].custom[3] = world.tick() as u8;
        if world.tick() == 70 {
            let Command::SpawnCar(mut spawn) = scenario.start.commands[0].clone() else { unreachable!() };
            spawn.pose.position.x = Fx::from_int(50);
            commands.push(Command::SpawnCar(spawn));
        }
    });
    let mut writer = run.writer();
    writer.metadata("player", b"first");
    writer.metadata("player", b"second");
    let bytes = writer.finish(&run.world);
    let mut reader = Reader::open(&bytes, &Limits::default()).unwrap();
    assert_eq!(reader.summary().metadata["player"], b"second");
    for step in &run.steps {
        let tick = reader.next_tick().unwrap().unwrap();
        assert_eq!((&tick.inputs, &tick.commands), (&step.inputs, &step.commands));
    }
    assert_eq!(reader.next_tick(), Ok(None));
    assert_eq!(verify(&bytes).cars.len(), 2);
}

#[test]
fn one_changed_input_is_a_mismatch_at_its_tick() {
    let honest = Run::of(&short_drive());
    for tick in [1, 60, 61, 137, 300] {
        let mut forged = honest.clone();
        forged.steps[tick as usize - 1].inputs[0].steer += 1;
        let report = verify(&forged.bytes());
        assert_eq!((outcome(&report), report.ticks), ((Verdict::Mismatch, Some(tick)), tick - 1));
    }
}

#[test]
fn a_changed_lap_time_is_a_mismatch_at_the_tick_that_ended_the_lap() {
    let mut first_lap = None;
    let run = Run::steered(&Scenario::demo(), |world, _, _| {
        let lap = world.events().iter().find_map(|event| match event.kind {
            EventKind::Race(RaceEvent::Lap { time, .. }) => Some((event.tick, time)),
            _ => None,
        });
        first_lap = first_lap.or(lap);
    });
    let (tick, time) = first_lap.unwrap();
    assert!(tick < run.world.tick());
    let [real, false_time] = [time, time - Fx::ONE].map(|time| postcard::to_allocvec(&time).unwrap());
    let forged = resealed(&run.bytes(), chunks::END, |results| {
        let at = results.windows(real.len()).position(|bytes| bytes == real).unwrap();
        results.splice(at..at + real.len(), false_time);
    });
    let report = verify(&forged);
    assert_eq!(outcome(&report), (Verdict::Mismatch, Some(tick)));
    assert!(report.cars.is_empty());
}

#[test]
fn ticks_dropped_from_the_end_are_a_mismatch() {
    let mut run = Run::of(&short_drive());
    run.steps.truncate(290);
    assert_eq!(outcome(&verify(&run.bytes())), (Verdict::Mismatch, Some(290)));
}

#[test]
fn content_that_the_header_does_not_name_is_a_mismatch() {
    let other = Run::of(&scenario("seconds = 1\n[[plane]]\n[[car]]\nmodel = 'sedan'")).bytes();
    let swapped = resealed(&Run::of(&short_drive()).bytes(), chunks::CONTENT, |content| {
        *content = chunks::split(&other).remove(1).1;
    });
    assert_eq!(verify(&swapped).verdict, Verdict::Mismatch);
}

#[test]
fn every_flipped_byte_is_corrupt() {
    let whole = Run::of(&short_drive()).bytes();
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 1 << (at % 8);
        // One damaged length in 256 passes its check, and may then point past the end.
        let report = verify(&damaged);
        assert!(report.verdict == Verdict::Corrupt || report.verdict == Verdict::Incomplete, "byte {at}: {report:?}");
    }
    assert_eq!(verify(&[&whole[..], &[0]].concat()).verdict, Verdict::Corrupt);
}

#[test]
fn a_cut_recording_is_incomplete_and_loses_at_most_a_second() {
    let run = Run::of(&short_drive());
    let mut writer = Writer::new(&run.header, run.world.definitions(), &run.origin);
    let mut file = Vec::new();
    for (step, tick) in run.steps.iter().zip(1..) {
        writer.tick(&step.inputs, &step.commands, step.checksum);
        file.extend(writer.take_bytes());
        if tick % 25 == 0 {
            let report = verify(&file);
            assert_eq!((report.verdict, report.ticks), (Verdict::Incomplete, tick / 60 * 60));
        }
    }
    file.extend(writer.finish(&run.world));
    for length in (1..file.len()).filter(|length| length % 17 == 1 || *length < 64 || length + 40 > file.len()) {
        assert_eq!(verify(&file[..length]).verdict, Verdict::Incomplete, "cut after {length} bytes");
    }
}

#[test]
fn well_sealed_garbage_never_panics_and_never_changes_the_result() {
    let mut run = Run::of(&short_drive());
    run.steps.truncate(70);
    let mut world = run.origin.world(run.world.definitions().clone()).unwrap();
    run.steps.iter().for_each(|step| world.step(&step.inputs, &step.commands));
    run.world = world;
    let (parts, mut random) = (chunks::split(&run.bytes()), Random::new(1));
    let mut below = |count: usize| random.between(Fx::ZERO, Fx::from_int(count as i32)).floor() as usize % count;
    for _ in 0..600 {
        let mut parts = parts.clone();
        let index = below(parts.len());
        let (kind, payload) = &mut parts[index];
        let is_packed = [chunks::CONTENT, chunks::ORIGIN].contains(kind);
        let mut plain = if is_packed { chunks::inflate(payload, &Limits::NONE, "").unwrap() } else { payload.clone() };
        let at = below(plain.len());
        plain[at] = below(256) as u8;
        *payload = if is_packed { chunks::deflate(&plain) } else { plain };
        let report = verify(&chunks::seal(&parts));
        assert!(report.verdict != Verdict::Verified || report.checksum == Some(run.world.checksum()));
    }
}

#[test]
fn a_newer_format_or_physics_is_unsupported_whatever_follows() {
    let whole = Run::of(&short_drive()).bytes();
    for (field, newest) in [(0, rewheel_core::replay::FORMAT as u8), (1, rewheel_core::world::PHYSICS_REVISION as u8)] {
        let newer = resealed(&whole, chunks::HEADER, |header| header[field] = newest + 1);
        let unreadable = resealed(&newer, chunks::TICKS, |ticks| ticks.truncate(3));
        for file in [newer, unreadable] {
            let report = verify(&file);
            assert_eq!(report.verdict, Verdict::Unsupported);
            assert!(report.reason.unwrap().contains("newer release"));
        }
    }
}

#[test]
fn missing_content_is_unsupported() {
    assert_eq!(verify(&Run::of(&short_drive()).thin().bytes()).verdict, Verdict::Unsupported);
}

#[test]
fn limits_are_applied_before_any_tick_is_simulated() {
    let mut run = Run::of(&short_drive());
    // Simulating would find this first.
    run.steps[0].inputs[0].steer += 1;
    let spawn = short_drive().start.commands[0].clone();
    run.steps[299].commands.push(spawn);
    let limit_hit = |change: fn(&mut Limits)| {
        let mut limits = Limits::default();
        change(&mut limits);
        Verifier::new(limits).verify(run.bytes()).limit
    };
    assert_eq!(limit_hit(|limits| limits.seconds = 4), Some(Limit::Seconds));
    assert_eq!(limit_hit(|limits| limits.bodies = 1), Some(Limit::Bodies));
    assert_eq!(limit_hit(|limits| limits.bytes = 500), Some(Limit::Bytes));
    assert_eq!(limit_hit(|limits| (limits.seconds, limits.bodies) = (5, 2)), None);
}

/// A match of three, of whom the last leaves, and the keys of the other two.
fn a_match() -> (Run, [Roster; 2], [ed25519_compact::KeyPair; 3]) {
    let mut run = Run::of(&short_drive());
    run.header.match_id = Some(MatchId([7; 16]));
    let keys = [1, 2, 3].map(|seed| ed25519_compact::KeyPair::from_seed([seed; 32].into()));
    let member =
        |car: usize| Member { key: PeerKey(*keys[car].pk), name: format!("peer {car}"), cars: vec![car as u16] };
    let roster = |epoch, count| Roster { epoch, members: (0..count).map(member).collect(), alone: false };
    let rosters = [roster(0, 3), roster(1, 2)];
    (run, rosters, keys)
}

fn signed(run: &Run, rosters: &[Roster], signers: &[&ed25519_compact::KeyPair], digest: &[u8; 32]) -> Report {
    let mut writer = run.writer();
    rosters.iter().for_each(|roster| writer.roster(roster));
    for key in signers {
        writer.signature(&Signature { key: PeerKey(*key.pk), bytes: *key.sk.sign(digest, None) });
    }
    verify(&writer.finish(&run.world))
}

#[test]
fn a_match_lists_who_signed_who_did_not_and_who_left() {
    let (run, mut rosters, keys) = a_match();
    rosters[1].alone = true;
    let digest = result_digest(&MatchId([7; 16]), &rosters[1], &run.world);
    let peers = signed(&run, &rosters, &[&keys[1]], &digest).peers.unwrap();
    let members = &rosters[0].members;
    assert_eq!([&peers.unsigned[..], &peers.signed, &peers.left], [&members[..1], &members[1..2], &members[2..]]);
    assert!(peers.alone);
}

#[test]
fn a_signature_holds_for_no_other_result_match_roster_or_signer() {
    let (run, rosters, [first, second, leaver]) = a_match();
    let digest = result_digest(&MatchId([7; 16]), &rosters[1], &run.world);
    assert_eq!(signed(&run, &rosters, &[&first, &second], &digest).verdict, Verdict::Verified);

    let mut made_up = Run::steered(&short_drive(), |_, inputs, _| inputs[0].throttle = 0);
    made_up.header = run.header.clone();
    let mut other_match = run.clone();
    other_match.header.match_id = Some(MatchId([8; 16]));
    let mut swapped_cars = rosters.clone();
    swapped_cars[1].members[0].cars = vec![1];
    for report in [
        signed(&made_up, &rosters, &[&first], &digest),
        signed(&other_match, &rosters, &[&first], &digest),
        signed(&run, &swapped_cars, &[&first], &digest),
        signed(&run, &rosters, &[&leaver], &digest),
        signed(&run, &rosters, &[&first, &first], &digest),
    ] {
        assert_eq!(report.verdict, Verdict::Mismatch);
    }
}

#[test]
fn a_roster_outside_a_match_or_after_a_signature_is_corrupt() {
    let (run, [first, second], keys) = a_match();
    let mut writer = run.writer();
    writer.roster(&first);
    let digest = result_digest(&MatchId([7; 16]), &first, &run.world);
    writer.signature(&Signature { key: PeerKey(*keys[0].pk), bytes: *keys[0].sk.sign(digest, None) });
    writer.roster(&second);
    assert_eq!(verify(&writer.finish(&run.world)).verdict, Verdict::Corrupt);
    assert_eq!(signed(&Run::of(&short_drive()), &[first], &[], &digest).verdict, Verdict::Corrupt);
}

#[test]
fn progress_counts_from_a_clips_first_tick() {
    let mut world = short_drive().world().unwrap();
    (0..1000).for_each(|_| world.step(&[], &[]));
    let mut writer = Writer::new(&Header::default(), world.definitions(), &Origin::State(world.save()));
    for _ in 0..100 {
        world.step(&[], &[]);
        writer.tick(&[], &[], world.checksum());
    }
    let mut calls = Vec::new();
    Verifier::default().verify_with_progress(&writer.finish(&world)[..], &mut |done, all| calls.push((done, all)));
    assert_eq!(calls, [(24, 100)]);
}
