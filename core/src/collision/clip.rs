//! Cutting one face down to the part that lies over another.

use crate::geometry::Polygon;
use crate::math::{Vec3, Wide};
use alloc::vec::Vec;

/// Keeps the part of `points` (a polygon, a segment or one point) that lies over `face`, seen along `direction`.
/// `direction` is on the same side as the face's normal.
pub(super) fn clip(points: &mut Vec<Vec3>, face: &Polygon, direction: Vec3, spare: &mut Vec<Vec3>) {
    let Some(mut from) = face.corners.last().copied() else { return };
    for &to in &face.corners {
        let outward = (to - from).cross(direction);
        cut(points, |point| (point - from).wide_dot(outward), spare);
        from = to;
    }
}

/// Keeps the part where `outside` is not positive (Sutherland and Hodgman).
pub(super) fn cut(points: &mut Vec<Vec3>, outside: impl Fn(Vec3) -> Wide, spare: &mut Vec<Vec3>) {
    let Some(mut last) = points.last().copied() else { return };
    let mut last_outside = outside(last);
    spare.clear();
    for (index, &point) in points.iter().enumerate() {
        let now_outside = outside(point);
        // A segment has one side, where a polygon of two corners would have it twice.
        let crosses = (now_outside > Wide::ZERO) != (last_outside > Wide::ZERO) && (index > 0 || points.len() > 2);
        if crosses {
            spare.push(crossing((last, last_outside), (point, now_outside)));
        }
        if now_outside <= Wide::ZERO {
            spare.push(point);
        }
        last = point;
        last_outside = now_outside;
    }
    core::mem::swap(points, spare);
}

/// Where a height that has opposite signs at two points is zero. The same whichever comes first.
#[inline]
pub(super) fn crossing(a: (Vec3, Wide), b: (Vec3, Wide)) -> Vec3 {
    let (above, below) = if a.1 > b.1 { (a, b) } else { (b, a) };
    above.0.lerp(below.0, above.1.share_of(above.1 - below.1))
}
