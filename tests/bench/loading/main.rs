//! Loads levels of 100,000 and 1,000,000 triangles from files, and drives on them.
//!
//! Each load runs in a process of its own, so that its peak memory can be read.

mod files;

use rewheel_core::import::Scenario;
use rewheel_core::vehicle::Input;
use rewheel_core::world::World;
use rewheel_tests::standard::{CELL, CIRCLING_SPEED, circling_places, hill_height};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

/// Cells along each side of the two levels; each cell is two triangles.
const CELLS: [u32; 2] = [224, 708];
const CARS: usize = 8;
/// Every figure is the least of so many.
const REPEATS: usize = 5;
const TICKS: usize = 600;

fn main() {
    if let [_, flag, file] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--load"
    {
        return report_a_load(file.as_ref());
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loading");
    fs::create_dir_all(&folder).unwrap();
    println!("{:<8}{:>9}{:>9}{:>9}{:>9}", "file", "triangles", "wall s", "CPU s", "peak MB");
    for format in ["obj", "glb", "meshopt", "draco"] {
        let [small, large] = CELLS.map(|cells| {
            let [wall, cpu, memory] = measure_loads(&write_scenario(&folder, format, cells, CELL));
            println!("{format:<8}{:>9}{wall:>9.3}{cpu:>9.3}{memory:>9.0}", 2 * cells * cells);
            [wall, cpu]
        });
        println!("{:<17}{:>8.1}×{:>8.1}×", "larger / smaller", large[0] / small[0], large[1] / small[1]);
    }

    let finer = CELL * f64::from(CELLS[0]) / f64::from(CELLS[1]);
    let levels = [(CELLS[0], CELL), (CELLS[1], CELL), (CELLS[1], finer)];
    let drives = levels.map(|(cells, cell)| Drive::record(&write_scenario(&folder, "glb", cells, cell)));
    let mut least = [f64::MAX; 3];
    for _ in 0..20 * REPEATS {
        least.iter_mut().zip(&drives).for_each(|(least, drive)| *least = least.min(drive.microseconds_a_tick()));
    }
    println!("\nA tick of {CARS} cars");
    for ((cells, cell), time) in levels.into_iter().zip(least) {
        println!("{:>9} triangles, {cell:.2} m cells{time:>8.1} µs{:>7.2}×", 2 * cells * cells, time / least[0]);
    }
    fs::remove_dir_all(folder).unwrap();
}

fn write_scenario(folder: &Path, format: &str, cells: u32, cell: f64) -> PathBuf {
    let hills = files::Hills { cells, cell };
    let (mesh, bytes) = match format {
        "obj" => ("hills.obj", hills.obj()),
        "meshopt" => ("hills.glb", hills.meshopt()),
        "draco" => ("hills.glb", hills.draco()),
        _ => ("hills.glb", hills.glb()),
    };
    fs::write(folder.join(mesh), bytes).unwrap();
    let cars = circling_places(CARS).map(|[x, z]| {
        let (y, speed) = (hill_height(x, z) + 0.05, CIRCLING_SPEED);
        let script = format!("[{{ at = 0, cruise = {speed}, steer = 0.43 }}]");
        format!("[[car]]\nmodel = 'sedan'\nposition = [{x}, {y}, {z}]\nspeed = {speed}\nscript = {script}\n")
    });
    let file = folder.join("hills.toml");
    fs::write(&file, format!("physics = 2\nmesh = [{{ file = '{mesh}' }}]\n{}", cars.collect::<String>())).unwrap();
    file
}

/// Wall time, CPU time and peak memory.
fn measure_loads(scenario: &Path) -> [f64; 3] {
    let mut least = [f64::NAN; 3];
    for _ in 0..REPEATS {
        let output = Command::new(env::current_exe().unwrap()).arg("--load").arg(scenario).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let figures = String::from_utf8(output.stdout).unwrap();
        least
            .iter_mut()
            .zip(figures.split_whitespace())
            .for_each(|(least, new)| *least = least.min(new.parse().unwrap()));
    }
    least
}

/// CPU time and memory come from Linux, and are not numbers elsewhere.
fn report_a_load(scenario: &Path) {
    let number_after = |file: &str, label: &str| {
        let text = fs::read_to_string(file).ok()?;
        text.split_once(label)?.1.split_whitespace().next()?.parse::<f64>().ok()
    };
    let cpu_seconds = || {
        // Yielding brings the kernel's count up to date.
        std::thread::yield_now();
        number_after("/proc/self/schedstat", "").map_or(f64::NAN, |nanoseconds| nanoseconds / 1e9)
    };
    let (cpu_before, clock) = (cpu_seconds(), Instant::now());
    let loaded = Scenario::load(scenario).unwrap();
    let (wall, cpu) = (clock.elapsed().as_secs_f64(), cpu_seconds() - cpu_before);
    assert_eq!(loaded.clean_up.dropped(), 0);
    let megabytes = number_after("/proc/self/status", "VmHWM:").map_or(f64::NAN, |kibibytes| kibibytes * 1024.0 / 1e6);
    println!("{wall} {cpu} {megabytes}");
}

/// A start and its inputs, so that timing it leaves the drivers out.
struct Drive {
    start: World,
    inputs: Vec<[Input; CARS]>,
}

impl Drive {
    fn record(scenario: &Path) -> Self {
        let mut scenario = Scenario::load(scenario).unwrap();
        let (start, mut inputs) = (scenario.world().unwrap(), vec![[Input::default(); CARS]; TICKS]);
        let mut world = start.clone();
        for inputs in &mut inputs {
            scenario.drivers.inputs(&world, inputs);
            world.step(inputs, &[]);
        }
        let circles = |speed: f64| (speed - CIRCLING_SPEED).abs() < 2.0;
        assert!(world.cars().all(|car| circles(car.speed().to_f64()) && car.pose().position.y.to_f64() > -1.0));
        Self { start, inputs }
    }

    fn microseconds_a_tick(&self) -> f64 {
        let (mut world, clock) = (self.start.clone(), Instant::now());
        self.inputs.iter().for_each(|inputs| world.step(inputs, &[]));
        clock.elapsed().as_secs_f64() * 1e6 / TICKS as f64
    }
}
