//! The container of recordings and baked content: a magic number, then sealed chunks.
//!
//! ```text
//! chunk = kind (1 byte) · length (LEB128) · head check (1 byte) · payload · seal (4 bytes)
//! ```
//!
//! Each seal is seeded with the one before, so chunks cannot be dropped or reordered unnoticed. The head check tells a
//! damaged length from a file that is cut short. Seals guard against accidents only: anyone can compute them, and
//! this module is public so that tests and fuzzers do.

use super::{Fault, Limits, Source};
use crate::format::Format;
use alloc::vec::Vec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The first bytes of every file. As in PNG's, the odd ones catch transfers that treat it as text.
pub const MAGIC: [u8; 8] = *b"\x89RWR\r\n\x1a\n";

/// Opens a recording.
pub const HEADER: u8 = b'H';
/// Opens a file of baked content.
pub const BAKED: u8 = b'B';
/// The content, compressed.
pub const CONTENT: u8 = b'C';
/// The start or the first state, compressed.
pub const ORIGIN: u8 = b'O';
/// The computer's drivers in baked content, compressed.
pub const OPPONENTS: u8 = b'A';
/// The timed commands in baked content, compressed.
pub const SCHEDULE: u8 = b'L';
/// Up to a second of inputs, commands and checksums.
pub const TICKS: u8 = b'T';
/// A key and a value of the game's own.
pub const METADATA: u8 = b'M';
/// Who takes part in a match from here on.
pub const ROSTER: u8 = b'R';
/// A peer's signature of the result.
pub const SIGNATURE: u8 = b'S';
/// The results. It closes a recording.
pub const END: u8 = b'E';

const KNOWN_KINDS: [u8; 11] =
    [HEADER, BAKED, CONTENT, ORIGIN, OPPONENTS, SCHEDULE, TICKS, METADATA, ROSTER, SIGNATURE, END];

/// A payload is read in steps of this many bytes, so that a false length takes no more memory than the file holds.
const READ_STEP: usize = 1 << 20;
/// The longest head: a kind, five bytes of length and a check.
const LONGEST_HEAD: usize = 7;
const SEAL_BYTES: usize = size_of::<u32>();
/// Of deflate's 0 to 10. Coordinates are nearly noise, so higher levels take much longer and save little.
const COMPRESSION_LEVEL: u8 = 2;

/// The kind and payload of each chunk, as far as they are intact.
pub fn split(mut file: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let mut chunks = Vec::new();
    let Ok(mut position) = Position::first(&mut file) else { return chunks };
    let mut payload = Vec::new();
    while let Ok(Some(kind)) = position.read(&mut file, &mut payload, &Limits::NONE) {
        chunks.push((kind, core::mem::take(&mut payload)));
    }
    chunks
}

/// A file of these chunks, properly sealed whatever they hold.
pub fn seal(chunks: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut sealer = Sealer::new();
    chunks.iter().for_each(|(kind, payload)| sealer.append(*kind, payload));
    sealer.bytes
}

/// The payload of a compressed chunk: the plain length (LEB128), then a raw deflate stream.
pub fn deflate(plain: &[u8]) -> Vec<u8> {
    let mut payload = Vec::new();
    push_length(&mut payload, plain.len());
    payload.extend(miniz_oxide::deflate::compress_to_vec(plain, COMPRESSION_LEVEL));
    payload
}

/// Undoes [`deflate`]. `part` names the chunk in errors.
pub fn inflate(payload: &[u8], limits: &Limits, part: &str) -> Result<Vec<u8>, Fault> {
    let malformed = || Fault::corrupt(format_args!("its {part} cannot be decompressed"));
    let (length, used) = take_length(payload).ok_or_else(malformed)?;
    let length = limits.admit_bytes(length, part)?;
    let plain = miniz_oxide::inflate::decompress_to_vec_with_limit(&payload[used..], length);
    plain.ok().filter(|plain| plain.len() == length).ok_or_else(malformed)
}

fn push_length(bytes: &mut Vec<u8>, mut length: usize) {
    while length >= 0x80 {
        bytes.push(length as u8 | 0x80);
        length >>= 7;
    }
    bytes.push(length as u8);
}

/// A length of at most five bytes, and how many it took.
fn take_length(bytes: &[u8]) -> Option<(u64, usize)> {
    let used = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    Some((bytes[..used].iter().rev().fold(0, |length, byte| length << 7 | u64::from(byte & 0x7f)), used))
}

fn seal_of(previous: u32, kind: u8, payload: &[u8]) -> u32 {
    xxh3_64_with_seed(payload, u64::from(previous) << 8 | u64::from(kind)) as u32
}

/// Appends chunks to a buffer that its owner drains.
#[derive(Clone, Debug)]
pub(super) struct Sealer {
    pub bytes: Vec<u8>,
    seal: u32,
}

impl Sealer {
    pub fn new() -> Self {
        Self { bytes: MAGIC.to_vec(), seal: 0 }
    }

    pub fn append(&mut self, kind: u8, payload: &[u8]) {
        let start = self.bytes.len();
        self.bytes.push(kind);
        push_length(&mut self.bytes, payload.len());
        self.bytes.push(xxh3_64(&self.bytes[start..]) as u8);
        self.bytes.extend_from_slice(payload);
        self.seal = seal_of(self.seal, kind, payload);
        self.bytes.extend(self.seal.to_le_bytes());
    }
}

/// A place between two chunks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub offset: u64,
    /// The file's, once its header has been read. Format 2 may gain kinds of chunk, and format 1 may not.
    pub format: Format,
    seal: u32,
}

impl Position {
    /// Checks the magic number.
    pub fn first(source: &mut impl Source) -> Result<Self, Fault> {
        let mut magic = [0; MAGIC.len()];
        match source.read_at(0, &mut magic)? {
            0 => Err(Fault::corrupt("it is empty")),
            count if magic[..count] != MAGIC[..count] => Err(Fault::corrupt("it is not a Rewheel recording")),
            count if count < MAGIC.len() => Err(cut_at(count as u64)),
            count => Ok(Self { offset: count as u64, format: Format::Positional, seal: 0 }),
        }
    }

    /// Reads the next chunk into `payload` and returns its kind, or `None` at the end of the file.
    pub fn read(
        &mut self,
        source: &mut impl Source,
        payload: &mut Vec<u8>,
        limits: &Limits,
    ) -> Result<Option<u8>, Fault> {
        let start = self.offset;
        let damaged = || Fault::corrupt(format_args!("the chunk at byte {start} is damaged"));
        let mut head = [0; LONGEST_HEAD];
        let count = source.read_at(start, &mut head)?;
        let [kind, after_kind @ ..] = &head[..count] else { return Ok(None) };
        let Some((length, used)) = take_length(after_kind).filter(|&(_, used)| used < after_kind.len()) else {
            return Err(if count < LONGEST_HEAD { cut_at(start + count as u64) } else { damaged() });
        };
        if xxh3_64(&head[..=used]) as u8 != after_kind[used] {
            return Err(damaged());
        }

        // Past the kind, the length and the head check.
        let body = start + used as u64 + 2;
        let sealed_length = limits.admit_bytes(length + SEAL_BYTES as u64, "largest chunk")?;
        payload.clear();
        while payload.len() < sealed_length {
            let filled = payload.len();
            payload.resize(sealed_length.min(filled.saturating_add(READ_STEP)), 0);
            let reached = filled + source.read_at(body + filled as u64, &mut payload[filled..])?;
            if reached < payload.len() {
                return Err(cut_at(body + reached as u64));
            }
        }
        let seal = seal_of(self.seal, *kind, &payload[..sealed_length - SEAL_BYTES]);
        if !payload.drain(sealed_length - SEAL_BYTES..).eq(seal.to_le_bytes()) {
            return Err(damaged());
        }
        if self.format != Format::Positional && !KNOWN_KINDS.contains(kind) {
            let kind = kind.escape_ascii();
            return Err(Fault::unsupported(format_args!(
                "this release does not know its chunk `{kind}` at byte {start}; use a newer release"
            )));
        }
        *self = Self { offset: body + sealed_length as u64, seal, ..*self };
        Ok(Some(*kind))
    }

    /// Reads a chunk that must be there, and be one of `kinds`.
    pub fn expect(&mut self, source: &mut impl Source, kinds: &[u8], limits: &Limits) -> Result<(u8, Vec<u8>), Fault> {
        let (start, mut payload) = (self.offset, Vec::new());
        match self.read(source, &mut payload, limits)? {
            Some(kind) if kinds.contains(&kind) => Ok((kind, payload)),
            Some(_) => Err(misplaced(start)),
            None => Err(cut_at(start)),
        }
    }

    /// Fails unless the file ends here.
    pub fn expect_end(&self, source: &mut impl Source) -> Result<(), Fault> {
        match source.read_at(self.offset, &mut [0])? {
            0 => Ok(()),
            _ => Err(Fault::corrupt(format_args!("it goes on after its end, at byte {}", self.offset))),
        }
    }
}

pub(super) fn cut_at(offset: u64) -> Fault {
    Fault::incomplete(format_args!("it is cut short after {offset} bytes"))
}

pub(super) fn misplaced(offset: u64) -> Fault {
    Fault::corrupt(format_args!("the chunk at byte {offset} does not belong there"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::{Limit, Verdict};
    use alloc::vec;

    fn sample() -> Vec<(u8, Vec<u8>)> {
        vec![(HEADER, vec![1, 2, 3]), (TICKS, vec![]), (TICKS, vec![7; 300]), (END, vec![9])]
    }

    #[test]
    fn chunks_come_back_as_they_were_sealed() {
        assert_eq!(split(&seal(&sample())), sample());
    }

    #[test]
    fn a_chunk_cannot_be_dropped_unnoticed() {
        let (one, two, all) = (seal(&sample()[..1]), seal(&sample()[..2]), seal(&sample()));
        assert_eq!(split(&[&one[..], &all[two.len()..]].concat()).len(), 1);
    }

    #[test]
    fn a_compression_bomb_is_refused_by_its_stated_length() {
        let limits = Limits { bytes: 1000, ..Limits::default() };
        assert_eq!(inflate(&deflate(&[0; 1000]), &limits, "content").unwrap(), [0; 1000]);
        assert_eq!(inflate(&deflate(&[0; 1001]), &limits, "content").unwrap_err().limit, Some(Limit::Bytes));
    }

    #[test]
    fn a_stream_that_outgrows_its_stated_length_is_corrupt() {
        let mut payload = deflate(&[0; 127]);
        payload[0] = 10;
        assert_eq!(inflate(&payload, &Limits::default(), "content").unwrap_err().verdict, Verdict::Corrupt);
    }
}
