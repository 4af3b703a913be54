//! Real processes on separate hosts: network namespaces on a bridge, some of them behind routers.

use crate::Folder;
use crate::matches::{Running, end_of, with_a_race};
use serde_json::Value;
use std::io::Write;
use std::process::Command;

/// Set by `.ci/run`: a machine that cannot make namespaces then fails the test, where otherwise it skips it.
const NO_SKIP: &str = "REWHEEL_NO_SKIP";
const HEADLESS: &str = "--headless --input-delay 0 --silence 30 --json";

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

/// A namespace, which is deleted again.
struct Machine(String);

impl Machine {
    fn new(name: String) -> Result<Self, String> {
        attempt(&format!("ip netns add {name}")).map(|_| Self(name))
    }

    fn ip(&self, words: &str) {
        run(&format!("ip -n {} {words}", self.0));
    }

    fn run(&self, words: &str) -> String {
        run(&format!("ip netns exec {} {words}", self.0))
    }

    fn lose_packets(&self, percent: u32) {
        self.run("nft add table ip lossy");
        self.run("nft add chain ip lossy in { type filter hook input priority 0 ; }");
        self.run(&format!("nft add rule ip lossy in meta l4proto udp numgen random mod 100 lt {percent} counter drop"));
    }

    fn packets_lost(&self) -> u32 {
        let rules = self.run("nft list table ip lossy");
        rules.split(' ').skip_while(|word| *word != "packets").nth(1).unwrap().parse().unwrap()
    }

    fn start(&self, folder: &Folder, words: &str) -> Running {
        let mut command = Command::new("ip");
        command.args(["netns", "exec", &self.0, env!("CARGO_BIN_EXE_rewheel")]).current_dir(folder.path(""));
        command.args(words.split(' '));
        Running::start(command)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let _ = attempt(&format!("ip netns delete {}", self.0));
    }
}

/// A router, and the machine behind it.
struct Home {
    router: Machine,
    machine: Machine,
}

/// A bridge in a namespace of its own, so that this machine's network is never touched.
struct Internet(Machine);

impl Internet {
    /// `None` if this machine lacks the tools or the rights. Any later failure is a panic.
    fn new(name: &str) -> Option<Self> {
        let name = format!("rewheel-{}-{name}", std::process::id());
        match attempt("nft --version").and_then(|_| Machine::new(name)) {
            Ok(switch) => {
                switch.ip("link add name switch up type bridge");
                Some(Self(switch))
            }
            Err(cause) => {
                let why = format!("a match in network namespaces needs root, iproute2 and nftables ({cause})");
                assert!(std::env::var_os(NO_SKIP).is_none(), "{why}");
                // Written past the test harness, which would swallow what a passing test prints.
                std::io::stderr().write_all(format!("skipped: {why}\n").as_bytes()).unwrap();
                None
            }
        }
    }

    /// A machine that anybody reaches, at 192.0.2.`number`.
    fn machine(&self, number: u8) -> Machine {
        let machine = Machine::new(format!("{}-{number}", self.0.0)).unwrap();
        self.0.ip(&format!("link add name port{number} type veth peer name wire netns {}", machine.0));
        self.0.ip(&format!("link set port{number} master switch up"));
        machine.ip(&format!("address add 192.0.2.{number}/24 dev wire"));
        machine.ip("link set wire up");
        machine
    }

    /// The router lets in only answers. A symmetric one also takes another port for each destination.
    fn home(&self, number: u8, is_symmetric: bool) -> Home {
        let router = self.machine(number);
        let machine = Machine::new(format!("{}-inside", router.0)).unwrap();
        router.ip(&format!("link add name inside type veth peer name wire netns {}", machine.0));
        router.ip(&format!("address add 10.0.{number}.1/24 dev inside"));
        router.ip("link set inside up");
        machine.ip(&format!("address add 10.0.{number}.2/24 dev wire"));
        machine.ip("link set wire up");
        machine.ip(&format!("route add default via 10.0.{number}.1"));
        router.run("sysctl -w net.ipv4.ip_forward=1");
        router.run("nft add table ip home");
        router.run("nft add chain ip home out { type nat hook postrouting priority 100 ; }");
        let ports = if is_symmetric { " fully-random" } else { "" };
        router.run(&format!("nft add rule ip home out oifname wire masquerade{ports}"));
        router.run("nft add chain ip home in { type filter hook input priority 0 ; policy drop ; }");
        Home { router, machine }
    }
}

/// Checks that each peer and its recording end as an offline run does, and gives each peer's paths, sorted.
#[track_caller]
fn finish(folder: &Folder, peers: impl IntoIterator<Item = Running>) -> Vec<String> {
    let offline = folder.run("run race.toml --json", 0).json();
    let paths_of = |(index, peer): (usize, Running)| {
        let result: Value = peer.end(0).json();
        assert_eq!(end_of(&result), end_of(&offline));
        assert_eq!(end_of(&folder.run(&format!("verify {index}.rwr --json"), 0).json()), end_of(&offline));
        let mut paths: Vec<_> =
            result["links"].as_array().unwrap().iter().map(|link| link["path"].as_str().unwrap()).collect();
        paths.sort_unstable();
        paths.join(" ")
    };
    peers.into_iter().enumerate().map(paths_of).collect()
}

/// Starts a host on the first machine, and guests on the others with nothing but its code.
fn meet(folder: &Folder, machines: [&Machine; 3], host_flags: &str) -> [Running; 3] {
    let host = machines[0].start(folder, &format!("host race.toml --players 3 --record 0.rwr {host_flags} {HEADLESS}"));
    let code = host.wait_for("rewheel join").trim().replace("rewheel ", "");
    let [one, other] = [1, 2].map(|it| machines[it].start(folder, &format!("{code} --record {it}.rwr {HEADLESS}")));
    [host, one, other]
}

#[test]
fn processes_on_hosts_that_lose_15_percent_of_packets_agree_with_an_offline_run() {
    let Some(internet) = Internet::new("lossy") else { return };
    let machines = [1, 2, 3].map(|number| internet.machine(number));
    machines.iter().for_each(|machine| machine.lose_packets(15));
    let folder = with_a_race(4);
    finish(&folder, meet(&folder, machines.each_ref(), "--bind 0.0.0.0:4747 --public 192.0.2.1"));
    assert!(machines.iter().all(|machine| machine.packets_lost() > 20));
}

#[test]
fn homes_meet_at_a_relay_and_punch_through_all_but_a_symmetric_router() {
    let Some(internet) = Internet::new("relay") else { return };
    let folder = with_a_race(6);
    let server = internet.machine(9);
    let _relay = server.start(&folder, "relay --bind 0.0.0.0:4748");
    let homes = [(1, false), (2, false), (3, true)].map(|(number, is_symmetric)| internet.home(number, is_symmetric));
    let peers = meet(&folder, homes.each_ref().map(|home| &home.machine), "--relay 192.0.2.9");
    assert_eq!(finish(&folder, peers), ["direct relayed", "direct relayed", "relayed relayed"]);
}

#[test]
fn a_reachable_host_forwards_between_homes_and_one_that_gets_a_new_address_keeps_its_car() {
    let Some(internet) = Internet::new("forward") else { return };
    let folder = with_a_race(8);
    let host = internet.machine(1);
    let homes = [2, 3].map(|number| internet.home(number, true));
    let peers = meet(&folder, [&host, &homes[0].machine, &homes[1].machine], "--bind 192.0.2.1:4747");
    peers[1].wait_for("from tick 0");
    homes[0].router.ip("address flush dev wire");
    homes[0].router.ip("address add 192.0.2.77/24 dev wire");
    assert_eq!(finish(&folder, peers), ["direct direct", "direct relayed", "direct relayed"]);
}
