//! Seeded matches in which everything goes wrong.
//!
//! `REWHEEL_SEEDS=0..1000 cargo test --profile soak --workspace --test net chaos -- --nocapture` runs other seeds than
//! the usual ones, and `REWHEEL_SEEDS=17` repeats one and tells its story.

mod evenings;
mod races;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use rewheel_core::math::Random;
use rewheel_net::relay::{RelayAccess, RelaySettings};
use rewheel_net::sim::{Network, Router, Simulation};

use crate::scene::{link, partition, seconds, status};

/// How often each thing happened, to show that the matches were not tame.
type Tally = BTreeMap<&'static str, usize>;

/// A network with seeded weather, and the story of what was done to it.
struct Storm {
    random: Random,
    simulation: Simulation,
    tally: Tally,
    story: String,
    round_trip: Duration,
    /// Cuts that are yet to be mended, each with its time.
    cuts: Vec<(Duration, Cut)>,
    internet: Internet,
}

/// How peers can reach each other.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Internet {
    NoRouters,
    /// The first two peers have no router, and forward for the rest.
    ReachablePeers,
    /// Anybody may have any router.
    Relay,
}

enum Cut {
    Relay,
    Link(usize, usize),
    Side(Vec<usize>),
}

impl Storm {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let round_trip = 10 + u64::from(random.below(241));
        let mut conditions = link(round_trip, f64::from(random.below(31)) / 100.0);
        if random.below(2) == 0 {
            (conditions.duplication, conditions.reordering, conditions.corruption) = (0.02, 0.05, 0.01);
            (conditions.bursts, conditions.burst_length) = (0.001, seconds(0.3));
        }
        let mut simulation = Simulation::new(seed, conditions);
        let internet = [Internet::NoRouters, Internet::ReachablePeers, Internet::Relay, Internet::Relay];
        let internet = internet[random.below(4) as usize];
        if internet == Internet::Relay {
            simulation.network().start_relay(RelaySettings::default());
            simulation.set_relay(Some(RelayAccess::new(Network::address(Network::RELAY))));
        }
        Self {
            random,
            simulation,
            internet,
            tally: Tally::new(),
            story: format!("{conditions:?} {internet:?}"),
            round_trip: Duration::from_millis(round_trip),
            cuts: Vec::new(),
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound as u32) as usize
    }

    fn up_to(&mut self, most: Duration) -> Duration {
        most * self.random.below(1001) / 1000
    }

    fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    fn note(&mut self, what: &'static str, detail: impl std::fmt::Debug) {
        self.count(what);
        self.story += &format!("\n{:.2?}: {what} {detail:?}", self.simulation.now());
    }

    /// Gives a peer that has just been added its router.
    fn house(&mut self, peer: usize) {
        if self.internet == Internet::NoRouters || self.internet == Internet::ReachablePeers && peer < 2 {
            return;
        }
        let router = [Router::None, Router::Cone, Router::Cone, Router::Symmetric][self.below(4)];
        self.note("homes", (peer, router));
        self.simulation.network().set_router(peer, router);
    }

    /// Whether some of these peers have no way to each other: no punch gets through a symmetric router, and neither a
    /// relay nor a peer without a router is there to forward.
    fn strands(&self, peers: &[usize]) -> bool {
        let has = |wanted: Router| peers.iter().any(|&peer| self.simulation.network().router_of(peer) == wanted);
        self.internet == Internet::ReachablePeers && has(Router::Symmetric) && !has(Router::None)
    }

    /// Changes a peer's address, or restarts the relay.
    fn upset_the_internet(&mut self, peer: usize) {
        if self.internet == Internet::Relay && self.below(2) == 0 {
            let length = self.up_to(seconds(5.0));
            self.note("relay restarts", length);
            self.simulation.network().stop_relay();
            self.cuts.push((self.simulation.now() + length, Cut::Relay));
        } else {
            self.note("changes of address", peer);
            self.simulation.network().change_address(peer);
        }
    }

    fn freeze(&mut self, peer: usize) {
        let length = self.up_to(seconds(7.0));
        self.note("freezes", (peer, length));
        self.simulation.freeze(peer, length);
    }

    fn cut_link(&mut self, from: usize, to: usize) {
        let length = self.up_to(seconds(7.0));
        self.note("one-way cuts", (from, to, length));
        self.simulation.network().cut(from, to);
        self.cuts.push((self.simulation.now() + length, Cut::Link(from, to)));
    }

    /// Cuts off a peer, and some of `others` with it.
    fn cut_off(&mut self, peer: usize, others: &[usize]) {
        let length = self.up_to(seconds(7.0));
        let side: Vec<usize> = others.iter().copied().filter(|&it| it == peer || self.random.below(4) == 0).collect();
        self.note("partitions", (&side, length));
        partition(&self.simulation, &side, true);
        self.cuts.push((self.simulation.now() + length, Cut::Side(side)));
    }

    fn mend_what_is_due(&mut self) {
        let now = self.simulation.now();
        for (_, cut) in self.cuts.extract_if(.., |(at, _)| *at <= now) {
            match cut {
                Cut::Relay => self.simulation.network().start_relay(RelaySettings::default()),
                Cut::Link(from, to) => self.simulation.network().mend(from, to),
                Cut::Side(side) => partition(&self.simulation, &side, false),
            }
        }
    }
}

/// Runs a match in the storm of each seed, and fails if any does.
fn weather(usual: Range<u64>, play: impl Fn(u64, &mut Storm) -> Result<(), String>) -> Tally {
    let number = |text: &str| text.parse::<u64>().expect("REWHEEL_SEEDS is a seed, or FIRST..END");
    let seeds = std::env::var("REWHEEL_SEEDS").map_or(usual, |text| match text.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&text)..number(&text) + 1,
    });
    let mut tally = Tally::new();
    let mut failed = Vec::new();
    for seed in seeds.clone() {
        let mut storm = Storm::new(seed);
        let verdict = catch_unwind(AssertUnwindSafe(|| play(seed, &mut storm))).unwrap_or(Err("it panicked".into()));
        if verdict.is_err() || seeds.clone().count() == 1 {
            println!("seed {seed}: {verdict:?}\n{}\n{}\n", storm.story, status(&storm.simulation));
        }
        failed.extend(verdict.is_err().then_some(seed));
        storm.tally.into_iter().for_each(|(what, count)| *tally.entry(what).or_default() += count);
    }
    println!("seeds {seeds:?}: {tally:#?}");
    assert!(failed.is_empty(), "repeat each of {failed:?} with REWHEEL_SEEDS=N");
    tally
}
