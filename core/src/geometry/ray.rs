//! Rays, and where they meet shapes.

use super::{Bounds, Figure, Plane, Triangle, closest_on_segments};
use crate::fx;
use crate::math::{Fx, Pose, Vec3};

/// A straight line of limited length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
    length: Fx,
}

/// Where a ray meets a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strike {
    pub(crate) distance: Fx,
    /// Faces the ray.
    pub(crate) normal: Vec3,
}

impl Strike {
    /// Sorts nearest first, and settles ties.
    pub(crate) fn rank(&self) -> (Fx, [Fx; 3]) {
        (self.distance, self.normal.into())
    }
}

impl Ray {
    /// A ray from `origin`, reaching `length` metres along `direction`, which need not be a unit vector.
    ///
    /// One that has no direction meets nothing. The origin and length are held to twice the world's range.
    pub fn new(origin: Vec3, direction: Vec3, length: Fx) -> Self {
        let range = Pose::RANGE * 2;
        // A huge direction is shortened first, so that its length stays in range.
        let direction = if direction.largest() > range { direction / 8192 } else { direction };
        let origin = origin.map(|part| part.limit(range));
        Self { origin, direction: direction.normalized().unwrap_or_default(), length: length.clamp(Fx::ZERO, range) }
    }

    /// Where it starts.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    pub(crate) fn direction(&self) -> Vec3 {
        self.direction
    }

    pub(crate) fn length(&self) -> Fx {
        self.length
    }

    /// The point so many metres along it.
    pub fn at(&self, distance: Fx) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Cuts it back to a hit at `distance`, so that a search skips what lies behind that.
    pub(crate) fn end_just_past(&mut self, distance: Fx) {
        /// It goes on this far past the hit, in m, so that the search still finds all that tie with it.
        const PAST: Fx = fx!(0.01);
        self.length = self.length.min(distance + PAST);
    }

    /// Whether it may pass through a box, by the six axes that can separate a segment from one.
    pub(crate) fn meets(&self, bounds: &Bounds) -> bool {
        /// The box is grown by this, in m, so that rounding cannot make a ray miss it.
        const SLACK: Fx = fx!(0.001);
        let [low, high] = bounds.corners();
        let half_size = (high - low).map(Fx::half) + Vec3::splat(SLACK);
        let offset = self.at(self.length.half()) - (low + high).map(Fx::half);
        let reach = self.direction.abs() * self.length.half();
        let slant = self.direction.abs();
        let twist = self.direction.cross(offset);
        (0..3).all(|axis| {
            let u = (axis + 1) % 3;
            let v = (axis + 2) % 3;
            offset[axis].abs() <= half_size[axis] + reach[axis]
                && twist[axis].abs() <= half_size[u] * slant[v] + half_size[v] * slant[u]
        })
    }

    /// Where it crosses, from the front, a plane that its origin is `height` above.
    fn descend(&self, normal: Vec3, height: Fx) -> Option<Strike> {
        let descent = -normal.dot(self.direction);
        let arrives = descent.is_positive() && !height.is_negative() && height <= descent * self.length;
        arrives.then(|| Strike { distance: (height / descent).min(self.length), normal })
    }

    pub(super) fn strike_plane(&self, plane: &Plane) -> Option<Strike> {
        self.descend(plane.normal, plane.normal.dot(self.origin - plane.point))
    }

    pub(super) fn strike_triangle(&self, triangle: &Triangle) -> Option<Strike> {
        // Which side of each edge it passes. Neighbours compute exactly opposite numbers, so it cannot slip between.
        let [a, b, c] = triangle.corners.map(|corner| corner - self.origin);
        let side = |from: Vec3, to: Vec3| {
            let (first, second, sign) = if <[Fx; 3]>::from(from) < to.into() { (from, to, 1) } else { (to, from, -1) };
            self.direction.cross(first).wide_dot(second - first).cmp(&Default::default()) as i32 * sign
        };
        let sides = [side(a, b), side(b, c), side(c, a)];
        if sides.contains(&1) && sides.contains(&-1) {
            return None;
        }
        let facing = if triangle.normal.dot(self.direction).is_positive() { -triangle.normal } else { triangle.normal };
        self.descend(facing, -facing.dot(a))
    }

    /// Where it enters a solid figure that is measured from the ray's origin. From inside, it meets nothing.
    pub(crate) fn strike_figure(&self, figure: &Figure<'_>) -> Option<Strike> {
        if let Figure::Round { ends, radius } = *figure {
            return self.strike_round(ends, radius);
        }
        // It enters at the last face that it crosses inward, if it has not left by another before that.
        let mut entry = None;
        let mut exit = self.length;
        for face in 0..figure.face_count() {
            let normal = figure.face_normal(face);
            let height = -figure.span(normal).1;
            if height.is_positive() {
                entry = entry.into_iter().chain([self.descend(normal, height)?]).max_by_key(Strike::rank);
            } else if normal.dot(self.direction).is_positive() {
                exit = (-height).div_within(normal.dot(self.direction), exit);
            }
        }
        entry.filter(|strike| strike.distance <= exit)
    }

    /// Along the ray the distance to the core only falls until the nearest approach, so halving finds the surface.
    fn strike_round(&self, ends: [Vec3; 2], radius: Fx) -> Option<Strike> {
        /// How near the halving comes to the surface, in m.
        const PRECISION: Fx = fx!(0.0000001);
        let from_core = |point: Vec3| point - closest_on_segments(ends, [point; 2])[0];
        let nearest = closest_on_segments([Vec3::ZERO, self.direction * self.length], ends)[0];
        if !from_core(nearest).shorter_than(radius) || from_core(Vec3::ZERO).shorter_than(radius) {
            return None;
        }
        let mut outside = Fx::ZERO;
        let mut inside = nearest.dot(self.direction);
        while inside - outside > PRECISION {
            let middle = (outside + inside).half();
            if from_core(self.direction * middle).shorter_than(radius) {
                inside = middle;
            } else {
                outside = middle;
            }
        }
        Some(Strike { distance: outside, normal: from_core(self.direction * outside).normalized()? })
    }
}
