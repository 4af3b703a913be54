//! Recordings, baked content and snapshots, with their seals and compression taken off.

use super::{Target, crowded, exercise, play};
use rewheel_core::drivers::Drivers;
use rewheel_core::geometry::{Grid, Terrain};
use rewheel_core::import::Scenario;
use rewheel_core::replay::{self, Header, Limits, Origin, Reader, Resimulation, Rulebook, Verifier, Writer, chunks};
use rewheel_core::world::{Content, Definitions, Snapshot, World};
use std::sync::{Arc, LazyLock};

/// The crowded scenario, with a small terrain.
static SCENARIO: LazyLock<Scenario> = LazyLock::new(|| {
    let mut scenario = crowded();
    let (mut content, mut terrain) = (scenario.definitions.content().clone(), Terrain::default());
    (terrain.position, terrain.size) = (crate::vec3([20.0, -0.1, 0.0]), crate::vec3([12.0, 0.2, 12.0]));
    terrain.heights = Grid { columns: 3, rows: 3, cells: (0..9).map(|cell| cell * 8000).collect() };
    terrain.paint = Grid { columns: 2, rows: 1, cells: vec![1, 2] };
    content.level.terrains.push(terrain);
    scenario.definitions = Definitions::new(content).unwrap();
    scenario
});
const COMPRESSED: [u8; 4] = [chunks::CONTENT, chunks::ORIGIN, chunks::OPPONENTS, chunks::SCHEDULE];

fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.seconds, limits.bodies, limits.bytes) = (1, 64, 1 << 20);
    limits
}

/// Recordings, as a list of chunks.
pub const RECORDING: Target = Target {
    name: "recording",
    seeds: || [false, true].map(|thin| unsealed(&recording(thin))).into(),
    run: |input| {
        let file = sealed(input);
        Verifier::new(limits()).verify(&file[..]);
        Verifier::new(limits()).against(rulebook()).verify(&file[..]);
        // A verifier stops at the first checksum that differs; an export goes on.
        let opened = Reader::open(&file[..], &limits())
            .and_then(|reader| Resimulation::new(reader, Some(&SCENARIO.definitions)));
        let Ok(mut resimulation) = opened else { return false };
        while let Ok(true) = resimulation.step() {}
        exercise(resimulation.world().clone(), Drivers::default());
        true
    },
};

/// Baked content, as a list of chunks.
pub const BAKED: Target = Target {
    name: "baked",
    seeds: || vec![unsealed(&rulebook().bake())],
    run: |input| {
        let Ok(rulebook) = Rulebook::from_baked::<Drivers>(&sealed(input), &limits()) else { return false };
        let (definitions, start) = (rulebook.definitions().clone(), Origin::Start(rulebook.start().clone()));
        let world = start.world(definitions.clone()).expect("the start was validated");
        // Verifying a step makes the drivers that the file holds drive.
        let (mut writer, mut stepped) = (Writer::new(&header(true), &definitions, &start), world.clone());
        stepped.step(&[], &[]);
        writer.tick(&[], &[], stepped.checksum());
        Verifier::new(limits()).against(rulebook).verify(&writer.finish(&stepped)[..]);
        exercise(world, SCENARIO.drivers.clone());
        true
    },
};

/// Snapshots, without their last eight bytes, which hash the others.
pub const SNAPSHOT: Target = Target {
    name: "snapshot",
    seeds: || {
        let bytes = [0, 6, 30].map(|ticks| play(SCENARIO.clone(), ticks, |_, _| {}).save().to_bytes());
        bytes.map(|bytes| bytes[..bytes.len() - 8].to_vec()).into()
    },
    run: |input| {
        let bytes = [input, &xxhash_rust::xxh3::xxh3_64(input).to_le_bytes()].concat();
        let Ok(snapshot) = Snapshot::from_bytes(&bytes, &SCENARIO.definitions) else { return false };
        let world = World::from_snapshot(SCENARIO.definitions.clone(), &snapshot).expect("the snapshot was validated");
        exercise(world, SCENARIO.drivers.clone());
        true
    },
};

fn rulebook() -> Rulebook {
    let schedule = SCENARIO.schedule.iter().map(|(tick, command)| (tick, command.clone()));
    Rulebook::new(SCENARIO.definitions.clone(), SCENARIO.start.clone(), &SCENARIO.drivers).with_schedule(schedule)
}

fn header(thin: bool) -> Header {
    let mut header = Header::default();
    (header.thin, header.drivers) = (thin, rewheel_core::drivers::REVISION);
    header
}

fn recording(thin: bool) -> Vec<u8> {
    let mut writer = Writer::new(&header(thin), &SCENARIO.definitions, &Origin::Start(SCENARIO.start.clone()));
    writer.metadata("player", b"blue");
    let record =
        |inputs: &[_], world: &World| writer.tick(inputs, SCENARIO.schedule.at(world.tick() - 1), world.checksum());
    let world = play(SCENARIO.clone(), 8, record);
    writer.finish(&world)
}

/// Parts the chunks. Unlike a length, it stays right when a mutation inserts or removes bytes.
const SEPARATOR: &[u8; 6] = b"\xfeNEXT\xfe";

/// Each chunk's kind and plain payload.
fn unsealed(file: &[u8]) -> Vec<u8> {
    let plain = chunks::split(file).into_iter().map(|(kind, payload)| match COMPRESSED.contains(&kind) {
        true => [vec![kind], chunks::inflate(&payload, &limits(), "chunk").unwrap()].concat(),
        false => [vec![kind], payload].concat(),
    });
    plain.collect::<Vec<_>>().join(&SEPARATOR[..])
}

/// Undoes [`unsealed`], and makes the header name whatever content follows it.
fn sealed(mut input: &[u8]) -> Vec<u8> {
    let mut list = Vec::new();
    while let Some((&kind, rest)) = input.split_first() {
        let end = rest.windows(SEPARATOR.len()).position(|window| window == SEPARATOR).unwrap_or(rest.len());
        list.push((kind, rest[..end].to_vec()));
        input = rest.get(end + SEPARATOR.len()..).unwrap_or_default();
    }
    if let [(_, header), (chunks::CONTENT, content), ..] = &mut list[..]
        && let (Some(hash), Some(definitions)) = (header.get_mut(2..34), definitions(content))
    {
        // It follows the format and the physics revision, which take a byte each.
        hash.copy_from_slice(&definitions.hash().0);
    }
    for (_, payload) in list.iter_mut().filter(|(kind, _)| COMPRESSED.contains(kind)) {
        *payload = chunks::deflate(payload);
    }
    chunks::seal(&list)
}

fn definitions(plain: &[u8]) -> Option<Arc<Definitions>> {
    Definitions::new(replay::decode_bounded::<Content>(plain, limits().bytes)?).ok()
}
