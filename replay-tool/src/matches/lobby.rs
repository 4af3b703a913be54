//! A lobby in the terminal: lines typed on stdin, and the list of peers on stderr whenever it changes.

use super::LivePeer;
use super::orders::{HELP, catalogue, catalogue_line, own_entry};
use super::terminal::{Autopilot, Cockpit};
use crate::console::{Console, one_line};
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_net::{LobbyEntry, Phase, Player, Seat, Setup};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

pub(super) struct TextLobby {
    lines: Receiver<String>,
    autopilot: Autopilot,
    shown: String,
    has_greeted: bool,
}

impl TextLobby {
    pub fn open() -> Self {
        let (sender, lines) = sync_channel(0);
        std::thread::spawn(move || {
            std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { lines, autopilot: Autopilot::default(), shown: String::new(), has_greeted: false }
    }
}

/// Who plays on a peer, with their cars and their picks of the game's `choices`.
pub(crate) fn players_of(entry: &LobbyEntry, setup: &Setup, choices: &[String]) -> String {
    let describe = |player: &Player| {
        let car = catalogue(setup).find(|&(model, _)| Some(model) == player.model);
        let car = car.map(|(_, car)| format!(" in the {}", one_line(car))).unwrap_or_default();
        let choice = player.data.first().and_then(|&index| choices.get(usize::from(index)));
        format!("{}{car}{}", player.name, choice.map(|choice| format!(", {choice}")).unwrap_or_default())
    };
    match &entry.players[..] {
        [] => format!("a spectator, {:.8}", entry.peer.to_string()),
        players => players.iter().map(describe).collect::<Vec<_>>().join(" & "),
    }
}

/// How far a peer is from the next round.
pub(crate) fn state_of(entry: &LobbyEntry) -> String {
    let readiness = if entry.ready { "ready" } else { "not ready" };
    match entry.loading {
        Some(percent) => format!("loading {}%", percent / 10 * 10),
        None if entry.players.is_empty() => "watching".into(),
        None if entry.in_touch => readiness.into(),
        None => format!("{readiness}, connecting"),
    }
}

fn listing(peer: &LivePeer, setup: &Setup) -> String {
    let line = |entry: &LobbyEntry| {
        let you = if entry.peer == peer.session.key() { " (you)" } else { "" };
        let host = if entry.is_host { ", the host" } else { "" };
        format!("\n  {}{you}: {}{host}", players_of(entry, setup, &peer.choices), state_of(entry))
    };
    format!("lobby: {}{}", setup.description, peer.session.lobby().iter().map(line).collect::<String>())
}

impl Cockpit for TextLobby {
    fn before_frame(&mut self, peer: &mut LivePeer, console: &Console) {
        self.autopilot.prepare(&peer.session);
        let Some(setup) = peer.session.setup() else { return };
        let is_in_lobby = peer.session.phase() == Phase::Lobby;
        if !std::mem::replace(&mut self.has_greeted, true) {
            console.note(format_args!("{HELP}\nIn a round, the scenario's driver steers for you."));
            console.note(format_args!("Cars: {}.", catalogue_line(setup)));
        }
        if is_in_lobby {
            let listing = listing(peer, setup);
            if listing != self.shown {
                console.note(&listing);
            }
            self.shown = listing;
        } else {
            self.shown.clear();
        }
        match self.lines.try_recv() {
            Ok(line) => peer.run_order(line.trim()).unwrap_or_else(|error| console.note(format_args!("{error:#}"))),
            // With nobody at the keyboard, a player who is not ready never will be.
            Err(TryRecvError::Disconnected)
                if is_in_lobby && own_entry(&peer.session).is_some_and(|own| !own.ready) =>
            {
                console.note("stdin has ended, so this peer leaves; --headless plays without a lobby");
                peer.session.leave();
            }
            Err(_) => {}
        }
    }

    fn input(&mut self, world: &World, seat: Seat) -> Input {
        self.autopilot.input(world, seat)
    }
}
