//! Checks the goldens on the target that it was built for.
//!
//! WebAssembly prints nothing, so the exit status tells too: 0 if all hold, and otherwise the place of the first golden
//! that does not, from 1, or one of the constants here.
//!
//! With `--own-lanes` it plays each recording on the target's own vector instructions alone.

use rewheel_core::math::Lanes;
use std::process::ExitCode;

/// Later goldens share this status.
const LAST_PLACE: usize = 250;
const WRONG_LANES: u8 = 251;

/// The status to exit with, and why.
type Failure = (u8, String);

fn check_goldens() -> Result<(), Failure> {
    let lanes = Lanes::Native.name();
    // An x86-64 processor may lack AVX2.
    if cfg!(any(target_arch = "aarch64", target_arch = "wasm32")) && lanes == "plain" {
        return Err((WRONG_LANES, "it was built without this target's vector instructions".into()));
    }
    let own_lanes = std::env::args().any(|word| word == "--own-lanes");
    let mut checked = 0;
    for golden in rewheel_tests::goldens::all().filter(|golden| !(own_lanes && golden.name.starts_with("lanes:"))) {
        checked += 1;
        let failure = |error| (checked.min(LAST_PLACE) as u8, format!("{}/{}: {error}", golden.folder, golden.name));
        golden.check().map_err(failure)?;
    }
    if checked == 0 {
        return Err((1, "no goldens are built in".into()));
    }
    println!("{checked} goldens hold on {}, with {lanes} lanes", std::env::consts::ARCH);
    Ok(())
}

fn main() -> ExitCode {
    match check_goldens() {
        Ok(()) => ExitCode::SUCCESS,
        Err((status, why)) => {
            eprintln!("{why}");
            status.into()
        }
    }
}
