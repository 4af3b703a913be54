//! The L U factors of a sparse matrix whose entries lie in a symmetric band of varying width (Crout's method).
//!
//! The matrix is a positive definite one with its rows and columns scaled, so it needs no pivoting.

use crate::fx;
use crate::math::{Fx, Wide};
use alloc::vec::Vec;
use core::ops::Range;

/// A row of L and the column of U that mirrors it, from where the band begins up to the diagonal.
#[derive(Clone, Debug)]
struct Line {
    entries: Range<usize>,
    inverse_pivot: Fx,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Skyline {
    lines: Vec<Line>,
    lower: Vec<Fx>,
    upper: Vec<Fx>,
}

/// The sum of products of two lists that end at the same place.
fn dot_from_the_end(a: &[Fx], b: &[Fx]) -> Wide {
    a.iter().rev().zip(b.iter().rev()).fold(Wide::ZERO, |sum, (&a, &b)| sum + a.wide(b))
}

impl Skyline {
    /// Entries and solutions are held within this, so that no system overflows, however badly it is conditioned.
    pub(super) const LARGEST: Fx = fx!(1000000);

    pub(super) fn clear(&mut self) {
        self.lines.clear();
        self.lower.clear();
        self.upper.clear();
    }

    /// Adds a row and a column, and factors them. `entries` are those of both, from the `first` row of the band on. The
    /// matrix gets `compliance` on top of its `diagonal`, so no pivot is below that.
    pub(super) fn push(&mut self, first: usize, entries: impl Iterator<Item = [Fx; 2]>, diagonal: Fx, compliance: Fx) {
        let start = self.lower.len();
        for ([in_row, in_column], earlier) in entries.zip(&self.lines[first..]) {
            let reduced = |entry: Fx, own: &[Fx], theirs: &[Fx]| {
                (Wide::from(entry) - dot_from_the_end(&own[start..], &theirs[earlier.entries.clone()]))
                    .round_within(Self::LARGEST)
            };
            let lower = reduced(in_row, &self.lower, &self.upper).wide(earlier.inverse_pivot);
            let upper = reduced(in_column, &self.upper, &self.lower);
            self.lower.push(lower.round_within(Self::LARGEST));
            self.upper.push(upper);
        }
        let pivot = Wide::from(diagonal) - dot_from_the_end(&self.lower[start..], &self.upper[start..]);
        let inverse_pivot = (pivot.round_within(Self::LARGEST).max(Fx::ZERO) + compliance).recip();
        self.lines.push(Line { entries: start..self.lower.len(), inverse_pivot });
    }

    /// Turns the right-hand sides of some `rows` into the solution. No band of those rows reaches outside them.
    pub(super) fn solve(&self, rows: Range<usize>, values: &mut [Fx]) {
        for row in rows.clone() {
            let known = dot_from_the_end(&self.lower[self.lines[row].entries.clone()], &values[..row]);
            values[row] = (Wide::from(values[row]) - known).round_within(Self::LARGEST);
        }
        for row in rows.rev() {
            let line = &self.lines[row];
            let solved = values[row].wide(line.inverse_pivot).round_within(Self::LARGEST);
            values[row] = solved;
            for (value, &entry) in values[..row].iter_mut().rev().zip(self.upper[line.entries.clone()].iter().rev()) {
                *value = (Wide::from(*value) - entry.wide(solved)).round_within(Self::LARGEST);
            }
        }
    }
}
