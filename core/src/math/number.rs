//! The number type and its arithmetic.

use super::product::{self, Short};
use bytemuck::{Pod, Zeroable};
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};
use fixed::types::I32F32;

/// Whether leaving the range is a panic. Otherwise it wraps, in every profile alike.
pub(super) const TRAP: bool = cfg!(all(feature = "trap-overflow", debug_assertions));

/// Whether a product that is rounded at once is worked out only in part. The trap needs all of it.
const IS_SHORT: bool = !product::IS_NATIVE && !TRAP;

/// A constant [`Fx`] from a decimal literal: `fx!(9.81)`.
#[macro_export]
macro_rules! fx {
    ($number:literal) => {
        const { $crate::math::Fx::from_literal(stringify!($number)) }
    };
}

/// A signed number with 32 bits on each side of the binary point: about ±2.1·10⁹ in steps of 2.3·10⁻¹⁰.
///
/// Products and quotients round to nearest, since rounding down would leave a damped negative value stuck below zero.
/// Overflow wraps, and dividing by zero gives the largest value of the dividend's sign; neither panics.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fx(pub(super) I32F32);

impl Fx {
    /// 0.
    pub const ZERO: Self = Self::from_bits(0);
    /// 0.5.
    pub const HALF: Self = Self::from_bits(1 << 31);
    /// 1.
    pub const ONE: Self = Self::from_int(1);
    /// The step between neighbouring values, 2⁻³².
    pub const EPSILON: Self = Self::from_bits(1);
    /// The largest value.
    pub const MAX: Self = Self::from_bits(i64::MAX);
    /// The negative of [`Fx::MAX`].
    pub const MIN: Self = Self::from_bits(-i64::MAX);

    /// The number that is `bits` times 2⁻³².
    #[inline(always)]
    pub const fn from_bits(bits: i64) -> Self {
        Self(I32F32::from_bits(bits))
    }

    /// The number times 2³².
    #[inline(always)]
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// A whole number.
    #[inline(always)]
    pub const fn from_int(whole: i32) -> Self {
        Self::from_bits((whole as i64) << 32)
    }

    /// The nearest value to `numerator / denominator`.
    #[inline]
    pub fn ratio(numerator: i64, denominator: i64) -> Self {
        Self::from_bits(numerator) / Self::from_bits(denominator)
    }

    /// What [`fx!`](crate::fx) calls.
    #[doc(hidden)]
    pub const fn from_literal(text: &str) -> Self {
        Self(I32F32::lit(text))
    }

    /// The nearest value to a float, or `None` if that is out of range or not a number. The same on every machine.
    pub fn from_f64(value: f64) -> Option<Self> {
        I32F32::checked_from_num(value).map(Self).filter(|number| *number >= Self::MIN)
    }

    /// The nearest `f64`, for presentation.
    pub fn to_f64(self) -> f64 {
        self.0.to_num()
    }

    /// The nearest `f32`, for presentation.
    pub fn to_f32(self) -> f32 {
        self.0.to_num()
    }

    /// The largest whole number that is not above this one.
    #[inline(always)]
    pub const fn floor(self) -> i32 {
        (self.to_bits() >> 32) as i32
    }

    /// The nearest whole number; a half rounds up.
    #[inline]
    pub const fn round(self) -> i32 {
        (self.to_bits().saturating_add(1 << 31) >> 32) as i32
    }

    /// The magnitude.
    #[inline(always)]
    pub const fn abs(self) -> Self {
        // `saturating_abs` gives the same, but with a branch on the sign.
        let magnitude = self.to_bits().unsigned_abs();
        Self::from_bits((magnitude - (magnitude >> 63)) as i64)
    }

    /// −1, 0 or 1.
    #[inline(always)]
    pub const fn signum(self) -> Self {
        Self::from_int(self.to_bits().signum() as i32)
    }

    /// Whether it is below zero.
    #[inline(always)]
    pub const fn is_negative(self) -> bool {
        self.to_bits() < 0
    }

    /// Whether it is above zero.
    #[inline(always)]
    pub const fn is_positive(self) -> bool {
        self.to_bits() > 0
    }

    /// Whether it is exactly zero.
    #[inline(always)]
    pub const fn is_zero(self) -> bool {
        self.to_bits() == 0
    }

    /// Itself, negated if `sign` is negative.
    #[inline(always)]
    pub fn times_sign_of(self, sign: Self) -> Self {
        if sign.is_negative() { -self } else { self }
    }

    /// Held between `low` and `high`. If those cross, `high` wins.
    #[inline(always)]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// The smaller of two.
    #[inline(always)]
    pub const fn min(self, other: Self) -> Self {
        if self.to_bits() < other.to_bits() { self } else { other }
    }

    /// The larger of two.
    #[inline(always)]
    pub const fn max(self, other: Self) -> Self {
        if self.to_bits() > other.to_bits() { self } else { other }
    }

    /// Held within ±`limit`.
    #[inline(always)]
    pub fn limit(self, limit: Self) -> Self {
        self.clamp(-limit, limit)
    }

    /// Held between 0 and 1.
    #[inline(always)]
    pub fn clamp_unit(self) -> Self {
        self.clamp(Self::ZERO, Self::ONE)
    }

    /// Half of it, rounded toward zero.
    #[inline(always)]
    pub const fn half(self) -> Self {
        Self::from_bits(self.to_bits() / 2)
    }

    /// Itself times itself.
    #[inline(always)]
    pub fn squared(self) -> Self {
        self * self
    }

    /// One over it, within one step. It takes one 64-bit division, where `/` takes a 128-bit one. The reciprocal of a
    /// large number keeps few digits: that of 10⁶ keeps three.
    #[inline(always)]
    pub fn recip(self) -> Self {
        // Strengths and factors are mostly 1, and a division is slow.
        if self == Self::ONE {
            return self;
        }
        let magnitude = self.to_bits().unsigned_abs();
        if magnitude <= 2 {
            return Self::MAX.times_sign_of(self);
        }
        // (2⁶⁴ − m/2) / m + 1 is (2⁶⁴ + m/2) / m, which is the quotient rounded to nearest.
        Self::from_bits(((magnitude / 2).wrapping_neg() / magnitude + 1) as i64).times_sign_of(self)
    }

    /// The value that lies the share `t` of the way to `end`.
    #[inline(always)]
    pub fn lerp(self, end: Self, t: Self) -> Self {
        self + (end - self) * t
    }

    /// How far it has come from `start` to a larger `end`, from 0 to 1.
    #[inline]
    pub fn ramp(self, start: Self, end: Self) -> Self {
        if self >= end {
            Self::ONE
        } else if self <= start {
            Self::ZERO
        } else {
            (self - start) / (end - start)
        }
    }

    /// Moved toward `target` by at most `step`.
    #[inline(always)]
    pub fn approach(self, target: Self, step: Self) -> Self {
        self + (target - self).limit(step)
    }

    /// The quotient, held within ±`limit` even where `/` would overflow.
    #[inline]
    pub fn div_within(self, divisor: Self, limit: Self) -> Self {
        if Wide::from(self.abs()) >= divisor.abs().wide(limit) {
            return (self.signum() * limit).times_sign_of(divisor);
        }
        self / divisor
    }

    /// The bits of the nearest number that has only `F` fraction bits.
    #[inline(always)]
    pub(super) const fn rounded_bits<const F: u32>(self) -> i64 {
        self.to_bits().wrapping_add(1 << (31 - F)) >> (32 - F)
    }

    /// The exact product.
    #[inline(always)]
    pub(crate) const fn wide(self, other: Self) -> Wide {
        Wide(product::exact(self.to_bits(), other.to_bits()))
    }

    #[inline(always)]
    const fn short(self, other: Self) -> Short {
        Short::new(self.to_bits(), other.to_bits())
    }

    /// The sum of three products, rounded once.
    #[inline(always)]
    #[track_caller]
    pub(super) fn sum_of_products([a, b]: [Self; 2], [c, d]: [Self; 2], [e, f]: [Self; 2]) -> Self {
        if IS_SHORT {
            return Self::from_bits(a.short(b).plus(c.short(d)).plus(e.short(f)).round());
        }
        (a.wide(b) + c.wide(d) + e.wide(f)).round()
    }

    /// One product less another, rounded once.
    #[inline(always)]
    #[track_caller]
    pub(super) fn difference_of_products([a, b]: [Self; 2], [c, d]: [Self; 2]) -> Self {
        if IS_SHORT { Self::from_bits(a.short(b).minus(c.short(d)).round()) } else { (a.wide(b) - c.wide(d)).round() }
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn narrowed(bits: i128) -> Self {
        assert!(!TRAP || bits == i128::from(bits as i64), "fixed-point overflow");
        Self::from_bits(bits as i64)
    }
}

/// An exact product of two [`Fx`], or a sum of a few: 64 bits on each side of the point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wide(pub(super) i128);

impl Wide {
    pub(crate) const ZERO: Self = Self(0);

    /// The nearest [`Fx`]; a half rounds up.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn round(self) -> Fx {
        Fx::narrowed(self.0.wrapping_add(1 << 31) >> 32)
    }

    /// The same, held within ±`limit`.
    #[inline(always)]
    pub(crate) fn round_within(self, limit: Fx) -> Fx {
        self.clamp((-limit).into(), limit.into()).round()
    }

    /// This over `whole`, held between 0 and 1, however large or small both are. `whole` is not negative.
    pub(crate) fn share_of(self, whole: Self) -> Fx {
        if self.0 <= 0 || self >= whole {
            return if self.0 <= 0 { Fx::ZERO } else { Fx::ONE };
        }
        let excess = 66_u32.saturating_sub(whole.0.leading_zeros());
        Fx::ratio((self.0 >> excess) as i64, (whole.0 >> excess) as i64)
    }
}

impl From<Fx> for Wide {
    #[inline(always)]
    fn from(number: Fx) -> Self {
        Self(i128::from(number.to_bits()) << 32)
    }
}

impl Add for Wide {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Wide {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl From<i32> for Fx {
    fn from(whole: i32) -> Self {
        Self::from_int(whole)
    }
}

impl Add for Fx {
    type Output = Self;
    #[inline(always)]
    #[track_caller]
    fn add(self, other: Self) -> Self {
        Self::narrowed(i128::from(self.to_bits()) + i128::from(other.to_bits()))
    }
}

impl Sub for Fx {
    type Output = Self;
    #[inline(always)]
    #[track_caller]
    fn sub(self, other: Self) -> Self {
        Self::narrowed(i128::from(self.to_bits()) - i128::from(other.to_bits()))
    }
}

impl Neg for Fx {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::from_bits(self.to_bits().wrapping_neg())
    }
}

impl Mul for Fx {
    type Output = Self;
    #[inline(always)]
    #[track_caller]
    fn mul(self, other: Self) -> Self {
        if IS_SHORT { Self::from_bits(self.short(other).round()) } else { self.wide(other).round() }
    }
}

impl Mul<i32> for Fx {
    type Output = Self;
    #[inline(always)]
    #[track_caller]
    fn mul(self, whole: i32) -> Self {
        Self::narrowed(i128::from(self.to_bits()) * i128::from(whole))
    }
}

impl Div for Fx {
    type Output = Self;
    #[inline]
    #[track_caller]
    fn div(self, divisor: Self) -> Self {
        if divisor.is_zero() {
            return Self::from_bits(self.to_bits().signum() * i64::MAX);
        }
        let (top, bottom) = (u128::from(self.to_bits().unsigned_abs()), u128::from(divisor.to_bits().unsigned_abs()));
        let magnitude = (((top << 32) + bottom / 2) / bottom) as i128;
        Self::narrowed(if self.is_negative() == divisor.is_negative() { magnitude } else { -magnitude })
    }
}

impl Div<i32> for Fx {
    type Output = Self;
    #[inline]
    fn div(self, whole: i32) -> Self {
        if whole == 0 {
            return self / Self::ZERO;
        }
        let (top, bottom) = (self.to_bits().unsigned_abs(), u64::from(whole.unsigned_abs()));
        let magnitude = Self::from_bits(((top + bottom / 2) / bottom) as i64);
        if self.is_negative() == (whole < 0) { magnitude } else { -magnitude }
    }
}

impl AddAssign for Fx {
    #[inline(always)]
    #[track_caller]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Fx {
    #[inline(always)]
    #[track_caller]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl MulAssign for Fx {
    #[inline(always)]
    #[track_caller]
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl Sum for Fx {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}
