//! What the fuzzers share. Their targets live in the test crate, whose seeded tests run them too.

use rewheel_net::sim::tape;
use rewheel_tests::costly::{self, Upload};
use rewheel_tests::fuzzing::Target;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

/// All that a peer hears from others who have the key.
pub const NETWORK: Target = Target { name: "network", seeds: tape::seeds, run: tape::play };

/// All that a relay hears from the open internet, and a peer from its relay. The seed has two peers join and talk.
pub const RELAY: Target = Target {
    name: "relay",
    seeds: || vec![[[0, 0, 0, 0], [0, 0, 0, 0], [3, 0, 0, 1], [3, 0, 0, 1], [0, 3, 9, 1], [3, 6, 0, 1]].concat()],
    run: |input| rewheel_net::relay::fuzz::run(input) > 0,
};

/// Recordings that are dear to run. It fails when one takes more memory or time than its budget stands for.
pub const WORK: Target =
    Target { name: "work", seeds: || (0..16).map(|at| [vec![0; at], vec![240; 2]].concat()).collect(), run: spend };

fn spend(input: &[u8]) -> bool {
    const BUDGET: u64 = 5_000_000;
    /// A unit stands for a nanosecond. The fuzzer's build is several times slower, and its machine may be busy.
    const NANOSECONDS_A_UNIT: u64 = 100;
    let upload = Upload::from_bytes(input);
    let peak_bytes = |work: &mut dyn FnMut()| {
        let began = Instant::now();
        let peak = allocation_counter::measure(work).bytes_max;
        let allowed = Duration::from_nanos(upload.ticks as u64 * BUDGET * NANOSECONDS_A_UNIT);
        assert!(began.elapsed() <= allowed, "{upload:?} took {:?}", began.elapsed());
        peak
    };
    costly::assert_memory_is_within(&upload.recording(), BUDGET, peak_bytes).is_ok()
}

/// Puts a target's seeds into the folder that `cargo fuzz` keeps its corpus in. They are made anew on each start, so
/// they follow the formats as those change.
pub fn sow(target: Target) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
    fs::create_dir_all(&corpus).unwrap();
    for (index, seed) in (target.seeds)().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// Makes the fuzzer for a [`Target`].
#[macro_export]
macro_rules! fuzzer {
    ($target:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::sow($target), |input: &[u8]| {
            ($target.run)(input);
        });
    };
}
