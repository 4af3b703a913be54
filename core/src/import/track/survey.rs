//! A track as its file gives it.

use super::formats::{self, Line};
use super::{SurveyOptions, trace};
use crate::drivers::ribbon::{self, Sample, around};
use crate::drivers::{leftward, level};
use crate::fx;
use crate::import::ImportError;
use crate::math::{Fx, Vec3};
use crate::world::Edition;
use std::format;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

/// The shortest and the longest track, in m.
const SHORTEST: Fx = fx!(20);
pub(super) const LONGEST: Fx = fx!(350000);
/// A row nearer than this to the last one kept, in m, adds only noise.
const LEAST_STEP: Fx = fx!(0.9);
/// Past a turn with this cosine (155°) at a single row, the rows are more likely out of order than a hairpin.
const SHARPEST_TURN: Fx = fx!(-0.9);
/// In radians: 69°.
pub(super) const STEEPEST_BANK: Fx = fx!(1.2);

/// A centre line with widths, banking and heights, in the world's axes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Survey {
    pub(super) samples: Vec<Sample>,
    closed: bool,
    rows: usize,
    warnings: Vec<String>,
}

/// A row in the world's axes. One that gives both edges has `across`, from the right edge to the left.
pub(super) struct Mark {
    pub(super) line: Option<usize>,
    pub(super) sample: Sample,
    pub(super) across: Option<Vec3>,
}

impl Survey {
    /// Reads a CSV file of at most 128 MiB, in any of the three layouts of physics 1.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::load_in(path, Edition::Physics1, &SurveyOptions::default())
    }

    /// The same for any edition. From physics 2 on it also reads GeoJSON, GPX, a line in an OBJ file, and CSV with
    /// other columns. Physics 1 has no use for the `options`.
    pub fn load_in(path: impl AsRef<Path>, edition: Edition, options: &SurveyOptions) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let read = |edition| formats::read(path, edition, options).and_then(Self::of).map_err(|it| it.in_file(path));
        read(edition).map_err(|error| match edition != Edition::NEWEST && read(Edition::NEWEST).is_ok() {
            true => ImportError { cause: error.cause + "; with `physics = 2` it can be read as it is", ..error },
            false => error,
        })
    }

    /// The built-in circuit: 1.8 km with a banked sweeper, a hill and a hairpin.
    pub fn demo() -> Self {
        Self::from_csv(include_str!("demo.csv")).expect("a test builds the demo circuit")
    }

    /// Reads the text of a CSV file, for physics 1. Its (x, y, z) becomes (x, z, −y), and its first row is the start line.
    pub fn from_csv(text: &str) -> Result<Self, ImportError> {
        Self::of(formats::csv(text, Edition::Physics1, &SurveyOptions::default())?)
    }

    fn of(Line { marks, is_a_trace, mut warnings }: Line) -> Result<Self, ImportError> {
        let rows = marks.len();
        let (mut marks, mut length) = thinned(marks, is_a_trace)?;
        if length < SHORTEST {
            let cause = format!("its {rows} rows cover {length:.1} m; a track must be at least {SHORTEST} m long");
            return Err(ImportError::new(cause + ", with coordinates in metres"));
        }
        let samples_of = |marks: &[Mark]| marks.iter().map(|mark| mark.sample).collect::<Vec<_>>();
        if is_a_trace {
            let lap = trace::first_lap(&samples_of(&marks), marks[0].sample.widths.into_iter().sum());
            if let Some(lap) = lap {
                marks.truncate(lap);
                let whole = std::mem::replace(&mut length, ribbon::length(&samples_of(&marks), false));
                if whole - length > trace::LEAST_LAP {
                    warnings.push("it goes round more than once; its first lap is used".into());
                }
            }
            let closed = close(&mut marks, length) || lap.is_some();
            (0..marks.len()).try_for_each(|index| check_turn(&marks, index, closed))?;
            return Ok(Self { samples: trace::smoothed(&samples_of(&marks), closed), closed, rows, warnings });
        }
        let closed = close(&mut marks, length);
        warnings.extend(square_up(&mut marks, closed)?);
        Ok(Self { samples: samples_of(&marks), closed, rows, warnings })
    }

    /// How many rows the file has.
    pub fn points(&self) -> usize {
        self.rows
    }

    /// Whether its last row is near enough to its first for a circuit.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Along the centre line, in m; a whole lap if it is closed.
    pub fn length(&self) -> Fx {
        ribbon::length(&self.samples, self.closed)
    }

    /// What looks like a slip in the file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// A warning for a stage that may be meant as a circuit.
    pub(super) fn open_ends_warning(&self) -> Option<String> {
        let gap = self.samples[0].centre.distance(self.samples.last()?.centre);
        (!self.closed && gap * 10 < self.length()).then(|| {
            format!("the track's ends are {gap:.0} m apart, so it is a stage; to join them, set closed = true")
        })
    }
}

impl Mark {
    fn fault(&self, cause: &str) -> ImportError {
        let Vec3 { x, z, .. } = self.sample.centre;
        match self.line {
            Some(line) => ImportError::new(cause).on_line(line),
            None => ImportError::new(format!("{x:.0} m east and {:.0} m north of its start, {cause}", -z)),
        }
    }
}

/// Without the marks that add only noise, and their length as seen from above.
fn thinned(all: Vec<Mark>, is_a_trace: bool) -> Result<(Vec<Mark>, Fx), ImportError> {
    let least_step = if is_a_trace { trace::LEAST_STEP } else { LEAST_STEP };
    let (mut marks, mut length) = (Vec::<Mark>::new(), Fx::ZERO);
    for mark in all {
        let step_from =
            |back: usize| marks.iter().nth_back(back).map(|it| level(mark.sample.centre - it.sample.centre));
        let step = step_from(0).map(Vec3::length);
        let turns_back = step_from(0).zip(step_from(1)).is_some_and(|(step, from_before)| {
            step.shorter_than(trace::LONGEST_JITTER) && (from_before - step).wide_dot(step).round().is_negative()
        });
        if step.is_some_and(|step| step < least_step) || is_a_trace && turns_back {
            continue;
        }
        length += step.unwrap_or_default();
        if length > LONGEST {
            let cause = format!("the track is longer than {LONGEST} m by here, which is the limit; is it in metres?");
            return Err(mark.fault(&cause));
        }
        marks.push(mark);
    }
    Ok((marks, length))
}

/// Says whether the rows make a circuit. If they do, drops the last ones that repeat or run past the first.
fn close(marks: &mut Vec<Mark>, length: Fx) -> bool {
    /// Rows may run so far past the start line, in m, as those of a logged lap do.
    const OVERRUN: Fx = fx!(100);
    let centre = |index: usize| marks[index].sample.centre;
    let step = |index: usize| centre(index) - centre(index - 1);
    let longest = (1..marks.len()).map(|index| step(index).length()).max().unwrap_or_default();
    let width = marks[0].across.map_or(marks[0].sample.widths.into_iter().sum(), Vec3::length);
    let onward = step(1).normalized().unwrap_or_default();

    let mut count = marks.len();
    while count > 3 {
        let from_start = centre(count - 1) - centre(0);
        let along = from_start.dot(onward);
        let overruns = (-LEAST_STEP..OVERRUN.min(length / 4)).contains(&along)
            && (from_start - onward * along).shorter_than(width.half())
            && step(count - 1).normalized().unwrap_or_default().dot(onward) > fx!(0.7);
        if !overruns && !from_start.shorter_than(LEAST_STEP) {
            break;
        }
        count -= 1;
    }
    let gap = centre(0) - centre(count - 1);
    // The closing leg must carry on from the last row and into the first, as it does not on a straight.
    let flows = |leg: Vec3| leg.normalized().zip(gap.normalized()).is_some_and(|(a, b)| a.dot(b) > fx!(-0.6));
    let near = gap.length() <= (longest * 5 / 2).max(width).min(length * 11 / 20);
    let closed = count < marks.len() && near || count >= 3 && near && flows(step(count - 1)) && flows(step(1));
    if closed {
        marks.truncate(count);
    }
    closed
}

fn check_turn(marks: &[Mark], index: usize, closed: bool) -> Result<(), ImportError> {
    let [before, here, after] = around(index, 1, marks.len(), closed).map(|index| marks[index].sample.centre);
    let [back, on] = [here - before, after - here].map(|step| level(step).normalized().unwrap_or_default());
    let cause = "the track doubles back at this row; put the rows in driving order, or add rows to the bend";
    if back.dot(on) < SHARPEST_TURN { Err(marks[index].fault(cause)) } else { Ok(()) }
}

/// Refuses rows that double back, and turns pairs of edge points into widths and banking square to the line.
fn square_up(marks: &mut [Mark], closed: bool) -> Result<Option<String>, ImportError> {
    let mut swapped = None;
    for index in 0..marks.len() {
        let [before, here, after] = around(index, 1, marks.len(), closed).map(|index| marks[index].sample.centre);
        check_turn(marks, index, closed)?;
        let mark = &mut marks[index];
        let fault = |cause: &str| Err(mark.fault(cause));
        if (after - here).y.abs() > level(after - here).length() * 2 {
            return fault("the road rises or falls by more than 2 m a metre after this row; check its height");
        }
        let Some(across) = mark.across else { continue };
        // The two points need not lie opposite each other.
        let (forward, run) = level(after - before).direction_and_length().unwrap_or_default();
        let width = across.dot(leftward(forward));
        let rise = across.y - across.dot(forward) * (after.y - before.y).div_within(run, fx!(2));
        if width.abs() < Fx::HALF || rise.abs() > width.abs() * STEEPEST_BANK.tan() {
            return fault("the two bounds do not lie on either side of the road; check this row's columns");
        }
        (mark.sample.widths, mark.sample.bank) = ([width.abs().half(); 2], rise / width);
        swapped = swapped.or(mark.line.filter(|_| width.is_negative()));
    }
    Ok(swapped
        .map(|line| format!("on line {line} the left bound lies on the right; the track runs in the rows' order")))
}
