//! Runs a scenario through the plugin as fast as it goes, and prints the checksum that `rewheel run` prints. With
//! `--cost`, it compares the time of a tick in `FixedUpdate` with that of the library alone.
//!
//! ```sh
//! cargo run --release --example checksum -- assets/race.toml
//! ```

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rewheel::core::runner::Runner;
use bevy_rewheel::{RewheelPlugin, Simulation, StartScenario};
use std::path::Path;
use std::time::{Duration, Instant};

fn main() -> Result {
    let path = std::path::absolute(std::env::args().nth(1).ok_or("name a scenario")?)?;
    let folder = path.parent().unwrap_or(Path::new("/")).to_string_lossy().into_owned();
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder, ..default() };
    app.add_plugins((MinimalPlugins, bevy::log::LogPlugin::default(), assets, RewheelPlugin::default()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    let handle =
        app.world().resource::<AssetServer>().load(Path::new(path.file_name().ok_or("name a file")?).to_owned());
    app.insert_resource(StartScenario(handle));
    while app.world().contains_resource::<StartScenario>() {
        app.update();
    }
    let start = app.world().get_resource::<Simulation>().ok_or("it did not start")?.0.clone();
    if std::env::args().any(|argument| argument == "--cost") {
        print_cost(&mut app, &start);
        return Ok(());
    }
    while !app.world().resource::<Simulation>().is_over() {
        app.update();
    }
    println!("{}", app.world().resource::<Simulation>().world().checksum());
    Ok(())
}

fn print_cost(app: &mut App, start: &Runner) {
    const TICKS: u32 = 600;
    let microseconds = |step: &mut dyn FnMut()| {
        let began = Instant::now();
        (0..TICKS).for_each(|_| step());
        began.elapsed().as_secs_f64() * 1e6 / f64::from(TICKS)
    };
    let (mut plugin, mut library) = (f64::MAX, f64::MAX);
    for _ in 0..20 {
        app.insert_resource(Simulation(start.clone()));
        plugin = plugin.min(microseconds(&mut || app.world_mut().run_schedule(FixedUpdate)));
        let mut runner = start.clone();
        library = library.min(microseconds(&mut || runner.step(&[])));
    }
    println!("a tick: plugin {plugin:.1} µs, library {library:.1} µs, ratio {:.2}", plugin / library);
}
