//! This machine's part in a match.

use crate::runtime::RewheelRuntime;
use crate::values::*;
use crate::{Outcome, logged, succeeds};
use godot::prelude::*;
use rewheel_core::events::News;
use rewheel_core::import::Scenario;
use rewheel_core::vehicle::Input;
use rewheel_core::world::game::Game;
use rewheel_net::{
    Identity, Invitation, MAX_LOCAL_PLAYERS, MatchKey, Notice, Phase, Player, Session, Settings, Setup, Venue,
};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

pub struct Peer {
    pub session: Session,
    pub recording: Vec<u8>,
    /// The slot that each local player last drove.
    pub cars: [Option<usize>; MAX_LOCAL_PLAYERS],
    code: Invitation,
    clock: Instant,
    notices: Vec<Value>,
}

/// The properties of a `RewheelSession`.
struct Options(Value);

impl Options {
    fn of(fields: &AnyDictionary) -> Outcome<Self> {
        to_json(&fields.to_variant()).map(Self)
    }

    fn text(&self, key: &str) -> Option<String> {
        self.0[key].as_str().filter(|text| !text.is_empty()).map(String::from)
    }

    fn players(&self) -> Outcome<Vec<Player>> {
        let player = |fields: &Value| {
            let mut player = Player::new(fields["name"].as_str().unwrap_or_default());
            player.model = serde_json::from_value(fields["model"].clone())?;
            player.data = serde_json::from_value::<Option<_>>(fields["data"].clone())?.unwrap_or_default();
            Ok(player)
        };
        self.0["players"].as_array().into_iter().flatten().map(player).collect()
    }

    fn settings(&self, game: &Game) -> Outcome<Settings> {
        let mut settings = Settings::spectator();
        settings.players = self.players()?;
        settings.game = game.clone();
        match self.0["input_delay"].as_u64() {
            Some(ticks) => settings.input_delay = ticks.try_into()?,
            None => settings.automatic_delay = true,
        }
        settings.silence = self.0["silence"].as_f64().map_or(Ok(settings.silence), Duration::try_from_secs_f64)?;
        Ok(settings)
    }

    fn venue(&self) -> Outcome<Venue> {
        let mut venue = Venue::default();
        let address =
            |text: String| text.parse().map_err(|_| format!("cannot listen on {text:?}; write it as in 0.0.0.0:4747"));
        venue.bind = self.text("bind").map(address).transpose()?;
        venue.relay = self.text("relay");
        venue.relay_token = self.text("relay_token");
        venue.public = self.text("public_address");
        Ok(venue)
    }

    fn identity(&self) -> Outcome<Identity> {
        let secret: Vec<u8> = serde_json::from_value::<Option<_>>(self.0["identity"].clone())?.unwrap_or_default();
        if secret.is_empty() {
            return Ok(Identity::generate());
        }
        Ok(Identity::from_secret(secret.try_into().map_err(|_| "an identity must have 32 bytes")?))
    }

    fn setup(&self, scenario: &Scenario) -> Setup {
        let mut setup = Setup::from(scenario);
        setup.players = self.0["wait_for"].as_u64().map_or(setup.players, |count| count as usize);
        setup.description = self.text("description").unwrap_or_default();
        setup
    }
}

impl Peer {
    pub fn host(scenario: &Scenario, game: &Game, options: &AnyDictionary) -> Outcome<Self> {
        let options = Options::of(options)?;
        let (session, code) = options.venue()?.host(
            MatchKey::generate(),
            &options.identity()?,
            options.settings(game)?,
            options.setup(scenario),
        )?;
        Ok(Self::new(session, code))
    }

    pub fn join(code: &str, game: &Game, options: &AnyDictionary) -> Outcome<Self> {
        let (options, code) = (Options::of(options)?, code.trim().parse()?);
        Ok(Self::new(options.venue()?.join(&code, &options.identity()?, options.settings(game)?)?, code))
    }

    fn new(session: Session, code: Invitation) -> Self {
        let cars = [None; MAX_LOCAL_PLAYERS];
        Self { session, recording: Vec::new(), cars, code, clock: Instant::now(), notices: Vec::new() }
    }

    /// Gives the frame's news and its tick fraction.
    pub fn update(&mut self, inputs: &[Input]) -> (News, f32) {
        let frame = self.session.update(self.clock.elapsed(), |_, seat| {
            self.cars[seat.player] = Some(seat.car);
            inputs.get(seat.player).copied().unwrap_or_default()
        });
        for notice in frame.notices {
            match &notice {
                Notice::Started(_) => self.recording.clear(),
                Notice::Recorded(bytes) => self.recording.extend(bytes),
                _ => {}
            }
            self.notices.extend(notice.to_json());
        }
        (frame.news, frame.tick_fraction)
    }
}

/// The match that a runtime is in.
#[derive(GodotClass)]
#[class(tool, no_init, base = RefCounted)]
pub struct RewheelPeer {
    runtime: Gd<RewheelRuntime>,
}

#[godot_api]
impl RewheelPeer {
    #[func]
    fn get_code(&mut self) -> String {
        self.read(|peer| peer.code.to_string())
    }

    /// In the order of `RewheelSession.Phase`.
    #[func]
    fn get_phase(&mut self) -> u8 {
        const LEFT: u8 = 7;
        let phase = self.read(|peer| {
            Some(match peer.session.phase() {
                Phase::Connecting => 0,
                Phase::Loading { .. } => 1,
                Phase::Lobby => 2,
                Phase::Playing => 3,
                Phase::Watching => 4,
                Phase::Signing => 5,
                Phase::Leaving => 6,
                Phase::Left => LEFT,
                _ => 8,
            })
        });
        phase.unwrap_or(LEFT)
    }

    /// Why it has failed, or what the next round is waiting for.
    #[func]
    fn get_status(&mut self) -> String {
        self.read(|peer| match peer.session.phase() {
            Phase::Failed(failure) => failure.to_string(),
            Phase::Loading { received, total } => format!("loading: {}%", 100 * received as u64 / total.max(1) as u64),
            _ => peer.session.waiting_for().map(|wait| wait.to_string()).unwrap_or_default(),
        })
    }

    /// What the host has said of the next round.
    #[func]
    fn get_description(&mut self) -> String {
        self.read(|peer| peer.session.setup().map(|setup| setup.description.clone()).unwrap_or_default())
    }

    #[func]
    fn has_notices(&mut self) -> bool {
        self.read(|peer| !peer.notices.is_empty())
    }

    #[func]
    fn take_notices(&mut self) -> Array<VarDictionary> {
        self.read(|peer| peer.notices.drain(..).map(|notice| dictionary(&notice)).collect())
    }

    #[func]
    fn get_lobby(&mut self) -> Array<VarDictionary> {
        self.read(|Peer { session, .. }| {
            let entries = session.lobby().into_iter().map(|entry| {
                let mut fields = entry.to_json();
                let link = session.stats().links.iter().find(|link| link.peer == entry.peer);
                fields["own"] = json!(entry.peer == session.key());
                fields["ping_ms"] = json!(link.map_or(0, |link| link.ping.as_millis() as u64));
                dictionary(&fields)
            });
            entries.collect()
        })
    }

    /// The names of the cars that can be picked, by their models.
    #[func]
    fn get_catalogue(&mut self) -> VarDictionary {
        self.read(|peer| {
            let mut cars = VarDictionary::new();
            if let Some(setup) = peer.session.setup() {
                for (model, car) in (0..).zip(&setup.definitions.content().cars).filter(|it| setup.may_pick(it.0)) {
                    cars.set(model, car.name.as_str());
                }
            }
            cars
        })
    }

    #[func]
    fn set_players(&mut self, options: AnyDictionary) -> bool {
        self.act(|session| Ok(session.set_players(Options::of(&options)?.players()?)?))
    }

    #[func]
    fn set_ready(&mut self, is_ready: bool) {
        self.read(|peer| peer.session.set_ready(is_ready));
    }

    #[func]
    fn chat(&mut self, text: String) -> bool {
        self.act(|session| Ok(session.chat(text)?))
    }

    #[func]
    fn send_message(&mut self, bytes: PackedByteArray) -> bool {
        self.act(|session| Ok(session.send_message(bytes.to_vec())?))
    }

    #[func]
    fn set_scenario(&mut self, baked: PackedByteArray, ticks: u32, options: AnyDictionary) -> bool {
        let setup = logged(|| Ok(Options::of(&options)?.setup(&self.runtime.bind().scenario(&baked, ticks)?)));
        setup.is_some_and(|setup| self.act(|session| Ok(session.set_setup(setup)?)))
    }

    #[func]
    fn set_match_data(&mut self, bytes: PackedByteArray) -> bool {
        self.act(|session| Ok(session.set_match_data(bytes.to_vec())?))
    }

    #[func]
    fn remove(&mut self, peer: String) -> bool {
        self.act(|session| {
            let entry = session.lobby().into_iter().find(|entry| entry.peer.to_string() == peer);
            Ok(session.remove(entry.ok_or("there is no such peer")?.peer)?)
        })
    }

    #[func]
    fn start_now(&mut self) -> bool {
        self.act(|session| Ok(session.start_now()?))
    }

    #[func]
    fn set_paused(&mut self, is_paused: bool) -> bool {
        self.act(|session| Ok(session.set_paused(is_paused)?))
    }

    #[func]
    fn end_round(&mut self) -> bool {
        self.act(|session| Ok(session.end_round()?))
    }

    #[func]
    fn leave(&mut self) {
        self.read(|peer| peer.session.leave());
    }
}

impl RewheelPeer {
    pub fn of(runtime: Gd<RewheelRuntime>) -> Gd<Self> {
        Gd::from_object(Self { runtime })
    }

    /// The default, once the runtime has gone on to something else.
    fn read<T: Default>(&mut self, read: impl FnOnce(&mut Peer) -> T) -> T {
        self.runtime.bind_mut().peer().map(read).unwrap_or_default()
    }

    fn act(&mut self, act: impl FnOnce(&mut Session) -> Outcome) -> bool {
        succeeds(|| act(&mut self.runtime.bind_mut().peer()?.session))
    }
}
