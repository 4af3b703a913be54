//! Half-size storage for state whose range is known.

use super::{Fx, Vec3};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An [`Fx`] kept in 32 bits, `FRACTION` of them after the point. Storing rounds to nearest and saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Packed<const FRACTION: u32>(pub(super) i32);

impl<const FRACTION: u32> Packed<FRACTION> {
    pub(crate) const ZERO: Self = Self(0);
    const DROPPED: u32 = 32 - FRACTION;

    #[inline(always)]
    pub(crate) fn new(number: Fx) -> Self {
        let rounded = ((number.to_bits() >> (Self::DROPPED - 1)) + 1) >> 1;
        Self(rounded.clamp(-i64::from(i32::MAX), i64::from(i32::MAX)) as i32)
    }

    #[inline(always)]
    pub(crate) const fn get(self) -> Fx {
        Fx::from_bits((self.0 as i64) << Self::DROPPED)
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, number: Fx) {
        *self = Self::new(number);
    }
}

impl<const FRACTION: u32> Serialize for Packed<FRACTION> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { self.get().serialize(serializer) } else { self.0.serialize(serializer) }
    }
}

impl<'de, const FRACTION: u32> Deserialize<'de> for Packed<FRACTION> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Fx::deserialize(deserializer).map(Self::new)
        } else {
            i32::deserialize(deserializer).map(Self)
        }
    }
}

/// A [`Vec3`] of [`Packed`] numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub(crate) struct PackedVec3<const FRACTION: u32>([Packed<FRACTION>; 3]);

impl<const FRACTION: u32> PackedVec3<FRACTION> {
    #[inline]
    pub(crate) fn new(vector: Vec3) -> Self {
        Self([Packed::new(vector.x), Packed::new(vector.y), Packed::new(vector.z)])
    }

    #[inline]
    pub(crate) const fn get(self) -> Vec3 {
        Vec3::new(self.0[0].get(), self.0[1].get(), self.0[2].get())
    }
}
