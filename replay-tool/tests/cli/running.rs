//! `demo`, `run`, `check`, and the help.

use crate::{DRIVE, Folder};

#[test]
fn the_demo_leaves_recordings_that_verify_with_laps() {
    let folder = Folder::new();
    folder.run("demo --out made/here", 0);
    let lines = folder.run("verify made --json", 0).json_lines();
    assert!(lines[0]["cars"].as_array().unwrap().iter().any(|car| car["finished"] == true && car["laps"][0].is_f64()));
}

#[test]
fn a_run_repeats_to_the_byte_and_feels_a_touch_of_steering() {
    let folder = Folder::with_a_drive();
    let again = folder.run("run drive.toml --record again.rwr --json", 0).json();
    assert_eq!(folder.read("drive.rwr"), folder.read("again.rwr"));
    folder.write("touched.toml", DRIVE.replace("STEER", "0.1001"));
    assert_ne!(folder.run("run touched.toml --json", 0).json()["checksum"], again["checksum"]);
}

#[test]
fn a_run_says_why_a_command_was_refused() {
    let folder = Folder::new();
    let scenario = "physics = 2\nseconds = 1\nsphere = [{ name = 'lamp', radius = 1, mass = 9 }]
        joint = [{ body = 'lamp', position = [0, 2, 0], break_force = 1 }]
        command = [{ at = 0.5, prop = 'lamp', release = true }]";
    folder.write("lamp.toml", scenario);
    let stderr = folder.run("run lamp.toml", 0).stderr;
    assert!(stderr.contains("a command was refused at tick 31: body is not joined to the other"), "{stderr}");
}

#[test]
fn run_check_and_verify_agree() {
    let folder = Folder::new();
    folder.write("drive.toml", DRIVE.replace("STEER", "0.3") + "[[command]]\nat = 1\nbehavior = 'drift'\n");
    let run = folder.run("run drive.toml --record drive.rwr --json", 0).json();
    let checked = folder.run("check drive.toml --depth 5 --json", 0).json();
    let verified = folder.run("verify drive.rwr --against drive.toml --json", 0).json();
    assert_eq!((&run["ticks"], &checked["mismatches"]), (&240.into(), &0.into()));
    assert!(checked["snapshot_bytes"].as_u64().unwrap() > 100);
    for key in ["ticks", "checksum"] {
        assert_eq!([&checked[key], &verified[key]], [&run[key]; 2]);
    }
    assert_eq!(verified["cars"], run["cars"]);
}

#[test]
fn telemetry_has_a_row_a_car_a_tick_and_empty_cells_for_missing_wheels() {
    let folder = Folder::new();
    let cars = "[[car]]\nmodel = 'truck'\n[[car]]\nmodel = 'coupe'\nposition = [9, 0, 0]\nspeed = 10\nheading_deg = 90";
    folder.write("two.toml", format!("seconds = 1\n[[plane]]\nsurface = 'grass'\n{cars}"));
    let table = folder.run("run two.toml --telemetry -", 0).stdout;
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 1 + 2 * 61);
    assert!(rows.iter().all(|row| row.len() == rows[0].len()));
    let cell = |row: usize, column: &str| rows[row][rows[0].iter().position(|name| *name == column).unwrap()];
    let first = ["tick", "car", "x", "vx", "speed", "heading_deg"].map(|column| cell(2, column));
    assert_eq!(first, ["0", "1", "9.000000", "10.000000", "10.000000", "90.000000"]);
    assert_eq!(["time", "w3_surface", "w4_spin"].map(|column| cell(122, column)), ["1.000000", "grass", ""]);
}

#[test]
fn a_wrong_file_or_flag_exits_2_and_names_the_cause() {
    let folder = Folder::with_a_drive();
    folder.write("typo.toml", "secnds = 3");
    for (words, cause) in [
        ("run nowhere.toml", "nowhere.toml"),
        ("run typo.toml", "secnds"),
        ("run drive.rwr", "scenario"),
        ("run drive.toml --thin", "--record"),
        ("check drive.toml --depth 0", "--depth"),
        ("verify drive.rwr --jobs 0", "--jobs"),
        ("verify drive.rwr --against drive.rwr", "this is a recording"),
        ("export drive.rwr", "--telemetry"),
        ("export drive.toml --events e.jsonl", "not a Rewheel recording"),
        ("export drive.rwr --events e.jsonl --from 3 --to 2", "after --to"),
        ("export drive.rwr --events e.jsonl --from 9", "4.000 s"),
        ("export drive.rwr --events e.jsonl --from nan", "seconds"),
        ("export drive.rwr --events - --json", "stdout"),
        ("diff drive.rwr nowhere.rwr", "nowhere.rwr"),
        ("plot drive.rwr --out picture.gif", ".png or .svg"),
        ("plot drive.rwr --out picture.png --car 3", "no car 3"),
    ] {
        let printed = folder.run(words, 2);
        assert!(printed.stderr.contains(cause) && printed.stdout.is_empty(), "{words}: {}", printed.stderr);
    }
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let folder = Folder::new();
    let (help, completions) = (folder.run("--help", 0).stdout, folder.run("completions bash", 0).stdout);
    let listed = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    for command in listed.lines().filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help") {
        let help = folder.run(&format!("{command} --help"), 0).stdout;
        assert!(help.split_once("Example").is_some_and(|(_, rest)| rest.contains(command)), "{command}");
        assert!(completions.contains(&format!("rewheel,{command})")), "{command}");
    }
}
