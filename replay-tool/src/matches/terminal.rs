//! The flags of a peer on real UDP, and the loop that runs it from a terminal.

use super::live::LivePeer;
use super::lobby::TextLobby;
use crate::Status;
use crate::console::Console;
use anyhow::{Context, Result, anyhow, bail};
use rewheel_core::drivers::Drivers;
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_net::transport::{Quic, Udp};
use rewheel_net::{Identity, MatchKey, Phase, Seat, Session, Settings};
use std::fs;
use std::io::{ErrorKind, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_micros(16_667);

/// The flags that `host` and `join` have in common.
#[derive(clap::Args)]
pub(crate) struct PeerFlags {
    /// What the other players see
    #[arg(long)]
    name: Option<String>,
    /// The car to race, by its name in the lobby; also when joining a race under way
    #[arg(long)]
    pub car: Option<String>,
    /// Ticks between reading an input and applying it; each is a tick less to roll back
    #[arg(long, value_name = "TICKS", default_value_t = 2, value_parser = super::input_delay_parser())]
    input_delay: u32,
    /// Seconds after which a silent peer is declared gone
    #[arg(long, value_name = "S", default_value_t = 2.0)]
    silence: f64,
    /// Skip the lobby, let the scenario's driver play one race, and exit
    #[arg(long)]
    pub headless: bool,
    /// Use a lobby in the terminal instead of a window; the scenario's driver plays
    #[arg(long, conflicts_with = "headless")]
    text: bool,
    #[cfg(feature = "window")]
    #[command(flatten)]
    window: crate::window::WindowFlags,
    /// Write a recording; later races go to F-2.rwr and so on
    #[arg(long, value_name = "F.rwr")]
    pub record: Option<PathBuf>,
    /// Keep this peer's key pair in a file, made if it is missing, to sign as the same player and get the same car back
    #[arg(long, value_name = "FILE")]
    pub identity: Option<PathBuf>,
}

/// The local player's end of a session.
pub(super) trait Cockpit {
    /// Called before each frame, to get ready, pick cars or leave.
    fn attend(&mut self, session: &mut Session, console: &Console);

    /// A local player's input for the next tick.
    fn input(&mut self, world: &World, seat: Seat) -> Input;
}

/// Lets the scenario's driver of each local car stand in for its player.
#[derive(Default)]
pub(super) struct Autopilot(Option<Drivers>);

impl Autopilot {
    /// Starts the drivers afresh between races.
    pub fn prepare(&mut self, session: &Session) {
        if self.0.is_none() || session.phase() == Phase::Lobby {
            self.0 = session.setup().map(|setup| setup.drivers.clone());
        }
    }
}

/// By itself it is `--headless`: one race, with no questions.
impl Cockpit for Autopilot {
    fn attend(&mut self, session: &mut Session, _: &Console) {
        self.prepare(session);
        session.set_ready(session.phase() == Phase::Lobby);
    }

    fn input(&mut self, world: &World, seat: Seat) -> Input {
        self.0.as_mut().and_then(|drivers| drivers.input(seat.car, world)).unwrap_or_default()
    }
}

impl PeerFlags {
    /// The settings of a player with this default name, or of a spectator.
    pub fn settings(&self, default_name: Option<&str>, console: &Console) -> Result<Settings> {
        let mut settings = default_name
            .map_or_else(Settings::spectator, |name| Settings::player(self.name.as_deref().unwrap_or(name)));
        (settings.input_delay, settings.game) = (self.input_delay, console.game.clone());
        settings.silence =
            Duration::try_from_secs_f64(self.silence).map_err(|_| anyhow!("--silence must be a number of seconds"))?;
        Ok(settings)
    }

    /// Binds the socket, and gives the transport on it with its identity and address.
    pub fn open(&self, bind: SocketAddr, key: &MatchKey) -> Result<(Quic, Identity, SocketAddr)> {
        if key.text().is_empty() {
            bail!("the key is empty, which would let anybody in");
        }
        let socket = Udp::bind(bind).with_context(|| format!("cannot listen on {bind}; choose another with --bind"))?;
        let identity = self.identity.as_deref().map_or_else(|| Ok(Identity::generate()), load_identity)?;
        let address = socket.address();
        Ok((Quic::new(socket, &identity, key), identity, address))
    }

    #[cfg(feature = "window")]
    fn wants_a_window(&self) -> bool {
        !self.headless && !self.text
    }

    /// Fails if there should be a window and cannot be one.
    pub fn check_display(&self) -> Result<()> {
        #[cfg(feature = "window")]
        if self.wants_a_window() {
            crate::window::check_display()?;
        }
        Ok(())
    }

    /// Runs a session until it ends.
    pub fn play(&self, session: Session, console: &Console) -> Result<Status> {
        let mut peer = LivePeer::new(session, self, console)?;
        #[cfg(feature = "window")]
        if self.wants_a_window() {
            return crate::window::open(&self.window, None, crate::window::race::Race::new(peer), console);
        }
        let mut cockpit: Box<dyn Cockpit> =
            if self.headless { Box::new(Autopilot::default()) } else { Box::new(TextLobby::open()) };
        let mut next_frame = Instant::now();
        loop {
            cockpit.attend(&mut peer.session, console);
            if let Some(status) = peer.run_frame(console, |world, seat| cockpit.input(world, seat), |_| {})? {
                return Ok(status);
            }
            next_frame = (next_frame + FRAME).max(Instant::now());
            std::thread::sleep(next_frame.saturating_duration_since(Instant::now()));
        }
    }
}

fn load_identity(path: &Path) -> Result<Identity> {
    const HEADING: &[u8] = b"rewheel secret identity\n";
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let name = || path.display().to_string();
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(name)?;
    match options.write(true).create_new(true).open(path) {
        Ok(mut file) => {
            let identity = Identity::generate();
            file.write_all(&[HEADING, &identity.secret()].concat()).with_context(name)?;
            Ok(identity)
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let bytes = fs::read(path).with_context(name)?;
            let secret = bytes.strip_prefix(HEADING).and_then(|secret| secret.try_into().ok());
            secret
                .map(Identity::from_secret)
                .ok_or_else(|| anyhow!("{}: this is not an identity; name a new file to make one", name()))
        }
        Err(error) => Err(error).with_context(name),
    }
}
