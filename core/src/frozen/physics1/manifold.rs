//! Manifolds: up to four points that share a normal, remembered from tick to tick for warm starting.

use crate::body::{LEVEL, Layers};
use crate::collision::Scene;
use crate::collision::narrow::{Narrow, Sweep, Touch};
use crate::fx;
use crate::geometry::{Bounds, Figure, Nearby};
use crate::math::{Basis, Fx, Packed, PackedVec3, Pose, Vec3};
use crate::work::{Meter, price};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Points whose normals are within 2.5° share a manifold.
const SAME_NORMAL: Fx = fx!(0.999);
/// Unless the other's normal would misjudge a tick's travel by this much, in m: a fast body would sink in, tick by tick.
const MOST_DRIFT: Fx = fx!(0.0003);
/// The most manifolds between two bodies. Points with yet another normal join the nearest.
const MOST_FOR_A_PAIR: usize = 6;
/// A point within this distance of one of the last tick's, in m, takes over its impulse.
const SAME_POINT: Fx = fx!(0.06);

/// A manifold's row in the state, from when its bodies first push each other until they part. Rows are in order of their bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct ContactState {
    pub(crate) bodies: [u16; 2],
    pub(crate) normal: PackedVec3<30>,
    /// In the first body's frame.
    pub(crate) points: [PackedVec3<20>; 4],
    /// Impulses over one substep, per unit of the lighter body's mass.
    pub(crate) impulses: [Packed<20>; 4],
    pub(crate) friction: PackedVec3<20>,
    pub(crate) twist: Packed<20>,
}

impl ContactState {
    /// The points that push, in the world, given the first body's pose.
    pub(crate) fn pushing_points(&self, pose: Pose) -> impl Iterator<Item = Vec3> {
        let pushing = self.points.iter().zip(&self.impulses).filter(|(_, impulse)| impulse.get().is_positive());
        pushing.map(move |(point, _)| pose.to_world(point.get()))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ManifoldPoint {
    /// From each body's centre of mass, along the world's axes.
    pub(crate) arms: [Vec3; 2],
    pub(crate) gap: Fx,
    pub(crate) impulse: Fx,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Manifold {
    /// The lower slot first. The second may be [`LEVEL`].
    pub(crate) bodies: [u16; 2],
    /// From the second body toward the first.
    pub(crate) normal: Vec3,
    /// The level's surface, if the second is the level.
    pub(crate) surface: u8,
    pub(crate) count: usize,
    pub(crate) points: [ManifoldPoint; 4],
    pub(crate) friction_impulse: Vec3,
    pub(crate) twist_impulse: Fx,
    /// Whether these two bodies were already touching in the last tick.
    pub(crate) was_touching: bool,
}

impl Manifold {
    pub(crate) fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.count]
    }

    /// Takes over the impulses of the most similar manifold of the last tick. `basis` is the first body's.
    pub(crate) fn recall(&mut self, last: &[ContactState], basis: &Basis) {
        let first = last.partition_point(|row| row.bodies < self.bodies);
        let bodies = self.bodies;
        let same_pair = || last[first..].iter().take_while(move |row| row.bodies == bodies);
        self.was_touching = same_pair().next().is_some();
        let alike = same_pair().map(|row| (row.normal.get().dot(self.normal), row)).max_by_key(|alike| alike.0);
        let Some((_, row)) = alike.filter(|alike| alike.0 > fx!(0.98)) else { return };
        (self.friction_impulse, self.twist_impulse) = (row.friction.get(), row.twist.get());
        let mut unclaimed = row.impulses.map(Packed::get);
        for point in &mut self.points[..self.count] {
            let local = basis.to_local(point.arms[0]);
            let near =
                |&old: &usize| unclaimed[old].is_positive() && (row.points[old].get() - local).largest() < SAME_POINT;
            if let Some(old) = (0..4).find(near) {
                point.impulse = core::mem::take(&mut unclaimed[old]);
            }
        }
    }

    /// The row that the next tick recalls it by.
    pub(crate) fn to_state(self, basis: &Basis) -> ContactState {
        let mut row = ContactState {
            bodies: self.bodies,
            normal: PackedVec3::new(self.normal),
            friction: PackedVec3::new(self.friction_impulse),
            twist: Packed::new(self.twist_impulse),
            ..Zeroable::zeroed()
        };
        for (index, point) in self.points().iter().enumerate() {
            row.points[index] = PackedVec3::new(basis.to_local(point.arms[0]));
            row.impulses[index].set(point.impulse);
        }
        row
    }
}

/// Gathers the touches between two bodies, whatever parts and triangles they come from, into few manifolds.
#[derive(Clone, Debug)]
pub(crate) struct ManifoldBuilder {
    pub(crate) narrow: Narrow,
    /// The normal and surface of each manifold so far.
    groups: Vec<(Vec3, u8)>,
    touches: Vec<(usize, Touch)>,
}

impl Default for ManifoldBuilder {
    fn default() -> Self {
        Self {
            narrow: Narrow::default(),
            groups: Vec::with_capacity(MOST_FOR_A_PAIR),
            touches: Vec::with_capacity(512),
        }
    }
}

impl ManifoldBuilder {
    /// Adds the manifolds between a body and the level.
    pub(crate) fn with_level(&mut self, scene: &Scene<'_>, slot: u16, nearby: &Nearby, manifolds: &mut Vec<Manifold>) {
        let (body, model, placement) = scene.body(slot);
        if model.material.mask & Layers::LEVEL == 0 {
            return;
        }
        let (origin, sweep) = (body.pose.position, Sweep { travel: placement.travel, margin: placement.margin });
        let work = scene.work();
        'parts: for part in &model.parts {
            if !work.spend(nearby.len(), price::ROW) {
                break;
            }
            let figure = part.placed(Vec3::ZERO, &placement.basis);
            for plane in &scene.scenery.level.planes {
                self.narrow.against_plane(&figure, plane.normal, plane.normal.dot(plane.point - origin), sweep);
                self.keep(sweep, |_| plane.surface);
            }
            if !self.narrow.pay(work) {
                break;
            }
            let (centre, reach) = figure.extent();
            let bounds = Bounds::swept(origin + centre, reach + Vec3::splat(sweep.margin), sweep.travel);
            let bounds = bounds.intersection(placement.bounds);
            for solid in nearby.solids(bounds) {
                let (convex, surface) = scene.scenery.solid(solid);
                let other = convex.seen_from(origin);
                self.narrow.collide(&figure, &other, sweep, None);
                self.narrow.avoid_covered(&figure, &other, sweep, |point| {
                    let mut others = nearby.solids(bounds).filter(|&each| each != solid);
                    work.spend(nearby.len(), price::ROW)
                        && others.any(|each| {
                            let cover = scene.scenery.solid(each).0.seen_from(origin);
                            !work.spend(1, cover.test_price()) || cover.holds(point, fx!(0.005))
                        })
                });
                self.keep(sweep, |_| surface);
                if !self.narrow.pay(work) {
                    break 'parts;
                }
            }
            for triangle in nearby.triangles(bounds) {
                if !work.spend(figure.span_dots(), price::DOT) {
                    break 'parts;
                }
                // Nearly always the road, well below the chassis: rule that out before anything else.
                let (normal, height) = (triangle.normal, triangle.normal.dot(triangle.corners[0] - origin));
                let ((low, high), change) = (figure.span(normal), normal.dot(sweep.travel));
                if (low - height + change.min(Fx::ZERO)).max(height - high - change.max(Fx::ZERO)) > sweep.margin {
                    continue;
                }
                let other = Figure::Triangle { corners: triangle.corners.map(|corner| corner - origin), normal };
                self.narrow.collide(&figure, &other, sweep, Some(triangle.real_edges.all_sharp()));
                self.keep(sweep, |point| scene.scenery.surface_at(triangle.paint, origin + point));
                if !self.narrow.pay(work) {
                    break 'parts;
                }
            }
        }
        self.finish([slot, LEVEL], Vec3::ZERO, manifolds, work);
    }

    /// Adds the manifolds between two bodies.
    pub(crate) fn between(&mut self, scene: &Scene<'_>, slots: [u16; 2], manifolds: &mut Vec<Manifold>) {
        let [(a, model_a, place_a), (b, model_b, place_b)] = slots.map(|slot| scene.body(slot));
        let sweep = Sweep { travel: place_a.travel - place_b.travel, margin: place_a.margin + place_b.margin };
        let offset = b.pose.position - a.pose.position;
        for part_a in &model_a.parts {
            let figure = part_a.placed(Vec3::ZERO, &place_a.basis);
            for part_b in &model_b.parts {
                self.narrow.collide(&figure, &part_b.placed(offset, &place_b.basis), sweep, None);
                self.keep(sweep, |_| 0);
            }
            if !self.narrow.pay(scene.work()) {
                break;
            }
        }
        self.finish(slots, offset, manifolds, scene.work());
    }

    /// Files what the narrow phase has just found, all of which has one normal.
    #[inline]
    fn keep(&mut self, sweep: Sweep, surface_at: impl FnOnce(Vec3) -> u8) {
        let Some(first) = self.narrow.touches.first() else { return };
        let likeness = |group: usize| self.groups[group].0.dot(first.normal);
        let nearest = (0..self.groups.len()).max_by_key(|&group| likeness(group));
        let drift = |group: usize| (self.groups[group].0 - first.normal).dot(sweep.travel).abs();
        let group = match nearest {
            Some(group)
                if likeness(group) > SAME_NORMAL && drift(group) < MOST_DRIFT
                    || self.groups.len() == MOST_FOR_A_PAIR =>
            {
                group
            }
            _ => {
                self.groups.push((first.normal, surface_at(first.point)));
                self.groups.len() - 1
            }
        };
        self.narrow.count(self.narrow.touches.len(), price::TOUCH);
        self.touches.extend(self.narrow.touches.iter().map(|&touch| (group, touch)));
    }

    fn members(&self, group: usize) -> impl Iterator<Item = &Touch> + Clone {
        self.touches.iter().filter(move |touch| touch.0 == group).map(|touch| &touch.1)
    }

    /// Whether a group could only be reached through a face that the body meets first: the buried side of the next box
    /// in a wall, say, when the body comes at the wall at an angle.
    fn is_hidden(&self, group: usize) -> bool {
        /// How far a point may stand proud of that face, in m.
        const FLUSH: Fx = fx!(0.002);
        (0..self.groups.len()).filter(|&other| other != group).any(|other| {
            self.members(other).min_by_key(|touch| touch.gap).is_some_and(|first| {
                let height = first.normal.dot(first.point - first.advance) - first.gap;
                self.members(group).all(|touch| {
                    touch.advance.largest() > first.advance.largest()
                        && touch.normal.dot(first.normal) < Fx::HALF
                        && first.normal.dot(touch.point) < height + FLUSH
                })
            })
        })
    }

    /// `offset` leads from the first body to the second.
    fn finish(&mut self, bodies: [u16; 2], offset: Vec3, manifolds: &mut Vec<Manifold>, work: &Meter) {
        if !self.groups.is_empty() && !work.spend(self.groups.len(), price::MANIFOLD) {
            self.groups.clear();
        }
        for (group, &(normal, surface)) in self.groups.iter().enumerate().filter(|group| !self.is_hidden(group.0)) {
            let members = self.members(group);
            let mut manifold = Manifold { bodies, normal, surface, ..Manifold::default() };
            for touch in widest_four(members, normal).into_iter().flatten() {
                let arms = [touch.point - touch.advance, touch.point - offset];
                if manifold.points().iter().all(|point| (point.arms[0] - arms[0]).largest() > fx!(0.002)) {
                    manifold.points[manifold.count] = ManifoldPoint { arms, gap: touch.gap, impulse: Fx::ZERO };
                    manifold.count += 1;
                }
            }
            manifolds.push(manifold);
        }
        self.groups.clear();
        self.touches.clear();
    }
}

/// One of the deepest touches, the furthest from it, and the furthest on either side of the line between those.
fn widest_four<'a>(touches: impl Iterator<Item = &'a Touch> + Clone, normal: Vec3) -> [Option<&'a Touch>; 4] {
    if touches.clone().nth(4).is_none() {
        let mut touches = touches;
        return [(); 4].map(|()| touches.next());
    }
    // Among the nearly deepest, the outermost along a skew line: noise in depth must not change the choice.
    const SKEW: Vec3 = crate::vec3!(0.83, 0.47, 0.29);
    let place = |touch: &Touch| touch.point - touch.advance;
    let deep = touches.clone().map(|touch| touch.gap).min().unwrap_or_default() + fx!(0.003);
    let first = touches.clone().filter(|touch| touch.gap <= deep).max_by_key(|touch| place(touch).wide_dot(SKEW));
    let start = first.map(place).unwrap_or_default();
    let second = touches.clone().max_by_key(|touch| (place(touch) - start).wide_dot(place(touch) - start));
    let across = (second.map(place).unwrap_or_default() - start).cross(normal);
    let side = |touch: &&Touch| (place(touch) - start).wide_dot(across);
    [first, touches.clone().max_by_key(side), second, touches.min_by_key(side)]
}
