//! A member's part in one epoch: exchanging inputs, predicting, settling ticks, and voting on how the epoch ends.

mod election;
mod prediction;
mod scheduler;
mod streams;

use std::time::Duration;

use rewheel_core::vehicle::Input;
use rewheel_core::world::World;

use self::election::Election;
pub(crate) use self::election::Wishes;
use self::prediction::Prediction;
use self::scheduler::Hand;
use self::streams::Streams;
use super::Ledger;
use super::pacing::Pacer;
use crate::agreement::{Set, has, set_of};
use crate::game::Saved;
use crate::local::Local;
use crate::roster::Member;
use crate::wire::Turn;
use crate::{Notice, Seat};

/// Bytes of inputs in one datagram, leaving room for a last row and the rest of the beat.
const INPUT_BUDGET: usize = crate::transport::MAX_DATAGRAM - 160;
/// The weight of each new sample in the estimate of how far this peer is ahead of another.
const SMOOTHING: f64 = 0.1;

/// Where local inputs come from.
pub(crate) type Controls<'a> = dyn FnMut(&World, Seat) -> Input + 'a;

pub(crate) struct Play {
    me: usize,
    mates: Vec<Mate>,
    streams: Streams,
    prediction: Prediction,
    pacer: Pacer,
    /// The last hand that this peer entered.
    held: Hand,
    /// The tick that was on show when the epoch began, to be reached again at once.
    resume_at: u32,
    /// Once this peer has proposed to end the epoch at a tick, it admits to no later one, so nobody settles past it.
    sealed_at: Option<u32>,
    election: Election,
}

/// What is known of a member. This peer has an entry too, of which only `member` counts.
#[derive(Clone)]
struct Mate {
    member: Member,
    heard_at: Duration,
    is_declared_gone: bool,
    hears: Set,
    complete: u32,
    settled: u32,
    ack: u32,
    shown: u32,
    /// How many ticks this peer is ahead of it.
    skew: f64,
}

impl Play {
    /// Starts the ledger's epoch. Inputs entered for ticks after the end of the epoch `before` carry over.
    pub(crate) fn new(ledger: &Ledger, me: usize, before: Option<&Self>, local: &mut Local) -> Self {
        let (epoch, tick) = (&ledger.epoch, ledger.tick());
        let mut streams = Streams::new(epoch, tick);
        // The start of a race reaches the members at different times.
        let heard_at = if epoch.id.number == 0 { local.now + local.settings.silence } else { local.now };
        let (mut mates, mut last) = (Vec::new(), Vec::new());
        for (index, member) in epoch.members.iter().enumerate() {
            let mut mate = Mate {
                member: member.clone(),
                heard_at,
                is_declared_gone: false,
                hears: Set::MAX,
                complete: tick,
                settled: tick,
                ack: tick,
                shown: tick,
                skew: 0.0,
            };
            if let Some((old, was)) = before.and_then(|old| Some((old, old.index_of(member)?))) {
                streams.carry(index, &old.streams, was);
                mate = Mate { hears: Set::MAX, complete: tick, settled: tick, ack: tick, ..old.mates[was].clone() };
            }
            let applied = |player| ledger.game.inputs.get(usize::from(*member.cars.get(player)?)).copied();
            last.push(std::array::from_fn(|player| applied(player).unwrap_or_default()));
            mates.push(mate);
        }
        local.roll_back_to(tick);
        Self {
            prediction: Prediction::new(ledger, me, &last, local.settings.window_at(ledger.setup.tick_rate())),
            pacer: before.map_or(Pacer::START, |old| old.pacer),
            held: before.map_or(last[me], |old| old.held),
            resume_at: before.map_or(tick, |old| old.prediction.tick().max(old.resume_at)),
            sealed_at: None,
            election: Election::new(me, mates.len()),
            me,
            mates,
            streams,
        }
    }

    fn index_of(&self, member: &Member) -> Option<usize> {
        self.mates.iter().position(|mate| mate.member == *member)
    }

    pub(crate) fn world(&self) -> &World {
        &self.prediction.game.world
    }

    pub(crate) fn tick_fraction(&self) -> f32 {
        self.pacer.fraction()
    }

    pub(crate) fn certain_state(&self, ledger: &Ledger) -> Option<&Saved> {
        self.prediction.certain_state(ledger.tick())
    }

    fn everybody(&self) -> Set {
        set_of(0..self.mates.len())
    }

    /// The members that this peer hears, itself included.
    fn heard(&self, local: &Local) -> Set {
        set_of((0..self.mates.len()).filter(|&index| index == self.me || local.is_recent(self.mates[index].heard_at)))
    }

    /// The tick up to which this peer says that it has everybody's inputs.
    fn complete(&self) -> u32 {
        self.sealed_at.unwrap_or_else(|| self.streams.end_of_all(self.everybody()).min(self.prediction.tick()))
    }

    fn lead_over(&self, mate: &Mate) -> i8 {
        (i64::from(self.prediction.tick()) - i64::from(mate.shown)).clamp(i8::MIN.into(), i8::MAX.into()) as i8
    }

    pub(crate) fn turn_for(&self, to: usize, local: &Local) -> Turn {
        Turn {
            hears: self.heard(local),
            complete: self.complete(),
            ack: self.streams.end(to),
            shown: self.prediction.tick(),
            lead: self.lead_over(&self.mates[to]),
            inputs: self.streams.pack(self.me, self.mates[to].ack, INPUT_BUDGET),
        }
    }

    pub(crate) fn receive_turn(&mut self, from: usize, turn: &Turn, settled: u32, local: &Local) {
        self.streams.receive(from, &turn.inputs);
        self.mates[from].shown = turn.shown;
        // Each side sees the other late by the same delay, which cancels in the difference of the two leads.
        let skew = (f64::from(self.lead_over(&self.mates[from])) - f64::from(turn.lead)) / 2.0;
        let mate = &mut self.mates[from];
        mate.skew += SMOOTHING * (skew - mate.skew);
        (mate.heard_at, mate.is_declared_gone, mate.hears) = (local.now, false, turn.hears);
        mate.complete = mate.complete.max(turn.complete);
        mate.settled = mate.settled.max(settled);
        mate.ack = mate.ack.max(turn.ack.min(self.streams.end(self.me)));
    }

    /// Runs the ticks that are due.
    pub(crate) fn advance(&mut self, ledger: &Ledger, local: &mut Local, controls: &mut Controls<'_>) {
        while self.prediction.tick() < self.resume_at && self.step(ledger, local, controls) {}
        self.resume_at = 0;

        let others = self.mates.iter().enumerate().filter(|&(index, _)| index != self.me);
        let ahead = others.map(|(_, mate)| mate.skew).reduce(f64::max).unwrap_or(0.0);
        let due = self.pacer.due(local.elapsed, ledger.setup.tick_rate(), ahead);
        let done = (0..due).take_while(|_| self.step(ledger, local, controls)).count();
        local.stats.stalled_ticks += u64::from(due) - done as u64;

        let heard = self.heard(local);
        for (_, mate) in self.mates.iter_mut().enumerate().filter(|&(index, _)| !has(heard, index)) {
            if !std::mem::replace(&mut mate.is_declared_gone, true) {
                local.notify(Notice::Gone(mate.member.key));
            }
        }
    }

    fn step(&mut self, ledger: &Ledger, local: &mut Local, controls: &mut Controls<'_>) -> bool {
        let tick = self.prediction.tick();
        // A member that withholds its acknowledgements must not make the others' unsettled ticks pile up.
        if (tick - ledger.tick() + crate::MAX_INPUT_DELAY) as usize + 1 >= crate::wire::Rows::MAX_TICKS {
            return false;
        }
        // The delay is ours rather than ggrs's, which starts each session with blank inputs and cannot change it.
        let delayed = tick + local.settings.input_delay;
        while self.streams.end(self.me) <= delayed {
            if self.streams.end(self.me) == delayed {
                let cars = self.mates[self.me].member.cars.iter().take(local.settings.players.len());
                for (player, &car) in cars.enumerate() {
                    self.held[player] = controls(&self.prediction.game.world, Seat { player, car: car.into() });
                }
            }
            self.streams.push(self.me, &self.held);
        }
        self.prediction.feed(&self.streams);
        let own = self.streams.hand(self.me, tick).expect("the own stream reaches past the predicted tick");
        self.prediction.advance(own, &ledger.epoch, local)
    }

    /// Moves into the ledger the ticks that every member is known to have.
    pub(crate) fn settle(&mut self, ledger: &mut Ledger, local: &mut Local) {
        let others = || self.mates.iter().enumerate().filter(|&(index, _)| index != self.me).map(|(_, mate)| mate);
        let known_to_all = others().map(|mate| mate.complete).min().unwrap_or(u32::MAX);
        let settled_elsewhere = others().map(|mate| mate.settled).max().unwrap_or(0);
        let until = known_to_all.max(settled_elsewhere).min(self.complete());
        self.prediction.feed(&self.streams);
        while ledger.tick() < until && !ledger.game.is_over() {
            ledger.settle(&self.streams.row(ledger.tick()).expect("complete ticks have every hand"), local);
            self.streams.drop_first();
        }
    }
}
