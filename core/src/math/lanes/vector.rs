//! Vectors on lanes.

use super::number::Product;
use super::{Backend, Q};
use core::ops::{Add, Mul, Sub};

/// A vector in each lane. As with [`Q`], `a * b` has the format of `a`.
#[derive(Clone, Copy)]
pub(crate) struct Q3<B: Backend, const F: u32> {
    pub(crate) x: Q<B, F>,
    pub(crate) y: Q<B, F>,
    pub(crate) z: Q<B, F>,
}

impl<B: Backend, const F: u32> Q3<B, F> {
    /// The exact dot product.
    #[inline(always)]
    pub(crate) fn wide_dot<const G: u32>(self, other: Q3<B, G>) -> Product<B, F, G> {
        self.x.wide(other.x) + self.y.wide(other.y) + self.z.wide(other.z)
    }

    /// The dot product, in the format that the result is given to.
    #[inline(always)]
    pub(crate) fn dot<const G: u32, const OUT: u32>(self, other: Q3<B, G>) -> Q<B, OUT> {
        self.wide_dot(other).round()
    }

    /// The cross product, in the format that the result is given to.
    #[inline(always)]
    pub(crate) fn cross<const G: u32, const OUT: u32>(self, other: Q3<B, G>) -> Q3<B, OUT> {
        Q3 {
            x: (self.y.wide(other.z) - self.z.wide(other.y)).round(),
            y: (self.z.wide(other.x) - self.x.wide(other.z)).round(),
            z: (self.x.wide(other.y) - self.y.wide(other.x)).round(),
        }
    }

    /// The product with a number, in the format that the result is given to.
    #[inline(always)]
    pub(crate) fn times<const G: u32, const OUT: u32>(self, factor: Q<B, G>) -> Q3<B, OUT> {
        Q3 { x: self.x.times(factor), y: self.y.times(factor), z: self.z.times(factor) }
    }

    /// The product of each pair of components, in the format that the result is given to.
    #[inline(always)]
    pub(crate) fn scale<const G: u32, const OUT: u32>(self, factors: Q3<B, G>) -> Q3<B, OUT> {
        Q3 { x: self.x.times(factors.x), y: self.y.times(factors.y), z: self.z.times(factors.z) }
    }

    /// With each component held within ±`limit`.
    #[inline(always)]
    pub(crate) fn limit(self, limit: Q<B, F>) -> Self {
        Self { x: self.x.limit(limit), y: self.y.limit(limit), z: self.z.limit(limit) }
    }
}

impl<B: Backend, const F: u32> Add for Q3<B, F> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<B: Backend, const F: u32> Sub for Q3<B, F> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<B: Backend, const F: u32, const G: u32> Mul<Q<B, G>> for Q3<B, F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Q<B, G>) -> Self {
        self.times(factor)
    }
}
