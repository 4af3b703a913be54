//! The world that a player sees: run ahead of the confirmed one, and rolled back when a guess was wrong.

use rewheel_core::runner::Saved;
use rewheel_core::vehicle::Input;
use tracing::trace;

use super::scheduler::{InputFrame, Request, Scheduler};
use super::streams::Streams;
use crate::local::Local;
use crate::match_runner::MatchRunner;
use crate::roster::Epoch;
use crate::round::Ledger;

pub(crate) struct Prediction {
    pub(crate) runner: MatchRunner,
    scheduler: Scheduler,
    /// The tick of the scheduler's frame 0.
    start: u32,
    /// A ring of states by frame. It is twice the window, so that it reaches back to the confirmed tick.
    saved: Vec<Saved>,
    ring_length: usize,
}

impl Prediction {
    pub(crate) fn new(ledger: &Ledger, me: usize, last: &[InputFrame], window: u32) -> Self {
        let runner = ledger.runner.clone();
        let scheduler = Scheduler::new(me, last, window);
        Self { runner, scheduler, start: ledger.tick(), saved: Vec::new(), ring_length: 2 * (window as usize + 2) }
    }

    /// The tick that the prediction has reached. Past the end of the round it counts on while the world stands still.
    pub(crate) fn tick(&self) -> u32 {
        self.start + self.scheduler.frame()
    }

    /// Gives the scheduler the remote inputs that it can use.
    pub(crate) fn feed(&mut self, streams: &Streams) {
        for member in 0..streams.len() {
            while let Some(input_frame) =
                self.scheduler.wanted(member).and_then(|at| streams.input_frame(member, self.start + at))
            {
                self.scheduler.give(member, input_frame);
            }
        }
    }

    /// Rolls back if need be and runs the next tick. `false` if the window is used up.
    pub(crate) fn advance(&mut self, own: InputFrame, epoch: &Epoch, local: &mut Local) -> bool {
        let before = self.scheduler.frame();
        for request in self.scheduler.advance(own) {
            match request {
                Request::Save(frame) => match self.saved.get_mut(frame as usize % self.ring_length) {
                    Some(saved) => self.runner.save_into(saved),
                    None => self.saved.push(self.runner.save()),
                },
                Request::Load(frame) => {
                    self.runner.restore(&self.saved[frame as usize % self.ring_length]);
                    local.roll_back_to(self.runner.world().tick());
                    debug_assert!(
                        self.runner.is_over() || self.runner.world().tick() == self.start + frame,
                        "the ring holds that frame"
                    );
                    let depth = before - frame;
                    trace!(to_tick = self.start + frame, depth, "rolling back");
                    local.stats.note_rollback(depth);
                }
                Request::Step(_) if self.runner.is_over() => {}
                Request::Step(input_frames) => {
                    let used = input_frames
                        .iter()
                        .zip(&epoch.members)
                        .flat_map(|(input_frame, member)| &input_frame[..member.cars.len()]);
                    if !self.runner.step(epoch, &used.copied().collect::<Vec<Input>>(), local) {
                        return false;
                    }
                    local.output.events.predict(self.runner.world());
                }
            }
        }
        self.scheduler.frame() > before
    }

    /// The latest state that no longer rests on a guess and is no later than `confirmed`.
    pub(crate) fn certain_state(&self, confirmed: u32) -> Option<&Saved> {
        let frame =
            self.scheduler.certain_frames().min(self.scheduler.frame().checked_sub(1)?).min(confirmed - self.start);
        self.saved.get(frame as usize % self.ring_length).filter(|saved| saved.snapshot().tick() == self.start + frame)
    }
}
