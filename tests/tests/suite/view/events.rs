use super::{ASPHALT, Show, crash, model, on};
use proptest::prelude::*;
use rewheel_core::events::{Announcement, Driven, EventFeed, Happening, Stage};
use rewheel_core::vehicle::{Buttons, Input};
use rewheel_core::world::{CarId, Command, Event, EventKind, World};
use rewheel_tests::{Pedals, controls, pose};
use std::collections::BTreeMap;

fn stages(announcements: &[Announcement]) -> Vec<Vec<Stage>> {
    let mut stages = BTreeMap::<_, Vec<_>>::new();
    announcements.iter().for_each(|each| stages.entry(each.id).or_default().push(each.stage));
    stages.into_values().collect()
}

/// Predicts a run into the wall under each input in turn, and confirms the last. Gives what was said of collisions.
fn collisions(attempts: &[Input]) -> Vec<Announcement> {
    let (start, mut feed) = (crash(8.0).world(), EventFeed::default());
    for &input in attempts {
        let mut world = start.clone();
        while world.tick() < 28 {
            world.step(&[input], &[]);
            feed.predict(&world);
        }
    }
    feed.confirm(28);
    let is_collision = |each: &Announcement| {
        matches!(each.happening, Happening::World(Event { kind: EventKind::Collision { .. }, .. }))
    };
    feed.take().announcements.into_iter().filter(is_collision).collect()
}

#[test]
fn a_crash_that_a_rollback_moves_and_softens_is_still_one_event() {
    let heard = collisions(&[controls(), controls().brake(0.4)]);
    assert_eq!(stages(&heard), [[Stage::Predicted, Stage::Confirmed]]);
    assert!(heard[0].at(Stage::Predicted).unwrap().tick < heard[1].at(Stage::Confirmed).unwrap().tick);
}

#[test]
fn a_crash_that_never_was_is_cancelled_but_not_if_it_comes_back() {
    let escape = controls().press(Buttons::RESPAWN).brake(1.0);
    assert_eq!(stages(&collisions(&[controls(), escape])), [[Stage::Predicted, Stage::Cancelled]]);
    assert_eq!(stages(&collisions(&[controls(), escape, controls()])), [[Stage::Predicted, Stage::Confirmed]]);
}

#[test]
fn local_events_come_the_same_way() {
    let mut show = Show::of(&on(ASPHALT, "sedan", 0.0).with(|scene| scene.content.cars.push(model("coupe"))));
    show.feed.set_players([Some(0)]);
    show.feed.set_players([Some(0)]);
    show.feed.say("Go");
    show.step(controls(), &[Command::ChangeCar { car: CarId::at_start(0), model: 1 }]);
    let all = &show.news.announcements;
    assert!(stages(all).iter().all(|stages| stages == &[Stage::Predicted, Stage::Confirmed]));
    let local = all.iter().filter(|each| each.stage == Stage::Confirmed && each.at(Stage::Confirmed).is_none());
    let changed = Happening::PlayerCarChanged { player: 0, car: Some(0) };
    let expected = [changed.clone(), Happening::Message("Go".into()), changed];
    assert_eq!(local.map(|each| each.happening.clone()).collect::<Vec<_>>(), expected);
}

#[test]
fn spawning_and_despawning_say_whether_a_player_or_the_ai_drives() {
    let (mut world, mut feed) = (pile_up(), EventFeed::default());
    feed.set_ai(|slot| slot >= 2);
    feed.set_players([Some(3), Some(0)]);
    // The same tick counts once.
    (0..2).for_each(|_| feed.settle(&world));
    world.step(&[], &[Command::DespawnCar(CarId::at_start(2))]);
    feed.settle(&world);
    let comes_or_goes = |event: &Event| matches!(event.kind, EventKind::Spawned { .. } | EventKind::Despawned { .. });
    let all = feed.take().announcements.into_iter().filter(|each| each.at(Stage::Confirmed).is_some_and(comes_or_goes));
    let expected = [Driven::Local(1), Driven::Other, Driven::Ai, Driven::Local(0), Driven::Ai];
    assert_eq!(all.map(|each| each.driver.unwrap()).collect::<Vec<_>>(), expected);
}

const TICKS: u32 = 120;

/// Four cars and some boxes that meet at once, with every kind of damage.
fn pile_up() -> World {
    let cars = [([6.0, 0.0, 7.0], -90.0), ([0.5, 0.0, 16.0], 180.0), ([-9.0, 0.0, 8.0], 90.0)];
    let add =
        |scene: rewheel_tests::Scene, (at, heading)| scene.car(model("coupe"), pose(at, [heading, 0.0, 0.0]), 18.0);
    cars.into_iter().fold(on(ASPHALT, "sedan", 18.0), add).loose_box([0.8; 3], 20.0, [0.0, 0.4, 8.0]).world()
}

/// Four inputs that depend on nothing but a number.
fn inputs(seed: u32) -> [Input; 4] {
    [3, 5, 7, 11].map(|prime| {
        let bits = seed.wrapping_mul(0x9E37_79B9).rotate_left(prime);
        Input {
            steer: bits as i16,
            throttle: (bits >> 16) as u8,
            buttons: Buttons((bits >> 24) as u16 & 3),
            ..controls()
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    /// Each frame learns some true inputs, rolls back, and runs ahead on wrong ones.
    #[test]
    fn under_random_rollbacks_the_confirmed_events_are_those_of_a_straight_run(
        seed: u32,
        frames in prop::collection::vec((0u32..6, 0u32..14, any::<u32>()), 60),
    ) {
        let truth = |tick: u32| inputs(seed ^ (tick / 5));
        let (mut straight, mut expected) = (pile_up(), Vec::new());
        while straight.tick() < TICKS {
            straight.step(&truth(straight.tick()), &[]);
            expected.extend_from_slice(straight.events());
        }

        let (mut world, mut feed) = (pile_up(), EventFeed::default());
        let mut certain = world.save();
        for (learnt, ahead, guess) in frames.into_iter().chain([(TICKS, 0, 0)]) {
            world.restore(&certain).unwrap();
            let known = (certain.tick() + learnt).min(TICKS);
            while world.tick() < known + ahead {
                world.step(&if world.tick() < known { truth(world.tick()) } else { inputs(guess) }, &[]);
                feed.predict(&world);
                if world.tick() == known {
                    world.save_into(&mut certain);
                }
            }
            feed.confirm(known);
        }
        feed.close();

        let all: Vec<_> = feed.take().announcements.into_iter().collect();
        let confirmed: Vec<_> = all.iter().filter_map(|each| each.at(Stage::Confirmed).copied()).collect();
        prop_assert!(expected.len() > 20);
        prop_assert_eq!(confirmed, expected);
        for stages in stages(&all) {
            prop_assert!(matches!(stages[..], [Stage::Predicted, Stage::Confirmed | Stage::Cancelled]), "{stages:?}");
        }
    }
}
