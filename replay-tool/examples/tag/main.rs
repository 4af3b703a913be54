//! A whole small game: tag, with a boost pickup.
//!
//! Without arguments, three bots play it over a bad simulated network, and the game's own verifier checks what each
//! recorded. With arguments it is that verifier, with every command of `rewheel`:
//!
//! ```sh
//! cargo run --example tag
//! cargo run --example tag -- view target/tag/peer-0.rwr
//! ```

mod rules;

use anyhow::{Context, Result, ensure};
use rewheel_core::import::Scenario;
use rewheel_core::vehicle::Input;
use rewheel_core::world::game::Game;
use rewheel_core::world::{EventKind, World};
use rewheel_net::sim::{Conditions, Simulation};
use rewheel_net::{Seat, Settings, Setup};
use rules::{PICKED_UP, TAGGED, Tag};
use std::process::ExitCode;
use std::time::Duration;

const NAMES: [&str; 3] = ["red", "blue", "yellow"];
const FOLDER: &str = "target/tag";

fn game() -> Game {
    Game::default().with::<Tag>()
}

fn main() -> Result<ExitCode> {
    if std::env::args().nth(1).is_some_and(|first| !first.starts_with('-')) {
        return Ok(rewheel::main(game()));
    }
    play()?;
    Ok(rewheel::run(game(), ["tag", "verify", FOLDER]))
}

/// Stands in for a player, so floats are welcome: only the input that it gives is sent.
fn bot(world: &World, seat: Seat) -> Option<Input> {
    let (own, field) = (world.car(seat.car)?, world.state_of::<Tag>()?);
    let others = world.cars().filter(|car| car.id() != own.id()).map(|car| car.pose().position);
    let prey = others.min_by_key(|&place| place.distance(own.pose().position)).filter(|_| field.it == seat.car as u64);
    let target = own.pose().to_local(prey.unwrap_or(field.pickup));
    let bearing = target.x.to_f32().atan2(target.z.to_f32());
    let pace = if bearing.abs() < 0.4 { 14.0 } else { 6.0 };
    let (throttle, brake) = if own.speed().to_f32() < pace { (220, 0) } else { (0, 90) };
    let custom = [(bearing.abs() < 0.15).into(), 0, 0, 0];
    Some(Input { steer: (-bearing * 60_000.0) as i16, throttle, brake, custom, ..Input::default() })
}

fn play() -> Result<()> {
    let arena = Scenario::from_toml_for(include_str!("arena.toml"), ".", &game())?;
    let mut setup = Setup::new(arena.definitions, arena.start, arena.ticks, arena.drivers);
    setup.players = NAMES.len();
    let mut network = Simulation::new(1, Conditions::new(Duration::from_millis(60), Duration::from_millis(15), 0.05));
    for (slot, name) in (0..).zip(NAMES) {
        let mut settings = Settings::player(name);
        (settings.game, settings.players[0].slot) = (game(), Some(slot));
        let peer = if slot == 0 { network.host(settings, setup.clone())? } else { network.join(settings, 0)? };
        network.peer_mut(peer).controls = Some(Box::new(|world, seat| bot(world, seat).unwrap_or_default()));
    }
    ensure!(network.run_to_end(Duration::from_secs(120)), "the match did not end");

    // These are the confirmed events, which every peer has alike.
    let (host, mut tags) = (&network.peers()[0], 0);
    for event in &host.events {
        let EventKind::Game { code, car: Some(car), value, .. } = event.kind else { continue };
        let (time, name) = (f64::from(event.tick) / 60.0, NAMES[usize::from(car)]);
        match code {
            TAGGED => println!("{time:5.1} s  {} tags {name}", NAMES[value as usize]),
            PICKED_UP => println!("{time:5.1} s  {name} takes the boost"),
            _ => {}
        }
        tags += usize::from(code == TAGGED);
    }
    ensure!(tags > 0, "nobody was tagged");
    for (car, name) in host.session.confirmed_world().context("there was no race")?.cars().zip(NAMES) {
        println!("{name} was it for {:.1} s", car.state_of::<Tag>().context("this is not tag")?.time_as_it.to_f64());
    }
    std::fs::create_dir_all(FOLDER)?;
    for (index, peer) in network.peers().iter().enumerate() {
        std::fs::write(format!("{FOLDER}/peer-{index}.rwr"), peer.recordings.concat())?;
    }
    Ok(())
}
