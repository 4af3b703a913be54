//! The end of a race: the members of the last roster sign its result, and everybody collects the signatures.

use std::time::Duration;

use rewheel_core::replay::{PeerKey, Signature, result_digest};

use super::Ledger;
use crate::agreement::{Set, has, set_of};
use crate::contacts::Contacts;
use crate::local::Local;
use crate::{Notice, Outcome};

pub(crate) struct Signing {
    digest: [u8; 32],
    /// One for each member of the last roster.
    signatures: Vec<(PeerKey, Option<Signature>)>,
    began_at: Duration,
    pub(crate) is_concluded: bool,
}

impl Signing {
    pub(crate) fn new(ledger: &Ledger, local: &Local) -> Self {
        let digest = result_digest(&ledger.opening.id, &ledger.roster, &ledger.game.world);
        let entry = |key| (key, (key == local.key).then(|| local.identity.sign(&digest)));
        let signatures = ledger.roster.members.iter().map(|member| entry(member.key)).collect();
        Self { digest, signatures, began_at: local.now, is_concluded: false }
    }

    pub(crate) fn signed(&self) -> Set {
        set_of(self.signatures.iter().enumerate().filter(|(_, entry)| entry.1.is_some()).map(|(index, _)| index))
    }

    /// The signatures that a peer with the set `signed` lacks.
    pub(crate) fn missing_from(&self, signed: Set) -> Vec<Signature> {
        let lacking = self.signatures.iter().enumerate().filter(|&(index, _)| !has(signed, index));
        lacking.filter_map(|(_, entry)| entry.1).collect()
    }

    pub(crate) fn receive(&mut self, signatures: &[Signature]) {
        for (key, slot) in self.signatures.iter_mut().filter(|entry| entry.1.is_none()) {
            *slot = signatures.iter().find(|it| it.key == *key).filter(|it| it.holds_for(&self.digest)).copied();
        }
    }

    /// Closes the recording once no signature can be expected any more: its member is gone, and nobody else has it.
    pub(crate) fn conclude(
        &mut self,
        ledger: &mut Ledger,
        contacts: &Contacts,
        is_ally: impl Fn(PeerKey) -> bool,
        local: &mut Local,
    ) {
        let signed = self.signed();
        let may_bring_one = |(key, contact): (PeerKey, &crate::contacts::Contact)| {
            contact.progress(ledger.opening.number, local).filter(|_| is_ally(key)).is_some_and(|progress| {
                let owes_its_own = self.signatures.iter().any(|entry| entry.0 == key && entry.1.is_none());
                let is_member = self.signatures.iter().any(|entry| entry.0 == key);
                owes_its_own || is_member && progress.signed.is_some_and(|theirs| theirs & !signed != 0)
            })
        };
        let is_whole = signed == set_of(0..self.signatures.len());
        let is_waiting = !is_whole && local.since(self.began_at) < local.settings.patience;
        if self.is_concluded || is_waiting && contacts.greeted().any(may_bring_one) {
            return;
        }
        self.is_concluded = true;
        let signatures = self.missing_from(0);
        ledger.close_recording(&signatures, local);
        local.notify(Notice::Finished(Outcome {
            ticks: ledger.game.world.tick(),
            checksum: ledger.game.world.checksum(),
            roster: ledger.roster.clone(),
            signers: signatures.iter().map(|signature| signature.key).collect(),
        }));
    }
}
