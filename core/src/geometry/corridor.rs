//! Finding the pieces of the level that a moving box may meet.

use super::terrain::{Patch, halve};
use super::{Bounds, Figure, Paint, Ray, Scenery, Triangle};
use crate::math::{Fx, Vec3};
use crate::work::price;

/// The space that a box passes through as its middle follows a ray.
#[derive(Clone, Copy)]
pub(crate) struct Corridor {
    pub(crate) ray: Ray,
    /// Half the size of the box, along the world's axes.
    pub(crate) reach: Vec3,
}

impl Corridor {
    pub(crate) fn meets(&self, bounds: &Bounds) -> bool {
        let [low, high] = bounds.corners();
        self.ray.meets(&Bounds::between(low - self.reach, high + self.reach))
    }
}

/// Takes the pieces of the level in a corridor, in no set order.
pub(crate) trait Explorer {
    /// What is left to search; `None` once it has seen enough. It may shrink as pieces are visited.
    fn corridor(&self) -> Option<&Corridor>;

    /// `piece` is measured from the origin that the search was given.
    fn visit(&mut self, piece: &Figure<'_>, paint: Paint);
}

fn is_wanted(explorer: &impl Explorer, bounds: &Bounds) -> bool {
    explorer.corridor().is_some_and(|corridor| corridor.meets(bounds))
}

fn visit_triangle(explorer: &mut impl Explorer, triangle: &Triangle, origin: Vec3) {
    if is_wanted(explorer, &triangle.bounds) {
        let corners = triangle.corners.map(|corner| corner - origin);
        explorer.visit(&Figure::Triangle { corners, normal: triangle.normal }, triangle.paint);
    }
}

impl Scenery<'_> {
    /// Shows an explorer the solids and triangles in its corridor. Planes are left to the caller.
    pub(crate) fn explore<E: Explorer>(&self, origin: Vec3, explorer: &mut E) {
        self.index.solid_tree.walk(self.work, price::RAY_NODE, explorer, is_wanted, |explorer, solid| {
            let (convex, surface) = self.solid(solid);
            if is_wanted(explorer, &convex.bounds()) {
                explorer.visit(&convex.seen_from(origin), Paint::Plain(surface));
            }
        });
        for (mesh, index) in self.level.meshes.iter().zip(&self.index.meshes) {
            index.tree.walk(self.work, price::TRIANGLE, explorer, is_wanted, |explorer, triangle| {
                visit_triangle(explorer, &index.triangle(mesh, triangle), origin);
            });
        }
        for (index, terrain) in (0..).zip(&self.level.terrains) {
            self.explore_patch(origin, explorer, index, terrain.whole());
        }
    }

    /// Halves the patch until it is one cell, dropping each half that the corridor misses.
    fn explore_patch(&self, origin: Vec3, explorer: &mut impl Explorer, index: u16, patch: Patch) {
        let terrain = &self.level.terrains[usize::from(index)];
        let bounds = terrain.bounds(&patch);
        if !self.work.spend(2, price::RAY_NODE) || !is_wanted(explorer, &bounds) {
            return;
        }
        let longer = usize::from(patch[1].len() > patch[0].len());
        if patch[longer].len() == 1 {
            self.work.charge(1, price::TERRAIN_CELL);
            let cell = [patch[0].start, patch[1].start];
            return terrain.cell(index, cell, &bounds, |triangle| visit_triangle(explorer, &triangle, origin));
        }
        let mut halves = halve(patch, longer);
        // The nearer half goes first, since what it meets may rule the other out.
        let heading = explorer.corridor().map_or(Fx::ZERO, |corridor| corridor.ray.direction()[2 * longer]);
        if heading.is_negative() {
            halves.reverse();
        }
        for half in halves {
            self.explore_patch(origin, explorer, index, half);
        }
    }
}
