//! Between a match's rounds: players, talk, and the host's powers.

use crate::call::*;
use crate::{RwScenario, RwSession};
use rewheel_core::replay::PeerKey;
use rewheel_net::{Authority, LobbyEntry, Player, Setup};
use serde_json::json;
use std::ffi::c_char;
use std::time::Duration;

/// By physics: what the rules offer from revision 2 on, and before that any command on a player's own car.
pub const RW_AUTHORITY_DEFAULT: u32 = 0;
pub const RW_AUTHORITY_NOBODY: u32 = 1;
pub const RW_AUTHORITY_OWN_CARS: u32 = 2;
pub const RW_AUTHORITY_ANYONE: u32 = 3;
pub const RW_AUTHORITY_RULES: u32 = 4;

/// How a scenario is played as a round. All zeros, with `size`, are the defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwRound {
    pub size: u32,
    /// How many the first round waits for; 0 for two.
    pub players: u32,
    /// For the lobby to show, or null.
    pub description: *const c_char,
    /// Unless it is 0, in place of the scenario's.
    pub seed: u64,
    /// 1 if the players draw a seed together.
    pub draws_seed: u32,
    /// One of `RW_AUTHORITY_`: who may give the commands on which the game's components have no view.
    pub authority: u32,
    /// How many more rounds the host means to play.
    pub rounds_after: u32,
    /// How long a ready player waits for the others; 0 for ever.
    pub idle_limit_ms: u32,
    /// How long the car of a player who is gone waits for them; 0 for 20 seconds.
    pub retire_after_ms: u32,
}

/// A player at this peer.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwPlayer {
    pub size: u32,
    /// The car to drive, and the seat or slot to take if it is free; -1 for whichever comes.
    pub model: i32,
    pub slot: i32,
    pub name: *const c_char,
    /// The game's own bytes, such as a team; at most 256.
    pub data: *const u8,
    pub data_length: usize,
}

impl RwRound {
    unsafe fn setup(&self, scenario: &RwScenario) -> Outcome<Setup> {
        let milliseconds = |count: u32| (count > 0).then(|| Duration::from_millis(count.into()));
        let mut setup = Setup::from(&scenario.0);
        setup.players = if self.players == 0 { setup.players } else { self.players as usize };
        setup.description = optional_text(self.description)?.unwrap_or_default().into();
        setup.start.seed = if self.seed == 0 { setup.start.seed } else { self.seed };
        setup.draws_seed = self.draws_seed != 0;
        setup.rounds_after = self.rounds_after;
        setup.idle_limit = milliseconds(self.idle_limit_ms);
        setup.retire_after = milliseconds(self.retire_after_ms).unwrap_or(setup.retire_after);
        setup.authority = match self.authority {
            RW_AUTHORITY_DEFAULT => setup.authority,
            RW_AUTHORITY_NOBODY => Authority::Nobody,
            RW_AUTHORITY_OWN_CARS => Authority::OwnCars,
            RW_AUTHORITY_ANYONE => Authority::Anyone,
            RW_AUTHORITY_RULES => Authority::Rules,
            other => return Err(invalid(format_args!("the authority is {other}; give one of RW_AUTHORITY_"))),
        };
        Ok(setup)
    }
}

impl RwSession {
    /// They are kept only if the session accepts them.
    fn set_players(&mut self, players: Vec<Player>) -> Outcome {
        self.session.set_players(players.clone())?;
        self.players = players;
        Ok(())
    }

    fn peer_named(&self, key: &str) -> Outcome<PeerKey> {
        let mut peers = self.session.lobby().into_iter().map(|entry| entry.peer);
        peers.find(|peer| peer.to_string() == key).ok_or_else(|| invalid(format_args!("there is no peer {key:?}")))
    }
}

/// The lobby as JSON.
///
/// - `peers`, each with its `key`, `players` (`name`, `model`, `slot`, `data`), `ready`, `own`, `host`, `in_touch`,
///   `loading` in percent, `ping_ms` and `path`.
/// - `cars`, the `model` and `name` of each that can be picked.
/// - The round's `description`, `rounds_after` and `match_data`; and `waiting_for`, in words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_lobby(session: *const RwSession, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| {
        let session = &shared(session)?.session;
        let setup = session.setup();
        let cars = setup.into_iter().flat_map(|setup| {
            let cars = (0..).zip(&setup.definitions.content().cars).filter(|(model, _)| setup.may_pick(*model));
            cars.map(|(model, car)| json!({ "model": model, "name": car.name }))
        });
        let describe = |entry: &LobbyEntry| {
            let link = session.stats().links.iter().find(|link| link.peer == entry.peer);
            let mut peer = entry.to_json();
            peer["key"] = json!(entry.peer);
            peer["own"] = json!(entry.peer == session.key());
            peer["ping_ms"] = json!(link.map(|link| link.ping.as_millis() as u64));
            peer["path"] = json!(link.map(|link| format!("{:?}", link.path).to_lowercase()));
            peer
        };
        let lobby = json!({
            "cars": Vec::from_iter(cars),
            "peers": Vec::from_iter(session.lobby().iter().map(describe)),
            "description": setup.map(|setup| &setup.description),
            "rounds_after": setup.map(|setup| setup.rounds_after),
            "match_data": session.match_data(),
            "waiting_for": session.waiting_for().map(|wait| wait.to_string()),
        });
        give_bytes(out, lobby.to_string())
    })
}

/// Picks a local player's car for the next round. A pick that is refused changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_pick_car(session: *mut RwSession, player: usize, model: u16) -> RwStatus {
    call(|| {
        let it = exclusive(session)?;
        let mut players = it.players.clone();
        players.get_mut(player).ok_or_else(|| invalid("there is no such player"))?.model = Some(model);
        it.set_players(players)
    })
}

/// Changes who plays at this peer in the next round. With nobody, it watches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_set_players(
    session: *mut RwSession,
    players: *const RwPlayer,
    count: usize,
) -> RwStatus {
    call(|| {
        let choice = |index: i32| (index >= 0).then(|| u16::try_from(index)).transpose();
        let players = read_list(players, count)?.map(|given| {
            let mut player = Player::new(text(given.name)?);
            player.model = choice(given.model)?;
            player.slot = choice(given.slot)?;
            player.data = items(given.data, given.data_length)?.into();
            Ok(player)
        });
        exclusive(session)?.set_players(players.collect::<Outcome<_>>()?)
    })
}

/// Says whether this peer is ready for the next round.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_set_ready(session: *mut RwSession, ready: u32) -> RwStatus {
    call(|| exclusive(session).map(|it| it.session.set_ready(ready != 0)))
}

/// Sends every peer, this one included, a line of at most 1,024 bytes. Five a second may be sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_chat(session: *mut RwSession, line: *const c_char) -> RwStatus {
    call(|| Ok(exclusive(session)?.session.chat(text(line)?)?))
}

/// The same for the game's own bytes. They reach peers at different ticks, so they must not change the simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_send_message(session: *mut RwSession, bytes: *const u8, length: usize) -> RwStatus {
    call(|| Ok(exclusive(session)?.session.send_message(items(bytes, length)?.into())?))
}

/// Keeps a scenario's content, so that this peer need not fetch it if a host picks it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_preload(session: *mut RwSession, scenario: *const RwScenario) -> RwStatus {
    call(|| Ok(exclusive(session)?.session.preload(&Setup::from(&shared(scenario)?.0))?))
}

/// As the host, picks what the rounds from now on are played on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_set_round(
    session: *mut RwSession,
    scenario: *const RwScenario,
    round: *const RwRound,
) -> RwStatus {
    call(|| Ok(exclusive(session)?.session.set_setup(read_sized(round)?.setup(shared(scenario)?)?)?))
}

/// As the host, sets the game's own data for the rounds from now on; at most 1,024 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_set_match_data(
    session: *mut RwSession,
    bytes: *const u8,
    length: usize,
) -> RwStatus {
    call(|| Ok(exclusive(session)?.session.set_match_data(items(bytes, length)?.into())?))
}

/// As the host, puts out the peer with a `key` of the lobby.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_remove(session: *mut RwSession, key: *const c_char) -> RwStatus {
    call(|| {
        let it = exclusive(session)?;
        Ok(it.session.remove(it.peer_named(text(key)?)?)?)
    })
}

/// As the host, starts the next round with those who are ready.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_start_now(session: *mut RwSession) -> RwStatus {
    call(|| Ok(exclusive(session)?.session.start_now()?))
}

/// As the host, stops the round at one tick on every peer, or lets it go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_set_paused(session: *mut RwSession, paused: u32) -> RwStatus {
    call(|| Ok(exclusive(session)?.session.set_paused(paused != 0)?))
}

/// As the host, ends the round at one tick on every peer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_end_round(session: *mut RwSession) -> RwStatus {
    call(|| Ok(exclusive(session)?.session.end_round()?))
}
