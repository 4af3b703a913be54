//! Checks every golden on the target that it was built for. WebAssembly prints nothing, so the exit status tells too: 0
//! if all hold, and otherwise the place of the first that does not, from 1.

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut checked = 0_u8;
    for golden in rewheel_tests::goldens::all() {
        checked = checked.saturating_add(1);
        if let Err(error) = golden.check() {
            eprintln!("{}/{}: {error}", golden.folder, golden.name);
            return checked.into();
        }
    }
    println!("{checked} goldens hold on {}", std::env::consts::ARCH);
    u8::from(checked == 0).into()
}
