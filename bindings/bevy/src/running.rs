//! The three things that can run a world, and what they tell.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use rewheel_core::Invalid;
use rewheel_core::events::{Announcement, EventFeed, News};
use rewheel_core::import::Scenario;
use rewheel_core::math::Fx;
use rewheel_core::replay::{Clip, Fault, Playback};
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::Input;
use rewheel_net::{MAX_LOCAL_PLAYERS, Notice, Phase, Session};

type VehicleWorld = rewheel_core::world::World;

/// The players' inputs: by seat or car slot in a [`Simulation`], and by local player in a [`Match`]. It begins with four.
#[derive(Resource, Clone, Debug)]
pub struct Controls(pub Vec<Input>);

impl Default for Controls {
    fn default() -> Self {
        Self(vec![Input::default(); MAX_LOCAL_PLAYERS])
    }
}

/// A scenario on this machine alone. While it exists, `Time<Fixed>` is kept at its tick rate. It stops when it is over.
#[derive(Resource, Deref, DerefMut, Debug)]
pub struct Simulation(pub Runner);

impl Simulation {
    /// The scenario at its start.
    pub fn new(scenario: &Scenario) -> Result<Self, Invalid> {
        Runner::new(scenario).map(Self)
    }
}

/// A peer's part in a match. It is updated once a frame, and is shown in place of a [`Simulation`].
#[derive(Resource, Deref, DerefMut)]
pub struct Match {
    #[deref]
    session: Session,
    recording: Vec<u8>,
    cars: [Option<usize>; MAX_LOCAL_PLAYERS],
}

impl Match {
    /// From a session, such as a [`Venue`](rewheel_net::Venue) gives.
    pub fn new(session: Session) -> Self {
        Self { session, recording: Vec::new(), cars: [None; MAX_LOCAL_PLAYERS] }
    }

    /// Of the present round or the last. It is a whole file once that has finished.
    pub fn recording(&self) -> &[u8] {
        &self.recording
    }

    /// The slot of the car that a local player last drove.
    pub fn car_of(&self, player: usize) -> Option<usize> {
        *self.cars.get(player)?
    }
}

/// A recording that plays by `Time`. It is shown in place of a [`Simulation`] or a [`Match`].
#[derive(Resource, Deref, DerefMut)]
pub struct Replay {
    #[deref]
    playback: Playback,
    feed: EventFeed,
}

impl Replay {
    /// Resimulates a clip, and stands at its first tick.
    pub fn new(clip: &Clip) -> Result<Self, Fault> {
        Ok(Self { playback: Playback::load(clip)?, feed: EventFeed::default() })
    }
}

/// One stage of one event. Each comes once as predicted, and once more as confirmed or cancelled.
#[derive(Message, Deref, Clone, Debug)]
pub struct WorldEvent(pub Announcement);

/// Something that happened to the [`Match`].
#[derive(Message, Deref, Clone, Debug)]
pub struct MatchNotice(pub Notice);

/// Reads whichever world is shown.
#[derive(SystemParam)]
pub struct ShownWorld<'w> {
    replay: Option<Res<'w, Replay>>,
    peer: Option<Res<'w, Match>>,
    simulation: Option<Res<'w, Simulation>>,
}

impl ShownWorld<'_> {
    /// `None` while nothing runs, and before a match's first round.
    pub fn get(&self) -> Option<&VehicleWorld> {
        match (&self.replay, &self.peer) {
            (Some(replay), _) => Some(replay.world()),
            (_, Some(peer)) => peer.world(),
            _ => self.simulation.as_ref().map(|simulation| simulation.world()),
        }
    }
}

/// What the presenter needs to know of the shown world's frame.
#[derive(Resource, Default)]
pub(crate) struct FrameNews {
    pub news: News,
    pub tick_fraction: f32,
    pub seconds: f32,
    /// Whether the world has nothing to do with the last frame's.
    pub is_new: bool,
}

pub(crate) fn keep_the_tick_rate(simulation: Res<Simulation>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep_hz(simulation.world().definitions().content().tick_rate.into());
}

pub(crate) fn step(mut simulation: ResMut<Simulation>, controls: Res<Controls>) {
    if !simulation.is_over() {
        simulation.step(&controls.0);
        for refusal in simulation.world().refusals() {
            warn!("a command was refused: {}", refusal.reason);
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Clocks<'w> {
    real: Res<'w, Time<Real>>,
    game: Res<'w, Time<Virtual>>,
    fixed: Res<'w, Time<Fixed>>,
}

#[derive(SystemParam)]
pub(crate) struct Sources<'w> {
    replay: Option<ResMut<'w, Replay>>,
    peer: Option<ResMut<'w, Match>>,
    simulation: Option<ResMut<'w, Simulation>>,
}

pub(crate) fn run_frame(
    sources: Sources,
    clocks: Clocks,
    controls: Res<Controls>,
    mut frame: ResMut<FrameNews>,
    mut events: MessageWriter<WorldEvent>,
    mut notices: MessageWriter<MatchNotice>,
) {
    *frame = FrameNews { seconds: clocks.game.delta_secs(), ..default() };
    if let Some(mut simulation) = sources.simulation {
        frame.is_new = simulation.is_added();
        frame.news = simulation.take_news();
        frame.tick_fraction = if simulation.is_over() { 1.0 } else { clocks.fixed.overstep_fraction() };
    }
    if let Some(mut peer) = sources.peer {
        *frame = peer.run(&clocks.real, &controls.0, &mut notices);
    }
    if let Some(mut replay) = sources.replay {
        let is_new = replay.is_added();
        let Replay { playback, feed } = &mut *replay;
        playback.advance(Fx::from_f64(clocks.game.delta_secs_f64()).unwrap_or_default(), |world| feed.settle(world));
        let seconds = if playback.is_paused() { 0.0 } else { clocks.game.delta_secs() * playback.speed().to_f32() };
        *frame = FrameNews { news: feed.take(), tick_fraction: playback.fraction().to_f32(), seconds, is_new };
    }
    events.write_batch(frame.news.announcements.iter().cloned().map(WorldEvent));
}

impl Match {
    fn run(&mut self, time: &Time<Real>, inputs: &[Input], notices: &mut MessageWriter<MatchNotice>) -> FrameNews {
        let had_failed = matches!(self.session.phase(), Phase::Failed(_));
        let frame = self.session.update(time.elapsed(), |world, seat| {
            self.cars[seat.player] = world.car(seat.car).map(|_| seat.car);
            inputs.get(seat.player).copied().unwrap_or_default()
        });
        if let (Phase::Failed(failure), false) = (&frame.phase, had_failed) {
            error!("the match cannot go on: {failure}");
        }
        let mut is_new = false;
        for notice in frame.notices {
            match &notice {
                Notice::Started(_) => {
                    self.recording.clear();
                    is_new = true;
                }
                Notice::Recorded(bytes) => self.recording.extend(bytes),
                _ => {}
            }
            notices.write(MatchNotice(notice));
        }
        FrameNews { news: frame.news, tick_fraction: frame.tick_fraction, seconds: time.delta_secs(), is_new }
    }
}
