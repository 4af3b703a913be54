//! The pieces of the level around one body.

use super::tree::Branch;
use super::{Bounds, Level, Scenery, Triangle};
use crate::fx;
use crate::math::{Fx, Vec3, Wide};
use crate::work::{Meter, price};
use alloc::vec::Vec;

/// How much a [`Nearby`] holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NearbyLimits {
    /// Of the solids, of the terrains' triangles, and of the meshes' triangles in one [`Region`]. Those with the lowest
    /// ids count.
    pub(crate) most: usize,
    /// With more of the meshes' triangles around it than this, it keeps branches of their trees instead.
    pub(crate) most_listed: usize,
}

impl NearbyLimits {
    pub(crate) const NONE: Self = Self { most: usize::MAX, most_listed: usize::MAX };
}

/// The pieces of the level around one body, in order of their ids, kept for as long as the body stays among them.
///
/// It holds more than was asked for, and how much more depends on history. Its methods return only what overlaps the
/// exact bounds given, so that history changes nothing.
#[derive(Clone, Debug)]
pub(crate) struct Nearby {
    covered: Bounds,
    solids: Vec<(u32, Bounds)>,
    /// The first `listed` are kept. After them come those that the last pick fetched from the branches.
    triangles: Vec<Triangle>,
    listed: usize,
    /// Whether any of those that are kept has a real edge.
    has_real_edges: bool,
    /// Where meshes are too fine to list: parts of their trees, each with the index of its mesh.
    branches: Vec<(usize, Branch)>,
    /// After a pick, the indices into `triangles` of what it found. Gathering and fetching borrow it to sort ids in,
    /// which saves each body a second list, and leave none of those behind.
    found: Vec<u32>,
    most: usize,
    /// The most pieces that its lists have had room for.
    room: usize,
}

/// Which triangles to pick.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    /// All that overlap these.
    pub(crate) bounds: Bounds,
    /// Those with a real edge that overlap these.
    pub(crate) for_edges: Bounds,
    /// Those that lie below this may be left out, or not, as history has it.
    pub(crate) floor: Option<Floor>,
}

impl Region {
    pub(crate) fn new(bounds: Bounds) -> Self {
        Self { bounds, for_edges: Bounds::EMPTY, floor: None }
    }

    #[inline(always)]
    fn meets(&self, bounds: &Bounds, has_real_edges: bool) -> bool {
        bounds.overlaps(&self.bounds) || has_real_edges && bounds.overlaps(&self.for_edges)
    }

    /// Whether a node of a tree may have any of its triangles.
    #[inline(always)]
    fn may_lie_in(&self, bounds: &Bounds, has_real_edges: bool) -> bool {
        self.meets(bounds, has_real_edges) && !self.floor.as_ref().is_some_and(|floor| floor.is_above_all(bounds))
    }
}

/// A plane that a shape stays above.
#[derive(Clone, Copy)]
pub(crate) struct Floor {
    up: Vec3,
    height: Wide,
}

impl Floor {
    /// The plane that lies `height` along `up` from `origin`.
    #[inline]
    pub(crate) fn new(origin: Vec3, up: Vec3, height: Fx) -> Self {
        Self { up, height: up.wide_dot(origin) + height.into() }
    }

    /// Whether a point lies below it. Exact, so what holds for a box's highest corner holds for all in the box.
    #[inline(always)]
    pub(crate) fn is_above(&self, point: Vec3) -> bool {
        self.up.wide_dot(point) < self.height
    }

    #[inline]
    fn is_above_all(&self, bounds: &Bounds) -> bool {
        let [low, high] = bounds.corners();
        let highest = |axis: usize| if self.up[axis].is_negative() { low[axis] } else { high[axis] };
        self.is_above(Vec3::new(highest(0), highest(1), highest(2)))
    }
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
            solids: Vec::with_capacity(level.solids.len().min(Self::USUAL)),
            triangles: Vec::with_capacity(triangles),
            listed: 0,
            has_real_edges: false,
            branches: Vec::with_capacity(stored.min(Self::USUAL)),
            found: Vec::with_capacity(stored.max(level.solids.len()).max(triangles).min(4 * Self::USUAL)),
            most: 0,
            room: Self::USUAL,
        }
    }

    /// Gives back the memory of an unusually long list, which is then gathered anew.
    pub(crate) fn release_excess(&mut self) {
        if self.held() > 4 * Self::USUAL {
            self.clear();
            self.solids.shrink_to(Self::USUAL);
            self.triangles.shrink_to(Self::USUAL);
            self.branches.shrink_to(Self::USUAL);
            self.found.shrink_to(4 * Self::USUAL);
        }
    }

    fn clear(&mut self) {
        self.covered = Bounds::EMPTY;
        self.solids.clear();
        self.triangles.clear();
        self.listed = 0;
        self.branches.clear();
        self.found.clear();
    }

    /// How many things it keeps, all of which a search looks at.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.solids.len() + self.listed + self.branches.len()
    }

    fn held(&self) -> usize {
        self.solids.len() + self.triangles.len() + self.branches.len()
    }

    /// Drops the ids that it has found, and pays for the memory that its lists have grown by, given the most ids at once.
    fn tidy_up(&mut self, most_found: usize, work: &Meter) {
        self.found.clear();
        if self.found.capacity() > self.most {
            self.found.shrink_to(4 * Self::USUAL);
        }
        let needed = most_found.max(self.held());
        if needed > self.room {
            work.hold(needed - self.room, price::NEARBY_PIECE);
            self.room = needed;
        }
    }

    /// The triangles that it lists: all of the terrains', and the meshes' unless those are too many.
    #[inline]
    pub(crate) fn triangles(&self, bounds: Bounds) -> impl Iterator<Item = &Triangle> {
        self.triangles[..self.listed].iter().filter(move |triangle| triangle.bounds.overlaps(&bounds))
    }

    /// What the last [`Scenery::pick`] found.
    #[inline]
    pub(crate) fn picked(&self) -> impl Iterator<Item = &Triangle> {
        self.found.iter().map(|&index| &self.triangles[index as usize])
    }

    #[inline]
    pub(crate) fn solids(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        self.solids.iter().filter(move |solid| solid.1.overlaps(&bounds)).map(|solid| solid.0)
    }
}

impl Scenery<'_> {
    /// Makes sure that `nearby` covers `bounds`, for a body that moves by `travel` each tick.
    #[inline]
    pub(crate) fn refresh(&self, nearby: &mut Nearby, bounds: &Bounds, travel: Vec3, limits: NearbyLimits) {
        /// Room to spare all round, in m.
        const SPARE: Fx = fx!(0.5);
        /// How many ticks of travel to look ahead, up to a distance in m.
        const AHEAD: (i32, Fx) = (16, fx!(8));
        if nearby.covered.contains(bounds) {
            return;
        }
        // A body that hardly moves needs little room.
        let spare = SPARE.half() + (travel.largest() * 4).min(SPARE.half());
        let roomy = bounds.grown(spare, travel.map(|part| (part * AHEAD.0).limit(AHEAD.1)));
        if !self.gather(nearby, roomy, limits) {
            // Which pieces are left out must not depend on how much room there was to spare.
            self.gather(nearby, *bounds, limits);
        }
    }

    /// Says whether it has found all.
    fn gather(&self, nearby: &mut Nearby, bounds: Bounds, NearbyLimits { most, most_listed }: NearbyLimits) -> bool {
        self.work.charge(self.level.meshes.len() + self.level.terrains.len(), price::NODE);
        nearby.clear();
        nearby.most = most;
        let solids_found = self.gather_solids(nearby, &bounds);
        for (mesh, index) in self.index.meshes.iter().enumerate() {
            index.tree.branches_near(&bounds, self.work, |branch| nearby.branches.push((mesh, branch)));
        }
        let triangles_found = self.list_branches(nearby, &bounds, most_listed);
        let of_terrains = self.gather_terrains(nearby, &bounds);
        nearby.listed = nearby.triangles.len();
        nearby.has_real_edges = nearby.triangles.iter().any(|triangle| !triangle.real_edges.is_smooth());

        let is_whole = of_terrains.max(nearby.solids.len()) < most;
        if is_whole && !self.work.is_exhausted() {
            nearby.covered = bounds;
        }
        nearby.tidy_up(solids_found.max(triangles_found), self.work);
        is_whole
    }

    /// Says how many it has looked at.
    fn gather_solids(&self, Nearby { solids, found, most, .. }: &mut Nearby, bounds: &Bounds) -> usize {
        self.index.solid_tree.near(bounds, self.work, |solid| found.push(solid));
        if self.work.spend(found.len(), price::NEARBY_PIECE) {
            found.sort_unstable();
            let placed = found.iter().map(|&solid| (solid, self.solid(solid).0.bounds()));
            solids.extend(placed.filter(|(_, own)| own.overlaps(bounds)).take(*most));
        }
        found.len()
    }

    /// Lists the triangles of the branches in place of them, unless they are more than `most`. Says how many it has
    /// looked at.
    fn list_branches(
        &self,
        Nearby { triangles, branches, found, .. }: &mut Nearby,
        bounds: &Bounds,
        most: usize,
    ) -> usize {
        let mut count = 0;
        for of_mesh in branches.chunk_by(|a, b| a.0 == b.0) {
            let (mesh, index) = (&self.level.meshes[of_mesh[0].0], &self.index.meshes[of_mesh[0].0]);
            found.clear();
            for (_, branch) in of_mesh {
                index.tree.search(branch, self.work, |node, _| node.overlaps(bounds), |id| found.push(id));
                if count + found.len() > most {
                    triangles.clear();
                    return 0;
                }
            }
            count += found.len();
            if !self.work.spend(found.len(), price::NEARBY_PIECE) {
                break;
            }
            found.sort_unstable();
            triangles.extend(found.iter().map(|&id| index.triangle(mesh, id)).filter(|it| it.bounds.overlaps(bounds)));
        }
        branches.clear();
        count
    }

    /// Says how many triangles it has added.
    fn gather_terrains(&self, Nearby { triangles, most, .. }: &mut Nearby, bounds: &Bounds) -> usize {
        let first = triangles.len();
        for (index, (terrain, whole)) in (0..).zip(self.level.terrains.iter().zip(&self.index.terrain_bounds)) {
            if !whole.overlaps(bounds) {
                continue;
            }
            let [columns, rows] = terrain.patch_under(bounds);
            if !self.work.spend(columns.len() * rows.len(), price::TERRAIN_CELL) {
                break;
            }
            for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
                if triangles.len() - first >= *most {
                    break;
                }
                terrain.cell(index, [column, row], bounds, |triangle| triangles.push(triangle));
            }
        }
        triangles.truncate(first.saturating_add(*most));
        triangles.len() - first
    }

    /// Finds the triangles of a region that `nearby` covers, for [`Nearby::picked`].
    #[inline]
    pub(crate) fn pick(&self, nearby: &mut Nearby, region: &Region) {
        nearby.found.clear();
        if !nearby.branches.is_empty() {
            self.fetch(nearby, region);
        }
        let Nearby { triangles, listed, has_real_edges, found, .. } = nearby;
        for (first, run) in (0..).step_by(64).zip(triangles[..*listed].chunks(64)) {
            let mut picked = bits_of(run, |triangle| triangle.bounds.overlaps(&region.bounds));
            if *has_real_edges {
                picked |= bits_of(run, |it| it.bounds.overlaps(&region.for_edges) & !it.real_edges.is_smooth());
            }
            while picked != 0 {
                found.push(first + picked.trailing_zeros());
                picked &= picked - 1;
            }
        }
    }

    /// Puts the branches' triangles in a region after those that are listed, and picks them.
    #[inline(never)]
    fn fetch(&self, nearby: &mut Nearby, region: &Region) {
        let Nearby { triangles, listed, branches, found, most, .. } = nearby;
        let mut most_found = 0;
        triangles.truncate(*listed);
        for of_mesh in branches.chunk_by(|a, b| a.0 == b.0) {
            let (mesh, index) = (&self.level.meshes[of_mesh[0].0], &self.index.meshes[of_mesh[0].0]);
            found.clear();
            for (_, branch) in of_mesh {
                if region.may_lie_in(&branch.bounds, branch.is_marked) {
                    index.tree.search(
                        branch,
                        self.work,
                        |node, edges| region.may_lie_in(node, edges),
                        |id| found.push(id),
                    );
                }
            }
            most_found = most_found.max(found.len());
            if !self.work.spend(found.len(), price::NODE * 4) {
                break;
            }
            found.sort_unstable();
            for &id in &*found {
                let triangle = index.triangle(mesh, id);
                if region.meets(&triangle.bounds, !triangle.real_edges.is_smooth()) && triangles.len() - *listed < *most
                {
                    triangles.push(triangle);
                }
            }
        }
        nearby.tidy_up(most_found, self.work);
        nearby.found.extend(nearby.listed as u32..nearby.triangles.len() as u32);
    }
}

/// A bit for each of up to 64 triangles that `counts` accepts. A branch for each could not be predicted.
#[inline(always)]
fn bits_of(triangles: &[Triangle], counts: impl Fn(&Triangle) -> bool) -> u64 {
    let mut bits = 0;
    for triangle in triangles.iter().rev() {
        bits = bits << 1 | u64::from(counts(triangle));
    }
    bits
}
