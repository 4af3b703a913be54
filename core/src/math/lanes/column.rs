//! Where lanes' values wait between kernels, and how they get in and out.

use super::{Backend, Mask, Q, Q3};
use crate::math::number::TRAP;
use crate::math::{Fx, Packed, Vec3};
use bytemuck::{Pod, Zeroable};

/// How many lanes a bundle has. Every back end's width divides it.
pub(crate) const LANES: usize = 8;

/// The nearest number with `F` fraction bits. It must be in range: like [`Fx`], this wraps or traps.
#[inline(always)]
#[track_caller]
pub(super) fn to_bits<const F: u32>(number: Fx) -> i32 {
    let rounded = number.rounded_bits::<F>();
    assert!(!TRAP || rounded == i64::from(rounded as i32), "fixed-point overflow into a lane");
    rounded as i32
}

/// One number with `F` fraction bits for each lane of a bundle.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Column<const F: u32>([i32; LANES]);

impl<const F: u32> Column<F> {
    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Fx {
        Fx::from_bits(i64::from(self.0[lane % LANES]) << (32 - F))
    }

    /// `number` must lie within the format's range.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn set(&mut self, lane: usize, number: Fx) {
        self.0[lane % LANES] = to_bits::<F>(number);
    }

    #[inline(always)]
    pub(crate) fn packed(&self, lane: usize) -> Packed<F> {
        Packed(self.0[lane % LANES])
    }

    #[inline(always)]
    pub(crate) fn set_packed(&mut self, lane: usize, number: Packed<F>) {
        self.0[lane % LANES] = number.0;
    }

    /// Sets both lanes of the pair that starts at the even lane `first`.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn set_pair(&mut self, first: usize, number: Fx) {
        self.0.as_chunks_mut().0[first % LANES / 2] = [to_bits::<F>(number); 2];
    }

    /// The sum of both lanes of the pair that starts at the even lane `first`.
    #[inline(always)]
    pub(crate) fn pair_sum(&self, first: usize) -> Fx {
        let [left, right] = self.0.as_chunks().0[first % LANES / 2];
        Fx::from_bits((i64::from(left) + i64::from(right)) << (32 - F))
    }
}

/// One vector for each lane of a bundle.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Column3<const F: u32>([Column<F>; 3]);

impl<const F: u32> Column3<F> {
    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0].get(lane), self.0[1].get(lane), self.0[2].get(lane))
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn set(&mut self, lane: usize, vector: Vec3) {
        self.0[0].set(lane, vector.x);
        self.0[1].set(lane, vector.y);
        self.0[2].set(lane, vector.z);
    }

    /// As [`Column::set_pair`].
    #[inline(always)]
    #[track_caller]
    pub(crate) fn set_pair(&mut self, first: usize, vector: Vec3) {
        self.0[0].set_pair(first, vector.x);
        self.0[1].set_pair(first, vector.y);
        self.0[2].set_pair(first, vector.z);
    }

    /// As [`Column::pair_sum`].
    #[inline(always)]
    pub(crate) fn pair_sum(&self, first: usize) -> Vec3 {
        Vec3::new(self.0[0].pair_sum(first), self.0[1].pair_sum(first), self.0[2].pair_sum(first))
    }
}

/// A yes or no for each lane of a bundle.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Flags([i32; LANES]);

impl Flags {
    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> bool {
        self.0[lane % LANES] != 0
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, value: bool) {
        self.0[lane % LANES] = -i32::from(value);
    }
}

/// The lanes of a bundle that a back end works on at once.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<B: Backend> {
    pub(super) backend: B,
    pub(super) part: usize,
}

/// What a [`Cursor`] reads and writes: a column, or an array of them.
pub(crate) trait Stored<B: Backend> {
    type Value;

    fn read(&self, at: Cursor<B>) -> Self::Value;
    fn write(&mut self, at: Cursor<B>, value: Self::Value);
}

impl<B: Backend> Cursor<B> {
    /// How many cursors cover the first `used` lanes of a bundle. The last may cover idle lanes too.
    #[inline(always)]
    pub(crate) fn count(used: usize) -> usize {
        used.min(LANES).div_ceil(B::WIDTH)
    }

    /// The cursor with an index below [`Cursor::count`].
    #[inline(always)]
    pub(crate) fn new(backend: B, part: usize) -> Self {
        Self { backend, part }
    }

    #[inline(always)]
    pub(crate) fn get<S: Stored<B>>(self, column: &S) -> S::Value {
        column.read(self)
    }

    #[inline(always)]
    pub(crate) fn set<S: Stored<B>>(self, column: &mut S, value: S::Value) {
        column.write(self, value);
    }

    /// A yes in every lane.
    #[inline(always)]
    pub(crate) fn everywhere(self) -> Mask<B> {
        Mask { backend: self.backend, bits: self.backend.splat(-1) }
    }

    /// The same number in every lane.
    #[inline(always)]
    pub(crate) fn splat<const F: u32>(self, number: Fx) -> Q<B, F> {
        Q::splat(self.backend, number)
    }
}

impl<B: Backend, const F: u32> Stored<B> for Column<F> {
    type Value = Q<B, F>;

    #[inline(always)]
    fn read(&self, at: Cursor<B>) -> Q<B, F> {
        Q { backend: at.backend, bits: at.backend.load(&self.0, at.part) }
    }

    #[inline(always)]
    fn write(&mut self, at: Cursor<B>, value: Q<B, F>) {
        at.backend.store(value.bits, &mut self.0, at.part);
    }
}

impl<B: Backend> Stored<B> for Flags {
    type Value = Mask<B>;

    #[inline(always)]
    fn read(&self, at: Cursor<B>) -> Mask<B> {
        Mask { backend: at.backend, bits: at.backend.load(&self.0, at.part) }
    }

    #[inline(always)]
    fn write(&mut self, at: Cursor<B>, value: Mask<B>) {
        at.backend.store(value.bits, &mut self.0, at.part);
    }
}

impl<B: Backend, const F: u32> Stored<B> for Column3<F> {
    type Value = Q3<B, F>;

    #[inline(always)]
    fn read(&self, at: Cursor<B>) -> Q3<B, F> {
        Q3 { x: at.get(&self.0[0]), y: at.get(&self.0[1]), z: at.get(&self.0[2]) }
    }

    #[inline(always)]
    fn write(&mut self, at: Cursor<B>, value: Q3<B, F>) {
        at.set(&mut self.0[0], value.x);
        at.set(&mut self.0[1], value.y);
        at.set(&mut self.0[2], value.z);
    }
}

impl<B: Backend, S: Stored<B>> Stored<B> for [S; 2] {
    type Value = [S::Value; 2];

    #[inline(always)]
    fn read(&self, at: Cursor<B>) -> Self::Value {
        [at.get(&self[0]), at.get(&self[1])]
    }

    #[inline(always)]
    fn write(&mut self, at: Cursor<B>, [first, second]: Self::Value) {
        at.set(&mut self[0], first);
        at.set(&mut self[1], second);
    }
}
