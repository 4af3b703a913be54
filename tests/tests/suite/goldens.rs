//! What was stored with each release still opens, and gives the same bits. These claim only that nothing changed.

use rewheel_core::replay::{Limits, Origin, Reader, Resimulation};
use rewheel_core::world::{Edition, EventKind, FlatEvent};
use rewheel_tests::goldens::{Golden, LIST, all, game};
use std::collections::BTreeSet;
use std::path::Path;

#[test]
fn every_golden_gives_what_its_list_says() {
    let failure = |golden: Golden| Some(format!("{}/{}: {}", golden.folder, golden.name, golden.check().err()?));
    let failures: Vec<_> = all().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_file_of_a_release_is_listed_and_a_wrong_line_fails() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
    let releases =
        fixtures.read_dir().unwrap().flatten().filter(|it| it.file_name().to_string_lossy().starts_with("format"));
    let files: Vec<_> = releases.flat_map(|folder| folder.path().read_dir().unwrap().flatten()).collect();
    assert!(files.len() > 40);
    for file in files.iter().filter(|file| file.file_name() != LIST) {
        let names = |golden: Golden| {
            file.path().ends_with(Path::new(golden.folder).join(golden.name))
                || golden.name.split(':').skip(1).any(|path| file.path().ends_with(path))
        };
        assert!(all().any(names), "{file:?}");
    }
    assert!(Golden { expected: "0", ..all().next().unwrap() }.check().is_err());
}

#[test]
fn the_recordings_of_physics_2_hold_every_vehicle_command_event_and_kind_of_result() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/format-2-physics-2");
    let [mut cars, mut commands, mut events] = [(); 3].map(|()| BTreeSet::<String>::new());
    let mut results = BTreeSet::new();
    let name_of = |command: &_| format!("{command:?}").split(['(', ' ']).next().unwrap().to_owned();
    for golden in
        all().filter(|it| folder.ends_with(it.folder) && it.name.ends_with(".rwr") && !it.name.contains("thin"))
    {
        let bytes = std::fs::read(folder.join(golden.name)).unwrap();
        let mut reader = Reader::open(&bytes[..], &Limits::default()).unwrap().for_game(&game());
        let definitions = reader.definitions(None).unwrap();
        if let Origin::Start(start) = reader.origin(&definitions).unwrap() {
            commands.extend(start.commands.iter().map(name_of));
        }
        let mut run = Resimulation::new(reader, Some(&definitions)).unwrap();
        while run.step().unwrap() {
            let world = run.world();
            let is_obeyed = |command| !world.events().iter().any(|it| it.kind == EventKind::CommandRefused { command });
            commands.extend((0..).zip(&run.tick().commands).filter(|it| is_obeyed(it.0)).map(|it| name_of(it.1)));
            events.extend(world.events().iter().map(|event| FlatEvent::from(event).kind.to_owned()));
            cars.extend(world.cars().map(|car| car.def().name.clone()));
            results.extend(world.result().map(|result| result.lowest_wins));
        }
    }
    for name in Edition::Physics2.car_names() {
        assert!(cars.contains(*name), "no {name} is in {cars:?}");
    }
    assert_eq!((commands.len(), events.len(), results.len()), (38, 44, 2), "{commands:?} {events:?}");
}
