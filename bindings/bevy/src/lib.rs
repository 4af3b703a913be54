//! [Rewheel](rewheel_core) in Bevy: vehicles that give the same bits on every machine, with replays and rollback matches.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_rewheel::{Controls, RewheelPlugin, StartScenario};
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, RewheelPlugin::default()))
//!     .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
//!         commands.insert_resource(StartScenario(assets.load("race.toml")));
//!     })
//!     .add_systems(Update, |mut controls: ResMut<Controls>| controls.0[0].throttle = 255)
//!     .run();
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | load a scenario, and add the level from meshes | [`ScenarioAsset`], [`StartScenario`], [`LevelMesh`] |
//! | run it here, in a match, or from a recording | the resource [`Simulation`], [`Match`] or [`Replay`] |
//! | drive | [`Controls`] |
//! | draw | entities with [`Car`], [`Wheel`] and [`LooseBody`]; [`stand_in_mesh`]; [`Presentation`] |
//! | hear what has happened | the messages [`WorldEvent`] and [`MatchNotice`] |
//! | see what the physics sees | [`RewheelGizmos`] |

mod assets;
mod bodies;
mod gizmos;
mod level;
mod running;

pub use assets::ScenarioAsset;
pub use bodies::{Car, LooseBody, Presentation, Wheel, stand_in_mesh};
pub use gizmos::RewheelGizmos;
pub use level::{LevelMesh, ScenarioBuilder, StartScenario};
pub use rewheel_core as core;
pub use rewheel_net as net;
pub use running::{Controls, Match, MatchNotice, Replay, ShownWorld, Simulation, WorldEvent};

use bevy::prelude::*;
use rewheel_core::world::game::Game;

/// Adds all of it. It needs Bevy's `AssetPlugin` and `TimePlugin`.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct RewheelPlugin {
    /// The game's own components.
    pub game: Game,
    /// Whether the game steps the [`Simulation`] itself, as under bevy_ggrs. Otherwise that is done in `FixedUpdate`.
    pub is_stepped_by_game: bool,
}

/// The game's own components, for a match's settings and for recordings.
#[derive(Resource, Clone, Default)]
pub struct RewheelGame(pub Game);

/// Where the plugin's systems run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RewheelSystems {
    /// In `FixedUpdate`: a [`Simulation`] takes a step.
    Step,
    /// In `RunFixedMainLoop`, after the fixed steps: a match or a replay runs, messages are written, and entities are
    /// spawned and moved. All of that is done when `Update` begins.
    Present,
}

impl Plugin for RewheelPlugin {
    fn build(&self, app: &mut App) {
        let present = (running::run_frame, bodies::present).chain().in_set(RewheelSystems::Present);
        app.init_asset::<ScenarioAsset>()
            .init_asset_loader::<assets::ScenarioLoader>()
            .insert_resource(RewheelGame(self.game.clone()))
            .init_resource::<Controls>()
            .init_resource::<running::FrameNews>()
            .init_resource::<Presentation>()
            .add_message::<WorldEvent>()
            .add_message::<MatchNotice>()
            .add_systems(RunFixedMainLoop, present.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
            .add_systems(Last, level::start_scenario.run_if(resource_exists::<StartScenario>));
        if !self.is_stepped_by_game {
            app.add_systems(PreUpdate, running::keep_the_tick_rate.run_if(resource_exists::<Simulation>));
            app.add_systems(
                FixedUpdate,
                running::step.run_if(resource_exists::<Simulation>).in_set(RewheelSystems::Step),
            );
        }
    }

    fn finish(&self, app: &mut App) {
        gizmos::add_to(app);
    }
}
