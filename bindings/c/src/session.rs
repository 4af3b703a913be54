//! Peer-to-peer matches.

use crate::call::*;
use crate::{Kept, RwGame, RwInput, RwNews, RwScenario, RwWorld, command_for, components_of, lend_world};
use rewheel_core::vehicle::Input;
use rewheel_net::transport::{Quic, Socket, Udp};
use rewheel_net::{Identity, Invitation, MatchKey, Notice, Phase, Place, Player, Session, Settings, Setup, Venue};
use std::ffi::{c_char, c_void};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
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
    pub(crate) session: Session,
    pub(crate) players: Vec<Player>,
    pub(crate) notices: Vec<Kept>,
    address: String,
    code: String,
    identity: Identity,
    news: RwNews,
    recording: Vec<u8>,
    races: u32,
    cars: [i32; 4],
    seats: [i32; 4],
}

/// All zeros, with `size`, is a spectator on loopback.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwSessionOptions {
    pub size: u32,
    /// How many play at this peer, at most 4; `names` has one for each.
    pub player_count: u32,
    pub names: *const *const c_char,
    /// The match's secret. A host may give null for a new one, and a code has its own.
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
    /// For a host, the relay to meet at, such as "relay.example:4748"; and its operator's token. Each may be null.
    pub relay: *const c_char,
    pub relay_token: *const c_char,
    /// For a host without a relay, the address to put in the code if that is not its own; or null.
    pub public_address: *const c_char,
    /// 1 to use no path but the relay, so that the others never learn this machine's address.
    pub relay_only: u32,
    /// 1 for an input delay that follows the round trip.
    pub automatic_delay: u32,
    /// How many ticks to predict before waiting; 0 for a third of a second.
    pub window: u32,
    /// How long to try to rejoin, and to reach the match at first; 0 for ten seconds.
    pub patience_ms: u32,
    pub connect_timeout_ms: u32,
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
    /// In `RW_PHASE_LOADING`, from 0 to 1.
    pub loaded: f32,
    /// In ticks.
    pub input_delay: u32,
    pub is_host: u32,
    pub is_paused: u32,
    /// The seat that each local player last had, or -1.
    pub seats: [i32; 4],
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
    Invited(Invitation),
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
        Role::Invited(_) => return Err(invalid("a code needs UDP; over callbacks, join by the host's number")),
    })
}

impl RwSessionOptions {
    unsafe fn settings(&self, game: *const RwGame) -> Outcome<Settings> {
        let or = |milliseconds: u32, default| {
            if milliseconds == 0 { default } else { Duration::from_millis(milliseconds.into()) }
        };
        let mut settings = Settings::spectator();
        let names = items(self.names, self.player_count as usize)?.iter();
        settings.players = names.map(|&name| text(name).map(Player::new)).collect::<Outcome<_>>()?;
        settings.game = components_of(game);
        settings.input_delay = self.input_delay;
        settings.automatic_delay = self.automatic_delay != 0;
        settings.window = (self.window > 0).then_some(self.window);
        settings.silence = or(self.silence_ms, settings.silence);
        settings.patience = or(self.patience_ms, settings.patience);
        settings.connect_timeout = or(self.connect_timeout_ms, settings.connect_timeout);
        Ok(settings)
    }

    unsafe fn venue(&self) -> Outcome<Venue> {
        let mut venue = Venue::default();
        venue.bind = optional_text(self.bind)?.map(str::parse).transpose()?;
        venue.relay = optional_text(self.relay)?.map(String::from);
        venue.relay_token = optional_text(self.relay_token)?.map(String::from);
        venue.public = optional_text(self.public_address)?.map(String::from);
        venue.relay_only = self.relay_only != 0;
        Ok(venue)
    }

    unsafe fn key(&self, role: &Role<'_>) -> Outcome<MatchKey> {
        match role {
            Role::Invited(code) => Ok(code.key().clone()),
            Role::Host(_) if self.key.is_null() => Ok(MatchKey::generate()),
            _ if text(self.key)?.is_empty() => Err(invalid("the key is empty")),
            _ => text(self.key).map(MatchKey::new),
        }
    }
}

/// The code for a host without a relay; empty if its address is not known.
fn code_at(address: SocketAddr, venue: &Venue, key: &MatchKey) -> Outcome<String> {
    let public = venue.public.as_deref().map(|text| Place::parse(text, address.port())).transpose()?;
    let Some(place) = public.or_else(|| Place::of_socket(address)) else { return Ok(String::new()) };
    Ok(Invitation::to_peer(&place.host, place.port, key.clone())?.to_string())
}

unsafe fn open(game: *const RwGame, options: *const RwSessionOptions, role: Role<'_>) -> Outcome<RwSession> {
    let options = read_sized(options)?;
    let settings = options.settings(game)?;
    let players = settings.players.clone();
    let (venue, key) = (options.venue()?, options.key(&role)?);
    let identity =
        options.identity.cast::<[u8; 32]>().as_ref().map_or_else(Identity::generate, |it| Identity::from_secret(*it));
    let credentials = (&identity, &key);
    let (mut address, mut code) = (String::new(), String::new());
    let session = match (options.send, options.receive, role) {
        (None, None, Role::Invited(invitation)) => {
            code = invitation.to_string();
            venue.join(&invitation, &identity, settings)?
        }
        (None, None, Role::Host(setup)) if venue.relay.is_some() || venue.relay_only => {
            let (session, invitation) = venue.host(key, &identity, settings, *setup)?;
            code = invitation.to_string();
            session
        }
        _ if venue.relay_only => {
            return Err(invalid("relay_only needs a relay, so join by a code, and give no send and receive"));
        }
        (None, None, role) => {
            let socket = Udp::bind(venue.bind.unwrap_or((Ipv4Addr::LOCALHOST, 0).into()))?;
            address = socket.address().to_string();
            if matches!(role, Role::Host(_)) {
                code = code_at(socket.address(), &venue, &key)?;
            }
            start(socket, credentials, settings, role)?
        }
        (Some(_), Some(_), Role::Guest(number)) => {
            let host = address_of(number.parse()?).to_string();
            start(Callbacks(options), credentials, settings, Role::Guest(&host))?
        }
        (Some(_), Some(_), role) => start(Callbacks(options), credentials, settings, role)?,
        _ => return Err(Error(RwStatus::Null, "send and receive must be given together".into())),
    };
    Ok(RwSession {
        session,
        players,
        notices: Vec::new(),
        address,
        code,
        identity,
        news: RwNews::default(),
        recording: Vec::new(),
        races: 0,
        cars: [-1; 4],
        seats: [-1; 4],
    })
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

/// Joins the match that a host's code names. Looking up a name in it may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_join_code(
    game: *const RwGame,
    options: *const RwSessionOptions,
    code: *const c_char,
    out: *mut *mut RwSession,
) -> RwStatus {
    call(|| give(out, open(game, options, Role::Invited(text(code)?.parse()?))?))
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
            it.seats[seat.player] = seat.number as i32;
            inputs.get(seat.player).copied().unwrap_or_default()
        });
        it.notices.clear();
        for notice in frame.notices {
            match &notice {
                Notice::Started(_) => it.recording.clear(),
                Notice::Recorded(bytes) => it.recording.extend(bytes),
                Notice::Finished(_) => it.races += 1,
                _ => {}
            }
            it.notices.extend(Kept::of(notice));
        }
        it.news = RwNews(frame.news);
        let links = &frame.stats.links;
        let loaded = if let Phase::Loading { received, total } = frame.phase {
            received as f32 / total.max(1) as f32
        } else {
            1.0
        };
        let mut shown = RwSessionFrame {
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
            loaded,
            input_delay: frame.stats.input_delay,
            is_host: 0,
            is_paused: 0,
            seats: it.seats,
        };
        shown.is_host = it.session.is_host().into();
        shown.is_paused = it.session.is_paused().into();
        put_sized(out, shown)
    })
}

/// The UDP address that it listens on, as text; empty over callbacks, at a relay, and after joining by a code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_address(session: *const RwSession, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, shared(session)?.address.as_str()))
}

/// What a friend gives to `rw_session_join_code`, or to `rewheel join`; empty over callbacks, and after joining by an
/// address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_code(session: *const RwSession, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, shared(session)?.code.as_str()))
}

/// The 32 secret bytes to keep for the option `identity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_identity(session: *const RwSession, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, shared(session)?.identity.secret()))
}

/// Changes the input delay, in ticks; -1 lets it follow the round trip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_session_set_input_delay(session: *mut RwSession, ticks: i32) -> RwStatus {
    call(|| {
        let session = &mut exclusive(session)?.session;
        match ticks.try_into() {
            Ok(ticks) => session.set_input_delay(ticks)?,
            Err(_) => session.set_automatic_delay(true),
        }
        Ok(())
    })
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
