//! A smooth, evenly spaced centre line through a survey's rows.

use super::survey::LONGEST;
use super::{Survey, TrackDef, grid};
use crate::drivers::level;
use crate::drivers::ribbon::{self, Sample, around};
use crate::math::{Fx, Vec3};
use crate::{Invalid, fx};
use std::vec::Vec;

/// Between samples, in m. A bend of 6 m radius then lies within 8 cm of its arc.
pub(super) const SPACING: Fx = fx!(2);
/// The spline is drawn in pieces of at most this length, in m, before it is spaced evenly.
const PIECE: Fx = fx!(0.5);
/// Heights, banking and widths are smoothed so often, which spreads each row over about ±4 m. A centimetre of
/// surveying noise would otherwise be a bump.
const SMOOTHINGS: usize = 8;
/// The road past a stage's finish, in m: enough to stop from 70 m/s.
const RUN_OFF: Fx = fx!(350);
/// The shortest run-up or run-off, in samples, whatever is in its way.
const LEAST_EXTENSION: usize = 10;

pub(super) struct CentreLine {
    pub(super) samples: Vec<Sample>,
    pub(super) closed: bool,
    /// The index of the start line.
    pub(super) start: usize,
    /// The index of the finish line; the number of samples on a circuit.
    pub(super) finish: usize,
}

impl CentreLine {
    pub(super) fn new(survey: &Survey, closed: bool, def: &TrackDef) -> Result<Self, Invalid> {
        let rows = &survey.samples;
        Invalid::unless(!closed || rows.len() >= 3, "closed", "needs a track of at least 3 rows")?;
        Invalid::unless(ribbon::length(rows, closed) <= LONGEST, "file", "gives a track longer than 350 km")?;
        let curve = spline(rows, closed);
        // The AI's route takes every second sample.
        let pieces = 2 * (ribbon::length(&curve, closed) / SPACING / 2).round().max(4) as usize;
        let mut samples = ribbon::respace(&curve, pieces, closed);
        // Rows as dense as the samples are noisy from side to side too.
        let dense = rows.len() > pieces / 2;
        (0..SMOOTHINGS).for_each(|pass| smooth(&mut samples, closed, dense && pass < 2));
        if closed {
            return Ok(Self { finish: samples.len(), samples, closed, start: 0 });
        }
        samples.reverse();
        let start = extend(&mut samples, grid::length(def), def.verge);
        samples.reverse();
        let finish = samples.len() - 1;
        extend(&mut samples, RUN_OFF, def.verge);
        Ok(Self { samples, closed, start, finish })
    }
}

/// A Catmull–Rom spline. Its direction at a row leans to the longer leg, so a straight of two rows stays straight.
fn spline(rows: &[Sample], closed: bool) -> Vec<Sample> {
    let tangent = |index| {
        let [before, here, after] = around(index, 1, rows.len(), closed).map(|index| rows[index].centre);
        let span = before.distance(here) + here.distance(after);
        (after - before).map(|part| part / span)
    };
    let mut curve = Vec::new();
    for [from, to] in ribbon::legs(rows.len(), closed) {
        let (start, end) = (rows[from].centre, rows[to].centre);
        let length = start.distance(end);
        let (leaving, arriving) = (start + tangent(from) * (length / 3), end - tangent(to) * (length / 3));
        let pieces = (length / PIECE).floor() + 1;
        curve.extend((0..pieces).map(|piece| {
            let t = Fx::from_int(piece) / pieces;
            let [a, b, c] = [start.lerp(leaving, t), leaving.lerp(arriving, t), arriving.lerp(end, t)];
            Sample { centre: a.lerp(b, t).lerp(b.lerp(c, t), t), ..rows[from].lerp(&rows[to], t) }
        }));
    }
    curve.extend(rows.last().filter(|_| !closed));
    curve
}

/// Moves each sample halfway to the middle of its neighbours; `in_plan` too, or else only in height.
fn smooth(samples: &mut [Sample], closed: bool, in_plan: bool) {
    let (old, ends) = (samples.to_vec(), usize::from(!closed));
    for (index, sample) in samples.iter_mut().enumerate().take(old.len() - ends).skip(ends) {
        let [before, here, after] = around(index, 1, old.len(), closed).map(|index| &old[index]);
        *sample = here.lerp(&before.lerp(after, Fx::HALF), Fx::HALF);
        if !in_plan {
            sample.centre = Vec3 { y: sample.centre.y, ..here.centre };
        }
    }
}

/// Carries the road straight on for `length`, easing to level, and says by how many samples. It stops short of
/// another part of the track.
fn extend(samples: &mut Vec<Sample>, length: Fx, verge: Fx) -> usize {
    /// Slope and banking keep this share from one sample to the next.
    const EASING: Fx = fx!(0.95);
    let (count, mut last) = (samples.len(), samples[samples.len() - 1]);
    let mut step = last.centre - samples[count - 2].centre;
    let room = |sample: &Sample| sample.widths[0].max(sample.widths[1]) + verge;
    // The samples just behind are near without being in the way.
    let behind = (room(&last) * 3 / SPACING).floor() as usize;
    let others: Vec<_> = samples[..count.saturating_sub(behind)].iter().step_by(2).copied().collect();
    step = step * (SPACING / level(step).length().max(fx!(0.1)));
    for added in 0..((length / SPACING).floor() as usize + 2).max(LEAST_EXTENSION) {
        (last.centre, last.bank, step.y) = (last.centre + step, last.bank * EASING, step.y * EASING);
        let meets = |other: &Sample| (other.centre - last.centre).shorter_than(room(other) + room(&last) - verge * 2);
        if added >= LEAST_EXTENSION && others.iter().any(meets) {
            break;
        }
        samples.push(last);
    }
    samples.len() - count
}
