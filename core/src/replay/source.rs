//! Where a reader gets its bytes.

use super::Fault;

/// The bytes of a recording, which need not be in memory.
///
/// Anything that is `AsRef<[u8]>` is one. Reads go forward, apart from a return to the start and a playback's seeks.
pub trait Source {
    /// Fills `buffer` from `offset` on and returns how many bytes that took, which is fewer only at the end.
    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<usize, Fault>;
}

impl<T: AsRef<[u8]>> Source for T {
    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<usize, Fault> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.as_ref().get(offset..)).unwrap_or_default();
        let count = rest.len().min(buffer.len());
        buffer[..count].copy_from_slice(&rest[..count]);
        Ok(count)
    }
}
