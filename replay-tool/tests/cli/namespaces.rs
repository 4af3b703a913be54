//! Real processes on separate hosts: network namespaces on a bridge, each of which loses packets.

use crate::matches::{Running, end_of, with_a_race};
use std::io::Write;
use std::process::Command;

const HOSTS: usize = 3;

/// Namespaces that are deleted again. The last holds the bridge, so the machine's own network is never touched.
struct Lan(Vec<String>);

/// Set by `.ci/run`: a machine that cannot make namespaces then fails the test, where otherwise it skips it.
const NO_SKIP: &str = "REWHEEL_NO_SKIP";

/// Runs a command given as words. Gives its output, or why it failed.
fn attempt(command: &str) -> Result<String, String> {
    let words: Vec<_> = command.split(' ').collect();
    let output = Command::new(words[0]).args(&words[1..]).output().map_err(|error| format!("{command}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command}: {}", String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[track_caller]
fn run(command: &str) -> String {
    attempt(command).unwrap()
}

impl Lan {
    /// An error if this machine lacks the tools or the rights. Any later failure is a panic.
    fn build() -> Result<Self, String> {
        attempt("nft --version")?;
        let mut lan = Self(Vec::new());
        for index in 0..=HOSTS {
            let name = format!("rewheel-{}-{index}", std::process::id());
            attempt(&format!("ip netns add {name}"))?;
            lan.0.push(name);
        }
        let switch = &lan.0[HOSTS];
        run(&format!("ip -n {switch} link add name switch up type bridge"));
        for (index, host) in lan.0[..HOSTS].iter().enumerate() {
            run(&format!("ip -n {switch} link add name port{index} type veth peer name wire netns {host}"));
            run(&format!("ip -n {switch} link set port{index} master switch up"));
            run(&format!("ip -n {host} address add 192.0.2.{}/24 dev wire", index + 1));
            run(&format!("ip -n {host} link set wire up"));
            let nft = format!("ip netns exec {host} nft");
            run(&format!("{nft} add table ip lossy"));
            run(&format!("{nft} add chain ip lossy in {{ type filter hook input priority 0 ; }}"));
            run(&format!("{nft} add rule ip lossy in meta l4proto udp numgen random mod 100 lt 15 counter drop"));
        }
        Ok(lan)
    }

    fn packets_lost_at(&self, host: usize) -> u32 {
        let rules = run(&format!("ip netns exec {} nft list table ip lossy", self.0[host]));
        rules.split(' ').skip_while(|word| *word != "packets").nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Lan {
    fn drop(&mut self) {
        for name in &self.0 {
            let _ = attempt(&format!("ip netns delete {name}"));
        }
    }
}

#[test]
fn processes_on_hosts_that_lose_15_percent_of_packets_agree_with_an_offline_run() {
    let lan = match Lan::build() {
        Ok(lan) => lan,
        Err(cause) => {
            let why = format!("the match in network namespaces needs root, iproute2 and nftables ({cause})");
            assert!(std::env::var_os(NO_SKIP).is_none(), "{why}");
            // Written past the test harness, which would swallow what a passing test prints.
            return writeln!(std::io::stderr(), "skipped: {why}").unwrap();
        }
    };
    let folder = with_a_race(4);
    let start = |host: usize| {
        let role = if host == 0 { "host race.toml --players 3 --bind 0.0.0.0:4747" } else { "join 192.0.2.1" };
        let flags =
            format!("--key shared-by-the-three --headless --input-delay 0 --silence 30 --json --record {host}.rwr");
        let mut command = Command::new("ip");
        command.args(["netns", "exec", &lan.0[host], env!("CARGO_BIN_EXE_rewheel")]).current_dir(folder.path(""));
        command.args(role.split(' ')).args(flags.split(' '));
        Running::start(command)
    };
    let peers: Vec<_> = (0..HOSTS).map(start).collect();
    let offline = folder.run("run race.toml --json", 0).json();
    for (host, peer) in peers.into_iter().enumerate() {
        assert_eq!(end_of(&peer.end(0).json()), end_of(&offline));
        assert_eq!(end_of(&folder.run(&format!("verify {host}.rwr --json"), 0).json()), end_of(&offline));
        assert!(lan.packets_lost_at(host) > 20);
    }
}
