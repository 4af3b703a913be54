//! The line that a car drove, and the checkpoints and waypoints that follow it.

use glam::{DVec3, Vec3Swizzles};
use rewheel_core::math::Vec3;
use rewheel_core::world::Car;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// Between the points of a line, in m.
const STEP: f64 = 2.0;
/// A car that moves further than this from the last point, in m, was put there. No car drives so far in a tick.
const JUMP: f64 = 14.0;
/// A car that is faster than this, in m/s, can have flown that far.
const FLYING_SPEED: f64 = 7.0;
/// The straight from one waypoint to the next strays no further from the line, in m.
const TOLERANCE: f64 = 0.3;
/// The most points from one waypoint to the next.
const LONGEST_LEG: usize = 50;
/// About how far apart checkpoints are, in m.
const GATE_SPACING: f64 = 120.0;
/// A stage keeps this many points before its start for the grid, and after its finish for stopping.
const RUN_OFF: usize = 15;
/// A lap's end is drawn toward its start over this many points.
const BLEND: usize = 40;
/// A road that passes further above or below itself, in m, is on a bridge.
const HEADROOM: f64 = 3.0;
/// Two passes go the same way round if the cosine of the angle between them is above this: within 26°.
const SAME_WAY: f64 = 0.9;

/// Points on the ground, without what the car undid by reversing or by a respawn.
#[derive(Default)]
pub(crate) struct DrivenLine(Vec<DVec3>);

/// The keys of a scenario's `[course]`.
#[derive(Serialize)]
pub(crate) struct Course {
    closed: bool,
    /// In m.
    length: f64,
    checkpoint: Vec<Gate>,
    waypoint: Vec<Waypoint>,
}

#[derive(Serialize)]
struct Gate {
    position: [f64; 3],
    heading_deg: f64,
    width: f64,
}

#[derive(Serialize)]
struct Waypoint {
    position: [f64; 3],
    width: f64,
}

impl DrivenLine {
    /// The least length of a course, in m.
    pub const SHORTEST: f64 = 40.0;

    pub fn follow(&mut self, car: &Car<'_>) {
        // A gate must not hang in the air over a jump.
        if car.wheels().any(|wheel| wheel.surface.is_some()) {
            let Vec3 { x, y, z } = car.pose().to_world(Vec3::Y * -car.def().chassis.mass_height);
            let is_fast = car.velocity().length().to_f64() > FLYING_SPEED;
            self.add(DVec3::from([x, y, z].map(|part| part.to_f64())), is_fast);
        }
    }

    /// A fast car that is far from the last point has flown there. A slow one was put back.
    fn add(&mut self, point: DVec3, is_fast: bool) {
        let points = &mut self.0;
        let gap = points.last().map_or(f64::INFINITY, |last| last.distance(point));
        if gap < STEP {
            return;
        }
        if gap > JUMP && !is_fast {
            let passed = points.iter().rposition(|earlier| earlier.distance(point) < JUMP);
            points.truncate(passed.map_or(points.len(), |index| index + 1));
        }
        while matches!(points[..], [.., before, last] if (point - last).dot(last - before) < 0.0) {
            points.pop();
        }
        if points.last().is_none_or(|last| last.distance(point) >= STEP) {
            points.push(point);
        }
    }

    /// In m.
    pub fn length(&self) -> f64 {
        length(&self.0)
    }

    /// The first lap, or else the whole line. `None` if it is too short.
    pub fn course(&self, width: f64, is_stage: bool) -> Option<Course> {
        let lap = if is_stage { None } else { self.first_lap(width) };
        let closed = lap.is_some();
        let points = lap.as_deref().unwrap_or(&self.0);
        let length = Some(length(points)).filter(|&length| length >= Self::SHORTEST)?;

        let last = points.len() - 1;
        let run_off = if closed { 0 } else { RUN_OFF.min(last / 4) };
        let legs = ((length / GATE_SPACING).round() as usize).clamp(if closed { 4 } else { 1 }, 4000);
        let gate = |leg: usize| {
            let index = run_off + (last - 2 * run_off) * leg / legs;
            let way = points[(index + 1).min(last)] - points[index.saturating_sub(1)];
            // Adding zero turns a negative zero into a plain one.
            let heading_deg = way.x.atan2(way.z).to_degrees().round() + 0.0;
            Gate { position: rounded(points[index]), heading_deg, width: 2.0 * width }
        };
        let mut corners = corners(points);
        corners.truncate(corners.len() - usize::from(closed));
        Some(Course {
            closed,
            length: length.round(),
            checkpoint: (0..legs + usize::from(!closed)).map(gate).collect(),
            waypoint: corners.into_iter().map(|corner| Waypoint { position: rounded(corner), width }).collect(),
        })
    }

    /// From the first point that the car came back to, the same way round, to that point again.
    fn first_lap(&self, width: f64) -> Option<Vec<DVec3>> {
        let points = &self.0;
        let way = |index: usize| (points[index + 1] - points[index]).normalize();
        let cell = |point: DVec3| (point.xz() / width).floor().as_i64vec2().to_array();
        let least_points = (Self::SHORTEST / STEP) as usize;
        let mut passed = BTreeMap::<[i64; 2], Vec<usize>>::new();
        for end in least_points..points.len().saturating_sub(1) {
            passed.entry(cell(points[end - least_points])).or_default().push(end - least_points);
            let [x, z] = cell(points[end]);
            let near = (x - 1..=x + 1).flat_map(|x| passed.range([x, z - 1]..=[x, z + 1])).flat_map(|cell| cell.1);
            let is_passed_again = |&&start: &&usize| {
                let gap = points[end] - points[start];
                let is_abreast = gap.dot(way(start)) >= 0.0 && gap.length() < width && gap.y.abs() < HEADROOM;
                is_abreast && way(start).dot(way(end)) > SAME_WAY
            };
            if let Some(&start) = near.filter(is_passed_again).min() {
                return Some(joined(&points[start..=end]));
            }
        }
        None
    }
}

fn length(points: &[DVec3]) -> f64 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// To centimetres, and without a negative zero.
fn rounded(point: DVec3) -> [f64; 3] {
    ((point * 100.0).round() / 100.0 + 0.0).to_array()
}

/// The same lap, bent so that it ends where it begins.
fn joined(lap: &[DVec3]) -> Vec<DVec3> {
    let gap = lap[0] - lap[lap.len() - 1];
    let blend = BLEND.min(lap.len() - 1);
    let bent = |(index, point): (usize, &DVec3)| {
        let share = (index + blend + 1).saturating_sub(lap.len()) as f64 / blend as f64;
        *point + gap * share * share * (3.0 - 2.0 * share)
    };
    lap.iter().enumerate().map(bent).collect()
}

/// Few points whose straights stay near the line, with its first and its last.
fn corners(points: &[DVec3]) -> Vec<DVec3> {
    let mut corners = vec![points[0]];
    let mut from = 0;
    while from + 1 < points.len() {
        let is_straight = |&to: &usize| {
            let way = (points[to] - points[from]).normalize_or_zero();
            points[from..to].iter().all(|&point| (point - points[from]).cross(way).length() <= TOLERANCE)
        };
        from = (from + 2..points.len()).take(LONGEST_LEG).take_while(is_straight).last().unwrap_or(from + 1);
        corners.push(points[from]);
    }
    corners
}

impl Display for Course {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.closed { "lap" } else { "stage" };
        // The empty line ends whatever file this is appended to.
        writeln!(f, "\n# A {kind} of {} m.\n[course]\nclosed = {}\ncheckpoint = [", self.length, self.closed)?;
        for Gate { position, heading_deg, width } in &self.checkpoint {
            writeln!(f, "    {{ position = {position:?}, heading_deg = {heading_deg}, width = {width} }},")?;
        }
        writeln!(f, "]\nwaypoint = [")?;
        for Waypoint { position, width } in &self.waypoint {
            writeln!(f, "    {{ position = {position:?}, width = {width} }},")?;
        }
        write!(f, "]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::TAU;

    fn line(points: impl IntoIterator<Item = [f64; 3]>) -> DrivenLine {
        let mut line = DrivenLine::default();
        points.into_iter().for_each(|point| line.add(point.into(), false));
        line
    }

    /// Round a circle of 50 m, each turn so much further out and up.
    fn spiral(turns: f64, outward: f64, upward: f64) -> DrivenLine {
        line((0..(turns * 1000.0) as u32).map(|step| {
            let turn = f64::from(step) / 1000.0;
            let (sine, cosine) = (turn * TAU).sin_cos();
            [(50.0 + outward * turn) * cosine, upward * turn, (50.0 + outward * turn) * sine]
        }))
    }

    #[test]
    fn several_laps_that_do_not_quite_meet_make_one_closed_lap() {
        let course = spiral(2.5, 4.0, 0.0).course(10.0, false).unwrap();
        assert!(course.closed && (course.length - TAU * 52.0).abs() < 6.0, "{}", course.length);
        assert_eq!(course.checkpoint[0].position, [50.0, 0.0, 0.0]);
    }

    #[test]
    fn a_ramp_that_passes_over_itself_is_a_stage() {
        assert!(!spiral(2.5, 0.0, 5.0).course(10.0, false).unwrap().closed);
    }

    #[test]
    fn what_was_undone_by_reversing_or_a_respawn_is_left_out() {
        let along = |z: i32| [0.0, 0.0, f64::from(z)];
        let astray = (0..40).map(|step| [f64::from(step), 0.0, f64::from(100 + step)]);
        let forth_and_back = (0..80).chain((50..80).rev()).chain(50..100).map(along);
        let course = line(forth_and_back.chain(astray).chain((60..=200).map(along))).course(10.0, false).unwrap();
        assert_eq!(course.length, 200.0);
        assert!(course.waypoint.iter().all(|waypoint| waypoint.position[0] == 0.0));
    }
}
