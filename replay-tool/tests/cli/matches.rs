//! `netsim`, and `host` and `join` as processes on loopback.

use crate::{Folder, Printed};
use rewheel_core::replay::{Clip, Playback};
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// With `race.toml`: three cars that swerve for as many seconds.
pub fn with_a_race(seconds: u32) -> Folder {
    let car = |car: i32| {
        let swerve = |half: u32| {
            format!("{{ at = {}, throttle = 1, steer = {} }}", f64::from(half) / 2.0, f64::from(half % 3) / 10.0 - 0.1)
        };
        let script: Vec<_> = (0..2 * seconds).map(swerve).collect();
        format!(
            "[[car]]\nmodel = '{}'\nposition = [{}, 0, 0]\nscript = [{}]\n",
            ["coupe", "sedan"][car as usize % 2],
            4 * car,
            script.join(", ")
        )
    };
    let folder = Folder::new();
    folder.write("race.toml", format!("seconds = {seconds}\n[[plane]]\n{}", (0..3).map(car).collect::<String>()));
    folder
}

/// A running program, which is killed if its test fails first.
pub struct Running {
    child: Option<Child>,
    notes: Receiver<String>,
}

impl Running {
    const PATIENCE: Duration = Duration::from_secs(90);

    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stderr, (sender, notes)) = (BufReader::new(child.stderr.take().unwrap()), channel());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child: Some(child), notes }
    }

    /// The next line of stderr that holds `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.notes.recv_timeout(Self::PATIENCE).ok());
        lines.find(|line| line.contains(text)).unwrap_or_else(|| panic!("it never said {text:?}"))
    }

    fn type_in(&mut self, line: &str) {
        writeln!(self.child.as_mut().unwrap().stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let id = self.child.as_ref().unwrap().id();
        assert!(Command::new("sh").arg("-c").arg(format!("kill -{name} {id}")).status().unwrap().success());
    }

    #[track_caller]
    pub fn end(mut self, status: i32) -> Printed {
        let clock = Instant::now();
        while self.child.as_mut().unwrap().try_wait().unwrap().is_none() {
            assert!(
                clock.elapsed() < Self::PATIENCE,
                "it did not end: {:?}",
                self.notes.try_iter().collect::<Vec<_>>()
            );
            std::thread::sleep(Duration::from_millis(50));
        }
        let mut output = self.child.take().unwrap().wait_with_output().unwrap();
        output.stderr = self.notes.iter().collect::<Vec<_>>().join("\n").into();
        Printed::of(output, status)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

pub fn end_of(result: &Value) -> (&Value, &Value) {
    (&result["ticks"], &result["checksum"])
}

/// Starts a host, and gives the words that it tells a friend to type first.
pub fn host(folder: &Folder, flags: &str) -> (Running, String) {
    let mut command = folder.command(&format!("host race.toml --bind 127.0.0.1:0 {flags}"));
    command.env_remove("REWHEEL_KEY");
    let host = Running::start(command);
    let line = host.wait_for("rewheel join");
    (host, line.trim().trim_start_matches("rewheel ").to_owned())
}

#[test]
fn netsim_without_input_delay_ends_as_run_does_and_repeats() {
    let folder = with_a_race(3);
    let words = "netsim race.toml --peers 3 --latency-ms 60 --jitter-ms 20 --loss 0.2 --input-delay 0 --seed 5 --json";
    let (result, offline) = (folder.run(words, 0).json(), folder.run("run race.toml --json", 0).json());
    for peer in result["peers"].as_array().unwrap() {
        assert_eq!(end_of(peer), end_of(&offline));
        assert!(peer["rollbacks"].as_u64() > Some(3) && peer["sent_bytes_per_second"].as_u64() > Some(5000), "{peer}");
    }
    assert_eq!(folder.run(words, 0).json(), result);
}

#[test]
fn netsim_drops_a_peer_at_its_second_and_verify_lists_who_signed() {
    let folder = with_a_race(4);
    let result = folder.run("netsim race.toml --peers 3 --drop 0@2.5 --record-dir out --json", 0).json();
    assert_eq!(result["peers"][0]["dropped"], true);
    let partial = folder.run("verify out/peer-0.rwr --json", 1).json();
    assert_eq!((partial["verdict"].as_str(), partial["ticks"].as_u64()), (Some("incomplete"), Some(120)));
    let whole = folder.run("verify out/peer-1.rwr --json", 0).json();
    assert_eq!(end_of(&whole), end_of(&result["peers"][2]));
    assert_eq!(whole["match"]["signed"].as_array().unwrap().len(), 2);
}

#[test]
fn what_cannot_become_a_match_is_refused_with_its_cause() {
    let folder = with_a_race(1);
    folder.write("notes", "not a key");
    for (words, cause) in [
        ("netsim race.toml --peers 4", "the scenario has 3"),
        ("netsim race.toml --peers 9", "--peers"),
        ("netsim race.toml --peers 2 --loss 5", "from 0 to 1"),
        ("netsim race.toml --peers 2 --loss 1", "lower the loss"),
        ("netsim race.toml --peers 2 --drop 2@1", "0 to 1"),
        ("netsim race.toml --peers 2 --drop 1@1", "would never happen, since the scenario ends at 1 s"),
        ("netsim race.toml --peers 2 --desync 0@7", "would never happen"),
        ("host race.toml --draw-seed --bind 127.0.0.1:0", "`drawn_seed = true`"),
        ("host race.toml --pick blue --bind 127.0.0.1:0", "nothing to pick"),
        ("host race.toml --players 4 --bind 127.0.0.1:0", "only 3 of the cars"),
        ("host race.toml --players 2 --bind 127.0.0.1:0 --key=", "empty"),
        ("host race.toml --players 2 --bind 127.0.0.1:0 --record race.toml", "is an input"),
        ("host race.toml --players 2 --bind 127.0.0.1:0 --identity notes", "not an identity"),
        ("join 127.0.0.1:port --key k", "cannot be found"),
    ] {
        let stderr = folder.run(words, 2).stderr;
        assert!(stderr.contains(cause), "{words}: {stderr}");
    }
}

#[test]
fn a_friend_joins_with_the_line_that_host_prints_and_a_stranger_cannot() {
    let folder = with_a_race(2);
    let flags = "--headless --input-delay 0 --silence 30 --json";
    let (host, _) = host(&folder, &format!("--players 2 --record host.rwr {flags}"));
    let invitation = host.wait_for("--key").trim().replace("rewheel ", "");
    let (address, key) = invitation.split_once(" --key ").unwrap();
    assert!(folder.run(&format!("{address} --key guess --record no.rwr {flags}"), 2).stderr.contains("another key"));
    assert!(!folder.path("no.rwr").exists());

    let mut friend = folder.command(&format!("{address} --record friend.rwr {flags}"));
    friend.env("REWHEEL_KEY", key);
    let results = [Running::start(friend).end(0).json(), host.end(0).json()];
    let offline = folder.run("run race.toml --json", 0).json();
    assert!(results.iter().all(|result| end_of(result) == end_of(&offline)));
    assert!(folder.read("host.rwr") == folder.read("friend.rwr"));
}

#[test]
fn the_text_lobby_takes_a_name_and_a_car_and_runs_a_second_race() {
    let folder = with_a_race(1);
    let (mut host, invitation) = host(&folder, "--players 2 --text --record race.rwr --silence 30");
    let mut guest = Running::start(folder.command(&format!("{invitation} --text --silence 30")));
    guest.wait_for("lobby:");
    guest.type_in("car bicycle");
    guest.wait_for("no such car");
    guest.type_in("name blue team\ncar coupe");
    for _ in 0..2 {
        host.wait_for("blue team in the coupe: not ready");
        guest.wait_for("host: not ready");
        [&mut host, &mut guest].into_iter().for_each(|peer| peer.type_in("ready"));
        [&host, &guest].into_iter().for_each(|peer| drop(peer.wait_for("from tick 0")));
    }
    for peer in [&mut host, &mut guest] {
        peer.wait_for("lobby:");
        peer.type_in("quit");
    }
    assert_eq!(guest.end(0).stdout.matches("signed by host, blue team").count(), 2);
    host.end(0);
    folder.run("verify race.rwr race-2.rwr", 0);
}

#[test]
fn a_desync_leaves_both_states_and_diff_names_the_field() {
    let folder = with_a_race(3);
    let printed = folder.run("netsim race.toml --peers 2 --desync 1@1 --record-dir out", 1);
    assert!(printed.stderr.contains("desync between peers 0 and 1 at tick 6"), "{}", printed.stderr);
    let saved: Vec<_> = printed.stderr.lines().filter_map(|line| line.strip_prefix("saved ")).take(2).collect();
    let difference = folder.run(&format!("diff {} --json", saved.join(" ")), 1).json();
    assert!(saved[0].contains(&format!("desync-{}-", difference["tick"])), "{difference}");
    let paths: Vec<_> =
        difference["fields"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap()).collect();
    assert!(paths.contains(&"cars[0].chassis.velocity[0]"), "{paths:?}");
    assert!(!paths.iter().any(|path| path.starts_with("cars[2]")), "{paths:?}");
}

#[test]
fn a_kept_identity_signs_as_the_same_player_and_another_does_not() {
    let folder = with_a_race(1);
    let hosts = ["me", "other"]
        .map(|name| host(&folder, &format!("--players 1 --headless --identity {name} --record {name}.rwr")).0);
    let again = host(&folder, "--players 1 --headless --identity me --record again.rwr").0;
    hosts.into_iter().chain([again]).for_each(|host| drop(host.end(0)));
    let [me, other, again] = ["me", "other", "again"]
        .map(|name| folder.run(&format!("verify {name}.rwr --json"), 0).json()["match"]["signed"][0]["key"].clone());
    assert!(me.is_string() && me == again && me != other, "{me} {other} {again}");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.path("me").metadata().unwrap()) & 0o077, 0);
}

#[test]
fn players_pick_only_the_cars_that_the_rules_list() {
    let folder = with_a_race(1);
    folder.write("race.toml", folder.text("race.toml") + "[rules]\ncars = ['sedan', 'truck']\n");
    let refusal = folder.run("host race.toml --bind 127.0.0.1:0 --players 1 --headless --car coupe", 2).stderr;
    assert!(refusal.contains("sedan") && refusal.contains("truck"), "{refusal}");

    let (host, invitation) = host(&folder, "--players 2 --headless --car sedan --silence 30 --record race.rwr");
    Running::start(folder.command(&format!("{invitation} --headless --car truck --silence 30"))).end(0);
    host.end(0);
    let recording = Playback::load(&Clip::from_bytes(folder.read("race.rwr"), None).unwrap()).unwrap();
    let names: Vec<_> = recording.world().cars().map(|car| car.def().name.clone()).collect();
    assert_eq!(names, ["sedan", "truck", "coupe"]);
}

#[test]
fn netsim_claims_no_agreement_when_no_peer_stayed() {
    let printed = with_a_race(2).run("netsim race.toml --peers 2 --drop 0@1 --drop 1@1", 1);
    assert!(printed.stdout.ends_with("no peer stayed to the end\n"), "{}", printed.stdout);
}

#[test]
fn a_cup_plays_its_levels_in_turn_and_adds_up_the_points() {
    let folder = Folder::new();
    // In a sprint of 10 m the car that starts in front wins.
    for (name, starts) in [("race", [2, 0]), ("second", [0, 2]), ("third", [0, 2])] {
        let car =
            |(x, z): (i32, i32)| format!("{{ model = 'coupe', position = [{x}, 0, {z}], speed = 20, script = [] }}");
        let cars = [(-2, starts[0]), (2, starts[1])].map(car).join(", ");
        let course = "closed = false, checkpoint = [{ position = [0, 0, 4] }, { position = [0, 0, 14] }]";
        folder.write(&format!("{name}.toml"), format!("plane = [{{}}]\ncar = [{cars}]\ncourse = {{ {course} }}"));
    }
    let (host, line) = host(&folder, "second.toml third.toml --cup --headless --silence 30 --json");
    let guest =
        Running::start(folder.command(&format!("{line} --name guest --headless --silence 30 --json --record g.rwr")));
    assert_eq!(guest.end(0).json_lines().len(), 3);
    let standings = serde_json::json!([{ "name": "guest", "points": 28 }, { "name": "host", "points": 26 }]);
    assert_eq!(host.end(0).json_lines().last().unwrap()["cup"], standings);
    folder.run("verify g-3.rwr --against third.toml", 0);
}

#[test]
fn a_host_in_the_terminal_chats_changes_to_a_built_in_level_pauses_ends_a_round_and_kicks() {
    let folder = with_a_race(60);
    let (mut host, line) = host(&folder, "speedway --text --silence 30");
    let mut guest = Running::start(folder.command(&format!("{line} --name idler --text --silence 30")));
    host.wait_for("waiting for host, idler to get ready");
    guest.type_in("end\nsay good evening");
    guest.wait_for("is for the host to decide");
    host.wait_for("idler: good evening");
    host.type_in("level speedway");
    guest.wait_for("lobby: speedway");
    for (order, answer) in
        [("start", "from tick 0: host (car 0)"), ("pause", "has paused"), ("end", "has ended the round")]
    {
        host.type_in(order);
        guest.wait_for(answer);
    }
    host.type_in("kick idler");
    assert!(guest.end(2).stderr.contains("the host has removed this player"));
}

#[test]
fn the_ai_finishes_each_built_in_track() {
    for track in ["circuit", "speedway", "hills"] {
        let printed = Folder::new().run(&format!("run {track} --json"), 0);
        assert!(printed.json()["cars"].as_array().unwrap().iter().all(|car| car["finished"] == true), "{track}");
        assert_eq!(printed.stderr, "", "{track}");
    }
}
