//! Bulk transfers. Data too large for one message: compressed, and sent in pieces of bounded size.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::setup::{MAX_SETUP_BYTES, PartId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// A part of a setup.
    Part(PartId),
    /// The state of a round under way, for a newcomer.
    Snapshot,
    /// The state at which a desync began.
    DesyncState,
}

impl Kind {
    /// The most bytes that such a transfer may have, packed or unpacked.
    pub(crate) const fn limit(self) -> usize {
        match self {
            Self::Part(_) => MAX_SETUP_BYTES,
            Self::Snapshot | Self::DesyncState => 8 << 20,
        }
    }
}

pub(crate) fn compress(bytes: &[u8]) -> Arc<[u8]> {
    // Snapshots are packed within a frame, where speed matters more than the last tenth of the size.
    const LEVEL: u8 = 3;
    miniz_oxide::deflate::compress_to_vec(bytes, LEVEL).into()
}

pub(crate) fn inflate(packed: &[u8], most_bytes: usize) -> Option<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(packed, most_bytes).ok()
}

/// Decodes a transfer of a kind that may have `most_bytes`.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8], most_bytes: usize) -> Option<T> {
    // How much more memory the decoded value may take than its bytes, since postcard shortens small numbers.
    const MOST_EXPANSION: usize = 4;
    rewheel_core::replay::decode_bounded(bytes, MOST_EXPANSION * most_bytes)
}

pub(crate) fn unpack<T: DeserializeOwned>(kind: Kind, packed: &[u8]) -> Option<T> {
    decode(&inflate(packed, kind.limit())?, kind.limit())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub(crate) kind: Kind,
    total: u32,
    offset: u32,
    bytes: Vec<u8>,
}

/// A transfer that is being sent.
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

/// A transfer that is arriving. It grows only by the bytes that came, never by what a piece claims.
#[derive(Default)]
pub(crate) struct Reassembly {
    bytes: Vec<u8>,
    total: usize,
}

impl Reassembly {
    /// Adds a piece if it is the first or the next, and says whether it was.
    pub(crate) fn add(&mut self, piece: &Piece) -> bool {
        let offset = piece.offset as usize;
        let total = piece.total as usize;
        let follows = offset == 0 || offset == self.bytes.len() && total == self.total;
        let fits = total <= piece.kind.limit() && (1..=total.saturating_sub(offset)).contains(&piece.bytes.len());
        if follows && fits {
            self.bytes.truncate(offset);
            self.bytes.extend(&piece.bytes);
            self.total = total;
        }
        follows && fits
    }

    pub(crate) fn received_bytes(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn take_whole(&mut self) -> Option<Vec<u8>> {
        (self.total > 0 && self.bytes.len() == self.total).then(|| std::mem::take(self).bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_make_the_whole_again() {
        let numbers: Vec<u32> = (0..5000).collect();
        let mut outgoing = Outgoing::new(Kind::Snapshot, compress(&crate::wire::encode(&numbers)));
        let mut reassembly = Reassembly::default();
        while !outgoing.is_sent() {
            assert!(reassembly.take_whole().is_none());
            assert!(reassembly.add(&outgoing.next_piece(700)));
        }
        assert_eq!(unpack(Kind::Snapshot, &reassembly.take_whole().unwrap()), Some(numbers));
    }

    #[test]
    fn pieces_out_of_place_or_past_the_limit_are_refused() {
        let piece = |total, offset, length| Piece { kind: Kind::Snapshot, total, offset, bytes: vec![0; length] };
        let mut reassembly = Reassembly::default();
        assert!(!reassembly.add(&piece(Kind::Snapshot.limit() as u32 + 1, 0, 4)));
        assert!(reassembly.add(&piece(10, 0, 4)));
        assert!(
            !reassembly.add(&piece(10, 5, 4)) && !reassembly.add(&piece(11, 4, 4)) && !reassembly.add(&piece(10, 4, 7))
        );
        assert_eq!((reassembly.received_bytes(), reassembly.total), (4, 10));
    }

    #[test]
    fn a_transfer_that_inflates_past_its_limit_is_refused() {
        let packed = |length| compress(&crate::wire::encode(&"0".repeat(length)));
        assert!(unpack::<String>(Kind::DesyncState, &packed(1000)).is_some());
        assert!(unpack::<String>(Kind::DesyncState, &packed(Kind::DesyncState.limit())).is_none());
    }
}
