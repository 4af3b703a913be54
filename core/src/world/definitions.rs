//! All that does not change while a world runs.

use super::Edition;
use super::game::{ComponentDef, Installed};
use super::race::{Course, Layout, Marshal, Rules};
use super::revision::Revision;
use crate::Invalid;
use crate::body::{BodyModel, EARTH, PropDef, check_gravity};
use crate::collision::{Sampling, Trigger, Triggers};
use crate::geometry::{Level, LevelIndex, Scenery};
use crate::math::Vec3;
use crate::solver::Substep;
use crate::vehicle::{CarDef, Catalogue, Clock, Preset, Surface};
use crate::work::Meter;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use serde::{Deserialize, Serialize};

/// The newest physics revision in this release, which also has every earlier one. See [`Edition`].
pub const PHYSICS_REVISION: u32 = Edition::NEWEST.physics();

/// Everything that a world is made of, as plain data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Content {
    /// The physics revision to simulate with, from 1 to [`PHYSICS_REVISION`]. [`Edition::content`] sets it.
    pub physics: u32,
    /// Ticks in a second, from 30 to 240.
    pub tick_rate: u16,
    /// What is allowed.
    pub rules: Rules,
    /// Up to 255 kinds of ground; the first is the default.
    pub surfaces: Vec<Surface>,
    /// All that never moves.
    pub level: Level,
    /// Up to 4,096 volumes that report bodies.
    pub triggers: Vec<Trigger>,
    /// 1 to 64 presets.
    pub presets: Vec<Preset>,
    /// Up to 1,024 kinds of car that can be spawned.
    pub cars: Vec<CarDef>,
    /// Up to 4,096 kinds of prop that can be spawned.
    pub props: Vec<PropDef>,
    /// What is raced on, if anything is.
    pub course: Option<Course>,
    /// Up to 32 of a game's own components, in the order in which they run. [`Content::add_component`] adds one.
    pub components: Vec<ComponentDef>,
    /// In m/s², within ±[`MAX_GRAVITY`](crate::body::MAX_GRAVITY). Any but the default, 9.81 downward, needs physics 2.
    pub gravity: Vec3,
}

impl Default for Content {
    /// Physics 1, 60 ticks a second, the built-in surfaces and presets, and nothing else.
    fn default() -> Self {
        Self {
            physics: Edition::Physics1.physics(),
            tick_rate: 60,
            rules: Rules::default(),
            surfaces: Surface::built_in(),
            level: Level::default(),
            triggers: Vec::new(),
            presets: Preset::built_in(),
            cars: Vec::new(),
            props: Vec::new(),
            course: None,
            components: Vec::new(),
            gravity: EARTH,
        }
    }
}

/// The BLAKE3 hash of all that the simulation reads of some [`Content`]: not its names, sounds or particles.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContentHash(pub [u8; 32]);

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Content {
    fn has_spikes(&self) -> bool {
        let Level { planes, solids, meshes, terrains } = &self.level;
        let single = planes.iter().map(|plane| &plane.surface).chain(solids.iter().map(|solid| &solid.surface));
        let lists = meshes.iter().map(|mesh| &mesh.surfaces).chain(terrains.iter().map(|terrain| &terrain.paint.cells));
        let mut used = single.chain(self.props.iter().map(|prop| &prop.surface)).chain(lists.flatten()).chain([&0]);
        used.any(|&surface| self.surfaces[usize::from(surface)].deflates)
    }
}

/// [`Content`] that has been validated and baked. Any number of worlds can share it.
pub struct Definitions {
    content: Content,
    edition: Edition,
    hash: ContentHash,
    level: LevelIndex,
    layout: Option<Layout>,
    pub(crate) revision: &'static Revision,
    pub(crate) triggers: Triggers,
    pub(crate) catalogue: Catalogue,
    pub(crate) components: Installed,
    /// The props' first, in their order; then each car's.
    pub(crate) bodies: Vec<BodyModel>,
    /// Whether anything can flatten a tyre. If not, wheels need not look for narrow strips of it.
    pub(crate) has_spikes: bool,
    pub(crate) clock: Clock,
    /// For a car that rolls along alone, and for bodies that touch.
    pub(crate) substeps: [Substep; 2],
    /// For each of those, when the ground under a wheel is sampled.
    pub(crate) samplings: [Sampling; 2],
}

impl Definitions {
    const MAX_CAR_MODELS: usize = 1024;
    const MAX_PROP_MODELS: usize = 4096;

    /// Validates and bakes content.
    pub fn new(content: Content) -> Result<Arc<Self>, Invalid> {
        let edition = Edition::new(content.physics)?;
        Invalid::range("tick_rate", content.tick_rate, 30, 240, "ticks a second")?;
        Invalid::count("cars", content.cars.len(), Self::MAX_CAR_MODELS)?;
        Invalid::count("props", content.props.len(), Self::MAX_PROP_MODELS)?;
        Invalid::range("surfaces.len", content.surfaces.len(), 1, Surface::MAX_COUNT, "")?;
        edition.check(&content)?;
        check_gravity(content.gravity)?;
        content.rules.validate(content.cars.len(), content.presets.len()).map_err(|error| error.within("rules"))?;
        content.course.as_ref().map_or(Ok(()), Course::validate).map_err(|error| error.within("course"))?;
        let revision = Revision::of(edition);
        let mut bodies = Invalid::collect("props", &content.props, |prop| {
            let model = prop.bake(content.surfaces.len())?;
            Ok(BodyModel { most_spin: (revision.most_spin)(prop), ..model })
        })?;
        let substeps =
            [Substep::ROLLING_RATE, Substep::TOUCHING_RATE].map(|rate| Substep::new(content.tick_rate, rate));
        let lists = (&content.cars[..], &content.presets[..], &content.surfaces[..]);
        Ok(Arc::new(Self {
            catalogue: Catalogue::new(lists, content.tick_rate, &mut bodies, revision.bake_wheels)?,
            revision,
            triggers: Triggers::new(&content.triggers)?,
            level: LevelIndex::new(&content.level, content.surfaces.len()).map_err(|error| error.within("level"))?,
            layout: content.course.as_ref().map(Layout::new),
            has_spikes: content.has_spikes(),
            components: Installed::new(&content)?,
            edition,
            hash: crate::format::content_hash(&content)?,
            clock: Clock::new(content.tick_rate),
            samplings: substeps.map(|substep| Sampling::new(substep.count, substep.rate)),
            substeps,
            bodies,
            content,
        }))
    }

    /// Swaps its course, without baking the level again.
    #[cfg(feature = "import")]
    pub(crate) fn set_course(&mut self, course: Option<Course>) -> Result<(), Invalid> {
        if course != self.content.course {
            course.as_ref().map_or(Ok(()), Course::validate).map_err(|error| error.within("course"))?;
            self.layout = course.as_ref().map(Layout::new);
            self.content.course = course;
            self.hash = crate::format::content_hash(&self.content)?;
        }
        Ok(())
    }

    /// What it was made from.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The edition that its content names.
    pub fn edition(&self) -> Edition {
        self.edition
    }

    /// Names all that the simulation reads.
    pub fn hash(&self) -> ContentHash {
        self.hash
    }

    pub(crate) fn scenery<'a>(&'a self, work: &'a Meter) -> Scenery<'a> {
        Scenery { level: &self.content.level, index: &self.level, work }
    }

    /// What judges the race at a tick, if there is a course.
    pub(crate) fn marshal(&self, tick: u32) -> Option<Marshal<'_>> {
        let Content { rules, tick_rate, course, .. } = &self.content;
        Some(Marshal { course: course.as_ref()?, layout: self.layout.as_ref()?, rules, tick_rate: *tick_rate, tick })
    }
}

impl fmt::Debug for Definitions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definitions").field("hash", &self.hash).finish_non_exhaustive()
    }
}
