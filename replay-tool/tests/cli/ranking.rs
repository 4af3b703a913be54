//! `rank`.

use crate::Folder;
use serde_json::Value;

/// A road of 100 m with a kink in its middle, and a coupe for each driver.
fn stage(folder: &Folder, name: &str, drivers: &[&str]) {
    let kink = |x: i32| (10 - (x - 60).abs() / 3).max(0);
    let rows: String = (0..=120).step_by(3).map(|x| format!("{x},{},4,4\n", kink(x))).collect();
    folder.write("road.csv", format!("x_m,y_m,w_tr_right_m,w_tr_left_m\n{rows}"));
    let cars: String = drivers.iter().map(|driver| format!("[[car]]\nmodel = 'coupe'\n{driver}\n")).collect();
    folder.write(name, format!("seconds = 30\ntrack = {{ file = 'road.csv', verge = 15 }}\n{cars}"));
}

fn record(folder: &Folder, driver: &str, file: &str) {
    stage(folder, "run.toml", &[driver]);
    folder.run(&format!("run run.toml --record {file}"), 0);
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap()).collect()
}

#[test]
fn a_run_that_cuts_the_track_is_left_out_in_every_format() {
    let folder = Folder::new();
    stage(&folder, "event.toml", &["driver = 'player'"]);
    record(&folder, "pace = 0.5", "slow.rwr");
    record(&folder, "pace = 1", "=quick.rwr");
    record(&folder, "script = [{ at = 0, throttle = 1 }]", "cut.rwr");
    folder.write("a,copy.rwr", folder.read("=quick.rwr"));
    let rank = |flags: &str, status| {
        folder.run(&format!("rank slow.rwr cut.rwr =quick.rwr a,copy.rwr --against event.toml {flags}"), status)
    };

    assert!(rank("--by score", 2).stderr.contains("no game's component"));
    let json = rank("--json", 0).json();
    assert_eq!(column(&json["ranked"], "file"), ["=quick.rwr", "slow.rwr"]);
    assert_eq!(column(&json["left_out"], "file"), ["cut.rwr", "a,copy.rwr"]);
    assert_eq!(column(&json["left_out"], "why"), ["invalid_lap", "copy"]);

    let csv = rank("--csv", 0).stdout;
    let beginnings = ["place,file,time,", "1,'=quick.rwr,", "2,slow.rwr,", ",cut.rwr,", ",\"a,copy.rwr\","];
    assert!(
        csv.lines().count() == 5 && csv.lines().zip(beginnings).all(|(row, start)| row.starts_with(start)),
        "{csv}"
    );

    let table = rank("--jobs 1", 0).stdout;
    assert!(
        table.lines().nth(1).unwrap().ends_with("=quick.rwr") && table.contains("cut.rwr: car 0's lap 1"),
        "{table}"
    );

    let limited = rank("--max-seconds 1 --json", 0);
    assert!(column(&limited.json()["left_out"], "limit") == ["seconds"; 4] && limited.stderr.contains("--max-seconds"));
    assert!(rank("gone.rwr", 2).stdout.contains("gone.rwr: unreadable"));
}

#[test]
fn an_event_without_a_race_and_a_malformed_key_are_refused() {
    let folder = Folder::with_a_drive();
    assert!(folder.run("rank drive.rwr --against drive.toml", 2).stderr.contains("has no race"));
    folder.write("keys.txt", "# the league\n\nabc\n");
    assert!(folder.run("rank drive.rwr --against drive.toml --signers keys.txt", 2).stderr.contains("keys.txt:3"));
}

// Other systems refuse such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    stage(&folder, "event.toml", &["driver = 'player'"]);
    folder.write("up/a\u{fffd}.rwr", "junk");
    for name in [b"a\xfe.rwr", b"a\xff.rwr"] {
        std::fs::write(folder.path("up").join(std::ffi::OsStr::from_bytes(name)), "junk").unwrap();
    }
    let names = ["up/a\u{fffd}.rwr", r#""up/a\xFE.rwr""#, r#""up/a\xFF.rwr""#];
    assert_eq!(column(&folder.run("rank up --against event.toml --json", 0).json()["left_out"], "file"), names);
    assert_eq!(column(&folder.run("verify up --json --jobs 1", 1).json_lines().into(), "file"), names);
    assert!(folder.run("verify up --jobs 1", 1).stdout.lines().map(|line| line.split(':').next().unwrap()).eq(names));
}

#[test]
fn a_match_in_the_computers_cars_is_ranked_only_with_its_signers_keys() {
    let folder = Folder::new();
    stage(&folder, "event.toml", &["pace = 0.7", "pace = 0.7", "pace = 0.7"]);
    folder.run("netsim event.toml --peers 2 --record-dir match", 0);
    let verify = "verify match/peer-0.rwr --against event.toml";
    assert!(folder.run(verify, 0).stdout.contains("taken over from the computer: car 0, car 1\n"));
    let peers = folder.run(&format!("{verify} --json"), 0).json()["match"].clone();
    assert_eq!(peers["taken_over"], serde_json::json!([0, 1]));

    let keys = column(&peers["signed"], "key");
    let rank = |flags: &str| folder.run(&format!("rank match --against event.toml {flags}"), 0).json();
    for flags in ["--json".into(), format!("--json --signer {}", keys[0])] {
        assert_eq!(column(&rank(&flags)["left_out"], "why"), ["untrusted_roster"; 2]);
    }
    let trusted = rank(&format!("--json --signer {}", keys.join(",")));
    let mut cars: Vec<_> = trusted["ranked"].as_array().unwrap().iter().map(|run| run["car"].as_u64()).collect();
    cars.sort_unstable();
    assert_eq!((cars, column(&trusted["left_out"], "why")), (vec![Some(0), Some(1)], vec!["copy"]));
}
