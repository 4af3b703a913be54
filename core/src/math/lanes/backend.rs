//! The exact integer operations that a back end supplies.

use super::{LANES, VectorPair};

/// A set of instructions. Having a value of it proves that the processor has them.
///
/// Sums, differences, left shifts and `narrow` wrap. A mask has all of a lane's bits set, or none.
pub(crate) trait Backend: Copy {
    /// How many lanes it works on at once: 2, 4 or 8.
    const WIDTH: usize;
    /// 32 bits in each lane.
    type Int: Copy;
    /// 64 bits in each lane.
    type Wide: Copy;

    fn splat(self, value: i32) -> Self::Int;
    /// The `part`th group of `WIDTH` values.
    fn load(self, values: &[i32; LANES], part: usize) -> Self::Int;
    fn store(self, lanes: Self::Int, values: &mut [i32; LANES], part: usize);

    fn add(self, a: Self::Int, b: Self::Int) -> Self::Int;
    fn sub(self, a: Self::Int, b: Self::Int) -> Self::Int;
    fn abs(self, a: Self::Int) -> Self::Int;
    fn min(self, a: Self::Int, b: Self::Int) -> Self::Int;
    fn max(self, a: Self::Int, b: Self::Int) -> Self::Int;
    /// `places` is below 32.
    fn shift_left(self, a: Self::Int, places: u32) -> Self::Int;
    /// Keeps the sign. `places` is below 32.
    fn shift_right(self, a: Self::Int, places: u32) -> Self::Int;

    fn greater(self, a: Self::Int, b: Self::Int) -> Self::Int;
    fn equal(self, a: Self::Int, b: Self::Int) -> Self::Int;
    fn and(self, a: Self::Int, b: Self::Int) -> Self::Int;
    fn or(self, a: Self::Int, b: Self::Int) -> Self::Int;
    fn xor(self, a: Self::Int, b: Self::Int) -> Self::Int;
    fn select(self, mask: Self::Int, yes: Self::Int, no: Self::Int) -> Self::Int;
    fn any(self, mask: Self::Int) -> bool;
    /// Swaps lanes 0 and 1, 2 and 3, and so on.
    fn swap_pairs(self, a: Self::Int) -> Self::Int;

    fn multiply(self, a: Self::Int, b: Self::Int) -> Self::Wide;
    fn wide_add(self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_sub(self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    /// Divides by 2 to the power of `places`, from 1 to 62, rounding a half up.
    fn narrow(self, a: Self::Wide, places: u32) -> Self::Int;

    /// The six parts of the rows that the `part`th group of `indices` names, one row in each lane.
    #[inline(always)]
    fn gather<const F: u32>(self, table: &[VectorPair<F>], indices: &[u16; LANES], part: usize) -> [Self::Int; 6] {
        let mut columns = [[0; LANES]; 6];
        for lane in 0..Self::WIDTH {
            let row = &table[usize::from(indices[(part * Self::WIDTH + lane) % LANES])];
            for (column, value) in columns.iter_mut().zip(row.0) {
                column[lane] = value;
            }
        }
        let [a, b, c, d, e, f] = &columns;
        [self.load(a, 0), self.load(b, 0), self.load(c, 0), self.load(d, 0), self.load(e, 0), self.load(f, 0)]
    }

    /// The reverse.
    #[inline(always)]
    fn scatter<const F: u32>(
        self,
        parts: [Self::Int; 6],
        table: &mut [VectorPair<F>],
        indices: &[u16; LANES],
        part: usize,
    ) {
        let mut columns = [[0; LANES]; 6];
        for (column, lanes) in columns.iter_mut().zip(parts) {
            self.store(lanes, column, 0);
        }
        for lane in 0..Self::WIDTH {
            let row = &mut table[usize::from(indices[(part * Self::WIDTH + lane) % LANES])];
            for (value, column) in row.0.iter_mut().zip(&columns) {
                *value = column[lane];
            }
        }
    }

    /// Shifts each lane by its own number of places, from 0 to 31.
    #[inline(always)]
    fn shift_left_each(self, mut a: Self::Int, places: Self::Int) -> Self::Int {
        for step in [16, 8, 4, 2, 1] {
            let unmoved = self.equal(self.and(places, self.splat(step as i32)), self.splat(0));
            a = self.select(unmoved, a, self.shift_left(a, step));
        }
        a
    }

    /// The same to the right, keeping the sign.
    #[inline(always)]
    fn shift_right_each(self, mut a: Self::Int, places: Self::Int) -> Self::Int {
        for step in [16, 8, 4, 2, 1] {
            let unmoved = self.equal(self.and(places, self.splat(step as i32)), self.splat(0));
            a = self.select(unmoved, a, self.shift_right(a, step));
        }
        a
    }

    /// How many places a positive number must move left to lie from 2³⁰ to 2³¹.
    #[inline(always)]
    fn headroom(self, a: Self::Int) -> Self::Int {
        let mut places = self.splat(0);
        for step in [16, 8, 4, 2, 1] {
            let fits = self.greater(self.splat(1 << (31 - step)), self.shift_left_each(a, places));
            places = self.or(places, self.and(fits, self.splat(step)));
        }
        places
    }
}
