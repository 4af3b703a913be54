//! Contacts on faces that another solid hides.

use crate::collision::narrow::{Axis, Narrow, Sweep, Touch};
use crate::fx;
use crate::geometry::Figure;
use crate::math::{Fx, Vec3};

/// How far off a surface, in m, another solid is looked for that hides it.
const CLEAR: Fx = fx!(0.02);

impl Narrow {
    /// Lets a body slide along a wall of boxes without hitting their ends. Call it after [`Narrow::collide`].
    ///
    /// If another solid `covers` every point that was found, those points lie on a hidden face. They are replaced by the
    /// points along the axis of least penetration, unless some of those are covered too.
    pub(super) fn avoid_covered(
        &mut self,
        a: &Figure<'_>,
        b: &Figure<'_>,
        sweep: Sweep,
        covers: impl Fn(Vec3) -> bool,
    ) {
        let is_covered = |touch: &Touch| covers(touch.point + touch.normal * (CLEAR - touch.gap.min(Fx::ZERO)));
        // `collide` swaps a round second figure with the first, so the stored axes would point the wrong way.
        let Some(first) = self.touches.first().filter(|_| !matches!(b, Figure::Round { .. })) else { return };
        let easiest = self.best(Axis::least_gap);
        let found = self.touches.len();
        if easiest.normal != first.normal && self.touches.iter().all(is_covered) {
            self.find_points(a, b, easiest, self.time_of_impact(), sweep, false);
            let is_better = !self.touches[found..].iter().any(is_covered);
            self.touches.drain(if is_better { 0..found } else { found..self.touches.len() });
        }
    }
}
