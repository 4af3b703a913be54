//! Quotients and directions, by Newton's method, since no vector unit divides integers.

use super::{Backend, Q};
use crate::fx;
use crate::math::Fx;

impl<B: Backend, const F: u32> Q<B, F> {
    /// The quotient, in the format that the result is given to: right to 7 digits, and rounded toward zero.
    ///
    /// It never overflows. It stops at half of its format's range, and a divisor of 0 or less counts as one step.
    #[inline(always)]
    pub(crate) fn over<const G: u32, const OUT: u32>(self, divisor: Q<B, G>) -> Q<B, OUT> {
        let lanes = self.backend;
        let top = lanes.abs(self.bits);
        let bottom = lanes.max(divisor.bits, lanes.splat(1));
        let top_places = lanes.headroom(lanes.max(top, lanes.splat(1)));
        let bottom_places = lanes.headroom(bottom);
        let top: Q<B, 30> = self.with(lanes.shift_left_each(top, top_places));
        let bottom: Q<B, 30> = self.with(lanes.shift_left_each(bottom, bottom_places));
        let quotient = top * reciprocal(bottom);

        let places = lanes.add(lanes.sub(top_places, bottom_places), lanes.splat((30 + F) as i32 - (G + OUT) as i32));
        let shifted =
            lanes.shift_right_each(quotient.bits, lanes.min(lanes.max(places, lanes.splat(0)), lanes.splat(31)));
        let most = lanes.splat(1 << 30);
        let too_large = lanes.and(lanes.greater(lanes.splat(0), places), top.above(Fx::ZERO).bits);
        let magnitude: Q<B, OUT> = self.with(lanes.select(too_large, most, lanes.min(shifted, most)));
        magnitude.negated_when(self.below(Fx::ZERO))
    }

    /// One over it, as [`Q::over`] gives it.
    #[inline(always)]
    pub(crate) fn recip<const OUT: u32>(self) -> Q<B, OUT> {
        let lanes = self.backend;
        let bottom = lanes.max(self.bits, lanes.splat(1));
        let bottom_places = lanes.headroom(bottom);
        let quotient = reciprocal(self.with(lanes.shift_left_each(bottom, bottom_places)));
        let places = lanes.sub(lanes.splat(60 - (F + OUT) as i32), bottom_places);
        let shifted =
            lanes.shift_right_each(quotient.bits, lanes.min(lanes.max(places, lanes.splat(0)), lanes.splat(31)));
        self.with(lanes.select(lanes.greater(lanes.splat(0), places), lanes.splat(1 << 30), shifted))
    }
}

/// One over a number from 1 to 2.
#[inline(always)]
fn reciprocal<B: Backend>(number: Q<B, 30>) -> Q<B, 30> {
    // The parabola with the least relative error, 1 in 99. Each step squares that error.
    let above_one = number - Fx::ONE;
    let mut guess = (above_one * fx!(0.323232) - fx!(0.808081)) * above_one + fx!(0.989899);
    for _ in 0..2 {
        guess = guess + guess * (Fx::ONE - number * guess);
    }
    guess.min(Fx::ONE)
}

/// A vector in a plane, as a unit vector and a length.
#[derive(Clone, Copy)]
pub(crate) struct Direction<B: Backend, const F: u32> {
    /// Zero for a vector of no length.
    pub(crate) unit: [Q<B, 29>; 2],
    pub(crate) length: Q<B, F>,
}

/// The direction and length of a vector, right to 1 part in 500,000. Both parts lie in the lower half of their range.
#[inline(always)]
pub(crate) fn direction<B: Backend, const F: u32>(x: Q<B, F>, y: Q<B, F>) -> Direction<B, F> {
    let lanes = x.backend;
    let larger = lanes.max(x.abs().max(y.abs()).bits, lanes.splat(1));
    let places = lanes.max(lanes.sub(lanes.headroom(larger), lanes.splat(1)), lanes.splat(0));
    let raised_x: Q<B, 29> = x.with(lanes.shift_left_each(x.bits, places));
    let raised_y: Q<B, 29> = y.with(lanes.shift_left_each(y.bits, places));
    let inverse = inverse_root((raised_x.wide(raised_x) + raised_y.wide(raised_y)).round().max(Fx::ONE));
    let unit = [raised_x * inverse, raised_y * inverse];
    Direction { unit, length: (x.wide(unit[0]) + y.wide(unit[1])).round() }
}

/// One over the root of a number from 1 to 8.
#[inline(always)]
fn inverse_root<B: Backend>(square: Q<B, 27>) -> Q<B, 30> {
    // A straight line for each octave, within 2.3%. Each step squares that error.
    let first = square.below(fx!(2));
    let second = square.below(fx!(4));
    let start =
        first.select(fx!(1.264114), second.select(fx!(0.893864), Q::<B, 30>::splat(square.backend, fx!(0.632057))));
    let slope =
        first.select(fx!(0.286374), second.select(fx!(0.101248), Q::<B, 30>::splat(square.backend, fx!(0.035797))));
    let mut guess = start - slope * square;
    for _ in 0..2 {
        let half_shortfall: Q<B, 31> = guess.with((Fx::ONE - guess * guess * square).bits);
        guess = guess + guess * half_shortfall;
    }
    guess
}
