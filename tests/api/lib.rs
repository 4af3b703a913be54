//! Each line of the files included here uses one public item of a release, and compiles only while that item keeps its
//! path, signature, fields and traits. `tests/api/freeze` wrote them at the release, and they are never edited.
#![allow(warnings, clippy::all)]

extern crate alloc;

/// A value of any type. Nothing here is ever run.
const fn any<T>() -> T {
    unreachable!()
}

include!("release-1/bare.rs");
#[cfg(feature = "full")]
include!("release-1/full.rs");

include!("release-2/bare.rs");
#[cfg(feature = "full")]
include!("release-2/full.rs");
