//! Queries on the level.

use super::mesh::MeshIndex;
use super::terrain::{Patch, halve};
use super::{Bounds, Convex, Level, Paint, Ray, Strike, Tree};
use crate::Invalid;
use crate::math::Vec3;
use crate::work::{Meter, price};
use alloc::vec::Vec;

/// What is baked from a [`Level`] on loading. None of it is stored or hashed.
#[derive(Clone, Debug)]
pub(crate) struct LevelIndex {
    solids: Vec<Convex>,
    pub(super) solid_tree: Tree,
    pub(super) meshes: Vec<MeshIndex>,
    pub(super) terrain_bounds: Vec<Bounds>,
}

impl LevelIndex {
    pub(crate) fn new(level: &Level, surface_count: usize) -> Result<Self, Invalid> {
        level.validate(surface_count)?;
        let solids = Invalid::collect("solids", &level.solids, |solid| Convex::new(&solid.part))?;
        Ok(Self {
            solid_tree: Tree::new(solids.len(), |solid| Some(solids[solid as usize].bounds())),
            solids,
            meshes: level.meshes.iter().map(MeshIndex::new).collect(),
            terrain_bounds: level.terrains.iter().map(|terrain| terrain.bounds(&terrain.whole())).collect(),
        })
    }
}

/// A level with its index, and the meter that queries on it are charged to.
#[derive(Clone, Copy)]
pub(crate) struct Scenery<'a> {
    pub(crate) level: &'a Level,
    pub(crate) index: &'a LevelIndex,
    pub(crate) work: &'a Meter,
}

/// A ray that is cut back to the nearest thing that it has met.
struct Search {
    ray: Ray,
    nearest: Option<(Strike, u8)>,
}

impl Search {
    /// Ties are settled by the normal and the surface, so the order of the offers does not matter.
    fn offer(&mut self, strike: Option<Strike>, surface: impl FnOnce(Vec3) -> u8) {
        let Some(strike) = strike else { return };
        let found = (strike, surface(self.ray.at(strike.distance)));
        self.nearest =
            self.nearest.into_iter().chain([found]).min_by_key(|(strike, surface)| (strike.rank(), *surface));
        self.ray.end_just_past(strike.distance);
    }
}

impl<'a> Scenery<'a> {
    /// A solid's shape and surface.
    pub(crate) fn solid(&self, solid: u32) -> (&'a Convex, u8) {
        (&self.index.solids[solid as usize], self.level.solids[solid as usize].surface)
    }

    #[inline]
    pub(crate) fn surface_at(&self, paint: Paint, point: Vec3) -> u8 {
        match paint {
            Paint::Plain(surface) => surface,
            Paint::Terrain(terrain) => self.level.terrains[usize::from(terrain)].surface_at(point),
        }
    }

    /// The first thing that a ray meets, and its surface.
    pub(crate) fn cast(&self, ray: &Ray) -> Option<(Strike, u8)> {
        let mut search = Search { ray: *ray, nearest: None };
        let meets = |search: &Search, bounds: &Bounds| search.ray.meets(bounds);
        self.work.charge(self.level.planes.len(), price::RAY_NODE);
        for plane in &self.level.planes {
            search.offer(ray.strike_plane(plane), |_| plane.surface);
        }
        self.index.solid_tree.walk(self.work, price::RAY_NODE, &mut search, meets, |search, solid| {
            let (convex, surface) = self.solid(solid);
            let figure = convex.seen_from(ray.origin());
            self.work.charge(1, figure.test_price());
            search.offer(ray.strike_figure(&figure), |_| surface);
        });
        for (mesh, index) in self.level.meshes.iter().zip(&self.index.meshes) {
            index.tree.walk(self.work, price::TRIANGLE, &mut search, meets, |search, triangle| {
                search
                    .offer(ray.strike_triangle(&index.triangle(mesh, triangle)), |_| mesh.surfaces[triangle as usize]);
            });
        }
        for (index, terrain) in (0..).zip(&self.level.terrains) {
            self.cast_on_patch(ray, &mut search, index, terrain.whole());
        }
        search.nearest
    }

    /// Halves the patch until it is one cell, dropping each half that the ray misses.
    fn cast_on_patch(&self, ray: &Ray, search: &mut Search, index: u16, patch: Patch) {
        let terrain = &self.level.terrains[usize::from(index)];
        let bounds = terrain.bounds(&patch);
        if !self.work.spend(2, price::RAY_NODE) || !search.ray.meets(&bounds) {
            return;
        }
        let longer = usize::from(patch[1].len() > patch[0].len());
        if patch[longer].len() == 1 {
            self.work.charge(1, price::TERRAIN_CELL);
            return terrain.cell(index, [patch[0].start, patch[1].start], &bounds, |triangle| {
                search.offer(ray.strike_triangle(&triangle), |point| terrain.surface_at(point));
            });
        }
        let [first, second] = halve(patch, longer);
        self.cast_on_patch(ray, search, index, first);
        self.cast_on_patch(ray, search, index, second);
    }
}
