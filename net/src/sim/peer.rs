//! A session as a game would drive it, with all that it reports kept.

use std::time::Duration;

use rewheel_core::drivers::Drivers;
use rewheel_core::events::{Announcement, Stage};
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Event, World};

use crate::{Identity, Notice, Outcome, Phase, Seat, Session};

type Controls = Box<dyn FnMut(&World, Seat) -> Input + Send>;

/// One peer of a [`Simulation`](super::Simulation).
#[non_exhaustive]
pub struct Peer {
    /// Its session. The simulation calls `update`; the rest is for the caller.
    pub session: Session,
    /// It gets ready for this many rounds and then leaves. Default 1. With `None` it does neither by itself.
    pub races: Option<u32>,
    /// The time between its frames. Default 1/60 s.
    pub frame: Duration,
    /// How fast its clock runs. Default 1.
    pub clock_rate: f64,
    /// Where its inputs come from. By default the setup's driver of each car plays the part of its player.
    pub controls: Option<Controls>,
    /// A recording for each round that it entered, as far as it was written.
    pub recordings: Vec<Vec<u8>>,
    /// Its notices with their times, apart from [`Notice::Recorded`].
    pub notices: Vec<(Duration, Notice)>,
    /// The events that it confirmed.
    pub events: Vec<Event>,
    /// Each stage of each event, in order.
    pub announcements: Vec<Announcement>,
    /// The tick that it last showed.
    pub shown_tick: u32,
    /// The tick that it last confirmed.
    pub confirmed_tick: u32,
    /// Whether it was killed.
    pub is_killed: bool,
    pub(super) identity: Identity,
    pub(super) next_frame: Duration,
    drivers: Option<Drivers>,
    has_ended: bool,
}

impl Peer {
    pub(super) const FRAME: Duration = Duration::from_nanos(16_666_667);

    pub(super) fn new(session: Session, identity: Identity, next_frame: Duration) -> Self {
        Self {
            session,
            races: Some(1),
            frame: Self::FRAME,
            clock_rate: 1.0,
            controls: None,
            recordings: Vec::new(),
            notices: Vec::new(),
            events: Vec::new(),
            announcements: Vec::new(),
            shown_tick: 0,
            confirmed_tick: 0,
            is_killed: false,
            identity,
            next_frame,
            drivers: None,
            has_ended: false,
        }
    }

    /// Whether it has neither left, nor failed, nor been killed.
    pub fn is_running(&self) -> bool {
        !self.is_killed && !self.has_ended
    }

    /// How each of the rounds that it finished ended.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.notices
            .iter()
            .filter_map(|(_, notice)| if let Notice::Finished(outcome) = notice { Some(outcome) } else { None })
    }

    pub(super) fn run_frame(&mut self, now: Duration) {
        self.next_frame = now + self.frame.max(Duration::from_millis(1));
        match self.races.filter(|_| self.session.phase() == Phase::Lobby) {
            Some(races) if self.outcomes().count() >= races as usize => self.session.leave(),
            Some(_) => self.session.set_ready(true),
            None => {}
        }
        if self.session.phase() == Phase::Lobby || self.drivers.is_none() {
            self.drivers = self.session.setup().map(|setup| setup.drivers.clone());
        }
        let frame = self.session.update(now.mul_f64(self.clock_rate), |world, seat| match &mut self.controls {
            Some(controls) => controls(world, seat),
            None => self.drivers.as_mut().and_then(|drivers| drivers.input(seat.number, world)).unwrap_or_default(),
        });
        self.has_ended = matches!(frame.phase, Phase::Left | Phase::Failed(_));
        self.shown_tick = frame.world.map_or(0, World::tick);
        self.confirmed_tick = frame.confirmed_tick;
        self.events.extend(frame.news.events(Stage::Confirmed));
        self.announcements.extend(frame.news.announcements);
        for notice in frame.notices {
            if let Notice::Started(_) = notice {
                self.recordings.push(Vec::new());
            }
            match (notice, self.recordings.last_mut()) {
                (Notice::Recorded(bytes), Some(recording)) => recording.extend(bytes),
                (notice, _) => self.notices.push((now, notice)),
            }
        }
    }
}
