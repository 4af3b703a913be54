//! The end of a round: the members of the last roster sign its result, and everybody collects the signatures.

use std::time::Duration;

use rewheel_core::replay::{PeerKey, Signature, result_digest};
use tracing::info;

use super::Ledger;
use crate::agreement::{MemberSet, contains, set_of};
use crate::local::Local;
use crate::peers::{PeerTable, RemotePeer};
use crate::{Notice, Outcome};

pub(crate) struct Signing {
    digest: [u8; 32],
    /// One for each member of the last roster.
    signers: Vec<Signer>,
    began_at: Duration,
    pub(crate) is_concluded: bool,
}

struct Signer {
    key: PeerKey,
    signature: Option<Signature>,
}

impl Signing {
    pub(crate) fn new(ledger: &Ledger, local: &Local) -> Self {
        let digest = result_digest(&ledger.round_start.id, &ledger.roster, ledger.runner.world());
        let signer = |key| Signer { key, signature: (key == local.key).then(|| local.identity.sign(&digest)) };
        let signers = ledger.roster.members.iter().map(|member| signer(member.key)).collect();
        Self { digest, signers, began_at: local.now, is_concluded: false }
    }

    /// The members whose signatures this peer has.
    pub(crate) fn signed(&self) -> MemberSet {
        set_of(self.signers.iter().enumerate().filter(|(_, signer)| signer.signature.is_some()).map(|(index, _)| index))
    }

    /// The signatures that a peer with the set `signed` lacks.
    pub(crate) fn missing_from(&self, signed: MemberSet) -> Vec<Signature> {
        let lacking = self.signers.iter().enumerate().filter(|&(index, _)| !contains(signed, index));
        lacking.filter_map(|(_, signer)| signer.signature).collect()
    }

    pub(crate) fn receive(&mut self, signatures: &[Signature]) {
        for Signer { key, signature } in self.signers.iter_mut().filter(|signer| signer.signature.is_none()) {
            *signature = signatures.iter().find(|it| it.key == *key).filter(|it| it.holds_for(&self.digest)).copied();
        }
    }

    /// Closes the recording once no signature can be expected any more: its member is gone, and nobody else has it.
    pub(crate) fn conclude(
        &mut self,
        ledger: &mut Ledger,
        peers: &PeerTable,
        is_in_sync: impl Fn(PeerKey) -> bool,
        local: &mut Local,
    ) {
        let signed = self.signed();
        let may_bring_one = |(key, remote): (PeerKey, &RemotePeer)| {
            remote.progress(ledger.round_start.number, local).filter(|_| is_in_sync(key)).is_some_and(|progress| {
                let owes_its_own = self.signers.iter().any(|signer| signer.key == key && signer.signature.is_none());
                let is_member = self.signers.iter().any(|signer| signer.key == key);
                owes_its_own || is_member && progress.signed.is_some_and(|theirs| theirs & !signed != 0)
            })
        };
        let is_whole = signed == set_of(0..self.signers.len());
        let is_waiting = !is_whole && local.since(self.began_at) < local.settings.patience;
        if self.is_concluded || is_waiting && peers.greeted().any(may_bring_one) {
            return;
        }
        self.is_concluded = true;
        let signatures = self.missing_from(0);
        info!(
            signatures = signatures.len(),
            members = self.signers.len(),
            "the round is over, and the recording is closed"
        );
        ledger.close_recording(&signatures, local);
        local.notify(Notice::Finished(Outcome {
            ticks: ledger.runner.world().tick(),
            checksum: ledger.runner.world().checksum(),
            roster: ledger.roster.clone(),
            signers: signatures.iter().map(|signature| signature.key).collect(),
            result: ledger.runner.world().result(),
            was_stopped: ledger.runner.is_stopped,
        }));
    }
}
