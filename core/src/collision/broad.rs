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

    /// Writes the first `most` pairs of slots whose bounds overlap, in order, the lower slot first.
    pub(crate) fn find_pairs(
        &mut self,
        placements: &[Placement],
        most: usize,
        pairs: &mut Vec<[u16; 2]>,
        work: &Meter,
    ) {
        let covered = self.roomy.len() == placements.len()
            && self.roomy.iter().zip(placements).all(|(roomy, placement)| roomy.contains(&placement.bounds));
        if !covered {
            self.roomy.clear();
            self.roomy.extend(placements.iter().map(|placement| match placement.bounds {
                Bounds::EMPTY => Bounds::EMPTY,
                bounds => bounds.grown(SPARE, placement.travel.map(|part| part * TICKS_AHEAD)),
            }));
            if !self.find_candidates(most, work) {
                // With no room to spare, a list that is cut short still begins with the right pairs.
                self.roomy.clear();
                self.roomy.extend(placements.iter().map(|placement| placement.bounds));
                self.find_candidates(most, work);
                self.roomy.clear();
            }
        }
        let bounds = |slot: u16| &placements[usize::from(slot)].bounds;
        pairs.clear();
        if work.spend(self.candidates.len(), price::PAIR) {
            pairs.extend(self.candidates.iter().filter(|&&[a, b]| bounds(a).overlaps(bounds(b))).take(most));
        }
    }

    /// Says whether the list is whole. It ends once it is longer than `most`, or the budget is spent.
    fn find_candidates(&mut self, most: usize, work: &Meter) -> bool {
        let Self { roomy, candidates, tree, seeds } = self;
        candidates.clear();
        if !work.spend(roomy.len(), price::TREE_ITEM) {
            return false;
        }
        tree.rebuild(roomy.len(), |slot| Some(roomy[slot as usize]).filter(|&bounds| bounds != Bounds::EMPTY), seeds);
        for (a, bounds) in (0..).zip(roomy.iter()) {
            let first = candidates.len();
            tree.near(bounds, work, |b| {
                if b > u32::from(a) && roomy[b as usize].overlaps(bounds) {
                    candidates.push([a, b as u16]);
                }
            });
            candidates[first..].sort_unstable();
            if !work.spend(candidates.len() - first, price::PAIR) || candidates.len() > most {
                return false;
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Vec3;

    #[test]
    fn a_heap_gives_its_first_pairs_without_listing_the_rest() {
        let bounds = Bounds::swept(Vec3::ZERO, Vec3::splat(Fx::ONE), Vec3::ZERO);
        let mut broad_phase = BroadPhase::default();
        let mut pairs = Vec::new();
        broad_phase.find_pairs(&[Placement { bounds, ..Placement::NOWHERE }; 100], 3, &mut pairs, &Meter::default());
        assert_eq!(pairs, [[0, 1], [0, 2], [0, 3]]);
        assert!(broad_phase.candidates.len() < 100, "only the first body's are listed");
    }
}
