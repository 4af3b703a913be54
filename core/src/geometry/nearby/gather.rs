//! Filling a [`Nearby`] from the level's trees and terrains.

use super::{Nearby, NearbyLimits};
use crate::fx;
use crate::geometry::{Bounds, Scenery};
use crate::math::{Fx, Vec3};
use crate::work::price;

impl Scenery<'_> {
    /// Makes sure that `nearby` covers `bounds`, for a body that moves by `travel` each tick.
    #[inline]
    pub(crate) fn refresh(&self, nearby: &mut Nearby, bounds: &Bounds, travel: Vec3, limits: NearbyLimits) {
        /// Room to spare all round, in m.
        const SPARE: Fx = fx!(0.5);
        /// How many ticks of travel to look ahead, up to a distance in m.
        const AHEAD: (i32, Fx) = (32, fx!(8));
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
        nearby.slabs.rebuild(&bounds, &nearby.triangles, |triangle| &triangle.bounds);
        nearby.branch_slabs.rebuild(&bounds, &nearby.branches, |(_, branch)| &branch.bounds);
        nearby.has_real_edges = nearby.triangles.iter().any(|triangle| !triangle.real_edges.is_smooth())
            || nearby.branches.iter().any(|(_, branch)| branch.is_marked);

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
            for &id in &*found {
                let triangle = index.triangle(mesh, id);
                if triangle.bounds.overlaps(bounds) {
                    triangles.push(triangle);
                }
            }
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
}
