//! What a tick has to tell.

use super::race::RaceEvent;
use crate::body::{BodyId, BodyKind, BodyState};
use crate::collision::Overlap;
use crate::math::{Fx, Vec3};
use crate::vehicle::Notice;
use alloc::vec::Vec;
use serde::Serialize;

/// Something that happened. It serialises as one flat object with `tick`, `kind` and the kind's own fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The tick that the world reached in the step in which it happened.
    pub tick: u32,
    /// What it was.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// The kinds of [`Event`]. `car` is always a slot; wheels, panels and lamps count as in the car's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum EventKind {
    /// A car of the given model has entered the world.
    Spawned { car: u16, model: u16 },
    /// A car has left the world.
    Despawned { car: u16 },
    /// A prop of the given model has entered the world.
    PropSpawned { body: BodyId, model: u16 },
    /// A prop or a piece of debris has left the world.
    PropDespawned { body: BodyId },
    /// A car was swapped for another model.
    CarChanged { car: u16, model: u16 },
    /// A car was put somewhere else by a command.
    Teleported { car: u16 },
    /// A car was put back on the road by its driver.
    Respawned { car: u16 },
    /// The world's preset has changed, or a car's. `preset` is the index now followed; `None` if presets are ignored.
    PresetChanged {
        #[serde(skip_serializing_if = "Option::is_none")]
        car: Option<u16>,
        preset: Option<u8>,
    },
    /// The command at this place among the step's could not be carried out.
    CommandRefused { command: u32 },
    /// A car is taking a gear: −1 for reverse, 0 for neutral or park.
    GearChanged { car: u16, gear: i8 },
    /// An engine has started.
    EngineStarted { car: u16 },
    /// An engine was switched off, has stalled or has run dry.
    EngineStopped { car: u16 },
    /// A tyre has gone flat.
    TyreDeflated { car: u16, wheel: u8 },
    /// A car has taken the trailer in the given slot.
    Hitched { car: u16, trailer: u16 },
    /// A car has let its trailer go.
    Unhitched { car: u16, trailer: u16 },
    /// A car has begun to touch `other_body`, or the level if that is `None`. `normal` points toward the car, `impulse`
    /// is that of this tick in N·s, and `speed` how fast they were closing. Each car in a collision gets its own event.
    Collision {
        car: u16,
        other_car: Option<u16>,
        other_body: Option<BodyId>,
        point: Vec3,
        normal: Vec3,
        impulse: Fx,
        speed: Fx,
    },
    /// Two things that are not cars have struck each other, at 1 m/s or more.
    PropCollision { body: BodyId, other_body: Option<BodyId>, point: Vec3, impulse: Fx, speed: Fx },
    /// An impact has harmed a car; `damage` is its total now, from 0 to 1.
    Damaged { car: u16, damage: Fx },
    /// A panel has come loose.
    PartLoose { car: u16, panel: u8 },
    /// A panel has come off, and is now `body` unless the world was full.
    PartDetached { car: u16, panel: u8, body: Option<BodyId> },
    /// A wheel has come off, and is now `body` unless the world was full.
    WheelDetached { car: u16, wheel: u8, body: Option<BodyId> },
    /// A lamp has broken.
    LightBroken { car: u16, light: u8 },
    /// A repair is done.
    Repaired { car: u16 },
    /// A body has entered the trigger with the given index.
    TriggerEntered {
        trigger: u16,
        body: BodyId,
        #[serde(skip_serializing_if = "Option::is_none")]
        car: Option<u16>,
    },
    /// A body has left a trigger, or the world while it was in one.
    TriggerLeft {
        trigger: u16,
        body: BodyId,
        #[serde(skip_serializing_if = "Option::is_none")]
        car: Option<u16>,
    },
    /// The game's component with this index has announced something, in its own `code` and `value`.
    Game {
        component: u8,
        code: u16,
        #[serde(skip_serializing_if = "Option::is_none")]
        car: Option<u16>,
        value: i64,
    },
    /// A command of the game's component with this index could not be carried out.
    GameCommandRefused { component: u8 },
    /// Something about the race, which has its own kinds.
    #[serde(untagged)]
    Race(RaceEvent),
}

impl EventKind {
    /// The slot of the car that it is about, if it is about one.
    pub fn car(&self) -> Option<u16> {
        match *self {
            Self::Spawned { car, .. }
            | Self::Despawned { car }
            | Self::CarChanged { car, .. }
            | Self::Teleported { car }
            | Self::Respawned { car }
            | Self::GearChanged { car, .. }
            | Self::EngineStarted { car }
            | Self::EngineStopped { car }
            | Self::TyreDeflated { car, .. }
            | Self::Hitched { car, .. }
            | Self::Unhitched { car, .. }
            | Self::Collision { car, .. }
            | Self::Damaged { car, .. }
            | Self::PartLoose { car, .. }
            | Self::PartDetached { car, .. }
            | Self::WheelDetached { car, .. }
            | Self::LightBroken { car, .. }
            | Self::Repaired { car } => Some(car),
            Self::PresetChanged { car, .. }
            | Self::Game { car, .. }
            | Self::TriggerEntered { car, .. }
            | Self::TriggerLeft { car, .. } => car,
            Self::Race(event) => event.car(),
            Self::PropSpawned { .. }
            | Self::PropDespawned { .. }
            | Self::CommandRefused { .. }
            | Self::GameCommandRefused { .. }
            | Self::PropCollision { .. } => None,
        }
    }

    pub(crate) fn trigger_entered(Overlap { body, trigger }: Overlap, bodies: &[BodyState]) -> Self {
        let row = &bodies[usize::from(body)];
        Self::TriggerEntered { trigger, body: row.id(body.into()), car: row.is(BodyKind::Car).then_some(row.car) }
    }

    pub(crate) fn trigger_left(Overlap { body, trigger }: Overlap, bodies: &[BodyState]) -> Self {
        let row = &bodies[usize::from(body)];
        Self::TriggerLeft { trigger, body: row.id(body.into()), car: row.is(BodyKind::Car).then_some(row.car) }
    }

    pub(crate) fn from_notice(car: u16, notice: Notice) -> Self {
        match notice {
            Notice::GearChanged(gear) => Self::GearChanged { car, gear },
            Notice::EngineStarted => Self::EngineStarted { car },
            Notice::EngineStopped => Self::EngineStopped { car },
            Notice::TyreDeflated(wheel) => Self::TyreDeflated { car, wheel },
        }
    }
}

/// The events of one step.
#[derive(Clone, Debug, Default)]
pub(crate) struct EventLog {
    tick: u32,
    list: Vec<Event>,
}

impl EventLog {
    /// Forgets the last step's events, and stamps those that follow with a tick.
    pub(crate) fn begin_tick(&mut self, tick: u32) {
        self.tick = tick;
        self.clear();
    }

    pub(crate) fn clear(&mut self) {
        self.list.clear();
    }

    /// Takes the memory for so many events in all.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.list.reserve(count.saturating_sub(self.list.len()));
    }

    pub(crate) fn list(&self) -> &[Event] {
        &self.list
    }

    pub(crate) fn report(&mut self, kind: EventKind) {
        self.list.push(Event { tick: self.tick, kind });
    }

    /// A callback that reports the race's events.
    pub(crate) fn race_reporter(&mut self) -> impl FnMut(RaceEvent) {
        |event| self.report(EventKind::Race(event))
    }
}
