//! Chat, a game's own messages, and what a session says when something is wrong.

use rewheel_net::sim::{Peer, Simulation};
use rewheel_net::{Failure, MAX_MESSAGE_BYTES, Notice, Phase, Settings};

use crate::scene::*;

fn messages(peer: &Peer) -> Vec<String> {
    let text = |(_, notice): &(_, Notice)| match notice {
        Notice::Chat { text, .. } => Some(text.clone()),
        Notice::Message { bytes, .. } => Some(format!("{bytes:?}")),
        _ => None,
    };
    peer.notices.iter().filter_map(text).collect()
}

#[test]
fn messages_arrive_once_and_in_order_across_an_outage_that_ends_the_connection() {
    let mut simulation = in_the_lobby(link(80, 0.2), setup(4, 1), 4);
    simulation.peer_mut(1).session.chat("before").unwrap();
    simulation.run_for(seconds(2.0));
    // Each side has two, since a guest that hears nobody gives up.
    partition(&simulation, &[2, 3], true);
    simulation.peer_mut(1).session.chat("during").unwrap();
    simulation.run_for(seconds(40.0));
    simulation.peer_mut(1).session.send_message(vec![0, 255]).unwrap();
    partition(&simulation, &[2, 3], false);
    let late = simulation.join(Settings::spectator(), 0).unwrap();
    simulation.run_for(seconds(15.0));
    for peer in 0..4 {
        assert_eq!(messages(&simulation.peers()[peer]), ["before", "during", "[0, 255]"], "at peer {peer}");
    }
    assert!(messages(&simulation.peers()[late]).is_empty());
}

#[test]
fn messages_are_bounded_in_size_and_rate_and_chat_cannot_steer_a_terminal() {
    let mut simulation = in_the_lobby(link(50, 0.0), setup(2, 1), 2);
    let session = &mut simulation.peer_mut(0).session;
    assert!(session.chat("\u{1b}[2J").is_err() && session.chat("").is_err());
    assert!(session.send_message(vec![0; MAX_MESSAGE_BYTES + 1]).is_err());
    let send_a_flood = |simulation: &mut Simulation| {
        (0..50).filter(|_| simulation.peer_mut(0).session.send_message(vec![0; MAX_MESSAGE_BYTES]).is_ok()).count()
    };
    assert_eq!(send_a_flood(&mut simulation), 10);
    simulation.run_for(seconds(1.1));
    assert_eq!(send_a_flood(&mut simulation), 5);
    simulation.run_for(seconds(1.0));
    assert_eq!(messages(&simulation.peers()[1]).len(), 15);
}

#[test]
fn a_silent_member_is_reported_within_half_a_second_and_again_when_it_is_back() {
    let mut simulation = gather(link(60, 0.0), setup(2, 4), &[player(0), player(1), Settings::spectator()]);
    run_to_tick(&mut simulation, 0, 60);
    let frozen_at = simulation.now();
    simulation.freeze(1, seconds(1.5));
    finish(&mut simulation, 0..3);
    let key = simulation.peers()[1].session.key();
    for peer in [0, 2].map(|peer| &simulation.peers()[peer]) {
        let silent = time_of(peer, |notice| matches!(notice, Notice::Silent(who) if *who == key)).unwrap();
        let back = time_of(peer, |notice| matches!(notice, Notice::Back(who) if *who == key)).unwrap();
        assert!(silent - frozen_at < seconds(0.5) && (seconds(1.5)..seconds(1.7)).contains(&(back - frozen_at)));
    }
}

#[test]
fn a_second_program_with_one_identity_is_told_so_and_the_first_plays_on() {
    for via in [0, 1] {
        let mut simulation = racing(link(60, 0.0), setup(3, 6), 2);
        let twin = simulation.restart(1, player(1), via).unwrap();
        assert_eq!(finish(&mut simulation, 0..2).checksum, offline(&setup(3, 6)));
        assert_eq!(simulation.peers()[twin].session.phase(), Phase::Failed(Failure::IdentityInUse), "via {via}");
    }
}

#[test]
fn a_peer_for_whom_a_match_has_no_room_is_told_that_it_is_full() {
    let mut simulation = in_the_lobby(link(20, 0.0), setup(2, 1), 1);
    for spectator in 1..=41 {
        // They reach only the host, which spares the test 800 connections.
        crate::blinkers::join(&mut simulation, Settings::spectator(), false);
        simulation.peer_mut(spectator).frame = seconds(0.05);
    }
    simulation.run_until(seconds(9.0), |it| !it.peers().iter().all(Peer::is_running));
    let ended: Vec<_> = simulation.peers().iter().filter(|it| !it.is_running()).map(|it| it.session.phase()).collect();
    assert_eq!(ended, [Phase::Failed(Failure::Full)]);
}
