//! Angles. Series rather than tables, so that results are smooth and good to a few steps.

use super::Fx;
use crate::fx;

/// π/2 with 64 fractional bits, so that reducing a large angle loses nothing.
const QUARTER_TURN: i128 = 0x1_921F_B544_42D1_846A;

/// Horner's rule for `terms[0] + x·(terms[1] + x·(…))`.
#[inline(always)]
fn series(x: Fx, terms: &[Fx]) -> Fx {
    terms.iter().rev().fold(Fx::ZERO, |sum, &term| sum * x + term)
}

/// 1/n, negated for a negative n.
const fn one_over(n: i64) -> Fx {
    Fx::from_bits(((1 << 32) + n.abs() / 2) / n)
}

const SINE: [Fx; 6] = [Fx::ONE, one_over(-6), one_over(120), one_over(-5040), one_over(362_880), one_over(-39_916_800)];
const COSINE: [Fx; 6] = [Fx::ONE, one_over(-2), one_over(24), one_over(-720), one_over(40_320), one_over(-3_628_800)];
const ARCTANGENT: [Fx; 11] = {
    let mut terms = [Fx::ZERO; 11];
    let mut index = 0;
    while index < terms.len() {
        terms[index] = one_over((2 * index as i64 + 1) * if index % 2 == 0 { 1 } else { -1 });
        index += 1;
    }
    terms
};

impl Fx {
    /// π.
    pub const PI: Self = fx!(3.14159265358979324);
    /// π/2.
    pub const HALF_PI: Self = fx!(1.57079632679489662);
    /// 2π.
    pub const TAU: Self = fx!(6.28318530717958648);

    /// Degrees as radians.
    #[inline]
    pub fn to_radians(self) -> Self {
        self * Self::PI / 180
    }

    /// Radians as degrees.
    #[inline]
    pub fn to_degrees(self) -> Self {
        self * fx!(57.2957795130823209)
    }

    /// The sine and cosine of an angle in radians, each within 10⁻⁹.
    #[inline]
    pub fn sin_cos(self) -> (Self, Self) {
        let angle = self.abs();
        let quarters = (angle * fx!(0.636619772367581343)).round();
        let rest =
            Self::narrowed(i128::from(angle.to_bits()) - ((i128::from(quarters) * QUARTER_TURN + (1 << 31)) >> 32));
        let square = rest.squared();
        let (sine, cosine) = (rest * series(square, &SINE), series(square, &COSINE));
        let (sine, cosine) = match quarters & 3 {
            0 => (sine, cosine),
            1 => (cosine, -sine),
            2 => (-sine, -cosine),
            _ => (-cosine, sine),
        };
        (sine.times_sign_of(self), cosine)
    }

    /// The sine of an angle in radians.
    pub fn sin(self) -> Self {
        self.sin_cos().0
    }

    /// The cosine of an angle in radians.
    pub fn cos(self) -> Self {
        self.sin_cos().1
    }

    /// The tangent of an angle in radians, held within ±10⁹.
    pub fn tan(self) -> Self {
        let (sine, cosine) = self.sin_cos();
        sine.div_within(cosine, fx!(1000000000))
    }

    /// The angle from −π to π whose sine and cosine are in proportion to `self` and `x`, within 2·10⁻⁹.
    pub fn atan2(self, x: Self) -> Self {
        let (low, high) = (self.abs().min(x.abs()), self.abs().max(x.abs()));
        let slope = if high == Self::ONE { low } else { low / high };
        // Past tan(π/8), measure from the diagonal instead, where the series converges as fast.
        let (start, rest) = if slope > fx!(0.4142) {
            (fx!(0.78539816339744831), (slope - Self::ONE) / (slope + Self::ONE))
        } else {
            (Self::ZERO, slope)
        };
        let octant = start + rest * series(rest.squared(), &ARCTANGENT);
        let quadrant = if self.abs() > x.abs() { Self::HALF_PI - octant } else { octant };
        (if x.is_negative() { Self::PI - quadrant } else { quadrant }).times_sign_of(self)
    }

    /// The angle whose sine this is. The argument is held within ±1.
    pub fn asin(self) -> Self {
        let sine = self.limit(Self::ONE);
        sine.atan2((Self::ONE - sine).wide(Self::ONE + sine).sqrt())
    }
}
