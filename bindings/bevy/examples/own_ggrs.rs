//! Rewheel's world inside a game's own bevy_ggrs schedule, beside state of the game's own. It runs ggrs's sync test,
//! which rolls every frame back and compares checksums.
//!
//! ```sh
//! cargo run --release --features window --example own_ggrs
//! ```

mod shared;

use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LoadWorld, LoadWorldSystems, LocalInputs, RollbackFrameCount, SaveWorld, SaveWorldSystems};
use bevy_rewheel::core::import::Scenario;
use bevy_rewheel::core::runner::Saved;
use bevy_rewheel::core::vehicle::Input;
use bevy_rewheel::{Controls, RewheelPlugin, Simulation};

type Config = GgrsConfig<Input>;

/// How many frames ggrs may roll back.
const WINDOW: usize = 8;
const TEST_FRAMES: i32 = 600;

/// The simulation at each frame that ggrs may ask for. Saving into these allocates nothing.
#[derive(Resource, Default)]
struct History([Saved; WINDOW + 2]);

impl History {
    fn at(&mut self, frame: &RollbackFrameCount) -> &mut Saved {
        &mut self.0[frame.0 as usize % (WINDOW + 2)]
    }
}

/// State of the game's own, which bevy_ggrs rolls back by itself: the ticks that the player has spent above 10 m/s.
#[derive(Resource, Clone, Copy, Default, Hash)]
struct Score(u32);

fn main() -> Result<AppExit> {
    let mut app = shared::app();
    add_game(&mut app)?;
    app.add_systems(Update, |frame: Res<RollbackFrameCount>, mut exit: MessageWriter<AppExit>| {
        if frame.0 >= TEST_FRAMES && !cfg!(feature = "window") {
            println!("{TEST_FRAMES} frames were each simulated several times, with one result");
            exit.write(AppExit::Success);
        }
    });
    Ok(app.run())
}

fn add_game(app: &mut App) -> Result {
    let mut simulation = Simulation::new(&Scenario::from_toml(include_str!("../assets/race.toml"), "")?)?;
    simulation.set_rollback_window(WINDOW as u32);
    let session = SessionBuilder::<Config>::new()
        .with_num_players(1)?
        .with_max_prediction_window(WINDOW)
        .with_check_distance(4)
        .add_player(PlayerType::Local, 0)?
        .start_synctest_session()?;
    let mut rewheel = RewheelPlugin::default();
    rewheel.is_stepped_by_game = true;
    app.add_plugins((rewheel, GgrsPlugin::<Config>::default()))
        .insert_resource(RollbackFrameRate(60))
        .insert_resource(Session::SyncTest(session))
        .insert_resource(simulation)
        .init_resource::<History>()
        .init_resource::<Score>()
        .rollback_resource_with_copy::<Score>()
        .checksum_resource_with_hash::<Score>()
        .checksum_resource::<Simulation>(|simulation| simulation.world().checksum().0 ^ simulation.drivers().checksum())
        .add_systems(SaveWorld, save.in_set(SaveWorldSystems::Snapshot))
        .add_systems(LoadWorld, load.in_set(LoadWorldSystems::Data))
        .add_systems(ReadInputs, read_inputs)
        .add_systems(GgrsSchedule, (step, score).chain())
        .add_observer(|mismatch: On<SyncTestMismatch>, mut exit: MessageWriter<AppExit>| {
            error!("frames {:?} came out differently the second time", mismatch.mismatched_frames);
            exit.write(AppExit::error());
        });
    Ok(())
}

fn save(simulation: Res<Simulation>, frame: Res<RollbackFrameCount>, mut history: ResMut<History>) {
    simulation.save_into(history.at(&frame));
}

fn load(mut simulation: ResMut<Simulation>, frame: Res<RollbackFrameCount>, mut history: ResMut<History>) -> Result {
    Ok(simulation.restore(history.at(&frame))?)
}

fn read_inputs(mut commands: Commands, controls: Res<Controls>) {
    commands.insert_resource(LocalInputs::<Config>([(0, controls.0[0])].into()));
}

fn step(mut simulation: ResMut<Simulation>, inputs: Res<PlayerInputs<Config>>) {
    simulation.step(&[inputs[0].0]);
}

fn score(simulation: Res<Simulation>, mut score: ResMut<Score>) {
    score.0 += u32::from(simulation.world().car(0).is_some_and(|car| car.speed().floor() >= 10));
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::time::TimeUpdateStrategy;

    fn run(spoil: fn(&mut App)) -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, AssetPlugin::default()));
        add_game(&mut app).unwrap();
        spoil(&mut app);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(std::time::Duration::from_micros(16_667)));
        app.world_mut().resource_mut::<Controls>().0[0].throttle = 255;
        for _ in 0..300 {
            app.update();
            if app.should_exit().is_some() {
                break;
            }
        }
        app
    }

    #[test]
    fn the_sync_test_passes() {
        let app = run(|_| {});
        assert_eq!(app.should_exit(), None);
        assert!(app.world().resource::<Simulation>().world().tick() > 290 && app.world().resource::<Score>().0 > 60);
    }

    #[test]
    fn it_fails_for_a_step_that_depends_on_state_which_does_not_roll_back() {
        let app = run(|app| {
            let stray = |mut simulation: ResMut<Simulation>, mut calls: Local<u32>| {
                *calls += 1;
                if *calls > 100 && calls.is_multiple_of(7) {
                    simulation.step(&[]);
                }
            };
            app.add_systems(GgrsSchedule, stray.after(score));
        });
        assert_eq!(app.should_exit(), Some(AppExit::error()));
    }
}
