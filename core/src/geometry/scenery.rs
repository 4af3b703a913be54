//! Queries on the level.

use super::mesh::MeshIndex;
use super::terrain::Patch;
use super::{Bounds, Convex, Level, Paint, Ray, Strike, Tree, Triangle};
use crate::math::{Fx, Vec3};
use crate::work::{Meter, price};
use crate::{Invalid, fx};
use alloc::vec::Vec;

/// What is baked from a [`Level`] on loading. None of it is stored or hashed.
#[derive(Clone, Debug)]
pub(crate) struct LevelIndex {
    solids: Vec<Convex>,
    pub(super) solid_tree: Tree,
    pub(super) meshes: Vec<MeshIndex>,
    terrain_bounds: Vec<Bounds>,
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

/// The pieces of the level around one body, in order of their ids, kept for as long as the body stays among them.
///
/// It holds more than was asked for, and how much more depends on history. Its methods return only what overlaps the
/// exact bounds given, so that history changes nothing.
#[derive(Clone, Debug)]
pub(crate) struct Nearby {
    covered: Bounds,
    triangles: Vec<Triangle>,
    solids: Vec<(u32, Bounds)>,
    found: Vec<u32>,
    /// The most pieces that its lists have had room for.
    room: usize,
}

impl Nearby {
    /// How many pieces a car usually has around it.
    const USUAL: usize = 128;

    /// With room for what a car usually has around it, so that driving on allocates nothing.
    pub(crate) fn new(level: &Level) -> Self {
        let stored: usize = level.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
        let triangles = if level.terrains.is_empty() { stored.min(Self::USUAL) } else { Self::USUAL };
        Self {
            covered: Bounds::EMPTY,
            triangles: Vec::with_capacity(triangles),
            solids: Vec::with_capacity(level.solids.len().min(Self::USUAL)),
            found: Vec::with_capacity(stored.max(level.solids.len()).min(4 * Self::USUAL)),
            room: Self::USUAL,
        }
    }

    /// Gives back the memory of an unusually long list, which is then gathered anew.
    pub(crate) fn release_excess(&mut self) {
        if self.len() > 4 * Self::USUAL {
            self.covered = Bounds::EMPTY;
            self.triangles.clear();
            self.triangles.shrink_to(Self::USUAL);
            self.solids.clear();
            self.solids.shrink_to(Self::USUAL);
        }
    }

    /// How many pieces it holds, all of which a search looks at.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.triangles.len() + self.solids.len()
    }

    #[inline]
    pub(crate) fn triangles(&self, bounds: Bounds) -> impl Iterator<Item = &Triangle> {
        self.triangles.iter().filter(move |triangle| triangle.bounds.overlaps(&bounds))
    }

    #[inline]
    pub(crate) fn solids(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        self.solids.iter().filter(move |solid| solid.1.overlaps(&bounds)).map(|solid| solid.0)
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
        self.ray.shorten(strike.distance + fx!(0.01));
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

    /// Makes sure that `nearby` covers `bounds`, for a body that moves by `travel` each tick. Of more than `most`
    /// triangles or solids there, it gets those with the lowest ids.
    #[inline]
    pub(crate) fn refresh(&self, nearby: &mut Nearby, bounds: &Bounds, travel: Vec3, most: usize) {
        /// Room to spare all round, and how many ticks of travel to look ahead, up to a distance in m.
        const SPARE: (Fx, i32, Fx) = (fx!(0.25), 12, fx!(8));
        if nearby.covered.contains(bounds) {
            return;
        }
        let roomy = bounds.grown(SPARE.0, travel.map(|part| (part * SPARE.1).limit(SPARE.2)));
        if !self.gather(nearby, roomy, most) {
            // Which pieces are left out must not depend on how much room there was to spare.
            self.gather(nearby, *bounds, most);
        }
    }

    /// Says whether it has found all.
    fn gather(&self, nearby: &mut Nearby, bounds: Bounds, most: usize) -> bool {
        let Nearby { covered, triangles, solids, found, room } = nearby;
        let mut most_found = 0;
        self.work.charge(self.level.meshes.len() + self.level.terrains.len(), price::NODE);
        triangles.clear();
        solids.clear();
        let mut find = |tree: &Tree, keep: &mut dyn FnMut(u32)| {
            found.clear();
            tree.near(&bounds, self.work, |item| found.push(item));
            most_found = most_found.max(found.len());
            if self.work.spend(found.len(), price::NEARBY_PIECE) {
                found.sort_unstable();
                found.iter().copied().for_each(keep);
            }
        };
        find(&self.index.solid_tree, &mut |solid| {
            let own = self.solid(solid).0.bounds();
            if own.overlaps(&bounds) && solids.len() < most {
                solids.push((solid, own));
            }
        });
        for (mesh, index) in self.level.meshes.iter().zip(&self.index.meshes) {
            find(&index.tree, &mut |triangle| {
                if triangles.len() < most {
                    triangles.extend(Some(index.triangle(mesh, triangle)).filter(|it| it.bounds.overlaps(&bounds)));
                }
            });
        }
        for (index, (terrain, whole)) in (0..).zip(self.level.terrains.iter().zip(&self.index.terrain_bounds)) {
            if whole.overlaps(&bounds) {
                let [columns, rows] = terrain.patch_under(&bounds);
                if !self.work.spend(columns.len() * rows.len(), price::TERRAIN_CELL) {
                    break;
                }
                for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
                    if triangles.len() >= most {
                        break;
                    }
                    terrain.cell(index, [column, row], &bounds, |triangle| triangles.push(triangle));
                }
            }
        }
        if found.capacity() > most {
            found.clear();
            found.shrink_to(4 * Nearby::USUAL);
        }
        let is_whole = triangles.len().max(solids.len()) < most;
        triangles.truncate(most);
        *covered = if is_whole && !self.work.is_exhausted() { bounds } else { Bounds::EMPTY };
        let needed = most_found.max(triangles.len() + solids.len());
        if needed > *room {
            self.work.hold(needed - *room, price::NEARBY_PIECE);
            *room = needed;
        }
        is_whole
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
        let mut first = patch.clone();
        let mut second = patch.clone();
        let middle = patch[longer].start.midpoint(patch[longer].end);
        first[longer].end = middle;
        second[longer].start = middle;
        self.cast_on_patch(ray, search, index, first);
        self.cast_on_patch(ray, search, index, second);
    }
}
