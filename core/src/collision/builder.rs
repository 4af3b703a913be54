//! From the touches between two bodies' parts, or a body's and the level's, to their manifolds.

use super::Scene;
use super::manifold::{Manifold, ManifoldPoint};
use super::narrow::{Narrow, Sweep, Touch};
use crate::body::{LEVEL, Layers};
use crate::fx;
use crate::geometry::{Bounds, Figure, Floor, Nearby, Region};
use crate::math::{Fx, Vec3};
use crate::work::{Meter, price};
use alloc::vec::Vec;
use core::cell::Cell;

/// Points whose normals are within 2.5° share a manifold.
const SAME_NORMAL: Fx = fx!(0.999);
/// A point gets a manifold of its own, however, if the shared normal would misjudge a tick's travel by this much, in m.
/// A fast body would otherwise sink in, tick by tick.
const MOST_SINKING: Fx = fx!(0.0003);
/// The most normals that are told apart while touches are gathered. Points with yet another join the nearest.
const MOST_GROUPS: usize = 48;
/// A point that lies no further than this outside a solid, in m, is covered by it.
const COVERED: Fx = fx!(0.005);
/// A point within this distance of one that its manifold already has, in m, is left out.
const LEAST_SPACING: Fx = fx!(0.002);
/// Touches whose gaps are within this of the least, in m, count as equally deep.
const EQUALLY_DEEP: Fx = fx!(0.003);
/// The most touches between two bodies that their manifolds are chosen from. Later ones are left out.
const MOST_TOUCHES: usize = 16_384;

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
        Self { narrow: Narrow::default(), groups: Vec::with_capacity(MOST_GROUPS), touches: Vec::with_capacity(512) }
    }
}

/// Takes so many from an allowance of tests, unless fewer are left.
#[inline]
fn allow(tests_left: &Cell<usize>, tests: usize) -> bool {
    tests_left.get().checked_sub(tests).map(|left| tests_left.set(left)).is_some()
}

/// Whether a figure stays above the plane `normal · p = height` for the whole tick, and whether it stays below.
#[inline]
fn stays_clear(figure: &Figure<'_>, normal: Vec3, height: Fx, sweep: Sweep) -> [bool; 2] {
    let (low, high) = figure.span(normal);
    let change = normal.dot(sweep.travel);
    [low - height + change.min(Fx::ZERO) > sweep.margin, height - high - change.max(Fx::ZERO) > sweep.margin]
}

impl ManifoldBuilder {
    /// The most manifolds between two bodies. Of more, those whose normals are most alike are merged.
    pub(crate) const MOST_FOR_A_PAIR: usize = 6;

    /// Adds the manifolds between a body and the level. Once no `tests_left` remain, it meets only planes.
    pub(crate) fn with_level(
        &mut self,
        scene: &Scene<'_>,
        slot: u16,
        nearby: &mut Nearby,
        tests_left: &Cell<usize>,
        manifolds: &mut Vec<Manifold>,
    ) {
        let (body, model, placement) = scene.body(slot);
        if scene.mask(slot) & Layers::LEVEL == 0 {
            return;
        }
        let origin = body.pose.position;
        let sweep = Sweep { travel: placement.travel, margin: placement.margin };
        let work = scene.work();
        'parts: for part in &model.parts {
            if !work.spend(nearby.len(), price::ROW) {
                break;
            }
            let figure = part.placed(Vec3::ZERO, &placement.basis);
            let around = part.box_around(&figure);
            for plane in &scene.scenery.level.planes {
                let height = plane.normal.dot(plane.point - origin);
                if around.as_ref().is_some_and(|around| stays_clear(around, plane.normal, height, sweep)[0]) {
                    self.narrow.count(2 * figure.span_dots(), price::DOT);
                    continue;
                }
                self.narrow.against_plane(&figure, plane.normal, height, sweep);
                self.keep(sweep, |_| plane.surface);
            }
            if !self.narrow.pay(work) {
                break;
            }
            if nearby.len() == 0 {
                continue;
            }
            let (centre, reach) = around.as_ref().unwrap_or(&figure).extent();
            let bounds = Bounds::swept(origin + centre, reach + Vec3::splat(sweep.margin), sweep.travel);
            let bounds = bounds.intersection(placement.bounds);
            for solid in nearby.solids(bounds).take_while(|_| allow(tests_left, 1)) {
                let (convex, surface) = scene.scenery.solid(solid);
                let other = convex.seen_from(origin);
                self.narrow.collide(&figure, &other, sweep, None);
                self.narrow.follow_capsule(&figure, &other);
                let in_a_solid = |point: Vec3| {
                    let others = nearby.solids(bounds).filter(|&each| each != solid);
                    let mut others = others.take_while(|_| allow(tests_left, 1));
                    work.spend(nearby.len(), price::ROW)
                        && others.any(|each| {
                            let cover = scene.scenery.solid(each).0.seen_from(origin);
                            !work.spend(1, cover.test_price()) || cover.holds(point, COVERED)
                        })
                };
                self.narrow.avoid_seams(&figure, &other, sweep, |point| {
                    let planes = &scene.scenery.level.planes;
                    work.charge(planes.len(), price::DOT);
                    planes.iter().any(|plane| plane.normal.dot(origin + point - plane.point) <= COVERED)
                        || in_a_solid(point)
                });
                self.keep(sweep, |_| surface);
                if !self.narrow.pay(work) {
                    break 'parts;
                }
            }
            // Nearly every triangle is the road, well below the chassis.
            let up = placement.basis.y;
            let lowest = part.centre.y - part.reach().y + up.dot(sweep.travel).min(Fx::ZERO) - sweep.margin;
            let floor = Floor::new(origin, up, lowest);
            scene.scenery.pick(nearby, &Region { floor: Some(floor), ..Region::new(bounds) });
            for triangle in nearby.picked() {
                let [a, b, c] = triangle.corners;
                if floor.is_above(a) & floor.is_above(b) & floor.is_above(c) {
                    continue;
                }
                if !allow(tests_left, 1) {
                    break;
                }
                if !work.spend(figure.span_dots(), price::DOT) {
                    break 'parts;
                }
                let normal = triangle.normal;
                let height = triangle.normal.dot(triangle.corners[0] - origin);
                let is_clear = |figure: &Figure<'_>| stays_clear(figure, normal, height, sweep) != [false; 2];
                if around.as_ref().is_some_and(is_clear) || is_clear(&figure) {
                    continue;
                }
                let other = Figure::Triangle { corners: triangle.corners.map(|corner| corner - origin), normal };
                self.narrow.collide(&figure, &other, sweep, Some(triangle.real_edges));
                self.narrow.follow_capsule(&figure, &other);
                self.keep(sweep, |point| scene.scenery.surface_at(triangle.paint, origin + point));
                if !self.narrow.pay(work) {
                    break 'parts;
                }
            }
        }
        self.merge_groups(sweep, work);
        self.finish([slot, LEVEL], Vec3::ZERO, manifolds, work);
    }

    /// Adds the manifolds between two bodies, if enough `tests_left` remain for all their parts.
    pub(crate) fn between(
        &mut self,
        scene: &Scene<'_>,
        slots: [u16; 2],
        tests_left: &Cell<usize>,
        manifolds: &mut Vec<Manifold>,
    ) {
        let [(a, model_a, place_a), (b, model_b, place_b)] = slots.map(|slot| scene.body(slot));
        if !allow(tests_left, model_a.parts.len() * model_b.parts.len()) {
            return;
        }
        let sweep = Sweep { travel: place_a.travel - place_b.travel, margin: place_a.margin + place_b.margin };
        let offset = b.pose.position - a.pose.position;
        for part_a in &model_a.parts {
            let figure = part_a.placed(Vec3::ZERO, &place_a.basis);
            for part_b in &model_b.parts {
                let other = part_b.placed(offset, &place_b.basis);
                self.narrow.collide(&figure, &other, sweep, None);
                self.narrow.follow_capsule(&figure, &other);
                self.keep(sweep, |_| 0);
            }
            if !self.narrow.pay(scene.work()) {
                break;
            }
        }
        self.merge_groups(sweep, scene.work());
        self.finish(slots, offset, manifolds, scene.work());
    }

    /// Files what the narrow phase has just found, all of which has one normal.
    #[inline]
    fn keep(&mut self, sweep: Sweep, surface_at: impl FnOnce(Vec3) -> u8) {
        let Some(first) = self.narrow.touches.first().filter(|_| self.touches.len() < MOST_TOUCHES) else { return };
        let likeness = |group: usize| self.groups[group].0.dot(first.normal);
        let nearest = (0..self.groups.len()).max_by_key(|&group| likeness(group));
        let sinking = |group: usize| (self.groups[group].0 - first.normal).dot(sweep.travel).abs();
        let group = match nearest {
            Some(group)
                if likeness(group) > SAME_NORMAL && sinking(group) < MOST_SINKING
                    || self.groups.len() == MOST_GROUPS =>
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

    /// Merges the two groups whose normals are most alike, until few enough are left. The normal that stays is the one
    /// that the sweep runs harder into, so a body on a finely faceted curve is turned early rather than sunk.
    #[inline]
    fn merge_groups(&mut self, sweep: Sweep, work: &Meter) {
        while self.groups.len() > Self::MOST_FOR_A_PAIR {
            let count = self.groups.len();
            work.charge(count * count / 2 + self.touches.len(), price::DOT);
            let pairs = (0..count).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
            let likeness = |&(earlier, later): &(usize, usize)| self.groups[earlier].0.wide_dot(self.groups[later].0);
            let Some((earlier, later)) = pairs.max_by_key(likeness) else { return };
            let removed = self.groups.remove(later);
            if removed.0.dot(sweep.travel) < self.groups[earlier].0.dot(sweep.travel) {
                self.groups[earlier] = removed;
            }
            for (group, _) in &mut self.touches {
                *group = if *group == later { earlier } else { *group - usize::from(*group > later) };
            }
        }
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
                if manifold.points().iter().all(|point| (point.arms[0] - arms[0]).largest() > LEAST_SPACING) {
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
    let deep = touches.clone().map(|touch| touch.gap).min().unwrap_or_default() + EQUALLY_DEEP;
    let first = touches.clone().filter(|touch| touch.gap <= deep).max_by_key(|touch| place(touch).wide_dot(SKEW));
    let start = first.map(place).unwrap_or_default();
    let second = touches.clone().max_by_key(|touch| (place(touch) - start).wide_dot(place(touch) - start));
    let across = (second.map(place).unwrap_or_default() - start).cross(normal);
    let side = |touch: &&Touch| (place(touch) - start).wide_dot(across);
    [first, touches.clone().max_by_key(side), second, touches.min_by_key(side)]
}
