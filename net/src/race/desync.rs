//! Finding out where two peers' states parted.
//!
//! Every beat carries the check of its sender's settled tick. The first peer to see one that differs from its own sends
//! its recent checks, the other answers with its own, and each sends its state at the first tick that differs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use rewheel_core::replay::{PeerKey, diff_states};
use rewheel_core::world::Snapshot;

use super::Ledger;
use crate::contacts::{Contacts, MAX_CONTACTS};
use crate::game::{Check, Saved};
use crate::local::Local;
use crate::wire::parcel::{self, Assembly, Kind, Outgoing, Piece};
use crate::wire::{self, Message};
use crate::{Desync, Notice};

/// How long the other peer's state is waited for.
const EVIDENCE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Disputes {
    /// Peers whose state differs. They count as silent from then on, so that the majority goes on without the rest.
    estranged: BTreeSet<PeerKey>,
    open: BTreeMap<PeerKey, Case>,
    has_doubted_itself: bool,
}

struct Case {
    opened_at: Duration,
    /// The first tick known to differ.
    tick: u32,
    states: Vec<Arc<Saved>>,
    has_compared: bool,
    evidence: Assembly,
}

fn report(peer: PeerKey, tick: u32, ours: Option<Snapshot>, theirs: Option<Snapshot>) -> Notice {
    let fields = ours.iter().zip(&theirs).flat_map(|(ours, theirs)| diff_states(ours, theirs)).collect();
    Notice::Desync(Box::new(Desync { peer, tick, ours, theirs, fields }))
}

impl Case {
    fn state(&self) -> Option<&Snapshot> {
        self.states.iter().map(|saved| &saved.snapshot).find(|snapshot| snapshot.tick() == self.tick)
    }
}

impl Disputes {
    pub(crate) fn is_estranged(&self, peer: PeerKey) -> bool {
        self.estranged.contains(&peer)
    }

    pub(crate) fn are_closed(&self) -> bool {
        self.open.is_empty()
    }

    /// Notes that a peer's state differs at `tick`, and tells it so.
    pub(crate) fn open(
        &mut self,
        peer: PeerKey,
        tick: u32,
        ledger: &Ledger,
        contacts: &mut Contacts,
        local: &mut Local,
    ) {
        // Identities cost nothing, so strangers get only so many cases. The members of an epoch always get one.
        let has_room = self.estranged.len() < MAX_CONTACTS || ledger.epoch.index_of(peer).is_some();
        if !has_room || !self.estranged.insert(peer) {
            return;
        }
        let states: Vec<_> = ledger.recent.iter().cloned().collect();
        let (race, first) = (ledger.opening.number, states[0].snapshot.tick());
        contacts.send(peer, &Message::Disagree { race, first, checks: states.iter().map(|it| it.check()).collect() });
        self.open.insert(
            peer,
            Case { opened_at: local.now, tick, states, has_compared: false, evidence: Assembly::default() },
        );
        local.notify(Notice::DesyncDetected(peer));
    }

    /// Compares a peer's checks from tick `first` on with this peer's.
    pub(crate) fn compare(
        &mut self,
        peer: PeerKey,
        (first, checks): (u32, &[Check]),
        ledger: &Ledger,
        contacts: &mut Contacts,
        local: &mut Local,
    ) {
        let differs = |&(tick, check): &(u32, &Check)| ledger.check_at(tick).is_some_and(|own| own != *check);
        let Some((tick, _)) = (first..=u32::MAX).zip(checks).find(differs) else { return };
        self.open(peer, tick, ledger, contacts, local);
        let Some(case) = self.open.get_mut(&peer).filter(|case| !case.has_compared) else { return };
        // Both ends must pick the same tick, so it is one that both still hold.
        (case.tick, case.has_compared) = (tick.max(case.states[0].snapshot.tick()), true);
        if let (Some(state), Some(contact)) = (case.state(), contacts.all.get_mut(&peer)) {
            contact.parcel = Some(Outgoing::new(Kind::Evidence, parcel::compress(&wire::encode(&state.to_bytes()))));
        }
    }

    pub(crate) fn receive_piece(&mut self, peer: PeerKey, piece: &Piece) {
        if let Some(case) = self.open.get_mut(&peer) {
            case.evidence.add(piece);
        }
    }

    /// Reports the cases whose evidence has come, or never will.
    pub(crate) fn close_cases(&mut self, ledger: &Ledger, local: &mut Local) {
        self.open.retain(|&peer, case| {
            let packed = case.evidence.take_whole();
            if packed.is_none() && local.since(case.opened_at) < EVIDENCE_TIMEOUT {
                return true;
            }
            let bytes = packed.and_then(|packed| parcel::open::<Vec<u8>>(Kind::Evidence, &packed));
            let theirs = bytes.and_then(|bytes| Snapshot::from_bytes(&bytes, &ledger.setup.definitions).ok());
            local.notify(report(peer, case.tick, case.state().cloned(), theirs.filter(|it| it.tick() == case.tick)));
            false
        });
    }

    /// Checks that the game which is rolled back agrees with the one that never is.
    pub(crate) fn check_prediction(&mut self, predicted: &Saved, ledger: &Ledger, local: &mut Local) {
        let tick = predicted.snapshot.tick();
        if !self.has_doubted_itself && ledger.check_at(tick).is_some_and(|check| check != predicted.check()) {
            self.has_doubted_itself = true;
            let settled = ledger.recent.iter().map(|saved| &saved.snapshot).find(|snapshot| snapshot.tick() == tick);
            local.notify(Notice::DesyncDetected(local.key));
            local.notify(report(local.key, tick, settled.cloned(), Some(predicted.snapshot.clone())));
        }
    }
}
