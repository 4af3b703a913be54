//! A whole match in one process: four peers at 150 ms and 5% loss, one of whom crashes and comes back.

use crate::rules::{Call, TEAMS};
use crate::{arenas, game, program};
use anyhow::{Result, ensure};
use rewheel_core::import::Scenario;
use rewheel_core::world::{EventKind, Holder};
use rewheel_net::sim::{Conditions, Simulation};
use rewheel_net::{Notice, Settings, Setup};
use std::process::ExitCode;
use std::time::Duration;

const NAMES: [&str; 4] = ["north", "east", "south", "west"];
const FOLDER: &str = "target/football";
/// The peer that crashes, the tick at which, and the tick at which it is started again.
pub const CRASH: (usize, u32, u32) = (2, 600, 1200);
const LIMIT: Duration = Duration::from_secs(1800);

/// They pick the teams in turn, which is not how the seats begin.
fn settings(peer: usize) -> Settings {
    let mut settings = Settings::player(NAMES[peer]);
    settings.game = game();
    settings.players[0].slot = Some(peer as u16);
    settings.players[0].data = vec![(peer % TEAMS.len()) as u8];
    settings
}

/// The game's bot plays for each player, and its inputs travel as theirs would.
pub fn play(arena: &Scenario) -> Result<Simulation> {
    let mut setup = Setup::from(arena);
    setup.players = NAMES.len();
    setup.draws_seed = true;
    let mut network = Simulation::new(1, Conditions::new(Duration::from_millis(75), Duration::from_millis(15), 0.05));
    network.host(settings(0), setup)?;
    for peer in 1..NAMES.len() {
        network.join(settings(peer), 0)?;
    }
    let (victim, crashes_at, returns_at) = CRASH;
    ensure!(network.run_until(LIMIT, |it| it.peers()[0].shown_tick >= crashes_at), "the match did not start");
    network.kill(victim);
    ensure!(network.run_until(LIMIT, |it| it.peers()[0].shown_tick >= returns_at), "the others did not play on");
    let returned = network.restart(victim, settings(victim), 0)?;
    network.run_for(Duration::from_secs(3));
    network.peer_mut(returned).session.chat("sorry, I am back")?;
    ensure!(network.run_to_end(LIMIT), "the match did not end");
    Ok(network)
}

/// Plays, tells the story, and has the game's own verifier check a recording against the arena.
pub fn show() -> Result<ExitCode> {
    let arena = &arenas::ALL[0];
    let network = play(&arena.load()?)?;
    let host = &network.peers()[0];
    for event in &host.events {
        let line = match event.kind {
            EventKind::Game { code, value, .. } if code == Call::Goal as u16 => {
                format!("goal for {}", TEAMS[value as usize])
            }
            EventKind::Game { code, .. } if code == Call::Overtime as u16 => "overtime".into(),
            EventKind::SeatChanged { seat, holder } if event.tick > 0 => match holder {
                Holder::Person => format!("{} takes seat {seat} again", NAMES[usize::from(seat)]),
                Holder::Bot => format!("a bot takes seat {seat}"),
                _ => format!("{} is gone", NAMES[usize::from(seat)]),
            },
            _ => continue,
        };
        println!("{:5.1} s  {line}", f64::from(event.tick) / 60.0);
    }
    for (_, notice) in &host.notices {
        if let Notice::Chat { text, .. } = notice {
            println!("in the chat: {text}");
        }
    }
    let file = format!("{FOLDER}/match.rwr");
    std::fs::create_dir_all(FOLDER)?;
    std::fs::write(&file, host.recordings.concat())?;
    Ok(program().run(["football", "verify", &file, "--against", arena.name]))
}
