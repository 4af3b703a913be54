//! From a GPS trace to a line that can be driven: one lap of it, without its jitter.

use super::centre_line::SPACING;
use crate::drivers::ribbon::{self, Sample, around};
use crate::drivers::{leftward, level};
use crate::fx;
use crate::math::{Fx, Vec3};
use std::vec::Vec;

/// A fix nearer than this to the last one kept, in m, adds only jitter, as those of a standing receiver do.
pub(super) const LEAST_STEP: Fx = fx!(3);
/// A step of less than this, in m, that turns right back is jitter too.
pub(super) const LONGEST_JITTER: Fx = fx!(15);
/// Heights are averaged over so many samples each way, since a receiver's are metres off.
const HEIGHT_REACH: usize = 12;
/// A lap is longer than this, in m.
pub(super) const LEAST_LAP: Fx = fx!(100);

/// How many of a trace's points come before it crosses its own start again, if it does.
pub(super) fn first_lap(points: &[Sample], width: Fx) -> Option<usize> {
    /// The way off the start line is taken over this distance, in m.
    const DEPARTURE: Fx = fx!(15);
    let start = points.first()?.centre;
    let away = points.iter().map(|point| level(point.centre - start)).find(|step| !step.shorter_than(DEPARTURE))?;
    let onward = away.normalized()?;
    let mut driven = Fx::ZERO;
    points
        .windows(2)
        .position(|leg| {
            let [from, to] = [leg[0].centre - start, leg[1].centre - start].map(level);
            driven += from.distance(to);
            let [before, after] = [from.dot(onward), to.dot(onward)];
            before.is_negative()
                && !after.is_negative()
                && (after - before) * 2 > from.distance(to)
                && from.lerp(to, before / (before - after)).shorter_than(width.max(DEPARTURE))
                && driven > LEAST_LAP
        })
        .map(|leg| leg + 1)
}

/// Evenly spaced samples along a smooth line through a trace. The more it jitters, the more it is smoothed.
pub(super) fn smoothed(points: &[Sample], closed: bool) -> Vec<Sample> {
    let pieces = (ribbon::length(points, closed) / SPACING).round().max(8) as usize;
    let mut samples = ribbon::respace(points, pieces, closed);
    let rough: Vec<Vec3> = samples.iter().map(|sample| sample.centre).collect();
    let reach = (jitter(points) * 3).round().clamp(0, 8) as usize + 2;
    // Averaging draws a bend inward. Adding back the average of what it took away keeps the bend's radius: this is
    // Tukey's "twicing".
    let smooth = averaged(&rough, reach, closed);
    let taken: Vec<Vec3> = rough.iter().zip(&smooth).map(|(rough, smooth)| *rough - *smooth).collect();
    let restored = averaged(&taken, reach, closed);
    let heights = averaged(&rough, HEIGHT_REACH, closed);
    for (index, sample) in samples.iter_mut().enumerate() {
        sample.centre = Vec3 { y: heights[index].y - heights[0].y, ..smooth[index] + restored[index] };
    }
    samples
}

/// How far the points typically stray from the true line, in m. In a bend, neighbours lie on the same side of their
/// chords; jitter puts them on opposite sides.
fn jitter(points: &[Sample]) -> Fx {
    let bulge = |three: &[Sample]| {
        let chord = level(three[2].centre - three[0].centre).normalized().unwrap_or_default();
        (three[1].centre - three[0].centre).dot(leftward(chord)).limit(LONGEST_JITTER)
    };
    let bulges: Vec<Fx> = points.windows(3).map(bulge).collect();
    let mut zigzags: Vec<Fx> = bulges.windows(2).map(|pair| -(pair[0] * pair[1])).collect();
    zigzags.sort_unstable();
    zigzags.get(zigzags.len() / 2).map_or(Fx::ZERO, |median| (*median * 2).max(Fx::ZERO).sqrt())
}

/// Three moving averages in turn, which is nearly a Gaussian blur. An open line's ends stay.
fn averaged(values: &[Vec3], reach: usize, closed: bool) -> Vec<Vec3> {
    let count = values.len();
    let pass = |values: Vec<Vec3>, _| {
        let mean = |index: usize| {
            // On a short lap a wide average would draw everything to the middle.
            let reach = if closed { reach.min(count / 24) } else { reach.min(index).min(count - 1 - index) };
            let [first, ..] = around(index, reach, count, closed);
            (0..=2 * reach).map(|step| values[(first + step) % count]).sum::<Vec3>() / (2 * reach + 1) as i32
        };
        (0..count).map(mean).collect()
    };
    (0..3).fold(values.to_vec(), pass)
}
