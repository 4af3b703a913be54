//! Detecting a desync, and finding the tick at which it began.
//!
//! Every heartbeat carries a hash of its sender's state at its confirmed tick. The first peer to see one that differs
//! from its own sends its recent hashes, the other answers with its own, and each sends its state at the first tick
//! that differs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use rewheel_core::replay::{PeerKey, diff_states};
use rewheel_core::runner::Saved;
use rewheel_core::world::Snapshot;
use tracing::{debug, warn};

use super::Ledger;
use crate::identity::ShortKey;
use crate::local::Local;
use crate::match_runner::{StateHash, hash_of};
use crate::peers::{MAX_KNOWN_PEERS, PeerTable};
use crate::wire::bulk::{self, Kind, Outgoing, Piece, Reassembly};
use crate::wire::{self, Message};
use crate::{Desync, Notice};

/// How long the other peer's state is waited for.
const STATE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Desyncs {
    /// Peers whose state differs. They count as silent from then on, so that the majority goes on without the rest.
    desynced: BTreeSet<PeerKey>,
    open: BTreeMap<PeerKey, Investigation>,
    /// Whether a difference between the predicted and the confirmed world has been reported. Once is enough.
    has_reported_own: bool,
}

/// The exchange of hashes and states with one desynced peer.
struct Investigation {
    opened_at: Duration,
    /// The first tick known to differ.
    tick: u32,
    /// This peer's recent states when the desync was detected, oldest first.
    states: Vec<Arc<Saved>>,
    has_compared: bool,
    /// The other peer's state at `tick`, as it arrives.
    their_state: Reassembly,
}

fn report(peer: PeerKey, tick: u32, ours: Option<Snapshot>, theirs: Option<Snapshot>) -> Notice {
    let fields = ours.iter().zip(&theirs).flat_map(|(ours, theirs)| diff_states(ours, theirs)).collect();
    Notice::Desync(Box::new(Desync { peer, tick, ours, theirs, fields }))
}

impl Investigation {
    fn state(&self) -> Option<&Snapshot> {
        self.states.iter().map(|saved| saved.snapshot()).find(|snapshot| snapshot.tick() == self.tick)
    }
}

impl Desyncs {
    pub(crate) fn is_desynced(&self, peer: PeerKey) -> bool {
        self.desynced.contains(&peer)
    }

    pub(crate) fn are_all_reported(&self) -> bool {
        self.open.is_empty()
    }

    /// Notes that a peer's state differs at `tick`, and tells it so.
    pub(crate) fn open(&mut self, peer: PeerKey, tick: u32, ledger: &Ledger, peers: &mut PeerTable, local: &mut Local) {
        // Anyone with the match key can make up any number of identities, so only so many non-members are tracked.
        let has_room = self.desynced.len() < MAX_KNOWN_PEERS || ledger.epoch.index_of(peer).is_some();
        if !has_room || !self.desynced.insert(peer) {
            return;
        }
        let states: Vec<_> = ledger.recent.iter().cloned().collect();
        warn!(
            with = %ShortKey(peer),
            tick,
            "desync: the state hashes differ, so that peer counts as silent from now on"
        );
        let round = ledger.round_start.number;
        let first = states[0].snapshot().tick();
        peers.send(
            peer,
            &Message::Desynced { round, first, state_hashes: states.iter().map(|it| hash_of(it)).collect() },
        );
        self.open.insert(
            peer,
            Investigation {
                opened_at: local.now,
                tick,
                states,
                has_compared: false,
                their_state: Reassembly::default(),
            },
        );
        local.notify(Notice::DesyncDetected(peer));
    }

    /// Compares a peer's state hashes from tick `first` on with this peer's.
    pub(crate) fn compare(
        &mut self,
        peer: PeerKey,
        first: u32,
        state_hashes: &[StateHash],
        ledger: &Ledger,
        peers: &mut PeerTable,
        local: &mut Local,
    ) {
        let differs =
            |&(tick, state_hash): &(u32, &StateHash)| ledger.state_hash_at(tick).is_some_and(|own| own != *state_hash);
        let Some((tick, _)) = (first..=u32::MAX).zip(state_hashes).find(differs) else { return };
        self.open(peer, tick, ledger, peers, local);
        let Some(investigation) = self.open.get_mut(&peer).filter(|investigation| !investigation.has_compared) else {
            return;
        };
        // Both ends must pick the same tick, so it is one that both still hold.
        investigation.tick = tick.max(investigation.states[0].snapshot().tick());
        investigation.has_compared = true;
        debug!(to = %ShortKey(peer), tick = investigation.tick, "sending the first state that differs");
        if let (Some(state), Some(remote)) = (investigation.state(), peers.all.get_mut(&peer)) {
            remote.transfers =
                [Outgoing::new(Kind::DesyncState, bulk::compress(&wire::encode(&state.to_bytes())))].into();
        }
    }

    pub(crate) fn receive_piece(&mut self, peer: PeerKey, piece: &Piece) {
        if let Some(investigation) = self.open.get_mut(&peer) {
            investigation.their_state.add(piece);
        }
    }

    /// Reports each desync once the other peer's state has come, or has been waited for long enough.
    pub(crate) fn report_finished(&mut self, ledger: &Ledger, local: &mut Local) {
        self.open.retain(|&peer, investigation| {
            let packed = investigation.their_state.take_whole();
            if packed.is_none() && local.since(investigation.opened_at) < STATE_TIMEOUT {
                return true;
            }
            let bytes = packed.and_then(|packed| bulk::unpack::<Vec<u8>>(Kind::DesyncState, &packed));
            let theirs = bytes.and_then(|bytes| Snapshot::from_bytes(&bytes, &ledger.setup.definitions).ok());
            local.notify(report(
                peer,
                investigation.tick,
                investigation.state().cloned(),
                theirs.filter(|it| it.tick() == investigation.tick),
            ));
            false
        });
    }

    /// Checks that the world which is rolled back agrees with the one that never is.
    pub(crate) fn check_prediction(&mut self, predicted: &Saved, ledger: &Ledger, local: &mut Local) {
        let tick = predicted.snapshot().tick();
        if !self.has_reported_own
            && ledger.state_hash_at(tick).is_some_and(|state_hash| state_hash != hash_of(predicted))
        {
            self.has_reported_own = true;
            warn!(tick, "desync: rolling back gave another state than running straight on");
            let confirmed = ledger.recent.iter().map(|saved| saved.snapshot()).find(|snapshot| snapshot.tick() == tick);
            local.notify(Notice::DesyncDetected(local.key));
            local.notify(report(local.key, tick, confirmed.cloned(), Some(predicted.snapshot().clone())));
        }
    }
}
