//! Other levels, rules and seeds between rounds.

use rewheel_core::replay::{Limits, Origin, Reader, Verdict};
use rewheel_net::sim::Simulation;
use rewheel_net::{Failure, Notice, Phase, Setup};

use crate::scene::*;

/// A level of about 30 kB that does not compress, and these further keys.
fn quarry(keys: &str) -> Setup {
    let mut random = rewheel_core::math::Random::new(5);
    let mut number = || f64::from(random.below(1_000_000)) / 1e4;
    let mut rock = |_| {
        format!(
            "{{ radius = {}, position = [{}, {}, {}] }},",
            1.0 + number() / 99.0,
            number() + 200.0,
            number(),
            number()
        )
    };
    let rocks: String = (0..1500).map(&mut rock).collect();
    setup_with(&format!("physics = 2\nsphere = [{rocks}]\n{keys}"), 3, 1, |_| None)
}

/// Plays a round on a setup, and gives the bytes that peer 1 had to fetch for it.
fn play(simulation: &mut Simulation, setup: &Setup) -> usize {
    simulation.peer_mut(0).session.set_setup(setup.clone()).unwrap();
    let mut fetched = 0;
    let has_it = |it: &Simulation| {
        if let Phase::Loading { total, .. } = it.peers()[1].session.phase() {
            fetched = total;
        }
        let theirs = it.peers()[1].session.setup().unwrap();
        (theirs.definitions.hash(), theirs.start.seed) == (setup.definitions.hash(), setup.start.seed)
    };
    assert!(simulation.run_until(seconds(20.0), has_it), "{}", status(simulation));
    assert_eq!(play_a_round(simulation, 0..3).checksum, offline(setup));
    fetched
}

#[test]
fn each_round_equals_its_offline_run_and_a_guest_fetches_only_what_it_lacks() {
    let mut simulation = in_the_lobby(link(80, 0.05), setup(3, 1), 3);
    let level = play(&mut simulation, &quarry(""));
    assert!(level > 20_000, "{level}");

    let other_rules = play(&mut simulation, &quarry("rules = { contact = false }"));
    let other_seed = play(&mut simulation, &quarry("rules = { contact = false }\nseed = 9"));
    assert!(0 < other_seed && other_seed < other_rules && other_rules < level / 2, "{other_seed} and {other_rules}");
    assert_eq!(play(&mut simulation, &quarry("")), 0, "it was played before");
}

#[test]
fn a_level_that_the_game_ships_is_never_fetched() {
    let mut simulation = in_the_lobby(link(80, 0.0), setup(3, 1), 3);
    simulation.peer_mut(1).session.preload(&quarry("")).unwrap();
    assert_eq!(play(&mut simulation, &quarry("")), 0);
}

#[test]
fn the_lobby_shows_how_far_a_guest_has_loaded() {
    let mut simulation = in_the_lobby(link(200, 0.0), setup(3, 1), 2);
    simulation.peer_mut(0).session.set_setup(quarry("")).unwrap();
    let is_loading = |it: &Simulation| it.peers()[0].session.lobby()[1].loading.is_some();
    assert!(simulation.run_until(seconds(2.0), is_loading));
    assert_eq!(simulation.peers()[0].session.waiting_for().unwrap().to_string(), "waiting for player 1 to load");
    assert!(simulation.run_until(seconds(5.0), |it| !is_loading(it)));
    assert!(time_of(&simulation.peers()[1], |notice| matches!(notice, Notice::SetupChanged)).is_some());
}

#[test]
fn a_guest_that_insists_on_one_content_leaves_when_the_host_changes_it() {
    let mut simulation = in_the_lobby(link(50, 0.0), setup(3, 1), 2);
    let mut settings = player(2);
    settings.content = Some(setup(3, 1).definitions.hash());
    simulation.join(settings, 0).unwrap();
    simulation.run_for(seconds(2.0));
    simulation.peer_mut(0).session.set_setup(quarry("")).unwrap();
    simulation.run_for(seconds(3.0));
    assert!(
        matches!(simulation.peers()[2].session.phase(), Phase::Failed(Failure::Mismatch(it)) if it.what == "content")
    );
}

#[test]
fn a_player_keeps_their_car_by_its_name_in_another_catalogue() {
    let mut simulation = in_the_lobby(link(50, 0.0), setup(3, 1), 2);
    let mut players = player(1).players;
    players[0].model = Some(0);
    simulation.peer_mut(1).session.set_players(players).unwrap();
    let other_order = setup_with("rules = { cars = ['coupe', 'hatchback'] }", 3, 1, |_| None);
    simulation.peer_mut(0).session.set_setup(other_order).unwrap();
    play_a_round(&mut simulation, 0..2);
    let world = simulation.peers()[0].session.confirmed_world().unwrap();
    assert_eq!(world.car(1).unwrap().def().name, "hatchback");
}

fn seed_of(recording: &[u8]) -> u64 {
    let mut reader = Reader::open(recording, &Limits::default()).unwrap();
    let definitions = reader.definitions(None).unwrap();
    let Origin::Start(start) = reader.origin(&definitions).unwrap() else { panic!("it has no start") };
    start.seed
}

#[test]
fn a_drawn_seed_is_new_in_each_round_and_needs_the_rules_leave() {
    let mut event = setup_with("physics = 2\nrules = { drawn_seed = true }", 3, 1, |_| None);
    event.draws_seed = true;
    let mut simulation = in_the_lobby(link(80, 0.1), event.clone(), 3);
    for _ in 0..3 {
        play_a_round(&mut simulation, 0..3);
    }
    let recordings = &simulation.peers()[1].recordings;
    let seeds: std::collections::BTreeSet<u64> = recordings.iter().map(|it| seed_of(it)).chain([0]).collect();
    assert_eq!(seeds.len(), 4);
    let report = verifier_of(&event).verify(&recordings[0]);
    assert_eq!((report.verdict, report.peers.unwrap().drawn_seed), (Verdict::Verified, true));

    let mut without_leave = setup_with("physics = 2", 3, 1, |_| None);
    without_leave.draws_seed = true;
    assert_eq!(simulation.peer_mut(0).session.set_setup(without_leave).unwrap_err().path, "seed");
}

#[test]
fn the_statistics_of_a_round_begin_at_zero() {
    let mut simulation = in_the_lobby(link(100, 0.0), setup(2, 2), 2);
    play_a_round(&mut simulation, 0..2);
    let first = simulation.peers()[0].session.stats().rollbacks;
    play_a_round(&mut simulation, 0..2);
    let stats = simulation.peers()[0].session.stats();
    assert!(first > 0 && stats.round.rollbacks == stats.rollbacks - first, "{first} and {stats:?}");
}

#[test]
fn a_host_that_is_ready_early_still_sees_the_end_of_each_round() {
    let mut simulation = gather(link(20, 0.0), setup(2, 1), &[player(0)]);
    simulation.peer_mut(0).races = None;
    simulation.peer_mut(0).session.set_ready(true);
    run_to_tick(&mut simulation, 0, 10);
    simulation.peer_mut(0).session.set_ready(true);
    assert!(simulation.run_until(seconds(20.0), |it| it.peers()[0].outcomes().count() == 1));
    let session = &simulation.peers()[0].session;
    assert_eq!((session.phase(), session.confirmed_world().unwrap().tick()), (Phase::Lobby, 60));
    assert!(simulation.run_until(seconds(20.0), |it| it.peers()[0].outcomes().count() == 2));
}
