//! The game that a player sees: run ahead of the settled one, and rolled back when a guess was wrong.

use rewheel_core::vehicle::Input;

use super::scheduler::{Hand, Request, Scheduler};
use super::streams::Streams;
use crate::game::{Game, Saved};
use crate::local::Local;
use crate::race::Ledger;
use crate::roster::Epoch;

pub(crate) struct Prediction {
    pub(crate) game: Game,
    scheduler: Scheduler,
    /// The tick of the scheduler's frame 0.
    start: u32,
    /// A ring of states by frame. It is twice the window, so that it reaches back to the settled tick.
    saved: Vec<Saved>,
    ring_length: usize,
}

impl Prediction {
    pub(crate) fn new(ledger: &Ledger, me: usize, last: &[Hand], window: u32) -> Self {
        let (game, scheduler) = (ledger.game.clone(), Scheduler::new(me, last, window));
        Self { game, scheduler, start: ledger.tick(), saved: Vec::new(), ring_length: 2 * (window as usize + 2) }
    }

    /// The tick that the prediction has reached. Past the end of the race it counts on while the game stands still.
    pub(crate) fn tick(&self) -> u32 {
        self.start + self.scheduler.frame()
    }

    /// Hands the scheduler the remote inputs that it can use.
    pub(crate) fn feed(&mut self, streams: &Streams) {
        for member in 0..streams.len() {
            while let Some(hand) = self.scheduler.wanted(member).and_then(|at| streams.hand(member, self.start + at)) {
                self.scheduler.give(member, hand);
            }
        }
    }

    /// Rolls back if need be and runs the next tick. `false` if the window is used up.
    pub(crate) fn advance(&mut self, own: Hand, epoch: &Epoch, local: &mut Local) -> bool {
        let before = self.scheduler.frame();
        for request in self.scheduler.advance(own) {
            match request {
                Request::Save(frame) => match self.saved.get_mut(frame as usize % self.ring_length) {
                    Some(saved) => self.game.save_into(saved),
                    None => self.saved.push(self.game.save()),
                },
                Request::Load(frame) => {
                    self.game.restore(&self.saved[frame as usize % self.ring_length]);
                    local.roll_back_to(self.game.world.tick());
                    let (stats, depth) = (&mut local.stats, before - frame);
                    stats.rollbacks += 1;
                    stats.resimulated_ticks += u64::from(depth);
                    (stats.rollback_depth, stats.deepest_rollback) = (depth, stats.deepest_rollback.max(depth));
                }
                Request::Step(_) if self.game.is_over() => {}
                Request::Step(hands) => {
                    let used = hands.iter().zip(&epoch.members).flat_map(|(hand, member)| &hand[..member.cars.len()]);
                    self.game.step(epoch, &used.copied().collect::<Vec<Input>>());
                    local.output.events.predict(&self.game.world);
                }
            }
        }
        self.scheduler.frame() > before
    }

    /// The latest state that no longer rests on a guess and is no later than `settled`.
    pub(crate) fn certain_state(&self, settled: u32) -> Option<&Saved> {
        let frame = self.scheduler.confirmed().min(self.scheduler.frame().checked_sub(1)?).min(settled - self.start);
        self.saved.get(frame as usize % self.ring_length).filter(|saved| saved.snapshot.tick() == self.start + frame)
    }
}
