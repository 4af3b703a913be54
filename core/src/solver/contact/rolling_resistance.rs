//! What soft ground takes from a round body: a torque against its spin, of the coefficient times its load and radius.

use crate::collision::{Manifold, Scene};
use crate::fx;
use crate::math::{Basis, Fx, Vec3};
use crate::solver::row::LEAST_RESPONSE;
use crate::solver::{Motion, Pair};

/// The most angular impulse, per unit of mass, in m²/s.
const MOST_IMPULSE: Fx = fx!(2000);
/// The most spin that is stopped at once, in rad/s. It keeps the product with the mass in range.
const MOST_STOPPED: Fx = fx!(500);

#[derive(Clone, Debug)]
pub(super) struct RollingResistance {
    /// The index of its contact's manifold.
    pub(super) manifold: usize,
    pair: Pair,
    bases: [Basis; 2],
    /// The impulse that changes the relative spin by one at most, about any axis.
    mass: Fx,
    /// The torque for each unit of load, in m.
    lever: Fx,
    /// About the world's axes, over the present substep.
    impulse: Vec3,
}

impl RollingResistance {
    pub(super) fn new(index: usize, manifold: &Manifold, pair: Pair, scene: &Scene<'_>, motions: &[Motion]) -> Self {
        let mobility = |side: usize| motions[pair.indices[side]].inverse_inertia.largest() * pair.shares[side];
        let basis = |index: usize| scene.placements.get(index).map_or(Basis::IDENTITY, |placement| placement.basis);
        Self {
            manifold: index,
            pair,
            bases: pair.indices.map(basis),
            mass: (mobility(0) + mobility(1)).max(LEAST_RESPONSE).recip(),
            lever: manifold.rolling_resistance,
            impulse: manifold.rolling_impulse,
        }
    }

    pub(super) fn impulse(&self) -> Vec3 {
        self.impulse
    }

    pub(super) fn warm_start(&self, motions: &mut [Motion]) {
        self.apply(motions, self.impulse);
    }

    /// `load` is the contact's impulse along its normal.
    pub(super) fn solve(&mut self, motions: &mut [Motion], load: Fx) {
        let [first, second] = [0, 1].map(|side| self.bases[side].to_world(motions[self.pair.indices[side]].spin));
        let spin = (first - second).map(|part| part.limit(MOST_STOPPED));
        let wanted = (self.impulse - spin * self.mass).limit((load * self.lever).min(MOST_IMPULSE));
        self.apply(motions, wanted - self.impulse);
        self.impulse = wanted;
    }

    fn apply(&self, motions: &mut [Motion], impulse: Vec3) {
        for (side, impulse) in [impulse, -impulse].into_iter().enumerate() {
            let motion = &mut motions[self.pair.indices[side]];
            motion.spin += self.bases[side].to_local(impulse * self.pair.shares[side]).scale(motion.inverse_inertia);
            motion.restrain();
        }
    }
}
