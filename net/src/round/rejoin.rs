//! Getting a car in a round that is under way: for the first time, or after being dropped.

use std::time::Duration;

use rewheel_core::replay::PeerKey;
use tracing::{debug, info};

use super::Ledger;
use crate::local::Local;
use crate::peers::PeerTable;
use crate::roster::{Choice, Member, RoundState, Terms, choices_of};
use crate::settings::{MAX_PEERS, joint_name};
use crate::wire::{Progress, Role};
use crate::{Failure, Notice};

/// A follower that is no further behind than this can enter without holding the others up for long.
const CAUGHT_UP: Duration = Duration::from_millis(500);

/// The wait before asking for a car again grows by [`Settings::silence`](crate::Settings::silence) with each drop, up
/// to this many times.
const MOST_BACKOFF_STEPS: u32 = 8;

/// A follower's request for a car.
#[derive(Default)]
pub(super) struct SeatRequest {
    pub(super) is_seeking: bool,
    /// What this peer was when it last drove.
    former_member: Option<Member>,
    drops: u32,
    next_try: Duration,
    /// When a car was last free for it. Until it has caught up it cannot tell, and this is the present time.
    car_seen_at: Duration,
    has_reported_no_car: bool,
}

impl SeatRequest {
    pub(super) fn note_membership(&mut self, member: &Member) {
        self.former_member = Some(member.clone());
        self.is_seeking = false;
    }

    /// Each drop stalls the others, so a peer whose link keeps failing waits longer each time.
    pub(super) fn note_drop(&mut self, local: &Local) {
        self.next_try = local.now + local.settings.silence * self.drops.min(MOST_BACKOFF_STEPS);
        self.drops += 1;
    }

    /// Decides whether to ask for a car, and what to do when the log has not grown since `advanced_at`.
    pub(super) fn update(
        &mut self,
        advanced_at: Duration,
        ledger: &mut Ledger,
        peers: &PeerTable,
        local: &mut Local,
    ) -> Result<(), Failure> {
        let epoch = &ledger.epoch;
        let round = ledger.round_start.number;
        let progress_of = |member: &Member| peers.all.get(&member.key)?.progress(round, local);
        let near = ledger.tick() + ledger.setup.ticks_in(CAUGHT_UP);
        let is_caught_up_with =
            |member| progress_of(member).is_some_and(|it| it.epoch == epoch.id && it.confirmed <= near);
        let wants_car =
            !local.settings.players.is_empty() && !local.is_benched && epoch.members.iter().all(is_caught_up_with);
        let has_car = epoch.members.len() < MAX_PEERS
            && epoch.cars_for(local.key, &local.settings.players, &ledger.setup, ledger.runner.world()).is_some();
        let is_seeking = wants_car && has_car && !local.is_slow && local.now >= self.next_try;
        if is_seeking && !self.is_seeking {
            debug!(tick = ledger.tick(), "caught up with the members, and asking for a car");
        }
        self.is_seeking = is_seeking;

        if has_car || !wants_car {
            self.car_seen_at = local.now;
        } else if !local.is_recent(self.car_seen_at) && !std::mem::replace(&mut self.has_reported_no_car, true) {
            local.notify(Notice::NoFreeCar);
        }

        // Members that are there but make no progress may be waiting out their own patience.
        let wait =
            (local.settings.silence + local.settings.patience) * (1 + u32::from(hears_members(ledger, peers, local)));
        if local.since(advanced_at) > wait {
            let members = vec![self.former_member.clone().ok_or(Failure::Abandoned)?];
            info!(tick = ledger.tick(), waited = ?wait, "the log has stopped, so this peer goes on alone");
            let terms = Terms {
                parent: ledger.epoch.id,
                tick: ledger.tick(),
                members,
                commands: Vec::new(),
                choices: Vec::new(),
                state: RoundState::Running,
            };
            let change = terms.sign(&local.identity, true);
            if !ledger.admits(&change) {
                return Err(Failure::Abandoned);
            }
            ledger.begin_epoch(change, local);
        }
        Ok(())
    }
}

pub(super) fn hears_members(ledger: &Ledger, peers: &PeerTable, local: &Local) -> bool {
    let is_playing = |progress: &Progress| matches!(progress.role, Role::Playing(_));
    peers.greeted().any(|(_, remote)| remote.progress(ledger.round_start.number, local).is_some_and(is_playing))
}

pub(crate) struct Newcomer {
    pub(crate) member: Member,
    pub(crate) choices: Vec<Choice>,
}

/// The first peer that asks for a car and can have one. They enter one at a time, as two may not hear each other.
pub(super) fn newcomer(
    ledger: &Ledger,
    peers: &PeerTable,
    is_in_sync: impl Fn(PeerKey) -> bool,
    local: &Local,
) -> Option<Newcomer> {
    let epoch = Some(&ledger.epoch).filter(|epoch| epoch.members.len() < MAX_PEERS)?;
    peers.greeted().find_map(|(key, remote)| {
        let progress = remote.progress(ledger.round_start.number, local)?;
        let players = remote.players();
        let is_seeking = progress.epoch == epoch.id && matches!(progress.role, Role::Following { seeking: true, .. });
        if !is_seeking
            || !is_in_sync(key)
            || remote.removed_at.is_some()
            || players.is_empty()
            || epoch.index_of(key).is_some()
        {
            return None;
        }
        let cars = epoch.cars_for(key, players, &ledger.setup, ledger.runner.world())?;
        let choices = choices_of(players, &cars);
        let incarnation = remote.hello.as_ref()?.incarnation;
        Some(Newcomer { member: Member { key, incarnation, name: joint_name(players), cars }, choices })
    })
}
