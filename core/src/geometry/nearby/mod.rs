//! The pieces of the level around one body.

mod gather;
mod pick;

pub(crate) use pick::{Floor, Region};

use super::slabs::{RUN, Slabs, set_bits};
use super::tree::Branch;
use super::{Bounds, Level, Trail, Triangle};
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
    /// Of those that are kept.
    slabs: Slabs,
    /// Whether any of those, or any in the branches, has a real edge.
    has_real_edges: bool,
    /// Where meshes are too fine to list: parts of their trees, each with the index of its mesh.
    branches: Vec<(usize, Branch)>,
    branch_slabs: Slabs,
    /// After a pick, the indices into `triangles` of what it found, above the points that each covers if it was under a
    /// trail. Gathering and fetching borrow it to sort ids in, which saves each body a second list, and leave none behind.
    found: Vec<u32>,
    most: usize,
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
            solids: Vec::with_capacity(level.solids.len().min(Self::USUAL)),
            triangles: Vec::with_capacity(triangles),
            listed: 0,
            slabs: Slabs::with_capacity(triangles),
            has_real_edges: false,
            branches: Vec::with_capacity(stored.min(Self::USUAL)),
            branch_slabs: Slabs::with_capacity(stored.min(Self::USUAL)),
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
            self.slabs.shrink_to(Self::USUAL);
            self.branches.shrink_to(Self::USUAL);
            self.branch_slabs.shrink_to(Self::USUAL);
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
    pub(crate) fn triangles<'a>(&'a self, bounds: Bounds) -> impl Iterator<Item = &'a Triangle> {
        let near = move |(run, triangles): (usize, &'a [Triangle])| {
            set_bits(self.slabs.near(&bounds, run, triangles.len())).map(|index| &triangles[index])
        };
        let runs = self.triangles[..self.listed].chunks(RUN).enumerate();
        runs.flat_map(near).filter(move |triangle| triangle.bounds.overlaps(&bounds))
    }

    #[inline]
    pub(crate) fn has_real_edges(&self) -> bool {
        self.has_real_edges
    }

    #[inline]
    pub(crate) fn has_solids(&self) -> bool {
        !self.solids.is_empty()
    }

    /// What the last [`pick`](super::Scenery::pick) found.
    #[inline]
    pub(crate) fn picked(&self) -> impl ExactSizeIterator<Item = &Triangle> {
        self.found.iter().map(|&index| &self.triangles[index as usize])
    }

    /// What the last [`pick_under`](super::Scenery::pick_under) found, each with a bit for each point that it covers.
    #[inline]
    pub(crate) fn picked_under(&self) -> impl ExactSizeIterator<Item = (&Triangle, u32)> {
        let points = (1 << Trail::MOST_POINTS) - 1;
        self.found.iter().map(move |&both| (&self.triangles[(both >> Trail::MOST_POINTS) as usize], both & points))
    }

    #[inline]
    pub(crate) fn solids(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        self.solids.iter().filter(move |solid| solid.1.overlaps(&bounds)).map(|solid| solid.0)
    }
}
