//! Turns a centre line with widths into evenly spaced cuts across a road.

use super::{leftward, level};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::world::race::RoadSection;
use alloc::vec::Vec;

/// An inner edge keeps this share of the way to the centre of its bend, where it would fold over.
const INNER_EDGE: Fx = fx!(0.85);
/// The most that an edge narrowed in this way widens again from one section to the next, in m.
const WIDENING: Fx = fx!(0.5);

/// A point of a centre line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sample {
    pub(crate) centre: Vec3,
    /// To the left and to the right edge, in m, as seen from above.
    pub(crate) widths: [Fx; 2],
    /// The rise toward the left edge, per metre.
    pub(crate) bank: Fx,
    /// The speed limit, in m/s.
    pub(crate) speed: Fx,
}

impl Sample {
    /// The limit is the one of `self`, which holds until `end`.
    pub(crate) fn lerp(&self, end: &Self, t: Fx) -> Self {
        Self {
            centre: self.centre.lerp(end.centre, t),
            widths: [0, 1].map(|side| self.widths[side].lerp(end.widths[side], t)),
            bank: self.bank.lerp(end.bank, t),
            speed: self.speed,
        }
    }
}

/// The indices `reach` before an index, itself, and `reach` after it: round a closed line, or held to an open one.
pub(crate) fn around(index: usize, reach: usize, count: usize, closed: bool) -> [usize; 3] {
    if closed {
        [(index + count - reach % count) % count, index, (index + reach) % count]
    } else {
        [index.saturating_sub(reach), index, (index + reach).min(count - 1)]
    }
}

/// The indices at the ends of each straight piece of a line through `count` points.
pub(crate) fn legs(count: usize, closed: bool) -> impl Iterator<Item = [usize; 2]> {
    (0..count.saturating_sub(usize::from(!closed))).map(move |index| [index, (index + 1) % count])
}

/// The length of straight lines through the samples, in m.
pub(crate) fn length(samples: &[Sample], closed: bool) -> Fx {
    legs(samples.len(), closed).map(|[from, to]| samples[from].centre.distance(samples[to].centre)).sum()
}

/// Samples that cut the same line into `pieces` of equal length. The first stays, and so does an open line's last.
pub(crate) fn respace(samples: &[Sample], pieces: usize, closed: bool) -> Vec<Sample> {
    let step = length(samples, closed) / pieces as i32;
    let mut even = Vec::with_capacity(pieces + 1);
    let mut along = Fx::ZERO;
    for [from, to] in legs(samples.len(), closed) {
        let leg = samples[from].centre.distance(samples[to].centre);
        while along < leg && even.len() < pieces {
            even.push(samples[from].lerp(&samples[to], along / leg));
            along += step;
        }
        along -= leg;
    }
    even.extend(samples.last().filter(|_| !closed));
    even
}

/// A cut square to the line at each sample. In a bend tighter than the road is wide, the inner edge is drawn in.
pub(crate) fn sections(samples: &[Sample], closed: bool) -> Vec<RoadSection> {
    let count = samples.len();
    let left_at = |index| {
        let [before, _, after] = around(index, 1, count, closed);
        leftward(level(samples[after].centre - samples[before].centre).normalized().unwrap_or(Vec3::Z))
    };
    let lefts: Vec<Vec3> = (0..count).map(left_at).collect();

    let mut most = alloc::vec![[fx!(1000); 2]; count];
    for [from, to] in legs(count, closed) {
        let turn = lefts[to].dot(leftward(lefts[from]));
        let radius = level(samples[to].centre - samples[from].centre).length().div_within(turn.abs(), fx!(1000));
        for index in [from, to] {
            let inner = &mut most[index][usize::from(turn.is_negative())];
            *inner = (*inner).min((radius * INNER_EDGE).max(fx!(0.1)));
        }
    }
    // Twice each way, so that it carries across the start of a closed line.
    let onward: Vec<_> = legs(count, closed).chain(legs(count, closed)).collect();
    for [from, to] in onward.iter().copied().chain(onward.iter().rev().map(|&[from, to]| [to, from])) {
        most[to] = [0, 1].map(|side| most[to][side].min(most[from][side] + WIDENING));
    }

    let section = |(index, sample): (usize, &Sample)| {
        let across = lefts[index] + Vec3::Y * sample.bank;
        let [left, right] = [0, 1].map(|side| sample.widths[side].min(most[index][side]));
        RoadSection { left: sample.centre + across * left, right: sample.centre - across * right }
    };
    samples.iter().enumerate().map(section).collect()
}

/// Each value moved halfway to the mean of its neighbours.
pub(crate) fn smoothed(values: Vec<Fx>, closed: bool) -> Vec<Fx> {
    let mean = |index: usize| {
        let [before, here, after] = around(index, 1, values.len(), closed).map(|index| values[index]);
        (before + here * 2 + after) / 4
    };
    (0..values.len()).map(mean).collect()
}
