//! Packing contacts into bundles in which no two move the same body.
//!
//! Each contact takes the lowest colour that neither of its bodies has yet, and colours are solved in order. So the
//! order among a heap's contacts depends on that heap alone. Contacts with the level come last: what is solved last
//! holds best, and nothing should be pushed through a wall.

use super::reserve;
use crate::body::LEVEL;
use crate::collision::Manifold;
use crate::math::lanes::LANES;
use crate::solver::Motion;
use alloc::vec::Vec;

/// The first colour of contacts with the level, above that of any contact between bodies.
const FIRST_LEVEL_COLOUR: u16 = 1 << 15;

/// Where a manifold is solved.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub(super) bundle: u16,
    pub(super) lane: u8,
}

/// A manifold's colour, and below that its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Coloured(u32);

impl Coloured {
    fn colour(self) -> u32 {
        self.0 >> 16
    }

    pub(super) fn manifold(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// The colours that one body's contacts have taken.
#[derive(Clone, Copy, Debug, Default)]
struct Palette {
    /// A bit for each of the first 64.
    taken: u64,
    /// How far beyond those they reach.
    beyond: u16,
    with_level: u16,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Colouring {
    /// By body slot.
    palettes: Vec<Palette>,
    order: Vec<Coloured>,
}

impl Colouring {
    pub(super) fn reserve(&mut self, contacts: usize, bodies: usize) {
        reserve(&mut self.palettes, bodies + 1);
        reserve(&mut self.order, contacts);
    }

    /// Gives each manifold its place, and returns the members of each bundle.
    pub(super) fn pack(
        &mut self,
        manifolds: &[Manifold],
        motions: &[Motion],
        places: &mut Vec<Place>,
    ) -> impl Iterator<Item = &[Coloured]> + use<'_> {
        debug_assert!(manifolds.len() <= usize::from(u16::MAX));
        self.palettes.clear();
        self.palettes.resize(motions.len(), Palette::default());
        self.order.clear();
        for (index, manifold) in (0..).zip(manifolds) {
            let colour = self.take_colour(manifold.bodies, motions);
            self.order.push(Coloured(u32::from(colour) << 16 | index));
        }
        self.order.sort_unstable();

        let bundles = self.order.chunk_by(|a, b| a.colour() == b.colour()).flat_map(|colour| colour.chunks(LANES));
        places.resize(manifolds.len(), Place::default());
        for (bundle, members) in (0..).zip(bundles.clone()) {
            for (lane, member) in (0..).zip(members) {
                places[member.manifold()] = Place { bundle, lane };
            }
        }
        bundles
    }

    fn take_colour(&mut self, bodies: [u16; 2], motions: &[Motion]) -> u16 {
        let slots = bodies.map(usize::from);
        if bodies[1] == LEVEL {
            let palette = &mut self.palettes[slots[0]];
            palette.with_level += 1;
            return FIRST_LEVEL_COLOUR + palette.with_level;
        }
        let [first, second] = slots.map(|slot| self.palettes[slot]);
        let free = (first.taken | second.taken).trailing_ones();
        let beyond = first.beyond.max(second.beyond);
        // No contact moves a platform, so any number in a bundle may share one.
        for slot in slots.into_iter().filter(|&slot| !motions[slot].mass.is_zero()) {
            match 1_u64.checked_shl(free) {
                Some(bit) => self.palettes[slot].taken |= bit,
                None => self.palettes[slot].beyond = beyond + 1,
            }
        }
        free as u16 + if free == u64::BITS { beyond } else { 0 }
    }
}
