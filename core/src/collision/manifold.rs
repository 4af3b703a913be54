//! Manifolds: up to four points that share a normal.
//!
//! They are state. While two bodies hardly move against each other, their manifolds are reused as they are, with the
//! gaps that the solver left. Otherwise they are found anew, and take over the old ones' impulses as a warm start.

use crate::math::{Fx, Packed, PackedVec3, Vec3};
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A point within this distance of one of the last tick's, in m, takes over its impulse.
const SAME_POINT: Fx = fx!(0.06);
/// A manifold takes over the impulses of one whose normal is within 11°.
const SIMILAR_NORMAL: Fx = fx!(0.98);

/// A manifold's row in the state. Rows are in order of their bodies, and vectors lie along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct ManifoldState {
    pub(crate) bodies: [u16; 2],
    /// Those that the bodies had when it was found.
    pub(crate) models: [u16; 2],
    pub(crate) normal: PackedVec3<30>,
    /// From the first body's centre of mass to each point.
    arms: [PackedVec3<20>; 4],
    /// From the first body's centre of mass to the second's, when it was found.
    offset: PackedVec3<20>,
    gaps: [Packed<24>; 4],
    /// Over one substep, per unit of `unit_mass`.
    impulses: [Packed<20>; 4],
    friction: PackedVec3<20>,
    twist: Packed<20>,
    rolling: PackedVec3<20>,
    unit_mass: Packed<12>,
    /// How far the bodies have moved against each other since it was found, in m.
    pub(crate) drift: Packed<24>,
    count: u8,
    surface: u8,
    /// 1 from when the bodies first push each other until they part.
    pub(crate) touching: u16,
}

impl ManifoldState {
    /// Manifolds are found anew once their bodies have moved this far against each other, in m. It is less than the
    /// margin within which points are found, so none that was left out can touch before then.
    pub(crate) const MOST_DRIFT: Fx = fx!(0.009765625);

    /// The points that push, in the world, given where the first body is.
    pub(crate) fn pushing_points(&self, position: Vec3) -> impl Iterator<Item = Vec3> {
        let pushing = self.arms.iter().zip(&self.impulses).filter(|(_, impulse)| impulse.get().is_positive());
        pushing.map(move |(arm, _)| position + arm.get())
    }

    pub(crate) fn validate(&self, surface_count: usize) -> Result<(), Invalid> {
        Invalid::range("count", self.count, 1, 4, "")?;
        Invalid::range("surface", usize::from(self.surface), 0, surface_count - 1, "")?;
        Invalid::range("unit_mass", self.unit_mass.get(), Fx::ZERO, Fx::MAX, "kg")?;
        Invalid::range("drift", self.drift.get(), Fx::ZERO, Self::MOST_DRIFT, "m")?;
        let is_unit = (self.normal.get().length() - Fx::ONE).abs() < fx!(0.001);
        Invalid::unless(is_unit, "normal", "is not a unit vector")?;
        Invalid::unless(!self.impulses.iter().any(|impulse| impulse.get().is_negative()), "impulses", "are negative")
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ManifoldPoint {
    /// From each body's centre of mass, along the world's axes.
    pub(crate) arms: [Vec3; 2],
    pub(crate) gap: Fx,
    pub(crate) impulse: Fx,
}

/// A manifold during a tick, with the material and the impulses that the solver works on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Manifold {
    /// The lower slot first. The second may be [`LEVEL`](crate::body::LEVEL).
    pub(crate) bodies: [u16; 2],
    /// From the second body toward the first.
    pub(crate) normal: Vec3,
    /// The level's surface, if the second is the level.
    pub(crate) surface: u8,
    pub(crate) count: usize,
    pub(crate) points: [ManifoldPoint; 4],
    /// How far the bodies have moved against each other since it was found, in m.
    pub(crate) drift: Fx,
    /// Whether these two bodies were already touching in the last tick.
    pub(crate) was_touching: bool,

    pub(crate) friction: Fx,
    pub(crate) restitution: Fx,
    /// The torque against rolling for each unit of load, in m.
    pub(crate) rolling_resistance: Fx,

    /// All its impulses are per unit of this mass, in kg.
    pub(crate) unit_mass: Fx,
    pub(crate) friction_impulse: Vec3,
    pub(crate) twist_impulse: Fx,
    pub(crate) rolling_impulse: Vec3,
}

impl Manifold {
    #[inline]
    pub(crate) fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.count]
    }

    #[inline]
    pub(crate) fn least_gap(&self) -> Fx {
        self.points().iter().fold(Fx::MAX, |least, point| least.min(point.gap))
    }

    /// The normal, pointing into the first body or the second.
    #[inline]
    pub(crate) fn normal_toward(&self, side: usize) -> Vec3 {
        if side == 0 { self.normal } else { -self.normal }
    }

    /// One of the last tick's, as the solver left it.
    #[inline]
    pub(crate) fn reused(row: &ManifoldState) -> Self {
        let offset = row.offset.get();
        let point = |index: usize| {
            let arm = row.arms[index].get();
            ManifoldPoint { arms: [arm, arm - offset], gap: row.gaps[index].get(), impulse: row.impulses[index].get() }
        };
        let mut manifold = Self {
            bodies: row.bodies,
            normal: row.normal.get(),
            surface: row.surface,
            count: row.count.into(),
            points: [point(0), point(1), point(2), point(3)],
            drift: row.drift.get(),
            ..Self::default()
        };
        manifold.recall_friction(row);
        manifold
    }

    /// Takes over the impulses of the most similar of the manifolds that its bodies had in the `last` tick.
    pub(crate) fn recall(&mut self, last: &[ManifoldState]) {
        let alike = last.iter().map(|row| (row.normal.get().dot(self.normal), row)).max_by_key(|alike| alike.0);
        let Some((_, row)) = alike.filter(|alike| alike.0 > SIMILAR_NORMAL) else { return };
        self.recall_friction(row);
        let mut unclaimed = row.impulses.map(Packed::get);
        for point in &mut self.points[..self.count] {
            let distance = |old: usize| (row.arms[old].get() - point.arms[0]).largest();
            let near = (0..4).filter(|&old| unclaimed[old].is_positive() && distance(old) < SAME_POINT);
            if let Some(old) = near.min_by_key(|&old| distance(old)) {
                point.impulse = core::mem::take(&mut unclaimed[old]);
            }
        }
    }

    #[inline]
    fn recall_friction(&mut self, row: &ManifoldState) {
        self.unit_mass = row.unit_mass.get();
        self.friction_impulse = row.friction.get();
        self.twist_impulse = row.twist.get();
        self.rolling_impulse = row.rolling.get();
    }

    /// Makes its impulses per unit of another mass. They never grow: a body that has lost its load must not be thrown.
    #[inline]
    pub(crate) fn set_unit_mass(&mut self, mass: Fx) {
        if self.unit_mass.is_positive() && self.unit_mass < Packed::<12>::new(mass).get() {
            let share = self.unit_mass / mass;
            self.points.iter_mut().for_each(|point| point.impulse *= share);
            self.friction_impulse = self.friction_impulse * share;
            self.twist_impulse *= share;
            self.rolling_impulse = self.rolling_impulse * share;
        }
        self.unit_mass = mass;
    }

    /// The row that the next tick finds.
    #[inline]
    pub(crate) fn state_row(&self, models: [u16; 2], is_touching: bool) -> ManifoldState {
        let mut row = ManifoldState {
            bodies: self.bodies,
            models,
            normal: PackedVec3::new(self.normal),
            offset: PackedVec3::new(self.points[0].arms[0] - self.points[0].arms[1]),
            friction: PackedVec3::new(self.friction_impulse),
            twist: Packed::new(self.twist_impulse),
            rolling: PackedVec3::new(self.rolling_impulse),
            unit_mass: Packed::new(self.unit_mass),
            drift: Packed::new(self.drift.min(ManifoldState::MOST_DRIFT)),
            count: self.count as u8,
            surface: self.surface,
            touching: is_touching.into(),
            ..Zeroable::zeroed()
        };
        for (index, point) in self.points().iter().enumerate() {
            row.arms[index] = PackedVec3::new(point.arms[0]);
            row.gaps[index].set(point.gap);
            row.impulses[index].set(point.impulse);
        }
        row
    }
}
