//! The loop that runs a peer without a window, and the autopilot that drives for it.

use super::live::LivePeer;
use crate::Status;
use crate::console::Console;
use anyhow::Result;
use rewheel_core::drivers::Drivers;
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_net::{Phase, Seat, Session};
use std::time::{Duration, Instant};

/// 60 frames a second.
const FRAME: Duration = Duration::from_micros(16_667);

/// The local player's end of a session.
pub(super) trait Cockpit {
    /// Called before each frame, to get ready, pick cars or leave.
    fn before_frame(&mut self, peer: &mut LivePeer, console: &Console);

    /// A local player's input for the next tick.
    fn input(&mut self, world: &World, seat: Seat) -> Input;
}

/// Lets the scenario's driver of each local car stand in for its player.
#[derive(Default)]
pub(super) struct Autopilot(Option<Drivers>);

impl Autopilot {
    /// Starts the drivers afresh between rounds.
    pub fn prepare(&mut self, session: &Session) {
        if self.0.is_none() || session.phase() == Phase::Lobby {
            self.0 = session.setup().map(|setup| setup.drivers.clone());
        }
    }
}

/// By itself it is `--headless`: it plays, with no questions.
impl Cockpit for Autopilot {
    fn before_frame(&mut self, LivePeer { session, .. }: &mut LivePeer, _: &Console) {
        self.prepare(session);
        session.set_ready(session.phase() == Phase::Lobby || session.is_sitting_out());
    }

    fn input(&mut self, world: &World, seat: Seat) -> Input {
        self.0.as_mut().and_then(|drivers| drivers.input(seat.number, world)).unwrap_or_default()
    }
}

/// Runs a session in real time until it ends.
pub(super) fn run_in_terminal(mut peer: LivePeer, mut cockpit: impl Cockpit, console: &Console) -> Result<Status> {
    let mut next_frame = Instant::now();
    loop {
        cockpit.before_frame(&mut peer, console);
        if let Some(status) = peer.run_frame(console, |world, seat| cockpit.input(world, seat), |_| {})? {
            return Ok(status);
        }
        next_frame = (next_frame + FRAME).max(Instant::now());
        std::thread::sleep(next_frame.saturating_duration_since(Instant::now()));
    }
}
