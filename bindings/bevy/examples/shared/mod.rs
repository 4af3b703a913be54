//! What the examples share: a window with stand-ins and a keyboard, or without the feature `window`, none.

#[cfg(feature = "window")]
mod window;

#[cfg(feature = "window")]
pub use window::app;

/// An app that runs 120 frames a second and draws nothing.
#[cfg(not(feature = "window"))]
pub fn app() -> bevy::app::App {
    use bevy::prelude::*;
    let frames = bevy::app::ScheduleRunnerPlugin::run_loop(std::time::Duration::from_secs(1) / 120);
    let mut app = App::new();
    app.add_plugins((MinimalPlugins.set(frames), bevy::log::LogPlugin::default(), AssetPlugin::default()));
    app
}
