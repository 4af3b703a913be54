//! Events under rollback: each reaches the game once as predicted, and once more as confirmed or cancelled.
//!
//! A tick may be simulated many times, and gives its [`Event`]s each time. An [`EventFeed`] turns them into [`News`]:
//!
//! ```
//! use rewheel_core::events::{EventFeed, Stage};
//! use rewheel_core::world::{CarSpawn, Content, Definitions, EventKind, Start, World};
//! # use rewheel_core::{math::Pose, vehicle::CarDef};
//! # let mut content = Content::default();
//! # content.cars.extend(CarDef::built_in("coupe"));
//!
//! let mut world = World::new(Definitions::new(content)?, &Start::default())?;
//! let (mut feed, saved) = (EventFeed::default(), world.save());
//! for _ in 0..3 {
//!     world.restore(&saved)?;
//!     world.step(&[], &[CarSpawn::new(0, Pose::IDENTITY).into()]);
//!     feed.predict(&world);
//! }
//! feed.confirm(1);
//!
//! let news = feed.take();
//! for stage in [Stage::Predicted, Stage::Confirmed] {
//!     assert_eq!(news.events(stage).filter(|event| matches!(event.kind, EventKind::Spawned { .. })).count(), 1);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The sessions of `rewheel-net` keep a feed themselves, and hand out its news with each frame.

mod feed;

pub use feed::EventFeed;

use crate::world::Event;
use alloc::string::String;
use alloc::vec::Vec;

/// Names one event through all its stages. Ids count up within one [`EventFeed`], and differ between peers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub u64);

/// How certain an event is. Each is predicted once, and later either confirmed or cancelled, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It has happened on the screen. Play the crash now.
    Predicted,
    /// It is certain, and comes with its final figures. Announce the lap now.
    Confirmed,
    /// It never happened.
    Cancelled,
}

/// What an [`Announcement`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Happening {
    /// Something in the world.
    World(Event),
    /// A local player has another car, or none: in another slot, or of another model. Only this peer hears of it.
    PlayerCarChanged {
        /// Which of the players at this machine.
        player: usize,
        /// The slot that they now drive.
        car: Option<u16>,
    },
    /// Text for the player. Only this peer hears of it.
    Message(String),
}

/// Who drives a car. The world does not know, as it sees only inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Driven {
    /// The player with this index at this machine.
    Local(usize),
    /// The AI.
    Ai,
    /// A player elsewhere, a script, or nobody.
    Other,
}

/// One stage of one event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Announcement {
    /// The same in each of its stages.
    pub id: EventId,
    /// How certain it is.
    pub stage: Stage,
    /// What it is.
    pub happening: Happening,
    /// Who drives the car that it is about, if it is about one.
    pub driver: Option<Driven>,
}

impl Announcement {
    /// The world's event, if it is one and has reached this stage just now.
    pub fn at(&self, stage: Stage) -> Option<&Event> {
        match &self.happening {
            Happening::World(event) if self.stage == stage => Some(event),
            _ => None,
        }
    }
}

/// What has happened since the last frame. The default is no news.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct News {
    /// In order. The world's confirmed events are the same, in the same order, on every peer.
    pub announcements: Vec<Announcement>,
    /// Whether the world was rolled back, so that things may not be where the last frame had them going.
    pub rolled_back: bool,
}

impl News {
    /// The world's events that have just reached a stage.
    pub fn events(&self, stage: Stage) -> impl Iterator<Item = &Event> {
        self.announcements.iter().filter_map(move |announcement| announcement.at(stage))
    }
}
