//! Evenly spaced points on a line, and which of them a triangle covers.

use super::Bounds;
use crate::math::{Fx, Vec3};

/// Places are rounded down to 2⁻¹¹ m, so that the area of a triangle as large as the world fits 60 bits. The grid of
/// [`Bounds`] is coarser, so a triangle's bounds still hold all that it covers.
const DROPPED_BITS: u32 = 21;

/// The points as they are seen along one of the world's axes.
///
/// Once rounded, all is exact, so no point falls between two neighbours.
pub(crate) struct Trail {
    /// The two axes that it is seen in.
    axes: [Axis; 2],
    first: [i64; 2],
    /// From the first point to the last.
    span: [i64; 2],
    steps: u32,
}

/// An index into a vector that needs no check.
#[derive(Clone, Copy)]
enum Axis {
    X,
    Y,
    Z,
}

#[inline(always)]
fn flattened(point: &Vec3, [u, v]: [Axis; 2]) -> [i64; 2] {
    [point[u as usize].to_bits() >> DROPPED_BITS, point[v as usize].to_bits() >> DROPPED_BITS]
}

#[inline(always)]
fn minus(a: [i64; 2], b: [i64; 2]) -> [i64; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline(always)]
fn cross(a: [i64; 2], b: [i64; 2]) -> i64 {
    a[0] * b[1] - a[1] * b[0]
}

impl Trail {
    pub(crate) const MOST_POINTS: usize = 9;

    /// The points that lie back from `end` by each of some `shares` of `travel`: 2 to 9, evenly spaced and under 4.
    #[inline(always)]
    pub(crate) fn new(end: &Vec3, travel: &Vec3, shares: &[Fx], axis: usize) -> Self {
        let axes = match axis {
            0 => [Axis::Y, Axis::Z],
            1 => [Axis::Z, Axis::X],
            _ => [Axis::X, Axis::Y],
        };
        let [end, travel] = [flattened(end, axes), flattened(travel, axes)];
        let point = |share: Fx| minus(end, [(travel[0] * share.to_bits()) >> 32, (travel[1] * share.to_bits()) >> 32]);
        let first = point(shares[0]);
        Self { axes, first, span: minus(point(shares[shares.len() - 1]), first), steps: shares.len() as u32 - 1 }
    }

    /// Around its points, and without end along the axis that they are seen along.
    #[inline(always)]
    pub(super) fn column(&self) -> Bounds {
        let side = |along: usize| {
            let (first, span) = (self.first[along], self.span[along]);
            let ends = [first + span.min(0), first + span.max(0)];
            (self.axes[along] as usize, ends.map(|end| Fx::from_bits(end << DROPPED_BITS)))
        };
        Bounds::column([side(0), side(1)])
    }

    /// A bit for each of its points.
    #[inline]
    pub(crate) fn all(&self) -> u32 {
        (2 << self.steps) - 1
    }

    /// A bit for each point that a triangle covers. It covers none outside its bounds.
    #[inline(always)]
    pub(super) fn under(&self, corners: [&Vec3; 3]) -> u32 {
        let corner = |index: usize| minus(flattened(corners[index], self.axes), self.first);
        let [a, b, c] = [corner(0), corner(1), corner(2)];
        // Twice the area that each edge makes with the first point, and what the way to the last adds to that.
        let mut areas = [cross(a, b), cross(b, c), cross(c, a)];
        let [at_a, at_b, at_c] = [cross(self.span, a), cross(self.span, b), cross(self.span, c)];
        let mut gains = [at_a - at_b, at_b - at_c, at_c - at_a];
        let whole = areas[0] + areas[1] + areas[2];
        if whole == 0 {
            return 0;
        }
        // It is seen from behind.
        if whole < 0 {
            areas = [-areas[0], -areas[1], -areas[2]];
            gains = [-gains[0], -gains[1], -gains[2]];
        }
        let is_outside = |edge: usize| areas[edge] & (areas[edge] + gains[edge]);
        let is_ever_outside = |edge: usize| areas[edge] | (areas[edge] + gains[edge]);
        if is_outside(0) | is_outside(1) | is_outside(2) < 0 {
            return 0;
        }
        if is_ever_outside(0) | is_ever_outside(1) | is_ever_outside(2) >= 0 {
            return self.all();
        }
        let steps = i64::from(self.steps);
        let mut scaled = [areas[0] * steps, areas[1] * steps, areas[2] * steps];
        let mut covered = 0;
        for point in 0..self.steps + 1 {
            covered |= u32::from(scaled[0] | scaled[1] | scaled[2] >= 0) << point;
            scaled = [scaled[0] + gains[0], scaled[1] + gains[1], scaled[2] + gains[2]];
        }
        covered
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Pose;
    use crate::vec3;
    use proptest::prelude::*;

    /// From 1 down to 0.
    fn shares(count: i64) -> alloc::vec::Vec<Fx> {
        (0..count).rev().map(|step| Fx::ratio(step, count - 1)).collect()
    }

    #[test]
    fn a_triangle_covers_the_points_on_its_side_of_an_edge_however_it_is_wound() {
        let trail = Trail::new(&vec3!(1.3, 7, 0.2), &vec3!(1.2, 0, 0), &shares(5), 1);
        let [a, b, c] = [vec3!(0, 0, 0), vec3!(1, 0, 0), vec3!(0, 0, 1)];
        assert_eq!(trail.under([a, b, c].each_ref()), 0b00111);
        assert_eq!(trail.under([a, c, b].each_ref()), 0b00111);
        assert_eq!(trail.under([b, vec3!(3, 0, 0), c].each_ref()), 0b11000);
    }

    proptest! {
        #[test]
        fn no_point_falls_between_neighbours_of_any_size(
            half_size in prop_oneof![Just(Fx::ONE), Just(Pose::RANGE)],
            ends in prop::array::uniform4(-1_i64 << 30..1 << 30),
            near_a_corner in any::<bool>(),
            count in 2..=9_i64,
        ) {
            let corner = |x: i32, z: i32| Vec3::new(half_size * x, Fx::ZERO, half_size * z);
            let halves = [[corner(-1, -1), corner(1, 1), corner(1, -1)], [corner(-1, -1), corner(1, 1), corner(-1, 1)]];
            let middle = if near_a_corner { half_size - Fx::HALF } else { Fx::ZERO };
            let place = |x: i64, z: i64| Vec3::new(middle + Fx::from_bits(x), Fx::ONE, Fx::from_bits(z) - middle);
            let [first, last] = [place(ends[0], ends[1]), place(ends[2], ends[3])];
            let trail = Trail::new(&last, &((last - first) * Fx::HALF), &shares(count), 1);
            prop_assert_eq!(trail.under(halves[0].each_ref()) | trail.under(halves[1].each_ref()), trail.all());
        }
    }
}
