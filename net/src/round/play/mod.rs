//! A member's part in one epoch: exchanging inputs, predicting, confirming ticks, and voting on how the epoch ends.

mod election;
mod prediction;
mod scheduler;
mod streams;

use std::time::Duration;

use rewheel_core::runner::Saved;
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use tracing::{info, trace};

pub(crate) use self::election::ChangeRequests;
use self::election::Election;
use self::prediction::Prediction;
use self::scheduler::InputFrame;
use self::streams::Streams;
use super::Ledger;
use super::pacing::Pacer;
use crate::agreement::{MemberSet, contains, set_of};
use crate::identity::ShortKey;
use crate::local::Local;
use crate::match_runner::car_slot_of;
use crate::roster::{Member, RoundState};
use crate::wire::InputReport;
use crate::{Notice, Seat};

/// Room in a datagram for the row that passes the budget, and for the rest of the heartbeat, in bytes.
const HEARTBEAT_RESERVE: usize = 160;
/// Bytes of inputs in one datagram.
const INPUT_BUDGET: usize = crate::transport::MAX_DATAGRAM - HEARTBEAT_RESERVE;
/// The weight of each new sample in the estimate of how far this peer is ahead of another.
const SMOOTHING: f64 = 0.1;

/// Where local inputs come from.
pub(crate) type Controls<'a> = dyn FnMut(&World, Seat) -> Input + 'a;

pub(crate) struct Play {
    /// This peer's index among the members.
    me: usize,
    members: Vec<MemberState>,
    streams: Streams,
    prediction: Prediction,
    pacer: Pacer,
    /// The last input frame that this peer entered.
    last_entered: InputFrame,
    /// The tick that was on show when the epoch began, to be reached again at once.
    resume_at: u32,
    /// Once this peer has proposed to end the epoch at a tick, it reports no later tick as complete, so that nobody
    /// confirms one.
    sealed_at: Option<u32>,
    election: Election,
}

/// What is known of a member. This peer has an entry too, of which only `member` counts.
#[derive(Clone)]
struct MemberState {
    member: Member,
    heard_at: Duration,
    is_declared_gone: bool,
    /// The members that it hears.
    hears: MemberSet,
    /// It has every member's inputs up to this tick.
    complete: u32,
    /// It has confirmed up to this tick.
    confirmed: u32,
    /// It has this peer's inputs up to this tick.
    ack: u32,
    /// The tick for which it reads its controls.
    entering: u32,
    is_slow: bool,
    /// How many ticks this peer is ahead of it.
    skew: f64,
}

impl Play {
    /// Starts the ledger's epoch. Inputs entered for ticks after the end of the epoch `before` carry over.
    pub(crate) fn new(ledger: &Ledger, me: usize, before: Option<&Self>, local: &mut Local) -> Self {
        let epoch = &ledger.epoch;
        let tick = ledger.tick();
        let mut streams = Streams::new(epoch, tick);
        // The start of a round reaches the members at different times, so at first each may be silent for twice as long.
        let heard_at = if epoch.id.number == 0 { local.now + local.settings.silence } else { local.now };
        let mut members = Vec::new();
        let mut last_frames = Vec::new();
        for (index, member) in epoch.members.iter().enumerate() {
            let mut state = MemberState {
                member: member.clone(),
                heard_at,
                is_declared_gone: false,
                hears: MemberSet::MAX,
                complete: tick,
                confirmed: tick,
                ack: tick,
                entering: tick,
                is_slow: false,
                skew: 0.0,
            };
            if let Some((old, was)) = before.and_then(|old| Some((old, old.index_of(member)?))) {
                streams.carry(index, &old.streams, was);
                state = MemberState {
                    hears: MemberSet::MAX,
                    complete: tick,
                    confirmed: tick,
                    ack: tick,
                    ..old.members[was].clone()
                };
            }
            let applied =
                |player| ledger.runner.inner.last_inputs().get(usize::from(*member.cars.get(player)?)).copied();
            last_frames.push(std::array::from_fn(|player| applied(player).unwrap_or_default()));
            members.push(state);
        }
        local.roll_back_to(tick);
        Self {
            prediction: Prediction::new(ledger, me, &last_frames, local.settings.window_at(ledger.setup.tick_rate())),
            pacer: before.map_or(Pacer::START, |old| old.pacer),
            last_entered: before.map_or(last_frames[me], |old| old.last_entered),
            resume_at: before.map_or(tick, |old| old.prediction.tick().max(old.resume_at)),
            sealed_at: None,
            election: Election::new(me, members.len()),
            me,
            members,
            streams,
        }
    }

    fn index_of(&self, member: &Member) -> Option<usize> {
        self.members.iter().position(|state| state.member == *member)
    }

    pub(crate) fn world(&self) -> &World {
        self.prediction.runner.world()
    }

    pub(crate) fn tick_fraction(&self) -> f32 {
        self.pacer.fraction()
    }

    pub(crate) fn certain_state(&self, ledger: &Ledger) -> Option<&Saved> {
        self.prediction.certain_state(ledger.tick())
    }

    fn everybody(&self) -> MemberSet {
        set_of(0..self.members.len())
    }

    /// The members that this peer hears, itself included.
    fn heard(&self, local: &Local) -> MemberSet {
        set_of(
            (0..self.members.len()).filter(|&index| index == self.me || local.is_recent(self.members[index].heard_at)),
        )
    }

    /// The tick up to which this peer says that it has everybody's inputs.
    fn complete(&self) -> u32 {
        self.sealed_at.unwrap_or_else(|| self.streams.end_of_all(self.everybody()).min(self.prediction.tick()))
    }

    fn lead_over(&self, state: &MemberState) -> i8 {
        (i64::from(self.prediction.tick()) - i64::from(state.entering)).clamp(i8::MIN.into(), i8::MAX.into()) as i8
    }

    pub(crate) fn report_for(&self, to: usize, local: &Local) -> InputReport {
        InputReport {
            hears: self.heard(local),
            complete: self.complete(),
            ack: self.streams.end(to),
            entering: self.prediction.tick() + local.settings.input_delay,
            is_slow: local.is_slow,
            lead: self.lead_over(&self.members[to]),
            inputs: self.streams.pack(self.me, self.members[to].ack, INPUT_BUDGET),
        }
    }

    pub(crate) fn receive_report(&mut self, from: usize, report: &InputReport, confirmed: u32, local: &Local) {
        self.streams.receive(from, &report.inputs);
        self.members[from].entering = report.entering;
        // A lead is the depth to which a side must roll back. Peers are in step when those are equal.
        let skew = (f64::from(self.lead_over(&self.members[from])) - f64::from(report.lead)) / 2.0;
        let state = &mut self.members[from];
        state.skew += SMOOTHING * (skew - state.skew);
        state.heard_at = local.now;
        state.is_declared_gone = false;
        state.hears = report.hears;
        state.is_slow = report.is_slow;
        state.complete = state.complete.max(report.complete);
        state.confirmed = state.confirmed.max(confirmed);
        state.ack = state.ack.max(report.ack.min(self.streams.end(self.me)));
    }

    /// Runs the ticks that are due.
    pub(crate) fn advance(&mut self, ledger: &Ledger, local: &mut Local, controls: &mut Controls<'_>) {
        let resume_at = std::mem::take(&mut self.resume_at);
        if ledger.epoch.state == RoundState::Running {
            while self.prediction.tick() < resume_at && self.step(ledger, local, controls) {}
            self.run_due_ticks(ledger, local, controls);
        }
        self.declare_silent_members_gone(local);
    }

    fn run_due_ticks(&mut self, ledger: &Ledger, local: &mut Local, controls: &mut Controls<'_>) {
        let others = self.members.iter().enumerate().filter(|&(index, _)| index != self.me);
        let ahead = others.map(|(_, state)| state.skew).reduce(f64::max).unwrap_or(0.0);
        let due = self.pacer.due(local.elapsed, ledger.setup.tick_rate(), ahead);
        let done = (0..due).take_while(|_| self.step(ledger, local, controls)).count();
        let stalled = u64::from(due) - done as u64;
        if stalled > 0 {
            trace!(tick = self.prediction.tick(), stalled, "waiting, since the prediction window is used up");
        }
        local.stats.note_stall(stalled);
    }

    fn declare_silent_members_gone(&mut self, local: &mut Local) {
        let heard = self.heard(local);
        for (_, state) in self.members.iter_mut().enumerate().filter(|&(index, _)| !contains(heard, index)) {
            if !std::mem::replace(&mut state.is_declared_gone, true) {
                info!(
                    member = %ShortKey(state.member.key),
                    silent_for = ?local.since(state.heard_at),
                    "a member counts as gone"
                );
                local.notify(Notice::Gone(state.member.key));
            }
        }
    }

    fn step(&mut self, ledger: &Ledger, local: &mut Local, controls: &mut Controls<'_>) -> bool {
        let tick = self.prediction.tick();
        debug_assert!(tick >= ledger.tick(), "only predicted ticks are confirmed");
        // A member that withholds its acknowledgements must not make the others' unconfirmed ticks pile up.
        if (tick - ledger.tick() + crate::MAX_INPUT_DELAY) as usize + 1 >= crate::wire::PackedInputs::MAX_TICKS {
            return false;
        }
        // The input delay is applied here, since ggrs's own would start each epoch with blank inputs and cannot change.
        let delayed = tick + local.settings.input_delay;
        while self.streams.end(self.me) <= delayed {
            if self.streams.end(self.me) == delayed {
                let cars = self.members[self.me].member.cars.iter().take(local.settings.players.len());
                let world = self.prediction.runner.world();
                for (player, &seat) in cars.enumerate() {
                    let car = car_slot_of(seat, world).map_or(usize::MAX, usize::from);
                    self.last_entered[player] = controls(world, Seat { player, car, number: seat.into() });
                }
            }
            self.streams.push(self.me, &self.last_entered);
        }
        self.prediction.feed(&self.streams);
        let own = self.streams.input_frame(self.me, tick).expect("the own stream reaches past the predicted tick");
        self.prediction.advance(own, &ledger.epoch, local)
    }

    /// Moves into the ledger the ticks that every member is known to have.
    pub(crate) fn confirm_ticks(&mut self, ledger: &mut Ledger, local: &mut Local) {
        let others = || self.members.iter().enumerate().filter(|&(index, _)| index != self.me).map(|(_, state)| state);
        let known_to_all = others().map(|state| state.complete).min().unwrap_or(u32::MAX);
        let confirmed_elsewhere = others().map(|state| state.confirmed).max().unwrap_or(0);
        let until = known_to_all.max(confirmed_elsewhere).min(self.complete());
        self.prediction.feed(&self.streams);
        while ledger.tick() < until && !ledger.runner.is_over() && local.too_costly.is_none() {
            ledger
                .confirm_tick(&self.streams.row(ledger.tick()).expect("complete ticks have every input frame"), local);
            self.streams.drop_first();
        }
    }
}
