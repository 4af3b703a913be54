//! The recorder, the clip library, playback, ghosts and diffs.

use crate::recordings::{Run, scenario, short_drive};
use rewheel_core::fx;
use rewheel_core::math::Fx;
use rewheel_core::replay::{
    CarReplay, Cause, Clip, ClipLibrary, Difference, Ghost, LibraryError, Limits, Mode, Playback, Reader, Recorder,
    Resimulation, Verdict, diff, save_state, verify,
};
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;

fn fresh_world() -> World {
    let scenario = short_drive();
    World::new(scenario.definitions, &scenario.start).unwrap()
}

fn weaving(tick: u32) -> [Input; 1] {
    [Input { throttle: 200, steer: (tick % 90) as i16 * 100 - 4000, ..Input::default() }]
}

fn drive(recorder: &mut Recorder, world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| recorder.step(world, &weaving(world.tick()), &[]));
}

/// Ticks 77 to 227 of a drive, and the world at their end.
fn recorded() -> (Recorder, World) {
    let (mut recorder, mut world) = (Recorder::default(), fresh_world());
    drive(&mut recorder, &mut world, 77);
    recorder.record(&world);
    assert_eq!(recorder.mode(), Mode::Recording);
    drive(&mut recorder, &mut world, 150);
    recorder.stop(&world).unwrap();
    (recorder, world)
}

fn clip_of(run: &Run) -> Clip {
    Clip::from_bytes(run.bytes(), None).unwrap()
}

#[test]
fn a_clip_from_the_middle_of_a_run_verifies_and_says_where_it_began() {
    let (recorder, world) = recorded();
    let clip = recorder.last_clip().unwrap();
    let report = verify(&clip.to_bytes());
    assert_eq!((report.from_state, report.ticks, report.checksum), (Some(77), 227, Some(world.checksum())));
    assert_eq!(verify(&clip.to_thin_bytes()).verdict, Verdict::Unsupported);
    assert!(Clip::from_bytes(clip.to_thin_bytes(), Some(world.definitions())).is_ok());
}

#[test]
fn a_playing_clip_overrides_the_player_and_then_hands_control_back() {
    let (mut recorder, mut world) = recorded();
    let (end, braking) = (world.checksum(), [Input { brake: 255, ..Input::default() }]);
    drive(&mut recorder, &mut world, 40);
    assert!(recorder.play_last(&mut world));
    assert_eq!((recorder.mode(), world.tick()), (Mode::Playing, 77));
    (0..150).for_each(|_| recorder.step(&mut world, &braking, &[]));
    assert_eq!((recorder.mode(), world.checksum()), (Mode::Neutral, end));
    recorder.step(&mut world, &braking, &[]);
    assert_eq!(world.car(0).unwrap().input(), braking[0]);
}

#[test]
fn stopping_a_clip_hands_control_back_where_it_stands() {
    let (mut recorder, mut world) = recorded();
    recorder.play_last(&mut world);
    drive(&mut recorder, &mut world, 10);
    assert!(recorder.stop(&world).is_none());
    recorder.step(&mut world, &[], &[]);
    assert_eq!((world.tick(), world.car(0).unwrap().input()), (88, Input::default()));
}

#[test]
fn a_clip_of_other_content_is_refused_and_changes_nothing() {
    let other = clip_of(&Run::of(&scenario("seconds = 1\n[[plane]]\n[[car]]\nmodel = 'sedan'")));
    let (mut recorder, mut world) = (Recorder::default(), fresh_world());
    assert!(!recorder.play_last(&mut world));
    recorder.record(&world);
    assert!(recorder.play(&other, &mut world).is_err());
    assert_eq!((recorder.mode(), world.checksum()), (Mode::Recording, fresh_world().checksum()));
}

#[test]
fn restoring_the_world_while_recording_ends_the_clip_where_it_was_still_true() {
    let (mut recorder, mut world) = (Recorder::default(), fresh_world());
    let start = world.save();
    recorder.record(&world);
    drive(&mut recorder, &mut world, 70);
    world.restore(&start).unwrap();
    drive(&mut recorder, &mut world, 5);
    let report = verify(&recorder.last_clip().unwrap().to_bytes());
    assert_eq!((recorder.mode(), report.verdict, report.ticks), (Mode::Neutral, Verdict::Incomplete, 70));
}

#[test]
fn seeking_either_way_gives_the_runs_own_state_and_inputs() {
    let run = Run::of(&short_drive());
    let mut playback = Playback::load(&clip_of(&run)).unwrap();
    for tick in [300, 1, 60, 61, 59, 240, 241, 120, 299] {
        playback.seek(tick);
        let step = &run.steps[tick as usize - 1];
        assert_eq!((playback.world().checksum(), &playback.tick().inputs), (step.checksum, &step.inputs));
    }
    playback.seek(0);
    assert_eq!(playback.world().checksum(), fresh_world().checksum());
    playback.seek(u32::MAX);
    assert!(playback.is_at_end());
}

#[test]
fn playback_keeps_time_at_any_speed_and_stands_still_when_paused() {
    let mut playback = Playback::load(&clip_of(&Run::of(&short_drive()))).unwrap();
    let mut after_a_second = |speed: Fx, paused: bool| {
        playback.set_speed(speed);
        playback.set_paused(paused);
        let mut seen = 0;
        (0..128).for_each(|_| playback.advance(Fx::ratio(1, 128), |_| seen += 1));
        (playback.world().tick(), playback.fraction(), seen)
    };
    assert_eq!(after_a_second(fx!(1), false), (60, fx!(0), 60));
    assert_eq!(after_a_second(fx!(1), true), (60, fx!(0), 0));
    assert_eq!(after_a_second(fx!(0.125), false), (67, fx!(0.5), 7));
    assert_eq!(after_a_second(fx!(3), false), (247, fx!(0.5), 180));
    assert_eq!(after_a_second(fx!(-2), false), (127, fx!(0.5), 0));
    assert_eq!(after_a_second(Fx::MAX, false).0, 300);
    assert_eq!(after_a_second(Fx::MIN, false).0, 0);
}

#[test]
fn a_forged_clip_does_not_load() {
    let mut run = Run::of(&short_drive());
    run.steps[99].inputs[0].throttle = 0;
    assert_eq!(Playback::load(&clip_of(&run)).err().unwrap().tick, Some(100));
}

/// A coupe at full throttle, `run_up` metres before the start line of a straight stage.
fn stage(run_up: u32, keys: &str) -> Run {
    Run::of(&scenario(&format!(
        "seconds = 4\n{keys}\nplane = [{{}}]\n\
         course = {{ closed = false, checkpoint = [{{ position = [0, 0, 0] }}, {{ position = [0, 0, 500] }}] }}\n\
         car = [{{ model = 'coupe', position = [0, 0, -{run_up}], script = [{{ at = 0, throttle = 1 }}] }}]"
    )))
}

#[test]
fn an_aligned_ghost_crosses_the_start_line_in_the_tick_asked_for() {
    let mut ghost = Ghost::new(&clip_of(&stage(5, "")), 0).unwrap();
    // Far earlier and far later than it crosses by itself.
    for live_tick in [10, 200] {
        assert!(ghost.align_at_start_line(live_tick));
        let mut live = fresh_world();
        while live.tick() < live_tick + 5 {
            live.step(&[], &[]);
            ghost.follow(&live);
            assert_eq!(ghost.car().unwrap().pose().position.z.is_positive(), live.tick() >= live_tick);
        }
    }
    assert!(!Ghost::new(&clip_of(&stage(400, "")), 0).unwrap().align_at_start_line(10));
}

#[test]
fn a_ghost_knows_another_level_from_other_rules_and_cars() {
    let ghost = Ghost::new(&clip_of(&stage(5, "")), 0).unwrap();
    assert!(ghost.is_on_level_of(&stage(9, "tick_rate = 30\nrules = { contact = false }").world));
    assert!(ghost.is_on_level_of(&fresh_world()));
    assert!(!ghost.is_on_level_of(&scenario("plane = [{ position = [0, -1, 0] }]").world().unwrap()));
    let other_gates =
        "plane = [{}]\ncourse = { closed = false, checkpoint = [{ position = [0, 0, 0] }, { position = [90, 0, 0] }] }";
    assert!(!ghost.is_on_level_of(&scenario(other_gates).world().unwrap()));
}

#[test]
fn the_library_never_takes_one_clip_for_another_whose_name_differs_in_case() {
    let folder = tempfile::tempdir().unwrap();
    let library = ClipLibrary::new(folder.path());
    let clip = clip_of(&Run::of(&short_drive()));
    library.save_as("Öval", &clip).unwrap();
    library.save_as("other", &clip).unwrap();
    assert!(matches!(library.save_as("öVAL", &clip), Err(LibraryError::Taken(name)) if name == "Öval"));
    assert!(matches!(library.rename("other", "ÖVAL"), Err(LibraryError::Taken(_))));
    assert!(matches!(library.rename("other", "other"), Err(LibraryError::Taken(_))));
    assert!(matches!(library.delete("öval"), Err(LibraryError::Missing(_))));
    library.rename("other", "Other").unwrap();
    assert_eq!(library.list().unwrap(), ["Other", "Öval"]);

    std::fs::write(folder.path().join("0_COUPE.RWR"), "").unwrap();
    assert_eq!(library.save(&clip).unwrap(), "1_coupe");
}

#[test]
fn a_ghost_drives_its_own_line_whatever_the_live_car_does() {
    let run = Run::of(&short_drive());
    let (mut ghost, mut live) = (Ghost::new(&clip_of(&run), 0).unwrap(), fresh_world());
    let mut wait = |ticks: u32, ghost: &mut Ghost| {
        for _ in 0..ticks {
            live.step(&[], &[]);
            ghost.follow(&live);
        }
        live.clone()
    };
    let parked = wait(320, &mut ghost);
    assert!(ghost.is_at_end());
    assert_eq!(ghost.car().unwrap().pose(), run.world.car(0).unwrap().pose());
    ghost.restart(&parked);
    wait(100, &mut ghost);
    assert_eq!(ghost.car().unwrap().input(), run.steps[99].inputs[0]);
    assert!(Ghost::new(&clip_of(&run), 1).is_err());
}

#[test]
fn a_clip_on_a_live_car_is_exact_from_the_same_spawn_while_nothing_touches_it() {
    let run = Run::of(&short_drive());
    let shared = scenario("[[plane]]\n[[car]]\nmodel = 'coupe'\nposition = [500, 0, 0]\n[[car]]\nmodel = 'coupe'");
    let mut live = World::new(shared.definitions, &shared.start).unwrap();
    for input in CarReplay::new(&clip_of(&run), 0).unwrap() {
        live.step(&[weaving(live.tick())[0], input], &[]);
    }
    assert_eq!(live.car(1).unwrap().pose(), run.world.car(0).unwrap().pose());
}

#[test]
fn a_placed_live_car_follows_a_clip_from_the_middle_of_a_run_closely() {
    let ((recorder, recorded), mut live) = (recorded(), fresh_world());
    let replay = CarReplay::new(recorder.last_clip().unwrap(), 0).unwrap();
    let mut placement = replay.placement(live.car(0).unwrap().id());
    for input in replay {
        live.step(&[input], placement.take().as_slice());
    }
    let [ours, theirs] = [&live, &recorded].map(|world| world.car(0).unwrap().pose().position);
    assert!(ours.distance(theirs) < theirs.length() / 10, "{ours:?} is far from {theirs:?}");
}

#[test]
fn the_library_saves_lists_loads_renames_and_deletes() {
    let folder = tempfile::tempdir().unwrap();
    let (library, (recorder, world)) = (ClipLibrary::new(folder.path().join("clips")), recorded());
    let clip = recorder.last_clip().unwrap();
    assert!(library.list().unwrap().is_empty());
    assert_eq!(library.save(clip).unwrap(), "0_coupe");
    library.save_as("9_best", clip).unwrap();
    assert_eq!(library.save(clip).unwrap(), "10_coupe");
    library.rename("0_coupe", "Mülheim v1.2").unwrap();
    library.delete("9_best").unwrap();
    assert_eq!(library.list().unwrap(), ["10_coupe", "Mülheim v1.2"]);
    assert_eq!(library.load("Mülheim v1.2", None).unwrap().summary().claimed_checksum(), Some(world.checksum()));
    assert!(matches!(library.rename("10_coupe", "Mülheim v1.2"), Err(LibraryError::Taken(_))));
    assert!(matches!(library.save_as("10_coupe", clip), Err(LibraryError::Taken(_))));
    assert!(matches!(library.load("9_best", None), Err(LibraryError::Missing(_))));
}

#[test]
fn no_name_reaches_outside_the_librarys_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (library, outside) = (ClipLibrary::new(folder.path().join("clips")), folder.path().join("outside"));
    let clip = clip_of(&Run::of(&scenario("seconds = 1\n[[plane]]\n[[car]]\nmodel = 'coupe'")));
    library.save_as("inside", &clip).unwrap();
    std::fs::write(outside.with_extension("rwr"), clip.to_bytes()).unwrap();
    for name in ["../outside", outside.to_str().unwrap(), "..", "", "a\\b", "c:d", "nul", "a\0", &"x".repeat(201)] {
        let attempts = [
            library.save_as(name, &clip),
            library.rename("inside", name),
            library.delete(name),
            library.load(name, None).map(drop),
        ];
        assert!(attempts.iter().all(|attempt| matches!(attempt, Err(LibraryError::BadName(_)))), "{name:?}");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outside.with_extension("rwr"), folder.path().join("clips/link.rwr")).unwrap();
        assert!(library.load("link", None).is_err() && library.save_as("link", &clip).is_err());
    }
    assert_eq!(library.list().unwrap(), ["inside"]);
}

fn compared(a: Vec<u8>, b: Vec<u8>) -> Option<Difference> {
    let open = |bytes| Resimulation::new(Reader::open(bytes, &Limits::default()).unwrap(), None).unwrap();
    diff([a, b].map(open), |_| {}).unwrap()
}

fn nudged_at(tick: u32) -> Run {
    Run::steered(&short_drive(), |world, inputs, _| inputs[0].steer += if world.tick() == tick { 500 } else { 0 })
}

#[test]
fn a_diff_names_the_tick_the_input_and_the_fields() {
    let plain = Run::of(&short_drive()).bytes();
    assert_eq!(compared(plain.clone(), plain.clone()).unwrap().tick, None);
    let found = compared(plain, nudged_at(200).bytes()).unwrap();
    assert_eq!((found.tick, found.inputs_tick, found.cause), (Some(201), Some(201), Some(Cause::Inputs)));
    assert_eq!(found.inputs[0].path, "inputs[0].steer");
    assert!(found.fields.iter().any(|field| field.path == "cars[0].wheels[1].spin"), "{:?}", found.fields);
}

#[test]
fn a_diff_tells_which_machine_simulated_differently() {
    let honest = Run::of(&short_drive());
    let mut faulty = honest.clone();
    faulty.steps[150..].iter_mut().for_each(|step| step.checksum.0 ^= 1);
    let found = compared(honest.bytes(), faulty.bytes()).unwrap();
    assert_eq!((found.tick, found.cause, found.departures), (Some(151), Some(Cause::Simulation), [None, Some(151)]));
    assert_eq!(compared(faulty.bytes(), faulty.bytes()).unwrap().tick, None);
}

#[test]
fn saved_states_are_compared_with_each_other_and_with_recordings() {
    let (plain, nudged) = (Run::of(&short_drive()), nudged_at(200));
    let state = |world: &World| save_state(world.definitions(), &world.save());
    assert_eq!(compared(state(&plain.world), plain.bytes()).unwrap().tick, None);
    for other in [state(&nudged.world), nudged.bytes()] {
        let found = compared(state(&plain.world), other).unwrap();
        assert_eq!((found.tick, found.cause), (Some(300), Some(Cause::Start)));
        assert!(!found.fields.is_empty());
    }
    assert_eq!(compared(state(&plain.world), state(&fresh_world())), None);
}
