//! A bounding-volume tree. The order of its results is unspecified, so callers sort them.

use super::Bounds;
use crate::work::{Meter, price};
use alloc::vec::Vec;

/// Items in a leaf. Fewer make the tree larger for no gain.
const LEAF_SIZE: usize = 4;
/// The most items in a [`Branch`].
const BRANCH_SIZE: usize = 128;

#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Bounds,
    /// The node to go to when this one is missed. It is the very next one for a leaf.
    after: u32,
    /// Where the items below it end in `order`.
    end: u32,
    /// Whether [`Tree::mark`] has marked any of them.
    is_marked: bool,
}

/// A node and all below it, from which a search can begin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub(super) bounds: Bounds,
    pub(super) is_marked: bool,
    node: u32,
    /// Where its items begin in `order`.
    start: u32,
}

/// Nodes lie in the order of a depth-first walk, so walking needs no stack.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    order: Vec<u32>,
}

/// An item while the tree is built.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed {
    /// The middle of its bounds.
    middle: [i32; 3],
    item: u32,
}

impl Tree {
    /// An empty tree with the memory for so many items.
    pub(crate) fn with_capacity(items: usize) -> Self {
        Self { nodes: Vec::with_capacity(2 * items.div_ceil(LEAF_SIZE)), order: Vec::with_capacity(items) }
    }

    /// A tree over the items whose bounds are not `None`.
    pub(crate) fn new(count: usize, bounds: impl Fn(u32) -> Option<Bounds>) -> Self {
        let mut tree = Self::default();
        tree.rebuild(count, bounds, &mut Vec::new());
        tree
    }

    /// As [`Tree::new`], in the memory that it and `seeds` already have.
    pub(crate) fn rebuild(&mut self, count: usize, bounds: impl Fn(u32) -> Option<Bounds>, seeds: &mut Vec<Seed>) {
        seeds.clear();
        seeds.extend((0..count as u32).filter_map(|item| Some(Seed { middle: bounds(item)?.middle(), item })));
        self.nodes.clear();
        self.order.clear();
        self.order.reserve(seeds.len());
        self.nodes.reserve(2 * seeds.len().div_ceil(LEAF_SIZE));
        if !seeds.is_empty() {
            self.grow(seeds, &|item| bounds(item).unwrap_or(Bounds::EMPTY));
        }
    }

    /// Adds the subtree over some items, and gives its bounds.
    fn grow(&mut self, seeds: &mut [Seed], bounds_of: &impl Fn(u32) -> Bounds) -> Bounds {
        debug_assert!(!seeds.is_empty());
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::EMPTY, after: 0, end: 0, is_marked: false });
        let bounds = if seeds.len() <= LEAF_SIZE {
            self.order.extend(seeds.iter().map(|seed| seed.item));
            seeds.iter().fold(Bounds::EMPTY, |all, seed| all.union(bounds_of(seed.item)))
        } else {
            // Halve along the widest axis, at a multiple of the leaf size so that leaves come out full.
            let axis = widest_axis(seeds);
            let half = (seeds.len() / 2).next_multiple_of(LEAF_SIZE);
            // Ties go by number, so that every machine builds the same tree and counts the same work in it.
            seeds.select_nth_unstable_by_key(half, |seed| i64::from(seed.middle[axis]) << 32 | i64::from(seed.item));
            let (first, second) = seeds.split_at_mut(half);
            self.grow(first, bounds_of).union(self.grow(second, bounds_of))
        };
        self.nodes[index] =
            Node { bounds, after: self.nodes.len() as u32, end: self.order.len() as u32, is_marked: false };
        bounds
    }

    /// Marks the nodes above the items that `is_marked` accepts.
    pub(super) fn mark(&mut self, is_marked: impl Fn(u32) -> bool) {
        let mut start = 0;
        for (index, leaf) in (1..).zip(&mut self.nodes) {
            if leaf.after == index {
                leaf.is_marked = self.order[start..leaf.end as usize].iter().any(|&item| is_marked(item));
                start = leaf.end as usize;
            }
        }
        for index in (0..self.nodes.len()).rev() {
            if self.nodes[index].after as usize > index + 1 {
                let first = &self.nodes[index + 1];
                self.nodes[index].is_marked = first.is_marked || self.nodes[first.after as usize].is_marked;
            }
        }
    }

    /// Goes down from a node, whose items begin at `start`, through those that `meets` accepts. It visits each that has
    /// at most `size` items, with where these begin.
    #[inline(always)]
    fn descend<C>(
        &self,
        [first, mut start]: [usize; 2],
        size: usize,
        (work, price): (&Meter, u32),
        context: &mut C,
        meets: impl Fn(&C, &Node) -> bool,
        mut visit: impl FnMut(&mut C, usize, usize),
    ) {
        let nodes = &self.nodes[..self.nodes.get(first).map_or(0, |node| node.after as usize)];
        let mut index = first;
        let mut unpaid = 0;
        while let Some(node) = nodes.get(index) {
            unpaid += 1;
            if meets(context, node) {
                let count = node.end as usize - start;
                if count > size {
                    index += 1;
                    continue;
                }
                if !work.spend(core::mem::take(&mut unpaid) + count.min(LEAF_SIZE), price) {
                    return;
                }
                visit(context, index, start);
            }
            index = node.after as usize;
            start = node.end as usize;
        }
        work.charge(unpaid, price);
    }

    #[inline(always)]
    fn items(&self, node: usize, start: usize) -> impl Iterator<Item = u32> {
        self.order[start..self.nodes[node].end as usize].iter().copied()
    }

    /// Visits the items of every leaf that `meets` accepts, with all the nodes above it. Both share `context`.
    ///
    /// It charges `work` for each node and item at `price`, and gives up once the budget is spent.
    #[inline]
    pub(crate) fn walk<C>(
        &self,
        work: &Meter,
        price: u32,
        context: &mut C,
        meets: impl Fn(&C, &Bounds) -> bool,
        mut visit: impl FnMut(&mut C, u32),
    ) {
        let meets = |context: &C, node: &Node| meets(context, &node.bounds);
        self.descend([0, 0], LEAF_SIZE, (work, price), context, meets, |context, leaf, start| {
            self.items(leaf, start).for_each(|item| visit(context, item));
        });
    }

    /// Visits branches that together hold every item that overlaps `bounds`.
    pub(super) fn branches_near(&self, bounds: &Bounds, work: &Meter, mut visit: impl FnMut(Branch)) {
        let meets = |(): &(), node: &Node| node.bounds.overlaps(bounds);
        self.descend([0, 0], BRANCH_SIZE, (work, price::NODE), &mut (), meets, |(), node, start| {
            let Node { bounds, is_marked, .. } = self.nodes[node];
            visit(Branch { bounds, is_marked, node: node as u32, start: start as u32 });
        });
    }

    /// As [`Tree::walk`], within a branch. `meets` is also told whether a node is marked.
    #[inline]
    pub(super) fn search(
        &self,
        branch: &Branch,
        work: &Meter,
        meets: impl Fn(&Bounds, bool) -> bool,
        mut visit: impl FnMut(u32),
    ) {
        let meets = |(): &(), node: &Node| meets(&node.bounds, node.is_marked);
        let from = [branch.node as usize, branch.start as usize];
        self.descend(from, LEAF_SIZE, (work, price::NODE), &mut (), meets, |(), leaf, start| {
            self.items(leaf, start).for_each(&mut visit);
        });
    }

    /// Visits every item that overlaps `bounds`, and some that do not.
    #[inline]
    pub(crate) fn near(&self, bounds: &Bounds, work: &Meter, mut visit: impl FnMut(u32)) {
        self.walk(work, price::NODE, &mut (), |(), node| node.overlaps(bounds), |(), item| visit(item));
    }
}

fn widest_axis(seeds: &[Seed]) -> usize {
    let mut low = [i32::MAX; 3];
    let mut high = [i32::MIN; 3];
    for Seed { middle, .. } in seeds {
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(middle[axis]), high[axis].max(middle[axis]));
        }
    }
    (0..3).max_by_key(|&axis| high[axis].abs_diff(low[axis])).unwrap_or(0)
}
