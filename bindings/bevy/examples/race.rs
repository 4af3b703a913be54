//! A race in Rewheel's own session.
//!
//! ```sh
//! cargo run --release --features window --example race           # alone
//! cargo run --release --features window --example race host      # prints a code; add a relay's name after it
//! cargo run --release --features window --example race CODE      # joins that, or what `rewheel host` opened
//! ```

mod shared;

use bevy::prelude::*;
use bevy_rewheel::core::events::Stage;
use bevy_rewheel::core::world::EventKind;
use bevy_rewheel::core::world::race::RaceEvent;
use bevy_rewheel::net::{Identity, MatchKey, Notice, Phase, Settings, Setup, Venue};
use bevy_rewheel::{Match, MatchNotice, RewheelPlugin, ScenarioAsset, ScenarioBuilder, StartScenario, WorldEvent};

/// The scenario to host, until it has loaded.
#[derive(Resource)]
struct ToHost(Handle<ScenarioAsset>);

fn main() -> AppExit {
    shared::app()
        .add_plugins(RewheelPlugin::default())
        .add_systems(Startup, begin)
        .add_systems(Update, (host.run_if(resource_exists::<ToHost>), play.run_if(resource_exists::<Match>), call_laps))
        .run()
}

fn begin(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    match std::env::args().nth(1).as_deref() {
        None => commands.insert_resource(StartScenario(assets.load("race.toml"))),
        Some("host") => commands.insert_resource(ToHost(assets.load("race.toml"))),
        Some(code) => {
            let session = Venue::default().join(&code.parse()?, &Identity::generate(), Settings::player("guest"))?;
            commands.insert_resource(Match::new(session));
        }
    }
    Ok(())
}

fn host(mut commands: Commands, asset: Res<ToHost>, builder: ScenarioBuilder) -> Result {
    let Some(scenario) = builder.build(&asset.0) else { return Ok(()) };
    commands.remove_resource::<ToHost>();
    let mut venue = Venue::default();
    venue.relay = std::env::args().nth(2);
    let setup = Setup::from(&scenario?);
    let (session, code) = venue.host(MatchKey::generate(), &Identity::generate(), Settings::player("host"), setup)?;
    println!("A friend joins with {code}");
    commands.insert_resource(Match::new(session));
    Ok(())
}

/// Plays one round, prints its checksum, and leaves.
fn play(mut peer: ResMut<Match>, mut notices: MessageReader<MatchNotice>, mut exit: MessageWriter<AppExit>) {
    for notice in notices.read() {
        if let Notice::Finished(outcome) = &notice.0 {
            println!("{}", outcome.checksum);
            peer.leave();
        }
    }
    match peer.phase() {
        Phase::Lobby => peer.set_ready(true),
        Phase::Left => _ = exit.write(AppExit::Success),
        Phase::Failed(_) => _ = exit.write(AppExit::error()),
        _ => {}
    }
}

fn call_laps(mut events: MessageReader<WorldEvent>) {
    for event in events.read().filter_map(|it| it.at(Stage::Confirmed)) {
        if let EventKind::Race(RaceEvent::Lap { car, lap, time, .. }) = event.kind {
            info!("car {car} drove lap {lap} in {:.2} s", time.to_f64());
        }
    }
}
