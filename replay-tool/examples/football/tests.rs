//! The game's own tests, as any game would write them.

use crate::rules::{Call, Football, team_of};
use crate::{arenas, game, rehearsal};
use rewheel_core::import::Scenario;
use rewheel_core::math::Fx;
use rewheel_core::replay::{Leaderboard, RankBy, Verdict, Verifier};
use rewheel_core::runner::Runner;
use rewheel_core::testing::Kit;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Definitions, EventKind, Holder, World};

/// An arena with a shorter clock.
fn arena(index: usize, seconds: i32) -> Scenario {
    changed(index, |rules| Football { seconds: seconds.into(), ..rules })
}

fn changed(index: usize, change: impl FnOnce(Football) -> Football) -> Scenario {
    let mut scenario = arenas::ALL[index].load().unwrap();
    let mut content = scenario.definitions.content().clone();
    let rules = content.components.remove(0).settings::<Football>().unwrap();
    content.add_component(&change(rules));
    scenario.definitions = Definitions::new(content).unwrap();
    scenario
}

#[test]
fn four_peers_on_a_bad_network_sign_a_score_that_the_verifier_reports_though_one_crashed() {
    let arena = arena(0, 30);
    let network = rehearsal::play(&arena).unwrap();
    let outcome = network.peers()[0].outcomes().next().unwrap();
    let result = outcome.result.clone().unwrap();
    let goals = |team| {
        let is_it =
            |kind| matches!(kind, EventKind::Game { code, value, .. } if code == Call::Goal as u16 && value == team);
        Fx::from_int(network.peers()[0].events.iter().filter(|event| is_it(event.kind)).count() as i32)
    };
    let sides: Vec<_> = result.sides.iter().map(|side| (side.name.as_str(), side.seats.clone(), side.score)).collect();
    assert_eq!(sides, [("blue", vec![0, 2], goals(0)), ("orange", vec![1, 3], goals(1))]);
    assert_eq!(result.winners().count(), 1);

    let holders = network.peers()[0].events.iter().filter_map(|event| match event.kind {
        EventKind::SeatChanged { seat, holder } if event.tick > 0 => Some((usize::from(seat), holder)),
        _ => None,
    });
    let (victim, ..) = rehearsal::CRASH;
    assert_eq!(Vec::from_iter(holders), [Holder::Nobody, Holder::Bot, Holder::Person].map(|holder| (victim, holder)));

    let verifier = Verifier::default().for_game(&game());
    for peer in network.peers().iter().filter(|peer| !peer.is_killed) {
        let report = verifier.clone().against(arena.rulebook()).verify(&peer.recordings[0]);
        assert_eq!((report.verdict, report.result.as_ref()), (Verdict::Verified, Some(&result)), "{:?}", report.reason);
        assert_eq!(report.peers.map(|peers| (peers.signed.len(), peers.drawn_seed)), Some((4, true)));
    }
    let mut board = Leaderboard::new(verifier, arena.rulebook()).trusting(outcome.signers.clone());
    board.add("match", &network.peers()[0].recordings[0]);
    let ranked: Vec<_> = board.ranking(RankBy::Score).ranked.into_iter().map(|run| run.side.unwrap()).collect();
    assert_eq!(ranked, result.standings().iter().map(|side| side.name.clone()).collect::<Vec<_>>());
}

#[test]
fn it_is_deterministic_in_trials_that_reach_every_rule() {
    // A short clock brings overtime, and goals as wide as the pitch soon end it.
    let arena = changed(1, |rules| Football { seconds: 2.into(), goal_line: 32.into(), ..rules });
    // The game's bots go for the ball, so one seat gets another that goes for an opponent.
    let rammer = |world: &World, seat: usize| {
        let prey = world.car(seat).filter(|_| seat == 1)?.pose().to_local(world.car(3)?.pose().position);
        let steer = (-prey.x.to_f32().atan2(prey.z.to_f32()) * 1e5) as i16;
        Some(Input { steer, throttle: u8::MAX, custom: [0, 1, 0, 0], ..Input::default() })
    };
    let kit = Kit::for_scenario(&arena).bots(rammer).cases(4).ticks(1300).commands(0);
    kit.must_fire(["kick_off", "goal", "overtime", "demolition", "pad", "jump", "wall_ride", "round_ended"])
        .assert_all();
}

#[test]
fn it_survives_random_scenes_inputs_and_commands() {
    rewheel_net::testing::assert_all(&Kit::for_component(Football::default()).cases(4));
}

#[test]
fn bots_finish_a_match_in_each_arena_and_nothing_leaves_it() {
    for index in 0..arenas::ALL.len() {
        let mut runner = Runner::new(&arena(index, 90)).unwrap();
        while !runner.is_over() {
            runner.step(&[]);
            let reach = runner.world().bodies().map(|body| body.pose().position.largest()).max().unwrap();
            assert!(reach < Fx::from_int(58), "at tick {} of arena {index}", runner.world().tick());
        }
        let winner = runner.world().result().unwrap().winners().next().unwrap().seats.clone();
        let teams: Vec<_> = winner.iter().map(|&seat| team_of(runner.world().seat(seat.into()).unwrap())).collect();
        assert!(teams == [0, 0] || teams == [1, 1], "{teams:?}");
    }
}
