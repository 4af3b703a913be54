//! A scenario played with its drivers, events and recording, which roll back together.

use crate::recordings::{Run, short_drive};
use rewheel_core::events::Stage;
use rewheel_core::import::{Saved, Scenario, Simulation};
use rewheel_core::replay::{Verdict, verify};
use rewheel_core::vehicle::Input;
use rewheel_core::world::Command;

fn saved(simulation: &Simulation) -> Saved {
    let mut saved = Saved::default();
    simulation.save_into(&mut saved);
    saved
}

#[test]
fn wrong_turns_leave_no_trace_in_the_state_the_recording_or_the_confirmed_events() {
    let mut scenario = Scenario::demo();
    scenario.ticks = 600;
    let [mut straight, mut rolled] = [(); 2].map(|()| Simulation::new(&scenario).unwrap());
    rolled.record();
    rolled.set_rollback_window(8);
    while !straight.is_over() {
        let before = saved(&rolled);
        rolled.command(Command::DespawnCar(rolled.world().car(1).unwrap().id()));
        (0..3).for_each(|_| rolled.step(&[]));
        rolled.restore(&before).unwrap();
        [&mut straight, &mut rolled].into_iter().for_each(|simulation| simulation.step(&[]));
    }
    let run = Run::of(&scenario);
    assert!(rolled.recording(false) == Some(run.writer().finish(&run.world)));
    let [straight, rolled] = [straight, rolled].map(|mut simulation| {
        simulation.take_news().events(Stage::Confirmed).filter(|event| event.tick < 590).copied().collect::<Vec<_>>()
    });
    assert!(straight.len() > 8 && straight == rolled);
}

#[test]
fn a_recording_begins_anew_at_a_state_that_it_does_not_pass_through() {
    let mut simulation = Simulation::new(&short_drive()).unwrap();
    simulation.record();
    let start = saved(&simulation);
    (0..20).for_each(|_| simulation.step(&[]));
    let abandoned = saved(&simulation);
    simulation.restore(&start).unwrap();
    simulation.command(Command::SetWorldPreset(0));
    (0..30).for_each(|_| simulation.step(&[]));
    simulation.restore(&abandoned).unwrap();
    simulation.step(&[]);
    let report = verify(&simulation.recording(false).unwrap());
    assert_eq!((report.verdict, report.from_state, report.ticks), (Verdict::Verified, Some(20), 21));
    assert!(simulation.restore(&Saved::default()).is_err());
}

#[test]
fn an_input_drives_a_car_without_a_script_and_no_other() {
    let text =
        "plane = [{}]\ncar = [{ model = 'coupe' }, { model = 'coupe', position = [9, 0, 0], script = [{ at = 9 }] }]";
    let mut simulation = Simulation::new(&crate::recordings::scenario(text)).unwrap();
    simulation.step(&[Input { throttle: 99, ..Input::default() }; 2]);
    assert_eq!(Vec::from_iter(simulation.world().cars().map(|car| car.input().throttle)), [99, 0]);
}
