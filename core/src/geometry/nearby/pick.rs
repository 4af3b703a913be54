//! Picking the triangles that a shape or a wheel may touch, from those that a [`Nearby`] covers.

use super::Nearby;
use crate::geometry::mesh::MeshIndex;
use crate::geometry::tree::Branch;
use crate::geometry::{Bounds, Mesh, Scenery, Trail, Triangle};
use crate::math::{Fx, Vec3, Wide};
use crate::work::price;
use alloc::vec::Vec;

/// Which triangles to pick.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    /// Those that overlap these.
    pub(crate) bounds: Bounds,
    /// Whether only those with a real edge count.
    pub(crate) needs_real_edge: bool,
    /// Those that lie below this may be left out, or not, as history has it.
    pub(crate) floor: Option<Floor>,
}

impl Region {
    pub(crate) fn new(bounds: Bounds) -> Self {
        Self { bounds, needs_real_edge: false, floor: None }
    }

    #[inline(always)]
    fn meets(&self, bounds: &Bounds, has_real_edges: bool) -> bool {
        bounds.overlaps(&self.bounds) & (has_real_edges | !self.needs_real_edge)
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

impl Scenery<'_> {
    /// Finds the triangles of a region that `nearby` covers, for [`Nearby::picked`].
    #[inline]
    pub(crate) fn pick(&self, nearby: &mut Nearby, region: &Region) {
        nearby.found.clear();
        if !nearby.branches.is_empty() {
            self.fetch(nearby, region, |index, _, id| !region.needs_real_edge || index.has_real_edge(id));
            nearby.found.extend(nearby.listed as u32..nearby.triangles.len() as u32);
        }
        let Nearby { triangles, listed, slabs, found, .. } = nearby;
        let meets = |triangle: &Triangle| region.meets(&triangle.bounds, !triangle.real_edges.is_smooth());
        slabs.for_each_near(&region.bounds, &triangles[..*listed], meets, |index, _| found.push(index as u32));
    }

    /// Finds the triangles that cover any point of a trail, for [`Nearby::picked_under`]. Only those count that overlap
    /// `within`, which `nearby` covers.
    #[inline(always)]
    pub(crate) fn pick_under(&self, nearby: &mut Nearby, trail: &Trail, within: &Bounds) {
        nearby.found.clear();
        let column = trail.column().intersection(*within);
        if !nearby.branches.is_empty() {
            self.fetch_under(nearby, trail, column);
        }
        let Nearby { triangles, listed, slabs, found, .. } = nearby;
        let meets = |triangle: &Triangle| triangle.bounds.overlaps(&column);
        slabs.for_each_near(&column, &triangles[..*listed], meets, |index, triangle| {
            let covered = trail.under(triangle.corners.each_ref());
            if covered != 0 {
                found.push((index as u32) << Trail::MOST_POINTS | covered);
            }
        });
    }

    #[inline(never)]
    fn fetch_under(&self, nearby: &mut Nearby, trail: &Trail, bounds: Bounds) {
        self.fetch(nearby, &Region::new(bounds), |_, mesh, id| trail.under(mesh.corner_places(id)) != 0);
        for index in nearby.listed..nearby.triangles.len() {
            let covered = trail.under(nearby.triangles[index].corners.each_ref());
            nearby.found.push((index as u32) << Trail::MOST_POINTS | covered);
        }
    }

    /// Puts the branches' triangles that are in a region, and that `counts` accepts by their ids, after those that are listed.
    #[inline(never)]
    fn fetch(&self, nearby: &mut Nearby, region: &Region, counts: impl Fn(&MeshIndex, &Mesh, u32) -> bool) {
        let Nearby { triangles, listed, branches, branch_slabs, found, most, .. } = nearby;
        triangles.truncate(*listed);
        let mut most_found = 0;
        let mut add_found = |mesh: usize, found: &mut Vec<u32>| {
            let (mesh, index) = (&self.level.meshes[mesh], &self.index.meshes[mesh]);
            most_found = most_found.max(found.len());
            if self.work.spend(found.len(), price::NODE * 4) {
                mesh.keep_overlapping(&region.bounds, found);
                found.retain(|&id| counts(index, mesh, id));
                found.sort_unstable();
                found.truncate(*most - (triangles.len() - *listed));
                for &id in &*found {
                    triangles.push(index.triangle(mesh, id));
                }
            }
            found.clear();
        };
        // The branches are in the order of their meshes.
        let mut last_mesh = branches[0].0;
        let meets = |(_, branch): &(usize, Branch)| region.may_lie_in(&branch.bounds, branch.is_marked);
        branch_slabs.for_each_near(&region.bounds, branches, meets, |_, &(mesh, ref branch)| {
            if mesh != last_mesh {
                add_found(core::mem::replace(&mut last_mesh, mesh), found);
            }
            let may_lie_in = |node: &Bounds, has_real_edges: bool| region.may_lie_in(node, has_real_edges);
            self.index.meshes[mesh].tree.search(branch, self.work, may_lie_in, |id| found.push(id));
        });
        add_found(last_mesh, found);
        nearby.tidy_up(most_found, self.work);
    }
}
