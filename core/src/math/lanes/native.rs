//! In place of a vector back end, on targets that have none.

use super::Kernel;
use core::convert::Infallible;

pub(super) const NAME: &str = "plain";

#[inline(always)]
pub(super) fn detect() -> Option<Infallible> {
    None
}

pub(super) fn run<K: Kernel>(backend: Infallible, _: K) -> K::Output {
    match backend {}
}
