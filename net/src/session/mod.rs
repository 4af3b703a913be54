//! One peer's part in a match, from connecting to leaving.

mod greeting;
mod lobby;
mod traffic;

use std::sync::Arc;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::{Limits, PeerKey};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, World};
use tracing::{warn, warn_span};

use self::greeting::Joining;
use crate::identity::{ShortKey, random_bytes};
use crate::local::Local;
use crate::peers::PeerTable;
use crate::race::{Controls, Race};
use crate::roster::{MAX_COMMAND_BYTES, commands_fit};
use crate::settings::within;
use crate::transport::{Incoming, Transport};
use crate::wire::Message;
use crate::{Failure, Frame, Identity, MAX_INPUT_DELAY, Phase, Seat, Settings, Setup, Stats};

/// A longer gap between two frames means that this peer was frozen, and counts as only this much.
const LONGEST_FRAME: Duration = Duration::from_millis(100);
/// A peer that leaves sends its last heartbeats for this long, so that the others need not wait for its silence.
const LINGER: Duration = Duration::from_millis(250);
/// Commands that wait for an epoch to take them.
const MAX_WAITING_COMMANDS: usize = 256;

/// One peer's part in a match. It has no threads and reads no clock: call [`update`](Self::update) once a frame.
pub struct Session {
    local: Local,
    peers: PeerTable,
    joining: Option<Joining>,
    setup: Option<SharedSetup>,
    race: Option<Race>,
    /// This peer's place in the order of arrival, once the match has answered.
    arrival: Option<u32>,
    /// The last such place that was given out.
    last_arrival_number: u32,
    is_ready: bool,
    /// Whether this peer's profile has changed since it was last sent.
    is_profile_stale: bool,
    profile_version: u32,
    /// When any peer was last heard.
    last_heard_at: Duration,
    leaving: Option<Leaving>,
    /// [`Phase::Left`] or [`Phase::Failed`].
    end: Option<Phase>,
    last_call: Option<Duration>,
    /// The time since the first frame, freezes included.
    clock: Duration,
    incoming: Vec<Incoming>,
}

/// The match's setup, with the bytes in which it is passed on to newcomers.
struct SharedSetup {
    setup: Arc<Setup>,
    packed: Arc<[u8]>,
}

struct Leaving {
    began_at: Duration,
    /// When another peer last needed something from this one.
    needed_at: Duration,
}

impl Session {
    /// Opens a match and waits in its lobby. `identity` must be the one that the transport proves.
    ///
    /// # Errors
    /// A setting is out of range, or the setup cannot be raced.
    pub fn host(
        transport: impl Transport + 'static,
        identity: &Identity,
        settings: Settings,
        setup: Setup,
    ) -> Result<Self, Invalid> {
        let setup = Setup { limits: Limits::NONE, ..setup };
        setup.validate()?;
        let packed = setup.pack()?;
        Ok(Self {
            setup: Some(SharedSetup { setup: Arc::new(setup), packed }),
            arrival: Some(0),
            ..Self::new(Box::new(transport), identity, settings)?
        })
    }

    /// Joins the match of the peer at `address`, which need not be its host. Everything else comes from the match.
    ///
    /// # Errors
    /// A setting is out of range, or the transport cannot dial such an address.
    pub fn join(
        transport: impl Transport + 'static,
        identity: &Identity,
        settings: Settings,
        address: &str,
    ) -> Result<Self, Invalid> {
        let mut session = Self::new(Box::new(transport), identity, settings)?;
        let dialled = session.peers.transport.connect(address);
        dialled.map_err(|problem| Invalid::new("address", format!("is {address:?}; {problem}")))?;
        Ok(Self { joining: Some(Joining::new(address)), ..session })
    }

    fn new(transport: Box<dyn Transport>, identity: &Identity, settings: Settings) -> Result<Self, Invalid> {
        settings.validate()?;
        let local = Local {
            identity: identity.clone(),
            key: identity.key(),
            incarnation: settings.nonce.unwrap_or_else(random_bytes),
            settings,
            now: Duration::ZERO,
            elapsed: Duration::ZERO,
            is_leaving: false,
            too_costly: None,
            stats: Default::default(),
            output: Default::default(),
        };
        Ok(Self {
            local,
            peers: PeerTable::new(transport),
            joining: None,
            setup: None,
            race: None,
            arrival: None,
            last_arrival_number: 0,
            is_ready: false,
            is_profile_stale: false,
            profile_version: 0,
            last_heard_at: Duration::ZERO,
            leaving: None,
            end: None,
            last_call: None,
            clock: Duration::ZERO,
            incoming: Vec::new(),
        })
    }

    /// Receives, runs the ticks that are due, and sends. `now` is read from any clock that never runs backwards.
    ///
    /// `controls` is asked for each local player's input once for each new tick, and never again for a tick that is
    /// rolled back. That can be several times in a frame, or not at all. It is shown the predicted world.
    #[doc(alias = "poll", alias = "advance_frame")]
    pub fn update(&mut self, now: Duration, mut controls: impl FnMut(&World, Seat) -> Input) -> Frame<'_> {
        if self.end.is_none() {
            let _span = warn_span!("peer", key = %ShortKey(self.local.key), ms = now.as_millis() as u64).entered();
            let outcome = self.run_frame(now, &mut controls);
            if let Err(failure) = &outcome {
                warn!(?failure, "the session ends");
            }
            self.end = outcome.err().map(Phase::Failed).or_else(|| self.has_left().then_some(Phase::Left));
            if let Some(race) = self.race.as_mut().filter(|_| self.end.is_some()) {
                race.ledger.close_recording(&[], &mut self.local);
            }
            self.peers.transport.flush();
            self.peers.measure(&mut self.local);
        }
        let news = self.local.output.events.take();
        let notices = std::mem::take(&mut self.local.output.notices);
        Frame {
            phase: self.phase(),
            world: self.race.as_ref().map(Race::shown_world),
            tick_fraction: self.race.as_ref().map_or(0.0, Race::tick_fraction),
            confirmed_tick: self.race.as_ref().map_or(0, |race| race.ledger.runner.world().tick()),
            news,
            notices,
            stats: &self.local.stats,
        }
    }

    fn run_frame(&mut self, now: Duration, controls: &mut Controls<'_>) -> Result<(), Failure> {
        let gap = self.last_call.replace(now).map_or(Duration::ZERO, |last| now.saturating_sub(last));
        self.local.elapsed = gap.min(LONGEST_FRAME);
        self.local.now += self.local.elapsed;
        self.clock += gap;

        let mut incoming = std::mem::take(&mut self.incoming);
        self.peers.transport.receive(self.clock, &mut incoming);
        incoming.drain(..).try_for_each(|incoming| self.receive(incoming))?;
        self.incoming = incoming;

        self.keep_joining()?;
        let wait = self.local.settings.silence + self.local.settings.patience;
        let is_guest = self.race.is_none() && self.arrival.is_some_and(|arrival| arrival > 0);
        if is_guest && self.local.since(self.last_heard_at) > wait {
            return Err(Failure::Abandoned);
        }
        self.peers.redial(&self.local);
        let is_racing = self.race.as_ref().is_some_and(|race| race.phase() != Phase::Lobby);
        self.peers.send_transfers(is_racing, &self.local);
        if let Some(race) = &mut self.race {
            race.update(&mut self.peers, &mut self.local, controls)?;
        }
        self.run_lobby()?;
        if self.arrival.is_some() && std::mem::take(&mut self.is_profile_stale) {
            self.profile_version = self.profile_version.saturating_add(1);
            let everybody: Vec<PeerKey> = self.peers.all.keys().copied().collect();
            self.peers.send_to_all(everybody, &Message::Profile(self.profile()));
        }
        self.send_heartbeats();
        Ok(())
    }

    fn has_left(&mut self) -> bool {
        let Some(Leaving { began_at, needed_at }) = &mut self.leaving else { return false };
        if self.race.as_ref().is_some_and(|race| race.is_needed(&self.peers, &self.local)) {
            *needed_at = self.local.now;
        }
        self.local.since(*needed_at) > LINGER || self.local.since(*began_at) > LINGER + self.local.settings.patience
    }

    /// What the session is doing.
    pub fn phase(&self) -> Phase {
        match (&self.end, &self.joining, &self.race) {
            (Some(end), ..) => end.clone(),
            _ if self.leaving.is_some() => Phase::Leaving,
            (_, Some(joining), _) => joining.phase(),
            (_, _, Some(race)) => race.phase(),
            _ => Phase::Lobby,
        }
    }

    /// The key by which the other peers know this one.
    pub fn key(&self) -> PeerKey {
        self.local.key
    }

    /// The match's content and start, once they have arrived.
    pub fn setup(&self) -> Option<&Setup> {
        self.setup.as_ref().map(|shared| &*shared.setup)
    }

    /// The world at the last confirmed tick.
    pub fn confirmed_world(&self) -> Option<&World> {
        self.race.as_ref().map(|race| race.ledger.runner.world())
    }

    /// The statistics of the last frame.
    pub fn stats(&self) -> &Stats {
        &self.local.stats
    }

    /// Has every peer carry out a command at the same tick, about two round trips from now. This peer's commands keep
    /// their order, and wait while it is out of the roster.
    ///
    /// # Errors
    /// This peer is not driving, the setup's [`Authority`](crate::Authority) does not allow the command, or too many
    /// are waiting.
    pub fn command(&mut self, command: Command) -> Result<(), Invalid> {
        let refuse = |problem: &str| Err(Invalid::new("command", problem));
        let Some(race) = self.race.as_mut().filter(|race| race.phase() == Phase::Playing) else {
            return refuse("needs a car in a race that is under way");
        };
        if !race.ledger.epoch.may_issue(self.local.key, &command, race.ledger.setup.authority) {
            return refuse("is not one that the match allows this peer");
        }
        if !commands_fit(std::slice::from_ref(&command)) {
            return refuse(&format!("is longer than {MAX_COMMAND_BYTES} bytes"));
        }
        if race.commands.len() >= MAX_WAITING_COMMANDS {
            return refuse(&format!("must wait, as {MAX_WAITING_COMMANDS} others still do"));
        }
        race.commands.push(command);
        Ok(())
    }

    /// Puts a message for this peer's player among the next frame's news. It is not sent to the others.
    pub fn say(&mut self, text: impl Into<String>) {
        self.local.output.events.say(text);
    }

    /// Changes [`Settings::input_delay`], at any time.
    ///
    /// # Errors
    /// It is above [`MAX_INPUT_DELAY`].
    pub fn set_input_delay(&mut self, ticks: u32) -> Result<(), Invalid> {
        within("input_delay", ticks, 0, MAX_INPUT_DELAY, "ticks")?;
        self.local.settings.input_delay = ticks;
        Ok(())
    }

    /// Begins to leave. Keep calling [`update`](Self::update) until [`Phase::Left`]: in a race the others then go on
    /// without waiting for this peer's silence, and after one they get its last inputs and its signature.
    pub fn leave(&mut self) {
        self.local.is_leaving = true;
        self.leaving.get_or_insert(Leaving { began_at: self.local.now, needed_at: self.local.now });
        self.set_ready(false);
    }

    /// The runner of the confirmed world.
    pub(crate) fn confirmed_runner(&mut self) -> Option<&mut Runner> {
        self.race.as_mut().map(|race| &mut race.ledger.runner.inner)
    }
}
