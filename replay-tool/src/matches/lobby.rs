//! A lobby in the terminal: lines typed on stdin, and the list of peers on stderr whenever it changes.

use super::terminal::{Autopilot, Cockpit};
use crate::console::{Console, one_line};
use anyhow::{Context, Result, bail};
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_net::{LobbyEntry, Phase, Player, Seat, Session, Setup};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

const HELP: &str =
    "Type `name NAME`, `car CAR`, `ready`, `wait` or `quit`. In the race, the scenario's driver steers for you.";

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

pub(crate) fn own_entry(session: &Session) -> Option<LobbyEntry> {
    session.lobby().into_iter().find(|entry| entry.peer == session.key())
}

/// The cars that can be picked, by model.
fn catalogue(setup: &Setup) -> impl Iterator<Item = (u16, &str)> {
    let cars = (0..).zip(&setup.definitions.content().cars);
    cars.filter(|&(model, _)| setup.may_pick(model)).map(|(model, car)| (model, car.name.as_str()))
}

fn catalogue_line(setup: &Setup) -> String {
    catalogue(setup).map(|(model, name)| format!("{model} {}", one_line(name))).collect::<Vec<_>>().join(", ")
}

fn own_player(session: &Session) -> Result<Player> {
    own_entry(session).and_then(|entry| entry.players.into_iter().next()).context("a spectator has no name or car")
}

/// Picks a car by its name or number.
pub(crate) fn pick_car(car: &str, session: &mut Session) -> Result<()> {
    let mut player = own_player(session)?;
    let setup = session.setup().context("the cars have not arrived yet")?;
    let picked = catalogue(setup).find(|&(model, name)| name.eq_ignore_ascii_case(car) || car.parse() == Ok(model));
    player.model =
        Some(picked.with_context(|| format!("there is no such car; pick from {}", catalogue_line(setup)))?.0);
    Ok(session.set_players(vec![player])?)
}

fn run_typed_line(line: &str, session: &mut Session) -> Result<()> {
    let (verb, rest) = line.split_once(' ').map_or((line, ""), |(verb, rest)| (verb, rest.trim()));
    match verb {
        "" => {}
        "ready" | "wait" => session.set_ready(verb == "ready"),
        "quit" => session.leave(),
        "name" => {
            let mut player = own_player(session)?;
            player.name = rest.to_owned();
            session.set_players(vec![player])?;
        }
        "car" => pick_car(rest, session)?,
        _ => bail!("{HELP}"),
    }
    Ok(())
}

pub(crate) fn listing(session: &Session, setup: &Setup) -> String {
    let with_car = |player: &Player| match catalogue(setup).find(|&(model, _)| Some(model) == player.model) {
        Some((_, car)) => format!("{} in the {}", player.name, one_line(car)),
        None => player.name.clone(),
    };
    let line = |entry: &LobbyEntry| {
        let you = if entry.peer == session.key() { " (you)" } else { "" };
        if entry.players.is_empty() {
            return format!("\n  a spectator{you}");
        }
        let names: Vec<_> = entry.players.iter().map(with_car).collect();
        let state = if entry.ready { "ready" } else { "not ready" };
        format!("\n  {}{you}: {state}{}", names.join(" & "), if entry.in_touch { "" } else { ", connecting" })
    };
    format!("lobby:{}", session.lobby().iter().map(line).collect::<String>())
}

impl Cockpit for TextLobby {
    fn attend(&mut self, session: &mut Session, console: &Console) {
        self.autopilot.prepare(session);
        let (Some(setup), is_in_lobby) = (session.setup(), session.phase() == Phase::Lobby) else { return };
        if !std::mem::replace(&mut self.has_greeted, true) {
            console.note(format_args!(
                "{HELP}\nCars: {}. The first race starts when {} are there and all are ready.",
                catalogue_line(setup),
                crate::console::counted(setup.players, "player")
            ));
        }
        if is_in_lobby {
            let listing = listing(session, setup);
            if listing != self.shown {
                console.note(&listing);
            }
            self.shown = listing;
        } else {
            self.shown.clear();
        }
        match self.lines.try_recv() {
            Ok(line) => run_typed_line(line.trim(), session).unwrap_or_else(|error| console.note(error)),
            // With nobody at the keyboard, a player who is not ready never will be.
            Err(TryRecvError::Disconnected) if is_in_lobby && own_entry(session).is_some_and(|own| !own.ready) => {
                console.note("stdin has ended, so this peer leaves; --headless plays without a lobby");
                session.leave();
            }
            Err(_) => {}
        }
    }

    fn input(&mut self, world: &World, seat: Seat) -> Input {
        self.autopilot.input(world, seat)
    }
}
