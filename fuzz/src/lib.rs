//! What the fuzzers share. Their targets live in the test crate, whose seeded tests run them too.

use rewheel_net::sim::tape;
use rewheel_tests::fuzzing::Target;
use std::fs;
use std::path::Path;

/// All that a peer hears from others who have the key.
pub const NETWORK: Target = Target { name: "network", seeds: tape::seeds, run: tape::play };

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
