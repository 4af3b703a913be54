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

/// So many bodies that have stopped again may stay loose, beside one for each that moves.
const MOST_STOPPED: usize = 16;

/// Candidates are found with a tree over roomy bounds, and kept until a body leaves its own. They are filtered by the
/// exact bounds each tick, so when they were found changes nothing.
///
/// While few bodies move, the tree stays. Those are loose from it, and have a small one of their own.
#[derive(Clone, Debug, Default)]
pub(crate) struct BroadPhase {
    /// By body slot. Empty while the candidates are cut short.
    roomy: Vec<Bounds>,
    /// In order.
    candidates: Vec<[u16; 2]>,
    tree: Tree,
    seeds: Vec<Seed>,
    loose: Vec<u16>,
    /// By body slot.
    is_loose: Vec<bool>,
    loose_tree: Tree,
    /// The candidates with a loose body, while they are found.
    fresh: Vec<[u16; 2]>,
}

fn roomy_bounds(placement: &Placement) -> Bounds {
    match placement.bounds {
        Bounds::EMPTY => Bounds::EMPTY,
        bounds => bounds.grown(SPARE, placement.travel.map(|part| part * TICKS_AHEAD)),
    }
}

impl BroadPhase {
    /// Takes the memory for so many bodies in a heap.
    pub(crate) fn reserve(&mut self, bodies: usize) {
        *self = Self {
            roomy: Vec::with_capacity(bodies),
            candidates: Vec::with_capacity(16 * bodies),
            tree: Tree::with_capacity(bodies),
            seeds: Vec::with_capacity(bodies),
            loose: Vec::with_capacity(bodies),
            is_loose: Vec::with_capacity(bodies),
            loose_tree: Tree::with_capacity(bodies),
            fresh: Vec::with_capacity(16 * bodies),
        };
    }

    /// Follows the bodies in the slots `moved`; the rest have kept their bounds. It lists about `most` candidates at most.
    pub(crate) fn update(&mut self, placements: &[Placement], moved: &[u16], most: usize, work: &Meter) {
        let stays = |&slot: &u16| self.roomy[usize::from(slot)].contains(&placements[usize::from(slot)].bounds);
        if self.roomy.len() == placements.len()
            && (moved.iter().all(stays) || self.loosen(placements, moved, most, work))
        {
            return;
        }
        self.loose.clear();
        self.is_loose.clear();
        self.is_loose.resize(placements.len(), false);
        self.roomy.clear();
        self.roomy.extend(placements.iter().map(roomy_bounds));
        if !self.find_candidates(most, work) {
            // With no room to spare, a list that is cut short still begins with the right pairs.
            self.roomy.clear();
            self.roomy.extend(placements.iter().map(|placement| placement.bounds));
            self.find_candidates(most, work);
            self.roomy.clear();
        }
    }

    /// Whether the last update is sure to have left no pair out.
    pub(crate) fn is_whole(&self) -> bool {
        !self.roomy.is_empty()
    }

    /// Writes the first `most` pairs of slots whose bounds overlap and that are `wanted`, in order, the lower slot first.
    #[inline]
    pub(crate) fn list_pairs(
        &self,
        placements: &[Placement],
        wanted: impl Fn([u16; 2]) -> bool,
        most: usize,
        pairs: &mut Vec<[u16; 2]>,
        work: &Meter,
    ) {
        let bounds = |slot: u16| &placements[usize::from(slot)].bounds;
        pairs.clear();
        if work.spend(self.candidates.len(), price::PAIR) {
            let candidates = self.candidates.iter().filter(|&&pair| wanted(pair));
            pairs.extend(candidates.filter(|&&[a, b]| bounds(a).overlaps(bounds(b))).take(most));
        }
    }

    /// Finds the candidates of the loose bodies anew, with those that have `moved` among them. It gives up, and says so,
    /// if they are too many for that to pay.
    fn loosen(&mut self, placements: &[Placement], moved: &[u16], most: usize, work: &Meter) -> bool {
        let Self { roomy, candidates, tree, seeds, loose, is_loose, loose_tree, fresh } = self;
        if 2 * moved.len() > placements.len() {
            return false;
        }
        for &slot in moved {
            roomy[usize::from(slot)] = roomy_bounds(&placements[usize::from(slot)]);
            if !core::mem::replace(&mut is_loose[usize::from(slot)], true) {
                loose.push(slot);
            }
        }
        if loose.len() > 2 * moved.len() + MOST_STOPPED || !work.spend(loose.len(), price::TREE_ITEM) {
            return false;
        }
        let bounds_of = |slot: u16| roomy[usize::from(slot)];
        loose_tree.rebuild(
            loose.len(),
            |item| Some(bounds_of(loose[item as usize])).filter(|&it| it != Bounds::EMPTY),
            seeds,
        );
        candidates.retain(|pair| !pair.iter().any(|&slot| is_loose[usize::from(slot)]));
        fresh.clear();
        for &a in &*loose {
            let (first, bounds) = (fresh.len(), bounds_of(a));
            let mut offer = |b: u16, counts: bool| {
                fresh.extend((counts && bounds_of(b).overlaps(&bounds)).then_some([a.min(b), a.max(b)]));
            };
            tree.near(&bounds, work, |b| offer(b as u16, !is_loose[b as usize]));
            loose_tree.near(&bounds, work, |item| offer(loose[item as usize], loose[item as usize] > a));
            if !work.spend(fresh.len() - first, price::PAIR) || candidates.len() + fresh.len() > most {
                return false;
            }
        }
        fresh.sort_unstable();
        merge(candidates, fresh);
        true
    }

    /// Says whether the list is whole. It ends once it is longer than `most`, or the budget is spent.
    fn find_candidates(&mut self, most: usize, work: &Meter) -> bool {
        let Self { roomy, candidates, tree, seeds, .. } = self;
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

/// Adds pairs that are in order to others that are, from the back, so that it needs no further room.
fn merge(pairs: &mut Vec<[u16; 2]>, added: &[[u16; 2]]) {
    let mut unmoved = pairs.len();
    pairs.extend_from_slice(added);
    for (before, &pair) in added.iter().enumerate().rev() {
        let place = pairs[..unmoved].partition_point(|&other| other < pair);
        pairs.copy_within(place..unmoved, place + before + 1);
        pairs[place + before] = pair;
        unmoved = place;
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
        let (placements, work) = (&[Placement { bounds, ..Placement::NOWHERE }; 100], &Meter::default());
        broad_phase.update(placements, &[], 3, work);
        broad_phase.list_pairs(placements, |_| true, 3, &mut pairs, work);
        assert_eq!(pairs, [[0, 1], [0, 2], [0, 3]]);
        assert!(broad_phase.candidates.len() < 100, "only the first body's are listed");
    }

    #[test]
    fn it_finds_every_pair_however_few_bodies_move() {
        const COUNT: u16 = 120;
        let mut random = crate::math::Random::new(5);
        let anywhere = |random: &mut crate::math::Random| {
            let centre = [(); 3].map(|()| random.between(fx!(-8), fx!(8))).into();
            let bounds =
                if random.below(9) == 0 { Bounds::EMPTY } else { Bounds::around(centre, Vec3::splat(Fx::ONE)) };
            Placement { bounds, ..Placement::NOWHERE }
        };
        let mut placements: Vec<_> = (0..COUNT).map(|_| anywhere(&mut random)).collect();
        let (mut broad_phase, mut pairs, work) = (BroadPhase::default(), Vec::new(), &Meter::default());
        let mut most_loose = 0;
        for _ in 0..200 {
            let moved: Vec<u16> = (0..COUNT).filter(|_| random.below(30) == 0).collect();
            moved.iter().for_each(|&slot| placements[usize::from(slot)] = anywhere(&mut random));
            broad_phase.update(&placements, &moved, usize::MAX, work);
            broad_phase.list_pairs(&placements, |_| true, usize::MAX, &mut pairs, work);
            let bounds = |slot: u16| placements[usize::from(slot)].bounds;
            let all = (0..COUNT).flat_map(|a| (a + 1..COUNT).map(move |b| [a, b]));
            assert_eq!(pairs, all.filter(|&[a, b]| bounds(a).overlaps(&bounds(b))).collect::<Vec<_>>());
            most_loose = most_loose.max(broad_phase.loose.len());
        }
        assert!(most_loose > MOST_STOPPED, "the tree must have been kept");
    }
}
