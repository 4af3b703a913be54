//! A smooth function as a curve of few points.

use crate::fx;
use crate::math::{Curve, Fx};
use std::vec::Vec;

/// The share by which a curve may miss its function. Measured tyres scatter by several times this.
const TOLERANCE: Fx = fx!(0.005);

/// A curve through the first, the highest and the last of the `samples`, and as few others as the tolerance allows.
/// They must be in order of x, and have no y below 0.
///
/// The tolerance is a share of each value, which keeps the slope through the origin true: that is a tyre's stiffness.
pub(super) fn fit(samples: &[[Fx; 2]]) -> Curve {
    let Some(peak) = (0..samples.len()).rev().max_by_key(|&index| samples[index][1]) else { return Curve::default() };
    let mut tolerance = TOLERANCE;
    loop {
        let mut points: Vec<[Fx; 2]> = std::vec![samples[0]];
        for mut rest in [&samples[..=peak], &samples[peak..]] {
            while rest.len() > 1 {
                rest = &rest[longest_chord(rest, tolerance)..];
                points.push(rest[0]);
            }
        }
        if points.len() <= Curve::MAX_POINTS {
            return Curve::new(points);
        }
        tolerance = tolerance * 2;
    }
}

/// The index of the last sample up to which straight lines from the first stay near all samples between.
fn longest_chord(samples: &[[Fx; 2]], tolerance: Fx) -> usize {
    /// Smaller values are held to this one's tolerance, so that a function may fall to 0.
    const SMALL: Fx = fx!(0.01);
    let [x0, y0] = samples[0];
    // The slopes of the lines that pass near all samples so far.
    let mut slopes = Fx::MIN..=Fx::MAX;
    for (index, &[x, y]) in samples.iter().enumerate().skip(1) {
        let slope = (y - y0) / (x - x0);
        if !slopes.contains(&slope) {
            return index - 1;
        }
        let slack = y.max(SMALL) * tolerance / (x - x0);
        slopes = (slope - slack).max(*slopes.start())..=(slope + slack).min(*slopes.end());
    }
    samples.len() - 1
}
