//! No output destroys anything, and none fails silently.

use crate::{Folder, Printed};

#[test]
fn an_input_is_never_overwritten_however_it_is_spelt() {
    let folder = Folder::with_a_drive();
    folder.write("car.toml", "base = 'sedan'");
    folder.write("own.toml", "seconds = 1\n[[plane]]\n[[car]]\nmodel = 'car.toml'");
    folder.write("drive.png", folder.read("drive.rwr"));
    for (words, victim) in [
        ("run drive.toml --record ./drive.toml", "drive.toml"),
        ("run own.toml --telemetry new/../car.toml", "car.toml"),
        ("bake own.toml --out car.toml", "car.toml"),
        ("export drive.rwr --events drive.rwr", "drive.rwr"),
        ("export drive.rwr --against drive.toml --events drive.toml", "drive.toml"),
        ("plot drive.png --out drive.png", "drive.png"),
    ] {
        let before = folder.read(victim);
        assert!(folder.run(words, 2).stderr.contains("is an input"), "{words}");
        assert_eq!(folder.read(victim), before);
    }
    assert!(folder.run("run drive.toml --telemetry x --events ./x", 2).stderr.contains("two outputs"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_that_leaves_older_files_as_they_were() {
    let folder = Folder::with_a_drive();
    folder.write("out/old", "kept");
    for words in [
        "run drive.toml --record /dev/full --events out/old",
        "run drive.toml --events /dev/full --record out/old",
        "export drive.rwr --telemetry out/old --events /dev/full",
        "bake drive.toml --out /dev/full",
    ] {
        assert!(folder.run(words, 2).stderr.contains("cannot write /dev/full"), "{words}");
        assert_eq!(folder.text("out/old"), "kept", "{words}");
    }
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let printed = Printed::of(folder.command("verify drive.rwr --json").stdout(full).output().unwrap(), 2);
    assert!(printed.stderr.contains("stdout"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::with_a_drive();
    for (words, status) in [
        ("verify drive.rwr drive.rwr", 141),
        ("export drive.rwr --telemetry -", 141),
        ("inspect drive.rwr", 0),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Printed::of(folder.command(words).stdout(writer).output().unwrap(), status).stderr, "");
    }
}
