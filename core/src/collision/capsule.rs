//! Where the side of a moving capsule strikes an edge.
//!
//! One axis parts the two all through the tick, so the narrow phase keeps the point of the capsule that was nearest at the
//! start. A capsule that slides along its own length is struck elsewhere, and would spin the wrong way.

use super::narrow::Narrow;
use crate::fx;
use crate::geometry::{Figure, closest_on_segments};
use crate::math::{Fx, Vec3};
use crate::work::price;

/// Above this cosine, the way from an edge to a capsule's core is the normal of their contact.
const ALONG_NORMAL: Fx = fx!(0.999);

impl Narrow {
    /// After [`Narrow::collide`]. Moves such a touch to where the capsule is nearest to the edge as they meet.
    #[inline]
    pub(crate) fn follow_capsule(&mut self, a: &Figure<'_>, b: &Figure<'_>) {
        let [touch] = self.touches[..] else { return };
        // The capsule stands still in this frame, and `outward` leaves it.
        let (ends, radius, other, other_shift, outward) = match (a, b) {
            (&Figure::Round { ends, radius }, _) => {
                (ends.map(|end| end + touch.advance), radius, b, Vec3::ZERO, -touch.normal)
            }
            (_, &Figure::Round { ends, radius }) => (ends, radius, a, touch.advance, touch.normal),
            _ => return,
        };
        if ends[0] == ends[1] || touch.advance == Vec3::ZERO {
            return;
        }
        let mut nearest: Option<(Fx, Vec3, Vec3)> = None;
        other.for_each_edge(|edge| {
            self.count(1, price::SHAPE_PAIR);
            let [core, on_edge] = closest_on_segments(ends, edge.map(|end| end + other_shift));
            let distance = core.distance(on_edge);
            if nearest.is_none_or(|(least, ..)| distance < least) {
                nearest = Some((distance, core, on_edge));
            }
        });
        if let Some((distance, core, on_edge)) = nearest
            && (on_edge - core).dot(outward) > distance * ALONG_NORMAL
        {
            self.touches[0].point = core + outward * radius;
        }
    }
}
