//! `rewheel host` and `rewheel join` in a window: the lobby, and the race.

use super::controls::{self, Controls};
use super::{Mode, Screen, hud, screen};
use crate::Status;
use crate::console::Console;
use crate::matches::{LivePeer, lobby};
use anyhow::Result;
use macroquad::prelude::*;
use rewheel_net::{Phase, Session};

pub(crate) struct Race {
    peer: LivePeer,
    controls: Controls,
    /// The slot of the player's car.
    car: Option<usize>,
}

impl Race {
    pub fn new(peer: LivePeer) -> Self {
        Self { peer, controls: Controls::default(), car: None }
    }
}

fn attend_lobby(session: &mut Session) -> Result<()> {
    let (Some(setup), Some(own)) = (session.setup(), lobby::own_entry(session)) else { return Ok(()) };
    if let (Some(player), true) = (own.players.first(), is_key_pressed(KeyCode::V)) {
        let models = setup.definitions.content().cars.len();
        let model = controls::next_model(models, player.model.unwrap_or(models as u16 - 1), |it| setup.may_pick(it));
        model.map_or(Ok(()), |model| lobby::pick_car(&model.to_string(), session))?;
    }
    if is_key_pressed(KeyCode::Enter) {
        session.set_ready(!own.ready);
    }
    Ok(())
}

fn give_commands(session: &mut Session, slot: usize) {
    let (Some(setup), Some(world)) = (session.setup(), session.confirmed_world()) else { return };
    let command = world.car(slot).and_then(|car| controls::command(world, car, |model| setup.may_pick(model)));
    if let Some(Err(refusal)) = command.map(|command| session.command(command)) {
        session.say(format!("That {refusal}"));
    }
}

/// What to say over the race, when there is no driving to do.
fn notice(session: &Session) -> Option<String> {
    Some(match (session.phase(), session.setup()) {
        (Phase::Connecting, _) => "Connecting…".into(),
        (Phase::Loading { received, total }, _) => format!("Loading: {} of {} kB", received / 1000, total / 1000),
        (Phase::Lobby, Some(setup)) => format!(
            "{}\n\nThe race starts when all are ready; the first waits for {}.\nEnter: ready     V: next car     Esc: leave",
            lobby::listing(session, setup),
            crate::console::counted(setup.players, "player")
        ),
        (Phase::Signing, _) => "Signing the result…".into(),
        (Phase::Leaving, _) => "Leaving…".into(),
        _ => return None,
    })
}

impl Mode for Race {
    fn frame(
        &mut self,
        screen: &mut Screen,
        seconds: f32,
        is_closing: bool,
        console: &Console,
    ) -> Result<Option<Status>> {
        let session = &mut self.peer.session;
        let was = self.car;
        self.controls.read();
        match (session.phase(), self.car) {
            _ if is_closing => session.leave(),
            (Phase::Lobby, _) => attend_lobby(session)?,
            (Phase::Playing, Some(slot)) => give_commands(session, slot),
            _ => {}
        }
        let names = hud::names_in(self.peer.roster());
        let input = |world: &rewheel_core::world::World, seat: rewheel_net::Seat| {
            self.car = Some(seat.car);
            self.controls.take(world.car(seat.car))
        };
        let status = self.peer.run_frame(console, input, |frame| {
            let Some(world) = frame.world else { return clear_background(hud::BACKGROUND) };
            if frame.notices.iter().any(|notice| matches!(notice, rewheel_net::Notice::Started(_))) {
                screen.reset();
            }
            screen.handle_input(world);
            screen.present(world, &frame.news, frame.tick_fraction, seconds);
            screen.draw(world, &[], &names);
            screen.hud.draw_network(frame.stats);
        })?;
        if let Some(car) = self.car.filter(|_| self.car != was) {
            screen.watched = car;
        }
        match notice(&self.peer.session) {
            Some(text) => screen.hud.draw_notice(&text),
            None => screen.hud.draw_keys(&[controls::KEYS, screen::KEYS]),
        }
        Ok(status)
    }
}
