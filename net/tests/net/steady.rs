//! Races in which nobody comes or goes.

use rewheel_core::vehicle::{Gear, Input};
use rewheel_net::{Player, Settings};

use crate::scene::*;

#[test]
fn every_peer_records_the_same_bytes_and_ends_as_a_run_without_a_network() {
    let mut conditions = link(250, 0.3);
    (conditions.duplication, conditions.reordering) = (0.05, 0.1);
    let mut simulation = racing(conditions, setup(4, 5), 4);
    let outcome = finish(&mut simulation, 0..4);
    assert_eq!((outcome.ticks, outcome.checksum, outcome.signers.len()), (300, offline(&setup(4, 5)), 4));
    for peer in simulation.peers() {
        assert!(peer.session.stats().rollbacks > 10);
        assert!(peer.recordings == simulation.peers()[0].recordings);
    }
}

#[test]
fn flipped_bits_change_nothing() {
    let mut conditions = link(60, 0.0);
    conditions.corruption = 0.2;
    assert_eq!(finish(&mut racing(conditions, setup(3, 3), 3), 0..3).checksum, offline(&setup(3, 3)));
}

#[test]
fn ticks_that_were_predicted_rightly_and_never_replayed_are_recorded_too() {
    let mut simulation = gather(link(100, 0.0), setup(2, 2), &[player(0), player(1)]);
    (0..2).for_each(|peer| simulation.peer_mut(peer).controls = Some(Box::new(|_, _| Input::default())));
    finish(&mut simulation, 0..2);
    assert_eq!(simulation.peers()[0].session.stats().rollbacks, 0);
    assert_eq!(ticks_of(&simulation.peers()[0].recordings[0]).len(), 120);
}

#[test]
fn each_event_is_predicted_once_and_then_confirmed_or_cancelled_once() {
    let mut simulation = racing(link(150, 0.1), setup(3, 4), 3);
    for (peer, steer) in [(0, -20_000), (1, 20_000)] {
        simulation.peer_mut(peer).controls = Some(Box::new(move |world, _| Input {
            steer,
            throttle: 255,
            gear: [Gear::Drive, Gear::Drive, Gear::Neutral][world.tick() as usize / 30 % 3].code(),
            ..Input::default()
        }));
    }
    simulation.kill(2);
    finish(&mut simulation, 0..2);
    let peer = &simulation.peers()[0];
    assert!(peer.events.iter().filter(|event| event.tick > 0).count() > 1, "the cars should collide and change gear");
    assert!(crate::events::has_foreseen(peer));
    crate::events::check_stages(&peer.announcements).unwrap();
    assert_eq!(peer.events, simulation.peers()[1].events);
}

#[test]
fn players_share_a_peer_and_computer_cars_add_no_traffic() {
    let sent_with = |cars| {
        let mut sofa = player(0);
        sofa.players.push(Player::new("beside"));
        let mut simulation = gather(link(80, 0.0), setup(cars, 3), &[sofa, player(2)]);
        run_to_tick(&mut simulation, 1, 30);
        let before = simulation.peers()[1].session.stats().sent_bytes;
        run_to_tick(&mut simulation, 1, 150);
        let sent = simulation.peers()[1].session.stats().sent_bytes - before;
        let outcome = finish(&mut simulation, 0..2);
        assert_eq!(outcome.roster.members[0].cars, [0, 1]);
        assert_eq!(outcome.checksum, offline(&setup(cars, 3)));
        sent as f64
    };
    assert!((sent_with(8) / sent_with(3) - 1.0).abs() < 0.05);
}

#[test]
fn the_default_window_keeps_the_pace_at_250_ms_where_one_of_8_ticks_cannot() {
    let stalls_with = |window| {
        let players = [0, 1].map(|slot| {
            let mut settings = player(slot);
            settings.window = window;
            settings
        });
        let mut simulation = gather(link(250, 0.05), setup(2, 6), &players);
        finish(&mut simulation, 0..2);
        simulation.peers()[0].session.stats().stalled_ticks
    };
    assert!(stalls_with(None) < 10);
    assert!(stalls_with(Some(8)) > 30);
}

#[test]
fn a_peer_whose_clock_is_fast_slows_down_without_stalling() {
    let mut simulation = gather(link(60, 0.0), setup(2, 20), &[player(0), player(1)]);
    simulation.peer_mut(1).clock_rate = 1.05;
    simulation.peer_mut(1).frame = seconds(1.0 / 144.0);
    run_to_tick(&mut simulation, 0, 1100);
    let [slow, fast] = simulation.peers() else { unreachable!() };
    assert!(fast.shown_tick.abs_diff(slow.shown_tick) <= 4);
    assert_eq!(fast.session.stats().stalled_ticks, 0);
}

#[test]
fn a_race_at_240_ticks_a_second_sends_no_more_packets_than_one_at_60() {
    let mut simulation = racing(link(150, 0.05), setup_at(240, 2, 4), 2);
    run_to_tick(&mut simulation, 0, 720);
    assert!(simulation.peers()[0].session.stats().links[0].sent_bytes_per_second < 12_000);
    assert_eq!(finish(&mut simulation, 0..2).checksum, offline(&setup_at(240, 2, 4)));
}

/// Each input tells the tick at which it was read.
fn stamped(simulation: &mut rewheel_net::sim::Simulation, peer: usize) {
    simulation.peer_mut(peer).controls =
        Some(Box::new(|world, _| Input { custom: (world.tick() + 1).to_le_bytes(), ..Input::default() }));
}

fn delays_of(recording: &[u8], car: usize) -> Vec<u32> {
    ticks_of(recording).iter().map(|tick| tick.number - u32::from_le_bytes(tick.input(car).custom)).collect()
}

#[test]
fn the_input_delay_can_change_in_mid_race() {
    let mut simulation = gather(link(100, 0.1), setup(2, 5), &[player(0), player(1)]);
    stamped(&mut simulation, 0);
    for (tick, delay) in [(60, 9), (180, 3)] {
        run_to_tick(&mut simulation, 0, tick);
        simulation.peer_mut(0).session.set_input_delay(delay).unwrap();
    }
    finish(&mut simulation, 0..2);
    let delays = delays_of(&simulation.peers()[1].recordings[0], 0);
    assert_eq!([delays[30], delays[120], delays[240]], [0, 9, 3]);
}

#[test]
fn delayed_inputs_carry_across_a_change_of_roster() {
    let mut host = player(0);
    host.input_delay = 6;
    let mut simulation = gather(link(100, 0.05), setup(3, 4), &[host, player(1), player(2)]);
    stamped(&mut simulation, 0);
    run_to_tick(&mut simulation, 0, 60);
    simulation.kill(2);
    finish(&mut simulation, 0..2);
    assert_eq!(delays_of(&simulation.peers()[1].recordings[0], 0)[6..], [6; 234]);
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let refusal = |change: fn(&mut Settings)| {
        let mut settings = player(0);
        change(&mut settings);
        rewheel_net::sim::Simulation::new(0, link(0, 0.0)).host(settings, setup(2, 1)).unwrap_err().path
    };
    assert_eq!(refusal(|it| it.input_delay = 31), "input_delay");
    assert_eq!(refusal(|it| it.window = Some(0)), "window");
    assert_eq!(refusal(|it| it.players[0].name = "\x1b[2J".into()), "name");
    assert_eq!(refusal(|it| it.players = vec![Player::new("a"); 5]), "players");
}
