//! Compiles only while the plugin keeps the API of each release. `tests/api/freeze` wrote the included files.
#![allow(warnings, clippy::all)]

extern crate alloc;

/// A value of any type. Nothing here is ever run.
const fn any<T>() -> T {
    unreachable!()
}

include!("../../../tests/api/release-2/bevy.rs");
