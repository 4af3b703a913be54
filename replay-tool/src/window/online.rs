//! `rewheel host` and `rewheel join` in a window: the lobby, the rounds and the chat.

use super::controls::{self, Controls};
use super::hud::{self, Panel};
use super::{Mode, Screen, lobby, screen};
use crate::Status;
use crate::console::Console;
use crate::matches::LivePeer;
use anyhow::Result;
use macroquad::prelude::*;
use rewheel_core::world::{Command, Request, World};
use rewheel_net::{Notice, Phase, Seat, Session};
use std::time::Duration;

const KEYS: &[[&str; 2]] = &[["Y", "chat"]];
const HOSTS_KEYS: &[[&str; 2]] = &[["O", "pause for everybody"], ["End", "end the round"]];
/// During a round, a line of chat or news stays for this long.
const LINE_LIFE: Duration = Duration::from_secs(8);

pub(crate) struct Online {
    peer: LivePeer,
    /// What a friend types to join.
    invitation: String,
    controls: Controls,
    /// The player's seat in this round.
    seat: Option<Seat>,
    /// The table of the last round.
    results: Option<Panel>,
}

impl Online {
    pub fn new(peer: LivePeer, invitation: String, console: &Console) -> Self {
        let controls = Controls::new(console.program.presentation.keys());
        Self { peer, invitation, controls, seat: None, results: None }
    }

    fn handle_input(&mut self, screen: &mut Screen) -> Result<()> {
        if let Some(line) = screen.typed.take() {
            match line.trim().strip_prefix('/') {
                Some(order) => self.peer.run_order(order)?,
                None => self.peer.session.chat(line.trim())?,
            }
        }
        let keyboard = &screen.keyboard;
        let session = &mut self.peer.session;
        match session.phase() {
            Phase::Lobby => lobby::handle_input(&mut self.peer, keyboard)?,
            Phase::Watching if session.is_sitting_out() && keyboard.is_pressed(KeyCode::Enter) => {
                session.set_ready(true)
            }
            Phase::Playing | Phase::Watching if keyboard.is_pressed(KeyCode::O) => {
                session.set_paused(!session.is_paused())?
            }
            Phase::Playing | Phase::Watching if keyboard.is_pressed(KeyCode::End) => session.end_round()?,
            Phase::Playing => self.give_commands(screen)?,
            _ => {}
        }
        if screen.keyboard.is_pressed(KeyCode::Y) {
            screen.keyboard.line = Some(String::new());
        }
        Ok(())
    }

    /// The keys offer the host no more than any other player.
    fn give_commands(&mut self, screen: &Screen) -> Result<()> {
        let session = &mut self.peer.session;
        let (Some(seat), Some(world)) = (self.seat, session.confirmed_world()) else { return Ok(()) };
        let allows = |command: &Command| world.allows(&Request::new(command, &[seat.number as u16]));
        match world.car(seat.car).and_then(|car| controls::command(&screen.keyboard, world, car, allows)) {
            Some(Ok(command)) => session.command(command)?,
            Some(Err(refusal)) => session.say(refusal),
            None => {}
        }
        Ok(())
    }

    fn draw_over_the_round(&self, screen: &mut Screen) {
        let session = &self.peer.session;
        let is_in_lobby = matches!(session.phase(), Phase::Lobby | Phase::Loading { .. });
        if let Some(panel) = is_in_lobby.then(|| lobby::panel(&self.peer, &self.invitation, &screen.keyboard)).flatten()
        {
            screen.hud.draw_panels(&[Some(&panel), self.results.as_ref()].into_iter().flatten().collect::<Vec<_>>());
        } else {
            if let Some(status) = status(session) {
                screen.hud.draw_status(&status);
            }
            let hosts_keys = if session.is_host() { HOSTS_KEYS } else { &[] };
            screen.draw_keys(&[&self.controls.keys(), KEYS, hosts_keys, screen::KEYS]);
        }
        let shows_all = is_in_lobby || screen.keyboard.line.is_some();
        let lines = self.peer.lines.iter().filter(|(at, _)| shows_all || at.elapsed() < LINE_LIFE);
        screen.hud.draw_chat(
            &lines.map(|(_, line)| line.as_str()).collect::<Vec<_>>(),
            screen.keyboard.line.as_deref(),
            !is_in_lobby,
        );
    }
}

/// What to say over the round, when there is no driving to do.
fn status(session: &Session) -> Option<String> {
    Some(match session.phase() {
        Phase::Connecting => "Connecting…".into(),
        Phase::Loading { .. } => crate::matches::news::wait_of(session, 1)?,
        Phase::Signing => "Signing the result…".into(),
        Phase::Leaving => "Leaving…".into(),
        _ if session.is_paused() => "Paused".into(),
        _ if session.is_sitting_out() => "The round began without you. Enter joins it".into(),
        _ => return None,
    })
}

impl Mode for Online {
    fn frame(
        &mut self,
        screen: &mut Screen,
        seconds: f32,
        is_closing: bool,
        console: &Console,
    ) -> Result<Option<Status>> {
        self.controls.read(&screen.keyboard);
        if is_closing {
            self.peer.session.leave();
        } else if let Err(refusal) = self.handle_input(screen) {
            self.peer.say(format!("{refusal:#}"), console);
        }
        screen.names = hud::names_in(&self.peer.narrator.roster);
        let is_running = matches!(self.peer.session.phase(), Phase::Playing | Phase::Watching);
        let seconds = if self.peer.session.is_paused() { 0.0 } else { seconds };
        let mut seat = None;
        let input = |world: &World, asked: Seat| {
            seat = Some(asked);
            self.controls.take(world.car(asked.car))
        };
        let status = self.peer.run_frame(console, input, |frame| {
            let Some(world) = frame.world else { return clear_background(hud::BACKGROUND) };
            for notice in &frame.notices {
                match notice {
                    Notice::Started(_) => {
                        screen.reset();
                        self.seat = None;
                    }
                    Notice::Finished(_) => self.results = hud::results(world, &screen.names),
                    _ => {}
                }
            }
            screen.handle_input(world);
            screen.present(world, &frame.news, frame.tick_fraction, seconds);
            if is_running {
                screen.draw(world, &[]);
                screen.hud.draw_network(frame.stats);
            } else {
                screen.draw_backdrop(world);
            }
        })?;
        if let Some(seat) = seat.filter(|&seat| self.seat != Some(seat)) {
            screen.watched = seat.car.min(World::MAX_CARS);
            self.seat = Some(seat);
        }
        self.draw_over_the_round(screen);
        Ok(status)
    }
}
