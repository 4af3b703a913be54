//! Data too large for one message: compressed, and sent in pieces of bounded size.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// The content and the start, for a newcomer.
    Setup,
    /// The state of a race under way, for a newcomer.
    Snapshot,
    /// The state at which a desync began.
    Evidence,
}

impl Kind {
    /// The most bytes that such a parcel may have, packed or unpacked.
    pub(crate) const fn limit(self) -> usize {
        match self {
            Self::Setup => 64 << 20,
            Self::Snapshot | Self::Evidence => 8 << 20,
        }
    }
}

pub(crate) fn compress(bytes: &[u8]) -> Arc<[u8]> {
    // Snapshots are packed within a frame, where speed matters more than the last tenth of the size.
    const LEVEL: u8 = 3;
    miniz_oxide::deflate::compress_to_vec(bytes, LEVEL).into()
}

pub(crate) fn open<T: DeserializeOwned>(kind: Kind, packed: &[u8]) -> Option<T> {
    // Numbers travel in fewer bytes than they take in memory.
    const SWELLING: usize = 4;
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, kind.limit()).ok()?;
    rewheel_core::replay::decode_bounded(&bytes, SWELLING * kind.limit())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub(crate) kind: Kind,
    total: u32,
    offset: u32,
    bytes: Vec<u8>,
}

/// A parcel that is being sent.
pub(crate) struct Outgoing {
    kind: Kind,
    bytes: Arc<[u8]>,
    sent: usize,
}

impl Outgoing {
    pub(crate) fn new(kind: Kind, bytes: Arc<[u8]>) -> Self {
        Self { kind, bytes, sent: 0 }
    }

    pub(crate) fn next_piece(&mut self, most_bytes: usize) -> Piece {
        let bytes = self.bytes[self.sent..self.bytes.len().min(self.sent + most_bytes)].to_vec();
        let offset = self.sent as u32;
        self.sent += bytes.len();
        Piece { kind: self.kind, total: self.bytes.len() as u32, offset, bytes }
    }

    pub(crate) fn is_sent(&self) -> bool {
        self.sent == self.bytes.len()
    }
}

/// A parcel that is arriving. It grows only by the bytes that came, never by what a piece claims.
#[derive(Default)]
pub(crate) struct Assembly {
    bytes: Vec<u8>,
    total: usize,
}

impl Assembly {
    /// Adds a piece if it is the first or the next, and says whether it was.
    pub(crate) fn add(&mut self, piece: &Piece) -> bool {
        let (offset, total) = (piece.offset as usize, piece.total as usize);
        let follows = offset == 0 || offset == self.bytes.len() && total == self.total;
        let fits = total <= piece.kind.limit() && (1..=total.saturating_sub(offset)).contains(&piece.bytes.len());
        if follows && fits {
            self.bytes.truncate(offset);
            self.bytes.extend(&piece.bytes);
            self.total = total;
        }
        follows && fits
    }

    /// The bytes received, and the bytes in all.
    pub(crate) fn progress(&self) -> (usize, usize) {
        (self.bytes.len(), self.total)
    }

    pub(crate) fn take_whole(&mut self) -> Option<Vec<u8>> {
        (self.total > 0 && self.bytes.len() == self.total).then(|| std::mem::take(self).bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_make_the_parcel_again() {
        let numbers: Vec<u32> = (0..5000).collect();
        let mut outgoing = Outgoing::new(Kind::Snapshot, compress(&crate::wire::encode(&numbers)));
        let mut assembly = Assembly::default();
        while !outgoing.is_sent() {
            assert!(assembly.take_whole().is_none());
            assert!(assembly.add(&outgoing.next_piece(700)));
        }
        assert_eq!(open(Kind::Snapshot, &assembly.take_whole().unwrap()), Some(numbers));
    }

    #[test]
    fn pieces_out_of_place_or_past_the_limit_are_refused() {
        let piece = |total, offset, length| Piece { kind: Kind::Snapshot, total, offset, bytes: vec![0; length] };
        let mut assembly = Assembly::default();
        assert!(!assembly.add(&piece(Kind::Snapshot.limit() as u32 + 1, 0, 4)));
        assert!(assembly.add(&piece(10, 0, 4)));
        assert!(!assembly.add(&piece(10, 5, 4)) && !assembly.add(&piece(11, 4, 4)) && !assembly.add(&piece(10, 4, 7)));
        assert_eq!(assembly.progress(), (4, 10));
    }

    #[test]
    fn a_parcel_that_inflates_past_its_limit_is_refused() {
        let parcel = |length| compress(&crate::wire::encode(&"0".repeat(length)));
        assert!(open::<String>(Kind::Evidence, &parcel(1000)).is_some());
        assert!(open::<String>(Kind::Evidence, &parcel(Kind::Evidence.limit())).is_none());
    }
}
