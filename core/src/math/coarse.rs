//! Short vectors with fewer fraction bits than [`Fx`], so that each product takes one 64-bit multiplication.
//!
//! They are for what is on its way to the lanes or back, and keep more bits than it has there.

use super::number::TRAP;
use super::{Basis, Fx, Vec3};

/// A vector with `F` fraction bits. With one that has `G`, the product of their lengths must be under 2^(63 − F − G).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coarse3<const F: u32>([i64; 3]);

/// A sum of products with `fraction` bits, rounded down.
#[inline(always)]
#[track_caller]
fn sum_of_products([a, b, c]: [[i64; 2]; 3], fraction: u32) -> Fx {
    let product = |[x, y]: [i64; 2]| x.wrapping_mul(y);
    let exact = |[x, y]: [i64; 2]| i128::from(x) * i128::from(y);
    let sum = product(a).wrapping_add(product(b)).wrapping_add(product(c));
    assert!(!TRAP || i128::from(sum) == exact(a) + exact(b) + exact(c), "fixed-point overflow");
    Fx::from_bits(sum >> (fraction - 32))
}

impl<const F: u32> Coarse3<F> {
    /// The nearest one.
    #[inline(always)]
    pub(crate) fn new(vector: Vec3) -> Self {
        Self([vector.x.rounded_bits::<F>(), vector.y.rounded_bits::<F>(), vector.z.rounded_bits::<F>()])
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn dot<const G: u32>(self, other: Coarse3<G>) -> Fx {
        let (a, b) = (self.0, other.0);
        sum_of_products([[a[0], b[0]], [a[1], b[1]], [a[2], b[2]]], F + G)
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn cross<const G: u32>(self, other: Coarse3<G>) -> Vec3 {
        let (a, b) = (self.0, other.0);
        let part = |u: usize, v: usize| sum_of_products([[a[u], b[v]], [-a[v], b[u]], [0, 0]], F + G);
        Vec3::new(part(1, 2), part(2, 0), part(0, 1))
    }
}

/// A [`Basis`] that turns vectors with `F` fraction bits that are shorter than 2^(33 − F).
#[derive(Clone, Debug)]
pub(crate) struct CoarseBasis([Coarse3<30>; 3]);

impl CoarseBasis {
    #[inline(always)]
    pub(crate) fn new(basis: &Basis) -> Self {
        Self([Coarse3::new(basis.x), Coarse3::new(basis.y), Coarse3::new(basis.z)])
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn to_local<const F: u32>(&self, world: Vec3) -> Vec3 {
        let world = Coarse3::<F>::new(world);
        Vec3::new(self.0[0].dot(world), self.0[1].dot(world), self.0[2].dot(world))
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn to_world<const F: u32>(&self, local: Vec3) -> Vec3 {
        let local = Coarse3::<F>::new(local);
        let [x, y, z] = &self.0;
        let part = |axis: usize| Coarse3::<30>([x.0[axis], y.0[axis], z.0[axis]]).dot(local);
        Vec3::new(part(0), part(1), part(2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Quat;
    use proptest::prelude::*;

    fn vectors(most: i64) -> impl Strategy<Value = Vec3> {
        prop::array::uniform3(-most << 32..most << 32).prop_map(|parts| Vec3::from(parts.map(Fx::from_bits)))
    }

    proptest! {
        #[test]
        fn coarse_products_are_the_fine_ones_to_their_own_last_bits(turn in vectors(3), vector in vectors(36)) {
            let basis = Quat::from_turn(turn).basis();
            let coarse = CoarseBasis::new(&basis);
            let is_near = |a: Vec3, b: Vec3, steps: i64| (a - b).largest() <= Fx::from_bits(steps << (32 - 27));
            prop_assert!(is_near(coarse.to_local::<27>(vector), basis.to_local(vector), 8));
            prop_assert!(is_near(coarse.to_world::<27>(vector), basis.to_world(vector), 8));
            prop_assert!(is_near(Coarse3::<28>::new(turn).cross(Coarse3::<27>::new(vector)), turn.cross(vector), 22));
        }
    }
}
