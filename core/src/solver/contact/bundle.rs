//! Contacts that are solved at once, one in each lane.
//!
//! Speeds and impulses have 18 fraction bits, and so lie within ±8,192. Impulses are per unit of the pair's lighter mass,
//! and gathered over one substep. An idle lane is all zeros, between the level and itself.

use crate::collision::Manifold;
use crate::math::Fx;
use crate::math::lanes::{Column, Column3, Flags, LANES};
use bytemuck::Zeroable;

/// The rows of a contact: its points' first, then these.
pub(super) const TANGENTS: [usize; 2] = [4, 5];
pub(super) const TWIST: usize = 6;

/// One of the two bodies.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Side {
    /// The angular part of each row's Jacobian: its lever about each of the body's axes, over the longest there is.
    pub(super) levers: [Column3<30>; 7],
    /// The lighter mass over its own.
    pub(super) share: Column<30>,
    /// The rim speed that a unit impulse at the longest lever gives it, about each axis.
    pub(super) response: Column3<20>,
    /// Keeps what one impulse adds to a rim speed in range.
    pub(super) most_torque: Column<18>,
    /// Indices into the motions.
    pub(super) bodies: [u16; LANES],
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Point {
    /// The impulse that changes its speed by one; zero for a point that the contact lacks.
    pub(super) mass: Column<29>,
    /// The speed that a unit impulse here gives each point.
    pub(super) coupling: [Column<18>; 4],
    pub(super) impulse: Column<18>,
    /// At the start of the tick.
    pub(super) first_gap: Column<24>,
    pub(super) gap: Column<24>,
    /// How fast it closes, until it is stopped.
    pub(super) closing: Column<18>,
    /// Its impulse over the whole tick.
    pub(super) total: Column<18>,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(align(32))]
pub(super) struct Bundle {
    pub(super) sides: [Side; 2],
    pub(super) normal: Column3<30>,
    pub(super) points: [Point; 4],
    /// The most impulse at one point. It keeps a body that is crushed between others in range.
    pub(super) most_impulse: Column<18>,

    pub(super) tangents: [Column3<30>; 2],
    /// One for both directions, so that sliding is resisted straight back whichever way it goes.
    pub(super) tangent_mass: Column<29>,
    pub(super) tangent_impulses: [Column<18>; 2],
    pub(super) twist_mass: Column<29>,
    /// As a force at the radius of the points.
    pub(super) twist_impulse: Column<18>,
    pub(super) friction: Column<27>,
    pub(super) restitution: Column<30>,

    /// Of the spring that parts an overlap: see [`Softness`](crate::solver::row::Softness).
    pub(super) bias_rate: Column<24>,
    pub(super) firmness: Column<30>,
    /// The most speed at which an overlap is parted.
    pub(super) push_out: Column<18>,

    /// An impact's impulse is no guess at the next substep's: repeating it would throw the bodies apart.
    pub(super) is_impact: Flags,
    /// Whether any of its rows has an impulse.
    pub(super) is_loaded: Flags,

    /// How many lanes hold a contact.
    pub(super) used: usize,
    /// The most points that any of them has.
    pub(super) point_count: usize,
    /// 1 if all are against the level, which neither moves nor turns; otherwise 2.
    pub(super) side_count: usize,
}

impl Bundle {
    /// One without contacts. `level` is the index of the level's motion.
    #[inline]
    pub(super) fn new(level: usize) -> Self {
        let mut bundle = Self::zeroed();
        for side in &mut bundle.sides {
            side.bodies = [level as u16; LANES];
        }
        bundle
    }

    pub(super) fn has_impact(&self) -> bool {
        (0..self.used).any(|lane| self.is_impact.get(lane))
    }

    /// The impulse along the normal of one contact.
    pub(super) fn load(&self, lane: usize) -> Fx {
        self.points.iter().map(|point| point.impulse.get(lane)).sum()
    }

    /// Hands one contact's impulses and gaps back to its manifold.
    #[inline]
    pub(super) fn finish(&self, lane: usize, manifold: &mut Manifold) {
        let along = |axis: usize| self.tangents[axis].get(lane) * self.tangent_impulses[axis].get(lane);
        manifold.friction_impulse = along(0) + along(1);
        manifold.twist_impulse = self.twist_impulse.get(lane);
        for (found, point) in manifold.points[..manifold.count].iter_mut().zip(&self.points) {
            found.impulse = point.impulse.get(lane);
            found.gap = point.gap.get(lane);
        }
    }
}
