//! What a player can type: in the terminal's lobby, or after a `/` in the window's chat.

use super::LivePeer;
use crate::console::one_line;
use anyhow::{Context, Result, bail};
use rewheel_net::{LobbyEntry, Player, Session, Setup};

pub(crate) const HELP: &str = "Type `name NAME`, `car CAR`, `pick CHOICE`, `say TEXT`, `ready`, `wait` or `quit`. The host \
    also has `start`, `level NAME`, `seed N`, `kick NAME`, `pause`, `resume` and `end`.";

pub(crate) fn own_entry(session: &Session) -> Option<LobbyEntry> {
    session.lobby().into_iter().find(|entry| entry.peer == session.key())
}

/// The cars that can be picked, by model.
pub(crate) fn catalogue(setup: &Setup) -> impl Iterator<Item = (u16, &str)> {
    let cars = (0..).zip(&setup.definitions.content().cars);
    cars.filter(|&(model, _)| setup.may_pick(model)).map(|(model, car)| (model, car.name.as_str()))
}

pub(super) fn catalogue_line(setup: &Setup) -> String {
    catalogue(setup).map(|(model, name)| format!("{model} {}", one_line(name))).collect::<Vec<_>>().join(", ")
}

pub(crate) fn change_player(session: &mut Session, change: impl FnOnce(&mut Player)) -> Result<()> {
    let player = own_entry(session).and_then(|entry| entry.players.into_iter().next());
    let mut player = player.context("a spectator has no name or car")?;
    change(&mut player);
    Ok(session.set_players(vec![player])?)
}

/// Picks a car by its name or number.
pub(super) fn pick_car(car: &str, session: &mut Session) -> Result<()> {
    let setup = session.setup().context("the cars have not arrived yet")?;
    let picked = catalogue(setup).find(|&(model, name)| name.eq_ignore_ascii_case(car) || car.parse() == Ok(model));
    let (model, _) = picked.with_context(|| format!("there is no such car; pick from {}", catalogue_line(setup)))?;
    change_player(session, |player| player.model = Some(model))
}

/// A player's data for one of the game's choices.
pub(super) fn data_of_choice(choice: &str, choices: &[String]) -> Result<Vec<u8>> {
    match choices.iter().position(|known| known.eq_ignore_ascii_case(choice)) {
        Some(index) => Ok(vec![index as u8]),
        None if choices.is_empty() => bail!("this game has nothing to pick but the car"),
        None => bail!("there is no such choice; pick from {}", choices.join(", ")),
    }
}

/// Removes a peer by the name of a player, or by the start of its key.
fn kick(name: &str, session: &mut Session) -> Result<()> {
    /// Fewer digits could match a key by chance.
    const SHORTEST_KEY: usize = 4;
    let is_named = |entry: &&LobbyEntry| {
        let has_key = name.len() >= SHORTEST_KEY && entry.peer.to_string().starts_with(name);
        entry.peer != session.key() && (has_key || entry.players.iter().any(|it| it.name.eq_ignore_ascii_case(name)))
    };
    let lobby = session.lobby();
    match lobby.iter().filter(is_named).collect::<Vec<_>>()[..] {
        [entry] => Ok(session.remove(entry.peer)?),
        [] => bail!("no other peer is called {name:?}"),
        ref several => {
            let keys: Vec<_> = several.iter().map(|entry| format!("{:.8}", entry.peer.to_string())).collect();
            bail!("several peers are called {name:?}; give a key instead, in their order: {}", keys.join(", "))
        }
    }
}

impl LivePeer {
    pub fn run_order(&mut self, line: &str) -> Result<()> {
        let (verb, rest) = line.split_once(' ').map_or((line, ""), |(verb, rest)| (verb, rest.trim()));
        let session = &mut self.session;
        match verb {
            "" => {}
            "ready" | "wait" => session.set_ready(verb == "ready"),
            "quit" => session.leave(),
            "name" => change_player(session, |player| player.name = rest.to_owned())?,
            "car" => pick_car(rest, session)?,
            "pick" => {
                let data = data_of_choice(rest, &self.choices)?;
                change_player(session, |player| player.data = data)?;
            }
            "say" => session.chat(rest)?,
            "start" => session.start_now()?,
            "kick" => kick(rest, session)?,
            "pause" | "resume" => session.set_paused(verb == "pause")?,
            "end" => session.end_round()?,
            "level" => {
                let playlist =
                    self.playlist.as_mut().context("only the peer that opened the match has other levels")?;
                playlist.pick(Some(rest).filter(|name| !name.is_empty()), session)?;
            }
            "seed" => {
                let mut setup = session.setup().context("the level has not arrived yet")?.clone();
                setup.start.seed = rest.parse().context("a seed is a whole number")?;
                session.set_setup(setup)?;
            }
            _ => bail!("{HELP}"),
        }
        Ok(())
    }
}
