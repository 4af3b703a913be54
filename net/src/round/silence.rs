//! Telling the game at once when a member falls silent, long before the others give it up.

use std::collections::BTreeSet;
use std::time::Duration;

use rewheel_core::replay::PeerKey;

use super::Ledger;
use crate::Notice;
use crate::local::Local;
use crate::peers::PeerTable;

/// About when the default prediction window is used up. Even a spectator has missed eight heartbeats in a row by then.
const NOTICEABLE: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct SilentMembers(BTreeSet<PeerKey>);

impl SilentMembers {
    pub(super) fn update(&mut self, ledger: &Ledger, peers: &PeerTable, local: &mut Local) {
        self.0.retain(|&key| ledger.epoch.index_of(key).is_some());
        for member in ledger.epoch.members.iter().filter(|_| !ledger.runner.is_over()) {
            let Some(latest) = peers.all.get(&member.key).and_then(|remote| remote.heartbeat.as_ref()) else {
                continue;
            };
            if local.since(latest.at) > NOTICEABLE {
                if self.0.insert(member.key) {
                    local.notify(Notice::Silent(member.key));
                }
            } else if self.0.remove(&member.key) {
                local.notify(Notice::Back(member.key));
            }
        }
    }
}
