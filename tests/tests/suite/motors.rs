//! Joints' motors, welds, and joints that are made and broken while a world runs.

use crate::played::{Played, assert_within};
use rewheel_core::solver::JointMotor;
use rewheel_core::world::{BodyId, Command, EventKind};
use rewheel_tests::{assert_near, fx};

/// A door of 12 kg and 2 m, hinged on its edge: I = 12 (2² + 0.1²) / 12 + 12 · 1² = 16.01 kg·m².
const DOOR: &str = "box = [{ name = 'door', size = [2, 1, 0.1], mass = 12, position = [1, 0, 0] }]";
const DOOR_INERTIA: f64 = 16.01;

fn angle(played: &Played, seconds: f64) -> f64 {
    played.at(seconds).joints().next().unwrap().angle.to_f64()
}

fn breaks(played: &Played) -> Vec<u32> {
    played.events(|kind| matches!(kind, EventKind::JointBroken { .. })).iter().map(|event| event.tick).collect()
}

#[test]
fn a_motor_gives_its_torque_until_it_has_its_speed_and_then_brakes() {
    let played = Played::new(&format!(
        "seconds = 4\n{DOOR}
        joint = [{{ body = 'door', position = [0, 0, 0], motor = {{ speed = 1, torque = 8 }} }}]
        command = [{{ at = 3, prop = 'door', motor = {{ speed = 0, torque = 4 }} }}]"
    ));
    assert_near(played.spin("door", 1.0)[1], 8.0 / DOOR_INERTIA, 0.01);
    assert_near(played.spin("door", 3.0)[1], 1.0, 0.002);
    assert_near(played.spin("door", 4.0)[1], 1.0 - 4.0 / DOOR_INERTIA, 0.015);
}

#[test]
fn a_servo_turns_to_its_angle_without_overshoot_and_holds_a_load_there() {
    let played = Played::new(&format!(
        "seconds = 3\n{DOOR}
        joint = [{{ body = 'door', position = [0, 0, 0], axis = [0, 0, 1], motor = {{ angle_deg = 40, speed = 1, torque = 400 }} }}]"
    ));
    assert_near(played.spin("door", 0.3)[2], 1.0, 0.01);
    assert!((0..180).all(|tick| angle(&played, f64::from(tick) / 60.0) < 40.2_f64.to_radians()));
    assert_near(angle(&played, 3.0), 40_f64.to_radians(), 0.003);
    assert!(played.prop("door", 3.0).is_asleep());
}

#[test]
fn a_motor_stops_at_its_hinges_limit_and_a_slow_one_never_sleeps() {
    let door = |more| {
        Played::new(&format!("seconds = 2\n{DOOR}\njoint = [{{ body = 'door', position = [0, 0, 0], {more} }}]"))
    };
    let limited = door("limits_deg = [-30, 10], motor = { speed = -2, torque = 100 }");
    assert_near(angle(&limited, 2.0), -30_f64.to_radians(), 0.01);
    assert_near(angle(&door("motor = { speed = 0.005, torque = 100 }"), 2.0), 0.01, 0.02);
}

#[test]
fn a_motor_between_free_bodies_keeps_their_angular_momentum_whichever_is_named() {
    let [wheel, frame] = [0, 1].map(BodyId::at_start);
    let motor = Some(JointMotor::new(fx(4.0), fx(50.0)));
    let played = Played::with(
        "seconds = 1\ngravity = [0, 0, 0]
        sphere = [{ name = 'wheel', radius = 1, mass = 1 }, { name = 'frame', radius = 1, mass = 3 }]
        joint = [{ body = 'wheel', other = 'frame', position = [0, 0, 0] }]",
        [(6, Command::SetMotor { body: frame, other: Some(wheel), motor })],
    );
    assert_within(played.spin("frame", 1.0), [0.0, 1.0, 0.0], 1e-3);
    assert_within(played.spin("wheel", 1.0), [0.0, -3.0, 0.0], 1e-3);
}

#[test]
fn a_joint_carries_a_weight_just_under_its_strength_and_drops_one_just_over() {
    let hung = |share: f64| {
        Played::new(&format!(
            "seconds = 1\nsphere = [{{ name = 'lamp', radius = 0.2, mass = 10 }}]
            joint = [{{ kind = 'ball', body = 'lamp', position = [0, 1, 0], break_force = {} }}]",
            98.1 * share
        ))
    };
    assert!(breaks(&hung(1.05)).is_empty());
    let dropped = hung(0.95);
    assert_eq!((breaks(&dropped), dropped.at(1.0).joints().count()), (vec![1], 0));
    assert_near(dropped.velocity("lamp", 1.0)[1], -9.81, 0.01);
}

#[test]
fn a_weld_holds_a_beam_level_unless_its_moment_is_too_much() {
    // The beam's weight acts 1 m from the weld.
    let welded = |share: f64| {
        Played::new(&format!(
            "seconds = 1\n{DOOR}\njoint = [{{ kind = 'fixed', body = 'door', position = [0, 0, 0], axis = [0, 0, 1], break_torque = {} }}]",
            12.0 * 9.81 * share
        ))
    };
    let held = welded(1.05);
    assert!(breaks(&held).is_empty());
    assert_within(held.position("door", 1.0), [1.0, 0.0, 0.0], 1e-3);
    assert_eq!(breaks(&welded(0.95)), [1]);
}

#[test]
fn what_smashes_a_weak_joint_is_slowed_only_by_the_mass_that_it_sets_free() {
    let played = Played::new(
        "seconds = 0.5\ngravity = [0, 0, 0]
        sphere = [
            { name = 'ram', radius = 0.5, mass = 90, restitution = 0, position = [-3, 0, 0], velocity = [10, 0, 0] },
            { name = 'post', radius = 0.5, mass = 10, restitution = 0 },
        ]
        joint = [{ kind = 'fixed', body = 'post', position = [0, 0, 0], break_force = 200 }]",
    );
    assert_eq!(breaks(&played).len(), 1);
    assert_near(90.0 * played.velocity("ram", 0.5)[0] + 10.0 * played.velocity("post", 0.5)[0], 900.0, 0.005);
}

#[test]
fn motors_stay_with_their_joints_as_others_come_and_go() {
    let played = Played::new(
        "seconds = 2\ngravity = [0, 0, 0]
        sphere = [
            { name = 'a', radius = 1, mass = 1, lock = ['x'] },
            { name = 'b', radius = 1, mass = 1, position = [5, 0, 0] },
            { name = 'c', radius = 1, mass = 1, position = [10, 0, 0] },
            { name = 'd', radius = 1, mass = 1, position = [15, 0, 0] },
        ]
        joint = [
            { body = 'b', position = [5, 0, 0], motor = { speed = 1, torque = 9 } },
            { body = 'c', position = [10, 0, 0], motor = { speed = 2, torque = 9 } },
            { body = 'd', position = [15, 0, 0], motor = { speed = 3, torque = 9 }, spawn_at = 0.5 },
        ]
        command = [
            { at = 1, prop = 'a', remove = true },
            { at = 1, prop = 'b', release = true, angular_velocity = [0, -1, 0] },
            { at = 1, prop = 'c', angular_velocity = [0, 0, 0] },
        ]",
    );
    assert_eq!(played.spin("d", 0.5), [0.0; 3]);
    assert_within(["b", "c", "d"].map(|name| played.spin(name, 2.0)[1]), [-1.0, 2.0, 3.0], 1e-3);
}

#[test]
fn joined_bodies_pass_through_each_other_unless_their_joint_says_that_they_collide() {
    // The door reaches the post after most of half a turn.
    let swing = |collide: bool| {
        let played = Played::new(&format!(
            "seconds = 4
            box = [{{ name = 'door', size = [2, 1, 0.1], mass = 12, position = [1, 0, 0] }},
                   {{ name = 'post', size = [0.5, 1, 0.5], mass = 500, position = [-1, 0, 0] }}]
            [[joint]]
            body = 'door'\nother = 'post'\nposition = [0, 0, 0]\ncollide = {collide}
            motor = {{ speed = 1, torque = 100 }}"
        ));
        played.spin("door", 4.0)[1] - played.spin("post", 4.0)[1]
    };
    assert_near(swing(false), 1.0, 0.01);
    assert!(swing(true).abs() < 0.01, "{}", swing(true));
}
