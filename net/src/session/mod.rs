//! One peer's part in a match, from connecting to leaving.

mod chat;
mod draw;
mod greeting;
mod hosting;
mod input_delay;
mod loading;
mod lobby;
mod slowness;
mod starting;
mod traffic;

use std::sync::Arc;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::{Limits, PeerKey};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Command, World};
use tracing::{warn, warn_span};

pub(crate) use self::chat::Correspondence;
pub use self::chat::MAX_MESSAGE_BYTES;
use self::chat::Outbox;
use self::draw::Draws;
pub(crate) use self::draw::{Commitment, DrawId, Secret, seed_of};
use self::greeting::Joining;
use self::hosting::Hosting;
use self::loading::{AwaitedRound, Loading};
use crate::identity::{ShortKey, random_bytes};
use crate::local::Local;
use crate::peers::PeerTable;
use crate::roster::{MAX_COMMAND_BYTES, RoundState, commands_fit};
use crate::round::{Controls, Round};
use crate::setup::{Library, Manifest};
use crate::transport::{Incoming, Transport};
use crate::wire::{Agenda, Profile};
use crate::{Failure, Frame, Identity, Phase, Seat, Settings, Setup, Stats};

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
    hosting: Hosting,
    library: Library,
    /// The setup of the next round, or of the present one.
    loaded: Option<Loaded>,
    loading: Option<Loading>,
    awaited_round: Option<AwaitedRound>,
    draws: Draws,
    outbox: Outbox,
    /// The time lost in long frames, less the time run well since.
    lost_time: Duration,
    /// When an automatic input delay may next change in a round.
    next_delay_step: Duration,
    round: Option<Round>,
    /// This peer's place in the order of arrival, once the match has answered.
    arrival: Option<u32>,
    /// The last such place that was given out.
    last_arrival_number: u32,
    is_ready: bool,
    /// As the host, since when some player has been ready.
    first_ready_at: Option<Duration>,
    sent_profile: Option<Profile>,
    is_removed: bool,
    /// When any peer was last heard. While this one has no setup, only peers that have it or are getting it count.
    last_heard_at: Duration,
    leaving: Option<Leaving>,
    /// [`Phase::Left`] or [`Phase::Failed`].
    end: Option<Phase>,
    last_call: Option<Duration>,
    /// The time since the first frame, freezes included.
    clock: Duration,
    incoming: Vec<Incoming>,
}

// An engine keeps a session among its shared resources.
const _: fn(&Session) -> &(dyn Send + Sync) = |session| session;

#[derive(Clone)]
struct Loaded {
    setup: Arc<Setup>,
    manifest: Manifest,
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
    /// A setting is out of range, or the setup cannot be played.
    pub fn host(
        transport: impl Transport + 'static,
        identity: &Identity,
        mut settings: Settings,
        setup: Setup,
    ) -> Result<Self, Invalid> {
        let setup = Setup { limits: Limits::NONE, ..setup };
        setup.validate()?;
        let mut library = Library::default();
        let manifest = setup.pack(&mut library)?;
        settings.game = settings.game.with_those_of(&setup.definitions);
        Ok(Self {
            hosting: Hosting::opening(identity.key(), Agenda::new(manifest)),
            library,
            loaded: Some(Loaded { setup: Arc::new(setup), manifest }),
            arrival: Some(0),
            ..Self::new(Box::new(transport), identity, settings)?
        })
    }

    /// Joins the match of the peer at `address`, which need not be its host, or the one at the transport's relay, if that
    /// is at `address`. Everything else comes from the match.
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
        let dialled = session.peers.transport().connect(address);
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
            is_benched: false,
            is_slow: false,
            problem: None,
            last_problem_at: None,
            host: identity.key(),
            ordered_state: RoundState::Running,
            too_costly: None,
            stats: Default::default(),
            output: Default::default(),
        };
        Ok(Self {
            local,
            peers: PeerTable::new(transport),
            joining: None,
            hosting: Hosting::default(),
            library: Library::default(),
            loaded: None,
            loading: None,
            awaited_round: None,
            draws: Draws::default(),
            outbox: Outbox::default(),
            lost_time: Duration::ZERO,
            next_delay_step: Duration::ZERO,
            round: None,
            arrival: None,
            last_arrival_number: 0,
            is_ready: false,
            first_ready_at: None,
            sent_profile: None,
            is_removed: false,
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
            let after_leaving = if self.is_removed { Phase::Failed(Failure::Removed) } else { Phase::Left };
            self.end = outcome.err().map(Phase::Failed).or_else(|| self.has_left().then_some(after_leaving));
            if let Some(round) = self.round.as_mut().filter(|_| self.end.is_some()) {
                round.ledger.close_recording(&[], &mut self.local);
            }
            self.peers.transport().flush();
            // A peer that cannot simulate alike stays connected, so that its greeting gets through and says why.
            if self.end.as_ref().is_some_and(|end| !matches!(end, Phase::Failed(Failure::Mismatch(_)))) {
                self.peers.transport().close();
            }
            self.peers.measure(&mut self.local);
        }
        let news = self.local.output.events.take();
        let notices = std::mem::take(&mut self.local.output.notices);
        Frame {
            phase: self.phase(),
            world: self.round.as_ref().map(Round::shown_world),
            tick_fraction: self.round.as_ref().map_or(0.0, Round::tick_fraction),
            confirmed_tick: self.round.as_ref().map_or(0, |round| round.ledger.runner.world().tick()),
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
        self.detect_slowness(gap);

        let mut incoming = std::mem::take(&mut self.incoming);
        self.peers.transport().receive(self.clock, &mut incoming);
        incoming.drain(..).try_for_each(|incoming| self.receive(incoming))?;
        self.incoming = incoming;
        if self.local.problem.is_some() {
            self.local.last_problem_at = Some(self.local.now);
        }

        self.keep_joining()?;
        self.check_company()?;
        self.follow_host();
        self.keep_loading()?;
        self.peers.redial(&self.local);
        self.peers.send_transfers(self.is_in_a_round(), &self.local);
        self.choose_input_delay();
        if let Some(round) = &mut self.round {
            round.update(&mut self.peers, &mut self.local, controls)?;
        }
        self.run_lobby()?;
        self.publish_profile();
        self.send_heartbeats();
        Ok(())
    }

    fn has_left(&mut self) -> bool {
        let Some(Leaving { began_at, needed_at }) = &mut self.leaving else { return false };
        if self.round.as_ref().is_some_and(|round| round.is_needed(&self.peers, &self.local)) {
            *needed_at = self.local.now;
        }
        self.local.since(*needed_at) > LINGER || self.local.since(*began_at) > LINGER + self.local.settings.patience
    }

    /// What the session is doing.
    pub fn phase(&self) -> Phase {
        match (&self.end, &self.round, &self.loading) {
            (Some(end), ..) => end.clone(),
            _ if self.leaving.is_some() => Phase::Leaving,
            (_, Some(round), _) if self.is_in_a_round() => round.phase(),
            (_, _, Some(loading)) => loading.phase(),
            _ if self.loaded.is_none() => Phase::Connecting,
            _ => Phase::Lobby,
        }
    }

    /// Whether this peer is playing, watching or signing a round.
    fn is_in_a_round(&self) -> bool {
        self.round.as_ref().is_some_and(|round| round.phase() != Phase::Lobby)
    }

    /// The key by which the other peers know this one.
    pub fn key(&self) -> PeerKey {
        self.local.key
    }

    /// The setup of the round under way, or else of the next one, once it has arrived.
    pub fn setup(&self) -> Option<&Setup> {
        let of_the_round = self.round.as_ref().filter(|_| self.is_in_a_round()).map(|round| &*round.ledger.setup);
        of_the_round.or(self.loaded.as_ref().map(|loaded| &*loaded.setup))
    }

    /// The world that the last frame gave to draw.
    pub fn world(&self) -> Option<&World> {
        self.round.as_ref().map(Round::shown_world)
    }

    /// The world at the last confirmed tick.
    pub fn confirmed_world(&self) -> Option<&World> {
        self.round.as_ref().map(|round| round.ledger.runner.world())
    }

    /// The statistics of the last frame.
    pub fn stats(&self) -> &Stats {
        &self.local.stats
    }

    /// Has every peer carry out a command at the same tick, about two round trips from now. This peer's commands keep
    /// their order, and wait while it is out of the roster. Every peer judges each again at that tick, and leaves out one
    /// that is no longer allowed.
    ///
    /// # Errors
    /// This peer is not driving, neither the game nor the setup's [`Authority`](crate::Authority) allows the command,
    /// or too many are waiting.
    pub fn command(&mut self, command: Command) -> Result<(), Invalid> {
        let refuse = |problem: &str| Err(Invalid::new("command", problem));
        let Some(round) = self.round.as_mut().filter(|round| round.phase() == Phase::Playing) else {
            return refuse("needs a seat in a round that is under way");
        };
        let asked = round.ledger.epoch.asked_by(self.local.key, &command);
        if !asked.is_some_and(|asked| round.ledger.setup.authority.allows(&asked.request(), round.shown_world())) {
            return refuse("is not one that the match allows this peer");
        }
        if !commands_fit([&command]) {
            return refuse(&format!("is longer than {MAX_COMMAND_BYTES} bytes"));
        }
        if round.commands.len() >= MAX_WAITING_COMMANDS {
            return refuse(&format!("must wait, as {MAX_WAITING_COMMANDS} others still do"));
        }
        round.commands.push(command);
        Ok(())
    }

    /// Puts a message for this peer's player among the next frame's news. It is not sent to the others.
    pub fn say(&mut self, text: impl Into<String>) {
        self.local.output.events.say(text);
    }

    /// Begins to leave. Keep calling [`update`](Self::update) until [`Phase::Left`]: in a round the others then go on
    /// without waiting for this peer's silence, and after one they get its last inputs and its signature.
    pub fn leave(&mut self) {
        self.local.is_leaving = true;
        self.leaving.get_or_insert(Leaving { began_at: self.local.now, needed_at: self.local.now });
        self.set_ready(false);
    }

    /// The runner of the confirmed world.
    pub(crate) fn confirmed_runner(&mut self) -> Option<&mut Runner> {
        self.round.as_mut().map(|round| &mut round.ledger.runner.inner)
    }
}
