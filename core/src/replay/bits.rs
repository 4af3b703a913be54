//! A stream of bits, least significant first.

use alloc::vec::Vec;

#[derive(Clone, Debug, Default)]
pub(super) struct BitWriter {
    pub bytes: Vec<u8>,
    /// Bits of the last byte that are still free.
    free: u32,
}

impl BitWriter {
    /// Appends the low `count` bits of `value`, at most 32.
    pub fn put(&mut self, value: u32, mut count: u32) {
        let mut value = u64::from(value) & ((1 << count) - 1);
        while count > 0 {
            if self.free == 0 {
                self.bytes.push(0);
                self.free = 8;
            }
            let (last, taken) = (self.bytes.len() - 1, count.min(self.free));
            self.bytes[last] |= (value << (8 - self.free)) as u8;
            value >>= taken;
            count -= taken;
            self.free -= taken;
        }
    }

    /// Appends one bit, and hands it back so that the caller can branch as the reader will.
    pub fn flag(&mut self, set: bool) -> bool {
        self.put(u32::from(set), 1);
        set
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.free = 0;
    }
}

/// Every read gives `None` once the bits run out.
#[derive(Clone, Debug, Default)]
pub(super) struct BitReader {
    pub bytes: Vec<u8>,
    pub position: u64,
}

impl BitReader {
    /// The next `count` bits, at most 32.
    pub fn take(&mut self, count: u32) -> Option<u32> {
        let end = self.position + u64::from(count);
        let span = self.bytes.get((self.position / 8) as usize..end.div_ceil(8) as usize)?;
        let window = span.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte)) >> (self.position % 8);
        self.position = end;
        Some((window & ((1 << count) - 1)) as u32)
    }

    pub fn flag(&mut self) -> Option<bool> {
        let byte = self.bytes.get((self.position / 8) as usize)?;
        let set = byte >> (self.position % 8) & 1 == 1;
        self.position += 1;
        Some(set)
    }

    /// Whether nothing is left but the zeros that fill the last byte.
    pub fn is_spent(&mut self) -> bool {
        let left = self.bytes.len() as u64 * 8 - self.position;
        left < 8 && self.take(left as u32) == Some(0)
    }
}
