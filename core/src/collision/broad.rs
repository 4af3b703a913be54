//! The broad phase: which bodies are near each other.

use super::Placement;
use crate::fx;
use crate::geometry::{Bounds, Seed, Tree};
use crate::math::Fx;
use crate::work::{Meter, price};
use alloc::vec::Vec;

/// Room to spare around each body, in m.
const SPARE: Fx = fx!(0.4);
/// How many ticks of travel to look ahead.
const TICKS_AHEAD: i32 = 12;

/// Candidates are found with a tree over roomy bounds, and kept until a body leaves its own. They are filtered by the
/// exact bounds each tick, so when they were found changes nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct BroadPhase {
    roomy: Vec<Bounds>,
    candidates: Vec<[u16; 2]>,
    tree: Tree,
    seeds: Vec<Seed>,
}

impl BroadPhase {
    /// Takes the memory for so many bodies in a heap.
    pub(crate) fn reserve(&mut self, bodies: usize) {
        *self = Self {
            roomy: Vec::with_capacity(bodies),
            candidates: Vec::with_capacity(16 * bodies),
            tree: Tree::with_capacity(bodies),
            seeds: Vec::with_capacity(bodies),
        };
    }

    /// Writes the pairs of slots whose bounds overlap, in order, the lower slot first.
    pub(crate) fn find_pairs(&mut self, placements: &[Placement], pairs: &mut Vec<[u16; 2]>, work: &Meter) {
        let covered = self.roomy.len() == placements.len()
            && self.roomy.iter().zip(placements).all(|(roomy, placement)| roomy.contains(&placement.bounds));
        if !covered {
            self.find_candidates(placements, work);
        }
        let bounds = |slot: u16| &placements[usize::from(slot)].bounds;
        pairs.clear();
        if work.spend(self.candidates.len(), price::PAIR) {
            pairs.extend(self.candidates.iter().filter(|&&[a, b]| bounds(a).overlaps(bounds(b))));
        }
    }

    fn find_candidates(&mut self, placements: &[Placement], work: &Meter) {
        work.charge(placements.len(), price::TREE_ITEM);
        let Self { roomy, candidates, tree, seeds } = self;
        roomy.clear();
        roomy.extend(placements.iter().map(|placement| match placement.bounds {
            Bounds::EMPTY => Bounds::EMPTY,
            bounds => bounds.grown(SPARE, placement.travel.map(|part| part * TICKS_AHEAD)),
        }));
        tree.rebuild(roomy.len(), |slot| Some(roomy[slot as usize]).filter(|&bounds| bounds != Bounds::EMPTY), seeds);
        candidates.clear();
        for (a, bounds) in (0..).zip(roomy.iter()) {
            let first = candidates.len();
            tree.near(bounds, work, |b| {
                if b > u32::from(a) && roomy[b as usize].overlaps(bounds) {
                    candidates.push([a, b as u16]);
                }
            });
            if !work.spend(candidates.len() - first, price::PAIR) {
                // The list is not whole, so it must not seem to cover anything.
                return roomy.clear();
            }
            candidates[first..].sort_unstable();
        }
    }
}
