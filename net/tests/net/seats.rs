//! A game with seats: who holds them, the lobby's data, what players may command, and the result.

use std::path::Path;

use rewheel_core::import::Scenario;
use rewheel_core::replay::Verdict;
use rewheel_core::vehicle::{Behavior, Input, Switch};
use rewheel_core::world::game::{Component, Game, SeatType, State, Turn};
use rewheel_core::world::{Command, EventKind, Holder, Request, RoundResult, World};
use rewheel_net::sim::Simulation;
use rewheel_net::{Settings, Setup};

use crate::scene::*;

const TICKS: u32 = 360;

/// Each seat scores the first byte of its data for every tick in which it honks. The match's data multiplies that.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Honk;

impl Component for Honk {
    const NAME: &str = "honk";
    const VERSION: u32 = 1;
    type World = ();
    type Car = ();
    const SEAT: SeatType = SeatType::of::<i32>();

    fn after(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
        let world = turn.world();
        let first = |data: &[u8]| data.first().map_or(1, |&byte| i32::from(byte));
        for seat in world.seats().filter(|&seat| turn.seat_input(seat).custom[0] != 0) {
            *state.seat::<i32>(seat) += first(seat.data()) * first(world.match_data());
        }
        if world.tick() == TICKS {
            let mut result = RoundResult::highest_wins();
            for seat in world.seats() {
                result = result.with("", [seat.number()], *state.seat::<i32>(seat));
            }
            turn.end_round(result);
        }
    }

    /// Anybody may repair their own car and set the match's data, and nobody may change gravity.
    fn allows(&self, world: &World, request: &Request<'_>) -> Option<bool> {
        match request.command {
            Command::Repair(_) => Some(request.is_for_own_car(world)),
            Command::SetMatchData(_) => Some(true),
            Command::SetGravity(_) => Some(false),
            _ => None,
        }
    }
}

/// Three seats, of which the last has no car.
fn event() -> Setup {
    let text = "physics = 2\nrules = { seats = 3, presets = ['drift'] }\ncomponent.honk = {}\nplane = [{}]\n\
        car = [{ model = 'coupe', driver = 'player' }, { model = 'coupe', position = [5, 0, 0], driver = 'player' }]";
    let scenario = Scenario::from_toml_for(text, Path::new("."), &game()).unwrap();
    Setup::new(scenario.definitions, scenario.start, scenario.ticks, scenario.drivers)
}

fn game() -> Game {
    Game::default().with::<Honk>()
}

fn honker(seat: usize) -> Settings {
    let mut settings = player(seat);
    settings.game = game();
    settings.players[0].data = vec![seat as u8 + 1];
    settings
}

fn honking(seats: &[usize]) -> Simulation {
    let mut simulation = gather(link(60, 0.05), event(), &Vec::from_iter(seats.iter().map(|&seat| honker(seat))));
    for peer in 0..seats.len() {
        simulation.peer_mut(peer).controls = Some(Box::new(|_, _| Input { custom: [1, 0, 0, 0], ..Input::default() }));
    }
    simulation
}

#[track_caller]
fn verified(simulation: &mut Simulation) -> rewheel_core::replay::Report {
    assert!(simulation.run_to_end(seconds(60.0)), "{}", status(simulation));
    let report = verifier_of(&event()).verify(&simulation.peers()[0].recordings[0]);
    assert_eq!(report.verdict, Verdict::Verified, "{:?}", report.reason);
    report
}

#[test]
fn a_seat_without_a_car_plays_with_the_lobbys_data_and_the_peers_sign_the_games_result() {
    let mut simulation = honking(&[0, 2]);
    simulation.peer_mut(0).session.set_match_data(vec![10]).unwrap();
    let report = verified(&mut simulation);
    let result = report.result.unwrap();
    let scores: Vec<_> = result.sides.iter().map(|side| (side.score.round() / TICKS as i32, side.place)).collect();
    assert_eq!((report.ticks, scores), (TICKS, vec![(10, 2), (0, 3), (30, 1)]));
    assert_eq!(report.peers.map(|peers| (peers.signed.len(), peers.taken_over)), Some((2, vec![2])));
    assert_eq!(simulation.peers()[1].outcomes().next().unwrap().result, Some(result));
    let holders = simulation.peers()[1].session.confirmed_world().unwrap().seats().map(|seat| seat.holder());
    assert_eq!(Vec::from_iter(holders), [Holder::Person, Holder::Nobody, Holder::Person]);
}

#[test]
fn a_component_is_told_as_players_come_and_go() {
    let mut simulation = honking(&[0, 1]);
    run_to_tick(&mut simulation, 0, 30);
    simulation.peer_mut(1).session.leave();
    run_to_tick(&mut simulation, 0, 90);
    simulation.join(honker(2), 0).unwrap();
    verified(&mut simulation);
    let changes = simulation.peers()[0].events.iter().filter_map(|event| match event.kind {
        EventKind::SeatChanged { seat, holder } if event.tick > 0 => Some((seat, holder)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(changes), [(1, Holder::Nobody), (2, Holder::Person)]);
    assert_eq!(simulation.peers()[0].session.confirmed_world().unwrap().seat(2).unwrap().data(), [3]);
}

#[test]
fn a_guest_may_give_what_the_game_or_the_rules_allow_and_the_game_can_refuse_even_the_host() {
    let mut simulation = honking(&[0, 1]);
    run_to_tick(&mut simulation, 1, 30);
    let world = simulation.peers()[0].session.confirmed_world().unwrap();
    let [hosts, own] = [0, 1].map(|slot| world.car(slot).unwrap().id());
    let [listed, unlisted] =
        ["drift", "arcade"].map(|name| Behavior::Own(world.definitions().content().preset_named(name).unwrap()));
    let switch_off = Command::SwitchComponent { component: 0, car: Some(own), switch: Switch::Disable };
    let attempts = [
        (1, Command::Repair(own), true),
        (1, Command::SetBehavior { car: own, behavior: listed }, true),
        (1, Command::SetBehavior { car: own, behavior: unlisted }, false),
        (1, Command::Repair(hosts), false),
        (1, switch_off, false),
        (0, Command::SetGravity(Default::default()), false),
    ];
    for (peer, command, is_allowed) in attempts {
        assert_eq!(simulation.peer_mut(peer).session.command(command.clone()).is_ok(), is_allowed, "{command:?}");
    }
    assert_eq!(verified(&mut simulation).commands, 2);
}

#[test]
fn a_host_can_change_to_a_level_only_if_the_game_has_its_components() {
    let change = |settings| gather(link(20, 0.0), setup(2, 1), &[settings]).peer_mut(0).session.set_setup(event());
    assert_eq!(change(honker(0)), Ok(()));
    assert!(change(player(0)).unwrap_err().problem.contains(r#"needs the component "honk""#));
}
