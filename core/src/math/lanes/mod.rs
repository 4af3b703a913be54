//! 32-bit fixed-point numbers, several at a time.
//!
//! A formula is written once, as a [`Kernel`] over [`Q`] numbers, and runs on any [`Backend`]. A back end supplies only
//! exact integer operations, and all that rounds is built from those here, so every back end gives the same bits. No
//! operation but [`Q::twin`] reads another lane, so a lane's result does not depend on what shares its bundle.
//!
//! Data waits between kernels in bundles: structs of [`Column`]s, each holding [`LANES`] values. A [`Cursor`] reads and
//! writes as many of those at once as its back end is wide.
//!
//! Mark every function that a kernel calls `#[inline(always)]`, and use no closures there. AVX2 is switched on for the
//! kernel's entry alone, and what is not inlined into that pays a call for each operation.

/// Implements [`Backend`]'s methods from intrinsics, which a token of `fearless_simd` proves are safe to call.
#[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
macro_rules! intrinsics {
    ($token:ident; $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty { $($body:tt)* })*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result {
            fearless_simd::kernel!(
                #[inline(always)]
                fn with_features(token: $token, $($argument: $type),*) -> $result {
                    let _ = token;
                    $($body)*
                }
            );
            with_features(self, $($argument),*)
        }
    )*};
}

mod backend;
mod column;
mod division;
mod gather;
mod number;
mod plain;
mod vector;

#[cfg_attr(all(feature = "std", target_arch = "x86_64"), path = "avx2.rs")]
#[cfg_attr(all(feature = "std", target_arch = "aarch64"), path = "neon.rs")]
#[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), path = "simd128.rs")]
mod native;

#[cfg(test)]
mod tests;

pub(crate) use backend::Backend;
pub(crate) use column::{Column, Column3, Cursor, Flags, LANES};
pub(crate) use division::direction;
pub(crate) use gather::VectorPair;
pub(crate) use number::{Mask, Product, Q};
pub(crate) use vector::Q3;

use plain::Plain;

/// Which instructions solve wheels and contacts. All give the same bits, so this is for tests and benchmarks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "simd")]
pub enum Lanes {
    /// AVX2 where the processor has it, NEON, or simd128 where the build enables it; otherwise as `Plain`.
    Native,
    /// Ordinary integer instructions.
    Plain,
    /// As `Plain`, but it panics if a number leaves its range.
    Checked,
}

impl Default for Lanes {
    /// `Native`, but `Checked` where the feature `trap-overflow` is in force.
    fn default() -> Self {
        if super::number::TRAP { Self::Checked } else { Self::Native }
    }
}

impl Lanes {
    /// The name of the instructions that it uses on this machine: `avx2`, `neon`, `simd128`, `plain` or `checked`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native if native::detect().is_some() => native::NAME,
            Self::Native | Self::Plain => "plain",
            Self::Checked => "checked",
        }
    }

    #[inline]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match (self, native::detect()) {
            (Self::Native, Some(backend)) => native::run(backend, kernel),
            (Self::Checked, _) => run_plain::<K, true>(kernel),
            _ => run_plain::<K, false>(kernel),
        }
    }
}

#[inline(never)]
fn run_plain<K: Kernel, const CHECKED: bool>(kernel: K) -> K::Output {
    kernel.run(Plain::<CHECKED>)
}

/// Work on lanes, written once for all back ends.
pub(crate) trait Kernel {
    type Output;

    fn run<B: Backend>(self, backend: B) -> Self::Output;
}
