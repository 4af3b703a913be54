//! Says where the goldens are, and has the crate built again when one is added.

use std::env;
use std::path::Path;

fn main() {
    let fixtures = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../fixtures");
    // `cargo package` builds a copy with no fixtures beside it. That gets an empty folder, on which the checks fail.
    let folder = if fixtures.is_dir() { fixtures } else { env::var_os("OUT_DIR").unwrap().into() };
    println!("cargo::rustc-env=REWHEEL_FIXTURES={}", folder.display());
    println!("cargo::rerun-if-changed={}", folder.display());
}
