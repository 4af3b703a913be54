//! `relay`, codes and signals, as processes on loopback.

use crate::Folder;
use crate::matches::{Running, end_of, host, with_a_race};
use std::net::UdpSocket;

const HEADLESS: &str = "--headless --input-delay 0 --silence 30 --json";

/// Starts a relay, and gives its port.
fn relay(folder: &Folder, flags: &str) -> (Running, String) {
    let relay = Running::start(folder.command(&format!("relay --json {flags}")));
    let port = relay.wait_for("Relaying on").rsplit(':').next().unwrap().to_owned();
    (relay, port)
}

/// Checks that both end as an offline run does, and gives the guest's path to the host.
#[track_caller]
fn finish(folder: &Folder, host: Running, guest_words: &str) -> String {
    let guest = Running::start(folder.command(&format!("{guest_words} {HEADLESS}"))).end(0).json();
    let offline = folder.run("run race.toml --json", 0).json();
    assert_eq!([end_of(&guest), end_of(&host.end(0).json())], [end_of(&offline); 2]);
    guest["links"][0]["path"].as_str().unwrap().to_owned()
}

#[test]
fn a_code_is_all_that_a_guest_needs_at_a_relay_that_asks_the_host_for_a_token() {
    let folder = with_a_race(2);
    let (_relay, port) = relay(&folder, "--bind 127.0.0.1:0 --token operator");
    let flags = format!("--relay 127.0.0.1:{port} {HEADLESS}");
    let (refused, _) = host(&folder, &format!("--relay-token guess {flags}"));
    refused.wait_for("token");
    for (only, path) in [("", "direct"), (" --relay-only", "relayed")] {
        let (host, code) = host(&folder, &format!("--relay-token operator {flags}{only}"));
        assert_eq!(code.split(' ').count(), 2, "{code}");
        assert_eq!(finish(&folder, host, &format!("join {}", code["join ".len()..].to_uppercase())), path);
    }
}

#[test]
fn a_host_that_records_to_stdout_writes_nothing_else_there() {
    let folder = with_a_race(1);
    let words = "host race.toml --bind 127.0.0.1:0 --players 1 --headless --record -";
    let output = folder.command(words).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("signed by"));
    folder.write("match.rwr", output.stdout);
    folder.run("verify match.rwr --against race.toml", 0);
}

#[test]
fn a_mistyped_code_is_refused_at_once() {
    let folder = with_a_race(1);
    let (_host, mut code) = host(&folder, HEADLESS);
    let last = code.pop().unwrap();
    code.insert(12, last);
    assert!(folder.run(&format!("{code} --headless"), 2).stderr.contains("code"));
}

#[test]
fn peers_on_ipv4_and_ipv6_meet_through_the_relay() {
    if UdpSocket::bind("[::1]:0").is_err() {
        return eprintln!("skipped: this machine has no IPv6");
    }
    let folder = with_a_race(2);
    let (_relay, port) = relay(&folder, "--bind [::]:0");
    let (host, _) = host(&folder, &format!("--relay 127.0.0.1:{port} --key for-both-families {HEADLESS}"));
    assert_eq!(finish(&folder, host, &format!("join --relay [::1]:{port} --key for-both-families")), "relayed");
}

#[test]
#[cfg(target_os = "linux")]
fn a_host_on_a_wildcard_answers_from_the_address_that_was_dialled() {
    let folder = with_a_race(1);
    let key = "--key for-any-address-here";
    let host = Running::start(folder.command(&format!("host race.toml --bind 0.0.0.0:0 {key} {HEADLESS}")));
    let port: String = host.wait_for("Listening on").split(':').nth(1).unwrap().matches(char::is_numeric).collect();
    assert_eq!(finish(&folder, host, &format!("join 127.0.0.9:{port} {key}")), "direct");
}

#[test]
#[cfg(unix)]
fn a_signal_makes_a_peer_say_goodbye_and_close_its_recording_and_a_relay_report() {
    let folder = with_a_race(60);
    let (relay, port) = relay(&folder, "--bind 127.0.0.1:0");
    let flags = "--headless --silence 60";
    let (host, code) = host(&folder, &format!("--relay 127.0.0.1:{port} --record host.rwr {flags}"));
    let guest = Running::start(folder.command(&format!("{code} --name guest --record guest.rwr {flags}")));
    guest.wait_for("from tick 0");
    host.wait_for("from tick 0");
    std::thread::sleep(std::time::Duration::from_secs(1));
    guest.signal("INT");
    host.wait_for("has left");
    host.signal("TERM");
    for (peer, file) in [(guest, "guest.rwr"), (host, "host.rwr")] {
        peer.end(0);
        let report = folder.run(&format!("verify {file} --json"), 0).json();
        assert!((1..1800).contains(&report["ticks"].as_u64().unwrap()), "{report}");
    }
    relay.signal("TERM");
    assert_eq!(relay.end(0).json()["joined"], 2);
}

#[test]
#[cfg(unix)]
fn a_relay_and_a_host_under_nohup_outlive_a_hang_up() {
    let folder = with_a_race(1);
    let hung_up = |words: &str, greeting: &str| {
        let plain = folder.command(words);
        let mut command = std::process::Command::new("nohup");
        command.arg(plain.get_program()).args(plain.get_args()).current_dir(plain.get_current_dir().unwrap());
        let running = Running::start(command);
        let line = running.wait_for(greeting);
        running.signal("HUP");
        (running, line)
    };
    let (_relay, line) = hung_up("relay --bind 127.0.0.1:0", "Relaying on");
    let flags = format!("--relay {} --key for-a-long-night --relay-only", line.rsplit(' ').next().unwrap());
    let (host, _) = hung_up(&format!("host race.toml --bind 127.0.0.1:0 {flags} {HEADLESS}"), "rewheel join");
    assert_eq!(finish(&folder, host, &format!("join {flags}")), "relayed");
}
