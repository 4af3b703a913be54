//! Parting bodies that were put down inside each other.
//!
//! Their shortest way out is often up, which would pile them into a tower. So if the way out to one side is not much
//! longer, they take that.

use super::Scene;
use super::manifold::{Manifold, ManifoldPoint};
use crate::fx;
use crate::math::{Fx, Vec3};
use alloc::vec::Vec;

/// Bodies that overlap by more than this, in m, are inside each other rather than touching.
pub(crate) const DEEP_OVERLAP: Fx = fx!(0.1);
/// How many times longer the way to one side may be.
const MOST_DETOUR: i32 = 4;
/// The cosine of 45°, which tells up from sideways.
const STEEP: Fx = fx!(0.7);

/// Replaces the manifolds from `first` on, which are of one pair of bodies, if those should part sideways.
#[inline]
pub(crate) fn part_sideways(scene: &Scene<'_>, gravity: Vec3, manifolds: &mut Vec<Manifold>, first: usize) {
    let deep = manifolds[first..].iter().filter(|manifold| manifold.least_gap() < -DEEP_OVERLAP);
    if let Some(sideways) = deep.min_by_key(|it| it.least_gap()).and_then(|it| sideways_manifold(scene, gravity, it)) {
        manifolds.truncate(first);
        manifolds.push(sideways);
    }
}

/// One that pushes level, through both centres of mass, so that neither body is lifted or turned.
#[cold]
fn sideways_manifold(scene: &Scene<'_>, gravity: Vec3, found: &Manifold) -> Option<Manifold> {
    let down = gravity.normalized()?;
    let depth = -found.least_gap();
    let bodies = found.bodies.map(|slot| scene.body(slot));
    let [middle, other_middle] =
        bodies.map(|(body, model, placement)| body.pose.position + placement.basis.to_world(model.middle));
    let apart = middle - other_middle;
    // One that has sunk into the top of the other belongs on top.
    let is_beside = apart.dot(down).abs() < depth;
    if found.normal.dot(down).abs() < STEEP || !is_beside || bodies.iter().any(|(_, model, _)| model.is_platform()) {
        return None;
    }

    let axes = bodies.iter().flat_map(|(_, _, placement)| [placement.basis.x, placement.basis.y, placement.basis.z]);
    let level_axes = axes.filter(|axis| axis.dot(down).abs() < STEEP);
    let ways = level_axes.filter_map(|axis| (axis - down * axis.dot(down)).normalized()).map(|axis| {
        let reach = bodies.map(|(_, model, placement)| placement.basis.to_local(axis).abs().dot(model.half_size));
        let along = apart.dot(axis);
        (reach[0] + reach[1] - along.abs(), if along.is_negative() { -axis } else { axis })
    });
    let (overlap, normal) = ways.min_by_key(|way| way.0).filter(|way| way.0 <= depth * MOST_DETOUR)?;
    let mut manifold = Manifold { bodies: found.bodies, normal, count: 1, ..Manifold::default() };
    manifold.points[0] = ManifoldPoint { gap: -overlap, ..ManifoldPoint::default() };
    Some(manifold)
}
