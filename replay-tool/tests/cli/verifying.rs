//! `verify` and `bake`.

use crate::{DRIVE, Folder, Printed};
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

fn verdicts(printed: &Printed) -> BTreeMap<String, String> {
    let text = |line: &Value, key: &str| line[key].as_str().unwrap().replace('\\', "/");
    printed.json_lines().iter().map(|line| (text(line, "file"), text(line, "verdict"))).collect()
}

#[test]
fn one_bad_file_never_stops_a_batch() {
    let folder = Folder::with_a_drive();
    let whole = folder.read("drive.rwr");
    folder.write("up/a.rwr", "<html>");
    folder.write("up/b.rwr", &whole[..whole.len() - 1]);
    folder.write("up/deep/er/ü.RWR", &whole);
    folder.write("up/notes.txt", "not looked at");
    folder.run("run drive.toml --thin --record up/thin.rwr", 0);
    let printed = folder.run("verify up --json --jobs 3", 1);
    assert!(verdicts(&printed).values().eq(["corrupt", "incomplete", "verified", "unsupported"]));
    assert!(printed.stderr.contains("4 files: 1 verified, 1 incomplete, 1 corrupt, 1 unsupported"));

    let printed = folder.run("verify gone.rwr drive.rwr --json", 2);
    assert!(verdicts(&printed).values().eq(["verified", "unreadable"]));
    assert!(printed.stderr.contains("gone.rwr"));
}

#[test]
fn nothing_to_verify_is_an_error() {
    let folder = Folder::new();
    folder.write("empty/notes.txt", "");
    assert!(folder.run("verify empty", 2).stderr.contains("no *.rwr files in empty"));
    folder.run("verify -", 2);
}

#[test]
fn a_path_on_stdin_is_answered_before_the_next_is_sent() {
    let folder = Folder::with_a_drive();
    let mut command = folder.command("verify - --json");
    let mut worker = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut queue, answers) = (worker.stdin.take().unwrap(), BufReader::new(worker.stdout.take().unwrap()));
    let mut answers = answers.lines();
    for (path, verdict) in [("drive.rwr\r\n\n", "verified"), ("drive.toml\n", "corrupt")] {
        queue.write_all(path.as_bytes()).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&answers.next().unwrap().unwrap()).unwrap()["verdict"], verdict);
    }
    drop(queue);
    assert_eq!(worker.wait().unwrap().code(), Some(1));
}

#[test]
fn baked_content_judges_as_its_scenario_did_even_after_that_changes() {
    let folder = Folder::with_a_drive();
    folder.run("run drive.toml --thin --record thin.rwr", 0);
    folder.run("bake drive.toml --out event.baked", 0);
    folder.write("drive.toml", DRIVE.replace("STEER", "0").replace("coupe", "sedan"));
    folder.run("run drive.toml --record sedan.rwr", 0);
    let printed = folder.run("verify drive.rwr sedan.rwr thin.rwr --against event.baked --json", 1);
    assert!(verdicts(&printed).values().eq(["verified", "mismatch", "verified"]));
    let [baked, recording] =
        ["event.baked", "thin.rwr"].map(|file| folder.run(&format!("inspect {file} --json"), 0).json());
    assert_eq!((&baked["kind"], &baked["content"]), (&"baked".into(), &recording["content"]));
}

#[test]
fn a_limit_names_the_flag_that_raises_it() {
    let folder = Folder::with_a_drive();
    for (flag, value, limit) in
        [("--max-seconds", 3, "seconds"), ("--max-bodies", 0, "bodies"), ("--max-megabytes", 0, "bytes")]
    {
        let printed = folder.run(&format!("verify drive.rwr {flag} {value} --json"), 2);
        assert_eq!((&printed.json()["verdict"], &printed.json()["limit"]), (&"unsupported".into(), &limit.into()));
        assert!(printed.stderr.contains(flag));
        folder.run(&format!("verify drive.rwr {flag} {}", value + 1), 0);
    }
}

#[test]
fn every_command_that_simulates_a_recording_keeps_to_the_budget_and_names_its_flag() {
    let folder = Folder::with_a_drive();
    let commands = [
        "verify drive.rwr",
        "export drive.rwr --telemetry out.csv",
        "plot drive.rwr --out out.svg",
        "diff drive.rwr drive.rwr",
    ];
    for command in commands {
        for flag in ["--max-tick-work", "--max-load-work", "--max-work"] {
            let printed = folder.run(&format!("{command} {flag} 0"), 2);
            assert!(printed.stderr.contains(&format!("{flag} raises it")), "{command}: {}", printed.stderr);
            folder.run(&format!("{command} {flag} 100"), 0);
        }
    }
}

#[test]
fn the_inputs_statistics_count_the_scripts_two_changes() {
    let line = Folder::with_a_drive().run("verify drive.rwr --json", 0).json();
    assert_eq!(
        (&line["inputs"][0]["changes_per_second"], &line["inputs"][0]["steer_values"]),
        (&0.5.into(), &2.into())
    );
}

#[cfg(unix)]
#[test]
fn a_files_name_cannot_forge_a_verdict_and_a_loop_of_links_traps_nothing() {
    let folder = Folder::new();
    folder.write("up/x.rwr: verified\n\x1b[8m.rwr", "junk");
    std::os::unix::fs::symlink(folder.path("up"), folder.path("up/again")).unwrap();
    let stdout = folder.run("verify up", 1).stdout;
    assert!(stdout.lines().count() == 1 && !stdout.contains('\x1b'), "{stdout}");
}

#[test]
fn json_escapes_what_acts_on_a_terminal_and_still_gives_the_same_name() {
    // JSON itself lets these stand: delete, the one-letter control sequence introducer, and two that reorder text.
    let name = "a\u{7f}\u{9b}8m\u{202e}\u{2066}.rwr";
    let folder = Folder::new();
    folder.write(name, "junk");
    let printed = folder.run(&format!("verify {name} --json"), 1);
    assert!(printed.stdout.contains(r"a\u007f\u009b8m\u202e\u2066.rwr"), "{:?}", printed.stdout);
    assert_eq!(printed.json()["file"], name);
}
