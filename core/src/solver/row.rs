//! One direction in which two bodies are constrained.

use super::Motion;
use crate::collision::Scene;
use crate::fx;
use crate::math::{Basis, Fx, Vec3};

/// The most impulse, per unit of mass, that a row gathers: it keeps a body that is crushed between others in range.
pub(crate) const MOST_IMPULSE: Fx = fx!(20000);
/// The most speed along a joint's row that its impulse may stand for, in m/s or rad/s. It keeps a tiny body on a long arm in
/// range, whose rows can be quite different from one tick to the next.
pub(super) const MOST_RESPONSE: Fx = fx!(1000000);
/// The most speed that a row stops at once, in m/s or rad/s. It keeps the product with the row's mass in range.
const MOST_STOPPED: Fx = fx!(2000);
/// A unit impulse counts as giving at least this speed, so that the mass of a row that can hardly move stays in range.
pub(super) const LEAST_RESPONSE: Fx = fx!(0.000001);

/// Two bodies that push each other. Impulses between them are per unit of the lighter one's mass.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pair {
    /// Indices into the motions, whose last entry stands still for the level.
    pub(crate) indices: [usize; 2],
    /// The lighter mass over each one's own; zero for what cannot be moved.
    pub(crate) shares: [Fx; 2],
    /// The lighter mass, in kg.
    pub(crate) mass: Fx,
}

/// A pair's motions, copied out while its rows are solved.
pub(crate) struct Velocities {
    linear: [Vec3; 2],
    spin: [Vec3; 2],
    shares: [Fx; 2],
    /// Whether the second is anything but the level.
    both: bool,
}

impl Pair {
    pub(crate) fn new(motions: &[Motion], slots: [u16; 2]) -> Self {
        let indices = slots.map(|slot| usize::from(slot).min(motions.len() - 1));
        let [a, b] = indices.map(|index| motions[index].mass);
        let mass = if a.is_zero() || b.is_zero() { a.max(b) } else { a.min(b) };
        let share = |own: Fx| if own.is_zero() || own == mass { own.signum() } else { mass / own };
        Self { indices, shares: [share(a), share(b)], mass }
    }

    /// Whether one of the two cannot be moved.
    pub(crate) fn is_anchored(&self) -> bool {
        self.shares.contains(&Fx::ZERO)
    }

    /// Whether the second is the level, whose motion is the last.
    #[inline(always)]
    fn is_against_level(&self, motions: &[Motion]) -> bool {
        self.indices[1] + 1 >= motions.len()
    }

    /// Runs `solve` on the pair's velocities.
    #[inline(always)]
    pub(crate) fn with(&self, motions: &mut [Motion], solve: impl FnOnce(&mut Velocities, [&Motion; 2])) {
        let [a, b] = self.indices;
        let mut velocities = Velocities {
            linear: [motions[a].velocity, motions[b].velocity],
            spin: [motions[a].spin, motions[b].spin],
            shares: self.shares,
            both: !self.is_against_level(motions),
        };
        solve(&mut velocities, [&motions[a], &motions[b]]);
        (motions[a].velocity, motions[a].spin) = (velocities.linear[0], velocities.spin[0]);
        (motions[b].velocity, motions[b].spin) = (velocities.linear[1], velocities.spin[1]);
    }
}

/// Builds the rows of one pair.
pub(crate) struct RowMaker<'a> {
    bases: [&'a Basis; 2],
    /// Inverse inertias, times the shares.
    mobility: [Vec3; 2],
    linear_mobility: Fx,
    /// Whether the second is anything but the level.
    both: bool,
}

impl<'a> RowMaker<'a> {
    pub(crate) fn new(pair: &Pair, scene: &Scene<'a>, motions: &[Motion]) -> Self {
        let basis = |index: usize| scene.placements.get(index).map_or(&Basis::IDENTITY, |placement| &placement.basis);
        Self {
            bases: pair.indices.map(basis),
            mobility: [0, 1].map(|side| motions[pair.indices[side]].inverse_inertia * pair.shares[side]),
            linear_mobility: pair.shares[0] + pair.shares[1],
            both: !pair.is_against_level(motions),
        }
    }

    /// A push along a unit vector, at the given arms from each centre of mass.
    #[inline]
    pub(crate) fn push(&self, direction: Vec3, arms: [Vec3; 2]) -> Row {
        let lever = |side: usize| self.bases[side].to_local(arms[side].cross(direction));
        self.row(direction, [lever(0), if self.both { lever(1) } else { Vec3::ZERO }])
    }

    /// A twist about a unit vector.
    pub(crate) fn twist(&self, axis: Vec3) -> Row {
        self.row(Vec3::ZERO, self.bases.map(|basis| basis.to_local(axis)))
    }

    #[inline]
    fn row(&self, linear: Vec3, angular: [Vec3; 2]) -> Row {
        let response = [0, 1].map(|side| angular[side].scale(self.mobility[side]));
        let mut row = Row { linear, angular, response, mass: Fx::ZERO, impulse: Fx::ZERO };
        row.mass = self.coupling(&row, &row).max(LEAST_RESPONSE).recip();
        row
    }

    /// The speed along `a` that a unit impulse along `b` gives.
    #[inline]
    fn coupling(&self, a: &Row, b: &Row) -> Fx {
        let angular = a.angular[0].wide_dot(b.response[0]) + a.angular[1].wide_dot(b.response[1]);
        (angular + self.linear_mobility.wide(a.linear.dot(b.linear))).round()
    }

    /// Takes enough of `earlier` out of `row` that neither disturbs the other, and returns how much. One pass over
    /// such rows solves them all exactly.
    pub(crate) fn decouple(&self, row: &mut Row, earlier: &Row) -> Fx {
        let share = self.coupling(row, earlier) * earlier.mass;
        let angular = [0, 1].map(|side| row.angular[side] - earlier.angular[side] * share);
        *row = self.row(row.linear - earlier.linear * share, angular);
        share
    }
}

/// Its speed is `linear · (v₀ − v₁) + angular₀ · ω₀ − angular₁ · ω₁`, and a positive impulse raises it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row {
    pub(crate) linear: Vec3,
    pub(crate) angular: [Vec3; 2],
    /// The spin that a unit impulse gives each body.
    pub(crate) response: [Vec3; 2],
    /// The impulse that changes its speed by one.
    pub(crate) mass: Fx,
    /// Gathered over the present substep.
    pub(crate) impulse: Fx,
}

impl Row {
    #[inline(always)]
    fn measure(&self, linear: [Vec3; 2], angular: [Vec3; 2], both: bool) -> Fx {
        let first = self.linear.wide_dot(linear[0] - linear[1]) + self.angular[0].wide_dot(angular[0]);
        (if both { first - self.angular[1].wide_dot(angular[1]) } else { first }).round()
    }

    #[inline(always)]
    pub(crate) fn speed(&self, velocities: &Velocities) -> Fx {
        self.measure(velocities.linear, velocities.spin, velocities.both)
    }

    /// How far the bodies have moved along it in this tick.
    #[inline(always)]
    pub(crate) fn distance(&self, [a, b]: [&Motion; 2]) -> Fx {
        self.measure([a.moved, b.moved], [a.turned, b.turned], true)
    }

    #[inline(always)]
    pub(crate) fn apply(&self, velocities: &mut Velocities, impulse: Fx) {
        if impulse.is_zero() {
            return;
        }
        velocities.linear[0] += self.linear * (impulse * velocities.shares[0]);
        velocities.spin[0] += self.response[0] * impulse;
        if velocities.both {
            velocities.linear[1] -= self.linear * (impulse * velocities.shares[1]);
            velocities.spin[1] -= self.response[1] * impulse;
        }
    }

    /// Changes the gathered impulse to `total`, and applies the difference.
    #[inline(always)]
    pub(crate) fn set_impulse(&mut self, velocities: &mut Velocities, total: Fx) {
        self.apply(velocities, total - self.impulse);
        self.impulse = total;
    }

    /// The total impulse that brings its speed to `-bias`, as far as `softness` asks.
    #[inline(always)]
    pub(crate) fn wanted(&self, velocities: &Velocities, bias: Fx, softness: Option<&Softness>) -> Fx {
        self.stopping(self.speed(velocities) + bias, softness)
    }

    /// The total impulse that takes away a speed along it, as far as `softness` asks.
    #[inline(always)]
    pub(crate) fn stopping(&self, speed: Fx, softness: Option<&Softness>) -> Fx {
        let rigid = self.impulse - self.mass * speed.limit(MOST_STOPPED);
        softness.map_or(rigid, |softness| rigid * softness.firmness).limit(MOST_IMPULSE)
    }
}

/// A constraint that acts as a damped spring: with ω = 2πf, it asks for the speed `−error · ω / (2ζ + hω)` and gives
/// the share `a / (1 + a)` of the impulse that a rigid one would, where `a = hω (2ζ + hω)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Softness {
    pub(crate) bias_rate: Fx,
    pub(crate) firmness: Fx,
}

impl Softness {
    pub(crate) fn new(hertz: Fx, damping_ratio: Fx, seconds: Fx) -> Self {
        let omega = Fx::TAU * hertz;
        let damped = damping_ratio * 2 + seconds * omega;
        let stiffness = seconds * omega * damped;
        Self { bias_rate: omega / damped, firmness: stiffness / (Fx::ONE + stiffness) }
    }
}
