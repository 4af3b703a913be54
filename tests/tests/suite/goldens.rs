//! What was stored with each release still opens, and gives the same bits. These claim only that nothing changed.

use rewheel_tests::goldens::{Golden, LIST, all};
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
        assert!(all().any(|golden| file.path().ends_with(Path::new(golden.folder).join(golden.name))), "{file:?}");
    }
    assert!(Golden { expected: "0", ..all().next().unwrap() }.check().is_err());
}
