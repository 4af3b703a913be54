//! A property for a [`Kit`]: peers on a bad network agree.
//!
//! ```
//! use rewheel_core::testing::Kit;
//! use rewheel_core::world::Definitions;
//!
//! rewheel_net::testing::assert_all(&Kit::new(Definitions::new).cases(2));
//! ```

use std::time::Duration;

use rewheel_core::drivers::Drivers;
use rewheel_core::math::Random;
use rewheel_core::replay::{Limits, Verdict, Verifier};
use rewheel_core::testing::proptest::prelude::{Strategy, any};
use rewheel_core::testing::{Breach, Kit, Run};
use rewheel_core::world::game::Game;

use crate::sim::{Conditions, Peer, Simulation};
use crate::{Notice, Settings, Setup};

/// How long a match may take beyond its round, for joining and signing.
const SLACK: Duration = Duration::from_secs(120);

/// Links with round trips of up to 250 ms, a fifth of that as jitter, and up to 20% loss.
pub fn conditions() -> impl Strategy<Value = Conditions> {
    any::<u64>().prop_map(conditions_of)
}

fn conditions_of(seed: u64) -> Conditions {
    let mut random = Random::new(seed);
    let latency = Duration::from_millis(random.below(126).into());
    Conditions::new(latency, latency / 5, f64::from(random.below(21)) / 100.0)
}

/// Checks every ready-made property of the kit and then [`peers_agree`].
///
/// # Panics
/// With the first failure.
#[track_caller]
pub fn assert_all(kit: &Kit) {
    kit.assert_all();
    if let Err(failure) = kit.check_own("peers", peers_agree) {
        panic!("{failure}");
    }
}

/// For [`Kit::check_own`]. Plays a run as a match, with a peer for each car that can be driven and a spectator, over
/// one of the [`conditions`] that the scene's seed picks.
///
/// # Errors
/// Peers desync or do not finish alike, or a peer's recording does not verify.
pub fn peers_agree(run: &Run<'_>) -> Result<(), Breach> {
    let start = run.trial.scene.start.clone();
    let mut simulation = Simulation::new(start.seed, conditions_of(start.seed));
    let mut setup = Setup::new(run.fresh_definitions()?, start, run.trial.ticks.max(1), Drivers::default());
    let commands =
        (0..).zip(&run.steps).flat_map(|(tick, step)| step.commands.iter().map(move |it| (tick, it.clone())));
    setup.schedule = commands.collect();
    setup.players = setup.seats().len().min(crate::MAX_PEERS);
    let players = setup.players;
    let game = Game::default().with_those_of(&setup.definitions);
    if players == 0 {
        return Ok(());
    }
    let length = Duration::from_secs(u64::from(setup.ticks / setup.tick_rate())) * 4 + SLACK;

    let mut setup = Some(setup);
    for index in 0..=players {
        let mut settings = if index < players { Settings::player(format!("{index}")) } else { Settings::spectator() };
        settings.game = game.clone();
        settings.silence = SLACK;
        let added = match setup.take() {
            Some(setup) => simulation.host(settings, setup),
            None => simulation.join(settings, 0),
        };
        let peer = simulation.peer_mut(added.map_err(|error| Breach::new(0, error))?);
        let inputs: Vec<_> = run.steps.iter().map(|step| step.inputs.clone()).collect();
        peer.controls = Some(Box::new(move |world, seat| {
            inputs.get(world.tick() as usize).and_then(|row| row.get(seat.number)).copied().unwrap_or_default()
        }));
    }
    simulation.run_to_end(length);

    first_desync(simulation.peers())?;
    // A spectator who arrives after a very short round has nothing to finish.
    let finished = |(index, peer): &(usize, &Peer)| *index < players || peer.outcomes().next().is_some();
    let host = simulation.peers()[0].outcomes().next().map(|outcome| outcome.checksum);
    let mut verifier = Verifier::new(Limits::default()).for_game(&game);
    for (index, peer) in simulation.peers().iter().enumerate().filter(finished) {
        let breach = |problem: String| Breach::new(peer.confirmed_tick, format!("peer {index} {problem}"));
        let recording = peer.recordings.last().filter(|_| peer.outcomes().next().is_some());
        let recording = recording.ok_or_else(|| breach(format!("did not finish: {:?}", peer.session.phase())))?;
        let report = verifier.verify(recording);
        if (report.verdict, report.checksum) != (Verdict::Verified, host) {
            // The verifier knows only checksums; a second run may name the field.
            let mut again = run.fresh_world()?;
            run.steps.iter().try_for_each(|_| run.follow(&mut again))?;
            return Err(breach(format!("has a recording of which the verifier reports {report:?}")));
        }
    }
    Ok(())
}

fn first_desync(peers: &[Peer]) -> Result<(), Breach> {
    let desyncs = peers.iter().flat_map(|peer| &peer.notices).filter_map(|(_, notice)| match notice {
        Notice::Desync(desync) => Some(desync),
        _ => None,
    });
    let Some(desync) = desyncs.min_by_key(|it| (it.ours.is_none() || it.theirs.is_none(), it.tick)) else {
        return Ok(());
    };
    if let (Some(ours), Some(theirs)) = (&desync.ours, &desync.theirs) {
        Breach::unless_equal(ours, theirs)?;
    }
    Err(Breach::new(desync.tick, "the peers desync"))
}
