//! Real processes on separate hosts: network namespaces on a bridge, each of which loses packets.

use crate::matches::{Running, end_of, with_a_race};
use std::process::Command;

const HOSTS: usize = 3;

/// Namespaces that are deleted again. The last holds the bridge, so the machine's own network is never touched.
struct Lan(Vec<String>);

/// Runs a command given as words, and gives its output if it succeeds.
fn attempt(words: &str) -> Option<String> {
    let mut words = words.split(' ');
    let output = Command::new(words.next()?).args(words).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Lan {
    fn build() -> Option<Self> {
        let mut lan = Self(Vec::new());
        for index in 0..=HOSTS {
            let name = format!("rewheel-{}-{index}", std::process::id());
            attempt(&format!("ip netns add {name}"))?;
            lan.0.push(name);
        }
        let switch = &lan.0[HOSTS];
        attempt(&format!("ip -n {switch} link add name switch up type bridge"))?;
        for (index, host) in lan.0[..HOSTS].iter().enumerate() {
            attempt(&format!("ip -n {switch} link add name port{index} type veth peer name wire netns {host}"))?;
            attempt(&format!("ip -n {switch} link set port{index} master switch up"))?;
            attempt(&format!("ip -n {host} address add 192.0.2.{}/24 dev wire", index + 1))?;
            attempt(&format!("ip -n {host} link set wire up"))?;
            let nft = format!("ip netns exec {host} nft");
            attempt(&format!("{nft} add table ip lossy"))?;
            attempt(&format!("{nft} add chain ip lossy in {{ type filter hook input priority 0 ; }}"))?;
            attempt(&format!("{nft} add rule ip lossy in meta l4proto udp numgen random mod 100 lt 15 counter drop"))?;
        }
        Some(lan)
    }

    fn packets_lost_at(&self, host: usize) -> u32 {
        let rules = attempt(&format!("ip netns exec {} nft list table ip lossy", self.0[host])).unwrap();
        rules.split(' ').skip_while(|word| *word != "packets").nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Lan {
    fn drop(&mut self) {
        self.0.iter().for_each(|name| drop(attempt(&format!("ip netns delete {name}"))));
    }
}

#[test]
fn processes_on_hosts_that_lose_15_percent_of_packets_agree_with_an_offline_run() {
    let Some(lan) = Lan::build() else {
        // Written past the test harness, which would swallow what a passing test prints.
        let note = b"skipped the match in network namespaces: it needs root, iproute2 and nftables\n";
        return std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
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
