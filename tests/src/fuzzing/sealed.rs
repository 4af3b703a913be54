//! Recordings, baked content and snapshots, with their seals and compression taken off.

use super::{CROWDED, Target, crowded, exercise, play};
use rewheel_core::drivers::Drivers;
use rewheel_core::geometry::{Grid, Terrain};
use rewheel_core::import::Scenario;
use rewheel_core::replay::{self, Header, Limits, Origin, Reader, Resimulation, Rulebook, Verifier, Writer, chunks};
use rewheel_core::world::{Content, Definitions, Snapshot, World};
use std::sync::{Arc, LazyLock};

/// The crowded scenario of each edition, with a small terrain.
static SCENARIOS: LazyLock<[Scenario; 2]> = LazyLock::new(|| CROWDED.map(crowded).map(with_a_terrain));

fn with_a_terrain(mut scenario: Scenario) -> Scenario {
    let (mut content, mut terrain) = (scenario.definitions.content().clone(), Terrain::default());
    (terrain.position, terrain.size) = (crate::vec3([20.0, -0.1, 0.0]), crate::vec3([12.0, 0.2, 12.0]));
    terrain.heights = Grid { columns: 3, rows: 3, cells: (0..9).map(|cell| cell * 8000).collect() };
    terrain.paint = Grid { columns: 2, rows: 1, cells: vec![1, 2] };
    content.level.terrains.push(terrain);
    scenario.definitions = Definitions::new(content).unwrap();
    scenario
}

/// Seeds for each scenario. An input's first byte picks its scenario.
fn for_each_scenario(seeds: impl Fn(&Scenario) -> Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let picked = |(pick, scenario)| seeds(scenario).into_iter().map(move |seed| [vec![pick], seed].concat());
    (0..).zip(&*SCENARIOS).flat_map(picked).collect()
}

/// The scenario that an input picks, and the rest of that input.
fn picked(input: &[u8]) -> (&'static Scenario, &[u8]) {
    let (&pick, rest) = input.split_first().unwrap_or((&0, &[]));
    (&SCENARIOS[usize::from(pick) % SCENARIOS.len()], rest)
}

const COMPRESSED: [u8; 4] = [chunks::CONTENT, chunks::ORIGIN, chunks::OPPONENTS, chunks::SCHEDULE];

fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.seconds, limits.bodies, limits.bytes) = (1, 64, 1 << 20);
    limits
}

/// Recordings, as a list of chunks.
pub const RECORDING: Target = Target {
    name: "recording",
    seeds: || for_each_scenario(|scenario| [false, true].map(|thin| unsealed(&recording(scenario, thin))).into()),
    run: |input| {
        let (scenario, input) = picked(input);
        let file = sealed(input);
        Verifier::new(limits()).verify(&file[..]);
        Verifier::new(limits()).against(scenario.rulebook()).verify(&file[..]);
        // A verifier stops at the first checksum that differs; an export goes on.
        let opened = Reader::open(&file[..], &limits())
            .and_then(|reader| Resimulation::new(reader, Some(&scenario.definitions)));
        let Ok(mut resimulation) = opened else { return false };
        while let Ok(true) = resimulation.step() {}
        exercise(resimulation.world().clone(), Drivers::default());
        true
    },
};

/// Baked content, as a list of chunks.
pub const BAKED: Target = Target {
    name: "baked",
    seeds: || for_each_scenario(|scenario| vec![unsealed(&scenario.rulebook().bake())]),
    run: |input| {
        let (scenario, input) = picked(input);
        let Ok(rulebook) = Rulebook::from_baked::<Drivers>(&sealed(input), &limits()) else { return false };
        let (definitions, start) = (rulebook.definitions().clone(), Origin::Start(rulebook.start().clone()));
        let world = start.world(definitions.clone()).expect("the start was validated");
        // Verifying a step makes the drivers that the file holds drive.
        let (mut writer, mut stepped) = (Writer::new(&header(true), &definitions, &start), world.clone());
        stepped.step(&[], &[]);
        writer.tick(&[], &[], stepped.checksum());
        Verifier::new(limits()).against(rulebook).verify(&writer.finish(&stepped)[..]);
        exercise(world, scenario.drivers.clone());
        true
    },
};

/// Snapshots, without their last eight bytes, which hash the others.
pub const SNAPSHOT: Target = Target {
    name: "snapshot",
    seeds: || {
        for_each_scenario(|scenario| {
            let bytes = [0, 6, 30].map(|ticks| play(scenario.clone(), ticks, |_, _| {}).save().to_bytes());
            bytes.map(|bytes| bytes[..bytes.len() - 8].to_vec()).into()
        })
    },
    run: |input| {
        let (scenario, input) = picked(input);
        let bytes = [input, &xxhash_rust::xxh3::xxh3_64(input).to_le_bytes()].concat();
        let Ok(snapshot) = Snapshot::from_bytes(&bytes, &scenario.definitions) else { return false };
        let world = World::from_snapshot(scenario.definitions.clone(), &snapshot).expect("the snapshot was validated");
        exercise(world, scenario.drivers.clone());
        true
    },
};

fn header(thin: bool) -> Header {
    let mut header = Header::default();
    (header.thin, header.drivers) = (thin, rewheel_core::drivers::REVISION);
    header
}

fn recording(scenario: &Scenario, thin: bool) -> Vec<u8> {
    let mut writer = Writer::new(&header(thin), &scenario.definitions, &Origin::Start(scenario.start.clone()));
    writer.metadata("player", b"blue");
    let record =
        |inputs: &[_], world: &World| writer.tick(inputs, scenario.schedule.at(world.tick() - 1), world.checksum());
    let world = play(scenario.clone(), 8, record);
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
        && let Some(&format) = header.first()
        && let (Some(hash), Some(definitions)) = (header.get_mut(2..34), definitions(format, content))
    {
        // It follows the format and the physics revision, which take a byte each.
        hash.copy_from_slice(&definitions.hash().0);
    }
    for (_, payload) in list.iter_mut().filter(|(kind, _)| COMPRESSED.contains(kind)) {
        *payload = chunks::deflate(payload);
    }
    chunks::seal(&list)
}

fn definitions(format: u8, plain: &[u8]) -> Option<Arc<Definitions>> {
    // In postcard, content of format 2 is its physics revision and then those bytes.
    let bytes = if format == 1 { plain.to_vec() } else { postcard::to_allocvec(&(2_u32, plain)).ok()? };
    Definitions::new(replay::decode_bounded::<Content>(&bytes, limits().bytes)?).ok()
}
