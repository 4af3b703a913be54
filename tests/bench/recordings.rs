//! How quickly recordings verify and seek, how much memory that takes, and how large they are.
//!
//! `cargo bench -p rewheel-bench --bench recordings`. Times are the least of several tries.

use peak_alloc::PeakAlloc;
use rewheel_core::import::Scenario;
use rewheel_core::math::{Fx, Random};
use rewheel_core::replay::{Clip, Playback, Verdict, Verifier, verify, verify_files};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

const MINUTE: u32 = 60 * 60;
const HOUR: u32 = 60 * MINUTE;

/// AI cars that lap the built-in circuit for `ticks`. `hands` gets car 0's input before the world does.
fn race(cars: usize, ticks: u32, thin: bool, mut hands: impl FnMut(&mut Input)) -> Vec<u8> {
    let text =
        format!("physics = 2\n[track]\nfile = 'demo'\nlaps = 10000\n{}", "[[car]]\nmodel = 'coupe'\n".repeat(cars));
    let mut runner = Runner::new(&Scenario::from_toml(&text, "").unwrap()).unwrap().without_news();
    let mut writer = runner.writer(thin);
    for _ in 0..ticks {
        runner.step_with(&[], |world, inputs, commands| {
            hands(&mut inputs[0]);
            world.step(inputs, commands);
        });
        runner.write_last_step(&mut writer);
    }
    let world = runner.world();
    let laps = world.cars().map(|car| car.laps().count()).max().unwrap();
    assert!(thin || laps as u32 >= ticks / (3 * MINUTE), "the cars must keep racing, but drove {laps} laps");
    writer.finish(world)
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn least(tries: usize, mut work: impl FnMut()) -> f64 {
    (0..tries).map(|_| seconds(&mut work)).fold(f64::INFINITY, f64::min)
}

fn speed(folder: &Path) {
    let recording = race(1, 5 * MINUTE, false, |_| {});
    let time = least(20, || assert_eq!(verify(&recording).verdict, Verdict::Verified));
    println!("one car, 5 minutes, content baked anew: verified {:.0} times faster than real time", 300.0 / time);

    let path = folder.join("five-minutes.rwr");
    std::fs::write(&path, recording).unwrap();
    let batch = |jobs: usize| {
        let paths = std::iter::repeat_n(path.clone(), 20);
        let _: ControlFlow<()> =
            verify_files(&Verifier::default(), paths, jobs.try_into().unwrap(), drop, |_, report| {
                assert_eq!(report.verdict, Verdict::Verified);
                ControlFlow::Continue(())
            });
    };
    let tries = (0..7).map(|_| [1, 2].map(|jobs| seconds(|| batch(jobs))));
    let [one, two] = tries.fold([f64::INFINITY; 2], |best, times| [0, 1].map(|jobs| best[jobs].min(times[jobs])));
    println!("a batch of 20: {one:.2} s on one thread, {two:.2} s on two, {:.2} times as fast", one / two);
}

fn seeking() {
    let clip = Clip::from_bytes(race(8, HOUR, false, |_| {}), None).unwrap();
    let (before, began) = (MEMORY.current_usage(), Instant::now());
    let mut playback = Playback::load(&clip).unwrap();
    let (loading, megabytes) = (began.elapsed().as_secs_f64(), (MEMORY.current_usage() - before) as f64 / 1e6);
    // The tick of each keyframe is the furthest from the keyframe before.
    let slowest = (1..=HOUR / 60).map(|second| {
        let mut seek = || {
            playback.seek(if second > 10 { 0 } else { HOUR });
            seconds(|| playback.seek(second * 60))
        };
        seek().min(seek()).min(seek())
    });
    let slowest = slowest.fold(0.0, f64::max) * 1e3;
    println!(
        "an hour of 8 cars: loaded in {loading:.1} s with {megabytes:.0} MB of keyframes; slowest seek {slowest:.1} ms"
    );
}

fn memory(folder: &Path) {
    for hours in [1, 10] {
        let path = folder.join("long.rwr");
        std::fs::write(&path, race(1, hours * HOUR, false, |_| {})).unwrap();
        let before = MEMORY.current_usage();
        let (mut verifier, mut while_simulating) = (Verifier::default(), 0);
        MEMORY.reset_peak_usage();
        let report = verifier.verify_file(&path, &mut |_, _| while_simulating = MEMORY.current_usage() - before);
        assert_eq!(report.verdict, Verdict::Verified);
        println!(
            "verifying {hours:>2} h ({:.1} MB on disk): at most {:.2} MB of memory with the content, {:.2} MB at the end",
            path.metadata().unwrap().len() as f64 / 1e6,
            (MEMORY.peak_usage() - before) as f64 / 1e6,
            while_simulating as f64 / 1e6,
        );
    }
}

fn size() {
    let report = |controls: &str, hands: &mut dyn FnMut(&mut Input)| {
        println!("thin, {controls}: {:.1} kB a car-minute", race(1, 2 * MINUTE, true, hands).len() as f64 / 2e3);
    };
    let mut random = Random::new(1);
    let mut within = |most: i32| random.between(Fx::from_int(-most), Fx::from_int(most)).round();
    report("the AI's controls", &mut |_| {});
    report("analogue, with ±1% of noise on steering and both pedals at every tick", &mut |input| {
        input.steer = input.steer.saturating_add(within(328) as i16);
        for pedal in [&mut input.throttle, &mut input.brake] {
            *pedal = (i32::from((*pedal).clamp(3, 252)) + within(3)) as u8;
        }
    });
    let (mut keys, mut tick) = (Input::default(), 0);
    report("a keyboard, with ten keys pressed or released a second", &mut |input| {
        tick += 1;
        match (tick % 6, within(2)) {
            (0, -2) => keys.brake = !keys.brake,
            (0, 0) => keys.throttle = !keys.throttle,
            (0, side) => keys.steer = if keys.steer == 0 { i16::MAX * side.signum() as i16 } else { 0 },
            _ => {}
        }
        *input = keys;
    });
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    size();
    speed(folder.path());
    seeking();
    memory(folder.path());
}
