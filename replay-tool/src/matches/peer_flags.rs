//! The flags of a peer on real UDP, and the session that they start.

use super::identity_file::load_identity;
use super::live::LivePeer;
use super::lobby::TextLobby;
use super::orders::data_of_choice;
use super::playlist::Playlist;
use super::relay_flags::RelayFlags;
use super::terminal::{Autopilot, run_in_terminal};
use crate::Status;
use crate::console::Console;
use anyhow::{Context, Result, anyhow, bail};
use rewheel_net::relay::RelayAccess;
use rewheel_net::transport::{Quic, Udp};
use rewheel_net::{Identity, MAX_INPUT_DELAY, MatchKey, Session, Settings};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

/// The flags that `host` and `join` have in common.
#[derive(clap::Args)]
pub(crate) struct PeerFlags {
    /// What the other players see
    #[arg(long)]
    name: Option<String>,
    /// The car to race, by its name in the lobby; also when joining a race under way
    #[arg(long)]
    pub car: Option<String>,
    /// One of the game's choices in the lobby, such as a team
    #[arg(long, value_name = "CHOICE")]
    pick: Option<String>,
    /// Ticks between reading an input and applying it, which leave less to roll back; `auto` follows the round trip
    #[arg(long, value_name = "TICKS", default_value = "2", value_parser = input_delay)]
    input_delay: InputDelay,
    #[command(flatten)]
    pub relay: RelayFlags,
    /// Seconds after which a silent peer is declared gone
    #[arg(long, value_name = "S", default_value_t = 2.0)]
    silence: f64,
    /// Skip the lobby, let the scenario's driver play one round or the host's cup, and exit
    #[arg(long)]
    pub headless: bool,
    /// Use a lobby in the terminal instead of a window; the scenario's driver plays
    #[arg(long, conflicts_with = "headless")]
    text: bool,
    #[cfg(feature = "window")]
    #[command(flatten)]
    window: crate::window::WindowFlags,
    /// Write a recording; later rounds go to F-2.rwr and so on
    #[arg(long, value_name = "F.rwr")]
    pub record: Option<PathBuf>,
    /// Keep this peer's key pair in a file, made if it is missing, to sign as the same player and get the same car back
    #[arg(long, value_name = "FILE")]
    pub identity: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum InputDelay {
    Automatic,
    Ticks(u32),
}

fn input_delay(text: &str) -> Result<InputDelay, String> {
    let ticks = text.parse().ok().filter(|&ticks| ticks <= MAX_INPUT_DELAY).map(InputDelay::Ticks);
    ticks
        .or((text == "auto").then_some(InputDelay::Automatic))
        .ok_or_else(|| format!("it must be from 0 to {MAX_INPUT_DELAY} ticks, or `auto`"))
}

impl PeerFlags {
    /// The settings of a player with this default name, or of a spectator.
    pub fn settings(&self, default_name: Option<&str>, console: &Console) -> Result<Settings> {
        let mut settings = default_name
            .map_or_else(Settings::spectator, |name| Settings::player(self.name.as_deref().unwrap_or(name)));
        settings.game = console.game.clone();
        match self.input_delay {
            InputDelay::Automatic => settings.automatic_delay = true,
            InputDelay::Ticks(ticks) => settings.input_delay = ticks,
        }
        settings.silence =
            Duration::try_from_secs_f64(self.silence).map_err(|_| anyhow!("--silence must be a number of seconds"))?;
        if let (Some(choice), Some(player)) = (&self.pick, settings.players.first_mut()) {
            player.data = data_of_choice(choice, &console.program.presentation.choices()).context("--pick")?;
        }
        Ok(settings)
    }

    /// Binds the socket, and gives the transport on it with its identity and address.
    pub fn open(
        &self,
        bind: SocketAddr,
        key: &MatchKey,
        relay: Option<RelayAccess>,
    ) -> Result<(Quic, Identity, SocketAddr)> {
        if key.text().is_empty() {
            bail!("the key is empty, which would let anybody in");
        }
        let socket = Udp::bind(bind).with_context(|| format!("cannot listen on {bind}; choose another with --bind"))?;
        let identity = self.identity.as_deref().map_or_else(|| Ok(Identity::generate()), load_identity)?;
        let address = socket.address();
        let mut transport = Quic::new(socket, &identity, key);
        if let Some(access) = relay {
            transport = transport.with_relay(access);
        }
        Ok((transport, identity, address))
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

    /// Runs a session until it ends. `invitation` is what a friend types to join it.
    #[cfg_attr(not(feature = "window"), expect(unused_variables, reason = "only the window shows the invitation"))]
    pub fn play(
        &self,
        session: Session,
        playlist: Option<Playlist>,
        invitation: String,
        console: &Console,
    ) -> Result<Status> {
        crate::interrupt::catch();
        let peer = LivePeer::new(session, playlist, self, console)?;
        #[cfg(feature = "window")]
        if self.wants_a_window() {
            let online = crate::window::online::Online::new(peer, invitation, console);
            return crate::window::open(&self.window, None, online, console);
        }
        if self.headless {
            run_in_terminal(peer, Autopilot::default(), console)
        } else {
            run_in_terminal(peer, TextLobby::open(), console)
        }
    }
}
