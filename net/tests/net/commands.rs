//! Commands that reach every peer for the same tick.

use rewheel_core::world::Command;

use crate::scene::*;

fn commands_in(recording: &[u8]) -> Vec<(u32, Command)> {
    ticks_of(recording)
        .into_iter()
        .flat_map(|tick| tick.commands.into_iter().map(move |it| (tick.number, it)))
        .collect()
}

#[test]
fn commands_issued_at_once_by_all_peers_each_run_once_and_in_their_order() {
    let mut simulation = racing(link(100, 0.1), setup(3, 8), 3);
    let cars: Vec<_> = simulation.peers()[0].session.confirmed_world().unwrap().cars().map(|car| car.id()).collect();
    let issued = |peer: usize| [Command::Repair(cars[peer]), Command::ChangeCar { car: cars[peer], model: 1 }];
    for peer in 0..3 {
        issued(peer).into_iter().for_each(|command| simulation.peer_mut(peer).session.command(command).unwrap());
    }
    finish(&mut simulation, 0..3);
    let recorded = commands_in(&simulation.peers()[0].recordings[0]);
    assert_eq!(recorded, commands_in(&simulation.peers()[2].recordings[0]));
    for (peer, &car) in cars.iter().enumerate() {
        let own: Vec<_> =
            recorded.iter().map(|(_, command)| command.clone()).filter(|it| it.car() == Some(car)).collect();
        assert_eq!(own, issued(peer));
    }
    assert_eq!(rosters(&simulation.peers()[0]).count(), 1, "commands are no change of roster");
}

#[test]
fn a_command_at_100_ms_does_not_stall_the_race() {
    let mut simulation = racing(link(100, 0.0), setup(3, 3), 3);
    simulation.peer_mut(0).session.command(Command::SetWorldPreset(3)).unwrap();
    finish(&mut simulation, 0..3);
    assert_eq!(commands_in(&simulation.peers()[1].recordings[0]).len(), 1);
    assert!(simulation.peers().iter().all(|peer| peer.session.stats().stalled_ticks == 0));
}

#[test]
fn a_guest_may_command_neither_the_world_nor_another_car() {
    let mut simulation = racing(link(50, 0.0), setup(2, 2), 2);
    let hosts_car = simulation.peers()[0].session.confirmed_world().unwrap().car(0).unwrap().id();
    for command in [Command::SetWorldPreset(3), Command::Repair(hosts_car)] {
        assert!(simulation.peer_mut(1).session.command(command).is_err());
    }
}

#[test]
fn scheduled_commands_run_on_every_peer_at_their_tick() {
    let mut setup = setup(2, 2);
    setup.schedule = vec![(90, Command::SetWorldPreset(3))];
    let mut simulation = racing(link(50, 0.0), setup, 2);
    finish(&mut simulation, 0..2);
    assert_eq!(commands_in(&simulation.peers()[1].recordings[0]), [(91, Command::SetWorldPreset(3))]);
}
