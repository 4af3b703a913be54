//! Contact constraints, solved several at a time on the lanes.
//!
//! A contact has a row for each of its points, and friction once, at the middle of the points: two rows and a twist.
//! Contacts that share no body are packed into bundles, which are solved one after another.

// Each module uses only those above it.
mod bodies;
mod bundle;
mod colouring;

mod rolling_resistance;
mod rows;

mod passes;
mod prepare;

use super::substep::Pass;
use super::{Motion, Pair, Substep};
use crate::collision::{Manifold, Scene};
use crate::math::lanes::LANES;
use crate::math::{Fx, Lanes, Vec3};
use alloc::vec::Vec;
use bodies::Bodies;
use bundle::Bundle;
use colouring::{Colouring, Place};
use passes::{Bounce, Solve, WarmStart};
use prepare::{Geometry, Prepare};
use rolling_resistance::RollingResistance;

/// All the contacts of one tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contacts {
    lanes: Lanes,
    colouring: Colouring,
    /// By manifold.
    places: Vec<Place>,
    bundles: Vec<Bundle>,
    bodies: Bodies,
    rolling: Vec<RollingResistance>,
}

/// What a contact did in one tick.
pub(crate) struct Outcome {
    /// Along the normal at each point, per unit of the pair's lighter mass.
    impulses: [Fx; 4],
    /// How fast the points that pushed were closing, at most.
    pub(crate) closing: Fx,
}

impl Outcome {
    /// Along the normal, per unit of the pair's lighter mass.
    pub(crate) fn impulse(&self) -> Fx {
        self.impulses.into_iter().sum()
    }

    /// The middle of the push, from the first body's centre of mass.
    pub(crate) fn arm(&self, manifold: &Manifold) -> Vec3 {
        let moment: Vec3 = manifold.points().iter().zip(self.impulses).map(|(point, push)| point.arms[0] * push).sum();
        moment * self.impulse().recip()
    }
}

impl Contacts {
    /// Takes the memory for so many contacts among so many bodies.
    pub(crate) fn reserve(&mut self, contacts: usize, bodies: usize) {
        self.colouring.reserve(contacts, bodies);
        self.bodies.reserve(bodies);
        reserve(&mut self.places, contacts);
        // Half-full bundles, and a few for the last colours, which are nearly empty.
        reserve(&mut self.bundles, 2 * contacts / LANES + 4);
        reserve(&mut self.rolling, contacts / 2);
    }

    /// Makes a constraint of each manifold, warm-started from its impulses.
    pub(crate) fn prepare(
        &mut self,
        lanes: Lanes,
        manifolds: &mut [Manifold],
        scene: &Scene<'_>,
        motions: &[Motion],
        substep: &Substep,
    ) {
        self.lanes = lanes;
        self.bundles.clear();
        self.rolling.clear();
        if manifolds.is_empty() {
            return;
        }
        self.bodies.choose(manifolds, scene, motions);
        self.bodies.load_velocities(motions);
        let mut geometry = Geometry::default();
        for members in self.colouring.pack(manifolds, motions, &mut self.places) {
            let index = self.bundles.len();
            self.bundles.push(Bundle::new(motions.len() - 1));
            let bundle = &mut self.bundles[index];
            for member in members {
                let manifold = &mut manifolds[member.manifold()];
                let pair = Pair::new(motions, manifold.bodies);
                manifold.set_unit_mass(pair.mass);
                geometry.add(bundle, manifold, &pair, scene, motions, substep);
                if manifold.rolling_resistance.is_positive() {
                    self.rolling.push(RollingResistance::new(member.manifold(), manifold, pair, scene, motions));
                }
            }
            lanes.run(Prepare { bundle, geometry: &geometry, bodies: &self.bodies });
        }
    }

    pub(super) fn warm_start(&mut self, motions: &mut [Motion]) {
        if self.bundles.is_empty() {
            return;
        }
        for resistance in &self.rolling {
            resistance.warm_start(motions);
        }
        self.bodies.load_velocities(motions);
        self.lanes.run(WarmStart { bundles: &self.bundles, bodies: &mut self.bodies });
        self.bodies.store_velocities(motions);
    }

    pub(super) fn solve(&mut self, motions: &mut [Motion], substep: &Substep, pass: Pass) {
        if self.bundles.is_empty() {
            return;
        }
        for resistance in &mut self.rolling {
            let Place { bundle, lane } = self.places[resistance.manifold];
            resistance.solve(motions, self.bundles[usize::from(bundle)].load(lane.into()));
        }
        if pass != Pass::Solve {
            self.bodies.load_displacements(motions);
        }
        self.bodies.load_velocities(motions);
        self.lanes.run(Solve { bundles: &mut self.bundles, bodies: &mut self.bodies, rate: substep.rate, pass });
        self.bodies.store_velocities(motions);
    }

    /// Sends the points that struck back at a share of the speed that they came with.
    pub(super) fn bounce(&mut self, motions: &mut [Motion]) {
        if self.bundles.iter().any(Bundle::has_impact) {
            self.bodies.load_velocities(motions);
            self.lanes.run(Bounce { bundles: &mut self.bundles, bodies: &mut self.bodies });
            self.bodies.store_velocities(motions);
        }
    }

    /// Hands the impulses and gaps back to the manifolds that the contacts were made from.
    pub(crate) fn finish(&self, manifolds: &mut [Manifold]) {
        for (manifold, place) in manifolds.iter_mut().zip(&self.places) {
            self.bundles[usize::from(place.bundle)].finish(place.lane.into(), manifold);
        }
        for resistance in &self.rolling {
            manifolds[resistance.manifold].rolling_impulse = resistance.impulse();
        }
    }

    /// What the contact of the manifold with an index did, if it pushed at all.
    pub(crate) fn outcome(&self, manifold: usize) -> Option<Outcome> {
        let Place { bundle, lane } = self.places[manifold];
        let lane = usize::from(lane);
        let points = &self.bundles[usize::from(bundle)].points;
        let pushed = points.iter().filter(|point| point.total.get(lane).is_positive());
        let closing = pushed.map(|point| point.closing.get(lane)).max()?;
        Some(Outcome { impulses: points.each_ref().map(|point| point.total.get(lane)), closing })
    }
}

fn reserve<T>(buffer: &mut Vec<T>, capacity: usize) {
    buffer.reserve(capacity.saturating_sub(buffer.len()));
}
