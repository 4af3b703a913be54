//! The bodies in contact, as the lanes read them.
//!
//! Spin is held as rim speed: times the body's longest lever about each axis. Every part of a Jacobian then lies within
//! ±1, whatever the size of the body. Only changes go back to a [`Motion`], so what no contact pushes loses no digits.

use super::reserve;
use crate::collision::{Manifold, Scene};
use crate::fx;
use crate::math::lanes::VectorPair;
use crate::math::{Fx, Vec3};
use crate::solver::Motion;
use alloc::vec::Vec;

/// The most of each part of a velocity or a rim speed, in m/s. The speed along a row then stays below 5,000.
pub(super) const MOST_SPEED: Fx = fx!(512);
/// The most that a rim turns in a tick, in m. With the bodies' travel, a gap then stays within its ±128.
const MOST_TURN: Fx = fx!(8);

#[derive(Clone, Copy, Debug)]
struct Member {
    slot: u16,
    levers: Vec3,
    inverse_levers: Vec3,
    /// Its velocities as they were loaded.
    loaded: VectorPair<18>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Bodies {
    members: Vec<Member>,
    /// By body slot.
    is_member: Vec<bool>,
    /// Velocity and rim speed, by index into the motions.
    pub(super) velocities: Vec<VectorPair<18>>,
    /// The same for how far each has come in this tick.
    pub(super) displacements: Vec<VectorPair<24>>,
}

impl Bodies {
    pub(super) fn reserve(&mut self, bodies: usize) {
        reserve(&mut self.members, bodies);
        reserve(&mut self.is_member, bodies);
        reserve(&mut self.velocities, bodies + 1);
        reserve(&mut self.displacements, bodies + 1);
    }

    /// Lists the bodies of these manifolds.
    pub(super) fn choose(&mut self, manifolds: &[Manifold], scene: &Scene<'_>, motions: &[Motion]) {
        let level = motions.len() - 1;
        self.velocities.resize(motions.len(), VectorPair::ZERO);
        self.displacements.resize(motions.len(), VectorPair::ZERO);
        self.velocities[level] = VectorPair::ZERO;
        self.displacements[level] = VectorPair::ZERO;
        self.is_member.clear();
        self.is_member.resize(level, false);
        self.members.clear();
        for slot in manifolds.iter().flat_map(|manifold| manifold.bodies) {
            if let Some(is_member @ false) = self.is_member.get_mut(usize::from(slot)) {
                *is_member = true;
                let model = scene.model(slot);
                let loaded = VectorPair::ZERO;
                self.members.push(Member { slot, levers: model.levers, inverse_levers: model.inverse_levers, loaded });
            }
        }
    }

    pub(super) fn load_velocities(&mut self, motions: &[Motion]) {
        for member in &mut self.members {
            let motion = &motions[usize::from(member.slot)];
            member.loaded = VectorPair::within([motion.velocity, motion.spin.scale(member.levers)], MOST_SPEED);
        }
        // A loop of its own: copying a row just after its parts were written would wait for each of those writes.
        for member in &self.members {
            self.velocities[usize::from(member.slot)] = member.loaded;
        }
    }

    pub(super) fn load_displacements(&mut self, motions: &[Motion]) {
        for member in &self.members {
            let motion = &motions[usize::from(member.slot)];
            let turned = motion.turned.scale(member.levers).map(|part| part.limit(MOST_TURN));
            self.displacements[usize::from(member.slot)] = VectorPair::new([motion.moved, turned]);
        }
    }

    pub(super) fn store_velocities(&self, motions: &mut [Motion]) {
        for member in &self.members {
            let solved = &self.velocities[usize::from(member.slot)];
            if *solved != member.loaded {
                let [linear, angular] = solved.since(&member.loaded);
                let motion = &mut motions[usize::from(member.slot)];
                motion.velocity += linear;
                motion.spin += angular.scale(member.inverse_levers);
            }
        }
    }
}
