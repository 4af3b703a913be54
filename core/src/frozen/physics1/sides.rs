//! The two bodies of a contact while it is solved.
//!
//! All of a contact's points push along one normal, and friction acts across it. So the linear speed along the normal
//! is one number that only the points change, and the linear impulses reach the bodies once, as a sum.

use crate::math::{Fx, Vec3};
use crate::solver::row::Row;
use crate::solver::{Motion, Pair};

/// `BOTH` is false where the second body is the level, which neither moves nor turns.
pub(super) struct Sides<const BOTH: bool> {
    normal: Vec3,
    /// The first's velocity less the second's: along the normal, and as a whole but for what the points have added.
    parting: Fx,
    relative: Vec3,
    spin: [Vec3; 2],
    /// The relative speed that a unit impulse gives.
    mobility: Fx,
    /// The impulses so far: along the normal, and across it.
    pressed: Fx,
    rubbed: Vec3,
    has_changed: bool,
}

impl<const BOTH: bool> Sides<BOTH> {
    #[inline(always)]
    pub(super) fn new(pair: &Pair, motions: &[Motion], normal: Vec3) -> Self {
        let [a, b] = pair.indices.map(|index| &motions[index]);
        let (relative, mobility) = (a.velocity - b.velocity, pair.shares[0] + pair.shares[1]);
        let (parting, spin) = (normal.dot(relative), [a.spin, b.spin]);
        Self { normal, parting, relative, spin, mobility, pressed: Fx::ZERO, rubbed: Vec3::ZERO, has_changed: false }
    }

    /// The angular part of a speed or a distance along a row.
    #[inline(always)]
    pub(super) fn turning(row: &Row, [a, b]: [Vec3; 2]) -> Fx {
        let first = row.angular[0].wide_dot(a);
        (if BOTH { first - row.angular[1].wide_dot(b) } else { first }).round()
    }

    #[inline(always)]
    pub(super) fn twisting(&self, row: &Row) -> Fx {
        Self::turning(row, self.spin)
    }

    /// The speed along a point's row.
    #[inline(always)]
    pub(super) fn parting(&self, row: &Row) -> Fx {
        self.parting + self.twisting(row)
    }

    /// The speed along a row of friction.
    #[inline(always)]
    pub(super) fn sliding(&self, row: &Row) -> Fx {
        row.linear.dot(self.relative) + self.twisting(row)
    }

    /// Applies the angular part of an impulse.
    #[inline(always)]
    pub(super) fn turn(&mut self, row: &Row, impulse: Fx) {
        self.spin[0] += row.response[0] * impulse;
        if BOTH {
            self.spin[1] -= row.response[1] * impulse;
        }
        self.has_changed = true;
    }

    /// Applies an impulse along a point's row.
    #[inline(always)]
    pub(super) fn press(&mut self, row: &Row, impulse: Fx) {
        if !impulse.is_zero() {
            self.parting += if BOTH { impulse * self.mobility } else { impulse };
            self.pressed += impulse;
            self.turn(row, impulse);
        }
    }

    /// Applies impulses along both rows of friction.
    #[inline(always)]
    pub(super) fn rub(&mut self, [first, second]: &[Row; 2], [a, b]: [Fx; 2]) {
        let sum = |u: Vec3, v: Vec3| Vec3::from([0, 1, 2].map(|axis| (u[axis].wide(a) + v[axis].wide(b)).round()));
        let linear = sum(first.linear, second.linear);
        self.rubbed += linear;
        self.relative += if BOTH { linear * self.mobility } else { linear };
        self.spin[0] += sum(first.response[0], second.response[0]);
        if BOTH {
            self.spin[1] -= sum(first.response[1], second.response[1]);
        }
        self.has_changed = true;
    }

    #[inline(always)]
    pub(super) fn write(self, pair: &Pair, motions: &mut [Motion]) {
        if !self.has_changed {
            return;
        }
        let linear = self.normal * self.pressed + self.rubbed;
        let share = |side: usize| if pair.shares[side] == Fx::ONE { linear } else { linear * pair.shares[side] };
        let first = &mut motions[pair.indices[0]];
        (first.velocity, first.spin) = (first.velocity + share(0), self.spin[0]);
        if BOTH {
            let second = &mut motions[pair.indices[1]];
            (second.velocity, second.spin) = (second.velocity - share(1), self.spin[1]);
        }
    }
}
