//! Numbers on lanes, with their fraction bits in their type.

use super::Backend;
use super::column::to_bits;
use crate::math::Fx;
use core::ops::{Add, BitAnd, BitOr, Mul, Neg, Not, Sub};

/// A 32-bit number in each lane, with `F` bits after the point. So `Q<B, 18>` holds ±8,192 in steps of 4·10⁻⁶.
///
/// Sums need equal formats. `a * b` has the format of `a`, and [`Q::times`] gives any other. An [`Fx`] stands for itself
/// in every lane; as a factor, it must lie within ±128 and keeps 24 bits of fraction.
#[derive(Clone, Copy)]
pub(crate) struct Q<B: Backend, const F: u32> {
    pub(super) backend: B,
    pub(super) bits: B::Int,
}

/// A yes or no for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Mask<B: Backend> {
    pub(super) backend: B,
    pub(super) bits: B::Int,
}

/// An exact product of numbers with `F` and `G` fraction bits, or a sum of a few.
#[derive(Clone, Copy)]
pub(crate) struct Product<B: Backend, const F: u32, const G: u32> {
    backend: B,
    bits: B::Wide,
}

/// A number of one format, or a constant that takes on that format.
pub(crate) trait Operand<B: Backend, const F: u32>: Copy {
    fn bits(self, backend: B) -> B::Int;
}

impl<B: Backend, const F: u32> Operand<B, F> for Q<B, F> {
    #[inline(always)]
    fn bits(self, _: B) -> B::Int {
        self.bits
    }
}

impl<B: Backend, const F: u32> Operand<B, F> for Fx {
    #[inline(always)]
    fn bits(self, backend: B) -> B::Int {
        backend.splat(to_bits::<F>(self))
    }
}

impl<B: Backend, const F: u32> Q<B, F> {
    /// The same number in every lane.
    #[inline(always)]
    pub(crate) fn splat(backend: B, number: Fx) -> Self {
        Self { backend, bits: Operand::<B, F>::bits(number, backend) }
    }

    #[inline(always)]
    pub(super) fn with<const G: u32>(self, bits: B::Int) -> Q<B, G> {
        Q { backend: self.backend, bits }
    }

    /// The exact product, to add to others before one rounding.
    #[inline(always)]
    pub(crate) fn wide<const G: u32>(self, other: Q<B, G>) -> Product<B, F, G> {
        Product { backend: self.backend, bits: self.backend.multiply(self.bits, other.bits) }
    }

    /// The product, in the format that the result is given to.
    #[inline(always)]
    pub(crate) fn times<const G: u32, const OUT: u32>(self, other: Q<B, G>) -> Q<B, OUT> {
        self.wide(other).round()
    }

    /// The same number in another format; a half rounds up.
    #[inline(always)]
    pub(crate) fn convert<const OUT: u32>(self) -> Q<B, OUT> {
        let lanes = self.backend;
        if OUT >= F {
            return self.with(lanes.shift_left(self.bits, OUT - F));
        }
        let doubled = lanes.shift_right(self.bits, F - OUT - 1);
        self.with(lanes.sub(doubled, lanes.shift_right(doubled, 1)))
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        self.with(self.backend.abs(self.bits))
    }

    #[inline(always)]
    pub(crate) fn min(self, other: impl Operand<B, F>) -> Self {
        self.with(self.backend.min(self.bits, other.bits(self.backend)))
    }

    #[inline(always)]
    pub(crate) fn max(self, other: impl Operand<B, F>) -> Self {
        self.with(self.backend.max(self.bits, other.bits(self.backend)))
    }

    /// Held between `low` and `high`. If those cross, `high` wins.
    #[inline(always)]
    pub(crate) fn clamp(self, low: impl Operand<B, F>, high: impl Operand<B, F>) -> Self {
        self.max(low).min(high)
    }

    /// Held within ±`limit`.
    #[inline(always)]
    pub(crate) fn limit<T: Operand<B, F> + Neg<Output = T>>(self, limit: T) -> Self {
        self.clamp(-limit, limit)
    }

    /// The value that lies the share `t` of the way to `end`.
    #[inline(always)]
    pub(crate) fn lerp<const G: u32>(self, end: Self, t: Q<B, G>) -> Self {
        self + (end - self) * t
    }

    /// The value in the other lane of each pair.
    #[inline(always)]
    pub(crate) fn twin(self) -> Self {
        self.with(self.backend.swap_pairs(self.bits))
    }

    #[inline(always)]
    pub(crate) fn above(self, other: impl Operand<B, F>) -> Mask<B> {
        Mask { backend: self.backend, bits: self.backend.greater(self.bits, other.bits(self.backend)) }
    }

    #[inline(always)]
    pub(crate) fn below(self, other: impl Operand<B, F>) -> Mask<B> {
        Mask { backend: self.backend, bits: self.backend.greater(other.bits(self.backend), self.bits) }
    }

    #[inline(always)]
    pub(crate) fn equals(self, other: impl Operand<B, F>) -> Mask<B> {
        Mask { backend: self.backend, bits: self.backend.equal(self.bits, other.bits(self.backend)) }
    }

    /// Itself where `condition` holds, and 0 elsewhere.
    #[inline(always)]
    pub(crate) fn when(self, condition: Mask<B>) -> Self {
        self.with(self.backend.and(self.bits, condition.bits))
    }

    /// Its negative where `condition` holds, and itself elsewhere.
    #[inline(always)]
    pub(crate) fn negated_when(self, condition: Mask<B>) -> Self {
        self.with(self.backend.sub(self.backend.xor(self.bits, condition.bits), condition.bits))
    }
}

impl<B: Backend, const F: u32, T: Operand<B, F>> Add<T> for Q<B, F> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: T) -> Self {
        self.with(self.backend.add(self.bits, other.bits(self.backend)))
    }
}

impl<B: Backend, const F: u32, T: Operand<B, F>> Sub<T> for Q<B, F> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: T) -> Self {
        self.with(self.backend.sub(self.bits, other.bits(self.backend)))
    }
}

impl<B: Backend, const F: u32> Sub<Q<B, F>> for Fx {
    type Output = Q<B, F>;
    #[inline(always)]
    fn sub(self, other: Q<B, F>) -> Q<B, F> {
        Q::splat(other.backend, self) - other
    }
}

impl<B: Backend, const F: u32> Neg for Q<B, F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Fx::ZERO - self
    }
}

impl<B: Backend, const F: u32, const G: u32> Mul<Q<B, G>> for Q<B, F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Q<B, G>) -> Self {
        self.times(other)
    }
}

impl<B: Backend, const F: u32> Mul<Fx> for Q<B, F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Fx) -> Self {
        self * Q::<B, 24>::splat(self.backend, factor)
    }
}

impl<B: Backend, const F: u32, const G: u32> Product<B, F, G> {
    /// The nearest number in the format that the result is given to; a half rounds up.
    #[inline(always)]
    pub(crate) fn round<const OUT: u32>(self) -> Q<B, OUT> {
        const { assert!(F + G > OUT, "a product has fewer fraction bits than its result") };
        Q { backend: self.backend, bits: self.backend.narrow(self.bits, F + G - OUT) }
    }
}

impl<B: Backend, const F: u32, const G: u32, const H: u32, const I: u32> Add<Product<B, H, I>> for Product<B, F, G> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Product<B, H, I>) -> Self {
        const { assert!(F + G == H + I, "products that are added need equally many fraction bits") };
        Self { backend: self.backend, bits: self.backend.wide_add(self.bits, other.bits) }
    }
}

impl<B: Backend, const F: u32, const G: u32, const H: u32, const I: u32> Sub<Product<B, H, I>> for Product<B, F, G> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Product<B, H, I>) -> Self {
        const { assert!(F + G == H + I, "products that are subtracted need equally many fraction bits") };
        Self { backend: self.backend, bits: self.backend.wide_sub(self.bits, other.bits) }
    }
}

impl<B: Backend> Mask<B> {
    /// `yes` where it holds, and `no` elsewhere. Both are worked out in every lane, so neither may overflow.
    #[inline(always)]
    pub(crate) fn select<const F: u32>(self, yes: impl Operand<B, F>, no: Q<B, F>) -> Q<B, F> {
        no.with(self.backend.select(self.bits, yes.bits(self.backend), no.bits))
    }

    /// Whether it holds in any lane. Use it only to skip work that would change no lane, since back ends differ in width.
    #[inline(always)]
    pub(crate) fn any(self) -> bool {
        self.backend.any(self.bits)
    }

    /// Whether it holds in every lane. As with [`Mask::any`], use it only to skip work.
    #[inline(always)]
    pub(crate) fn all(self) -> bool {
        !(!self).any()
    }

    /// The answer in the other lane of each pair.
    #[inline(always)]
    pub(crate) fn twin(self) -> Self {
        Self { backend: self.backend, bits: self.backend.swap_pairs(self.bits) }
    }
}

impl<B: Backend> BitAnd for Mask<B> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self { backend: self.backend, bits: self.backend.and(self.bits, other.bits) }
    }
}

impl<B: Backend> BitOr for Mask<B> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { backend: self.backend, bits: self.backend.or(self.bits, other.bits) }
    }
}

impl<B: Backend> Not for Mask<B> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self { backend: self.backend, bits: self.backend.xor(self.bits, self.backend.splat(-1)) }
    }
}
