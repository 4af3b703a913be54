//! The lobby in the window: what it shows, and its keys.

use super::controls::others;
use super::hud::{Panel, Tone};
use super::keyboard::Keyboard;
use crate::matches::LivePeer;
use crate::matches::lobby::{players_of, state_of};
use crate::matches::news::wait_of;
use crate::matches::orders::{catalogue, change_player, own_entry};
use anyhow::Result;
use macroquad::prelude::*;
use rewheel_net::transport::PathKind;

pub(super) fn handle_input(peer: &mut LivePeer, keyboard: &Keyboard) -> Result<()> {
    let session = &mut peer.session;
    let (Some(setup), Some(own)) = (session.setup(), own_entry(session)) else { return Ok(()) };
    if keyboard.is_pressed(KeyCode::V) {
        let models: Vec<u16> = catalogue(setup).map(|(model, _)| model).collect();
        change_player(session, |player| {
            player.model = models.iter().find(|&&model| Some(model) > player.model).or(models.first()).copied();
        })
    } else if keyboard.is_pressed(KeyCode::B) && !peer.choices.is_empty() {
        change_player(session, |player| {
            let next = player.data.first().and_then(|&index| others(peer.choices.len(), index.into()).next());
            player.data = vec![next.unwrap_or(0) as u8];
        })
    } else if keyboard.is_pressed(KeyCode::Enter) {
        session.set_ready(!own.ready);
        Ok(())
    } else if keyboard.is_pressed(KeyCode::Space) {
        peer.run_order("start")
    } else if keyboard.is_pressed(KeyCode::N) {
        peer.run_order("level")
    } else {
        Ok(())
    }
}

/// `None` until a setup has arrived.
pub(super) fn panel(peer: &LivePeer, invitation: &str, keyboard: &Keyboard) -> Option<Panel> {
    let session = &peer.session;
    let setup = session.setup()?;
    let mut description = setup.description.lines();
    let mut panel = Panel::new(format!("Next: {}", description.next().unwrap_or("the host's level")));
    for line in description {
        panel.add(Tone::Dim, [line]);
    }
    panel.add_gap();
    for entry in session.lobby() {
        let link = session.stats().links.iter().find(|link| link.peer == entry.peer);
        let ping = link.map_or("you".into(), |link| {
            format!("{} ms{}", link.ping.as_millis(), if link.path == PathKind::Direct { "" } else { ", relayed" })
        });
        let name = players_of(&entry, setup, &peer.choices) + if entry.is_host { " (host)" } else { "" };
        panel.add(if entry.ready { Tone::Good } else { Tone::Plain }, [name, state_of(&entry), ping]);
    }
    panel.add(Tone::Dim, [wait_of(session, 1).unwrap_or_default()]);
    panel.add_gap();
    panel.add(Tone::Dim, ["A friend joins with:"]);
    panel.add(Tone::Plain, [invitation]);
    panel.add_gap();

    let hint = |key: &str, does: &str| format!("{}: {does}     ", keyboard.label(key));
    let choices = if peer.choices.is_empty() { String::new() } else { hint("B", &peer.choices.join(" or ")) };
    panel.add(
        Tone::Hint,
        [hint("Enter", "ready") + &hint("V", "next car") + &choices + &hint("Y", "chat") + "Esc: leave"],
    );
    if session.is_host() {
        let has_levels = peer.playlist.as_ref().is_some_and(|playlist| playlist.has_a_choice());
        let levels = if has_levels { hint("N", "next level") } else { String::new() };
        panel.add(Tone::Hint, [hint("Space", "start now") + &levels + "/kick NAME in the chat: remove"]);
    }
    Some(panel)
}
