//! A track as its file gives it.

use super::table::{self, Row};
use crate::drivers::ribbon::{self, Sample, around};
use crate::drivers::{leftward, level};
use crate::import::{ImportError, text};
use crate::math::{Fx, Pose, Vec3};
use crate::{Invalid, fx};
use std::format;
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

const MAX_BYTES: u64 = 128 << 20;
/// The shortest and the longest track, in m.
const SHORTEST: Fx = fx!(20);
pub(super) const LONGEST: Fx = fx!(350000);
/// A row nearer than this to the last one kept, in m, adds only noise.
const LEAST_STEP: Fx = fx!(0.9);
/// Past a turn with this cosine (155°) at a single row, the rows are more likely out of order than a hairpin.
const SHARPEST_TURN: Fx = fx!(-0.9);
/// In radians: 69°.
const STEEPEST_BANK: Fx = fx!(1.2);

/// A centre line with widths, banking and heights, in the world's axes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Survey {
    pub(super) samples: Vec<Sample>,
    closed: bool,
    rows: usize,
    warnings: Vec<String>,
}

/// A row in the world's axes. One that gives both edges has `across`, from the right edge to the left.
struct Mark {
    line: usize,
    sample: Sample,
    across: Option<Vec3>,
}

impl Survey {
    /// Reads a CSV file of at most 128 MiB, in any of the three layouts.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::from_csv(&text::read(path.as_ref(), MAX_BYTES)?).map_err(|error| error.in_file(path.as_ref()))
    }

    /// The built-in circuit: 1.8 km with a banked sweeper, a hill and a hairpin.
    pub fn demo() -> Self {
        Self::from_csv(include_str!("demo.csv")).expect("a test builds the demo circuit")
    }

    /// Reads the text of a CSV file. Its (x, y, z) becomes (x, z, −y), and its first row is the start line.
    pub fn from_csv(text: &str) -> Result<Self, ImportError> {
        let mut table = table::read(text.trim_start_matches('\u{feff}'))?;
        let (mut marks, mut length) = (Vec::<Mark>::new(), Fx::ZERO);
        for row in &table.rows {
            let mark = if table.has_bounds { Mark::between_edges(row) } else { Mark::on_centre_line(row) };
            let mark = mark.map_err(|error| ImportError::new(error.to_string()).on_line(row.line))?;
            let step = marks.last().map(|last| level(mark.sample.centre - last.sample.centre).length());
            if step.is_none_or(|step| step >= LEAST_STEP) {
                length += step.unwrap_or_default();
                marks.push(mark);
            }
            if length > LONGEST {
                let cause =
                    format!("the track is longer than {LONGEST} m by here, which is the limit; is it in metres?");
                return Err(ImportError::new(cause).on_line(row.line));
            }
        }
        if length < SHORTEST {
            let rows = table.rows.len();
            let cause = format!("its {rows} rows cover {length:.1} m; a track must be at least {SHORTEST} m long");
            return Err(ImportError::new(cause + ", with coordinates in metres"));
        }
        let closed = close(&mut marks, length);
        table.warnings.extend(square_up(&mut marks, closed)?);
        let samples = marks.iter().map(|mark| mark.sample).collect();
        Ok(Self { samples, closed, rows: table.rows.len(), warnings: table.warnings })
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
    pub(super) fn doubt_about_its_ends(&self) -> Option<String> {
        let gap = self.samples[0].centre.distance(self.samples.last()?.centre);
        (!self.closed && gap * 10 < self.length()).then(|| {
            format!("the track's ends are {gap:.0} m apart, so it is a stage; to join them, set closed = true")
        })
    }
}

impl Mark {
    fn on_centre_line(row: &Row) -> Result<Self, Invalid> {
        let [x, y, right, left, z, radians, degrees] = row.values;
        Invalid::range("w_tr_right_m", right, Fx::ZERO, fx!(100), "m")?;
        Invalid::range("w_tr_left_m", left, Fx::ZERO, fx!(100), "m")?;
        Invalid::range("the road's width", left + right, Fx::ONE, fx!(200), "m")?;
        Invalid::range("banking_rad", radians, -STEEPEST_BANK, STEEPEST_BANK, "rad; for degrees, use banking_deg")?;
        Invalid::range("banking_deg", degrees, fx!(-68), fx!(68), "")?;
        // Widths are measured along the banked surface.
        let (sine, cosine) = (radians + degrees.to_radians()).sin_cos();
        let (centre, widths) = (in_world([x, y, z], ["x_m", "y_m", "z_m"])?, [left * cosine, right * cosine]);
        let sample = Sample { centre, widths, bank: sine / cosine, ..Sample::default() };
        Ok(Self { line: row.line, sample, across: None })
    }

    fn between_edges(row: &Row) -> Result<Self, Invalid> {
        let [right_x, right_y, left_x, left_y, right_z, left_z, _] = row.values;
        let right = in_world([right_x, right_y, right_z], ["right_bound_x", "right_bound_y", "right_bound_z"])?;
        let left = in_world([left_x, left_y, left_z], ["left_bound_x", "left_bound_y", "left_bound_z"])?;
        Invalid::range("the road's width", left.distance(right), Fx::ONE, fx!(200), "m")?;
        let sample = Sample { centre: left.lerp(right, Fx::HALF), ..Sample::default() };
        Ok(Self { line: row.line, sample, across: Some(left - right) })
    }
}

fn in_world([x, y, z]: [Fx; 3], names: [&str; 3]) -> Result<Vec3, Invalid> {
    // Room for the road's width, and for a stage's run-up and run-off.
    let most = Pose::RANGE - fx!(20000);
    for (value, name) in [x, y, z].into_iter().zip(names) {
        Invalid::range(name, value, -most, most, "m; move the track nearer to the origin")?;
    }
    Ok(Vec3::new(x, z, -y))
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

/// Refuses rows that double back, and turns pairs of edge points into widths and banking square to the line.
fn square_up(marks: &mut [Mark], closed: bool) -> Result<Option<String>, ImportError> {
    let mut swapped = None;
    for index in 0..marks.len() {
        let [before, here, after] = around(index, 1, marks.len(), closed).map(|index| marks[index].sample.centre);
        let mark = &mut marks[index];
        let fault = |cause: &str| Err(ImportError::new(cause).on_line(mark.line));
        let [back, on] = [here - before, after - here].map(|step| level(step).normalized().unwrap_or_default());
        if back.dot(on) < SHARPEST_TURN {
            return fault("the track doubles back at this row; put the rows in driving order, or add rows to the bend");
        }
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
        swapped = swapped.or(width.is_negative().then_some(mark.line));
    }
    Ok(swapped
        .map(|line| format!("on line {line} the left bound lies on the right; the track runs in the rows' order")))
}
