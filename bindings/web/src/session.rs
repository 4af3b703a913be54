//! Matches in a browser. All packets go to and from a relay, by a link that JavaScript supplies.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rewheel_core::drivers::Drivers;
use rewheel_core::world::Command;
use rewheel_net::relay::{self, RelayAccess};
use rewheel_net::transport::{Quic, Socket};
use rewheel_net::{Identity, Invitation, MatchKey, Notice, Phase, Settings, Setup};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::components::{game, rethrow, value_in};
use crate::presenter::{Newsstand, Presenter};
use crate::{Controls, Files, Outcome, Thrown, announcements_of, cars_of, from_js, to_js};

/// What the transport is told of the relay. The link knows where it really is.
const RELAY: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1)), relay::DEFAULT_PORT);
/// Packets that wait for the next frame, as in a socket's buffer. Older ones are lost.
const BUFFERED_PACKETS: usize = 1024;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "PacketSink")]
    pub type PacketSink;
    #[wasm_bindgen(method, catch)]
    fn send(this: &PacketSink, packet: Vec<u8>) -> Result<(), JsValue>;
}

#[derive(Default)]
struct Queues {
    arrived: VecDeque<Vec<u8>>,
    leaving: Vec<Vec<u8>>,
}

#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Queues>>);

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Socket for Mailbox {
    fn send(&mut self, _: SocketAddr, packet: &[u8]) {
        self.lock().leaving.push(packet.to_vec());
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        let packet = self.lock().arrived.pop_front()?;
        let length = packet.len().min(buffer.len());
        buffer[..length].copy_from_slice(&packet[..length]);
        Some((RELAY, length))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Options {
    name: Option<String>,
    spectate: bool,
    without_components: bool,
    input_delay: Option<u32>,
    silence: Option<f64>,
    identity: Option<[u8; 32]>,
    players: Option<usize>,
    relay_port: Option<u16>,
    relay_token: Option<String>,
}

impl Options {
    fn of(value: &JsValue) -> Outcome<Self> {
        if value.is_undefined() { Ok(Self::default()) } else { from_js(value) }
    }

    fn settings(&self) -> Outcome<Settings> {
        let name = self.name.as_deref().unwrap_or("browser");
        let mut settings = if self.spectate { Settings::spectator() } else { Settings::player(name) };
        if !self.without_components {
            settings.game = game();
        }
        settings.automatic_delay = self.input_delay.is_none();
        settings.input_delay = self.input_delay.unwrap_or(settings.input_delay);
        settings.silence = self.silence.map_or(Ok(settings.silence), Duration::try_from_secs_f64)?;
        Ok(settings)
    }
}

/// One peer's part in a match that meets at a relay. Give it a link, and update it once a frame.
#[wasm_bindgen]
pub struct Session {
    inner: rewheel_net::Session,
    invitation: Invitation,
    identity: Identity,
    mailbox: Mailbox,
    sink: Option<PacketSink>,
    autopilot: Option<Drivers>,
    recording: Vec<u8>,
    news: Newsstand,
    tick_fraction: f32,
}

#[wasm_bindgen]
impl Session {
    /// Joins the match with this code.
    pub fn join(
        code: &str,
        #[wasm_bindgen(unchecked_optional_param_type = "SessionOptions")] options: &JsValue,
    ) -> Outcome<Session> {
        let invitation: Invitation = code.parse()?;
        if !invitation.is_relay() {
            return Err(Thrown::new("a browser can join only a match that meets at a relay; its host needs --relay"));
        }
        Self::open(invitation, &Options::of(options)?, |transport, identity, settings| {
            rewheel_net::Session::join(transport, identity, settings, &RELAY.to_string())
        })
    }

    /// Opens a match on the scenario at `path`. `relay` is the name or the IP address of the relay, for the code.
    pub fn host(
        files: &Files,
        path: &str,
        relay: &str,
        #[wasm_bindgen(unchecked_optional_param_type = "HostOptions")] options: &JsValue,
    ) -> Outcome<Session> {
        let options = Options::of(options)?;
        let mut setup = Setup::from(&files.0.load_scenario(path, &game())?);
        setup.players = options.players.unwrap_or(setup.seats().len().clamp(1, 2));
        let port = options.relay_port.unwrap_or(relay::DEFAULT_PORT);
        Self::open(
            Invitation::to_relay(relay, port, MatchKey::generate())?,
            &options,
            |transport, identity, settings| rewheel_net::Session::host(transport, identity, settings, setup),
        )
    }

    fn open(
        invitation: Invitation,
        options: &Options,
        begin: impl FnOnce(Quic<Mailbox>, &Identity, Settings) -> Result<rewheel_net::Session, rewheel_core::Invalid>,
    ) -> Outcome<Self> {
        let identity = options.identity.map_or_else(Identity::generate, Identity::from_secret);
        let mut access = RelayAccess::new(RELAY);
        access.is_only_path = true;
        access.token.clone_from(&options.relay_token);
        let mailbox = Mailbox::default();
        let transport = Quic::new(mailbox.clone(), &identity, invitation.key()).with_relay(access);
        let inner = begin(transport, &identity, options.settings()?);
        rethrow()?;
        let inner = inner?;
        Ok(Self {
            inner,
            invitation,
            identity,
            mailbox,
            sink: None,
            autopilot: None,
            recording: Vec::new(),
            news: Newsstand::default(),
            tick_fraction: 0.0,
        })
    }

    /// Where its packets for the relay go. `connect` of `rewheel/webtransport` calls this and `receivePacket`.
    #[wasm_bindgen(js_name = sendPacketsTo)]
    pub fn send_packets_to(&mut self, sink: PacketSink) {
        self.sink = Some(sink);
    }

    /// Takes a packet from the relay.
    #[wasm_bindgen(js_name = receivePacket)]
    pub fn receive_packet(&self, packet: Vec<u8>) {
        let arrived = &mut self.mailbox.lock().arrived;
        arrived.drain(..(arrived.len() + 1).saturating_sub(BUFFERED_PACKETS));
        arrived.push_back(packet);
    }

    /// Receives, runs the ticks that are due, and sends. `now` is `performance.now()`. Without `controls`, the
    /// scenario's driver of the car plays.
    #[wasm_bindgen(unchecked_return_type = "Frame")]
    pub fn update(
        &mut self,
        now: f64,
        #[wasm_bindgen(unchecked_optional_param_type = "Controls")] controls: &JsValue,
    ) -> Outcome<JsValue> {
        let input = (!controls.is_undefined()).then(|| from_js::<Controls>(controls)).transpose()?.map(|it| it.input());
        if self.autopilot.is_none() || self.inner.phase() == Phase::Lobby {
            self.autopilot = self.inner.setup().map(|setup| setup.drivers.clone());
        }
        let mut own_car = None;
        let frame = self.inner.update(Duration::try_from_secs_f64(now / 1000.0)?, |world, seat| {
            own_car = world.car(seat.car).map(|_| seat.car);
            input.or_else(|| self.autopilot.as_mut()?.input(seat.number, world)).unwrap_or_default()
        });
        self.news.add(&frame.news);
        self.tick_fraction = frame.tick_fraction;
        let mut notices = Vec::new();
        for notice in frame.notices {
            match &notice {
                Notice::Started(_) => self.recording.clear(),
                Notice::Recorded(bytes) => self.recording.extend(bytes),
                _ => {}
            }
            notices.extend(describe(&notice, &self.invitation));
        }
        let failure = if let Phase::Failed(failure) = &frame.phase { Some(failure.to_string()) } else { None };
        let value = json!({
            "phase": frame.phase.name(), "failure": failure.map(|text| at_the_real_relay(&text, &self.invitation)),
            "tick": frame.world.map_or(0, |world| world.tick()), "tickFraction": frame.tick_fraction,
            "confirmedTick": frame.confirmed_tick, "car": own_car, "news": announcements_of(std::mem::take(&mut self.news.for_game)),
            "notices": notices, "rollbacks": frame.stats.rollbacks, "stalledTicks": frame.stats.stalled_ticks,
            "ping": frame.stats.links.iter().map(|link| link.ping.as_millis() as u64).max(),
        });
        let leaving = std::mem::take(&mut self.mailbox.lock().leaving);
        if let Some(sink) = &self.sink {
            // One that cannot be sent is lost, as any may be.
            leaving.into_iter().for_each(|packet| drop(sink.send(packet)));
        }
        rethrow()?;
        to_js(&value)
    }

    /// Makes a presenter's frame from the last update. It returns true if there are other bodies than in the last.
    pub fn present(&mut self, presenter: &mut Presenter, seconds: f32) -> bool {
        self.inner.world().is_some_and(|world| self.news.present(presenter, world, self.tick_fraction, seconds))
    }

    /// One of the values that a component keeps: for the car in a slot, or for the world.
    pub fn value(&self, component: &str, index: usize, slot: Option<usize>) -> Option<i32> {
        value_in(self.inner.world()?, component, index, slot)
    }

    /// Every car as the last frame showed it, by slot.
    #[wasm_bindgen(unchecked_return_type = "Car[]")]
    pub fn cars(&self) -> Outcome<JsValue> {
        self.inner.world().map_or_else(|| to_js(&json!([])), cars_of)
    }

    /// This peer and those that it is in touch with, the host first.
    #[wasm_bindgen(unchecked_return_type = "LobbyEntry[]")]
    pub fn lobby(&self) -> Outcome<JsValue> {
        let entries = self.inner.lobby().into_iter().map(|entry| {
            let names: Vec<_> = entry.players.into_iter().map(|player| player.name).collect();
            json!({
                "peer": entry.peer.to_string(), "names": names, "ready": entry.ready, "isHost": entry.is_host,
                "loading": entry.loading,
            })
        });
        to_js(&Vec::from_iter(entries))
    }

    /// What the next round is waiting for, in words.
    #[wasm_bindgen(getter, js_name = waitingFor)]
    pub fn waiting_for(&self) -> Option<String> {
        self.inner.waiting_for().map(|wait| wait.to_string())
    }

    /// What a friend types to join.
    #[wasm_bindgen(getter)]
    pub fn code(&self) -> String {
        self.invitation.to_string()
    }

    /// The name or the IP address of the relay, as the code has it.
    #[wasm_bindgen(getter)]
    pub fn relay(&self) -> String {
        self.invitation.host().to_owned()
    }

    /// The key by which the others know this peer.
    #[wasm_bindgen(getter)]
    pub fn peer(&self) -> String {
        self.inner.key().to_string()
    }

    /// The secret to keep for the option `identity`, so that a page which is loaded again gets its car back.
    #[wasm_bindgen(getter, unchecked_return_type = "number[]")]
    pub fn identity(&self) -> Outcome<JsValue> {
        to_js(&self.identity.secret())
    }

    /// Says whether this player is ready for the next round.
    #[wasm_bindgen(js_name = setReady)]
    pub fn set_ready(&mut self, is_ready: bool) {
        self.inner.set_ready(is_ready);
    }

    /// Sends everybody a line of chat.
    pub fn chat(&mut self, text: &str) -> Outcome<()> {
        Ok(self.inner.chat(text)?)
    }

    /// Has every peer carry out a command at one tick, if the match allows it.
    pub fn command(&mut self, #[wasm_bindgen(unchecked_param_type = "object")] command: &JsValue) -> Outcome<()> {
        let given = self.inner.command(from_js::<Command>(command)?);
        rethrow()?;
        Ok(given?)
    }

    /// As the host, starts the next round with those who are ready.
    #[wasm_bindgen(js_name = startNow)]
    pub fn start_now(&mut self) -> Outcome<()> {
        Ok(self.inner.start_now()?)
    }

    /// Begins to leave. Keep updating until the phase is `left`.
    pub fn leave(&mut self) {
        self.inner.leave();
    }

    /// The recording of the latest round. It is a whole `.rwr` file once that round has finished, or this peer has left.
    pub fn recording(&self) -> Vec<u8> {
        self.recording.clone()
    }
}

fn at_the_real_relay(text: &str, invitation: &Invitation) -> String {
    text.replace(&RELAY.to_string(), invitation.host())
}

fn describe(notice: &Notice, invitation: &Invitation) -> Option<Value> {
    let mut fields = notice.to_json()?;
    if let Notice::NetworkProblem(Some(text)) = notice {
        fields["text"] = at_the_real_relay(text, invitation).into();
    }
    Some(fields)
}
