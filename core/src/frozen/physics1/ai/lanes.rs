//! This revision's three lanes, which know neither the level nor the car.

use crate::drivers::route::{self, Lane, Road};
use crate::fx;
use crate::math::Fx;

/// The right lane, the racing line and the left lane.
pub(crate) type Route = Road<[Lane; 3]>;
pub(super) type Point = route::Point<[Lane; 3]>;

pub(super) const SPACING: Fx = route::Route::SPACING;
/// How near a lane comes to an edge, in m: half a car, and room for error.
const EDGE_MARGIN: Fx = fx!(2);
/// How near a passing lane comes to the middle of the road, in m, so that two cars fit side by side.
const MIDDLE_MARGIN: Fx = fx!(1.5);
/// On a road too narrow for both margins, a passing lane still comes no nearer to the edge than this, in m.
const LEAST_EDGE_MARGIN: Fx = fx!(1.2);

pub(crate) fn lay(road: &Road<()>) -> Route {
    let lanes = [-Fx::ONE, Fx::ZERO, Fx::ONE]
        .map(|side| road.smoothest_line(road.points().iter().map(|point| room(point.half_width, side)).collect()));
    road.with_lanes(|index| lanes.each_ref().map(|lane| lane[index]))
}

/// The least and the greatest offset of the lane on a side: −1, 0 or 1.
fn room(half_width: Fx, side: Fx) -> [Fx; 2] {
    let outer = (half_width - EDGE_MARGIN).max(Fx::ZERO);
    let inner = MIDDLE_MARGIN.min(half_width - LEAST_EDGE_MARGIN).max(Fx::ZERO);
    match side.floor() {
        0 => [-outer, outer],
        1 => [inner, outer.max(inner)],
        _ => [-outer.max(inner), -inner],
    }
}

impl Point {
    /// A blend of the lanes: −1 is the right one, 0 the racing line and 1 the left one.
    #[inline]
    pub(super) fn lane(&self, blend: Fx) -> Lane {
        let line = self.lanes[1];
        if blend.is_zero() {
            return line;
        }
        let side = self.lanes[if blend.is_negative() { 0 } else { 2 }];
        let share = blend.abs();
        Lane {
            offset: line.offset.lerp(side.offset, share),
            curvature: line.curvature.lerp(side.curvature, share),
            length: line.length.lerp(side.length, share),
        }
    }
}
