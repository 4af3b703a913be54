//! Peer-to-peer matches.

use crate::call::*;
use crate::{RwGame, RwInput, RwNews, RwScenario, RwWorld, command_for, components_of, lend_world};
use rewheel_core::vehicle::Input;
use rewheel_net::transport::{Quic, Socket, Udp};
use rewheel_net::{Identity, MatchKey, Notice, Phase, Player, Session, Settings, Setup};
use serde_json::json;
use std::ffi::{c_char, c_void};
use std::net::{Ipv6Addr, SocketAddr};
use std::time::Duration;

pub const RW_PHASE_CONNECTING: u32 = 0;
pub const RW_PHASE_LOADING: u32 = 1;
pub const RW_PHASE_LOBBY: u32 = 2;
pub const RW_PHASE_PLAYING: u32 = 3;
pub const RW_PHASE_WATCHING: u32 = 4;
pub const RW_PHASE_SIGNING: u32 = 5;
pub const RW_PHASE_LEAVING: u32 = 6;
/// The session is over, and can be freed.
pub const RW_PHASE_LEFT: u32 = 7;

/// One peer's part in a match. It has no threads and reads no clock.
pub struct RwSession {
    session: Session,
    players: Vec<Player>,
    address: String,
    news: RwNews,
    recording: Vec<u8>,
    races: u32,
    cars: [i32; 4],
}

/// All zeros, with `size` and `key`, is a spectator on loopback.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwSessionOptions {
    pub size: u32,
    /// How many play at this peer, at most 4; `names` has one for each.
    pub player_count: u32,
    pub names: *const *const c_char,
    /// The match's secret.
    pub key: *const c_char,
    /// The UDP address to listen on, such as "0.0.0.0:4747"; null for a free port on loopback.
    pub bind: *const c_char,
    /// 32 secret bytes that make this the same player as before; null for a new one.
    pub identity: *const u8,
    /// In ticks.
    pub input_delay: u32,
    /// How long a peer may be silent before it is gone; 0 for two seconds.
    pub silence_ms: u32,
    /// With both of these, packets of up to 1,200 bytes go through the engine instead of UDP. They may be lost or
    /// reordered, and are encrypted here. Every peer must know each other peer by the same number. `receive` must not
    /// wait: it returns a packet's length, or 0 if none has come.
    pub send: Option<unsafe extern "C" fn(user: *mut c_void, to: u64, bytes: *const u8, length: usize)>,
    pub receive:
        Option<unsafe extern "C" fn(user: *mut c_void, from: *mut u64, bytes: *mut u8, capacity: usize) -> usize>,
    pub user: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwSessionFrame {
    pub size: u32,
    /// One of `RW_PHASE_`.
    pub phase: u32,
    /// The world to draw; null before the first race.
    pub world: *const RwWorld,
    pub news: *const RwNews,
    pub tick_fraction: f32,
    pub confirmed_tick: u32,
    /// How many races this peer has finished.
    pub races: u32,
    /// The slot that each local player last drove, or -1.
    pub cars: [i32; 4],
    /// To the furthest peer.
    pub ping_ms: u32,
    pub rollback_depth: u32,
    pub stalled_ticks: u64,
    pub sent_bytes_per_second: u64,
}

/// An engine's own packets. QUIC wants socket addresses, so a peer's number is dressed as one.
struct Callbacks(RwSessionOptions);

// SAFETY: a session is used by one thread at a time, and the callbacks are called only from within its functions.
unsafe impl Send for Callbacks {}

fn address_of(peer: u64) -> SocketAddr {
    (Ipv6Addr::from_bits(0xfd << 120 | u128::from(peer)), 1).into()
}

impl Socket for Callbacks {
    fn send(&mut self, to: SocketAddr, packet: &[u8]) {
        if let (Some(send), SocketAddr::V6(to)) = (self.0.send, to) {
            // SAFETY: the caller gave this function for these arguments.
            unsafe { send(self.0.user, to.ip().to_bits() as u64, packet.as_ptr(), packet.len()) };
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        let mut from = 0;
        // SAFETY: as above.
        let length = unsafe { self.0.receive?(self.0.user, &raw mut from, buffer.as_mut_ptr(), buffer.len()) };
        (length > 0).then(|| (address_of(from), length.min(buffer.len())))
    }
}

enum Role<'a> {
    Host(Box<Setup>),
    Guest(&'a str),
}

fn start<S: Socket + 'static>(
    socket: S,
    (identity, key): (&Identity, &MatchKey),
    settings: Settings,
    role: Role<'_>,
) -> Outcome<Session> {
    let transport = Quic::new(socket, identity, key);
    Ok(match role {
        Role::Host(setup) => Session::host(transport, identity, settings, *setup)?,
        Role::Guest(address) => Session::join(transport, identity, settings, address)?,
    })
}

unsafe fn open(game: *const RwGame, options: *const RwSessionOptions, role: Role<'_>) -> Outcome<RwSession> {
    let (options, mut settings) = (read_sized(options)?, Settings::spectator());
    let names = items(options.names, options.player_count as usize)?.iter();
    settings.players = names.map(|&name| text(name).map(Player::new)).collect::<Outcome<_>>()?;
    (settings.game, settings.input_delay) = (components_of(game), options.input_delay);
    if options.silence_ms > 0 {
        settings.silence = Duration::from_millis(options.silence_ms.into());
    }
    let key = Some(text(options.key)?).filter(|key| !key.is_empty()).ok_or_else(|| invalid("the key is empty"))?;
    let identity =
        options.identity.cast::<[u8; 32]>().as_ref().map_or_else(Identity::generate, |it| Identity::from_secret(*it));
    let (credentials, players) = ((&identity, &MatchKey::new(key)), settings.players.clone());
    let (address, session) = match (options.send, options.receive, role) {
        (None, None, role) => {
            let socket = Udp::bind(optional_text(options.bind)?.unwrap_or("127.0.0.1:0").parse()?)?;
            (socket.address().to_string(), start(socket, credentials, settings, role)?)
        }
        (Some(_), Some(_), Role::Guest(number)) => {
            let host = address_of(number.parse()?).to_string();
            (String::new(), start(Callbacks(options), credentials, settings, Role::Guest(&host))?)
        }
        (Some(_), Some(_), role) => (String::new(), start(Callbacks(options), credentials, settings, role)?),
        _ => return Err(Error(RwStatus::Null, "send and receive must be given together".into())),
    };
    Ok(RwSession { session, players, address, news: RwNews::default(), recording: Vec::new(), races: 0, cars: [-1; 4] })
}

/// A new key of 100 random bits, as text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_match_key(out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, MatchKey::generate().text()))
}

/// Opens a match, whose first race waits for so many players.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_host(
    game: *const RwGame,
    options: *const RwSessionOptions,
    scenario: *const RwScenario,
    players: u32,
    out: *mut *mut RwSession,
) -> RwStatus {
    call(|| {
        let mut setup = Setup::from(&shared(scenario)?.0);
        setup.players = players as usize;
        give(out, open(game, options, Role::Host(Box::new(setup)))?)
    })
}

/// Joins the match of the peer at an IP address and port; over callbacks, of the peer with that number in decimal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_join(
    game: *const RwGame,
    options: *const RwSessionOptions,
    address: *const c_char,
    out: *mut *mut RwSession,
) -> RwStatus {
    call(|| give(out, open(game, options, Role::Guest(text(address)?))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_free(session: *mut RwSession) {
    free(session);
}

/// Receives, runs the ticks that are due, and sends. Call it once a frame, with the seconds of a clock that never runs
/// backwards, and an input for each local player. A session that has failed gives `RW_STATUS_NETWORK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_update(
    session: *mut RwSession,
    now: f64,
    inputs: *const RwInput,
    count: usize,
    out: *mut RwSessionFrame,
) -> RwStatus {
    call(|| {
        let (it, inputs): (_, &[Input]) = (exclusive(session)?, bytemuck::cast_slice(items(inputs, count)?));
        read_sized(out)?;
        let frame = it.session.update(Duration::try_from_secs_f64(now)?, |_, seat| {
            it.cars[seat.player] = seat.car as i32;
            inputs.get(seat.player).copied().unwrap_or_default()
        });
        for notice in frame.notices {
            match notice {
                Notice::Started(_) => it.recording.clear(),
                Notice::Recorded(bytes) => it.recording.extend(bytes),
                Notice::Finished(_) => it.races += 1,
                _ => {}
            }
        }
        it.news = RwNews(frame.news);
        let links = &frame.stats.links;
        let shown = RwSessionFrame {
            size: 0,
            phase: match frame.phase {
                Phase::Loading { .. } => RW_PHASE_LOADING,
                Phase::Lobby => RW_PHASE_LOBBY,
                Phase::Playing => RW_PHASE_PLAYING,
                Phase::Watching => RW_PHASE_WATCHING,
                Phase::Signing => RW_PHASE_SIGNING,
                Phase::Leaving => RW_PHASE_LEAVING,
                Phase::Left => RW_PHASE_LEFT,
                Phase::Failed(failure) => return Err(Error(RwStatus::Network, failure.to_string())),
                _ => RW_PHASE_CONNECTING,
            },
            world: lend_world(frame.world),
            news: &raw const it.news,
            tick_fraction: frame.tick_fraction,
            confirmed_tick: frame.confirmed_tick,
            races: it.races,
            cars: it.cars,
            ping_ms: links.iter().map(|link| link.ping.as_millis() as u32).max().unwrap_or(0),
            rollback_depth: frame.stats.rollback_depth,
            stalled_ticks: frame.stats.stalled_ticks,
            sent_bytes_per_second: links.iter().map(|link| link.sent_bytes_per_second).sum(),
        };
        put_sized(out, shown)
    })
}

/// The UDP address that it listens on, as text; empty over callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_address(session: *const RwSession, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, shared(session)?.address.as_str()))
}

/// The lobby as JSON: `cars`, the `model` and `name` of each that can be picked; and `peers`, each with its `key`,
/// `players`, `ready` and `own`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_lobby(session: *const RwSession, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| {
        let session = &shared(session)?.session;
        let cars = session.setup().into_iter().flat_map(|setup| {
            let cars = (0..).zip(&setup.definitions.content().cars).filter(|(model, _)| setup.may_pick(*model));
            cars.map(|(model, car)| json!({ "model": model, "name": car.name }))
        });
        let peers = session.lobby().into_iter().map(|it| {
            json!({ "key": it.peer.to_string(), "players": it.players, "ready": it.ready, "own": it.peer == session.key() })
        });
        give_bytes(out, json!({ "cars": Vec::from_iter(cars), "peers": Vec::from_iter(peers) }).to_string())
    })
}

/// Picks a local player's car for the next race.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_pick_car(session: *mut RwSession, player: usize, model: u16) -> RwStatus {
    call(|| {
        let it = exclusive(session)?;
        it.players.get_mut(player).ok_or_else(|| invalid("there is no such player"))?.model = Some(model);
        Ok(it.session.set_players(it.players.clone())?)
    })
}

/// Says whether this peer is ready for the next race.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_set_ready(session: *mut RwSession, ready: u32) -> RwStatus {
    call(|| exclusive(session).map(|it| it.session.set_ready(ready != 0)))
}

/// Has every peer carry out a command at the same tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_command(session: *mut RwSession, json: *const c_char) -> RwStatus {
    call(|| {
        let session = &mut exclusive(session)?.session;
        let command = command_for(session.confirmed_world().ok_or_else(|| invalid("no race has begun"))?, json)?;
        Ok(session.command(command)?)
    })
}

/// Begins to leave. Keep updating until `RW_PHASE_LEFT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_leave(session: *mut RwSession) -> RwStatus {
    call(|| exclusive(session).map(|it| it.session.leave()))
}

/// The recording of the present or the last race. It is whole, and signed, once `races` has risen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_recording(session: *const RwSession, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, shared(session)?.recording.as_slice()))
}
