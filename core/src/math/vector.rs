//! Vectors in three dimensions.

use super::{Fx, Root, Wide};
use bytemuck::{Pod, Zeroable};
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, Index, Mul, Neg, Sub, SubAssign};
use serde::{Deserialize, Serialize};

/// A point or direction. Axes are right-handed with +Y up; a car faces +Z, so +X is its left. Files write `[x, y, z]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[serde(from = "[Fx; 3]", into = "[Fx; 3]")]
#[repr(C)]
pub struct Vec3 {
    /// Left.
    pub x: Fx,
    /// Up.
    pub y: Fx,
    /// Forward.
    pub z: Fx,
}

/// A constant [`Vec3`] from three decimal literals: `vec3!(0, 0.5, -2)`.
#[macro_export]
macro_rules! vec3 {
    ($x:literal, $y:literal, $z:literal) => {
        $crate::math::Vec3::new($crate::fx!($x), $crate::fx!($y), $crate::fx!($z))
    };
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::splat(Fx::ZERO);
    /// The unit vector to the left.
    pub const X: Self = Self::new(Fx::ONE, Fx::ZERO, Fx::ZERO);
    /// The unit vector upward.
    pub const Y: Self = Self::new(Fx::ZERO, Fx::ONE, Fx::ZERO);
    /// The unit vector forward.
    pub const Z: Self = Self::new(Fx::ZERO, Fx::ZERO, Fx::ONE);

    /// A vector from its components.
    #[inline(always)]
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Self {
        Self { x, y, z }
    }

    /// A vector with three equal components.
    #[inline(always)]
    pub const fn splat(each: Fx) -> Self {
        Self::new(each, each, each)
    }

    /// A function applied to each component.
    #[inline(always)]
    pub fn map(self, function: impl Fn(Fx) -> Fx) -> Self {
        Self::new(function(self.x), function(self.y), function(self.z))
    }

    #[inline(always)]
    fn zip(self, other: Self, function: impl Fn(Fx, Fx) -> Fx) -> Self {
        Self::new(function(self.x, other.x), function(self.y, other.y), function(self.z, other.z))
    }

    /// The dot product, rounded once. Subtract positions first: (50 km)² does not fit.
    #[inline(always)]
    #[track_caller]
    pub fn dot(self, other: Self) -> Fx {
        Fx::sum_of_products([self.x, other.x], [self.y, other.y], [self.z, other.z])
    }

    #[inline(always)]
    pub(crate) fn wide_dot(self, other: Self) -> Wide {
        self.x.wide(other.x) + self.y.wide(other.y) + self.z.wide(other.z)
    }

    /// The cross product.
    #[inline(always)]
    #[track_caller]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            Fx::difference_of_products([self.y, other.z], [self.z, other.y]),
            Fx::difference_of_products([self.z, other.x], [self.x, other.z]),
            Fx::difference_of_products([self.x, other.y], [self.y, other.x]),
        )
    }

    /// The exact cross product. [`Vec3::cross`] does not round this, since where 128-bit products are slow it works
    /// out only the bits that it keeps.
    #[inline(always)]
    fn wide_cross(self, other: Self) -> [Wide; 3] {
        [
            self.y.wide(other.z) - self.z.wide(other.y),
            self.z.wide(other.x) - self.x.wide(other.z),
            self.x.wide(other.y) - self.y.wide(other.x),
        ]
    }

    /// The unit vector along the cross product, at full precision for vectors of any size; `None` if they are parallel.
    pub fn unit_cross(self, other: Self) -> Option<Self> {
        let exact = self.wide_cross(other);
        let used = exact.iter().fold(0, |bits, part| bits | part.0.unsigned_abs());
        let excess = 68_u32.saturating_sub(used.leading_zeros());
        Self::from(exact.map(|part| Fx::from_bits((part.0 >> excess) as i64))).normalized()
    }

    /// The product of each pair of components.
    #[inline(always)]
    pub fn scale(self, factors: Self) -> Self {
        self.zip(factors, Mul::mul)
    }

    /// The smaller of each pair of components.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, Fx::min)
    }

    /// The larger of each pair of components.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, Fx::max)
    }

    /// The magnitude of each component.
    #[inline(always)]
    pub fn abs(self) -> Self {
        self.map(Fx::abs)
    }

    /// The largest magnitude among the components.
    #[inline(always)]
    pub fn largest(self) -> Fx {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// The index of the component of largest magnitude.
    #[inline]
    pub(crate) fn largest_axis(self) -> usize {
        let size = self.abs();
        if size.y >= size.x && size.y >= size.z { 1 } else { 2 * usize::from(size.z > size.x) }
    }

    /// The length, even where its square would not fit.
    #[inline]
    pub fn length(self) -> Fx {
        self.wide_dot(self).sqrt()
    }

    /// Whether it is shorter than `length`. Exact, and takes no root.
    #[inline(always)]
    pub fn shorter_than(self, length: Fx) -> bool {
        self.wide_dot(self) < length.wide(length)
    }

    /// The distance to another point.
    #[inline]
    pub fn distance(self, other: Self) -> Fx {
        (self - other).length()
    }

    /// The unit vector in its direction, or `None` for zero.
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        self.direction_and_length().map(|(direction, _)| direction)
    }

    /// The unit vector in its direction and its length, or `None` for zero.
    #[inline]
    pub fn direction_and_length(self) -> Option<(Self, Fx)> {
        Root::of(self.wide_dot(self)).map(|root| (self.map(|part| root.divide(part)), root.value()))
    }

    /// Shortened to `length` if it is longer.
    #[inline]
    pub fn limit(self, length: Fx) -> Self {
        if self.shorter_than(length) { self } else { self.normalized().unwrap_or_default() * length }
    }

    /// The point that lies the share `t` of the way to `end`.
    #[inline]
    pub fn lerp(self, end: Self, t: Fx) -> Self {
        self + (end - self) * t
    }

    /// Two unit vectors at right angles to this unit vector and to each other; the first cross the second gives this.
    pub fn perpendiculars(self) -> [Self; 2] {
        let across = if self.x.abs() > Fx::HALF {
            Self::new(self.y, -self.x, Fx::ZERO)
        } else {
            Self::new(Fx::ZERO, self.z, -self.y)
        };
        let first = across.normalized().unwrap_or(Self::X);
        [first, self.cross(first)]
    }
}

impl From<[Fx; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [Fx; 3]) -> Self {
        Self::new(x, y, z)
    }
}

impl From<Vec3> for [Fx; 3] {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        [vector.x, vector.y, vector.z]
    }
}

/// Components by number: 0 is x, 1 is y, and anything else is z.
impl Index<usize> for Vec3 {
    type Output = Fx;
    #[inline(always)]
    fn index(&self, axis: usize) -> &Fx {
        &bytemuck::cast_ref::<Self, [Fx; 3]>(self)[axis.min(2)]
    }
}

impl Add for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, Add::add)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, Sub::sub)
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl Mul<Fx> for Vec3 {
    type Output = Self;
    #[inline(always)]
    #[track_caller]
    fn mul(self, factor: Fx) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Div<i32> for Vec3 {
    type Output = Self;
    #[inline]
    fn div(self, whole: i32) -> Self {
        self.map(|part| part / whole)
    }
}

impl AddAssign for Vec3 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Vec3 {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}
