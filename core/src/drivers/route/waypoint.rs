//! A route through points placed by hand.

use super::ribbon::{self, Sample, around};
use super::{NO_LIMIT, Outline, Route, level};
use crate::invalid::check_ranges;
use crate::math::{Fx, Pose, Vec3};
use crate::{Invalid, fx};
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// A corner is rounded in so many straight pieces.
const CORNER_PIECES: i32 = 16;
/// A rounded corner passes its waypoint at this share of the width.
const CORNER_CUT: Fx = fx!(0.3);

/// A place for the AI to drive through. It goes straight from one to the next, and rounds the corners.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Waypoint {
    /// On the ground, in m.
    pub position: Vec3,
    /// How wide the way is here, in m. From 1 to 200. The AI uses it to cut the corner and to pass.
    pub width: Fx,
    /// The speed limit from here to the next waypoint, in m/s. From 1 to 300.
    pub speed: Fx,
}

impl Default for Waypoint {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl Waypoint {
    /// On a way 8 m wide, with no speed limit.
    pub const fn at(position: Vec3) -> Self {
        Self { position, width: fx!(8), speed: NO_LIMIT }
    }

    fn validate(&self) -> Result<(), Invalid> {
        check_ranges!(self; width: 1, 200, "m"; speed: 1, 300, "m/s";);
        self.position.validate("position", Pose::RANGE - self.width, "m")
    }
}

impl Route {
    /// A route through at most 10,000 waypoints. On one that is not `closed`, the AI stops at the last.
    pub fn through(mut waypoints: &[Waypoint], closed: bool) -> Result<Self, Invalid> {
        Invalid::count("waypoint", waypoints.len(), 10_000)?;
        Invalid::each("waypoint", waypoints, Waypoint::validate)?;
        let near = |a: &Waypoint, b: &Waypoint| level(a.position - b.position).shorter_than(Fx::HALF);
        if closed && waypoints.len() > 1 && near(&waypoints[0], &waypoints[waypoints.len() - 1]) {
            waypoints = &waypoints[..waypoints.len() - 1];
        }
        let too_few = "needs at least 2 entries, and 3 for a closed route";
        Invalid::unless(waypoints.len() >= 2 + usize::from(closed), "waypoint", too_few)?;
        let mut before = None;
        Invalid::each("waypoint", waypoints, |waypoint| {
            let apart = before.replace(waypoint.clone()).is_none_or(|before| !near(&before, waypoint));
            Invalid::unless(apart, "position", "is within 0.5 m of the waypoint before it; remove one of them")
        })?;

        let sample = |waypoint: &Waypoint| {
            let centre = waypoint.position;
            let speed = waypoint.speed;
            Sample { centre, widths: [waypoint.width.half(); 2], bank: Fx::ZERO, speed }
        };
        let corners: Vec<Sample> = waypoints.iter().map(sample).collect();
        // Each leg is in range, but thousands of them together may not be.
        let leg = |[from, to]: [usize; 2]| i64::from(corners[from].centre.distance(corners[to].centre).round());
        let metres: i64 = ribbon::legs(corners.len(), closed).map(leg).sum();
        Invalid::unless(metres <= 390_000, "waypoint", "makes a route longer than 390 km")?;

        let line = rounded(&corners, closed);
        let pieces = (ribbon::length(&line, closed) / Self::SPACING).round().max(8) as usize;
        let even = ribbon::respace(&line, pieces, closed);
        let speeds = even.iter().map(|sample| sample.speed);
        Self::new(Outline { sections: ribbon::sections(&even, closed).into_iter().zip(speeds).collect(), closed })
    }
}

/// Replaces each corner with a parabola between its two legs.
fn rounded(corners: &[Sample], closed: bool) -> Vec<Sample> {
    let mut line = Vec::new();
    for index in 0..corners.len() {
        let [before, corner, after] = around(index, 1, corners.len(), closed).map(|index| &corners[index]);
        let leg = |end: &Sample| (end.centre - corner.centre).direction_and_length();
        let (Some((back, back_length)), Some((on, on_length))) = (leg(before), leg(after)) else {
            line.push(*corner);
            continue;
        };
        // A parabola that begins d before the corner misses it by d·|back + on| / 4.
        let miss = (corner.widths[0] + corner.widths[1]) * CORNER_CUT;
        let reach = (miss * 4).div_within((back + on).length().max(fx!(0.01)), back_length.min(on_length).half());
        let entry = corner.lerp(before, reach / back_length);
        let exit = corner.lerp(after, reach / on_length);
        line.extend((0..=CORNER_PIECES).map(|piece| {
            let t = Fx::from_int(piece) / CORNER_PIECES;
            let speed = if t < Fx::HALF { before.speed } else { corner.speed };
            Sample { speed, ..entry.lerp(corner, t).lerp(&corner.lerp(&exit, t), t) }
        }));
    }
    line
}
