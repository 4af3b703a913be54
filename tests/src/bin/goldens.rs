//! Checks that the target it was built for gives the same bits as every other: in the goldens, and under the newest
//! physics. For the latter, `goldens --digests` prints what is expected, and `.ci/targets` builds that in.
//!
//! WebAssembly prints nothing, so the exit status tells too: 0 if all hold, and otherwise the place of the first golden
//! that does not, from 1, or one of the constants here.

use rewheel_core::math::Lanes;
use rewheel_tests::newest;
use std::process::ExitCode;

/// Later goldens share this status.
const LAST_PLACE: usize = 250;
const NO_DIGESTS: u8 = 251;
const WRONG_LANES: u8 = 252;
const OTHER_DIGESTS: u8 = 253;

/// The status to exit with, and why.
type Failure = (u8, String);

fn check_goldens() -> Result<(), Failure> {
    let mut checked = 0;
    for golden in rewheel_tests::goldens::all() {
        checked += 1;
        let failure = |error| (checked.min(LAST_PLACE) as u8, format!("{}/{}: {error}", golden.folder, golden.name));
        golden.check().map_err(failure)?;
    }
    if checked == 0 {
        return Err((1, "no goldens are built in".into()));
    }
    println!("{checked} goldens hold on {}", std::env::consts::ARCH);
    Ok(())
}

fn digests(lanes: Lanes) -> Result<Vec<String>, Failure> {
    newest::digests(lanes).map_err(|error| (OTHER_DIGESTS, error.to_string()))
}

fn check_newest_physics() -> Result<(), Failure> {
    let expected = option_env!("REWHEEL_DIGESTS");
    let expected = expected.ok_or((NO_DIGESTS, "it was built without REWHEEL_DIGESTS; run .ci/targets".into()))?;
    let lanes = Lanes::Native.name();
    // An x86-64 processor may lack AVX2.
    if cfg!(any(target_arch = "aarch64", target_arch = "wasm32")) && lanes == "plain" {
        return Err((WRONG_LANES, "it was built without this target's vector instructions".into()));
    }
    let found = digests(Lanes::Native)?.join(" ");
    if found != expected {
        return Err((OTHER_DIGESTS, format!("on {lanes} lanes, the newest physics gives\n{found}\nnot\n{expected}")));
    }
    println!("the newest physics agrees on {lanes} lanes");
    Ok(())
}

fn main() -> ExitCode {
    let outcome = if std::env::args().any(|argument| argument == "--digests") {
        digests(Lanes::Checked).map(|words| println!("{}", words.join(" ")))
    } else {
        check_newest_physics().and_then(|()| check_goldens())
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err((status, why)) => {
            eprintln!("{why}");
            status.into()
        }
    }
}
