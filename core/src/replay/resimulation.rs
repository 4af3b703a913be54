//! Steps a world through a recording, and notices where the two part.

use super::reader::Cursor;
use super::results::Ending;
use super::ticks::Trail;
use super::{Fault, Limits, Origin, Reader, Source, Summary, Tick};
use crate::world::{Definitions, Snapshot, World};
use alloc::sync::Arc;

/// A recording and the world that its inputs make.
#[derive(Clone)]
pub struct Resimulation<S> {
    reader: Reader<S>,
    world: World,
    trail: Trail,
    departure: Option<u32>,
    /// The units of work of the ticks so far.
    work: u64,
    /// Why a tick was given up part of the way through.
    stopped: Option<Fault>,
}

/// All that it takes to return to a tick.
#[derive(Clone)]
pub(super) struct Keyframe {
    pub state: Snapshot,
    cursor: Cursor,
    trail: Trail,
}

impl<S: Source> Resimulation<S> {
    /// Stands before the first tick. `content` serves a thin recording, and spares baking any other's anew.
    pub fn new(mut reader: Reader<S>, content: Option<&Arc<Definitions>>) -> Result<Self, Fault> {
        let definitions = reader.definitions(content)?;
        let origin = reader.origin(&definitions)?;
        Self::at_origin(reader, definitions, &origin)
    }

    pub(super) fn at_origin(reader: Reader<S>, definitions: Arc<Definitions>, origin: &Origin) -> Result<Self, Fault> {
        let world = reader.limits.start(origin, definitions)?;
        if let Origin::State(_) = origin {
            reader.limits.admit_bodies(reader.summary().spawns + world.bodies().count() as u64)?;
        }
        Ok(Self { reader, world, trail: Trail::default(), departure: None, work: 0, stopped: None })
    }

    /// Simulates the next tick, or returns `false` after the last. It goes on past a [`departure`](Self::departure).
    ///
    /// It fails, then and ever after, inside a tick that takes more work than the reader's [`Limits`] allow.
    pub fn step(&mut self) -> Result<bool, Fault> {
        self.step_if(|_, _| Ok(()))
    }

    /// As [`step`](Self::step), once `allow` has seen the tick and the world before it.
    pub(super) fn step_if(&mut self, allow: impl FnOnce(&World, &Tick) -> Result<(), Fault>) -> Result<bool, Fault> {
        if let Some(fault) = &self.stopped {
            return Err(fault.clone());
        }
        if self.reader.next_tick()?.is_none() {
            return Ok(false);
        }
        let tick = self.reader.tick();
        allow(&self.world, tick)?;
        let stepped = self.reader.limits.step(&mut self.world, tick, self.work);
        self.work = stepped.inspect_err(|fault| self.stopped = Some(fault.clone()))?;
        self.trail.extend(self.world.checksum());
        if self.trail.mark() != tick.mark {
            self.departure.get_or_insert(tick.number);
        }
        Ok(true)
    }

    /// The world after the last step.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The units of work that the whole ticks so far took, which [`Limits::work`] bounds.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Stops holding the ticks to a budget, for a recording that has been through all of them within it.
    pub(super) fn lift_limits(&mut self) {
        self.reader.limits = Limits::NONE;
    }

    /// The inputs and commands of the last step.
    pub fn tick(&self) -> &Tick {
        self.reader.tick()
    }

    /// What the recording says of itself.
    pub fn summary(&self) -> &Summary {
        self.reader.summary()
    }

    /// The first tick so far whose state was not the recorded one, as a mismatch.
    pub fn departure(&self) -> Option<Fault> {
        let reason =
            |tick| Fault::mismatch(format_args!("its state at tick {tick} is not the one that its inputs give"));
        self.departure.map(|tick| reason(tick).at(tick))
    }

    /// The closing chunk that a recording which ended here would have.
    pub(super) fn ending(&self) -> Ending {
        Ending::of(&self.world, self.trail)
    }

    pub(super) fn keyframe(&self) -> Keyframe {
        // A save reserves all the room that the world has, a megabyte in a race. Its clone holds only the live rows.
        Keyframe { state: self.world.save().clone(), cursor: self.reader.cursor.clone(), trail: self.trail }
    }

    pub(super) fn return_to(&mut self, keyframe: &Keyframe) {
        self.world.restore(&keyframe.state).expect("this world saved the keyframe");
        self.reader.cursor.clone_from(&keyframe.cursor);
        self.trail = keyframe.trail;
    }
}
