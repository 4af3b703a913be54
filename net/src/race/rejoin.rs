//! Getting a car in a race that is under way: for the first time, or after being dropped.

use std::time::Duration;

use rewheel_core::replay::PeerKey;

use super::Ledger;
use crate::contacts::Contacts;
use crate::local::Local;
use crate::roster::{Member, Terms, picks_of};
use crate::settings::{MAX_PEERS, joint_name};
use crate::wire::Role;
use crate::{Failure, Notice};

/// A follower that is no further behind than this can enter without holding the others up for long.
const CAUGHT_UP: Duration = Duration::from_millis(500);

/// A follower's wish for a car.
#[derive(Default)]
pub(super) struct Candidacy {
    pub(super) is_seeking: bool,
    /// What this peer was when it last drove.
    former_seat: Option<Member>,
    drops: u32,
    next_try: Duration,
    /// When there last was a car for it, or it was not yet in a position to tell.
    car_seen_at: Duration,
    has_reported_no_car: bool,
}

impl Candidacy {
    pub(super) fn note_seat(&mut self, member: &Member) {
        (self.former_seat, self.is_seeking) = (Some(member.clone()), false);
    }

    /// Each drop stalls the others, so a peer whose link keeps failing waits longer each time.
    pub(super) fn note_drop(&mut self, local: &Local) {
        self.next_try = local.now + local.settings.silence * self.drops.min(8);
        self.drops += 1;
    }

    /// Decides whether to ask for a car, and what to do when the log has not grown since `advanced_at`.
    pub(super) fn review(
        &mut self,
        advanced_at: Duration,
        ledger: &mut Ledger,
        contacts: &Contacts,
        local: &mut Local,
    ) -> Result<(), Failure> {
        let (epoch, race) = (&ledger.epoch, ledger.opening.number);
        let progress_of = |member: &Member| contacts.all.get(&member.key)?.progress(race, local);
        let near = ledger.tick() + ledger.setup.ticks_in(CAUGHT_UP);
        let is_level = |member| progress_of(member).is_some_and(|it| it.epoch == epoch.id && it.settled <= near);
        let wants_car = !local.settings.players.is_empty() && epoch.members.iter().all(is_level);
        let has_car = epoch.members.len() < MAX_PEERS
            && epoch.cars_for(local.key, &local.settings.players, &ledger.setup, ledger.tick()).is_some();
        self.is_seeking = wants_car && has_car && local.now >= self.next_try;

        if has_car || !wants_car {
            self.car_seen_at = local.now;
        } else if !local.is_recent(self.car_seen_at) && !std::mem::replace(&mut self.has_reported_no_car, true) {
            local.notify(Notice::NoFreeCar);
        }

        // Members that are there but make no progress may be waiting out their own patience.
        let is_playing = |progress: &crate::wire::Progress| matches!(progress.role, Role::Playing(_));
        let hears_members =
            contacts.greeted().any(|(_, contact)| contact.progress(race, local).is_some_and(is_playing));
        let wait = (local.settings.silence + local.settings.patience) * (1 + u32::from(hears_members));
        if local.since(advanced_at) > wait {
            let members = vec![self.former_seat.clone().ok_or(Failure::Abandoned)?];
            let (commands, picks) = Default::default();
            let terms = Terms { parent: ledger.epoch.id, tick: ledger.tick(), members, commands, picks };
            let change = terms.sign(&local.identity, true);
            ledger.admits(&change).then_some(()).ok_or(Failure::Abandoned)?;
            ledger.turn(change, local);
        }
        Ok(())
    }
}

pub(crate) struct Newcomer {
    pub(crate) member: Member,
    /// The `(slot, model)` pairs that its players picked.
    pub(crate) picks: Vec<(u16, u16)>,
}

/// The first peer that asks for a car and can have one. They enter one at a time, as two may not hear each other.
pub(super) fn newcomer(
    ledger: &Ledger,
    contacts: &Contacts,
    is_ally: impl Fn(PeerKey) -> bool,
    local: &Local,
) -> Option<Newcomer> {
    let epoch = Some(&ledger.epoch).filter(|epoch| epoch.members.len() < MAX_PEERS)?;
    contacts.greeted().find_map(|(key, contact)| {
        let (progress, players) = (contact.progress(ledger.opening.number, local)?, contact.players());
        let is_seeking = progress.epoch == epoch.id && matches!(progress.role, Role::Following { seeking: true, .. });
        (is_seeking && is_ally(key) && !players.is_empty() && epoch.index_of(key).is_none()).then_some(())?;
        let cars = epoch.cars_for(key, players, &ledger.setup, ledger.tick())?;
        let (picks, visit) = (picks_of(players, &cars), contact.hello.as_ref()?.visit);
        Some(Newcomer { member: Member { key, visit, name: joint_name(players), cars }, picks })
    })
}
