//! Triggers follow the paths that bodies really take, and come, move and go.

use crate::played::{Played, assert_within};
use rewheel_core::body::Layers;
use rewheel_core::collision::TriggerSpawn;
use rewheel_core::geometry::{Part, Shape};
use rewheel_core::world::{BodyId, Command, EventKind};
use rewheel_tests::{at, floats, fx, pose};

/// Each event's tick and trigger, and whether something entered it.
fn crossings(played: &Played) -> Vec<(u32, u16, bool)> {
    let crossing = |event: &rewheel_core::world::Event| match event.kind {
        EventKind::TriggerEntered { trigger, .. } => Some((event.tick, trigger, true)),
        EventKind::TriggerLeft { trigger, .. } => Some((event.tick, trigger, false)),
        _ => None,
    };
    played.events(|_| true).iter().filter_map(crossing).collect()
}

#[test]
fn nothing_sets_off_a_trigger_behind_a_wall_that_stops_it() {
    let balls = [10, 47, 300].map(|speed| format!("sphere = [{{ radius = 0.3, mass = 1, position = [0, 1, 6], velocity = [0, 0, {speed}], restitution = 0.8 }}]"));
    let cars = [(0, 60), (20, 45), (50, 60)].map(|(heading, speed)| {
        format!("car = [{{ model = 'coupe', speed = {speed}, heading_deg = {heading}, disable = ['damage'] }}]")
    });
    for body in balls.iter().chain(&cars) {
        let played = Played::new(&format!(
            "seconds = 0.7\nplane = [{{}}]\n{body}
            box = [{{ size = [200, 20, 0.1], position = [0, 10, 10.05] }}]
            trigger = [
                {{ size = [200, 20, 2], position = [0, 10, 11.1], mask = ['all'] }},
                {{ size = [200, 20, 0.01], position = [0, 10, 9.9], mask = ['all'] }},
            ]"
        ));
        let entered: Vec<u16> = crossings(&played).iter().map(|crossing| crossing.1).collect();
        assert!(entered.contains(&1) && !entered.contains(&0), "{body}: {entered:?}");
    }
}

/// A ball of radius 0.5 m whose centre goes 1 m along X in each tick.
const BALL: &str = "gravity = [0, 0, 0]\nsphere = [{ radius = 0.5, mass = 1, velocity = [60, 0, 0] }]";

#[test]
fn spawned_triggers_of_each_shape_notice_a_ball_on_the_tick_that_it_reaches_them() {
    let spawn = |number, shape, pose| {
        let mut spawn = TriggerSpawn::new(number, Part::new(shape, pose));
        spawn.mask = Layers::PROPS;
        (2, spawn.into())
    };
    let played = Played::with(
        &format!("seconds = 0.8\n{BALL}"),
        [
            spawn(7, Shape::Box { size: rewheel_tests::vec3([0.02, 1.0, 1.0]) }, at([10.0, 0.0, 0.0])),
            spawn(0, Shape::Sphere { radius: fx(2.0) }, at([20.0, 0.0, 0.0])),
            spawn(1, Shape::Capsule { radius: fx(1.0), length: fx(4.0) }, pose([30.0, 0.0, 0.0], [0.0, 0.0, 90.0])),
            spawn(7, Shape::Sphere { radius: fx(2.0) }, at([40.0, 0.0, 0.0])),
        ],
    );
    let expected = [(10, 7, true), (12, 7, false), (18, 0, true), (24, 0, false), (27, 1, true), (35, 1, false)];
    assert_eq!(crossings(&played), expected);
    assert!(played.0[3].refusals()[0].reason.to_string().starts_with("trigger is taken"));
    assert_eq!((played.0[3].free_trigger(), played.0[3].triggers().count()), (2, 3));
    assert_eq!(played.0[20].bodies_in(0).collect::<Vec<_>>(), [BodyId::at_start(0)]);
}

#[test]
fn the_contents_triggers_appear_move_and_go_on_time() {
    let played = Played::new(&format!(
        "seconds = 1\n{BALL}
        trigger = [
            {{ name = 'late', size = [20, 1, 1], mask = ['props'], spawn_at = 0.1 }},
            {{ name = 'wedge', points = [[1, 0, 0], [3, 1, 1], [3, -1, 1], [3, 0, -1]], position = [15, 0, 0], heading_deg = 30, mask = ['props'] }},
        ]
        command = [
            {{ at = 0.15, trigger = 'late', remove = true }},
            {{ at = 0.15, trigger = 'wedge', place = {{ position = [40, 0, 0] }} }},
        ]"
    ));
    assert_eq!(crossings(&played), [(7, 0, true), (10, 0, false), (41, 1, true), (45, 1, false)]);
    let world = played.at(1.0);
    assert_eq!(world.definitions().content().trigger_named("wedge"), Some(1));
    assert_eq!((world.trigger(0), world.trigger(1).unwrap().pose), (None, at([40.0, 0.0, 0.0])));
}

#[test]
fn a_trigger_rides_on_its_body_misses_nothing_at_speed_and_goes_with_it() {
    let played = Played::with(
        "seconds = 0.5\ngravity = [0, 0, 0]
        sphere = [
            { name = 'carrier', radius = 0.5, mass = 1, velocity = [120, 0, 0], heading_deg = 90 },
            { name = 'coin', radius = 0.05, mass = 1, position = [20, 3, 0] },
            { name = 'escort', radius = 0.05, mass = 1, position = [1, 3, 0], velocity = [120, 0, 0], layers = ['debris'] },
        ]
        trigger = [
            { body = 'carrier', size = [1, 8, 0.1], position = [0, 0, 5], mask = ['props', 'debris'] },
            { body = 'carrier', radius = 4, mask = ['debris'] },
            { body = 'carrier', radius = 1, mask = ['props'] },
        ]
        command = [{ at = 0, prop = 'escort', mask = [] }]",
        [(20, Command::DespawnProp(BodyId::at_start(0)))],
    );
    // The sheet is 5 m ahead and goes 2 m a tick, so it passes the coin in the eighth.
    assert_eq!(crossings(&played), [(1, 1, true), (8, 0, true), (9, 0, false), (21, 1, false)]);
    assert_within(floats(played.0[10].trigger(0).unwrap().pose.position), [25.0, 0.0, 0.0], 1e-5);
    assert_eq!(played.at(0.5).triggers().count(), 0);
}
