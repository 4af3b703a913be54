//! Determinism on random scenes, inputs, commands and rollbacks, under the overflow trap.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use rewheel_core::body::PropDef;
use rewheel_core::collision::Trigger;
use rewheel_core::geometry::Part;
use rewheel_core::math::Vec3;
use rewheel_core::replay::{Limits, Reader, Resimulation, diff, diff_states};
use rewheel_core::solver::{JointKind, JointSpawn};
use rewheel_core::testing::{Breach, Kit, Property, commands, extreme_scenes, extreme_scenes_in};
use rewheel_core::vehicle::CarDef;
use rewheel_core::world::{BodyId, Command, Definitions, Edition, EventKind, Snapshot};
use rewheel_tests::{Gadgets, Scene, at};
use std::collections::HashMap;
use std::mem::discriminant;

/// Trials for each property, unless `PROPTEST_CASES` is set.
const CASES: u32 = 24;
const FAILURES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/failures");

pub fn kit() -> Kit {
    Kit::new(Definitions::new).cases(CASES).folder(FAILURES)
}

#[test]
fn the_same_inputs_give_the_same_state() {
    kit().check(Property::SameInputs).unwrap();
}

#[test]
fn any_rollback_schedule_equals_a_straight_run() {
    kit().cases(4 * CASES).check(Property::Rollback).unwrap();
}

#[test]
fn dropping_all_scratch_changes_nothing() {
    kit().check(Property::Scratch).unwrap();
}

#[test]
fn every_state_survives_bytes_and_a_fresh_world() {
    kit().check(Property::Snapshot).unwrap();
}

#[test]
fn a_recording_of_any_run_verifies() {
    kit().check(Property::Recording).unwrap();
}

#[test]
fn a_games_own_component_keeps_every_property() {
    Kit::for_component(Gadgets::default()).cases(CASES / 2).folder(FAILURES).assert_all();
}

#[test]
fn settings_at_the_edges_of_their_ranges_never_overflow_and_leave_valid_states() {
    kit().scenes(extreme_scenes(40)).check(Property::Snapshot).unwrap();
    kit().scenes(extreme_scenes_in(Edition::NEWEST, 40)).check(Property::Snapshot).unwrap();
}

/// In this pile-up, a panel of 8 kg is hinged to the level 317 m from where it lies.
#[test]
fn a_small_body_that_flutters_on_a_long_arm_never_overflows() {
    let mut reader = Reader::open(&include_bytes!("far-hinge.rwr")[..], &Limits::default()).unwrap();
    let definitions = reader.definitions(None).unwrap();
    let mut world = reader.origin(&definitions).unwrap().world(definitions).unwrap();
    while let Some(tick) = reader.next_tick().unwrap() {
        world.step(&tick.inputs, &tick.commands);
    }
    assert_eq!(world.joints().count(), 1);
    for _ in 0..90 {
        world.step(&[], &[]);
        Snapshot::from_bytes(&world.save().to_bytes(), world.definitions()).unwrap();
    }
}

#[test]
#[should_panic(expected = "overflow")]
#[cfg(debug_assertions)]
fn the_overflow_trap_is_set() {
    std::hint::black_box(rewheel_core::math::Fx::MAX).squared();
}

#[test]
fn every_kind_of_command_is_both_obeyed_and_refused_and_a_refusal_changes_nothing() {
    obey_and_refuse_commands(Edition::Physics1, 19);
    obey_and_refuse_commands(Edition::Physics2, 38);
}

fn obey_and_refuse_commands(edition: Edition, kinds: usize) {
    let mut car = CarDef::default();
    car.fuel = Some(Default::default());
    let mut electric = car.clone();
    (electric.fuel, electric.motor, electric.battery) = (None, Some(Default::default()), Some(Default::default()));
    let swing = JointSpawn::new(BodyId::at_start(1), None, JointKind::Ball { swing: None }, Vec3::ZERO, Vec3::Y);
    let scene =
        Scene::empty_in(edition).car(car, at([0.0; 3]), 5.0).loose_box([1.0; 3], 10.0, [20.0; 3]).command(swing);
    let door = JointSpawn::new(BodyId::at_start(0), None, JointKind::Hinge { limits: None }, Vec3::ZERO, Vec3::Y);
    let scene = scene.command(door).prop(PropDef::new(Part::default(), None), at([-20.0; 3]), [0.0; 3]).with(|scene| {
        scene.content.add_component(&Gadgets::default());
        scene.content.triggers.push(Trigger::default());
        scene.content.rules.seats = if edition == Edition::Physics1 { 0 } else { 2 };
    });
    let start = if edition == Edition::Physics1 { scene } else { scene.car(electric, at([9.0; 3]), 0.0) }.world();
    let (orders, mut runner, mut seen) = (commands(), TestRunner::deterministic(), HashMap::new());
    for _ in 0..400 * edition.physics() {
        let given = [(); 8].map(|()| orders.new_tree(&mut runner).unwrap().current().command(&start));
        let (mut all, mut sifted, mut obeyed) = (start.clone(), start.clone(), Vec::new());
        all.step(&[], &given);
        for (command, given) in (0..).zip(given) {
            let refused = all.events().iter().any(|event| event.kind == EventKind::CommandRefused { command });
            seen.entry(discriminant(&given)).or_insert([0; 2])[usize::from(refused)] += 1;
            obeyed.extend((!refused).then_some(given));
        }
        sifted.step(&[], &obeyed);
        assert_eq!(diff_states(&all.save(), &sifted.save()), []);
        Snapshot::from_bytes(&all.save().to_bytes(), all.definitions()).unwrap();
    }
    assert!(seen.len() >= kinds && seen.values().flatten().all(|&count| count > 0), "{seen:?}");
}

#[test]
fn random_commands_vary_every_option_of_a_spawn() {
    let (world, orders, mut runner) =
        (Scene::empty().car(CarDef::default(), at([0.0; 3]), 0.0).world(), commands(), TestRunner::deterministic());
    let spawn = |_| match orders.new_tree(&mut runner).unwrap().current().command(&world) {
        Command::SpawnCar(spawn) => Some(spawn),
        _ => None,
    };
    let spawns: Vec<_> = (0..500).filter_map(spawn).collect();
    assert!(spawns.iter().any(|spawn| spawn.speed != spawns[0].speed));
    assert!(spawns.iter().any(|spawn| spawn.behavior != spawns[0].behavior));
    assert!(spawns.iter().any(|spawn| spawn.enable != spawns[0].enable));
    assert!(spawns.iter().any(|spawn| spawn.towed_by != spawns[0].towed_by));
    assert!(spawns.iter().any(|spawn| spawn.upgrades != spawns[0].upgrades));
}

#[test]
fn a_planted_fault_shrinks_names_its_tick_and_field_and_leaves_states_to_compare() {
    let failure = kit().ticks(20).check_own("planted", |run| {
        let mut world = run.fresh_world()?;
        run.steps.iter().try_for_each(|step| {
            let stray = (world.tick() == 6).then(|| Command::SetWorldPreset(u8::from(world.preset() == 0)));
            world.step(&step.inputs, &[&step.commands[..], stray.as_slice()].concat());
            Breach::unless_equal(&step.after, &world.save())
        })
    });
    let failure = failure.unwrap_err();
    let (breach, trial) = (&failure.breach, &failure.trial);
    assert_eq!((breach.tick, trial.ticks, trial.inputs.len(), trial.scene.start.commands.len()), (7, 7, 0, 1));
    assert!(breach.fields.iter().any(|field| field.path == "preset"), "{failure}");
    let states = [1, 2].map(|index| std::fs::read(&failure.files.as_ref().unwrap()[index]).unwrap());
    let open = |bytes| Resimulation::new(Reader::open(bytes, &Limits::default()).unwrap(), None).unwrap();
    let difference = diff([open(&states[0][..]), open(&states[1][..])], |_| {}).unwrap().unwrap();
    assert_eq!((difference.tick, &difference.fields), (Some(7), &breach.fields));
}

#[test]
fn every_ready_made_property_that_bakes_twice_fails_on_content_that_depends_on_a_counter() {
    let counter = std::cell::Cell::new(0);
    let fickle = Kit::new(move |mut content| {
        counter.set(counter.get() + 1);
        content.rules.finish_timeout = rewheel_core::math::Fx::from_int(counter.get());
        Definitions::new(content)
    });
    let fickle = fickle.ticks(3).folder(concat!(env!("CARGO_TARGET_TMPDIR"), "/fickle"));
    for property in [Property::SameInputs, Property::Rollback, Property::Scratch, Property::Snapshot] {
        assert_eq!(fickle.check(property).unwrap_err().breach.tick, 1);
    }
}
