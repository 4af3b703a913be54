//! A quick test that rules out most of the nine axes between the edges of two boxes.
//!
//! It works on 64-bit products and takes no root. It errs only toward keeping an axis, so it changes no result.

use crate::math::Fx;

/// The fraction bits of lengths and of directions.
const LENGTH: u32 = 24;
const UNIT: u32 = 30;
/// The longest length that it takes, as its number of bits before the point: 32 m.
const MOST_WHOLE_BITS: u32 = 5;
/// A millimetre, as a product. That is more than the errors of rounding, and of axes that are not quite square.
const SLACK: i64 = (1 << (LENGTH + UNIT)) / 1000;

/// Two boxes, along the first one's axes.
pub(super) struct Boxes {
    pub(super) half_sizes: [[Fx; 3]; 2],
    /// The second one's centre and axes.
    pub(super) centre: [Fx; 3],
    pub(super) edges: [[Fx; 3]; 3],
    /// How far the first one goes in the tick.
    pub(super) travel: [Fx; 3],
}

impl Boxes {
    /// Bit `3 · i + j` is set unless the gap across the first box's axis `i` and the second's axis `j` is surely less
    /// than `widest`, as the tick begins and as it ends.
    #[inline]
    pub(super) fn promising_axes(&self, widest: [Fx; 2]) -> u32 {
        let mut magnitudes = 0;
        let mut length = |number: Fx| {
            magnitudes |= number.to_bits().unsigned_abs();
            number.to_bits() >> (32 - LENGTH)
        };
        let mut vector = |[x, y, z]: [Fx; 3]| [length(x), length(y), length(z)];
        let [own, theirs] = [vector(self.half_sizes[0]), vector(self.half_sizes[1])];
        let [first, travel] = [vector(self.centre), vector(self.travel)];
        let widest = [length(widest[0]), length(widest[1])];
        if magnitudes >> (32 + MOST_WHOLE_BITS) != 0 {
            return u32::MAX;
        }
        let last = [first[0] - travel[0], first[1] - travel[1], first[2] - travel[2]];
        let edge = |index: usize, axis: usize| self.edges[index][axis].to_bits() >> (32 - UNIT);

        let mut promising = 0;
        for [i, u, v] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            for [j, next, after] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
                let [p, q] = [-edge(j, v), edge(j, u)];
                let reach = own[u] * p.abs() + own[v] * q.abs();
                let reach = reach + theirs[next] * edge(after, i).abs() + theirs[after] * edge(next, i).abs();
                // The axis is not a unit vector. Its length lies between these.
                let (larger, smaller) = (p.abs().max(q.abs()), p.abs().min(q.abs()));
                let [shortest, longest] = [larger, larger + (smaller >> 1)];
                let is_narrower = |centre: [i64; 3], widest: i64| {
                    let gap = (centre[u] * p + centre[v] * q).abs() - reach;
                    gap + SLACK < widest * if widest < 0 { longest } else { shortest }
                };
                promising |= u32::from(!(is_narrower(first, widest[0]) & is_narrower(last, widest[1]))) << (3 * i + j);
            }
        }
        promising
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Quat, Vec3};
    use proptest::prelude::*;

    fn vectors(millimetres: core::ops::Range<i64>) -> impl Strategy<Value = Vec3> {
        prop::array::uniform3(millimetres).prop_map(|parts| Vec3::from(parts.map(|part| Fx::ratio(part, 1000))))
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]
        #[test]
        fn it_keeps_each_axis_that_is_wider_and_drops_each_that_is_far_narrower(
            own in vectors(10..3000),
            theirs in vectors(10..3000),
            centre in vectors(-4000..4000),
            travel in vectors(-500..500),
            turn in vectors(-3000..3000),
            widest in vectors(-1000..300),
        ) {
            let basis = Quat::from_turn(turn).basis();
            let edges = [basis.x, basis.y, basis.z];
            let boxes = Boxes {
                half_sizes: [own.into(), theirs.into()],
                centre: centre.into(),
                edges: edges.map(Into::into),
                travel: travel.into(),
            };
            let promising = boxes.promising_axes([widest.x, widest.y]);
            for bit in 0..9 {
                let Some((axis, sine)) = [Vec3::X, Vec3::Y, Vec3::Z][bit / 3].cross(edges[bit % 3]).direction_and_length() else { continue };
                let reach = axis.abs().dot(own) + basis.to_local(axis).abs().dot(theirs);
                let lead = (axis.dot(centre).abs() - reach - widest.x).max(axis.dot(centre - travel).abs() - reach - widest.y);
                if promising >> bit & 1 == 0 {
                    prop_assert!(lead.is_negative());
                } else {
                    prop_assert!(lead > -Fx::HALF.half() || sine < Fx::ratio(1, 10));
                }
            }
        }
    }
}
