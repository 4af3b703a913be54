//! A scenario played with its drivers, events and recording, which roll back together.

use crate::recordings::{Run, short_drive};
use rewheel_core::events::Stage;
use rewheel_core::import::Scenario;
use rewheel_core::replay::{Verdict, verify};
use rewheel_core::runner::{Runner, Saved};
use rewheel_core::vehicle::Input;
use rewheel_core::world::Command;

fn saved(runner: &Runner) -> Saved {
    let mut saved = Saved::default();
    runner.save_into(&mut saved);
    saved
}

#[test]
fn wrong_turns_leave_no_trace_in_the_state_the_recording_or_the_confirmed_events() {
    let mut scenario = Scenario::demo();
    scenario.ticks = 600;
    let [mut straight, mut rolled] = [(); 2].map(|()| Runner::new(&scenario).unwrap());
    rolled.record();
    rolled.set_rollback_window(8);
    while !straight.is_over() {
        let before = saved(&rolled);
        rolled.command(Command::DespawnCar(rolled.world().car(1).unwrap().id()));
        (0..3).for_each(|_| rolled.step(&[]));
        rolled.restore(&before).unwrap();
        [&mut straight, &mut rolled].into_iter().for_each(|runner| runner.step(&[]));
    }
    let run = Run::of(&scenario);
    assert!(rolled.recording(false) == Some(run.writer().finish(&run.world)));
    let [straight, rolled] = [straight, rolled].map(|mut runner| {
        runner.take_news().events(Stage::Confirmed).filter(|event| event.tick < 590).copied().collect::<Vec<_>>()
    });
    assert!(straight.len() > 8 && straight == rolled);
}

#[test]
fn a_recording_begins_anew_at_a_state_that_it_does_not_pass_through() {
    let mut runner = Runner::new(&short_drive()).unwrap();
    runner.record();
    let start = saved(&runner);
    (0..20).for_each(|_| runner.step(&[]));
    let abandoned = saved(&runner);
    runner.restore(&start).unwrap();
    runner.command(Command::SetWorldPreset(0));
    (0..30).for_each(|_| runner.step(&[]));
    runner.restore(&abandoned).unwrap();
    runner.step(&[]);
    let report = verify(&runner.recording(false).unwrap());
    assert_eq!((report.verdict, report.from_state, report.ticks), (Verdict::Verified, Some(20), 21));
    assert!(runner.restore(&Saved::default()).is_err());
}

#[test]
fn an_input_drives_a_car_without_a_script_and_no_other() {
    let text =
        "plane = [{}]\ncar = [{ model = 'coupe' }, { model = 'coupe', position = [9, 0, 0], script = [{ at = 9 }] }]";
    let mut runner = Runner::new(&crate::recordings::scenario(text)).unwrap();
    runner.step(&[Input { throttle: 99, ..Input::default() }; 2]);
    assert_eq!(Vec::from_iter(runner.world().cars().map(|car| car.input().throttle)), [99, 0]);
}
