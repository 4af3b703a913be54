//! A wheel's scratch for one tick. Impulses are per unit of the car's mass, so they are in m/s.

use super::suspension::Suspension;
use crate::math::{Basis, Fx, Vec3};
use crate::vehicle::{Components, Demand, Drive};

/// Indices of a wheel's three rows.
pub(super) const UP: usize = 0;
pub(super) const FORWARD: usize = 1;
pub(super) const LEFT: usize = 2;

/// A car's scratch for one tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rig {
    pub(super) drive: Drive,
    pub(super) acting: Components,
    pub(super) model: usize,
    pub(super) preset: usize,
    pub(super) body: usize,
    pub(super) wheels: core::ops::Range<usize>,
    pub(super) basis: Basis,
}

/// One direction in which the ground pushes the car.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    pub(super) linear: Vec3,
    pub(super) angular: Vec3,
    /// The speed that a unit impulse gives, were all the other wheels to push alike.
    pub(super) mobility: Fx,
    pub(super) impulse: Fx,
}

/// A body that a wheel stands on, and pushes back.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub(super) body: usize,
    /// Each row about that body's own axes.
    pub(super) angular: [Vec3; 3],
    /// The car's mass over its own; 0 for a platform.
    pub(super) share: Fx,
}

impl Ground {
    /// How fast or far it goes along a wheel's row. `basis` is the car's.
    #[inline]
    pub(super) fn along(&self, row: usize, rows: &[Row; 3], basis: &Basis, [linear, angular]: [Vec3; 2]) -> [Fx; 2] {
        [rows[row].linear.dot(basis.to_local(linear)), self.angular[row].dot(angular)]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct WheelRig {
    pub(super) demand: Demand,
    /// The surface that it may touch in this tick. Without one, only the fields of its spin are in use.
    pub(super) surface: Option<u8>,
    pub(super) ground: Option<Ground>,
    pub(super) rows: [Row; 3],
    pub(super) suspension: Suspension,
    /// The hub at rest, from the centre of mass, and how far above that it is.
    pub(super) hub: Vec3,
    pub(super) shown_travel: Fx,
    /// The sum of its upward impulses.
    pub(super) carried: Fx,

    pub(super) radius: Fx,
    pub(super) inverse_radius: Fx,
    /// The speed of its tread, in m/s.
    pub(super) rim_speed: Fx,
    /// Its inertia as a mass at the tread; the same with the surface's damping; and one over that.
    pub(super) mass: Fx,
    pub(super) damped_mass: Fx,
    pub(super) inverse_mass: Fx,
    /// The most impulse at the tread that its brakes give in a substep.
    pub(super) braking: Fx,
    /// The impulse at the tread that the demand's drive gives in a substep.
    pub(super) motor: Fx,

    /// How fast the hub moved forward at the start of the tick.
    pub(super) hub_speed: Fx,
    /// The speed that slip is measured against, and one over it.
    pub(super) pace: Fx,
    pub(super) inverse_pace: Fx,
    pub(super) slip_threshold: Fx,
    /// How fast the tread slid forward over the ground in the last substep.
    pub(super) sliding: Fx,
    pub(super) slip: Fx,
    pub(super) anchor: [Fx; 2],
}

impl WheelRig {
    /// The body that it stands on in this tick, unless that is the level.
    pub(super) fn ground_body(&self) -> Option<usize> {
        self.ground.map(|ground| ground.body)
    }
}
